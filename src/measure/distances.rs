//! How many words a word has a ladder to, and how far away they are.
//!
//! An unlisted word may touch several components. In each it is one hop farther from every word
//! than the nearest of its neighbours there, which are its *seeds*. A listed word is its own seed.
//! Where enough sets of seeds share a component, one *sweep* (a multi-source search) serves them
//! all. Otherwise each set gets a plain search.

use std::sync::OnceLock;

use crossbeam::queue::SegQueue;
use rayon::prelude::*;

use super::cliques::{add_hop_to_homophones, cliques_of, prepare_cliques};
use crate::base::progress::Progress;
use crate::engine::scratch::BandScratch;
use crate::engine::solver::Solver;
use crate::index::Word;
use crate::search::band::BAND;
use crate::search::graph::{Component, Graph, Id};
use crate::search::multi_source::{CliqueCover, MultiSourceSearch};
use crate::search::pair::BreadthFirstSearch;
use crate::search::{DistanceTotals, FAR};

/// A sweep costs at least as much as this many plain searches.
pub(super) const SEARCHES_PER_SWEEP: usize = 16;

/// The number of other listed words that a word with these `neighbours` has a ladder to.
pub(super) fn reach(graph: &Graph, word: &Word, neighbours: &[Id]) -> u64 {
    if let Word::Listed(id) = *word {
        return component_size(graph, id) - 1;
    }
    let mut labels: Vec<Id> = neighbours.iter().map(|&next| graph.label(next)).collect();
    labels.sort_unstable();
    labels.dedup();
    labels.into_iter().map(|label| component_size(graph, label)).sum()
}

fn component_size(graph: &Graph, word: Id) -> u64 {
    graph.components.get(component_number(graph, word)).map_or(1, |it| it.ids.len() as u64)
}

/// The index of a word's component in `graph.components`, or their number for an isolated word.
pub(super) fn component_number(graph: &Graph, word: Id) -> usize {
    graph.components.partition_point(|component| component.ids.end <= word)
}

/// Finds the greatest and the total distance from seeds to the rest of their component. It must be
/// used on the solver's pool.
pub(super) struct DistanceTotalsSearch<'a> {
    solver: &'a Solver,
    /// By component, made when a sweep first needs them.
    cliques: Vec<OnceLock<CliqueCover>>,
    /// By linked word, once it has been a lone seed.
    of_words: Vec<OnceLock<DistanceTotals>>,
}

impl<'a> DistanceTotalsSearch<'a> {
    pub(super) fn new(solver: &'a Solver) -> Self {
        let graph = &solver.index().graph;
        let cliques = graph.components.iter().map(|_| OnceLock::new()).collect();
        Self { solver, cliques, of_words: vec![OnceLock::new(); graph.linked_words() as usize] }
    }

    /// The hops from each of `words` to all that it reaches.
    pub(super) fn of(&self, words: &[Word], progress: &Progress, work: u64) -> Vec<DistanceTotals> {
        let (index, graph) = (self.solver.index(), &self.solver.index().graph);
        let mut seeds: Vec<Vec<Id>> = words.par_iter().map(|word| index.seeds(word)).collect();
        // Ids go component by component.
        seeds.par_iter_mut().for_each(|seeds| seeds.sort_unstable());
        let is_together = |&a: &Id, &b: &Id| graph.label(a) == graph.label(b);
        let sets = seeds.par_iter().flat_map_iter(|seeds| seeds.chunk_by(is_together));
        let mut new: Vec<&[Id]> = sets.filter(|seeds| self.known(seeds).is_none()).collect();
        new.par_sort_unstable();
        new.dedup();
        let found = self.search(&new, progress, work);
        let of_set = |seeds: &[Id]| {
            let Ok(at) = new.binary_search(&seeds) else { return self.known(seeds) };
            Some(match *seeds {
                [word] => *self.of_words[word as usize].get_or_init(|| found[at]),
                _ => found[at],
            })
        };
        let totals = |(word, seeds): (&Word, &Vec<Id>)| {
            let step = u32::from(!word.is_listed());
            seeds.chunk_by(is_together).fold(DistanceTotals::default(), |sum, seeds| {
                let DistanceTotals { most, total } = of_set(seeds).unwrap_or_default();
                let steps = u64::from(step) * component_size(graph, seeds[0]);
                DistanceTotals { most: sum.most.max(most + step), total: sum.total + total + steps }
            })
        };
        words.par_iter().zip(&seeds).map(totals).collect()
    }

    fn known(&self, seeds: &[Id]) -> Option<DistanceTotals> {
        let &[word] = seeds else { return None };
        // An isolated word reaches nothing.
        self.of_words
            .get(word as usize)
            .map_or(Some(DistanceTotals::default()), |it| it.get().copied())
    }

    /// Whether a sweep is cheaper than `lanes` plain searches, and fits a thread's memory for bands.
    /// Deeper components cost more, because a sweep visits every word once for each distance.
    fn is_worth_a_sweep(&self, component: &Component, lanes: usize) -> bool {
        let links = self.solver.index().graph.neighbours_of_all(&component.ids).len() / 2;
        let bytes = MultiSourceSearch::bytes_for(component.ids.len(), links);
        lanes >= SEARCHES_PER_SWEEP + component.hops_bound as usize / 2
            && bytes <= self.solver.budget().band_bytes
    }

