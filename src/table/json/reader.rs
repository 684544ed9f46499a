//! Reads a JSON file a chunk at a time. Its first objects show where the job's cells are, and what
//! the columns are.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::members::{JsonMembers, collect_names, infer_types};
use super::objects::{JsonFraming, ONE_OBJECT_A_ROW, ObjectCursor, array_cut_off};
use super::scan::{JsonScanSettings, scan};
use super::values::Json;
use crate::base::error::{Error, Result, excerpt};
use crate::table::answer_paths::AnswerPaths;
use crate::table::column_names::{InputRowKind, NestedNames};
use crate::table::input::format::Format;
use crate::table::input::lines::{MAX_ROW_BYTES, SAMPLE_BYTES, count_line_ends, line_at};
use crate::table::input::read_ahead::ReadAhead;
use crate::table::options::OutputKind;
use crate::table::reader::{
    FileReader, FileState, OpenedFile, Placement, ReaderSettings, RowCallback,
};
use crate::table::rows::{ANSWER_CELL, RowSplitter, ScannedRows};
use crate::table::schema::InputSchema;

pub(crate) struct JsonReader {
    read_ahead: ReadAhead,
    settings: JsonScanSettings,
    /// The members of the first objects.
    names: Vec<String>,
    has_stand_in: bool,
    is_closed: bool,
}

impl JsonReader {
    /// `is_stream` says that the rest of the input may never come.
    pub(in crate::table) fn open(
        mut read_ahead: ReadAhead,
        framing: JsonFraming,
        is_stream: bool,
        settings: &ReaderSettings,
        target: OutputKind,
    ) -> Result<OpenedFile> {
        let options = settings.options;
        let mut prefix = JsonPrefix {
            read_ahead: &mut read_ahead,
            settings,
            framing,
            text: Vec::new(),
            input_bytes: 0,
            line_ends: 0,
            objects: Vec::new(),
            ends_at_pause: false,
        };
        let found = prefix.find_cells()?;
        let is_blank = found.is_none();
        let (names, mut asked) = match found {
            Some(mut nested) => {
                // JSON needs no fixed columns, so a program can send a row and wait for its answer.
                // A later member that would have changed the layout is then an error.
                prefix.ends_at_pause = is_stream && target.is_json();
                // A fault among these is met again by the scan, after the rows before it.
                while prefix.extend().unwrap_or(false) {}
                // Where nulls are left out, a later object may have a member that changes the choice.
                let mut known = HashSet::default();
                for (name, _) in prefix.objects().flat_map(Json::members) {
                    known.insert(name.clone()).then(|| nested.add(&[name.into()]));
                }
                (nested.columns(), nested.find(options)?)
            }
            None => {
                let names = options.default_names();
                let asked = std::array::from_fn(|_| names[..1].to_vec());
                (names, asked)
            }
        };
        if options.has_constant_words(&names) {
            // A member that stood in for them would be read as a word, even if it is the answer.
            asked[..ANSWER_CELL].fill(vec![String::new()]);
        }
        if options.reads == InputRowKind::Answers {
            asked[ANSWER_CELL].truncate(1);
        }
        let answer = names.iter().position(|name| *name == asked[ANSWER_CELL][0]);
        let columns = match target.has_types() {
            true => InputSchema::of_sample(&infer_types(&names, &Vec::from_iter(prefix.objects()))),
            false => InputSchema::of_text(names.clone()),
        };
        let JsonPrefix { text, input_bytes, line_ends, .. } = prefix;
        read_ahead.put_back(text, input_bytes);
        let form = if framing == JsonFraming::Array { Format::Json } else { Format::JsonLines };
        let answer_paths = AnswerPaths::new(options, &names, answer.unwrap_or_default());
        let (members, strict) = (Arc::default(), options.strict);
        Ok(OpenedFile {
            columns,
            asked: asked.each_ref().map(|path| path.join(".")),
            form: Some(form),
            is_blank,
            state: FileState { line_ends, ..FileState::default() },
            reader: Box::new(Self {
                read_ahead,
                has_stand_in: options.is_stand_in(&asked[ANSWER_CELL][0]),
                settings: JsonScanSettings { framing, members, asked, answer_paths, strict },
                names,
                is_closed: false,
            }),
        })
    }
}

impl FileReader for JsonReader {
    fn fit(&mut self, placement: &Placement) -> Result<Box<dyn RowSplitter>> {
        let JsonScanSettings { members, asked, .. } = &mut self.settings;
        *members = Arc::new(JsonMembers::new(&self.names, asked, self.has_stand_in, placement));
        Ok(Box::new(Arc::clone(members)))
    }

    fn is_flowing(&mut self) -> bool {
        self.read_ahead.is_flowing()
    }

    fn has_ended(&self) -> bool {
        self.read_ahead.has_ended()
    }

    fn take(&mut self, rows: &mut ScannedRows, patience: &mut Duration) -> Option<u64> {
        self.read_ahead.take(&mut rows.text, patience)
    }

    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback) {
        scan(rows, &self.settings, accept);
    }

    fn review(&mut self, rows: &mut ScannedRows, state: &mut FileState) {
        self.is_closed |= rows.findings.closes_array;
        state.add(rows);
    }

    fn finish(&mut self, state: &mut FileState) -> Result<()> {
        self.read_ahead.ending().map_err(|error| error.after_lines(state.line_ends))?;
        if self.settings.framing == JsonFraming::Array && !self.is_closed {
            return Err(array_cut_off().at_line(state.line_ends + 1));
        }
        Ok(())
    }
}

