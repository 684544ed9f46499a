//! The fast way to write rows of `solve`: a run of them at a time.
//!
//! All of a row's added cells but its words depend only on its status and hops, so they are
//! formatted once for a job. A row is then a few copies of fixed width.

use crate::base::cells::CellWriter;
use crate::base::prefetch::prefetch;
use crate::base::text::{PaddedSnippet, TextBuffer};
use crate::engine::bulk::answer_reader::{ShortAnswer, ShortAnswers};
use crate::engine::bulk::columns::{ColumnSettings, write_outcome};
use crate::engine::terms::{Column, Status};
use crate::index::ladder_writer::LadderWriter;
use crate::index::packed_words::PackedLadderWriter;
use crate::table::arrow::columns::ColumnBuffer;
use crate::table::rows::ScannedRowBytes;
use crate::table::text_rows::TextRowBuffer;

/// The output is given this much more room at a time.
const RUN_BYTES: usize = 32 << 10;
/// A longer row is not written in a run.
const ROW_BYTES: usize = 4 << 10;
/// The output is fetched this far ahead, so that stores need not wait for it.
const BYTES_AHEAD: usize = 768;
/// Longer ladders are written a cell at a time.
const MOST_HOPS: u32 = 100;
/// Stands for each word of a sample ladder. No format escapes it.
const PLACEHOLDER: &str = "\u{e000}";

pub(super) struct FastRowWriter<'a> {
    packed: PackedLadderWriter<'a>,
    /// By status: the rest of a row that has no ladder. `None` where it needs a reason.
    without_ladder: Vec<Option<PaddedSnippet>>,
    /// From one hop up: what stands before a ladder's first word, and after its last.
    around_ladder: Vec<[PaddedSnippet; 2]>,
}

impl<'a> FastRowWriter<'a> {
    /// Learns the format by writing sample rows for the output of `out`. `None` unless the ladder is
    /// the only column that its hops do not settle.
    pub(super) fn new(
        ladder_writer: LadderWriter<'a>,
        settings: &ColumnSettings,
        out: &TextRowBuffer,
    ) -> Option<Self> {
        let (mut around_ladder, mut separator) = (Vec::new(), String::new());
        for hops in 1..=MOST_HOPS {
            let row = sample_row(settings, Status::Found, Some(hops), out.sibling())?;
            let [before, between, after] = row.split(PLACEHOLDER).collect::<Vec<_>>()[..] else {
                return None;
            };
            around_ladder.push([before, after].map(|it| PaddedSnippet::new(it.as_bytes())));
            separator = between.into();
        }
        let without_ladder = |&status: &Status| {
            Some(PaddedSnippet::new(sample_row(settings, status, None, out.sibling())?.as_bytes()))
        };
        Some(Self {
            packed: PackedLadderWriter::new(ladder_writer, separator.as_bytes())?,
            without_ladder: Status::ALL.iter().map(without_ladder).collect(),
            around_ladder,
        })
    }

    /// Writes whole rows for as long as they are simple enough. Returns their number. `count` sees
    /// each of them, with its place in the run, and says whether it stays in the output.
    #[inline(never)]
    pub(super) fn write_run(
        &self,
        inputs: &ScannedRowBytes,
        answers: &ShortAnswers,
        out: &mut TextBuffer,
        mut count: impl FnMut(usize, ShortAnswer) -> bool,
    ) -> usize {
        let (room, copy_ladder) =
            (out.all_room(RUN_BYTES), self.packed.for_rows(answers.rows.len()));
        let (mut used, mut rows) = (0, 0);
        for (answer, copy_input) in answers.iter().zip(inputs.copiers(answers.rows.start)) {
            let Some(answer) = answer else { break };
            let Some(room) = room.get_mut(used..used + ROW_BYTES) else { break };
            prefetch(room, BYTES_AHEAD);
            prefetch(room, BYTES_AHEAD + 64);
            let mut write_row = || {
                let at = copy_input(room)?;
                match answer {
                    ShortAnswer::NoLadder(status) => {
                        self.without_ladder[status as usize].as_ref()?.copy_into(room, at)
                    }
                    ShortAnswer::Ladder(ladder) => {
                        let [before, after] =
                            self.around_ladder.get(ladder.len().wrapping_sub(2))?;
                        let first = before.copy_into(room, at)?;
                        let end = copy_ladder(ladder, room, first)?;
                        after.copy_into(room, end)
                    }
                }
            };
            let Some(size) = write_row() else { break };
            (used, rows) = (used + size * usize::from(count(rows, answer)), rows + 1);
        }
        out.keep(used);
        rows
    }
}

/// The added cells of a row, with a ladder of two placeholders if it has `hops`.
fn sample_row(
    settings: &ColumnSettings,
    status: Status,
    hops: Option<u32>,
    mut out: TextRowBuffer,
) -> Option<String> {
    for &column in &settings.columns {
        match column {
            Column::Reason if status == Status::Invalid => return None,
            Column::Reason => out.null(),
            _ if write_outcome(column, status, hops, &mut out) => {}
            Column::Path => out.text(&[PLACEHOLDER; 2].join(&settings.separator)),
            Column::Ladder => out.list(&mut [PLACEHOLDER; 2].into_iter()),
            _ => return None,
        }
    }
    out.end_row();
    String::from_utf8(out.text.into()).ok()
}

/// The same for a table in columns.
pub(super) struct FastColumnWriter<'a> {
    packed: PackedLadderWriter<'a>,
    columns: Vec<Column>,
    path: usize,
}

impl<'a> FastColumnWriter<'a> {
    /// `None` unless the columns are a path, and others that its status and hops settle.
    pub(super) fn new(ladder_writer: LadderWriter<'a>, choice: &ColumnSettings) -> Option<Self> {
        use Column::{Hops, Length, Path, Status};
        let columns = choice.columns.clone();
        let is_simple = columns.iter().all(|it| matches!(it, Status | Hops | Length | Path));
        let path = columns.iter().position(|&it| it == Path)?;
        let packed = PackedLadderWriter::new(ladder_writer, choice.separator.as_bytes())?;
        is_simple.then_some(Self { packed, columns, path })
    }

    /// Like [`FastRowWriter::write_run`].
    #[inline(never)]
    pub(super) fn write_run(
        &self,
        answers: &ShortAnswers,
        out: &mut ColumnBuffer,
        mut count: impl FnMut(usize, ShortAnswer) -> bool,
    ) -> usize {
        const RUN_ROWS: usize = 256;
        let (mut places, mut lengths, mut sizes) = ([0; RUN_ROWS], [0; RUN_ROWS], [0; RUN_ROWS]);
        let mut stays = [true; RUN_ROWS];
        let (text, copy_ladder) =
            (out.text_of(self.path), self.packed.for_rows(answers.rows.len()));
        let (mut room, mut rows) = (text.room(RUN_BYTES), 0);
        for answer in answers.iter().take(RUN_ROWS) {
            let Some(answer) = answer else { break };
            let (status, length, size) = match answer {
                ShortAnswer::NoLadder(status) => (status, 0, 0),
                ShortAnswer::Ladder(ladder) => {
                    let Some(size) = copy_ladder(ladder, room, 0) else { break };
                    (Status::Found, ladder.len(), size)
                }
            };
            (places[rows], lengths[rows], sizes[rows]) = (status as u8, length as u16, size as u16);
            stays[rows] = count(rows, answer);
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
        (0..rows).filter(|&at| !stays[at]).for_each(|at| out.drop_row(at));
        out.end_run(answers.rows.start..answers.rows.start + rows);
        rows
    }
}
