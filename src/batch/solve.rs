//! The job of `solve`: adds each pair's status, hops and ladder.

#[cfg(feature = "arrow")]
use super::column_skimmer::ColumnSkimmer;
use super::details::Details;
use super::job::Job;
use super::skimmer::Skimmer;
use super::summary::Solved;
use crate::base::error::Result;
use crate::base::text::{Snippet, TextBuffer};
use crate::bulk::answers::Answer;
use crate::bulk::columns::{Renderer, write_outcome};
use crate::bulk::glances::Glances;
use crate::bulk::sheet::Sheet;
use crate::bulk::sheet_writer::SheetWriter;
#[cfg(feature = "arrow")]
use crate::format::arrow::columns::ColumnRows;
use crate::format::cells::{AddedColumn, CellWriter};
use crate::format::rows::{Cells, Echoes};
use crate::format::text_rows::TextRows;
use crate::index::speller::Speller;
use crate::solver::Solver;
use crate::solver::terms::{Column, Status, Want};

/// Longer ladders are written a cell at a time.
const READY_LENGTHS: u32 = 100;

pub(super) struct Solve<'a> {
    solver: &'a Solver,
    renderer: Renderer,
    speller: Speller<'a>,
    details: bool,
    /// By a ladder's hops: all that comes before its words. Empty unless they come last and need
    /// no more than copying, as is usual.
    before_ladder: Vec<Snippet>,
    after_ladder: Snippet,
    /// By status: the rest of a row that has no ladder.
    without_ladder: Vec<Snippet>,
    skimmer: Option<Skimmer<'a>>,
    #[cfg(feature = "arrow")]
    column_skimmer: std::sync::OnceLock<Option<ColumnSkimmer<'a>>>,
}

#[derive(Default)]
pub(super) struct Tally {
    statuses: [u64; Status::ALL.len()],
    details: Details,
}

impl<'a> Solve<'a> {
    pub(super) fn new(solver: &'a Solver, renderer: Renderer, details: bool) -> Self {
        let (before_ladder, after_ladder, without_ladder) =
            (Vec::new(), Snippet::new(b""), Vec::new());
        let speller = solver.index().speller(renderer.choice.upper);
        Self {
            solver,
            renderer,
            speller,
            details,
            before_ladder,
            after_ladder,
            without_ladder,
            skimmer: None,
            #[cfg(feature = "arrow")]
            column_skimmer: Default::default(),
        }
    }

    #[inline(always)]
    fn count(&self, answer: &Answer, tally: &mut Tally) {
        tally.statuses[answer.status() as usize] += 1;
        if self.details {
            tally.details.add(self.solver.index(), answer);
        }
    }
}

impl Job for Solve<'_> {
    type Row = ();
    type Tally = Tally;
    type Results = Solved;

    fn want(&self) -> Want {
        let want = self.renderer.want();
        if self.details {
            Want { ladder: true, prefer: self.solver.prefer(), ..want }
        } else {
            want
        }
    }

    fn columns(&self) -> Vec<AddedColumn> {
        self.renderer.columns()
    }

    fn prepare(&mut self, mut sample: TextRows) {
        let choice = &self.renderer.choice;
        for &status in Status::ALL {
            choice.columns.iter().for_each(|&it| _ = write_outcome(it, status, None, &mut sample));
            sample.end_row();
            self.without_ladder.push(sample.cut());
        }
        let [before @ .., Column::Path] = &choice.columns[..] else { return };
        for hops in
            (0..READY_LENGTHS).filter(|_| self.renderer.are_paths_plain && choice.separator == " ")
        {
            if !before.iter().all(|&it| write_outcome(it, Status::Found, Some(hops), &mut sample)) {
                return;
            }
            sample.open_text();
            self.before_ladder.push(sample.cut());
            sample.close_text(true);
            sample.end_row();
            self.after_ladder = sample.cut();
        }
        let (before, after, without) =
            (&self.before_ladder, &self.after_ladder, &self.without_ladder);
        self.skimmer = Skimmer::new(self.speller.for_short_ladders(), before, after, without);
    }

    fn ask(&self, rows: &[Cells], writer: &mut SheetWriter, kept: &mut Vec<()>) -> u32 {
        kept.resize(kept.len() + rows.len(), ());
        writer.ask(rows)
    }

    fn write(&self, (): &(), answer: &Answer, out: &mut impl CellWriter, tally: &mut Tally) {
        self.renderer.write(answer, out);
        self.count(answer, tally);
    }

    #[inline(always)]
    fn write_text(&self, (): &(), answer: &Answer, out: &mut TextRows, tally: &mut Tally) {
        match answer.hops().map(|hops| self.before_ladder.get(hops as usize)) {
            None => out.text.push_snippet(&self.without_ladder[answer.status() as usize]),
            Some(Some(before)) if answer.are_ends_plain() => {
                out.text.push_snippet(before);
                answer.push_path(&self.speller, " ", &mut out.text);
                out.text.push_snippet(&self.after_ladder);
            }
            Some(_) => {
                self.renderer.write(answer, out);
                out.end_row();
            }
        }
        self.count(answer, tally);
    }

    fn can_skim(&self) -> bool {
        !self.details
    }

    #[cfg(feature = "arrow")]
    fn skim_columns(&self, rows: Glances, out: &mut ColumnRows, tally: &mut Tally) -> usize {
        let made = || ColumnSkimmer::new(&self.speller, &self.renderer.choice);
        let skimmer = self.column_skimmer.get_or_init(made).as_ref();
        skimmer.map_or(0, |it| it.write(&rows, out, &mut tally.statuses))
    }

    #[inline(always)]
    fn skim(
        &self,
        echoes: &Echoes,
        rows: Glances,
        out: &mut TextBuffer,
        tally: &mut Tally,
    ) -> usize {
        self.skimmer.as_ref().map_or(0, |it| it.write(echoes, &rows, out, &mut tally.statuses))
    }

    fn review(&self, sheet: &Sheet, _: &[()], tally: &mut Tally) -> Result<()> {
        if self.details {
            sheet.all_unlisted().for_each(|word| tally.details.unlisted.add(word));
        }
        Ok(())
    }

    fn results(&self, tallies: Vec<Tally>) -> Solved {
        let rows = |status| tallies.iter().map(|tally| tally.statuses[status as usize]).sum();
        let statuses = Status::ALL.iter().map(|&status| (status, rows(status))).collect();
        let details = tallies.into_iter().map(|tally| tally.details).collect();
        Solved { statuses, ..Details::combine(self.solver, details) }
    }
}
