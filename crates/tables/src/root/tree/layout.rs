//! How the entries of a branch hold their values.

use super::basket::Opened;
use crate::columnar::Piece;
use crate::dictionary::Dictionary;
use crate::root::cursor::Cursor;
use crate::root::item::Item;
use crate::root::object::{Object, Value, basic};
use crate::root::streamers::{Streamers, code};
use crate::storage::{Fault, Storage};
use crate::text::{abridged, decode};
use crate::words::Words;
use crate::{Column, Type};

/// Values of `TBranchElement::fType`: the length of a collection of objects, and a member of those objects.
const LENGTH: [i64; 2] = [3, 4];
const MEMBER_OF_EACH: [i64; 2] = [31, 41];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    /// `count` values at `offset`, in entries of `size` bytes. More than one make a list.
    Fixed { offset: usize, count: usize, size: usize },
    /// One text after so many bytes.
    Text(usize),
    /// After so many bytes, values up to the entry's end.
    Rest(usize),
    /// A length, a version, a count and the values.
    Vector,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout(Item, Shape);

/// Completes "it is ..." if there is no layout.
type Found = Result<Layout, String>;

fn named(cpp: &str) -> Option<Type> {
    Some(match cpp.trim().trim_start_matches("std::") {
        "bool" | "Bool_t" => Type::Boolean,
        "char" | "signed char" | "Char_t" | "int8_t" => Type::I8,
        "unsigned char" | "UChar_t" | "uint8_t" => Type::U8,
        "short" | "Short_t" | "int16_t" => Type::I16,
        "unsigned short" | "UShort_t" | "uint16_t" => Type::U16,
        "int" | "Int_t" | "int32_t" => Type::I32,
        "unsigned int" | "unsigned" | "UInt_t" | "uint32_t" => Type::U32,
        "long" | "long long" | "Long_t" | "Long64_t" | "int64_t" => Type::I64,
        "unsigned long" | "unsigned long long" | "ULong_t" | "ULong64_t" | "uint64_t" => Type::U64,
        "float" | "Float_t" => Type::F32,
        "double" | "Double_t" => Type::F64,
        "string" | "TString" => Type::Text,
        _ => return None,
    })
}

fn fixed(kind: Item, count: usize) -> Layout {
    Layout(kind, Shape::Fixed { offset: 0, count, size: count * kind.size() })
}

fn of_leaf(leaf: &Value) -> Found {
    let Value::Object(leaf) = leaf else { return Err("a damaged leaf".to_owned()) };
    let signed_or_not = |both: [Type; 2]| both[usize::from(leaf.whole("fIsUnsigned").is_ok_and(|flag| flag != 0))];
    let kind = match &*leaf.class {
        "TLeafC" => return Ok(Layout(Type::Text.into(), Shape::Text(0))),
        "TLeafO" => Type::Boolean.into(),
        "TLeafB" => signed_or_not([Type::I8, Type::U8]).into(),
        "TLeafS" => signed_or_not([Type::I16, Type::U16]).into(),
        "TLeafI" => signed_or_not([Type::I32, Type::U32]).into(),
        "TLeafL" | "TLeafG" => signed_or_not([Type::I64, Type::U64]).into(),
        "TLeafF" => Type::F32.into(),
        "TLeafD" => Type::F64.into(),
        "TLeafF16" => Item::packed(Type::F32, leaf.text("fTitle"))?,
        "TLeafD32" => Item::packed(Type::F64, leaf.text("fTitle"))?,
        other => return Err(format!("a {}", abridged(other))),
    };
    let count = leaf.count("fLen").ok().filter(|count| (1..1 << 31).contains(count)).ok_or("a damaged leaf")?;
    match leaf.get("fLeafCount") {
        _ if leaf.text("fTitle").split("][").skip(1).any(|rest| !rest.contains(',')) => {
            Err("an array of several dimensions".to_owned())
        }
        Value::None => Ok(fixed(kind, count as usize)),
        _ => Ok(Layout(kind, Shape::Rest(0))),
    }
}

/// `string_header` is how many bytes come before a `std::string`.
fn of_class(class: &str, string_header: usize) -> Found {
    let item = ["vector<", "ROOT::VecOps::RVec<", "ROOT::RVec<", "set<", "list<", "deque<"]
        .iter()
        .find_map(|collection| class.strip_prefix(collection)?.strip_suffix('>'));
    // An RVec of ROOT 6.22 is stored as a vector with an allocator of its own.
    let item = item.map(|item| item.split_once(",ROOT::Detail::VecOps::RAdoptAllocator").map_or(item, |it| it.0));
    match (class, item.and_then(named)) {
        ("TString", _) => Ok(Layout(Type::Text.into(), Shape::Text(0))),
        ("string", _) => Ok(Layout(Type::Text.into(), Shape::Text(string_header))),
        (_, Some(kind)) => Ok(Layout(kind.into(), Shape::Vector)),
        _ => Err(format!("a {}", abridged(class))),
    }
}

