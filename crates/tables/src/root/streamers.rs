//! The members of the classes in a file, as its `TStreamerInfo`s list them.

use std::collections::HashMap;

use super::cursor::Cursor;
use super::object::{Pointer, pointer};
use crate::storage::Fault;

/// The codes of ROOT's `TVirtualStreamerInfo::EReadWrite` that are not of a plain number.
pub(super) mod code {
    pub const DOUBLE32: i32 = 9;
    pub const FLOAT16: i32 = 19;
    /// Added for an array of fixed length, and for one whose length is another member.
    pub const FIXED: i32 = 20;
    pub const COUNTED: i32 = 40;
    pub const OBJECT: i32 = 61;
    pub const ANY: i32 = 62;
    /// A pointer that is never null, so that the object follows as if it were a member.
    pub const OBJECT_INLINE: i32 = 63;
    pub const POINTER: i32 = 64;
    pub const TSTRING: i32 = 65;
    pub const TOBJECT: i32 = 66;
    pub const TNAMED: i32 = 67;
    pub const ANY_INLINE: i32 = 68;
    pub const ANY_POINTER: i32 = 69;
}

#[derive(Debug)]
pub(super) struct Member {
    pub name: String,
    /// The comment after it in its class.
    pub title: String,
    pub code: i32,
    pub type_name: String,
    pub is_base: bool,
    pub array_len: u32,
    /// The member that has its length.
    pub count: String,
}

#[derive(Debug)]
pub(super) struct Class {
    pub checksum: u32,
    pub version: u32,
    pub members: Vec<Member>,
}

#[derive(Debug, Default)]
pub(super) struct Streamers(HashMap<String, Vec<Class>>);

/// The name and the title of a `TNamed`.
fn named(from: &mut Cursor<'_>) -> Result<[String; 2], Fault> {
    let (_, end) = from.version()?;
    from.skip_tobject()?;
    let both = [from.string()?, from.string()?];
    from.end(end).map(|()| both)
}

fn member(from: &mut Cursor<'_>, class: &str) -> Result<Member, Fault> {
    from.version()?;
    if class == "TStreamerSTLstring" {
        from.version()?;
    }
    let (version, end) = from.version()?;
    let ([name, title], code, _size, array_len, _dimensions) =
        (named(from)?, from.i32()?, from.u32()?, from.u32()?, from.u32()?);
    let limits = if version == 1 { from.u32()? } else { 5 };
    from.take(4 * limits as usize)?;
    let type_name = from.string()?;
    from.end(end)?;
    let count = if class == "TStreamerBasicPointer" { from.u32().and_then(|_| from.string())? } else { String::new() };
    Ok(Member { name, title, code, type_name, is_base: class == "TStreamerBase", array_len, count })
}

impl Streamers {
    /// `key_len` is the length of the key in front of `bytes`, from whose start references count.
    pub fn read(bytes: &[u8], key_len: usize) -> Result<Self, Fault> {
        let (from, mut all) = (&mut Cursor::new(bytes), Self::default());
        for _ in 0..collection_len(from)? {
            if let Pointer::New { class, end, .. } = pointer(from, key_len)? {
                if class == "TStreamerInfo" {
                    from.version()?;
                    let ([name, _], checksum, version, mut members) =
                        (named(from)?, from.u32()?, from.u32()?, Vec::new());
                    if let Pointer::New { .. } = pointer(from, key_len)? {
                        let (count, _lower_bound) = (collection_len(from)?, from.u32()?);
                        for _ in 0..count {
                            if let Pointer::New { class, end, .. } = pointer(from, key_len)? {
                                members.push(member(from, class)?);
                                from.end(Some(end))?;
                            }
                        }
                    }
                    all.0.entry(name).or_default().push(Class { checksum, version, members });
                }
                from.end(Some(end))?;
            }
            let _option = from.text()?;
        }
        Ok(all)
    }

    pub fn find(&self, name: &str, is_wanted: impl Fn(&Class) -> bool) -> Option<&Class> {
        self.0.get(name)?.iter().find(|class| is_wanted(class))
    }
}

/// Reads the start of a `TList` or a `TObjArray`.
pub(super) fn collection_len(from: &mut Cursor<'_>) -> Result<u32, Fault> {
    from.version()?;
    from.skip_tobject()?;
    from.text()?;
    from.u32()
}
