//! Encodes a table so that it reads back the same, here and in other programs.

use super::formula::needs_guard;
use super::value::Value;
use crate::Cell;
use crate::text::abridged;

/// Below this, a whole number is written as `3` and not as `3.0`.
const PLAIN_BELOW: f64 = 1e15;

/// Says why the header would not read back, if it would not.
pub(crate) fn check_names(names: &[String]) -> Result<(), String> {
    if names.iter().all(|name| Value::of(name.as_bytes()) != Value::Text) {
        return Err("the columns' names would be taken for a row of data; use words".to_owned());
    }
    names.iter().try_for_each(|name| check_text(name))
}

fn check_text(text: &str) -> Result<(), String> {
    if text.contains('\0') { Err(format!("the text `{}` holds a zero byte", abridged(text))) } else { Ok(()) }
}

pub(crate) fn header(names: &[String], separator: u8) -> Vec<u8> {
    let mut line = Vec::new();
    for name in names {
        if name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.')) {
            line.extend_from_slice(name.as_bytes());
        } else {
            push_quoted(&mut line, name);
        }
        line.push(separator);
    }
    line.pop();
    line.push(b'\n');
    line
}

/// Appends a line, or says why the cells make none.
pub(crate) fn push_row<'a>(
    out: &mut Vec<u8>,
    separator: u8,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> Result<(), String> {
    for (index, cell) in cells.into_iter().enumerate() {
        match cell {
            // A line of nothing but empty cells would be skipped.
            Cell::Missing if index == 0 => push_number(out, f64::NAN),
            Cell::Missing => {}
            Cell::Number(number) => push_number(out, number),
            Cell::Single(number) => push_number(out, number),
            Cell::Whole(number) if (number as f64) < PLAIN_BELOW => push_number(out, number as f64),
            Cell::Whole(number) => out.extend_from_slice(number.to_string().as_bytes()),
            Cell::Signed(number) => out.extend_from_slice(number.to_string().as_bytes()),
            Cell::Boolean(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
            Cell::Text(text) => check_text(text).map(|()| push_quoted(out, text))?,
        }
        out.push(separator);
    }
    out.pop();
    out.push(b'\n');
    Ok(())
}

/// Text always has quotes, so that `007` and `NA` stay text.
fn push_quoted(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(if needs_guard(text) { b"\"'" } else { b"\"" });
    for byte in text.bytes() {
        out.extend((byte == b'"').then_some(byte));
        out.push(byte);
    }
    out.push(b'"');
}

/// The fewest digits that read back as `number`.
fn push_number(out: &mut Vec<u8>, number: impl zmij::Float + Into<f64> + Copy) {
    let mut digits = zmij::Buffer::new();
    let text = digits.format(number);
    let text = text.strip_suffix(".0").filter(|_| number.into().abs() < PLAIN_BELOW).unwrap_or(text);
    out.extend_from_slice(text.as_bytes());
}
