//! Draws the pairs of one difficulty. Which pair comes next can never change.
//!
//! A row gets the next pair in the queue's order that passes the filters, has not been given or
//! published, and has no word that `no_reuse` holds back. After the last pair comes the first again,
//! so one that was passed over has another chance. The queue is exhausted when a whole round finds
//! nothing.
//!
//! The general way tests each position in turn, a batch at a time. When hits are rare, a [`Sweep`]
//! goes through all pairs once and shortlists the positions that are worth testing. It leaves out
//! only those that would fail, so both give the same rows. The solver's [`Strategy`] can force either.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::history::History;
use super::order::PairOrder;
use super::recipe::Difficulty;
use super::rules::{Candidate, PuzzleRules};
use crate::base::error::Result;
use crate::base::lock::lock;
use crate::engine::scratch::BandScratch;
use crate::engine::terms::Strategy;
use crate::search::FAR;
use crate::search::band::{Band, DistanceEncoding, LANES};
use crate::search::dag::ShortestLadderDag;
use crate::search::graph::Id;

/// The memory for a candidate while it is tested and while it waits, apart from its sheet.
const BYTES_PER_CANDIDATE: usize = 72;
/// The unit of work is one pair that a sweep visits. Testing a drawn pair takes about this much, if
/// its component has tables.
const WORK_PER_DRAW: u64 = 30;
/// The progress bar moves only between batches, so a batch is limited to this much work.
const MOST_WORK_IN_A_BATCH: u64 = 300_000_000;
/// Enough draws to tell that hits are rare.
const SAMPLE: u64 = 256;
/// A sweep is slow for each hit, so it does not pay at a higher rate of hits than this.
const RARE: f64 = 0.1;
/// While no draw has passed, perhaps none ever will, so drawing is taken to cost this much more.
const PENALTY_WITHOUT_HITS: f64 = 16.0;
/// Looking less far ahead for words that become free would start a search afresh too often.
const FEWEST_ROWS_AHEAD: u64 = 256;

pub(super) struct DrawnQueue {
    difficulty: Difficulty,
    order: PairOrder,
    /// The most candidates that it may hold.
    capacity: usize,
    /// The position after the last pair that was given.
    cursor: u64,
    /// Whether the cursor began past pairs that were never offered.
    has_skipped: bool,
    search: Search,
    /// How many positions the last sweep covered, if its shortlist was full.
    sweep_reach: u64,
}

/// How far a queue has looked ahead of its cursor, and what it has found.
#[derive(Default)]
struct Search {
    /// Every earlier position has been tested or ruled out.
    tested: u64,
    /// The pairs before that position that pass the filters and have not yet been offered.
    ready: VecDeque<Candidate>,
    /// The only positions before `swept` that are worth testing.
    shortlist: VecDeque<u64>,
    swept: u64,
    /// Words that are held back until this row were left out, so the search must begin again then.
    stale_from: Option<u64>,
    /// What this round has passed over, if that is all known and fits. It saves searching again.
    passed_over: Option<Vec<Candidate>>,
    /// Recent positions, and those of them that passed.
    tried: u64,
    passed: u64,
}

impl Search {
    fn starting_at(position: u64) -> Self {
        Self { tested: position, passed_over: (position == 0).then(Vec::new), ..Self::default() }
    }

    fn hit_rate(&self) -> f64 {
        (self.passed + 1) as f64 / (self.tried + 1) as f64
    }

    /// Moves on by about `draws` positions, and draws at most `most` of them to be tested.
    fn advance(&mut self, order: &PairOrder, draws: u64, most: usize) -> Vec<Candidate> {
        let draw = |position| Candidate { position, pair: order.pair_at(position), hops: 0 };
        let from = self.tested;
        if from >= self.swept {
            let count = draws.min(most as u64);
            self.tested += count;
            return (0..count as usize).into_par_iter().map(|at| draw(from + at as u64)).collect();
        }
        let count = self.shortlist.partition_point(|&position| position < from + draws);
        let drawn = self.shortlist.par_drain(..count.min(most)).map(draw).collect();
        self.tested = self.shortlist.front().copied().unwrap_or(self.swept);
        drawn
    }
}

