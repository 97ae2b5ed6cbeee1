//! The header of each record of a file.

use super::blob::Blob;
use super::cursor::Cursor;
use crate::storage::{Fault, Storage};

#[derive(Clone, Debug)]
pub(super) struct Key {
    /// The bytes of the header.
    pub len: usize,
    pub cycle: u16,
    pub class: String,
    pub name: String,
    pub blob: Blob,
}

impl Key {
    pub fn read(from: &mut Cursor<'_>) -> Result<Self, Fault> {
        let (stored, is_large, plain_len) = (from.u32()?, from.u16()? > 1000, from.u32()?);
        let (_time, len, cycle) = (from.u32()?, from.u16()?, from.u16()?);
        let (at, _folder) = (from.position(is_large)?, from.position(is_large)?);
        let (class, name, _title) = (from.string()?, from.string()?, from.text()?);
        let stored_len = stored.saturating_sub(len.into()).into();
        let blob = Blob { at: at.saturating_add(len.into()), stored_len, plain_len: plain_len.into() };
        Ok(Self { len: len.into(), cycle, class, name, blob })
    }

    /// The bytes of the header that is at `at`.
    pub fn bytes_at(storage: &Storage, at: u64) -> Result<Vec<u8>, Fault> {
        storage.read(at, Cursor::new(&storage.read(at, 16)?[14..]).u16()?.into())
    }

    pub fn at(storage: &Storage, at: u64) -> Result<Self, Fault> {
        Self::read(&mut Cursor::new(&Self::bytes_at(storage, at)?))
    }
}
