//! Puts rows on a sheet: looks their words up, settles what needs no search, and lists their legs.
//!
//! A row with an unlisted endpoint has a leg for each start seed and end seed in one component. Where
//! their distances are in the cache already, all but the nearest are ruled out without a walk. Rows are
//! queued briefly, so that those distances can be prefetched.

use std::cell::OnceCell;
use std::hint::select_unpredictable;
use std::sync::Arc;

use super::sheet::{Endpoint, Sheet};
use crate::base::prefetch::prefetch;
use crate::base::text::{GROUP, PaddedStr};
use crate::engine::route::SearchDecision;
use crate::engine::scratch::{EndpointSeeds, SearchScratch, UnsortedLeg};
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, CountMode, Prefer, Status};
use crate::index::lookup::NOT_FOUND;
use crate::index::{Index, Word};
use crate::search::band::LANES;
use crate::search::graph::Id;
use crate::search::table::BlockTable;

/// A row with more pairs of seeds than this is cheaper as one pair search from them all.
const MOST_PAIRINGS: usize = 1024;
/// The same for the pairs that must be walked. It also bounds a sheet's memory.
const LEGS_IN_A_ROW: usize = 40;

impl Sheet {
    /// Clears the sheet and lets `write` ask for each row.
    pub(crate) fn fill(
        &mut self,
        solver: &Solver,
        needs: AnswerNeeds,
        write: impl FnOnce(&mut SheetWriter),
    ) {
        self.clear(needs);
        let mut scratch = solver.scratch();
        let SearchScratch { loose_legs: legs, seeds, .. } = &mut *scratch;
        legs.clear();
        let distances = OnceCell::new();
        let (index, pairings) = (solver.index(), SeedPairFilter::new(solver, needs, &distances));
        let mut writer = SheetWriter { solver, index, sheet: self, legs, seeds, pairings };
        write(&mut writer);
        writer.settle_pairings();
        self.sort_legs(legs, index.graph.linked_words());
    }
}

/// Adds rows to a sheet.
pub(crate) struct SheetWriter<'a> {
    solver: &'a Solver,
    index: &'a Index,
    sheet: &'a mut Sheet,
    legs: &'a mut Vec<UnsortedLeg>,
    seeds: &'a mut EndpointSeeds,
    pairings: SeedPairFilter<'a>,
}

