//! The order in which a seed offers pairs. What a seed generates can never change, so nothing here
//! may change its results. They depend only on spellings, never on ids.
//!
//! First the pairs are numbered. The words are sorted, and each has a range of earlier ones as its
//! *partners*. Pairs are numbered by their later word, and then by their earlier one. Components go
//! in the order of their first words.
//!
//! | Pairs | Words are sorted | A word's partners |
//! |---|---|---|
//! | with a ladder | by component, then spelling | the earlier words of its component |
//! | with none | by length, component, then spelling | its length's earlier components |
//! | with a fixed word | that word, then the others by spelling | the fixed word |
//!
//! Then a Feistel network shuffles the numbers. Such a shuffle gives each number exactly once, needs
//! no memory, and can be inverted. A pair's *position* is its place in the shuffle.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::base::mix::mix;
use crate::index::Index;
use crate::search::graph::{Graph, Id};

/// These stand in for the fixed words, which may have no id.
pub(super) const FIXED_START: Id = Id::MAX - 1;
pub(super) const FIXED_END: Id = Id::MAX;

const NO_PLACE: u32 = u32::MAX;

struct NumberedWord {
    word: Id,
    /// The place of its first partner among the sorted words, and the number of their pair.
    first_partner: u32,
    first_pair: u64,
}

#[derive(Default)]
pub(super) struct PairNumbering {
    sorted: Vec<NumberedWord>,
    /// By id.
    places: Vec<u32>,
    /// The place of the later word of every `1 << stride`th pair, to shorten the search for one.
    skip_index: Vec<u32>,
    stride: u32,
    len: u64,
}

/// `words` sorted by component, each with the place that its component's first word had.
fn by_component(words: &[Id], label: impl Fn(Id) -> Id) -> Vec<(u32, Id)> {
    let mut firsts = HashMap::new();
    let with_first = |(place, &word)| (*firsts.entry(label(word)).or_insert(place), word);
    let mut sorted: Vec<_> = (0..).zip(words).map(with_first).collect();
    sorted.sort_by_key(|&(first, _)| first);
    sorted
}

/// Each takes the words that may be drawn, in spelling order.
impl PairNumbering {
    pub(super) fn linked(graph: &Graph, words: &[Id]) -> Self {
        let linked: Vec<Id> = words.iter().copied().filter(|&w| w < graph.linked_words()).collect();
        let (sorted, mut pairs) =
            (by_component(&linked, |word| graph.label(word)), Self::default());
        for component in sorted.chunk_by(|a, b| a.0 == b.0).filter(|words| words.len() > 1) {
            let first = pairs.sorted.len();
            component.iter().for_each(|&(_, word)| pairs.push(word, first..pairs.sorted.len()));
        }
        pairs.finish(graph)
    }

    /// `label` is equal for two words exactly when a ladder joins them.
    pub(super) fn unlinked(index: &Index, words: &[Id], label: impl Fn(Id) -> Id) -> Self {
        let (mut words, mut pairs) = (words.to_vec(), Self::default());
        words.sort_by_key(|&word| index.length(word));
        for of_one_length in words.chunk_by(|&a, &b| index.length(a) == index.length(b)) {
            let first = pairs.sorted.len();
            for component in by_component(of_one_length, &label).chunk_by(|a, b| a.0 == b.0) {
                let partners = first..pairs.sorted.len();
                component.iter().for_each(|&(_, word)| pairs.push(word, partners.clone()));
            }
        }
        pairs.finish(&index.graph)
    }

    pub(super) fn around(fixed: Id, graph: &Graph, words: &[Id]) -> Self {
        let mut pairs = Self::default();
        pairs.push(fixed, 0..0);
        words.iter().for_each(|&word| pairs.push(word, 0..1));
        pairs.finish(graph)
    }

    fn push(&mut self, word: Id, partners: Range<usize>) {
        self.sorted.push(NumberedWord {
            word,
            first_partner: partners.start as u32,
            first_pair: self.len,
        });
        self.len += partners.len() as u64;
    }

    fn finish(mut self, graph: &Graph) -> Self {
        self.places = vec![NO_PLACE; graph.len()];
        for (place, entry) in (0..).zip(&self.sorted).filter(|it| it.1.word < FIXED_START) {
            self.places[entry.word as usize] = place;
        }
        self.stride = (self.len / self.sorted.len().max(1) as u64).max(1).ilog2() + 1;
        let later = |step: u64| self.later_word(step << self.stride, 0..self.sorted.len()) as u32;
        self.skip_index = (0..(self.len >> self.stride) + 2).map(later).collect();
        self
    }
}

impl PairNumbering {
    pub(super) fn len(&self) -> u64 {
        self.len
    }

    pub(super) fn words(&self) -> impl ExactSizeIterator<Item = Id> {
        self.sorted.iter().map(|entry| entry.word)
    }

    pub(super) fn has(&self, word: Id) -> bool {
        self.places[word as usize] != NO_PLACE
    }

    /// The earlier word of a pair, and the later.
    pub(super) fn get(&self, number: u64) -> [Id; 2] {
        let step = (number >> self.stride) as usize;
        let near = self.skip_index[step] as usize..self.skip_index[step + 1] as usize + 1;
        let later = &self.sorted[self.later_word(number, near)];
        let earlier = later.first_partner as usize + (number - later.first_pair) as usize;
        [self.sorted[earlier].word, later.word]
    }

    fn later_word(&self, number: u64, near: Range<usize>) -> usize {
        let begun = self.sorted[near.clone()].partition_point(|entry| entry.first_pair <= number);
        (near.start + begun).saturating_sub(1)
    }

