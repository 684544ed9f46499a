//! Finds a job's cells in a batch, where they may lie inside structs and lists. Strings are read in
//! place, and anything else is converted to text.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, StringViewArray, UInt64Array};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::{DataType, Fields};

use super::to_text::{BytesAs, bytes_at, has_text_form, write_value};
use super::types::{is_text, is_text_or_bytes, items};
use crate::base::error::{Error, Result, excerpt};
use crate::base::text::{JSON_MARK, PaddedStr, TextBuffer};
use crate::table::answer_paths::{AnswerPath, AnswerPaths};
use crate::table::column_names::{InputRowKind, ReadOptions, is_loosely_equal, splits};
use crate::table::nested_names::NestedNames;
use crate::table::rows::{ANSWER_CELL, JobCells};

/// A value for each row, and the rows in which it or something around it is null.
pub(super) type CellValues = (ArrayRef, Option<NullBuffer>);

/// Where one of a job's cells is.
#[derive(Clone, PartialEq)]
pub(super) struct ColumnPath {
    pub(super) name: String,
    /// A column, and then a field of each struct or an item of each list on the way.
    pub(super) path: Vec<usize>,
    data_type: DataType,
}

fn item_type(data_type: &DataType) -> Option<&DataType> {
    match data_type {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            Some(item.data_type())
        }
        _ => None,
    }
}

fn is_bytes(data_type: &DataType) -> bool {
    is_text_or_bytes(data_type) && !is_text(data_type)
        || matches!(data_type, DataType::FixedSizeBinary(_))
}

fn nested_names(row: &DataType, options: &ReadOptions) -> NestedNames {
    let (mut names, mut level) = (NestedNames::default(), vec![(Vec::new(), row)]);
    while !level.is_empty() {
        for (parent, data_type) in std::mem::take(&mut level) {
            let steps: Vec<(String, &DataType)> = match (data_type, item_type(data_type)) {
                (DataType::Struct(fields), _) => {
                    fields.iter().map(|it| (it.name().clone(), it.data_type())).collect()
                }
                (_, Some(item)) => {
                    options.chosen_items(&parent).iter().map(|at| (at.to_string(), item)).collect()
                }
                _ => continue,
            };
            for (step, inner) in steps {
                let path = [&parent[..], &[step]].concat();
                if names.add(&path) {
                    level.push((path, inner));
                }
            }
        }
    }
    names
}

impl ColumnPath {
    /// The place of each of the job's cells.
    pub(super) fn find(columns: &Fields, options: &ReadOptions) -> Result<[Self; 4]> {
        let row = DataType::Struct(columns.clone());
        let mut cells = nested_names(&row, options).find(options)?;
        if options.reads == InputRowKind::Answers {
            cells[ANSWER_CELL].truncate(1);
        }
        Ok(cells.map(|names| Self::locate(&row, &names)))
    }

    pub(super) fn whole(columns: &Fields, column: usize) -> Self {
        let (name, data_type) =
            (columns[column].name().clone(), columns[column].data_type().clone());
        Self { name, path: vec![column], data_type }
    }

    /// Where an answer's path ends, or else the text or map whose rows may hold its last steps.
    /// `None` if the types rule the path out.
    pub(super) fn of_answer(columns: &Fields, path: &AnswerPath) -> Option<Self> {
        let (mut it, mut steps) = (Self::whole(columns, path.column?), path.rest.as_deref());
        while let Some(rest) = steps {
            let (at, inner, after) = match (&it.data_type, item_type(&it.data_type)) {
                (DataType::Struct(fields), _) => splits(rest).find_map(|(step, after)| {
                    let loose = || fields.iter().position(|it| is_loosely_equal(it.name(), step));
                    let at = fields.find(step).map(|it| it.0).or_else(loose)?;
                    Some((at, fields[at].data_type(), after))
                })?,
                (_, Some(item)) => {
                    let (step, after) = splits(rest).next()?;
                    (step.parse().ok()?, item, after)
                }
                _ => break,
            };
            it.name =
                format!("{}.{}", it.name, &rest[..rest.len() - after.map_or(0, |it| it.len() + 1)]);
            it.path.push(at);
            (it.data_type, steps) = (inner.clone(), after);
        }
        Some(it)
    }

