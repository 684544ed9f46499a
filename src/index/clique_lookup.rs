//! The members of each [clique](super::cliques), by what they share. Only unlisted words need them.

use std::sync::OnceLock;

use super::cliques::{CliqueKey, LeaderTable, LeaderTableBuilder};
use crate::search::graph::{Graph, Id, SpellingRank};
use crate::words::dictionary::Dictionary;

const SLOTS_PER_WORD: usize = 2;
/// What one table takes for each of its words. There is a table for each letter of a word, and up
/// to two more. The members of cliques take less than building their links did.
pub(super) const BYTES_PER_ENTRY: usize = SLOTS_PER_WORD * size_of::<u32>();
/// No id is this large.
const FIRST_PLACE: u32 = 1 << 24;
/// Marks a clique's last member.
const LAST: u32 = 1 << 31;

/// The cliques of one length, each kind made when it is first needed.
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
        let mut members = Vec::new();
        let places = table.map(|leader| {
            let place = members.len() as u32;
            let rest = &followers[followers.partition_point(|pair| pair.0 < leader)..];
            members.extend(rest.iter().take_while(|it| it.0 == leader).map(|it| graph.id(it.1)));
            if members.len() == place as usize {
                return graph.id(leader);
            }
            members.push(graph.id(leader) | LAST);
            FIRST_PLACE + place
        });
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
