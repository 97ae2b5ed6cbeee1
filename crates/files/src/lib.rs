//! Inputs that may be standard input, and outputs that appear whole or not at all.
//!
//! An [`Input`] is what a user named, where `-` is standard input. Write to an [`AtomicFile`], and
//! [`commit`](AtomicFile::commit) it when all is well. Ask [`same_file`] first whether the output would replace an
//! input. This crate knows no file format.
//!
//! ```
//! use std::io::Write;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("result.txt");
//! let mut file = hadrix_files::AtomicFile::create(&path)?;
//! writeln!(file, "mass = {}", 3096.9)?;
//! assert!(!path.exists());
//! file.commit()?;
//! assert_eq!(std::fs::read_to_string(&path)?, "mass = 3096.9\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod atomic;
mod error;
mod identity;
mod input;

pub use atomic::{AtomicFile, write};
pub use error::{Error, ReadError};
pub use identity::same_file;
pub use input::{Input, check_inputs};
