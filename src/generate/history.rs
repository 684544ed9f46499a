//! What earlier rows and published puzzles rule out: their pairs, and for a while their words.
//! Published puzzles that have dates are placed by them, so that the schedule and `no_reuse` count days.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::Datelike;
use foldhash::HashMap;

use super::pair_list::PairList;
use super::recipe::{Difficulty, Recipe, Schedule};
use super::rules::PuzzleRules;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::search::graph::Id;

/// Pairs, whatever their direction. It is a sparse bitmap, so that dense pairs take a bit each.
#[derive(Default)]
pub(super) struct PairSet(HashMap<[Id; 2], u64>);

impl PairSet {
    fn key_and_bit([a, b]: [Id; 2]) -> ([Id; 2], u64) {
        ([a.max(b), a.min(b) / 64], 1 << (a.min(b) % 64))
    }

    #[inline]
    pub(super) fn contains(&self, pair: [Id; 2]) -> bool {
        let (key, bit) = Self::key_and_bit(pair);
        self.0.get(&key).is_some_and(|bits| bits & bit != 0)
    }

    pub(super) fn insert(&mut self, pair: [Id; 2]) {
        let (key, bit) = Self::key_and_bit(pair);
        *self.0.entry(key).or_default() |= bit;
    }
}

pub(super) struct History {
    /// The row that is being drawn, from 0 for the first published puzzle. Where those have
    /// dates, each day counts as a row.
    pub(super) row: u64,
    /// The entry of the schedule that row 0 has.
    phase: u64,
    /// A word of one row is free again this many rows later.
    pub(super) reuse_gap: u64,
    /// By id, the first row that may use each word. Empty if words may be reused at once.
    free_from: Vec<u64>,
    /// The words of the puzzles that a draft keeps, each with its row.
    reserved: BTreeSet<(Id, u64)>,
    /// The published and reserved pairs, and this run's too if one can be offered twice.
    pub(super) taken: PairSet,
    offers_twice: bool,
}

impl History {
    /// Takes the published puzzles as the first rows. A word that is not listed cannot come again,
    /// so it needs no record.
    pub(super) fn new(rules: &PuzzleRules, schedule: &Schedule) -> Result<Self> {
        let (recipe, words) = (&rules.recipe, rules.solver().dictionary().len());
        let mut history = Self {
            row: 0,
            phase: 0,
            reuse_gap: recipe.no_reuse,
            free_from: vec![0; if recipe.no_reuse > 1 { words } else { 0 }],
            reserved: BTreeSet::new(),
            taken: PairSet::default(),
            offers_twice: schedule.overlaps(),
        };
        history.offers_twice |= history.frees_words();
        let calendar = Calendar::of(recipe)?;
        let counts_rows = calendar.is_none() && (schedule.len() > 1 || history.frees_words());
        let mut number = 0;
        for table in &recipe.after.tables {
            let mut pairs = Vec::new();
            for row in table.rows() {
                history.row = calendar.as_ref().map_or(history.row, |it| it.days[number]);
                number += 1;
                let [Some(start), Some(end)] = row.pair.map(|word| rules.read(word)) else {
                    return Err(table.invalid_row_error(message!(
                        "pair {number} of ",
                        ["after"],
                        " is not a start and an end; mend or remove it"
                    )));
                };
                let pair = start.zip(end).map(<[Id; 2]>::from);
                if counts_rows && pair.is_some_and(|pair| history.taken.contains(pair)) {
                    let [start, end] = row.pair;
                    return Err(table.error(message!(
                        "{start} to {end} is in an earlier file of ",
                        ["after"],
                        " too; remove one, or join the files if it was published twice"
                    )));
                }
                pairs.extend(pair);
                history.end_row(start.into_iter().chain(end));
            }
            pairs.into_iter().for_each(|pair| history.taken.insert(pair));
        }
        if let Some(calendar) = calendar {
            history.row = calendar.first_new_day;
            history.phase = calendar.phase(recipe, schedule)?;
        }
        Ok(history)
    }

    pub(super) fn holds_words(&self) -> bool {
        self.reuse_gap > 1
    }

    /// Whether a pair that is passed over now may suit a later row.
    pub(super) fn frees_words(&self) -> bool {
        (2..u64::MAX).contains(&self.reuse_gap)
    }

    /// The entry of the schedule that a row has, so many rows `ahead` of the present one.
    pub(super) fn entry(&self, schedule: &Schedule, ahead: u64) -> u64 {
        (self.phase + self.row + ahead) % schedule.len()
    }

    /// The present row if it may use `word`. Otherwise a later one, before which none may.
    pub(super) fn free_from(&self, word: Id) -> u64 {
        self.free_from_row(word, self.row)
    }

    #[inline]
    fn free_from_row(&self, word: Id, row: u64) -> u64 {
        // A fixed word's id is past the end of the vector, so it is always free.
        let Some(rested) = self.free_from.get(word as usize) else { return row };
        let (row, reach) = (row.max(*rested), self.reuse_gap - 1);
        let near = (word, row.saturating_sub(reach))..=(word, row.saturating_add(reach));
        let last = self.reserved.range(near).next_back();
        last.map_or(row, |&(_, reserved)| reserved.saturating_add(self.reuse_gap))
    }

    #[inline]
    pub(super) fn are_free(&self, pair: [Id; 2]) -> bool {
        self.are_free_in(pair, 0)
    }

