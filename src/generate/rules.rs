//! A recipe applied to a dictionary: which pairs there are, and which of them pass the filters.

use super::order::{FIXED_END, FIXED_START, PairNumbering};
use super::recipe::{Difficulty, Filter, Recipe};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::engine::bulk::InMemoryRun;
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, Count, CountMode, Prefer};
use crate::index::{Index, Word};
use crate::search::FAR;
use crate::search::dag::ShortestLadderDag;
use crate::search::graph::{Id, SpellingRank};

/// The memory for a word's place in the numbering, while that is made, and in the history.
const BYTES_PER_WORD: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// In its queue's order, or in the user's list.
    pub(super) position: u64,
    pub(super) pair: [Id; 2],
    /// Zero if there is no ladder, and until it has been [filtered](PuzzleRules::filter).
    pub(super) hops: u32,
}

pub(super) struct PuzzleRules {
    pub(super) recipe: Recipe,
    /// The fixed start and end, in their normal form.
    fixed: [Option<String>; 2],
    in_force: PairMeasurer,
    /// For `no_shortcut_in` and then `unique_in`, if they are given.
    wider: Vec<(Filter, PairMeasurer)>,
    /// The bytes for each solver's run, for the candidates, and for rows that need their ladders.
    pub(super) memory: usize,
}

impl PuzzleRules {
    pub(super) fn new(solver: &Solver, recipe: &Recipe) -> Result<Self> {
        let fixed = read_fixed_words(solver, recipe)?;
        let words: Vec<&str> = fixed.iter().flatten().map(String::as_str).collect();
        let measurer =
            |of: &Solver, counts| PairMeasurer::new(of.clone(), solver.index(), &words, counts);
        let lists = [
            (Filter::NoShortcutIn, recipe.no_shortcut_in.as_slice()),
            (Filter::UniqueIn, recipe.unique_in.as_slice()),
        ];
        let (mut wider, mut last) = (Vec::new(), solver.clone());
        for (filter, lists) in lists.into_iter().filter(|(_, lists)| !lists.is_empty()) {
            let words =
                lists.iter().try_fold(solver.dictionary().clone(), |all, it| all.union(it))?;
            last = last.companion(words, filter.name())?;
            wider.push((filter, measurer(&last, filter == Filter::UniqueIn)));
        }
        // A list of pairs is held as text, and again as ids.
        let supplied = recipe.pairs.iter().chain(&recipe.keep).chain([&recipe.after]);
        let lists = 4 * supplied.map(|list| list.bytes()).sum::<usize>();
        let (held, all) =
            (lists + solver.dictionary().len() * BYTES_PER_WORD, last.budget().for_run());
        let shares = wider.len() + 2 + usize::from(!recipe.knows_columns());
        let memory = all.saturating_sub(held).max(all / 4) / shares;
        let in_force = measurer(solver, recipe.unique);
        Ok(Self { recipe: recipe.clone(), fixed, in_force, wider, memory })
    }

    pub(super) fn solver(&self) -> &Solver {
        &self.in_force.solver
    }

    pub(super) fn has_fixed_word(&self) -> bool {
        self.fixed != [None, None]
    }

    pub(super) fn spell(&self, word: Id) -> &str {
        match word.checked_sub(FIXED_START) {
            Some(side) => self.fixed[side as usize].as_deref().unwrap_or_default(),
            None => self.solver().index().spell_from_key(word),
        }
    }

    /// `None` if `typed` is not a word, and `Some(None)` if it is neither fixed nor listed.
    pub(super) fn read(&self, typed: &str) -> Option<Option<Id>> {
        let index = self.solver().index();
        let word = index.read(typed.into())?;
        let side = self.fixed.iter().position(|it| it.as_deref() == Some(index.text(&word)));
        Some(match (side, word) {
            (Some(side), _) => Some(FIXED_START + side as Id),
            (None, Word::Listed(id)) => Some(id),
            (None, _) => None,
        })
    }

    /// The first of the filters on single words that a pair fails. Drawn pairs pass them all.
    pub(super) fn endpoint_fault(&self, pair: [Id; 2]) -> Option<Filter> {
        let Recipe { length, endpoints, .. } = &self.recipe;
        let is_endpoint = |&word: &Id| {
            word >= FIXED_START || endpoints.iter().all(|list| list.contains(self.spell(word)))
        };
        let tests = [
            (Filter::Length, pair.iter().all(|&word| length.contains(&self.length(word)))),
            (Filter::Endpoints, pair.iter().all(is_endpoint)),
            (Filter::Start, self.fixed[0].is_none() || pair[0] == FIXED_START),
            (Filter::End, self.fixed[1].is_none() || pair[1] == FIXED_END),
        ];
        tests.into_iter().find(|(_, passes)| !passes).map(|(filter, _)| filter)
    }

