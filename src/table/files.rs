//! Reads several files in turn, each in its own form, as one table or as a part each.
//!
//! The next file is begun as soon as the last chunk of one has been taken, so that a wave of chunks
//! can span many small files.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::iter::Peekable;
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::column_names::{ReadOptions, comparable_name};
use super::file::{FileRows, TableFile};
use super::input::Input;
use super::input::disk_files::DiskFiles;
use super::input::format::Format;
use super::json::values::Json;
use super::options::OutputFormat;
use super::output::OutputTable;
use super::reader::{FirstFile, ReaderSettings, TableTotals};
use super::rows::{ANSWER_CELL, Findings, ReadTotals, RowValues, ScannedRows};
use super::schema::{InputSchema, added_names};
use super::sink::ArrowStyle;
use crate::base::cells::AddedColumn;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::engine::budget::ZstdBudget;
use crate::words::spelling::bare;

/// The most small files that are opened in parallel. Each may hold a few chunks until its turn.
const MOST_OPENED_AT_ONCE: usize = 8;

/// What the rows of a table are read for.
pub(crate) struct TableUse<'a> {
    pub(crate) format: OutputFormat,
    /// For a sink of batches.
    pub(crate) arrow: Option<ArrowStyle>,
    pub(crate) added: Vec<AddedColumn>,
    pub(crate) prefix: &'a str,
    /// Whether each file gets a part, which has its own columns and none from its path.
    pub(crate) has_parts: bool,
}

/// The files that have yet to be opened.
struct LaterFiles<'a> {
    inputs: Peekable<Box<dyn Iterator<Item = Result<Input>> + Send + 'a>>,
    zstd_budget: Arc<ZstdBudget>,
}

impl<'a> LaterFiles<'a> {
    fn new(
        inputs: impl Iterator<Item = Result<Input>> + Send + 'a,
        zstd: &Arc<ZstdBudget>,
    ) -> Self {
        let inputs: Box<dyn Iterator<Item = _> + Send> = Box::new(inputs);
        Self { inputs: inputs.peekable(), zstd_budget: Arc::clone(zstd) }
    }

    fn is_empty(&mut self) -> bool {
        self.inputs.peek().is_none()
    }

    /// Gives `open` the next file, and up to `most` in all, in parallel, while they are small.
    fn open_next<T: Send>(
        &mut self,
        most: usize,
        settings: &ReaderSettings,
        open: impl Fn(Input) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        let is_small =
            |it: &Result<Input>| it.as_ref().is_ok_and(|it| it.fits(settings.chunk_bytes));
        let small = std::iter::from_fn(|| self.inputs.next_if(is_small));
        let small: Vec<_> = small.take(most.min(settings.read_ahead)).collect();
        let open = |input: Result<Input>| {
            let mut input = input?;
            input.zstd_budget = Some(Arc::clone(&self.zstd_budget));
            open(input)
        };
        match small.is_empty() {
            // It may be a slow pipe, which must not hold up the pool.
            true => self.inputs.next().map(open).into_iter().collect(),
            false => settings.pool.install(|| small.into_par_iter().map(open).collect()),
        }
    }

    /// Adds to `columns` those that these files add or widen.
    fn widen(mut self, columns: &mut InputSchema, settings: &ReaderSettings) -> Result<()> {
        let open = |input| TableFile::open(input, settings);
        while !self.is_empty() {
            settings.progress.check()?;
            // A file that cannot be read is refused when its turn comes.
            let files = self.open_next(MOST_OPENED_AT_ONCE, settings, open).into_iter().flatten();
            for file in files.filter(|file| !file.own.is_blank) {
                let included = columns.include(&file.all_columns(), settings.target().has_types());
                included.map_err(|error| error.in_file(&file.name))?;
            }
        }
        columns.loosen();
        Ok(())
    }
}

/// Opens the first of `files`. If that is JSON in which every word is null, and so left out, the
/// next file that has words says what they are called. So does the next with a group that it lacks.
fn open_first(input: Input, files: &DiskFiles, settings: &ReaderSettings) -> Result<TableFile> {
    /// A mistyped name would otherwise have every file opened before it is refused.
    const MOST_TRIED: usize = 100;
    let most_tried = if settings.options.by.is_some() { usize::MAX } else { MOST_TRIED };
    let name = input.name().to_owned();
    let with_later_names = || {
        let mut files = files.files().map(|it| it.input()).skip_while(|it| it.name() != name);
        let own = files.next()?;
        let open = |input| TableFile::open(input, settings).ok().filter(|it| !it.own.is_blank);
        let later = files.take(most_tried).find_map(open)?.as_first();
        TableFile::open(own, &ReaderSettings { first: Some(&later), ..*settings }).ok()
    };
    TableFile::open(input, settings).or_else(|error| with_later_names().ok_or(error))
}

