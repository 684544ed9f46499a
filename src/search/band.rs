//! Block search, first half: one breadth-first search for a *band* of 512 end words at once.
//!
//! After Then et al., "The More the Merrier: Efficient Multi-Source Graph Traversal" (VLDB 2014).
//! Each word has 512 bits for the end words that have reached it in an even layer, and 512 for the odd
//! ones. A layer reads one kind and adds to the other, so it works in place. It is
//! `neighbour | neighbour | …`: one vector instruction for each link.
//!
//! The layer in which a lane reaches a word is its [arrival](super::layers): its distance plus its delay.
//! Arrivals are kept bit-sliced, in *planes* of the same shape. The odd layers' bits are the lowest plane.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use super::graph::{Graph, Id};
use super::layers::OpenWords;

/// The end words of a block, each with a *lane* in its table.
pub(crate) const LANES: usize = 64;
pub(crate) const BLOCKS_IN_BAND: usize = 8;
pub(crate) const BAND: usize = BLOCKS_IN_BAND * LANES;

/// The end words that share a table.
pub(crate) struct Block {
    /// Its place among all blocks.
    pub(crate) number: usize,
    pub(crate) ends: Range<Id>,
    /// The components that they belong to. Small ones share a block, so no lane is wasted.
    pub(crate) span: Range<Id>,
}

/// The end words that share a search.
pub(crate) struct Band {
    pub(crate) blocks: Vec<Block>,
    pub(crate) ends: Range<Id>,
    pub(crate) span: Range<Id>,
    pub(crate) hops_bound: u32,
    most_neighbours: usize,
    /// What its tables of steps take, with one more for the one in use.
    pub(crate) steps_bytes: usize,
}

impl Band {
    pub(crate) fn all_of(graph: &Graph) -> Vec<Self> {
        let cut = |words: Range<Id>, size: usize| {
            words.clone().step_by(size).map(move |first| first..words.end.min(first + size as Id))
        };
        let block = |ends: Range<Id>| Block {
            number: ends.start as usize / LANES,
            span: graph.span_of(&ends),
            ends,
        };
        let mut bands: Vec<Self> = Vec::new();
        for ends in cut(0..graph.linked_words(), BAND) {
            let blocks: Vec<Block> = cut(ends.clone(), LANES).map(block).collect();
            let span = graph.span_of(&ends);
            let hops_bound =
                graph.components_of(&ends).iter().fold(0, |most, it| it.hops_bound.max(most));
            let most_neighbours = match bands.last() {
                Some(previous) if previous.span == span => previous.most_neighbours,
                _ => span.clone().fold(0, |most, word| graph.neighbours(word).len().max(most)),
            };
            let largest = blocks.iter().fold(0, |most, it| graph.step_bytes(&it.span).max(most));
            let steps_bytes = largest * (blocks.len() + 1);
            bands.push(Self { blocks, ends, span, hops_bound, most_neighbours, steps_bytes });
        }
        bands
    }

    /// Whether a lane can hold every arrival, and so every distance.
    pub(crate) fn fits_distances(&self) -> bool {
        self.hops_bound <= u8::MAX.into()
    }

    /// Whether a lane can name every neighbour.
    pub(crate) fn fits_steps(&self) -> bool {
        self.most_neighbours <= 256
    }

    /// The most that a thread needs for this band: the even layers, some lists, and either all the planes
    /// and a table of distances, or two planes and the tables of steps.
    pub(crate) fn scratch_bytes(&self) -> usize {
        let plane = self.span.len() * size_of::<BandBits>();
        let for_distances = plane * (DistanceEncoding::Whole.planes(self) + 1);
        let for_steps = plane * 2 + self.steps_bytes;
        plane + OpenWords::BYTES_PER_WORD * self.span.len() + for_distances.max(for_steps)
    }
}

/// How much of each arrival the planes hold.
#[derive(Clone, Copy)]
pub(crate) enum DistanceEncoding {
    Whole,
    /// The two lowest bits: enough to tell which neighbours are nearer.
    ModFour,
}

impl DistanceEncoding {
    fn planes(self, band: &Band) -> usize {
        match self {
            Self::Whole => band.hops_bound.max(2).ilog2() as usize + 1,
            Self::ModFour => 2,
        }
    }
}

/// A bit for each end word of a band: a `u64` for each block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct BandBits(pub(crate) [u64; BLOCKS_IN_BAND]);

impl BandBits {
    pub(super) fn flip(&mut self, lane: usize) {
        self.0[lane / LANES] ^= 1 << (lane % LANES);
    }

    #[inline]
    pub(super) fn bit(&self, lane: usize) -> u64 {
        self.0[lane / LANES] >> (lane % LANES) & 1
    }
}

