//! Cuts an input into pieces of work.

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::any::{self, Part};
use crate::{ReadError, mdf, mep};

/// About how many bytes of plain events a thread takes at a time.
const PIECE_LEN: usize = 2 << 20;
/// What an event costs beyond its banks, so that empty ones fill a piece too.
const EVENT_OVERHEAD: usize = 256;
/// What a fragment costs beyond what a packet stores of it.
const FRAGMENT_OVERHEAD: usize = 20;

/// What a piece of work is made of.
pub(super) enum Item {
    Record(mdf::Record),
    Slice(mep::Slice),
    EndOfRun,
    Failure(ReadError),
}

pub(super) struct Pieces<'a, R> {
    reader: Option<any::Reader<R>>,
    /// What is left of the last packet, and about how many bytes each of its events needs.
    packet: Option<(Box<dyn Iterator<Item = mep::Slice>>, usize)>,
    stop: &'a AtomicBool,
}

impl<'a, R: Read> Pieces<'a, R> {
    pub fn new(input: R, stop: &'a AtomicBool) -> Self {
        Self { reader: Some(any::Reader::new(input)), packet: None, stop }
    }

    /// Up to one piece for each thread, and fewer if they are large. None once the input has ended.
    pub fn next_round(&mut self, threads: usize) -> Vec<Vec<Item>> {
        let (mut round, mut total) = (Vec::new(), 0);
        while round.len() < threads && total < threads * PIECE_LEN {
            let (mut piece, start) = (Vec::new(), total);
            while total - start < PIECE_LEN
                && let Some((item, len)) = self.next_item()
            {
                piece.push(item);
                total += len;
            }
            if piece.is_empty() {
                break;
            }
            round.push(piece);
        }
        round
    }

    /// The next item, and about how many bytes it needs.
    fn next_item(&mut self) -> Option<(Item, usize)> {
        loop {
            if self.is_stopped() {
                return None;
            }
            if let Some((slices, event_len)) = &mut self.packet
                && let Some(slice) = slices.next()
            {
                let len = slice.range().len() * *event_len;
                return Some((Item::Slice(slice), len));
            }
            self.packet = None;
            match self.reader.as_mut()?.next() {
                Some(Ok(Part::Record(record))) => {
                    let len = record.plain_len().max(record.stored_len()) + EVENT_OVERHEAD;
                    return Some((Item::Record(record), len));
                }
                Some(Ok(Part::Packet(packet))) if packet.is_end_of_run() => {
                    return Some((Item::EndOfRun, EVENT_OVERHEAD));
                }
                Some(Ok(Part::Packet(packet))) => {
                    let stored = packet.bytes().len() / packet.event_count().max(1);
                    let event_len = stored + FRAGMENT_OVERHEAD * packet.sources().len() + EVENT_OVERHEAD;
                    self.packet = Some((Box::new(packet.slices(PIECE_LEN.div_ceil(event_len))), event_len));
                }
                // The signal that stops us may have cut the input short as well.
                Some(Err(error)) => return (!self.is_stopped()).then_some((Item::Failure(error), EVENT_OVERHEAD)),
                None => self.reader = None,
            }
        }
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
