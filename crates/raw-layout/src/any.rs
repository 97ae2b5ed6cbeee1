//! Reads a raw-data file of either [`Format`], which is known by its contents.
//!
//! [`Reader::events`] gives the events one by one. The [`Reader`] itself gives the [`Part`]s that hold them, for a
//! caller that unpacks on other threads or wants to see the packets.
//!
//! ```
//! use hadrix_raw_layout::{Odin, any, mep};
//!
//! let mut writer = mep::Writer::new(Vec::new(), mep::WriteOptions::default());
//! writer.write([Odin { event: 42, ..Odin::default() }.encode(7)?.as_bank()])?;
//! let file = writer.finish()?;
//!
//! let mut numbers = Vec::new();
//! for event in any::Reader::new(&file[..]).events() {
//!     match event {
//!         Ok(event) => numbers.push(event.odin()?.event),
//!         Err(error) if error.is_damage() => eprintln!("warning: {error}"),
//!         Err(error) => return Err(error.into()),
//!     }
//! }
//! assert_eq!(numbers, [42]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;
use std::io::{self, Cursor, Read};

use crate::{Bank, Format, Odin, OdinError, ReadError, mdf, mep};

/// What a file is made of.
#[derive(Clone, Debug)]
pub enum Part {
    /// A record of an MDF file, which is yet to be unpacked.
    Record(mdf::Record),
    /// A packet of a MEP file.
    Packet(mep::Packet),
}

impl Part {
    fn events(self) -> Result<impl Iterator<Item = Event>, ReadError> {
        Ok(match self {
            Self::Record(record) => Either::Mdf(record.events()?.map(Event::Mdf)),
            Self::Packet(packet) => Either::Mep(packet.events().map(Event::Mep)),
        })
    }
}

/// An [`mdf::Reader`] or a [`mep::Reader`], with their way of going on after damage.
pub struct Reader<R>(Either<mdf::Reader<Replay<R>>, mep::Reader<Replay<R>>>);

impl<R: Read> Reader<R> {
    /// Reads as much of `input` as it takes to tell the format. If that fails, iterating reports it.
    pub fn new(mut input: R) -> Self {
        let mut start = Vec::new();
        let failure = (&mut input).take(Format::PEEK as u64).read_to_end(&mut start).err();
        let format = Format::of(&start);
        let input = Replay { start: Cursor::new(start), failure, input };
        Self(match format {
            Format::Mdf => Either::Mdf(mdf::Reader::new(input)),
            Format::Mep => Either::Mep(mep::Reader::new(input)),
        })
    }

    /// The format that the input is read as.
    pub fn format(&self) -> Format {
        match self.0 {
            Either::Mdf(_) => Format::Mdf,
            Either::Mep(_) => Format::Mep,
        }
    }

    /// The events in file order, with one error in the place of each record, packet or stretch that cannot be read.
    ///
    /// Each crossing of a time-alignment group is an event. Stop at an error unless [`ReadError::is_damage`] holds.
    pub fn events(self) -> impl Iterator<Item = Result<Event, ReadError>> {
        self.flat_map(|part| {
            let (events, error) = match part.and_then(Part::events) {
                Ok(events) => (Some(events), None),
                Err(error) => (None, Some(error)),
            };
            events.into_iter().flatten().map(Ok).chain(error.map(Err))
        })
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Part, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match &mut self.0 {
            Either::Mdf(reader) => reader.next()?.map(Part::Record),
            Either::Mep(reader) => reader.next()?.and_then(mep::Record::unpack).map(Part::Packet),
        })
    }
}

/// An input with its first bytes put back in front, since a pipe cannot be read twice.
struct Replay<R> {
    start: Cursor<Vec<u8>>,
    failure: Option<io::Error>,
    input: R,
}

impl<R: Read> Read for Replay<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.start.read(buffer)? {
            0 => self.failure.take().map_or_else(|| self.input.read(buffer), Err),
            count => Ok(count),
        }
    }
}

/// An event of either format.
#[derive(Clone, Debug)]
pub enum Event {
    /// From an MDF file.
    Mdf(mdf::Event),
    /// From a MEP file.
    Mep(mep::Event),
}

impl Event {
    /// Where the event is in its file.
    pub fn place(&self) -> Place {
        match self {
            Self::Mdf(event) => Place { offset: event.offset(), index: None, crossing: event.crossing() },
            Self::Mep(event) => Place { offset: event.packet().offset(), index: Some(event.index()), crossing: None },
        }
    }

    /// How many bytes its banks take as the plain body of an MDF record.
    pub fn body_len(&self) -> usize {
        match self {
            Self::Mdf(event) => event.body_len(),
            Self::Mep(event) => event.body_len(),
        }
    }

    /// The banks in file order.
    pub fn banks(&self) -> impl Iterator<Item = Bank<'_>> + Clone {
        match self {
            Self::Mdf(event) => Either::Mdf(event.banks()),
            Self::Mep(event) => Either::Mep(event.banks()),
        }
    }

    /// Decodes the event's ODIN bank. It is an error to have none, or several.
    pub fn odin(&self) -> Result<Odin, OdinError> {
        match self {
            Self::Mdf(event) => event.odin(),
            Self::Mep(event) => event.odin(),
        }
    }
}

/// Where an event is in its file. It displays as the start of a message does: `record at byte 96`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Where its record or packet starts.
    pub offset: u64,
    /// Its place in the packet, from 0, if it is in one.
    pub index: Option<usize>,
    /// Its place in a time-alignment (TAE) group, if it is in one.
    pub crossing: Option<mdf::Crossing>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.index, self.crossing) {
            (Some(index), _) => write!(f, "MEP at byte {}, event at index {index}", self.offset),
            (None, Some(crossing)) => write!(f, "record at byte {}, crossing {}", self.offset, crossing.bx),
            (None, None) => write!(f, "record at byte {}", self.offset),
        }
    }
}

#[derive(Clone)]
enum Either<A, B> {
    Mdf(A),
    Mep(B),
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Either<A, B> {
    type Item = A::Item;

    #[inline]
    fn next(&mut self) -> Option<A::Item> {
        match self {
            Self::Mdf(items) => items.next(),
            Self::Mep(items) => items.next(),
        }
    }
}
