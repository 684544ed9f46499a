//! One rayon task of block search: gets a block's table and answers its legs on every sheet.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use super::cache::TableKind;
use super::plan::Task;
use super::scratch::Scratch;
use super::sheet::{Findings, Leg, Sheet};
use super::{Counting, Solver, Want};
use crate::search::block::Table;
use crate::search::dag::Dag;
use crate::search::walk::Walk;

/// The bytes by which a window's records may still grow.
pub(super) struct Room(AtomicIsize);

pub(super) struct OutOfRoom;

impl Room {
    pub(super) fn new(bytes: usize) -> Self {
        Self(AtomicIsize::new(bytes.try_into().unwrap_or(isize::MAX)))
    }

    /// Makes sure that `records` can take `more` without growing by itself.
    #[inline]
    pub(super) fn reserve(&self, records: &mut Vec<u32>, more: usize) -> Result<(), OutOfRoom> {
        if records.capacity() - records.len() >= more {
            return Ok(());
        }
        let capacity = records.len() + more.max(records.len() / 4);
        let cost = ((capacity - records.capacity()) * size_of::<u32>()) as isize;
        if self.0.fetch_sub(cost, Relaxed) < cost {
            return Err(OutOfRoom);
        }
        records.reserve_exact(capacity - records.len());
        Ok(())
    }
}

/// Some of a block's legs on one sheet.
struct Stretch<'a> {
    sheet: &'a Sheet,
    legs: &'a [Leg],
    is_last: bool,
}

pub(super) struct BlockSearch<'a> {
    pub(super) solver: &'a Solver,
    pub(super) sheets: &'a [&'a Sheet],
    pub(super) want: Want,
    pub(super) room: &'a Room,
    pub(super) keep_tables: bool,
}

impl BlockSearch<'_> {
    pub(super) fn run(&self, task: &Task) -> Result<(), OutOfRoom> {
        let mut loan = self.solver.scratch();
        let scratch = &mut *loan;
        let cached = self.table(task, scratch);
        match task.kind {
            TableKind::Steps => self.walk(
                task.block,
                cached.as_deref().unwrap_or(&scratch.steps),
                &mut scratch.walk,
            ),
            TableKind::Distances => self.measure(task.block, cached.as_deref(), scratch),
        }
    }

    /// Returns the table if it is in the cache, and otherwise leaves it in `scratch`.
    fn table(&self, task: &Task, scratch: &mut Scratch) -> Option<Arc<Table>> {
        let (solver, cache) = (self.solver, &self.solver.0.cache);
        if let Some(table) = cache.get(task.block, task.kind) {
            // A ladder visits about ten rows.
            if task.legs * 20 > table.rows.len()
                && (self.want.ladder || task.legs > table.rows.len())
            {
                table.warm();
            }
            return Some(table);
        }
        let (level, graph) = (solver.level(), &solver.index().graph);
        scratch.distances.fill_distances(level, graph, &solver.blocks()[task.block]);
        let built = match task.kind {
            TableKind::Distances => &mut scratch.distances,
            TableKind::Steps => {
                scratch.steps.fill_steps(level, graph, &scratch.distances);
                &mut scratch.steps
            }
        };
        self.keep_tables.then(|| {
            built.rows.shrink_to_fit();
            cache.keep(task.block, task.kind, std::mem::take(built))
        })
    }

    /// Gathers legs from several sheets, so that each walk is a full one.
    fn walk(&self, block: usize, steps: &Table, walk: &mut Walk) -> Result<(), OutOfRoom> {
        let (mut stretches, mut gathered) = (Vec::new(), 0);
        for &sheet in self.sheets {
            let mut rest = sheet.legs(block);
            while !rest.is_empty() {
                let legs;
                (legs, rest) = rest.split_at(rest.len().min(Walk::WIDTH - gathered));
                stretches.push(Stretch { sheet, legs, is_last: rest.is_empty() });
                gathered += legs.len();
                if gathered == Walk::WIDTH {
                    self.walk_stretches(block, steps, walk, &stretches)?;
                    stretches.clear();
                    gathered = 0;
                }
            }
        }
        self.walk_stretches(block, steps, walk, &stretches)
    }

    fn walk_stretches(
        &self,
        block: usize,
        steps: &Table,
        walk: &mut Walk,
        stretches: &[Stretch],
    ) -> Result<(), OutOfRoom> {
        let legs = stretches.iter().flat_map(|stretch| stretch.legs);
        let pairs = legs.map(|leg| (leg.start(), leg.end(block)));
        walk.run(&self.solver.index().graph, &self.solver.blocks()[block], steps, pairs);
        let mut trails = 0..;
        for Stretch { sheet, legs, is_last } in stretches {
            let mut findings = sheet.findings();
            for (leg, trail) in legs.iter().zip(&mut trails) {
                let ladder = walk.ladder(trail);
                self.room.reserve(&mut findings.records, 2 + ladder.len())?;
                findings.push(self.want, leg.row, 0, ladder);
            }
            findings.complete[block] = *is_last;
        }
        Ok(())
    }

    /// Answers from a table of distances.
    fn measure(
        &self,
        block: usize,
        cached: Option<&Table>,
        scratch: &mut Scratch,
    ) -> Result<(), OutOfRoom> {
        let (distances, want) = (cached.unwrap_or(&scratch.distances), self.want);
        let graph = &self.solver.index().graph;
        // Counting is slow enough that other tasks should not wait for the sheet meanwhile.
        let mut found = Findings::default();
        for sheet in self.sheets.iter().filter(|sheet| !sheet.leg_range(block).is_empty()) {
            let mut stretches = sheet.legs(block).chunks(Walk::WIDTH).peekable();
            while let Some(legs) = stretches.next() {
                found.records.clear();
                for leg in legs {
                    let (start, end) = (leg.start(), leg.end(block));
                    let dag = Dag { graph, distance: |word| distances.get(word, end).into() };
                    let count = match want.count {
                        Counting::No => 0,
                        Counting::Uniqueness => 2 - u64::from(dag.has_one_ladder(start)),
                        Counting::Exact => scratch.counter.count(dag, start),
                    };
                    found.push_head(want, leg.row, (dag.distance)(start) + 1, count);
                    if want.ladder {
                        found.records.extend(dag.first_ladder(start));
                    }
                }
                let mut findings = sheet.findings();
                self.room.reserve(&mut findings.records, found.records.len())?;
                findings.records.extend_from_slice(&found.records);
                findings.complete[block] = stretches.peek().is_none();
            }
        }
        Ok(())
    }
}
