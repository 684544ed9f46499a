//! The job of `solve`: adds each pair's status, hops and ladder.

use super::Batch;
use super::details::Details;
use super::job::{Job, NumberCells, ShortCell};
use super::summary::Solved;
use crate::files::rows::Cells;
use crate::formula::can_start_formula;
use crate::solver::Want;
use crate::solver::sheet::{Asker, Sheet};
use crate::text::TextBuffer;
use crate::{Answer, Column, Status};

pub(super) struct Solve<'a> {
    batch: &'a Batch<'a>,
    statuses: Vec<ShortCell>,
    numbers: NumberCells,
    /// Whether a ladder of listed words can need quotes or a formula guard.
    has_awkward_words: bool,
    /// By a ladder's length: all that comes before it. Empty unless the ladder comes last and needs
    /// no more than copying, as is usual.
    before_ladder: Vec<ShortCell>,
    /// By status: all the cells of a row with no ladder, if they are short.
    without_ladder: Vec<Option<ShortCell>>,
}

#[derive(Default)]
pub(super) struct Tally {
    statuses: [u64; Status::ALL.len()],
    details: Details,
}

impl<'a> Solve<'a> {
    pub(super) fn new(batch: &'a Batch<'a>) -> Self {
        let delimiter = batch.format.delimiter();
        let mut none = TextBuffer::from(batch.none_as.clone().into_bytes());
        batch.format.verbatim(true).finish_cell(&mut none, 0);
        let words = batch.solver.dictionary().text().as_bytes();
        let is_awkward = |byte: u8| can_start_formula(byte) | (byte == delimiter) | (byte == b'"');
        let has_awkward_words = words.iter().fold(false, |any, &byte| any | is_awkward(byte));
        let is_usual = batch.columns.last() == Some(&Column::Path)
            && !(has_awkward_words || batch.upper || batch.columns.contains(&Column::Count));
        let none_text = String::from_utf8_lossy(none.as_bytes());
        let ready = |status, hops| ready_cells(batch, status, hops, &none_text);
        let before_ladder = match is_usual {
            true => (0..99).map_while(|hops| ready(Status::Found, Some(hops))).collect(),
            false => Vec::new(),
        };
        Self {
            batch,
            statuses: Status::ALL.iter().map(|it| ShortCell::new(delimiter, it.name())).collect(),
            numbers: NumberCells::new(delimiter, none.as_bytes()),
            has_awkward_words,
            before_ladder,
            without_ladder: Status::ALL
                .iter()
                .map(|&status| ready(status, None).filter(|_| status != Status::Found))
                .collect(),
        }
    }

    /// Says whether the ladder got a formula guard.
    #[inline(never)]
    fn write_each_column(&self, answer: &Answer, out: &mut TextBuffer) -> bool {
        let (format, hops) = (self.batch.format, answer.hops().map(u64::from));
        let mut guarded = false;
        for column in &self.batch.columns {
            match column {
                Column::Status => self.statuses[answer.status() as usize].push(out),
                Column::Hops => self.numbers.push(hops, out),
                Column::Length => self.numbers.push(hops.map(|hops| hops + 1), out),
                Column::Count => match answer.count() {
                    Some(count) if count.to_u64().is_none() => {
                        out.push(format!("{}{count}", format.delimiter() as char).as_bytes());
                    }
                    count => self.numbers.push(count.and_then(|count| count.to_u64()), out),
                },
                Column::Path => {
                    out.push(&[format.delimiter()]);
                    let from = out.len();
                    answer.push_path(self.batch.upper, out);
                    if self.has_awkward_words || answer.unlisted_ends() != [None; 2] {
                        guarded = format.finish_cell(out, from);
                    }
                }
            }
        }
        guarded
    }
}

/// All of a row's added cells, with the ladder left empty and a count of 0, if they are short.
fn ready_cells(batch: &Batch, status: Status, hops: Option<u32>, none: &str) -> Option<ShortCell> {
    let delimiter = batch.format.delimiter();
    let number = |plus: u32| hops.map_or(none.to_owned(), |hops| (hops + plus).to_string());
    let cell = |column: &Column| match column {
        Column::Status => status.to_string(),
        Column::Hops => number(0),
        Column::Length => number(1),
        Column::Count => "0".to_owned(),
        Column::Path => String::new(),
    };
    let cells: Vec<String> = batch.columns.iter().map(cell).collect();
    let text = cells.join(&char::from(delimiter).to_string());
    (!cells.is_empty() && text.len() < 16).then(|| ShortCell::new(delimiter, &text))
}

impl Job for Solve<'_> {
    const READS_ANSWERS: bool = false;
    type Row = ();
    type Tally = Tally;
    type Results = Solved;

    fn want(&self) -> Want {
        let want = Want::for_columns(&self.batch.columns);
        Want { ladder: want.ladder || self.batch.details, ..want }
    }

    fn column_names(&self) -> Vec<&'static str> {
        self.batch.columns.iter().map(|column| column.name()).collect()
    }

    fn ask(&self, rows: &[Cells], asker: &mut Asker, kept: &mut Vec<()>) -> u32 {
        kept.resize(kept.len() + rows.len(), ());
        asker.ask(rows)
    }

    #[inline(always)]
    fn write(&self, (): &(), answer: &Answer, out: &mut TextBuffer, tally: &mut Tally) -> bool {
        let ladder = answer.ladder_if_listed();
        let guarded = match self.before_ladder.get(ladder.len().wrapping_sub(1)) {
            Some(before) => {
                before.push(out);
                self.batch.solver.index().write_words(ladder, out);
                out.truncate(out.len() - 1);
                false
            }
            None => match &self.without_ladder[answer.status() as usize] {
                Some(cells) => {
                    cells.push(out);
                    false
                }
                None => self.write_each_column(answer, out),
            },
        };
        tally.statuses[answer.status() as usize] += 1;
        if self.batch.details {
            tally.details.add(self.batch.solver.index(), answer);
        }
        guarded
    }

    fn review(&self, sheet: &Sheet, tally: &mut Tally) {
        if self.batch.details {
            sheet.all_unlisted().for_each(|word| tally.details.unlisted.add(word));
        }
    }

    fn results(&self, tallies: Vec<Tally>) -> Solved {
        let rows = |status| tallies.iter().map(|tally| tally.statuses[status as usize]).sum();
        let statuses = Status::ALL.iter().map(|&status| (status, rows(status))).collect();
        let details = tallies.into_iter().map(|tally| tally.details).collect();
        Solved { statuses, ..Details::combine(self.batch.solver.index(), details) }
    }
}
