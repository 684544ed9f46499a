//! Which puzzles of a [draft](crate::Recipe::keep) stay, and on which rows.

use std::collections::VecDeque;

use chrono::Datelike;

use super::history::History;
use super::pair_list::PairList;
use super::recipe::{Filter, Recipe, Schedule};
use super::rules::{Candidate, PuzzleRules};
use super::supplied::{UnusableCounts, UnusableReason, passing_pairs};
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::numbers::counted;

/// The note on the new rows names this many at most.
const MOST_NAMED: usize = 30;

/// The puzzles that stay, in order, each with its row of this run for its position. They are
/// reserved in `history`, even past the run's last row, so that a run begins any larger one.
pub(super) fn kept_puzzles(
    draft: &PairList,
    rules: &PuzzleRules,
    schedule: &Schedule,
    history: &mut History,
    notes: &mut Vec<Message>,
) -> Result<VecDeque<Candidate>> {
    let (rows, mut unusable) = (rows_of(draft, &rules.recipe)?, UnusableCounts::default());
    let row_of = |puzzle: &Candidate| rows[puzzle.position as usize].unwrap_or_default();
    let suits = |puzzle: &Candidate| {
        let queue = schedule.difficulty_at(history.entry(schedule, row_of(puzzle)));
        schedule.difficulties[queue].admits(puzzle.hops)
    };
    let pairs = (0..).zip(draft.rows().map(|row| row.pair));
    let current = pairs.filter(|&(position, _)| rows[position as usize].is_some());
    let mut passing = passing_pairs(current, rules, suits, &mut unusable)?;
    passing.sort_by_key(row_of);
    let mut kept = VecDeque::new();
    for puzzle in passing {
        let reason = match row_of(&puzzle) {
            _ if history.taken.contains(puzzle.pair) => UnusableReason::Repeated,
            row if !history.are_free_in(puzzle.pair, row) => {
                UnusableReason::Filter(Filter::NoReuse)
            }
            row => {
                history.reserve(puzzle.pair, row);
                kept.push_back(Candidate { position: row, ..puzzle });
                continue;
            }
        };
        unusable.add(reason, puzzle.position);
    }
    notes.extend(draft.notes.iter().cloned());
    let earlier = rows.iter().filter(|row| row.is_none()).count();
    let puzzles = counted(earlier as u64, "puzzle");
    notes.extend((earlier > 0).then(|| message!("left out {puzzles} from before ", ["dates"])));
    notes.extend(unusable.note(draft, "puzzle", message!(["keep"], " cannot stay")));
    notes.extend(note_on_new_rows(&kept, &rules.recipe));
    Ok(kept)
}

/// Each puzzle's row of this run, from 0. `None` if its day is before the first.
fn rows_of(draft: &PairList, recipe: &Recipe) -> Result<Vec<Option<u64>>> {
    let mut rows = Vec::new();
    for table in &draft.tables {
        let last_day = recipe.first_date.and_then(|it| it.plus(recipe.rows.saturating_sub(1)));
        let dates = last_day.map_or(Ok(Vec::new()), |last| table.dates(last.0.year()))?;
        let Some(first) = recipe.first_date.filter(|_| !dates.is_empty()) else {
            rows.extend((rows.len() as u64..).zip(table.rows()).map(|(row, _)| Some(row)));
            continue;
        };
        if dates.iter().all(|&date| date < first.0) {
            return Err(table.error(message!(
                "all these puzzles are from before {first}; give the draft's own ",
                ["dates"],
                ", or carry on from them with ",
                ["after"]
            )));
        }
        rows.extend(dates.iter().map(|&date| (date - first.0).num_days().try_into().ok()));
        let mut sorted: Vec<u64> = rows.iter().flatten().copied().collect();
        sorted.sort_unstable();
        let twice = sorted.windows(2).find(|two| two[0] == two[1]);
        if let Some(day) = twice.and_then(|two| first.plus(two[0])) {
            return Err(table.error(format!("it has two puzzles for {day}; remove one")));
        }
    }
    Ok(rows)
}

/// Tells an editor what is left to read.
fn note_on_new_rows(kept: &VecDeque<Candidate>, recipe: &Recipe) -> Option<Message> {
    let count = recipe.rows - kept.partition_point(|it| it.position < recipe.rows) as u64;
    let is_new = |row: &u64| kept.binary_search_by_key(row, |it| it.position).is_err();
    let name = |row| match recipe.first_date.and_then(|first| first.plus(row)) {
        Some(day) => day.to_string(),
        None => (row + 1).to_string(),
    };
    let names: Vec<_> = (0..recipe.rows).filter(is_new).take(MOST_NAMED).map(name).collect();
    let (more, names) = (if count > names.len() as u64 { ", …" } else { "" }, names.join(", "));
    let all = recipe.rows;
    (count > 0)
        .then(|| message!(["keep"], " leaves {count} of the {all} rows to fill: {names}{more}"))
}
