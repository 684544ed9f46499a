//! The columns and readings that the settings of `check` and `words` choose among.

use crate::base::named::named_enum;

/// What the text to be graded is. See [`Solver::assess`](crate::Solver::assess).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnswerKind {
    /// A bare ladder or claim if it has the form of one, and otherwise a whole reply.
    #[default]
    Auto,
    /// A whole reply from a person or a language model, in which the final answer is sought.
    Reply,
    /// A whole reply in which only a marked place counts: an `<answer>` element, a `\boxed{}`, or a
    /// JSON member `ladder`, `path` or `answer`.
    Marked,
}

/// [`Reply`](Self::Reply) for true, and [`Auto`](Self::Auto) for false.
impl From<bool> for AnswerKind {
    fn from(is_reply: bool) -> Self {
        if is_reply { Self::Reply } else { Self::Auto }
    }
}

named_enum! {
    /// A column that [`Batch::check`](crate::Batch::check) can add. See there for an example.
    pub enum GradeColumn {
        /// The [`Verdict`](crate::Verdict).
        Verdict = "verdict",
        /// The position of the faulty word, from 1.
        At = "at",
        /// The hops of a sound ladder.
        Moves = "moves",
        /// The fewest hops possible.
        Best = "best",
        /// The faulty word.
        Word = "word",
        /// The ladder as it was understood.
        Read = "read",
        /// The fewest hops to the end from the last word before the first fault.
        Left = "left",
        /// A reward from 0 to 1. See [`Assessment::score`](crate::Assessment::score).
        Score = "score",
    }
}

named_enum! {
    /// Something to find out about each word, with [`Batch::words`](crate::Batch::words).
    ///
    /// ```
    /// use wordladder::WordColumn;
    ///
    /// assert_eq!("mean_hops".parse::<WordColumn>()?, WordColumn::MeanHops);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub enum WordColumn {
        /// The number of its letters, or of its sounds.
        Length = "length",
        /// Whether it is in the dictionary.
        Listed = "listed",
        /// A listed word's [rarity](crate::Dictionary::rarity).
        Rarity = "rarity",
        /// The number of listed words one move away: Coltheart's N.
        Neighbours = "neighbours",
        /// Those words, in order.
        NeighbourWords = "neighbour_words",
        /// The share of the pairs of its neighbours that are one move apart.
        Clustering = "clustering",
        /// The first word of a listed word's component.
        Component = "component",
        /// The number of other listed words that it has a ladder to.
        Reach = "reach",
        /// The most hops to any of those.
        Eccentricity = "eccentricity",
        /// The mean of the hops to those.
        MeanHops = "mean_hops",
        /// The hops of its ladder [`to`](crate::Batch::to) one word.
        Hops = "hops",
        /// The second word of that ladder.
        Next = "next",
        /// The mean Levenshtein distance to the 20 nearest listed words that differ from it.
        Old20 = "old20",
        /// Its count in the list that [rated](crate::Lists::rate) the words, or 0.
        Frequency = "frequency",
        /// The mean of its neighbours' counts.
        NeighbourFrequency = "neighbour_frequency",
        /// The number of its neighbours that have a greater count.
        CommonerNeighbours = "commoner_neighbours",
        /// Its [sounds](crate::Dictionary::sounds), with spaces between them.
        Sounds = "sounds",
    }
}
