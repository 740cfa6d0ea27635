//! Script updates that survive a power cut at any moment. `no_std`, no heap.
//!
//! Flash holds two slots. A new script goes into the one that the last good script is not in, runs
//! on trial, and gives way to the good one if it faults or resets the board. [`Updater`] is all
//! that a firmware needs; [`protocol::Server`] puts it on a serial line, a radio or a bus.
//!
//! ```
//! use puce_update::{Config, RamFlash, Reason, Updater};
//!
//! // Two slots of 1 KiB, at offsets 0 and 1024 of a flash driver.
//! const CONFIG: Config = Config::new([0, 1024], 1024);
//! let mut memory = [0xFF; 2048];
//! let mut updater = Updater::open(RamFlash(&mut memory), &CONFIG)?;
//!
//! updater.install(b"first image")?;
//! let first = updater.next_script().unwrap();
//! // Give the bytes at `first` to the VM, and call `tick` between slices of fuel.
//! updater.tick(0);
//! updater.tick(3_000_000); // The trial is over: this script is good.
//!
//! updater.install(b"second image")?;
//! assert!(updater.must_stop());
//! assert_ne!(updater.next_script().unwrap(), first);
//! updater.fail(Reason::Fault { kind: 0, offset: 7 });
//! assert_eq!(updater.next_script().unwrap(), first);
//! # Ok::<(), puce_update::Error>(())
//! ```

#![no_std]

mod config;
mod error;
pub mod protocol;
mod ram_flash;
pub mod signature;
mod slot;
mod slots;
mod updater;
mod writer;

pub use config::Config;
pub use error::{Error, Reason};
pub use ram_flash::RamFlash;
pub use slot::{Entry, State};
pub use slots::Slots;
pub use updater::Updater;
pub use writer::Writer;

static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// The CRC-32 that slots and frames use: that of zlib and Ethernet.
pub fn checksum(bytes: &[u8]) -> u32 {
    CRC.checksum(bytes)
}