#[derive(Default)]
pub(crate) struct BandSearch {
    /// The word that comes first in each array.
    first: Id,
    /// The ends that have reached each word in an even layer.
    even: Vec<BandBits>,
    planes: Vec<Vec<BandBits>>,
    planes_used: usize,
    words: OpenWords,
}

impl BandSearch {
    pub(crate) fn run(&mut self, level: Level, graph: &Graph, band: &Band, code: DistanceEncoding) {
        self.start(graph, band, code);
        let mut layer = 0;
        dispatch!(level, simd => while self.words.open_layer(simd, graph, layer) {
            self.add_layer(simd, graph, layer);
            layer += 1;
        });
    }

    fn start(&mut self, graph: &Graph, band: &Band, code: DistanceEncoding) {
        (self.first, self.planes_used) = (band.span.start, code.planes(band));
        self.words.reset(graph, band.ends.clone(), &band.span);
        self.planes.resize_with(self.planes.len().max(self.planes_used), Vec::new);
        for plane in &mut self.planes[..self.planes_used] {
            plane.clear();
            plane.reserve_exact(band.span.len());
            plane.resize(band.span.len(), BandBits::default());
        }
        self.even.clear();
        self.even.reserve_exact(band.span.len());
        for component in graph.components_of(&band.ends) {
            // Ends in other components never arrive, so their lanes start as if they had.
            let mut others = BandBits([u64::MAX; BLOCKS_IN_BAND]);
            component.among(&band.ends).for_each(|end| others.flip(end as usize % BAND));
            self.even.resize((component.ids.end - self.first) as usize, others);
        }
    }

    /// Closes the words that every lane has then reached.
    #[inline(always)]
    fn add_layer<S: Simd>(&mut self, simd: S, graph: &Graph, layer: u32) {
        let (first, even) = (self.first, &mut self.even[..]);
        let [odd, higher @ ..] = &mut self.planes[..self.planes_used] else { return };
        let odd = &mut odd[..even.len()];
        let (before, now) = if layer.is_multiple_of(2) { (&*odd, even) } else { (&*even, odd) };
        // The planes in which this layer's number has a one.
        let ones = (1..).zip(higher).filter(|(bit, _)| layer >> bit & 1 == 1);
        let mut ones = Vec::from_iter(ones.map(|(_, plane)| &mut plane[..]));
        for (lane, end) in self.words.ends_starting_in(layer) {
            let place = (end - first) as usize;
            now[place].flip(lane);
            ones.iter_mut().for_each(|plane| plane[place].flip(lane));
        }
        let (offsets, targets) = (&graph.links.offsets[first as usize..], &graph.links.targets[..]);
        self.words.visit(
            #[inline(always)]
            |place| {
                let own = load(simd, &now[place]);
                let earlier = own | load(simd, &before[place]);
                let links = &targets[offsets[place] as usize..offsets[place + 1] as usize];
                let bits = |next: Id| load(simd, &before[(next - first) as usize]);
                // Two at a time, the loop's length is easier to predict. The first may come twice.
                let mut reached = earlier | bits(links[0]);
                for &[one, other] in links.as_rchunks().1 {
                    reached |= bits(one) | bits(other);
                }
                let new = reached ^ earlier;
                (own | new).store_array(&mut now[place].0);
                for plane in &mut ones {
                    (load(simd, &plane[place]) | new).store_array(&mut plane[place].0);
                }
                reached.simd_eq(u64::MAX).all_true()
            },
        );
    }

    pub(super) fn delay(&self, end: Id) -> u8 {
        self.words.delays[end as usize % BAND]
    }

    /// The two lowest bits of the arrivals at each word of the span.
    pub(super) fn codes(&self) -> [&[BandBits]; 2] {
        [&self.planes[0], &self.planes[1]]
    }

    /// The first neighbour that is nearer to `end`.
    #[inline]
    pub(crate) fn first_step(&self, graph: &Graph, word: Id, end: Id) -> Option<Id> {
        let [lows, highs] = self.codes();
        let bit = |plane: &[BandBits], word: Id| {
            plane[(word - self.first) as usize].bit(end as usize % BAND)
        };
        let (low, high) = (bit(lows, word), bit(highs, word));
        // Taking one from an even number flips both bits, and from an odd one only the lower.
        let is_nearer = |&next: &Id| bit(lows, next) != low && bit(highs, next) ^ high != low;
        graph.neighbours(word).iter().copied().find(is_nearer)
    }

    /// Each bit of the arrivals at some `words`, from the lowest.
    pub(super) fn planes_of(&self, words: &Range<Id>) -> Vec<&[BandBits]> {
        let places = (words.start - self.first) as usize..(words.end - self.first) as usize;
        self.planes[..self.planes_used].iter().map(|plane| &plane[places.clone()]).collect()
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, bits: &BandBits) -> u64x8<S> {
    u64x8::load_array_ref(simd, &bits.0)
}