    /// The number of the pair of two listed partners, in either direction.
    pub(super) fn number_of(&self, a: Id, b: Id) -> u64 {
        let (a, b) = (self.places[a as usize], self.places[b as usize]);
        self.number_at(a.min(b), a.max(b))
    }

    /// The same for two words that may be fixed, or may not be among those that are drawn.
    pub(super) fn find(&self, pair: [Id; 2]) -> Option<u64> {
        let [a, b] = pair.map(|word| self.places.get(word as usize).copied().unwrap_or(0));
        (a != b && a.max(b) != NO_PLACE).then(|| self.number_at(a.min(b), a.max(b)))
    }

    fn number_at(&self, earlier: u32, later: u32) -> u64 {
        let later = &self.sorted[later as usize];
        later.first_pair + u64::from(earlier - later.first_partner)
    }

    /// The numbers of the pairs among the words that are kept: an iterator for each later word.
    pub(super) fn among(
        &self,
        is_kept: impl Fn(Id) -> bool,
    ) -> impl Iterator<Item: ExactSizeIterator<Item = u64> + Send> {
        let kept = (0..).zip(self.words()).filter(|&(_, word)| is_kept(word));
        let places: Arc<[u32]> = kept.map(|(place, _)| place).collect();
        (0..places.len()).map(move |later| {
            let (places, later) = (Arc::clone(&places), places[later]);
            let bounds = self.partners(later);
            let [from, to] = bounds.map(|bound| places.partition_point(|&place| place < bound));
            (from..to).map(move |earlier| self.number_at(places[earlier], later))
        })
    }

    pub(super) fn count_among(&self, is_kept: impl Fn(Id) -> bool) -> u64 {
        self.among(is_kept).map(|numbers| numbers.len() as u64).sum()
    }

    /// The place of the first partner of the word at `place`, and the place after its last.
    fn partners(&self, place: u32) -> [u32; 2] {
        let entry = &self.sorted[place as usize];
        let end = self.sorted.get(place as usize + 1).map_or(self.len, |next| next.first_pair);
        [entry.first_partner, entry.first_partner + (end - entry.first_pair) as u32]
    }
}

const ROUNDS: usize = 8;

/// A permutation of `0..size`.
struct Permutation {
    size: u64,
    /// The network permutes a square of this side. Numbers that land past `size` are permuted again.
    side: u64,
    keys: [u64; ROUNDS],
}

impl Permutation {
    fn new(size: u64, seed: u64, queue: usize) -> Self {
        // A network on a tiny square mixes unevenly.
        let side = (size.isqrt() + 1).max(64);
        let key =
            |round| mix(mix(seed).wrapping_add(0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(round)));
        Self {
            size,
            side,
            keys: std::array::from_fn(|round| key((queue * ROUNDS + round) as u64 + 1)),
        }
    }

    fn forward(&self, position: u64) -> u64 {
        self.walk(position, |halves| {
            self.keys.iter().fold(halves, |(left, right), key| {
                (right, self.wrap(left + self.scramble(right, *key)))
            })
        })
    }

    fn backward(&self, number: u64) -> u64 {
        self.walk(number, |halves| {
            self.keys.iter().rfold(halves, |(left, right), key| {
                (self.wrap(right + self.side - self.scramble(left, *key)), left)
            })
        })
    }

    fn walk(&self, from: u64, network: impl Fn((u64, u64)) -> (u64, u64)) -> u64 {
        let mut halves = (from / self.side, from % self.side);
        loop {
            halves = network(halves);
            let number = halves.0 * self.side + halves.1;
            if number < self.size {
                return number;
            }
        }
    }

    fn scramble(&self, half: u64, key: u64) -> u64 {
        ((mix(half ^ key) >> 32) * self.side) >> 32
    }

    fn wrap(&self, sum: u64) -> u64 {
        sum.min(sum.wrapping_sub(self.side))
    }
}

pub(super) struct PairOrder {
    pub(super) pairs: Arc<PairNumbering>,
    shuffle: Permutation,
}

impl PairOrder {
    /// Each `queue` of a seed has an order of its own.
    pub(super) fn new(pairs: Arc<PairNumbering>, seed: u64, queue: usize) -> Self {
        Self { shuffle: Permutation::new(pairs.len(), seed, queue), pairs }
    }

    pub(super) fn len(&self) -> u64 {
        self.shuffle.size
    }

    /// The start and end that are offered at `position`.
    pub(super) fn pair_at(&self, position: u64) -> [Id; 2] {
        let [earlier, later] = self.pairs.get(self.shuffle.forward(position));
        let is_reversed = match earlier {
            FIXED_START => false,
            FIXED_END => true,
            _ => mix(position ^ !self.shuffle.keys[0]) & 1 == 1,
        };
        if is_reversed { [later, earlier] } else { [earlier, later] }
    }

    /// The position at which the pair of this number is offered.
    pub(super) fn position_of(&self, number: u64) -> u64 {
        self.shuffle.backward(number)
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_shuffle_runs_backwards() {
        for size in [1, 2, 63, 4096, 4097, 10_000] {
            let shuffle = Permutation::new(size, size, 0);
            assert!(
                (0..size).all(|position| shuffle.backward(shuffle.forward(position)) == position)
            );
        }
    }

    #[test]
    fn every_order_of_a_few_pairs_is_equally_likely() {
        let mut times = std::collections::HashMap::new();
        for seed in 0..4800 {
            let order = [0, 1, 2, 3].map(|position| Permutation::new(4, seed, 0).forward(position));
            *times.entry(order).or_insert(0.0) += 1.0;
        }
        let chi_squared: f64 = times.values().map(|n| (n - 200.0) * (n - 200.0) / 200.0).sum();
        // The 99.9th percentile for 23 degrees of freedom.
        assert!(times.len() == 24 && chi_squared < 49.7, "{chi_squared}");
    }
}
