//! How each group did on each pair, and the figures that compare groups pair by pair.
//!
//! A row costs no look-up: its entry waits in its chunk's list. Once the waiting entries are as many
//! as the known ones they are *folded* in. The pairs are divided among fixed *shards*, each of which
//! is sorted and summed by one task, so sums are taken in the same order at any thread count.

use std::mem::take;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::score::{RowCounts, Score};

const SHARD_BITS: u32 = 6;
/// Folding fewer entries would not be worth sharing out.
const LEAST_FOLD: usize = 1 << 15;

/// A pair's key, a group's number, and that group's rows, optimal rows and sound rows on the pair.
/// It has no field names, because a part's record holds thousands.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Entry(u64, u32, [u32; 3]);

impl Entry {
    fn shard(&self) -> usize {
        (self.0 >> (u64::BITS - SHARD_BITS)) as usize
    }

    fn share_optimal(&self) -> f64 {
        let Self(_, _, [rows, optimal, _]) = *self;
        f64::from(optimal) / f64::from(rows.max(1))
    }
}

/// The 64-bit FNV-1a hash of a pair's spelling, which is the same in every run and release.
fn key([start, end]: [&str; 2]) -> u64 {
    let bytes = start.bytes().chain([b' ']).chain(end.bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PairTotals {
    /// Those of one chunk or one record. Totals that others are merged into have none.
    entries: Vec<Entry>,
    /// There were too many, so all are forgotten for good.
    pub(crate) is_dropped: bool,
    /// The entries of others, with our number for each of their groups.
    #[serde(skip)]
    waiting: Vec<(Vec<Entry>, Vec<u32>)>,
    #[serde(skip)]
    waiting_entries: usize,
    /// One entry for each pair and group, in that order.
    #[serde(skip)]
    shards: Vec<Vec<Entry>>,
}

impl PairTotals {
    /// What a group's pair takes at most, with its share of those that wait and of the sorting.
    pub(crate) const ENTRY_BYTES: usize = 2 * size_of::<Entry>();

    /// Adds one row.
    #[inline]
    pub(crate) fn push(&mut self, pair: [&str; 2], group: u32, row: RowCounts) {
        let counts = [row.rows, row.optimal, row.sound].map(|it| it as u32);
        self.entries.push(Entry(key(pair), group, counts));
    }

    /// Adds a chunk's or a record's. `groups` gives our number for each of its groups.
    pub(crate) fn merge(&mut self, other: Self, groups: Vec<u32>, most: usize) {
        if self.is_dropped || other.is_dropped {
            return self.drop_all();
        }
        // The list of groups takes memory too, even where every row failed.
        self.waiting_entries += other.entries.capacity() + groups.len().div_ceil(4);
        self.waiting.push((other.entries, groups));
        if self.waiting_entries > self.len().max(LEAST_FOLD).min(most / 4) {
            self.fold(most);
        }
    }

    fn len(&self) -> usize {
        self.shards.iter().map(Vec::len).sum()
    }

    /// Takes in all that wait, and forgets everything if that makes more than `most` entries.
    pub(crate) fn fold(&mut self, most: usize) {
        let (mut waiting, _) = (take(&mut self.waiting), take(&mut self.waiting_entries));
        waiting.par_iter_mut().for_each(|(entries, groups)| {
            entries.retain_mut(|it| groups.get(it.1 as usize).map(|&own| it.1 = own).is_some());
            entries.sort_unstable_by_key(Entry::shard);
        });
        self.shards.resize_with(1 << SHARD_BITS, Vec::new);
        let overflows = |(number, shard): (usize, &mut Vec<Entry>)| {
            let own = waiting.iter().map(|(entries, _)| {
                let before = |number| entries.partition_point(|it| it.shard() < number);
                &entries[before(number)..before(number + 1)]
            });
            !fold_into(shard, &own.collect::<Vec<_>>())
        };
        if self.shards.par_iter_mut().enumerate().any(overflows) || self.len() > most {
            self.drop_all();
        }
    }

    /// Takes the form that a record holds, with at most `most` entries.
    pub(crate) fn flatten(&mut self, most: usize) {
        self.fold(most);
        self.entries = take(&mut self.shards).concat();
    }

    fn drop_all(&mut self) {
        *self = Self { is_dropped: true, ..Self::default() };
    }

    /// Sums for each of so many groups. `figures` is given each folded entry, and all of its pair's.
    fn sum<const N: usize>(
        &self,
        groups: usize,
        figures: impl Fn(&Entry, &[Entry]) -> [f64; N] + Sync,
    ) -> Vec<[f64; N]> {
        let add = |sums: &mut [f64; N], more: [f64; N]| (0..N).for_each(|at| sums[at] += more[at]);
        let of_shard = |shard: &Vec<Entry>| {
            let mut sums = vec![[0.0; N]; groups];
            for pair in shard.chunk_by(|a, b| a.0 == b.0) {
                pair.iter()
                    .for_each(|entry| add(&mut sums[entry.1 as usize], figures(entry, pair)));
            }
            sums
        };
        let mut all = vec![[0.0; N]; groups];
        // With many groups, the sums of all the shards at once would take much memory.
        for shards in self.shards.chunks(2 * rayon::current_num_threads()) {
            for sums in shards.par_iter().map(of_shard).collect::<Vec<_>>() {
                all.iter_mut().zip(sums).for_each(|(all, sum)| add(all, sum));
            }
        }
        all
    }

    /// Gives each group's score its pairs, intervals and shared share. Returns the number of pairs
    /// that all groups answered.
    pub(crate) fn set_figures(&self, scores: &mut [Score]) -> u64 {
        let shares: Vec<_> = scores.iter().map(Score::shares).collect();
        let sums = self.sum(scores.len(), |entry @ &Entry(_, group, [rows, hits @ ..]), pair| {
            let expected = shares[group as usize].map(|share| share * f64::from(rows));
            let [optimal, sound] = [0, 1].map(|at| (f64::from(hits[at]) - expected[at]).powi(2));
            let shared = f64::from(pair.len() == shares.len());
            [1.0, optimal, sound, shared, shared * entry.share_optimal()]
        });
        for (score, &[pairs, squares @ .., shared, shared_shares]) in scores.iter_mut().zip(&sums) {
            score.set_pairs(pairs as u64, squares);
            score.shared_optimal = (shared > 0.0).then(|| shared_shares / shared);
        }
        sums.first().map_or(0, |&[.., shared, _]| shared as u64)
    }

    /// Gives each group's score its lead over the next. `ranking` has their numbers, best first.
    pub(crate) fn set_leads(&self, scores: &mut [Score], ranking: &[u32]) {
        let mut next = vec![None; scores.len()];
        ranking.windows(2).for_each(|two| next[two[0] as usize] = Some(two[1]));
        let sums = self.sum(scores.len(), |entry, pair| {
            let find = |next| pair.binary_search_by_key(&next, |it| it.1).ok();
            let rival = next[entry.1 as usize].and_then(find);
            let lead = rival.map(|at| entry.share_optimal() - pair[at].share_optimal());
            lead.map_or([0.0; 3], |lead| [1.0, lead, lead * lead])
        });
        for ((score, [pairs, sum, squares]), next) in scores.iter_mut().zip(sums).zip(next) {
            score.lead_pairs = next.map(|_| pairs as u64);
            if pairs >= 2.0 {
                // Rounding may leave equal differences a variance just below zero.
                let (lead, variance) = (sum / pairs, (squares - sum * sum / pairs) / (pairs - 1.0));
                let margin = 1.96 * (variance.max(0.0) / pairs).sqrt();
                (score.lead, score.lead_interval) =
                    (Some(lead), Some([lead - margin, lead + margin]));
            }
        }
    }
}

/// Leaves one entry for each pair and group, in that order. False if a count overflows.
fn fold_into(shard: &mut Vec<Entry>, more: &[&[Entry]]) -> bool {
    shard.reserve_exact(more.iter().map(|it| it.len()).sum());
    more.iter().for_each(|entries| shard.extend(*entries));
    // A stable sort leaves the part that is sorted already, and only merges with it.
    shard.sort_by_key(|&Entry(pair, group, _)| (pair, group));
    let mut fits = true;
    shard.dedup_by(|Entry(pair, group, more), Entry(kept_pair, kept_group, counts)| {
        let is_same = (pair, group) == (kept_pair, kept_group);
        if is_same {
            fits &= counts[0].checked_add(more[0]).is_some();
            *counts = [0, 1, 2].map(|at| counts[at].saturating_add(more[at]));
        }
        is_same
    });
    fits
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_keys_that_records_hold_stay_the_same() {
        assert_eq!(key(["cat", "bay"]), 0x4450_c9f8_8164_be8f);
    }

    #[test]
    fn folds_are_few_and_the_figures_do_not_depend_on_the_chunks() {
        let words: Vec<String> = (0..4 * LEAST_FOLD).map(|number| number.to_string()).collect();
        let figures = |chunk_rows: usize| {
            let (mut all, mut folds) = (PairTotals::default(), 0);
            for (group, every) in [(0, 2), (1, 3)] {
                for words in words.chunks(chunk_rows) {
                    let mut chunk = PairTotals::default();
                    for word in words {
                        let optimal = u64::from(word.parse::<u32>().unwrap() % every == 0);
                        chunk.push([word, "end"], 0, RowCounts { rows: 1, optimal, sound: 1 });
                    }
                    all.merge(chunk, vec![group], usize::MAX);
                    folds += usize::from(all.waiting.is_empty());
                }
            }
            assert!(folds <= 5, "{folds}");
            all.fold(usize::MAX);
            let mut scores = [Score::default(); 2];
            assert_eq!(all.set_figures(&mut scores), words.len() as u64);
            all.set_leads(&mut scores, &[0, 1]);
            scores
        };
        let scores = figures(100);
        assert_eq!(scores, figures(7000));
        assert_eq!(scores[0].shared_optimal, Some(0.5));
        // The differences are 1 on a third of the pairs, and -1 on a sixth.
        let (lead, error) = (1.0 / 6.0, (17.0 / 36.0 / words.len() as f64).sqrt());
        assert!((scores[0].lead_interval.unwrap()[1] - lead - 1.96 * error).abs() < 1e-4);
    }
}
