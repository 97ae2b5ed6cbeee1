//! The MDF reader. An input is a mode, a block length, and a file.

use hadrix_raw_layout::mdf::{self, Compression, Damage, Events, Header, Reader, Record, WriteOptions};
use hadrix_raw_layout::{Bytes, Cause, OwnedBank, ReadError};
use twox_hash::XxHash64;

use crate::{banks, worded};

/// The file is taken as one record, and its sizes and the hash of an LZ4 block are corrected.
const FRAME: u8 = 1;
/// Wrong checksums are corrected.
const SEAL: u8 = 2;
/// The events are written and read again, with the compression that the higher bits choose.
const REWRITE: u8 = 4;

const COMPRESSIONS: [Compression; 5] =
    [Compression::None, Compression::Zlib, Compression::Xz, Compression::Lz4, Compression::Zstd];
const HEADER_LEN: usize = 48;

pub fn run(input: &[u8]) -> bool {
    let [mode, block_len, file @ ..] = input else { return false };
    let mut file = file.to_vec();
    if mode & FRAME != 0 {
        frame(&mut file);
    }
    if mode & SEAL != 0 {
        seal(&mut file);
    }
    let items: Vec<_> = Reader::new(&file[..]).collect();
    assert_covers(&items, file.len());
    let blocks = file.chunks(usize::from(*block_len).pow(2) / 32 + 1).map(|block| Ok(Bytes::copy_from_slice(block)));
    assert_eq!(format!("{items:?}"), format!("{:?}", Reader::from_blocks(blocks).collect::<Vec<_>>()));

    let mut accepted = true;
    let records: Vec<_> = items.into_iter().filter_map(|item| worded(item.inspect_err(|_| accepted = false))).collect();
    for (record, events) in records.iter().zip(mdf::unpack_all(records.clone())) {
        if record.checksum().is_some() {
            assert_eq!(format!("{events:?}"), format!("{:?}", record.clone().events()));
        }
        let Some(events) = worded(events) else {
            accepted = false;
            continue;
        };
        assert!(events.clone().map(|event| event.body_len()).sum::<usize>() <= record.plain_len());
        for event in events.clone() {
            assert!(event.banks().map(|bank| 8 + bank.payload.len()).sum::<usize>() <= event.body_len());
            worded(event.odin());
        }
        if mode & REWRITE != 0 {
            assert_survives(&events, COMPRESSIONS[usize::from(mode >> 3) % COMPRESSIONS.len()]);
        }
    }
    accepted
}

fn frame(record: &mut [u8]) {
    let len = record.len();
    let Some((header, body)) = record.split_at_mut_checked(HEADER_LEN) else { return };
    header[..12].copy_from_slice([(len as u32).to_le_bytes(); 3].as_flattened());
    let Some((head, stream)) = body.split_at_mut_checked(9).filter(|_| header[16] != 0) else { return };
    head[3..6].copy_from_slice(&stream.len().to_le_bytes()[..3]);
    if let Some((hash, block)) = stream.split_first_chunk_mut().filter(|_| head.starts_with(b"L4")) {
        *hash = XxHash64::oneshot(0, block).to_be_bytes();
    }
}

fn seal(file: &mut [u8]) {
    let records: Vec<_> = Reader::new(&*file).flatten().filter(|record| record.checksum().is_some()).collect();
    for error in mdf::unpack_all(records).into_iter().filter_map(Result::err) {
        if let Cause::Record(Damage::Checksum { computed, .. }) = error.cause() {
            file[error.offset() as usize + 12..][..4].copy_from_slice(&computed.to_le_bytes());
        }
    }
}

/// Every byte must be in one record or one error.
fn assert_covers(items: &[Result<Record, ReadError>], len: usize) {
    let mut at = 0;
    for item in items {
        let (offset, len) = match item {
            Ok(record) => (record.offset(), record.stored_len() as u64),
            Err(error) if error.is_damage() => (error.offset(), error.skipped()),
            Err(_) => (0, len as u64),
        };
        assert!(offset == at && len > 0, "{items:?}");
        at += len;
    }
    assert_eq!(at, len as u64);
}

fn assert_survives(events: &Events, compression: Compression) {
    let contents = |events: Events| -> Vec<(Option<i32>, Vec<OwnedBank>)> {
        events.map(|event| (event.crossing().map(|at| at.bx), event.banks().map(Into::into).collect())).collect()
    };
    let before = contents(events.clone());
    let file = write(&before, WriteOptions::new(compression));
    assert_eq!(contents(Reader::new(&file[..]).next().unwrap().unwrap().events().unwrap()), before);
}

/// A record of one event, or of a group if they have crossings.
fn write(events: &[(Option<i32>, Vec<OwnedBank>)], options: WriteOptions) -> Vec<u8> {
    let (mut out, header) = (Vec::new(), Header::default());
    let mut events = events.iter().map(|(bx, banks)| (*bx, banks.iter().map(OwnedBank::as_bank))).peekable();
    match events.next_if(|(bx, _)| bx.is_none()) {
        Some((_, banks)) => mdf::encode_record(&mut out, &header, banks, options),
        None => mdf::encode_group(&mut out, &header, events.map(|(bx, banks)| (bx.unwrap(), banks)), options),
    }
    .unwrap();
    out
}

/// `record` with a header of another version, and a checksum that is yet to be corrected.
fn with_version(record: &[u8], format: u8, header_len: usize) -> Vec<u8> {
    let mut out = [&record[..header_len], &record[HEADER_LEN..]].concat();
    let size = if format < 0x20 { out.len() - header_len } else { out.len() } as u32;
    out[..16].copy_from_slice([size, size, size, 1].map(u32::to_le_bytes).as_flattened());
    out[17] = format;
    out
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (index, compression) in (0..).zip(COMPRESSIONS) {
        let options = WriteOptions::new(compression).with_checksum(false);
        let single = write(&[(None, banks::event(1))], options);
        let group = write(&[-1, 0, 2].map(|bx| (Some(bx), banks::event(2))), options);
        let versions = [(0x01, 40), (0x17, 46), (0x20, 20), (0x37, 48), (0x40, 20)];
        let file = versions.map(|(format, len)| with_version(&single, format, len)).concat();
        seeds.push([&[FRAME | REWRITE | index << 3, 0][..], &single].concat());
        seeds.push([&[FRAME, 40][..], &group].concat());
        seeds.push([&[SEAL, 200][..], &file, &group].concat());
    }
    seeds
}
