//! Follows the `--answer` paths through a row, and notes the marks of a log on the way.
//!
//! Every format hands over the columns where the paths begin, so the rules are the same in all.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

use super::column_names::{
    HeaderNames, InputRowKind, ReadOptions, SeenPaths, is_loosely_equal, splits,
};
use super::json::values::Json;
use super::log_marks::{CallEnding, LogMarks, is_mark_column};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::text::{JSON_MARK, TextBuffer};

/// The members in which a log keeps a reply. Empty or null, they say nothing and claim nothing.
const LOG_MEMBERS: [&str; 7] =
    ["choices", "candidates", "content", "parts", "output", "messages", "body"];
/// How a missing value is printed, as by Python and R.
const NO_REPLY: [&str; 6] = ["", "None", "null", "nan", "NaN", "NA"];

impl ReadOptions {
    /// The columns of the job's four cells, and then all that the answer is found from.
    #[cfg(feature = "cli")]
    pub(crate) fn all_columns(&self, names: &[String]) -> Result<Vec<usize>> {
        let cells = self.named_columns(names)?;
        let paths = AnswerPaths::new(self, names, cells[super::rows::ANSWER_CELL]);
        let needed = paths.iter().filter(|it| it.is_needed()).flat_map(AnswerPaths::columns);
        Ok(cells.into_iter().chain(needed).collect())
    }

    /// Call it when all rows have been read, since only the last may have a path.
    pub(crate) fn refuse_unseen_paths(&self) -> Result<()> {
        let has_rows = self.seen_answers.0.last().is_some_and(|it| it.load(Relaxed));
        let mut paths = self.answers.iter().zip(&*self.seen_answers.0);
        match paths.find(|(_, seen)| !seen.load(Relaxed)) {
            Some((path, _)) if has_rows => {
                Err(Error::input(message!(["answer"], " {path:?} names nothing that any row has")))
            }
            _ => Ok(()),
        }
    }
}

/// What a path begins or ends with.
#[derive(Default)]
struct Value<'a> {
    text: Cow<'a, str>,
    is_json: bool,
}

impl<'a> Value<'a> {
    fn of_cell(cell: &'a [u8]) -> Self {
        let json = cell.strip_prefix(&[JSON_MARK]);
        Self { text: Json::of(json.unwrap_or(cell)).0.into(), is_json: json.is_some() }
    }

    fn of(json: Json<'a>) -> Self {
        Self { text: json.text(), is_json: !json.is_scalar() }
    }

    /// A string keeps its quotes where its text could pass for JSON in a CSV file.
    fn of_inner(json: Json<'a>) -> Self {
        let is_plain = |it: &Self| !it.text.trim_ascii_start().starts_with(['[', '{']);
        Some(Self::of(json)).filter(is_plain).unwrap_or(Self { text: json.0.into(), is_json: true })
    }
}

/// Whether it is `[]` or `{}`.
fn is_hollow(text: &str) -> bool {
    let inside = text.strip_prefix(['[', '{']).and_then(|it| it.strip_suffix([']', '}']));
    inside.is_some_and(|it| it.trim_ascii().is_empty())
}

pub(super) struct AnswerPath {
    /// The name of its first member, and the column if the table has it.
    pub(super) first: String,
    pub(super) column: Option<usize>,
    /// The steps after that, with dots between them.
    pub(super) rest: Option<String>,
}

/// What the paths have led to so far in a row.
#[derive(Default)]
struct Trail<'a> {
    marks: LogMarks<'a>,
    /// The object that lacks the next step.
    dead_end: Option<Json<'a>>,
}

/// How one file's answers are found.
pub(super) struct AnswerPaths {
    pub(super) paths: Vec<AnswerPath>,
    /// The table's columns that may hold marks, with their names.
    marks: Vec<(usize, String)>,
    /// Whether `status` is the column that `solve` adds, which is not worth reading.
    is_solved: bool,
    seen: SeenPaths,
}

impl AnswerPaths {
    /// `found` is the answer's column among `names`, for when no path was chosen. `None` for a job
    /// that reads no answer.
    pub(super) fn new(options: &ReadOptions, names: &[String], found: usize) -> Option<Self> {
        if options.reads != InputRowKind::Answers {
            return None;
        }
        let header = HeaderNames::new(names);
        let at = |column: usize, rest: Option<&str>| AnswerPath {
            first: names[column].clone(),
            column: Some(column),
            rest: rest.map(Into::into),
        };
        let path = |choice: &String| match header.start_of_path(choice) {
            Some((column, rest)) => at(column, rest),
            None => {
                let (first, rest) = splits(choice).next().unwrap_or_default();
                AnswerPath { first: first.into(), column: None, rest: rest.map(Into::into) }
            }
        };
        let mut paths: Vec<_> = options.answers.iter().map(path).collect();
        if paths.is_empty() && found < names.len() {
            paths.push(at(found, None));
        }
        for (number, path) in paths.iter().enumerate() {
            if path.column.is_some() && path.rest.is_none() {
                options.seen_answers.see(number);
            }
        }
        let is_solved = names.iter().any(|name| name == "hops" || name == "path");
        let mut it =
            Self { paths, marks: Vec::new(), is_solved, seen: options.seen_answers.clone() };
        it.marks = names.iter().cloned().enumerate().filter(|(_, name)| it.is_mark(name)).collect();
        Some(it)
    }

    pub(super) fn is_mark(&self, name: &str) -> bool {
        is_mark_column(name)
            && !(self.is_solved && name == "status")
            && self.paths.iter().all(|path| path.first != name)
    }

    /// Whether the answer is simply a column's value, if the row has no marks.
    pub(super) fn is_one_column(&self) -> bool {
        matches!(self.paths[..], [AnswerPath { rest: None, .. }])
    }

