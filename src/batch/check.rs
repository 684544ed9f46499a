//! The job of `check`: adds each answer's verdict.

use foldhash::HashMap;

use super::Batch;
use super::job::{Job, NumberCells, ShortCell};
use super::summary::Graded;
use crate::files::rows::Cells;
use crate::grade::Reading;
use crate::solver::Want;
use crate::solver::sheet::Asker;
use crate::text::TextBuffer;
use crate::{Answer, Solver, Verdict};

pub(super) struct Check<'a> {
    solver: &'a Solver,
    verdicts: Vec<ShortCell>,
    numbers: NumberCells,
}

impl<'a> Check<'a> {
    pub(super) fn new(batch: &Batch<'a>) -> Self {
        let delimiter = batch.format.delimiter();
        let verdicts = Verdict::ALL.iter().map(|it| ShortCell::new(delimiter, it.name())).collect();
        Self { solver: batch.solver, verdicts, numbers: NumberCells::new(delimiter, b"") }
    }
}

impl Job for Check<'_> {
    const READS_ANSWERS: bool = true;
    type Row = Reading;
    /// Rows by verdict, moves and best.
    type Tally = HashMap<(Verdict, Option<u32>, Option<u32>), u64>;
    type Results = Graded;

    fn want(&self) -> Want {
        Want::default()
    }

    fn column_names(&self) -> Vec<&'static str> {
        vec!["verdict", "at", "moves", "best"]
    }

    fn ask(&self, rows: &[Cells], asker: &mut Asker, kept: &mut Vec<Reading>) -> u32 {
        let mut invalid = 0;
        for (number, &[start, end, answer]) in rows.iter().enumerate() {
            let reading = Reading::of(self.solver, asker.read_and_ask(start, end), answer);
            invalid |= u32::from(reading == Reading::Invalid) << number;
            kept.push(reading);
        }
        invalid
    }

    fn write(
        &self,
        row: &Reading,
        answer: &Answer,
        out: &mut TextBuffer,
        tally: &mut Self::Tally,
    ) -> bool {
        let grade = row.grade(answer.hops());
        self.verdicts[grade.verdict as usize].push(out);
        for number in [grade.at, grade.moves, grade.best] {
            self.numbers.push(number.map(u64::from), out);
        }
        *tally.entry((grade.verdict, grade.moves, grade.best)).or_default() += 1;
        false
    }

    fn results(&self, tallies: Vec<Self::Tally>) -> Graded {
        let verdicts = Verdict::ALL.iter().map(|&verdict| (verdict, 0)).collect();
        let mut graded = Graded { verdicts, ..Graded::default() };
        for ((verdict, moves, best), rows) in tallies.into_iter().flatten() {
            *graded.verdicts.entry(verdict).or_default() += rows;
            if verdict != Verdict::Invalid {
                *graded.verdicts_by_best.entry(best).or_default().entry(verdict).or_default() +=
                    rows;
            }
            if let Some((moves, best)) = moves.zip(best) {
                *graded.moves_over_best.entry(moves - best).or_default() += rows;
            }
        }
        graded
    }
}
