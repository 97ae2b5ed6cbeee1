//! Apache Parquet, through the `parquet` crate's readers of single columns.
//!
//! Its `SerializedFileReader` is not used: that would bring in its readers of records, Bloom filters and 96-bit times.

mod schema;
mod write;

use std::io::{self, BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Type as Physical;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};
use parquet::schema::types::ColumnDescPtr;
use schema::Leaf;
pub(crate) use write::ParquetWriter;

use crate::columnar::{Columnar, Kind, MAX_PIECE_VALUES, Piece};
use crate::dictionary::Dictionary;
use crate::memory::make_room;
use crate::storage::{Fault, Storage};
use crate::text::decode;
use crate::words::widen_half;
use crate::{Column, Format, Type};

/// Rows are decoded this many at a time, which the cache holds.
const STEP: usize = 8 << 10;

/// The crate's own reader of a `File` shares one position between threads.
struct At(Arc<Storage>, u64);

impl Read for At {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.len().saturating_sub(self.1).min(buffer.len() as u64) as usize;
        buffer[..len].copy_from_slice(&self.0.read(self.1, len).map_err(io::Error::other)?);
        self.1 += len as u64;
        Ok(len)
    }
}

impl Length for At {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for At {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(1024, Self(self.0.clone(), start)))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        self.0.read(start, len).map(Bytes::from).map_err(ParquetError::General)
    }
}

/// The crate panics on some damage.
fn guarded<T>(work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Err(error)) if error.to_string().contains("brotli") => {
            Err("it is compressed with Brotli, which cannot be read; save it with Snappy or zstd".to_owned())
        }
        Ok(result) => result.map_err(|error| format!("it is cut off or damaged ({error})")),
        Err(_) => Err("it is damaged".to_owned()),
    }
}

struct Parquet {
    file: Arc<At>,
    metadata: ParquetMetaData,
    groups: Vec<u64>,
    leaves: Vec<(String, Result<Leaf, String>)>,
}

pub(crate) fn open(storage: Storage) -> Result<Box<dyn Columnar>, Fault> {
    let file = At(storage.into(), 0);
    let (metadata, leaves) = guarded(|| {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file)?;
        let leaves = schema::leaves(&metadata);
        Ok((metadata, leaves))
    })?;
    let groups: Vec<u64> = metadata.row_groups().iter().map(|group| group.num_rows().cast_unsigned()).collect();
    if groups.iter().any(|&rows| rows > MAX_PIECE_VALUES) {
        return Err(format!("a row group has more than {MAX_PIECE_VALUES} rows"));
    } else if groups.iter().sum::<u64>() != metadata.file_metadata().num_rows().cast_unsigned() {
        return Err("it is damaged: its row groups do not add up to its rows".to_owned());
    }
    Ok(Box::new(Parquet { file: file.into(), metadata, groups, leaves }))
}

/// The bits of a column's values, and the ends of its lists.
#[derive(Default)]
struct Decoded {
    words: Vec<u64>,
    ends: Vec<usize>,
    /// The places among the words that are null.
    nulls: Vec<usize>,
}

/// One column of one row group.
struct Chunk<'a> {
    descriptor: ColumnDescPtr,
    pages: SerializedPageReader<At>,
    leaf: &'a Leaf,
    rows: usize,
}

