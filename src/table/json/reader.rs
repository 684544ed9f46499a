//! Opens a JSON file. Its first objects show where the job's cells are, and what the columns are.

use std::ops::Range;

use foldhash::HashSet;

use super::members::{JsonMembers, collect_names, infer_types};
use super::objects::{JsonFraming, ONE_OBJECT_A_ROW, next_object};
use super::scan::JsonReader;
use super::scanner::JsonScanner;
use super::values::Json;
use crate::base::error::{Error, Result, excerpt};
use crate::table::answer_paths::AnswerPaths;
use crate::table::column_names::InputRowKind;
use crate::table::input::feed::Feed;
use crate::table::input::format::Format;
use crate::table::input::lines::{MAX_ROW_BYTES, SAMPLE_BYTES, line_at};
use crate::table::nested_names::NestedNames;
use crate::table::reader::{OpenedFile, ReaderSettings};
use crate::table::rows::ANSWER_CELL;
use crate::table::schema::InputSchema;

/// `is_stream` says that the rest of the input may never come.
pub(in crate::table) fn open_json(
    mut feed: Feed,
    framing: JsonFraming,
    is_stream: bool,
    settings: &ReaderSettings,
) -> Result<OpenedFile> {
    let (options, target) = (settings.options, settings.target());
    let mut prefix = JsonPrefix {
        feed: &mut feed,
        settings,
        framing,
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
    let form = if framing == JsonFraming::Array { Format::Json } else { Format::JsonLines };
    let answer_paths = AnswerPaths::new(options, &names, answer.unwrap_or_default());
    let (has_stand_in, strict) = (options.is_stand_in(&asked[ANSWER_CELL][0]), options.strict);
    Ok(OpenedFile {
        columns,
        asked: asked.each_ref().map(|path| path.join(".")),
        form: Some(form),
        is_blank,
        start: Box::new(move |placement| {
            let members = JsonMembers::new(&names, &asked, has_stand_in, placement);
            Ok((feed, Box::new(JsonReader { framing, members, asked, answer_paths, strict })))
        }),
    })
}

/// Writers such as Spark leave nulls out, so a member may first appear in any of this many objects.
const MAX_OBJECTS: usize = 10_000;
/// The job's cells are sought after each object that has new names, but only this many times.
const MAX_SEARCHES: usize = 100;

/// The first objects of a file. They are read one at a time, so that how the bytes arrive does not matter.
struct JsonPrefix<'a> {
    feed: &'a mut Feed,
    settings: &'a ReaderSettings<'a>,
    framing: JsonFraming,
    objects: Vec<Range<usize>>,
    ends_at_pause: bool,
}

impl JsonPrefix<'_> {
    fn objects(&self) -> impl Iterator<Item = Json<'_>> {
        self.objects.iter().map(|object| Json::of(&self.feed.peeked()[object.clone()]))
    }

    /// Reads until the job's members have been seen, and returns the names so far. Returns `None`
    /// for a file with no objects.
    fn find_cells(&mut self) -> Result<Option<NestedNames>> {
        let options = self.settings.options;
        let (mut names, mut searches) = (NestedNames::default(), 0);
        while self.extend()? {
            let (known, object) = (names.len(), self.objects[self.objects.len() - 1].clone());
            collect_names(Json::of(&self.feed.peeked()[object]), options, &mut names);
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
        // A file that fails before its first object must not pass for an empty one.
        if found.is_err() || self.objects.is_empty() {
            self.feed.check()?;
        }
        if self.objects.is_empty() {
            return Ok(None);
        }
        let line = self.feed.skipped_lines + line_at(self.feed.peeked(), self.objects[0].start);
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
            let mut scanner =
                JsonScanner::new(self.feed.peeked(), at, self.framing != JsonFraming::Lines);
            let next = next_object(&mut scanner, |_, _| {});
            if let Some(object) = next.map_err(|it| it.after_lines(self.feed.skipped_lines))? {
                self.objects.push(object);
                return Ok(true);
            }
            if self.feed.peeked().trim_ascii_start().is_empty() {
                self.feed.skip(self.feed.peeked().len());
            }
            let is_over = self.feed.has_all() || self.feed.peeked().len() > 2 * MAX_ROW_BYTES;
            if is_over || self.ends_at_pause && !self.feed.peek_unless_paused() {
                break;
            }
            if !self.ends_at_pause {
                self.feed.peek_more(self.settings.progress)?;
            }
        }
        Ok(false)
    }
}