impl DrawnQueue {
    pub(super) fn for_each(difficulties: &[Difficulty], rules: &PuzzleRules) -> Vec<Self> {
        let capacity = (rules.memory / BYTES_PER_CANDIDATE / difficulties.len()).max(16);
        let (mut linked, mut unlinked) = (None, None);
        let queue = |(number, difficulty): (usize, Difficulty)| {
            let shared =
                if difficulty == Difficulty::NoLadder { &mut unlinked } else { &mut linked };
            let pairs = shared.get_or_insert_with(|| Arc::new(rules.pairs(&difficulty)));
            let order = PairOrder::new(Arc::clone(pairs), rules.recipe.seed, number);
            let (search, sweep_reach) = (Search::starting_at(0), u64::MAX);
            Self { difficulty, order, capacity, cursor: 0, has_skipped: false, search, sweep_reach }
        };
        difficulties.iter().cloned().enumerate().map(queue).collect()
    }

    /// Begins after a pair that a draft keeps. From the top, the first pairs to be offered would
    /// be those that its editor has deleted.
    pub(super) fn begin_after(&mut self, pair: [Id; 2]) {
        if let Some(number) = self.order.pairs.find(pair) {
            self.cursor = self.cursor.max(self.order.position_of(number) + 1);
            (self.search, self.has_skipped) = (Search::starting_at(self.cursor), true);
        }
    }

    /// Whether the next pair will need a search.
    pub(super) fn is_empty(&self) -> bool {
        self.search.ready.is_empty()
    }

    /// The pair for the next row. `wanted` says about how many more this queue must give.
    #[inline(always)]
    pub(super) fn next_pair(
        &mut self,
        rules: &PuzzleRules,
        history: &History,
        wanted: impl Fn() -> u64,
    ) -> Result<Option<Candidate>> {
        if self.search.stale_from.is_some_and(|row| row <= history.row) {
            self.search = Search::starting_at(self.cursor);
        }
        let mut may_go_round = self.has_skipped || (history.frees_words() && self.cursor > 0);
        let mut at_least = 1_u64;
        loop {
            if let Some(candidate) = self.next_allowed(history) {
                self.cursor = candidate.position + 1;
                return Ok(Some(candidate));
            }
            if self.search.tested < self.order.len() {
                let (horizon, usable) = self.look_ahead(history);
                self.refill(rules, history, horizon, wanted().min(usable).max(at_least))?;
                at_least = at_least.saturating_mul(2);
            } else if std::mem::take(&mut may_go_round) {
                match self.search.passed_over.replace(Vec::new()) {
                    Some(passed_over) => self.search.ready = passed_over.into(),
                    None => self.search = Search::starting_at(0),
                }
            } else {
                return Ok(None);
            }
        }
    }

    #[inline(always)]
    fn next_allowed(&mut self, history: &History) -> Option<Candidate> {
        while let Some(candidate) = self.search.ready.pop_front() {
            if history.taken.contains(candidate.pair) {
                continue;
            }
            if history.are_free(candidate.pair) {
                return Some(candidate);
            }
            let passed_over = &mut self.search.passed_over;
            passed_over.take_if(|it| !history.frees_words() || it.len() >= self.capacity / 4);
            passed_over.iter_mut().for_each(|it| it.push(candidate));
        }
        None
    }

    /// A row such that the words that are not free before it are worth leaving out of the search,
    /// if they are in most of the pairs. Also the most pairs that the coming rows can use.
    fn look_ahead(&self, history: &History) -> (Option<u64>, u64) {
        if !history.holds_words() {
            return (None, u64::MAX);
        }
        let pairs = &self.order.pairs;
        let free_rows =
            pairs.words().filter(|&word| history.are_free([word; 2])).count() as u64 / 2;
        let horizon = history.reuse_gap.max(history.row + FEWEST_ROWS_AHEAD.max(free_rows / 4));
        if pairs.count_among(|word| history.free_from(word) < horizon) < pairs.len() / 2 {
            (Some(horizon), free_rows.min(horizon - history.row))
        } else {
            (None, if history.frees_words() { u64::MAX } else { free_rows })
        }
    }

