//! LHCb raw data to a physics result, on a GPU or the CPU.
//!
//! This crate holds the `hadrix` program, and re-exports each layer behind a feature of the same name. Start with
//! `trigger` or `fit`. To take one layer alone, turn the default features off, or depend on its own crate,
//! `hadrix-NAME`.
//!
//! ```
//! # #[cfg(feature = "simulation")] {
//! use hadrix::{detector::Geometry, simulation::{Settings, Simulator}};
//!
//! let event = Simulator::new(&Geometry::built_in(), Settings::default()).unwrap().event(1);
//! assert!(!event.velo_hits.is_empty());
//! # }
//! ```

#[cfg(feature = "detector")]
pub use hadrix_detector as detector;
#[cfg(feature = "event-model")]
pub use hadrix_event_model as event_model;
#[cfg(feature = "expr")]
pub use hadrix_expr as expr;
#[cfg(feature = "files")]
pub use hadrix_files as files;
#[cfg(feature = "fit")]
pub use hadrix_fit as fit;
#[cfg(feature = "goofit-params")]
pub use hadrix_goofit_params as goofit_params;
#[cfg(feature = "minimize")]
pub use hadrix_minimize as minimize;
#[cfg(feature = "plot")]
pub use hadrix_plot as plot;
#[cfg(feature = "ranks")]
pub use hadrix_ranks as ranks;
#[cfg(feature = "raw-layout")]
pub use hadrix_raw_layout as raw_layout;
#[cfg(feature = "reconstruction")]
pub use hadrix_reconstruction as reconstruction;
#[cfg(feature = "runtime")]
pub use hadrix_runtime as runtime;
#[cfg(feature = "selections")]
pub use hadrix_selections as selections;
#[cfg(feature = "simulation")]
pub use hadrix_simulation as simulation;
#[cfg(feature = "tables")]
pub use hadrix_tables as tables;
#[cfg(feature = "trigger")]
pub use hadrix_trigger as trigger;
