//! Scores for each value of the `by` column, and the figures that compare them pair by pair. Each
//! chunk is counted by the thread that formats it, and chunks merge just as the parts of a folder do.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::mem::take;

use foldhash::HashMap;
use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use super::score::{RowCounts, Score, VerdictCounts};
use super::terms::Grade;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;

const MOST_GROUPS: usize = 10_000;
/// With more scores by group and hops than this, none is kept.
const MOST_SCORES_BY_HOPS: usize = 20_000;

/// Rows by their pair's fewest hops.
pub(crate) type RowsByHops = BTreeMap<u32, RowCounts>;

/// The groups, from the best.
pub(crate) struct Ranking {
    pub(crate) scores: Vec<(String, Score)>,
    /// Empty if they were too many to keep.
    pub(crate) by_hops: Vec<RowsByHops>,
    pub(crate) shared_pairs: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GroupTotals {
    /// Groups are numbered in the order in which their values came.
    numbers: HashMap<Box<str>, u32>,
    counts: Vec<VerdictCounts>,
    /// By the fewest hops, and then by group.
    by_hops: HashMap<u32, HashMap<u32, RowCounts>>,
    are_hops_dropped: bool,
    pub(crate) pairs: PairTotals,
}

impl GroupTotals {
    /// Counts rows, given each one's value, its pair unless it is invalid, and its grade.
    pub(crate) fn of<'a>(
        rows: impl ExactSizeIterator<Item = (&'a str, Option<[&'a str; 2]>, Grade)>,
    ) -> Self {
        let mut totals = Self::default();
        totals.pairs.entries.reserve_exact(rows.len());
        for (value, pair, Grade { verdict, best, .. }) in rows {
            let (group, row) = (totals.number(value), RowCounts::of(verdict, 1));
            if totals.counts.len() > MOST_GROUPS {
                // Merging these totals will give the error.
                break;
            }
            totals.counts[group as usize].add(verdict, best, 1);
            if let Some(pair) = pair.filter(|_| row.rows > 0) {
                totals.pairs.push(pair, group, row);
                best.inspect(|&hops| totals.add_by_hops(hops, group, row));
            }
        }
        totals
    }

    /// Adds the totals of the rows that follow these, keeping at most `most_pairs` over all groups.
    pub(crate) fn merge(&mut self, later: &Self, most_pairs: usize) -> Result<()> {
        let mut values: Vec<_> = later.numbers.iter().collect();
        values.sort_unstable_by_key(|&(_, number)| number);
        let mut groups = Vec::with_capacity(values.len());
        for ((value, _), counts) in values.into_iter().zip(&later.counts) {
            let group = self.number(value);
            if self.counts.len() > MOST_GROUPS {
                return Err(too_many_values(value));
            }
            self.counts[group as usize].merge(counts);
            groups.push(group);
        }
        self.pairs.merge(&later.pairs, &groups, most_pairs);
        self.are_hops_dropped |= later.are_hops_dropped;
        for (&hops, by_group) in &later.by_hops {
            for (&group, &rows) in by_group {
                groups.get(group as usize).inspect(|&&group| self.add_by_hops(hops, group, rows));
            }
        }
        self.are_hops_dropped |=
            self.by_hops.values().map(HashMap::len).sum::<usize>() > MOST_SCORES_BY_HOPS;
        if self.are_hops_dropped {
            self.by_hops = HashMap::default();
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self, value: &str) -> u32 {
        self.numbers.get(value).copied().unwrap_or_else(|| {
            let number = self.counts.len() as u32;
            self.numbers.insert(value.into(), number);
            self.counts.push(VerdictCounts::default());
            number
        })
    }

    #[inline]
    fn add_by_hops(&mut self, hops: u32, group: u32, rows: RowCounts) {
        *self.by_hops.entry(hops).or_default().entry(group).or_default() += rows;
    }

    /// The score of the only group, if its pairs were kept. They must have been folded.
    pub(crate) fn into_only_score(self) -> Option<Score> {
        let [counts] = self.counts[..] else { return None };
        let mut scores = [Score::new(counts)];
        self.pairs.set_figures(&mut scores);
        scores[0].shared_optimal = None;
        (!self.pairs.is_dropped).then_some(scores[0])
    }

    /// The pairs must have been folded.
    pub(crate) fn into_ranking(self) -> Ranking {
        let mut values = vec![String::new(); self.counts.len()];
        for (value, group) in self.numbers {
            values[group as usize] = value.into();
        }
        let mut scores: Vec<_> = self.counts.into_iter().map(Score::new).collect();
        let shared_pairs = (!self.pairs.is_dropped).then(|| self.pairs.set_figures(&mut scores));
        let mut ranking: Vec<_> = (0..scores.len() as u32).collect();
        ranking.sort_by(|&a, &b| {
            let [a, b] = [a as usize, b as usize];
            best_first(&scores[a], &scores[b]).then_with(|| values[a].cmp(&values[b]))
        });
        if shared_pairs.is_some() {
            self.pairs.set_leads(&mut scores, &ranking);
        }
        let mut by_hops = vec![BTreeMap::new(); scores.len()];
        for (hops, by_group) in self.by_hops {
            by_group.into_iter().for_each(|(at, rows)| _ = by_hops[at as usize].insert(hops, rows));
        }
        let ranked = || ranking.iter().map(|&group| group as usize);
        let with_hops = ranked().filter(|_| !self.are_hops_dropped);
        Ranking {
            scores: ranked().map(|at| (take(&mut values[at]), scores[at])).collect(),
            by_hops: with_hops.map(|at| take(&mut by_hops[at])).collect(),
            shared_pairs,
        }
    }
}

