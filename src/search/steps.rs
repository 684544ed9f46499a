//! A table of steps: for each word of a block's span and each of its end words, the place among the
//! word's neighbours of the next word of the ladder.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use super::band::{BLOCKS_IN_BAND, Band, BandBits, BandSearch, Block, LANES, load};
use super::graph::{Graph, Id};
use super::step_layout::{Unit, width};
use crate::base::prefetch::Prefetcher;

/// The byte that a lane has in a full row.
pub(super) fn byte_of(lane: usize) -> usize {
    lane % 8 * 8 + lane / 8
}

#[derive(Default)]
pub(crate) struct StepTable {
    first_unit: u32,
    units: Vec<Unit>,
}

impl StepTable {
    pub(crate) fn bytes(&self) -> usize {
        self.units.capacity() * size_of::<Unit>()
    }

    /// Takes the place of `other`, which gets this one's memory to use again.
    pub(crate) fn take_from(&mut self, other: &mut Self) {
        if self.units.capacity() == 0 {
            other.units.shrink_to_fit();
        }
        std::mem::swap(self, other);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    /// If `visits` will touch much of the table, pulls it into the processor's cache.
    pub(crate) fn warm_for(&self, visits: usize) {
        super::table::warm(self.units.as_chunks::<8>().0, visits, |line| line[0][0]);
    }

    pub(crate) fn prefetcher(&self) -> Prefetcher<'_> {
        Prefetcher::new(self.units.as_flattened())
    }

    /// Leaves no rows, with room for those of `span`.
    pub(super) fn reset(&mut self, graph: &Graph, span: &Range<Id>) {
        let units = graph.step_units(span);
        self.first_unit = units.start;
        self.units.clear();
        self.units.reserve_exact(units.len());
    }

    /// Gives the rows of `span`, which may hold anything.
    fn resize(&mut self, graph: &Graph, span: &Range<Id>) -> TableRows<'_> {
        let units = graph.step_units(span);
        self.first_unit = units.start;
        self.units.reserve_exact(units.len().saturating_sub(self.units.len()));
        self.units.resize(units.len(), Unit::default());
        (units.start, &mut self.units)
    }

    /// Adds the row of the next word, which has this many `neighbours`. The `places` are
    /// in the order of [`byte_of`].
    #[inline(always)]
    pub(super) fn push(&mut self, neighbours: usize, places: [u8; LANES]) {
        #[inline(always)]
        fn fold<const HALF: usize>(units: &[u64]) -> [u64; HALF] {
            std::array::from_fn(|at| units[at] | units[at + HALF] << HALF)
        }
        let full: [u64; 8] = std::array::from_fn(|at| u64::from_le_bytes(places.as_chunks().0[at]));
        match width(neighbours) {
            1 => self.extend(fold::<1>(&fold::<2>(&fold::<4>(&full)))),
            2 => self.extend(fold::<2>(&fold::<4>(&full))),
            4 => self.extend(fold::<4>(&full)),
            _ => self.extend(full),
        }
    }

    #[inline(always)]
    fn extend<const WIDTH: usize>(&mut self, row: [u64; WIDTH]) {
        self.units.extend(row.map(u64::to_le_bytes));
    }

    /// The bytes that the rows of all earlier words would take, and the bytes of the table.
    #[inline(always)]
    pub(super) fn rows(&self) -> (u32, &[u8]) {
        (self.first_unit * size_of::<Unit>() as u32, self.units.as_flattened())
    }
}

