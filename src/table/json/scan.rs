//! Scans a chunk of JSON into rows, and splits a row into its values.

use std::mem::replace;
use std::ops::Range;

use super::members::JsonMembers;
use super::objects::{JsonFraming, next_object};
use super::scanner::{JsonScanner, JsonValueSpan, is_space};
use super::values::Json;
use crate::base::error::Result;
use crate::base::text::{GROUP, JSON_MARK, PaddedStr, TextBuffer, set_bits};
use crate::table::answer_paths::AnswerPaths;
use crate::table::input::lines::{MAX_ROW_BYTES, count_line_ends, has_line_end, line_at};
use crate::table::rows::{
    ANSWER_CELL, FileReader, JobCells, RowCallback, RowSpan, RowValues, ScannedRows,
};

pub(super) struct JsonReader {
    pub(super) framing: JsonFraming,
    pub(super) members: JsonMembers,
    /// The path to each of the job's cells.
    pub(super) asked: [Vec<String>; 4],
    pub(super) answer_paths: Option<AnswerPaths>,
    pub(super) strict: bool,
}

/// Where a cell's text is: in the chunk or, if past the chunk's end, in the scanner's `built`.
type CellRange = (usize, usize);

struct JsonRowScanner<'a> {
    reader: &'a JsonReader,
    text: &'a [u8],
    scanner: JsonScanner<'a>,
    template: RowTemplate<'a>,
    /// A bit for each of the job's cells that does not merely repeat the first cell.
    own_cells: u8,
    /// For each fixed column, the last row that had it, from 1.
    last_rows: Vec<usize>,
    rows: usize,
    /// Whether the answer of a row with the template's members is more than one member's value.
    follows_paths: bool,
    built: TextBuffer,
}

impl JsonRowScanner<'_> {
    #[inline(always)]
    fn next(&mut self, places: &mut [CellRange; 4]) -> Result<Option<Range<usize>>> {
        let Self { template, scanner, reader, text, built, .. } = self;
        *places = Default::default();
        let row = template.pass(
            scanner,
            #[inline(always)]
            |value, mut cells| {
                while cells != 0 {
                    let cell = cells.trailing_zeros() as usize % places.len();
                    places[cell] = place_of(reader, text, cell, value, built);
                    cells &= cells - 1;
                }
            },
        );
        let row = if row.is_some() { row } else { self.parse(places)? };
        if let (true, Some(paths), Some(row)) =
            (self.follows_paths, &self.reader.answer_paths, &row)
        {
            let from = self.text.len() + self.built.len();
            paths.write_from_object(Json::of(&self.text[row.clone()]), &mut self.built);
            places[ANSWER_CELL] = (from, self.text.len() + self.built.len());
        }
        Ok(row)
    }

    /// Reads a row of any shape, which the next is then expected to have.
    #[inline(never)]
    fn parse(&mut self, places: &mut [CellRange; 4]) -> Result<Option<Range<usize>>> {
        let (text, reader, from) = (self.text, self.reader, self.scanner.at);
        let (paths, mut refusal) = (reader.answer_paths.as_ref(), None);
        *places = Default::default();
        self.rows += 1;
        self.template.restart(from);
        self.follows_paths = paths.is_some_and(|paths| !paths.is_one_column());
        let object = next_object(&mut self.scanner, |key, value| {
            let name = Json::of(key.of(text)).text();
            let member = reader.members.known.get(&*name);
            self.follows_paths |= paths.is_some_and(|paths| paths.is_mark(&name));
            let fills_column = (member.and_then(|member| member.column))
                .is_some_and(|at| replace(&mut self.last_rows[at], self.rows) != self.rows);
            if !fills_column && refusal.is_none() {
                let error = reader.members.refusal(&name, member);
                refusal = error.map(|error| error.at_line(line_at(text, key.from)));
            }
            let cells = member.map_or(0, |member| member.cells) & self.own_cells;
            self.template.add(text, value, cells);
            for cell in set_bits(cells.into()) {
                places[cell] = place_of(reader, text, cell, value, &mut self.built);
            }
        })?;
        object.iter().for_each(|row| self.template.finish(text, row.start - from, row.end));
        refusal.map_or(Ok(object), Err)
    }

    #[inline(always)]
    fn field(&self, (from, to): CellRange) -> PaddedStr<'_> {
        match from.checked_sub(self.text.len()) {
            None => PaddedStr::within(self.text, from..to),
            Some(start) => PaddedStr::within(self.built.as_bytes(), start..start + (to - from)),
        }
    }
}

