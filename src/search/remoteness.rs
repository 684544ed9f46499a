//! How far each word lies from the rest of its component, which tells when its
//! [search should start](super::layers).
//!
//! It is the word's mean distance from a few *landmarks*, rounded up. So two words are no farther
//! apart than the sum of their remoteness.

use std::ops::Range;

use super::graph::{Adjacency, Id};
use super::order::TreeSearch;

/// Each costs a search, and thirty-two would save only a tenth more of the visits.
const LANDMARKS: usize = 4;

/// By place among a component's `words`.
pub(super) fn remoteness_of(links: &Adjacency, words: &Range<Id>) -> Vec<u32> {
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
