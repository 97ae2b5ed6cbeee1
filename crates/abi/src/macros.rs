//! Declarations that describe themselves to [`Header`](crate::Header).

/// Declares `#[repr(C)]` structs that [`Header`](crate::Header) can write in C.
///
/// `align(N)` after the name raises the alignment. Each struct is `bytemuck::Pod`, so one with padding does not
/// compile:
///
/// ```compile_fail,E0080
/// hadrix_abi::shared_struct! {
///     struct Padded {
///         narrow: u32,
///         wide: u64,
///     }
/// }
/// ```
///
/// Nor does one with a field for which some bits are no value:
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct Flag(bool);
///
/// impl hadrix_abi::CType for Flag {
///     fn c_name() -> String {
///         "bool".to_owned()
///     }
/// }
///
/// hadrix_abi::shared_struct! {
///     struct Flagged {
///         flag: Flag,
///     }
/// }
/// ```
#[macro_export]
macro_rules! shared_struct {
    ($(
        $(#[$($attribute:tt)*])*
        $vis:vis struct $name:ident $(align($align:literal))? {
            $($(#[doc $($field_doc:tt)*])* $field_vis:vis $field:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[$($attribute)*])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C $(, align($align))?)]
        $vis struct $name {
            $($(#[doc $($field_doc)*])* $field_vis $field: $type,)*
        }

        const _: () = ::std::assert!(
            ::std::mem::size_of::<$name>() == 0 $(+ ::std::mem::size_of::<$type>())*,
            concat!("`", stringify!($name), "` has padding; reorder its fields, or fill the gap with another"),
        );
        // SAFETY: zero is a value of every field.
        unsafe impl $crate::bytemuck::Zeroable for $name where $($type: $crate::bytemuck::Zeroable),* {}
        // SAFETY: it is `repr(C)`, every field is `Pod`, and their sizes add up to its own.
        unsafe impl $crate::bytemuck::Pod for $name where $($type: $crate::bytemuck::Pod),* {}

        impl $crate::CType for $name {
            fn c_name() -> String {
                stringify!($name).to_owned()
            }
        }

        impl $crate::SharedStruct for $name {
            const DOC: $crate::Doc = &[$($crate::doc_line!($($attribute)*)),*];

            fn fields() -> Vec<$crate::Field> {
                vec![$($crate::Field::new::<$type>(
                    stringify!($field),
                    &[$($crate::doc_line!(doc $($field_doc)*)),*],
                    ::std::mem::offset_of!($name, $field),
                )),*]
            }
        }
    )*};
}

/// An attribute's entry in a [`Doc`](crate::Doc).
#[doc(hidden)]
#[macro_export]
macro_rules! doc_line {
    (doc = $line:literal) => {
        ::std::option::Option::Some($line)
    };
    ($($other:tt)*) => {
        ::std::option::Option::None
    };
}

/// Declares `u32` constants, and a list of them named `CONSTANTS` for [`Header`](crate::Header).
#[macro_export]
macro_rules! shared_constants {
    ($($(#[doc = $doc:literal])* $vis:vis const $name:ident: u32 = $value:expr;)*) => {
        $($(#[doc = $doc])* $vis const $name: u32 = $value;)*

        /// This module's constants, for the generated header.
        pub const CONSTANTS: &[$crate::Constant] =
            &[$($crate::Constant { name: stringify!($name), doc: &[$($doc),*], value: $name }),*];
    };
}
