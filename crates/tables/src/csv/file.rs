//! Reads the rows of one file, and checks each against the header.

use super::checks;
use super::collector::Collector;
use super::input::Input;
use super::layout::Layout;
use super::notes::Oddity;
use super::pieces::{Piece, Pieces};
use super::split::Splitter;
use crate::error::Halt;
use crate::pool::Pool;
use crate::source::Stream;
use crate::{Error, Table};

/// A file whose header has been read.
pub(crate) struct CsvFile {
    pieces: Pieces,
    layout: Layout,
}

struct Parser<'a> {
    name: &'a str,
    layout: &'a Layout,
    splitter: Splitter,
    indices: &'a [usize],
}

impl CsvFile {
    pub fn new(name: &str, stream: Stream) -> Result<Self, Error> {
        let mut pieces = Pieces::new(Input::new(name, stream)?)?;
        let (head, is_all) = pieces.ahead();
        let layout = Layout::find(name, head, is_all).map_err(|error| pieces.input.blame(error))?;
        pieces.go_to(layout.body.0, layout.body.1);
        Ok(Self { pieces, layout })
    }

    /// One for each column, empty if it has no name.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    /// Puts batches of the columns at `indices` through `refine`, on the pool, and then into `sink`. Unless this
    /// `is_last`, rows whose types are still open stay in the collector for the next file.
    pub fn read<R: Send>(
        mut self,
        indices: &[usize],
        collector: &mut Collector,
        is_last: bool,
        pool: &Pool,
        refine: &(impl Fn(Result<Table, Error>) -> Result<R, Error> + Sync),
        sink: impl FnMut(R) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (layout, name) = (&self.layout, &self.pieces.input.name.clone());
        let parser = Parser { name, layout, splitter: Splitter::new(layout.separator), indices };
        parser.read(&mut self.pieces, collector, is_last, pool, refine, sink).map_err(|halt| match halt {
            Halt::Failed(error) => self.pieces.input.blame(error).into(),
            Halt::Asked => Halt::Asked,
        })
    }
}

impl Parser<'_> {
    fn read<R: Send>(
        &self,
        pieces: &mut Pieces,
        collector: &mut Collector,
        is_last: bool,
        pool: &Pool,
        refine: &(impl Fn(Result<Table, Error>) -> Result<R, Error> + Sync),
        mut sink: impl FnMut(R) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (name, layout) = (self.name, self.layout);
        collector.start_file(name);
        layout.titles.iter().for_each(|&line| collector.notes.add(Oddity::Title, name, Some(line)));
        if layout.is_commented {
            collector.notes.add(Oddity::CommentedHeader, name, Some(layout.header.0));
        }
        let mut rest = None;
        while !collector.decide(false)?
            && let Some(piece) = pieces.next()
        {
            rest = self.parse(&piece?.after(rest), collector)?;
        }
        let is_decided = collector.decide(false)?;
        if is_decided {
            let (blank, first) = (collector.fork(), collector.batch());
            let parse = |piece: &Piece| {
                let mut fork = blank.fork();
                self.parse(piece, &mut fork).map(|rest| (fork.batch(), fork, rest))
            };
            // A thread takes for granted that its piece starts outside quotes. If it does not, it is parsed again.
            let guess = |piece: Result<Piece, Error>| piece.map(|piece| (parse(&piece), piece));
            let mut join = |guessed: Result<_, Error>| {
                let (guess, piece): (_, Piece) = guessed?;
                let (batch, fork);
                (batch, fork, rest) = if rest.is_none() { guess } else { parse(&piece.after(rest.take())) }?;
                collector.join(fork);
                Ok(batch)
            };
            pool.scope(|workers| {
                let batches = [Ok(first)].into_iter().chain(workers.map(pieces, &guess).map(&mut join));
                workers.map(batches, refine).try_for_each(|refined| sink(refined?))
            })?;
        }
        if collector.rows_of_file == 0 {
            collector.notes.add(Oddity::NoRows, name, None);
        }
        collector.end_file(name, layout.proof)?;
        if is_last && !is_decided {
            collector.decide(true)?;
            sink(refine(Ok(collector.batch()))?)?;
        }
        Ok(())
    }

    /// Gives back a last line that goes on in the next piece.
    fn parse(&self, piece: &Piece, collector: &mut Collector) -> Result<Option<Piece>, Error> {
        let Self { name, layout, splitter, indices } = self;
        piece.lines(name, splitter, |line| {
            let mut note = |oddity| collector.notes.add(oddity, name, Some(line.number));
            let refuse = |problem| Error::line(name, line.number, problem);
            if line.text().is_empty() {
                return Ok(());
            } else if line.text() == layout.header.1 {
                note(Oddity::RepeatedHeader);
            } else if line.extent.is_comment {
                checks::comment(layout, splitter, line).map_err(refuse)?;
                note(Oddity::Comment);
            } else if line.cells().all(|cell| cell.bytes.is_empty() && !cell.is_quoted) {
                // Quotes make a row: `""` is how pandas writes a missing value in a table of one column.
                note(Oddity::EmptyRow);
            } else {
                checks::width(layout, line).map_err(refuse)?;
                if checks::is_summary(layout, line).map_err(refuse)? {
                    note(Oddity::Summary);
                }
                if line.extent.breaks != 0 {
                    note(Oddity::BrokenCell);
                }
                if line.extent.end == line.extent.next {
                    note(Oddity::NoLineEnd);
                }
                collector.push(line, indices, layout.quotes_mean_text)?;
            }
            Ok(())
        })
    }
}
