//! What each format's reader does, and what reading a file shows.

use std::time::Duration;

use rayon::ThreadPool;

use super::column_names::ReadOptions;
use super::input::format::Format;
use super::options::OutputKind;
use super::rows::{INVALID_ROWS_KEPT, InvalidRow, JobCells, RowSplitter, ScannedRows};
use super::schema::InputSchema;
use crate::base::error::{Error, Result, counted};
use crate::base::message::{Message, message};
use crate::base::progress::Progress;
use crate::engine::budget::{MemoryBudget, StreamBudget};
use crate::engine::solver::Solver;

/// Takes a group of at most [`GROUP`](crate::base::text::GROUP) rows, and returns a bit for each
/// invalid one.
pub(crate) type RowCallback<'a> = &'a mut dyn FnMut(&[JobCells]) -> u32;

/// What a run's readers are given.
#[derive(Clone, Copy)]
pub(crate) struct ReaderSettings<'a> {
    pub(crate) options: &'a ReadOptions,
    pub(crate) progress: &'a Progress,
    pub(crate) chunk_bytes: usize,
    pub(crate) read_ahead: usize,
    pub(crate) budget: &'a MemoryBudget,
    pub(super) pool: &'a ThreadPool,
    /// The table's first file, when a later one is opened.
    pub(super) first: Option<&'a FirstFile>,
}

impl<'a> ReaderSettings<'a> {
    pub(crate) fn new(
        solver: &'a Solver,
        options: &'a ReadOptions,
        progress: &'a Progress,
    ) -> Self {
        let (budget, pool) = (solver.budget(), solver.pool());
        let StreamBudget { chunk_bytes, read_ahead, .. } = budget.for_stream();
        Self { options, progress, chunk_bytes, read_ahead, budget, pool, first: None }
    }
}

/// What a table's first file settles for the others.
pub(super) struct FirstFile {
    pub(super) names: Vec<String>,
    pub(super) is_csv: bool,
    pub(super) is_blank: bool,
    /// The names of the columns that the job reads.
    pub(super) asked: [String; 4],
}

/// A file that has been read up to its first row.
pub(super) struct OpenedFile {
    pub(super) reader: Box<dyn FileReader>,
    /// With their types, if the output needs them.
    pub(super) columns: InputSchema,
    /// The names of the columns that the job reads.
    pub(super) asked: [String; 4],
    /// `None` if the content does not show it.
    pub(super) form: Option<Format>,
    /// Whether it has neither rows nor names of its own.
    pub(super) is_blank: bool,
    pub(super) state: FileState,
}

/// What the chunks of a file have shown so far.
#[derive(Default)]
pub(super) struct FileState {
    /// In a batch, each row counts as a line.
    pub(super) line_ends: u64,
    pub(super) totals: ReadTotals,
    pub(super) fault: Option<Error>,
}

impl FileState {
    /// Counts a chunk's rows, and takes its findings.
    pub(super) fn add(&mut self, rows: &mut ScannedRows) {
        let (findings, before) = (std::mem::take(&mut rows.findings), self.line_ends);
        self.line_ends += findings.line_ends;
        self.fault = findings.fault.map(|fault| fault.after_lines(before));
        let totals = &mut self.totals;
        totals.rows += rows.len() as u64;
        totals.guarded += findings.guarded;
        let invalid =
            findings.invalid.into_iter().take(INVALID_ROWS_KEPT - totals.invalid_rows.len());
        let row = |(line, text)| InvalidRow { file: None, line: before + line, text };
        totals.invalid_rows.extend(invalid.map(row));
    }
}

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

/// The chunks of a file are taken in order, scanned in parallel, and then joined and reviewed in order.
pub(super) trait FileReader: Send + Sync {
    /// Comes before the first chunk. Returns how to take rows apart that are not echoed.
    fn fit(&mut self, placement: &Placement) -> Result<Box<dyn RowSplitter>>;

    /// The memory that was set aside for decoding it.
    fn reserved_bytes(&self) -> usize {
        0
    }

    /// Whether a chunk or the end arrives before a pause.
    fn is_flowing(&mut self) -> bool;

    fn has_ended(&self) -> bool;

    /// Puts the next chunk in `rows`, and returns how many input bytes it took. Returns `None` at
    /// the end or at a pause. Waiting uses up `patience`.
    fn take(&mut self, rows: &mut ScannedRows, patience: &mut Duration) -> Option<u64>;

    /// Finds the chunk's rows, and formats their cells as the output needs them.
    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback);

    /// Adds the findings of a chunk's scan to `state`.
    fn review(&mut self, rows: &mut ScannedRows, state: &mut FileState);

    /// Completes the totals of a file in which no chunk had a fault.
    fn finish(&mut self, state: &mut FileState) -> Result<()>;
}

/// What is known once an input has been read.
#[derive(Clone)]
pub(crate) struct ReadTotals {
    pub(crate) rows: u64,
    /// The lines of a CSV that are neither its header nor a row. Older records do not say.
    pub(crate) dropped: Option<u64>,
    pub(crate) invalid_rows: Vec<InvalidRow>,
    /// The cells that were given a `'`.
    pub(crate) guarded: u64,
    pub(crate) notes: Vec<Message>,
}

impl Default for ReadTotals {
    fn default() -> Self {
        Self { rows: 0, dropped: Some(0), invalid_rows: Vec::new(), guarded: 0, notes: Vec::new() }
    }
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
    pub(crate) fn add(&mut self, file: &str, own: ReadTotals, are_several: bool) {
        let all = &mut self.all;
        all.rows += own.rows;
        all.dropped = all.dropped.zip(own.dropped).map(|(all, own)| all + own);
        all.guarded += own.guarded;
        let named = |row| InvalidRow { file: are_several.then(|| file.to_owned()), ..row };
        let room = INVALID_ROWS_KEPT - all.invalid_rows.len();
        all.invalid_rows.extend(own.invalid_rows.into_iter().take(room).map(named));
        for note in own.notes {
            match self.kinds.iter().position(|kind| kind.0 == note) {
                Some(at) => self.kinds[at].2 += 1,
                None if self.kinds.len() == KINDS_KEPT => self.other_notes += 1,
                None => self.kinds.push((note, file.to_owned(), 0)),
            }
        }
    }

    pub(crate) fn finish(mut self) -> ReadTotals {
        self.all.notes.extend(self.kinds.into_iter().map(|(note, file, more)| match more {
            0 => note.about(&file),
            _ => note.about(&format!("{file} and {}", counted(more, "more file", "more files"))),
        }));
        if self.other_notes > 0 {
            let others = counted(self.other_notes, "more note", "more notes");
            self.all.notes.push(message!("left out {others} about later files"));
        }
        self.all
    }
}

/// The note about so many cells that were given a `'`.
pub(crate) fn guard_note(guarded: u64) -> Option<Message> {
    let cells = counted(guarded as usize, "cell", "cells");
    let note = format!("put ' before {cells} that a spreadsheet would run; ");
    (guarded > 0).then(|| message!("{note}", ["verbatim"], " turns this off"))
}
