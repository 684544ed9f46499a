//! The totals of `solve`. They hold pairs, not ladders, since every thread has several. The few
//! ladders that are shown are solved again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::kept::KeptPairs;
use super::steps::StepCounts;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::engine::bulk::sheet::RowEndpoints;
use crate::engine::terms::{Reason, Status};
use crate::index::Index;
use crate::run::counts::{WordCounts, add_counts};
use crate::search::graph::Id;
use crate::words::spelling::bare;

const LONGEST_KEPT: usize = 5;
/// Many more than a report shows, so that the commonest words of a job are found from its parts.
const STEPS_KEPT: usize = 200;
const MOST_VALUES: usize = 10_000;

pub(super) type RowsByStatus = BTreeMap<Status, u64>;
type StatusCounts = [u64; Status::ALL.len()];
type WordPair = [String; 2];

/// The results of [`Batch::solve`](crate::Batch::solve). The counts by length are filled in only
/// with [`details`](crate::Batch::details). A `Report` has further figures.
///
/// ```
/// # use wordladder::{Batch, Dictionary, Input, Solver};
/// # let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let pairs = Input::new("pairs", &b"cat,bay\n"[..]);
/// let solved = Batch::new(&solver).details(true).solve(pairs, std::io::sink())?.results;
/// assert_eq!((solved.rows_by_length[&3], solved.hops_by_length[&3][&3]), (1, 1));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Solved {
    /// Rows by status. Every status is there.
    pub statuses: BTreeMap<Status, u64>,
    /// The `found` rows whose start or end is not listed, as a misspelt one would not be. `None` if
    /// the record of one of a folder's parts does not say.
    #[serde(default)]
    pub unlisted_rows: Option<u64>,
    /// Invalid rows by why they are. Empty if the record of one of a folder's parts does not say.
    pub(super) reasons: BTreeMap<Reason, u64>,
    /// For each value of the column given to [`by`](crate::Batch::by), its rows by the statuses
    /// that they have.
    pub by: BTreeMap<String, BTreeMap<Status, u64>>,
    #[serde(skip)]
    pub(super) by_column: Option<String>,
    /// Valid rows by the letters in their start.
    pub rows_by_length: BTreeMap<usize, u64>,
    /// Rows with a ladder, by the letters in their start and then by hops.
    pub hops_by_length: BTreeMap<usize, BTreeMap<u32, u64>>,
    /// Longest first, and then by spelling, so that the order of the rows does not matter.
    longest: Vec<(Reverse<u32>, WordPair)>,
    /// The words between a ladder's ends.
    pub(super) stepped_on: WordCounts,
    /// The endpoints that are not listed.
    pub(super) unlisted: WordCounts,
    /// No result shows which rows were written the fast way, so tests look here.
    #[serde(skip)]
    pub(super) fast_rows: usize,
    #[serde(skip)]
    counters: RowCounters,
}

/// What nearly every row adds to, for which sorted maps and spellings would be too slow.
/// [`Solved::sum`] moves these into the totals.
#[derive(Clone, Debug, Default)]
struct RowCounters {
    statuses: StatusCounts,
    by: HashMap<Box<[u8]>, StatusCounts>,
    /// By the start's length and the hops.
    valid_rows: HashMap<(u32, Option<u32>), u64>,
    steps: StepCounts,
}

impl Default for Solved {
    fn default() -> Self {
        Self {
            statuses: Status::ALL.iter().map(|&status| (status, 0)).collect(),
            unlisted_rows: Some(0),
            reasons: BTreeMap::new(),
            by: BTreeMap::new(),
            by_column: None,
            rows_by_length: BTreeMap::new(),
            hops_by_length: BTreeMap::new(),
            longest: Vec::new(),
            stepped_on: WordCounts::default(),
            unlisted: WordCounts::default(),
            fast_rows: 0,
            counters: RowCounters::default(),
        }
    }
}

impl Solved {
    /// The start and the end of the longest few ladders, longest first.
    pub(super) fn longest(&self) -> impl Iterator<Item = [&str; 2]> + Clone {
        self.longest.iter().map(|(_, pair)| borrowed(pair))
    }

    #[inline(always)]
    pub(super) fn count_status(&mut self, status: Status) {
        self.counters.statuses[status as usize] += 1;
    }

