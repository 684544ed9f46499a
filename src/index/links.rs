//! Finds every link in a dictionary.
//!
//! Links are first held as cliques, in space linear in the dictionary, so that their number is
//! known before memory is spent on them.

use std::ops::Range;

use rayon::prelude::*;

use super::cliques::{self, CliqueKey, LeaderTableBuilder};
use crate::search::graph::{Adjacency, GroupedLinks, SpellingRank, places_in};
use crate::words::dictionary::Dictionary;
use crate::words::moves::{GappedWord, Moves};

/// A table this sparse is seldom probed twice, and one is reused for every key.
const SLOTS_PER_WORD: usize = 6;

/// The cliques of one length and key, as `(leader, other word)`.
struct CliqueLinks {
    key: CliqueKey,
    /// Words of the leader's length, sorted.
    followers: Vec<(SpellingRank, SpellingRank)>,
    /// Words one letter shorter, which link to the whole clique.
    shorter: Vec<(SpellingRank, SpellingRank)>,
}

impl CliqueLinks {
    /// `leader` and its followers.
    fn members(&self, leader: SpellingRank) -> impl Iterator<Item = SpellingRank> {
        let rest = &self.followers[self.followers.partition_point(|pair| pair.0 < leader)..];
        let followers = rest.iter().take_while(move |pair| pair.0 == leader).map(|pair| pair.1);
        std::iter::once(leader).chain(followers)
    }

    fn each_clique(&self) -> impl Iterator<Item = &[(SpellingRank, SpellingRank)]> {
        self.followers.chunk_by(|a, b| a.0 == b.0)
    }

    /// Each word stands for `size` words, which have no links among themselves.
    fn count(&self, size: impl Fn(SpellingRank) -> u64) -> u64 {
        let within = self.each_clique().map(|clique| {
            let add = |(words, links), pair: &(_, _)| {
                (words + size(pair.1), links + words * size(pair.1))
            };
            clique.iter().fold((size(clique[0].0), 0), add).1
        });
        let edits = |&(leader, word): &_| size(word) * self.members(leader).map(&size).sum::<u64>();
        within.chain(self.shorter.iter().map(edits)).sum()
    }

    fn for_each_link(&self, mut link: impl FnMut(SpellingRank, SpellingRank)) {
        for clique in self.each_clique() {
            for (at, &(leader, word)) in clique.iter().enumerate() {
                link(leader, word);
                clique[..at].iter().for_each(|earlier| link(earlier.1, word));
            }
        }
        for &(leader, word) in &self.shorter {
            self.members(leader).for_each(|member| link(member, word));
        }
    }
}

pub(super) struct DictionaryLinks {
    /// By length, among the first words of the sets of `homophones`.
    cliques: Vec<Vec<CliqueLinks>>,
    homophones: Homophones,
}

impl DictionaryLinks {
    pub(super) fn find(words: &Dictionary, by_length: &[Vec<SpellingRank>], moves: Moves) -> Self {
        let homophones = Homophones::of(words);
        let lengths = (0..by_length.len()).into_par_iter().with_max_len(1);
        let cliques = lengths.map(|length| {
            let shorter = by_length[..length].last().filter(|_| moves.changes_length());
            let shorter = shorter.map_or(&[][..], Vec::as_slice);
            let ranks = [&by_length[length], shorter].map(|ranks| homophones.firsts(ranks));
            cliques_of_length(words, length, ranks, moves)
        });
        Self { cliques: cliques.collect(), homophones }
    }

    /// An upper bound: dropping either of a doubled letter counts twice.
    pub(super) fn count(&self) -> u64 {
        let size = |word| self.homophones.set_of(&word).len() as u64;
        self.cliques.iter().flatten().map(|cliques| cliques.count(size)).sum()
    }

    /// The size and the leader of the largest clique of anagrams.
    pub(super) fn most_anagrams(&self) -> Option<(usize, SpellingRank)> {
        let anagrams =
            self.cliques.iter().flatten().filter(|it| matches!(it.key, CliqueKey::Unordered));
        anagrams.flat_map(CliqueLinks::each_clique).map(|it| (it.len() + 1, it[0].0)).max()
    }

    /// Each length is a group, unless the moves join them all.
    pub(super) fn into_groups(self, by_length: &[Vec<SpellingRank>], moves: Moves) -> GroupedLinks {
        let lengths = if moves.changes_length() { by_length.len() } else { 1 };
        let (mut ranks, mut groups) = (Vec::new(), Vec::new());
        for lists in by_length.chunks(lengths) {
            let first = ranks.len();
            lists.iter().for_each(|list| ranks.extend(list));
            ranks[first..].sort();
            groups.push(first as u32..ranks.len() as u32);
        }
        let places = places_in(&ranks);
        let each = groups.par_iter().zip(self.cliques.par_chunks(lengths)).with_max_len(1);
        let each = each.map(|(group, cliques)| self.adjacency(cliques, group, &places));
        let each: Vec<Adjacency> = each.collect();
        drop(self);
        let mut links = Adjacency { offsets: vec![0], targets: Vec::new() };
        links.targets.reserve_exact(each.iter().map(|it| it.targets.len()).sum());
        for Adjacency { offsets, targets } in each {
            links.offsets.extend(offsets[1..].iter().map(|it| it + links.targets.len() as u32));
            links.targets.extend(targets);
        }
        GroupedLinks { links, groups, ranks }
    }

