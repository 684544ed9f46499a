//! The job of `check`: adds each answer's verdict.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::grader::{Grader, KeepWords};
use super::groups::GroupTotals;
use super::kept::CheckedRows;
use super::outcome::AnswerStore;
use super::pairs::PairTotals;
use super::terms::Verdict;
use super::totals::Graded;
use crate::base::cells::{AddedColumn, CellType, CellWriter, needs_no_escape};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::engine::bulk::answers::Answer;
use crate::engine::bulk::columns::refuse_repeats;
use crate::engine::bulk::sheet::Sheet;
use crate::engine::bulk::sheet_writer::SheetWriter;
use crate::engine::solver::Solver;
use crate::engine::terms::AnswerNeeds;
use crate::index::ladder_writer::LadderWriter;
use crate::run::batch::Batch;
use crate::run::choices::GradeColumn;
use crate::run::folder::FolderJob;
use crate::run::folder::run::run_folder;
use crate::run::pipeline::job::{Job, UnwrittenRows};
use crate::run::pipeline::summary::Summary;
use crate::run::settings::BatchSettings;
use crate::search::graph::Id;
use crate::search::ids::IdSlice;
use crate::table::column_names::InputRowKind;
use crate::table::input::Input;
use crate::table::output::OutputBuffer;
use crate::table::rows::JobCells;
use crate::table::sink::Sink;
use crate::words::spelling::bare;

/// So many pairs, counted once for each group, take 2 MB in a part's record.
const MOST_RECORDED_PAIRS: usize = 1 << 16;

impl Batch<'_> {
    /// Writes each row of `answers` with its grade added: `verdict`, `at`, `moves` and `best`,
    /// unless other columns were chosen.
    ///
    /// ```
    /// # use wordladder::{Batch, Dictionary, GradeColumn, Input, Solver};
    /// # let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
    /// let (rows, mut out) = ("start,end,answer\ncat,may,Try CAT → CAY → MAY!\n", Vec::new());
    /// let batch = Batch::new(&solver).extract(true).grade_columns([GradeColumn::Word]);
    /// batch.check(Input::new("rows", rows.as_bytes()), &mut out)?;
    /// assert!(out.ends_with(b"MAY!,cay\n"));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn check(&self, answers: Input, out: impl Sink + Send) -> Result<Summary<Graded>> {
        self.run(CheckJob::new(self.solver, &self.settings)?, InputRowKind::Answers, answers, out)
    }

    /// The same for a folder, as in [`solve_folder`](Self::solve_folder).
    pub fn check_folder(&self, job: &FolderJob) -> Result<Summary<Graded>> {
        let batch = self.clone().details(true);
        run_folder(&batch, job, InputRowKind::Answers, || {
            CheckJob::new(self.solver, &batch.settings)
        })
    }
}

pub(crate) struct CheckJob<'a> {
    solver: &'a Solver,
    settings: &'a BatchSettings,
    grader: Grader<'a>,
    ladder_writer: LadderWriter<'a>,
    is_separator_plain: bool,
    has_groups: bool,
    /// Without groups, rows are counted as one group until their pairs are too many to keep.
    counts_groups: AtomicBool,
    needs_left: bool,
    only: Option<Vec<Verdict>>,
}

impl<'a> CheckJob<'a> {
    pub(crate) fn new(solver: &'a Solver, settings: &'a BatchSettings) -> Result<Self> {
        refuse_repeats(settings.grade_columns())?;
        solver.dictionary().case().check_upper(settings.upper)?;
        let has = |column| settings.grade_columns().contains(&column);
        let needs_left = has(GradeColumn::Left) || has(GradeColumn::Score);
        let keep_words = if has(GradeColumn::Read) {
            KeepWords::All
        } else if settings.details || needs_left || has(GradeColumn::Word) {
            KeepWords::Faulty
        } else {
            KeepWords::None
        };
        let has_groups = settings.by.is_some();
        let mut grader = Grader::general(solver, settings.extract, keep_words).with_fast_way();
        if let [path, ..] = &settings.answer[..] {
            grader.column = if settings.answer.len() == 1 { path } else { "PATH" };
        }
        Ok(Self {
            solver,
            settings,
            grader,
            ladder_writer: solver.index().ladder_writer(settings.upper),
            is_separator_plain: needs_no_escape(settings.separator())
                && !settings.separator().contains('\n'),
            has_groups,
            counts_groups: (has_groups || settings.details).into(),
            needs_left,
            only: settings.only()?,
        })
    }

