//! What to generate: the filters, the difficulty of each row, and its day.

use std::fmt;
use std::num::NonZero;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;
use std::sync::Arc;

use foldhash::HashMap;

use super::dates::Date;
use super::pair_list::PairList;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::base::named::named_enum;
use crate::base::progress::Progress;
use crate::engine::bulk::columns::ColumnSettings;
use crate::engine::terms::Column;
use crate::words::dictionary::Dictionary;

/// Which pairs [`Solver::generate`](crate::Solver::generate) draws, and how many.
///
/// ```
/// use wordladder::{Dictionary, Recipe, Solver};
///
/// let solver = Solver::new(Dictionary::built_in("english-clean").unwrap())?;
/// let recipe = Recipe::new(365).length(4..=5).hops(4..=6).unique(true).seed(2027);
/// assert_eq!(solver.generate(&recipe)?.count(), 365);
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Recipe {
    pub(super) rows: u64,
    pub(super) seed: u64,
    pub(super) length: RangeInclusive<usize>,
    pub(super) endpoints: Option<Dictionary>,
    pub(super) start: Option<String>,
    pub(super) end: Option<String>,
    hops: RangeInclusive<u32>,
    pub(super) schedule: Option<Schedule>,
    pub(super) unique: bool,
    pub(super) no_shortcut_in: Vec<Dictionary>,
    pub(super) unique_in: Option<Dictionary>,
    pub(super) no_reuse: u64,
    pub(super) after: Arc<PairList>,
    pub(super) pairs: Option<Arc<PairList>>,
    pub(super) keep: Option<Arc<PairList>>,
    pub(super) first_date: Option<Date>,
    pub(super) details: bool,
    pub(super) choice: ColumnSettings,
    pub(super) progress: Progress,
}

impl Recipe {
    /// At most `rows` pairs of distinct listed words that have a ladder.
    pub fn new(rows: u64) -> Self {
        Self {
            rows,
            seed: 0,
            length: 1..=usize::MAX,
            endpoints: None,
            start: None,
            end: None,
            hops: 1..=u32::MAX,
            schedule: None,
            unique: false,
            no_shortcut_in: Vec::new(),
            unique_in: None,
            no_reuse: 0,
            after: Arc::default(),
            pairs: None,
            keep: None,
            first_date: None,
            details: false,
            choice: ColumnSettings::new(&[Column::Hops]),
            progress: Progress::default(),
        }
    }

    /// The same seed, filters and words give the same pairs in every release. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The letters in both words.
    pub fn length(self, length: RangeInclusive<usize>) -> Self {
        Self { length, ..self }
    }

    /// Only pairs of these words, where they are listed too. Ladders may use any listed word.
    pub fn endpoints(self, words: Dictionary) -> Self {
        Self { endpoints: Some(words), ..self }
    }

    /// Every puzzle begins with this word, which need not be listed or among the
    /// [`endpoints`](Self::endpoints).
    pub fn start(self, word: impl Into<String>) -> Self {
        Self { start: Some(word.into()), ..self }
    }

