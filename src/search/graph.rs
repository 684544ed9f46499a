//! Words as numbers and the links between them. Nothing here knows about text.
//!
//! A word has two numbers. Its *rank* is its place in spelling order. Its *id* makes each
//! component one range, largest first, with isolated words last.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::order::{Tree, find_trees};
use super::remoteness::remoteness_of;
use super::step_layout::StepRowLayout;

pub(crate) type Id = u32;
pub(crate) type SpellingRank = u32;

/// Within each run of this many ids, a component's words are sorted by their number of neighbours.
/// Loops over neighbours then repeat their length, which makes block search a third quicker. Longer
/// runs would scatter a block's end words over more branches of their [tree](super::order).
const TILE: usize = 128;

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
    pub(crate) fn new(by_rank: &Adjacency) -> Self {
        let words = by_rank.offsets.len() - 1;
        let (order, mut trees) = find_trees(by_rank);
        trees.sort_by_key(|tree| Reverse(tree.places.len()));

        let (mut ranks, mut labels) = (Vec::with_capacity(words), Vec::with_capacity(words));
        let mut components = Vec::with_capacity(trees.len());
        for Tree { places, depth } in trees {
            let (first, hops_bound) = (ranks.len(), u32::min(2 * depth, places.len() as u32 - 1));
            ranks.extend(&order[places]);
            let own = &mut ranks[first..];
            let (head, tiles) = own.split_at_mut(own.len().min(TILE - first % TILE));
            for tile in tiles.chunks_mut(TILE).chain([head]) {
                tile.sort_by_key(|&rank| by_rank.of(rank).len());
            }
            labels.resize(ranks.len(), first as Id);
            components.push(Component { ids: first as Id..ranks.len() as Id, hops_bound });
        }
        ranks.extend((0..words as SpellingRank).filter(|&rank| by_rank.of(rank).is_empty()));
        labels.extend(labels.len() as Id..words as Id);

        let mut ids = vec![0; words];
        for (id, &rank) in (0..).zip(&ranks) {
            ids[rank as usize] = id;
        }
        let mut offsets = Vec::with_capacity(words + 1);
        let mut targets = Vec::with_capacity(by_rank.targets.len() + LINKS_AHEAD);
        offsets.push(0);
        for &rank in &ranks[..order.len()] {
            let distinct = by_rank.of(rank).chunk_by(|a, b| a == b);
            targets.extend(distinct.map(|repeats| ids[repeats[0] as usize]));
            offsets.push(targets.len() as u32);
        }
        offsets.resize(words + 1, targets.len() as u32);
        targets.resize(targets.len() + LINKS_AHEAD, 0);
        let links = Adjacency { offsets, targets };
        let row_layouts = StepRowLayout::all_of(&links.offsets[..=order.len()]);
        let mut remoteness = measure_large(&links, &mut components);
        remoteness.resize(order.len(), 0);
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
        let first_unit = |word: Id| self.row_layouts[word as usize].first_unit;
        first_unit(words.start)..first_unit(words.end)
    }

    /// The size of a table of steps from these words.
    pub(crate) fn step_bytes(&self, words: &Range<Id>) -> usize {
        self.step_units(words).len() * size_of::<u64>()
    }

    /// Equal for two words exactly when a ladder joins them.
    #[inline]
    pub(crate) fn label(&self, word: Id) -> Id {
        self.labels[word as usize]
    }

    pub(super) fn remoteness(&self, words: Range<Id>) -> &[u8] {
        &self.remoteness[words.start as usize..words.end as usize]
    }

    /// The components that hold any of `words`.
    pub(crate) fn components_of(&self, words: &Range<Id>) -> &[Component] {
        let first = self.components.partition_point(|component| component.ids.end <= words.start);
        let last = self.components.partition_point(|component| component.ids.start < words.end);
        &self.components[first..last]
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