/// By the share optimal on the shared pairs, the shares optimal and sound, and the rows behind them.
fn best_first(a: &Score, b: &Score) -> Ordering {
    // Equal sums of shares, such as ⅓ + ⅔ and ½ + ½, may differ in their last bits.
    let shared = |score: &Score| score.shared_optimal.map(|share| (share * 1e12).round());
    let key = |score: &Score| (shared(score), score.shares(), score.graded());
    key(b).partial_cmp(&key(a)).unwrap_or(Ordering::Equal)
}

fn too_many_values(value: &str) -> Error {
    let shown = excerpt(value);
    Error::input(message!(
        "the ",
        ["by"],
        " column has more than 10,000 values, such as \"{shown}\"; give one that names a group of rows"
    ))
}

/// Sorting a shorter list would not be worth sharing out.
const LEAST_ROOM: usize = 1 << 14;

/// A pair's key, a group's number, and that group's rows, optimal rows and sound rows on the pair.
/// It has no field names, because a part's record holds thousands.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Entry(u64, u32, [u32; 3]);

impl Entry {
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

/// How each group did on each pair.
///
/// Entries are appended to one list, which is sorted and folded whenever it has doubled. So a row
/// costs no look-up, the sorting is parallel, and sums are always taken in the same order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PairTotals {
    entries: Vec<Entry>,
    /// There were too many, so all are forgotten for good.
    pub(crate) is_dropped: bool,
}

impl PairTotals {
    /// What a group's pair takes at most: twice its size in the list, and once more as that moves.
    pub(crate) const ENTRY_BYTES: usize = 3 * size_of::<Entry>();

    /// Adds one row.
    #[inline]
    fn push(&mut self, pair: [&str; 2], group: u32, row: RowCounts) {
        let counts = [row.rows, row.optimal, row.sound].map(|it| it as u32);
        self.entries.push(Entry(key(pair), group, counts));
    }

    /// `groups` gives our number for each of the other's groups. At most `most` entries are kept.
    fn merge(&mut self, other: &Self, groups: &[u32], most: usize) {
        if other.is_dropped {
            self.drop_all();
        }
        for &Entry(pair, group, counts) in &other.entries {
            if self.entries.len() == self.entries.capacity() {
                self.fold(most);
                if self.is_dropped {
                    return;
                }
                self.entries.reserve_exact(self.entries.len().max(LEAST_ROOM));
            }
            self.entries.extend(groups.get(group as usize).map(|&it| Entry(pair, it, counts)));
        }
    }

