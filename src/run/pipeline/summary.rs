//! What a finished run tells about itself.

use std::time::Duration;

use crate::base::message::{Message, SettingStyle, spell_all};
use crate::table::reader::guard_note;
use crate::table::rows::{InvalidRow, ReadTotals};

/// The outcome of a [`Batch`](crate::Batch). Apart from times, it is the same on every run.
///
/// ```
/// use wordladder::{Batch, Dictionary, Input, Solver, Status};
///
/// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let pairs = Input::new("pairs", &b"start,end\ncat,bay\ncat,\n"[..]);
/// let summary = Batch::new(&solver).solve(pairs, std::io::sink())?;
/// assert_eq!((summary.rows, summary.results.statuses[&Status::Found]), (2, 1));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary<T> {
    /// The rows that were answered, with any that [`only`](crate::Batch::only) left out.
    pub rows: u64,
    /// The lines of CSV that were neither a header nor a row: blank ones, titles and the like.
    /// `None` if the record of one of a folder's parts does not say.
    pub dropped_rows: Option<u64>,
    /// The input's columns that were read.
    pub columns: Vec<String>,
    /// The first few invalid rows.
    pub invalid_rows: Vec<InvalidRow>,
    /// What a person should know: guesses about the file, cells that span lines, formulas guarded.
    pub notes: Vec<String>,
    /// How the notes name a setting.
    style: SettingStyle,
    /// For a job whose output is a folder: how far it has come.
    pub parts: Option<PartCounts>,
    /// The first few of its files that could not be read, each with the cause.
    pub(crate) unreadable: Vec<String>,
    /// [`Solved`](crate::Solved), [`Graded`](crate::Graded) or [`Measured`](crate::Measured).
    pub results: T,
}

impl<T> Summary<T> {
    pub(crate) fn new(read: ReadTotals, style: SettingStyle, results: T) -> Self {
        let notes = Vec::from_iter(read.notes.into_iter().chain(guard_note(read.guarded)));
        Self {
            rows: read.rows,
            dropped_rows: read.dropped,
            columns: Vec::new(),
            invalid_rows: read.invalid_rows,
            notes: spell_all(&notes, style),
            style,
            parts: None,
            unreadable: Vec::new(),
            results,
        }
    }

    /// The time that all the rows took, given that of this run. A folder's records may not say.
    pub(crate) fn seconds(&self, this_run: Duration) -> Option<f64> {
        self.parts.map_or(Some(this_run), |parts| parts.elapsed).map(|it| it.as_secs_f64())
    }

    pub(crate) fn note(&mut self, note: Message) {
        self.notes.push(note.spelt(self.style));
    }
}

/// How many parts a [`FolderJob`](crate::FolderJob) has, and how many are done. That type has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct PartCounts {
    /// One for each input file, and each result that is [kept](crate::Orphans::Keep) without one.
    pub all: u64,
    /// Those that are finished, whichever run did them. The rest of a summary is about these.
    pub done: u64,
    /// Those among them that this run did not have to do.
    pub skipped: u64,
    /// The time in which any run was at work on the finished parts. `None` if a record does not say.
    #[serde(skip)]
    pub elapsed: Option<Duration>,
}
