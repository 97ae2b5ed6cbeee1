//! ROOT files, as <https://root.cern/doc/master/classTFile.html> and its `io/doc` describe them.
//!
//! A file is a list of `key`s, each with a `blob` of compressed bytes. The `streamers` in it say how its classes are
//! laid out, so that `object` can read a tree or a histogram of any version.

mod blob;
mod cursor;
mod histogram;
mod item;
mod key;
mod object;
mod rntuple;
mod streamers;
mod tree;
mod write;

use std::collections::HashSet;

use cursor::Cursor;
use hadrix_expr::suggest::advice;
use key::Key;
use streamers::Streamers;
pub(crate) use write::TreeWriter;

use crate::columnar::Columnar;
use crate::histogram::Bins;
use crate::storage::{Fault, Storage};
use crate::text::abridged;
use crate::{Format, Histogram, Object};

/// Added to the version of a file whose positions have 64 bits.
const LARGE_FILE: i32 = 1_000_000;
const MAX_FOLDER_DEPTH: usize = 64;
const NOT_CLOSED: &str = "it was not closed by the program that wrote it; open it in ROOT with UPDATE to recover it";

pub(crate) struct File {
    storage: Storage,
    streamers_at: u64,
    /// With its path, the latest cycle of each first.
    keys: Vec<(String, Key)>,
}

fn format_of(class: &str) -> Option<Format> {
    match class.as_bytes() {
        b"TTree" | b"TNtuple" | b"TNtupleD" => Some(Format::TTree),
        b"ROOT::RNTuple" | b"ROOT::Experimental::RNTuple" => Some(Format::RNTuple),
        [b'T', b'H', b'1'..=b'3', b'C' | b'S' | b'I' | b'L' | b'F' | b'D'] => Some(Format::Histogram),
        _ => None,
    }
}

impl File {
    pub fn open(storage: Storage) -> Result<Self, Fault> {
        let header = storage.read(0, 64)?;
        let mut header = Cursor::new(&header[4..]);
        let (is_large, begin) = (header.i32()? >= LARGE_FILE, header.u32()?);
        let end = header.position(is_large)?;
        header.take(if is_large { 16 } else { 12 })?;
        let name_len = header.u32()?;
        header.take(5)?;
        let streamers_at = header.position(is_large)?;
        if end > storage.len() {
            return Err(format!("it is cut off: it has {} bytes, and its header says {end}", storage.len()));
        }
        let mut file = Self { storage, streamers_at, keys: Vec::new() };
        let mut folders = vec![(String::new(), u64::from(begin) + u64::from(name_len), 0)];
        let mut seen = HashSet::new();
        while let Some((prefix, at, depth)) = folders.pop() {
            let mut keys = file.keys_of(at, &mut seen)?;
            keys.sort_by_key(|key| std::cmp::Reverse(key.cycle));
            for key in keys {
                let path = format!("{prefix}{}", key.name);
                match &*key.class {
                    "TDirectory" | "TDirectoryFile" if depth == MAX_FOLDER_DEPTH => {
                        return Err(format!("its folders are more than {MAX_FOLDER_DEPTH} deep"));
                    }
                    "TDirectory" | "TDirectoryFile" => folders.push((path + "/", key.blob.at, depth + 1)),
                    _ => file.keys.push((path, key)),
                }
            }
        }
        file.keys.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(file)
    }

    fn keys_of(&self, folder_at: u64, seen: &mut HashSet<u64>) -> Result<Vec<Key>, Fault> {
        let record = self.storage.read(folder_at, 42)?;
        let mut record = Cursor::new(&record);
        let is_large = record.u16()? > 1000;
        record.take(8)?;
        let len = record.u32()?;
        record.take(if is_large { 20 } else { 12 })?;
        let at = record.position(is_large)?;
        if at == 0 {
            return Err(NOT_CLOSED.to_owned());
        } else if !seen.insert(at) {
            return Err("it is damaged: a folder contains itself".to_owned());
        }
        let list = self.storage.read(at, len as usize)?;
        let mut list = Cursor::new(&list);
        let mut read = || Key::read(&mut list).and_then(|_| (0..list.u32()?).map(|_| Key::read(&mut list)).collect());
        read().map_err(|fault| format!("the list of its objects is damaged: {fault}"))
    }

    fn latest(&self) -> impl Iterator<Item = &(String, Key)> + Clone {
        self.keys.chunk_by(|a, b| a.0 == b.0).map(|cycles| &cycles[0])
    }

