//! Groups the words of one length that are all one move apart, without trying an alphabet.
//!
//! Leave out the letter at one position of every word. Words with the same remainder are all one
//! change apart: a clique. Words with the same letters in any order are a clique too. A
//! [`LeaderTable`] maps what a clique's words share to its first word, the *leader*. A word one
//! letter shorter that equals a remainder is one edit from that clique.
//!
//! A remainder's hash is the sum of each letter times a weight for its place, so moving the gap
//! along by one letter changes one term. Every match is then confirmed on the text.
//!
//! Here a word stands for its [symbols](super::symbols), so its letters may be sounds.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::base::mix::mix;
use crate::base::prefetch::prefetch;
use crate::search::graph::{Graph, Id, SpellingRank};
use crate::words::case::{Case, plain_sigma};
use crate::words::dictionary::Dictionary;
use crate::words::moves::{GappedWord, are_anagrams};
use crate::words::spelling::{MAX_LETTERS, has_a_letter_each, letters};

const TAG_BITS: u32 = 7;
const TAG: u32 = (1 << TAG_BITS) - 1;

const WEIGHTS: [u64; MAX_LETTERS] = {
    let mut weights = [0; MAX_LETTERS];
    let mut place = 0;
    while place < MAX_LETTERS {
        weights[place] = mix(place as u64 + 1) | 1;
        place += 1;
    }
    weights
};

/// A number for each letter of a normal `word`. Equal letters get equal numbers.
#[inline]
pub(super) fn codes<'a>(word: &str, buffer: &'a mut [u32; MAX_LETTERS]) -> &'a [u32] {
    if has_a_letter_each(word) {
        let codes = buffer.iter_mut().zip(word.chars());
        let length = codes.map(|(code, character)| *code = plain_sigma(character).into()).count();
        return &buffer[..length];
    }
    let length = buffer.iter_mut().zip(letters(word)).map(|(code, letter)| {
        let mut points = letter.chars().map(|character| u32::from(plain_sigma(character)));
        let first = points.next().unwrap_or_default();
        *code =
            points.fold(first, |code, point| FixedState::default().hash_one((code, point)) as u32);
    });
    let length = length.count();
    &buffer[..length]
}

#[inline]
pub(super) fn hash<C: Copy + Into<u64>>(codes: &[C]) -> u64 {
    let terms = codes.iter().zip(&WEIGHTS).map(|(&code, weight)| weight.wrapping_mul(code.into()));
    terms.fold(0, u64::wrapping_add)
}

pub(super) fn hash_of(word: &str) -> u64 {
    if word.is_ascii() { hash(word.as_bytes()) } else { hash(codes(word, &mut [0; MAX_LETTERS])) }
}

/// What the words of a clique share.
#[derive(Clone, Copy)]
pub(super) enum CliqueKey {
    /// All letters but the one at this place.
    Gap(usize),
    /// The letters, in any order.
    Unordered,
    /// The letters, in order. Only homophones share those.
    Whole,
}

impl CliqueKey {
    /// Any gap but the first needs the hash for the gap before it, as `previous`.
    #[inline]
    pub(super) fn hash<C: Copy + Into<u64>>(self, codes: &[C], previous: u64) -> u64 {
        match self {
            Self::Gap(0) => hash(&codes[1..]),
            Self::Gap(gap) => {
                let change = codes[gap - 1].into().wrapping_sub(codes[gap].into());
                previous.wrapping_add(change.wrapping_mul(WEIGHTS[gap - 1]))
            }
            Self::Unordered => codes.iter().map(|&it| mix(it.into())).fold(0, u64::wrapping_add),
            Self::Whole => hash(codes),
        }
    }

    #[inline]
    pub(super) fn is_shared(self, a: &str, b: &str, case: Case) -> bool {
        match self {
            Self::Gap(gap) => GappedWord::at(a, gap).matches(GappedWord::at(b, gap), case),
            Self::Unordered => are_anagrams(a, b, case),
            Self::Whole => a == b,
        }
    }
}

/// The leaders of one length and key, by open addressing.
pub(super) struct LeaderTable {
    /// A leader's rank plus one, above [`TAG_BITS`] of its hash. Zero is empty.
    slots: Vec<u32>,
}