    /// The neighbours of a `group`'s words, as `places`.
    fn adjacency(
        &self,
        cliques: &[Vec<CliqueLinks>],
        group: &Range<u32>,
        places: &[u32],
    ) -> Adjacency {
        let own = |place: u32| (place - group.start) as usize;
        let mut offsets = vec![0; group.len() + 1];
        self.for_each_link(cliques, places, |from, _| offsets[own(from)] += 1);
        let mut total = 0;
        for offset in &mut offsets {
            total += *offset;
            *offset = total;
        }
        // Filling each list from its end leaves its offset at its start.
        let mut targets = vec![0; total as usize];
        self.for_each_link(cliques, places, |from, to| {
            offsets[own(from)] -= 1;
            targets[offsets[own(from)] as usize] = to;
        });
        sort_lists(&offsets, &mut targets);
        Adjacency { offsets, targets }
    }

    /// Gives each link from both its ends.
    fn for_each_link(
        &self,
        cliques: &[Vec<CliqueLinks>],
        places: &[u32],
        mut link: impl FnMut(u32, u32),
    ) {
        for cliques in cliques.iter().flatten() {
            cliques.for_each_link(|a, b| {
                for &a in self.homophones.set_of(&a) {
                    for &b in self.homophones.set_of(&b) {
                        link(places[a as usize], places[b as usize]);
                        link(places[b as usize], places[a as usize]);
                    }
                }
            });
        }
    }
}

fn cliques_of_length(
    words: &Dictionary,
    length: usize,
    [ranks, shorter_ranks]: [Vec<SpellingRank>; 2],
    moves: Moves,
) -> Vec<CliqueLinks> {
    if ranks.is_empty() {
        return Vec::new();
    }
    let hash_of = |&rank: &SpellingRank| cliques::hash_of(words.symbols(rank));
    let shorter_hashes: Vec<u64> = shorter_ranks.iter().map(hash_of).collect();
    let mut builder = LeaderTableBuilder::new(words, &ranks, length, SLOTS_PER_WORD);
    let cliques_by = |key| {
        let (mut followers, mut shorter) = (Vec::new(), Vec::new());
        let table = builder
            .table(key, Some(&shorter_hashes), |leader, word| followers.push((leader, word)));
        followers.sort_unstable();
        if let CliqueKey::Gap(gap) = key {
            for (&rank, &hash) in shorter_ranks.iter().zip(&shorter_hashes) {
                let fits = |leader| {
                    let whole = GappedWord::whole(words.symbols(rank));
                    GappedWord::at(words.symbols(leader), gap).matches(whole, words.symbol_case())
                };
                shorter.extend(table.find(hash, fits).map(|leader| (leader, rank)));
            }
        }
        CliqueLinks { key, followers, shorter }
    };
    let anagrams = moves.reorders().then_some(CliqueKey::Unordered);
    (0..length).map(CliqueKey::Gap).chain(anagrams).map(cliques_by).collect()
}

/// Sorts each list of `targets`, which starts at `offsets[0]`.
fn sort_lists(offsets: &[u32], targets: &mut [u32]) {
    const LISTS_PER_TASK: usize = 8192;
    let within = |offset: u32| (offset - offsets[0]) as usize;
    if offsets.len() <= LISTS_PER_TASK {
        let lists = offsets.windows(2);
        return lists.for_each(|list| targets[within(list[0])..within(list[1])].sort_unstable());
    }
    let middle = offsets.len() / 2;
    let (left, right) = targets.split_at_mut(within(offsets[middle]));
    rayon::join(|| sort_lists(&offsets[..=middle], left), || sort_lists(&offsets[middle..], right));
}

/// The words that sound the same. They have the same neighbours and no link to each other, so links
/// are found for the first of each set only, and then copied to the rest.
///
/// Empty for a dictionary without sounds, in which each word is alone in its set.
#[derive(Default)]
pub(super) struct Homophones {
    /// Set by set, each in spelling order.
    words: Vec<SpellingRank>,
    /// By rank, where the word's set lies.
    sets: Vec<Range<u32>>,
}

impl Homophones {
    pub(super) fn of(dictionary: &Dictionary) -> Self {
        if !dictionary.has_sounds() {
            return Self::default();
        }
        let mut words: Vec<SpellingRank> = (0..dictionary.len() as SpellingRank).collect();
        words.par_sort_unstable_by_key(|&rank| (dictionary.symbols(rank), rank));
        let (mut sets, mut start) = (vec![0..0; words.len()], 0);
        for set in words.chunk_by(|&a, &b| dictionary.symbols(a) == dictionary.symbols(b)) {
            let end = start + set.len() as u32;
            set.iter().for_each(|&rank| sets[rank as usize] = start..end);
            start = end;
        }
        Self { words, sets }
    }

    /// `word` and its homophones.
    #[inline]
    pub(super) fn set_of<'a>(&'a self, word: &'a SpellingRank) -> &'a [SpellingRank] {
        match self.sets.get(*word as usize) {
            Some(set) => &self.words[set.start as usize..set.end as usize],
            None => std::slice::from_ref(word),
        }
    }

    /// The `words` that are the first of their set.
    pub(super) fn firsts(&self, words: &[SpellingRank]) -> Vec<SpellingRank> {
        words.iter().copied().filter(|word| self.set_of(word)[0] == *word).collect()
    }
}
