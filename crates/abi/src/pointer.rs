//! Addresses in a device's memory.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

/// What a pointer points to when Rust does not know the type: `void` in C.
#[derive(Debug)]
pub enum Opaque {}

macro_rules! pointer {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name<T>(u64, PhantomData<fn() -> T>);

        impl<T> $name<T> {
            /// Points to nothing.
            pub const NULL: Self = Self::from_address(0);

            /// The pointer to this device address.
            pub const fn from_address(address: u64) -> Self {
                Self(address, PhantomData)
            }

            /// The device address.
            pub const fn address(self) -> u64 {
                self.0
            }

            /// The same address, as a pointer to another type.
            pub const fn cast<U>(self) -> $name<U> {
                $name::from_address(self.0)
            }

            /// The address `count` elements further on.
            pub const fn offset(self, count: usize) -> Self {
                Self::from_address(self.0 + (count * size_of::<T>()) as u64)
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:#x}", self.0)
            }
        }

        // SAFETY: a transparent `u64`, for which zero is a valid value.
        unsafe impl<T> Zeroable for $name<T> {}
        // SAFETY: a transparent `u64`: no padding, and every bit pattern is valid.
        unsafe impl<T: 'static> Pod for $name<T> {}
    };
}

pointer! {
    /// The address of device memory that a kernel may write.
    Ptr
}

pointer! {
    /// The address of device memory that a kernel only reads.
    ConstPtr
}

impl<T> Ptr<T> {
    /// The address as a raw pointer. It leads somewhere only if the device is the CPU.
    pub fn on_host(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }
}

impl<T> ConstPtr<T> {
    /// The address as a raw pointer. It leads somewhere only if the device is the CPU.
    pub fn on_host(self) -> *const T {
        std::ptr::with_exposed_provenance(self.0 as usize)
    }
}

impl<T> From<Ptr<T>> for ConstPtr<T> {
    fn from(pointer: Ptr<T>) -> Self {
        Self::from_address(pointer.address())
    }
}
