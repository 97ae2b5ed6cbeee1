//! Compressed bodies, which are one block in ROOT's framing: a tag, two 24-bit lengths and the stream.

use flate2::{Compress, Decompress, FlushCompress, FlushDecompress, Status};

use super::{Cause, Damage, Unsupported};
use crate::words::u24_at;

const BLOCK_HEADER_LEN: usize = 9;
const MAX_PLAIN_LEN: usize = 0xFF_FFFF;
const ZLIB_TAG: [u8; 3] = *b"ZL\x08";
const ZLIB_LEVEL: u8 = 6;

/// How to store the body of a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// As it is.
    #[default]
    None,
    /// With zlib at level 6. A body that does not shrink, or has 16 MiB or more, is stored as it is.
    Zlib,
}

impl Compression {
    /// The compressed block and the header byte that announces it, or `None` if `body` is to stay plain.
    pub(super) fn shrink(self, body: &[u8]) -> Option<(Vec<u8>, u8)> {
        if self == Self::None || !(BLOCK_HEADER_LEN + 1..=MAX_PLAIN_LEN).contains(&body.len()) {
            return None;
        }
        // A stream that needs more room than this is not worth having.
        let mut block = vec![0; body.len() - 1];
        let mut stream = Compress::new(flate2::Compression::new(ZLIB_LEVEL.into()), true);
        let status = stream.compress(body, &mut block[BLOCK_HEADER_LEN..], FlushCompress::Finish);
        if !matches!(status, Ok(Status::StreamEnd)) {
            return None;
        }
        block.truncate(BLOCK_HEADER_LEN + stream.total_out() as usize);
        block[..3].copy_from_slice(&ZLIB_TAG);
        block[3..6].copy_from_slice(&stream.total_out().to_le_bytes()[..3]);
        block[6..9].copy_from_slice(&body.len().to_le_bytes()[..3]);
        let ratio_hint = (body.len() / block.len() - 1).min(15) as u8;
        Some((block, ratio_hint << 4 | ZLIB_LEVEL))
    }
}

/// The plain body that `block` holds.
pub(super) fn expand(block: &[u8]) -> Result<Vec<u8>, Cause> {
    let Some((head, stream)) = block.split_first_chunk::<BLOCK_HEADER_LEN>() else {
        return Err(Damage::CompressedLength { present: block.len(), expected: BLOCK_HEADER_LEN }.into());
    };
    let expected = BLOCK_HEADER_LEN + u24_at(head, 3);
    if block.len() != expected {
        return Err(Damage::CompressedLength { present: block.len(), expected }.into());
    }
    let plain_len = u24_at(head, 6);
    let unsupported = |name| Err(Unsupported::Compression(name).into());
    match &[head[0], head[1], head[2]] {
        &ZLIB_TAG => inflate(stream, plain_len).map_err(|reason| Damage::Zlib { expected: plain_len, reason }.into()),
        b"XZ\0" => unsupported("xz"),
        b"L4\x01" => unsupported("LZ4"),
        b"ZS\x01" => unsupported("zstd"),
        b"CS\x08" => unsupported("ROOT's old deflate"),
        &other => Err(Damage::CompressionTag(other).into()),
    }
}

fn inflate(input: &[u8], plain_len: usize) -> Result<Vec<u8>, String> {
    let mut stream = Decompress::new(true);
    let mut plain = Vec::new();
    loop {
        // Real events fit at once. Otherwise the room grows with the output, up to one byte too many.
        let room = (2 * plain.len()).max(8 * input.len() + 64).min(plain_len + 1);
        plain.reserve_exact(room - plain.len());
        let before = (stream.total_in(), stream.total_out());
        let status = stream.decompress_vec(&input[before.0 as usize..], &mut plain, FlushDecompress::None);
        let ended = status.map_err(|error| error.to_string())? == Status::StreamEnd;
        let unread = input.len() - stream.total_in() as usize;
        match ended {
            _ if plain.len() > plain_len => return Err("it holds more".to_owned()),
            true if plain.len() < plain_len => return Err(format!("it holds only {}", plain.len())),
            true if unread > 0 => return Err(format!("{unread} stray bytes follow it")),
            true => return Ok(plain),
            false if before == (stream.total_in(), stream.total_out()) => return Err("it is unfinished".to_owned()),
            false => {}
        }
    }
}
