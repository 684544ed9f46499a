//! Tests the user's own pairs against the filters, once, and says why the others cannot be used.
//!
//! The [candidates](Recipe::pairs) that pass wait in a queue for each difficulty. The puzzles of a
//! [draft](Recipe::keep) that pass stay on their rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};
use std::sync::Arc;

use chrono::Datelike;
use foldhash::HashMap;

use super::history::{History, PairSet};
use super::pair_list::PairList;
use super::recipe::{Difficulty, Filter, Recipe, Schedule};
use super::rules::{Candidate, PuzzleRules};
use crate::base::error::{Result, excerpt};
use crate::base::message::{Message, message};
use crate::base::numbers::counted;
use crate::search::graph::Id;

/// The note on a draft's new rows names this many at most.
const MOST_NAMED: usize = 30;

/// Why a pair can never be used. Only the first reason that applies is counted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum UnusableReason {
    NotWords,
    Unlisted,
    SameWord,
    NoLadder,
    Filter(Filter),
    Repeated,
}

impl UnusableReason {
    fn phrase(self) -> Message {
        match self {
            Self::NotWords => "invalid".into(),
            Self::Unlisted => "with a word that is not listed".into(),
            Self::SameWord => "with one word at both ends".into(),
            Self::NoLadder => "with no ladder".into(),
            Self::Filter(filter) => message!("ruled out by ", [filter.name()]),
            Self::Repeated => "repeating an earlier pair".into(),
        }
    }
}

/// For each reason, how many candidates it applies to, and the position of the first.
#[derive(Default)]
struct UnusableCounts(BTreeMap<UnusableReason, (usize, u64)>);

impl UnusableCounts {
    fn add(&mut self, reason: UnusableReason, position: u64) {
        let (count, first) = self.0.entry(reason).or_insert((0, position));
        (*count, *first) = (*count + 1, position.min(*first));
    }

    /// Begins as in "2 of the 9 `noun`s in `fate`".
    fn note(&self, list: &PairList, noun: &str, fate: Message) -> Option<Message> {
        let unusable: usize = self.0.values().map(|(count, _)| count).sum();
        let all = counted(list.rows().count() as u64, noun);
        let mut note = message!("{unusable} of the {all} in ").then(fate);
        for (place, (reason, &(count, first))) in self.0.iter().enumerate() {
            let [start, end] = list.rows().nth(first as usize)?.pair.map(excerpt);
            let before = if place == 0 { ':' } else { ';' };
            let more = if count > 1 { ", …" } else { "" };
            note = note.then(format!("{before} {count} ")).then(reason.phrase());
            note = note.then(format!(" ({start} to {end}{more})"));
        }
        (unusable > 0).then_some(note)
    }
}

/// The numbered `rows` that pass the filters, in order. `suits` says whether one's hops are wanted.
fn passing_pairs<'a>(
    rows: impl Iterator<Item = (u64, [&'a str; 2])>,
    rules: &PuzzleRules,
    suits: impl Fn(&Candidate) -> bool,
    unusable: &mut UnusableCounts,
) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for (position, pair) in rows {
        let reason = match pair.map(|word| rules.read(word)) {
            [None, _] | [_, None] => UnusableReason::NotWords,
            [Some(None), _] | [_, Some(None)] => UnusableReason::Unlisted,
            [start, end] if start == end => UnusableReason::SameWord,
            [Some(Some(start)), Some(Some(end))] => match rules.endpoint_fault([start, end]) {
                Some(filter) => UnusableReason::Filter(filter),
                None => {
                    candidates.push(Candidate { position, pair: [start, end], hops: 0 });
                    continue;
                }
            },
        };
        unusable.add(reason, position);
    }
    rules.filter(&mut candidates, suits, |candidate, filter| {
        // A pair that has no ladder here, but gains one in a wider list, is that list's doing.
        let has_no_ladder = candidate.hops == 0 && filter != Filter::NoShortcutIn;
        let reason =
            if has_no_ladder { UnusableReason::NoLadder } else { UnusableReason::Filter(filter) };
        unusable.add(reason, candidate.position);
    })?;
    Ok(candidates)
}

