//! Runs scripts, their tests and the REPL: on the simulator, as machine code, or under QEMU.

pub mod batch;
pub mod launch;
pub mod native;
pub mod profile;
pub mod repl;
pub mod simulation;
pub mod testing;
