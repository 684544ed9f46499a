//! Finds and writes each [`WordColumn`] of a word, for every format.

use std::borrow::Cow;
use std::cell::LazyCell;

use rayon::prelude::*;

use super::cliques::clustering;
use super::distances::{DistanceTotalsSearch, component_number, reach};
use super::nearest::{NearestScratch, NearestWordSearch};
use crate::base::cells::{AddedColumn, CellType, CellWriter};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::progress::Progress;
use crate::base::text::GROUP;
use crate::engine::bulk::answers::Answer;
use crate::engine::bulk::columns::{ColumnSettings, refuse_repeats};
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, Column};
use crate::index::{Index, Word};
use crate::run::choices::WordColumn;
use crate::run::settings::BatchSettings;
use crate::search::DistanceTotals;
use crate::search::graph::{Id, SpellingRank};
use crate::words::dictionary::WordCounts;

impl WordColumn {
    fn kind(self) -> CellType {
        match self {
            Self::Listed => CellType::Boolean,
            Self::Clustering | Self::MeanHops | Self::Old20 => CellType::Decimal,
            Self::Frequency | Self::NeighbourFrequency => CellType::Decimal,
            Self::NeighbourWords | Self::Component | Self::Next | Self::Sounds => CellType::Text,
            Self::Length | Self::Rarity | Self::Neighbours | Self::Reach => CellType::Integer,
            Self::Eccentricity | Self::Hops | Self::CommonerNeighbours => CellType::Integer,
        }
    }
}

/// The measures of a word that take a search, and so are found for many words before any is written.
#[derive(Clone, Copy, Default)]
pub(crate) struct SearchedMeasures {
    totals: DistanceTotals,
    old20: Option<f64>,
}

/// Its tables are empty, and its searches are `None`, unless a column needs them.
pub(crate) struct WordMeasurer<'a> {
    pub(crate) index: &'a Index,
    columns: Vec<WordColumn>,
    style: ColumnSettings,
    /// The normalised word that ladders lead to, if any are needed.
    pub(crate) target: Option<String>,
    /// What the solver must find out about each word's ladder to the target.
    pub(crate) needs: AnswerNeeds,
    /// By rank.
    rarities: &'a [u8],
    frequencies: Vec<f64>,
    /// For the frequencies of unlisted words.
    counts: Option<&'a WordCounts>,
    /// By component.
    first_words: Vec<SpellingRank>,
    totals: Option<DistanceTotalsSearch<'a>>,
    nearest: Option<NearestWordSearch<'a>>,
}

impl<'a> WordMeasurer<'a> {
    pub(crate) fn new(solver: &'a Solver, settings: &BatchSettings) -> Result<Self> {
        let style = &settings.choice();
        use WordColumn::{CommonerNeighbours, Frequency, NeighbourFrequency};
        let (index, graph, words) = (solver.index(), &solver.index().graph, solver.dictionary());
        let columns = settings.word_columns.clone().unwrap_or_else(|| match settings.to {
            Some(_) => vec![WordColumn::Hops, WordColumn::Next],
            None => vec![WordColumn::Neighbours, WordColumn::Reach],
        });
        let has = |column| columns.contains(&column);
        refuse_repeats(&columns)?;
        words.case().check_upper(style.upper)?;
        let target = target(index, settings, &columns)?;
        if has(WordColumn::Sounds) && !words.has_sounds() {
            let refusal =
                message!("the column sounds needs pronunciations; give them with ", ["sounds"]);
            return Err(Error::setting(refusal));
        }
        let rarities = if has(WordColumn::Rarity) { words.need_rarities()? } else { &[] };
        let of_ladder = if has(WordColumn::Next) { Column::Path } else { Column::Hops };
        let needs =
            if target.is_some() { solver.needs(&[of_ladder])? } else { AnswerNeeds::default() };
        let components = graph.components.iter().filter(|_| has(WordColumn::Component));
        let first_words =
            components.filter_map(|it| it.ids.clone().map(|word| graph.rank(word)).min()).collect();
        let counted = columns
            .iter()
            .find(|it| matches!(it, Frequency | NeighbourFrequency | CommonerNeighbours));
        let counts = counted.map(|column| words.need_counts(column.name())).transpose()?;
        let needs_totals = has(WordColumn::Eccentricity) || has(WordColumn::MeanHops);
        Ok(Self {
            index,
            style: style.clone(),
            target,
            needs,
            rarities,
            frequencies: counts.map_or(Vec::new(), |counts| counts.of_all(words)),
            counts,
            first_words,
            totals: needs_totals.then(|| DistanceTotalsSearch::new(solver)),
            nearest: has(WordColumn::Old20).then(|| NearestWordSearch::new(solver)).transpose()?,
            columns,
        })
    }

