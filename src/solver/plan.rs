//! Decides which blocks of a window get a table. The rest are left to pair search.

use rayon::prelude::*;

use super::cache::TableKind;
use super::sheet::Sheet;
use super::{Counting, Solver, Strategy, Want};
use crate::search::block::Block;

/// A table costs as much as a pair search that follows each of its links this many times.
const TABLE_COST_PER_LINK: f64 = 4.0;
/// What a pair search costs before it follows a link, in links.
const PAIR_OVERHEAD: f64 = 150.0;
const SAMPLED_PAIRS: usize = 6;
/// With this many legs a table pays whatever they are, so none is sampled.
const ALWAYS_WORTH_A_TABLE: usize = 400;

pub(super) struct Task {
    pub(super) block: usize,
    pub(super) legs: usize,
    pub(super) kind: TableKind,
}

pub(super) struct Plan {
    pub(super) tasks: Vec<Task>,
    /// The blocks left to pair search, as tasks that will not run.
    pub(super) passed_over: Vec<Task>,
    /// The size of the tasks' tables that are not in the cache.
    pub(super) new_bytes: usize,
}

impl Solver {
    /// If tables will be `kept`, a block's past pair searches count towards its table too. A slow
    /// stream then wastes at most the price of each table before it gets one.
    pub(super) fn plan(&self, sheets: &[&Sheet], want: Want, kept: bool) -> Plan {
        let blocks = self.blocks();
        let task = |block: usize| {
            let legs = sheets.iter().map(|sheet| sheet.leg_range(block).len()).sum();
            let walks = want.ladder && want.count == Counting::No && blocks[block].fits_steps();
            let kind = if walks { TableKind::Steps } else { TableKind::Distances };
            (legs > 0 && self.can_tabulate(&blocks[block])).then_some(Task { block, legs, kind })
        };
        let possible: Vec<Task> = match self.0.settings.strategy {
            Strategy::Pair => Vec::new(),
            _ => (0..blocks.len()).into_par_iter().with_min_len(64).filter_map(task).collect(),
        };

        let is_cached = |task: &Task| self.0.cache.get(task.block, task.kind).is_some();
        let demand =
            |task: &Task| task.legs + if kept { self.0.cache.missed(task.block) } else { 0 };
        let is_obvious = |task: &Task| {
            self.0.settings.strategy == Strategy::Block
                || demand(task) >= ALWAYS_WORTH_A_TABLE
                || is_cached(task)
        };
        let alike = possible.par_chunk_by(|a, b| blocks[a.block].span == blocks[b.block].span);
        let chosen: Vec<bool> = alike
            .flat_map_iter(|tasks| {
                let in_doubt = tasks.iter().any(|task| !is_obvious(task) && demand(task) > 1);
                let enough = if in_doubt { self.break_even(sheets, tasks) } else { usize::MAX };
                tasks.iter().map(move |task| is_obvious(task) || demand(task) > enough)
            })
            .collect();

        let mut chosen = chosen.into_iter();
        let (tasks, passed_over): (Vec<_>, _) =
            possible.into_iter().partition(|_| chosen.next() == Some(true));
        let uncached = tasks.iter().filter(|task| !is_cached(task));
        let new_bytes = uncached.map(|task| blocks[task.block].table_bytes()).sum();
        Plan { tasks, passed_over, new_bytes }
    }

    /// How many pair searches cost as much as a table, judged by a few of these tasks' own legs.
    fn break_even(&self, sheets: &[&Sheet], tasks: &[Task]) -> usize {
        let graph = &self.index().graph;
        let spread = tasks.iter().step_by(tasks.len().div_ceil(SAMPLED_PAIRS));
        let (mut scratch, mut sampled, mut work) = (self.scratch(), 0.0, 0.0);
        for &Task { block, .. } in spread {
            if let Some(leg) = sheets.iter().find_map(|sheet| sheet.legs(block).first()) {
                scratch.pair.run(graph, &[leg.start()], &[leg.end(block)]);
                sampled += 1.0;
                work += scratch.pair.work as f64 + PAIR_OVERHEAD;
            }
        }
        let Block { span, .. } = &self.blocks()[tasks[0].block];
        let table = TABLE_COST_PER_LINK * graph.neighbours_of_all(span).len() as f64;
        (table * sampled / work) as usize
    }
}
