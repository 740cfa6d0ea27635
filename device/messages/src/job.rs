//! What `puce run --qemu` asks of a firmware.

use serde::{Deserialize, Serialize};

/// Leads the postcard encoding of a [`Job`] in flash. Blank flash and script slots never hold it.
pub const MAGIC: [u8; 8] = *b"puce job";

/// One run of one script.
#[derive(Serialize, Deserialize)]
pub struct Job<'a> {
    /// The script.
    pub image: &'a [u8],
    /// The fuel in each slice.
    pub fuel: u32,
    /// The time at which to stop the script, in microseconds.
    pub limit: u64,
    /// The signature hash of the `pub fn` to call after the outermost code, and its arguments.
    pub call: Option<(u32, Arguments)>,
}

/// The cells that a call is given.
pub type Arguments = heapless::Vec<u32, 32>;
