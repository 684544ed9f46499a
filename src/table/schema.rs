//! The columns of a file, and of a table that several files make together.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Metadata, Schema};
use foldhash::HashMap;

use super::arrow::types::{SPARK_SCHEMA, is_text, with_wide_keys};
use super::arrow::widen::wider;
use super::column_names::comparable_name;
#[cfg(feature = "parquet")]
use super::parquet::types::StoredTypes;
use crate::base::cells::AddedColumn;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::words::spelling::bare;

const PANDAS_SCHEMA: &str = "pandas";

#[derive(Clone, Default)]
pub(crate) struct InputSchema {
    pub(crate) names: Vec<String>,
    /// `None` for text from a format that has no types.
    fields: Vec<Option<FieldRef>>,
    /// The columns that have only nulls, so that their type is a guess of their writer's.
    pub(super) void_columns: Vec<usize>,
    pub(super) metadata: Metadata,
    /// Whether the types are those of a sample, so that a column of nulls may yet have values.
    is_sampled: bool,
    /// From Parquet to Parquet, the types as they are stored. Columns that have them are copied.
    #[cfg(feature = "parquet")]
    pub(super) stored: Option<StoredTypes>,
}

impl InputSchema {
    pub(super) fn of_text(names: Vec<String>) -> Self {
        Self { fields: vec![None; names.len()], names, ..Self::default() }
    }

    pub(super) fn of_arrow(schema: &Schema) -> Self {
        Self {
            fields: schema.fields().iter().cloned().map(Some).collect(),
            metadata: schema.metadata().clone(),
            ..Self::of_text(schema.fields().iter().map(|field| field.name().clone()).collect())
        }
    }

    pub(super) fn of_sample(schema: &Schema) -> Self {
        Self { is_sampled: true, ..Self::of_arrow(schema) }
    }

    /// `None` for text of any kind.
    pub(super) fn field(&self, column: usize) -> Option<&FieldRef> {
        #[cfg(feature = "parquet")]
        if let Some(stored) = self.stored.as_ref().and_then(|stored| stored.column(column)) {
            return Some(&stored.decoded);
        }
        self.fields[column].as_ref().filter(|it| !(self.is_sampled && it.data_type().is_null()))
    }

    /// For each of a file's `names`, the table's column if it has one. Case is ignored, but a name
    /// that is spelt the same comes first.
    pub(super) fn places_of(&self, names: &[String]) -> Vec<Option<usize>> {
        if names == self.names {
            return (0..names.len()).map(Some).collect();
        }
        let mut free = HashMap::<String, Vec<usize>>::default();
        for (column, name) in self.names.iter().enumerate().rev() {
            free.entry(comparable_name(name)).or_default().push(column);
        }
        let mut take = |name: &String, must_be_exact: bool| {
            let alike = free.get_mut(&comparable_name(name))?;
            let fits = |&column: &usize| !must_be_exact || self.names[column] == *name;
            Some(alike.remove(alike.iter().rposition(fits)?))
        };
        let exact: Vec<_> = names.iter().map(|name| take(name, true)).collect();
        names.iter().zip(exact).map(|(name, place)| place.or_else(|| take(name, false))).collect()
    }

    pub(super) fn add_text_column(&mut self, name: &str) {
        self.names.push(name.into());
        self.fields.push(None);
    }

    /// Adds the columns of `file` that the table lacks. If the output `has_types`, widens those of the others.
    pub(super) fn include(&mut self, file: &Self, has_types: bool) -> Result<()> {
        // The file's column for each of the table's.
        let mut sources = vec![None; self.names.len()];
        for (own, place) in self.places_of(&file.names).into_iter().enumerate() {
            let is_void = file.void_columns.binary_search(&own).is_ok();
            let Some(place) = place else {
                self.void_columns.extend(is_void.then_some(self.names.len()));
                self.names.push(file.names[own].clone());
                self.fields.push(file.fields[own].clone());
                sources.push(Some(own));
                continue;
            };
            sources[place] = Some(own);
            if has_types {
                self.widen(place, &file.fields[own], is_void)?;
            }
        }
        #[cfg(feature = "parquet")]
        if let Some(stored) = &mut self.stored {
            stored.include(file.stored.as_ref(), &sources, &self.names, &self.fields);
        }
        Ok(())
    }

