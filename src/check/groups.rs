//! Scores for each value of the `by` column. Each chunk is counted by the thread that formats it,
//! and chunks merge just as the parts of a folder do.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::mem::take;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::pairs::PairTotals;
use super::score::{RowCounts, Score, VerdictCounts};
use super::terms::Grade;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;

const MOST_GROUPS: usize = 10_000;
/// With more scores by group and hops than this, none is kept.
const MOST_SCORES_BY_HOPS: usize = 20_000;

/// Rows by their pair's fewest hops.
pub(crate) type RowsByHops = BTreeMap<u32, RowCounts>;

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
    /// Counts a row of one chunk. An invalid one has no pair.
    #[inline]
    pub(crate) fn add(&mut self, value: &str, pair: Option<[&str; 2]>, grade: Grade) {
        let (group, row) = (self.number(value), RowCounts::of(grade.verdict, 1));
        self.counts[group as usize].add(grade.verdict, grade.best, 1);
        if let Some(pair) = pair.filter(|_| row.rows > 0) {
            self.pairs.push(pair, group, row);
            grade.best.inspect(|&hops| self.add_by_hops(hops, group, row));
        }
    }

    /// Adds the totals of the rows that follow these, keeping at most `most_pairs` over all groups.
    pub(crate) fn merge(&mut self, later: Self, most_pairs: usize) -> Result<()> {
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
        self.pairs.merge(later.pairs, groups, most_pairs);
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

    /// Each value and its score, from the best; their rows by hops, unless those were too many; and
    /// the number of shared pairs. The pairs must have been folded.
    pub(crate) fn into_ranking(self) -> (Vec<(String, Score)>, Vec<RowsByHops>, Option<u64>) {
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
        let by_hops = with_hops.map(|at| take(&mut by_hops[at])).collect();
        (ranked().map(|at| (take(&mut values[at]), scores[at])).collect(), by_hops, shared_pairs)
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
