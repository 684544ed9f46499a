//! Everything that a [`Batch`](super::batch::Batch) is told, as one value that each job reads.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::choices::{AnswerKind, GradeColumn, WordColumn};
use crate::base::error::{Error, Result};
use crate::base::message::{SettingStyle, message};
use crate::engine::bulk::columns::ColumnSettings;
use crate::engine::solver::Solver;
use crate::engine::terms::Column;
use crate::table::column_names::{InputRowKind, ReadOptions, SeenPaths};
use crate::table::csv::split::can_delimit;
use crate::table::options::OutputFormat;

/// Each field is named after its flag, and is described at its setter.
///
/// A part's record holds those that [differ from their defaults](Self::changed), by name. So a new
/// field guards a folder against mixed parts, unless it is skipped.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct BatchSettings {
    pub(crate) delimiter: Option<char>,
    pub(crate) escape: Option<char>,
    pub(crate) header: Option<bool>,
    pub(crate) table: Option<String>,
    pub(crate) start: Option<String>,
    pub(crate) end: Option<String>,
    pub(crate) word: Option<String>,
    pub(crate) answer: Vec<String>,
    #[serde(serialize_with = "as_recorded")]
    pub(crate) extract: AnswerKind,
    pub(crate) by: Option<String>,
    pub(crate) only: Option<BTreeSet<String>>,
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    pub(crate) prefix: String,
    pub(crate) none_as: String,
    #[serde(serialize_with = "or_space")]
    pub(crate) separator: Option<String>,
    pub(crate) upper: bool,

    // A record holds these in another form.
    #[serde(skip)]
    pub(crate) format: OutputFormat,
    #[serde(skip)]
    pub(crate) columns: Option<Vec<Column>>,
    #[serde(skip)]
    pub(crate) grade_columns: Option<Vec<GradeColumn>>,
    #[serde(skip)]
    pub(crate) word_columns: Option<Vec<WordColumn>>,

    // These cannot change a part's rows.
    #[serde(skip)]
    pub(crate) linked: bool,
    #[serde(skip)]
    pub(crate) strict: bool,
    #[serde(skip)]
    pub(crate) details: bool,
    /// Whether the rows are only some of a table's, so that others may have a path that they lack.
    #[serde(skip)]
    pub(crate) is_chunk: bool,
    /// How notes name a setting.
    #[serde(skip)]
    pub(crate) style: SettingStyle,
}

fn as_recorded<S: Serializer>(kind: &AnswerKind, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(match kind {
        AnswerKind::Auto => "off",
        AnswerKind::Reply => "on",
        AnswerKind::Marked => "marked",
    })
}

fn or_space<S: Serializer>(separator: &Option<String>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(separator.as_deref().unwrap_or(" "))
}