impl LeaderTable {
    /// The first leader with this hash that `fits`.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: u64,
        fits: impl Fn(SpellingRank) -> bool,
    ) -> Option<SpellingRank> {
        self.probe(hash, fits).ok()
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        prefetch(&self.slots, spread(hash, self.slots.len()).0);
    }

    /// A copy that holds `number(leader)` in place of each leader. Numbers must be below 2²⁵ - 1.
    fn map(&self, number: impl Fn(SpellingRank) -> u32) -> Self {
        let slot = |&slot: &u32| {
            if slot == 0 {
                0
            } else {
                (number((slot >> TAG_BITS) - 1) + 1) << TAG_BITS | slot & TAG
            }
        };
        Self { slots: self.slots.iter().map(slot).collect() }
    }

    /// The leader, or else the free slot and the tag for a new one.
    #[inline(always)]
    fn probe(
        &self,
        hash: u64,
        fits: impl Fn(SpellingRank) -> bool,
    ) -> Result<SpellingRank, (usize, u32)> {
        let (mut at, tag) = spread(hash, self.slots.len());
        while self.slots[at] != 0 {
            let leader = (self.slots[at] >> TAG_BITS) - 1;
            if self.slots[at] & TAG == tag && fits(leader) {
                return Ok(leader);
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        Err((at, tag))
    }
}

/// A place below `size` for a hash, and a tag that does not depend on that place.
#[inline]
fn spread(hash: u64, size: usize) -> (usize, u32) {
    let hash = (hash ^ hash >> 32).wrapping_mul(WEIGHTS[0]);
    ((((hash >> 32) * size as u64) >> 32) as usize, (hash >> 24) as u32 & TAG)
}

/// Makes the tables of one word length, a key at a time.
pub(super) struct LeaderTableBuilder<'a> {
    words: &'a Dictionary,
    ranks: &'a [SpellingRank],
    length: usize,
    codes: Vec<u32>,
    hashes: Vec<u64>,
    slots_per_word: usize,
    /// The places in `ranks` of the words that go into the table.
    entered: Vec<u32>,
    /// By hash: a bit for having been seen once, and one for twice.
    seen: Vec<[u64; 2]>,
    table: LeaderTable,
}

impl<'a> LeaderTableBuilder<'a> {
    pub(super) fn new(
        words: &'a Dictionary,
        ranks: &'a [SpellingRank],
        length: usize,
        slots_per_word: usize,
    ) -> Self {
        let (mut codes, mut buffer) = (Vec::with_capacity(ranks.len() * length), [0; MAX_LETTERS]);
        for word in ranks.iter().map(|&rank| words.symbols(rank)) {
            match word.is_ascii() {
                true => codes.extend(word.bytes().map(u32::from)),
                false => codes.extend(self::codes(word, &mut buffer)),
            }
        }
        let (hashes, table) = (vec![0; ranks.len()], LeaderTable { slots: Vec::new() });
        let (entered, seen) = (Vec::from_iter(0..ranks.len() as u32), Vec::new());
        Self { words, ranks, length, codes, hashes, slots_per_word, entered, seen, table }
    }

    /// Calls `follows(leader, word)` for each word that joins an earlier one's clique. Gaps must be
    /// asked for in order, from the first. If only some hashes will be `sought`, other words that
    /// are alone in their cliques may be left out.
    pub(super) fn table(
        &mut self,
        key: CliqueKey,
        sought: Option<&[u64]>,
        mut follows: impl FnMut(SpellingRank, SpellingRank),
    ) -> &LeaderTable {
        let spellings = self.hashes.iter_mut().zip(self.codes.chunks_exact(self.length));
        spellings.for_each(|(hash, codes)| *hash = key.hash(codes, *hash));
        sought.inspect(|sought| self.leave_out_lone_words(sought));
        let (words, case, table) = (self.words, self.words.symbol_case(), &mut self.table);
        table.slots.clear();
        table.slots.resize(self.entered.len() * self.slots_per_word + 1, 0);
        for &place in &self.entered {
            let (rank, hash) = (self.ranks[place as usize], self.hashes[place as usize]);
            let fits = |leader| key.is_shared(words.symbols(leader), words.symbols(rank), case);
            match table.probe(hash, fits) {
                Ok(leader) => follows(leader, rank),
                Err((at, tag)) => table.slots[at] = (rank + 1) << TAG_BITS | tag,
            }
        }
        table
    }

