//! What a format is given to open a file, what it gives back, and the totals of what was read.

use rayon::ThreadPool;

use super::column_names::ReadOptions;
use super::input::feed::Feed;
use super::input::format::Format;
use super::options::{OutputFormat, OutputKind};
use super::rows::{FileReader, InvalidRow, ReadTotals};
use super::schema::InputSchema;
use super::sink::ArrowStyle;
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::numbers::counted;
use crate::base::progress::Progress;
use crate::engine::budget::{MemoryBudget, StreamBudget};
use crate::engine::solver::Solver;

/// What a run's readers are given.
#[derive(Clone, Copy)]
pub(crate) struct ReaderSettings<'a> {
    pub(crate) options: &'a ReadOptions,
    pub(crate) progress: &'a Progress,
    pub(crate) chunk_bytes: usize,
    pub(crate) read_ahead: usize,
    pub(crate) budget: &'a MemoryBudget,
    pub(super) pool: &'a ThreadPool,
    /// What the rows are read for.
    pub(super) format: OutputFormat,
    pub(super) arrow: Option<ArrowStyle>,
    /// The table's first file, when a later one is opened.
    pub(super) first: Option<&'a FirstFile>,
    /// Whether the table may have other files.
    pub(super) are_several: bool,
}

impl<'a> ReaderSettings<'a> {
    pub(crate) fn new(
        solver: &'a Solver,
        options: &'a ReadOptions,
        progress: &'a Progress,
    ) -> Self {
        let (budget, pool) = (solver.budget(), solver.pool());
        let StreamBudget { chunk_bytes, read_ahead, .. } = budget.for_stream();
        let (format, arrow, first) = (OutputFormat::default(), None, None);
        Self {
            options,
            progress,
            chunk_bytes,
            read_ahead,
            budget,
            pool,
            format,
            arrow,
            first,
            are_several: false,
        }
    }

    /// Unless an output was chosen, it is JSON Lines for JSON input, and otherwise CSV.
    pub(super) fn for_input(mut self, is_json: bool) -> Self {
        self.format.chosen.get_or_insert(if is_json { Format::JsonLines } else { Format::Csv });
        self
    }

    pub(super) fn target(&self) -> OutputKind {
        self.format.target(self.arrow)
    }
}

/// What a table's first file settles for the others.
pub(super) struct FirstFile {
    pub(super) names: Vec<String>,
    /// `None` if the content does not show it.
    pub(super) form: Option<Format>,
    /// The form that its name promises.
    pub(super) named: Option<Format>,
    pub(super) is_blank: bool,
    /// The names of the columns that the job reads.
    pub(super) asked: [String; 4],
}

/// A file that has been read up to its first row.
pub(super) struct OpenedFile {
    /// With their types, if the output needs them.
    pub(super) columns: InputSchema,
    /// The names of the columns that the job reads.
    pub(super) asked: [String; 4],
    /// `None` if the content does not show it.
    pub(super) form: Option<Format>,
    /// Whether it has neither rows nor names of its own.
    pub(super) is_blank: bool,
    pub(super) start: StartReading,
}

/// Gives a file's chunks and their reader, once it is known where its columns go.
pub(super) type StartReading =
    Box<dyn FnOnce(&Placement) -> Result<(Feed, Box<dyn FileReader>)> + Send>;

/// Where a file's columns go in the output.
pub(super) struct Placement<'a> {
    pub(super) table: &'a InputSchema,
    pub(super) target: OutputKind,
    /// The table's column for each of the file's.
    pub(super) places: &'a [usize],
    /// Whether the output takes the rows as they are.
    pub(super) is_echoed: bool,
    /// The names of the columns that are added or come from the path.
    pub(super) reserved: Vec<&'a str>,
}

/// Notes of other kinds than the first so many are only counted.
const KINDS_KEPT: usize = 30;

#[derive(Default)]
pub(crate) struct TableTotals {
    all: ReadTotals,
    /// Each different note, the first file that has it, and how many more do.
    kinds: Vec<(Message, String, usize)>,
    other_notes: usize,
}

impl TableTotals {
    /// `are_several` says whether an invalid row must name its file.
    pub(crate) fn add(&mut self, file: &str, mut own: ReadTotals, are_several: bool) {
        for note in own.notes.drain(..) {
            match self.kinds.iter().position(|kind| kind.0 == note) {
                Some(at) => self.kinds[at].2 += 1,
                None if self.kinds.len() == KINDS_KEPT => self.other_notes += 1,
                None => self.kinds.push((note, file.to_owned(), 0)),
            }
        }
        self.all.add(own, |row| InvalidRow { file: are_several.then(|| file.to_owned()), ..row });
    }

    pub(crate) fn finish(mut self) -> ReadTotals {
        self.all.notes.extend(self.kinds.into_iter().map(|(note, file, more)| match more {
            0 => note.about(&file),
            _ => note.about(&format!("{file} and {}", counted(more as u64, "more file"))),
        }));
        if self.other_notes > 0 {
            let others = counted(self.other_notes as u64, "more note");
            self.all.notes.push(message!("left out {others} about later files"));
        }
        self.all
    }
}

/// The note about so many cells that were given a `'`.
pub(crate) fn guard_note(guarded: u64) -> Option<Message> {
    let cells = counted(guarded, "cell");
    let note = format!("put ' before {cells} that a spreadsheet would run; ");
    (guarded > 0).then(|| message!("{note}", ["verbatim"], " turns this off"))
}