/// The candidates that suit one of the `difficulties`, in order. Adds a note on the others.
pub(super) fn usable_pairs(
    list: &PairList,
    rules: &PuzzleRules,
    history: &History,
    difficulties: &[Difficulty],
    notes: &mut Vec<Message>,
) -> Result<Vec<Candidate>> {
    let suits = |candidate: &Candidate| difficulties.iter().any(|it| it.admits(candidate.hops));
    let (mut unusable, mut seen) = (UnusableCounts::default(), PairSet::default());
    let mut candidates =
        passing_pairs((0..).zip(list.rows().map(|row| row.pair)), rules, suits, &mut unusable)?;
    candidates.retain(|&Candidate { position, pair, .. }| {
        let reason = if history.taken.contains(pair) {
            UnusableReason::Filter(Filter::After)
        } else if !history.frees_words() && !history.are_free(pair) {
            UnusableReason::Filter(Filter::NoReuse)
        } else if seen.contains(pair) {
            UnusableReason::Repeated
        } else {
            seen.insert(pair);
            return true;
        };
        unusable.add(reason, position);
        false
    });
    notes.extend(list.notes.iter().cloned());
    notes.extend(unusable.note(list, "candidate", message!(["pairs"], " can never be used")));
    Ok(candidates)
}

/// Indexes of candidates, with the earliest on top.
type CandidateHeap = BinaryHeap<Reverse<usize>>;

/// Gives out the candidates of one difficulty: each row gets the first that has not been taken and
/// has no word that `no_reuse` holds back.
///
/// Scanning from the top for each row would take quadratic time when many candidates share a word.
/// So a candidate that is held back waits on that word's list. When the word is free again, its
/// list is let out one candidate at a time, and only until the word is used once more.
pub(super) struct SuppliedQueue {
    difficulty: Difficulty,
    /// The usable candidates of every difficulty.
    candidates: Arc<Vec<Candidate>>,
    /// No candidate from this index on has been looked at.
    unseen: usize,
    /// By word, the candidates that it held back.
    waiting: HashMap<Id, CandidateHeap>,
    /// The rows from which those words are free.
    free_again: BTreeSet<(u64, Id)>,
    /// Candidates to look at again. Each free word with a list has one here that comes before it.
    released: CandidateHeap,
}

impl SuppliedQueue {
    pub(super) fn new(difficulty: Difficulty, candidates: Arc<Vec<Candidate>>) -> Self {
        Self {
            difficulty,
            candidates,
            unseen: 0,
            waiting: HashMap::default(),
            free_again: BTreeSet::new(),
            released: CandidateHeap::new(),
        }
    }

    pub(super) fn next_pair(&mut self, history: &History) -> Option<Candidate> {
        while self.free_again.first().is_some_and(|&(row, _)| row <= history.row) {
            let (_, word) = self.free_again.pop_first()?;
            self.release_one(word);
        }
        loop {
            let index = self.released.pop().map(|it| it.0).or_else(|| self.next_unseen())?;
            let (candidate, mut held_by) = (self.candidates[index], None);
            for word in candidate.pair {
                let row = history.free_from(word);
                if row <= history.row {
                    self.release_one(word);
                } else {
                    held_by = Some(word);
                    self.free_again.insert((row, word));
                }
            }
            match held_by {
                _ if history.taken.contains(candidate.pair) => {}
                None => return Some(candidate),
                Some(word) => self.waiting.entry(word).or_default().push(Reverse(index)),
            }
        }
    }

    fn next_unseen(&mut self) -> Option<usize> {
        let suits = |candidate: &Candidate| self.difficulty.admits(candidate.hops);
        let (from, rest) = (self.unseen, &self.candidates[self.unseen..]);
        let index = rest.iter().position(suits).map(|place| from + place);
        self.unseen = index.map_or(self.candidates.len(), |index| index + 1);
        index
    }

    fn release_one(&mut self, word: Id) {
        self.released.extend(self.waiting.get_mut(&word).and_then(BinaryHeap::pop));
    }
}

/// The draft's puzzles that stay, in order, each with its row of this run for its position. They are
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
