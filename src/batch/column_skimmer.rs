//! The quick way to add the commonest rows of `solve` to a table in columns, a run at a time.

use crate::bulk::columns::ColumnChoice;
use crate::bulk::glances::{Glance, Glances};
use crate::format::arrow::columns::ColumnRows;
use crate::index::speller::{ShortSpeller, Speller};
use crate::solver::terms::{Column, Status};

const RUN_ROWS: usize = 256;
const RUN_BYTES: usize = 32 << 10;

pub(super) struct ColumnSkimmer<'a> {
    speller: ShortSpeller<'a>,
    columns: Vec<Column>,
    path: usize,
}

impl<'a> ColumnSkimmer<'a> {
    /// `None` unless the columns are a path with spaces, and others that a glance settles.
    pub(super) fn new(speller: &Speller<'a>, choice: &ColumnChoice) -> Option<Self> {
        use Column::{Hops, Length, Path, Status};
        let columns = choice.columns.clone();
        let is_simple = columns.iter().all(|it| matches!(it, Status | Hops | Length | Path));
        let path = columns.iter().position(|&it| it == Path)?;
        (is_simple && choice.separator == " ").then(|| Self {
            speller: speller.for_short_ladders(),
            columns,
            path,
        })
    }

    /// Returns the number of rows written, and counts them by status.
    #[inline(never)]
    pub(super) fn write(
        &self,
        glances: &Glances,
        out: &mut ColumnRows,
        statuses: &mut [u64; Status::ALL.len()],
    ) -> usize {
        let (mut places, mut lengths, mut sizes) = ([0; RUN_ROWS], [0; RUN_ROWS], [0; RUN_ROWS]);
        let text = out.text_of(self.path);
        let (mut room, mut rows) = (text.room(RUN_BYTES), 0);
        for glance in glances.iter().take(RUN_ROWS) {
            let (status, length, size) = match glance {
                None => break,
                Some(Glance::NoLadder(status)) => (status, 0, 0),
                Some(Glance::Ladder(ladder)) => {
                    let words = room.first_chunk_mut();
                    let Some(size) = words.and_then(|it| self.speller.write(&ladder, it)) else {
                        break;
                    };
                    (Status::Found, ladder.length, size)
                }
            };
            (places[rows], lengths[rows], sizes[rows]) = (status as u8, length as u8, size as u16);
            statuses[status as usize] += 1;
            (room, rows) = (&mut room[size..], rows + 1);
        }
        let used = RUN_BYTES - room.len();
        text.keep(used);

        let less = |by| lengths[..rows].iter().map(move |&it| (it > 0).then(|| i64::from(it) - by));
        for (at, column) in self.columns.iter().enumerate() {
            match column {
                Column::Status => out.extend_names(at, &places[..rows]),
                Column::Hops => out.extend_integers(at, less(1)),
                Column::Length => out.extend_integers(at, less(0)),
                _ => out.extend_texts(at, &sizes[..rows]),
            }
        }
        out.end_run(glances.rows.start..glances.rows.start + rows);
        rows
    }
}
