//! Tables as their users see them.

mod cells;
mod common;
mod damage;
mod dialects;
mod files;
mod random;
mod samples;
mod writing;
