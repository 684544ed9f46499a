//! One file of a table: finds its form, opens the reader for that, and places its columns.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::arrow::reader::{BatchReader, GivenBatches};
use super::column_names::ReadOptions;
use super::csv::reader::CsvReader;
use super::csv::write::write_cells;
use super::input::Input;
use super::input::feed::Feed;
use super::input::folder::PathColumn;
use super::input::format::Format;
use super::input::lines::count_line_ends;
use super::json::framing::{TextFramer, TextKind};
use super::json::objects::JsonFraming;
use super::json::reader::open_json;
use super::options::OutputKind;
use super::output::OutputTable;
#[cfg(feature = "parquet")]
use super::parquet::read::ParquetReader;
use super::reader::{FirstFile, OpenedFile, Placement, ReaderSettings};
use super::rows::{PADDING, RowSource, ScannedRows};
use super::schema::InputSchema;
use crate::base::error::{Error, Result, excerpt};
use crate::base::text::TextBuffer;

fn open_reader(mut input: Input, settings: &ReaderSettings) -> Result<OpenedFile> {
    if let Some(batches) = input.take_batches() {
        let is_only_read = settings.arrow.is_some_and(|it| it.added_only);
        return BatchReader::open(Box::new(GivenBatches { batches, is_only_read }), settings);
    }
    match input.file_in_form(Format::Parquet)? {
        #[cfg(feature = "parquet")]
        Some(file) => {
            let source = Box::new(ParquetReader::open(file, input, settings)?);
            if source.is_blank() {
                let text = open_text(Input::new("", std::io::empty()), settings)?;
                return Ok(OpenedFile { form: Some(Format::Parquet), ..text });
            }
            return BatchReader::open(source, settings);
        }
        #[cfg(not(feature = "parquet"))]
        Some(_) => return Err(Format::Parquet.left_out()),
        None => {}
    }
    let sheet = settings.options.table.as_deref();
    if let Some(others) = input.open_sheet(sheet, b',', settings.budget.memory)? {
        let options =
            &ReadOptions { delimiter: Some(b','), escape: Some(b'"'), ..settings.options.clone() };
        let advise = |error: Error| error.advising_sheets("table", &others);
        let settings = ReaderSettings { options, ..*settings };
        let text = open_text(input.format(Format::Csv), &settings).map_err(advise)?;
        if text.is_blank && !others.is_empty() {
            return Err(advise(Error::input("the first sheet is empty")));
        }
        return Ok(OpenedFile { form: Some(Format::Xlsx), ..text });
    }
    open_text(input, settings)
}

fn open_text(input: Input, settings: &ReaderSettings) -> Result<OpenedFile> {
    let (format, is_stream) = (input.format, input.known_size().is_none());
    let mut framer = TextFramer::new(format.map(Format::is_json), settings.options.clone());
    let kind = Arc::clone(&framer.kind);
    let framing = move |text: &mut Vec<u8>, is_last| framer.cut(text, is_last);
    let mut feed = Feed::of_text(input, settings.chunk_bytes, settings.read_ahead, framing)?;
    feed.peek_more(settings.progress)?;
    let chosen = format.filter(|it| it.is_json()).map(|_| JsonFraming::Lines);
    let found = if let Some(&TextKind::Json(framing)) = kind.get() { Some(framing) } else { None };
    if let Some(framing) = found.or(chosen) {
        return open_json(feed, framing, is_stream, &settings.for_input(true));
    }
    CsvReader::open(feed, format, settings)
}

/// A file whose columns are known.
pub(super) struct TableFile {
    pub(super) name: String,
    pub(super) own: OpenedFile,
    /// The columns that it has only from its path.
    pub(super) path_columns: Vec<PathColumn>,
    /// As [`RowSource`] has them.
    constant_cells: [Option<String>; 4],
}

impl TableFile {
    /// Reads up to the first row.
    pub(super) fn open(input: Input, settings: &ReaderSettings) -> Result<Self> {
        let (name, path_columns) = (input.name().to_owned(), input.path_columns.clone());
        let may_lack_group = settings.first.is_some_and(|it| !it.is_blank);
        let options = &ReadOptions { path_columns, may_lack_group, ..settings.options.clone() };
        let mut own = open_reader(input, &ReaderSettings { options, ..*settings })
            .map_err(|error| error.in_file(&name))?;
        // An ending may not tell an empty file's form: Spark calls JSON Lines `.json`, and TSV `.csv`.
        let is_like =
            |first: &&FirstFile| own.is_blank && first.named == Format::named_by(name.as_ref());
        own.form = own.form.or(settings.first.filter(is_like).and_then(|first| first.form));

        // What the reader chose may be nested, and so not among its names.
        let nested = own.asked.iter().filter(|name| !own.columns.names.contains(name));
        let names: Vec<String> = own.columns.names.iter().chain(nested).cloned().collect();
        let mut constants = options.constants(&names);
        if let Some(first) = settings.first.filter(|_| options.lacks_group(&names)) {
            let ([.., group], [.., name]) = (&mut constants, &first.asked);
            *group = Some((name, ""));
        }
        for (asked, constant) in own.asked.iter_mut().zip(constants) {
            constant.inspect(|(name, _)| *asked = (*name).to_owned());
        }
        let path_columns = options.path_columns_beside(&own.columns.names);
        Ok(Self {
            constant_cells: constants.map(|constant| Some(constant?.1.to_owned() + PADDING)),
            path_columns: path_columns.into_iter().map(|it| it.1.clone()).collect(),
            name,
            own,
        })
    }