    /// Every puzzle ends with this word, which need not be listed or among the
    /// [`endpoints`](Self::endpoints).
    ///
    /// ```
    /// use wordladder::{Dictionary, Recipe, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["rat", "mat", "may"])?)?;
    /// let puzzle = solver.generate(&Recipe::new(1).end("bay").hops(3..=3))?.next().unwrap();
    /// assert_eq!([puzzle.start, puzzle.end], ["rat", "bay"]);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn end(self, word: impl Into<String>) -> Self {
        Self { end: Some(word.into()), ..self }
    }

    /// The moves in a shortest ladder.
    pub fn hops(self, hops: RangeInclusive<u32>) -> Self {
        Self { hops, ..self }
    }

    /// The hops of each row in turn, in place of [`hops`](Self::hops). The puzzles end when an
    /// entry has no pair left.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule: Some(schedule), ..self }
    }

    /// Only pairs with exactly one shortest ladder.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Only pairs that get no shorter when these words are allowed as well, together with those of
    /// any earlier call.
    pub fn no_shortcut_in(mut self, dictionary: Dictionary) -> Self {
        self.no_shortcut_in.push(dictionary);
        self
    }

    /// Only pairs that have exactly one shortest ladder, and get no shorter, when these words are
    /// allowed as well.
    pub fn unique_in(self, dictionary: Dictionary) -> Self {
        Self { unique_in: Some(dictionary), ..self }
    }

    /// No word but a fixed one is an endpoint twice in this many rows running. `u64::MAX` is for
    /// all the rows.
    pub fn no_reuse(self, rows: u64) -> Self {
        Self { no_reuse: rows, ..self }
    }

    /// Carries on from these puzzles, which need not be possible in the solver's words. None of them
    /// comes again in either direction, and [`no_reuse`](Self::no_reuse) and the
    /// [`schedule`](Self::schedule) count them as the first rows. Only new puzzles are given out.
    /// A pair that is not two words is an error. [`PairList`] has an example.
    ///
    /// With [`dates`](Self::dates), the puzzles of a table that was [read](PairList::read) are
    /// placed by its column `date`, if it has one, and both of those count days.
    pub fn after(self, published: PairList) -> Self {
        Self { after: Arc::new(published), ..self }
    }

    /// Candidates in place of drawn pairs. Each row takes the first that passes the filters and is
    /// not yet taken, in the direction given. Both words must be listed, or be the fixed
    /// [`start`](Self::start) or [`end`](Self::end). A [note](crate::Puzzles::write_csv) counts those
    /// that can never be used.
    pub fn pairs(self, candidates: PairList) -> Self {
        Self { pairs: Some(Arc::new(candidates)), ..self }
    }

    /// Mends a draft of this run. Each of its puzzles that still passes the filters stays on its
    /// row, or with [`dates`](Self::dates) on the day in its column `date`. Only the other rows are
    /// filled, and [`no_reuse`](Self::no_reuse) keeps them clear of the kept ones on both sides.
    ///
    /// ```
    /// use wordladder::{Dictionary, PairList, Recipe, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"])?)?;
    /// let draft = PairList::from_iter([("aa", "ac"), ("bb", "aa")]);
    /// let mended: Vec<_> = solver.generate(&Recipe::new(2).keep(draft))?.collect();
    /// assert_eq!((mended[0].hops, &*mended[1].start), (1, "bb"));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn keep(self, draft: PairList) -> Self {
        Self { keep: Some(Arc::new(draft)), ..self }
    }

    /// Gives each new puzzle a day, from this one on. It is written in a first column, `date`.
    pub fn dates(self, first: Date) -> Self {
        Self { first_date: Some(first), ..self }
    }

    /// Makes the puzzles remember what they give out, for `Report::generate`.
    pub fn details(self, details: bool) -> Self {
        Self { details, ..self }
    }

    /// The columns that are written after `start` and `end`. The default is `hops`. They are
    /// about shortest ladders, so a solver that prefers [easy](crate::Prefer::Easy) ones can give
    /// only `status`, `hops` and `length`.
    ///
    /// ```
    /// use wordladder::{Column, Dictionary, OutputFormat, Recipe, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
    /// let recipe = Recipe::new(1).start("cat").end("bay").columns([Column::Path]).upper(true);
    /// let mut csv = Vec::new();
    /// solver.generate(&recipe)?.write_csv(&mut csv, OutputFormat::default())?;
    /// assert_eq!(csv, b"start,end,path\ncat,bay,CAT MAT MAY BAY\n");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn columns(mut self, columns: impl IntoIterator<Item = Column>) -> Self {
        self.choice.columns = columns.into_iter().collect();
        self
    }

    /// What stands between the words of a path. The default is a space.
    pub fn separator(mut self, text: impl Into<String>) -> Self {
        self.choice.separator = text.into();
        self
    }

    /// Writes ladders in capitals.
    pub fn upper(mut self, upper: bool) -> Self {
        self.choice.upper = upper;
        self
    }

    /// Lets another thread watch the work, or cancel it, which ends the puzzles early.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Its schedule, or one whose only entry is its hops.
    pub(super) fn schedule_or_hops(&self) -> Result<Schedule> {
        match (&self.schedule, Difficulty::Hops(self.hops.clone())) {
            (None, difficulty) => Ok(Schedule::new(vec![(difficulty, 1)])),
            (Some(schedule), hops) if hops == Difficulty::ANY_HOPS => Ok(schedule.clone()),
            _ => {
                Err(Error::setting(message!("give ", ["hops"], " or ", ["schedule"], ", not both")))
            }
        }
    }

    /// Those that are in use.
    pub(super) fn filters(&self) -> Vec<Filter> {
        let is_set = |filter: &Filter| match filter {
            Filter::Length => self.length != (1..=usize::MAX),
            Filter::Endpoints => self.endpoints.is_some(),
            Filter::Start => self.start.is_some(),
            Filter::End => self.end.is_some(),
            Filter::Hops => self.hops != (1..=u32::MAX),
            Filter::Schedule => self.schedule.is_some(),
            Filter::Unique => self.unique,
            Filter::NoShortcutIn => !self.no_shortcut_in.is_empty(),
            Filter::UniqueIn => self.unique_in.is_some(),
            Filter::NoReuse => self.no_reuse > 1,
            Filter::After => !self.after.tables.is_empty(),
            Filter::Pairs => self.pairs.is_some(),
        };
        Filter::ALL.iter().copied().filter(is_set).collect()
    }

    /// Whether drawing a pair settles all its columns, so that it need not be solved again.
    pub(super) fn knows_columns(&self) -> bool {
        let is_known = |it: &Column| matches!(it, Column::Status | Column::Hops | Column::Length);
        self.choice.columns.iter().all(is_known)
    }
}

