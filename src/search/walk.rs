//! Reads many ladders from one table of steps, in lockstep.
//!
//! Each step of a ladder waits on three loads that depend on the step before. Taking one step of
//! every ladder in turn lets the processor overlap those waits. A ladder is only checked for its
//! end after a stride of a few steps: a step past the end is harmless, and cheaper than a check.

use super::graph::{Graph, Id};
use super::steps::{Lane, Steps};

const STRIDE: usize = 4;

#[derive(Clone, Copy, Default)]
struct Walker {
    /// The words of the last stride. The last of them is where the walker stands.
    stride: [Id; STRIDE],
    end: Id,
    lane: Lane,
    number: u16,
}

#[derive(Default)]
pub(crate) struct Walk {
    /// Those still walking, and room for those that will be after the next stride.
    walkers: [Vec<Walker>; 2],
    /// One ladder every `spacing` ids.
    trails: Vec<Id>,
    spacing: usize,
    lengths: Vec<u32>,
}

impl Walk {
    /// Enough ladders to hide the waits, and few enough to stay in the first-level cache.
    pub(crate) const WIDTH: usize = 256;

    /// Walks from each start to its end, a different word of the same component.
    pub(crate) fn run(
        &mut self,
        graph: &Graph,
        steps: &Steps,
        pairs: impl Iterator<Item = (Id, Id)>,
    ) {
        // An odd number of cache lines, so that trails spread over the cache's sets.
        let spacing = ((steps.most_hops as usize + 1 + STRIDE).div_ceil(16) | 1) * 16;
        self.spacing = spacing;
        self.trails.resize(self.trails.len().max(spacing * Self::WIDTH), 0);
        self.lengths.resize(Self::WIDTH, 0);
        self.walkers.iter_mut().for_each(|walkers| walkers.resize(Self::WIDTH, Walker::default()));
        let [mut walkers, mut next] = self.walkers.each_mut().map(|walkers| &mut walkers[..]);
        let mut walking = 0;
        pairs.for_each(|(word, end)| {
            self.trails[walking * spacing] = word;
            let (lane, number) = (Lane::of(end), walking as u16);
            walkers[walking] = Walker { stride: [word; STRIDE], end, lane, number };
            walking += 1;
        });

        let (step_from, lengths) = (steps.stepper(graph), &mut self.lengths[..Self::WIDTH]);
        let mut length = 1;
        while walking > 0 {
            for step in 0..STRIDE {
                for Walker { stride, lane, .. } in &mut walkers[..walking] {
                    stride[step] = step_from(stride[(step + STRIDE - 1) % STRIDE], *lane);
                }
            }
            let (trails, mut unfinished) = (&mut self.trails[length..], 0);
            for &walker @ Walker { stride, end, number, .. } in &walkers[..walking] {
                trails[number as usize * spacing..][..STRIDE].copy_from_slice(&stride);
                let arrivals =
                    stride.iter().rfold(1_u32, |bits, &word| bits << 1 | u32::from(word == end));
                let steps_short = arrivals.trailing_zeros();
                lengths[number as usize % Self::WIDTH] = length as u32 + steps_short + 1;
                // A walker that has arrived is overwritten by the next, without a branch.
                next[unfinished] = walker;
                unfinished += usize::from(steps_short == STRIDE as u32);
            }
            std::mem::swap(&mut walkers, &mut next);
            (walking, length) = (unfinished, length + STRIDE);
        }
    }

    /// The length of the `number`-th pair's ladder, and its words with any others after them.
    #[inline]
    pub(crate) fn ladder(&self, number: usize) -> (usize, &[Id]) {
        (self.lengths[number] as usize, &self.trails[number * self.spacing..])
    }
}