    /// The memory of its largest table.
    pub(crate) fn table_bytes(&self) -> usize {
        self.nearest.as_ref().map_or(0, |search| search.bytes)
    }

    /// About the most memory that a listed word takes while it is measured and written.
    pub(crate) fn most_row_bytes(&self) -> usize {
        const WITHOUT_NEIGHBOURS: usize = 320;
        let (index, separator) = (self.index, self.style.separator.len());
        let has_neighbours = self.columns.contains(&WordColumn::NeighbourWords);
        let words = 0..if has_neighbours { index.graph.linked_words() } else { 0 };
        let cell =
            |word| index.graph.neighbours(word).len() * (index.spell(word).len() + separator);
        // A buffer that grows may have as much again to spare.
        WITHOUT_NEIGHBOURS + 2 * words.map(cell).max().unwrap_or(0)
    }

    pub(crate) fn added_columns(&self) -> Vec<AddedColumn> {
        self.columns.iter().map(|column| AddedColumn::new(column.name(), column.kind())).collect()
    }

    /// How many kinds of search [`search`](Self::search) makes.
    pub(crate) fn searches(&self) -> u64 {
        u64::from(self.totals.is_some()) + u64::from(self.nearest.is_some())
    }

    /// Adds `work` to the progress, and stops early if that is cancelled. Must run on the pool.
    pub(crate) fn search(
        &self,
        words: &[Word],
        progress: &Progress,
        work: u64,
    ) -> Vec<SearchedMeasures> {
        let mut measures = vec![SearchedMeasures::default(); words.len()];
        let work = work / self.searches().max(1);
        if let Some(search) = &self.totals {
            let found = search.of(words, progress, work);
            measures.iter_mut().zip(found).for_each(|(it, totals)| it.totals = totals);
        }
        if let Some(search) = &self.nearest {
            let groups = measures.par_chunks_mut(GROUP).zip(words.par_chunks(GROUP));
            let groups = groups.filter(|_| !progress.is_cancelled());
            groups.for_each_init(NearestScratch::default, |scratch, (measures, group)| {
                for (measures, word) in measures.iter_mut().zip(group) {
                    measures.old20 = search.mean_distance(word, scratch);
                }
                progress.add_work(work / words.len() as u64 * group.len() as u64);
            });
        }
        measures
    }

