//! Block search, second half: unpacks one block of a searched band into a table of bytes.
//!
//! A table has a row for each word of the block's span, and in it a lane for each end word.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use super::band::{BLOCKS_IN_BAND, BandSearch, Block, LANES};
use super::graph::Id;
use crate::base::prefetch::prefetch;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct BlockRow<T = u8>(pub(super) [T; LANES]);

pub(crate) struct BlockTable<T = u8> {
    /// The word of the first row.
    first: Id,
    rows: Vec<BlockRow<T>>,
}

impl<T> Default for BlockTable<T> {
    fn default() -> Self {
        Self { first: 0, rows: Vec::new() }
    }
}

impl<T> BlockTable<T> {
    pub(crate) fn bytes_for(block: &Block) -> usize {
        block.span.len() * size_of::<BlockRow<T>>()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.rows.capacity() * size_of::<BlockRow<T>>()
    }

    /// The word of the first row, and the rows.
    pub(super) fn rows(&self) -> (Id, &[BlockRow<T>]) {
        (self.first, &self.rows)
    }

    #[inline]
    pub(crate) fn row(&self, word: Id) -> &[T; LANES] {
        &self.rows[(word - self.first) as usize].0
    }

    #[inline]
    pub(crate) fn get(&self, word: Id, end: Id) -> T
    where
        T: Copy,
    {
        self.row(word)[end as usize % LANES]
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, word: Id) {
        prefetch(&self.rows, word.wrapping_sub(self.first) as usize);
    }

    /// Returns no rows, with room for the block's.
    pub(super) fn reset(&mut self, block: &Block) -> &mut Vec<BlockRow<T>> {
        self.first = block.span.start;
        self.rows.clear();
        self.rows.reserve_exact(block.span.len());
        &mut self.rows
    }
}

impl BlockTable {
    /// If `visits` will touch much of the table, pulls it into the processor's cache.
    pub(crate) fn warm_for(&self, visits: usize) {
        warm(&self.rows, visits, |row| row.0[0]);
    }

    /// Sets each lane to the hops to its end word, or 0 in another component. The search must have
    /// counted [whole](super::band::DistanceEncoding::Whole) arrivals.
    pub(crate) fn fill_distances(&mut self, level: Level, search: &BandSearch, block: &Block) {
        let mut delays = [0; LANES];
        delays.iter_mut().zip(block.ends.clone()).for_each(|(it, end)| *it = search.delay(end));
        self.fill_less(delays, level, search, block);
    }

    /// The same with each lane's [delay](super::layers) added.
    pub(crate) fn fill_arrivals(&mut self, level: Level, search: &BandSearch, block: &Block) {
        self.fill_less([0; LANES], level, search, block);
    }

    fn fill_less(&mut self, less: [u8; LANES], level: Level, search: &BandSearch, block: &Block) {
        let (rows, part) = (self.reset(block), block.number % BLOCKS_IN_BAND);
        let planes = search.planes_of(&block.span);
        dispatch!(level, simd => {
            let less = u8x64::load_array(simd, less);
            for place in 0..block.span.len() {
                let mut own = u8x64::splat(simd, 0);
                for plane in planes.iter().rev() {
                    let is_set = mask8x64::from_bitmask(simd, plane[place].0[part]);
                    own = is_set.select((own + own) | 1, own + own);
                }
                rows.push(BlockRow(own.saturating_sub(less).into()));
            }
        });
    }
}

/// If `visits` will touch many of the cache `lines`, reads a byte of each in order, which is several
/// times quicker than at random.
pub(super) fn warm<L>(lines: &[L], visits: usize, byte: impl Fn(&L) -> u8) {
    if 2 * visits > lines.len() {
        // With a plain `|`, the compiler makes vector code that reads the lines out of order.
        let mix = |all: u32, line| all.rotate_left(1) ^ u32::from(byte(line));
        std::hint::black_box(lines.iter().fold(0, mix));
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::engine::solver::Solver;
    use crate::search::FAR;
    use crate::search::band::DistanceEncoding;
    use crate::search::dag::ShortestLadderDag;
    use crate::search::pair::BreadthFirstSearch;
    use crate::search::steps::{StepTable, fill_band};
    use crate::search::walk::WalkPair;
    use crate::search::walk::tests::walk_all;
    use crate::words::dictionary::Dictionary;

    /// The portable code, and then each instruction set that this processor has.
    pub(crate) fn every_level() -> Vec<Level> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let older = [
            best.as_sse2().map(Simd::level),
            best.as_sse4_2().map(Simd::level),
            best.as_avx2().map(Simd::level),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let older = [None];
        [Level::fallback(), best].into_iter().chain(older.into_iter().flatten()).collect()
    }

    #[test]
    fn every_instruction_set_makes_the_tables_of_a_plain_search() {
        let solver = Solver::new(Dictionary::built_in("english-common").unwrap()).unwrap();
        let (graph, mut flood) = (&solver.index().graph, BreadthFirstSearch::default());
        let (mut search, mut distances, mut steps) =
            <(BandSearch, BlockTable, [StepTable; _])>::default();
        for (band, level) in solver
            .bands()
            .iter()
            .step_by(4)
            .flat_map(|band| every_level().into_iter().map(move |it| (band, it)))
        {
            let block = &band.blocks[band.ends.start as usize / 7 % band.blocks.len()];
            search.run(level, graph, band, DistanceEncoding::Whole);
            distances.fill_distances(level, &search, block);
            search.run(level, graph, band, DistanceEncoding::ModFour);
            fill_band(level, graph, &search, band, |_| true, &mut steps);
            let steps = &steps[block.number % steps.len()];
            for end in block.ends.clone() {
                flood.fill(graph, end);
                let mut pairs = Vec::new();
                for word in block.span.clone() {
                    let hops = Some(flood.distance(word)).filter(|&hops| hops != FAR).unwrap_or(0);
                    assert_eq!(u32::from(distances.get(word, end)), hops, "{level:?}");
                    let lane = (end - block.ends.start) as u8;
                    pairs.extend((hops > 0).then_some(WalkPair { start: word, end, lane }));
                }
                let dag = ShortestLadderDag { graph, distance: |word| flood.distance(word) };
                for (ladder, pair) in walk_all(level, graph, steps, &pairs).iter().zip(&pairs) {
                    assert!(dag.first_ladder(pair.start).eq(ladder.iter().copied()), "{level:?}");
                }
            }
        }
    }
}
