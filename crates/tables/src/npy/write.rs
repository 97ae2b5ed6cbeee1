//! Writes a table as a structured array.
//!
//! The header gives the number of rows and the longest text of each column, so the rows wait in a temporary file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use hadrix_files::AtomicFile;

use crate::output::Encoder;
use crate::{Field, Table, Type};

pub(crate) struct NpyWriter {
    file: AtomicFile,
    fields: Vec<Field>,
    /// The bytes of each field.
    sizes: Vec<usize>,
    rows: usize,
    /// A text is its length in bytes, and its characters.
    waiting: BufWriter<File>,
}

impl NpyWriter {
    pub fn new(file: AtomicFile, path: &Path, fields: &[Field]) -> io::Result<Self> {
        // The output's disk has room for it, which the usual temporary folder may not.
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let waiting = BufWriter::new(tempfile::tempfile_in(folder).or_else(|_| tempfile::tempfile())?);
        let sizes = fields.iter().map(|field| if field.item == Type::Text { 4 } else { field.item.size() }).collect();
        Ok(Self { file, fields: fields.to_vec(), sizes, rows: 0, waiting })
    }

    fn header(&self) -> Vec<u8> {
        let member = |(field, &size): (&Field, &usize)| {
            let (letter, size) = match field.item {
                Type::Text => ('U', size / 4),
                Type::Boolean => ('b', size),
                Type::F32 | Type::F64 => ('f', size),
                whole => (if whole.is_signed() { 'i' } else { 'u' }, size),
            };
            let plain = |c: char| {
                if matches!(c, ' '..='~') && !"'\\".contains(c) { c.into() } else { format!("\\U{:08x}", u32::from(c)) }
            };
            format!("('{}', '<{letter}{size}'), ", field.name.chars().map(plain).collect::<String>())
        };
        let members: String = self.fields.iter().zip(&self.sizes).map(member).collect();
        let text = format!("{{'descr': [{members}], 'fortran_order': False, 'shape': ({},), }}", self.rows);
        let (version, len_size) = if text.len() < 65_000 { (1, 2) } else { (2, 4) };
        let len = (8 + len_size + text.len() + 1).next_multiple_of(64) - 8 - len_size;
        let padding = " ".repeat(len - text.len() - 1);
        [&b"\x93NUMPY"[..], &[version, 0], &len.to_le_bytes()[..len_size], text.as_bytes(), padding.as_bytes(), b"\n"]
            .concat()
    }
}

impl Encoder for NpyWriter {
    fn write(&mut self, rows: &Table) -> io::Result<()> {
        let columns: Vec<Vec<u64>> = rows.columns.iter().map(|(field, column)| column.words(field.item)).collect();
        for row in 0..rows.rows {
            for ((field, size), words) in self.fields.iter().zip(&mut self.sizes).zip(&columns) {
                if field.item != Type::Text {
                    self.waiting.write_all(&words[row].to_le_bytes()[..*size])?;
                    continue;
                }
                let text = &rows.dictionary[words[row] as usize];
                let len = 4 * text.chars().count();
                *size = len.max(*size);
                self.waiting.write_all(&len.to_le_bytes())?;
                text.chars().try_for_each(|character| self.waiting.write_all(&u32::from(character).to_le_bytes()))?;
            }
        }
        self.rows += rows.rows;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<AtomicFile> {
        let header = self.header();
        self.file.append(&header)?;
        self.waiting.rewind()?;
        let (mut waiting, mut row) = (BufReader::new(self.waiting.get_ref()), Vec::new());
        for _ in 0..self.rows {
            row.clear();
            for (field, &size) in self.fields.iter().zip(&self.sizes) {
                let (start, mut len) = (row.len(), size.to_le_bytes());
                if field.item == Type::Text {
                    waiting.read_exact(&mut len)?;
                }
                row.resize(start + size, 0);
                waiting.read_exact(&mut row[start..][..usize::from_le_bytes(len)])?;
            }
            self.file.append(&row)?;
        }
        Ok(self.file)
    }
}