    /// Writes the cells of the word that `answer` starts from. They are null if it is not a word.
    pub(crate) fn write_cells(
        &self,
        answer: &Answer,
        SearchedMeasures { totals, old20 }: SearchedMeasures,
        out: &mut (impl CellWriter + ?Sized),
    ) {
        let (index, graph, word) = (self.index, &self.index.graph, answer.start());
        let Some((word, length)) = word.as_ref().and_then(|it| Some((it, index.length_of(it)?)))
        else {
            return self.columns.iter().for_each(|_| out.null());
        };
        let id = if let &Word::Listed(id) = word { Some(id) } else { None };
        let neighbours = LazyCell::new(|| match id {
            Some(id) => Cow::from(graph.neighbours(id)),
            None => Cow::from(index.seeds(word)),
        });
        let frequency_of = |&word: &Id| self.frequencies[graph.rank(word) as usize];
        let frequency = || match word {
            Word::Listed(id) => frequency_of(id),
            Word::Unlisted(text) => self.counts.map_or(0.0, |counts| counts.of(text)),
        };
        for column in &self.columns {
            match column {
                WordColumn::Length => out.integer(length as u64),
                WordColumn::Listed => out.boolean(id.is_some()),
                WordColumn::Rarity => {
                    out.integer_or_null(id.map(|id| self.rarities[graph.rank(id) as usize].into()))
                }
                WordColumn::Neighbours => out.integer(neighbours.len() as u64),
                WordColumn::NeighbourWords => {
                    self.write_words(neighbours.iter().map(|&next| index.spell(next)), out)
                }
                WordColumn::Clustering => out.decimal(clustering(index, word, &neighbours)),
                WordColumn::Component => self.write_words(id.map(|id| self.first_word(id)), out),
                WordColumn::Reach => out.integer(reach(graph, word, &neighbours)),
                WordColumn::Eccentricity | WordColumn::MeanHops if totals.most == 0 => out.null(),
                WordColumn::Eccentricity => out.integer(totals.most.into()),
                WordColumn::MeanHops => {
                    out.decimal(totals.total as f64 / reach(graph, word, &neighbours) as f64)
                }
                WordColumn::Hops => out.integer_or_null(answer.hops().map(u64::from)),
                WordColumn::Next => {
                    let target = self.target.as_deref().filter(|_| answer.hops() == Some(1));
                    let step = answer.steps().iter().next();
                    self.write_words(step.map(|step| index.spell(step)).or(target), out)
                }
                WordColumn::Old20 => match old20 {
                    Some(mean) => out.decimal(mean),
                    None => out.null(),
                },
                WordColumn::Sounds => out.text(&index.sounds(word).unwrap_or_default()),
                WordColumn::Frequency => write_frequency(frequency(), out),
                WordColumn::NeighbourFrequency if neighbours.is_empty() => out.null(),
                WordColumn::NeighbourFrequency => {
                    let sum: f64 = neighbours.iter().map(frequency_of).sum();
                    write_frequency(sum / neighbours.len() as f64, out)
                }
                WordColumn::CommonerNeighbours => {
                    let own = frequency();
                    out.integer(neighbours.iter().filter(|it| frequency_of(it) > own).count() as u64)
                }
            }
        }
    }

    /// One cell, written like a path. Null if there are no words.
    pub(crate) fn write_words<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
        out: &mut (impl CellWriter + ?Sized),
    ) {
        let mut words = words.into_iter().map(|word| match self.style.upper {
            true => Cow::from(self.index.dictionary.case().capitals(word)),
            false => Cow::from(word),
        });
        let Some(first) = words.next() else { return out.null() };
        let text = out.open_text();
        text.push(first.as_bytes());
        for word in words {
            text.push(self.style.separator.as_bytes());
            text.push(word.as_bytes());
        }
        out.close_text(false);
    }

    fn first_word(&self, word: Id) -> &str {
        let first = self.first_words.get(component_number(&self.index.graph, word));
        first.map_or_else(|| self.index.spell(word), |&rank| self.index.dictionary.word(rank))
    }
}

/// The word that ladders lead to, if a column or a setting needs them.
fn target(
    index: &Index,
    settings: &BatchSettings,
    columns: &[WordColumn],
) -> Result<Option<String>> {
    let column = columns.iter().find(|it| matches!(it, WordColumn::Hops | WordColumn::Next));
    let needed_by = column.map(|column| message!("the column {column}"));
    let needed_by = needed_by.or_else(|| settings.linked.then(|| message!(["linked"])));
    let refusal = match (settings.to.as_deref(), needed_by) {
        (None, None) => return Ok(None),
        (Some(to), needed_by) => match index.read_word_or_sounds(to) {
            Some(word) if !index.has_symbols(&word) => {
                message!(["to"], " {to:?} has no pronunciation")
            }
            Some(word) => return Ok(needed_by.map(|_| index.text(&word).to_owned())),
            None => message!(["to"], " takes a word, and {to:?} is not one"),
        },
        (None, Some(it)) => it.then(message!(" needs an end word; give it with ", ["to"])),
    };
    Err(Error::setting(refusal))
}

/// Writes six decimals, or as many as six significant digits need.
fn write_frequency(frequency: f64, out: &mut (impl CellWriter + ?Sized)) {
    if frequency <= 0.0 || frequency >= 0.1 {
        return out.decimal(frequency);
    }
    let most = (5.0 - frequency.log10().floor()) as usize;
    let needed = format!("{frequency:.most$}").trim_end_matches('0').len() - "0.".len();
    out.decimal_with_places(frequency, needed.max(6));
}
