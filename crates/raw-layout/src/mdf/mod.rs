//! MDF, LHCb's file format for raw events: records back to back, each a header and a list of banks.
//!
//! Reading has two steps. [`Reader`] only cuts the stream into [`Record`]s. [`Record::events`] does the costly part
//! (checksum, decompression, a check of every bank's length) and may run on any thread; [`unpack_all`] is faster for
//! many records. [`Writer`], [`encode_record`] and [`encode_group`] go the other way.
//!
//! ```
//! use hadrix_raw_layout::{ReadError, mdf};
//!
//! fn count_events(file: impl std::io::Read) -> Result<usize, ReadError> {
//!     let mut events = 0;
//!     for record in mdf::Reader::new(file) {
//!         match record.and_then(mdf::Record::events) {
//!             Ok(found) => events += found.len(),
//!             Err(error) if error.is_damage() => eprintln!("warning: {error}"),
//!             Err(error) => return Err(error),
//!         }
//!     }
//!     Ok(events)
//! }
//!
//! assert_eq!(count_events(std::io::empty())?, 0);
//! assert!(count_events(&b"mass,charge\n3096.9,0\n"[..]).is_err());
//! # Ok::<(), ReadError>(())
//! ```

mod checksum;
mod compression;
mod damage;
mod event;
mod foreign;
mod header;
mod input;
mod reader;
mod record;
mod tae;
mod window;
mod writer;

pub use compression::Compression;
pub use damage::{Damage, Unsupported};
pub use event::{Event, Events};
pub use header::Header;
pub(crate) use header::{VERSION_3, VERSION_AT};
pub use input::{Blocks, Input};
pub use reader::Reader;
pub use record::{Record, unpack_all};
pub use tae::Crossing;
pub use writer::{WriteError, WriteOptions, Writer, encode_group, encode_record};

/// The largest record that is read or written, in bytes with its header: 64 MiB, hundreds of times a real event.
pub const MAX_RECORD_LEN: usize = 64 << 20;