    /// Tests the next batch, which should have about `wanted` hits but may have none.
    fn refill(
        &mut self,
        rules: &PuzzleRules,
        history: &History,
        horizon: Option<u64>,
        wanted: u64,
    ) -> Result<()> {
        let is_available = |word| horizon.is_none_or(|row| history.free_from(word) < row);
        let (progress, unseen) = (&rules.recipe.progress, self.order.len() - self.search.tested);
        let draws = ((1.05 * wanted as f64 / self.search.hit_rate() + 64.0) as u64).min(unseen);
        let work_per_draw = self.work_per_draw(rules);
        self.search.stale_from = self.search.stale_from.into_iter().chain(horizon).min();
        self.sweep_if_it_pays(rules, &is_available, draws, work_per_draw);
        progress.check()?;

        let (search, order) = (&mut self.search, &self.order);
        let from = search.tested;
        progress.set_work(from, from + draws);
        let most = self.capacity.min((MOST_WORK_IN_A_BATCH / work_per_draw) as usize + 1);
        let draws = if search.tried == 0 { draws.min(SAMPLE) } else { draws };
        let mut batch = rules.solver().pool().install(|| search.advance(order, draws, most));
        if horizon.is_some() {
            batch.retain(|candidate| candidate.pair.into_iter().all(is_available));
        }
        // Without a fixed word, the pairs that are numbered for `none` are known to have no ladder.
        if self.difficulty != Difficulty::NoLadder || rules.has_fixed_word() {
            rules.filter(&mut batch, |it| self.difficulty.admits(it.hops), |_, _| {})?;
        }
        // The rate falls as words are used up, so a batch with enough hits replaces the estimate.
        if batch.len() >= 32 {
            (search.tried, search.passed) = (0, 0);
        }
        search.tried += search.tested - from;
        search.passed += batch.len() as u64;
        batch.shrink_to_fit();
        search.ready = batch.into();
        Ok(())
    }

    /// A mean over the pairs. Without tables, a draw may search much of its component.
    fn work_per_draw(&self, rules: &PuzzleRules) -> u64 {
        if self.difficulty == Difficulty::NoLadder || rules.has_fixed_word() {
            return WORK_PER_DRAW;
        }
        let (solver, mut pairs, mut work) = (rules.solver(), 1.0, WORK_PER_DRAW as f64);
        let bands = solver.bands().iter();
        for band in bands.filter(|band| band.ends.clone().any(|end| self.order.pairs.has(end))) {
            let each = if solver.can_tabulate(band) { 0 } else { band.span.len() as u64 };
            pairs += pairs_in(band) as f64;
            work += pairs_in(band) as f64 * each.max(WORK_PER_DRAW) as f64;
        }
        (work / pairs) as u64
    }

    /// Makes a shortlist, unless there is one or testing `draws` positions would be less work.
    fn sweep_if_it_pays(
        &mut self,
        rules: &PuzzleRules,
        is_available: &(impl Fn(Id) -> bool + Sync),
        draws: u64,
        work_per_draw: u64,
    ) {
        let (search, pairs) = (&self.search, &self.order.pairs);
        let penalty = if search.passed == 0 { PENALTY_WITHOUT_HITS } else { 1.0 };
        let drawing = draws.min(self.sweep_reach) as f64 * work_per_draw as f64 * penalty;
        let most_work = match rules.solver().strategy() {
            _ if search.tested < search.swept => return,
            Strategy::Auto if search.hit_rate() < RARE => drawing as u64,
            Strategy::Block => u64::MAX,
            _ => return,
        };
        let sweep = Sweep {
            rules,
            order: &self.order,
            is_available,
            from: search.tested,
            capacity: self.capacity,
            found: Mutex::default(),
            cutoff: self.order.len().into(),
        };
        let listed = search.stale_from.map(|_| pairs.count_among(is_available));
        let listing = listed.map_or(u64::MAX, |pairs| pairs.saturating_mul(work_per_draw));
        let hops = match &self.difficulty {
            Difficulty::Hops(hops) if !rules.has_fixed_word() => Some(hops),
            _ => None,
        };
        let hops = hops.filter(|_| self.difficulty != Difficulty::ANY_HOPS || rules.recipe.unique);
        let searching = hops.map_or(u64::MAX, |hops| sweep.bands(hops).map(pairs_in).sum());
        if listing.min(searching) >= most_work {
            return;
        }
        rules.recipe.progress.set_work(0, listing.min(searching));
        rules.solver().pool().install(|| match hops.filter(|_| searching <= listing) {
            Some(hops) => sweep.search_all_pairs(hops),
            None => sweep.list_available_pairs(work_per_draw),
        });
        (self.search.shortlist, self.search.swept) = sweep.finish();
        if self.search.swept < self.order.len() {
            self.sweep_reach = self.search.swept - self.search.tested;
        }
    }
}

