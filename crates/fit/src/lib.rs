//! Fits a model to events by maximum likelihood, on a GPU or the CPU.
//!
//! A [`Model`] comes from a model file or from a builder with the same words. A [`Fit`] binds it to data on a
//! device, and gives a [`FitResult`] that says how far it can be trusted. [`shapes`] has the densities that a model
//! can call, and shows how to add one. [`dalitz`] has the amplitudes of three-body decays.
//! This crate knows no detector and no raw data.
//!
//! ```
//! use hadrix_fit::{Device, Fit, Model, Observable, Parameter};
//!
//! let model = Model::builder()
//!     .observable(Observable::new("mass", 5000.0, 5600.0).unit("MeV"))
//!     .parameter(Parameter::new("n_sig", 3000.0).limits(0.0, 1e5))
//!     .parameter(Parameter::new("n_bkg", 7000.0).limits(0.0, 1e5))
//!     .parameter(Parameter::new("mu", 5280.0))
//!     .parameter(Parameter::new("sigma", 20.0).limits(1.0, 100.0))
//!     .parameter(Parameter::fixed("lam", -0.003))
//!     .extended(true)
//!     .build("n_sig * gaussian(mass, mu, sigma) + n_bkg * exponential(mass, lam)")?;
//! let data = model.generator().seed(1).generate()?;
//!
//! let device = Device::cuda().unwrap_or_else(|_| Device::cpu(0));
//! let mut fit = Fit::new(&model, &data, &device)?;
//! let result = fit.minimize()?;
//! println!("{result}");
//!
//! let mu = result.parameter("mu").unwrap();
//! assert!(result.is_valid() && (mu.value - 5280.0).abs() < 4.0 * mu.error);
//! # Ok::<(), hadrix_fit::Error>(())
//! ```

mod after;
mod amplitude;
mod cost;
pub mod dalitz;
mod density;
mod engine;
mod error;
mod events;
mod fit;
mod generate;
mod model;
mod names;
mod plane;
mod quadrature;
mod report;
pub mod shapes;
mod templates;
mod toys;
mod validity;

pub use after::{Goodness, LocalMinimum, Significance, Weighted};
pub use engine::Engine;
pub use error::Error;
pub use events::{Data, Reading, Selected, Selection};
pub use fit::Fit;
pub use generate::Generator;
pub use hadrix_minimize::{Contour, Method, Objective, Order, ProfilePoint};
pub use hadrix_plot::Figure;
pub use hadrix_ranks::Ranks;
pub use hadrix_runtime::Device;
pub use hadrix_tables::{Column, Table};
pub use model::{Blinding, Category, Constraint, Cost, Model, ModelBuilder, Observable, Parameter, Template};
pub use report::{CategoryResult, Caveat, CaveatKind, ErrorMethod, Estimate, FitResult, Map, Quantity, View};
pub use toys::{Ensemble, Pulls, Study, Toy};