    #[inline]
    pub(super) fn are_free_in(&self, pair: [Id; 2], ahead: u64) -> bool {
        let row = self.row + ahead;
        pair.iter().all(|&word| self.free_from_row(word, row) == row)
    }

    /// Sets `pair` aside for a row so many `ahead`, so that the rows on both sides keep clear of it.
    pub(super) fn reserve(&mut self, pair: [Id; 2], ahead: u64) {
        self.taken.insert(pair);
        if self.holds_words() {
            self.reserved.extend(pair.map(|word| (word, self.row + ahead)));
        }
        // The queues begin past the reserved pairs, so they must go round.
        self.offers_twice = true;
    }

    /// Gives `pair` to the present row, and moves on to the next.
    #[inline]
    pub(super) fn record(&mut self, pair: [Id; 2]) {
        if self.offers_twice {
            self.taken.insert(pair);
        }
        self.end_row(pair);
    }

    fn end_row(&mut self, words: impl IntoIterator<Item = Id>) {
        for word in words {
            if let Some(row) = self.free_from.get_mut(word as usize) {
                *row = self.row.saturating_add(self.reuse_gap).max(*row);
            }
        }
        self.row += 1;
    }
}

/// No run is longer, since dates end with the year 9999.
const MOST_DAYS: u64 = 10_000 * 366;

/// Days count from 0 for the earliest puzzle.
struct Calendar {
    /// That of each published puzzle, in the list's order.
    days: Vec<u64>,
    first_new_day: u64,
}

impl Calendar {
    /// `None` unless both the new puzzles and some of the published ones have dates.
    fn of(recipe: &Recipe) -> Result<Option<Self>> {
        let Some(first_new) = recipe.first_date else { return Ok(None) };
        let first_new_day = i64::from(first_new.0.num_days_from_ce());
        let (mut days, mut earliest, mut is_dated) = (Vec::new(), first_new_day, false);
        // Going backwards, a table without dates ends where the later ones begin.
        let mut undated = None;
        for table in recipe.after.tables.iter().rev().filter(|it| it.rows().next().is_some()) {
            let (dates, from) = (table.dates(first_new.0.year())?, days.len());
            match dates.iter().max() {
                None => {
                    days.extend((1..).zip(table.rows()).map(|(back, _)| earliest - back));
                    undated = Some(table);
                }
                Some(&last) if last >= first_new.0 => {
                    return Err(table.error(message!(
                        "it has a puzzle for {last}; give ",
                        ["dates"],
                        " a later day, or remove the rows from {first_new} on"
                    )));
                }
                Some(last) => {
                    let leaves_gap = i64::from(last.num_days_from_ce()) + 1 != earliest;
                    if let Some(undated) = undated.take().filter(|_| leaves_gap) {
                        return Err(undated.error(message!(
                            "these puzzles of ",
                            ["after"],
                            " have no dates, and do not fill the days between the others and ",
                            ["dates"],
                            "; give them a column date"
                        )));
                    }
                    days.extend(dates.iter().rev().map(|it| i64::from(it.num_days_from_ce())));
                    is_dated = true;
                }
            }
            earliest = days[from..].iter().copied().fold(earliest, i64::min);
        }
        let days = days.into_iter().rev().map(|day| day.abs_diff(earliest)).collect();
        Ok(is_dated.then_some(Self { days, first_new_day: first_new_day.abs_diff(earliest) }))
    }

    /// The entry of the schedule that the earliest puzzle had. It is the first, unless the puzzles'
    /// hops fit only another, as they do when the first rows have been deleted.
    fn phase(&self, recipe: &Recipe, schedule: &Schedule) -> Result<u64> {
        let fitting = self.fitting_phases(&recipe.after, schedule);
        let Some(phase) = fitting.first().map(|it| it.start).filter(|&it| it > 0) else {
            return Ok(0);
        };
        let is_settled = |day: u64| {
            let difficulty = schedule.difficulty_at((phase + day) % schedule.len());
            let mut runs = fitting.iter().flat_map(|phases| schedule.runs_on(day, phases.clone()));
            runs.all(|(_, other)| other == difficulty)
        };
        let new_days = recipe.rows.min(schedule.len()).min(MOST_DAYS);
        if (self.first_new_day..self.first_new_day + new_days).all(is_settled) {
            return Ok(phase);
        }
        Err(Error::input(message!(
            "the hops in ",
            ["after"],
            " fit ",
            ["schedule"],
            " from several of its entries, but not from the first; give more of the puzzles, or \
             begin the schedule with the earliest one's entry"
        )))
    }

    /// In ascending ranges, since a schedule such as `3x1000000` has too many to try one by one.
    fn fitting_phases(&self, puzzles: &PairList, schedule: &Schedule) -> Vec<Range<u64>> {
        let has_none = schedule.difficulties.contains(&Difficulty::NoLadder);
        let mut fitting = Vec::from_iter(std::iter::once(0..schedule.len()));
        for (row, &day) in puzzles.rows().zip(&self.days) {
            let hops = match row.hops {
                "" => has_none.then_some(0),
                // pandas writes 3.0 in a column that has empty cells.
                number => number.trim_end_matches(".0").parse().ok(),
            };
            let Some(hops) = hops else { continue };
            let runs = fitting.into_iter().flat_map(|phases| schedule.runs_on(day, phases));
            let runs =
                runs.filter(|&(_, difficulty)| schedule.difficulties[difficulty].admits(hops));
            fitting = runs.map(|(phases, _)| phases).collect();
        }
        fitting
    }
}
