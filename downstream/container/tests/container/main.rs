//! A container defined outside the trigger gets its lines run and its IDs reported.

mod common;
mod failure;
mod limits;
mod nvrtc;
mod reports;
