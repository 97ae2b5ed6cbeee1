//! NumPy's npy files, as `numpy.lib.format` documents them.
//!
//! The fields of a structured array are its columns. Those of a plain one are called `c0`, `c1` and so on.

mod literal;
mod write;

use std::sync::{Arc, Mutex, PoisonError};

use literal::Literal;
pub(crate) use write::NpyWriter;

use crate::columnar::{BATCH_CELLS, Columnar, Kind, MAX_BATCH_ROWS, Piece};
use crate::dictionary::Dictionary;
use crate::storage::{Fault, Storage};
use crate::table::MAX_COLUMNS;
use crate::text::{abridged, decode};
use crate::words::{extend_words, widen_half};
use crate::{Column, Format, Type};

const MAX_HEADER_BYTES: usize = 16 << 20;
const DAMAGED: &str = "its header is damaged";

/// Such as `<f8`.
#[derive(Clone, Copy)]
struct Item {
    letter: char,
    size: usize,
    is_big_endian: bool,
}

impl Item {
    fn parse(code: &str) -> Result<Self, Fault> {
        let mut rest = code.trim_start_matches(['<', '>', '|', '=']).chars();
        let letter = rest.next().ok_or(DAMAGED)?;
        if letter == 'O' {
            return Err("it holds pickled Python objects; give each field a type, such as float64 or U20".to_owned());
        }
        let size = rest.as_str().split('[').next().and_then(|digits| digits.parse::<u32>().ok()).ok_or(DAMAGED)?;
        Ok(Self {
            letter,
            size: size as usize * if letter == 'U' { 4 } else { 1 },
            is_big_endian: code.starts_with('>'),
        })
    }

    fn kind(self) -> Result<Type, String> {
        Ok(match (self.letter, self.size) {
            ('b', 1) => Type::Boolean,
            ('i', 1) => Type::I8,
            ('i', 2) => Type::I16,
            ('i', 4) => Type::I32,
            ('i', 8) => Type::I64,
            ('u', 1) => Type::U8,
            ('u', 2) => Type::U16,
            ('u', 4) => Type::U32,
            ('u', 8) => Type::U64,
            ('f', 2 | 4) => Type::F32,
            ('f', 8) => Type::F64,
            ('U' | 'S', 1..) => Type::Text,
            (letter, size) => return Err(format!("of NumPy's type {}{size}", letter.escape_default())),
        })
    }

    fn text(self, bytes: &[u8]) -> String {
        let mut characters = Vec::new();
        let text: String = match self.letter {
            'S' => decode(bytes).into_owned(),
            _ => {
                extend_words(&mut characters, bytes, 4, self.is_big_endian);
                characters
                    .iter()
                    .map(|&code| char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER))
                    .collect()
            }
        };
        text.trim_end_matches('\0').to_owned()
    }
}

struct Member {
    name: String,
    item: Item,
    /// That of the array in each row, if it is one.
    shape: Vec<usize>,
    /// Within a row.
    offset: usize,
}

impl Member {
    fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &len| count.saturating_mul(len))
    }
}

/// Adds the members of a type, and gives the offset after them.
fn flatten(
    descr: &Literal,
    name: String,
    shape: Vec<usize>,
    offset: usize,
    all: &mut Vec<Member>,
) -> Result<usize, Fault> {
    if all.len() >= MAX_COLUMNS {
        return Err(format!("it has more than {MAX_COLUMNS} columns"));
    }
    match descr {
        Literal::Text(code) => {
            let member = Member { name, item: Item::parse(code)?, shape, offset };
            let end = offset.saturating_add(member.count().saturating_mul(member.item.size));
            all.extend((!member.name.is_empty()).then_some(member));
            Ok(end)
        }
        Literal::Sequence(fields) if shape.is_empty() && name.len() < 1024 => {
            fields.iter().try_fold(offset, |offset, field| {
                let [own, descr, shape @ ..] = field.items() else { return Err(DAMAGED.to_owned()) };
                // A field with a title has the pair of that and its name.
                let Literal::Text(own) = own.items().last().unwrap_or(own) else { return Err(DAMAGED.to_owned()) };
                let name = if name.is_empty() || own.is_empty() { own.clone() } else { format!("{name}.{own}") };
                flatten(
                    descr,
                    name,
                    shape.first().map_or(Some(Vec::new()), Literal::shape).ok_or(DAMAGED)?,
                    offset,
                    all,
                )
            })
        }
        _ => Err(format!("the field `{}` is an array of records, which cannot be read", abridged(&name))),
    }
}

struct Npy {
    storage: Storage,
    start: u64,
    rows: usize,
    row_size: usize,
    piece_rows: usize,
    is_by_column: bool,
    members: Vec<Member>,
    /// The latest piece, which each of its columns needs.
    latest: Mutex<Option<(usize, Arc<Vec<u8>>)>>,
}