/// About how many pairs have one of the band's words and a word with a lower id.
fn pairs_in(band: &Band) -> u64 {
    band.ends.len() as u64 * (band.span.len() as u64 / 2)
}

/// One pass over the pairs of available words, for the earliest positions that may pass.
struct Sweep<'a, F> {
    rules: &'a PuzzleRules,
    order: &'a PairOrder,
    is_available: &'a F,
    from: u64,
    capacity: usize,
    found: Mutex<Vec<u64>>,
    /// Positions from here on are known not to be among the earliest.
    cutoff: AtomicU64,
}

impl<F: Fn(Id) -> bool + Sync> Sweep<'_, F> {
    /// For when so few words are free that most pairs fail for that reason.
    fn list_available_pairs(&self, work_per_pair: u64) {
        let progress = &self.rules.recipe.progress;
        let words = self.order.pairs.among(self.is_available).par_bridge();
        words.filter(|_| !progress.is_cancelled()).for_each_init(Vec::new, |own, numbers| {
            progress.add_work(numbers.len() as u64 * work_per_pair);
            numbers.for_each(|number| self.offer(number, || true, own));
            self.hand_in(own);
        });
    }

    /// Searches from every word, for the pairs that pass the filters on hops and uniqueness.
    fn search_all_pairs(&self, hops: &RangeInclusive<u32>) {
        let (solver, progress) = (self.rules.solver(), &self.rules.recipe.progress);
        let bands = Vec::from_iter(self.bands(hops));
        let workers = solver.budget().band_workers(bands.iter().map(|band| band.span.len()));
        solver.map_with_band_scratch(&bands, workers, |band, scratch| {
            let mut own = Vec::new();
            match solver.can_tabulate(band) {
                _ if progress.is_cancelled() => {}
                true => self.search_tables(band, hops, scratch, &mut own),
                false => self.search_word_by_word(band, hops, &mut own),
            }
            self.hand_in(&mut own);
        });
    }

    fn bands(&self, hops: &RangeInclusive<u32>) -> impl Iterator<Item = &Band> {
        self.rules.solver().bands().iter().filter(|band| {
            band.hops_bound >= *hops.start() && band.ends.clone().any(|end| self.uses(end))
        })
    }

    fn uses(&self, word: Id) -> bool {
        self.order.pairs.has(word) && (self.is_available)(word)
    }

    fn search_tables(
        &self,
        band: &Band,
        hops: &RangeInclusive<u32>,
        scratch: &mut BandScratch,
        own: &mut Vec<u64>,
    ) {
        let (solver, pairs) = (self.rules.solver(), &self.order.pairs);
        let (graph, BandScratch { tables, distances: table, .. }) =
            (&solver.index().graph, scratch);
        tables.band.run(solver.level(), graph, band, DistanceEncoding::Whole);
        // A lane holds zero for another component.
        let [fewest, most] = [*hops.start().max(&1), *hops.end()].map(|it| it.min(255) as u8);
        for block in &band.blocks {
            table.fill_distances(solver.level(), &tables.band, block);
            let ends: Vec<Id> = block.ends.clone().filter(|&end| self.uses(end)).collect();
            for start in (block.span.start..block.ends.end).filter(|&start| self.uses(start)) {
                let fits = table.row(start).map(|hops| fewest <= hops && hops <= most);
                if fits == [false; LANES] {
                    continue;
                }
                for &end in ends.iter().filter(|&&end| start < end && fits[end as usize % LANES]) {
                    let dag = ShortestLadderDag { graph, distance: |it| table.get(it, end).into() };
                    self.offer(pairs.number_of(start, end), || dag.has_one_ladder(start), own);
                }
            }
        }
        self.rules.recipe.progress.add_work(pairs_in(band));
    }

    /// For components too deep or too large for tables. Each search stops at the most hops wanted.
    /// A word is skipped if earlier searches show that no other word is far enough from it.
    fn search_word_by_word(&self, band: &Band, hops: &RangeInclusive<u32>, own: &mut Vec<u64>) {
        let (solver, progress) = (self.rules.solver(), &self.rules.recipe.progress);
        let (graph, mut scratch) = (&solver.index().graph, solver.scratch());
        let (flood, pairs) = (&mut scratch.flood, &self.order.pairs);
        // For each of the band's words, no other is farther from it than this.
        let mut bounds = vec![FAR; band.ends.len()];
        for (place, end) in band.ends.clone().enumerate().take_while(|_| !progress.is_cancelled()) {
            progress.add_work(pairs_in(band) / band.ends.len() as u64);
            if !self.uses(end) || bounds[place] < *hops.start() {
                continue;
            }
            flood.spread(graph, &[end], *hops.end());
            let (dag, reached) =
                (ShortestLadderDag { graph, distance: |it| flood.distance(it) }, flood.reached());
            let too_near = reached.partition_point(|&it| flood.distance(it) < *hops.start());
            for &start in reached[too_near..].iter().filter(|&&it| it < end && self.uses(it)) {
                self.offer(pairs.number_of(start, end), || dag.has_one_ladder(start), own);
            }
            let farthest = reached.last().map_or(0, |&word| flood.distance(word));
            if farthest < *hops.end() {
                for (bound, other) in bounds.iter_mut().zip(band.ends.clone()) {
                    *bound = flood.distance(other).saturating_add(farthest).min(*bound);
                }
            }
        }
    }

    /// Adds a pair's position to a task's `own` list, which it must hand in at the end.
    fn offer(&self, number: u64, may_be_unique: impl FnOnce() -> bool, own: &mut Vec<u64>) {
        let position = self.order.position_of(number);
        let is_ahead = (self.from..self.cutoff.load(Relaxed)).contains(&position);
        if is_ahead && (!self.rules.recipe.unique || may_be_unique()) {
            own.push(position);
        }
        if own.len() >= 4096 {
            self.hand_in(own);
        }
    }

    fn hand_in(&self, own: &mut Vec<u64>) {
        let mut found = lock(&self.found);
        found.append(own);
        if found.len() > 2 * self.capacity {
            self.cutoff.fetch_min(*found.select_nth_unstable(self.capacity).1, Relaxed);
            found.truncate(self.capacity);
        }
    }

    /// The positions in order, and the position before which none was left out.
    fn finish(self) -> (VecDeque<u64>, u64) {
        let (cutoff, found) = (self.cutoff.into_inner(), self.found.into_inner());
        let mut found = found.unwrap_or_else(PoisonError::into_inner);
        found.retain(|&position| position < cutoff);
        found.shrink_to_fit();
        self.rules.solver().pool().install(|| found.par_sort_unstable());
        (found.into(), cutoff)
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::generate::{Queues, Recipe};
    use crate::{Dictionary, Solver};

    fn is_swept(strategy: Strategy, recipe: Recipe) -> bool {
        let words = Dictionary::built_in("english-common").unwrap().only(|word| word.len() == 3);
        let solver = Solver::builder().strategy(strategy).build(words).unwrap();
        let (mut puzzles, mut is_swept) = (solver.generate(&recipe).unwrap(), false);
        while puzzles.next().is_some() {
            is_swept |= matches!(&puzzles.queues, Queues::Drawn(it) if it[0].search.swept > 0);
        }
        is_swept
    }

    #[test]
    fn only_rare_hits_are_swept_for_unless_a_way_is_forced() {
        let (common, rare) = (Recipe::new(300).hops(4..=4), Recipe::new(300).hops(1..=1));
        assert!(!is_swept(Strategy::Auto, common.clone()) && is_swept(Strategy::Block, common));
        assert!(is_swept(Strategy::Auto, rare.clone()) && !is_swept(Strategy::Pair, rare));
    }

    #[test]
    fn the_last_free_words_are_swept_for() {
        assert!(is_swept(Strategy::Auto, Recipe::new(9999).no_reuse(u64::MAX)));
    }
}
