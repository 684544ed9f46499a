//! The quick way through a row whose bytes need no change but the loss of needless quotes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::layout::{CsvLayout, RowWarning, Warnings};
use super::split::{Dialect, SPACES};
use crate::base::formula::can_start_formula;
use crate::base::text::{GROUP, PaddedStr, TextBuffer};
use crate::table::input::lines::{MAX_ROW_BYTES, count_line_ends, is_line_end};
use crate::table::options::OutputFormat;
use crate::table::rows::{JobCells, RowSpan};
use crate::words::spelling::trim;

/// A column's roles have a bit for each of the [`JobCells`] that it fills.
const START: u8 = 1;
const END: u8 = 2;
const ANSWER: u8 = 4;

/// Flags for what a cell with a given first byte may be.
const FORMULA: u8 = 1;
/// A blank (also outside ASCII), a fence or a rule.
const NO_WORD: u8 = 2;
const FIRST_BYTE_FLAGS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        if can_start_formula(byte as u8) {
            table[byte] |= FORMULA;
        }
        if matches!(byte as u8, 0..=b' ' | b'`' | b'~' | b'-' | b':' | 0xc2 | 0xe1..=0xe3 | 0xef) {
            table[byte] |= NO_WORD;
        }
        byte += 1;
    }
    table
};

/// Rows that are passed to the job in one call.
pub(super) struct PendingPlainRows<'a> {
    pub(super) cells: [JobCells<'a>; GROUP],
    /// Where each row starts in the text.
    pub(super) starts: [u32; GROUP],
    pub(super) len: usize,
}

/// Where rows go.
pub(super) struct ScanDestination<'a> {
    pub(super) spans: &'a mut Vec<RowSpan>,
    pub(super) rewritten: TextBuffer,
    pub(super) warnings: Warnings,
}

pub(super) struct PlainRowScanner<'a> {
    text: &'a [u8],
    special: SpecialBytePositions,
    roles: Vec<u8>,
    delimiter: u8,
    escape: Option<u8>,
    format: OutputFormat,
    start_name: NameMatcher<'a>,
}

impl<'a> PlainRowScanner<'a> {
    /// `is_read` says which of the [`JobCells`] the job needs.
    pub(super) fn new(
        text: &'a [u8],
        layout: &'a CsvLayout,
        is_read: [bool; 4],
        format: OutputFormat,
    ) -> Self {
        let Dialect { delimiter, escape, .. } = layout.dialect;
        let tab = if delimiter == SPACES { b'\t' } else { b'\n' };
        let marked = [b'\n', b'\r', b'"', delimiter, format.delimiter(), tab];
        let special = SpecialBytePositions::find(Level::new(), text, marked);
        let mut roles = vec![0; layout.names.len()];
        for (role, &column) in layout.columns.iter().enumerate() {
            roles[column] |= u8::from(is_read[role]) << role;
        }
        let start_name = trim(&layout.names[layout.columns[0]]);
        let start_name = NameMatcher::new(if layout.header.lines > 0 { start_name } else { "\n" });
        Self { text, special, roles, delimiter, escape, format, start_name }
    }

    /// Fills `group` with the rows from `at`, and returns where the next one starts. Unless the
    /// group is full, that is the text's end or a row that is not plain.
    pub(super) fn fill(
        &self,
        at: usize,
        group: &mut PendingPlainRows<'a>,
        found: &mut ScanDestination,
    ) -> usize {
        group.len = 0;
        // The commonest layouts get loops of their own.
        match self.roles[..] {
            [role] if role == START | END => self.fill_with::<1>(at, group, found),
            [START, END] => self.fill_with::<2>(at, group, found),
            [START, END, ANSWER] => self.fill_with::<3>(at, group, found),
            _ => self.fill_with::<0>(at, group, found),
        }
    }

