//! Runs a conversion, and writes its results in order.

use std::io::{self, Read, Write};
use std::{panic, thread};

use super::pieces::Pieces;
use super::work::{Done, Ready};
use super::{Error, Options, Summary, Target, fitting};
use crate::mep;

/// Writes the events of any number of inputs to one output, in memory that does not grow with their length.
///
/// After an error the output is incomplete, and should be thrown away.
pub struct Converter<W> {
    options: Options,
    output: Output<W>,
}

struct Output<W> {
    sink: Sink<Counted<W>>,
    summary: Summary,
}

enum Sink<W> {
    Mdf(W),
    Mep(mep::Writer<W>),
}

impl<W: Write> Converter<W> {
    /// Starts writing at the current position of `output`, which should be buffered.
    pub fn new(output: W, options: Options) -> Self {
        let output = Counted { output, bytes: 0 };
        let sink = match options.target {
            Target::Mdf(_) => Sink::Mdf(output),
            Target::Mep(write) => Sink::Mep(mep::Writer::new(output, write)),
        };
        Self { options, output: Output { sink, summary: Summary::default() } }
    }

    /// Converts all of `input`, which is MDF or MEP, and tells `skipped` of each part that damage makes it skip.
    pub fn add(&mut self, input: impl Read, mut skipped: impl FnMut(&Error)) -> Result<(), Error> {
        let (options, output) = (&self.options, &mut self.output);
        let (mut pieces, threads) = (Pieces::new(input, &options.stop), options.threads.max(1));
        let (mut round, mut done) = (pieces.next_round(threads), Vec::new());
        // While the threads work on one round, this one writes the last and reads the next.
        while !round.is_empty() || !done.is_empty() {
            (round, done) = thread::scope(|scope| {
                let start = |piece| thread::Builder::new().spawn_scoped(scope, move || Done::of(piece, options));
                let workers = round.into_iter().map(start).collect::<io::Result<Vec<_>>>().map_err(Error::Thread)?;
                done.into_iter().try_for_each(|done| output.write(done, options.strict, &mut skipped))?;
                let next = pieces.next_round(threads);
                let results = workers.into_iter().map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it)));
                Ok::<_, Error>((next, results.collect()))
            })?;
        }
        Ok(())
    }

    /// Writes what is left, flushes the output and gives it back.
    pub fn finish(self) -> Result<(W, Summary), Error> {
        let Output { sink, summary } = self.output;
        let (packets, flushed) = match sink {
            Sink::Mdf(mut output) => (0, output.flush().map(|()| output)),
            Sink::Mep(writer) => (writer.packet_count(), writer.finish()),
        };
        let Counted { output, bytes } = flushed.map_err(Error::Write)?;
        Ok((output, Summary { packets, bytes, ..summary }))
    }
}

impl<W: Write> Output<W> {
    fn write(&mut self, done: Done, strict: bool, skipped: &mut impl FnMut(&Error)) -> Result<(), Error> {
        for result in done.results {
            match (result, &mut self.sink) {
                (Ok(Ready::Record(record)), Sink::Mdf(output)) => output.write_all(&record).map_err(Error::Write)?,
                (Ok(Ready::Event(event, fits)), Sink::Mep(writer)) => {
                    writer.write(fitting::fitted(event.banks(), &fits)).map_err(|error| match error {
                        mep::WriteError::Event(cause) => Error::Packet { place: event.place(), cause },
                        mep::WriteError::Io(cause) => Error::Write(cause),
                    })?;
                }
                (Ok(_), _) => unreachable!("the work and the sink have the same target"),
                (Err(error), _) if error.is_damage() && !strict => {
                    self.summary.skipped += 1;
                    skipped(&error);
                }
                (Err(error), _) => return Err(error),
            }
        }
        self.summary.add(done.summary);
        Ok(())
    }
}

struct Counted<W> {
    output: W,
    bytes: u64,
}

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write(bytes).inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