fn read<T: DataType>(
    Chunk { descriptor, pages, leaf, rows }: Chunk<'_>,
    mut word: impl FnMut(&T::T) -> u64,
) -> Result<Decoded, ParquetError> {
    let (mut all, mut definitions, mut repetitions, mut values) =
        (Decoded::default(), Vec::new(), Vec::new(), Vec::new());
    let mut reader = ColumnReaderImpl::<T>::new(descriptor, Box::new(pages));
    make_room(&mut all.words, rows);
    while all.words.len().max(all.ends.len()) as u64 <= MAX_PIECE_VALUES {
        definitions.clear();
        repetitions.clear();
        values.clear();
        let (_, present, levels) =
            reader.read_records(STEP, Some(&mut definitions), Some(&mut repetitions), &mut values)?;
        let mut values = values.iter().map(&mut word);
        if levels == 0 {
            return Ok(all);
        } else if present == levels && leaf.item_level.is_none() {
            all.words.extend(values);
            continue;
        }
        for (at, &definition) in definitions.iter().enumerate() {
            all.ends.extend((repetitions.get(at) == Some(&0)).then_some(0));
            if definition >= leaf.item_level.unwrap_or(0) {
                let value = (definition == leaf.value_level).then(|| values.next()).flatten();
                all.nulls.extend(value.is_none().then_some(all.words.len()));
                all.words.push(value.unwrap_or(0));
            }
            all.ends.last_mut().into_iter().for_each(|end| *end = all.words.len());
        }
    }
    Err(ParquetError::General(format!("a row group has more than {MAX_PIECE_VALUES} values of one column")))
}

impl Columnar for Parquet {
    fn format(&self) -> Format {
        Format::Parquet
    }

    fn rows(&self) -> u64 {
        self.groups.iter().sum()
    }

    fn columns(&self) -> Vec<(String, Kind)> {
        let kind = |leaf: &Leaf| (leaf.kind, leaf.item_level.is_some());
        self.leaves.iter().map(|(name, leaf)| (name.clone(), leaf.as_ref().map(kind).map_err(String::clone))).collect()
    }

    fn pieces(&self, _: usize) -> Vec<u64> {
        self.groups.clone()
    }

    fn decode(&self, column: usize, piece: usize) -> Result<Piece, Fault> {
        let (leaf, mut dictionary) = (self.leaves[column].1.as_ref()?, Dictionary::default());
        let Decoded { words, ends, nulls } = guarded(|| {
            let (chunk, rows) = (self.metadata.row_group(piece).column(column), self.groups[piece] as usize);
            let pages = SerializedPageReader::new(self.file.clone(), chunk, rows, None)?;
            let it = Chunk { descriptor: chunk.column_descr_ptr(), pages, leaf, rows };
            match it.descriptor.physical_type() {
                Physical::BOOLEAN => read::<BoolType>(it, |&flag| flag.into()),
                Physical::INT32 => read::<Int32Type>(it, |value| value.cast_unsigned().into()),
                Physical::INT64 => read::<Int64Type>(it, |value| value.cast_unsigned()),
                Physical::FLOAT => read::<FloatType>(it, |value| value.to_bits().into()),
                Physical::DOUBLE => read::<DoubleType>(it, |value| value.to_bits()),
                Physical::BYTE_ARRAY => read::<ByteArrayType>(it, |text| dictionary.code(&decode(text.data())).into()),
                Physical::FIXED_LEN_BYTE_ARRAY => read::<FixedLenByteArrayType>(it, |half| {
                    widen_half(half.data().iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
                }),
                Physical::INT96 => Err(ParquetError::General("a column has another type than its schema".into())),
            }
        })?;
        let mut items = Column::from_words(leaf.stored, words);
        if leaf.kind == Type::F64 {
            items.make_numbers().map_err(|(_, value)| {
                format!("it may have nulls, so it is read as 64-bit floats, which cannot hold {value}")
            })?;
        }
        match &mut items {
            _ if nulls.is_empty() => {}
            Column::Numbers(numbers) if matches!(leaf.kind, Type::F32 | Type::F64) => {
                nulls.iter().for_each(|&at| numbers[at] = f64::NAN);
            }
            Column::Text(codes) => nulls.iter().for_each(|&at| codes[at] = dictionary.code("")),
            _ => return Err("it is damaged: it has nulls, but its statistics say that it has none".to_owned()),
        }
        let column = if leaf.item_level.is_some() { Column::Lists { ends, items: items.into() } } else { items };
        Ok((column, dictionary.into_texts()))
    }
}
