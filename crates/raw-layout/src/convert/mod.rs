//! Rewrites raw-data files of either format as one file of either format.
//!
//! A [`Converter`] takes its inputs one after another, and keeps the events in order. No payload changes. What the
//! output cannot hold is an [`Error`], unless [`Options::drop_banks`] is set, and then the [`Summary`] counts it.
//!
//! ```
//! use hadrix_raw_layout::convert::{Converter, Options, Target};
//! use hadrix_raw_layout::{Bank, BankType, Odin, mdf, mep};
//!
//! // An event of old simulation, in which the VELO numbers its sources from 0.
//! let odin = Odin::default().encode(6)?;
//! let pixels = Bank { kind: BankType::VP, version: 2, source_id: 7, payload: &[0; 4] };
//! let mut file = Vec::new();
//! mdf::encode_record(&mut file, &mdf::Header::default(), [odin.as_bank(), pixels], mdf::WriteOptions::default())?;
//!
//! let mut converter = Converter::new(Vec::new(), Options::new(Target::Mep(mep::WriteOptions::default())));
//! converter.add(&file[..], |skipped| eprintln!("warning: {skipped}"))?;
//! let (file, summary) = converter.finish()?;
//! assert_eq!((summary.events, summary.packets), (1, 1));
//!
//! let packet = mep::Record::new(0, file.into()).unpack()?;
//! assert_eq!(packet.sources()[1].id, 2 << 11 | 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod converter;
mod error;
mod fitting;
mod options;
mod pieces;
mod summary;
mod work;

pub use converter::Converter;
pub use error::Error;
pub use fitting::Obstacle;
pub use options::{Options, Target};
pub use summary::{Dropped, Summary};
