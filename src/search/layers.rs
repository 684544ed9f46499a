//! Which words each layer of a search from many end words must visit.
//!
//! The ends do not start together. Each waits one layer for each hop by which it is less
//! [remote](super::graph) than the remotest. They then reach most words within fewer layers of each
//! other. A lane's *arrival* at a word is its delay plus its distance.
//!
//! A word opens in the layer of its first arrival, and the search closes it after its last.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::graph::{Graph, Id};
use crate::base::text::set_bits;

#[derive(Default)]
pub(super) struct OpenWords {
    /// Places are counted from this word.
    first: Id,
    /// By lane.
    ends: Vec<Id>,
    pub(super) delays: Vec<u8>,
    longest_delay: u32,
    /// By place: whether a neighbour has opened, so that the word is due in the next layer.
    is_due: Vec<[u8; 64]>,
    /// A bit for each place: the words that are open, that have ever been, and that have just opened.
    open: Vec<u64>,
    seen: Vec<u64>,
    new: Vec<u64>,
}

impl OpenWords {
    pub(super) const BYTES_PER_WORD: usize = 2;

    /// Leaves every word of `span` closed. It must hold the components of `ends`, which are in order.
    pub(super) fn reset(
        &mut self,
        graph: &Graph,
        ends: impl Iterator<Item = Id>,
        span: &Range<Id>,
    ) {
        (self.first, self.ends) = (span.start, ends.collect());
        self.delays.clear();
        for ends in self.ends.chunk_by(|&a, &b| graph.label(a) == graph.label(b)) {
            let remoteness = ends.iter().map(|&end| graph.remoteness(end));
            let remotest = remoteness.clone().fold(0, u8::max);
            self.delays.extend(remoteness.map(|it| remotest - it));
        }
        self.longest_delay = self.delays.iter().fold(0, |most, &it| most.max(it.into()));
        let groups = span.len().div_ceil(64);
        self.is_due.clear();
        self.is_due.resize(groups, [0; 64]);
        for bits in [&mut self.open, &mut self.seen, &mut self.new] {
            bits.clear();
            bits.resize(groups, 0);
        }
    }

    /// Each with its lane.
    pub(super) fn ends_starting_in(&self, layer: u32) -> impl Iterator<Item = (usize, Id)> {
        let ends = if layer <= self.longest_delay { &self.ends[..] } else { &[] };
        let ends = ends.iter().copied().enumerate().zip(&self.delays);
        ends.filter(move |&(_, &delay)| u32::from(delay) == layer).map(|(end, _)| end)
    }

    /// Opens the words whose first arrival is `layer`, and says whether any word is open.
    /// Layers must come in order, from zero.
    #[inline(always)]
    pub(super) fn open_layer<S: Simd>(&mut self, simd: S, graph: &Graph, layer: u32) -> bool {
        let (first, mut is_due) = (self.first, std::mem::take(&mut self.is_due));
        for (_, end) in self.ends_starting_in(layer) {
            is_due.as_flattened_mut()[(end - first) as usize] = u8::MAX;
        }
        let mut any_open = 0;
        let bits = self.open.iter_mut().zip(&mut self.seen).zip(&mut self.new);
        for (((open, seen), new), is_due) in bits.zip(&is_due) {
            *new = !u8x64::load_array_ref(simd, is_due).simd_eq(0).to_bitmask() & !*seen;
            (*open, *seen) = (*open | *new, *seen | *new);
            any_open |= *open;
        }
        let flags = is_due.as_flattened_mut();
        self.for_each_new(
            #[inline(always)]
            |place| {
                for &next in graph.neighbours(first + place as Id) {
                    flags[(next - first) as usize] = u8::MAX;
                }
            },
        );
        self.is_due = is_due;
        any_open != 0
    }

    /// Gives the place of each word that this layer opened.
    #[inline(always)]
    pub(super) fn for_each_new(&self, mut visit: impl FnMut(usize)) {
        for (group, &new) in self.new.iter().enumerate() {
            for bit in set_bits(new) {
                visit(64 * group + bit);
            }
        }
    }

    /// Gives the place of each open word to `visit`, which says whether to close it.
    #[inline(always)]
    pub(super) fn visit(&mut self, mut visit: impl FnMut(usize) -> bool) {
        for (group, open) in self.open.iter_mut().enumerate() {
            let mut closed = 0;
            for bit in set_bits(*open) {
                closed |= u64::from(visit(64 * group + bit)) << bit;
            }
            *open ^= closed;
        }
    }
}
