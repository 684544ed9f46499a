//! Scores for each value of the `by` column: in all, by hops, and by pair.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::grade::score::{PairScore, Score};
use crate::grade::terms::{Grade, Verdict};
use crate::jobs::results::Graded;

const MOST_GROUPS: usize = 10_000;
const MOST_GROUP_BYTES: usize = 4 << 20;
/// With more scores by group and hops than this, none is kept.
const MOST_SCORES_BY_HOPS: usize = 20_000;
/// What a pair's name and a group's counts for a pair take in a hash table that has just grown.
const BYTES_PER_NAME: usize = 112;
const BYTES_PER_COUNT: usize = 80;

/// All rows, the optimal ones and the sound ones.
type RowCounts = [u64; 3];

fn add<const N: usize>(counts: &mut [u64; N], more: [u64; N]) {
    counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
}

fn score([rows, optimal, sound]: RowCounts) -> Score {
    Score { rows, optimal, sound }
}

/// Logs of several services keep their replies in different places, so one path can miss a whole group.
pub(super) fn unsound_note(groups: &[(String, Score)]) -> Option<Message> {
    const LEAST_ROWS: u64 = 20;
    let (value, _) = groups.iter().find(|(_, it)| it.sound == 0 && it.rows >= LEAST_ROWS)?;
    let value = excerpt(value);
    groups.iter().any(|(_, it)| it.sound > 0).then(|| {
        message!(
            "no answer of \"{value}\" is sound; check that ",
            ["answer"],
            " reaches its replies"
        )
    })
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct GroupCounts {
    all: RowCounts,
    by_hops: BTreeMap<u32, RowCounts>,
    /// All rows and the optimal ones, by the pair's number.
    by_pair: HashMap<u32, [u64; 2]>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct GroupTotals {
    groups: HashMap<String, GroupCounts>,
    value_bytes: usize,
    scores_by_hops: usize,
    /// Each pair as `start end`, numbered in the order in which they came.
    pairs: HashMap<Box<str>, u32>,
    pair_bytes: usize,
    are_pairs_dropped: bool,
}

impl GroupTotals {
    /// Counts a row. `pair` is `start end`, unless the row is invalid. Pairs may take `memory`.
    pub(super) fn add(
        &mut self,
        value: &str,
        pair: Option<&str>,
        grade: Grade,
        memory: usize,
    ) -> Result<()> {
        let is_optimal = grade.verdict == Verdict::Optimal;
        let counts =
            [true, is_optimal, is_optimal || grade.verdict == Verdict::Longer].map(u64::from);
        let pair = pair.and_then(|pair| self.number(pair, memory));
        let by_hops = grade.best.map(|best| (best, counts));
        self.add_counts(value, counts, by_hops, pair.map(|pair| (pair, [1, counts[1]])))?;
        self.limit_pairs(memory);
        Ok(())
    }

    /// Adds the totals of the rows that follow these.
    pub(super) fn merge(&mut self, later: Self, memory: usize) -> Result<()> {
        self.are_pairs_dropped |= later.are_pairs_dropped;
        if later.scores_by_hops > MOST_SCORES_BY_HOPS {
            self.scores_by_hops = later.scores_by_hops;
        }
        let mut pairs: Vec<_> = later.pairs.into_iter().collect();
        pairs.sort_unstable_by_key(|&(_, number)| number);
        let numbers: Vec<_> =
            pairs.into_iter().map(|(pair, _)| self.number(&pair, memory)).collect();
        for (value, GroupCounts { all, by_hops, by_pair }) in later.groups {
            let renumber =
                |(pair, counts): (u32, _)| Some(((*numbers.get(pair as usize)?)?, counts));
            self.add_counts(&value, all, by_hops, by_pair.into_iter().filter_map(renumber))?;
            self.limit_pairs(memory);
        }
        Ok(())
    }

    /// Forgets every pair for good, if they take more than `memory`.
    pub(super) fn limit_pairs(&mut self, memory: usize) {
        if self.pair_bytes > if self.are_pairs_dropped { 0 } else { memory } {
            (self.pairs, self.pair_bytes, self.are_pairs_dropped) = (HashMap::default(), 0, true);
            self.groups.values_mut().for_each(|group| group.by_pair = HashMap::default());
        }
    }

    fn number(&mut self, pair: &str, memory: usize) -> Option<u32> {
        if self.are_pairs_dropped || self.pair_bytes > memory {
            return None;
        }
        self.pairs.get(pair).copied().or_else(|| {
            let number = self.pairs.len() as u32;
            self.pair_bytes += BYTES_PER_NAME + pair.len();
            self.pairs.insert(pair.into(), number);
            Some(number)
        })
    }

    fn add_counts(
        &mut self,
        value: &str,
        all: RowCounts,
        by_hops: impl IntoIterator<Item = (u32, RowCounts)>,
        by_pair: impl IntoIterator<Item = (u32, [u64; 2])>,
    ) -> Result<()> {
        let group = match self.groups.get_mut(value) {
            Some(group) => group,
            None => {
                self.make_room(value)?;
                self.groups.entry(value.to_owned()).or_default()
            }
        };
        add(&mut group.all, all);
        for (hops, counts) in by_hops {
            if self.scores_by_hops <= MOST_SCORES_BY_HOPS {
                let known = group.by_hops.entry(hops).or_default();
                self.scores_by_hops += usize::from(known[0] == 0);
                add(known, counts);
            }
        }
        for (pair, counts) in by_pair.into_iter().filter(|_| !self.are_pairs_dropped) {
            let known = group.by_pair.entry(pair).or_default();
            self.pair_bytes += if known[0] == 0 { BYTES_PER_COUNT } else { 0 };
            add(known, counts);
        }
        Ok(())
    }

    fn make_room(&mut self, value: &str) -> Result<()> {
        self.value_bytes += value.len();
        let excess = match self.groups.len() {
            MOST_GROUPS.. => "more than 10,000 values",
            _ if self.value_bytes > MOST_GROUP_BYTES => "more than 4 MiB of values",
            _ => return Ok(()),
        };
        let shown = excerpt(value);
        Err(Error::input(message!(
            "the ",
            ["by"],
            " column has {excess}, such as \"{shown}\"; give one that names a group of rows"
        )))
    }

    pub(super) fn report(self, graded: &mut Graded) {
        let has_pairs = !self.are_pairs_dropped && !self.groups.is_empty();
        let fewest = self.groups.values().map(|it| &it.by_pair).min_by_key(|it| it.len());
        let is_shared = |pair: &u32| self.groups.values().all(|it| it.by_pair.contains_key(pair));
        let mut shared: Vec<u32> =
            fewest.into_iter().flat_map(|it| it.keys().copied()).filter(is_shared).collect();
        // Shares are added up in a fixed order, so that their rounding is always the same.
        shared.sort_unstable();
        graded.shared_pairs = has_pairs.then_some(shared.len() as u64);
        for (value, GroupCounts { all, by_hops, by_pair }) in self.groups {
            if self.scores_by_hops <= MOST_SCORES_BY_HOPS {
                let by_hops = by_hops.into_iter().map(|(hops, counts)| (hops, score(counts)));
                graded.groups_by_hops.insert(value.clone(), by_hops.collect());
            }
            if has_pairs {
                let shared = shared.iter().map(|pair| by_pair[pair]);
                let figures = PairScore::new(score(all), by_pair.values().copied(), shared);
                graded.by_pair.insert(value.clone(), figures);
            }
            graded.by.push((value, score(all)));
        }
        graded.by.sort_by(|a, b| a.1.best_first(&b.1).then_with(|| a.0.cmp(&b.0)));
    }
}
