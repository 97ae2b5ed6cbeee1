//! How Rust types are spelt in C.

use crate::{ConstPtr, Opaque, Ptr};

/// A type with a counterpart in CUDA C.
pub trait CType {
    /// The part of a declaration before the name, such as `float` or `u32 const*`.
    fn c_name() -> String;

    /// The part of a declaration after the name: an array's lengths. Most types have none.
    fn c_suffix() -> String {
        String::new()
    }
}

macro_rules! primitives {
    ($($rust:ty => $c:literal),*) => {
        $(impl CType for $rust {
            fn c_name() -> String {
                $c.to_owned()
            }
        })*
    };
}

primitives!(u8 => "u8", u16 => "u16", u32 => "u32", u64 => "u64", i32 => "i32");
primitives!(i8 => "signed char", i16 => "short", i64 => "long long");
primitives!(f32 => "float", f64 => "double", Opaque => "void");

impl<T: CType, const N: usize> CType for [T; N] {
    fn c_name() -> String {
        T::c_name()
    }

    fn c_suffix() -> String {
        format!("[{N}]{}", T::c_suffix())
    }
}

/// What goes before and after the name of a pointer to `T`. One to an array needs parentheses: `float (* name)[3]`.
fn around_pointer<T: CType>() -> (&'static str, String) {
    let suffix = T::c_suffix();
    if suffix.starts_with('[') { (" (*", format!("){suffix}")) } else { ("*", suffix) }
}

impl<T: CType> CType for Ptr<T> {
    fn c_name() -> String {
        T::c_name() + around_pointer::<T>().0
    }

    fn c_suffix() -> String {
        around_pointer::<T>().1
    }
}

impl<T: CType> CType for ConstPtr<T> {
    fn c_name() -> String {
        T::c_name() + " const" + around_pointer::<T>().0
    }

    fn c_suffix() -> String {
        around_pointer::<T>().1
    }
}

/// For each attribute of an item, the line of its doc comment that it is, if any.
#[doc(hidden)]
pub type Doc = &'static [Option<&'static str>];

/// A struct declared with [`shared_struct!`](crate::shared_struct). Only that macro should implement it.
pub trait SharedStruct: CType + bytemuck::Pod {
    #[doc(hidden)]
    const DOC: Doc;

    /// Its fields, in order.
    #[doc(hidden)]
    fn fields() -> Vec<Field>;
}

/// One field of a [`SharedStruct`].
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) doc: Doc,
    pub(crate) type_name: String,
    pub(crate) suffix: String,
    pub(crate) offset: usize,
}

impl Field {
    /// A field of type `T` that starts `offset` bytes into its struct.
    pub fn new<T: CType>(name: &'static str, doc: Doc, offset: usize) -> Self {
        Self { name, doc, type_name: T::c_name(), suffix: T::c_suffix(), offset }
    }
}

/// A named number, as listed by [`shared_constants!`](crate::shared_constants).
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    /// Its name in both languages.
    #[doc(hidden)]
    pub name: &'static str,
    /// The lines of its doc comment.
    #[doc(hidden)]
    pub doc: &'static [&'static str],
    /// Its value.
    #[doc(hidden)]
    pub value: u32,
}
