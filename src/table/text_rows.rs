//! Rows of CSV or JSON. What stands around each cell is worked out once for a run, so that most cells
//! are a copy of fixed width.

use std::sync::Arc;

use super::csv::write as csv;
use super::json::write as json;
use super::options::{OutputFormat, OutputKind};
use super::rows::{RowValues, ScannedRows, ValueEncoding};
use crate::base::cells::{AddedColumn, CellType, CellWriter};
use crate::base::formula::can_start_formula;
use crate::base::text::{PaddedSnippet, TextBuffer};

/// Integers below this are formatted in advance.
const SMALL_INTEGERS: u64 = 100;

/// Each of these begins with the column's label.
struct PreformattedCells {
    label: PaddedSnippet,
    before_text: PaddedSnippet,
    null: PaddedSnippet,
    /// The column's names, or the small integers.
    values: Vec<PaddedSnippet>,
}

pub(crate) struct TextLayout {
    /// `None` for JSON.
    csv: Option<OutputFormat>,
    /// For the input's own cells, where they cannot be echoed.
    own: Vec<PreformattedCells>,
    /// What those end with, as an echo of them does too.
    input_end: PaddedSnippet,
    columns: Vec<PreformattedCells>,
    quote: PaddedSnippet,
    row_end: PaddedSnippet,
}

impl TextLayout {
    /// Each row begins with the input's `own` cells, if it has any.
    pub(crate) fn new(target: OutputKind, own: &[String], added: &[AddedColumn]) -> Arc<Self> {
        let csv = if let OutputKind::Csv(format) = target { Some(format) } else { None };
        let delimiter = [csv.map_or(b',', OutputFormat::delimiter)];
        let [row_start, input_end, after_input, quote, row_end]: [&[u8]; 5] = match target {
            OutputKind::Csv(_) => [b"", b"", &delimiter, b"", b"\n"],
            OutputKind::Json { is_array: true } => [b"{", b",", b"", b"\"", b"},\n"],
            _ => [b"{", b",", b"", b"\"", b"}\n"],
        };
        let prepare = |column: &AddedColumn, place: usize, before_first: &[u8]| {
            let (name, null) = match csv {
                Some(format) => (Vec::new(), csv::null(format, &column.none_as)),
                None => (json::member_name(&column.name), json::null(&column.none_as)),
            };
            let label = [if place == 0 { before_first } else { &delimiter }, &name].concat();
            let labelled = |value: &[u8]| PaddedSnippet::new(&[&label, value].concat());
            let quoted = |name: &&str| labelled(&[quote, name.as_bytes(), quote].concat());
            let values = match &column.kind {
                CellType::Name(names) => names.iter().map(quoted).collect(),
                CellType::Text | CellType::List => Vec::new(),
                _ => (0..SMALL_INTEGERS).map(|it| labelled(it.to_string().as_bytes())).collect(),
            };
            let null = labelled(&null);
            PreformattedCells { label: labelled(b""), before_text: labelled(quote), null, values }
        };
        let before_added = if own.is_empty() { row_start } else { after_input };
        let columns = added.iter().zip(0..).map(|(it, at)| prepare(it, at, before_added)).collect();
        let own = own.iter().map(|name| AddedColumn::new(name, CellType::Text)).zip(0..);
        let own = own.map(|(it, place)| prepare(&it, place, row_start)).collect();
        let [quote, input_end, row_end] = [quote, input_end, row_end].map(PaddedSnippet::new);
        Arc::new(Self { csv, own, input_end, columns, quote, row_end })
    }

    /// Makes the text at the end of `out` safe. Says whether it got a formula guard.
    #[inline(never)]
    fn escape(&self, out: &mut TextBuffer, from: usize) -> bool {
        let Some(format) = self.csv else {
            json::escape(out, from);
            return false;
        };
        csv::escape(format, out, from)
    }

    /// Makes the JSON at the end of `out` one cell.
    fn embed_json(&self, out: &mut TextBuffer, from: usize) {
        if let Some(format) = self.csv {
            csv::escape(format, out, from);
        }
    }
}

