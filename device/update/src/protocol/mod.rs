//! Updates and output over any link that carries bytes.
//!
//! The host asks and the board answers; the board never speaks first. Every request may be
//! repeated, so all that a host does about a lost or damaged frame is to ask again.

mod frame;
mod server;

use serde::{Deserialize, Serialize};

pub use frame::{Frame, MAX_FRAME, Message, Receiver};
pub use server::{Firmware, Server};

use crate::{Config, Entry, Error};

/// The version of the protocol, and of the slots.
pub const VERSION: u8 = 1;

/// The most bytes of a script, or of output, that one frame carries.
pub const CHUNK: usize = 128;

/// What a host asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request<'a> {
    /// What firmware is this? Answered by [`Reply::Description`].
    Describe,
    /// Which functions does it provide? Answered by [`Reply::Functions`].
    Functions {
        /// The index of the first one wanted.
        from: u32,
    },
    /// What do the slots hold? Answered by [`Reply::Slots`].
    Slots,
    /// Erase the spare slot for a script. Answered by [`Reply::Begun`].
    Begin {
        /// The script's length.
        length: u32,
        /// Its [`checksum`](crate::checksum).
        crc: u32,
        /// Its [`Proof`](crate::signature::Proof), or nothing if it is not signed.
        proof: &'a [u8],
    },
    /// Take a piece of the script. Answered by [`Reply::Written`].
    Write {
        /// Where in the script it starts.
        offset: u32,
        /// At most [`CHUNK`] bytes.
        bytes: &'a [u8],
    },
    /// Commit the script and start it. Answered by [`Reply::Stored`].
    Finish {
        /// What `Begun` said.
        sequence: u32,
    },
    /// What has been logged? Answered by [`Reply::Output`].
    Output {
        /// The `end` of the last output received, which the board may now forget.
        received: Option<u32>,
    },
}

/// What a board answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply<'a> {
    /// The firmware's limits and terms.
    Description(Description),
    /// Signature hashes, four little-endian bytes each. None past the last.
    Functions(&'a [u8]),
    /// What each slot holds.
    Slots([Option<Entry>; 2]),
    /// The slot is erased.
    Begun {
        /// The sequence number that the script will have.
        sequence: u32,
    },
    /// The piece has been seen.
    Written {
        /// The offset that the board wants next.
        next: u32,
    },
    /// The script is in its slot.
    Stored(Entry),
    /// The oldest output that the host has not acknowledged.
    Output {
        /// A count of all the bytes logged up to the end of these.
        end: u32,
        /// At most [`CHUNK`] bytes.
        bytes: &'a [u8],
    },
    /// The request was turned down.
    Refused(Error),
}

/// A firmware's limits and terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// Its [`VERSION`].
    pub version: u8,
    /// The bytes of RAM that it lends to a script.
    pub script_ram: u32,
    /// The most bytes that a script may have.
    pub capacity: u32,
    /// The length of a trial.
    pub trial_ms: u32,
    /// The public key that scripts must be signed by.
    pub key: Option<[u8; 32]>,
    /// The checksum of its machine code, by which a host knows whether its ELF decodes the output.
    pub build: Option<u32>,
}

impl From<Config> for Description {
    fn from(config: Config) -> Self {
        let Config { script_ram, trial_ms, .. } = config;
        let (capacity, key) = (config.capacity(), config.key());
        Self { version: VERSION, script_ram, capacity, trial_ms, key, build: None }
    }
}
