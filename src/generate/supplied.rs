//! The candidates of [`Recipe::pairs`](crate::Recipe::pairs). They are tested against the filters
//! once, and those that pass wait in a queue for each difficulty.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::sync::Arc;

use foldhash::HashMap;

use super::history::{History, PairSet};
use super::pair_list::PairList;
use super::recipe::{Difficulty, Filter};
use super::rules::{Candidate, PuzzleRules};
use crate::base::error::{Result, excerpt};
use crate::base::message::{Message, message};
use crate::base::numbers::counted;
use crate::search::graph::Id;

/// Why a candidate can never be used. Only the first reason that applies is counted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UnusableReason {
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
pub(super) struct UnusableCounts(BTreeMap<UnusableReason, (usize, u64)>);

impl UnusableCounts {
    pub(super) fn add(&mut self, reason: UnusableReason, position: u64) {
        let (count, first) = self.0.entry(reason).or_insert((0, position));
        (*count, *first) = (*count + 1, position.min(*first));
    }

    /// Begins as in "2 of the 9 `noun`s in `fate`".
    pub(super) fn note(&self, list: &PairList, noun: &str, fate: Message) -> Option<Message> {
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
pub(super) fn passing_pairs<'a>(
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
