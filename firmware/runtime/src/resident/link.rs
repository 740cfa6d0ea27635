//! The board's dealings with a host: serial requests, and keeping pace with whoever reads the log.

use core::marker::PhantomData;

use embedded_storage::nor_flash::NorFlash;
use puce_update::Updater;
use puce_update::protocol::{self, MAX_FRAME, Server};
use puce_vm::Function;

use super::{Resident, inbox};
use crate::clock::POLL_PERIOD;
use crate::ring;

/// The microseconds after which a silent host is taken to have left.
const PATIENCE: u64 = 1_000_000;

#[derive(Default)]
pub struct Link {
    server: Server,
    /// When the last serial request came, if the host is still taken to be there.
    last_request: Option<u64>,
    /// Whether someone reads the log, so that a script should wait rather than lose output.
    has_reader: bool,
    read_position: usize,
    /// Since when a script has been held back without the reader moving.
    held_since: Option<u64>,
    build: Option<u32>,
}

impl Link {
    /// Follows the clock back to zero. Whoever sent a new script is likely to want its output.
    pub fn restart(&mut self, script_is_new: bool) {
        self.last_request = self.last_request.map(|_| 0);
        self.held_since = None;
        self.has_reader |= script_is_new;
    }

    /// Answers what has come down the serial line. A flood cannot keep it from returning.
    pub fn serve<B: Resident, F: NorFlash>(&mut self, board: &mut B, updater: &mut Updater<F>) {
        let mut firmware = BoardFirmware::<B> { build: &mut self.build, board: PhantomData };
        for byte in core::iter::from_fn(inbox::take).take(MAX_FRAME) {
            if let Some(reply) = self.server.receive(byte, updater, &mut firmware) {
                inbox::claim(true);
                board.send(reply.bytes());
                self.last_request = Some(board.now());
                break;
            }
        }
        if self.last_request.take_if(|time| board.now() - *time > PATIENCE).is_some() {
            inbox::claim(false);
        }
    }

    /// Whether the script should wait for the log's reader to catch up.
    pub fn holds_back_script(&mut self, now: u64) -> bool {
        let position = ring::read_position();
        if core::mem::replace(&mut self.read_position, position) != position {
            (self.has_reader, self.held_since) = (true, None);
        }
        if !self.has_reader || !ring::is_congested() {
            return false;
        }
        self.has_reader = now - *self.held_since.get_or_insert(now) < PATIENCE;
        self.has_reader
    }

    /// The latest time to serve again. An interrupt just before a nap does not end it, and a probe
    /// that reads the log raises none.
    pub fn next_look(&self, now: u64) -> u64 {
        if self.last_request.is_some() {
            now + POLL_PERIOD
        } else if ring::has_lost() {
            now + PATIENCE
        } else {
            u64::MAX
        }
    }
}

struct BoardFirmware<'a, B> {
    build: &'a mut Option<u32>,
    board: PhantomData<B>,
}

impl<B: Resident> protocol::Firmware for BoardFirmware<'_, B> {
    fn function(&self, index: usize) -> Option<u32> {
        B::FUNCTIONS.get(index).map(Function::hash)
    }

    fn build(&mut self) -> Option<u32> {
        unsafe extern "C" {
            static __stext: u8;
            static __etext: u8;
        }
        let code = (&raw const __stext) as u32..(&raw const __etext) as u32;
        // SAFETY: the linker script puts these symbols around the firmware's code.
        Some(
            *self
                .build
                .get_or_insert_with(|| puce_update::checksum(unsafe { super::mapped(code) })),
        )
    }

    fn peek_output(&mut self, into: &mut [u8]) -> usize {
        ring::peek(into)
    }

    fn consume_output(&mut self, count: usize) {
        ring::consume(count);
    }
}
