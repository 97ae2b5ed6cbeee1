//! The banks in which a trigger records what it did.
//!
//! [`DecReports`] has a decision for every line, [`RoutingBits`] says where the event goes, and [`SelReports`] holds
//! the selected objects down to their hits. HLT1 appends them to an event in that order.
//!
//! ```
//! use hadrix_raw_layout::OwnedBank;
//! use hadrix_raw_layout::reports::{Object, SelReports};
//!
//! // Line 3 selected object 1, a track with three hits.
//! let track = Object::track([10.0, 0.25, -0.25, 0.125, -0.125, 0.0, 1.5, 2.0], vec![0xA3, 0xA1, 0xA2]);
//! let banks = SelReports { objects: vec![Object::selection(3, [1]), track] }.encode()?;
//!
//! let report = SelReports::decode(banks.iter().map(OwnedBank::as_bank))?;
//! let selection = report.selections()?[0];
//! assert_eq!(selection.line, 3);
//! assert_eq!(report.lhcb_ids(selection.candidates[0])?, [0xA1, 0xA2, 0xA3]);
//! # Ok::<(), hadrix_raw_layout::reports::ReportError>(())
//! ```

mod dec;
mod error;
mod routing;
mod sel;
mod stage;

pub use dec::{DecReports, LineReport};
pub use error::ReportError;
pub use routing::RoutingBits;
pub use sel::{Links, Object, SelReports, Selection, class};
use stage::HLT1_SOURCE_ID;
pub use stage::{Stage, is_hlt1_report};
