//! The trigger from files to files.

mod candidates;
mod common;
mod containers;
mod damage;
mod detectors;
mod documented;
mod lines;
mod mep;
mod nvrtc;
mod output;
mod parts;
mod prescales;
mod repeatable;
mod settings;
mod signals;
mod standard;
mod streaming;
mod summary;
mod variables;
mod vertices;