    fn length(&self, word: Id) -> usize {
        match word {
            FIXED_START.. => self.solver().index().unlisted_length(self.spell(word)).unwrap_or(0),
            _ => self.solver().index().length(word),
        }
    }

    /// The pairs that a queue of this difficulty shuffles.
    pub(super) fn pairs(&self, difficulty: &Difficulty) -> PairNumbering {
        let index = self.solver().index();
        let fits = |word| self.recipe.length.contains(&self.length(word));
        let mut words: Vec<Id> = match &self.recipe.endpoints {
            Some(list) => list.words().filter_map(|word| index.find(word)).collect(),
            None => {
                (0..index.graph.len() as SpellingRank).map(|rank| index.graph.id(rank)).collect()
            }
        };
        let barred = self.solver().dictionary().barred_endpoints();
        let barred: foldhash::HashSet<Id> = barred.filter_map(|word| index.find(word)).collect();
        words.retain(|&word| fits(word) && !barred.contains(&word));
        let fixed = match (&self.fixed, difficulty) {
            ([Some(_), Some(_)], _) => {
                words = [FIXED_END].into_iter().filter(|&word| fits(word)).collect();
                FIXED_START
            }
            ([Some(_), None], _) => FIXED_START,
            ([None, Some(_)], _) => FIXED_END,
            (_, Difficulty::Hops(_)) => return PairNumbering::linked(&index.graph, &words),
            (_, Difficulty::NoLadder) => {
                let wider = self.wider.iter().find(|it| it.0 == Filter::NoShortcutIn);
                let measurer = wider.map_or(&self.in_force, |it| &it.1);
                return PairNumbering::unlinked(index, &words, |word| measurer.label(word));
            }
        };
        let has_partners = fits(fixed);
        words.retain(|&word| has_partners && self.spell(word) != self.spell(fixed));
        PairNumbering::around(fixed, &index.graph, &words)
    }

    /// Measures the candidates, and keeps those that pass the filters. `suits` says whether one's
    /// hops are wanted. `dropped` is given each of the others, with the first filter that it fails.
    pub(super) fn filter(
        &self,
        candidates: &mut Vec<Candidate>,
        suits: impl Fn(&Candidate) -> bool,
        mut dropped: impl FnMut(&Candidate, Filter),
    ) -> Result<()> {
        let on_hops = if self.recipe.schedule.is_some() { Filter::Schedule } else { Filter::Hops };
        let mut distances = self.in_force.measure(candidates, self)?.into_iter().flatten();
        candidates.retain_mut(|candidate| {
            let (found, [start, end]) = (distances.next().unwrap_or_default(), candidate.pair);
            candidate.hops = found.hops;
            let fault = match found.hops {
                _ if !suits(candidate) => Some(on_hops),
                0 => (self.length(start) != self.length(end)).then_some(on_hops),
                _ => (self.recipe.unique && !found.is_unique).then_some(Filter::Unique),
            };
            fault.inspect(|&filter| dropped(candidate, filter)).is_none()
        });
        for (filter, measurer) in &self.wider {
            let mut distances = measurer.measure(candidates, self)?.into_iter().flatten();
            candidates.retain(|candidate| {
                let found = distances.next().unwrap_or_default();
                let is_as_long = found.hops == candidate.hops;
                let passes = match filter {
                    Filter::UniqueIn => candidate.hops == 0 || (is_as_long && found.is_unique),
                    _ => is_as_long,
                };
                if !passes {
                    dropped(candidate, *filter);
                }
                passes
            });
        }
        Ok(())
    }
}

fn read_fixed_words(solver: &Solver, recipe: &Recipe) -> Result<[Option<String>; 2]> {
    let index = solver.index();
    let read = |setting: &'static str, typed: &Option<String>, must_be_listed: bool| {
        let Some(typed) = typed else { return Ok(None) };
        let problem = match index.read(typed.as_str().into()) {
            None => message!("is not a word: 1 to 255 letters, with no space"),
            Some(word) if !index.has_symbols(&word) => {
                message!("has no pronunciation in ", ["sounds"])
            }
            Some(word) if must_be_listed && !word.is_listed() => {
                message!("is not listed, as ", ["require"], " says it must be")
            }
            Some(word) => return Ok(Some(index.text(&word).to_owned())),
        };
        let typed = excerpt(typed);
        Err(Error::setting(message!([setting], " \"{typed}\" ").then(problem)))
    };
    let start = read("start", &recipe.start, solver.require().start())?;
    let end = read("end", &recipe.end, solver.require().end())?;
    if start.is_some() && start == end {
        return Err(Error::setting(message!(["start"], " and ", ["end"], " are the same word")));
    }
    Ok([start, end])
}

