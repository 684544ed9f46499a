//! The fast way to write rows of `solve` as text.
//!
//! All of a row's added cells but its words depend only on its status and hops, so they are
//! formatted once for a run. A row is then a few copies of fixed width.

use crate::base::cells::CellWriter;
use crate::base::formula::can_start_formula;
use crate::base::prefetch::prefetch;
use crate::base::text::{PaddedSnippet, TextBuffer};
use crate::bulk::answers::Answer;
use crate::bulk::columns::{ColumnSettings, write_outcome};
use crate::bulk::short_answers::{ShortAnswer, ShortAnswers};
use crate::format::rows::ScannedRowBytes;
use crate::format::text_rows::TextRowBuffer;
use crate::index::ladder_writer::LadderWriter;
use crate::index::packed_words::PackedLadderWriter;
use crate::solver::terms::{Column, Status};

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
    ladder_writer: LadderWriter<'a>,
    /// By status: the rest of a row that has no ladder.
    without_ladder: Vec<PaddedSnippet>,
    /// From one hop up: what stands before a ladder's first word, and after its last. Empty unless
    /// the ladder is the only column that its hops do not settle.
    around_ladder: Vec<[PaddedSnippet; 2]>,
    /// What the format puts between two words.
    separator: Vec<u8>,
    packed: Option<PackedLadderWriter<'a>>,
}

impl<'a> FastRowWriter<'a> {
    /// Learns the format by writing sample rows into `sample`.
    pub(super) fn new(
        ladder_writer: LadderWriter<'a>,
        settings: &ColumnSettings,
        mut sample: TextRowBuffer,
    ) -> Self {
        let without_ladder = |&status: &Status| {
            settings
                .columns
                .iter()
                .for_each(|&it| _ = write_outcome(it, status, None, &mut sample));
            sample.end_row();
            sample.cut()
        };
        let without_ladder = Status::ALL.iter().map(without_ladder).collect();
        let (mut around_ladder, mut separator) = (Vec::new(), Vec::new());
        for hops in 1..=MOST_HOPS {
            let Some(row) = sample_row(settings, hops, sample.sibling()) else { break };
            let [before, between, after] = row.split(PLACEHOLDER).collect::<Vec<_>>()[..] else {
                break;
            };
            around_ladder.push([before, after].map(|it| PaddedSnippet::new(it.as_bytes())));
            separator = between.into();
        }
        let packed = PackedLadderWriter::new(ladder_writer, &separator);
        Self { packed, ladder_writer, without_ladder, around_ladder, separator }
    }

    /// Whether [`write_run`](Self::write_run) can write ladders.
    pub(super) fn writes_runs(&self) -> bool {
        !self.around_ladder.is_empty() && self.packed.is_some()
    }

    /// Writes whole rows for as long as they are simple enough. Returns their number. `count` sees
    /// each of them, with its place in the run.
    #[inline(never)]
    pub(super) fn write_run(
        &self,
        inputs: &ScannedRowBytes,
        answers: &ShortAnswers,
        out: &mut TextBuffer,
        mut count: impl FnMut(usize, ShortAnswer),
    ) -> usize {
        let Some(packed) = &self.packed else { return 0 };
        let (room, copy_ladder) = (out.all_room(RUN_BYTES), packed.for_rows(answers.rows.len()));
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
                        self.without_ladder[status as usize].copy_into(room, at)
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
            count(rows, answer);
            (used, rows) = (used + size, rows + 1);
        }
        out.keep(used);
        rows
    }

    /// Writes one row's added cells to its end, and says whether it could.
    #[inline(always)]
    pub(super) fn write_row(&self, answer: &Answer, out: &mut TextBuffer) -> bool {
        let Some(hops) = answer.hops() else {
            out.push_snippet(&self.without_ladder[answer.status() as usize]);
            return true;
        };
        let Some([before, after]) = self.around_ladder.get((hops as usize).wrapping_sub(1)) else {
            return false;
        };
        let from = out.len();
        out.push_snippet(before);
        let first = out.len();
        let is_plain = answer.push_path(&self.ladder_writer, &self.separator, out)
            && !can_start_formula(out.as_bytes()[first]);
        if is_plain {
            out.push_snippet(after)
        } else {
            out.truncate(from)
        }
        is_plain
    }
}

/// The added cells of a row with this many hops, and a ladder of two placeholders.
fn sample_row(settings: &ColumnSettings, hops: u32, mut out: TextRowBuffer) -> Option<String> {
    for &column in &settings.columns {
        match column {
            _ if write_outcome(column, Status::Found, Some(hops), &mut out) => {}
            Column::Path => out.text(&[PLACEHOLDER; 2].join(&settings.separator)),
            Column::Ladder => out.list(&mut [PLACEHOLDER; 2].into_iter()),
            _ => return None,
        }
    }
    out.end_row();
    String::from_utf8(out.text.into()).ok()
}
