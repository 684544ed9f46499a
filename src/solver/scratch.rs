//! Working space that searches reuse, so that a row allocates nothing.

use std::ops::{Deref, DerefMut};

use crossbeam::queue::SegQueue;

use super::sheet::LooseLeg;
use crate::search::band::BandSearch;
use crate::search::dag::Counter;
use crate::search::pair::{Flood, PairSearch};
use crate::search::table::Table;
use crate::search::walk::Walk;

#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) pair: PairSearch,
    pub(crate) flood: Flood,
    pub(crate) band: BandSearch,
    pub(crate) table: Table,
    pub(super) codes: Vec<(u64, u64)>,
    pub(super) walk: Walk,
    pub(super) counter: Counter,
    pub(super) loose_legs: Vec<LooseLeg>,
}

/// Grows to one [`Scratch`] for each thread that is searching at once.
#[derive(Default)]
pub(super) struct Shelf(SegQueue<Scratch>);

impl Shelf {
    pub(super) fn lend(&self) -> Loan<'_> {
        Loan { shelf: self, scratch: self.0.pop().unwrap_or_default() }
    }
}

pub(crate) struct Loan<'a> {
    shelf: &'a Shelf,
    scratch: Scratch,
}

impl Deref for Loan<'_> {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl DerefMut for Loan<'_> {
    fn deref_mut(&mut self) -> &mut Scratch {
        &mut self.scratch
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // A search that was cut short may have left its arrays dirty.
        if !std::thread::panicking() {
            self.shelf.0.push(std::mem::take(&mut self.scratch));
        }
    }
}
