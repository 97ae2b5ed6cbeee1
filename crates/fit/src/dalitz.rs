//! Amplitude models of three-body decays.
//!
//! A [`Decay`] is a sum of [`Component`]s. In a model's formula its name is a density on the Dalitz plot, and a fit
//! gives its fractions as a [`DecayResult`]. Masses are in GeV. Wherever a method takes `impl Display`, it takes a number
//! or a formula of the parameters.
//!
//! ```
//! use hadrix_fit::dalitz::{Component, Decay, LineShape};
//! use hadrix_fit::{Device, Fit, Model, Observable, Parameter};
//!
//! let rho = |name, pair| Component::new(name, LineShape::BreitWigner).pair(pair).spin(1).with("mass", 0.775);
//! let decay = Decay::new("d0", 1.86484, [0.13498, 0.13957, 0.13957])
//!     .radii(1.5, 5.0)
//!     .component(rho("rho_plus", 12).with("width", 0.149))
//!     .component(rho("rho_minus", 13).with("width", 0.149).coefficient("re", "im"));
//! let model = Model::builder()
//!     .observable(Observable::new("m12_sq", 0.0, 3.0))
//!     .observable(Observable::new("m13_sq", 0.0, 3.0))
//!     .parameter(Parameter::new("re", 0.7))
//!     .parameter(Parameter::new("im", 0.1))
//!     .decay(decay)
//!     .build("d0")?;
//! let data = model.generator().events(5000).generate()?;
//!
//! let result = Fit::new(&model, &data, &Device::cpu(1))?.minimize()?;
//! let fractions = &result.categories[0].decays[0].fractions;
//! assert!((fractions[1].value / fractions[0].value - 0.5).abs() < 0.05);
//! # Ok::<(), hadrix_fit::Error>(())
//! ```

pub use crate::model::dalitz::{Component, Convention, Decay, Frame, LineShape};
pub use crate::report::DecayResult;
