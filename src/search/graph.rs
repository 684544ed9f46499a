//! Words as numbers and the links between them. Nothing here knows about text.
//!
//! A word has two numbers. Its *rank* is its place in spelling order. Its *id* makes each
//! component one range, largest first, with isolated words last.
//!
//! The order within a component decides the end words that share a search. A search visits a word
//! once for each different layer in which its end words arrive there. Ends that come by the same way
//! can arrive together, so words are listed branch by branch of a breadth-first tree.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::step_layout::{StepRowLayout, Unit, first_unit, lay_out_rows};

pub(crate) type Id = u32;
pub(crate) type SpellingRank = u32;

/// A component of no more words than this is searched so quickly that its ends start together.
const SMALL_COMPONENT: usize = 512;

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

/// The links of words that have no ids yet. Here a word goes by its place in `ranks`.
pub(crate) struct GroupedLinks {
    /// Each list is sorted, but may hold repeats.
    pub(crate) links: Adjacency,
    /// Runs of places, each in spelling order. No link joins two, so threads can take one each.
    pub(crate) groups: Vec<Range<u32>>,
    pub(crate) ranks: Vec<SpellingRank>,
}

/// Where each number is in `order`, which has every one below its length.
pub(crate) fn places_in(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    (0..).zip(order).for_each(|(place, &number)| places[number as usize] = place);
    places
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
    /// Each linked word's [remoteness](super::graph), or zero in a small component.
    remoteness: Vec<u8>,
    ranks: Vec<SpellingRank>,
    ids: Vec<Id>,
}

