//! The streams inside a compressed block. A failure to expand one is a phrase that says what is wrong with it.

use std::io::{Read, Write};

use lzma_rust2::{CheckType, DICT_SIZE_MIN, XzOptions, XzReader, XzWriter};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use twox_hash::XxHash64;
use zlib_rs::{Deflate, DeflateFlush, Inflate, InflateFlush, Status};

use super::block_count;

/// The largest xz dictionary or zstd window: what the highest levels of those programs ask for. Memory is taken only
/// as the output grows.
const MAX_HISTORY: u32 = 128 << 20;
const ZLIB_WINDOW_BITS: u8 = 15;
const TOO_LONG: &str = "it holds more";

/// `None` if the stream would be longer than the body.
pub(super) fn shrink_zlib(body: &[u8], level: u8) -> Option<Vec<u8>> {
    let (mut stream, mut out) = (Deflate::new(level.min(9).into(), true, ZLIB_WINDOW_BITS), vec![0; body.len()]);
    let status = stream.compress(body, &mut out, DeflateFlush::Finish).ok()?;
    out.truncate(stream.total_out() as usize);
    (status == Status::StreamEnd).then_some(out)
}

pub(super) fn expand_zlib(input: &[u8], plain_len: usize) -> Result<Vec<u8>, String> {
    let (mut stream, mut plain) = (Inflate::new(true, ZLIB_WINDOW_BITS), Vec::new());
    let (mut read, mut len, mut blocks) = (0, 0, 0);
    // Its blocks have no lengths, so they are counted as they go by. A turn stops after the header and after each one.
    while blocks <= block_count::MAX_BLOCKS + 1 {
        if len == plain.len() {
            // Real events fit at once. Otherwise the room grows with the output, up to one byte too many.
            plain.resize((2 * len).max(first_room(input)).min(plain_len + 1), 0);
        }
        let status = stream.decompress(&input[read..], &mut plain[len..], InflateFlush::Block);
        let status = status.map_err(|error| stream.error_message().unwrap_or(error.as_str()))?;
        (read, len) = (stream.total_in() as usize, stream.total_out() as usize);
        if status == Status::StreamEnd || len > plain_len {
            plain.truncate(len);
            return exactly(plain, plain_len, input.len() - read);
        }
        if status == Status::BufError && read == input.len() {
            return Err("it is unfinished".to_owned());
        }
        blocks += usize::from(len < plain.len());
    }
    Err(block_count::too_many())
}

pub(super) fn shrink_xz(body: &[u8], level: u8) -> Option<Vec<u8>> {
    let mut options = XzOptions::with_preset(level.into());
    // Setting up a dictionary longer than the body would take most of the time.
    options.lzma_options.dict_size = (body.len() as u32).clamp(DICT_SIZE_MIN, options.lzma_options.dict_size);
    options.set_check_sum_type(CheckType::Crc32);
    let mut stream = XzWriter::new(Vec::new(), options).ok()?;
    stream.write_all(body).ok()?;
    stream.finish().ok()
}

pub(super) fn expand_xz(mut input: &[u8], plain_len: usize) -> Result<Vec<u8>, String> {
    block_count::check_xz(input)?;
    let mut plain = Vec::with_capacity(first_room(input).min(plain_len + 1));
    let stream = XzReader::new_mem_limit(&mut input, false, MAX_HISTORY >> 10);
    stream.take(plain_len as u64 + 1).read_to_end(&mut plain).map_err(|error| match error.kind() {
        std::io::ErrorKind::OutOfMemory => format!("it asks for a dictionary of {} MiB or more", MAX_HISTORY >> 20),
        std::io::ErrorKind::UnexpectedEof => "it is unfinished".to_owned(),
        _ => error.to_string(),
    })?;
    exactly(plain, plain_len, input.len())
}

pub(super) fn shrink_lz4(body: &[u8]) -> Vec<u8> {
    let block = lz4_flex::block::compress(body);
    [&XxHash64::oneshot(0, &block).to_be_bytes()[..], &block].concat()
}

pub(super) fn expand_lz4(input: &[u8], plain_len: usize) -> Result<Vec<u8>, String> {
    let (&hash, block) = input.split_first_chunk().ok_or("it is unfinished")?;
    if u64::from_be_bytes(hash) != XxHash64::oneshot(0, block) {
        return Err("its hash does not match".to_owned());
    }
    // One byte of LZ4 gives at most 255.
    let mut plain = vec![0; plain_len.min(255 * block.len())];
    let len = lz4_flex::block::decompress_into(block, &mut plain).map_err(|error| match error {
        lz4_flex::block::DecompressError::OutputTooSmall { .. } => TOO_LONG.to_owned(),
        _ => error.to_string(),
    })?;
    plain.truncate(len);
    exactly(plain, plain_len, 0)
}

#[cfg(feature = "libzstd")]
pub(super) fn shrink_zstd(body: &[u8], level: u8) -> Option<Vec<u8>> {
    let mut stream = zstd::bulk::Compressor::new(level.into()).ok()?;
    stream.include_checksum(true).ok()?;
    stream.compress(body).ok()
}

#[cfg(not(feature = "libzstd"))]
pub(super) fn shrink_zstd(body: &[u8], _: u8) -> Option<Vec<u8>> {
    Some(ruzstd::encoding::compress_to_vec(body, ruzstd::encoding::CompressionLevel::Fastest))
}

pub(super) fn expand_zstd(mut input: &[u8], plain_len: usize) -> Result<Vec<u8>, String> {
    #[cfg(feature = "libzstd")]
    let whole = input;
    let mut frame = FrameDecoder::new();
    frame.set_max_window_size(MAX_HISTORY.into());
    frame.init(&mut input).map_err(|error| error.to_string())?;
    block_count::check_zstd(input)?;
    // A stream that fails here is expanded again, so that the reason is the same in every build.
    #[cfg(feature = "libzstd")]
    if zstd::zstd_safe::find_frame_compressed_size(whole) == Ok(whole.len())
        && let Ok(plain) = zstd::bulk::decompress(whole, plain_len)
    {
        return exactly(plain, plain_len, 0);
    }
    let limit = BlockDecodingStrategy::UptoBytes(plain_len + 1);
    if !frame.decode_blocks(&mut input, limit).map_err(|error| error.to_string())? {
        return Err(TOO_LONG.to_owned());
    }
    let plain = frame.collect().unwrap_or_default();
    if frame.get_checksum_from_data().is_some_and(|stored| Some(stored) != frame.get_calculated_checksum()) {
        return Err("its hash does not match".to_owned());
    }
    exactly(plain, plain_len, input.len())
}

/// How much output to make room for before any is seen, so that a block's claim alone costs no memory.
fn first_room(input: &[u8]) -> usize {
    8 * input.len() + 64
}

fn exactly(plain: Vec<u8>, plain_len: usize, unread: usize) -> Result<Vec<u8>, String> {
    match plain.len() {
        len if len > plain_len => Err(TOO_LONG.to_owned()),
        len if len < plain_len => Err(format!("it holds only {len}")),
        _ if unread > 0 => Err(format!("{unread} stray bytes follow it")),
        _ => Ok(plain),
    }
}
