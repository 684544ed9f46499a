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
        let is_usual =
            !(has_awkward_words || batch.upper || batch.columns.contains(&Column::Count));
        let before_ladder = match batch.columns.split_last() {
            Some((Column::Path, others)) if is_usual => {
                (1..100).map(|length| cells_before_ladder(others, length, delimiter)).collect()
            }
            _ => Vec::new(),
        };
        Self {
            batch,
            statuses: Status::ALL.iter().map(|it| ShortCell::new(delimiter, it.name())).collect(),
            numbers: NumberCells::new(delimiter, none.as_bytes()),
            has_awkward_words,
            before_ladder,
            without_ladder: Status::ALL
                .iter()
                .map(|&it| cells_without_ladder(batch, it, none.as_bytes()))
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

fn cells_before_ladder(columns: &[Column], length: u32, delimiter: u8) -> ShortCell {
    let cell = |column: &Column| match column {
        Column::Hops => format!("{}{}", length - 1, delimiter as char),
        Column::Length => format!("{length}{}", delimiter as char),
        _ => format!("{}{}", Status::Found, delimiter as char),
    };
    ShortCell::new(delimiter, &columns.iter().map(cell).collect::<String>())
}

fn cells_without_ladder(batch: &Batch, status: Status, none: &[u8]) -> Option<ShortCell> {
    let (delimiter, none) = (batch.format.delimiter(), String::from_utf8_lossy(none));
    let cell = |column: &Column| match column {
        Column::Status => status.name(),
        Column::Hops | Column::Length => &none,
        Column::Count => "0",
        Column::Path => "",
    };
    let cells: Vec<&str> = batch.columns.iter().map(cell).collect();
    let text = cells.join(&char::from(delimiter).to_string());
    (status != Status::Found && !cells.is_empty() && text.len() < 16)
        .then(|| ShortCell::new(delimiter, &text))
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
