//! The job of `solve`: adds each pair's status, hops and ladder.

mod fast;
#[cfg(feature = "report")]
mod faults;
mod kept;
#[cfg(feature = "report")]
mod report;
mod steps;
pub(crate) mod totals;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::fast::{FastColumnWriter, FastRowWriter};
use self::kept::KeptPairs;
use self::totals::{Solved, too_many_values};
use crate::base::cells::{AddedColumn, CellWriter};
use crate::base::error::Result;
use crate::base::text::TextBuffer;
use crate::engine::bulk::answer_reader::{ShortAnswer, ShortAnswers};
use crate::engine::bulk::answers::Answer;
use crate::engine::bulk::columns::ColumnRenderer;
use crate::engine::bulk::sheet::Sheet;
use crate::engine::bulk::sheet_writer::SheetWriter;
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, Column, Status};
use crate::index::ladder_writer::LadderWriter;
use crate::index::packed_words::PackedLadderWriter;
use crate::run::batch::Batch;
use crate::run::folder::FolderJob;
use crate::run::folder::run::run_folder;
use crate::run::pipeline::job::{Job, UnwrittenRows};
use crate::run::pipeline::summary::Summary;
use crate::run::settings::BatchSettings;
use crate::table::column_names::InputRowKind;
use crate::table::input::Input;
use crate::table::output::OutputBuffer;
use crate::table::rows::{JobCells, ScannedRowBytes};
use crate::table::sink::Sink;
use crate::table::text_rows::TextRowBuffer;

/// The settings that the fast way obeys. Any other turns it off, so a new one needs no code there.
const FAST_SETTINGS: [&str; 14] = [
    "by",
    "delimiter",
    "end",
    "escape",
    "from",
    "header",
    "none-as",
    "only",
    "prefix",
    "separator",
    "start",
    "table",
    "to",
    "upper",
];

impl Batch<'_> {
    /// Writes each row of `pairs` with its answer added. On an error in the input, the rows before
    /// it have been written.
    pub fn solve(&self, pairs: Input, out: impl Sink + Send) -> Result<Summary<Solved>> {
        let job = SolveJob::new(self.solver, &self.settings)?;
        let summary = self.run(job, InputRowKind::Pairs, pairs, out)?;
        summary.results.check_values().map(|()| summary)
    }

    /// Like [`solve`](Self::solve), but writes a part for each input file. [`FolderJob`] has an
    /// example. Unless a [`format`](Self::format) is chosen, a part has its input's form. It always
    /// has its input's compression, and [`details`](Self::details) are always gathered, since a
    /// later run may report them.
    pub fn solve_folder(&self, job: &FolderJob) -> Result<Summary<Solved>> {
        let batch = self.clone().details(true);
        run_folder(&batch, job, InputRowKind::Pairs, || SolveJob::new(self.solver, &batch.settings))
    }
}

pub(crate) struct SolveJob<'a> {
    solver: &'a Solver,
    renderer: ColumnRenderer,
    ladder_writer: LadderWriter<'a>,
    details: bool,
    by: Option<String>,
    /// Stops the run early. Each thread sees only some values, so the totals are checked too.
    has_too_many_values: AtomicBool,
    /// By status: whether such rows are written.
    writes: [bool; Status::ALL.len()],
    /// Without it, every row takes the general way.
    has_fast_way: bool,
    /// Made when the first rows are written, once the output's format is known.
    row_writer: OnceLock<Option<FastRowWriter<'a>>>,
    column_writer: Option<FastColumnWriter<'a>>,
}

impl<'a> SolveJob<'a> {
    pub(crate) fn new(solver: &'a Solver, settings: &BatchSettings) -> Result<Self> {
        let renderer = ColumnRenderer::new(solver, &settings.choice())?;
        let ladder_writer = solver.index().ladder_writer(renderer.choice.upper);
        let only: Vec<Status> = settings.only()?.unwrap_or_else(|| Status::ALL.into());
        Ok(Self {
            solver,
            ladder_writer,
            details: settings.details,
            by: settings.by.clone(),
            has_too_many_values: false.into(),
            writes: std::array::from_fn(|at| only.contains(&Status::ALL[at])),
            has_fast_way: settings.changed().keys().all(|name| FAST_SETTINGS.contains(&&**name)),
            row_writer: OnceLock::new(),
            column_writer: FastColumnWriter::new(ladder_writer, &renderer.choice),
            renderer,
        })
    }

