//! The job of `check`: adds each answer's verdict.

mod cells;
mod groups;
mod kept;
pub(crate) mod samples;
mod totals;

use std::sync::OnceLock;

use self::cells::GradeRenderer;
use self::kept::{CheckedRows, RowRefusal};
use self::samples::FailedRow;
use self::totals::GradeTotals;
use super::counting::ByHops;
use super::results::Graded;
use super::settings::BatchSettings;
use super::totals::MergeableJob;
use crate::base::cells::{AddedColumn, CellWriter};
use crate::base::error::{Error, ErrorKind, Result, counted};
use crate::base::message::{Message, message};
use crate::base::text::PaddedSnippet;
use crate::bulk::answers::Answer;
use crate::bulk::columns::refuse_repeats;
use crate::bulk::sheet::Sheet;
use crate::bulk::sheet_writer::SheetWriter;
use crate::format::buffer::OutputBuffer;
use crate::format::rows::JobCells;
use crate::format::text_rows::TextRowBuffer;
use crate::grade::extract::looks_like_reply;
use crate::grade::grader::{Grader, KeepWords};
use crate::grade::outcome::AnswerOutcome;
use crate::grade::terms::{AnswerKind, GradeColumn, Verdict};
use crate::pipeline::job::Job;
use crate::pipeline::unwritten::{UnwrittenRows, no_runs};
use crate::solver::Solver;
use crate::solver::terms::AnswerNeeds;
use crate::word::spelling::bare;

/// Longer ladders are written a cell at a time.
const READY_LENGTHS: u32 = 64;

pub(super) struct CheckJob<'a> {
    solver: &'a Solver,
    settings: &'a BatchSettings,
    grader: Grader<'a>,
    renderer: GradeRenderer<'a>,
    has_groups: bool,
    needs_left: bool,
    /// By hops: the added cells of an optimal ladder. Empty if they would hold its words.
    optimal: OnceLock<Vec<PaddedSnippet>>,
}

type ByVerdict = [u64; Verdict::ALL.len()];

#[derive(Default)]
pub(super) struct VerdictTally {
    by_best: ByHops<ByVerdict>,
    without_ladder: ByVerdict,
    /// Longer ladders by their extra moves.
    over_best: ByHops<u64>,
    /// Only the in-order tally has these.
    in_order: Option<Box<GradeTotals>>,
}

impl<'a> CheckJob<'a> {
    pub(super) fn new(solver: &'a Solver, settings: &'a BatchSettings) -> Result<Self> {
        let BatchSettings { grading, choice, details, .. } = settings;
        refuse_repeats(&grading.columns)?;
        solver.dictionary().case().check_upper(choice.upper)?;
        let renderer = GradeRenderer::new(solver.index(), &grading.columns, choice);
        let needs_left = renderer.has(&[GradeColumn::Left, GradeColumn::Score]);
        let keep_words = if renderer.has(&[GradeColumn::Read]) {
            KeepWords::All
        } else if *details || needs_left || renderer.has(&[GradeColumn::Word]) {
            KeepWords::Faulty
        } else {
            KeepWords::None
        };
        let grader = Grader::for_many(solver, grading.kind, keep_words).within_cap();
        let (has_groups, optimal) = (settings.read.by.is_some(), OnceLock::new());
        Ok(Self { solver, settings, grader, renderer, has_groups, needs_left, optimal })
    }

    /// The memory in which each group's pairs are remembered.
    fn pair_memory(&self) -> usize {
        if self.has_groups { self.solver.budget().for_run() / 4 } else { 0 }
    }

    /// Keeps what is needed from the text of a row that has just been graded.
    #[inline(never)]
    fn keep_text(&self, &[.., answer, group]: &JobCells, row: usize, kept: &mut CheckedRows) {
        let (outcome, kind) = (kept.answers.outcomes[row], self.settings.grading.kind);
        match outcome {
            AnswerOutcome::Faulty(..) if kind == AnswerKind::Bare => {
                kept.replies += u64::from(looks_like_reply(answer.bytes()));
            }
            AnswerOutcome::TooLong => _ = kept.refusal.get_or_insert((row, RowRefusal::TooLong)),
            AnswerOutcome::UnknownShape if kept.refusal.is_none() => {
                let (problem, path) = Grader::explain_shape(kind, answer.text());
                kept.refusal = Some((row, RowRefusal::Shape(problem, path)));
            }
            _ => {}
        }
        if self.has_groups {
            kept.groups.push(&[bare(group.text())]);
        }
        if self.settings.details {
            let is_ladder = matches!(outcome, AnswerOutcome::Sound(_) | AnswerOutcome::Faulty(..));
            kept.said.push(&if is_ladder { [""; 2] } else { samples::ending(answer.text()) });
        }
    }

