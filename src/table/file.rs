//! One file of a table: finds its form, opens the reader for that, and places its columns.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::arrow::reader::BatchReader;
use super::column_names::ReadOptions;
use super::csv::reader::CsvReader;
use super::input::Input;
use super::input::folder::PathColumn;
use super::input::format::Format;
use super::input::read_ahead::ReadAhead;
use super::json::framing::{TextFramer, TextKind};
use super::json::objects::JsonFraming;
use super::json::reader::JsonReader;
use super::options::OutputKind;
use super::output::OutputTable;
#[cfg(feature = "parquet")]
use super::parquet::read::ParquetReader;
use super::reader::{
    FileReader, FileState, FirstFile, OpenedFile, Placement, ReadTotals, ReaderSettings,
    RowCallback,
};
use super::rows::{JobCells, RowSource, ScannedRows, TOO_MANY_CELLS};
use super::schema::InputSchema;
use super::text_rows::TextSyntax;
use crate::base::error::{Error, Result, excerpt};
use crate::base::text::{GROUP, PaddedStr, TextBuffer};

/// Lets a short word be loaded at a fixed width.
const PADDING: &str = "                ";

/// `target` is told whether the file is JSON, and chooses the output.
fn open_reader(
    mut input: Input,
    settings: &ReaderSettings,
    target: impl Fn(bool) -> OutputKind,
) -> Result<OpenedFile> {
    if let Some(batches) = input.take_batches() {
        return BatchReader::open(Box::new(batches), settings, target(false));
    }
    match input.parquet_file()? {
        #[cfg(feature = "parquet")]
        Some(file) => {
            let source = Box::new(ParquetReader::open(file, input, settings)?);
            return BatchReader::open(source, settings, target(false));
        }
        #[cfg(not(feature = "parquet"))]
        Some(_) => return Err(Format::Parquet.left_out()),
        None => {}
    }
    let sheet = settings.options.table.as_deref();
    if let Some(others) = input.open_sheet(sheet, b',', settings.budget.memory)? {
        let options =
            &ReadOptions { delimiter: Some(b','), escape: Some(b'"'), ..settings.options.clone() };
        let text =
            open_text(input.format(Format::Csv), &ReaderSettings { options, ..*settings }, target)
                .map_err(|error| error.advising_sheets("table", &others))?;
        return Ok(OpenedFile { form: Some(Format::Xlsx), ..text });
    }
    open_text(input, settings, target)
}

fn open_text(
    input: Input,
    settings: &ReaderSettings,
    target: impl Fn(bool) -> OutputKind,
) -> Result<OpenedFile> {
    let (format, is_stream) = (input.format, input.known_size().is_none());
    let mut framer = TextFramer::new(format.map(Format::is_json), settings.options.clone());
    let kind = Arc::clone(&framer.kind);
    let framing = move |text: &mut Vec<u8>, is_last| framer.cut(text, is_last);
    let mut text = ReadAhead::start(input, settings.chunk_bytes, settings.read_ahead, framing)?;
    text.wait(settings.progress)?;
    let chosen = format.filter(|it| it.is_json()).map(|_| JsonFraming::Lines);
    let found = if let Some(&TextKind::Json(framing)) = kind.get() { Some(framing) } else { None };
    if let Some(framing) = found.or(chosen) {
        return JsonReader::open(text, framing, is_stream, settings, target(true));
    }
    let is_blank = kind.get().is_none() && !text.has_failed();
    CsvReader::open(text, format, is_blank, settings, target(false))
}

/// Whether it is read as CSV, which a workbook is too.
fn is_csv(form: Format) -> bool {
    matches!(form, Format::Csv | Format::Tsv | Format::Xlsx)
}