    /// Whether a table with fixed columns needs [`write_from_columns`](Self::write_from_columns).
    pub(super) fn is_needed(&self) -> bool {
        !self.is_one_column() || !self.marks.is_empty()
    }

    /// The columns that are read.
    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.paths.iter().filter_map(|path| path.column).chain(self.marks.iter().map(|it| it.0))
    }

    /// Appends a row's answer. `cell` gives a column's text, or its JSON after [`JSON_MARK`].
    pub(super) fn write_from_columns<'a>(
        &self,
        cell: impl Fn(usize) -> &'a [u8],
        out: &mut TextBuffer,
    ) {
        let mut marks = LogMarks::default();
        for (column, name) in &self.marks {
            let cell = cell(*column);
            marks.add(name, Json::of(cell.strip_prefix(&[JSON_MARK]).unwrap_or(cell)));
        }
        let first = |path: &AnswerPath| Value::of_cell(path.column.map_or(&[], &cell));
        self.write(&Vec::from_iter(self.paths.iter().map(first)), marks, out);
    }

    /// The same for a row that is a JSON object.
    pub(super) fn write_from_object(&self, row: Json, out: &mut TextBuffer) {
        let mut firsts = Vec::from_iter(self.paths.iter().map(|_| Value::default()));
        let mut marks = LogMarks::default();
        for (name, value) in row.members() {
            for (number, path) in self.paths.iter().enumerate().filter(|it| it.1.first == name) {
                firsts[number] = Value::of(value);
                path.rest.is_none().then(|| self.seen.see(number));
            }
            if self.is_mark(&name) {
                marks.add(&name, value);
            }
        }
        self.write(&firsts, marks, out);
    }

    /// `firsts` has the value with which each path begins.
    fn write(&self, firsts: &[Value], row_marks: LogMarks, out: &mut TextBuffer) {
        self.seen.see(self.paths.len());
        let (mut answer, mut others) = (None, Trail::default());
        for (number, (path, first)) in self.paths.iter().zip(firsts).enumerate() {
            let mut trail = Trail::default();
            let value = match &path.rest {
                Some(rest) => trail.follow(first, rest).inspect(|_| self.seen.see(number)),
                None => Some(Value { text: Cow::Borrowed(&first.text), ..*first }),
            };
            answer = answer.or(value.filter(|it| !it.text.is_empty()).map(|it| (it, trail.marks)));
            others.marks = others.marks.or_worse(trail.marks);
            others.dead_end = others.dead_end.or(trail.dead_end);
        }
        let dead_end = others.dead_end.filter(|_| answer.is_none());
        let (value, mut marks) = answer.unwrap_or((Value::default(), others.marks));
        // A table's own `error` may be about anything, so it counts only where there is no reply.
        let has_reply = !NO_REPLY.contains(&&*value.text) && !is_hollow(&value.text);
        if row_marks.ending != CallEnding::Failed || !has_reply {
            marks = marks.or_worse(row_marks);
        }
        let lacks_log = firsts.iter().all(|it| it.text.is_empty())
            && self.paths.iter().any(|it| it.rest.is_some());
        let (ending, value) = match (marks.ending, dead_end) {
            (ending, _) if ending == CallEnding::Failed || lacks_log => {
                (CallEnding::Failed, Value { text: marks.error_message().into(), is_json: false })
            }
            (CallEnding::Whole, Some(object)) => (CallEnding::Missed, Value::of(object)),
            (ending, _) => (ending, value),
        };
        if ending != CallEnding::Whole {
            out.push(&[JSON_MARK]);
            out.push(ending.sign().as_bytes());
        }
        out.push(if value.is_json { &[JSON_MARK] } else { &[] });
        out.push(value.text.as_bytes());
    }
}

impl<'a> Trail<'a> {
    /// The value at the end of `steps`, which may be null, if every step is there.
    fn follow(&mut self, first: &'a Value, mut steps: &str) -> Option<Value<'a>> {
        // A log may be stored as text that holds its JSON.
        let mut value = if first.is_json { Json(&first.text) } else { Json::parse(&first.text)? };
        loop {
            self.marks = self.marks.or_worse(LogMarks::of(value));
            let Some((inner, step, rest)) = step_into(value, steps) else {
                self.dead_end = value.is_object().then_some(value);
                return None;
            };
            let holds_reply = LOG_MEMBERS.contains(&step);
            // Arrow has a null where JSON lacks the member.
            self.dead_end = (holds_reply && inner.is_null()).then_some(value);
            match rest {
                None if holds_reply && is_hollow(inner.0) => return Some(Value::default()),
                None => return Some(Value::of_inner(inner)),
                Some(_) if inner.is_null() => return None,
                Some(rest) => (value, steps) = (inner, rest),
            }
        }
    }
}

/// The item or member that the first of the `steps` names, that step, and any others. A member's
/// name may have dots in it, and is matched as exactly as possible.
fn step_into<'a, 's>(
    value: Json<'a>,
    steps: &'s str,
) -> Option<(Json<'a>, &'s str, Option<&'s str>)> {
    let member = |is_same: fn(&str, &str) -> bool| {
        let named = value.members().filter_map(|(name, member)| {
            splits(steps).find(|it| is_same(it.0, &name)).map(|(step, rest)| (member, step, rest))
        });
        named.max_by_key(|(_, step, _)| step.len())
    };
    member(|step, name| step == name).or_else(|| member(is_loosely_equal)).or_else(|| {
        let (step, rest) = splits(steps).next()?;
        Some((value.items().nth(step.parse().ok()?)?, step, rest))
    })
}