impl SheetWriter<'_> {
    /// Adds up to [`GROUP`] rows as they were typed, each with its start and end first. Returns a
    /// bit for each invalid row.
    #[inline(always)]
    pub(crate) fn ask<const CELLS: usize>(&mut self, rows: &[[PaddedStr; CELLS]]) -> u32 {
        let (found, mut number, mut invalid) = (self.index.recognise_all(rows), 0, 0);
        let mut is_expected = false;
        loop {
            let pairs = &found[number..rows.len()];
            if pairs.first().is_some_and(|pair| !pair.contains(&NOT_FOUND)) {
                number += self.ask_while_listed::<GROUP>(pairs);
            }
            let Some(row) = rows.get(number) else { return invalid };
            if !std::mem::replace(&mut is_expected, true) {
                self.expect_unlisted(&rows[number..], &found[number..]);
            }
            let pair = found[number].map(|id| (id != NOT_FOUND).then_some(id));
            let typed = [row[0], row[1]];
            let is_valid = self.ask_short(typed, pair).is_some()
                || self.ask_unrecognised(typed, pair).is_some();
            invalid |= u32::from(!is_valid) << number;
            number += 1;
        }
    }

    /// [`Solver::route`] for as long as both words are listed and differ, when their labels settle
    /// everything. Returns the number of rows, which is at most `MOST`.
    #[inline(never)]
    fn ask_while_listed<const MOST: usize>(&mut self, pairs: &[[Id; 2]]) -> usize {
        let (labels, first_row) = (self.index.labels(), self.sheet.rows() as u32);
        let joins_lengths = self.index.moves.changes_length();
        let (mut statuses, mut legs) = ([Status::Found; MOST], [UnsortedLeg::default(); MOST]);
        let (mut rows, mut leg_count) = (0, 0);
        for (&[start, end], status) in pairs.iter().zip(&mut statuses) {
            let (Some(from), Some(to)) = (labels.get(start as usize), labels.get(end as usize))
            else {
                break;
            };
            if start == end {
                break;
            }
            let is_found = from.label() == to.label();
            let could_join = joins_lengths | (from.length() == to.length());
            let otherwise =
                select_unpredictable(could_join, Status::Unreachable, Status::LengthMismatch);
            *status = select_unpredictable(is_found, Status::Found, otherwise);
            legs[leg_count % MOST] = UnsortedLeg { row: first_row + rows as u32, start, end };
            (rows, leg_count) = (rows + 1, leg_count + usize::from(is_found));
        }
        if rows > 0 {
            self.legs.extend_from_slice(&legs[..leg_count]);
            self.sheet.statuses.extend_from_slice(&statuses[..rows]);
            self.sheet.pairs.extend(pairs[..rows].iter().map(|pair| pair.map(Endpoint)));
        }
        rows
    }

    #[inline(never)]
    fn expect_unlisted<const CELLS: usize>(&self, rows: &[[PaddedStr; CELLS]], found: &[[Id; 2]]) {
        let cells = rows.iter().zip(found).flat_map(|(row, found)| row.iter().zip(found));
        self.index.expect_unlisted(cells.filter(|(_, id)| **id == NOT_FOUND).map(|it| *it.0));
    }

    /// The fast path for a row whose unlisted endpoints are short ASCII words.
    #[inline(never)]
    fn ask_short(&mut self, typed: [PaddedStr; 2], listed: [Option<Id>; 2]) -> Option<()> {
        self.solver.seed_short(typed, listed, self.seeds)?;
        let is_found = self.solver.are_connected(self.seeds);
        if is_found {
            self.push_legs();
        }
        let mut endpoint = |side: usize| {
            listed[side].map_or_else(|| self.sheet.add_unlisted(typed[side]), Endpoint)
        };
        let pair = [endpoint(0), endpoint(1)];
        self.push_row(pair, if is_found { Status::Found } else { Status::Unreachable });
        Some(())
    }

    /// Adds one row once the quick look-up has `found` what it can. Returns its words if it is valid.
    #[inline(never)]
    fn ask_unrecognised(
        &mut self,
        typed: [PaddedStr; 2],
        found: [Option<Id>; 2],
    ) -> Option<[Word; 2]> {
        let read = |side: usize| {
            found[side].map(Word::Listed).or_else(|| self.index.read_unrecognised(typed[side]))
        };
        let (Some(start), Some(end)) = (read(0), read(1)) else {
            self.push_row(Default::default(), Status::Invalid);
            return None;
        };
        match (&start, &end) {
            (Word::Listed(start), Word::Listed(end)) => self.ask_listed(*start, *end),
            _ => self.ask_words(&start, &end),
        }
        Some([start, end])
    }

    pub(crate) fn ask_listed(&mut self, start: Id, end: Id) {
        if self.ask_while_listed::<1>(&[[start, end]]) == 0 {
            self.push_direct(&[start]);
            self.push_row([Endpoint(start); 2], Status::Found);
        }
    }

    /// Adds a row from a listed word to the end of an earlier, valid row.
    pub(crate) fn ask_from(&mut self, start: Id, row: usize) {
        match self.sheet.word(self.sheet.pairs[row][1]) {
            Word::Listed(end) => self.ask_listed(start, end),
            end => self.ask_words(&Word::Listed(start), &end),
        }
    }

    /// Adds a row of words that have been read already.
    pub(crate) fn ask_words(&mut self, start: &Word, end: &Word) {
        let status = match self.solver.route(start, end, self.seeds) {
            SearchDecision::Refused(status) => status,
            SearchDecision::Direct(listed) => {
                self.push_direct(&listed);
                Status::Found
            }
            SearchDecision::Search => {
                self.push_legs();
                Status::Found
            }
        };
        let pair = [self.sheet.endpoint(start), self.sheet.endpoint(end)];
        self.push_row(if start == end { [pair[0]; 2] } else { pair }, status);
    }

    /// Adds none if there would be too many. A row with no record gets a pair search.
    fn push_legs(&mut self) {
        let (needs, row) = (self.sheet.needs, self.sheet.rows());
        let pairings = self.seeds.starts.len().saturating_mul(self.seeds.ends.len());
        // The records of easy ladders do not tell which legs are shortest, and so count.
        if pairings > MOST_PAIRINGS || needs.prefer == Prefer::Easy && needs.count != CountMode::No
        {
            return;
        }
        if self.pairings.add(row as u32, self.seeds) {
            self.settle_pairings();
        }
    }

    fn settle_pairings(&mut self) {
        let (needs, records, legs) = (self.sheet.needs, self.sheet.records_mut(), &mut *self.legs);
        self.pairings.settle(|row, pairs, hops| {
            if let Some(hops) = hops.filter(|_| !needs.ladder && needs.count == CountMode::No) {
                return records.push_direct(row as usize, usize::from(hops) + 1, &[]);
            }
            // A weighted pair search is so slow that a row may take what earlier ones left.
            let most = match needs.prefer {
                Prefer::Spelling => LEGS_IN_A_ROW,
                _ => (MOST_PAIRINGS + LEGS_IN_A_ROW * row as usize).saturating_sub(legs.len()),
            };
            if pairs.len() > most {
                return;
            }
            for &SeedPair { start, end, .. } in pairs {
                match start == end {
                    true => records.push_direct(row as usize, 1, &[start]),
                    false => legs.push(UnsortedLeg { row, start, end }),
                }
            }
        });
    }

    #[cold]
    fn push_direct(&mut self, listed: &[Id]) {
        let row = self.sheet.rows();
        self.sheet.records_mut().push_direct(row, listed.len(), listed);
    }

    #[inline(always)]
    fn push_row(&mut self, pair: [Endpoint; 2], status: Status) {
        self.sheet.pairs.push(pair);
        self.sheet.statuses.push(status);
    }
}