pub(super) struct TableFile {
    pub(super) name: String,
    pub(super) reader: Box<dyn FileReader>,
    /// Its own columns.
    pub(super) columns: InputSchema,
    /// Those that it has only from its path.
    pub(super) path_columns: Vec<PathColumn>,
    /// The names of the columns that the job reads.
    pub(super) asked: [String; 4],
    /// The value of each of those that is the same in every row, and then [`PADDING`].
    constants: [Option<String>; 4],
    /// By its content, or by its name where the content does not say.
    pub(super) form: Format,
    /// By its content alone.
    pub(super) is_json: bool,
    /// Whether it has neither rows nor names of its own.
    pub(super) is_blank: bool,
    state: FileState,
    source: Arc<RowSource>,
    /// How many cells of each row come from the path and were given a `'`.
    guarded_in_path: u64,
}

impl TableFile {
    /// Reads up to the first row.
    pub(super) fn open(
        input: Input,
        settings: &ReaderSettings,
        target: impl Fn(bool) -> OutputKind,
    ) -> Result<Self> {
        let (name, path_columns) = (input.name().to_owned(), input.path_columns.clone());
        let first_names = settings.first.filter(|it| it.is_csv).map(|it| it.names.clone());
        let first_names = first_names.unwrap_or_default();
        let may_lack_group = settings.first.is_some_and(|it| !it.is_blank);
        let options =
            &ReadOptions { path_columns, first_names, may_lack_group, ..settings.options.clone() };
        let OpenedFile { reader, columns, mut asked, form, is_blank, state } =
            open_reader(input, &ReaderSettings { options, ..*settings }, target)
                .map_err(|error| error.in_file(&name))?;
        let named = Format::named_by(Path::new(&name)).filter(|it| is_blank || *it == Format::Tsv);
        let is_json = form.is_some_and(Format::is_json);
        let form = form.or(named).unwrap_or(Format::Csv);

        // What the reader chose may be nested, and so not among its names.
        let nested = asked.iter().filter(|name| !columns.names.contains(name));
        let names: Vec<String> = columns.names.iter().chain(nested).cloned().collect();
        let mut constants = options.constants(&names);
        if let Some(first) = settings.first.filter(|_| options.lacks_group(&names)) {
            let ([.., group], [.., name]) = (&mut constants, &first.asked);
            *group = Some((name, ""));
        }
        for (asked, constant) in asked.iter_mut().zip(constants) {
            constant.inspect(|(name, _)| *asked = (*name).to_owned());
        }
        let path_columns = options.path_columns_beside(&columns.names);
        Ok(Self {
            constants: constants.map(|constant| Some(constant?.1.to_owned() + PADDING)),
            path_columns: path_columns.into_iter().map(|it| it.1.clone()).collect(),
            name,
            reader,
            columns,
            asked,
            form,
            is_json,
            is_blank,
            state,
            source: Arc::default(),
            guarded_in_path: 0,
        })
    }

    pub(super) fn as_first(&self) -> FirstFile {
        let (names, asked) = (self.columns.names.clone(), self.asked.clone());
        FirstFile { names, is_csv: is_csv(self.form), is_blank: self.is_blank, asked }
    }

    /// The names of its own columns, and then of those from its path.
    pub(super) fn all_names(&self) -> Vec<String> {
        self.columns
            .names
            .iter()
            .chain(self.path_columns.iter().map(|it| &it.name))
            .cloned()
            .collect()
    }

    /// The same with their types.
    pub(super) fn all_columns(&self) -> Result<InputSchema> {
        let mut columns = self.columns.clone();
        self.path_columns.iter().try_for_each(|it| columns.add_text_column(&it.name))?;
        Ok(columns)
    }

