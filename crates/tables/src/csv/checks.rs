//! Refuses lines below the header that would put wrong rows into a table, or keep right ones out.

use super::layout::Layout;
use super::pieces::Line;
use super::split::{Separator, Splitter};
use super::value::Value;
use crate::text::decode;

/// What a spreadsheet's last row may start with, in any letter case.
const SUMMARIES: [&[u8]; 7] = [b"total", b"totals", b"subtotal", b"grand total", b"sum", b"mean", b"average"];

/// Checks that a line that starts with `#` can be skipped.
pub(super) fn comment(layout: &Layout, splitter: &Splitter, line: &Line<'_>) -> Result<(), String> {
    if layout.is_commented && is_reordered(&decode(line.text()), &layout.names) {
        return Err("this header has the columns in another order than the first; keep the two files apart".to_owned());
    }
    let (rest, mut cells) = (&line.text()[1..], Vec::new());
    let could_be_a_row = !layout.starts_with_numbers
        && !rest.starts_with(b" ")
        && splitter.split(rest, true, &mut cells).is_ok()
        && cells.len() == layout.width
        && cells.iter().any(|cell| matches!(Value::of(cell.of(rest).bytes), Value::Number(_)));
    if could_be_a_row {
        return Err("it could be a comment or a row; put a space after the `#`, or quotes around the cell".to_owned());
    }
    Ok(())
}

fn is_reordered(comment: &str, names: &[String]) -> bool {
    let mut words: Vec<&str> = comment.split(['#', ' ', '\t', ',', ';', '|']).filter(|word| !word.is_empty()).collect();
    if words.len() != names.len() || words == names {
        return false;
    }
    let mut names = names.to_vec();
    names.sort_unstable();
    words.sort_unstable();
    words == names
}

/// Whether a row may sum up the others. In a column of numbers, the word for it leaves no doubt.
#[inline]
pub(super) fn is_summary(layout: &Layout, row: &Line<'_>) -> Result<bool, String> {
    if row.text()[0].is_ascii_digit() {
        return Ok(false);
    }
    let first = row.cell(0).bytes;
    let is_summary = SUMMARIES.iter().any(|word| first.strip_suffix(b":").unwrap_or(first).eq_ignore_ascii_case(word));
    if is_summary && layout.starts_with_numbers {
        return Err(format!(
            "a row that starts with `{}` sums up the others and is no event; remove it",
            decode(first)
        ));
    }
    Ok(is_summary)
}

/// Checks that a row has a cell for each name, and beyond those only empty ones.
#[inline]
pub(super) fn width(layout: &Layout, row: &Line<'_>) -> Result<(), String> {
    let (cells, names) = (row.width(), layout.names.len());
    if cells == names {
        return Ok(());
    }
    let may_have_decimal_comma = || {
        let is_digits = |bytes: &[u8]| !bytes.is_empty() && bytes.iter().all(u8::is_ascii_digit);
        let is_whole = |bytes: &[u8]| is_digits(bytes.strip_prefix(b"-").unwrap_or(bytes));
        layout.separator == Separator::Byte(b',')
            && row.cells().zip(row.cells().skip(1)).any(|(left, right)| is_whole(left.bytes) && is_digits(right.bytes))
    };
    let help = if cells < names {
        "is the row cut off, or is it no row at all?"
    } else if row.cells().skip(names).all(|cell| cell.bytes.is_empty())
        && (cells == layout.width || !may_have_decimal_comma())
    {
        return Ok(());
    } else if may_have_decimal_comma() {
        "if numbers have commas in them, the file must quote them or use another separator"
    } else {
        "a cell that holds the separator must be in quotes, and each column needs a name"
    };
    let plural = if cells == 1 { "" } else { "s" };
    Err(format!("it has {cells} cell{plural}, but the header on line {} has {names}; {help}", layout.header.0))
}
