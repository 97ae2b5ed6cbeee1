//! Reads and writes LHCb's raw data, and arranges it for a decoder.
//!
//! An event is a list of [`Bank`]s. Start with [`any::Reader::events`], which finds the events in a file.
//! [`layout::Packer`] turns one sub-detector's banks of many events into the four arrays that a kernel reads, [`Odin`]
//! says which collision an event is, and [`reports`] holds what a trigger decided about it.
//!
//! [`mdf`] and [`mep`] each read and write one of the two file formats, and [`convert`] turns one into the other.
//!
//! ```
//! use hadrix_raw_layout::layout::{Batch, Layout, Packer};
//! use hadrix_raw_layout::{Bank, BankType, Odin, SourceRule, SubDetector, any, mdf};
//!
//! // Write one event.
//! let odin = Odin { run: 7, event: 42, ..Odin::default() }.encode(7)?;
//! let pixels = Bank { kind: BankType::VP, version: 2, source_id: 0x1001, payload: &[1, 2, 3, 4, 5] };
//! let mut writer = mdf::Writer::new(Vec::new(), mdf::WriteOptions::default());
//! writer.write(&mdf::Header::default(), [odin.as_bank(), pixels])?;
//! let file = writer.finish()?;
//!
//! // Read it back, and lay its VELO banks out as a batch of one.
//! for event in any::Reader::new(&file[..]).events() {
//!     let event = event?;
//!     assert_eq!(event.odin()?.event, 42);
//!
//!     let rule = SourceRule::detect(event.banks());
//!     let velo: Vec<Bank> = event.banks().filter(|bank| rule.sub_detector(bank) == Some(SubDetector::Velo)).collect();
//!     let mut memory = [0; 256];
//!     let packed = Packer::new().pack(Layout::Allen, &velo, &[velo.len()], &mut memory)?;
//!     assert_eq!(Batch::new(&packed, &memory)?.payload(0, 0)?, pixels.payload);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This crate opens no files, does not look inside a detector's payload, and knows nothing of CUDA.

#![forbid(unsafe_code)]

pub mod any;
mod bank;
mod bank_type;
pub mod convert;
mod error;
mod format;
pub mod layout;
pub mod mdf;
pub mod mep;
mod odin;
mod progress;
pub mod reports;
mod source;
mod words;

pub use bank::{Bank, OwnedBank};
pub use bank_type::BankType;
pub use bytes::Bytes;
pub use error::{Cause, ReadError};
pub use format::Format;
pub use odin::{Odin, OdinError};
pub use source::{SourceRule, SubDetector};
