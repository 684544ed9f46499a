//! What each member of a row is for: which the job reads, which column it is written in, and what
//! type that has.

use std::borrow::Cow;

use arrow_schema::{DataType, Field, Schema};
use foldhash::HashMap;

use super::values::Json;
use crate::base::error::{Error, excerpt};
use crate::base::message::{Message, message};
use crate::table::column_names::{ReadOptions, answer_key, is_ours};
use crate::table::nested_names::NestedNames;
use crate::table::reader::Placement;

/// Adds the names that `object` has and `names` lacks, from the outside in.
pub(super) fn collect_names(object: Json, options: &ReadOptions, names: &mut NestedNames) {
    names.add_all(object, options, |outer| outer.members().collect(), Json::get);
}

#[derive(Default)]
pub(super) struct JsonMember {
    /// A bit for each of the job's cells that is, or is inside, this member.
    pub(super) cells: u8,
    /// Where it is written, if the output has fixed columns.
    pub(super) column: Option<usize>,
    /// Whether the job adds a member of this name, so that no row may have it.
    is_added: bool,
}

#[derive(Default)]
pub(super) struct JsonMembers {
    pub(super) known: HashMap<String, JsonMember>,
    /// The number of columns, if they are fixed.
    pub(super) width: Option<usize>,
    /// Whether the output can hold `NaN` and `Infinity`.
    pub(super) writes_json: bool,
    /// Whether `path` or `ladder` is graded for want of an `answer`.
    has_stand_in: bool,
}

impl JsonMembers {
    /// `names` are those of the first objects.
    pub(super) fn new(
        names: &[String],
        asked: &[Vec<String>; 4],
        has_stand_in: bool,
        placement: &Placement,
    ) -> Self {
        let Placement { table, target, places, is_echoed, reserved } = placement;
        let mut known = HashMap::<String, JsonMember>::default();
        for (name, &place) in names.iter().zip(*places) {
            known.entry(name.clone()).or_default().column = (!is_echoed).then_some(place);
        }
        reserved.iter().for_each(|&name| known.entry(name.into()).or_default().is_added = true);
        // A member that the first objects lack may be a column of another file.
        for (column, name) in table.names.iter().enumerate().filter(|_| !is_echoed) {
            let member = known.entry(name.clone()).or_default();
            member.column = member.column.or((!member.is_added).then_some(column));
        }
        for (cell, path) in asked.iter().enumerate() {
            known.entry(path[0].clone()).or_default().cells |= 1 << cell;
        }
        let width = (!is_echoed).then_some(table.names.len());
        Self { known, width, writes_json: target.is_json(), has_stand_in }
    }

    /// Why a row may not have this member, if it has no fixed column or has filled it.
    pub(super) fn refusal(&self, name: &str, member: Option<&JsonMember>) -> Option<Error> {
        let problem = match member {
            // It shows that the first rows' answer key was graded.
            None if self.has_stand_in && !is_ours(name) => return Some(answer_key(name)),
            Some(JsonMember { column: Some(_), .. }) => message!(" comes twice"),
            _ if self.width.is_some() => message!(
                " is not in the first rows, which fixed the columns; from JSON to JSON, as with ",
                ["format", "jsonl"],
                ", rows may differ"
            ),
            Some(JsonMember { is_added: true, .. }) => {
                message!(" has an added column's name; give ", ["prefix"])
            }
            _ => return None,
        };
        Some(Error::input(Message::from(format!("the member \"{}\"", excerpt(name))).then(problem)))
    }
}

/// An object with more names than this is a lookup table, not a record.
const MAX_FIELDS: usize = 100;
/// Other programs refuse deep schemas.
const MAX_LEVELS: usize = 8;

/// Chooses a type for each of `names` from the first `objects`.
pub(super) fn infer_types(names: &[String], objects: &[Json]) -> Schema {
    let members = values_by_name(objects);
    let field = |name: &String| {
        let values = members.get(name.as_str()).filter(|(_, values)| !values.is_empty());
        Field::new(name, values.map_or(DataType::Null, |(_, values)| type_of(values, 1)), true)
    };
    Schema::new(Vec::from_iter(names.iter().map(field)))
}

/// For each name, its place in the order in which they came, and its values that are not null.
fn values_by_name<'a>(objects: &[Json<'a>]) -> HashMap<Cow<'a, str>, (usize, Vec<Json<'a>>)> {
    let mut members = HashMap::default();
    for (name, value) in objects.iter().flat_map(|object| object.members()) {
        let place = members.len();
        let (_, values) = members.entry(name).or_insert((place, Vec::new()));
        values.extend((!value.is_null()).then_some(value));
    }
    members
}

/// Strings are text, and so is whatever fits no other type, as its JSON.
fn type_of(values: &[Json], level: usize) -> DataType {
    let all = |test: fn(&Json) -> bool| values.iter().all(test);
    if values.is_empty() || level > MAX_LEVELS {
        DataType::Utf8
    } else if all(|it| it.0.parse::<bool>().is_ok()) {
        DataType::Boolean
    } else if all(|it| it.0.parse::<i64>().is_ok()) {
        DataType::Int64
    } else if all(|it| it.float().is_some()) {
        DataType::Float64
    } else if all(|it| it.is_array()) {
        let items = values.iter().flat_map(|it| it.items()).filter(|it| !it.is_null());
        DataType::new_list(type_of(&Vec::from_iter(items), level + 1), true)
    } else if all(|it| it.is_object())
        && let mut members = Vec::from_iter(values_by_name(values))
        && (1..=MAX_FIELDS).contains(&members.len())
    {
        members.sort_by_key(|(_, (place, _))| *place);
        let fields = members.into_iter();
        DataType::Struct(
            fields.map(|(name, (_, it))| Field::new(name, type_of(&it, level + 1), true)).collect(),
        )
    } else {
        DataType::Utf8
    }
}
