//! Frames: `0x00, COBS(direction, id, postcard(message), CRC-32), 0x00`.

use serde::{Deserialize, Serialize};

use super::{CHUNK, Reply, Request};
use crate::checksum;

/// The most bytes in a frame, with its delimiters.
pub const MAX_FRAME: usize = CHUNK + 24;

/// What a frame can carry.
pub trait Message<'a>: Serialize + Deserialize<'a> {
    /// A frame's first byte. On a line that echoes, it keeps either side from hearing itself.
    const DIRECTION: u8;
}

impl<'a> Message<'a> for Request<'a> {
    const DIRECTION: u8 = b'?';
}

impl<'a> Message<'a> for Reply<'a> {
    const DIRECTION: u8 = b'!';
}

/// A message, ready to send.
pub struct Frame {
    bytes: [u8; MAX_FRAME],
    length: usize,
}

impl Frame {
    /// Encodes a message. A reply bears its request's `id`. `None` if the message is too long.
    pub fn new<'a, M: Message<'a>>(id: u8, message: &M) -> Option<Self> {
        let mut plain = [0; MAX_FRAME];
        let plain = postcard::to_slice(&(M::DIRECTION, id, message), &mut plain).ok()?;
        let mut bytes = [0; MAX_FRAME];
        // The leading zero ends whatever noise, or script's own traffic, came before.
        let mut encoder = cobs::CobsEncoder::new(&mut bytes[1..MAX_FRAME - 1]);
        encoder.push(plain).ok()?;
        encoder.push(&checksum(plain).to_le_bytes()).ok()?;
        let length = encoder.finalize() + 2;
        Some(Self { bytes, length })
    }

    /// The bytes to send.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// Finds frames in a stream of bytes, and drops all else.
pub struct Receiver {
    bytes: [u8; MAX_FRAME],
    /// The bytes since the last zero, which may be more than were kept.
    length: usize,
}

impl Default for Receiver {
    fn default() -> Self {
        Self { bytes: [0; MAX_FRAME], length: 0 }
    }
}

impl Receiver {
    /// Takes one byte, and gives the id and message of the sound frame that it ends, if any.
    pub fn push<'a, M: Message<'a>>(&'a mut self, byte: u8) -> Option<(u8, M)> {
        if byte != 0 {
            if let Some(place) = self.bytes.get_mut(self.length) {
                *place = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }
        let frame = self.bytes.get_mut(..core::mem::take(&mut self.length))?;
        let length = cobs::decode_in_place(frame).ok()?;
        let (plain, crc) = frame.get(..length)?.split_last_chunk()?;
        let ([direction, id], message) = plain.split_first_chunk()?;
        if *direction != M::DIRECTION || checksum(plain) != u32::from_le_bytes(*crc) {
            return None;
        }
        Some((*id, postcard::from_bytes(message).ok()?))
    }
}
