//! The vocabulary of questions and answers.

use std::fmt;

use num_bigint::BigUint;

use crate::base::named::named_enum;

named_enum! {
    /// What became of a pair. The first that applies is given.
    ///
    /// ```
    /// use wordladder::{Dictionary, Solver, Status};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
    /// assert_eq!(solver.solve("cat", "cats").status(), Status::LengthMismatch);
    /// assert_eq!(Status::LengthMismatch.name(), "length_mismatch");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub enum Status {
        /// The start or the end is missing or is not a word.
        Invalid = "invalid",
        /// The lengths differ, and moves never insert or delete.
        LengthMismatch = "length_mismatch",
        /// The start must be listed and is not, or it needs a pronunciation and has none.
        UnknownStart = "unknown_start",
        /// The same for the end.
        UnknownEnd = "unknown_end",
        /// There is no ladder.
        Unreachable = "unreachable",
        /// There is a ladder.
        Found = "found",
    }
}

named_enum! {
    /// Which endpoints must be in the dictionary. The words between always must.
    ///
    /// ```
    /// use wordladder::{Dictionary, Require, Solver, Status};
    ///
    /// let words = Dictionary::from_words(["cat", "mat"])?;
    /// let solver = Solver::builder().require(Require::End).build(words)?;
    /// assert_eq!(solver.solve("cat", "may").status(), Status::UnknownEnd);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    #[derive(Default)]
    pub enum Require {
        /// Neither.
        #[default]
        None = "none",
        /// The start.
        Start = "start",
        /// The end.
        End = "end",
        /// The start and the end.
        Both = "both",
    }
}

impl Require {
    pub(crate) fn start(self) -> bool {
        matches!(self, Self::Start | Self::Both)
    }

    pub(crate) fn end(self) -> bool {
        matches!(self, Self::End | Self::Both)
    }
}

named_enum! {
    /// How pairs in bulk are searched. The answers are the same with each.
    ///
    /// ```
    /// use wordladder::{Batch, Column, Dictionary, Input, Solver, Strategy};
    ///
    /// let solve = |strategy| {
    ///     let words = Dictionary::from_words(["cat", "mat", "may", "bay"])?;
    ///     let solver = Solver::builder().strategy(strategy).build(words)?;
    ///     let pairs = Input::new("pairs", std::io::Cursor::new("cat,bay\n".repeat(1000)));
    ///     let mut out = Vec::new();
    ///     Batch::new(&solver).columns([Column::Hops]).solve(pairs, &mut out)?;
    ///     Ok::<_, wordladder::Error>((out, format!("{solver:?}")))
    /// };
    /// for (strategy, makes_tables) in [(Strategy::Pair, false), (Strategy::Block, true)] {
    ///     let (out, solver) = solve(strategy)?;
    ///     assert!(out.ends_with(b"cat,bay,3\n"));
    ///     assert_eq!(!solver.contains("table_bytes: 0"), makes_tables);
    /// }
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    #[derive(Default)]
    pub enum Strategy {
        /// Whichever is cheaper for each block of end words.
        #[default]
        Auto = "auto",
        /// One search for each pair.
        Pair = "pair",
        /// One search for each block of 64 end words, wherever its table can be made.
        Block = "block",
    }
}

named_enum! {
    /// Which ladder is a pair's answer. Ties go to the first by spelling.
    ///
    /// ```
    /// use wordladder::{Dictionary, Prefer, Solver};
    ///
    /// let words = Dictionary::from_words(["bat", "rat", "ray"])?.with_rarities([9, 1, 2])?;
    /// let easy = Solver::builder().prefer(Prefer::Easy).build(words)?.solve("cat", "bay");
    /// assert_eq!(easy.ladder().unwrap(), ["cat", "rat", "ray", "bay"]);
    /// assert_eq!((easy.hops(), easy.rarity()), (Some(3), Some(3)));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    #[derive(Default)]
    pub enum Prefer {
        /// The fewest hops.
        #[default]
        Spelling = "spelling",
        /// The fewest hops, and then the least rarity.
        Common = "common",
        /// The least rarity, and then the fewest hops.
        Easy = "easy",
    }
}

named_enum! {
    /// Something to find out about each pair.
    ///
    /// ```
    /// use wordladder::Column;
    ///
    /// assert_eq!("count".parse::<Column>()?, Column::Count);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub enum Column {
        /// The [`Status`].
        Status = "status",
        /// The moves in the ladder.
        Hops = "hops",
        /// The words in the ladder.
        Length = "length",
        /// The number of shortest ladders.
        Count = "count",
        /// The ladder: the canonical one, unless another is [preferred](Prefer).
        Path = "path",
        /// The sum of the rarities of the words between the ladder's endpoints.
        Rarity = "rarity",
        /// The ladder as a list.
        Ladder = "ladder",
        /// Why a row of a table is invalid, such as `no_end` or `too_many_cells`.
        Reason = "reason",
    }
}

named_enum! {
    /// Why a row is [`Invalid`](Status::Invalid). The first that applies is given.
    pub(crate) enum Reason {
        /// It has more cells than the header.
        TooManyCells = "too_many_cells",
        /// The start is missing or blank.
        NoStart = "no_start",
        /// The same for the end.
        NoEnd = "no_end",
        /// The start is not a word.
        BadStart = "bad_start",
        /// The same for the end.
        BadEnd = "bad_end",
    }
}

/// An exact number of ladders, however large.
///
/// ```
/// use wordladder::{Dictionary, Solver};
///
/// let count = Solver::new(Dictionary::from_words(["ab", "ba"])?)?.solve("aa", "bb").count();
/// assert_eq!((count.to_u64(), count.to_string()), (Some(2), "2".to_owned()));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(CountValue);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum CountValue {
    Small(u64),
    Large(BigUint),
}

impl Count {
    /// The count, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match self.0 {
            CountValue::Small(count) => Some(count),
            CountValue::Large(_) => None,
        }
    }

    #[inline]
    pub(crate) fn small(count: u64) -> Self {
        Self(CountValue::Small(count))
    }

    pub(crate) fn new(count: &BigUint) -> Self {
        u64::try_from(count).map_or_else(|_| Self(CountValue::Large(count.clone())), Self::small)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            CountValue::Small(count) => count.fmt(f),
            CountValue::Large(count) => count.fmt(f),
        }
    }
}

/// What a run needs for each pair beyond its status and hops.
#[derive(Clone, Copy, Default)]
pub(crate) struct AnswerNeeds {
    pub(crate) ladder: bool,
    pub(crate) count: CountMode,
    /// Anything but spelling needs the `ladder`.
    pub(crate) prefer: Prefer,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum CountMode {
    #[default]
    No,
    /// Only whether the count is one. Any larger count may come out as two.
    Uniqueness,
    Exact,
}

impl AnswerNeeds {
    pub(crate) fn new(columns: &[Column], prefer: Prefer) -> Self {
        let has = |wanted: &[Column]| columns.iter().any(|column| wanted.contains(column));
        let count = if has(&[Column::Count]) { CountMode::Exact } else { CountMode::No };
        let ladder = has(&[Column::Path, Column::Rarity, Column::Ladder])
            || prefer == Prefer::Easy && has(&[Column::Hops, Column::Length]);
        Self { ladder, count, prefer: if ladder { prefer } else { Prefer::Spelling } }
    }
}