    #[inline(never)]
    fn fill_with<const WIDTH: usize>(
        &self,
        mut at: usize,
        group: &mut PendingPlainRows<'a>,
        found: &mut ScanDestination,
    ) -> usize {
        let text = self.text;
        while group.len < GROUP && at < text.len() {
            if is_line_end(text[at]) {
                at += 1;
                continue;
            }
            let len = group.len;
            if WIDTH > 0 {
                at = self.bare_rows::<WIDTH>(at, group, found.spans);
                if group.len > len {
                    continue;
                }
            }
            let kept = found.rewritten.len();
            let Some(end) = self.row(at, &mut group.cells[len], found) else {
                found.rewritten.truncate(kept);
                break;
            };
            group.starts[len] = at as u32;
            (at, group.len) = (end + 1, len + 1);
        }
        at.min(text.len())
    }

    /// Adds rows for as long as they are bare, and returns where the next one starts.
    #[inline(never)]
    fn bare_rows<const WIDTH: usize>(
        &self,
        mut at: usize,
        group: &mut PendingPlainRows<'a>,
        spans: &mut Vec<RowSpan>,
    ) -> usize {
        let (first, mut len, mut ends) = (group.len, group.len, [0; GROUP]);
        while len < GROUP
            && let Some(size) = self.bare_row::<WIDTH>(at, &mut group.cells[len])
        {
            (group.starts[len], ends[len]) = (at as u32, (at + size) as u32);
            (at, len) = (at + size + 1, len + 1);
            if self.text.get(at) == Some(&b'\n') {
                // A branch, so that the next row's place does not wait for this byte.
                std::hint::black_box(());
                at += 1;
            }
        }
        let rows = group.starts[first..len].iter().zip(&ends[first..len]);
        spans.extend(rows.map(|(&from, &to)| RowSpan { from, to }));
        group.len = len;
        at
    }

    /// Fills in `cells` and returns the size of a *bare* row: one that is just those cells, none
    /// with a quote or a first byte that needs a look.
    #[inline(always)]
    fn bare_row<const WIDTH: usize>(&self, at: usize, cells: &mut JobCells<'a>) -> Option<usize> {
        // With this much text, no place that the bits give needs a bounds check.
        let row = self.text.get(at..).filter(|row| row.len() > 2 * u64::BITS as usize)?;
        let (mut near, mut from, mut flags) = (self.special.bits_from(at), 0, 0);
        for (column, cell) in cells[..WIDTH].iter_mut().enumerate() {
            let is_last = column + 1 == WIDTH;
            let to = match near {
                0 if is_last => {
                    Some(self.special.next(at + from) - at).filter(|&to| to < MAX_ROW_BYTES)?
                }
                0 => return None,
                _ => near.trailing_zeros() as usize,
            };
            near &= near.wrapping_sub(1);
            let after = *row.get(to)?;
            if to <= from || if is_last { !is_line_end(after) } else { after != self.delimiter } {
                return None;
            }
            flags |= FIRST_BYTE_FLAGS[usize::from(row[from])]
                & if column == 0 { u8::MAX } else { FORMULA };
            (*cell, from) = (PaddedStr::within(row, from..to), to + 1);
        }
        if WIDTH == 1 {
            cells[1] = cells[0];
        }
        let may_be_header = cells[..WIDTH].iter().any(|&cell| self.start_name.may_begin(cell));
        (flags == 0 && !may_be_header).then(|| from - 1)
    }

