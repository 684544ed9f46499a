//! Writes cells: quoted where they must be, and never as formulas.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

use crate::base::formula::GUARD;
use crate::base::text::TextBuffer;
use crate::table::options::OutputFormat;

/// The cell that stands for a null.
pub(crate) fn null(format: OutputFormat, none_as: &str) -> Vec<u8> {
    let mut cell = TextBuffer::from(none_as.as_bytes().to_vec());
    escape(format, &mut cell, 0);
    cell.into()
}

/// Makes the text at the end of `out` one cell. Says whether it was given a `'`.
pub(crate) fn escape(format: OutputFormat, out: &mut TextBuffer, from: usize) -> bool {
    let cell = &*out.since(from);
    let guarded = format.guards(cell);
    let quoted = cell.iter().any(|byte| [format.delimiter(), b'"', b'\n', b'\r'].contains(byte));
    if guarded {
        out.push(&[GUARD]);
        out.since(from).rotate_right(1);
    }
    if quoted {
        quote_last(out, from);
    }
    guarded
}

/// By a bit for each quote among eight bytes: the places of those bytes, with each quote's twice.
static DOUBLED: [[u8; 16]; 256] = {
    let (mut table, mut quotes) = ([[0; 16]; 256], 0);
    while quotes < table.len() {
        let (mut from, mut to) = (0, 0);
        while from < 8 {
            (table[quotes][to], table[quotes][to + 1]) = (from, from);
            (from, to) = (from + 1, to + 1 + (quotes >> from & 1));
        }
        quotes += 1;
    }
    table
};

/// The csv crate searches for each quote, which takes many times as long on a JSON list.
fn quote_last(out: &mut TextBuffer, from: usize) {
    const PADDING: usize = 16;
    let size = out.len() - from;
    let room = 2 * size + 3 * PADDING;
    out.room(room)[..PADDING].fill(0);
    out.keep(room);
    let ((cell, doubled), mut quotes) = (out.since(from).split_at_mut(size + PADDING), 0);
    dispatch!(Level::new(), simd => for at in (0..size).step_by(8) {
        let bytes = u8x16::from_slice(simd, &cell[at..at + 16]);
        let found = bytes.simd_eq(b'"').to_bitmask() as u8;
        let places = u8x16::load_array_ref(simd, &DOUBLED[usize::from(found)]);
        bytes.swizzle_dyn_within_blocks(places).store_slice(&mut doubled[at + quotes..][..16]);
        quotes += found.count_ones() as usize;
    });
    let (text, inside) = (out.since(from), size + quotes);
    text.copy_within(size + PADDING..size + PADDING + inside, 1);
    (text[0], text[1 + inside]) = (b'"', b'"');
    out.truncate(from + inside + 2);
}

/// Appends `cells` with delimiters between them, and returns how many were given a `'`.
pub(crate) fn write_cells<'a>(
    format: OutputFormat,
    cells: impl IntoIterator<Item = &'a [u8]>,
    out: &mut TextBuffer,
) -> u64 {
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(format.delimiter()).buffer_capacity(256);
    let (mut row, mut guarded) = (builder.from_writer(&mut *out), 0);
    let write = |cell: &[u8]| match format.guards(cell) {
        true => {
            guarded += 1;
            row.write_field([&[GUARD], cell].concat())
        }
        false => row.write_field(cell),
    };
    // A buffer takes every write. Only the end of a record closes its last quote.
    cells.into_iter().try_for_each(write).and_then(|()| row.write_record(None::<&[u8]>)).ok();
    drop(row);
    out.truncate(out.len() - 1);
    guarded
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn every_quote_is_doubled_wherever_it_stands() {
        for (size, quotes) in (1..=10).flat_map(|size| (0..1 << size).map(move |it| (size, it))) {
            let part = (0..size).map(|at| if quotes >> at & 1 == 1 { '"' } else { ',' });
            let cell = part.collect::<String>().repeat(3) + "é";
            // What was written past the end before must not count.
            let mut out = TextBuffer::from(format!("a,{cell}\"\"\"").into_bytes());
            out.truncate(2 + cell.len());
            quote_last(&mut out, 2);
            assert_eq!(out.as_bytes(), format!("a,\"{}\"", cell.replace('"', "\"\"")).as_bytes());
        }
    }
}