#[inline(always)]
fn place_of(
    reader: &JsonReader,
    text: &[u8],
    cell: usize,
    member: JsonValueSpan,
    built: &mut TextBuffer,
) -> CellRange {
    match member.of(text) {
        [b'"', ..] if !member.is_escaped && reader.asked[cell].len() == 1 => {
            (member.from + 1, member.to - 1)
        }
        value => {
            let from = text.len() + built.len();
            push_cell_text(reader, cell, value, built);
            (from, text.len() + built.len())
        }
    }
}

/// Appends a cell's text, whatever its value is. Only a string or a number can be a word.
#[inline(never)]
fn push_cell_text(reader: &JsonReader, cell: usize, member: &[u8], built: &mut TextBuffer) {
    let value = Json::of(member).reach(&reader.asked[cell][1..]);
    match (cell, value.0.as_bytes()) {
        _ if value.is_null() => {}
        (ANSWER_CELL, json @ [b'[' | b'{', ..]) => {
            built.push(&[JSON_MARK]);
            built.push(json);
        }
        (ANSWER_CELL.., _) | (_, [b'-' | b'0'..=b'9', ..]) => built.push(value.text().as_bytes()),
        (_, [b'"', plain @ .., b'"']) if !plain.contains(&b'\\') => built.push(plain),
        // Half a surrogate pair is no letter.
        (_, string @ [b'"', ..]) => {
            built.push(serde_json::from_slice::<String>(string).unwrap_or_default().as_bytes());
        }
        // The mark is no word, and tells such a value from a missing one.
        _ => built.push(&[JSON_MARK]),
    }
}

impl FileReader for JsonReader {
    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback) {
        let ScannedRows { text, spans, findings, .. } = rows;
        let mut scanner = JsonRowScanner {
            reader: self,
            text,
            scanner: JsonScanner::new(text, 0, self.framing != JsonFraming::Lines),
            template: RowTemplate::default(),
            own_cells: (1..4)
                .fold(1, |own, cell| own | u8::from(self.asked[cell] != self.asked[0]) << cell),
            last_rows: vec![0; self.members.width.unwrap_or(0)],
            rows: 0,
            follows_paths: false,
            built: TextBuffer::default(),
        };
        let (mut places, mut has_more) = ([[CellRange::default(); 4]; GROUP], true);
        while has_more && findings.fault.is_none() {
            let first = spans.len();
            scanner.built.truncate(0);
            for places in &mut places {
                match scanner.next(places) {
                    Ok(Some(row)) => {
                        spans.push(RowSpan { from: row.start as u32, to: row.end as u32 })
                    }
                    end => {
                        (has_more, findings.fault) = (false, end.err());
                        break;
                    }
                }
            }
            let mut group = [JobCells::default(); GROUP];
            let group = &mut group[..spans.len() - first];
            for (cells, places) in group.iter_mut().zip(&places) {
                let first = scanner.field(places[0]);
                for (cell, field) in cells.iter_mut().enumerate() {
                    let is_own = cell > 0 && scanner.own_cells >> cell & 1 == 1;
                    *field = if is_own { scanner.field(places[cell]) } else { first };
                }
            }
            let mut invalid = if group.is_empty() { 0 } else { accept(group) };
            while invalid != 0 {
                let row = first + invalid.trailing_zeros() as usize;
                invalid &= invalid - 1;
                if !findings.invalid_row(text, spans[row].from as usize, self.strict) {
                    spans.truncate(row);
                    break;
                }
            }
        }
        findings.line_ends = count_line_ends(text);
        spans.iter_mut().for_each(|span| prepare_for_output(text, span, self));
        rows.trim();
    }

    fn split(&self, rows: &ScannedRows, row: usize, values: &mut RowValues) {
        let (span, members) = (rows.spans[row], &self.members);
        for (name, value) in Json::of(&rows.text[span.from as usize..span.to as usize]).members() {
            if let Some(column) = members.known.get(&*name).and_then(|member| member.column) {
                let value = if members.writes_json { value.0.into() } else { value.with_nulls() };
                let (encoding, text) = Json(&value).read();
                values.set(column, encoding, text.as_bytes());
            }
        }
    }
}

