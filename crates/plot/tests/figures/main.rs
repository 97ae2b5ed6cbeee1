//! Tests of the figures through the public API, by reading back what is drawn.

mod fixture;
mod geometry;
mod key;
mod map;
#[cfg(feature = "png")]
mod png;
mod random;
mod terminal;
mod text;
mod ticks;