/// Writers such as Spark leave nulls out, so a member may first appear in any of this many objects.
const MAX_OBJECTS: usize = 10_000;
/// The job's cells are sought after each object that has new names, but only this many times.
const MAX_SEARCHES: usize = 100;

/// The first objects of a file. They are read one at a time, so that how the bytes arrive does not matter.
struct JsonPrefix<'a> {
    read_ahead: &'a mut ReadAhead,
    settings: &'a ReaderSettings<'a>,
    framing: JsonFraming,
    text: Vec<u8>,
    input_bytes: u64,
    /// The line ends before the text.
    line_ends: u64,
    objects: Vec<Range<usize>>,
    ends_at_pause: bool,
}

impl JsonPrefix<'_> {
    fn objects(&self) -> impl Iterator<Item = Json<'_>> {
        self.objects.iter().map(|object| Json::of(&self.text[object.clone()]))
    }

    /// Reads until the job's members have been seen, and returns the names so far. Returns `None`
    /// for a file with no objects.
    fn find_cells(&mut self) -> Result<Option<NestedNames>> {
        let options = self.settings.options;
        let (mut names, mut searches) = (NestedNames::default(), 0);
        while self.extend()? {
            let (known, object) = (names.len(), self.objects[self.objects.len() - 1].clone());
            collect_names(Json::of(&self.text[object]), options, &mut names);
            if names.len() > known && searches < MAX_SEARCHES {
                searches += 1;
                if names.find(options).is_ok() && !names.lacks_group(options) {
                    break;
                }
            }
        }
        if let Some(first) = self.settings.first.filter(|_| names.find(options).is_err()) {
            names.assume_nulls(&first.names, &first.asked);
        }
        // A later row may still have it.
        if let Some(first) = self.settings.first.filter(|_| names.lacks_group(options)) {
            let [.., group] = &first.asked;
            names.assume(group, first.names.contains(group));
        }
        let found = names.find(options);
        if found.is_err() && self.read_ahead.has_ended() && self.read_ahead.has_failed() {
            let line_ends = self.line_ends + count_line_ends(&self.text);
            self.read_ahead.ending().map_err(|error| error.after_lines(line_ends))?;
        }
        if self.objects.is_empty() {
            let is_cut_off = self.framing == JsonFraming::Array && !self.text.contains(&b']');
            return if is_cut_off { Err(array_cut_off()) } else { Ok(None) };
        }
        let line = self.line_ends + line_at(&self.text, self.objects[0].start);
        let cells = found.map_err(|error| self.with_advice(error).at_line(line))?;
        if !options.has_constant_words(&names.columns()) {
            self.refuse_columns(&cells).map_err(|error| error.at_line(line))?;
        }
        Ok(Some(names))
    }

    /// Adds another likely cause to an error that says the job's members are missing.
    fn with_advice(&self, error: Error) -> Error {
        let advice = format!("if this one JSON object is the whole table, {ONE_OBJECT_A_ROW}");
        let is_one_object = self.objects.len() == 1 && self.framing != JsonFraming::Array;
        if is_one_object { error.advising(advice.into()) } else { error }
    }

    /// Refuses JSON that has whole columns where its first rows should have words.
    fn refuse_columns(&mut self, [start, end, ..]: &[Vec<String>; 4]) -> Result<()> {
        let holds_columns = |object: Json| {
            let [start, end] = [start, end].map(|path| object.reach(path).0.bytes().next());
            start == end && matches!(start, Some(b'[' | b'{'))
        };
        if !self.objects().all(holds_columns) {
            return Ok(());
        }
        // One bad row is only invalid, so the next must be like it.
        if self.extend().unwrap_or(false) && !self.objects().all(holds_columns) {
            return Ok(());
        }
        let name = excerpt(&start.join("."));
        Err(Error::input(format!(
            "\"{name}\" holds several values, so this JSON seems to be laid out by column; \
             {ONE_OBJECT_A_ROW}, or name a word inside, as in \"{name}.0\""
        )))
    }

    /// Adds an object, unless the prefix is full or the input has ended.
    fn extend(&mut self) -> Result<bool> {
        let at = self.objects.last().map_or(0, |last| last.end);
        let size = at - self.objects.first().map_or(0, |first| first.start);
        while self.objects.len() < MAX_OBJECTS && size <= SAMPLE_BYTES {
            let next = ObjectCursor::new(&self.text, at, self.framing).next(|_, _| {});
            if let Some(object) = next.map_err(|error| error.after_lines(self.line_ends))? {
                self.objects.push(object);
                return Ok(true);
            }
            let is_over = self.read_ahead.has_ended() || self.text.len() > 2 * MAX_ROW_BYTES;
            if is_over || self.ends_at_pause && !self.read_ahead.is_flowing() {
                break;
            }
            if self.text.trim_ascii_start().is_empty() {
                self.line_ends += count_line_ends(&std::mem::take(&mut self.text));
            }
            self.read_ahead.wait(self.settings.progress)?;
            let taken = self.read_ahead.take(&mut self.text, &mut Duration::default());
            self.input_bytes += taken.unwrap_or(0);
        }
        Ok(false)
    }
}