named_enum! {
    /// A setting of a [`Recipe`] that rules pairs out.
    ///
    /// ```
    /// assert_eq!(wordladder::Filter::NoReuse.name(), "no-reuse");
    /// ```
    pub enum Filter {
        /// The letters in both words.
        Length = "length",
        /// The list that both words are in.
        Endpoints = "endpoints",
        /// The fixed start, which the other word must have a ladder from.
        Start = "start",
        /// The fixed end, which the other word must have a ladder to.
        End = "end",
        /// The moves in a shortest ladder.
        Hops = "hops",
        /// The row's entry in the schedule.
        Schedule = "schedule",
        /// Exactly one shortest ladder.
        Unique = "unique",
        /// No shorter ladder with other words.
        NoShortcutIn = "no-shortcut-in",
        /// Exactly one shortest ladder, and none shorter, with other words.
        UniqueIn = "unique-in",
        /// No word of a recent row.
        NoReuse = "no-reuse",
        /// Not a puzzle that was published before.
        After = "after",
        /// One of the user's own candidates.
        Pairs = "pairs",
    }
}

/// What an entry of a schedule asks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Difficulty {
    Hops(RangeInclusive<u32>),
    NoLadder,
}

impl Difficulty {
    pub(super) const ANY_HOPS: Self = Self::Hops(1..=u32::MAX);

    fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("none") {
            return Some(Self::NoLadder);
        }
        let (fewest, most) = text.split_once('-').unwrap_or((text, text));
        let (fewest, most) = (fewest.trim().parse().ok()?, most.trim().parse().ok()?);
        (1..=most).contains(&fewest).then_some(Self::Hops(fewest..=most))
    }

    /// `hops` is 0 for a pair with no ladder.
    pub(super) fn admits(&self, hops: u32) -> bool {
        match self {
            Self::Hops(range) => hops > 0 && range.contains(&hops),
            Self::NoLadder => hops == 0,
        }
    }
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hops(hops) if hops.start() == hops.end() => write!(f, "{}", hops.start()),
            Self::Hops(hops) => write!(f, "{}-{}", hops.start(), hops.end()),
            Self::NoLadder => f.write_str("none"),
        }
    }
}

