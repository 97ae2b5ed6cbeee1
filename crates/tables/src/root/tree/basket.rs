//! The bytes of some entries of a branch.

use std::sync::Arc;

use crate::columnar::MAX_PIECE_VALUES;
use crate::root::blob::Blob;
use crate::root::cursor::Cursor;
use crate::root::key::Key;
use crate::storage::{Fault, Storage};

#[derive(Clone, Debug)]
pub(in crate::root) enum Basket {
    Stored {
        at: u64,
        len: u64,
    },
    /// One that was not full yet when its tree was saved. Its bytes are as those of a stored one.
    Within(Header, Arc<[u8]>),
}

#[derive(Clone, Copy, Debug)]
pub(in crate::root) struct Header {
    key_len: usize,
    pub entries: usize,
    /// After the entries there may be a count, and where each starts.
    pub data_len: usize,
}

pub(super) struct Opened<'a> {
    pub header: Header,
    pub bytes: Result<&'a [u8], Blob>,
}

/// Also gives the flag that says what follows.
fn header(from: &mut Cursor<'_>) -> Result<(Key, Header, u8), Fault> {
    let (key, _version, _room) = (Key::read(from)?, from.u16()?, from.u32()?);
    if from.i32()? < 0 {
        let _features = from.u8()?;
    }
    let (entries, last, flag) = (from.u32()? as usize, from.u32()? as usize, from.u8()?);
    let header = Header { key_len: key.len, entries, data_len: last.saturating_sub(key.len) };
    Ok((key, header, flag))
}

impl Basket {
    pub fn within_tree(from: &mut Cursor<'_>) -> Result<Self, Fault> {
        let (_, header, flag) = header(from)?;
        let mut array = |is_there: bool| {
            let len = if is_there { 4 + 4 * from.clone().u32()? as usize } else { 0 };
            from.take(len)
        };
        let starts = array(flag != 0 && flag < 80 && flag % 10 != 2 && header.entries != 0)?;
        let _displacements = array((41..80).contains(&flag))?;
        let has_data = flag % 80 == 1 || flag % 80 > 10;
        let data = if has_data { &from.take(header.key_len + header.data_len)?[header.key_len..] } else { &[] };
        Ok(Self::Within(header, [data, starts].concat().into()))
    }

    pub(super) fn open(&self, storage: &Storage, entries: u64) -> Result<Opened<'_>, Fault> {
        let opened = match *self {
            Self::Within(header, ref bytes) => Opened { header, bytes: Ok(bytes) },
            Self::Stored { at, len } => {
                let is_it = |(key, ..): &(Key, _, _)| {
                    key.class == "TBasket"
                        && key.blob.at == at + key.len as u64
                        && key.blob.stored_len + key.len as u64 == len
                };
                let found = header(&mut Cursor::new(&Key::bytes_at(storage, at)?)).ok().filter(is_it);
                let (key, header, _) = found.ok_or_else(|| format!("it is damaged: no basket starts at byte {at}"))?;
                Opened { header, bytes: Err(key.blob) }
            }
        };
        match opened.header.entries as u64 {
            found if found != entries => Err(format!("it is damaged: a basket has {found} of its {entries} entries")),
            found if found > MAX_PIECE_VALUES => Err(format!("a basket has more than {MAX_PIECE_VALUES} entries")),
            _ => Ok(opened),
        }
    }
}

impl Header {
    /// Calls `each` with the bytes of every entry. `size` is theirs if it is always the same.
    pub(super) fn entries(
        self,
        bytes: &[u8],
        size: Option<usize>,
        mut each: impl FnMut(&[u8]) -> Option<()>,
    ) -> Result<(), Fault> {
        let damaged = || "it is damaged: an entry does not have the length that its type asks for".to_owned();
        let (data, starts) = bytes.split_at_checked(self.data_len).ok_or_else(damaged)?;
        if let Some(size) = size {
            let fits = size != 0 && size.checked_mul(self.entries) == Some(data.len());
            return fits.then(|| data.chunks(size).try_for_each(each)).flatten().ok_or_else(damaged);
        }
        let starts =
            starts.as_chunks().0.get(1..=self.entries).ok_or("a basket does not say where its entries start")?;
        let mut starts = starts.iter().map(|&start| (u32::from_be_bytes(start) as usize).wrapping_sub(self.key_len));
        let first = starts.next().filter(|&start| start == 0).ok_or_else(damaged)?;
        let entry = |start, end| each(data.get(start..end)?).map(|()| end);
        starts.chain([data.len()]).try_fold(first, entry).map(drop).ok_or_else(damaged)
    }
}
