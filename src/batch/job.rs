//! What differs between solving a file and grading one.

use crate::files::rows::{Cells, Dialect};
use crate::solver::Want;
use crate::solver::sheet::{Asker, Sheet};
use crate::text::TextBuffer;
use crate::{Answer, Progress, Solver};

pub(super) trait Job: Sync {
    const READS_ANSWERS: bool;
    /// What is kept about a row until its answer is known.
    type Row: Send + Sync;
    /// Figures over some of the rows. They must add up the same however the rows are shared out.
    type Tally: Default + Send;
    type Results;

    fn want(&self) -> Want;

    fn column_names(&self) -> Vec<&'static str>;

    /// Asks for a group of rows, and keeps something about each. Returns a bit for each invalid one.
    fn ask(&self, rows: &[Cells], asker: &mut Asker, kept: &mut Vec<Self::Row>) -> u32;

    /// Appends the added cells, each after a delimiter. Says whether one got a formula guard.
    fn write(
        &self,
        row: &Self::Row,
        answer: &Answer,
        out: &mut TextBuffer,
        tally: &mut Self::Tally,
    ) -> bool;

    /// Sees every sheet in order, for figures that depend on the order.
    fn review(&self, _sheet: &Sheet, _tally: &mut Self::Tally) {}

    fn results(&self, tallies: Vec<Self::Tally>) -> Self::Results;
}

/// What every stage of one run shares.
pub(super) struct Run<'a, J> {
    pub(super) solver: &'a Solver,
    pub(super) job: &'a J,
    pub(super) dialect: Dialect<'a>,
    pub(super) progress: &'a Progress,
    /// How many chunks are scanned, or formatted, at once.
    pub(super) wave: usize,
    pub(super) chunk_bytes: usize,
}

impl<J> Clone for Run<'_, J> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<J> Copy for Run<'_, J> {}

/// A delimiter and a few bytes, which are copied at a fixed width.
#[derive(Clone, Copy)]
pub(super) struct ShortCell {
    bytes: [u8; 16],
    len: usize,
}

impl ShortCell {
    /// `text` has at most 15 bytes.
    pub(super) fn new(delimiter: u8, text: &str) -> Self {
        let mut bytes = [delimiter; 16];
        bytes[1..=text.len()].copy_from_slice(text.as_bytes());
        Self { bytes, len: 1 + text.len() }
    }

    #[inline(always)]
    pub(super) fn push(&self, out: &mut TextBuffer) {
        out.room(16).copy_from_slice(&self.bytes);
        out.keep(self.len);
    }
}

/// Cells that hold a number, or some set text where there is none.
pub(super) struct NumberCells {
    small: Vec<ShortCell>,
    /// With its delimiter.
    none: Vec<u8>,
}

impl NumberCells {
    pub(super) fn new(delimiter: u8, none: &[u8]) -> Self {
        let small = (0..100).map(|number| ShortCell::new(delimiter, &number.to_string())).collect();
        Self { small, none: [&[delimiter], none].concat() }
    }

    #[inline(always)]
    pub(super) fn push(&self, number: Option<u64>, out: &mut TextBuffer) {
        match number {
            Some(small @ ..100) => self.small[small as usize].push(out),
            Some(large) => {
                out.push(&[self.none[0]]);
                out.push_number(large);
            }
            None if self.none.len() == 1 => out.push(&[self.none[0]]),
            None => out.push(&self.none),
        }
    }
}