    /// Fills in `cells`, adds the row's echo and returns its end.
    #[inline(always)]
    fn row(
        &self,
        at: usize,
        cells: &mut JobCells<'a>,
        found: &mut ScanDestination,
    ) -> Option<usize> {
        let (text, roles, kept) = (self.text, &self.roles[..], found.rewritten.len());
        // What lies before `copied` has gone to the rewritten rows.
        let (mut from, mut copied, mut multiline) = (at, at, None);
        for (column, &role) in roles.iter().enumerate() {
            let mut to = self.special.next(from);
            let mut cell = PaddedStr::within(text, from..to);
            if from == to {
                if text.get(from) == Some(&b'"') {
                    let quoted = self.quoted(from, role)?;
                    (cell, to) =
                        (PaddedStr::within(text, from + 1..quoted.close), quoted.close + 1);
                    if quoted.is_multiline && multiline.replace(from).is_some() {
                        return None;
                    }
                    if !quoted.needs_quotes || self.delimiter != self.format.delimiter() {
                        self.copy(copied..from, &mut found.rewritten);
                        let whole = PaddedStr::within(text, from..to);
                        found.rewritten.push_field(if quoted.needs_quotes { whole } else { cell });
                        copied = to;
                    }
                } else if self.delimiter == SPACES {
                    return None;
                }
            }
            let sign =
                cell.bytes().first().map_or(NO_WORD, |&byte| FIRST_BYTE_FLAGS[usize::from(byte)]);
            if sign & FORMULA != 0 && self.format.guards(cell.bytes()) {
                return None;
            }
            if (role & START != 0 && sign & NO_WORD != 0 || self.start_name.may_begin(cell))
                && self.may_be_no_row(cell)
            {
                return None;
            }
            let mut slots = role;
            while slots != 0 {
                cells[slots.trailing_zeros() as usize % cells.len()] = cell;
                slots &= slots - 1;
            }
            let after = text.get(to).copied().unwrap_or(b'\n');
            let is_last = column + 1 == roles.len();
            if if is_last { !is_line_end(after) } else { after != self.delimiter } {
                return None;
            }
            from = to + 1;
        }
        let end = from - 1;
        if end - at > MAX_ROW_BYTES {
            return None;
        }
        let mut place = [at, end];
        if copied != at {
            self.copy(copied..end, &mut found.rewritten);
            place = [kept, found.rewritten.len()].map(|at| text.len() + at);
        }
        if let Some(quote) = multiline {
            found.warnings.see(RowWarning::MultilineCell, text, quote);
            found.warnings.line_ends_in_cells += count_line_ends(&text[quote..end]);
        }
        found.spans.push(RowSpan { from: place[0] as u32, to: place[1] as u32 });
        Some(end)
    }

    /// Follows a quoted cell, unless its text must be worked out or may be at fault.
    #[inline]
    fn quoted(&self, quote: usize, role: u8) -> Option<QuotedCell> {
        let (mut at, mut needs_quotes, mut is_multiline) = (quote + 1, false, false);
        loop {
            at = self.special.next(at);
            match self.text[at..] {
                [b'"', b'"', ..] if role == 0 => (at, needs_quotes) = (at + 1, true),
                [b'"', b'"', ..] | [] => return None,
                [b'"', ..] => break,
                [b'\n' | b'\r', ..] if role & (START | END) != 0 => return None,
                [b'\n' | b'\r', ..] => (needs_quotes, is_multiline) = (true, true),
                [byte, ..] => needs_quotes |= byte == self.format.delimiter(),
            }
            at += 1;
        }
        let has_escape = match self.escape {
            Some(sign) if sign != b'"' => self.text[quote..at].contains(&sign),
            _ => self.text[at - 1] == b'\\',
        };
        (!has_escape).then_some(QuotedCell { close: at, needs_quotes, is_multiline })
    }

    /// Copies text that is outside quotes, or else needs no change.
    #[inline]
    fn copy(&self, span: std::ops::Range<usize>, out: &mut TextBuffer) {
        let from = out.len();
        out.push_field(PaddedStr::within(self.text, span));
        change_delimiter(out.since(from), self.delimiter, self.format.delimiter());
    }

    /// Whether a row with this start could be blank, a fence, a rule or the header again. In a header of
    /// another order, the start's name is in another cell.
    #[inline(never)]
    fn may_be_no_row(&self, start: PaddedStr) -> bool {
        let mut word = start.bytes().trim_ascii();
        if word.first().is_some_and(|&byte| FIRST_BYTE_FLAGS[usize::from(byte)] & NO_WORD != 0) {
            word = trim(start.text()).as_bytes();
        }
        matches!(word, [] | [b'`' | b'~' | b'-' | b':', ..])
            || word.eq_ignore_ascii_case(self.start_name.text.as_bytes())
    }
}

