//! A bound on the hops between two words: each letter in which they differ takes a move, as long as
//! moves only change letters.

use super::{Index, LetterSignature, Word, cliques};
use crate::search::graph::{Component, Id};
use crate::search::guided::MOST_DETOURS;
use crate::words::moves::Moves;
use crate::words::spelling::MAX_LETTERS;

/// In a smaller component any search is quick.
const FEW_WORDS: usize = 1000;

impl LetterSignature {
    fn of(word: &str) -> Self {
        let mut signature = Self::default();
        let places = signature.0.iter_mut();
        match word.is_ascii() {
            true => places.zip(word.bytes()).for_each(|(place, byte)| *place = byte),
            false => places
                .zip(cliques::codes(word, &mut [0; MAX_LETTERS]))
                .for_each(|(place, &code)| *place = code as u8),
        }
        signature
    }

    #[inline]
    fn differences(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| u8::from(a != b)).sum::<u8>().into()
    }
}

impl Index {
    /// A lower bound on the hops from any word to the seeds of `end`. `None` unless all `starts`
    /// are in dense components, since elsewhere the bound is too loose to guide a search.
    pub(crate) fn hops_at_least(&self, starts: &[Id], end: &Word) -> Option<impl Fn(Id) -> u32> {
        let (signatures, is_dense) =
            (self.signatures.get_or_init(|| self.dense_signatures()), |&word| {
                self.graph.components_of(&(word..word + 1)).iter().any(|it| self.is_dense(it))
            });
        if signatures.is_empty() || !starts.iter().all(is_dense) {
            return None;
        }
        let (goal, last_move) = match end {
            Word::Listed(id) => (*signatures.get(*id as usize)?, 0),
            Word::Unlisted(text) => (LetterSignature::of(&self.dictionary.symbols_for(text)?), 1),
        };
        Some(move |word: Id| signatures[word as usize].differences(&goal).saturating_sub(last_move))
    }

    /// True for a large component whose ladders have hardly more hops than its words have letters.
    fn is_dense(&self, Component { ids, hops_bound }: &Component) -> bool {
        self.moves == Moves::Change
            && ids.len() >= FEW_WORDS
            && hops_bound / 2 <= self.length(ids.start) as u32 + MOST_DETOURS
    }

    /// By id, as far as the last dense component.
    fn dense_signatures(&self) -> Vec<LetterSignature> {
        let last = self.graph.components.iter().rfind(|it| self.is_dense(it));
        (0..last.map_or(0, |it| it.ids.end))
            .map(|word| LetterSignature::of(self.symbols_of(word)))
            .collect()
    }
}
