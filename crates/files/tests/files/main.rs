//! Inputs and outputs, as the file system shows them.

mod atomic;
mod identity;
mod input;
