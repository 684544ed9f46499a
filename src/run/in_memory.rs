//! Writes rows that come from memory and not from a file: puzzles, or the listed words.

use std::ops::Range;

use crate::base::cells::CellWriter;
use crate::base::error::Result;
use crate::engine::bulk::InMemoryRun;
use crate::engine::bulk::answers::Answer;
use crate::engine::bulk::sheet_writer::SheetWriter;
use crate::table::output::{GeneratedTableWriter, OutputBuffer};
use crate::table::sink::Sink;

/// A wave has a sheet for each thread and this many more, so that threads seldom wait for each other.
/// A larger one would fall out of the processor's cache.
const SPARE_SHEETS: usize = 6;

/// Solves the pair that each of `rows` asks for, and appends its cells to `table`. Both are done on
/// the pool, while the calling thread writes. `write` is given the row's index.
pub(crate) fn write_answers<T: Sync>(
    run: &InMemoryRun,
    table: &mut GeneratedTableWriter<impl Sink>,
    rows: &[T],
    ask: impl Fn(&T, &mut SheetWriter) + Sync,
    write: impl Fn(usize, &Answer, &mut dyn CellWriter) + Sync,
) -> Result<()> {
    let new_part = table.part_maker();
    let ask = |range: Range<usize>, writer: &mut SheetWriter| {
        rows[range.clone()].iter().for_each(|row| ask(row, writer));
        range.start
    };
    let format = |part: &mut Option<OutputBuffer>, first: &usize, row: usize, answer: &Answer| {
        part.get_or_insert_with(&new_part).row(|cells| write(first + row, answer, cells));
    };
    let mut append = |parts: Vec<Option<OutputBuffer>>| {
        parts.into_iter().flatten().try_for_each(|it| table.append(it))
    };
    let mut formatted = Ok(Vec::new());
    run.each_window(rows.len(), ask, |window| {
        window.chunks(run.solver.threads() + SPARE_SHEETS).try_for_each(|wave| {
            let last_wave = std::mem::replace(&mut formatted, Ok(Vec::new()))?;
            run.solver.pool().in_place_scope(|scope| {
                scope.spawn(|_| formatted = run.read(wave, format));
                append(last_wave)
            })
        })
    })?;
    append(formatted?)
}
