//! Finds rare pairs by sweeping the tables of all pairs once, when drawing at random would miss.
//!
//! It yields the positions that trying each in turn would have accepted, so the choice between the
//! two never shows in the output.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::Recipe;
use super::order::PairOrder;
use crate::graph::Id;
use crate::search::block::{Block, LANES};
use crate::search::dag::Dag;
use crate::{Progress, Solver};

pub(super) struct Sieve<'a> {
    solver: &'a Solver,
    order: &'a PairOrder,
    recipe: &'a Recipe,
    from: u64,
    /// How many of the first positions are wanted.
    wanted: usize,
    found: Mutex<Vec<u64>>,
    /// Positions from here on are known not to be among them.
    cutoff: AtomicU64,
}

impl<'a> Sieve<'a> {
    pub(super) fn new(
        solver: &'a Solver,
        order: &'a PairOrder,
        recipe: &'a Recipe,
        from: u64,
        wanted: usize,
    ) -> Self {
        let (found, cutoff) = (Mutex::default(), AtomicU64::new(order.len()));
        Self { solver, order, recipe, from, wanted, found, cutoff }
    }

    /// The first positions whose pairs pass the filters on hops and uniqueness, and the position
    /// before which none was left out.
    pub(super) fn run(self, progress: &Progress) -> (Vec<u64>, u64) {
        let is_useful = |block: &&Block| {
            block.hops_bound >= *self.recipe.hops.start()
                && block.ends.clone().any(|end| self.order.is_eligible(end))
        };
        let blocks: Vec<&Block> = self.solver.blocks().iter().filter(is_useful).collect();
        progress.set_work(0, blocks.iter().map(|block| block.span.len() as u64).sum());
        self.solver.pool().install(|| {
            blocks.par_iter().with_max_len(4).for_each(|block| {
                if !progress.is_cancelled() {
                    self.sift(block);
                    progress.add_work(block.span.len() as u64);
                }
            });
        });
        let mut found =
            std::mem::take(&mut *self.found.lock().unwrap_or_else(PoisonError::into_inner));
        self.trim(&mut found);
        found.sort_unstable();
        (found, self.cutoff.into_inner())
    }

    /// Offers each pair of one of the block's words and a word with a lower id.
    fn sift(&self, block: &Block) {
        let (graph, mut scratch) = (&self.solver.index().graph, self.solver.scratch());
        let mut passed = Vec::new();
        if self.solver.can_tabulate(block) {
            scratch.distances.fill_distances(self.solver.level(), graph, block);
            let table = &scratch.distances;
            let [fewest, most] =
                [self.recipe.hops.start(), self.recipe.hops.end()].map(|&n| n.min(254) as u8);
            for start in block.span.start..block.ends.end {
                let in_range = table.row(start).map(|hops| fewest <= hops && hops <= most);
                if in_range == [false; LANES] {
                    continue;
                }
                for end in block.ends.clone().filter(|&end| in_range[end as usize % LANES]) {
                    let dag = Dag { graph, distance: |word| table.get(word, end).into() };
                    self.offer(dag, start, end, &mut passed);
                }
            }
        } else {
            for end in block.ends.clone() {
                scratch.flood.fill(graph, end);
                let dag = Dag { graph, distance: |word| scratch.flood.distance(word) };
                (graph.label(end)..end).for_each(|start| self.offer(dag, start, end, &mut passed));
            }
        }
        self.keep(&mut passed);
    }

    fn offer(&self, dag: Dag<impl Fn(Id) -> u32>, start: Id, end: Id, passed: &mut Vec<u64>) {
        let is_eligible =
            start < end && self.order.is_eligible(start) && self.order.is_eligible(end);
        if !is_eligible || !self.recipe.hops.contains(&(dag.distance)(start)) {
            return;
        }
        let position = self.order.position_of(start, end);
        if (self.from..self.cutoff.load(Relaxed)).contains(&position)
            && (!self.recipe.unique || dag.has_one_ladder(start))
        {
            passed.push(position);
            if passed.len() >= 4096 {
                self.keep(passed);
            }
        }
    }

    fn keep(&self, passed: &mut Vec<u64>) {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.append(passed);
        if found.len() > 2 * self.wanted {
            self.trim(&mut found);
        }
    }

    fn trim(&self, found: &mut Vec<u64>) {
        if found.len() > self.wanted {
            self.cutoff.fetch_min(*found.select_nth_unstable(self.wanted).1, Relaxed);
            found.truncate(self.wanted);
        }
    }
}