    /// Matches its columns with those of the `output`. If that `is_ragged`, each row of JSON keeps its own.
    pub(super) fn fit(&mut self, output: &OutputTable, is_ragged: bool) -> Result<()> {
        let (table, names) = (&output.columns, self.all_names());
        let is_ragged = is_ragged && self.form.is_json();
        let place = |(place, name): (Option<usize>, &String)| match place {
            None if !is_ragged => Err(Error::input(format!(
                "the column \"{}\" is not in the files before it, and only a file that can be read \
                 twice may add one",
                excerpt(name)
            ))),
            _ => Ok(place.unwrap_or(usize::MAX)),
        };
        let places = table.places_of(&names).into_iter().zip(&names).map(place);
        let places = places.collect::<Result<Vec<_>>>()?;
        let is_in_order = places.iter().copied().eq(0..table.names.len());
        let is_csv_to_csv = is_csv(self.form) && matches!(output.target, OutputKind::Csv(_));
        let is_echoed = is_ragged || is_csv_to_csv && is_in_order;

        let (places, path_places) = places.split_at(self.columns.names.len());
        let mut constants: Vec<_> = path_places.iter().copied().zip(&self.path_columns).collect();
        constants.sort_by_key(|constant| constant.0);
        let added = output.added.iter().map(|column| column.name.as_str());
        let reserved = added.chain(self.path_columns.iter().map(|it| it.name.as_str())).collect();
        let placement = Placement { table, target: output.target, places, is_echoed, reserved };
        let splitter = Some(self.reader.fit(&placement)?).filter(|_| !is_echoed);

        let mut echo_end = TextBuffer::default();
        for (_, PathColumn { name, value }) in constants.iter().filter(|_| is_echoed) {
            match output.target {
                OutputKind::Csv(format) => {
                    echo_end.push(&[format.delimiter()]);
                    let from = echo_end.len();
                    echo_end.push(value.as_deref().unwrap_or_default().as_bytes());
                    self.guarded_in_path += u64::from(format.escape(&mut echo_end, from));
                }
                _ => echo_end.push(format!("{}:{},", json!(name), json!(value)).as_bytes()),
            }
        }
        self.source = Arc::new(RowSource {
            name: self.name.clone(),
            splitter,
            constants: constants.into_iter().map(|(place, it)| (place, it.value.clone())).collect(),
            echo_end: echo_end.into(),
        });
        Ok(())
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_blank || self.state.fault.is_some() || self.reader.has_ended()
    }

    pub(super) fn take(&mut self, rows: &mut ScannedRows, patience: &mut Duration) -> Option<u64> {
        rows.text.clear();
        (rows.batch, rows.is_csv, rows.source) =
            (None, is_csv(self.form), Arc::clone(&self.source));
        if self.is_blank { None } else { self.reader.take(rows, patience) }
    }

    pub(super) fn scan(&self, rows: &mut ScannedRows, accept: RowCallback) {
        if self.constants.iter().all(Option::is_none) {
            return self.reader.scan(rows, accept);
        }
        let constants = self.constants.each_ref().map(|constant| {
            constant
                .as_ref()
                .map(|it| PaddedStr::within(it.as_bytes(), 0..it.len() - PADDING.len()))
        });
        self.reader.scan(rows, &mut |group| {
            let mut filled = [JobCells::default(); GROUP];
            for (row, own) in filled.iter_mut().zip(group) {
                *row = [0, 1, 2, 3].map(|cell| constants[cell].unwrap_or(own[cell]));
                if own[0].bytes() == TOO_MANY_CELLS.as_bytes() {
                    (row[0], row[1]) = (own[0], own[1]);
                }
            }
            accept(&filled[..group.len()])
        });
    }

    pub(super) fn review(&mut self, rows: &mut ScannedRows) {
        rows.place.rows_before = self.state.totals.rows;
        self.reader.review(rows, &mut self.state);
    }

    /// `are_several` says whether the table has other files.
    pub(super) fn finish(mut self, are_several: bool) -> Result<ReadTotals> {
        if self.is_blank {
            let note = are_several.then(|| "passed over, since it is empty".into());
            return Ok(ReadTotals { notes: note.into_iter().collect(), ..ReadTotals::default() });
        }
        let outcome =
            self.state.fault.take().map_or_else(|| self.reader.finish(&mut self.state), Err);
        outcome.map_err(|error| error.in_file(&self.name))?;
        self.state.totals.guarded += self.guarded_in_path * self.state.totals.rows;
        Ok(self.state.totals)
    }
}
