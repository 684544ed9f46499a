//! What `solve` keeps about a chunk's rows besides their pairs.

use std::ops::Range;

use crate::engine::memory::capacity_bytes;
use crate::engine::terms::Reason;
use crate::index::Index;
use crate::run::pipeline::job::KeptRows;
use crate::table::rows::{JobCells, TOO_MANY_CELLS};
use crate::words::spelling::bare;

#[derive(Default)]
pub(crate) struct KeptPairs {
    rows: usize,
    /// The invalid rows, in order.
    reasons: Vec<(u32, Reason)>,
    /// The cells of the column `by`, once for each run of equal ones.
    values: Vec<u8>,
    /// Each run's first row, and where its value begins.
    runs: Vec<(usize, usize)>,
}

impl KeptRows for KeptPairs {
    fn reset(&mut self, _: bool) {
        self.rows = 0;
        self.reasons.clear();
        self.values.clear();
        self.runs.clear();
    }

    fn bytes(&self) -> usize {
        capacity_bytes(&self.reasons) + self.values.capacity() + capacity_bytes(&self.runs)
    }
}

impl KeptPairs {
    /// Adds a group of rows, with a bit in `invalid` for each invalid one.
    #[inline]
    pub(super) fn add(&mut self, rows: &[JobCells], invalid: u32, has_by: bool, index: &Index) {
        if invalid != 0 {
            for (at, row) in rows.iter().enumerate().filter(|(at, _)| invalid >> at & 1 == 1) {
                self.reasons.push(((self.rows + at) as u32, reason_of(row, index)));
            }
        }
        if has_by {
            for (row, [.., value]) in (self.rows..).zip(rows) {
                if self.runs.last().is_none_or(|&(_, from)| self.values[from..] != *value.bytes()) {
                    self.runs.push((row, self.values.len()));
                    self.values.extend_from_slice(value.bytes());
                }
            }
        }
        self.rows += rows.len();
    }

    pub(super) fn reason(&self, row: usize) -> Option<Reason> {
        let at = self.reasons.binary_search_by_key(&(row as u32), |it| it.0).ok()?;
        Some(self.reasons[at].1)
    }

    pub(super) fn reasons(&self) -> impl Iterator<Item = Reason> {
        self.reasons.iter().map(|it| it.1)
    }

    /// Each run's value and rows.
    pub(super) fn runs(&self) -> impl Iterator<Item = (&[u8], Range<usize>)> {
        let ends = self.runs.iter().copied().skip(1).chain([(self.rows, self.values.len())]);
        self.runs
            .iter()
            .zip(ends)
            .map(|(&(first, from), (next, to))| (&self.values[from..to], first..next))
    }
}

/// For a row that is invalid.
fn reason_of(&[start, end, ..]: &JobCells, index: &Index) -> Reason {
    match [start.text(), end.text()].map(bare) {
        [TOO_MANY_CELLS, _] | [_, TOO_MANY_CELLS] => Reason::TooManyCells,
        ["", _] => Reason::NoStart,
        [_, ""] => Reason::NoEnd,
        _ if index.read(start).is_none() => Reason::BadStart,
        _ => Reason::BadEnd,
    }
}
