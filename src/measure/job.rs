//! The jobs of `words`, which adds measures of each row's word, and of `dict --links`.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::measures::{SearchedMeasures, WordMeasurer};
use crate::base::cells::{AddedColumn, CellType, CellWriter};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::base::numbers::counted_as;
use crate::base::progress::Progress;
use crate::base::text::{GROUP, PaddedStr};
use crate::engine::bulk::InMemoryRun;
use crate::engine::bulk::answers::Answer;
use crate::engine::bulk::sheet::Sheet;
use crate::engine::bulk::sheet_writer::SheetWriter;
use crate::engine::route::SearchDecision;
use crate::engine::scratch::EndpointSeeds;
use crate::engine::terms::AnswerNeeds;
use crate::index::{Index, Word};
use crate::run::batch::Batch;
use crate::run::choices::WordColumn;
use crate::run::folder::FolderJob;
use crate::run::folder::run::run_folder;
use crate::run::in_memory::write_answers;
use crate::run::pipeline::job::Job;
use crate::run::pipeline::summary::Summary;
use crate::search::graph::{Id, SpellingRank};
use crate::table::column_names::InputRowKind;
use crate::table::input::Input;
use crate::table::output::{GeneratedTableWriter, OutputResources};
use crate::table::rows::JobCells;
use crate::table::sink::Sink;
use crate::words::sounds::is_slashed;

/// The weight in the progress bar of each search in `precompute`. These are nearly all of the work.
const PRECOMPUTE_WORK: u64 = 1 << 16;
/// Enough listed words to give each of many threads several sweeps.
const MOST_WORDS_AT_ONCE: usize = 1 << 18;
const SOUNDS_NAMED: usize = 20;