    /// Counts what needs no search: a chunk's reasons, and its `statuses` for each value.
    pub(super) fn count_chunk(&mut self, kept: &KeptPairs, statuses: &[Status]) -> Result<()> {
        add_counts(&mut self.reasons, kept.reasons().map(|reason| (reason, 1)));
        let by = &mut self.counters.by;
        for (value, rows) in kept.runs() {
            let count = |counts: &mut StatusCounts| {
                statuses[rows].iter().for_each(|&status| counts[status as usize] += 1);
            };
            match by.get_mut(value) {
                Some(counts) => count(counts),
                None => {
                    let trimmed = bare(&String::from_utf8_lossy(value)).as_bytes().into();
                    count(by.entry(trimmed).or_default());
                    if by.len() > MOST_VALUES {
                        return Err(too_many_values());
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn check_values(&self) -> Result<()> {
        if self.by.len() > MOST_VALUES { Err(too_many_values()) } else { Ok(()) }
    }

    /// Counts a valid row.
    #[inline(always)]
    pub(super) fn count_details(&mut self, endpoints: RowEndpoints, hops: Option<u32>) {
        *self.counters.valid_rows.entry((endpoints.start_length() as u32, hops)).or_default() += 1;
        let least = self.longest.get(LONGEST_KEPT - 1).map_or(0, |(Reverse(hops), _)| *hops);
        if let Some(hops) = hops.filter(|&hops| hops >= least) {
            self.offer_longest(hops, endpoints.texts());
        }
    }

    #[inline(always)]
    pub(super) fn count_steps(&mut self, index: &Index, steps: impl Iterator<Item = Id>) {
        self.counters.steps.add(index, steps);
    }

    #[cold]
    fn offer_longest(&mut self, hops: u32, pair: [&str; 2]) {
        let place =
            self.longest.binary_search_by_key(&(Reverse(hops), pair), |it| (it.0, borrowed(&it.1)));
        if let Err(at @ ..LONGEST_KEPT) = place {
            self.longest.insert(at, (Reverse(hops), pair.map(str::to_owned)));
            self.longest.truncate(LONGEST_KEPT);
        }
    }

    /// The totals of a run, from those that its threads have counted in.
    pub(super) fn sum(index: &Index, tallies: Vec<Self>) -> Self {
        let (mut all, mut all_steps) = (Self::default(), Vec::new());
        for mut tally in tallies {
            let RowCounters { statuses, by, valid_rows, steps } =
                std::mem::take(&mut tally.counters);
            add_counts(&mut all.statuses, Status::ALL.iter().copied().zip(statuses));
            for (value, counts) in by {
                let counts = Status::ALL.iter().copied().zip(counts).filter(|it| it.1 > 0);
                tally.by.insert(String::from_utf8_lossy(&value).into(), counts.collect());
            }
            for ((length, hops), rows) in valid_rows {
                let length = length as usize;
                add_counts(&mut all.rows_by_length, [(length, rows)]);
                if let Some(hops) = hops {
                    add_counts(all.hops_by_length.entry(length).or_default(), [(hops, rows)]);
                }
            }
            all_steps.push(steps);
            all.merge(tally);
        }
        for (word, times) in StepCounts::commonest(index, &all_steps, STEPS_KEPT) {
            all.stepped_on.add_times(index.spell(word), times);
        }
        all
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.unlisted_rows = self.unlisted_rows.zip(other.unlisted_rows).map(|(a, b)| a + b);
        self.fast_rows += other.fast_rows;
        add_counts(&mut self.statuses, other.statuses);
        add_counts(&mut self.reasons, other.reasons);
        for (value, statuses) in other.by {
            add_counts(self.by.entry(value).or_default(), statuses);
        }
        add_counts(&mut self.rows_by_length, other.rows_by_length);
        for (length, by_hops) in other.hops_by_length {
            add_counts(self.hops_by_length.entry(length).or_default(), by_hops);
        }
        for (Reverse(hops), pair) in other.longest {
            self.offer_longest(hops, borrowed(&pair));
        }
        self.stepped_on.merge(other.stepped_on);
        self.unlisted.merge(other.unlisted);
    }
}

pub(super) fn too_many_values() -> Error {
    let problem = "has more than 10,000 values; give a column with fewer, such as a day";
    Error::setting(message!("the column of ", ["by"], " {problem}"))
}

fn borrowed(pair: &WordPair) -> [&str; 2] {
    pair.each_ref().map(String::as_str)
}
