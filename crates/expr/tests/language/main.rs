//! Tests of the language through its public API.

mod derivatives;
mod emitted;
mod fixture;
mod interpreter;
mod limits;
mod loops;
mod meaning;
mod messages;
mod random;
