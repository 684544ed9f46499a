//! A multi-source search finds the [`DistanceTotals`] of 512 sets of seeds in one component at once.
//!
//! As in [`band`](super::band) search, each word has a bit for each *lane*, here set until it arrives.
//! But no distance is kept: a lane's total is the number of its bits, added up over the layers.
//!
//! Bits travel through cliques and not along links. A clique of k words then costs 2k steps, where
//! its links would cost k(k - 1): among five-digit lock codes, 10 for each word in place of 45.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use super::DistanceTotals;
use super::band::{BAND, BandBits, load};
use super::graph::{Adjacency, Id};
use crate::base::prefetch::prefetch;

/// Words are first counted in this many planes, which can stay in registers.
const QUICK_PLANES: usize = 5;
/// No component has 2³² words, nor a ladder that long.
const PLANES: usize = 64;
/// How far ahead the bits of members are prefetched. Cliques go by size, so it has as many or more.
const CLIQUES_AHEAD: usize = 12;

/// Groups of words that are all one move apart, which between them hold every link of a component.
pub(crate) struct CliqueCover {
    /// The component's first word. Members are numbered from it.
    pub(crate) first: Id,
    pub(crate) words: usize,
    /// Clique by clique, from the smallest.
    pub(crate) members: Adjacency,
}

#[derive(Default)]
pub(crate) struct MultiSourceSearch {
    /// The lanes that had not reached each word before this layer, and those that have not after it.
    before: Vec<BandBits>,
    after: Vec<BandBits>,
    /// Those that some lane has yet to reach.
    open_words: Vec<u32>,
    open_cliques: Vec<u32>,
}

impl MultiSourceSearch {
    /// The most memory for a search of this many words and links holds.
    pub(crate) fn bytes_for(words: usize, links: usize) -> usize {
        words * (2 * size_of::<BandBits>() + size_of::<u32>()) + links * size_of::<u32>()
    }

    /// Gives each of up to [`BAND`] sets of `seeds` its place in `results`.
    pub(crate) fn run(
        &mut self,
        level: Level,
        cliques: &CliqueCover,
        seeds: &[&[Id]],
        results: &mut [DistanceTotals],
    ) {
        self.start(cliques, seeds);
        let mut totals = [BandBits::default(); PLANES];
        for distance in 1.. {
            let unfinished = dispatch!(level, simd => self.count_unreached(simd, &mut totals));
            if self.open_words.is_empty() {
                break;
            }
            for (lane, result) in results.iter_mut().enumerate() {
                result.most = if unfinished.bit(lane) == 1 { distance } else { result.most };
            }
            dispatch!(level, simd => self.add_layer(simd, &cliques.members));
        }
        for (lane, result) in results.iter_mut().enumerate() {
            result.total = totals.iter().rfold(0, |total, plane| total << 1 | plane.bit(lane));
        }
    }

    fn start(&mut self, &CliqueCover { first, words, ref members }: &CliqueCover, seeds: &[&[Id]]) {
        debug_assert!(seeds.len() <= BAND);
        let mut all = BandBits::default();
        (0..seeds.len()).for_each(|lane| all.flip(lane));
        for bits in [&mut self.before, &mut self.after] {
            bits.clear();
            bits.reserve_exact(words);
            bits.resize(words, all);
        }
        for (lane, seeds) in seeds.iter().enumerate() {
            seeds.iter().for_each(|seed| self.after[(seed - first) as usize].flip(lane));
        }
        self.open_words.clear();
        self.open_words.extend(0..words as u32);
        self.open_cliques.clear();
        self.open_cliques.extend(0..members.offsets.len() as u32 - 1);
    }

    /// Ends a layer: adds the words that each lane has not reached to its bit-sliced total, and
    /// returns the lanes that have any.
    #[inline(always)]
    fn count_unreached<S: Simd>(&mut self, simd: S, totals: &mut [BandBits; PLANES]) -> BandBits {
        let (before, after, open) =
            (&mut self.before[..], &self.after[..], &mut self.open_words[..]);
        let (zero, mut still_open) = (u64x8::splat(simd, 0), 0);
        let (mut unfinished, most_counted) = (zero, (1 << QUICK_PLANES) - 1);
        for from in (0..open.len()).step_by(most_counted) {
            let mut counts = [zero; QUICK_PLANES];
            for at in from..open.len().min(from + most_counted) {
                let word = open[at];
                let mut carry = load(simd, &after[word as usize]);
                carry.store_array(&mut before[word as usize].0);
                open[still_open] = word;
                still_open += usize::from(carry.simd_ne(0).any_true());
                for plane in &mut counts {
                    (*plane, carry) = (*plane ^ carry, *plane & carry);
                }
            }
            let mut carry = zero;
            for (place, plane) in totals.iter_mut().enumerate() {
                if place >= QUICK_PLANES && !carry.simd_ne(0).any_true() {
                    break;
                }
                let (own, count) = (load(simd, plane), counts.get(place).copied().unwrap_or(zero));
                (own ^ count ^ carry).store_array(&mut plane.0);
                carry = own & count | (own ^ count) & carry;
                unfinished |= count;
            }
        }
        self.open_words.truncate(still_open);
        BandBits(unfinished.into())
    }

    /// A lane that has reached one word of a clique now reaches them all.
    #[inline(always)]
    fn add_layer<S: Simd>(&mut self, simd: S, cliques: &Adjacency) {
        let (before, after) = (&self.before[..], &mut self.after[..]);
        let (open, mut still_open) = (&mut self.open_cliques[..], 0);
        for at in 0..open.len() {
            let (members, mut unreached) = (cliques.of(open[at]), u64x8::splat(simd, u64::MAX));
            let later = cliques.of(open[(at + CLIQUES_AHEAD).min(open.len() - 1)]);
            for (&word, &later) in members.iter().zip(later) {
                prefetch(before, later as usize);
                prefetch(after, later as usize);
                unreached &= load(simd, &before[word as usize]);
            }
            for &word in members {
                let bits = &mut after[word as usize];
                (load(simd, bits) & unreached).store_array(&mut bits.0);
            }
            open[still_open] = open[at];
            still_open += usize::from(unreached.simd_ne(0).any_true());
        }
        self.open_cliques.truncate(still_open);
    }
}
