//! Writes a row group for each batch, compressed with zstd.

use std::io;
use std::sync::Arc;

use hadrix_files::AtomicFile;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical, ZstdLevel};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnPath, Type as Node};

use crate::column::span;
use crate::output::Encoder;
use crate::{Column, Field, Table, Type};

pub(crate) struct ParquetWriter(SerializedFileWriter<AtomicFile>);

fn node(field: &Field) -> Result<Arc<Node>, ParquetError> {
    let (physical, logical) = match field.item {
        Type::Boolean => (Physical::BOOLEAN, None),
        Type::F32 => (Physical::FLOAT, None),
        Type::F64 => (Physical::DOUBLE, None),
        Type::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        whole => {
            let physical = if whole.size() == 8 { Physical::INT64 } else { Physical::INT32 };
            (physical, Some(LogicalType::integer(8 * whole.size() as i8, whole.is_signed())))
        }
    };
    let item = Node::primitive_type_builder(if field.is_list { "element" } else { &field.name }, physical);
    let item = Arc::new(item.with_logical_type(logical).with_repetition(Repetition::REQUIRED).build()?);
    if !field.is_list {
        return Ok(item);
    }
    let group =
        |name, repetition, inside| Node::group_type_builder(name).with_repetition(repetition).with_fields(vec![inside]);
    let repeated = group("list", Repetition::REPEATED, item).build()?.into();
    Ok(group(&field.name, Repetition::REQUIRED, repeated).with_logical_type(Some(LogicalType::List)).build()?.into())
}

/// An error of the file names its path, so it is passed on as it is.
fn failure(error: ParquetError) -> io::Error {
    if let ParquetError::External(cause) = error { io::Error::other(cause) } else { io::Error::other(error) }
}

impl ParquetWriter {
    pub fn new(file: AtomicFile, fields: &[Field]) -> io::Result<Self> {
        let create = || {
            let schema =
                Node::group_type_builder("schema").with_fields(fields.iter().map(node).collect::<Result<_, _>>()?);
            let properties = WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
            // Measured values seldom repeat.
            let reals = fields.iter().filter(|field| matches!(field.item, Type::F32 | Type::F64));
            let paths = reals.map(|field| {
                let parts = [&*field.name, "list", "element"].map(String::from);
                ColumnPath::new(parts[..if field.is_list { 3 } else { 1 }].to_vec())
            });
            let properties = paths.fold(properties, |all, path| all.set_column_dictionary_enabled(path, false));
            SerializedFileWriter::new(file, schema.build()?.into(), properties.build().into())
        };
        create().map(Self).map_err(failure)
    }

    fn write_group(&mut self, rows: &Table) -> Result<(), ParquetError> {
        let mut group = self.0.next_row_group()?;
        let texts: Vec<ByteArray> = rows.dictionary.iter().map(|text| text.as_str().into()).collect();
        for (field, column) in &rows.columns {
            let mut levels = None::<(Vec<i16>, Vec<i16>)>;
            if let Column::Lists { ends, .. } = column {
                let of_row = |len: usize| (0..len.max(1)).map(move |nth| (i16::from(len > 0), i16::from(nth > 0)));
                levels = Some((0..rows.rows).flat_map(|row| of_row(span(ends, row).len())).unzip());
            }
            let (definitions, repetitions) = levels.as_ref().map(|(first, second)| (&first[..], &second[..])).unzip();
            let words = column.words(field.item);
            macro_rules! put {
                ($writer:ident, $value:expr) => {
                    $writer.write_batch(&words.into_iter().map($value).collect::<Vec<_>>(), definitions, repetitions)
                };
            }
            let mut writer = group.next_column()?.expect("the schema has a column for each field");
            match writer.untyped() {
                ColumnWriter::BoolColumnWriter(it) => put!(it, |word| word != 0),
                ColumnWriter::Int32ColumnWriter(it) => put!(it, |word| word as i32),
                ColumnWriter::Int64ColumnWriter(it) => put!(it, u64::cast_signed),
                ColumnWriter::FloatColumnWriter(it) => put!(it, |word| f32::from_bits(word as u32)),
                ColumnWriter::DoubleColumnWriter(it) => put!(it, f64::from_bits),
                ColumnWriter::ByteArrayColumnWriter(it) => put!(it, |code| texts[code as usize].clone()),
                _ => unreachable!("no field has another type"),
            }?;
            writer.close()?;
        }
        group.close().map(drop)
    }
}

impl Encoder for ParquetWriter {
    fn write(&mut self, rows: &Table) -> io::Result<()> {
        self.write_group(rows).map_err(failure)
    }

    fn finish(self: Box<Self>) -> io::Result<AtomicFile> {
        self.0.into_inner().map_err(failure)
    }
}