    pub fn objects(&self) -> Vec<Object> {
        let object = |(path, key): &(String, Key)| Object {
            path: path.clone(),
            class: key.class.clone(),
            cycle: key.cycle,
            format: format_of(&key.class),
        };
        self.latest().map(object).collect()
    }

    /// Without a name: the only tree, or if there is none, the only histogram.
    fn find(&self, name: Option<&str>) -> Result<&(String, Key), Fault> {
        let of = |wanted: fn(Format) -> bool| -> Vec<_> {
            self.latest().filter(|(_, key)| format_of(&key.class).is_some_and(wanted)).collect()
        };
        let Some(name) = name else {
            let (trees, histograms) = (of(|it| it != Format::Histogram), of(|it| it == Format::Histogram));
            let (noun, found) = if trees.is_empty() { ("histograms", histograms) } else { ("trees", trees) };
            let names: Vec<String> = found.iter().take(12).map(|(path, _)| abridged(path)).collect();
            return match found[..] {
                [only] => Ok(only),
                [] => Err("it holds no tree and no histogram".to_owned()),
                _ => Err(format!(
                    "it holds {} {noun}, so name one after a colon, as in FILE:{}; there are {}{}",
                    found.len(),
                    names[0],
                    names.join(", "),
                    if found.len() > names.len() { " and more" } else { "" }
                )),
            };
        };
        let name = name.trim_start_matches('/');
        let with_cycle = name.rsplit_once(';').and_then(|(path, cycle)| Some((path, Some(cycle.parse::<u16>().ok()?))));
        let (path, cycle) = with_cycle.unwrap_or((name, None));
        let cycles: Vec<_> = self.keys.iter().filter(|(known, _)| known == path).collect();
        cycles.iter().copied().find(|(_, key)| cycle.is_none_or(|cycle| cycle == key.cycle)).ok_or_else(|| {
            if !cycles.is_empty() {
                let cycles: Vec<String> = cycles.iter().map(|(_, key)| key.cycle.to_string()).collect();
                return format!("there is no such cycle; it has {}", cycles.join(", "));
            }
            let names: Vec<String> = of(|_| true).iter().map(|(path, _)| abridged(path)).collect();
            let help = advice(path, "trees and histograms", names.iter().map(String::as_str));
            format!("there is no `{}`; {}", abridged(path), help.unwrap_or("it holds no tree and no histogram".into()))
        })
    }

    fn streamers(&self) -> Result<Streamers, Fault> {
        if self.streamers_at == 0 {
            return Err(NOT_CLOSED.to_owned());
        }
        let read = || {
            let key = Key::at(&self.storage, self.streamers_at)?;
            Streamers::read(&key.blob.metadata(&self.storage)?, key.len)
        };
        read().map_err(|fault| format!("the description of its classes is damaged: {fault}"))
    }

    fn object(&self, key: &Key, streamers: &Streamers) -> Result<object::Object, Fault> {
        let bytes = key.blob.metadata(&self.storage)?;
        object::Parser::new(&bytes, key.len, streamers).object(&key.class)
    }

    pub fn histogram(&self, name: Option<&str>) -> Result<Option<Histogram>, Fault> {
        let (path, key) = self.find(name)?;
        if format_of(&key.class) != Some(Format::Histogram) {
            return Ok(None);
        }
        let object = self.object(key, &self.streamers()?);
        object.and_then(|object| histogram::read(&object)).map(Some).map_err(unreadable(path))
    }

    pub fn table(self, name: Option<&str>) -> Result<Box<dyn Columnar>, Fault> {
        if let Some(histogram) = self.histogram(name)? {
            return Ok(Box::new(Bins(histogram.table())));
        }
        let (path, key) = self.find(name)?.clone();
        match format_of(&key.class) {
            Some(Format::TTree) => {
                let streamers = self.streamers()?;
                self.object(&key, &streamers).and_then(|tree| tree::open(self.storage, &tree, &streamers))
            }
            Some(_) => key.blob.metadata(&self.storage).and_then(|anchor| rntuple::open(self.storage, &anchor)),
            None => Err(format!("it is a {}, and no tree, TH1, TH2 or TH3", abridged(&key.class))),
        }
        .map_err(unreadable(&path))
    }
}

fn unreadable(path: &str) -> impl FnOnce(Fault) -> Fault {
    move |fault| format!("cannot read `{}`: {fault}", abridged(path))
}
