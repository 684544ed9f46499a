//! Counts the words that ladders step on.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::index::Index;
use crate::search::graph::Id;

/// Counts are passed over this many at a time, when none of them can be among the greatest.
const STRIDE: usize = 32;

/// How often each word stands between the ends of a ladder, by id. A count has two halves, of which
/// the low one is small enough to stay in the processor's cache.
#[derive(Clone, Debug, Default)]
pub(super) struct StepCounts {
    lows: Vec<u16>,
    highs: HashMap<Id, u64>,
}

impl StepCounts {
    #[inline(always)]
    pub(super) fn add(&mut self, index: &Index, steps: impl Iterator<Item = Id>) {
        if self.lows.is_empty() {
            self.lows = vec![0; index.graph.len()];
        }
        let lows = &mut self.lows[..];
        for word in steps {
            let low = &mut lows[word as usize];
            *low = low.wrapping_add(1);
            if *low == 0 {
                carry(&mut self.highs, word);
            }
        }
    }

    /// The `most` commonest words over `all`, with ties going by spelling. A folder job asks this
    /// for every part, so it must take little longer than reading the counts once.
    pub(super) fn commonest(index: &Index, all: &[Self], most: usize) -> Vec<(Id, u64)> {
        let lows: Vec<&[u16]> =
            all.iter().map(|it| &it.lows[..]).filter(|it| !it.is_empty()).collect();
        let low_sum = |word: usize| lows.iter().map(|it| u64::from(it[word])).sum::<u64>();
        let mut highs = HashMap::<Id, u64>::default();
        for (&word, high) in all.iter().flat_map(|it| &it.highs) {
            *highs.entry(word).or_insert_with(|| low_sum(word as usize)) += high;
        }
        let candidate = |word: Id, times: u64| (Reverse(times), index.graph.rank(word), word);
        let mut best: Vec<_> = highs.iter().map(|(&word, &times)| candidate(word, times)).collect();
        // No word with a lower count can be among the commonest.
        let mut floor = 1;
        let words = lows.first().map_or(0, |it| it.len());
        for stride in (0..words).step_by(STRIDE).map(|from| from..words.min(from + STRIDE)) {
            let greatest = |lows: &&[u16]| lows[stride.clone()].iter().fold(0, |a, &b| b.max(a));
            if lows.iter().map(greatest).map(u64::from).sum::<u64>() < floor {
                continue;
            }
            for (word, times) in stride.map(|word| (word as Id, low_sum(word))) {
                if times >= floor && !highs.contains_key(&word) {
                    best.push(candidate(word, times));
                }
            }
            if best.len() >= 2 * most {
                (Reverse(floor), ..) = *best.select_nth_unstable(most - 1).1;
                best.truncate(most);
            }
        }
        best.sort_unstable();
        best.into_iter().take(most).map(|(Reverse(times), _, word)| (word, times)).collect()
    }
}

#[cold]
fn carry(highs: &mut HashMap<Id, u64>, word: Id) {
    *highs.entry(word).or_default() += 1 << u16::BITS;
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::base::mix::mix;
    use crate::engine::solver::Solver;
    use crate::words::dictionary::Dictionary;

    #[test]
    fn the_commonest_are_those_of_a_full_sort() {
        let words = Dictionary::from_words((100..999).map(|it| it.to_string())).unwrap();
        let solver = Solver::new(words).unwrap();
        let (index, mut all) = (solver.index(), [(); 3].map(|()| StepCounts::default()));
        let mut expected: Vec<(Id, u64)> = (0..899).map(|word| (word, 0)).collect();
        let steps =
            (0..3000).map(|it| (mix(it) % 899) as Id).chain(std::iter::repeat_n(7, 140_000));
        for (at, word) in steps.enumerate() {
            all[at % 2].add(index, [word].into_iter());
            expected[word as usize].1 += 1;
        }
        expected.sort_by_key(|&(word, times)| (Reverse(times), index.spell(word)));
        assert_eq!(StepCounts::commonest(index, &all, 50), expected[..50]);
    }
}
