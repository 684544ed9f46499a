//! Finds a job's cells in a batch, where they may lie inside structs and lists. Strings are read in
//! place, and anything else is converted to text.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StringArray, StringViewArray, UInt64Array};
use arrow_buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::{DataType, Fields};

use super::to_text::{BytesAs, bytes_at, has_text_form, write_value};
use super::types::{is_text, is_text_or_bytes, items};
use crate::base::error::{Error, Result, excerpt};
use crate::base::text::{JSON_MARK, PaddedStr, TextBuffer};
use crate::table::answer_paths::AnswerPaths;
use crate::table::column_names::{InputRowKind, ReadOptions, SeenPaths, is_loosely_equal, splits};
use crate::table::nested_names::NestedNames;
use crate::table::rows::ANSWER_CELL;

/// Where a job's cells are among a source's columns.
pub(super) struct JobColumns {
    /// The path to each cell, and the column that it begins in.
    pub(super) asked: [Vec<String>; 4],
    columns: [usize; 4],
    /// Whether the rows give the cell, since it is no constant.
    is_read: [bool; 4],
    /// `None` if the answer is simply a column.
    answers: Option<AnswerPaths>,
    /// Among only some of a table's rows, a path counts as seen if their types allow it.
    seen_by_type: Option<SeenPaths>,
}

impl JobColumns {
    pub(super) fn find(fields: &Fields, options: &ReadOptions) -> Result<Self> {
        fn members(outer: &DataType) -> Vec<(&str, &DataType)> {
            let DataType::Struct(fields) = outer else { return Vec::new() };
            fields.iter().map(|it| (it.name().as_str(), it.data_type())).collect()
        }
        let (mut nested, row) = (NestedNames::default(), DataType::Struct(fields.clone()));
        nested.add_all(&row, options, members, |list, _| item_type(list));
        let mut asked = nested.find(options)?;
        if options.reads == InputRowKind::Answers {
            asked[ANSWER_CELL].truncate(1);
        }
        let columns = asked.each_ref().map(|path| fields.find(&path[0]).map_or(0, |it| it.0));
        let mut names = Vec::from_iter(fields.iter().map(|field| field.name().clone()));
        let answers = AnswerPaths::new(options, &names, columns[ANSWER_CELL]);
        names.extend(asked.iter().filter(|path| path.len() > 1).map(|path| path.join(".")));
        Ok(Self {
            asked,
            columns,
            is_read: options.constants(&names).map(|it| it.is_none()),
            answers: answers.filter(AnswerPaths::is_needed),
            seen_by_type: options.is_chunk.then(|| options.seen_answers.clone()),
        })
    }

    /// All that the job needs.
    pub(super) fn needed(&self) -> Vec<usize> {
        self.columns.into_iter().chain(self.answers.iter().flat_map(AnswerPaths::columns)).collect()
    }

    /// Whether the column's bytes are known to be text, as words and answers are.
    pub(super) fn holds_words(&self, column: usize) -> bool {
        (0..=ANSWER_CELL).any(|cell| self.is_read[cell] && self.columns[cell] == column)
    }

    /// The texts of a cell, unless it is a constant or only repeats the first cell. `array` gives
    /// each needed column of a batch.
    pub(super) fn read(
        &self,
        cell: usize,
        array: impl Fn(usize) -> ArrayRef,
    ) -> Result<Option<TextColumn>> {
        let path = &self.asked[cell];
        match &self.answers {
            _ if !self.is_read[cell] => return Ok(None),
            Some(answers) if cell == ANSWER_CELL => return self.follow(answers, array).map(Some),
            _ if cell > 0 && self.is_read[0] && *path == self.asked[0] => return Ok(None),
            _ => {}
        }
        let column = CellValues::of(array(self.columns[cell]));
        let values = path[1..].iter().try_fold(column, |outer, step| outer.get(step));
        let values =
            values.ok_or_else(|| Error::input("a batch does not have the stream's columns"))?;
        values.check(cell, &path.join("."))?;
        Ok(Some(TextColumn::new(values, cell)))
    }

    /// The answers, where they come from more than one column or from inside one.
    fn follow(
        &self,
        answers: &AnswerPaths,
        array: impl Fn(usize) -> ArrayRef,
    ) -> Result<TextColumn> {
        for (number, path) in answers.paths.iter().enumerate() {
            let first = path.column.map(|column| CellValues::of(array(column)));
            if let Some(end) = first.and_then(|it| it.follow(path.rest.as_deref())) {
                let name = path.rest.iter().fold(path.first.clone(), |first, it| first + "." + it);
                end.check(ANSWER_CELL, &name)?;
                self.seen_by_type.iter().for_each(|seen| seen.see(number));
            }
        }
        let texts = |column| (column, TextColumn::new(CellValues::of(array(column)), ANSWER_CELL));
        let texts = Vec::from_iter(answers.columns().map(texts));
        let texts = Texts::written(array(self.columns[ANSWER_CELL]).len(), |row, out| {
            let find = |column| texts.iter().find(|it| it.0 == column).map(|it| it.1.get(row));
            answers.write_from_columns(|column| find(column).unwrap_or_default().bytes(), out);
        });
        Ok(TextColumn { texts, keys: None, nulls: None })
    }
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

/// A value for each row, and the rows in which it or something around it is null.
struct CellValues {
    array: ArrayRef,
    nulls: Option<NullBuffer>,
}

impl CellValues {
    fn of(array: ArrayRef) -> Self {
        Self { nulls: array.logical_nulls(), array }
    }

