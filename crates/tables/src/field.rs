//! What a file says of a column.

use std::fmt;

/// How a file stores a value. A table remembers it, and is written in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are named as Rust's types")]
pub enum Type {
    Boolean,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    Text,
}

impl Type {
    /// The bytes of one value. Text has no fixed size, and gives 0.
    pub(crate) fn size(self) -> usize {
        match self {
            Self::Text => 0,
            Self::Boolean | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }
}

/// NumPy's name, such as `float32`, or `text`.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = match self {
            Self::Boolean => return formatter.write_str("bool"),
            Self::Text => return formatter.write_str("text"),
            Self::F32 | Self::F64 => "float",
            _ if self.is_signed() => "int",
            _ => "uint",
        };
        write!(formatter, "{family}{}", 8 * self.size())
    }
}

/// A column's name and type. `("mass", Type::F64)` converts to one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its name.
    pub name: String,
    /// That of its values, or of the items of its lists.
    pub item: Type,
    /// Whether each row has a list.
    pub is_list: bool,
}

impl Field {
    pub(crate) fn new(name: impl Into<String>, item: Type, is_list: bool) -> Self {
        Self { name: name.into(), item, is_list }
    }

    /// Such as `float32` or `list of text`.
    #[doc(hidden)]
    pub fn describe(&self) -> String {
        format!("{}{}", if self.is_list { "list of " } else { "" }, self.item)
    }
}

impl<S: Into<String>> From<(S, Type)> for Field {
    fn from((name, item): (S, Type)) -> Self {
        Self::new(name, item, false)
    }
}
