//! What the tests, the fuzzers and the benchmark share. Anything that goes wrong here panics.

#[cfg(feature = "command")]
pub mod command;
#[cfg(feature = "probe")]
pub mod rig;
pub mod sketch;
