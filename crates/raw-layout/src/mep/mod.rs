//! MEP, the format of LHCb's event builder: packets back to back, each with many events, stored source by source.
//!
//! A multi-event packet (MEP) holds one multi-fragment packet (MFP) for each source, and an MFP holds that source's
//! *fragment* of each event: a bank's payload without its header.
//!
//! [`Reader`] cuts a stream into [`Record`]s, and [`Record::unpack`] makes a checked [`Packet`] of one. Its
//! [`Event`]s give the same banks as those of an MDF file. [`Writer`] goes the other way.
//!
//! ```
//! use hadrix_raw_layout::{Bank, BankType, Odin, mep};
//!
//! let pixels = Bank { kind: BankType::VP, version: 2, source_id: 0x1001, payload: &[1, 2, 3, 4, 5] };
//! let mut writer = mep::Writer::new(Vec::new(), mep::WriteOptions::default());
//! for event in 0..3 {
//!     writer.write([Odin { run: 7, event, ..Odin::default() }.encode(7)?.as_bank(), pixels])?;
//! }
//! let file = writer.finish()?;
//!
//! for record in mep::Reader::new(&file[..]) {
//!     let packet = record?.unpack()?;
//!     assert_eq!((packet.event_count(), packet.sources().len()), (3, 2));
//!     for event in packet.events() {
//!         assert_eq!(event.odin()?.event, event.index() as u64);
//!         assert_eq!(event.banks().last(), Some(pixels));
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod damage;
mod event;
mod framing;
mod mfp;
mod packet;
mod reader;
mod window;
mod writer;

pub use builder::{BuildError, Builder};
pub use damage::Damage;
pub use event::{Event, Slice};
pub use framing::{HEAD_LEN, packet_len};
pub(crate) use framing::{has_magic, starts_packet};
pub(crate) use mfp::holds_mfp;
pub use packet::{Packet, Record, Source};
pub use reader::Reader;
pub use writer::{WriteError, WriteOptions, Writer};
