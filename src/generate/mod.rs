//! Generates puzzles.
//!
//! Each distinct difficulty in a [`recipe`]'s schedule has a queue, and each row takes the next pair
//! from its difficulty's. A queue [`draw`]s pairs in the [`order`] that the seed gives, or takes those
//! that the user has [`supplied`]. Either way a pair must pass the [`rules`], and the [`history`] of
//! earlier rows must allow it. A row that keeps its puzzle from a draft takes none.

#[cfg(feature = "report")]
mod book;
mod dates;
mod draw;
mod history;
mod order;
mod pair_list;
mod recipe;
mod rules;
mod supplied;
mod write;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

pub use self::dates::Date;
use self::draw::DrawnQueue;
use self::history::History;
pub use self::pair_list::PairList;
use self::recipe::Difficulty;
pub use self::recipe::{Filter, Recipe, Schedule};
use self::rules::{Candidate, PuzzleRules};
use self::supplied::{SuppliedQueue, kept_puzzles, usable_pairs};
use crate::base::error::{Error, Result};
use crate::base::message::{Message, SettingStyle, message};
use crate::engine::bulk::columns::ColumnRenderer;
use crate::engine::solver::Solver;
use crate::engine::terms::Prefer;

/// A generated pair.
///
/// ```
/// use wordladder::{Dictionary, Recipe, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"])?)?;
/// let puzzle = solver.generate(&Recipe::new(1).hops(2..=2))?.next().unwrap();
/// assert_eq!(solver.solve(&puzzle.start, &puzzle.end).hops(), Some(puzzle.hops));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Puzzle {
    /// The first word.
    pub start: String,
    /// The last word.
    pub end: String,
    /// The moves in a shortest ladder, or 0 if there is none.
    pub hops: u32,
    /// False only where a [`Schedule`] says `none`.
    pub has_ladder: bool,
    /// Its day, if the recipe has [`dates`](Recipe::dates).
    pub date: Option<Date>,
}

/// The puzzles of a [`Recipe`], none twice in either direction. It ends early if no more exist.
///
/// ```
/// use wordladder::{Dictionary, OutputFormat, Recipe, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"])?)?;
/// let mut puzzles = solver.generate(&Recipe::new(10))?;
/// puzzles.write_csv(std::io::sink(), OutputFormat::default())?;
/// assert_eq!(puzzles.made(), 3);
/// # Ok::<(), wordladder::Error>(())
/// ```
pub struct Puzzles {
    rules: PuzzleRules,
    schedule: Schedule,
    queues: Queues,
    /// The one that the next row takes.
    queue: usize,
    history: History,
    /// The puzzles of a draft that are still to come. Each one's position is its row.
    kept: VecDeque<Candidate>,
    made: u64,
    /// The puzzles so far, if the recipe asks for [details](Recipe::details).
    given: Option<Vec<Candidate>>,
    shortage: Option<Shortage>,
    renderer: ColumnRenderer,
    pub(crate) notes: Vec<Message>,
}

/// A queue for each distinct difficulty of the schedule.
enum Queues {
    Drawn(Vec<DrawnQueue>),
    Supplied(Vec<SuppliedQueue>),
}

impl Solver {
    /// Draws the pairs of `recipe`. A run is the beginning of any larger one.
    pub fn generate(&self, recipe: &Recipe) -> Result<Puzzles> {
        if self.prefer() == Prefer::Easy && !recipe.knows_columns() {
            let problem =
                message!("a puzzle's ladder is a shortest one; give ", ["prefer", "common"]);
            return Err(Error::setting(problem));
        }
        if recipe.first_date.is_some_and(|it| it.plus(recipe.rows.saturating_sub(1)).is_none()) {
            let problem =
                message!(["dates"], " would pass the year 9999; ask for fewer ", ["rows"]);
            return Err(Error::setting(problem));
        }
        let schedule = recipe.schedule_or_hops()?;
        let renderer = ColumnRenderer::new(self, &recipe.choice)?;
        let rules = PuzzleRules::new(self, recipe)?;
        let mut history = History::new(&rules, &schedule)?;
        let (difficulties, mut notes) = (&schedule.difficulties, recipe.after.notes.clone());
        let mut queues = match &recipe.pairs {
            None => Queues::Drawn(DrawnQueue::for_each(difficulties, &rules)),
            Some(list) => {
                let usable =
                    Arc::new(usable_pairs(list, &rules, &history, difficulties, &mut notes)?);
                let queue = |it: &Difficulty| SuppliedQueue::new(it.clone(), Arc::clone(&usable));
                Queues::Supplied(difficulties.iter().map(queue).collect())
            }
        };
        let kept = match &recipe.keep {
            Some(draft) => kept_puzzles(draft, &rules, &schedule, &mut history, &mut notes)?,
            None => VecDeque::new(),
        };
        if let Queues::Drawn(queues) = &mut queues {
            for puzzle in &kept {
                let queue = schedule.difficulty_at(history.entry(&schedule, puzzle.position));
                queues[queue].begin_after(puzzle.pair);
            }
        }
        let (made, given, shortage) = (0, recipe.details.then(Vec::new), None);
        Ok(Puzzles {
            queue: schedule.difficulty_at(history.entry(&schedule, 0)),
            rules,
            schedule,
            queues,
            history,
            kept,
            made,
            given,
            shortage,
            renderer,
            notes,
        })
    }
}