/// What the first file settles for all of them.
struct TableShape {
    first: FirstFile,
    /// Where each file has a part, these are the columns of an empty one.
    output: Arc<OutputTable>,
    has_parts: bool,
}

impl TableShape {
    fn admit(&self, mut file: TableFile, options: &ReadOptions) -> Result<FileRows> {
        let (name, mut output) = (file.name.clone(), Arc::clone(&self.output));
        if file.own.is_blank {
            return FileRows::blank(name, output);
        }
        let start = || {
            self.check_asked(&file, options)?;
            if self.has_parts {
                output = self.part_of(&mut file)?;
            }
            let may_be_ragged = self.has_parts || self.first.form.is_some_and(Format::is_json);
            file.start(output, may_be_ragged && self.output.target.is_json())
        };
        start().map_err(|error| error.in_file(&name))
    }

    fn check_asked(&self, file: &TableFile, options: &ReadOptions) -> Result<()> {
        let mut pairs = file.own.asked.iter().zip(&self.first.asked).enumerate();
        // With several paths to the answer, each file may have another.
        let may_differ = |cell: usize| cell == ANSWER_CELL && options.answers.len() > 1;
        let other = pairs.find(|(cell, (here, first))| {
            comparable_name(here) != comparable_name(first) && !may_differ(*cell)
        });
        let Some((_, (here, first))) = other else { return Ok(()) };
        let [here, first] = [here, first].map(|name| excerpt(bare(name)));
        Err(Error::input(format!(
            "the column \"{here}\" would be read in place of the first file's \"{first}\""
        )))
    }

    /// The columns of a file's own part. Those from its path stay there.
    fn part_of(&self, file: &mut TableFile) -> Result<Arc<OutputTable>> {
        let OutputTable { added, target, .. } = &*self.output;
        let is_added = |name: &String| added.iter().any(|column| column.name == bare(name));
        if let Some(name) = file.all_names().into_iter().find(is_added) {
            let problem = format!("the column \"{}\" has an added column's name", excerpt(&name));
            return Err(Error::input(message!("{problem}; give ", ["prefix"])));
        }
        file.path_columns.clear();
        OutputTable::new(file.own.columns.clone(), added.clone(), *target)
    }
}

const EMPTY_FILE_NOTE: &str = "passed over, since it is empty";

/// Its chunks are [taken](Self::take) in order, [scanned](ScannedRows::scan) in parallel, and then
/// [reviewed](Self::review) in order.
pub(crate) struct TableReader<'a> {
    settings: ReaderSettings<'a>,
    shape: TableShape,
    /// What the decompressor leaves for the run's windows.
    window_bytes: usize,
    /// Until reading begins.
    first: Option<TableFile>,
    /// The files that are open and have chunks left, oldest first.
    open: VecDeque<FileRows>,
    later: LaterFiles<'a>,
    /// Whether any of those is to be opened.
    has_later: bool,
    are_several: bool,
    only_form: Option<Format>,
    /// The number of the file that the next chunk is taken from.
    taking: usize,
    /// The number of the file that is being reviewed, and its findings so far.
    reviewing: usize,
    findings: Findings,
    totals: TableTotals,
    /// Why the next file could not be opened. The files before it are still read.
    open_fault: Option<Error>,
}

impl<'a> TableReader<'a> {
    /// Finds the table's columns, and names the added ones. [`begin`](Self::begin) or
    /// [`begin_parts`](Self::begin_parts) must follow.
    pub(crate) fn open(
        input: Input,
        settings: ReaderSettings<'a>,
        usage: TableUse,
    ) -> Result<Self> {
        let TableUse { format, arrow, mut added, prefix, has_parts } = usage;
        let drops_rows = settings.options.drops_rows;
        let arrow = arrow.map(|it| ArrowStyle { marks_rows: it.added_only && drops_rows, ..it });
        let zstd_budget = Arc::new(ZstdBudget::new(settings.budget));
        let (are_several, has_later_pipe) = (input.has_more_files(), input.has_later_pipe());
        let on_disk = input.files_with_paths()?;

        let settings =
            ReaderSettings { format, arrow, are_several: are_several || has_parts, ..settings };
        let mut later = LaterFiles::new(input.into_files().map(Ok), &zstd_budget);
        let mut totals = TableTotals::default();
        let file = loop {
            let file = later.open_next(1, &settings, |it| open_first(it, &on_disk, &settings));
            let file = file.into_iter().next().ok_or(Error::setting("there is no input"))??;
            if !file.own.is_blank || later.is_empty() {
                break file;
            }
            let notes = vec![EMPTY_FILE_NOTE.into()];
            totals.add(&file.name, ReadTotals { notes, ..ReadTotals::default() }, true);
        };
        let first = file.as_first();
        let settings = settings.for_input(first.form.is_some_and(Format::is_json));
        let mut columns = if has_parts { file.own.columns.clone() } else { file.all_columns() };
        if are_several && !has_parts {
            if has_later_pipe {
                // Nothing is known of a pipe, so it may lack any column.
                columns.include(&InputSchema::default(), false)?;
            }
            let files = LaterFiles::new(on_disk.files().map(|it| Ok(it.input())), &zstd_budget);
            let settings = ReaderSettings { first: Some(&first), ..settings };
            files.widen(&mut columns, &settings)?;
        }

        let taken = if has_parts { &file.all_names() } else { &columns.names };
        let names: Vec<&str> = added.iter().map(|column| column.name.as_str()).collect();
        let names = added_names(taken, &names, prefix);
        added.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        let output = OutputTable::new(columns, added, settings.target())?;
        Ok(Self {
            settings,
            shape: TableShape { first, output, has_parts },
            window_bytes: settings.budget.for_stream().windows
                - zstd_budget.settle(are_several || has_parts),
            first: Some(file),
            open: VecDeque::new(),
            has_later: !later.is_empty(),
            later,
            are_several,
            only_form: None,
            taking: 0,
            reviewing: 0,
            findings: Findings::default(),
            totals,
            open_fault: None,
        })
    }