impl BatchSettings {
    /// The settings that are not at their defaults, as a part's record holds them.
    pub(crate) fn changed(&self) -> BTreeMap<String, String> {
        fn text(value: &Value) -> String {
            match value {
                Value::Bool(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
                Value::String(text) => text.clone(),
                Value::Array(items) => Vec::from_iter(items.iter().map(text)).join(", "),
                other => other.to_string(),
            }
        }
        let (given, usual) = (json!(self), json!(Self::default()));
        let settings = given.as_object().into_iter().flatten();
        let changed = settings.filter(|&(name, value)| usual[name] != *value);
        changed.map(|(name, value)| (name.clone(), text(value))).collect()
    }

    pub(crate) fn choice(&self) -> ColumnSettings {
        const USUAL: &[Column] = &[Column::Status, Column::Hops, Column::Path];
        ColumnSettings {
            columns: self.columns.as_deref().unwrap_or(USUAL).to_vec(),
            none_as: self.none_as.clone(),
            upper: self.upper,
            separator: self.separator().to_owned(),
        }
    }

    /// The statuses or verdicts of the rows to write, unless all are.
    pub(crate) fn only<T: FromStr<Err = Error>>(&self) -> Result<Option<Vec<T>>> {
        let refuse = |cause: Error| Error::setting(message!(["only"], ": {cause}"));
        let parse = |name: &String| name.parse().map_err(refuse);
        self.only.as_ref().map(|names| names.iter().map(parse).collect()).transpose()
    }

    pub(crate) fn separator(&self) -> &str {
        self.separator.as_deref().unwrap_or(" ")
    }

    pub(crate) fn grade_columns(&self) -> &[GradeColumn] {
        use GradeColumn::{At, Best, Moves, Verdict};
        self.grade_columns.as_deref().unwrap_or(&[Verdict, At, Moves, Best])
    }

    /// The start or the end that every row has.
    fn given(&self, solver: &Solver) -> Result<[Option<String>; 2]> {
        let sides =
            [("from", &self.from, "start", &self.start), ("to", &self.to, "end", &self.end)];
        for (setting, word, column_setting, column) in sides {
            let Some(word) = word else { continue };
            if column.is_some() {
                let problem =
                    message!([setting], " gives the word itself, so leave out ", [column_setting]);
                return Err(Error::setting(problem));
            }
            if solver.index().read(word.as_str().into()).is_none() {
                return Err(Error::setting(message!(
                    [setting],
                    " takes a word, and {word:?} is not one"
                )));
            }
        }
        Ok([self.from.clone(), self.to.clone()])
    }

    /// Checks the settings about the input, and completes them for the kind of row that a job reads.
    pub(crate) fn read_options(&self, solver: &Solver, reads: InputRowKind) -> Result<ReadOptions> {
        let as_byte = |delimiter: char| {
            let rule = "must be an ASCII sign, a tab or a space";
            let refusal = || Error::setting(message!(["delimiter"], " {rule}, not {delimiter:?}"));
            u8::try_from(delimiter).ok().filter(|&byte| can_delimit(byte)).ok_or_else(refusal)
        };
        let as_sign = |escape: char| {
            let refusal =
                || Error::setting(message!(["escape"], " must be an ASCII sign, not {escape:?}"));
            u8::try_from(escape).ok().filter(u8::is_ascii_punctuation).ok_or_else(refusal)
        };
        Ok(ReadOptions {
            reads,
            strict: self.strict && matches!(reads, InputRowKind::Pairs),
            delimiter: self.delimiter.map(as_byte).transpose()?,
            escape: self.escape.map(as_sign).transpose()?,
            header: self.header,
            table: self.table.clone(),
            pair: [self.start.clone(), self.end.clone()],
            given: if reads == InputRowKind::Words { [None, None] } else { self.given(solver)? },
            word: self.word.clone(),
            answers: self.answer.clone(),
            seen_answers: SeenPaths::new(self.answer.len()),
            is_chunk: self.is_chunk,
            by: self.by.clone(),
            drops_rows: self.only.is_some() && reads != InputRowKind::Words,
            joins_lengths: solver.index().moves.changes_length(),
            words: Some(solver.dictionary().clone()),
            ..ReadOptions::default()
        })
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    /// Stored records hold these names and values, so a change would have their parts refused.
    #[test]
    fn settings_are_recorded_as_they_always_were() {
        let text = |text: &str| Some(text.to_owned());
        let usual = BatchSettings { separator: text(" "), strict: true, ..Default::default() };
        assert_eq!(usual.changed(), BTreeMap::new());
        let settings = BatchSettings {
            delimiter: Some(';'),
            escape: Some('\\'),
            header: Some(false),
            table: text("rows"),
            start: text("a"),
            end: text("2"),
            word: text("w"),
            answer: vec!["x".into(), "y.0".into()],
            extract: AnswerKind::Reply,
            by: text("model"),
            only: Some(["invalid".into(), "found".into()].into()),
            to: text("warm"),
            prefix: "my_".into(),
            none_as: "-1".into(),
            separator: text(""),
            upper: true,
            ..usual
        };
        let recorded = json!({
            "delimiter": ";", "escape": "\\", "header": "off", "table": "rows", "start": "a",
            "end": "2", "word": "w", "answer": "x, y.0", "extract": "on", "by": "model",
            "to": "warm", "prefix": "my_", "none-as": "-1", "separator": "", "upper": "on",
            "only": "found, invalid",
        });
        assert_eq!(json!(settings.changed()), recorded);
    }
}