pub(crate) struct TextRowBuffer {
    pub(super) layout: Arc<TextLayout>,
    pub(crate) text: TextBuffer,
    /// The next cell's.
    column: usize,
    /// Where the open text and its cell began.
    cell_start: usize,
    text_start: usize,
    /// The cells that were given a `'`.
    pub(crate) guarded: u64,
}

impl TextRowBuffer {
    /// An empty buffer for the same output, in which cells can be formatted ahead of their use.
    pub(crate) fn sibling(&self) -> Self {
        Self::new(&self.layout)
    }

    pub(crate) fn new(layout: &Arc<TextLayout>) -> Self {
        let (layout, text) = (Arc::clone(layout), TextBuffer::default());
        Self { layout, text, column: 0, cell_start: 0, text_start: 0, guarded: 0 }
    }

    /// Begins a row with the input's own cells, where they cannot be echoed.
    pub(crate) fn respell(&mut self, input: &ScannedRows, row: usize, values: &mut RowValues) {
        let (layout, out) = (&*self.layout, &mut self.text);
        input.split(row, layout.own.len(), values);
        for (cells, (encoding, value)) in layout.own.iter().zip(values.values()) {
            out.push_snippet(match encoding {
                ValueEncoding::Null => &cells.null,
                ValueEncoding::Text => &cells.before_text,
                ValueEncoding::Json => &cells.label,
            });
            let from = out.len();
            out.push(value);
            match encoding {
                ValueEncoding::Null => {}
                ValueEncoding::Text => {
                    self.guarded += u64::from(layout.escape(out, from));
                    out.push_snippet(&layout.quote);
                }
                ValueEncoding::Json => layout.embed_json(out, from),
            }
        }
        out.push_snippet(&layout.input_end);
    }

    #[inline(always)]
    pub(crate) fn end_row(&mut self) {
        self.text.push_snippet(&self.layout.row_end);
        self.column = 0;
    }

    #[inline(always)]
    fn next_cell(
        &mut self,
        choose: impl FnOnce(&PreformattedCells) -> &PaddedSnippet,
    ) -> &mut TextBuffer {
        self.text.push_snippet(choose(&self.layout.columns[self.column]));
        self.column += 1;
        &mut self.text
    }
}

impl CellWriter for TextRowBuffer {
    #[inline(always)]
    fn null(&mut self) {
        self.next_cell(|cells| &cells.null);
    }

    #[inline(always)]
    fn name(&mut self, place: usize) {
        self.next_cell(|cells| &cells.values[place]);
    }

    #[inline(always)]
    fn integer(&mut self, number: u64) {
        match number {
            ..SMALL_INTEGERS => self.name(number as usize),
            _ => self.next_cell(|cells| &cells.label).push_number(number),
        }
    }

    fn numeral(&mut self, digits: &str) {
        self.next_cell(|cells| &cells.label).push(digits.as_bytes());
    }

    fn decimal_with_places(&mut self, number: f64, places: usize) {
        self.numeral(&format!("{number:.places$}"));
    }

    fn boolean(&mut self, truth: bool) {
        self.numeral(if truth { "true" } else { "false" });
    }

    #[inline(always)]
    fn open_text(&mut self) -> &mut TextBuffer {
        self.cell_start = self.text.len();
        self.text_start = self.next_cell(|cells| &cells.before_text).len();
        &mut self.text
    }

    #[inline(always)]
    fn close_text(&mut self, is_plain: bool) {
        if self.text.len() == self.text_start {
            self.text.truncate(self.cell_start);
            self.column -= 1;
            return self.null();
        }
        if !is_plain || can_start_formula(self.text.as_bytes()[self.text_start]) {
            self.guarded += u64::from(self.layout.escape(&mut self.text, self.text_start));
        }
        self.text.push_snippet(&self.layout.quote);
    }

    fn list(&mut self, items: &mut dyn Iterator<Item = &str>) {
        let from = self.next_cell(|cells| &cells.label).len();
        let mut array = serde_json::Serializer::new(&mut self.text);
        // Writing text to memory cannot fail.
        serde::Serializer::collect_seq(&mut array, items).ok();
        self.layout.embed_json(&mut self.text, from);
    }
}
