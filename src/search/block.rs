//! Block search: one breadth-first search for 64 end words at once.
//!
//! After Then et al., "The More the Merrier: Efficient Multi-Source Graph Traversal" (VLDB 2014),
//! but with a byte, not a bit, for each end word, so that sweeps need not keep to layers.
//!
//! A [`Table`] has a row for each word that can reach the block, and in it a one-byte *lane* for
//! each end word. Rows are relaxed to `min(own, min(neighbours) + 1)`, sweeping up and down the
//! ids, until none changes. One vector instruction handles all 64 lanes.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use crate::graph::{Graph, Id};

pub(crate) const LANES: usize = 64;
const UNREACHED: u8 = u8::MAX;

/// The end words `64 * n..64 * (n + 1)`.
pub(crate) struct Block {
    pub(crate) ends: Range<Id>,
    /// The components that they belong to. Small ones share a block, so no lane is wasted.
    pub(crate) span: Range<Id>,
    pub(crate) hops_bound: u32,
    most_neighbours: usize,
}

impl Block {
    pub(crate) fn all_of(graph: &Graph) -> Vec<Self> {
        let linked = graph.linked_words();
        let mut blocks: Vec<Self> = Vec::new();
        for first in (0..linked).step_by(LANES) {
            let ends = first..linked.min(first + LANES as Id);
            let components = graph.components_of(&ends);
            let span = components[0].ids.start..components[components.len() - 1].ids.end;
            let hops_bound = components.iter().fold(0, |most, one| one.hops_bound.max(most));
            let most_neighbours = match blocks.last() {
                Some(previous) if previous.span == span => previous.most_neighbours,
                _ => span.clone().fold(0, |most, word| graph.neighbours(word).len().max(most)),
            };
            blocks.push(Self { ends, span, hops_bound, most_neighbours });
        }
        blocks
    }

    /// Whether a lane can hold every distance.
    pub(crate) fn fits_distances(&self) -> bool {
        self.hops_bound < UNREACHED.into()
    }

    /// Whether a lane can name every neighbour.
    pub(crate) fn fits_steps(&self) -> bool {
        self.most_neighbours <= 256
    }

    pub(crate) fn table_bytes(&self) -> usize {
        self.span.len() * LANES
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(align(64))]
pub(crate) struct Row(pub(crate) [u8; LANES]);

#[derive(Default, PartialEq, Eq, Debug)]
pub(crate) struct Table {
    /// The word of the first row.
    pub(crate) first: Id,
    pub(crate) rows: Vec<Row>,
}

impl Table {
    #[inline]
    pub(crate) fn row(&self, word: Id) -> &[u8; LANES] {
        &self.rows[(word - self.first) as usize].0
    }

    #[inline]
    pub(crate) fn get(&self, word: Id, end: Id) -> u8 {
        self.row(word)[end as usize % LANES]
    }

    /// Pulls the table into the cache in order, which is several times quicker than at random.
    pub(crate) fn warm(&self) {
        std::hint::black_box(self.rows.iter().fold(0, |any, row| any | row.0[0]));
    }

    /// Sets each lane to the hops to its end word, or 255 in another component.
    pub(crate) fn fill_distances(&mut self, level: Level, graph: &Graph, block: &Block) {
        self.reset(&block.span);
        self.rows.resize(block.span.len(), Row([UNREACHED; LANES]));
        let mut stale = vec![false; self.rows.len()];
        for end in block.ends.clone() {
            self.rows[(end - self.first) as usize].0[end as usize % LANES] = 0;
            graph
                .neighbours(end)
                .iter()
                .for_each(|next| stale[(next - self.first) as usize] = true);
        }
        dispatch!(level, simd => {
            let words = block.span.clone();
            while self.sweep(simd, graph, words.clone().rev(), &mut stale)
                && self.sweep(simd, graph, words.clone(), &mut stale)
            {}
        });
    }

    /// Relaxes each word with a neighbour that has changed, and says whether any changed in turn.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        graph: &Graph,
        words: impl Iterator<Item = Id>,
        stale: &mut [bool],
    ) -> bool {
        let (first, rows) = (self.first, &mut self.rows[..]);
        let mut changed = false;
        for word in words {
            let at = (word - first) as usize;
            if !std::mem::take(&mut stale[at]) {
                continue;
            }
            let neighbours = graph.neighbours(word);
            let mut nearest = u8x64::splat(simd, UNREACHED);
            for &next in neighbours {
                nearest = nearest.min(load(simd, &rows[(next - first) as usize]));
            }
            let own = load(simd, &rows[at]);
            let relaxed = own.min(nearest.saturating_add(1));
            if relaxed.simd_ne(own).any_true() {
                relaxed.store_array(&mut rows[at].0);
                neighbours.iter().for_each(|&next| stale[(next - first) as usize] = true);
                changed = true;
            }
        }
        changed
    }

    /// Sets each lane to the place, among the word's neighbours, of the first that is nearer.
    pub(crate) fn fill_steps(&mut self, level: Level, graph: &Graph, distances: &Table) {
        let span = distances.first..distances.first + distances.rows.len() as Id;
        self.reset(&span);
        dispatch!(level, simd => self.push_steps(simd, graph, distances, span));
    }

    #[inline(always)]
    fn push_steps<S: Simd>(&mut self, simd: S, graph: &Graph, distances: &Table, span: Range<Id>) {
        for (word, own) in span.zip(&distances.rows) {
            let own = load(simd, own);
            let mut steps = u8x64::splat(simd, 0);
            for (place, &next) in graph.neighbours(word).iter().enumerate().rev() {
                let theirs = load(simd, &distances.rows[(next - distances.first) as usize]);
                steps = theirs.simd_lt(own).select(u8x64::splat(simd, place as u8), steps);
            }
            self.rows.push(Row(steps.into()));
        }
    }

    fn reset(&mut self, span: &Range<Id>) {
        self.first = span.start;
        self.rows.clear();
        self.rows.reserve_exact(span.len());
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &Row) -> u8x64<S> {
    u8x64::load_array_ref(simd, &row.0)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::search::pair::Flood;
    use crate::{Dictionary, Solver};

    /// The portable code, and then each instruction set that this processor has.
    pub(crate) fn every_level() -> Vec<Level> {
        let best = Level::new();
        let mut levels = vec![Level::fallback(), best];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            levels.extend(best.as_sse2().map(Simd::level));
            levels.extend(best.as_sse4_2().map(Simd::level));
            levels.extend(best.as_avx2().map(Simd::level));
        }
        levels.dedup_by_key(|level| std::mem::discriminant(level));
        levels
    }

    #[test]
    fn every_instruction_set_makes_the_tables_of_a_plain_search() {
        let solver = Solver::new(Dictionary::built_in("english-common").unwrap()).unwrap();
        let (graph, mut flood) = (&solver.index().graph, Flood::default());
        for block in solver.blocks().iter().step_by(23) {
            let tables = every_level().into_iter().map(|level| {
                let (mut distances, mut steps) = (Table::default(), Table::default());
                distances.fill_distances(level, graph, block);
                steps.fill_steps(level, graph, &distances);
                (distances, steps)
            });
            let tables: Vec<_> = tables.collect();
            assert!(tables.iter().all(|table| *table == tables[0]));
            for end in block.ends.clone() {
                flood.fill(graph, end);
                for word in block.span.clone() {
                    assert_eq!(
                        u32::from(tables[0].0.get(word, end)),
                        flood.distance(word).min(255)
                    );
                }
            }
        }
    }
}
