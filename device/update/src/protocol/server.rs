//! The board's side of the protocol.

use embedded_storage::nor_flash::NorFlash;

use super::{CHUNK, Description, Frame, Receiver, Reply, Request};
use crate::{Error, Updater};

/// What a [`Server`] needs to know of its firmware.
pub trait Firmware {
    /// The signature hash of the function at this index of the firmware's table.
    fn function(&self, index: usize) -> Option<u32>;

    /// The [`checksum`](crate::checksum) of the machine code, from `__stext` to `__etext`.
    fn build(&mut self) -> Option<u32> {
        None
    }

    /// Copies out the oldest bytes of the log without forgetting them, and says how many.
    fn peek_output(&mut self, _into: &mut [u8]) -> usize {
        0
    }

    /// Forgets the oldest `count` bytes of the log, which the host now has.
    fn consume_output(&mut self, _count: usize) {}
}

/// Answers a host. Give it each byte that arrives, and send each frame that it returns.
#[derive(Default)]
pub struct Server {
    receiver: Receiver,
    /// How many bytes of output the host has acknowledged, and how many more it was last sent.
    acknowledged: u32,
    offered: u32,
}

impl Server {
    /// Takes one byte from the host. If it ends a sound request, serves that and gives the reply.
    pub fn receive<F: NorFlash>(
        &mut self,
        byte: u8,
        updater: &mut Updater<F>,
        firmware: &mut impl Firmware,
    ) -> Option<Frame> {
        let (id, request) = self.receiver.push(byte)?;
        let mut chunk = [0; CHUNK];
        let reply: Result<Reply<'_>, Error> = match request {
            Request::Describe => Ok(Reply::Description(Description {
                build: firmware.build(),
                ..(*updater.config()).into()
            })),
            Request::Functions { from } => Ok(Reply::Functions(hashes(firmware, from, &mut chunk))),
            Request::Slots => Ok(Reply::Slots(updater.entries())),
            Request::Begin { length, crc, proof } => updater
                .begin(length, crc, proof.try_into().ok())
                .map(|sequence| Reply::Begun { sequence }),
            Request::Write { offset, bytes } => {
                updater.write(offset, bytes).map(|next| Reply::Written { next })
            }
            Request::Finish { sequence } => updater.finish(sequence).map(Reply::Stored),
            Request::Output { received } => {
                let end = self.acknowledged.wrapping_add(self.offered);
                if received == Some(end) {
                    firmware.consume_output(self.offered as usize);
                    self.acknowledged = end;
                }
                let count = firmware.peek_output(&mut chunk).min(CHUNK);
                self.offered = count as u32;
                let end = self.acknowledged.wrapping_add(self.offered);
                Ok(Reply::Output { end, bytes: &chunk[..count] })
            }
        };
        Frame::new(id, &reply.unwrap_or_else(Reply::Refused))
    }
}

fn hashes<'a>(firmware: &impl Firmware, from: u32, chunk: &'a mut [u8; CHUNK]) -> &'a [u8] {
    let hashes = (from..=u32::MAX).map_while(|index| firmware.function(index as usize));
    let mut length = 0;
    for (place, hash) in chunk.as_chunks_mut().0.iter_mut().zip(hashes) {
        *place = hash.to_le_bytes();
        length += place.len();
    }
    &chunk[..length]
}
