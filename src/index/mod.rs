//! The shared, read-only neighbour index: from text to ids, links and back.

mod cliques;
mod halves;
pub(crate) mod ladder_writer;
mod links;
pub(crate) mod lookup;
mod near;
pub(crate) mod packed_words;
mod signature;
mod symbols;
mod typed;

use std::sync::OnceLock;

use rayon::prelude::*;

use self::cliques::CliquesOfLength;
use self::halves::HalfWordIndex;
use self::links::DictionaryLinks;
use self::lookup::WordLookup;
use crate::base::error::{Error, ErrorKind, Result, excerpt};
use crate::base::message::message;
use crate::search::graph::{Graph, Id, SpellingRank, WordNumbering};
use crate::search::step_layout::StepRowLayout;
use crate::words::dictionary::Dictionary;
use crate::words::moves::Moves;
use crate::words::spelling::{MAX_LETTERS, letter_count};

/// Each link is stored from both ends, under 32-bit offsets.
const MAX_LINKS: u64 = 2_000_000_000;

/// An entry of [`WordTexts`] has 24 bits for its word's offset.
const MOST_TEXT_BYTES: usize = 1 << 24;

/// A word that was asked about, in its normal form.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Word {
    Listed(Id),
    Unlisted(String),
}

impl Word {
    pub(crate) fn is_listed(&self) -> bool {
        matches!(self, Self::Listed(_))
    }
}

/// A word's component and length, side by side so that one cache miss brings both.
#[derive(Clone, Copy, Default)]
pub(crate) struct ComponentAndLength(u32);

impl ComponentAndLength {
    #[inline]
    pub(crate) fn label(self) -> Id {
        self.0 >> 8
    }

    #[inline]
    pub(crate) fn length(self) -> usize {
        usize::from(self.0 as u8)
    }
}

/// The linked words as they are written, end to end in order of id.
struct WordTexts {
    text: Vec<u8>,
    /// By id: an offset above eight bits of size. The size is zero for a word that is left out,
    /// because it needs an escape, could start a formula or does not fit.
    entries: Vec<u32>,
}

/// A byte for each of a word's first letters. Letters that share one only loosen the bound.
#[derive(Clone, Copy, Default)]
struct LetterSignature([u8; 16]);

/// An index that is measured but not yet built, so that one that would not fit can be refused.
pub(crate) struct IndexPlan {
    dictionary: Dictionary,
    moves: Moves,
    /// By rank.
    lengths: Vec<u8>,
    by_length: Vec<Vec<SpellingRank>>,
    links: DictionaryLinks,
    link_count: u64,
}

impl IndexPlan {
    pub(crate) fn new(dictionary: Dictionary, moves: Moves) -> Self {
        let mut by_length = vec![Vec::new(); MAX_LETTERS + 1];
        let ranks = (0..dictionary.len() as SpellingRank).into_par_iter().with_min_len(4096);
        let lengths: Vec<u8> = match dictionary.are_symbols_ascii() {
            true => ranks.map(|rank| dictionary.symbols(rank).len() as u8).collect(),
            false => ranks.map(|rank| letter_count(dictionary.symbols(rank)) as u8).collect(),
        };
        (0..).zip(&lengths).for_each(|(rank, &length)| by_length[usize::from(length)].push(rank));
        let links = DictionaryLinks::find(&dictionary, &by_length, moves);
        Self { link_count: links.count(), dictionary, moves, lengths, by_length, links }
    }

    pub(crate) fn dictionary(&self) -> &Dictionary {
        &self.dictionary
    }

    /// The most that the index will hold, while it is built or with all its cliques.
    pub(crate) fn bytes(&self) -> u64 {
        const PER_WORD: usize = 52;
        const PER_LINK: u64 = 16;
        let letters: usize = self.by_length.iter().enumerate().map(|(n, of)| n * of.len()).sum();
        let text = self.dictionary.text().len();
        let short: usize = self.by_length[..=halves::MOST_LETTERS].iter().map(Vec::len).sum();
        let has_sounds = self.dictionary.has_sounds();
        let more_tables = usize::from(self.moves.reorders())
            + usize::from(self.moves.changes_length() || has_sounds);
        // Homophones are members of cliques even where they have no links.
        let entry = cliques::BYTES_PER_ENTRY + usize::from(has_sounds) * size_of::<Id>();
        let entries = letters + more_tables * self.dictionary.len();
        let for_unlisted = entry * entries + halves::BYTES_PER_WORD * short;
        let linked = (2 * self.link_count).min(self.dictionary.len() as u64);
        (text + text.min(MOST_TEXT_BYTES) + PER_WORD * self.dictionary.len() + for_unlisted) as u64
            + self.dictionary.sound_bytes() as u64
            + size_of::<StepRowLayout>() as u64 * linked
            + PER_LINK * self.link_count
    }

