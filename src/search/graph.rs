//! Words as numbers and the links between them. Nothing here knows about text.
//!
//! A word has two numbers. Its *rank* is its place in spelling order. Its *id* makes each
//! component one range, largest first, with isolated words last.

use std::ops::Range;

use rayon::prelude::*;

use super::order::WordNumbering;
use super::remoteness::remoteness_of;
use super::step_layout::{StepRowLayout, Unit, first_unit, lay_out_rows};

pub(crate) type Id = u32;
pub(crate) type SpellingRank = u32;

/// A component of no more words than this is searched so quickly that its ends start together.
const SMALL_COMPONENT: usize = 512;

/// How far ahead loops over links prefetch. The links are padded by as many.
const LINKS_AHEAD: usize = 32;

/// Each word's neighbours, end to end in one array (compressed sparse rows).
pub(crate) struct Adjacency {
    pub(crate) offsets: Vec<u32>,
    pub(crate) targets: Vec<u32>,
}

impl Adjacency {
    #[inline]
    pub(crate) fn of(&self, word: u32) -> &[u32] {
        let word = word as usize;
        &self.targets[self.offsets[word] as usize..self.offsets[word + 1] as usize]
    }
}

/// Two or more words that ladders join to each other and to no other word.
pub(crate) struct Component {
    pub(crate) ids: Range<Id>,
    /// No shortest ladder here has more hops, and no [arrival](super::layers) is later. At most twice
    /// the hops of the longest.
    pub(crate) hops_bound: u32,
}

impl Component {
    /// Its share of some `words`.
    pub(super) fn among(&self, words: &Range<Id>) -> Range<Id> {
        self.ids.start.max(words.start)..self.ids.end.min(words.end)
    }
}

pub(crate) struct Graph {
    /// By id, each list in spelling order.
    pub(crate) links: Adjacency,
    pub(crate) components: Vec<Component>,
    pub(super) row_layouts: Vec<StepRowLayout>,
    /// The first id of each word's component.
    labels: Vec<Id>,
    /// Each linked word's [remoteness](super::remoteness), or zero in a small component.
    remoteness: Vec<u8>,
    ranks: Vec<SpellingRank>,
    ids: Vec<Id>,
}

impl Graph {
    /// Renumbers `by_rank`, whose lists are sorted but may hold repeats.
    pub(crate) fn new(by_rank: &Adjacency, numbering: WordNumbering) -> Self {
        let WordNumbering { mut components, labels, ranks } = numbering;
        let words = ranks.len();
        let linked = components.last().map_or(0, |it| it.ids.end as usize);
        let mut ids = vec![0; words];
        for (id, &rank) in (0..).zip(&ranks) {
            ids[rank as usize] = id;
        }
        let mut offsets = Vec::with_capacity(words + 1);
        let mut targets = Vec::with_capacity(by_rank.targets.len() + LINKS_AHEAD);
        offsets.push(0);
        for &rank in &ranks[..linked] {
            let distinct = by_rank.of(rank).chunk_by(|a, b| a == b);
            targets.extend(distinct.map(|repeats| ids[repeats[0] as usize]));
            offsets.push(targets.len() as u32);
        }
        offsets.resize(words + 1, targets.len() as u32);
        targets.resize(targets.len() + LINKS_AHEAD, 0);
        let links = Adjacency { offsets, targets };
        let row_layouts = lay_out_rows(&links.offsets[..=linked]);
        let mut remoteness = measure_large(&links, &mut components);
        remoteness.resize(linked, 0);
        Self { links, row_layouts, components, labels, remoteness, ranks, ids }
    }

    pub(crate) fn len(&self) -> usize {
        self.ranks.len()
    }

    /// The ids below this have a neighbour.
    pub(crate) fn linked_words(&self) -> Id {
        self.components.last().map_or(0, |component| component.ids.end)
    }

    #[inline]
    pub(crate) fn neighbours(&self, word: Id) -> &[Id] {
        self.links.of(word)
    }

    /// The neighbours that a loop over all words will meet a little after this word's own.
    #[inline(always)]
    pub(super) fn links_ahead(&self, word: Id) -> &[Id] {
        &self.links.targets[self.links.offsets[word as usize] as usize + LINKS_AHEAD..]
    }

    /// The neighbour lists of a run of words, end to end.
    pub(crate) fn neighbours_of_all(&self, words: &Range<Id>) -> &[Id] {
        let offset = |word: Id| self.links.offsets[word as usize] as usize;
        &self.links.targets[offset(words.start)..offset(words.end)]
    }

    /// Where the rows of some linked words would lie in a table of steps that had every word's.
    pub(super) fn step_units(&self, words: &Range<Id>) -> Range<u32> {
        let unit_of = |word: Id| first_unit(self.row_layouts[word as usize]);
        unit_of(words.start)..unit_of(words.end)
    }

    /// The size of a table of steps from these words.
    pub(crate) fn step_bytes(&self, words: &Range<Id>) -> usize {
        self.step_units(words).len() * size_of::<Unit>()
    }

    /// Equal for two words exactly when a ladder joins them.
    #[inline]
    pub(crate) fn label(&self, word: Id) -> Id {
        self.labels[word as usize]
    }

    pub(super) fn remoteness(&self, word: Id) -> u8 {
        self.remoteness[word as usize]
    }

    /// The components that hold any of `words`.
    pub(crate) fn components_of(&self, words: &Range<Id>) -> &[Component] {
        let first = self.components.partition_point(|component| component.ids.end <= words.start);
        let last = self.components.partition_point(|component| component.ids.start < words.end);
        &self.components[first..last]
    }

    /// All the words of those components.
    pub(super) fn span_of(&self, words: &Range<Id>) -> Range<Id> {
        let components = self.components_of(words);
        components[0].ids.start..components[components.len() - 1].ids.end
    }

    #[inline]
    pub(crate) fn rank(&self, word: Id) -> SpellingRank {
        self.ranks[word as usize]
    }

    pub(crate) fn id(&self, rank: SpellingRank) -> Id {
        self.ids[rank as usize]
    }
}

/// The remoteness of the words of the large components, which it gives their `hops_bound`.
fn measure_large(links: &Adjacency, components: &mut [Component]) -> Vec<u8> {
    let large = components.partition_point(|it| it.ids.len() > SMALL_COMPONENT);
    let measure = |component: &mut Component| {
        let remoteness = remoteness_of(links, &component.ids);
        component.hops_bound = 2 * remoteness.iter().fold(0, |most, &it| it.max(most));
        remoteness.into_iter().map(|it| it.try_into().unwrap_or(u8::MAX))
    };
    components[..large].par_iter_mut().with_max_len(1).flat_map_iter(measure).collect()
}
