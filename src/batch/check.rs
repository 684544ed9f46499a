//! The job of `check`: adds each answer's verdict.

use super::counting::ByHops;
use super::job::Job;
use super::marking::{Marking, Remarks};
use super::summary::Graded;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::text::Snippet;
use crate::bulk::answers::Answer;
use crate::bulk::columns::{ColumnChoice, refuse_repeats};
use crate::bulk::sheet::Sheet;
use crate::bulk::sheet_writer::SheetWriter;
use crate::format::cells::{AddedColumn, CellWriter, Kind};
use crate::format::rows::Cells;
use crate::format::text_rows::TextRows;
use crate::grade::extract::looks_like_reply;
use crate::grade::grader::{Grader, Transcribe};
use crate::grade::reading::Reading;
use crate::grade::terms::{AnswerKind, Grade, GradeColumn, Verdict};
use crate::solver::Solver;
use crate::solver::terms::Want;

/// Longer ladders are written a cell at a time.
const READY_LENGTHS: u32 = 64;

/// What only grading is told.
#[derive(Clone, Debug)]
pub(super) struct Grading {
    pub(super) kind: AnswerKind,
    pub(super) columns: Vec<GradeColumn>,
}

impl Default for Grading {
    fn default() -> Self {
        use GradeColumn::{At, Best, Moves, Verdict};
        Self { kind: AnswerKind::Bare, columns: vec![Verdict, At, Moves, Best] }
    }
}

pub(super) struct Check<'a> {
    solver: &'a Solver,
    grader: Grader<'a>,
    grading: &'a Grading,
    /// How words are written.
    choice: &'a ColumnChoice,
    has_groups: bool,
    details: bool,
    /// By hops: the added cells of an optimal ladder, without its words.
    optimal: Vec<Snippet>,
}

pub(super) struct Row {
    reading: Reading,
    /// Absent where only the numbers are wanted.
    remarks: Option<Box<Remarks>>,
}

type ByVerdict = [u64; Verdict::ALL.len()];

#[derive(Default)]
pub(super) struct Tally {
    by_best: ByHops<ByVerdict>,
    without_ladder: ByVerdict,
    /// Longer ladders by their extra moves.
    over_best: ByHops<u64>,
    replies: u64,
    marking: Marking,
}

impl<'a> Check<'a> {
    pub(super) fn new(
        solver: &'a Solver,
        grading: &'a Grading,
        choice: &'a ColumnChoice,
        has_groups: bool,
        details: bool,
    ) -> Result<Self> {
        let columns = &grading.columns;
        refuse_repeats(columns)?;
        solver.dictionary().case().check_upper(choice.upper)?;
        let transcribe = if columns.contains(&GradeColumn::Read) {
            Transcribe::All
        } else if details || columns.contains(&GradeColumn::Word) {
            Transcribe::Faulty
        } else {
            Transcribe::None
        };
        let grader = Grader::for_many(solver, grading.kind, transcribe).within_cap();
        Ok(Self { solver, grader, grading, choice, has_groups, details, optimal: Vec::new() })
    }

    #[inline(never)]
    fn keep(&self, &[start, end, answer, group]: &Cells, reading: Reading, words: &str) -> Row {
        let is_faulty = matches!(reading, Reading::Faulty(..));
        let is_shown = self.details && !matches!(reading, Reading::Sound(_) | Reading::Invalid);
        let remarks = (self.has_groups || is_shown || !words.is_empty()).then(|| {
            let group = if self.has_groups { group.text() } else { "" };
            let said = if is_shown && !is_faulty { answer.text() } else { "" };
            let pair = [start, end].map(|word| if is_shown { word.text() } else { "" });
            Box::new(Remarks::new(group, pair, said, words))
        });
        let is_bare = self.grading.kind == AnswerKind::Bare;
        let reading = match reading {
            Reading::Faulty(verdict, at) if is_bare && looks_like_reply(answer.text()) => {
                Reading::Misread(verdict, at)
            }
            _ => reading,
        };
        Row { reading, remarks }
    }

    fn write_cells(&self, grade: Grade, words: &str, out: &mut impl CellWriter) {
        for column in &self.grading.columns {
            match column {
                GradeColumn::Verdict => out.name(grade.verdict as usize),
                GradeColumn::At => out.integer_or_null(grade.at.map(u64::from)),
                GradeColumn::Moves => out.integer_or_null(grade.moves.map(u64::from)),
                GradeColumn::Best => out.integer_or_null(grade.best.map(u64::from)),
                GradeColumn::Word => {
                    let word = grade.at.and_then(|at| words.split(' ').nth(at as usize - 1));
                    self.write_words(word.unwrap_or_default(), out);
                }
                GradeColumn::Read => self.write_words(words, out),
            }
        }
    }

    fn write_words(&self, words: &str, out: &mut impl CellWriter) {
        if words.is_empty() {
            return out.null();
        }
        let capitals = self.choice.upper.then(|| self.solver.dictionary().case().capitals(words));
        match (capitals.as_deref().unwrap_or(words), &*self.choice.separator) {
            (words, " ") => out.text(words),
            (words, separator) => out.text(&words.replace(' ', separator)),
        }
    }
}