#[inline]
pub(super) fn change_delimiter(text: &mut [u8], read: u8, written: u8) {
    if read != written {
        text.iter_mut().for_each(|byte| *byte = if *byte == read { written } else { *byte });
    }
}

struct QuotedCell {
    close: usize,
    /// Whether it would have quotes if it were written afresh.
    needs_quotes: bool,
    is_multiline: bool,
}

/// A column's name, with its first bytes ready to be compared in any case.
struct NameMatcher<'a> {
    text: &'a str,
    head: u64,
    mask: u64,
}

impl<'a> NameMatcher<'a> {
    fn new(text: &'a str) -> Self {
        const WITHOUT_CASE: u64 = u64::from_le_bytes([!0x20; 8]);
        let mask = WITHOUT_CASE.unbounded_shr(8 * 8_usize.saturating_sub(text.len()) as u32);
        Self { text, head: PaddedStr::from(text).eight_at(0) & mask, mask }
    }

    #[inline(always)]
    fn may_begin(&self, cell: PaddedStr) -> bool {
        cell.eight_at(0) & self.mask == self.head
    }
}

/// The bytes to mark. Repeats are harmless.
pub(super) type SpecialBytes = [u8; 6];

/// The bytes that can end a cell, found 64 at a time.
struct SpecialBytePositions {
    /// One bit for each byte of the text, and then set bits, so that every search ends.
    bits: Vec<u8>,
}

impl SpecialBytePositions {
    pub(super) fn find(level: Level, text: &[u8], marked: SpecialBytes) -> Self {
        let (whole, rest) = text.as_chunks::<64>();
        let mut last = [marked[0]; 64];
        last[..rest.len()].copy_from_slice(rest);
        let mut bits = vec![u8::MAX; 8 * (whole.len() + 2)];
        dispatch!(level, simd => {
            for (bytes, bits) in whole.iter().chain([&last]).zip(bits.as_chunks_mut().0) {
                *bits = mask(simd, bytes, marked).to_le_bytes();
            }
        });
        Self { bits }
    }

    /// The bits of the 56 or more bytes from `at`, lowest bit first.
    #[inline(always)]
    pub(super) fn bits_from(&self, at: usize) -> u64 {
        let bytes = self.bits[at / 8..].first_chunk().copied().unwrap_or([u8::MAX; 8]);
        u64::from_le_bytes(bytes) >> (at % 8)
    }

    /// The first special byte at or after `at`. The text's end counts as one.
    #[inline(always)]
    pub(super) fn next(&self, mut at: usize) -> usize {
        loop {
            let bits = self.bits_from(at);
            if bits != 0 {
                return at + bits.trailing_zeros() as usize;
            }
            at += 56;
        }
    }
}

#[inline(always)]
fn mask<S: Simd>(simd: S, bytes: &[u8; 64], marked: SpecialBytes) -> u64 {
    let bytes = u8x64::load_array_ref(simd, bytes);
    let mut found = bytes.simd_eq(marked[0]);
    for &byte in &marked[1..] {
        found |= bytes.simd_eq(byte);
    }
    found.to_bitmask()
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::base::mix::mix;
    use crate::search::table::tests::every_level;

    #[test]
    fn every_instruction_set_finds_what_a_plain_search_finds() {
        for (size, rarity) in [(0, 1), (1, 1), (63, 9), (64, 9), (65, 200), (1000, 200)] {
            let text: Vec<u8> = (0..size).map(|at| (mix(at) % rarity) as u8).collect();
            for level in every_level() {
                let special = SpecialBytePositions::find(level, &text, [0, 1, 2, 3, 4, 199]);
                for at in 0..=text.len() {
                    let plain = text[at..].iter().take_while(|byte| (5..199).contains(*byte));
                    assert_eq!(special.next(at), at + plain.count(), "{level:?}");
                }
            }
        }
    }
}