    /// Leaves one entry for each pair and group, in that order, or none if that is over `most`.
    pub(crate) fn fold(&mut self, most: usize) {
        self.entries.par_sort_unstable_by_key(|&Entry(pair, group, _)| (pair, group));
        let mut has_overflowed = false;
        self.entries.dedup_by(|Entry(pair, group, more), Entry(kept_pair, kept_group, counts)| {
            let is_same = (pair, group) == (kept_pair, kept_group);
            if is_same {
                has_overflowed |= counts[0].checked_add(more[0]).is_none();
                *counts = [0, 1, 2].map(|at| counts[at].saturating_add(more[at]));
            }
            is_same
        });
        if has_overflowed || self.entries.len() > most {
            self.drop_all();
        }
    }

    pub(crate) fn drop_all(&mut self) {
        *self = Self { entries: Vec::new(), is_dropped: true };
    }

    /// Each pair's entries, once they are folded.
    fn by_pair(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.0 == b.0)
    }

    /// Gives each group's score its pairs, intervals and shared share. Returns the number of pairs
    /// that all groups answered.
    fn set_figures(&self, scores: &mut [Score]) -> u64 {
        #[derive(Clone, Default)]
        struct Sums {
            pairs: u64,
            squares: [f64; 2],
            shared_shares: f64,
        }

        let shares: Vec<_> = scores.iter().map(Score::shares).collect();
        let (mut sums, mut shared) = (vec![Sums::default(); scores.len()], 0);
        for entries in self.by_pair() {
            let is_shared = entries.len() == scores.len();
            shared += u64::from(is_shared);
            for entry @ &Entry(_, group, [rows, hits @ ..]) in entries {
                let (sums, shares) = (&mut sums[group as usize], shares[group as usize]);
                sums.pairs += 1;
                for (at, sum) in sums.squares.iter_mut().enumerate() {
                    *sum += (f64::from(hits[at]) - shares[at] * f64::from(rows)).powi(2);
                }
                if is_shared {
                    sums.shared_shares += entry.share_optimal();
                }
            }
        }
        for (score, sums) in scores.iter_mut().zip(sums) {
            score.set_pairs(sums.pairs, sums.squares);
            score.shared_optimal = (shared > 0).then(|| sums.shared_shares / shared as f64);
        }
        shared
    }

    /// Gives each group's score its lead over the next. `ranking` has their numbers, best first.
    fn set_leads(&self, scores: &mut [Score], ranking: &[u32]) {
        let mut next = vec![None; scores.len()];
        ranking.windows(2).for_each(|two| next[two[0] as usize] = Some(two[1]));
        let mut leads = vec![RunningMean::default(); scores.len()];
        for entries in self.by_pair() {
            for entry @ &Entry(_, group, _) in entries {
                if let Some(next) = next[group as usize]
                    && let Ok(at) = entries.binary_search_by_key(&next, |it| it.1)
                {
                    leads[group as usize].add(entry.share_optimal() - entries[at].share_optimal());
                }
            }
        }
        for ((score, lead), next) in scores.iter_mut().zip(leads).zip(next) {
            score.lead_pairs = next.map(|_| lead.count);
            if lead.count >= 2 {
                let margin = 1.96 * lead.standard_error();
                score.lead = Some(lead.mean);
                score.lead_interval = Some([lead.mean - margin, lead.mean + margin]);
            }
        }
    }
}

/// Welford's method (1962), which gives equal numbers no variance at all.
#[derive(Clone, Default)]
struct RunningMean {
    count: u64,
    mean: f64,
    squares: f64,
}

impl RunningMean {
    fn add(&mut self, value: f64) {
        let step = value - self.mean;
        self.count += 1;
        self.mean += step / self.count as f64;
        self.squares += step * (value - self.mean);
    }

    fn standard_error(&self) -> f64 {
        (self.squares / (self.count - 1) as f64 / self.count as f64).sqrt()
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_keys_that_records_hold_stay_the_same() {
        assert_eq!(key(["cat", "bay"]), 0x4450_c9f8_8164_be8f);
    }
}