    /// Goes on to read the table's files.
    pub(crate) fn begin(&mut self) -> Result<()> {
        let first = self.first.take().map(|it| self.shape.admit(it, self.settings.options));
        self.open.extend(first.transpose()?);
        Ok(())
    }

    /// Reads `inputs` in their place, numbered from `first`, as long as they have any `only_form`.
    pub(crate) fn begin_parts(
        &mut self,
        first: usize,
        inputs: impl Iterator<Item = Result<Input>> + Send + 'a,
        only_form: Option<Format>,
    ) {
        self.later = LaterFiles::new(inputs, &self.later.zstd_budget);
        (self.first, self.has_later, self.are_several) = (None, true, true);
        (self.taking, self.reviewing, self.only_form) = (first, first, only_form);
    }

    /// The form that a file's part has, unless another is chosen.
    pub(crate) fn form_of(&self, input: Input) -> Result<Format> {
        let format = OutputFormat::default().format(Format::JsonLines);
        let settings = ReaderSettings { first: Some(&self.shape.first), format, ..self.settings };
        Ok(TableFile::open(input, &settings)?.form())
    }

    /// The output of the whole table, or where each file has a part, that of the first.
    pub(crate) fn output(&self) -> &Arc<OutputTable> {
        &self.shape.output
    }

    /// The names of the columns that the job reads, without repeats.
    pub(crate) fn columns_read(&self) -> Vec<String> {
        let asked = &self.shape.first.asked;
        let is_given = |at: usize| self.settings.options.given.get(at).is_some_and(Option::is_some);
        let is_new = |&at: &usize| !asked[..at].contains(&asked[at]) && !is_given(at);
        (0..asked.len()).filter(is_new).map(|at| bare(&asked[at]).to_owned()).collect()
    }

    /// The memory for the run's windows, and how much of that is set aside to decode the first file.
    pub(crate) fn memory(&self) -> (usize, usize) {
        let reader = self.open.front().and_then(|file| file.source.reader.as_ref());
        (self.window_bytes, reader.map_or(0, |reader| reader.reserved_bytes()))
    }

    /// The number of the first file that has not been read to its end.
    pub(crate) fn files_read(&self) -> usize {
        self.reviewing
    }

    /// Whether every file is empty.
    pub(crate) fn is_blank(&self) -> bool {
        self.shape.first.is_blank
    }

    /// The file whose turn it is, which is opened with a few more if need be. A pipe's layout may be
    /// long in coming, so it is left closed unless the caller `may_wait`.
    fn file_in_turn(&mut self, may_wait: bool) -> Option<&mut FileRows> {
        let is_pipe = |next: &Result<Input>| next.as_ref().is_ok_and(|it| !it.is_file());
        if self.is_over() {
            return None;
        }
        if self.open.is_empty() && (may_wait || !self.later.inputs.peek().is_some_and(is_pipe)) {
            self.open_more();
        }
        self.open.front_mut()
    }

    fn open_more(&mut self) {
        let (shape, only_form) = (&self.shape, self.only_form);
        let settings = &ReaderSettings { first: Some(&shape.first), ..self.settings };
        let files = self.later.open_next(MOST_OPENED_AT_ONCE, settings, |input| {
            let file = TableFile::open(input, settings)?;
            let has_form = only_form.is_none_or(|form| form == file.form());
            has_form.then(|| shape.admit(file, settings.options)).transpose()
        });
        self.has_later = !self.later.is_empty();
        for file in files {
            match file {
                Ok(Some(file)) => self.open.push_back(file),
                end => return (self.open_fault, self.has_later) = (end.err(), false),
            }
        }
    }

