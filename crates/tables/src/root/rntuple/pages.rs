//! Decodes the values of one page.

use std::hash::Hasher;

use twox_hash::XxHash3_64;

use super::envelopes::{Page, Stream, matches};
use crate::Type;
use crate::root::blob::Blob;
use crate::root::cursor::Cursor;
use crate::storage::{Fault, Storage};
use crate::words::{Words, widen_half};

const BIT: u16 = 0x00;
const HALVES: [u16; 2] = [0x0B, 0x17];
/// These store the first byte of every value, then the second, and so on.
const SPLIT: std::ops::RangeInclusive<u16> = 0x11..=0x1B;
const TRUNCATED: u16 = 0x1C;
const QUANTISED: u16 = 0x1D;

pub(super) fn is_index(stream: &Stream) -> bool {
    matches!(stream.code, 0x0E | 0x0F | 0x1A | 0x1B) && type_of(stream).is_some()
}

/// The type of the words that a page gives, if it can be read.
pub(super) fn type_of(stream: &Stream) -> Option<Type> {
    let kind = match stream.code {
        BIT => return (stream.bits == 1).then_some(Type::Boolean),
        0x0B | 0x17 => return (stream.bits == 16).then_some(Type::F32),
        TRUNCATED | QUANTISED => return (1..=32).contains(&stream.bits).then_some(Type::F32),
        0x01 | 0x04 => Type::U8,
        0x02 | 0x03 => Type::I8,
        0x05 | 0x11 => Type::I16,
        0x06 | 0x12 => Type::U16,
        0x07 | 0x13 => Type::I32,
        0x08 | 0x14 | 0x0E | 0x1A => Type::U32,
        0x09 | 0x15 => Type::I64,
        0x0A | 0x16 | 0x0F | 0x1B => Type::U64,
        0x0C | 0x18 => Type::F32,
        0x0D | 0x19 => Type::F64,
        _ => return None,
    };
    (usize::from(stream.bits) == 8 * kind.size()).then_some(kind)
}

/// Adds the bytes of a split page of `count` values that follow the `done` before them.
fn unsplit(words: &mut Vec<u64>, count: usize, done: &mut usize, mut part: &[u8]) {
    while !part.is_empty() {
        let (plane, first, bytes);
        (plane, first) = (*done / count, *done % count);
        (bytes, part) = part.split_at(part.len().min(count - first));
        match plane {
            0 => words.extend(bytes.iter().map(|&byte| u64::from(byte))),
            _ => words[first..].iter_mut().zip(bytes).for_each(|(word, &byte)| *word |= u64::from(byte) << (8 * plane)),
        }
        *done += bytes.len();
    }
}

fn unpack(bytes: &[u8], bits: usize, count: usize) -> Vec<u64> {
    let value = |first: usize| {
        let word =
            bytes[first / 8..(first + bits).div_ceil(8)].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        word >> (first % 8) & ((1 << bits) - 1)
    };
    (0..count).map(|nth| value(nth * bits)).collect()
}

pub(super) fn decode(storage: &Storage, stream: &Stream, page: &Page) -> Result<Vec<u64>, Fault> {
    let (count, bits, code) = (page.count as usize, usize::from(stream.bits), stream.code);
    let blob = Blob { at: page.at, stored_len: page.stored_len, plain_len: (count * bits).div_ceil(8) as u64 };
    let is_packed = matches!(code, BIT | TRUNCATED | QUANTISED);
    let (mut words, mut packed, mut done, mut hash) = (Words::new(bits / 8, false), Vec::new(), 0, XxHash3_64::new());
    blob.parts(storage, |stored, plain| {
        hash.write(if page.has_checksum { stored } else { &[] });
        match is_packed {
            true => packed.extend_from_slice(plain),
            false if SPLIT.contains(&code) => unsplit(&mut words.all, count, &mut done, plain),
            false => words.extend(plain),
        }
    })?;
    let stored_sum = || Cursor::new(&storage.read(page.at.saturating_add(page.stored_len), 8)?).le64();
    if page.has_checksum && !matches(hash.finish(), stored_sum()?) {
        return Err(format!("it is damaged: the checksum of the page at byte {} does not match", page.at));
    }

    let mut words = if is_packed { unpack(&packed, bits, count) } else { words.all };
    let mut change = |change: &mut dyn FnMut(u64) -> u64| words.iter_mut().for_each(|word| *word = change(*word));
    let ([low, high], mut sum) = (stream.range, 0_u64);
    match code {
        TRUNCATED => change(&mut |word| word << (32 - bits)),
        QUANTISED => {
            let step = (high - low) / ((1_u64 << bits) - 1) as f64;
            change(&mut |word| ((word as f64 * step + low) as f32).to_bits().into());
        }
        _ if HALVES.contains(&code) => change(&mut widen_half),
        _ if !SPLIT.contains(&code) => {}
        _ if is_index(stream) => change(&mut |step| {
            sum = sum.wrapping_add(step);
            sum
        }),
        _ if type_of(stream).is_some_and(Type::is_signed) => {
            change(&mut |zigzag| zigzag >> 1 ^ (zigzag & 1).wrapping_neg())
        }
        _ => {}
    }
    Ok(words)
}
