//! The types of one Parquet file's columns, and of a table whose first file is Parquet.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as PhysicalType};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::KeyValue;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, SchemaDescriptor, Type, TypePtr};

use super::file::ParquetFile;
use super::spark::value_of;
use super::{catch_panic, fault};
use crate::base::error::{Error, Result, excerpt};
use crate::table::arrow::types::{leaves, map_leaves, with_wide_keys};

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

/// The type that the crate encodes a field as.
pub(super) fn parquet_type(field: &FieldRef) -> ParquetResult<TypePtr> {
    // Without coercion, Arrow's 64-bit dates are written as bare integers.
    let converter = ArrowSchemaConverter::new().with_coerce_types(true);
    let schema = catch_panic(|| converter.convert(&Schema::new([Arc::clone(field)])))?;
    Ok(Arc::clone(&schema.root_schema().get_fields()[0]))
}

pub(super) fn descriptor(columns: Vec<TypePtr>) -> ParquetResult<SchemaDescriptor> {
    let root = Type::group_type_builder("schema").with_fields(columns).build()?;
    Ok(SchemaDescriptor::new(Arc::new(root)))
}

fn field_id(column: &Type) -> Option<i32> {
    let info = column.get_basic_info();
    info.has_id().then(|| info.id())
}

fn rebuild(
    column: &Type,
    name: &str,
    repetition: Repetition,
    id: Option<i32>,
) -> ParquetResult<Type> {
    let info = column.get_basic_info();
    let (converted, logical) = (info.converted_type(), info.logical_type_ref().cloned());
    match *column {
        Type::PrimitiveType { physical_type, type_length, scale, precision, .. } => {
            Type::primitive_type_builder(name, physical_type)
                .with_repetition(repetition)
                .with_converted_type(converted)
                .with_logical_type(logical)
                .with_length(type_length)
                .with_scale(scale)
                .with_precision(precision)
                .with_id(id)
                .build()
        }
        Type::GroupType { ref fields, .. } => Type::group_type_builder(name)
            .with_repetition(repetition)
            .with_converted_type(converted)
            .with_logical_type(logical)
            .with_fields(fields.clone())
            .with_id(id)
            .build(),
    }
}

impl ColumnType {
    /// For a column that does not come from a Parquet file.
    pub(super) fn of_field(field: &FieldRef) -> ParquetResult<Self> {
        let (declared, decoded) = (Arc::clone(field), Arc::clone(field));
        Ok(Self { parquet: parquet_type(field)?, declared, decoded })
    }

    fn of_text(name: &str) -> ParquetResult<Self> {
        Self::of_field(&Field::new(name, DataType::Utf8, true).into())
    }

    pub(super) fn renamed(&self, name: &str) -> ParquetResult<Self> {
        if name == self.parquet.name() {
            return Ok(self.clone());
        }
        let repetition = self.parquet.get_basic_info().repetition();
        let parquet = rebuild(&self.parquet, name, repetition, field_id(&self.parquet))?.into();
        let [declared, decoded] =
            [&self.declared, &self.decoded].map(|it| Field::clone(it).with_name(name).into());
        Ok(Self { parquet, declared, decoded })
    }

    /// The nearest type that takes nulls and any number of categories, and that can be encoded.
    pub(super) fn loosened(&self) -> ParquetResult<Self> {
        let nullable = |field: &Field| Arc::new(field.clone().with_nullable(true));
        let (name, id) = (self.parquet.name(), field_id(&self.parquet));
        let optional = Arc::new(rebuild(&self.parquet, name, Repetition::OPTIONAL, id)?);
        let encoded = Self::of_field(&nullable(&self.decoded))?;
        let declared = nullable(&with_wide_keys(&self.declared));
        let loose = Self { parquet: optional, declared, ..encoded.clone() };
        Ok(if loose.is_encodable()? { loose } else { encoded })
    }

    /// Whether the crate lays the decoded values out as the Parquet type needs. It does not for
    /// Spark's instants, for example.
    pub(super) fn is_encodable(&self) -> ParquetResult<bool> {
        let layout = |column: &TypePtr| -> ParquetResult<Vec<_>> {
            let of = |leaf: &ColumnDescPtr| {
                let levels = (leaf.max_def_level(), leaf.max_rep_level());
                (leaf.physical_type(), leaf.type_length().max(0), levels)
            };
            Ok(descriptor(vec![Arc::clone(column)])?.columns().iter().map(of).collect())
        };
        Ok(layout(&self.parquet)? == layout(&parquet_type(&self.decoded)?)?)
    }

    /// Whether this column's chunks mean the same in a column of the type `table`.
    pub(super) fn can_copy_to(&self, table: &Self) -> bool {
        let (name, id) = (table.parquet.name(), field_id(&table.parquet));
        let repetition = self.parquet.get_basic_info().repetition();
        let is_stored_alike = self.parquet == table.parquet
            || rebuild(&self.parquet, name, repetition, id).is_ok_and(|it| it == *table.parquet);
        is_stored_alike && leaf_types(&self.declared) == leaf_types(&table.declared)
    }
}

