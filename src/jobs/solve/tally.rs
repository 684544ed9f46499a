//! The figures behind a run report, gathered as rows stream, in bounded memory.
//!
//! Every thread has several of these, so none holds a ladder. Pairs are kept instead, and the few
//! that are shown are solved again at the end.

use std::cmp::Reverse;

use super::step_counts::StepCounts;
use super::totals::{LONGEST_KEPT, SolveTotals, WordPair};
use crate::base::mix::mix;
use crate::bulk::answers::{Answer, RowEndpoints};
use crate::bulk::short_answers::ShortAnswer;
use crate::index::Index;
use crate::jobs::counting::{ByHops, FrequentWords, slot};
use crate::search::graph::Id;
use crate::solver::terms::Status;

/// Many more than a report shows, so that the commonest words of a job are found from its parts.
const STEPS_KEPT: usize = 200;

#[derive(Default)]
struct LengthTally {
    rows: u64,
    by_hops: ByHops<u64>,
}

#[derive(Default)]
pub(super) struct LadderTally {
    by_length: Vec<LengthTally>,
    stepped_on: StepCounts,
    /// Longest first, and then by spelling, so that the order of the rows does not matter.
    longest: Vec<(Reverse<u32>, WordPair)>,
    /// For each [`bin`] of hops, the pair with the lowest hash.
    samples: Vec<Option<(u64, WordPair)>>,
    pub(super) unlisted: FrequentWords,
}

/// Hops below 64 have a bin each. Beyond, each doubling has four.
#[inline]
fn bin(hops: u32) -> usize {
    if hops < 64 {
        hops as usize
    } else {
        (36 + 4 * hops.ilog2() + (hops >> (hops.ilog2() - 2))) as usize
    }
}

impl LadderTally {
    #[inline]
    pub(super) fn add(&mut self, index: &Index, answer: &Answer) {
        let (endpoints, listed) = (answer.endpoints(), answer.listed());
        if answer.status() != Status::Invalid {
            self.count_row(endpoints.start_length(), answer.hops());
        }
        if let Some(hops) = answer.hops() {
            self.stepped_on.add(index, answer.steps().iter());
            self.offer(hops, [listed.iter().next(), listed.iter().last()], || endpoints);
        }
    }

    /// The same for a row that was written in a run, whose `endpoints` seldom need to be read.
    #[inline(always)]
    pub(super) fn add_short<'a>(
        &mut self,
        index: &Index,
        answer: ShortAnswer,
        endpoints: impl Fn() -> RowEndpoints<'a>,
    ) {
        match answer {
            ShortAnswer::NoLadder(Status::Invalid) => {}
            ShortAnswer::NoLadder(_) => self.count_row(endpoints().start_length(), None),
            ShortAnswer::Ladder(ladder) => {
                let (hops, mut steps) = (ladder.len() as u32 - 1, ladder.ids());
                let first = steps.next();
                let ends = [first, steps.next_back().or(first)];
                self.count_row(first.map_or(0, |first| index.length(first)), Some(hops));
                self.stepped_on.add(index, steps);
                self.offer(hops, ends, endpoints);
            }
        }
    }

    #[inline(always)]
    fn count_row(&mut self, start_length: usize, hops: Option<u32>) {
        let of_length = slot(&mut self.by_length, start_length);
        of_length.rows += 1;
        if let Some(hops) = hops {
            *of_length.by_hops.at(hops) += 1;
        }
    }

    /// Keeps the pair if it is among the longest, or is its bin's sample. `ends` are the ladder's
    /// first and last listed words.
    #[inline(always)]
    fn offer<'a>(
        &mut self,
        hops: u32,
        ends: [Option<Id>; 2],
        endpoints: impl Fn() -> RowEndpoints<'a>,
    ) {
        if self.longest.get(LONGEST_KEPT - 1).is_none_or(|(Reverse(least), _)| hops >= *least) {
            self.offer_longest(hops, endpoints().texts());
        }
        let [first, last] = ends.map(|it| u64::from(it.unwrap_or(Id::MAX)));
        let (hash, sample) = (mix(first << 32 | last), slot(&mut self.samples, bin(hops)));
        if sample.as_ref().is_none_or(|(lowest, _)| hash <= *lowest) {
            offer_sample(sample, hash, endpoints().texts());
        }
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

    /// Everything but the statuses.
    pub(super) fn totals(index: &Index, tallies: impl Iterator<Item = Self>) -> SolveTotals {
        let (mut all, mut steps) = (SolveTotals::default(), Vec::new());
        for Self { by_length, stepped_on, longest, samples, unlisted } in tallies {
            let samples = samples.into_iter().enumerate().filter_map(|(bin, it)| Some((bin, it?)));
            let mut own =
                SolveTotals { longest, samples: samples.collect(), unlisted, ..Default::default() };
            for (length, of) in by_length.into_iter().enumerate().filter(|(_, of)| of.rows > 0) {
                own.rows_by_length.insert(length, of.rows);
                for (hops, rows) in of.by_hops.into_entries().filter(|(_, rows)| *rows > 0) {
                    own.hops_by_length.entry(length).or_default().insert(hops, rows);
                }
            }
            all.merge(own);
            steps.push(stepped_on);
        }
        let commonest = StepCounts::commonest(index, &steps, STEPS_KEPT).into_iter();
        all.stepped_on = commonest.map(|(word, times)| (index.spell(word), times)).collect();
        all
    }
}

#[cold]
fn offer_sample(sample: &mut Option<(u64, WordPair)>, hash: u64, pair: [&str; 2]) {
    if sample.as_ref().is_none_or(|(lowest, kept)| (hash, pair) < (*lowest, borrowed(kept))) {
        *sample = Some((hash, pair.map(str::to_owned)));
    }
}

fn borrowed(pair: &WordPair) -> [&str; 2] {
    pair.each_ref().map(String::as_str)
}
