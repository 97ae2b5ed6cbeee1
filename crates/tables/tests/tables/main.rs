//! Tables as their users see them.

mod binary_damage;
mod cells;
mod common;
mod damage;
mod dialects;
mod files;
mod formats;
mod formulas;
mod lists;
mod random;
mod round_trip;
mod samples;
mod streaming;
mod writing;
