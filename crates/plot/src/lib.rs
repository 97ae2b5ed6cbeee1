//! Draws data with error bars, fitted curves, pulls and maps as SVG, PNG or text for a terminal.
//!
//! Build a [`Figure`] from two [`Axis`] values, then call [`Figure::svg`] or [`Figure::terminal`].
//! Ranges, ticks and the place of the legend are chosen for you. Any input gives a figure: values that
//! are not finite are left out, and text is never read as markup. This crate does no I/O and knows no physics.
//!
//! ```
//! use hadrix_plot::{Axis, Curve, Figure, Point, Pull};
//!
//! let model = |t: f64| 400.0 * (-t / 1.5).exp() + 10.0;
//! let bins = [(0.5, 305.0), (1.5, 148.0), (2.5, 91.0), (3.5, 44.0_f64)];
//! let points = bins.map(|(x, y)| Point { x, half_width: 0.5, y, below: y.sqrt(), above: y.sqrt() });
//! let pulls = bins.map(|(x, y)| Pull { x, half_width: 0.5, value: (y - model(x)) / model(x).sqrt() });
//! let total = (0..=100).map(|step| 0.04 * f64::from(step)).map(|t| [t, model(t)]).collect();
//!
//! let figure = Figure::new(Axis::new("Decay time").unit("ps"), Axis::new("Candidates / (1 ps)"))
//!     .points("Data", points.into())
//!     .curve(Curve::new("Fit", total))
//!     .curve(Curve::new("Background", vec![[0.0, 10.0], [4.0, 10.0]]).component())
//!     .pulls(pulls.into())
//!     .note("τ = 1.50 ± 0.09 ps");
//! assert!(figure.svg().contains("Decay time [ps]"));
//! println!("{}", figure.terminal(80, false));
//! ```
//!
//! # The `png` feature
//!
//! It adds `Figure::png`, which needs no installed fonts because it embeds one face, DejaVu Sans Condensed.
//! That face is under the Bitstream Vera and Arev licences:
//! a program that contains it may be distributed freely, and must come with their notices, which are in
//! the `dejavu` crate's `assets` folder. The licences put no conditions on the pictures.

#![forbid(unsafe_code)]

mod axis;
mod figure;
mod geometry;
mod map;
mod page;
#[cfg(feature = "png")]
mod png;
mod ranges;
mod scale;
mod style;
mod svg;
mod terminal;
mod text;
mod ticks;

#[doc(hidden)]
pub mod words;

pub use axis::Axis;
pub use figure::{Curve, Figure, Point, Pull};
pub use map::{Cell, Shading};
#[cfg(feature = "png")]
pub use png::Error;