    /// By its content, or by its name where the content does not say.
    pub(super) fn form(&self) -> Format {
        let named = Format::named_by(Path::new(&self.name));
        let named = named.filter(|form| self.own.is_blank || *form == Format::Tsv);
        self.own.form.or(named).unwrap_or(Format::Csv)
    }

    pub(super) fn as_first(&self) -> FirstFile {
        let OpenedFile { columns, asked, form, is_blank, .. } = &self.own;
        let (names, asked) = (columns.names.clone(), asked.clone());
        let named = Format::named_by(Path::new(&self.name));
        FirstFile { names, form: *form, named, is_blank: *is_blank, asked }
    }

    /// Its own columns, and then those from its path.
    pub(super) fn all_columns(&self) -> InputSchema {
        let mut columns = self.own.columns.clone();
        self.path_columns.iter().for_each(|it| columns.add_text_column(&it.name));
        columns
    }

    /// The same names alone.
    pub(super) fn all_names(&self) -> Vec<String> {
        let from_path = self.path_columns.iter().map(|column| &column.name);
        self.own.columns.names.iter().chain(from_path).cloned().collect()
    }

    /// Matches its columns with those of the `output`. If that `is_ragged`, each row of JSON keeps its own.
    pub(super) fn start(self, output: Arc<OutputTable>, is_ragged: bool) -> Result<FileRows> {
        let (table, names, form) = (&output.columns, self.all_names(), self.form());
        let is_ragged = is_ragged && form.is_json();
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
        let (places, path_places) = places.split_at(self.own.columns.names.len());
        let values = self.path_columns.iter().map(|column| column.value.clone());
        let mut echo_end = TextBuffer::default();
        let is_echoed = match output.target {
            OutputKind::Csv(format) if form.is_delimited() && is_in_order => {
                // Only a row that is split counts a `'` that its path's values are given.
                let cells = self.path_columns.iter().map(|it| it.value.as_deref().unwrap_or(""));
                let cells = std::iter::once("").chain(cells).map(str::as_bytes);
                path_places.is_empty() || write_cells(format, cells, &mut echo_end) == 0
            }
            _ if is_ragged => {
                for PathColumn { name, value } in &self.path_columns {
                    echo_end.push(format!("{}:{},", json!(name), json!(value)).as_bytes());
                }
                true
            }
            _ => false,
        };
        let added = output.added.iter().map(|column| column.name.as_str());
        let reserved = added.chain(self.path_columns.iter().map(|it| it.name.as_str())).collect();
        let placement = Placement { table, target: output.target, places, is_echoed, reserved };
        let (feed, reader) = (self.own.start)(&placement)?;
        let source = RowSource {
            name: self.name,
            reader: Some(reader),
            is_echoed,
            is_csv: form.is_delimited(),
            constant_cells: self.constant_cells,
            echo_end: echo_end.into(),
            constants: path_places.iter().copied().zip(values).collect(),
        };
        Ok(FileRows { feed, source: source.into(), output, held: Vec::new() })
    }
}

/// A file whose chunks are to be taken.
pub(super) struct FileRows {
    pub(super) feed: Feed,
    pub(super) source: Arc<RowSource>,
    pub(super) output: Arc<OutputTable>,
    /// A row that the chunks so far leave unfinished.
    held: Vec<u8>,
}

impl FileRows {
    pub(super) fn blank(name: String, output: Arc<OutputTable>) -> Result<Self> {
        let source = RowSource { name, ..RowSource::default() }.into();
        Ok(Self { feed: Feed::start(None, |_| Ok(()))?, source, output, held: Vec::new() })
    }

    /// Puts the next chunk in `rows`, and returns how many input bytes it took. Returns `None` at a
    /// pause. Every file has a last chunk, even if there is nothing left to put in it.
    pub(super) fn take(&mut self, rows: &mut ScannedRows, patience: &mut Duration) -> Option<u64> {
        let Self { feed, source, held, .. } = self;
        let chunk = feed.take(&mut rows.text, patience)?;
        (rows.text, rows.batch, rows.source) = (chunk.text, chunk.batch, Arc::clone(source));
        source.reader.iter().for_each(|reader| reader.realign(&mut rows.text, held));
        rows.findings = Default::default();
        rows.findings.skipped_lines = std::mem::take(&mut feed.skipped_lines);
        rows.findings.is_in_line = feed.is_in_line;
        rows.input_fault = feed.check().err().map(|it| it.after_lines(count_line_ends(held)));
        rows.place.is_last = feed.has_all();
        if rows.place.is_last && rows.input_fault.is_none() {
            // The scan says what is wrong with it.
            rows.text.append(held);
        }
        Some(chunk.input_bytes)
    }
}
