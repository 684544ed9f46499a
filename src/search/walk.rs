//! Reads many ladders from one table of steps, in lockstep.
//!
//! Each step of a ladder waits on two loads that depend on the step before. Taking one step of
//! every ladder in turn lets the processor overlap those waits.

use super::block::{Block, LANES, Table};
use crate::graph::{Graph, Id};

#[derive(Clone, Copy)]
struct Walker {
    word: Id,
    lane: u8,
    trail: u16,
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
        block: &Block,
        steps: &Table,
        pairs: impl Iterator<Item = (Id, Id)>,
    ) {
        // An odd number of cache lines, so that trails spread over the cache's sets.
        self.stride = ((block.hops_bound as usize + 1).div_ceil(16) | 1) * 16;
        self.trails.resize(self.trails.len().max(self.stride * Self::WIDTH), 0);
        self.walkers.clear();
        for (trail, (word, end)) in (0..).zip(pairs) {
            self.trails[usize::from(trail) * self.stride] = word;
            self.walkers.push(Walker { word, lane: (end as usize % LANES) as u8, trail });
        }
        self.lengths.resize(self.walkers.len(), 0);

        let (offsets, targets) = (&graph.links.offsets[..], &graph.links.targets[..]);
        let (trails, lengths) = (&mut self.trails[..], &mut self.lengths[..]);
        let (mut walkers, mut length) = (&mut self.walkers[..], 1);
        while !walkers.is_empty() {
            let mut unfinished = 0;
            for at in 0..walkers.len() {
                let Walker { word, lane, trail } = walkers[at];
                let place = steps.get(word, lane.into());
                let word = targets[offsets[word as usize] as usize + usize::from(place)];
                trails[usize::from(trail) * self.stride + length] = word;
                lengths[usize::from(trail)] = length as u32 + 1;
                // A walker that has arrived is overwritten by the next, without a branch.
                walkers[unfinished] = Walker { word, lane, trail };
                unfinished += usize::from(word != block.ends.start + Id::from(lane));
            }
            (walkers, length) = (&mut walkers[..unfinished], length + 1);
        }
    }

    /// The ladder of the `trail`-th pair, start and end included.
    #[inline]
    pub(crate) fn ladder(&self, trail: usize) -> &[Id] {
        &self.trails[trail * self.stride..][..self.lengths[trail] as usize]
    }
}
