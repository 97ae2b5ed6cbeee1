//! Runs trigger lines over containers of objects, and gathers the objects that they select.
//!
//! A [`Config`] holds the lines as text, and a [`Catalog`] says which containers and columns exist. [`Lines`] checks
//! one against the other. A [`Selector`] then runs them on a device: fused into one kernel on a GPU, interpreted on
//! the CPU. What they select is reached only through the three ID interfaces, so this crate knows no detector and no
//! kind of container.
//!
//! ```
//! use hadrix_selections::{Catalog, ColumnInfo, ColumnType, Config, Lines};
//!
//! let energy = ColumnInfo::new("energy", ColumnType::F32, "MeV", "The energy in the calorimeter");
//! let catalog = Catalog::new(vec![energy]);
//!
//! let config = Config::parse("[lines.Hot]\non = 'events'\nselect = 'energy > 2 GeV'", "lines.toml")?;
//! assert_eq!(Lines::compile(&config, &catalog)?.names().collect::<Vec<_>>(), ["Hot"]);
//!
//! let typo = Config::parse("[lines.Hot]\non = 'events'\nselect = 'enrgy > 2 GeV'", "lines.toml")?;
//! let message = Lines::compile(&typo, &catalog).unwrap_err().to_string();
//! assert!(message.contains("lines.toml:3:11") && message.contains("did you mean `energy`?"));
//! # Ok::<(), hadrix_selections::ConfigError>(())
//! ```

mod catalog;
mod config;
mod gathered;
mod generate;
mod interpret;
mod lines;
mod lower;
mod names;
mod selector;
mod table;

pub use catalog::{Catalog, ColumnInfo, ColumnType, Constant, ContainerData, ContainerKind, Derived, EventData, Views};
pub use config::{Config, ContainerConfig};
pub use gathered::{Candidate, Gathered, SelectedObject};
pub use generate::LINES_KERNEL;
pub use hadrix_config::Error as ConfigError;
pub use lines::Lines;
pub use selector::{SelectError, Selector, SelectorBuffers};
pub use table::{CandidateTable, Row, TableMemory, Value};
