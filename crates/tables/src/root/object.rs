//! Reads an object member by member, as the file describes its class.

use std::collections::HashMap;
use std::rc::Rc;

use super::cursor::{Cursor, HAS_COUNT};
use super::item::Item;
use super::streamers::{Member, Streamers, code, collection_len};
use super::tree::Basket;
use crate::storage::Fault;
use crate::text::abridged;
use crate::words::extend_words;
use crate::{Column, Type};

/// Objects within objects, where a base class counts as one.
const MAX_DEPTH: usize = 200;
/// The values of one object, where an array counts as one. A branch has about 60.
const MAX_VALUES: usize = 4 << 20;
pub(super) const NEW_CLASS: u32 = u32::MAX;
const IS_CLASS: u32 = 0x8000_0000;
/// References count from two bytes before the key, so that none is 0 or 1.
pub(super) const REFERENCE_OFFSET: usize = 2;

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// A null pointer, or something that is of no use here.
    None,
    Whole(i64),
    Real(f64),
    Text(String),
    Array(Type, Vec<u64>),
    Object(Rc<Object>),
    List(Vec<Value>),
    Basket(Basket),
}

/// With the members of its base classes. One that is a `TArray` is called so.
#[derive(Debug)]
pub(super) struct Object {
    pub class: String,
    members: Vec<(String, Value)>,
}

impl Object {
    pub fn get(&self, name: &str) -> &Value {
        self.members.iter().rfind(|(known, _)| known == name).map_or(&Value::None, |(_, value)| value)
    }

    pub fn lacks(&self, name: &str) -> Fault {
        format!("it is damaged: a {} has no proper {name}", abridged(&self.class))
    }

    pub fn whole(&self, name: &str) -> Result<i64, Fault> {
        match *self.get(name) {
            Value::Whole(number) => Ok(number),
            // ROOT 3 counted entries in doubles.
            Value::Real(number) => Ok(number as i64),
            _ => Err(self.lacks(name)),
        }
    }

    pub fn count(&self, name: &str) -> Result<u64, Fault> {
        u64::try_from(self.whole(name)?).map_err(|_| self.lacks(name))
    }

    pub fn text(&self, name: &str) -> &str {
        if let Value::Text(text) = self.get(name) { text } else { "" }
    }

    pub fn words(&self, name: &str) -> &[u64] {
        if let Value::Array(_, words) = self.get(name) { words } else { &[] }
    }

    pub fn reals(&self, name: &str) -> Result<Vec<f64>, Fault> {
        let Value::Array(kind, words) = self.get(name) else { return Err(self.lacks(name)) };
        let mut column = Column::from_words(*kind, words.clone());
        if let (Ok(()), Column::Numbers(numbers)) = (column.make_numbers(), column) {
            Ok(numbers)
        } else {
            Err(self.lacks(name))
        }
    }

    pub fn list(&self, name: &str) -> &[Value] {
        if let Value::List(items) = self.get(name) { items } else { &[] }
    }
}

/// The type of a plain number with this code. `Double32_t` and `Float16_t` have none, as a comment changes their size.
pub(super) fn basic(code: i32) -> Option<Type> {
    Some(match code {
        1 => Type::I8,
        2 => Type::I16,
        3 | 6 => Type::I32,
        4 | 16 => Type::I64,
        5 => Type::F32,
        8 => Type::F64,
        11 => Type::U8,
        12 => Type::U16,
        13 | 15 => Type::U32,
        14 | 17 => Type::U64,
        18 => Type::Boolean,
        _ => return None,
    })
}

pub(super) enum Pointer<'a> {
    /// To an object that came before. 0 is null.
    Known(u32),
    /// The object follows.
    New { class: &'a str, reference: u32, end: usize },
}

pub(super) fn pointer<'a>(from: &mut Cursor<'a>, key_len: usize) -> Result<Pointer<'a>, Fault> {
    let (reference, first) = ((from.at + key_len + REFERENCE_OFFSET) as u32, from.u32()?);
    if first & HAS_COUNT == 0 {
        return Ok(Pointer::Known(first));
    }
    let (end, tag) = (from.at + (first & !HAS_COUNT) as usize, from.u32()?);
    let mut earlier = from.clone();
    let name = match tag {
        NEW_CLASS => from,
        _ if tag & IS_CLASS == 0 => return Ok(Pointer::Known(tag)),
        // The name stands after the tag that first brought the class.
        _ => {
            earlier.at = ((tag & !IS_CLASS) as usize + 4).wrapping_sub(key_len + REFERENCE_OFFSET);
            &mut earlier
        }
    };
    let len = name.rest().iter().take(1024).position(|&byte| byte == 0).ok_or("it is damaged: a class has no name")?;
    Ok(Pointer::New { class: str::from_utf8(&name.take(len + 1)?[..len]).unwrap_or("?"), reference, end })
}

pub(super) struct Parser<'a> {
    from: Cursor<'a>,
    key_len: usize,
    streamers: &'a Streamers,
    known: HashMap<u32, Rc<Object>>,
    depth: usize,
    values: usize,
}

impl<'a> Parser<'a> {
    pub fn new(bytes: &'a [u8], key_len: usize, streamers: &'a Streamers) -> Self {
        Self { from: Cursor::new(bytes), key_len, streamers, known: HashMap::new(), depth: 0, values: 0 }
    }

    pub fn object(&mut self, class: &str) -> Result<Object, Fault> {
        let mut object = Object { class: class.to_owned(), members: Vec::new() };
        self.members(class, &mut object).map(|()| object)
    }

