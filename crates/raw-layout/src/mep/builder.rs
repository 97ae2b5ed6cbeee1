//! Collects events into one packet.

use std::io::{self, Write};

use super::{framing, mfp};
use crate::source::system;
use crate::words::pad4;
use crate::{Bank, BankType, Odin};

/// Fragments are padded to 4 bytes, where both readings of where the first one starts agree.
const FRAGMENT_ALIGNMENT_BITS: u8 = 2;
/// MFPs, and the packet's end, are aligned to 8 bytes.
const MFP_ALIGNMENT_BITS: u8 = 3;
const MAX_PACKET_LEN: usize = 4 * u32::MAX as usize;

/// Why no packet can hold an event.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum BuildError {
    #[error("the {kind} bank of source {source_id:#06x} has {len} bytes, but a MEP's fragment holds at most 65535")]
    FragmentTooLarge { kind: BankType, source_id: u16, len: usize },
    #[error("source {source_id:#06x} has two banks, {first} and {second}, but a MEP holds one for each source")]
    SourceRepeats { source_id: u16, first: BankType, second: BankType },
    #[error("the event has {0} banks in ODIN's system, with source IDs below 0x0800, but a MEP needs exactly one")]
    OdinSources(usize),
}

/// One source's MFP in the making.
#[derive(Debug)]
struct Column {
    source_id: u16,
    version: u8,
    types: Vec<u8>,
    sizes: Vec<u8>,
    fragments: Vec<u8>,
}

/// Collects events that have the same sources and versions, and writes them as one packet.
///
/// The packet's event ID is ODIN's number of its first event, or 0 if that cannot be decoded.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Builder {
    columns: Vec<Column>,
    count: usize,
    first_event: u64,
}

impl Builder {
    /// The most events that a packet can hold.
    pub const MAX_EVENTS: usize = u16::MAX as usize;

    /// A builder with no events.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of events collected.
    pub fn event_count(&self) -> usize {
        self.count
    }

