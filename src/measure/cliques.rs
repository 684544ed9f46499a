//! The links among a word's neighbours, and among a component's words, from the index's cliques.
//!
//! The neighbours that change the same letter of a word are a clique, and so are its anagrams. So
//! most links need not be tried pair by pair. Homophones share their cliques but have no link.

use rayon::prelude::*;

use crate::index::{Index, Word};
use crate::search::DistanceTotals;
use crate::search::graph::{Adjacency, Component, Graph, Id};
use crate::search::multi_source::CliqueCover;
use crate::words::moves::Moves;
use crate::words::spelling::MAX_LETTERS;

/// A test for being a neighbour of `word`, to be put to words in spelling order.
fn is_neighbour_of(graph: &Graph, word: Id) -> impl FnMut(Id) -> bool {
    let mut neighbours = graph.neighbours(word).iter().copied().peekable();
    move |other| {
        while neighbours.next_if(|&next| graph.rank(next) < graph.rank(other)).is_some() {}
        neighbours.peek() == Some(&other)
    }
}

fn pairs(words: &[Id]) -> u64 {
    words.len() as u64 * (words.len() as u64).saturating_sub(1) / 2
}

/// The share of the pairs of a word's `neighbours`, in spelling order, that are one move apart.
pub(super) fn clustering(index: &Index, word: &Word, neighbours: &[Id]) -> f64 {
    let Some(symbols) = index.symbols(word).filter(|_| neighbours.len() > 1) else { return 0.0 };
    // By neighbour, the number of its clique from 1, or 0 for an insertion or a deletion.
    let (mut cliques, mut last, mut links) = (vec![0_u16; neighbours.len()], 0, 0);
    index.for_each_clique(&symbols, |members| {
        members.retain(|&member| index.symbols_of(member) != symbols);
        links += pairs(members) - homophone_pairs(index, members);
        last += u16::from(!members.is_empty());
        // Neighbours that change different letters are never one change apart.
        if index.moves != Moves::Change {
            let rank = |&word: &Id| index.graph.rank(word);
            let places =
                members.iter().flat_map(|it| neighbours.binary_search_by_key(&rank(it), rank));
            places.for_each(|place| cliques[place] = last);
        }
    });
    // Any other link is counted from the end with the lesser clique.
    for (&one, &clique) in neighbours.iter().zip(&cliques).filter(|_| index.moves != Moves::Change)
    {
        if clique == 0 || index.moves.reorders() && clique < last {
            let mut is_linked = is_neighbour_of(&index.graph, one);
            let is_later =
                |&(&other, &theirs): &(&Id, &u16)| theirs > clique || clique == 0 && other > one;
            let later = neighbours.iter().zip(&cliques).filter(is_later);
            links += later.filter(|&(&other, _)| is_linked(other)).count() as u64;
        }
    }
    links as f64 / pairs(neighbours) as f64
}

fn homophone_pairs(index: &Index, words: &mut [Id]) -> u64 {
    if !index.dictionary.has_sounds() {
        return 0;
    }
    words.sort_unstable_by_key(|&word| index.symbols_of(word));
    words.chunk_by(|&a, &b| index.symbols_of(a) == index.symbols_of(b)).map(pairs).sum()
}

/// Corrects a sweep over [`cliques_of`], which reaches a lone seed's homophones in one hop where a
/// ladder takes two. Several seeds are a word's neighbours, and so include their homophones.
pub(super) fn add_hop_to_homophones(index: &Index, seeds: &[Id], totals: &mut DistanceTotals) {
    if let &[seed] = seeds
        && let count @ 1.. = index.homophone_count(seed)
    {
        *totals = DistanceTotals { most: totals.most.max(2), total: totals.total + count as u64 };
    }
}

/// Has the index make its cliques for each length of `words`, all at once. Left until they are
/// needed, one thread would make each length's while the others waited for it.
pub(super) fn prepare_cliques(index: &Index, words: impl Iterator<Item = Id>) {
    let mut of_length = [None; MAX_LETTERS + 1];
    words.for_each(|word| of_length[index.length(word)] = Some(word));
    let firsts = of_length.par_iter().with_max_len(1).flatten();
    firsts.for_each(|&word| index.for_each_clique(index.symbols_of(word), |_| {}));
}

/// An insertion or a deletion is a clique of two.
pub(super) fn cliques_of(index: &Index, Component { ids, .. }: &Component) -> CliqueCover {
    // By size, so that a sweep's loops repeat their length.
    let add_word = |mut by_size: Vec<Vec<u32>>, word: Id| {
        let mut add_if_first = |members: &[Id]| {
            if members.len() > 1 && members.iter().all(|&member| word <= member) {
                by_size.resize_with(by_size.len().max(members.len() + 1), Vec::new);
                by_size[members.len()].extend(members.iter().map(|member| member - ids.start));
            }
        };
        index.for_each_clique(index.symbols_of(word), |members| add_if_first(members));
        let is_edit = |&&other: &&Id| index.length(other) != index.length(word);
        let edits = index.graph.neighbours(word).iter().filter(is_edit);
        edits.for_each(|&other| add_if_first(&[word, other]));
        by_size
    };
    let parts: Vec<_> = ids.clone().into_par_iter().fold(Vec::new, add_word).collect();
    let targets = Vec::with_capacity(parts.iter().flatten().map(Vec::len).sum());
    let mut members = Adjacency { offsets: vec![0], targets };
    for size in 2..parts.iter().map(Vec::len).max().unwrap_or(0) {
        for clique in parts.iter().filter_map(|it| it.get(size)).flat_map(|it| it.chunks(size)) {
            members.targets.extend(clique);
            members.offsets.push(members.targets.len() as u32);
        }
    }
    CliqueCover { first: ids.start, words: ids.len(), members }
}
