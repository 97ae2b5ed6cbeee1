//! Memory, launches and run-time compilation.

mod launch;
mod memory;
mod nvrtc;
mod timing;
