//! Turns banks into records.

use std::io::{self, Write};

use super::checksum::checksum;
use super::event::{self, BANK_MAGIC};
use super::{Compression, Header, MAX_RECORD_LEN, header, tae};
use crate::bank::BANK_HEADER_LEN;
use crate::words::pad4;
use crate::{Bank, BankType};

/// How to store records. The default is plain, with a checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// How to store the body.
    pub compression: Compression,
    /// How hard to compress: from 1 to [`Compression::highest_level`], or else [`Compression::default_level`].
    pub level: Option<u8>,
    /// Whether to store a checksum. It takes a serial pass over the record, on writing and again on reading.
    pub checksum: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self::new(Compression::None)
    }
}

impl WriteOptions {
    /// This compression at its default level, with a checksum.
    pub const fn new(compression: Compression) -> Self {
        Self { compression, level: None, checksum: true }
    }

    /// The same, with this [`level`](Self::level).
    #[must_use]
    pub const fn with_level(self, level: Option<u8>) -> Self {
        Self { level, ..self }
    }

    /// The same, with or without a [`checksum`](Self::checksum).
    #[must_use]
    pub const fn with_checksum(self, checksum: bool) -> Self {
        Self { checksum, ..self }
    }
}

/// Why a record was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum WriteError {
    #[error("the {kind} bank of source {source_id:#06x} has {len} bytes, but at most {} fit", Bank::MAX_PAYLOAD)]
    BankTooLarge { kind: BankType, source_id: u16, len: usize },
    #[error("bank {bank} takes the record to {len} bytes, beyond the limit of {MAX_RECORD_LEN}")]
    RecordTooLarge { bank: usize, len: usize },
    #[error("bank {bank} is a DAQ status bank, which does not belong in a file; leave it out")]
    StatusBank { bank: usize },
    #[error("the first bank is a TAE header, which would make the record a time-alignment group")]
    TaeHeader,
    #[error("a TAE group has {count} crossings, but must have 1 to {}", tae::MAX_CROSSINGS)]
    CrossingCount { count: usize },
    #[error("crossing {bx} of a TAE group comes after {before}, but they must rise")]
    CrossingOrder { bx: i32, before: i32 },
    #[error("the compression level is {level}, but must be from 1 to {highest}")]
    Level { level: u8, highest: u8 },
    #[error("cannot write: {0}")]
    Io(io::Error),
}

/// Appends the record of one event to `out`; [`encode_group`] writes several as one. After an error `out` is as it was.
pub fn encode_record<'a>(
    out: &mut Vec<u8>,
    header: &Header,
    banks: impl IntoIterator<Item = Bank<'a>>,
    options: WriteOptions,
) -> Result<(), WriteError> {
    let mut banks = banks.into_iter().peekable();
    if banks.peek().is_some_and(|first| first.kind == BankType::TAE_HEADER) {
        return Err(WriteError::TaeHeader);
    }
    encode(out, header, options, |out, record_at| append_banks(out, record_at, banks))
}

/// Appends a time-alignment (TAE) group to `out`, as one record. After an error `out` is as it was.
///
/// Each crossing is its number, counted from the central one and rising, and its banks. `header` describes the
/// central one.
pub fn encode_group<'a>(
    out: &mut Vec<u8>,
    header: &Header,
    crossings: impl IntoIterator<Item = (i32, impl IntoIterator<Item = Bank<'a>>)>,
    options: WriteOptions,
) -> Result<(), WriteError> {
    let crossings: Vec<_> = crossings.into_iter().collect();
    if !(1..=tae::MAX_CROSSINGS).contains(&crossings.len()) {
        return Err(WriteError::CrossingCount { count: crossings.len() });
    }
    if let Some(&[(before, _), (bx, _)]) = crossings.array_windows().find(|[a, b]| a.0 >= b.0) {
        return Err(WriteError::CrossingOrder { bx, before });
    }
    encode(out, header, options, |out, record_at| {
        let blank = vec![0; crossings.len() * tae::ENTRY_LEN];
        append_banks(out, record_at, [Bank { kind: BankType::TAE_HEADER, version: 0, source_id: 0, payload: &blank }])?;
        let banks_at = out.len();
        for ((bx, banks), entry_at) in crossings.into_iter().zip((banks_at - blank.len()..).step_by(tae::ENTRY_LEN)) {
            let at = out.len();
            append_banks(out, record_at, banks)?;
            let entry = [bx, (at - banks_at) as i32, (out.len() - at) as i32].map(i32::to_le_bytes);
            out[entry_at..][..tae::ENTRY_LEN].copy_from_slice(entry.as_flattened());
        }
        Ok(())
    })
}