    fn locate(mut data_type: &DataType, names: &[String]) -> Self {
        let mut path = Vec::new();
        for name in names {
            let step = match data_type {
                DataType::Struct(fields) => fields.find(name).map(|(at, it)| (at, it.data_type())),
                list => name.parse().ok().zip(item_type(list)),
            };
            let Some((at, inner)) = step else { break };
            path.push(at);
            data_type = inner;
        }
        Self { name: names.join("."), path, data_type: data_type.clone() }
    }

    /// Refuses a type that cannot be this `cell`. A column with no values may have any, as its type
    /// is often only a guess.
    pub(super) fn check(&self, cell: usize, batch: &RecordBatch) -> Result<()> {
        let (name, data_type) = (excerpt(&self.name), &self.data_type);
        let fits = match cell {
            _ if is_text(data_type) || is_bytes(data_type) => true,
            ANSWER_CELL => {
                let has_numbers = item_type(data_type).is_some_and(DataType::is_numeric);
                data_type.is_nested() && !has_numbers && has_text_form(data_type)
            }
            _ => cell > ANSWER_CELL && has_text_form(data_type),
        };
        let (array, nulls) = self.reach(batch)?;
        // A group's label may be any bytes, such as a UUID, and is then shown in hexadecimal.
        if cell <= ANSWER_CELL && is_bytes(item_type(data_type).unwrap_or(data_type)) {
            let (words, rows) = items(&array, 0..array.len()).unwrap_or((&array, 0..array.len()));
            if rows.filter_map(|row| bytes_at(words, row)).any(|word| str::from_utf8(word).is_err())
            {
                return Err(Error::input(format!(
                    "the column \"{name}\" has bytes that are not UTF-8"
                )));
            }
        }
        if fits || nulls.map_or(0, |nulls| nulls.null_count()) == array.len() {
            return Ok(());
        }
        let why =
            if data_type.is_numeric() { ", and as a number 007 has lost its zeros" } else { "" };
        Err(Error::input(format!("the column \"{name}\" holds {data_type}, not text{why}")))
    }

    pub(super) fn reach(&self, batch: &RecordBatch) -> Result<CellValues> {
        let mut array = Arc::clone(batch.column(self.path[0]));
        let mut nulls = array.logical_nulls();
        for &step in &self.path[1..] {
            array = match array.as_struct_opt() {
                Some(fields) => Arc::clone(fields.column(step)),
                None => item_of_each(&array, step)?,
            };
            nulls = NullBuffer::union(nulls.as_ref(), array.logical_nulls().as_ref());
        }
        Ok((array, nulls))
    }
}

/// Null where a list is too short.
fn item_of_each(lists: &dyn Array, item: usize) -> Result<ArrayRef> {
    let place = |row| Some(items(lists, row..row + 1)?.1.nth(item)? as u64);
    let places: UInt64Array = (0..lists.len()).map(place).collect();
    let values = items(lists, 0..0).map_or(lists, |(values, _)| values);
    arrow_select::take::take(values, &places, None).map_err(|it| Error::input(it.to_string()))
}

enum StringValues<'a> {
    Small(&'a [u8], &'a [i32]),
    Large(&'a [u8], &'a [i64]),
    Views(&'a StringViewArray),
    Converted(TextBuffer, Vec<i64>),
}

impl<'a> StringValues<'a> {
    fn new(array: &'a ArrayRef, cell: usize) -> Self {
        match (array.as_string_opt(), array.as_string_opt(), array.as_string_view_opt()) {
            (Some(small), ..) => return Self::Small(small.value_data(), small.value_offsets()),
            (_, Some(large), _) => return Self::Large(large.value_data(), large.value_offsets()),
            (.., Some(views)) => return Self::Views(views),
            _ => {}
        }
        let (mut text, mut ends) = (TextBuffer::default(), vec![0]);
        let bytes = if cell <= ANSWER_CELL { BytesAs::Text } else { BytesAs::Hexadecimal };
        for row in 0..array.len() {
            if cell == ANSWER_CELL && array.data_type().is_nested() {
                text.push(&[JSON_MARK]);
            }
            write_value(array, row, bytes, &mut text);
            ends.push(text.len() as i64);
        }
        Self::Converted(text, ends)
    }

