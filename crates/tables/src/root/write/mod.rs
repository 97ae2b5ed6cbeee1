//! Writes a file with one flat TTree.
//!
//! The baskets come first, as their rows arrive. The tree, the description of its classes and the list of keys follow,
//! and the header is filled in last. All positions have 64 bits.

mod buffer;
mod classes;
mod tree;

use std::io;

use buffer::Buffer;
use hadrix_blocks::{Codec, MAX_PLAIN_LEN};
use hadrix_files::AtomicFile;
use tree::{Branch, Written};

use super::LARGE_FILE;
use crate::output::Encoder;
use crate::text::abridged;
use crate::{Field, Table, Type};

const DEFAULT_TREE: &str = "events";
/// That of ROOT 6.24, whose classes these are.
const VERSION: i32 = 62400;
const LEVEL: u8 = 3;
/// zstd at that level.
const COMPRESSION: i32 = 500 + LEVEL as i32;
/// The first of January 2000, as ROOT packs dates. With a fixed one, the same rows give the same bytes.
const TIME: u32 = (2000 - 1995) << 26 | 1 << 22 | 1 << 17;
const BEGIN: usize = 100;
const FILE_NAME: &str = "table.root";
/// What a basket adds to its key.
const BASKET_HEADER_LEN: usize = 19;

pub(crate) struct TreeWriter {
    file: AtomicFile,
    at: u64,
    name: String,
    branches: Vec<Branch>,
}

/// The class, the name and the title.
type Labels<'a> = [&'a str; 3];

fn key_len(labels: Labels<'_>) -> usize {
    34 + labels.iter().map(|label| label.len() + if label.len() < 255 { 1 } else { 5 }).sum::<usize>()
}

fn key(labels: Labels<'_>, extra: &[u8], at: u64, [stored_len, plain_len]: [usize; 2]) -> Vec<u8> {
    let (len, folder) = (key_len(labels) + extra.len(), if at == BEGIN as u64 { 0 } else { BEGIN as u64 });
    let mut key = Buffer::default();
    key.u32((len + stored_len) as u32)
        .u16(1004)
        .u32(plain_len as u32)
        .u32(TIME)
        .u16(len as u16)
        .u16(1)
        .u64(at)
        .u64(folder);
    labels.iter().fold(&mut key, |key, label| key.text(label)).raw(extra);
    key.bytes
}

/// `records` has the place and the length of the list of keys, of the classes and of the list of free space.
fn start(records: [(u64, usize); 3], end: u64) -> Vec<u8> {
    let ([keys, classes, free], labels) = (records, ["TFile", FILE_NAME, ""]);
    let mut folder = Buffer::default();
    let name_len = (key_len(labels) + folder.text(FILE_NAME).text("").bytes.len()) as u32;
    folder.u16(1005).u32(TIME).u32(TIME).u32(keys.1 as u32).u32(name_len).u64(BEGIN as u64).u64(0).u64(keys.0);
    folder.u16(1).raw(&[0; 16]);

    let mut header = Buffer::default();
    header.raw(b"root").u32((LARGE_FILE + VERSION) as u32).u32(BEGIN as u32).u64(end);
    header.u64(free.0).u32(free.1 as u32).u32(1).u32(name_len).raw(&[8]).u32(COMPRESSION as u32);
    header.u64(classes.0).u32(classes.1 as u32).u16(1).bytes.resize(BEGIN, 0);
    [header.bytes, key(labels, &[], BEGIN as u64, [folder.bytes.len(); 2]), folder.bytes].concat()
}