impl Job for Check<'_> {
    type Row = Row;
    type Tally = Tally;
    type Results = Graded;

    fn want(&self) -> Want {
        Want::default()
    }

    fn columns(&self) -> Vec<AddedColumn> {
        let kind = |column: &GradeColumn| match column {
            GradeColumn::Verdict => Kind::Name(Verdict::ALL.iter().map(|it| it.name()).collect()),
            GradeColumn::At | GradeColumn::Moves | GradeColumn::Best => Kind::Integer,
            GradeColumn::Word | GradeColumn::Read => Kind::Text,
        };
        self.grading.columns.iter().map(|it| AddedColumn::new(it.name(), kind(it))).collect()
    }

    fn prepare(&mut self, mut sample: TextRows) {
        for hops in 0..READY_LENGTHS {
            self.write_cells(Reading::Sound(hops).grade(Some(hops)), "", &mut sample);
            sample.end_row();
            self.optimal.push(sample.cut());
        }
    }

    fn bytes(&self) -> usize {
        self.grader.bytes()
    }

    fn ask(&self, rows: &[Cells], writer: &mut SheetWriter, kept: &mut Vec<Row>) -> u32 {
        self.grader.read_all(
            rows.iter().map(|row| [row[0], row[1], row[2]]),
            #[inline(always)]
            |number, reading, words| {
                kept.push(match reading {
                    Reading::Sound(_) if words.is_empty() && !self.has_groups => {
                        Row { reading, remarks: None }
                    }
                    _ => self.keep(&rows[number], reading, words),
                });
            },
        );
        writer.ask(rows)
    }

    fn admit(&self, kept: &[Row], rows_before: u64) -> Result<()> {
        if self.grading.kind == AnswerKind::Reply
            && let Some(at) = kept.iter().position(|row| row.reading == Reading::TooLong)
        {
            let row = rows_before + at as u64 + 1;
            let message = message!("the very long reply in row {row} needs a larger ", ["memory"]);
            return Err(Error::new(ErrorKind::Resources, message));
        }
        Ok(())
    }

    #[inline(never)]
    fn write(&self, row: &Row, answer: &Answer, out: &mut impl CellWriter, tally: &mut Tally) {
        let grade = row.reading.grade(answer.hops());
        self.write_cells(grade, row.remarks.as_ref().map_or("", |it| it.words()), out);
        row.remarks.as_ref().inspect(|remarks| remarks.settle(grade.best));
        let verdicts = grade.best.map_or(&mut tally.without_ladder, |it| tally.by_best.at(it));
        verdicts[grade.verdict as usize] += 1;
        if let (Verdict::Longer, Some(moves), Some(best)) = (grade.verdict, grade.moves, grade.best)
        {
            *tally.over_best.at(moves - best) += 1;
        }
        tally.replies += u64::from(matches!(row.reading, Reading::Misread(..)));
    }

    #[inline(always)]
    fn write_text(&self, row: &Row, answer: &Answer, out: &mut TextRows, tally: &mut Tally) {
        if let (Reading::Sound(hops), None) = (row.reading, &row.remarks)
            && answer.hops() == Some(hops)
            && let Some(cells) = self.optimal.get(hops as usize)
        {
            out.text.push_snippet(cells);
            tally.by_best.at(hops)[Verdict::Optimal as usize] += 1;
        } else {
            self.write(row, answer, out, tally);
            out.end_row();
        }
    }

    fn review(&self, _: &Sheet, kept: &[Row], Tally { marking, .. }: &mut Tally) -> Result<()> {
        for row in kept.iter().filter(|_| self.has_groups || self.details) {
            marking.rows += 1;
            let Some(remarks) = &row.remarks else { continue };
            let grade = row.reading.grade(remarks.best());
            if self.has_groups {
                marking.score(remarks, grade)?;
            }
            if self.details {
                marking.note_failure(remarks, grade);
            }
        }
        Ok(())
    }

    fn heap_bytes(kept: &[Row]) -> usize {
        kept.iter().filter_map(|row| row.remarks.as_deref()).map(Remarks::bytes).sum()
    }

    fn results(&self, tallies: Vec<Tally>) -> Graded {
        let verdicts = Verdict::ALL.iter().map(|&verdict| (verdict, 0)).collect();
        let mut graded = Graded { verdicts, ..Graded::default() };
        for Tally { by_best, without_ladder, over_best, replies, marking } in tallies {
            let by_best = by_best.into_entries().map(|(best, verdicts)| (Some(best), verdicts));
            for (best, verdicts) in by_best.chain([(None, without_ladder)]) {
                for (&verdict, rows) in Verdict::ALL.iter().zip(verdicts).filter(|it| it.1 > 0) {
                    *graded.verdicts.entry(verdict).or_default() += rows;
                    if verdict != Verdict::Invalid {
                        *graded
                            .verdicts_by_best
                            .entry(best)
                            .or_default()
                            .entry(verdict)
                            .or_default() += rows;
                    }
                    if verdict == Verdict::Optimal && best.is_some() {
                        *graded.moves_over_best.entry(0).or_default() += rows;
                    }
                }
            }
            for (over, rows) in over_best.into_entries().filter(|it| it.1 > 0) {
                *graded.moves_over_best.entry(over).or_default() += rows;
            }
            graded.replies += replies;
            marking.finish(&mut graded);
        }
        graded
    }
}
