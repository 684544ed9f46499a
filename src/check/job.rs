//! The job of `check`: adds each answer's verdict.

use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::grader::{Grader, KeepWords};
use super::outcome::{AnswerStore, TextList};
use super::pairs::PairTotals;
use super::terms::{Grade, Verdict};
use super::totals::{FailedRow, Graded};
use crate::base::cells::{AddedColumn, CellType, CellWriter, needs_no_escape};
use crate::base::error::{Error, Result, excerpt};
use crate::base::lock::lock;
use crate::base::message::message;
use crate::base::progress::Progress;
use crate::engine::bulk::answer_reader::AnswerReader;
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
use crate::run::pipeline::job::{Job, KeptRows, UnwrittenRows};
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
/// The words that are shown before a fault, and from it on.
const WORDS_AROUND: [usize; 2] = [11, 6];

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

/// What is kept about a chunk's rows between reading and writing them.
#[derive(Default)]
pub(crate) struct CheckedRows {
    answers: AnswerStore,
    has_types: bool,
    groups: TextList,
    /// By row, the hops of its follow-up pair.
    searched: OnceLock<Vec<Option<u32>>>,
    /// The thread that formats the rows counts them, which leaves only merging to be done in order.
    totals: Mutex<Graded>,
}

impl CheckedRows {
    /// The follow-up pairs come after the chunk's own rows on its sheet.
    fn read_follow_ups(
        &self,
        solver: &Solver,
        sheet: &Sheet,
        progress: &Progress,
    ) -> Vec<Option<u32>> {
        let own_rows = self.answers.outcomes.len();
        let (mut hops, mut reader) = (vec![None; own_rows], AnswerReader::default());
        let mut asked = (0..own_rows).filter(|&row| self.answers.follow_up(row).is_some());
        reader.read(solver, sheet, own_rows, progress, |_, answer| {
            asked.next().inspect(|&row| hops[row] = answer.hops());
        });
        hops
    }

    fn left(&self, row: usize, best: Option<u32>) -> Option<u32> {
        self.answers.left(row, best, |_| self.searched.get()?[row])
    }
}

impl KeptRows for CheckedRows {
    fn reset(&mut self, has_types: bool) {
        *self = Self { has_types, ..Self::default() };
    }

    fn bytes(&self) -> usize {
        self.answers.bytes() + self.groups.bytes()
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

    #[inline(never)]
    fn count_details(
        &self,
        kept: &CheckedRows,
        row: usize,
        answer: &Answer,
        grade: Grade,
        tally: &mut Graded,
    ) {
        if self.counts_groups.load(Relaxed) {
            let pair = (grade.verdict != Verdict::Invalid).then(|| answer.endpoints().texts());
            tally.groups.add(kept.groups.get(row), pair, grade);
        }
        let is_fault =
            !matches!(grade.verdict, Verdict::Optimal | Verdict::Longer | Verdict::Invalid);
        if is_fault && self.settings.details {
            tally.faults.push((row, grade));
        }
    }

    /// Offers a row of the chunk that follows those in the `tally` as an example of its verdict.
    fn show_fault(
        &self,
        sheet: &Sheet,
        kept: &CheckedRows,
        row: usize,
        grade: Grade,
        tally: &mut Graded,
    ) {
        let (index, store, number) =
            (self.solver.index(), &kept.answers, tally.rows + row as u64 + 1);
        if let (Verdict::UnknownWord, &[word]) = (grade.verdict, store.faulty_word(row)) {
            tally.unknown_words.add(store.spell(index, word));
        }
        let pair = || sheet.pair(index, row).unwrap_or_default();
        tally.offer_failure(grade.verdict, kept.groups.get(row), pair, || {
            let (words, fault) = (store.words(row), grade.at.map_or(0, |at| at as usize - 1));
            let shown =
                fault.saturating_sub(WORDS_AROUND[0])..words.len().min(fault + WORDS_AROUND[1]);
            FailedRow {
                row: number,
                group: kept.groups.get(row).to_owned(),
                start: pair()[0].to_owned(),
                end: pair()[1].to_owned(),
                at: grade.at,
                best: grade.best,
                said: store.said.get(row).to_owned(),
                words_before: shown.start,
                words_after: words.len() - shown.end,
                words: words[shown].iter().map(|&word| excerpt(store.spell(index, word))).collect(),
            }
        });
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
        tally.count(grade);
        if self.has_groups || self.settings.details {
            self.count_details(kept, row, answer, grade, tally);
        }
    }

    #[inline]
    fn keeps(&self, kept: &CheckedRows, row: usize, answer: &Answer) -> bool {
        let verdict = || kept.answers.outcomes[row].grade(answer.hops()).verdict;
        self.only.as_ref().is_none_or(|only| only.contains(&verdict()))
    }

    fn write_rows(&self, rows: UnwrittenRows<Self>, out: &mut OutputBuffer, _: &mut Graded) {
        let kept = rows.kept();
        if self.needs_left {
            kept.searched
                .get_or_init(|| kept.read_follow_ups(self.solver, rows.sheet(), rows.progress()));
        }
        rows.write_each(out, &mut lock(&kept.totals));
    }

    fn tally_in_order(&self, sheet: &Sheet, kept: &CheckedRows, tally: &mut Graded) -> Result<()> {
        let mut own = take(&mut *lock(&kept.totals));
        own.rows = kept.answers.outcomes.len() as u64;
        own.groups.pairs.is_dropped = !self.counts_groups.load(Relaxed);
        own.faults.iter().for_each(|&(row, grade)| self.show_fault(sheet, kept, row, grade, tally));
        tally.merge(own, self.most_pairs())?;
        if !self.has_groups && tally.groups.pairs.is_dropped {
            self.counts_groups.store(false, Relaxed);
        }
        Ok(())
    }

    /// Only the tally that saw the chunks in order has any rows.
    fn sum(&self, tallies: Vec<Graded>) -> Graded {
        tallies.into_iter().max_by_key(|it| it.rows).unwrap_or_default()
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