impl TreeWriter {
    /// Says why a tree cannot have this name.
    pub fn check_name(name: &str) -> Result<(), String> {
        match (1..=255).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            true => Ok(()),
            false => Err("the name of its tree must be 1 to 255 ASCII letters, digits or _, with no folder".to_owned()),
        }
    }

    /// Says why ROOT would not read these names as they are meant.
    pub fn check(fields: &[Field]) -> Result<(), String> {
        match fields.iter().find(|field| field.name.contains(['[', ']', '/', ':']) || field.name.len() > 1024) {
            Some(field) => Err(format!(
                "the name of a branch cannot hold [, ], / or :, or be over 1,024 bytes long, so `{}` needs another",
                abridged(&field.name)
            )),
            None => Ok(()),
        }
    }

    pub fn new(mut file: AtomicFile, name: Option<String>, fields: &[Field]) -> io::Result<Self> {
        let start = start([(0, 0); 3], 0);
        file.append(&start)?;
        let name = name.unwrap_or_else(|| DEFAULT_TREE.to_owned());
        Ok(Self { file, at: start.len() as u64, name, branches: fields.iter().map(Branch::new).collect() })
    }

    /// Appends a record, and gives its key, and its place and length.
    fn record(
        &mut self,
        labels: Labels<'_>,
        extra: &[u8],
        plain: &[u8],
        shrinks: bool,
    ) -> io::Result<(Vec<u8>, (u64, usize))> {
        if plain.len() >= 1 << 30 {
            return Err(io::Error::other("a record of a ROOT file cannot have 1 GiB or more"));
        }
        let blocks =
            plain.chunks(MAX_PLAIN_LEN).map(|plain| shrinks.then(|| Codec::Zstd.shrink(plain, LEVEL)).flatten());
        let shrunk = blocks.collect::<Option<Vec<_>>>().map(|blocks| blocks.concat());
        let stored = shrunk.as_deref().unwrap_or(plain);
        let (at, key) = (self.at, key(labels, extra, self.at, [stored.len(), plain.len()]));
        self.file.append(&key)?;
        self.file.append(stored)?;
        let len = key.len() + stored.len();
        self.at += len as u64;
        Ok((key, (at, len)))
    }
}

impl Encoder for TreeWriter {
    fn write(&mut self, rows: &Table) -> io::Result<()> {
        let name = self.name.clone();
        for (index, (field, column)) in rows.columns.iter().enumerate() {
            let (labels, size) = (["TBasket", &field.name, &name], field.item.size());
            let key_len = key_len(labels) + BASKET_HEADER_LEN;
            let (mut data, mut starts) = (Buffer::default(), Buffer::default());
            for word in column.words(field.item) {
                if field.item == Type::Text {
                    let (text, longest) = (&rows.dictionary[word as usize], &mut self.branches[index].longest);
                    *longest = text.len().max(*longest);
                    starts.u32((key_len + data.bytes.len()) as u32);
                    data.text(text);
                } else {
                    data.raw(&word.to_be_bytes()[8 - size..]);
                }
            }
            let (last, entries) = ((key_len + data.bytes.len()) as u32, rows.rows as u32);
            if field.item == Type::Text {
                data.u32(entries + 1).raw(&starts.bytes).u32(0);
            }
            let mut header = Buffer::default();
            let per_entry = if field.item == Type::Text { entries + 1 } else { size as u32 };
            header.u16(3).u32((key_len + data.bytes.len()) as u32).u32(per_entry).u32(entries).u32(last).raw(&[0]);
            let (_, (at, len)) = self.record(labels, &header.bytes, &data.bytes, true)?;
            self.branches[index].baskets.push(Written {
                at,
                len,
                plain_len: key_len + data.bytes.len(),
                entries: rows.rows,
            });
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<AtomicFile> {
        let name = self.name.clone();
        let labels = ["TTree", &name, ""];
        let tree = tree::serialise(&name, &self.branches, key_len(labels));
        let (tree_key, _) = self.record(labels, &[], &tree, true)?;
        let labels = ["TList", "StreamerInfo", "Doubly linked list"];
        let (_, classes) = self.record(labels, &[], &classes::serialise(), true)?;
        let labels = ["TFile", FILE_NAME, ""];
        let (_, keys) = self.record(labels, &[], &Buffer::default().u32(1).raw(&tree_key).bytes, false)?;
        let end = self.at + key_len(labels) as u64 + 18;
        let last_free = end.next_multiple_of(1_000_000_000) + 2_000_000_000;
        let (_, free) = self.record(labels, &[], &Buffer::default().u16(1001).u64(end).u64(last_free).bytes, false)?;
        self.file.rewrite_start(&start([keys, classes, free], end))?;
        Ok(self.file)
    }
}
