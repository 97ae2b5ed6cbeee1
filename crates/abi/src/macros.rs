//! Declarations that describe themselves to [`Header`](crate::Header).

/// Declares a `#[repr(C)]` struct that [`Header`](crate::Header) can write in C.
///
/// The struct is `bytemuck::Pod`, so one with padding does not compile, and the calling crate must depend on
/// `bytemuck` with its `derive` feature. `align(N)` after the name raises the alignment.
#[macro_export]
macro_rules! shared_struct {
    ($(
        $(#[doc = $doc:literal])*
        $vis:vis struct $name:ident $(align($align:literal))? {
            $($(#[doc = $field_doc:literal])* $field_vis:vis $field:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, ::bytemuck::Pod, ::bytemuck::Zeroable)]
        #[repr(C $(, align($align))?)]
        $vis struct $name {
            $($(#[doc = $field_doc])* $field_vis $field: $type,)*
        }

        impl $crate::CType for $name {
            fn c_name() -> String {
                stringify!($name).to_owned()
            }
        }

        impl $crate::SharedStruct for $name {
            const DOC: &'static [&'static str] = &[$($doc),*];

            fn fields() -> Vec<$crate::Field> {
                vec![$($crate::Field::new::<$type>(
                    stringify!($field),
                    &[$($field_doc),*],
                    ::std::mem::offset_of!($name, $field),
                )),*]
            }
        }
    )*};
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