    #[inline(always)]
    fn get(&self, row: usize) -> PaddedStr<'_> {
        #[inline(always)]
        fn between<'a>(text: &'a [u8], ends: &[impl ArrowNativeType], row: usize) -> PaddedStr<'a> {
            PaddedStr::within(text, ends[row].as_usize()..ends[row + 1].as_usize())
        }
        match self {
            Self::Small(text, ends) => between(text, ends, row),
            Self::Large(text, ends) => between(text, ends, row),
            Self::Converted(text, ends) => between(text.as_bytes(), ends, row),
            // A short string is in its view, after its length. The views that follow let it be
            // loaded at a fixed width.
            Self::Views(array) => match array.views()[row] as u32 as usize {
                size @ ..=12 => {
                    PaddedStr::within(array.views().inner(), 16 * row + 4..16 * row + 4 + size)
                }
                _ => array.value(row).into(),
            },
        }
    }
}

/// One of a job's cells in each row of a batch. A null reads as empty.
pub(super) struct TextColumn<'a> {
    cell: usize,
    texts: StringValues<'a>,
    /// For a dictionary of strings, each row's place among the texts.
    keys: Option<Vec<usize>>,
    nulls: Option<NullBuffer>,
}

impl<'a> TextColumn<'a> {
    pub(super) fn new((array, nulls): &'a CellValues, cell: usize) -> Self {
        let coded = array.as_any_dictionary_opt().filter(|it| it.values().data_type().is_string());
        let (array, keys) = match coded.filter(|coded| !coded.values().is_empty()) {
            Some(coded) => (coded.values(), Some(coded.normalized_keys())),
            None => (array, None),
        };
        let nulls = nulls.clone().filter(|nulls| nulls.null_count() > 0);
        Self { cell, texts: StringValues::new(array, cell), keys, nulls }
    }

    /// Puts its cell in each row of a group that starts at row `first`.
    pub(super) fn fill<'s>(&'s self, first: usize, group: &mut [JobCells<'s>]) {
        for (row, cells) in (first..).zip(group) {
            cells[self.cell] = self.get(row);
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> PaddedStr<'_> {
        match &self.keys {
            _ if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => {
                PaddedStr::default()
            }
            Some(keys) => self.texts.get(keys[row]),
            None => self.texts.get(row),
        }
    }
}

/// The answers of a batch, where they come from more than one column or from inside one.
#[derive(Clone)]
pub(super) struct AnswerColumns {
    paths: Arc<AnswerPaths>,
    /// Each column that is read, after its place in the file.
    columns: Vec<(usize, ColumnPath)>,
    /// Where the paths end, whose types are checked.
    ends: Vec<ColumnPath>,
}

impl AnswerColumns {
    /// `None` if the answer is simply the column that was `found`.
    pub(super) fn new(fields: &Fields, options: &ReadOptions, found: usize) -> Option<Self> {
        let names: Vec<_> = fields.iter().map(|field| field.name().clone()).collect();
        let paths = AnswerPaths::new(options, &names, found).filter(AnswerPaths::is_needed)?;
        let mut ends = Vec::new();
        for (number, path) in paths.paths.iter().enumerate() {
            let Some(end) = ColumnPath::of_answer(fields, path) else { continue };
            ends.push(end);
            if options.is_chunk {
                options.seen_answers.see(number);
            }
        }
        let columns = paths.columns().map(|at| (at, ColumnPath::whole(fields, at))).collect();
        Some(Self { paths: Arc::new(paths), columns, ends })
    }

    pub(super) fn places(&mut self) -> impl Iterator<Item = &mut ColumnPath> {
        self.columns.iter_mut().map(|it| &mut it.1).chain(&mut self.ends)
    }

    pub(super) fn check(&self, batch: &RecordBatch) -> Result<()> {
        self.ends.iter().try_for_each(|end| end.check(ANSWER_CELL, batch))
    }

    /// The cell of each row's answer.
    pub(super) fn read(&self, batch: &RecordBatch) -> CellValues {
        let reach = |(at, it): &(usize, ColumnPath)| Some((*at, it.reach(batch).ok()?));
        let values: Vec<_> = self.columns.iter().filter_map(reach).collect();
        let texts: Vec<_> =
            values.iter().map(|(at, it)| (*at, TextColumn::new(it, ANSWER_CELL))).collect();
        let (mut answers, mut answer) = (LargeStringBuilder::new(), TextBuffer::default());
        for row in 0..batch.num_rows() {
            let cell = |column: usize| {
                texts.iter().find(|it| it.0 == column).map_or(&[][..], |it| it.1.get(row).bytes())
            };
            answer.truncate(0);
            self.paths.write_from_columns(cell, &mut answer);
            answers.append_value(String::from_utf8_lossy(answer.as_bytes()));
        }
        (Arc::new(answers.finish()), None)
    }
}
