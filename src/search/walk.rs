//! Reads many ladders from one table of steps, in lockstep.
//!
//! Each step of a ladder waits on two loads that depend on the step before. Taking one step of
//! every ladder in turn lets the processor overlap those waits.

use super::table::Table;
use crate::graph::{Graph, Id};

#[derive(Clone, Copy)]
struct Walker {
    word: Id,
    end: Id,
    /// Where its ladder starts in the trails, and its place among the pairs.
    trail: u32,
    number: u32,
}

#[derive(Default)]
pub(crate) struct Walk {
    walkers: Vec<Walker>,
    /// One ladder every `stride` ids.
    trails: Vec<Id>,
    lengths: Vec<u32>,
    stride: usize,
}

impl Walk {
    /// Enough ladders to hide the waits, and few enough to stay in the first-level cache.
    pub(crate) const WIDTH: usize = 256;

    /// Walks from each start to its end, a different word of the same component.
    pub(crate) fn run(
        &mut self,
        graph: &Graph,

        hops_bound: u32,
        steps: &Table,
        pairs: impl Iterator<Item = (Id, Id)>,
    ) {
        // An odd number of cache lines, so that trails spread over the cache's sets.
        self.stride = ((hops_bound as usize + 1).div_ceil(16) | 1) * 16;
        self.trails.resize(self.trails.len().max(self.stride * Self::WIDTH), 0);
        self.walkers.clear();
        for (number, (word, end)) in (0..).zip(pairs) {
            let trail = number * self.stride as u32;
            self.trails[trail as usize] = word;
            self.walkers.push(Walker { word, end, trail, number });
        }
        self.lengths.resize(self.walkers.len(), 0);

        let (offsets, targets) = (&graph.links.offsets[..], &graph.links.targets[..]);
        let (mut walkers, mut length) = (&mut self.walkers[..], 1);
        while !walkers.is_empty() {
            let trails = &mut self.trails[length..];
            for walker in walkers.iter_mut() {
                let place = steps.get(walker.word, walker.end);
                walker.word = targets[offsets[walker.word as usize] as usize + usize::from(place)];
                trails[walker.trail as usize] = walker.word;
            }
            length += 1;
            // Done in the loop above, this would make each step wait for the one before.
            let (lengths, mut unfinished) = (&mut self.lengths[..], 0);
            for at in 0..walkers.len() {
                let walker = walkers[at];
                lengths[walker.number as usize] = length as u32;
                walkers[unfinished] = walker;
                unfinished += usize::from(walker.word != walker.end);
            }
            walkers = &mut walkers[..unfinished];
        }
    }

    /// The ladder of the `number`-th pair, start and end included.
    #[inline]
    pub(crate) fn ladder(&self, number: usize) -> &[Id] {
        &self.trails[number * self.stride..][..self.lengths[number] as usize]
    }
}
