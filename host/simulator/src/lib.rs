//! The simulator: the real VM and hardware modules, over simulated devices and virtual time.

mod buses;
mod clock;
mod controls;
mod devices;
mod plot;
mod scenario;
mod session;
mod signal;
mod simulator;
mod timeline;
mod trace;
mod view;
mod waveform;
mod wires;
mod world;

pub use scenario::Scenario;
pub use session::{Ending, Engine, Session};
pub use simulator::Simulator;
