//! The trigger from files to files.

mod common;
mod damage;
mod detectors;
mod lines;
mod mep;
mod nvrtc;
mod output;
mod prescales;
mod repeatable;
mod settings;
mod streaming;
mod variables;
