//! Outputs, as the file system shows them.

mod atomic;
mod identity;