pub(crate) fn open(storage: Storage) -> Result<Box<dyn Columnar>, Fault> {
    let (len_size, version) = match storage.read(6, 1)?[0] {
        1 => (2, 1),
        version @ (2 | 3) => (4, version),
        other => return Err(format!("it is of npy version {other}, and only 1 to 3 can be read")),
    };
    let len = storage.read(8, len_size)?.iter().rfold(0, |len, &byte| len << 8 | usize::from(byte));
    if len > MAX_HEADER_BYTES {
        return Err(format!("its header has {len} bytes, and the limit is {MAX_HEADER_BYTES}"));
    }
    let (header, start) = (storage.read(8 + len_size as u64, len)?, (8 + len_size + len) as u64);
    let header =
        if version == 3 { String::from_utf8_lossy(&header) } else { header.iter().map(|&it| char::from(it)).collect() };
    let header = Literal::parse(&header).ok_or(DAMAGED)?;
    let (descr, shape) =
        (header.get("descr").ok_or(DAMAGED)?, header.get("shape").and_then(Literal::shape).ok_or(DAMAGED)?);
    let (mut members, is_plain) = (Vec::new(), matches!(descr, Literal::Text(_)));
    let (rows, width) = match shape[..] {
        [rows] => (rows, 1),
        [rows, width] if is_plain => (rows, width),
        _ => return Err(format!("its shape is {shape:?}, but a table has rows of records, or rows and columns")),
    };
    let name = |index| if is_plain { format!("c{index}") } else { String::new() };
    let row_size =
        (0..width).try_fold(0, |offset, index| flatten(descr, name(index), Vec::new(), offset, &mut members))?;
    let (present, expected) = (storage.len() - start, rows.saturating_mul(row_size) as u64);
    if row_size == 0 {
        return Err("its rows are empty".to_owned());
    } else if present != expected {
        let cause = if present < expected { "it is cut off" } else { "is there a second array in it?" };
        return Err(format!("it has {present} bytes of data, but its {rows} rows take {expected}; {cause}"));
    }
    let is_by_column = is_plain && matches!(header.get("fortran_order"), Some(Literal::Word(word)) if word == "True");
    let piece_rows = (8 * BATCH_CELLS / row_size).min(BATCH_CELLS / members.len().max(1)).clamp(1, MAX_BATCH_ROWS);
    Ok(Box::new(Npy { storage, start, rows, row_size, piece_rows, is_by_column, members, latest: Mutex::new(None) }))
}

impl Columnar for Npy {
    fn format(&self) -> Format {
        Format::Npy
    }

    fn rows(&self) -> u64 {
        self.rows as u64
    }

    fn columns(&self) -> Vec<(String, Kind)> {
        let kind = |member: &Member| match member.shape.len() {
            dimensions @ (0 | 1) => Ok((member.item.kind()?, dimensions == 1)),
            _ => Err("an array of several dimensions".to_owned()),
        };
        self.members.iter().map(|member| (member.name.clone(), kind(member))).collect()
    }

    fn pieces(&self, _: usize) -> Vec<u64> {
        (0..self.rows).step_by(self.piece_rows).map(|first| self.piece_rows.min(self.rows - first) as u64).collect()
    }

    fn decode(&self, column: usize, piece: usize) -> Result<Piece, Fault> {
        let (member @ &Member { item, offset, .. }, first) = (&self.members[column], piece * self.piece_rows);
        let (rows, len) = (self.piece_rows.min(self.rows - first), member.count() * item.size);
        let bytes = if self.is_by_column {
            self.storage.read(self.start + (offset * self.rows + first * len) as u64, rows * len)?
        } else {
            let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
            let all = match latest.take().filter(|(known, _)| *known == piece) {
                Some((_, all)) => all,
                None => self.storage.read(self.start + (first * self.row_size) as u64, rows * self.row_size)?.into(),
            };
            *latest = Some((piece, all.clone()));
            drop(latest);
            all.chunks(self.row_size).map(|row| &row[offset..][..len]).collect::<Vec<_>>().concat()
        };
        let (kind, mut words, mut dictionary) = (item.kind()?, Vec::new(), Dictionary::default());
        match kind {
            Type::Text => {
                words.extend(bytes.chunks(item.size).map(|text| u64::from(dictionary.code(&item.text(text)))))
            }
            _ => extend_words(&mut words, &bytes, item.size, item.is_big_endian),
        }
        if (kind, item.size) == (Type::F32, 2) {
            words.iter_mut().for_each(|word| *word = widen_half(*word));
        }
        let items = Column::from_words(kind, words);
        let lists = |items: Column| Column::Lists {
            ends: (1..=rows).map(|row| row * member.count()).collect(),
            items: items.into(),
        };
        Ok((if member.shape.is_empty() { items } else { lists(items) }, dictionary.into_texts()))
    }
}
