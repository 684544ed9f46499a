//! The types of a Parquet file's columns, and those of an output, whose footer tells other programs
//! about them.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::{
    ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, add_encoded_arrow_schema_to_metadata,
    parquet_to_arrow_schema,
};
use parquet::basic::{ConvertedType, LogicalType, Type as PhysicalType};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, SchemaDescriptor, Type, TypePtr};

use super::file::ParquetFile;
use super::spark::{updated_schema, value_of};
use super::{catch_panic, fault};
use crate::base::error::{Error, Result, excerpt};
use crate::table::arrow::types::{
    SPARK_SCHEMA, is_text_or_bytes, leaves, map_leaves, with_wide_keys,
};

/// One top-level column.
#[derive(Clone, PartialEq)]
pub(crate) struct ColumnType {
    pub(super) parquet: TypePtr,
    /// What the writer said it is, in the Arrow schema that some writers store in the footer. This
    /// has what Parquet's types lack, such as a time zone or that categories are ordered.
    pub(super) declared: FieldRef,
    /// What it is decoded to.
    pub(crate) decoded: FieldRef,
}

pub(super) struct FileTypes {
    pub(super) columns: Vec<ColumnType>,
    /// The decoded columns, with the file's metadata.
    pub(super) schema: Schema,
    pub(super) has_arrow_schema: bool,
}

impl FileTypes {
    pub(super) fn of(file: &ParquetFile) -> Result<Self> {
        catch_panic(|| Self::read(file)).map_err(|cause| {
            let column = too_wide_integer(file).map(|name| format!(" of \"{}\"", excerpt(&name)));
            Error::input(format!(
                "the type{} cannot be read: {cause}",
                column.unwrap_or("s".into())
            ))
        })
    }

    fn read(file: &ParquetFile) -> ParquetResult<Self> {
        let descriptor = file.schema();
        let usual = parquet_to_arrow_schema(
            descriptor,
            file.metadata.file_metadata().key_value_metadata(),
        )?;
        let declared = match arrow_schema_bytes(file) {
            Some(bytes) => Some(arrow_ipc::convert::try_schema_from_ipc_buffer(&bytes)?),
            None => None,
        };
        let (stored, has_arrow_schema) =
            (descriptor.root_schema().get_fields(), declared.is_some());
        if stored.len() != usual.fields().len() {
            return Err(fault("a column is a struct with no fields"));
        }
        let mut leaves = descriptor.columns().iter();
        let mut decode = |field: &Field| match leaves.next() {
            Some(leaf) => decoded_type(field.data_type(), leaf, has_arrow_schema),
            None => field.data_type().clone(),
        };
        // The crate cannot decode categories that use every value of a narrow key.
        let decoded: Vec<FieldRef> =
            usual.fields().iter().map(|it| with_wide_keys(&map_leaves(it, &mut decode))).collect();
        let declared = declared.map_or_else(|| decoded.clone(), |it| it.fields().to_vec());
        let column = |((parquet, declared), decoded): ((&TypePtr, _), &FieldRef)| ColumnType {
            parquet: Arc::clone(parquet),
            declared,
            decoded: Arc::clone(decoded),
        };
        let columns = stored.iter().zip(declared).zip(&decoded).map(column).collect();
        let schema = Schema::new_with_metadata(decoded, usual.metadata().clone());
        Ok(Self { columns, schema, has_arrow_schema })
    }
}

fn arrow_schema_bytes(file: &ParquetFile) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(value_of(file.pairs(), ARROW_SCHEMA_META_KEY)?).ok()
}

/// Polars declares integers of 128 bits, which Arrow does not have.
fn too_wide_integer(file: &ParquetFile) -> Option<String> {
    let bytes = arrow_schema_bytes(file)?;
    let fields = arrow_ipc::root_as_message(bytes.get(8..)?).ok()?.header_as_schema()?.fields()?;
    let wide = fields.iter().find(|it| it.type_as_int().is_some_and(|int| int.bitWidth() > 64));
    wide?.name().map(str::to_owned)
}

/// Corrects the crate's choice of a type for one leaf.
fn decoded_type(usual: &DataType, leaf: &ColumnDescriptor, is_declared: bool) -> DataType {
    match (usual, leaf.physical_type()) {
        // Spark's instants. As nanoseconds, those past the year 2262 would wrap round.
        (_, PhysicalType::INT96) if !is_declared => {
            DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
        }
        (DataType::Binary, _) if is_enum(leaf) => DataType::Utf8,
        (DataType::Dictionary(_, values), PhysicalType::BYTE_ARRAY) if !values.is_numeric() => {
            usual.clone()
        }
        // The crate panics on categories of booleans, and pyarrow reads these as plain values too.
        (DataType::Dictionary(_, values), _) => DataType::clone(values),
        _ => usual.clone(),
    }
}