    /// Most words are alone, and this tells so without a branch, several times as fast as a probe.
    fn leave_out_lone_words(&mut self, sought: &[u64]) {
        const BITS_PER_HASH: usize = 32;
        let size = ((self.hashes.len() + sought.len()) * BITS_PER_HASH).div_ceil(64);
        self.seen.clear();
        self.seen.resize(size, [0; 2]);
        for &hash in self.hashes.iter().chain(sought) {
            let (at, bit) = spread(hash, size);
            let [once, twice] = &mut self.seen[at];
            (*once, *twice) = (*once | 1 << (bit % 64), *twice | *once & 1 << (bit % 64));
        }
        self.entered.resize(self.hashes.len(), 0);
        let mut kept = 0;
        for (place, &hash) in (0..).zip(&self.hashes) {
            let (at, bit) = spread(hash, size);
            self.entered[kept] = place;
            kept += (self.seen[at][1] >> (bit % 64) & 1) as usize;
        }
        self.entered.truncate(kept);
    }
}

const SLOTS_PER_WORD: usize = 2;
/// What one table takes for each of its words. There is a table for each letter of a word, and up
/// to two more. The members of cliques take less than building their links did.
pub(super) const BYTES_PER_ENTRY: usize = SLOTS_PER_WORD * size_of::<u32>();
/// No id is this large.
const FIRST_PLACE: u32 = 1 << 24;
/// Marks a clique's last member.
const LAST: u32 = 1 << 31;

/// The members of one length's cliques, by what they share. Each kind is made when an unlisted word
/// first needs it.
#[derive(Default)]
pub(super) struct CliquesOfLength {
    by_gap: OnceLock<Vec<CliqueLookup>>,
    unordered: OnceLock<Vec<CliqueLookup>>,
    whole: OnceLock<Vec<CliqueLookup>>,
}

impl CliquesOfLength {
    /// The table for `key` or, if that is a gap, those for all gaps. `ranks` have this `length`.
    #[inline]
    pub(super) fn get(
        &self,
        words: &Dictionary,
        graph: &Graph,
        ranks: &[SpellingRank],
        length: usize,
        key: CliqueKey,
    ) -> &[CliqueLookup] {
        let tables = match key {
            CliqueKey::Gap(_) => &self.by_gap,
            CliqueKey::Unordered => &self.unordered,
            CliqueKey::Whole => &self.whole,
        };
        // No rayon work in here: a thread that steals another row meanwhile would wait on itself.
        tables.get_or_init(|| {
            let mut builder = LeaderTableBuilder::new(words, ranks, length, SLOTS_PER_WORD);
            let mut lookup = |key| CliqueLookup::new(graph, &mut builder, key);
            match key {
                CliqueKey::Gap(_) => (0..length).map(CliqueKey::Gap).map(lookup).collect(),
                _ => vec![lookup(key)],
            }
        })
    }
}

/// The cliques of one length and key.
pub(super) struct CliqueLookup {
    /// Holds the id of a word that is alone in its clique. For a larger clique it holds
    /// [`FIRST_PLACE`] plus the clique's place in `members`.
    pub(super) places: LeaderTable,
    members: Vec<Id>,
}

impl CliqueLookup {
    fn new(graph: &Graph, builder: &mut LeaderTableBuilder, key: CliqueKey) -> Self {
        let mut followers: Vec<(SpellingRank, SpellingRank)> = Vec::new();
        let table = builder.table(key, None, |leader, word| followers.push((leader, word)));
        followers.sort_unstable();
        let (mut members, mut starts) = (Vec::new(), HashMap::default());
        for clique in followers.chunk_by(|a, b| a.0 == b.0) {
            starts.insert(clique[0].0, FIRST_PLACE + members.len() as u32);
            members.extend(clique.iter().map(|it| graph.id(it.1)));
            members.push(graph.id(clique[0].0) | LAST);
        }
        let places = table.map(|it| starts.get(&it).copied().unwrap_or_else(|| graph.id(it)));
        members.shrink_to_fit();
        Self { places, members }
    }

    /// Appends the clique with this hash whose first member `fits`.
    #[inline]
    pub(super) fn add(&self, hash: u64, near: &mut Vec<Id>, fits: impl Fn(Id) -> bool) {
        let members = |found: u32| Some(&self.members[found.checked_sub(FIRST_PLACE)? as usize..]);
        let first = |found: u32| members(found).map_or(found, |members| members[0] & !LAST);
        let Some(found) = self.places.find(hash, |found| fits(first(found))) else { return };
        for &member in members(found).unwrap_or(&[found | LAST]) {
            near.push(member & !LAST);
            if member & LAST != 0 {
                break;
            }
        }
    }
}
