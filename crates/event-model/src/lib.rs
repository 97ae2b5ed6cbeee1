//! What the reconstruction produces: hits and tracks, named by their LHCbIDs.

mod id;

pub use id::{IdEncoding, LhcbId, VeloChannel};
