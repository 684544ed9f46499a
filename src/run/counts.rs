//! Ways to count that the jobs' totals share.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub(crate) fn add_counts<K: Ord>(
    all: &mut BTreeMap<K, u64>,
    more: impl IntoIterator<Item = (K, u64)>,
) {
    more.into_iter().for_each(|(key, rows)| *all.entry(key).or_default() += rows);
}

/// How often words were met, counted in bounded memory by the method of Misra and Gries (1982):
/// when there are too many words, every count goes down by one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WordCounts {
    counts: HashMap<Box<str>, u64>,
    #[serde(skip)]
    bytes: usize,
    /// How far each count may be below the truth. Zero unless there were very many words.
    pub(crate) undercount: u64,
}

impl WordCounts {
    /// Room for about 30,000 short words.
    const MOST_BYTES: usize = 2 << 20;
    const OVERHEAD: usize = 64;

    /// The twenty commonest words and their counts, commonest first. Ties go by spelling.
    pub(crate) fn commonest(&self) -> Vec<(&str, u64)> {
        let mut counts: Vec<_> =
            self.counts.iter().map(|(word, times)| (&**word, *times)).collect();
        counts.sort_unstable_by_key(|&(word, times)| (Reverse(times), word));
        counts.truncate(20);
        counts
    }

    /// The result depends on the order of the words.
    pub(crate) fn add(&mut self, word: &str) {
        self.add_times(word, 1);
        if self.bytes > Self::MOST_BYTES {
            self.subtract(1);
        }
    }

    /// Does not make room, so it is for a few words.
    pub(crate) fn add_times(&mut self, word: &str, times: u64) {
        if let Some(count) = self.counts.get_mut(word) {
            *count += times;
            return;
        }
        self.counts.insert(word.into(), times);
        self.bytes += word.len() + Self::OVERHEAD;
    }

    /// Adds another's counts. The two undercounts add up.
    pub(crate) fn merge(&mut self, other: Self) {
        self.undercount += other.undercount;
        other.counts.iter().for_each(|(word, &times)| self.add_times(word, times));
        self.shrink_to(Self::MOST_BYTES);
    }

    /// Keeps only a few thousand words.
    pub(crate) fn shrink_for_record(&mut self) {
        self.shrink_to(Self::MOST_BYTES / 8);
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes {
            self.subtract(self.counts.values().copied().min().unwrap_or(0));
        }
    }

    fn subtract(&mut self, times: u64) {
        self.undercount += times;
        self.counts.retain(|_, count| {
            *count -= times;
            *count > 0
        });
        self.bytes = self.counts.keys().map(|word| word.len() + Self::OVERHEAD).sum();
    }
}