/// Appends a record whose plain body comes from `append_body`, which is told where the record starts.
fn encode(
    out: &mut Vec<u8>,
    header: &Header,
    options: WriteOptions,
    append_body: impl FnOnce(&mut Vec<u8>, usize) -> Result<(), WriteError>,
) -> Result<(), WriteError> {
    let level = options.level.unwrap_or(options.compression.default_level());
    let highest = options.compression.highest_level();
    if !(1..=highest).contains(&level) {
        return Err(WriteError::Level { level, highest });
    }
    let start = out.len();
    let body_at = start + header::LEN;
    out.resize(body_at, 0);
    append_body(out, start).inspect_err(|_| out.truncate(start))?;

    let mut compression = 0;
    if let Some((block, announcement)) = options.compression.shrink(&out[body_at..], level) {
        out.truncate(body_at);
        out.extend_from_slice(&block);
        compression = announcement;
    }

    let record = &mut out[start..];
    let size = record.len() as u32;
    record[..header::LEN].copy_from_slice(&header.encode(size, compression));
    if options.checksum {
        let sum = checksum(&record[header::CHECKED_FROM..]);
        record[header::CHECKSUM_AT..][..4].copy_from_slice(&sum.to_le_bytes());
    }
    Ok(())
}

fn append_banks<'a>(
    out: &mut Vec<u8>,
    record_at: usize,
    banks: impl IntoIterator<Item = Bank<'a>>,
) -> Result<(), WriteError> {
    for (index, bank) in banks.into_iter().enumerate() {
        let Bank { kind, version, source_id, payload } = bank;
        let Ok(length) = u16::try_from(BANK_HEADER_LEN + payload.len()) else {
            return Err(WriteError::BankTooLarge { kind, source_id, len: payload.len() });
        };
        if event::is_status(&bank) {
            return Err(WriteError::StatusBank { bank: index });
        }
        let end = out.len() + pad4(length.into());
        if end - record_at > MAX_RECORD_LEN {
            return Err(WriteError::RecordTooLarge { bank: index, len: end - record_at });
        }
        let head = [BANK_MAGIC.to_le_bytes(), length.to_le_bytes(), [kind.0, version], source_id.to_le_bytes()];
        out.extend_from_slice(head.as_flattened());
        out.extend_from_slice(payload);
        out.resize(end, 0);
    }
    Ok(())
}

/// Writes records to a stream, each with one call of `write_all`.
#[derive(Debug)]
pub struct Writer<W> {
    output: W,
    options: WriteOptions,
    record: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Starts writing at the current position of `output`. An MDF file needs no preamble.
    pub fn new(output: W, options: WriteOptions) -> Self {
        Self { output, options, record: Vec::new() }
    }

    /// Writes one event.
    pub fn write<'a>(&mut self, header: &Header, banks: impl IntoIterator<Item = Bank<'a>>) -> Result<(), WriteError> {
        self.record.clear();
        encode_record(&mut self.record, header, banks, self.options)?;
        self.output.write_all(&self.record).map_err(WriteError::Io)
    }

    /// Flushes the stream and gives it back.
    pub fn finish(mut self) -> Result<W, WriteError> {
        self.output.flush().map_err(WriteError::Io)?;
        Ok(self.output)
    }
}
