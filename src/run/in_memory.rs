//! Writes rows that come from memory and not from a file: puzzles, or the listed words.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::pipeline::in_order::{self, Buffers, OrderedWork};
use crate::base::cells::CellWriter;
use crate::base::error::Result;
use crate::base::lock::lock;
use crate::engine::bulk::InMemoryRun;
use crate::engine::bulk::answer_reader::AnswerReader;
use crate::engine::bulk::answers::Answer;
use crate::engine::bulk::sheet::Sheet;
use crate::engine::bulk::sheet_writer::SheetWriter;
use crate::table::output::{GeneratedTableWriter, OutputBuffer, OutputTable};
use crate::table::sink::Sink;

/// Solves the pair that each of `rows` asks for, and appends its cells to `table`, all on the pool.
/// `write` is given the row's index.
pub(crate) fn write_answers<T: Sync>(
    run: &InMemoryRun,
    table: &mut GeneratedTableWriter<impl Sink + Send>,
    rows: &[T],
    ask: impl Fn(&T, &mut SheetWriter) + Sync,
    write: impl Fn(usize, &Answer, &mut dyn CellWriter) + Sync,
) -> Result<()> {
    let ask = |range: Range<usize>, writer: &mut SheetWriter| {
        rows[range].iter().for_each(|row| ask(row, writer));
    };
    let mut buffers = Buffers::up_to(run.solver.budget().for_stream().formatters);
    let sheets = SheetOutput { run, columns: table.columns(), table: Mutex::new(table), write };
    run.each_window(rows.len(), ask, |window| {
        run.solver.pool().install(|| in_order::run(&sheets, window, &mut buffers))
    })
}

struct SheetOutput<'a, S, W> {
    run: &'a InMemoryRun<'a>,
    /// Outside the lock, since a writer that holds it may steal a task that makes a buffer.
    columns: Arc<OutputTable>,
    table: Mutex<&'a mut GeneratedTableWriter<S>>,
    write: W,
}

impl<S: Sink + Send, W: Fn(usize, &Answer, &mut dyn CellWriter) + Sync> OrderedWork
    for SheetOutput<'_, S, W>
{
    /// With the index of its first row.
    type Item = (Sheet, usize);
    type Buffer = (AnswerReader, OutputBuffer);

    fn buffer(&self, _: &Self::Item) -> Self::Buffer {
        (AnswerReader::default(), self.columns.buffer())
    }

    fn prepare(&self, (sheet, first): &Self::Item, (reader, rows): &mut Self::Buffer) {
        reader.read(self.run.solver, sheet, 0, self.run.progress, |row, answer| {
            rows.row(|cells| (self.write)(first + row, answer, cells));
        });
    }

    fn complete(&self, _: &Self::Item, (_, rows): &mut Self::Buffer) -> Result<()> {
        self.run.progress.check()?;
        lock(&self.table).append(rows)
    }
}