/// A pair's shortest ladders.
#[derive(Clone, Copy, Default)]
struct Distance {
    /// Zero if there is no ladder, since a pair's words differ.
    hops: u32,
    /// Whether there is exactly one. Known only if the measurer counts ladders.
    is_unique: bool,
}

impl Distance {
    fn new(hops: Option<u32>, count: Option<&Count>) -> Self {
        Self { hops: hops.unwrap_or(0), is_unique: count == Some(&Count::small(1)) }
    }
}

/// Measures pairs in one dictionary: the one in force, or that with another list's words.
struct PairMeasurer {
    solver: Solver,
    counts: bool,
    /// By the id in force, this solver's id. `None` if they are the same.
    own_ids: Option<Vec<Id>>,
    /// With a fixed word, the distance of each of this solver's words from it. With two, theirs.
    from_fixed: Option<Vec<Distance>>,
}

impl PairMeasurer {
    /// `solver` knows every word of `in_force`. `fixed` holds the fixed words, if any.
    fn new(solver: Solver, in_force: &Index, fixed: &[&str], counts: bool) -> Self {
        let own_id = |word| solver.index().find(in_force.spell(word)).unwrap_or(word);
        let own_ids = (!std::ptr::eq(solver.index(), in_force))
            .then(|| (0..in_force.graph.len() as Id).map(own_id).collect());
        let from_fixed = match *fixed {
            [word] => Some(measure_all(&solver, word)),
            [start, end] => {
                let solution = solver.solve_preferring(start, end, Prefer::Spelling);
                Some(vec![Distance::new(solution.hops(), Some(&solution.count()))])
            }
            _ => None,
        };
        Self { solver, counts, own_ids, from_fixed }
    }

    fn own_id(&self, word: Id) -> Id {
        self.own_ids.as_ref().map_or(word, |ids| ids[word as usize])
    }

    /// Equal for two words exactly when a ladder joins them.
    fn label(&self, word: Id) -> Id {
        self.solver.index().graph.label(self.own_id(word))
    }

    /// In parts, which are in order.
    fn measure(&self, candidates: &[Candidate], rules: &PuzzleRules) -> Result<Vec<Vec<Distance>>> {
        if let Some(distances) = &self.from_fixed {
            let look_up = |candidate: &Candidate| {
                let free = candidate.pair.into_iter().find(|&word| word < FIXED_START);
                distances[free.map_or(0, |word| self.own_id(word)) as usize]
            };
            return Ok(vec![candidates.iter().map(look_up).collect()]);
        }
        let count = if self.counts { CountMode::Uniqueness } else { CountMode::No };
        let needs = AnswerNeeds { count, ..AnswerNeeds::default() };
        let (progress, memory) = (&rules.recipe.progress, rules.memory);
        InMemoryRun { solver: &self.solver, needs, progress, memory }.run(
            candidates.len(),
            |range, writer| {
                for candidate in &candidates[range] {
                    let [start, end] = candidate.pair.map(|word| self.own_id(word));
                    writer.ask_listed(start, end);
                }
            },
            |part: &mut Vec<Distance>, answer| {
                part.push(Distance::new(answer.hops(), answer.count()));
            },
        )
    }
}

/// One search from `fixed` measures every word against it.
fn measure_all(solver: &Solver, fixed: &str) -> Vec<Distance> {
    let (index, mut scratch) = (solver.index(), solver.scratch());
    let (graph, flood) = (&index.graph, &mut scratch.flood);
    let mut distances = vec![Distance::default(); graph.len()];
    let Some(fixed) = index.read(fixed.into()) else { return distances };
    flood.spread(graph, &index.seeds(&fixed), FAR);
    let dag = ShortestLadderDag { graph, distance: |word| flood.distance(word) };
    for &word in flood.reached() {
        let mut steps = dag.steps(word);
        let is_unique = steps.next().is_none_or(|next| distances[next as usize].is_unique)
            && steps.next().is_none();
        let hops = flood.distance(word) + u32::from(!fixed.is_listed());
        distances[word as usize] = Distance { hops, is_unique };
    }
    distances
}