impl Batch<'_> {
    /// The column that [`words`](Self::words) measures: a name, or a number from 1.
    pub fn word(mut self, column: impl Into<String>) -> Self {
        self.settings.word = Some(column.into());
        self
    }

    /// The columns that [`words`](Self::words) adds, in order. The default is `neighbours` and
    /// `reach`, or with [`to`](Self::to), `hops` and `next`.
    pub fn word_columns(mut self, columns: impl Into<Vec<WordColumn>>) -> Self {
        self.settings.word_columns = Some(columns.into());
        self
    }

    /// Makes [`listed_words`](Self::listed_words) leave out the words that have no ladder
    /// [`to`](Self::to) the end word. It is an error for [`words`](Self::words), which keeps each row.
    pub fn linked(mut self, linked: bool) -> Self {
        self.settings.linked = linked;
        self
    }

    /// Writes each row of `words` with measures of its word added. The word need not be listed.
    ///
    /// ```
    /// use wordladder::{Batch, Dictionary, Input, Solver, WordColumn};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat", "may", "bay"])?)?;
    /// let (words, mut out) = (Input::new("words", &b"id,word\n7,cat\n"[..]), Vec::new());
    /// let columns = [WordColumn::Neighbours, WordColumn::MeanHops];
    /// let summary = Batch::new(&solver).word_columns(columns).words(words, &mut out)?;
    /// assert_eq!(out, b"id,word,neighbours,mean_hops\n7,cat,1,2.000000\n");
    /// assert_eq!((summary.results.listed, summary.results.unlisted), (0, 1));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn words(&self, words: Input, out: impl Sink + Send) -> Result<Summary<Measured>> {
        self.run(self.words_job()?, InputRowKind::Words, words, out)
    }

    /// The same for a folder, as in [`solve_folder`](Self::solve_folder).
    pub fn words_folder(&self, job: &FolderJob) -> Result<Summary<Measured>> {
        run_folder(self, job, InputRowKind::Words, || self.words_job())
    }

    fn words_job(&self) -> Result<impl Job<Totals = Measured>> {
        if self.settings.linked {
            return Err(Error::setting(message!(
                ["linked"],
                " chooses among the listed words, so it cannot go with words of your own"
            )));
        }
        WordMeasurer::new(self.solver, &self.settings)
    }

    /// Writes each listed word, in code point order, with the measures of [`words`](Self::words).
    ///
    /// ```
    /// use wordladder::{Batch, Dictionary, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat", "may", "dog"])?)?;
    /// let mut hints = Vec::new();
    /// Batch::new(&solver).to("bay").listed_words(&mut hints)?;
    /// assert_eq!(hints, b"word,hops,next\ndog,,\nmat,2,may\nmay,1,bay\n");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn listed_words(&self, out: impl Sink + Send) -> Result<Summary<Measured>> {
        let (solver, settings, progress) = (self.solver, &self.settings, &self.progress);
        let (index, graph) = (solver.index(), &solver.index().graph);
        let job = WordMeasurer::new(solver, settings)?;
        let mut columns = job.added_columns();
        columns.iter_mut().for_each(|column| column.name.insert_str(0, &settings.prefix));
        columns.insert(0, AddedColumn::new("word", CellType::Text));
        let resources = OutputResources::of(solver);
        let mut table = GeneratedTableWriter::start(out, settings.format, &columns, resources)?;

        let target = job.target.as_deref().and_then(|word| index.read_word_or_sounds(word));
        let mut ids: Vec<_> = (0..graph.len() as SpellingRank).map(|it| graph.id(it)).collect();
        if let Some(target) = target.as_ref().filter(|_| settings.linked) {
            let if_linked = |seeds: &mut EndpointSeeds, &id: &Id| {
                let route = solver.route(&Word::Listed(id), target, seeds);
                (!matches!(route, SearchDecision::Refused(_))).then_some(id)
            };
            let linked = ids.par_iter().map_init(EndpointSeeds::default, if_linked);
            ids = solver.pool().install(|| linked.flatten_iter().collect());
        }
        // What the output and the job leave is halved between the rows and the search for their ladders.
        let memory = solver.budget().for_run() - resources.memory;
        let memory = memory.saturating_sub(job.table_bytes()).max(memory / 4) / 2;
        let at_once = (memory / job.most_row_bytes()).clamp(1, MOST_WORDS_AT_ONCE);
        let run = InMemoryRun { solver, needs: job.needs, progress, memory };
        progress.set_work(0, ids.len() as u64 * (1 + job.precompute_work()));
        for ids in ids.chunks(at_once) {
            let words: Vec<Word> = ids.iter().map(|&id| Word::Listed(id)).collect();
            let work = words.len() as u64 * job.precompute_work();
            let searched = solver.pool().install(|| job.search(&words, progress, work));
            write_answers(
                &run,
                &mut table,
                &words,
                |word, writer| writer.ask_words(word, target.as_ref().unwrap_or(word)),
                |row, answer, out| {
                    job.write_words([index.spell(ids[row])], out);
                    job.write_cells(answer, searched[row], out);
                },
            )?;
            progress.add_rows(ids.len());
            progress.add_work(ids.len() as u64);
        }
        let results = Measured { listed: ids.len() as u64, ..Measured::default() };
        Ok(self.summary(results.listed, table.finish()?, results))
    }

    /// Writes the dictionary's [links](crate::Solver::links) as the columns `source` and `target`.
    ///
    /// ```
    /// use wordladder::{Batch, Dictionary, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["mat", "may", "dog"])?)?;
    /// let mut out = Vec::new();
    /// Batch::new(&solver).links(&mut out)?;
    /// assert_eq!(out, b"source,target\nmat,may\n");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn links(&self, out: impl Sink + Send) -> Result<Summary<()>> {
        let graph = &self.solver.index().graph;
        let rows = graph.neighbours_of_all(&(0..graph.linked_words())).len() as u64 / 2;
        self.progress.set_work(0, rows);
        let columns = ["source", "target"].map(|name| AddedColumn::new(name, CellType::Text));
        let (format, resources) = (self.settings.format, OutputResources::of(self.solver));
        let mut table = GeneratedTableWriter::start(out, format, &columns, resources)?;
        for (source, target) in self.solver.links() {
            table.row(|out| [source, target].into_iter().for_each(|word| out.text(word)))?;
            self.progress.add_rows(1);
            self.progress.add_work(1);
            self.progress.check()?;
        }
        Ok(self.summary(rows, table.finish()?, ()))
    }
}