    /// Runs `read` one level further in.
    fn within<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        (self.depth, self.values) = (self.depth + 1, self.values + 1);
        if self.depth > MAX_DEPTH || self.values > MAX_VALUES {
            return Err(format!("its objects are more than {MAX_DEPTH} deep, or have more than {MAX_VALUES} members"));
        }
        read(self).inspect(|_| self.depth -= 1)
    }

    fn members(&mut self, class: &str, object: &mut Object) -> Result<(), Fault> {
        if class == "TObject" {
            return self.from.skip_tobject();
        } else if class.starts_with("TArray") {
            return self.value(class).map(|array| object.members.push(("TArray".to_owned(), array)));
        }
        let (version, end) = self.from.version()?;
        // The looks of a thing, and the like, are skipped whole.
        if end.is_some() && (class.starts_with("TAtt") || class == "ROOT::TIOFeatures") {
            return self.from.end(end);
        }
        let checksum = if version == 0 { Some(self.from.u32()?) } else { None };
        let found =
            self.streamers.find(class, |it| checksum.map_or(it.version == version.into(), |sum| sum == it.checksum));
        let found =
            found.ok_or_else(|| format!("the file does not describe version {version} of {}", abridged(class)))?;
        for member in &found.members {
            if member.is_base {
                self.within(|parser| parser.members(&member.name, object))?;
            } else {
                let value = self.within(|parser| parser.member(member, object))?;
                object.members.push((member.name.chars().take(64).collect(), value));
            }
        }
        self.from.end(end)
    }

    fn array(&mut self, kind: Type, len: u64) -> Result<Value, Fault> {
        let mut words = Vec::new();
        extend_words(&mut words, self.from.take((len as usize).saturating_mul(kind.size()))?, kind.size(), true);
        Ok(Value::Array(kind, words))
    }

    fn member(&mut self, member: &Member, so_far: &Object) -> Result<Value, Fault> {
        if let Some(kind) = basic(member.code) {
            let word = self.from.take(kind.size())?.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
            let unused = 64 - 8 * kind.size();
            return Ok(match kind {
                Type::F32 => Value::Real(f32::from_bits(word as u32).into()),
                Type::F64 => Value::Real(f64::from_bits(word)),
                _ if kind.is_signed() => Value::Whole(word.cast_signed() << unused >> unused),
                _ => Value::Whole(word.cast_signed()),
            });
        } else if let Some(kind) = basic(member.code.wrapping_sub(code::FIXED)) {
            return self.array(kind, member.array_len.into());
        } else if let Some(kind) = basic(member.code.wrapping_sub(code::COUNTED)) {
            let len = if self.from.u8()? == 0 { 0 } else { so_far.count(&member.count)? };
            return self.array(kind, len);
        }
        match member.code {
            code::DOUBLE32 | code::FLOAT16 => {
                let kind = if member.code == code::FLOAT16 { Type::F32 } else { Type::F64 };
                self.from.take(Item::packed(kind, &member.title)?.size()).map(|_| Value::None)
            }
            code::TSTRING => self.from.string().map(Value::Text),
            code::POINTER | code::ANY_POINTER => self.pointee(),
            code::OBJECT | code::ANY | code::OBJECT_INLINE | code::ANY_INLINE | code::TOBJECT | code::TNAMED => {
                self.value(member.type_name.trim_end_matches('*'))
            }
            _ => self.skip(&member.type_name),
        }
    }

    fn skip(&mut self, class: &str) -> Result<Value, Fault> {
        let end =
            self.from.version()?.1.ok_or_else(|| format!("a member of type {} cannot be read", abridged(class)))?;
        self.from.end(Some(end)).map(|()| Value::None)
    }

    fn value(&mut self, class: &str) -> Result<Value, Fault> {
        let kind = match class {
            "TArrayC" => Type::I8,
            "TArrayS" => Type::I16,
            "TArrayI" => Type::I32,
            "TArrayL" | "TArrayL64" => Type::I64,
            "TArrayF" => Type::F32,
            "TArrayD" => Type::F64,
            "TList" | "THashList" => return self.skip(class),
            "TBasket" => return Basket::within_tree(&mut self.from).map(Value::Basket),
            "TObjArray" => {
                let (len, _lower_bound) = (collection_len(&mut self.from)?, self.from.u32()?);
                return (0..len).map(|_| self.within(Self::pointee)).collect::<Result<_, _>>().map(Value::List);
            }
            _ if class.starts_with("TArray") => return Err(format!("a {} cannot be read", abridged(class))),
            _ => return self.object(class).map(|object| Value::Object(object.into())),
        };
        let len = self.from.u32()?;
        self.array(kind, len.into())
    }

    /// Only the parts of a tree are followed.
    fn pointee(&mut self) -> Result<Value, Fault> {
        let (class, reference, end) = match pointer(&mut self.from, self.key_len)? {
            Pointer::Known(reference) => {
                return Ok(self.known.get(&reference).cloned().map_or(Value::None, Value::Object));
            }
            Pointer::New { class, reference, end } => (class, reference, end),
        };
        let is_followed = matches!(class, "TBranch" | "TBranchElement" | "TBranchObject" | "TBranchSTL" | "TBasket");
        let value = match is_followed || class.starts_with("TLeaf") {
            true => self.value(class)?,
            false => Value::None,
        };
        if let Value::Object(object) = &value {
            self.known.insert(reference, object.clone());
        }
        self.from.end(Some(end)).map(|()| value)
    }
}
