//! The program as a user or a script sees it.

mod cluster;
mod commands;
mod common;
mod convert;
mod demo;
mod failures;
mod fit;
mod formats;
mod inspect;
mod lines;
#[cfg(target_os = "linux")]
mod memory;
mod physics;
mod released;
mod sample;
mod streaming;
mod tables;
mod trigger;
mod validation;