    /// How many pairs are remembered, counted once for each group that answered them.
    fn most_pairs(&self) -> usize {
        let fitting = self.solver.budget().for_run() / 3 / PairTotals::ENTRY_BYTES;
        match (self.has_groups, self.settings.details) {
            (true, _) => fitting,
            // They give only the overall intervals, which is not worth more memory or time.
            (false, true) => fitting.min(MOST_RECORDED_PAIRS),
            (false, false) => 0,
        }
    }

    fn write_words(&self, store: &AnswerStore, words: &[Id], out: &mut impl CellWriter) {
        if words.is_empty() {
            return out.null();
        }
        let (text, separator) = (out.open_text(), self.settings.separator().as_bytes());
        let are_plain = if AnswerStore::are_listed(words) {
            self.ladder_writer.write_words(IdSlice::wide(words), separator, text)
        } else {
            for &word in words {
                self.ladder_writer.write_text(store.spell(self.solver.index(), word).into(), text);
                text.push(separator);
            }
            false
        };
        text.truncate(text.len() - separator.len());
        out.close_text(are_plain && self.is_separator_plain);
    }
}

impl Job for CheckJob<'_> {
    type Kept = CheckedRows;
    type Totals = Graded;

    fn needs(&self) -> AnswerNeeds {
        AnswerNeeds::default()
    }

    fn columns(&self) -> Vec<AddedColumn> {
        use GradeColumn::{At, Best, Left, Moves, Read, Score, Word};
        let kind = |column: &GradeColumn| match column {
            GradeColumn::Verdict => {
                CellType::Name(Verdict::ALL.iter().map(|it| it.name()).collect())
            }
            At | Moves | Best | Left => CellType::Integer,
            Word | Read => CellType::Text,
            Score => CellType::Decimal,
        };
        self.settings
            .grade_columns()
            .iter()
            .map(|it| AddedColumn::new(it.name(), kind(it)))
            .collect()
    }

    fn bytes(&self) -> usize {
        self.solver.budget().for_long_replies() + self.most_pairs() * PairTotals::ENTRY_BYTES
    }

    fn ask(&self, rows: &[JobCells], writer: &mut SheetWriter, kept: &mut CheckedRows) -> u32 {
        if self.has_groups {
            for (row, [.., group]) in (kept.answers.outcomes.len()..).zip(rows) {
                kept.groups.put(row, bare(group.text()));
            }
        }
        // This looks the pairs up together, which brings them into the cache for the grader.
        let invalid = writer.ask(rows);
        self.grader.read_all(rows, kept.has_types, &mut kept.answers);
        if self.has_groups || self.settings.details {
            kept.expect_best();
        }
        invalid
    }

    fn ask_follow_ups(&self, writer: &mut SheetWriter, kept: &mut CheckedRows) {
        if self.needs_left {
            for row in 0..kept.answers.outcomes.len() {
                kept.answers.follow_up(row).inspect(|&word| writer.ask_from(word, row));
            }
        }
    }

    fn validate(&self, kept: &CheckedRows, rows_before: u64) -> Result<()> {
        let Some((at, why)) = &kept.answers.refusal else { return Ok(()) };
        let row = rows_before + *at as u64 + 1;
        Err(Error::input(message!("the answer in row {row} ").then(why.clone())))
    }

    #[inline]
    fn write(
        &self,
        kept: &CheckedRows,
        row: usize,
        answer: &Answer,
        out: &mut impl CellWriter,
        tally: &mut Graded,
    ) {
        let (store, grade) = (&kept.answers, kept.answers.outcomes[row].grade(answer.hops()));
        for column in self.settings.grade_columns() {
            match column {
                GradeColumn::Verdict => out.name(grade.verdict as usize),
                GradeColumn::At => out.integer_or_null(grade.at.map(u64::from)),
                GradeColumn::Moves => out.integer_or_null(grade.moves.map(u64::from)),
                GradeColumn::Best => out.integer_or_null(grade.best.map(u64::from)),
                GradeColumn::Word => self.write_words(store, store.faulty_word(row), out),
                GradeColumn::Read => self.write_words(store, store.words(row), out),
                GradeColumn::Left => out.integer_or_null(kept.left(row, grade.best).map(u64::from)),
                GradeColumn::Score => match grade.score(kept.left(row, grade.best)) {
                    Some(score) => out.decimal(score),
                    None => out.null(),
                },
            }
        }
        kept.set_best(row, grade.best);
        tally.count(grade);
    }

    #[inline]
    fn keeps(&self, kept: &CheckedRows, row: usize, answer: &Answer) -> bool {
        let verdict = || kept.answers.outcomes[row].grade(answer.hops()).verdict;
        self.only.as_ref().is_none_or(|only| only.contains(&verdict()))
    }

    fn write_rows(&self, rows: UnwrittenRows<Self>, out: &mut OutputBuffer, tally: &mut Graded) {
        let (kept, sheet) = (rows.kept(), rows.sheet());
        if self.needs_left {
            kept.read_follow_ups(self.solver, sheet, rows.progress());
        }
        rows.write_each(out, tally);
        if self.counts_groups.load(Relaxed) && kept.is_written() {
            // Counting here leaves the in-order tally only the merging.
            kept.count_groups(self.solver.index(), sheet);
        }
    }

    fn tally_in_order(&self, sheet: &Sheet, kept: &CheckedRows, tally: &mut Graded) -> Result<()> {
        let (index, store, rows_before) = (self.solver.index(), &kept.answers, tally.rows);
        tally.rows += store.outcomes.len() as u64;
        if self.counts_groups.load(Relaxed) {
            tally
                .groups
                .merge(kept.swap_group_totals(GroupTotals::default()), self.most_pairs())?;
            if !self.has_groups && tally.groups.pairs.is_dropped {
                self.counts_groups.store(false, Relaxed);
            }
        } else if self.settings.details {
            tally.groups.pairs.drop_all();
        }
        if !self.settings.details {
            return Ok(());
        }
        for row in 0..store.outcomes.len() {
            let verdict = kept.grade(row).verdict;
            if matches!(verdict, Verdict::Optimal | Verdict::Longer | Verdict::Invalid) {
                continue;
            }
            if let (Verdict::UnknownWord, &[word]) = (verdict, store.faulty_word(row)) {
                tally.unknown_words.add(store.spell(index, word));
            }
            let pair = || sheet.pair(index, row).unwrap_or_default();
            let failure = || kept.failure(index, pair(), rows_before, row);
            tally.offer_failure(verdict, kept.groups.get(row), pair, failure);
        }
        Ok(())
    }

    fn sum(&self, tallies: Vec<Graded>) -> Graded {
        Graded::sum(tallies)
    }

    fn shrink_for_record(&self, totals: &mut Graded) {
        self.solver.pool().install(|| totals.groups.pairs.flatten(MOST_RECORDED_PAIRS));
        totals.unknown_words.shrink_for_record();
    }

    fn merge(&self, all: &mut Graded, next: Graded) -> Result<()> {
        self.solver.pool().install(|| all.merge(next, self.most_pairs()))
    }

    fn finish(&self, summary: &mut Summary<Graded>) {
        let totals = &mut summary.results;
        self.solver.pool().install(|| {
            totals.groups.pairs.fold(self.most_pairs());
            totals.finish(self.has_groups);
        });
        totals.notes().into_iter().for_each(|note| summary.note(note));
    }
}
