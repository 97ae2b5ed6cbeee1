//! Reads the rows of one file, and checks each against the header.

use super::collector::Collector;
use super::layout::Layout;
use super::lines::{Line, Lines};
use super::notes::Oddity;
use super::split::{Separator, Splitter};
use super::value::decode;
use crate::Error;
use crate::input::{Input, Stream};

/// A file whose header has been read.
pub(crate) struct CsvFile {
    lines: Lines,
    layout: Layout,
}

impl CsvFile {
    pub fn new(name: &str, stream: Stream) -> Result<Self, Error> {
        let mut lines = Lines::new(Input::new(name, stream)?)?;
        let (head, is_all) = lines.ahead();
        let layout = Layout::find(name, head, is_all).map_err(|error| lines.input.blame(error))?;
        lines.skip(layout.body.0, layout.body.1);
        Ok(Self { lines, layout })
    }

    /// One for each column, empty if it has no name.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    /// Gives the collector the columns at `indices`.
    pub fn read(mut self, indices: &[usize], collector: &mut Collector) -> Result<(), Error> {
        self.read_rows(indices, collector).map_err(|error| self.lines.input.blame(error))
    }

    fn read_rows(&mut self, indices: &[usize], collector: &mut Collector) -> Result<(), Error> {
        let (layout, name) = (&self.layout, self.lines.input.name.clone());
        let (splitter, rows_before) = (Splitter::new(layout.separator), collector.places.rows());
        collector.places.start_file(&name);
        layout.titles.iter().for_each(|&line| collector.notes.add(Oddity::Title, &name, Some(line)));
        if layout.is_commented {
            collector.notes.add(Oddity::CommentedHeader, &name, Some(layout.header.0));
        }
        while let Some(line) = self.lines.next(&splitter)? {
            let mut note = |oddity| collector.notes.add(oddity, &name, Some(line.number));
            let refuse = |problem| Error::line(&name, line.number, problem);
            if line.text().is_empty() {
                continue;
            } else if line.text() == layout.header.1 {
                note(Oddity::RepeatedHeader);
            } else if line.extent.is_comment {
                check_comment(layout, &line).map_err(refuse)?;
                note(Oddity::Comment);
            } else if line.cells().all(|cell| cell.bytes.is_empty() && (!cell.is_quoted || line.width() > 1)) {
                // A lone `""` is how pandas writes a missing value in a table of one column.
                note(Oddity::EmptyRow);
            } else {
                check_width(layout, &line).map_err(refuse)?;
                if line.extent.breaks != 0 {
                    note(Oddity::BrokenCell);
                }
                if line.extent.end == line.extent.next {
                    note(Oddity::NoLineEnd);
                }
                collector.push(&line, indices, layout.quotes_mean_text)?;
            }
        }
        if collector.places.rows() == rows_before {
            collector.notes.add(Oddity::NoRows, &name, None);
        }
        collector.end_file(&name, layout.proof)
    }
}

/// Refuses the commented header of a second file, if that has the same columns in another order.
fn check_comment(layout: &Layout, comment: &Line<'_>) -> Result<(), String> {
    if !layout.is_commented {
        return Ok(());
    }
    let text = decode(comment.text());
    let words = text.split(['#', ' ', '\t', ',', ';', '|']).filter(|word| !word.is_empty());
    let is_name = |word: &str| layout.names.iter().any(|name| name == word);
    if words.clone().count() == layout.names.len() && words.clone().ne(&layout.names) && words.clone().all(is_name) {
        return Err("this header has the columns in another order than the first; keep the two files apart".to_owned());
    }
    Ok(())
}

fn check_width(layout: &Layout, row: &Line<'_>) -> Result<(), String> {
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
        "a cell that holds the separator must be in quotes"
    };
    let plural = if cells == 1 { "" } else { "s" };
    Err(format!("it has {cells} cell{plural}, but the header on line {} has {names}; {help}", layout.header.0))
}