    /// Counts a row that was written in a run, whose ladders have no unlisted end. Says whether
    /// it stays in the output.
    #[inline(always)]
    fn count_short(
        &self,
        run: &ShortAnswers,
        at: usize,
        answer: ShortAnswer,
        tally: &mut Solved,
    ) -> bool {
        tally.count_status(answer.status());
        if self.details && answer.status() != Status::Invalid {
            tally.count_details(run.endpoints(self.solver.index(), at), answer.hops());
            if let ShortAnswer::Ladder(ladder) = answer {
                tally.count_steps(self.solver.index(), ladder.steps());
            }
        }
        self.writes[answer.status() as usize]
    }

    fn write_text(
        &self,
        fast: &FastRowWriter,
        rows: UnwrittenRows<Self>,
        out: &mut TextRowBuffer,
        tally: &mut Solved,
    ) {
        let write_run = |inputs: &ScannedRowBytes,
                         run: ShortAnswers,
                         out: &mut TextBuffer,
                         tally: &mut Solved| {
            // The loop is quicker without the code for details, even where that is not run.
            let rows = match self.details || self.writes.contains(&false) {
                true => fast.write_run(
                    inputs,
                    &run,
                    out,
                    #[inline(always)]
                    |at, it| self.count_short(&run, at, it, tally),
                ),
                false => fast.write_run(inputs, &run, out, |_, it| {
                    tally.count_status(it.status());
                    true
                }),
            };
            tally.fast_rows += rows;
            rows
        };
        rows.write_text(out, tally, Some(write_run));
    }
}