/// Fills the table of each of a band's blocks that is `wanted`, in one pass over the links. Each
/// step is to the first neighbour that is nearer to the end word.
pub(crate) fn fill_band(
    level: Level,
    graph: &Graph,
    search: &BandSearch,
    band: &Band,
    wanted: impl Fn(&Block) -> bool,
    tables: &mut [StepTable; BLOCKS_IN_BAND],
) {
    let mut rows: [TableRows; BLOCKS_IN_BAND] = Default::default();
    for ((block, steps), rows) in band.blocks.iter().zip(tables).zip(&mut rows) {
        if wanted(block) {
            *rows = steps.resize(graph, &block.span);
        }
    }
    let search = SearchedBand { graph, codes: search.codes(), first: band.span.start };
    dispatch!(level, simd => {
        let mut unit = graph.step_units(&band.span).start;
        for word in band.span.clone() {
            unit += match width(graph.neighbours(word).len()) {
                1 => set_rows(search.first_nearer::<_, 1>(simd, word), unit, &mut rows),
                2 => set_rows(search.first_nearer::<_, 2>(simd, word), unit, &mut rows),
                4 => set_rows(search.first_nearer::<_, 4>(simd, word), unit, &mut rows),
                _ => set_rows(search.first_nearer::<_, 8>(simd, word), unit, &mut rows),
            };
        }
    });
}

/// A table's first unit among those of all words, and its units.
type TableRows<'a> = (u32, &'a mut [Unit]);

/// Sets the row at this `unit` in each table that has it, and returns its width. Plane `n` holds
/// bit `n` of each lane's place.
#[inline(always)]
fn set_rows<S: Simd, const WIDTH: usize>(
    mut planes: [u64x8<S>; WIDTH],
    unit: u32,
    tables: &mut [TableRows; BLOCKS_IN_BAND],
) -> u32 {
    // Transposing each square of bits brings a lane's bits together.
    for (size, mask) in [(1, u64::MAX / 3), (2, u64::MAX / 5), (4, u64::MAX / 17)] {
        for low in 0..WIDTH {
            if low & size == 0 && low + size < WIDTH {
                let moved = (planes[low] >> size as u32 ^ planes[low + size]) & mask;
                planes[low] ^= moved << size as u32;
                planes[low + size] ^= moved;
            }
        }
    }
    let mut units = [[0; BLOCKS_IN_BAND]; WIDTH];
    for (units, plane) in units.iter_mut().zip(planes) {
        plane.store_array(units);
    }
    for (block, (first_unit, table)) in tables.iter_mut().enumerate() {
        let at = unit.wrapping_sub(*first_unit) as usize;
        if let Some(row) = table.get_mut(at..at.wrapping_add(WIDTH)) {
            row.iter_mut().zip(&units).for_each(|(unit, units)| *unit = units[block].to_le_bytes());
        }
    }
    WIDTH as u32
}

/// By place, and then by bit: all ones if the place has that bit.
static PLACE_BITS: [[u64; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        table[at / 8][at % 8] = ((at as u64 / 8) >> (at % 8) & 1).wrapping_neg();
        at += 1;
    }
    table
};

struct SearchedBand<'a> {
    graph: &'a Graph,
    /// The low and the high bits of each word's arrivals, from word `first` on.
    codes: [&'a [BandBits]; 2],
    first: Id,
}

impl SearchedBand<'_> {
    /// For each lane, the place among the neighbours of `word` of the first that is nearer, as a
    /// plane for each bit.
    #[inline(always)]
    fn first_nearer<S: Simd, const WIDTH: usize>(&self, simd: S, word: Id) -> [u64x8<S>; WIDTH] {
        let &Self { graph, codes: [lows, highs], first } = self;
        let (highs, neighbours) = (&highs[..lows.len()], graph.neighbours(word));
        let own = (word - first) as usize;
        let (low, high) = (load(simd, &lows[own]), load(simd, &highs[own]));
        // If no other neighbour is nearer, the last one is.
        let last = neighbours.len() - 1;
        let mut planes = [low; WIDTH];
        for (plane, &bit) in planes.iter_mut().zip(&PLACE_BITS[last]) {
            *plane = u64x8::splat(simd, bit);
        }
        for (&next, bits) in neighbours[..last].iter().zip(&PLACE_BITS).rev() {
            // Taking one from an even number flips both bits, and from an odd one only the lower.
            let next = (next - first) as usize;
            let is_nearer =
                (load(simd, &lows[next]) ^ low) & (load(simd, &highs[next]) ^ high ^ low);
            for (plane, &bit) in planes.iter_mut().zip(bits) {
                *plane = *plane & !is_nearer | is_nearer & bit;
            }
        }
        planes
    }
}
