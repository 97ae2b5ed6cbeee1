//! Minimises a function within limits, and says how far to trust the result.
//!
//! Implement [`Objective`], or wrap a closure with [`from_fn`], and give it to a [`Minimizer`]. The
//! [`Minimum`] that comes back holds the covariance and everything that may be wrong with it. From
//! there the same minimizer finds [intervals](Minimizer::minos), [profiles](Minimizer::profile) and
//! [contours](Minimizer::contour). This crate does no I/O and knows nothing of events or devices.
//!
//! ```
//! use hadrix_minimize::{EndStatus, Minimizer, Parameter, from_fn};
//!
//! // 25 events in a signal region, and 9 in a sideband with the same background.
//! let poisson = |seen: f64, mean: f64| mean - seen * mean.ln();
//! let mut nll = from_fn(|x| poisson(25.0, x[0] + x[1]) + poisson(9.0, x[1]));
//!
//! let minimizer = Minimizer::new(vec![
//!     Parameter::new("signal", 1.0).limits(0.0, f64::INFINITY),
//!     Parameter::new("background", 1.0).limits(0.0, f64::INFINITY),
//! ]);
//! let minimum = minimizer.minimize(&mut nll)?;
//! assert!(minimum.is_valid(), "{}", minimum.stop);
//! assert!((minimum.x[0] - 16.0).abs() < 0.02);
//!
//! let covariance = minimum.covariance.as_ref().expect("a valid minimum has a covariance");
//! assert!((covariance.error(0) - 34f64.sqrt()).abs() < 0.01);
//!
//! let background = minimizer.minos(&mut nll, &minimum, 1)?;
//! assert_eq!(background.upper.status, EndStatus::Found);
//! assert!((background.upper.offset - 3.342).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod contour;
mod curvature;
mod descent;
mod error;
mod hesse;
mod kinks;
mod minimizer;
mod minimum;
mod minos;
mod model;
mod objective;
mod parameter;
mod problem;
mod profile;
mod search;
mod stencil;

pub use contour::Contour;
pub use error::Error;
pub use minimizer::{Method, Minimizer};
pub use minimum::{Calls, Covariance, Minimum, Side, Stop};
pub use minos::{End, EndStatus, Interval};
pub use objective::{FromFn, Objective, Order, from_fn};
pub use parameter::Parameter;
pub use profile::ProfilePoint;

type Vector = nalgebra::DVector<f64>;
type Matrix = nalgebra::DMatrix<f64>;
