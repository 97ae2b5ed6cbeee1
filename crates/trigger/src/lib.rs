//! Runs the trigger from raw-data files to a file of selected events.
//!
//! Describe the work in a [`Job`], set it up on a device with [`Trigger::new`], and [`run`](Trigger::run) it. Reading,
//! unpacking, the device's streams and writing have threads of their own, and results come out in the input's order. An
//! [`Extension`] adds a container of your own. This crate prints nothing: an [`Observer`] hears what happens.
//!
//! ```
//! use hadrix_detector::Geometry;
//! use hadrix_runtime::Device;
//! use hadrix_selections::Config;
//! use hadrix_simulation::{Settings, Simulator};
//! use hadrix_trigger::{Job, Trigger};
//!
//! let folder = tempfile::tempdir()?;
//! let mut record = Vec::new();
//! Simulator::new(&Geometry::built_in(), Settings::default())?.event(1).encode_record(&mut record)?;
//! std::fs::write(folder.path().join("toy.mdf"), record)?;
//!
//! let config = Config::parse("[lines.Long]\non = 'velo_tracks'\nselect = 'n_hits >= 8'", "lines")?;
//! let mut job = Job::new([folder.path().join("toy.mdf")], config);
//! job.output = Some(folder.path().join("selected.mdf"));
//! let summary = Trigger::new(&Device::cpu(1), job)?.run(&mut ())?;
//! assert_eq!((summary.events, summary.selected), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod candidates;
mod containers;
mod dump;
mod error;
mod event;
mod extension;
mod input;
mod job;
mod line_names;
mod observer;
mod parts;
mod pass;
mod pipeline;
mod plan;
mod rate;
mod repeat;
mod reports;
mod sink;
mod summary;
mod threads;
mod timing;
mod trigger;
mod unpack;
mod variables;
mod worker;

pub use error::Error;
pub use extension::{Extension, FillInput, Filler};
pub use job::{Feed, Job};
pub use line_names::{LineNames, LineNamesError};
pub use observer::{EventContainers, EventResult, Notice, Observer, ObserverError};
pub use rate::{Rate, Uncertainty};
pub use summary::{LineSummary, Summary};
pub use timing::StageTime;
pub use trigger::Trigger;
pub use variables::catalog;

/// The text of the default configuration.
pub const DEFAULT_CONFIG: &str = include_str!("default.toml");
