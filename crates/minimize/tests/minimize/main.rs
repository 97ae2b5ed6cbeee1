//! Tests of the minimiser against known answers.

mod classic;
mod degenerate;
mod events;
mod fixture;
mod intervals;
mod jet;
mod kinks;
mod limits;
mod quadratics;
mod status;