impl Graph {
    pub(crate) fn new(grouped: Adjacency, numbering: WordNumbering) -> Self {
        let WordNumbering { mut components, labels, places, ranks } = numbering;
        let (words, ids) = (ranks.len(), places_in(&places));
        let linked = components.last().map_or(0, |it| it.ids.end as usize);
        let mut offsets = Vec::with_capacity(words + 1);
        let mut targets = Vec::with_capacity(grouped.targets.len());
        offsets.push(0);
        for &place in &places[..linked] {
            let distinct = grouped.of(place).chunk_by(|a, b| a == b);
            targets.extend(distinct.map(|repeats| ids[repeats[0] as usize]));
            offsets.push(targets.len() as u32);
        }
        drop(grouped);
        offsets.resize(words + 1, targets.len() as u32);
        let links = Adjacency { offsets, targets };
        let row_layouts = lay_out_rows(&links.offsets[..=linked]);
        let (mut remoteness, ids) =
            rayon::join(|| measure_large(&links, &mut components), || places_in(&ranks));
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

/// Within each run of this many ids, a larger component's words are sorted by their number of neighbours.
/// Loops over neighbours then repeat their length, which makes block search a third quicker. Longer
/// runs would scatter a block's end words over more branches of their tree.
const TILE: usize = 128;

/// The ids of a dictionary's words.
pub(crate) struct WordNumbering {
    components: Vec<Component>,
    /// By id: the first id of the word's component, its place among the [`GroupedLinks`], and its rank.
    labels: Vec<Id>,
    places: Vec<u32>,
    pub(crate) ranks: Vec<SpellingRank>,
}

impl WordNumbering {
    pub(crate) fn new(GroupedLinks { links, groups, ranks }: &GroupedLinks) -> Self {
        let forests = groups.par_iter().with_max_len(1).map(|group| Forest::of(links, group));
        let forests: Vec<Forest> = forests.collect();
        let mut trees = Vec::from_iter(forests.iter().flat_map(Forest::trees));
        trees.sort_by_key(|(words, _)| Reverse(words.len()));

        let words = ranks.len();
        let (mut places, mut labels) = (Vec::with_capacity(words), Vec::with_capacity(words));
        let mut components = Vec::with_capacity(trees.len());
        for (words, depth) in trees {
            let (first, hops_bound) = (places.len(), u32::min(2 * depth, words.len() as u32 - 1));
            places.extend(words);
            labels.resize(places.len(), first as Id);
            components.push(Component { ids: first as Id..places.len() as Id, hops_bound });
        }
        let sorted = components.iter().take_while(|it| it.ids.len() > TILE).last();
        let sorted = &mut places[..sorted.map_or(0, |it| it.ids.end as usize)];
        let tiles = sorted.par_chunks_mut(TILE).zip(labels.par_chunks(TILE)).with_min_len(32);
        tiles.for_each(|(mut places, labels)| {
            for component in labels.chunk_by(|a, b| a == b) {
                let own = places.split_off_mut(..component.len()).unwrap_or_default();
                own.sort_by_cached_key(|&place| links.of(place).len() as u32);
            }
        });
        places.extend(forests.iter().flat_map(|forest| &forest.isolated));
        labels.extend(labels.len() as Id..words as Id);
        let ranks = places.iter().map(|&place| ranks[place as usize]).collect();
        Self { components, labels, places, ranks }
    }
}

/// The words of a group, with a breadth-first tree for each component.
#[derive(Default)]
struct Forest {
    /// Tree by tree, and branch by branch.
    linked: Vec<u32>,
    /// Each tree's range of those, and the hops from its root to its farthest word.
    trees: Vec<(Range<usize>, u32)>,
    isolated: Vec<u32>,
}

impl Forest {
    fn of(links: &Adjacency, group: &Range<u32>) -> Self {
        let (mut forest, mut search) = (Self::default(), TreeSearch::new(group.clone()));
        let mut unlisted = Vec::new();
        for root in group.clone() {
            if links.of(root).is_empty() {
                forest.isolated.push(root);
            } else if !search.is_seen[(root - group.start) as usize] {
                let (first, mut depth) = (forest.linked.len(), 0);
                search.run(links, root, |_, hops| depth = hops);
                unlisted.push(0);
                while let Some(place) = unlisted.pop() {
                    forest.linked.push(search.queue[place as usize]);
                    unlisted.extend(search.children_of(place));
                }
                forest.trees.push((first..forest.linked.len(), depth));
            }
        }
        forest
    }

    fn trees(&self) -> impl Iterator<Item = (&[u32], u32)> {
        self.trees.iter().map(|(words, depth)| (&self.linked[words.clone()], *depth))
    }
}

/// A breadth-first search that remembers which word found each other.
struct TreeSearch {
    first: u32,
    is_seen: Vec<bool>,
    /// The words of the last search. The children of each are a run of later ones.
    queue: Vec<u32>,
    first_children: Vec<u32>,
}

impl TreeSearch {
    /// No link may lead out of `words`.
    fn new(words: Range<u32>) -> Self {
        let (is_seen, queue) = (vec![false; words.len()], vec![0; words.len() + 1]);
        Self { first: words.start, is_seen, queue, first_children: Vec::new() }
    }

    /// Gives each word of a component that is yet unseen to `visit`, with its hops from `root`.
    fn run(&mut self, links: &Adjacency, root: u32, mut visit: impl FnMut(u32, u32)) {
        let (first, is_seen, queue) = (self.first, &mut self.is_seen[..], &mut self.queue[..]);
        self.first_children.clear();
        (queue[0], is_seen[(root - first) as usize]) = (root, true);
        let (mut done, mut queued, mut layer_end, mut hops) = (0, 1, 1, 0);
        while done < queued {
            if done == layer_end {
                (layer_end, hops) = (queued, hops + 1);
            }
            visit(queue[done], hops);
            self.first_children.push(queued as u32);
            for &next in links.of(queue[done]) {
                // A word that was seen is overwritten by the next, without a branch.
                queue[queued] = next;
                queued +=
                    usize::from(!std::mem::replace(&mut is_seen[(next - first) as usize], true));
            }
            done += 1;
        }
        self.first_children.push(queued as u32);
    }

    fn children_of(&self, place: u32) -> Range<u32> {
        self.first_children[place as usize]..self.first_children[place as usize + 1]
    }
}

/// Each costs a search, and thirty-two would save only a tenth more of the visits.
const LANDMARKS: usize = 4;

/// How far each of a component's `words` lies from the rest, which tells when its
/// [search should start](super::layers). It is the word's mean distance from a few *landmarks*, rounded
/// up, so two words are no farther apart than the sum of their remoteness.
fn remoteness_of(links: &Adjacency, words: &Range<Id>) -> Vec<u32> {
    let mut totals = vec![0; words.len()];
    // Ids follow the branches of a tree, so these are spread over the component.
    for part in 0..LANDMARKS {
        let [from, to] =
            [part, part + 1].map(|it| words.start + (it * words.len() / LANDMARKS) as Id);
        let hub = (from..to).max_by_key(|&word| links.of(word).len()).unwrap_or(from);
        let add = |word: Id, hops| totals[(word - words.start) as usize] += hops;
        TreeSearch::new(words.clone()).run(links, hub, add);
    }
    totals.into_iter().map(|total: u32| total.div_ceil(LANDMARKS as u32)).collect()
}