/// Without the differences that concern only how Arrow lays values out in memory.
fn leaf_types(field: &FieldRef) -> Vec<DataType> {
    fn plain(data_type: &DataType) -> DataType {
        match data_type {
            DataType::Dictionary(_, values) => plain(values),
            DataType::LargeUtf8 | DataType::Utf8View => DataType::Utf8,
            DataType::LargeBinary | DataType::BinaryView => DataType::Binary,
            other => other.clone(),
        }
    }
    leaves(field).iter().map(Field::data_type).map(plain).collect()
}

/// Polars keeps the list of an Enum's values in a field's metadata, under a key that begins so.
const POLARS_ENUM: &str = "_PL_ENUM_VALUES";

/// The first file's types, where every file has them. Any other column has a looser type, to which
/// the files that differ from it are converted.
#[derive(Clone)]
pub(crate) struct StoredTypes {
    pub(crate) columns: Vec<ColumnType>,
    /// The first file's, which may describe the table to the program that wrote it.
    pub(super) metadata: Vec<KeyValue>,
    pub(super) has_arrow_schema: bool,
}

fn cannot_combine(cause: ParquetError) -> Error {
    Error::input(format!("the files' types cannot be combined: {cause}"))
}

impl StoredTypes {
    pub(super) fn new(file: &ParquetFile, types: &FileTypes) -> Self {
        let (columns, metadata) = (types.columns.clone(), file.pairs().to_vec());
        Self { columns, metadata, has_arrow_schema: types.has_arrow_schema }
    }

    /// With a looser type for each column that can only be copied. The writer refuses any that stays so.
    pub(super) fn encodable(mut self) -> Self {
        for column in self.columns.iter_mut().filter(|it| !it.is_encodable().unwrap_or(false)) {
            *column = column.loosened().unwrap_or_else(|_| column.clone());
        }
        self
    }

    pub(crate) fn forget(&mut self, key: &str) {
        self.metadata.retain(|pair| pair.key != key);
    }

    pub(crate) fn add_text_column(&mut self, name: &str) -> Result<()> {
        self.columns.push(ColumnType::of_text(name).map_err(cannot_combine)?);
        Ok(())
    }

    /// Makes room for one more file, which has its `own` types if it is Parquet. For each of the
    /// table's columns, `sources` has the file's, and `fields` the type that holds them both.
    pub(crate) fn include(
        &mut self,
        own: Option<&Self>,
        sources: &[Option<usize>],
        names: &[String],
        fields: &[Option<FieldRef>],
    ) -> Result<()> {
        let mut include = |place: usize| {
            let stored = own.zip(sources[place]).map(|(own, column)| &own.columns[column]);
            let (name, field) = (&names[place], fields[place].as_ref());
            let wide = field.map_or(&DataType::Utf8, |it| it.data_type());
            let is_wide = |column: &&ColumnType| column.decoded.data_type() == wide;
            let Some(column) = self.columns.get(place).filter(is_wide) else {
                self.has_arrow_schema |= own.is_some_and(|own| own.has_arrow_schema);
                let new =
                    stored.filter(is_wide).cloned().map(Ok).or(field.map(ColumnType::of_field));
                let new =
                    new.unwrap_or_else(|| ColumnType::of_text(name))?.renamed(name)?.loosened()?;
                match self.columns.get_mut(place) {
                    Some(narrow) => *narrow = new,
                    None => self.columns.push(new),
                }
                return Ok(());
            };
            self.columns[place] = match (own, stored) {
                (None, _) => with_room_for_text(column)?,
                (_, Some(other)) if *column == other.renamed(name)? => return Ok(()),
                _ => column.loosened()?,
            };
            Ok(())
        };
        (0..sources.len()).try_for_each(&mut include).map_err(cannot_combine)
    }
}

fn enum_values(column: &ColumnType) -> Option<&String> {
    let mut metadata = column.declared.metadata().iter();
    metadata.find(|(key, _)| key.starts_with(POLARS_ENUM)).map(|(_, values)| values)
}

/// Refuses a Polars Enum with other values than the table's, since Polars could not read the rows.
pub(super) fn check_enum(column: &ColumnType, table: &ColumnType) -> Result<()> {
    let differs = enum_values(table).is_some_and(|values| enum_values(column) != Some(values));
    if !differs || column.decoded.data_type().is_null() {
        return Ok(());
    }
    let name = excerpt(column.parquet.name());
    Err(Error::input(format!("the column \"{name}\" does not have the first file's categories")))
}

/// For a file that is not Parquet, which may have any text in a column.
fn with_room_for_text(column: &ColumnType) -> ParquetResult<ColumnType> {
    let mut loose = column.loosened()?;
    Arc::make_mut(&mut loose.declared)
        .metadata_mut()
        .retain(|key, _| !key.starts_with(POLARS_ENUM));
    Ok(loose)
}
