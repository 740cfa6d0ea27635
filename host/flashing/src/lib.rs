//! Putting scripts on a real board and following them, through a debug probe or a serial line.

mod capabilities;
mod commands;
mod connect;
mod desktop;
mod device;
mod elf;
mod follow;
pub mod keys;
#[cfg(feature = "probe")]
mod probe;
mod progress;
mod serial;
mod watch;

pub use commands::{Flash, Monitor};
pub use connect::probes;
pub use desktop::Desktop;
pub use device::Link;
#[cfg(feature = "probe")]
pub use probe::Probes;
