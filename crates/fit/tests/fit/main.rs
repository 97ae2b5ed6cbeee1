//! Tests of the fitter against closed forms, finite differences and the results of other programs.

mod derivatives;
mod engines;
mod fixture;
mod nvrtc;
mod pitfalls;
mod random;
mod references;
mod shapes;