    fn widen(&mut self, column: usize, later: &Option<FieldRef>, is_void: bool) -> Result<()> {
        let [first, other] = [&self.fields[column], later]
            .map(|field| field.as_ref().map_or(DataType::Utf8, |it| it.data_type().clone()));
        let was_void = self.void_columns.binary_search(&column);
        let fallback = if is_void { Some(&first) } else { was_void.ok().map(|_| &other) };
        let Some(wide) = wider(&first, &other).or(fallback.cloned()) else {
            let name = excerpt(&self.names[column]);
            let shown = |it: DataType| if is_text(&it) { "text".into() } else { it.to_string() };
            let [first, other] = [first, other].map(shown);
            return Err(Error::input(message!(
                "the column \"{name}\" is {other} here, and {first} in an earlier file; ",
                ["format", "jsonl"],
                " can mix types"
            )));
        };
        if let (Ok(at), false) = (was_void, is_void) {
            self.void_columns.remove(at);
        }
        if wide == first {
            return Ok(());
        }
        self.fields[column] = match wide == other {
            true => later.clone(),
            false => Some(Field::new(&self.names[column], wide, true).into()),
        };
        // These programs would go by the narrower type that they wrote there.
        for key in [PANDAS_SCHEMA, SPARK_SCHEMA] {
            self.metadata.remove(key);
            #[cfg(feature = "parquet")]
            self.stored.iter_mut().for_each(|stored| stored.forget(key));
        }
        Ok(())
    }

    /// Makes room in every column for nulls, and for categories that have not been seen.
    pub(super) fn loosen(&mut self) {
        for field in self.fields.iter_mut().flatten() {
            let data_type = match field.data_type() {
                DataType::Dictionary(..) if field.dict_is_ordered() == Some(true) => {
                    with_wide_keys(field).data_type().clone()
                }
                coded @ DataType::Dictionary(..) if is_text(coded) => DataType::Utf8,
                DataType::Null => DataType::Utf8,
                other => other.clone(),
            };
            *field = Arc::new(Field::clone(field).with_data_type(data_type).with_nullable(true));
        }
    }

    /// The names, with `_2`, `_3` and so on after a repeat, which JSON and Parquet cannot have.
    pub(super) fn distinct_names(&self, added: &[AddedColumn]) -> Vec<String> {
        let mut taken: foldhash::HashSet<String> =
            self.names.iter().chain(added.iter().map(|it| &it.name)).cloned().collect();
        let mut uses = foldhash::HashMap::<&str, usize>::default();
        let mut distinct = Vec::new();
        for name in &self.names {
            let (number, mut candidate) = (uses.entry(name).or_default(), name.clone());
            *number += 1;
            while *number > 1 && !taken.insert(candidate.clone()) {
                *number += usize::from(candidate != *name);
                candidate = format!("{name}_{number}");
            }
            distinct.push(candidate);
        }
        distinct
    }
}

/// Names for columns that are added to a table, each with `prefix` before it. If any would clash
/// with one of the table's own, all get `ladder_` as well, or else `ladder2_`, and so on.
///
/// ```
/// let names = wordladder::cli::embed::added_names(&["start", "end", "hops"], &["status", "hops"], "");
/// assert_eq!(names, ["ladder_status", "ladder_hops"]);
/// ```
pub fn added_names(own: &[impl AsRef<str>], added: &[&str], prefix: &str) -> Vec<String> {
    let own: foldhash::HashSet<&str> = own.iter().map(|name| bare(name.as_ref())).collect();
    let attempt = |number: usize| -> Vec<String> {
        let extra = match number {
            0 => String::new(),
            1 => "ladder_".to_owned(),
            _ => format!("ladder{number}_"),
        };
        added.iter().map(|name| format!("{extra}{prefix}{name}")).collect()
    };
    let is_free = |names: &Vec<String>| !names.iter().any(|name| own.contains(name.as_str()));
    (0..).map(attempt).find(is_free).unwrap_or_default()
}