    /// Whether a chunk or the end arrives before a pause.
    pub(crate) fn is_flowing(&mut self) -> bool {
        self.file_in_turn(false).is_some_and(|file| file.feed.is_flowing()) || self.is_over()
    }

    /// Waits for a chunk or the end.
    pub(crate) fn wait(&mut self) -> Result<()> {
        while self.file_in_turn(true).is_some_and(|file| !file.feed.is_flowing()) {
            self.settings.progress.check()?;
        }
        Ok(())
    }

    /// Whether the input has ended or failed.
    pub(crate) fn is_over(&self) -> bool {
        self.has_failed() || !self.has_later && self.open.is_empty()
    }

    /// Puts the next chunk in `rows`, and returns how many input bytes it took and the output that it
    /// goes to. Returns `None` at the end or at a pause. Waiting uses up `patience`.
    pub(crate) fn take(
        &mut self,
        rows: &mut ScannedRows,
        patience: &mut Duration,
    ) -> Option<(u64, Arc<OutputTable>)> {
        let Some(file) = self.file_in_turn(false) else {
            *patience = Duration::ZERO;
            return None;
        };
        let taken = (file.take(rows, patience)?, Arc::clone(&file.output));
        rows.place.file = self.taking;
        if rows.place.is_last {
            self.open.pop_front();
            self.taking += 1;
        }
        Some(taken)
    }

    /// Whether a chunk has had a fault, so that those after it must be dropped.
    pub(crate) fn has_failed(&self) -> bool {
        self.findings.fault.is_some()
    }

    /// Where each file has a part, returns the totals of the file that `rows` end.
    pub(crate) fn review(&mut self, rows: &mut ScannedRows) -> Option<ReadTotals> {
        rows.place.rows_before = self.findings.totals.rows;
        self.findings.add(rows);
        if !rows.place.is_last && !self.has_failed() {
            return None;
        }
        match &rows.source.reader {
            Some(reader) => reader.finish(&mut self.findings),
            None => {
                self.findings.totals.notes.extend(self.are_several.then(|| EMPTY_FILE_NOTE.into()))
            }
        }
        let Findings { fault, totals: own, .. } = std::mem::take(&mut self.findings);
        if let Some(fault) = fault {
            self.findings.fault = Some(fault.in_file(&rows.source.name));
            return None;
        }
        self.reviewing += 1;
        if self.shape.has_parts {
            return Some(own);
        }
        self.totals.add(&rows.source.name, own, self.are_several);
        None
    }

    pub(crate) fn finish(self) -> Result<ReadTotals> {
        self.findings.fault.or(self.open_fault).map_or(Ok(self.totals.finish()), Err)
    }
}

/// Gives `each` every row's start and end, and the name and text of each of its cells. `is_valid`
/// says which rows the totals list.
pub(crate) fn read_rows(
    input: Input,
    settings: ReaderSettings,
    is_valid: impl Fn([&str; 2]) -> bool,
    mut each: impl FnMut([&str; 2], &[(Cow<str>, Cow<str>)]),
) -> Result<ReadTotals> {
    // For this output, other formats are split into cells, and JSON's rows may differ.
    let format = OutputFormat::default().format(Format::JsonLines);
    let usage = TableUse { format, arrow: None, added: Vec::new(), prefix: "", has_parts: false };
    let mut table = TableReader::open(input, settings, usage)?;
    table.begin()?;
    let (mut rows, mut values) = (ScannedRows::default(), RowValues::default());
    while !table.is_over() {
        settings.progress.check()?;
        table.wait()?;
        let Some((_, output)) = table.take(&mut rows, &mut Duration::from_secs(1)) else {
            continue;
        };
        let mut pairs = Vec::new();
        rows.scan(&mut |group| {
            let mut invalid = 0;
            for (number, [start, end, ..]) in group.iter().enumerate() {
                invalid |= u32::from(!is_valid([start.text(), end.text()])) << number;
                pairs.push([start, end].map(|word| word.text().to_owned()));
            }
            invalid
        });
        for (row, [start, end]) in pairs.iter().enumerate().take(rows.len()) {
            let cells: Vec<_> = if rows.can_copy() {
                let span = rows.spans[row];
                let object = Json::of(&rows.text[span.from as usize..span.to as usize]);
                object.members().map(|(name, value)| (name, value.read().1)).collect()
            } else {
                rows.split(row, output.columns.names.len(), &mut values);
                let texts = values.values().map(|(_, value)| String::from_utf8_lossy(value));
                output.columns.names.iter().map(Cow::from).zip(texts).collect()
            };
            each([start, end], &cells);
        }
        table.review(&mut rows);
    }
    table.finish()
}
