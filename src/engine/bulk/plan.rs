//! Decides which bands of a window get block search. The rest are left to pair search.
//!
//! Costs are counted in links followed by a plain pair search. Only their ratios matter.

use rayon::prelude::*;

use super::sheet::Sheet;
use crate::engine::budget::WindowBudget;
use crate::engine::cache::TableKind;
use crate::engine::scratch::{SearchScratch, extra_scratch_bytes};
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, CountMode, Prefer, Strategy};
use crate::index::Word;
use crate::search::band::{Band, Block};
use crate::search::graph::Id;
use crate::search::guided::SearchGoal;
use crate::search::table::BlockTable;

/// What one layer of a band search costs for each link, and for each word.
const LAYER_COST: [f64; 2] = [0.2, 0.8];
/// What a block's table costs for each link and each word: plain, weighted, and of counts.
const TABLE_COST: [f64; 2] = [0.4, 2.0];
const WEIGHTED_TABLE_COST: [f64; 2] = [7.0, 20.0];
const COUNTS_COST: [f64; 2] = [4.0, 20.0];
/// What fresh memory costs for each byte of a table that is kept.
const KEEPING_COST: f64 = 0.15;
/// What a leg costs once its table is there.
const LEG_COST: f64 = 25.0;
/// What probing costs for each link, and for each step.
const PROBE_COST: [f64; 2] = [2.0, 15.0];
/// What a pair search costs before it follows a link, and a weighted one for each link.
const PAIR_OVERHEAD: f64 = 150.0;
const WEIGHTED_LINK_COST: f64 = 8.0;

const SAMPLED_PAIRS: usize = 8;
/// Distances are kept for ruling pairings out once a band has walked this many needless legs for
/// each word of its span.
const NEEDLESS_LEGS_PER_WORD: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BandMethod {
    Tables,
    /// Each step is sought in the band's search, with no table.
    Probe,
}

pub(super) struct BandTask<'a> {
    pub(super) band: &'a Band,
    pub(super) kind: TableKind,
    pub(super) method: BandMethod,
    /// Whether to cache the band's distances too, for [`seed_pairs`](super::sheet_writer).
    pub(super) keeps_distances: bool,
    /// The blocks that have legs, and how many.
    pub(super) blocks: Vec<(&'a Block, usize)>,
    /// The size of their tables that are not in the cache.
    pub(super) new_bytes: usize,
}

impl BandTask<'_> {
    pub(super) fn legs(&self) -> usize {
        self.blocks.iter().map(|(_, legs)| legs).sum()
    }

    /// Whether the cache lacks something that it needs.
    pub(super) fn needs_search(&self) -> bool {
        self.new_bytes > 0 || self.keeps_distances || self.method == BandMethod::Probe
    }
}

pub(super) struct WindowPlan<'a> {
    pub(super) tasks: Vec<BandTask<'a>>,
    /// The bands left to pair search.
    pub(super) passed_over: Vec<BandTask<'a>>,
    rows_per_leg: f64,
}

impl<'a> WindowPlan<'a> {
    pub(super) fn new_bytes(&self) -> usize {
        self.tasks.iter().map(|task| task.new_bytes).sum()
    }

    pub(super) fn without_tables(&self) -> impl Iterator<Item = &BandTask<'a>> {
        self.tasks.iter().filter(|task| task.method == BandMethod::Probe).chain(&self.passed_over)
    }

    /// Marks the bands that have walked enough needless legs, as far as `room` allows.
    pub(super) fn keep_distances(&mut self, solver: &Solver, needs: AnswerNeeds, mut room: usize) {
        let cache = solver.cache();
        for task in self.tasks.iter_mut().filter(|_| needs.prefer != Prefer::Easy) {
            let needless = (task.legs() as f64 * (1.0 - self.rows_per_leg)) as usize;
            let needless = cache.add_needless(task.band, needless);
            let blocks = task.band.blocks.iter().filter(|it| !cache.has(it, TableKind::Distances));
            let bytes: usize = blocks.map(BlockTable::<u8>::bytes_for).sum();
            if needless > NEEDLESS_LEGS_PER_WORD * task.band.span.len()
                && (1..=room).contains(&bytes)
            {
                (task.keeps_distances, task.method, room) =
                    (true, BandMethod::Tables, room - bytes);
            }
        }
    }
}

