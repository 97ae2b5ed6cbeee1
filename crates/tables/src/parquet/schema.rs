//! Finds the name and the type of each column.

use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::schema::types::{ColumnDescriptor, Type as Node};

use crate::Type;

pub(super) struct Leaf {
    pub stored: Type,
    /// `F64` for whole numbers and conditions among which there may be nulls.
    pub kind: Type,
    /// The definition level from which a list has an item, and the one at which that is not null.
    pub item_level: Option<i16>,
    pub value_level: i16,
}

fn stored(column: &ColumnDescriptor) -> Result<Type, String> {
    use ConvertedType as Old;
    Ok(match (column.physical_type(), column.converted_type(), column.logical_type_ref()) {
        (_, Old::DECIMAL, _) => return Err("a decimal".to_owned()),
        (Physical::INT96, ..) | (.., Some(LogicalType::Timestamp(_) | LogicalType::Time(_))) => {
            return Err("a date or a time".to_owned());
        }
        (Physical::BOOLEAN, ..) => Type::Boolean,
        (Physical::INT32, Old::INT_8, _) => Type::I8,
        (Physical::INT32, Old::INT_16, _) => Type::I16,
        (Physical::INT32, Old::INT_32 | Old::NONE, _) => Type::I32,
        (Physical::INT32, Old::UINT_8, _) => Type::U8,
        (Physical::INT32, Old::UINT_16, _) => Type::U16,
        (Physical::INT32, Old::UINT_32, _) => Type::U32,
        (Physical::INT64, Old::INT_64 | Old::NONE, _) => Type::I64,
        (Physical::INT64, Old::UINT_64, _) => Type::U64,
        (Physical::INT32 | Physical::INT64, ..) => return Err("a date or a time".to_owned()),
        (Physical::FLOAT, ..) | (Physical::FIXED_LEN_BYTE_ARRAY, _, Some(LogicalType::Float16)) => Type::F32,
        (Physical::DOUBLE, ..) => Type::F64,
        (Physical::BYTE_ARRAY, Old::UTF8 | Old::ENUM | Old::JSON, _) => Type::Text,
        (Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY, ..) => return Err("binary data".to_owned()),
    })
}

/// The way from the top to a column.
#[derive(Clone, Default)]
struct Way {
    name: String,
    level: i16,
    item_level: Option<i16>,
    /// How many of the next names are the `list.element` of a list.
    unnamed: usize,
}

fn ways(node: &Node, mut way: Way, all: &mut Vec<Way>) {
    let info = node.get_basic_info();
    let repetition = if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED };
    way.level += i16::from(repetition != Repetition::REQUIRED);
    way.item_level = way.item_level.or((repetition == Repetition::REPEATED).then_some(way.level));
    match way.unnamed.checked_sub(1) {
        Some(left) => way.unnamed = left,
        None => {
            way.name = if way.name.is_empty() { info.name().into() } else { format!("{}.{}", way.name, info.name()) }
        }
    }
    if node.is_primitive() {
        return all.push(way);
    }
    if let (ConvertedType::LIST, [repeated]) = (info.converted_type(), node.get_fields()) {
        // Older writers repeat the item itself.
        way.unnamed = if repeated.is_group() && repeated.get_fields().len() == 1 { 2 } else { 1 };
    }
    node.get_fields().iter().for_each(|field| ways(field, way.clone(), all));
}

fn may_have_nulls(chunk: &ColumnChunkMetaData, way: &Way) -> bool {
    match (way.item_level, chunk.definition_level_histogram()) {
        (item_level, _) if item_level.unwrap_or(0) == way.level => false,
        // The count of nulls takes in the empty lists.
        (Some(item), Some(levels)) => (item..way.level).any(|level| levels.get(level as usize) != Some(0)),
        _ => chunk.num_values() != 0 && chunk.statistics().and_then(|it| it.null_count_opt()) != Some(0),
    }
}

pub(super) fn leaves(metadata: &ParquetMetaData) -> Vec<(String, Result<Leaf, String>)> {
    let (schema, mut all) = (metadata.file_metadata().schema_descr(), Vec::new());
    schema.root_schema().get_fields().iter().for_each(|field| ways(field, Way::default(), &mut all));
    let leaf = |index: usize, way: &Way| {
        let column = schema.column(index);
        if column.max_rep_level() > 1 {
            return Err("a list of lists".to_owned());
        }
        let stored = stored(&column)?;
        let has_nulls = || metadata.row_groups().iter().any(|group| may_have_nulls(group.column(index), way));
        let kind = if !matches!(stored, Type::F32 | Type::Text) && has_nulls() { Type::F64 } else { stored };
        Ok(Leaf { stored, kind, item_level: way.item_level, value_level: way.level })
    };
    all.iter().enumerate().map(|(index, way)| (way.name.clone(), leaf(index, way))).collect()
}