    fn optimal_cells(&self, mut sample: TextRowBuffer) -> Vec<PaddedSnippet> {
        let mut kept = CheckedRows::default();
        kept.answers.outcomes.extend((0..READY_LENGTHS).map(AnswerOutcome::Sound));
        let format = |hops: u32| {
            let grade = AnswerOutcome::Sound(hops).grade(Some(hops));
            self.renderer.write(&kept, hops as usize, grade, &mut sample);
            sample.end_row();
            sample.cut()
        };
        (0..READY_LENGTHS)
            .filter(|_| !self.renderer.has(&[GradeColumn::Read]))
            .map(format)
            .collect()
    }

    /// The totals of one run, from the tallies of its threads.
    pub(super) fn totals(&self, mut tallies: Vec<VerdictTally>) -> GradeTotals {
        let mut totals = *tallies.iter_mut().find_map(|it| it.in_order.take()).unwrap_or_default();
        for VerdictTally { by_best, without_ladder, over_best, .. } in tallies {
            let by_best = by_best.into_entries().map(|(best, verdicts)| (Some(best), verdicts));
            for (best, verdicts) in by_best.chain([(None, without_ladder)]) {
                for (verdict, rows) in Verdict::ALL.iter().zip(verdicts).filter(|it| it.1 > 0) {
                    totals.add_verdict(best, verdict.name(), rows);
                }
            }
            for (over, rows) in over_best.into_entries().filter(|it| it.1 > 0) {
                *totals.over_best.entry(over).or_default() += rows;
            }
        }
        totals
    }
}

