//! Trigger configurations: what is accepted, and what the rest is told.

mod accepted;
mod common;
mod refused;
