//! Writes a table so that it reads back the same, here and in other programs.

use std::io::{self, Write};

use super::formula::needs_guard;
use super::layout::MAX_COLUMNS;
use super::value::Value;
use crate::error::abridged;
use crate::{Column, Table};

const CHUNK: usize = 64 << 10;
/// Below this, a whole number is written as `3` and not as `3.0`.
const PLAIN_BELOW: f64 = 1e15;

/// Says why the table would not read back, if it would not.
pub(crate) fn check(table: &Table) -> Result<(), String> {
    if !(1..=MAX_COLUMNS).contains(&table.columns.len()) {
        return Err(format!("the table has {} columns, but must have from 1 to {MAX_COLUMNS}", table.columns.len()));
    }
    if let Some(name) = table.names().find(|name| name.is_empty() || name.trim() != *name) {
        return Err(format!("the name `{}` is empty, or starts or ends with a space", abridged(name)));
    }
    if table.names().all(|name| Value::of(name.as_bytes()) != Value::Text) {
        return Err("the columns' names would be taken for a row of data; use words".to_owned());
    }
    match table.names().chain(table.dictionary.iter().map(String::as_str)).find(|text| text.contains('\0')) {
        Some(text) => Err(format!("the text `{}` holds a zero byte", abridged(text))),
        None => Ok(()),
    }
}

pub(crate) fn write(table: &Table, separator: u8, out: &mut impl Write) -> io::Result<()> {
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
    let names: Vec<String> =
        table.names().map(|name| if is_plain(name) { name.into() } else { quoted(name) }).collect();
    let texts: Vec<String> = table.dictionary.iter().map(|text| quoted(text)).collect();

    let mut buffer = (names.join(&char::from(separator).to_string()) + "\n").into_bytes();
    for row in 0..table.rows {
        for (_, column) in &table.columns {
            match column {
                Column::Numbers(numbers) => push_number(&mut buffer, numbers[row]),
                Column::Booleans(flags) => buffer.extend_from_slice(if flags[row] { b"true" } else { b"false" }),
                Column::Text(codes) => buffer.extend_from_slice(texts[codes[row] as usize].as_bytes()),
            }
            buffer.push(separator);
        }
        buffer.pop();
        buffer.push(b'\n');
        if buffer.len() >= CHUNK {
            out.write_all(&buffer)?;
            buffer.clear();
        }
    }
    out.write_all(&buffer)
}

/// Text always has quotes, so that `007` and `NA` stay text.
fn quoted(text: &str) -> String {
    format!("\"{}{}\"", if needs_guard(text) { "'" } else { "" }, text.replace('"', "\"\""))
}

/// The fewest digits that read back as `number`.
fn push_number(buffer: &mut Vec<u8>, number: f64) {
    let mut digits = zmij::Buffer::new();
    let text = digits.format(number);
    let text = text.strip_suffix(".0").filter(|_| number.abs() < PLAIN_BELOW).unwrap_or(text);
    buffer.extend_from_slice(text.as_bytes());
}