impl Puzzles {
    /// How many have been given out.
    pub fn made(&self) -> u64 {
        self.made
    }

    /// Why they ended before there were as many as were asked for, unless the work was cancelled.
    pub fn shortage(&self) -> Option<&Shortage> {
        self.shortage.as_ref()
    }

    fn is_next_kept(&self) -> bool {
        self.kept.front().is_some_and(|puzzle| puzzle.position == self.made)
    }

    /// Whether the next row needs a search, which may take a while.
    fn needs_search(&self) -> bool {
        matches!(&self.queues, Queues::Drawn(queues) if queues[self.queue].is_empty())
            && !self.is_next_kept()
    }

    /// Its position is its row.
    #[inline(always)]
    fn next_pair(&mut self) -> Result<Option<Candidate>> {
        let (queue, remaining) = (self.queue, self.rules.recipe.rows - self.made);
        if remaining == 0 || self.shortage.is_some() {
            return Ok(self.next_kept());
        }
        let is_kept = self.is_next_kept();
        let Self { rules, schedule, queues, history, kept, .. } = self;
        rules.recipe.progress.check()?;
        let unfilled = remaining.saturating_sub(kept.len() as u64);
        let wanted = || (unfilled as f64 * schedule.share_of(queue)).ceil() as u64;
        let pair = match queues {
            _ if is_kept => kept.pop_front(),
            Queues::Drawn(queues) => queues[queue].next_pair(rules, history, wanted)?,
            Queues::Supplied(queues) => queues[queue].next_pair(history),
        };
        let Some(candidate) = pair else {
            let entry = history.entry(schedule, 0);
            self.shortage =
                Some(Shortage::new(&rules.recipe, entry, &schedule.difficulties[queue]));
            return Ok(self.next_kept());
        };
        history.record(candidate.pair);
        if schedule.difficulties.len() > 1 {
            self.queue = schedule.difficulty_at(history.entry(schedule, 0));
        }
        Ok(Some(self.give(Candidate { position: self.made, ..candidate })))
    }

    /// A row that cannot be filled ends the drawing, but loses none of the draft's later ones.
    fn next_kept(&mut self) -> Option<Candidate> {
        let rows = self.rules.recipe.rows;
        self.kept.pop_front().filter(|it| it.position < rows).map(|it| self.give(it))
    }

    fn give(&mut self, puzzle: Candidate) -> Candidate {
        self.made += 1;
        self.given.iter_mut().for_each(|given| given.push(puzzle));
        puzzle
    }

    /// The day of this run's row, from 0.
    fn date(&self, row: u64) -> Option<Date> {
        self.rules.recipe.first_date?.plus(row)
    }

    fn puzzle(&self, candidate: &Candidate) -> Puzzle {
        let [start, end] = candidate.pair.map(|word| self.rules.spell(word).to_owned());
        let hops = candidate.hops;
        Puzzle { start, end, hops, has_ladder: hops > 0, date: self.date(candidate.position) }
    }
}

impl Iterator for Puzzles {
    type Item = Puzzle;

    fn next(&mut self) -> Option<Puzzle> {
        let candidate = self.next_pair().ok()??;
        self.rules.recipe.progress.add_rows(1);
        Some(self.puzzle(&candidate))
    }
}

impl fmt::Debug for Puzzles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Puzzles");
        fields.field("recipe", &self.rules.recipe).field("made", &self.made).finish_non_exhaustive()
    }
}

/// Why there were fewer puzzles than a [`Recipe`] asked for.
///
/// ```
/// use wordladder::{Dictionary, Filter, Recipe, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"])?)?;
/// let mut puzzles = solver.generate(&Recipe::new(3).no_reuse(2))?;
/// assert_eq!(puzzles.by_ref().count(), 1);
/// let shortage = puzzles.shortage().unwrap();
/// assert_eq!(shortage.filter(), Some(Filter::NoReuse));
/// assert_eq!(shortage.to_string(), "no other pair passes --no-reuse");
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortage {
    filter: Option<Filter>,
    pub(crate) reason: Message,
}

impl Shortage {
    fn new(recipe: &Recipe, entry: u64, difficulty: &Difficulty) -> Self {
        let (filters, number) = (recipe.filters(), entry + 1);
        let mut reason = match &recipe.schedule {
            Some(_) => message!("at entry {number} of the schedule ({difficulty}), "),
            None if filters.is_empty() => message!("the dictionary has no more"),
            None => Message::default(),
        };
        for (place, filter) in filters.iter().enumerate() {
            let before = if place == 0 { "no other pair passes" } else { " and" };
            reason = reason.then(message!("{before} ", [filter.name()]));
        }
        Self { filter: filters.last().copied(), reason }
    }

    /// The last of the filters in use, or `None` if the dictionary itself has no more pairs.
    pub fn filter(&self) -> Option<Filter> {
        self.filter
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason.spelt(SettingStyle::Flags))
    }
}
