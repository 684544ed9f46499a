//! The order of a component's words, which decides the end words that share a search.
//!
//! A search visits a word once for each different layer in which its end words arrive there. Ends
//! that come by the same way can arrive together, so words are listed branch by branch of a
//! breadth-first tree.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::graph::{Adjacency, Component, Id, SpellingRank};

/// Within each run of this many ids, a component's words are sorted by their number of neighbours.
/// Loops over neighbours then repeat their length, which makes block search a third quicker. Longer
/// runs would scatter a block's end words over more branches of their tree.
const TILE: usize = 128;

/// The ids of a dictionary's words.
pub(crate) struct WordNumbering {
    pub(super) components: Vec<Component>,
    /// By id: the first id of the word's component, and the word's rank.
    pub(super) labels: Vec<Id>,
    pub(crate) ranks: Vec<SpellingRank>,
}

impl WordNumbering {
    pub(crate) fn new(by_rank: &Adjacency) -> Self {
        let words = by_rank.offsets.len() - 1;
        let (order, mut trees) = find_trees(by_rank);
        trees.sort_by_key(|tree| Reverse(tree.places.len()));

        let (mut ranks, mut labels) = (Vec::with_capacity(words), Vec::with_capacity(words));
        let mut components = Vec::with_capacity(trees.len());
        for Tree { places, depth } in trees {
            let (first, hops_bound) = (ranks.len(), u32::min(2 * depth, places.len() as u32 - 1));
            ranks.extend(&order[places]);
            labels.resize(ranks.len(), first as Id);
            components.push(Component { ids: first as Id..ranks.len() as Id, hops_bound });
        }
        let tiles = ranks.par_chunks_mut(TILE).zip(labels.par_chunks(TILE)).with_min_len(32);
        tiles.for_each(|(mut ranks, labels)| {
            for component in labels.chunk_by(|a, b| a == b) {
                let own = ranks.split_off_mut(..component.len()).unwrap_or_default();
                own.sort_by_cached_key(|&rank| by_rank.of(rank).len() as u32);
            }
        });
        ranks.extend((0..words as SpellingRank).filter(|&rank| by_rank.of(rank).is_empty()));
        labels.extend(labels.len() as Id..words as Id);
        Self { components, labels, ranks }
    }
}

/// The words of a component, as a range of the order.
struct Tree {
    places: Range<usize>,
    /// The hops from its root to its farthest word.
    depth: u32,
}

/// The linked words, a component at a time.
fn find_trees(links: &Adjacency) -> (Vec<SpellingRank>, Vec<Tree>) {
    let words = links.offsets.len() - 1;
    let (mut search, mut unlisted) = (TreeSearch::new(0..words as u32), Vec::new());
    let (mut order, mut trees) = (Vec::new(), Vec::new());
    for root in 0..words as SpellingRank {
        if search.is_seen[root as usize] || links.of(root).is_empty() {
            continue;
        }
        let (first, mut depth) = (order.len(), 0);
        search.run(links, root, |_, hops| depth = hops);
        unlisted.push(0);
        while let Some(place) = unlisted.pop() {
            order.push(search.queue[place as usize]);
            unlisted.extend(search.children_of(place));
        }
        trees.push(Tree { places: first..order.len(), depth });
    }
    (order, trees)
}

/// A breadth-first search that remembers which word found each other.
pub(super) struct TreeSearch {
    first: u32,
    is_seen: Vec<bool>,
    /// The words of the last search. The children of each are a run of later ones.
    queue: Vec<u32>,
    first_children: Vec<u32>,
}

impl TreeSearch {
    /// No link may lead out of `words`.
    pub(super) fn new(words: Range<u32>) -> Self {
        let (is_seen, queue) = (vec![false; words.len()], vec![0; words.len() + 1]);
        Self { first: words.start, is_seen, queue, first_children: Vec::new() }
    }

    /// Gives each word of a component that is yet unseen to `visit`, with its hops from `root`.
    pub(super) fn run(&mut self, links: &Adjacency, root: u32, mut visit: impl FnMut(u32, u32)) {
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