impl Job for CheckJob<'_> {
    type Kept = CheckedRows;
    type Tally = VerdictTally;
    type Results = Graded;

    fn needs(&self) -> AnswerNeeds {
        AnswerNeeds::default()
    }

    fn columns(&self) -> Vec<AddedColumn> {
        self.renderer.columns()
    }

    fn bytes(&self) -> usize {
        self.grader.bytes() + self.pair_memory()
    }

    fn ask(&self, rows: &[JobCells], writer: &mut SheetWriter, kept: &mut CheckedRows) -> u32 {
        let (first, keeps_all) =
            (kept.answers.outcomes.len(), self.has_groups || self.settings.details);
        // This looks the pairs up together, which brings them into the cache for the grader.
        let invalid = writer.ask(rows);
        self.grader.read_all(rows, kept.has_types, &mut kept.answers);
        for (row, cells) in (first..).zip(rows) {
            if keeps_all || !matches!(kept.answers.outcomes[row], AnswerOutcome::Sound(_)) {
                self.keep_text(cells, row, kept);
            }
        }
        if keeps_all {
            kept.expect_best();
        }
        invalid
    }

    fn ask_follow_ups(&self, writer: &mut SheetWriter, kept: &mut CheckedRows) {
        if self.needs_left {
            kept.answers.follow_ups().for_each(|(row, word)| writer.ask_from(word, row));
        }
    }

    fn validate(&self, kept: &CheckedRows, rows_before: u64) -> Result<()> {
        let Some((at, refusal)) = &kept.refusal else { return Ok(()) };
        let row = rows_before + *at as u64 + 1;
        let RowRefusal::Shape(problem, path) = refusal else {
            let message = message!("the very long reply in row {row} needs a larger ", ["memory"]);
            return Err(Error::new(ErrorKind::Resources, message));
        };
        let path = if path.is_empty() { ".MEMBER" } else { path };
        let part = format!("{}{path}", self.settings.read.answer.as_deref().unwrap_or("answer"));
        let remedy = match kept.has_types {
            true => message!("name the part that is meant with ", ["answer"], ", such as {part}"),
            false => message!(
                "save the rows as JSON Lines, where a string is graded as text and ",
                ["answer"],
                " can name a part of any other value, such as {part}"
            ),
        };
        Err(Error::input(message!("the answer in row {row} {problem}; ").then(remedy)))
    }

    #[inline(never)]
    fn write(
        &self,
        kept: &CheckedRows,
        row: usize,
        answer: &Answer,
        out: &mut impl CellWriter,
        tally: &mut VerdictTally,
    ) {
        let grade = kept.answers.outcomes[row].grade(answer.hops());
        self.renderer.write(kept, row, grade, out);
        kept.set_best(row, grade.best);
        let verdicts = grade.best.map_or(&mut tally.without_ladder, |it| tally.by_best.at(it));
        verdicts[grade.verdict as usize] += 1;
        if let (Verdict::Longer, Some(moves), Some(best)) = (grade.verdict, grade.moves, grade.best)
        {
            *tally.over_best.at(moves - best) += 1;
        }
    }

    fn write_rows(
        &self,
        rows: UnwrittenRows<Self>,
        out: &mut OutputBuffer,
        tally: &mut VerdictTally,
    ) {
        let kept = rows.kept();
        if self.needs_left {
            kept.read_follow_ups(self.solver, rows.sheet(), rows.progress());
        }
        #[cfg_attr(not(feature = "arrow"), expect(irrefutable_let_patterns))]
        let OutputBuffer::Text(out) = out else { return rows.write_each(out, tally) };
        let optimal = self.optimal.get_or_init(|| self.optimal_cells(out.sibling()));
        rows.write_text(
            out,
            tally,
            no_runs(),
            #[inline(always)]
            |row, answer, out, tally| {
                if let AnswerOutcome::Sound(hops) = kept.answers.outcomes[row]
                    && answer.hops() == Some(hops)
                    && let Some(cells) = optimal.get(hops as usize)
                {
                    out.text.push_snippet(cells);
                    kept.set_best(row, Some(hops));
                    tally.by_best.at(hops)[Verdict::Optimal as usize] += 1;
                } else {
                    self.write(kept, row, answer, out, tally);
                    out.end_row();
                }
            },
        );
    }

    fn tally_in_order(
        &self,
        sheet: &Sheet,
        kept: &CheckedRows,
        tally: &mut VerdictTally,
    ) -> Result<()> {
        let (totals, store) = (tally.in_order.get_or_insert_default(), &kept.answers);
        let (index, rows_before, mut name) = (self.solver.index(), totals.rows, String::new());
        totals.rows += store.outcomes.len() as u64;
        totals.replies += kept.replies;
        if !self.has_groups && !self.settings.details {
            return Ok(());
        }
        for (row, outcome) in store.outcomes.iter().enumerate() {
            let (grade, group) = (outcome.grade(kept.best(row)), kept.groups.get(row));
            if self.has_groups {
                let pair = sheet.pair(index, row).map(|[start, end]| {
                    name.clear();
                    name.extend([start, " ", end]);
                    &*name
                });
                totals.groups.add(group, pair, grade, self.pair_memory())?;
            }
            if self.settings.details
                && !matches!(grade.verdict, Verdict::Optimal | Verdict::Longer)
                && let Some(pair) = sheet.pair(index, row)
            {
                if let (Verdict::UnknownWord, &[word]) = (grade.verdict, store.faulty_word(row)) {
                    totals.unknown.add(store.spell(index, word));
                }
                let number = rows_before + row as u64 + 1;
                let sample =
                    || FailedRow { row: number, ..FailedRow::new(index, kept, row, pair, grade) };
                totals.failures.offer(grade.verdict.name(), group, pair, sample);
            }
        }
        Ok(())
    }

    fn results(&self, tallies: Vec<VerdictTally>) -> Graded {
        self.totals(tallies).into_graded()
    }
}

impl MergeableJob for CheckJob<'_> {
    type Totals = GradeTotals;

    fn part_totals(&self, tallies: Vec<VerdictTally>) -> GradeTotals {
        /// Pairs that take this much memory take about a fifth of it as JSON.
        const PAIR_MEMORY: usize = 4 << 20;
        let mut totals = self.totals(tallies);
        totals.groups.limit_pairs(PAIR_MEMORY);
        totals.unknown.shrink_for_record();
        totals
    }

    fn merge(&self, all: &mut GradeTotals, next: GradeTotals) -> Result<()> {
        all.merge(next, self.pair_memory())
    }

    fn merged_results(&self, totals: GradeTotals) -> Graded {
        totals.into_graded()
    }

    fn notes(graded: &Graded) -> Vec<Message> {
        let some = counted(graded.replies as usize, "failed answer looks", "failed answers look");
        let replies = message!(
            "{some} like more than a ladder; ",
            ["extract"],
            " grades a whole reply by its final answer"
        );
        let pairs = message!(
            "there are too many different pairs to remember, within ",
            ["memory"],
            " or in a part's record, so the figures by pair are left out and intervals count rows"
        );
        let lacks_pairs = !graded.by.is_empty() && graded.shared_pairs.is_none();
        [
            (graded.replies > 0).then_some(replies),
            lacks_pairs.then_some(pairs),
            groups::unsound_note(&graded.by),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
