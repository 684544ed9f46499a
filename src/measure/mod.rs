//! Describes a dictionary's graph: here as a whole, and in [`measures`] word by word.

mod cliques;
mod distances;
mod farthest;
pub(crate) mod job;
pub(crate) mod measures;
mod nearest;
#[cfg(feature = "report")]
mod report;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::engine::solver::Solver;
use crate::engine::terms::Prefer;
use crate::index::Word;
use crate::search::graph::{Id, SpellingRank};

const BEST_LINKED_KEPT: usize = 5;

/// The shape of a dictionary, from [`Solver::survey`].
///
/// ```
/// use wordladder::{Dictionary, Progress, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb", "word"])?)?;
/// let survey = solver.survey(&Progress::default())?;
/// assert_eq!((survey.total.components, survey.by_length[&2].links), (2, 2));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Survey {
    /// All the words.
    #[serde(flatten)]
    pub total: Shape,
    /// The words of each length. With edit moves, a link counts under its shorter word, a component
    /// under each length that it holds, and a ladder under the length of its start.
    pub by_length: BTreeMap<usize, Shape>,
    /// Words by their number of neighbours.
    pub degrees: BTreeMap<usize, u64>,
    /// Components by their number of words.
    pub component_sizes: BTreeMap<usize, u64>,
}

/// Figures for some of a dictionary's words.
///
/// ```
/// use wordladder::{Dictionary, Progress, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"])?)?;
/// let shape = solver.survey(&Progress::default())?.total;
/// assert_eq!((shape.best_linked[0].0.as_str(), shape.longest_ladder.len()), ("ab", 3));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shape {
    /// How many there are.
    pub words: u64,
    /// Pairs that are one move apart.
    pub links: u64,
    /// Groups that ladders join. An isolated word is one.
    pub components: u64,
    /// Words with no neighbour.
    pub isolated: u64,
    /// The words in the largest component.
    pub largest_component: u64,
    /// The hops of the longest ladder.
    pub diameter: u64,
    /// A shortest ladder that no other is longer than. Empty if there are no links.
    pub longest_ladder: Vec<String>,
    /// The words with the most neighbours, and how many.
    #[serde(serialize_with = "words_and_links")]
    pub best_linked: Vec<(String, usize)>,
}