/// Enough to hide the latency of memory, and few enough to stay in the first-level cache.
const PAIRS_THAT_WAIT: usize = 256;

pub(super) struct SeedPairFilter<'a> {
    solver: &'a Solver,
    needs: AnswerNeeds,
    distances: &'a CachedDistances,
    /// Each waiting row, and how many of the pairs are its own.
    rows: Vec<(u32, usize)>,
    pairs: Vec<SeedPair<'a>>,
}

/// By block, as they were when a sheet first needed them.
pub(super) type CachedDistances = OnceCell<Vec<Option<Arc<BlockTable>>>>;

#[derive(Clone, Copy)]
pub(super) struct SeedPair<'a> {
    pub(super) start: Id,
    pub(super) end: Id,
    hops: Option<&'a u8>,
}

impl<'a> SeedPairFilter<'a> {
    pub(super) fn new(
        solver: &'a Solver,
        needs: AnswerNeeds,
        distances: &'a CachedDistances,
    ) -> Self {
        Self { solver, needs, distances, rows: Vec::new(), pairs: Vec::new() }
    }

    /// Adds a row, and says whether it is time to [`settle`](Self::settle).
    pub(super) fn add(&mut self, row: u32, EndpointSeeds { starts, ends }: &EndpointSeeds) -> bool {
        let (labels, from) = (self.solver.index().labels(), self.pairs.len());
        let tables = self.distances.get_or_init(|| match self.needs.prefer {
            // The easiest ladder need not be among the shortest.
            Prefer::Easy => Vec::new(),
            _ => self.solver.cache().distances_by_block(),
        });
        let tables = if starts.len() * ends.len() > 1 { &tables[..] } else { &[] };
        for &end in ends {
            let label = labels[end as usize].label();
            for &start in starts.iter().filter(|&&start| labels[start as usize].label() == label) {
                let hops = distance(tables, start, end);
                hops.inspect(|&hops| prefetch(std::slice::from_ref(hops), 0));
                self.pairs.push(SeedPair { start, end, hops });
            }
        }
        self.rows.push((row, self.pairs.len() - from));
        self.pairs.len() >= PAIRS_THAT_WAIT
    }

    /// Gives each waiting row to `file`, with the pairs that it must try and their hops if known.
    pub(super) fn settle(&mut self, mut file: impl FnMut(u32, &[SeedPair], Option<u8>)) {
        let Self { solver, needs, rows, pairs, .. } = self;
        let mut rest = &mut pairs[..];
        for (row, size) in rows.drain(..) {
            let pairs;
            (pairs, rest) = rest.split_at_mut(size);
            let Some(fewest) =
                pairs.iter().try_fold(u8::MAX, |least, it| Some(least.min(*it.hops?)))
            else {
                file(row, pairs, None);
                continue;
            };
            let mut kept = keep_where(pairs, |pair| pair.hops == Some(&fewest));
            if kept.len() > 1 && needs.prefer == Prefer::Spelling && needs.count == CountMode::No {
                let graph = &solver.index().graph;
                let first =
                    kept.iter().map(|pair| pair.start).min_by_key(|&start| graph.rank(start));
                kept = keep_where(kept, |pair| Some(pair.start) == first);
            }
            file(row, kept, Some(fewest));
        }
        pairs.clear();
    }
}

/// Distances are the same both ways, so only half of each table is ever read.
#[inline(always)]
fn distance(tables: &[Option<Arc<BlockTable>>], a: Id, b: Id) -> Option<&u8> {
    // An isolated word is in no table, though its id may fall in the last block.
    if a == b {
        return Some(&0);
    }
    let (word, end) = (a.min(b), a.max(b));
    Some(&tables.get(end as usize / LANES)?.as_ref()?.row(word)[end as usize % LANES])
}

/// Which pairs pass cannot be predicted, so this does not branch on it.
#[inline(always)]
fn keep_where<T: Copy>(pairs: &mut [T], passes: impl Fn(T) -> bool) -> &mut [T] {
    let mut kept = 0;
    for at in 0..pairs.len() {
        let pair = pairs[at];
        pairs[kept] = pair;
        kept += usize::from(passes(pair));
    }
    &mut pairs[..kept]
}
