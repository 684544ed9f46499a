//! The order of a component's words, which decides the end words that share a search.
//!
//! A search visits a word once for each different layer in which its end words arrive there. Ends
//! that come by the same way can arrive together, so words are listed branch by branch of a
//! breadth-first tree.

use std::ops::Range;

use super::graph::{Adjacency, SpellingRank};

/// The words of a component, as a range of the order.
pub(super) struct Tree {
    pub(super) places: Range<usize>,
    /// The hops from its root to its farthest word.
    pub(super) depth: u32,
}

/// The linked words, a component at a time.
pub(super) fn find_trees(links: &Adjacency) -> (Vec<SpellingRank>, Vec<Tree>) {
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
