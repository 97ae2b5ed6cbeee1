//! Reads the rows of one file, and checks each against the header.

use super::checks;
use super::collector::Collector;
use super::layout::Layout;
use super::lines::Lines;
use super::notes::Oddity;
use super::split::Splitter;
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
                checks::comment(layout, &splitter, &line).map_err(refuse)?;
                note(Oddity::Comment);
            } else if line.cells().all(|cell| cell.bytes.is_empty() && !cell.is_quoted) {
                // Quotes make a row: `""` is how pandas writes a missing value in a table of one column.
                note(Oddity::EmptyRow);
            } else {
                checks::width(layout, &line).map_err(refuse)?;
                if checks::is_summary(layout, &line).map_err(refuse)? {
                    note(Oddity::Summary);
                }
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
