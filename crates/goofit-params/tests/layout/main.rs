//! Tests of the container through its public API.

mod examples;
mod limits;
mod random;
