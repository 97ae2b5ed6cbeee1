//! TOML files with errors that point at the line.
//!
//! Read a [`File`], take its [`root`](File::root) [`Table`], and ask each [`Entry`] for the type that you want. Every
//! refusal is an [`Error`] that shows the line and underlines the fault, and the file makes such errors for your own
//! checks too. A value can also be a [formula](Entry::expression) or a [number with a unit](Entry::quantity) in the
//! language of `hadrix-expr`. This crate knows no keys: what they mean is the caller's business.
//!
//! ```
//! use hadrix_config::File;
//!
//! let file = File::new("[mean]\nstart = 3.1\nlimts = [3, 3.2]", "model.toml")?;
//! let mean = file.root()?.get("mean").unwrap().table()?;
//! assert_eq!(mean.get("start").unwrap().number()?, 3.1);
//!
//! let typo = mean.check_keys(&["start", "limits"]).unwrap_err().to_string();
//! assert!(typo.contains("model.toml:3:1") && typo.contains("did you mean `limits`?"));
//! # Ok::<(), hadrix_config::Error>(())
//! ```

#![forbid(unsafe_code)]

mod decode;
mod entry;
mod error;
mod expression;
mod file;
mod table;
mod text;
mod tree;

pub use entry::Entry;
pub use error::Error;
pub use file::File;
pub use table::Table;
pub use text::Text;
