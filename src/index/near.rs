//! Finds the listed words that are one move from an unlisted one.

use super::Index;
use super::cliques::CliqueLookup;
use super::cliques::{self, CliqueKey};
use super::halves::HalfWordIndex;
use super::typed::is_short_and_normal;
use crate::base::text::PaddedStr;
use crate::search::graph::{Id, SpellingRank};
use crate::words::moves::GappedWord;
use crate::words::spelling::MAX_LETTERS;

impl Index {
    /// Prefetches what finding the neighbours of these words will read.
    #[inline]
    pub(crate) fn expect_unlisted<'a>(&'a self, typed: impl Iterator<Item = PaddedStr<'a>>) {
        if !self.dictionary.has_sounds() {
            let made = |word: PaddedStr| self.halves.get(word.len())?.get()?.as_ref();
            HalfWordIndex::prefetch(typed.filter_map(|word| Some((made(word)?, word))));
        }
    }

    /// Replaces `near` by the neighbours of an unlisted `word`, in no order.
    pub(super) fn find_neighbours(&self, word: &str, near: &mut Vec<Id>) {
        near.clear();
        let Some(word) = self.dictionary.symbols_for(word) else { return };
        match word.is_ascii() {
            true => self.add_neighbours(&word, word.as_bytes(), near),
            false => self.add_neighbours(&word, cliques::codes(&word, &mut [0; _]), near),
        }
        if self.dictionary.has_sounds() {
            near.retain(|&other| self.symbols_of(other) != word);
        }
    }

    /// The same for a word of a few small ASCII letters and digits, if that can be done quickly.
    #[inline(always)]
    pub(crate) fn find_short_neighbours(&self, typed: PaddedStr, near: &mut Vec<Id>) -> Option<()> {
        if self.dictionary.has_sounds() || !is_short_and_normal(typed) {
            return None;
        }
        let halves = self.halves(typed.len())?;
        near.clear();
        halves.add_neighbours(typed, near);
        if self.moves.reorders() || self.moves.changes_length() {
            self.add_anagrams_and_edits(typed.text(), typed.bytes(), near);
        }
        Some(())
    }

    /// Visits each clique, of changes or of anagrams, that a word with these `symbols` belongs in.
    /// Any listed words that have just these symbols are among the members of each.
    pub(crate) fn for_each_clique(&self, symbols: &str, mut visit: impl FnMut(&mut Vec<Id>)) {
        let (mut buffer, mut members, mut hash) = ([0; MAX_LETTERS], Vec::new(), 0);
        let codes = cliques::codes(symbols, &mut buffer);
        let anagrams = self.moves.reorders().then_some(CliqueKey::Unordered);
        for key in (0..codes.len()).map(CliqueKey::Gap).chain(anagrams) {
            members.clear();
            hash = key.hash(codes, hash);
            self.add_clique(symbols, codes.len(), key, hash, &mut members);
            visit(&mut members);
        }
    }

    /// The number of other listed words that sound the same as `word`.
    pub(crate) fn homophone_count(&self, word: Id) -> usize {
        let (symbols, mut set) = (self.symbols_of(word), Vec::new());
        if self.dictionary.has_sounds() {
            let hash = cliques::hash_of(symbols);
            self.add_clique(symbols, self.length(word), CliqueKey::Whole, hash, &mut set);
        }
        set.len().saturating_sub(1)
    }

    #[inline]
    fn halves(&self, length: usize) -> Option<&HalfWordIndex> {
        let word = |&rank: &SpellingRank| (self.dictionary.symbols(rank), self.graph.id(rank));
        let build = || HalfWordIndex::new(self.by_length[length].iter().map(word));
        self.halves.get(length)?.get_or_init(build).as_ref()
    }

    /// May add homophones of `word` too.
    fn add_neighbours<C: Copy + Into<u64>>(&self, word: &str, codes: &[C], near: &mut Vec<Id>) {
        if let Some(halves) = word.is_ascii().then(|| self.halves(codes.len())).flatten() {
            halves.add_neighbours(word.into(), near);
        } else {
            let mut hash = 0;
            for key in (0..codes.len()).map(CliqueKey::Gap) {
                hash = key.hash(codes, hash);
                self.add_clique(word, codes.len(), key, hash, near);
            }
        }
        self.add_anagrams_and_edits(word, codes, near);
    }

    fn add_anagrams_and_edits<C: Copy + Into<u64>>(
        &self,
        word: &str,
        codes: &[C],
        near: &mut Vec<Id>,
    ) {
        let (length, case) = (codes.len(), self.dictionary.symbol_case());
        if self.moves.reorders() {
            let key = CliqueKey::Unordered;
            self.add_clique(word, length, key, key.hash(codes, 0), near);
        }
        if !self.moves.changes_length() {
            return;
        }
        let (from, whole) = (near.len(), cliques::hash(codes));
        let longer = self.cliques(length + 1, CliqueKey::Gap(0));
        let shorter = self.cliques(length - 1, CliqueKey::Whole).first();
        let gapped = (0..length).scan(0, |hash, gap| {
            *hash = CliqueKey::Gap(gap).hash(codes, *hash);
            Some((shorter?, gap, *hash))
        });
        // Each search would wait for memory in turn.
        longer.iter().for_each(|longer| longer.places.prefetch(whole));
        gapped.clone().for_each(|(shorter, _, hash)| shorter.places.prefetch(hash));
        let leaves = |longer, gap, shorter| {
            GappedWord::at(longer, gap).matches(GappedWord::whole(shorter), case)
        };
        for (gap, longer) in longer.iter().enumerate() {
            longer.add(whole, near, |other| leaves(self.symbols_of(other), gap, word));
        }
        for (shorter, gap, hash) in gapped {
            shorter.add(hash, near, |other| leaves(word, gap, self.symbols_of(other)));
        }
        // A doubled letter can be inserted or dropped in two ways.
        if near.len() > from + 1 {
            near.sort_unstable();
            near.dedup();
        }
    }

    /// Appends the words that share `key` with `word`, for which it has this `hash`.
    #[inline]
    fn add_clique(&self, word: &str, length: usize, key: CliqueKey, hash: u64, near: &mut Vec<Id>) {
        let place = if let CliqueKey::Gap(gap) = key { gap } else { 0 };
        if let Some(cliques) = self.cliques(length, key).get(place) {
            let case = self.dictionary.symbol_case();
            cliques.add(hash, near, |other| key.is_shared(self.symbols_of(other), word, case));
        }
    }

    /// The table for `key` or, if that is a gap, those for all gaps. None if no word has this length.
    #[inline]
    fn cliques(&self, length: usize, key: CliqueKey) -> &[CliqueLookup] {
        let Some(ranks) = self.by_length.get(length).filter(|ranks| !ranks.is_empty()) else {
            return &[];
        };
        self.cliques[length].get(&self.dictionary, &self.graph, ranks, length, key)
    }
}