    /// Divides `sets` into tasks, and gives the cliques of each that is a sweep.
    fn plan<'s>(&self, sets: &'s [&'s [Id]]) -> Vec<(&'s [&'s [Id]], Option<&CliqueCover>)> {
        let (index, graph) = (self.solver.index(), &self.solver.index().graph);
        let by_component = sets.par_chunk_by(|a, b| graph.label(a[0]) == graph.label(b[0]));
        let by_component: Vec<_> =
            by_component.map(|sets| (component_number(graph, sets[0][0]), sets)).collect();
        let lacks_cliques = |&&(number, sets): &&(usize, &[_])| {
            self.cliques[number].get().is_none()
                && self.is_worth_a_sweep(&graph.components[number], sets.len().min(BAND))
        };
        let new = Vec::from_iter(by_component.iter().filter(lacks_cliques).map(|it| it.0));
        prepare_cliques(index, new.iter().flat_map(|&it| graph.components[it].ids.clone()));
        // Not `get_or_init`, in which a thread that steals work could wait on itself.
        let make = |&it: &usize| _ = self.cliques[it].set(cliques_of(index, &graph.components[it]));
        new.par_iter().for_each(make);
        let tasks = by_component.into_iter().flat_map(|(number, sets)| {
            let (component, cliques) = (&graph.components[number], &self.cliques[number]);
            let is_sweep = move |lanes| self.is_worth_a_sweep(component, lanes);
            sets.chunks(BAND)
                .map(move |sets| (sets, cliques.get().filter(|_| is_sweep(sets.len()))))
        });
        tasks.collect()
    }

    /// Each of the `sets` lies in one component, and they come component by component. `work` is
    /// added to `progress` as they are finished.
    pub(super) fn search(
        &self,
        sets: &[&[Id]],
        progress: &Progress,
        work: u64,
    ) -> Vec<DistanceTotals> {
        let (solver, index, graph) = (self.solver, self.solver.index(), &self.solver.index().graph);
        if sets.is_empty() {
            progress.add_work(work);
        }
        let words_to_visit: u64 =
            sets.par_iter().map(|seeds| component_size(graph, seeds[0])).sum();
        let spare_sweeps = SegQueue::<MultiSourceSearch>::new();
        let run = |&(sets, cliques): &(&[&[Id]], Option<&CliqueCover>),
                   scratch: &mut BandScratch| {
            let share = component_size(graph, sets[0][0]) as f64 / words_to_visit as f64;
            let work_per_set = work as f64 * share;
            let mut totals = vec![DistanceTotals::default(); sets.len()];
            if let Some(cliques) = cliques.filter(|_| !progress.is_cancelled()) {
                // Free this thread's band tables, because the sweep takes their share of the memory.
                *scratch = BandScratch::default();
                let mut sweep = spare_sweeps.pop().unwrap_or_default();
                sweep.run(solver.level(), cliques, sets, &mut totals);
                spare_sweeps.push(sweep);
                for (seeds, totals) in sets.iter().zip(&mut totals) {
                    add_hop_to_homophones(index, seeds, totals);
                }
                progress.add_work((work_per_set * sets.len() as f64) as u64);
            } else {
                let searches = totals.par_iter_mut().zip(sets);
                let searches = searches.with_min_len(4).filter(|_| !progress.is_cancelled());
                searches.for_each_init(
                    || solver.scratch(),
                    |scratch, (totals, seeds)| {
                        *totals = plain_search(graph, &mut scratch.flood, seeds);
                        progress.add_work(work_per_set as u64);
                    },
                );
            }
            totals
        };
        let tasks = self.plan(sets);
        let words = tasks.iter().map(|(sets, _)| component_size(graph, sets[0][0]) as usize);
        solver.map_with_band_scratch(&tasks, solver.budget().band_workers(words), run).concat()
    }
}

fn plain_search(graph: &Graph, flood: &mut BreadthFirstSearch, seeds: &[Id]) -> DistanceTotals {
    flood.spread(graph, seeds, FAR);
    let hops = flood.reached().iter().map(|&word| flood.distance(word));
    DistanceTotals { most: hops.clone().next_back().unwrap_or(0), total: hops.map(u64::from).sum() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::dictionary::Dictionary;

    #[test]
    fn many_threads_make_the_same_sweeps_over_the_same_cliques_as_one() {
        let plan = |threads| {
            let codes = Dictionary::from_words((0..1030).map(|it| format!("{it:04}"))).unwrap();
            let solver = Solver::builder().threads(threads).memory(8 << 30).build(codes).unwrap();
            assert_eq!(solver.threads(), threads);
            let (words, search) = (Vec::from_iter(0..1030), DistanceTotalsSearch::new(&solver));
            let sets: Vec<&[Id]> = words.chunks(1).collect();
            let tasks = solver.pool().install(|| search.plan(&sets)).into_iter();
            Vec::from_iter(
                tasks.map(|(sets, it)| (sets.len(), it.map(|it| it.members.targets.clone()))),
            )
        };
        let tasks = plan(1);
        let kinds = tasks.iter().map(|(lanes, cliques)| (*lanes, cliques.is_some()));
        assert!(kinds.eq([(BAND, true), (BAND, true), (6, false)]));
        assert_eq!(tasks, plan(64));
    }
}