fn words_and_links<S: Serializer>(words: &[(String, usize)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(words.iter().map(|(word, links)| json!({ "word": word, "links": links })))
}

impl Shape {
    fn add_component(&mut self, size: usize) {
        self.components += 1;
        self.isolated += u64::from(size == 1);
        self.largest_component = self.largest_component.max(size as u64);
    }

    /// Words must come in spelling order, which then breaks ties.
    fn add_word(&mut self, word: &str, degree: usize, own_links: usize) {
        self.words += 1;
        self.links += own_links as u64;
        let place = self.best_linked.partition_point(|other| other.1 >= degree);
        if degree > 0 && place < BEST_LINKED_KEPT {
            self.best_linked.insert(place, (word.to_owned(), degree));
            self.best_linked.truncate(BEST_LINKED_KEPT);
        }
    }

    fn offer_ladder(&mut self, ladder: &[String]) {
        if ladder.len() > self.longest_ladder.len() {
            (self.diameter, self.longest_ladder) = (ladder.len() as u64 - 1, ladder.to_vec());
        }
    }

    /// The figures in a row of a table, in the order of the fields.
    pub(crate) fn numbers(&self) -> [u64; 6] {
        let Self { words, links, components, isolated, largest_component, diameter, .. } = *self;
        [words, links, components, isolated, largest_component, diameter]
    }
}

impl Solver {
    /// The listed words that are one move from `word`, in code point order. It need not be listed
    /// itself. `None` if it is not a word.
    ///
    /// ```
    /// use wordladder::{Dictionary, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["rat", "mat", "may"])?)?;
    /// assert_eq!(solver.neighbours("CAT").unwrap(), ["mat", "rat"]);
    /// assert_eq!(solver.neighbours("mat").unwrap(), ["may", "rat"]);
    /// assert_eq!(solver.neighbours("two words"), None);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn neighbours(&self, word: &str) -> Option<Vec<&str>> {
        let index = self.index();
        let spell = |ids: &[Id]| ids.iter().map(|&id| index.spell(id)).collect();
        Some(match index.read(word.into())? {
            Word::Listed(id) => spell(index.graph.neighbours(id)),
            unlisted => spell(&index.seeds(&unlisted)),
        })
    }

    /// Each pair of words that are one move apart, once: the lesser word first, in code point order.
    ///
    /// ```
    /// use wordladder::{Dictionary, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["may", "mat", "cat", "dog"])?)?;
    /// assert!(solver.links().eq([("cat", "mat"), ("mat", "may")]));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn links(&self) -> impl Iterator<Item = (&str, &str)> {
        let (index, graph) = (self.index(), &self.index().graph);
        (0..graph.len() as SpellingRank).flat_map(move |rank| {
            let neighbours = graph.neighbours(graph.id(rank)).iter();
            let later = neighbours.filter(move |&&other| graph.rank(other) > rank);
            later.map(move |&other| (index.dictionary.word(rank), index.spell(other)))
        })
    }

    /// Counts words, links and components, and finds the longest shortest ladders exactly.
    pub fn survey(&self, progress: &Progress) -> Result<Survey> {
        let (index, graph) = (self.index(), &self.index().graph);
        let mut survey = Survey::default();

        for (rank, text) in (0..).zip(self.dictionary().words()) {
            let word = graph.id(rank);
            let (neighbours, place) = (graph.neighbours(word), |id: Id| (index.length(id), id));
            let own_links = neighbours.iter().filter(|&&other| place(word) < place(other)).count();
            for shape in
                [&mut survey.total, survey.by_length.entry(index.length(word)).or_default()]
            {
                shape.add_word(text, neighbours.len(), own_links);
            }
            *survey.degrees.entry(neighbours.len()).or_default() += 1;
        }

        let isolated = (graph.linked_words()..graph.len() as Id).map(|word| word..word + 1);
        for ids in graph.components.iter().map(|it| it.ids.clone()).chain(isolated) {
            let mut lengths: Vec<usize> = ids.clone().map(|word| index.length(word)).collect();
            lengths.sort_unstable();
            lengths.dedup();
            for length in lengths {
                survey.by_length.entry(length).or_default().add_component(ids.len());
            }
            survey.total.add_component(ids.len());
            *survey.component_sizes.entry(ids.len()).or_default() += 1;
        }

        let farthest = self.pool().install(|| farthest::find(self, progress));
        progress.check()?;
        let ladders = farthest
            .par_iter()
            .map(|(&length, &(_, Reverse(start)))| (length, self.longest_ladder_from(start)));
        for (length, ladder) in self.pool().install(|| ladders.collect::<Vec<_>>()) {
            survey.total.offer_ladder(&ladder);
            survey.by_length.entry(length).or_default().offer_ladder(&ladder);
        }
        Ok(survey)
    }

    fn longest_ladder_from(&self, start: Id) -> Vec<String> {
        let (index, mut scratch) = (self.index(), self.scratch());
        let reach = scratch.flood.fill(&index.graph, start);
        let linked = 0..index.graph.linked_words();
        let ends = linked.filter(|&word| scratch.flood.distance(word) == reach);
        let end = ends.map(|word| index.spell(word)).min().unwrap_or_default();
        drop(scratch);
        // An easy ladder may be longer than a shortest one.
        let prefer = if self.prefer() == Prefer::Easy { Prefer::Common } else { self.prefer() };
        self.solve_preferring(index.spell(start), end, prefer).ladder().unwrap_or_default()
    }
}