fn of_element(branch: &Object, streamers: &Streamers) -> Result<Found, Fault> {
    let (class, role) = (branch.text("fClassName"), branch.whole("fType")?);
    let Ok(id) = usize::try_from(branch.whole("fID")?) else { return Ok(of_class(class, 0)) };
    let (checksum, version) = (branch.whole("fCheckSum").unwrap_or(0), branch.whole("fClassVersion")?);
    let described = streamers.find(class, |it| i64::from(it.checksum) == checksum);
    let described = described.or_else(|| streamers.find(class, |it| i64::from(it.version) == version));
    let member = described.and_then(|it| it.members.get(id)).ok_or_else(|| branch.lacks("class"))?;
    let [plain, array, counted] =
        [0, code::FIXED, code::COUNTED].map(|offset| match member.code.wrapping_sub(offset) {
            code::DOUBLE32 => Item::packed(Type::F64, &member.title).ok(),
            code::FLOAT16 => Item::packed(Type::F32, &member.title).ok(),
            other => basic(other).map(Item::from),
        });
    let unreadable = || Err(format!("a member of type {}", abridged(&member.type_name)));
    Ok(match (plain, array, counted) {
        // These have two more bytes if the object is referred to.
        _ if member.name == "fBits" => unreadable(),
        (Some(kind), ..) if MEMBER_OF_EACH.contains(&role) => Ok(Layout(kind, Shape::Rest(0))),
        _ if MEMBER_OF_EACH.contains(&role) => {
            Err(format!("a {} of each of several objects", abridged(&member.type_name)))
        }
        _ if branch.text("fName").contains("][") => Err("an array of several dimensions".to_owned()),
        (Some(kind), ..) => Ok(fixed(kind, 1)),
        (_, Some(kind), _) => Ok(fixed(kind, member.array_len as usize)),
        (.., Some(kind)) => Ok(Layout(kind, Shape::Rest(1))),
        _ if member.array_len != 0 => unreadable(),
        _ => of_class(&member.type_name, 6),
    })
}

impl Layout {
    /// The columns of a branch, each with what follows the branch's name in its own.
    pub fn of(branch: &Object, streamers: &Streamers) -> Vec<(String, Found)> {
        let only = match (&*branch.class, branch.list("fLeaves")) {
            ("TBranchElement", _) if branch.whole("fType").is_ok_and(|role| LENGTH.contains(&role)) => {
                Ok(fixed(Type::I32.into(), 1))
            }
            _ if !branch.list("fBranches").is_empty() => return Vec::new(),
            ("TBranchElement", _) => {
                of_element(branch, streamers).unwrap_or_else(|_| Err("a damaged branch".to_owned()))
            }
            ("TBranch", [leaf]) => of_leaf(leaf),
            ("TBranch", leaves) => return Self::of_leaves(leaves),
            _ => Err(format!("a {}", abridged(branch.text("fClassName")))),
        };
        vec![(String::new(), only)]
    }

    /// Several leaves of one branch follow each other in each entry.
    fn of_leaves(leaves: &[Value]) -> Vec<(String, Found)> {
        let size = |leaf| if let Ok(Self(_, Shape::Fixed { size, .. })) = of_leaf(leaf) { Some(size) } else { None };
        let (total, mut offset): (Option<usize>, _) = (leaves.iter().map(size).sum(), 0);
        let column = |leaf: &Value| {
            let name = if let Value::Object(leaf) = leaf { leaf.text("fName") } else { "" };
            let layout = of_leaf(leaf).and_then(|layout| match (layout, total) {
                (Self(kind, Shape::Fixed { count, size: own, .. }), Some(size)) => {
                    offset += own;
                    Ok(Self(kind, Shape::Fixed { offset: offset - own, count, size }))
                }
                _ => Err("one of several leaves, not all of which have a fixed size".to_owned()),
            });
            (format!(".{}", name.chars().take(1024).collect::<String>()), layout)
        };
        leaves.iter().map(column).collect()
    }

    pub fn kind(self) -> (Type, bool) {
        (self.0.kind, !matches!(self.1, Shape::Fixed { count: 1, .. } | Shape::Text(_)))
    }

    pub fn decode(self, basket: Opened<'_>, storage: &Storage) -> Result<Piece, Fault> {
        let (Self(item @ Item { kind, .. }, shape), Opened { header, bytes }) = (self, basket);
        let is_plain = !item.is_packed() && shape == Shape::Fixed { offset: 0, count: 1, size: kind.size() };
        if let Err(blob) = bytes
            && is_plain
            && [blob.plain_len as usize, header.data_len] == [header.entries * kind.size(); 2]
        {
            let mut words = Words::new(kind.size(), true);
            blob.parts(storage, |_, plain| words.extend(plain))?;
            return Ok((Column::from_words(kind, words.all), Vec::new()));
        }

        let (mut words, mut ends, mut dictionary) = (Vec::new(), Vec::new(), Dictionary::default());
        let entry = |entry: &[u8]| {
            let (values, count) = match shape {
                Shape::Fixed { offset, count, .. } => (&entry[offset..][..count * item.size()], Some(count)),
                // An empty TLeafC has no bytes at all.
                Shape::Text(0) if entry.is_empty() => (&[0][..], Some(1)),
                Shape::Text(header) => (entry.get(header..)?, Some(1)),
                Shape::Rest(header) => (entry.get(header..)?, None),
                Shape::Vector => (entry.get(10..)?, Some(Cursor::new(&entry[6..]).u32().ok()? as usize)),
            };
            let before = words.len();
            if kind == Type::Text {
                let mut texts = Cursor::new(values);
                while !texts.rest().is_empty() {
                    words.push(dictionary.code(&decode(texts.text().ok()?)).into());
                }
            } else if values.len().is_multiple_of(item.size()) {
                item.extend(&mut words, values);
            } else {
                return None;
            }
            ends.extend(self.kind().1.then_some(words.len()));
            count.is_none_or(|count| count == words.len() - before).then_some(())
        };
        let size = if let Shape::Fixed { size, .. } = shape { Some(size) } else { None };
        match bytes {
            Ok(bytes) => header.entries(bytes, size, entry)?,
            Err(blob) => header.entries(&blob.whole(storage)?, size, entry)?,
        }
        let items = Column::from_words(kind, words);
        Ok((if self.kind().1 { Column::Lists { ends, items: items.into() } } else { items }, dictionary.into_texts()))
    }
}