/// The hops that rows take in turn, over and over, parsed from text such as `4,5,6-8,none`.
///
/// `none` asks for two words of one length that have no ladder, and `3x20` is twenty entries of 3.
///
/// ```
/// use wordladder::{Dictionary, Recipe, Schedule, Solver};
///
/// let solver = Solver::new(Dictionary::built_in("english-base").unwrap())?;
/// let puzzles = solver.generate(&Recipe::new(5).schedule("3,7,none".parse()?))?;
/// let hops: Vec<_> = puzzles.map(|puzzle| puzzle.has_ladder.then_some(puzzle.hops)).collect();
/// assert_eq!(hops, [Some(3), Some(7), None, Some(3), Some(7)]);
/// assert_eq!("4-5x2,6".parse::<Schedule>()?, "4-5,4-5,6".parse()?);
/// assert!("4,6-5".parse::<Schedule>().is_err());
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The distinct ones, in the order in which they first come. Their numbers go into their shuffles.
    pub(super) difficulties: Vec<Difficulty>,
    /// For each run of equal entries, the entry after its last, and the number of its difficulty.
    runs: Vec<(u64, usize)>,
}

impl FromStr for Schedule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |text: &str| {
            let (difficulty, times) = text.split_once(['x', 'X', '×']).unwrap_or((text, "1"));
            let times: NonZero<u32> = times.trim().parse().ok()?;
            Some((Difficulty::parse(difficulty.trim())?, times.get().into()))
        };
        let runs = (1..).zip(text.split(',')).map(|(number, entry)| {
            parse(entry).ok_or_else(|| {
                Error::setting(format!(
                    "entry {number} of the schedule is \"{}\"; give hops from 1 up, a rising \
                     range or none, with commas between, as in 4,5,6-8,none; 3x20 is twenty of 3",
                    excerpt(entry.trim())
                ))
            })
        });
        runs.collect::<Result<_>>().map(Self::new)
    }
}

impl Schedule {
    /// Takes each difficulty with the number of entries running that have it.
    fn new(runs: Vec<(Difficulty, u64)>) -> Self {
        let mut schedule = Self { difficulties: Vec::new(), runs: Vec::new() };
        let mut numbers = HashMap::default();
        for (difficulty, times) in runs {
            let number = *numbers.entry(difficulty.clone()).or_insert_with(|| {
                schedule.difficulties.push(difficulty);
                schedule.difficulties.len() - 1
            });
            let end = schedule.len() + times;
            schedule.runs.pop_if(|last| last.1 == number);
            schedule.runs.push((end, number));
        }
        schedule
    }

    /// Whether one pair could suit two of its difficulties.
    pub(super) fn overlaps(&self) -> bool {
        let bounds = |difficulty: &Difficulty| match difficulty {
            Difficulty::Hops(hops) => Some((*hops.start(), *hops.end())),
            Difficulty::NoLadder => None,
        };
        let mut ranges: Vec<_> = self.difficulties.iter().filter_map(bounds).collect();
        ranges.sort_unstable();
        ranges.windows(2).any(|two| two[1].0 <= two[0].1)
    }

    /// The number of entries.
    pub(super) fn len(&self) -> u64 {
        self.runs.last().map_or(0, |&(end, _)| end)
    }

    fn run_at(&self, entry: u64) -> (u64, usize) {
        self.runs[self.runs.partition_point(|&(end, _)| end <= entry)]
    }

    pub(super) fn difficulty_at(&self, entry: u64) -> usize {
        self.run_at(entry).1
    }

    /// Splits `phases`, the entries that day 0 may have, by the difficulty that they give to `day`.
    pub(super) fn runs_on(
        &self,
        day: u64,
        mut phases: Range<u64>,
    ) -> impl Iterator<Item = (Range<u64>, usize)> {
        std::iter::from_fn(move || {
            let (first, entry) = (phases.start, (phases.start + day) % self.len());
            let (end, difficulty) = self.run_at(entry);
            phases.start = phases.end.min(first + (end - entry));
            (first < phases.end).then_some((first..phases.start, difficulty))
        })
    }

    /// The share of the rows that have this difficulty.
    pub(super) fn share_of(&self, difficulty: usize) -> f64 {
        let runs = self.runs_on(0, 0..self.len()).filter(|run| run.1 == difficulty);
        runs.map(|(entries, _)| entries.end - entries.start).sum::<u64>() as f64 / self.len() as f64
    }
}