pub(super) fn is_enum(leaf: &ColumnDescriptor) -> bool {
    leaf.converted_type() == ConvertedType::ENUM
}

pub(super) fn has_variant(column: &Type) -> bool {
    matches!(column.get_basic_info().logical_type_ref(), Some(LogicalType::Variant(_)))
        || column.is_group() && column.get_fields().iter().any(|inner| has_variant(inner))
}

pub(super) fn descriptor(columns: Vec<TypePtr>) -> ParquetResult<SchemaDescriptor> {
    let root = Type::group_type_builder("schema").with_fields(columns).build()?;
    Ok(SchemaDescriptor::new(Arc::new(root)))
}

/// Polars keeps the list of an Enum's values in a field's metadata, under a key that begins so.
const POLARS_ENUM: &str = "_PL_ENUM_VALUES";

impl ColumnType {
    /// The type that the crate encodes a field as.
    fn of_field(field: &FieldRef) -> ParquetResult<Self> {
        let declared = match field.data_type() {
            DataType::Dictionary(_, values) if !is_text_or_bytes(values) => {
                Arc::new(Field::clone(field).with_data_type(DataType::clone(values)))
            }
            _ => Arc::clone(field),
        };
        // Without coercion, Arrow's 64-bit dates are written as bare integers.
        let converter = ArrowSchemaConverter::new().with_coerce_types(true);
        let schema = catch_panic(|| converter.convert(&Schema::new([Arc::clone(&declared)])))?;
        let parquet = Arc::clone(&schema.root_schema().get_fields()[0]);
        Ok(Self { parquet, declared, decoded: Arc::clone(field) })
    }

    /// Whether the crate lays the decoded values out as the Parquet type needs. It does not for
    /// Spark's instants, for example.
    pub(super) fn is_encodable(&self) -> bool {
        let layout = |column: &Self| {
            let of = |leaf: &ColumnDescPtr| {
                let levels = (leaf.max_def_level(), leaf.max_rep_level());
                (leaf.physical_type(), leaf.type_length().max(0), levels)
            };
            let leaves = descriptor(vec![Arc::clone(&column.parquet)]).ok()?;
            Some(Vec::from_iter(leaves.columns().iter().map(of)))
        };
        Self::of_field(&self.decoded).is_ok_and(|encoded| layout(&encoded) == layout(self))
    }

    /// Whether this column's chunks mean the same in a column of the type `table`.
    pub(super) fn can_copy_to(&self, table: &Self) -> bool {
        // Parquet's type says all about text, however Arrow lays that out in memory.
        let meaning =
            |leaf: Field| Some(leaf.data_type().clone()).filter(|it| !is_text_or_bytes(it));
        let meanings = |column: &Self| leaves(&column.decoded).into_iter().map(meaning);
        self.parquet == table.parquet && meanings(self).eq(meanings(table))
    }

    /// Refuses a Polars Enum with other values than the table's, since Polars could not read the rows.
    pub(super) fn check_enum(&self, table: &Self) -> Result<()> {
        let mut enums = table.declared.metadata().iter().filter(|it| it.0.starts_with(POLARS_ENUM));
        let is_alike = enums.all(|(key, values)| self.declared.metadata().get(key) == Some(values));
        if is_alike || self.decoded.data_type().is_null() {
            return Ok(());
        }
        let name = excerpt(self.parquet.name());
        Err(Error::input(format!(
            "the column \"{name}\" does not have the first file's categories"
        )))
    }
}

/// The types of a table whose first file is Parquet, as its files store them.
#[derive(Clone)]
pub(crate) struct StoredTypes {
    /// `None` where no file's type holds all the files' values, so that the column is encoded afresh.
    columns: Vec<Option<ColumnType>>,
    /// The first file's, which may describe the table to the program that wrote it.
    pub(super) metadata: Vec<KeyValue>,
    has_arrow_schema: bool,
}

