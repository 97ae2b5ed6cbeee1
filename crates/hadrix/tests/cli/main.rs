//! The program as a user or a script sees it.

mod commands;
mod common;
mod convert;
mod failures;
mod inspect;
#[cfg(target_os = "linux")]
mod memory;
mod sample;
mod tables;
mod trigger;
