//! Tests of the fitter against closed forms, finite differences and the results of other programs.

mod binned;
mod blinding;
mod categories;
mod constraints;
mod custom;
mod degenerate;
mod derivatives;
mod engines;
mod figures;
mod fixture;
mod generator;
mod integrals;
mod kinks;
mod loops;
mod meaning;
mod nvrtc;
mod pitfalls;
mod random;
mod references;
mod shapes;
mod size;
mod trees;
mod uncertainties;
mod units;
mod weights;