/// What will become of the tables that a window makes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TableReuse {
    Discarded,
    /// They will serve this many windows, as far as is known. A band's earlier pair searches are
    /// counted too, so a slow stream gets its tables once it has spent as much as they cost.
    Kept {
        windows: f64,
    },
}

pub(super) struct WindowPlanner<'a, 's> {
    solver: &'a Solver,
    sheets: &'s [&'s Sheet],
    needs: AnswerNeeds,
    budget: WindowBudget,
    reuse: TableReuse,
    /// A row with an unlisted endpoint has many legs, but would need only one pair search.
    rows_per_leg: f64,
}

/// What the pair searches of a few legs were like, on average.
struct SearchEstimate {
    cost: f64,
    hops: f64,
}

impl<'a, 's> WindowPlanner<'a, 's> {
    pub(super) fn new(
        solver: &'a Solver,
        sheets: &'s [&'s Sheet],
        needs: AnswerNeeds,
        budget: WindowBudget,
        reuse: TableReuse,
    ) -> Self {
        let rows: usize = sheets.iter().map(|sheet| sheet.rows_with_legs()).sum();
        let legs: usize = sheets.iter().map(|sheet| sheet.leg_count()).sum();
        Self {
            solver,
            sheets,
            needs,
            budget,
            reuse,
            rows_per_leg: rows as f64 / legs.max(1) as f64,
        }
    }

    pub(super) fn plan(&self) -> WindowPlan<'a> {
        let bands = self.solver.bands().par_iter().with_min_len(16);
        let usable = bands.filter(|_| self.solver.strategy() != Strategy::Pair);
        let mut possible: Vec<BandTask> = usable.filter_map(|band| self.task_for(band)).collect();
        let alike = possible.par_chunk_by_mut(|a, b| a.band.span == b.band.span);
        let mut chosen =
            alike.flat_map_iter(|tasks| self.choose(tasks)).collect::<Vec<_>>().into_iter();
        let (tasks, passed_over) = possible.into_iter().partition(|_| chosen.next() == Some(true));
        WindowPlan { tasks, passed_over, rows_per_leg: self.rows_per_leg }
    }

    fn task_for(&self, band: &'a Band) -> Option<BandTask<'a>> {
        let (needs, cache) = (self.needs, self.solver.cache());
        let legs =
            |block: &Block| self.sheets.iter().map(|it| it.leg_range(block.number).len()).sum();
        let blocks: Vec<_> =
            band.blocks.iter().map(|it| (it, legs(it))).filter(|it| it.1 > 0).collect();
        let walks = needs.ladder && needs.count != CountMode::Uniqueness && band.fits_steps();
        let kind = match needs.prefer {
            prefer if walks => TableKind::Steps(prefer),
            Prefer::Spelling => TableKind::Distances,
            _ => return None,
        };
        let new_bytes = |&(block, _): &(&Block, usize)| {
            let lacks_counts = needs.count == CountMode::Exact && !cache.has_counts(block);
            let bytes = match kind {
                TableKind::Distances => BlockTable::<u8>::bytes_for(block),
                TableKind::Steps(_) => self.solver.index().graph.step_bytes(&block.span),
            };
            usize::from(!cache.has(block, kind)) * bytes
                + usize::from(lacks_counts) * BlockTable::<u16>::bytes_for(block)
        };
        let (new_bytes, method) = (blocks.iter().map(new_bytes).sum(), BandMethod::Tables);
        let is_possible = !blocks.is_empty()
            && self.solver.can_tabulate(band)
            && self.budget.has_scratch_for(extra_scratch_bytes(band, needs));
        is_possible.then_some(BandTask {
            band,
            kind,
            method,
            keeps_distances: false,
            blocks,
            new_bytes,
        })
    }

    /// Says which of one span's `tasks` are cheaper than pair search, and gives each the cheaper method.
    fn choose(&self, tasks: &mut [BandTask]) -> Vec<bool> {
        let is_forced = self.solver.strategy() == Strategy::Block;
        // Sampling must stay cheap beside the pair searches that it might replace.
        let unmade = tasks.iter().filter(|task| task.new_bytes > 0);
        if !is_forced
            && unmade.map(|task| self.demand(task)).sum::<f64>() <= 2.0 * SAMPLED_PAIRS as f64
        {
            return tasks.iter().map(|task| task.new_bytes == 0).collect();
        }
        let (sampled, graph) = (self.sample(tasks), &self.solver.index().graph);
        let span = &tasks[0].band.span;
        let (links, words) = (graph.neighbours_of_all(span).len() as f64, span.len() as f64);
        let over_span = |[link, word]: [f64; 2]| link * links + word * words;
        let AnswerNeeds { ladder, count, prefer } = self.needs;
        let is_weighted = prefer != Prefer::Spelling;
        // The farthest words are about twice as far as the average.
        let search =
            over_span(LAYER_COST) * (2.0 * sampled.hops).min(tasks[0].band.hops_bound.into());
        let table = over_span(if is_weighted { WEIGHTED_TABLE_COST } else { TABLE_COST })
            + if count == CountMode::Exact { over_span(COUNTS_COST) } else { 0.0 };
        let probe = LEG_COST + sampled.hops * (PROBE_COST[0] * links / words / 2.0 + PROBE_COST[1]);

        let by_pair = sampled.cost * self.rows_per_leg;
        let can_probe = ladder && !is_weighted && count == CountMode::No;
        let keeping = if self.reuse == TableReuse::Discarded { 0.0 } else { KEEPING_COST };
        let gain = |task: &mut BandTask| {
            let (legs, demand) = (task.legs() as f64, self.demand(task));
            let making =
                search + table * task.blocks.len() as f64 + keeping * task.new_bytes as f64;
            let by_tables =
                (by_pair - LEG_COST) * demand - if task.new_bytes > 0 { making } else { 0.0 };
            // Probing keeps nothing, so each window pays for its own search.
            let by_probing = ((by_pair - probe) * legs - search) * demand / legs;
            if can_probe && by_probing > by_tables {
                task.method = BandMethod::Probe;
                return by_probing;
            }
            by_tables
        };
        let gains: Vec<f64> = tasks.iter_mut().map(gain).collect();
        // A row whose legs lie in several bands needs them all.
        let joint = (self.rows_per_leg < 0.5).then(|| gains.iter().sum());
        gains.iter().map(|&gain| is_forced || joint.unwrap_or(gain) > 0.0).collect()
    }

    /// The legs that the task's tables would serve.
    fn demand(&self, task: &BandTask) -> f64 {
        let (legs, missed) = (task.legs() as f64, self.solver.cache().missed(task.band) as f64);
        match self.reuse {
            TableReuse::Discarded => legs,
            TableReuse::Kept { windows } => legs * windows + missed,
        }
    }

    fn sample(&self, tasks: &[BandTask]) -> SearchEstimate {
        let mut scratch = self.solver.scratch();
        let blocks: Vec<usize> =
            tasks.iter().flat_map(|it| &it.blocks).map(|it| it.0.number).collect();
        let (mut pairs, mut cost, mut hops) = (0.0, 0.0, 0.0);
        for &block in blocks.iter().step_by(blocks.len().div_ceil(SAMPLED_PAIRS)) {
            let Some(leg) = self.sheets.iter().find_map(|it| it.legs(block).first()) else {
                continue;
            };
            let sampled = self.search_leg(&mut scratch, leg.start(), leg.end(block));
            (cost, hops) = (cost + sampled.cost, hops + sampled.hops);
            pairs += 1.0;
        }
        SearchEstimate { cost: cost / pairs, hops: hops / pairs }
    }

    /// Makes the searches that a row left to pair search would get.
    fn search_leg(&self, scratch: &mut SearchScratch, start: Id, end: Id) -> SearchEstimate {
        let (index, weights) = (self.solver.index(), self.solver.weights(self.needs.prefer));
        let (graph, starts, ends, mut cost) = (&index.graph, &[start], &[end], PAIR_OVERHEAD);
        if let Some(weights) = weights {
            scratch.weighted_pair.run(graph, weights, starts, ends);
            cost += WEIGHTED_LINK_COST * scratch.weighted_pair.work as f64;
        } else if self.needs.count == CountMode::No
            && let Some(at_least) = index.hops_at_least(starts, &Word::Listed(end))
        {
            let ladder = scratch.guided.run(graph, starts, &SearchGoal { ends, at_least });
            cost += scratch.guided.work as f64;
            if let Some(ladder) = ladder {
                return SearchEstimate { cost, hops: (ladder.len() - 1) as f64 };
            }
        }
        let hops = scratch.pair.run(graph, starts, ends).unwrap_or(0).into();
        SearchEstimate { cost: cost + scratch.pair.work as f64, hops }
    }
}
