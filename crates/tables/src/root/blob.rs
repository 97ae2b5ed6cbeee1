//! Bytes that are stored plain, or as a run of compressed blocks.

use hadrix_blocks::{HEADER_LEN, Header};

use crate::columnar::MAX_PIECE_BYTES;
use crate::storage::{Fault, Storage};

/// The most that the description of a tree, or a histogram, may expand to.
const MAX_METADATA_BYTES: u64 = 256 << 20;
/// A blob is read in one go if it is no longer, and otherwise block by block.
const STEP: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Blob {
    pub at: u64,
    pub stored_len: u64,
    pub plain_len: u64,
}

impl Blob {
    /// Hands each part's stored and plain bytes to `each`, so that a long blob is never whole in memory.
    pub fn parts(self, storage: &Storage, mut each: impl FnMut(&[u8], &[u8])) -> Result<(), Fault> {
        if self.plain_len > MAX_PIECE_BYTES {
            return Err(format!("a record has {} bytes, and the limit is {MAX_PIECE_BYTES}", self.plain_len));
        }
        let (mut done, mut plain_len) = (0, 0);
        while done < self.stored_len {
            let (at, left) = (self.at.saturating_add(done), self.stored_len - done);
            if self.stored_len == self.plain_len {
                let bytes = storage.read(at, left.min(STEP) as usize)?;
                each(&bytes, &bytes);
                (done, plain_len) = (done + bytes.len() as u64, plain_len + bytes.len() as u64);
                continue;
            }
            let mut block = storage.read(at, if done == 0 && left <= STEP { left as usize } else { HEADER_LEN })?;
            let fits = |it: &Header| {
                it.len as u64 <= left && (1..=self.plain_len - plain_len).contains(&(it.plain_len as u64))
            };
            let header = Header::of(&block).filter(fits);
            let header = header.ok_or_else(|| format!("it is damaged: no compressed block starts at byte {at}"))?;
            if block.len() != header.len {
                block = storage.read(at, header.len)?;
            }
            let plain =
                hadrix_blocks::expand(&block).map_err(|error| format!("it is damaged at byte {at}: {error}"))?;
            each(&block, &plain);
            (done, plain_len) = (done + block.len() as u64, plain_len + plain.len() as u64);
        }
        if plain_len != self.plain_len {
            return Err(format!(
                "it is damaged: the record at byte {} has {plain_len} of its {} bytes",
                self.at, self.plain_len
            ));
        }
        Ok(())
    }

    pub fn whole(self, storage: &Storage) -> Result<Vec<u8>, Fault> {
        let mut all = Vec::new();
        self.parts(storage, |_, plain| all.extend_from_slice(plain))?;
        Ok(all)
    }

    pub fn metadata(self, storage: &Storage) -> Result<Vec<u8>, Fault> {
        if self.plain_len > MAX_METADATA_BYTES {
            return Err(format!("a description has {} bytes, and the limit is {MAX_METADATA_BYTES}", self.plain_len));
        }
        self.whole(storage)
    }
}