impl Job for WordMeasurer<'_> {
    type Kept = Vec<SearchedMeasures>;
    type Totals = Measured;

    fn needs(&self) -> AnswerNeeds {
        self.needs
    }

    fn columns(&self) -> Vec<AddedColumn> {
        self.added_columns()
    }

    fn bytes(&self) -> usize {
        self.table_bytes()
    }

    /// With no target a word is paired with itself, which needs no search.
    fn ask(&self, rows: &[JobCells], writer: &mut SheetWriter, kept: &mut Self::Kept) -> u32 {
        let (index, target) = (self.index, self.target.as_deref().map(PaddedStr::from));
        let mut pairs = [[PaddedStr::default(); 2]; GROUP];
        for (pair, &[word, ..]) in pairs.iter_mut().zip(rows) {
            *pair = [word, target.unwrap_or(word)];
        }
        kept.resize(kept.len() + rows.len(), SearchedMeasures::default());
        let (pairs, mut invalid) = (&pairs[..rows.len()], 0);
        // Under sounds, text between slashes is itself a pronunciation.
        let is_pronunciation = |typed: &PaddedStr| is_slashed(typed.text());
        if !(index.dictionary.has_sounds() && pairs.as_flattened().iter().any(is_pronunciation)) {
            return writer.ask(pairs);
        }
        for (row, pair) in pairs.iter().enumerate() {
            match pair.map(|typed| index.read_word_or_sounds(typed.text())) {
                [Some(start), Some(end)] => writer.ask_words(&start, &end),
                _ => invalid |= writer.ask(&[*pair]) << row,
            }
        }
        invalid
    }

    fn precompute_work(&self) -> u64 {
        PRECOMPUTE_WORK * self.searches()
    }

    fn precompute(&self, sheet: &Sheet, kept: &mut Self::Kept, progress: &Progress, work: u64) {
        if self.searches() == 0 {
            return;
        }
        let valid =
            kept.iter_mut().enumerate().filter_map(|(row, it)| Some((it, sheet.start(row)?)));
        let (rows, words): (Vec<_>, Vec<_>) = valid.unzip();
        rows.into_iter().zip(self.search(&words, progress, work)).for_each(|(row, it)| *row = it);
    }

    fn write(
        &self,
        kept: &Self::Kept,
        row: usize,
        answer: &Answer,
        out: &mut impl CellWriter,
        tally: &mut Measured,
    ) {
        tally.count(self.index, answer.start());
        self.write_cells(answer, kept[row], out);
    }

    fn sum(&self, tallies: Vec<Measured>) -> Measured {
        let mut all = Measured::default();
        tallies.into_iter().for_each(|tally| all.merge(tally));
        all
    }

    fn merge(&self, all: &mut Measured, next: Measured) -> Result<()> {
        all.merge(next);
        Ok(())
    }

    fn finish(&self, summary: &mut Summary<Measured>) {
        summary.results.missing.notes().into_iter().for_each(|note| summary.note(note));
    }
}

/// The results of [`Batch::words`], which has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Measured {
    /// Rows whose word is in the dictionary.
    pub listed: u64,
    /// Rows with another word.
    pub unlisted: u64,
    /// Rows without a word.
    pub invalid: u64,
    missing: MissingSounds,
}

impl Measured {
    fn count(&mut self, index: &Index, word: Option<Word>) {
        match &word {
            None => self.invalid += 1,
            Some(Word::Listed(_)) => self.listed += 1,
            Some(word @ Word::Unlisted(text)) => {
                self.unlisted += 1;
                self.missing.unpronounced_rows += usize::from(!index.has_symbols(word));
                self.missing.add_sounds(index.dictionary.unknown_sounds(text).map(excerpt));
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.listed += other.listed;
        self.unlisted += other.unlisted;
        self.invalid += other.invalid;
        self.missing.unpronounced_rows += other.missing.unpronounced_rows;
        self.missing.add_sounds(other.missing.sounds);
    }
}

/// What the pronunciations lack for the words that were asked about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct MissingSounds {
    unpronounced_rows: usize,
    /// The first few in code point order, so that the order of the rows does not matter.
    sounds: BTreeSet<String>,
}

impl MissingSounds {
    fn add_sounds(&mut self, sounds: impl IntoIterator<Item = String>) {
        for sound in sounds {
            if self.sounds.insert(sound) && self.sounds.len() > SOUNDS_NAMED + 1 {
                self.sounds.pop_last();
            }
        }
    }

    fn notes(&self) -> Vec<Message> {
        let (mut notes, rows) = (Vec::new(), self.unpronounced_rows);
        if rows > 0 {
            let rows = counted_as(rows as u64, "row has a word", "rows have words");
            notes.push(message!(
                "{rows} with no pronunciation in ",
                ["sounds"],
                ", and so empty cells"
            ));
        }
        let sounds = &self.sounds;
        if !sounds.is_empty() {
            let named =
                Vec::from_iter(sounds.iter().take(SOUNDS_NAMED).map(String::as_str)).join(" ");
            let more = if sounds.len() > SOUNDS_NAMED { " and more" } else { "" };
            notes.push(message!(
                "read sounds that the words of ",
                ["sounds"],
                " do not have: {named}{more}"
            ));
        }
        notes
    }
}