impl StoredTypes {
    /// Unless the output `can_copy` chunks, it keeps only the types that can be encoded.
    pub(super) fn new(file: &ParquetFile, types: &FileTypes, can_copy: bool) -> Self {
        // The output gives a repeated name another.
        let mut names = foldhash::HashSet::default();
        let columns = types.columns.iter().map(|it| {
            (names.insert(it.parquet.name()) && (can_copy || it.is_encodable())).then(|| it.clone())
        });
        let (columns, metadata) = (columns.collect(), file.pairs().to_vec());
        Self { columns, metadata, has_arrow_schema: types.has_arrow_schema }
    }

    pub(crate) fn column(&self, place: usize) -> Option<&ColumnType> {
        self.columns.get(place)?.as_ref()
    }

    pub(crate) fn forget(&mut self, key: &str) {
        self.metadata.retain(|pair| pair.key != key);
    }

    /// Makes room for one more file, which has its `own` types if it is Parquet. For each of the
    /// table's columns, `sources` has the file's, and `fields` the type that holds them both.
    pub(crate) fn include(
        &mut self,
        own: Option<&Self>,
        sources: &[Option<usize>],
        names: &[String],
        fields: &[Option<FieldRef>],
    ) {
        self.columns.resize(sources.len(), None);
        for (place, column) in self.columns.iter_mut().enumerate() {
            let other = own.zip(sources[place]).and_then(|(own, at)| own.column(at));
            if column.as_ref() == other {
                continue;
            }
            let wide = fields[place].as_ref().map_or(&DataType::Utf8, |it| it.data_type());
            let holds_all = |it: &&ColumnType| {
                let is_wide = it.decoded.data_type() == wide && it.decoded.is_nullable();
                is_wide && it.parquet.name() == names[place] && it.is_encodable()
            };
            let kept = column.as_ref().filter(holds_all);
            self.has_arrow_schema |= kept.is_none() && own.is_some_and(|it| it.has_arrow_schema);
            *column = kept.or(other.filter(holds_all)).map(|it| {
                let mut declared = Field::clone(&with_wide_keys(&it.declared));
                // A file that is not Parquet may have any text.
                declared
                    .metadata_mut()
                    .retain(|key, _| own.is_some() || !key.starts_with(POLARS_ENUM));
                ColumnType { declared: declared.into(), ..it.clone() }
            });
        }
    }
}

pub(super) fn cannot_write(name: &str, cause: ParquetError) -> Error {
    Error::input(format!("the column \"{}\" cannot be written as Parquet: {cause}", excerpt(name)))
}

pub(super) fn column_types(
    output: &Schema,
    stored: Option<&StoredTypes>,
) -> Result<Vec<ColumnType>> {
    let column = |(at, field): (usize, &FieldRef)| match stored.and_then(|it| it.column(at)) {
        Some(column) => Ok(column.clone()),
        None => ColumnType::of_field(field).map_err(|cause| cannot_write(field.name(), cause)),
    };
    output.fields().iter().enumerate().map(column).collect()
}

/// The footer's keys and values: the input's own, with any schemas among them brought up to date.
pub(super) fn metadata(
    output: &Schema,
    columns: &[ColumnType],
    stored: Option<&StoredTypes>,
) -> Vec<KeyValue> {
    // Polars cannot read its own categories inside a list or a struct if their keys are signed.
    let mut for_polars = |leaf: &Field| match leaf.data_type() {
        DataType::Dictionary(keys, values)
            if keys.is_signed_integer()
                && leaf.metadata().iter().any(|it| it.0.starts_with("_PL_")) =>
        {
            DataType::Dictionary(DataType::UInt32.into(), values.clone())
        }
        other => other.clone(),
    };
    let fields = Vec::from_iter(columns.iter().map(|it| map_leaves(&it.declared, &mut for_polars)));
    let update = |pair: &KeyValue| match pair.key.as_str() {
        ARROW_SCHEMA_META_KEY => None,
        SPARK_SCHEMA => {
            Some(KeyValue::new(pair.key.clone(), updated_schema(pair.value.as_ref()?, &fields)?))
        }
        _ => Some(pair.clone()),
    };
    let pairs = Vec::from_iter(stored.iter().flat_map(|it| &it.metadata).filter_map(update));
    let mut properties = WriterProperties::builder().set_key_value_metadata(Some(pairs)).build();
    // With a schema that the input lacked, pyarrow might see other types than it did there.
    if stored.is_none_or(|stored| stored.has_arrow_schema) {
        let schema = Schema::new_with_metadata(fields, output.metadata().clone());
        add_encoded_arrow_schema_to_metadata(&schema, &mut properties);
    }
    properties.key_value_metadata().cloned().unwrap_or_default()
}
