//! Cuts a stream into packets, and finds its way back after damage.

use std::io::Read;
use std::iter::FusedIterator;

use super::framing::{self, HEAD_LEN, Prefix};
use super::window::Window;
use super::{Damage, Record};
use crate::{Cause, Format, ReadError};

/// How far to look for a first packet before concluding that the input is not a MEP file.
const FIRST_PACKET_WITHIN: usize = 4 << 20;
/// How much of a damaged stretch is searched at a time.
const SEARCH_STEP: usize = 64 << 10;

/// Yields the packets of a MEP stream. It buffers, so give it a bare file.
///
/// Each damaged stretch gives one error for which [`ReadError::is_damage`] holds, and reading goes on at the next sound
/// packet. Any other error is the last item.
///
/// A packet is yielded once the start of the next, or the end of the input, has been seen. That is how a packet that
/// was cut off and then appended to is told from a whole one.
pub struct Reader<R> {
    window: Window<R>,
}

/// The window from some way in.
struct Ahead<'a, R> {
    window: &'a mut Window<R>,
    at: usize,
    /// The most that has been asked for.
    seen: usize,
}

impl<R: Read> Prefix for Ahead<'_, R> {
    fn prefix(&mut self, len: usize) -> &[u8] {
        self.seen = self.seen.max(len);
        self.window.peek(self.at + len).get(self.at..).unwrap_or_default()
    }
}

/// Why no packet starts at some place.
struct Refusal {
    damage: Damage,
    /// How far on the next one can start at the earliest.
    next_from: usize,
}

impl<R: Read> Reader<R> {
    /// Starts at the current position of `input`, which counts as offset 0.
    pub fn new(input: R) -> Self {
        Self::starting_at(input, 0)
    }

    /// Starts at the current position of `input`, which is `offset` bytes into its file.
    #[doc(hidden)]
    pub fn starting_at(input: R, offset: u64) -> Self {
        Self { window: Window::new(input, offset) }
    }

    fn ahead(&mut self, at: usize) -> Ahead<'_, R> {
        Ahead { window: &mut self.window, at, seen: 0 }
    }

    /// The first place in `from..to` where a packet starts.
    fn find_start(&mut self, mut from: usize, to: usize) -> Option<usize> {
        while from < to {
            let until = to.min(from + SEARCH_STEP);
            // One byte more, for a magic number that starts at the last place.
            let bytes = self.window.peek(until + 1).get(from..)?;
            let candidate = framing::candidates(bytes).next().map(|at| from + at);
            match candidate {
                Some(at) if framing::is_start(&mut self.ahead(at)) => return Some(at),
                Some(at) => from = at + 1,
                None => from = until,
            }
        }
        None
    }

    /// The length of the packet that starts here, if it is whole and sound.
    fn frame(&mut self) -> Result<usize, Refusal> {
        let mut here = self.ahead(0);
        let (checked, seen) = (framing::check(&mut here), here.seen);
        let (size, damage) = match checked {
            Ok(framing) => {
                let next = self.ahead(framing.size).prefix(HEAD_LEN).to_vec();
                if next.is_empty() || framing::packet_len(&next).is_some() {
                    return Ok(framing.size);
                }
                (framing.size, None)
            }
            Err(damage @ Damage::TooLong { end, .. }) => {
                // The last MFP may not have been read, and then its end is only a claim.
                let next_from = self.find_start(1, end.min(seen)).unwrap_or(end.min(seen));
                return Err(Refusal { damage, next_from });
            }
            Err(damage) => match framing::header(self.window.peek(HEAD_LEN)) {
                Ok((_, size)) if framing::is_start(&mut self.ahead(0)) => (size, Some(damage)),
                _ => return Err(Refusal { damage, next_from: 1 }),
            },
        };
        // If the next packet starts inside this one, then this one is short, whatever else seemed wrong with it.
        match (self.find_start(1, seen), damage) {
            (Some(present), _) => Err(Refusal { damage: Damage::CutOff { present, size }, next_from: present }),
            (None, Some(damage)) => Err(Refusal { damage, next_from: seen }),
            (None, None) => Ok(size),
        }
    }

    /// Moves on by at least `from` bytes to the start of a packet, and returns false if the input ends first.
    fn skip_to_start(&mut self, from: usize) -> bool {
        let mut skip = self.window.peek(from).len();
        loop {
            self.window.consume(skip);
            if let Some(at) = self.find_start(0, SEARCH_STEP) {
                self.window.consume(at);
                return true;
            }
            skip = self.window.peek(SEARCH_STEP).len();
            if skip == 0 {
                return false;
            }
        }
    }

    /// Whether the input's bad beginning is more than a damaged packet.
    fn is_foreign(&mut self) -> bool {
        Format::of(self.window.peek(Format::PEEK)) != Format::Mep && self.find_start(1, FIRST_PACKET_WITHIN).is_none()
    }

    fn recover(&mut self, offset: u64, Refusal { damage, mut next_from }: Refusal) -> Option<ReadError> {
        if offset == 0 && self.is_foreign() {
            return self.window.progress.finish(offset, Some(Cause::NotMep));
        }
        while self.skip_to_start(next_from) {
            match self.frame() {
                Ok(_) => return Some(self.window.progress.error(offset, damage.into())),
                Err(refusal) => next_from = refusal.next_from,
            }
        }
        self.window.progress.finish(offset, Some(damage.into()))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.window.progress.next_offset()?;
        if self.window.peek(1).is_empty() {
            return self.window.progress.finish(offset, None).map(Err);
        }
        match self.frame() {
            Ok(size) => Some(Ok(Record::new(offset, self.window.take(size)))),
            Err(refusal) => self.recover(offset, refusal).map(Err),
        }
    }
}

impl<R: Read> FusedIterator for Reader<R> {}