/// Puts an object on one line. If it is to be echoed, leaves it open for more members.
#[inline]
fn prepare_for_output(text: &mut [u8], span: &mut RowSpan, reader: &JsonReader) {
    let object = &mut text[span.from as usize..span.to as usize];
    let is_spread = reader.framing != JsonFraming::Lines && has_line_end(object);
    let mut size = if is_spread { compact(object) } else { object.len() };
    if reader.members.width.is_none() {
        object[size - 1] = b',';
        size -= usize::from(object[..size - 1].trim_ascii_end().len() == 1);
    }
    span.to = span.from + size as u32;
}

/// Drops the white space outside strings, and returns the size of what is left.
fn compact(json: &mut [u8]) -> usize {
    let (mut size, mut in_string, mut is_escaped) = (0, false, false);
    for at in 0..json.len() {
        let byte = json[at];
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        json[size] = byte;
        size += usize::from(in_string || !is_space(byte));
    }
    size
}

/// The text before a value, or after the last.
#[derive(Clone, Copy, Default)]
struct TemplateText<'a> {
    text: &'a [u8],
    /// Its first 16 bytes, and a mask for them.
    head: [u128; 2],
}

impl<'a> TemplateText<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mask = u128::MAX.unbounded_shr(8 * 16_usize.saturating_sub(text.len()) as u32);
        let head = u128::from_le_bytes(PaddedStr::within(text, 0..text.len()).first_16());
        Self { text, head: [head, mask] }
    }

    /// Returns where it ends.
    #[inline(always)]
    fn pass(&self, text: &[u8], at: usize) -> Option<usize> {
        let ([head, mask], rest) = (self.head, text.get(at..)?);
        let is_there = u128::from_le_bytes(*rest.first_chunk()?) & mask == head
            && (self.text.len() <= 16 || rest.starts_with(self.text));
        is_there.then_some(at + self.text.len())
    }
}

/// A row less its values, from the end of the row before. Most rows differ from the one before only
/// in their values, so the rest need not be parsed again.
#[derive(Default)]
struct RowTemplate<'a> {
    /// Each with a bit for each of the job's cells that its value gives.
    members: Vec<(TemplateText<'a>, u8)>,
    closer: TemplateText<'a>,
    /// The bytes before the opening brace.
    lead: usize,
    /// The end of the last value that was added.
    last_end: usize,
}

impl<'a> RowTemplate<'a> {
    /// Starts a new template from the row after `at`.
    fn restart(&mut self, at: usize) {
        self.members.clear();
        self.last_end = at;
    }

    fn add(&mut self, text: &'a [u8], value: JsonValueSpan, cells: u8) {
        self.members.push((TemplateText::new(&text[self.last_end..value.from]), cells));
        self.last_end = value.to;
    }

    fn finish(&mut self, text: &'a [u8], lead: usize, end: usize) {
        (self.closer, self.lead) = (TemplateText::new(&text[self.last_end..end]), lead);
    }

    /// Passes the next row and gives its values, if it has this shape. Returns its place.
    #[inline(always)]
    fn pass(
        &self,
        scanner: &mut JsonScanner,
        mut take: impl FnMut(JsonValueSpan, u8),
    ) -> Option<Range<usize>> {
        let (from, mut trial) = (scanner.at, *scanner);
        for (before, cells) in &self.members {
            trial.at = before.pass(trial.text, trial.at)?;
            take(trial.value(1).ok()?, *cells);
        }
        let end = self.closer.pass(trial.text, trial.at)?;
        (!self.members.is_empty() && end - from <= MAX_ROW_BYTES).then(|| {
            scanner.at = end;
            from + self.lead..end
        })
    }
}