impl Job for SolveJob<'_> {
    type Kept = KeptPairs;
    type Totals = Solved;

    fn needs(&self) -> AnswerNeeds {
        let needs = self.renderer.needs();
        if self.details {
            AnswerNeeds { ladder: true, prefer: self.solver.prefer(), ..needs }
        } else {
            needs
        }
    }

    fn columns(&self) -> Vec<AddedColumn> {
        self.renderer.columns()
    }

    fn bytes(&self) -> usize {
        PackedLadderWriter::bytes_for(self.ladder_writer)
    }

    fn writes_ladders(&self) -> bool {
        self.renderer.choice.columns.iter().any(|it| matches!(it, Column::Path | Column::Ladder))
    }

    fn ask(&self, rows: &[JobCells], writer: &mut SheetWriter, kept: &mut KeptPairs) -> u32 {
        let invalid = writer.ask(rows);
        kept.add(rows, invalid, self.by.is_some(), self.solver.index());
        invalid
    }

    fn validate(&self, _: &KeptPairs, _: u64) -> Result<()> {
        if self.has_too_many_values.load(Relaxed) { Err(too_many_values()) } else { Ok(()) }
    }

    #[inline]
    fn write(
        &self,
        kept: &KeptPairs,
        row: usize,
        answer: &Answer,
        out: &mut impl CellWriter,
        tally: &mut Solved,
    ) {
        let reason = if answer.status() == Status::Invalid { kept.reason(row) } else { None };
        self.renderer.write_with_reason(answer, reason, out);
        tally.count_status(answer.status());
        tally.unlisted_rows =
            tally.unlisted_rows.map(|it| it + u64::from(answer.has_unlisted_end()));
        if self.details && answer.status() != Status::Invalid {
            tally.count_details(answer.endpoints(), answer.hops());
            tally.count_steps(self.solver.index(), answer.steps().iter());
        }
    }

    #[inline]
    fn keeps(&self, _: &KeptPairs, _: usize, answer: &Answer) -> bool {
        self.writes[answer.status() as usize]
    }

    fn write_rows(&self, rows: UnwrittenRows<Self>, out: &mut OutputBuffer, tally: &mut Solved) {
        if rows.are_all() && tally.count_chunk(rows.kept(), &rows.sheet().statuses).is_err() {
            self.has_too_many_values.store(true, Relaxed);
        }
        match out {
            _ if !self.has_fast_way => rows.write_each(out, tally),
            OutputBuffer::Text(text) => {
                let make = || FastRowWriter::new(self.ladder_writer, &self.renderer.choice, text);
                match self.row_writer.get_or_init(make) {
                    Some(fast) => self.write_text(fast, rows, text, tally),
                    None => rows.write_each(out, tally),
                }
            }
            OutputBuffer::Columns(out) => {
                let write_run = self.column_writer.as_ref().map(|fast| {
                    |run: ShortAnswers, out: &mut _, tally: &mut Solved| {
                        let count = |at, it: ShortAnswer| self.count_short(&run, at, it, tally);
                        let rows = fast.write_run(&run, out, count);
                        tally.fast_rows += rows;
                        rows
                    }
                });
                rows.write_columns(out, tally, write_run);
            }
        }
    }

    fn tally_in_order(&self, sheet: &Sheet, _: &KeptPairs, tally: &mut Solved) -> Result<()> {
        if self.details {
            sheet.all_unlisted().for_each(|word| tally.unlisted.add(word));
        }
        Ok(())
    }

    fn sum(&self, tallies: Vec<Solved>) -> Solved {
        Solved::sum(self.solver.index(), tallies)
    }

    fn shrink_for_record(&self, totals: &mut Solved) {
        totals.unlisted.shrink_for_record();
    }

    fn merge(&self, all: &mut Solved, next: Solved) -> Result<()> {
        all.merge(next);
        all.check_values()
    }

    fn finish(&self, summary: &mut Summary<Solved>) {
        let totals = &mut summary.results;
        totals.by_column.clone_from(&self.by);
        if totals.reasons.values().sum::<u64>() < totals.statuses[&Status::Invalid] {
            totals.reasons.clear();
            let note = "why rows are invalid is left out, since older parts' records do not say";
            summary.note(note.into());
        }
    }
}

#[cfg(all(test, feature = "parquet"))]
mod tests {
    use super::*;
    use crate::{Batch, Dictionary, Format, Input, OutputFormat, Strategy};

    #[test]
    fn listed_pairs_take_the_fast_way_and_it_writes_them_as_the_general_one_does() {
        let words = Dictionary::from_words(["cat", "mat", "may", "bay", "dog"]).unwrap();
        let solver = Solver::builder().strategy(Strategy::Block).build(words).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        let solve = |pairs: &[u8], format, only: &[Status], has_fast_way| {
            let batch = Batch::new(&solver).details(true).by("end");
            let batch = if only.is_empty() { batch } else { batch.only(only) };
            let batch = batch.format(OutputFormat::default().format(format)).prefix("new_");
            let mut job = SolveJob::new(&solver, &batch.settings).unwrap();
            job.has_fast_way &= has_fast_way;
            std::fs::write(&file, pairs).unwrap();
            let (pairs, mut out) = (Input::open_table(file.path()).unwrap(), Vec::new());
            let solved = batch.run(job, InputRowKind::Pairs, pairs, &mut out).unwrap().results;
            (solved, out)
        };
        let csv = "start,end\n".to_owned() + &"cat,bay\ncat,dog\nrat,bay\n".repeat(100);
        for format in [Format::Csv, Format::JsonLines, Format::Parquet] {
            let (_, pairs) = solve(csv.as_bytes(), format, &[], false);
            for only in [&[][..], &[Status::Found], &[Status::Unreachable]] {
                let [(fast, out), (general, expected)] =
                    [true, false].map(|it| solve(&pairs, format, only, it));
                assert_eq!([fast.fast_rows, general.fast_rows], [200, 0], "{format}");
                assert!(out == expected, "{format}");
                assert_eq!(serde_json::json!(fast), serde_json::json!(general));
            }
        }
    }
}