    /// Adds an event, whose banks may come in any order, and returns true.
    ///
    /// It returns false instead if the event must start the next packet: its sources or versions are not those of
    /// the events before it, the format has no more room, or the packet would be longer than `most_bytes`. An empty
    /// builder never returns false. Unless the result is true, the builder is as it was.
    pub fn push<'a>(
        &mut self,
        banks: impl IntoIterator<Item = Bank<'a>>,
        most_bytes: usize,
    ) -> Result<bool, BuildError> {
        let banks = sorted(banks)?;
        let keys = self.columns.iter().map(|column| (column.source_id, column.version));
        let same_sources = keys.eq(banks.iter().map(|bank| (bank.source_id, bank.version)));
        if self.count == 0 {
            if !same_sources {
                self.columns = banks.iter().map(Column::new).collect();
            }
            self.first_event = Odin::decode(banks[0]).map_or(0, |odin| odin.event.min(mfp::END_OF_RUN - 1));
        } else if !same_sources || !self.has_room(&banks, most_bytes) {
            return Ok(false);
        }
        self.columns.iter_mut().zip(&banks).for_each(|(column, bank)| column.push(bank));
        self.count += 1;
        Ok(true)
    }

    /// Writes the packet, if there are any events, and empties the builder.
    pub fn write_to(&mut self, output: &mut impl Write) -> io::Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        let mut head = self.table();
        let mut written = 0;
        for column in &self.columns {
            head.resize(mfp::padded(written + head.len(), MFP_ALIGNMENT_BITS) - written, 0);
            column.append_head(self.count, self.first_event, &mut head);
            output.write_all(&head)?;
            output.write_all(&column.fragments)?;
            written += head.len() + column.fragments.len();
            head.clear();
        }
        head.resize(mfp::padded(written, MFP_ALIGNMENT_BITS) - written, 0);
        output.write_all(&head)?;
        self.columns.iter_mut().for_each(Column::clear);
        self.count = 0;
        Ok(())
    }

    fn has_room(&self, banks: &[Bank<'_>], most_bytes: usize) -> bool {
        let arrays = mfp::arrays_end(self.count + 1);
        let mfp_len = |(column, bank): (&Column, &Bank<'_>)| arrays + column.fragments.len() + pad4(bank.payload.len());
        let mfp_lens = self.columns.iter().zip(banks).map(mfp_len);
        self.count < Self::MAX_EVENTS
            && mfp_lens.clone().all(|len| u32::try_from(len).is_ok())
            && mfp_lens.fold(self.first_mfp_at(), after_mfp) <= most_bytes.min(MAX_PACKET_LEN)
    }

    fn first_mfp_at(&self) -> usize {
        mfp::padded(framing::table_end(self.columns.len()), MFP_ALIGNMENT_BITS)
    }

    /// The packet's header, source IDs and offsets.
    fn table(&self) -> Vec<u8> {
        let in_words = |bytes: usize| ((bytes / 4) as u32).to_le_bytes();
        let mut table = [framing::MAGIC, self.columns.len() as u16, 0, 0].map(u16::to_le_bytes).concat();
        table.extend(self.columns.iter().flat_map(|column| column.source_id.to_le_bytes()));
        table.resize(framing::offsets_at(self.columns.len()), 0);
        let mut at = self.first_mfp_at();
        for column in &self.columns {
            table.extend(in_words(at));
            at = after_mfp(at, column.mfp_len(self.count));
        }
        table[4..framing::HEADER_LEN].copy_from_slice(&in_words(at));
        table
    }
}

/// Where the next MFP starts after one of `len` bytes at `at`.
fn after_mfp(at: usize, len: usize) -> usize {
    mfp::padded(at + len, MFP_ALIGNMENT_BITS)
}

/// The banks by source ID, if a packet can hold them. With one bank in ODIN's system there are fewer than 65,535.
fn sorted<'a>(banks: impl IntoIterator<Item = Bank<'a>>) -> Result<Vec<Bank<'a>>, BuildError> {
    let mut banks: Vec<Bank<'a>> = banks.into_iter().collect();
    banks.sort_by_key(|bank| bank.source_id);
    if let Some(&Bank { kind, source_id, payload, .. }) = banks.iter().find(|bank| bank.payload.len() > 0xFFFF) {
        return Err(BuildError::FragmentTooLarge { kind, source_id, len: payload.len() });
    }
    if let Some([first, second]) = banks.array_windows().find(|[a, b]| a.source_id == b.source_id) {
        return Err(BuildError::SourceRepeats { source_id: first.source_id, first: first.kind, second: second.kind });
    }
    match banks.partition_point(|bank| system(bank.source_id) == 0) {
        1 => Ok(banks),
        count => Err(BuildError::OdinSources(count)),
    }
}

impl Column {
    fn new(&Bank { source_id, version, .. }: &Bank<'_>) -> Self {
        Self { source_id, version, types: Vec::new(), sizes: Vec::new(), fragments: Vec::new() }
    }

    fn push(&mut self, bank: &Bank<'_>) {
        self.types.push(bank.kind.0);
        self.sizes.extend((bank.payload.len() as u16).to_le_bytes());
        self.fragments.extend_from_slice(bank.payload);
        self.fragments.resize(pad4(self.fragments.len()), 0);
    }

    fn mfp_len(&self, count: usize) -> usize {
        mfp::arrays_end(count) + self.fragments.len()
    }

    /// Appends all of the MFP but its fragments.
    fn append_head(&self, count: usize, first_event: u64, out: &mut Vec<u8>) {
        let (start, size, alignment_bits) = (out.len(), self.mfp_len(count), FRAGMENT_ALIGNMENT_BITS);
        let (source_id, version) = (self.source_id, self.version);
        mfp::Header { magic: mfp::MAGIC, count, size, first_event, source_id, alignment_bits, version }.encode(out);
        out.extend_from_slice(&self.types);
        out.resize(start + mfp::sizes_at(count), 0);
        out.extend_from_slice(&self.sizes);
        out.resize(start + mfp::arrays_end(count), 0);
    }

    /// Keeps room for about as much again, so that memory follows the last packet and not the largest.
    fn clear(&mut self) {
        self.fragments.shrink_to(2 * self.fragments.len());
        [&mut self.types, &mut self.sizes, &mut self.fragments].into_iter().for_each(Vec::clear);
    }
}