    pub(crate) fn check_link_count(&self) -> Result<()> {
        if self.link_count <= MAX_LINKS {
            return Ok(());
        }
        let message =
            format!("the dictionary has {} links; the limit is 2 billion", self.link_count);
        Err(self.blame_anagrams(Error::new(ErrorKind::Resources, message)))
    }

    /// Adds the likely cause to a refusal, if very many words share their letters.
    pub(crate) fn blame_anagrams(&self, refusal: Error) -> Error {
        const MANY: usize = 100;
        let Some((size @ MANY.., leader)) = self.links.most_anagrams() else { return refusal };
        let word = excerpt(self.dictionary.word(leader));
        refusal.advising(message!(
            "under ",
            ["moves", self.moves],
            " each pair of anagrams is a link, and \"{word}\" is one of {size}"
        ))
    }

    pub(crate) fn build(self) -> Index {
        let Self { dictionary, moves, lengths, by_length, links, .. } = self;
        let grouped = links.into_groups(&by_length, moves);
        let numbering = WordNumbering::new(&grouped);
        let ranks = numbering.ranks.clone();
        let (graph, lookup) = rayon::join(
            move || Graph::new(grouped.links, numbering),
            || WordLookup::new(&dictionary, &ranks),
        );
        let label = |(id, &rank): (Id, &SpellingRank)| {
            ComponentAndLength(graph.label(id) << 8 | u32::from(lengths[rank as usize]))
        };
        let labels = (0..).zip(&ranks).map(label).collect();
        let cliques = by_length.iter().map(|_| CliquesOfLength::default()).collect();
        Index {
            dictionary,
            moves,
            graph,
            lookup,
            labels,
            by_length,
            cliques,
            halves: Default::default(),
            rarities: OnceLock::new(),
            word_texts: Default::default(),
            signatures: OnceLock::new(),
        }
    }
}

pub(crate) struct Index {
    pub(crate) dictionary: Dictionary,
    pub(crate) moves: Moves,
    pub(crate) graph: Graph,
    lookup: WordLookup,
    labels: Vec<ComponentAndLength>,
    by_length: Vec<Vec<SpellingRank>>,
    /// By length, made when an unlisted word first needs them.
    cliques: Vec<CliquesOfLength>,
    halves: [OnceLock<Option<HalfWordIndex>>; halves::MOST_LETTERS + 1],
    rarities: OnceLock<Option<Vec<u8>>>,
    /// As they are, and in capitals.
    word_texts: [OnceLock<WordTexts>; 2],
    signatures: OnceLock<Vec<LetterSignature>>,
}

impl Index {
    pub(crate) fn spell(&self, word: Id) -> &str {
        self.dictionary.word(self.graph.rank(word))
    }

    /// The same with one wait for memory in place of three, for words that come in no order.
    #[inline]
    pub(crate) fn spell_from_key(&self, word: Id) -> &str {
        self.lookup.text(word).text()
    }

    pub(crate) fn text<'a>(&'a self, word: &'a Word) -> &'a str {
        match word {
            Word::Listed(id) => self.spell(*id),
            Word::Unlisted(text) => text,
        }
    }

    /// The number of letters, or of sounds.
    #[inline]
    pub(crate) fn length(&self, word: Id) -> usize {
        self.label_and_length(word).length()
    }

    #[inline]
    pub(crate) fn label_and_length(&self, word: Id) -> ComponentAndLength {
        self.labels[word as usize]
    }

    /// By id.
    #[inline]
    pub(crate) fn labels(&self) -> &[ComponentAndLength] {
        &self.labels
    }

    /// The *seeds* of a search from `word`, in spelling order: itself if it is listed, and otherwise
    /// its listed neighbours.
    pub(crate) fn seeds(&self, word: &Word) -> Vec<Id> {
        let mut seeds = Vec::new();
        self.find_seeds(word, &mut seeds);
        seeds.sort_unstable_by_key(|&seed| self.graph.rank(seed));
        seeds
    }

    /// The same in no order, in place of what `seeds` held.
    pub(crate) fn find_seeds(&self, word: &Word, seeds: &mut Vec<Id>) {
        match word {
            Word::Listed(id) => [*id][..].clone_into(seeds),
            Word::Unlisted(text) => self.find_neighbours(text, seeds),
        }
    }

    /// By id, if the dictionary has any.
    pub(crate) fn rarities(&self) -> Option<&[u8]> {
        let by_id = |by_rank: &[u8]| {
            (0..by_rank.len() as Id).map(|id| by_rank[self.graph.rank(id) as usize]).collect()
        };
        self.rarities.get_or_init(|| self.dictionary.rarities().map(by_id)).as_deref()
    }
}