    /// A field of each struct, or an item of each list, which is null where a list is too short.
    fn get(&self, step: &str) -> Option<Self> {
        let array = if let Some(outer) = self.array.as_struct_opt() {
            let loose = || outer.fields().iter().position(|it| is_loosely_equal(it.name(), step));
            Arc::clone(outer.column_by_name(step).or_else(|| Some(outer.column(loose()?)))?)
        } else {
            let (lists, item) = (&self.array, step.parse().ok()?);
            let place = |row| Some(items(lists, row..row + 1)?.1.nth(item)? as u64);
            let places: UInt64Array = (0..lists.len()).map(place).collect();
            arrow_select::take::take(items(lists, 0..0)?.0, &places, None).ok()?
        };
        let nulls = NullBuffer::union(self.nulls.as_ref(), array.logical_nulls().as_ref());
        Some(Self { array, nulls })
    }

    /// Where an answer's `steps` end, or else the text or map whose rows may hold the last of them.
    /// `None` if the types rule them out.
    fn follow(self, steps: Option<&str>) -> Option<Self> {
        let has_steps =
            self.array.as_struct_opt().is_some() || item_type(self.array.data_type()).is_some();
        let Some(steps) = steps.filter(|_| has_steps) else { return Some(self) };
        splits(steps).find_map(|(step, rest)| self.get(step)?.follow(rest))
    }

    /// Refuses a type that cannot be this `cell`. A column with no values may have any, as its type
    /// is often only a guess.
    fn check(&self, cell: usize, name: &str) -> Result<()> {
        let (array, data_type) = (&self.array, self.array.data_type());
        let refuse =
            |why: &str| Err(Error::input(format!("the column \"{}\" {why}", excerpt(name))));
        // A group's label may be any bytes, such as a UUID, and is then shown in hexadecimal.
        if cell <= ANSWER_CELL && is_bytes(item_type(data_type).unwrap_or(data_type)) {
            let (words, rows) = items(array, 0..array.len()).unwrap_or((array, 0..array.len()));
            if rows.filter_map(|row| bytes_at(words, row)).any(|it| str::from_utf8(it).is_err()) {
                return refuse("has bytes that are not UTF-8");
            }
        }
        let fits = match cell {
            _ if is_text(data_type) || is_bytes(data_type) => true,
            ANSWER_CELL => {
                let has_numbers = item_type(data_type).is_some_and(DataType::is_numeric);
                data_type.is_nested() && !has_numbers && has_text_form(data_type)
            }
            _ => cell > ANSWER_CELL && has_text_form(data_type),
        };
        if fits || self.nulls.as_ref().map_or(0, NullBuffer::null_count) == array.len() {
            return Ok(());
        }
        let why =
            if data_type.is_numeric() { ", and as a number 007 has lost its zeros" } else { "" };
        refuse(&format!("holds {data_type}, not text{why}"))
    }
}

enum Texts {
    Small(StringArray),
    /// The bytes, and the bounds of each text.
    Large(Buffer, ScalarBuffer<i64>),
    Views(StringViewArray),
}

impl Texts {
    fn new(array: &ArrayRef, cell: usize) -> Self {
        match (array.as_string_opt(), array.as_string_opt::<i64>(), array.as_string_view_opt()) {
            (Some(small), ..) => Self::Small(small.clone()),
            (_, Some(it), _) => Self::Large(it.values().clone(), it.offsets().inner().clone()),
            (.., Some(views)) => Self::Views(views.clone()),
            _ => Self::written(array.len(), |row, out| {
                if cell == ANSWER_CELL && array.data_type().is_nested() {
                    out.push(&[JSON_MARK]);
                }
                let bytes = if cell <= ANSWER_CELL { BytesAs::Text } else { BytesAs::Hexadecimal };
                write_value(array, row, bytes, out);
            }),
        }
    }

    fn written(rows: usize, write: impl Fn(usize, &mut TextBuffer)) -> Self {
        let (mut text, mut ends) = (TextBuffer::default(), vec![0]);
        for row in 0..rows {
            write(row, &mut text);
            ends.push(text.len() as i64);
        }
        Self::Large(Buffer::from_vec(Vec::from(text)), ends.into())
    }

    #[inline(always)]
    fn get(&self, row: usize) -> PaddedStr<'_> {
        match self {
            Self::Small(array) => {
                let ends = array.value_offsets();
                PaddedStr::within(array.value_data(), ends[row] as usize..ends[row + 1] as usize)
            }
            Self::Large(text, ends) => {
                PaddedStr::within(text, ends[row] as usize..ends[row + 1] as usize)
            }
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
pub(super) struct TextColumn {
    texts: Texts,
    /// For a dictionary of strings, each row's place among the texts.
    keys: Option<Vec<usize>>,
    nulls: Option<NullBuffer>,
}

impl TextColumn {
    fn new(CellValues { array, nulls }: CellValues, cell: usize) -> Self {
        let coded = array.as_any_dictionary_opt().filter(|it| it.values().data_type().is_string());
        let coded = coded.filter(|coded| !coded.values().is_empty());
        Self {
            texts: Texts::new(coded.map_or(&array, |coded| coded.values()), cell),
            keys: coded.map(|coded| coded.normalized_keys()),
            nulls: nulls.filter(|nulls| nulls.null_count() > 0),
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
