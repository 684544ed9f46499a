//! Writes cells: quoted where they must be, and never as formulas.

use std::io;

use crate::formula::{GUARD, is_formula};
use crate::text::TextBuffer;

/// How results are written. The default is CSV with formulas kept as text.
///
/// ```
/// use wordladder::{Batch, Dictionary, Input, OutputFormat, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
/// let (pairs, mut out) = (Input::new("pairs", &b"from,to\n=a,=b\n"[..]), Vec::new());
/// let format = OutputFormat::default().tabs(true).verbatim(true);
/// Batch::new(&solver).format(format).solve(pairs, &mut out)?;
/// assert!(out.ends_with(b"=a\t=b\tfound\t1\t=a =b\n"));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct OutputFormat {
    tabs: bool,
    verbatim: bool,
}

impl OutputFormat {
    /// Separates cells with tabs, not commas.
    pub fn tabs(self, tabs: bool) -> Self {
        Self { tabs, ..self }
    }

    /// Leaves out the `'` before a cell that a spreadsheet would run as a formula.
    pub fn verbatim(self, verbatim: bool) -> Self {
        Self { verbatim, ..self }
    }

    #[inline]
    pub(crate) fn delimiter(self) -> u8 {
        if self.tabs { b'\t' } else { b',' }
    }

    #[inline]
    pub(crate) fn guards(self, cell: &[u8]) -> bool {
        !self.verbatim && is_formula(cell)
    }

    /// Guards and quotes the cell at the end of `out`, from `from`. Says whether it was guarded.
    pub(crate) fn finish_cell(self, out: &mut TextBuffer, from: usize) -> bool {
        let cell = &*out.since(from);
        let guarded = self.guards(cell);
        let quoted = cell.iter().any(|byte| [self.delimiter(), b'"', b'\n', b'\r'].contains(byte));
        if guarded || quoted {
            let cell = [&[GUARD][..usize::from(guarded)], cell].concat();
            let quote = &b"\""[..usize::from(quoted)];
            out.truncate(from);
            out.push(quote);
            let (_, _, size) = csv_core::quote(&cell, out.room(2 * cell.len()), b'"', b'"', true);
            out.keep(size);
            out.push(quote);
        }
        guarded
    }
}

/// Writes whole rows through the csv crate.
pub(crate) struct RowWriter<W: io::Write> {
    pub(crate) csv: csv::Writer<W>,
    format: OutputFormat,
    /// The cells that were given a `'`.
    pub(crate) guarded: u64,
}

impl<W: io::Write> RowWriter<W> {
    pub(crate) fn new(out: W, format: OutputFormat) -> Self {
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(format.delimiter()).flexible(true).buffer_capacity(32 << 10);
        Self { csv: builder.from_writer(out), format, guarded: 0 }
    }

    pub(crate) fn write<'a>(
        &mut self,
        cells: impl IntoIterator<Item = &'a [u8]>,
    ) -> io::Result<()> {
        let write_all = || {
            for cell in cells {
                if self.format.guards(cell) {
                    self.guarded += 1;
                    self.csv.write_field([&[GUARD], cell].concat())?;
                } else {
                    self.csv.write_field(cell)?;
                }
            }
            self.csv.write_record(None::<&[u8]>)
        };
        // The plain conversion would hide what kind of failure it was, such as a closed pipe.
        write_all().map_err(|error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })
    }
}

pub(crate) fn guard_note(guarded: u64) -> Option<String> {
    let cells = crate::error::counted(guarded as usize, "cell", "cells");
    let note =
        format!("put ' before {cells} that a spreadsheet would run; --verbatim turns this off");
    (guarded > 0).then_some(note)
}
