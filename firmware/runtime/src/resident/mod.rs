//! Life on a real board: scripts come from the slots, and updates from a probe or a serial line.
//!
//! Nothing here uses semihosting, or waits without limit for a host.

mod inbox;
mod link;

use core::ops::ControlFlow::{Break, Continue};
use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;
use puce_messages::log::Message;
pub use puce_update::{Config, publish};
use puce_update::{Reason, State, Updater};
use puce_vm::run::{End, Goal};
use puce_vm::{Firmware, Host, Vm};

pub use inbox::{has_input, offer};
use link::Link;

use crate::clock::POLL_PERIOD;
use crate::{report, ring};

/// A slice takes at most 13 ms at 16 MHz, so no script delays an answer to the host for long.
const FUEL: u32 = 1000;

/// A board that keeps its scripts in flash.
///
/// Its serial interrupt calls [`offer`], its [`Host::is_congested`] calls [`is_congested`], and its
/// [`Host::needs_processor`] calls [`has_input`].
pub trait Resident: Host + Firmware {
    /// Sets [`Host::now`] back to zero, for a script that is about to start.
    fn restart_clock(&mut self);

    /// Sends bytes down the serial line.
    fn send(&mut self, bytes: &[u8]);

    /// Waits for an interrupt or until this time, which may have passed. It may return sooner.
    fn nap_until(&mut self, deadline: u64) -> impl Future<Output = ()>;
}

/// Whether a script's slice must end, so that what it has printed can be sent.
pub fn is_congested() -> bool {
    ring::is_congested()
}

/// Whether [`with_key`] adds a key. Checking a signature takes about 5 KiB of the stack.
pub const HAS_KEY: bool = cfg!(feature = "signed");

/// With the feature `signed`, adds the public key in the file that `PUCE_PUBLIC_KEY` names.
pub const fn with_key(config: Config) -> Config {
    #[cfg(feature = "signed")]
    let config = config.signed_by(*include_bytes!(env!("PUCE_PUBLIC_KEY")));
    config
}

/// Runs the newest sound script in `ram` and takes updates, for ever.
///
/// # Safety
///
/// The processor must see `flash` at `config.base`, and nothing else may write to the slots.
pub async unsafe fn run<B: Resident, F: NorFlash>(
    board: &mut B,
    ram: &mut [u32],
    flash: F,
    config: &Config,
) -> ! {
    ring::open();
    let Ok(updater) = Updater::open(flash, config) else { panic!("bad slots") };
    let mut runner = Runner { board, updater, link: Link::default() };
    loop {
        let gave_way = match runner.updater.next_script() {
            // SAFETY: the caller says that this is mapped flash, and the updater leaves it alone
            // until `stopped` or `fail`, after which the image is not used.
            Some(image) => runner.run_script(unsafe { mapped(image) }, ram).await,
            None => false,
        };
        runner.updater.stopped();
        while !gave_way && !runner.updater.must_stop() {
            runner.serve();
            runner.rest(u64::MAX).await;
        }
        runner.board.stop();
    }
}

unsafe fn mapped<'a>(addresses: Range<u32>) -> &'a [u8] {
    // SAFETY: passed on to the caller.
    unsafe { core::slice::from_raw_parts(addresses.start as *const u8, addresses.len()) }
}

struct Runner<'a, B, F> {
    board: &'a mut B,
    updater: Updater<F>,
    link: Link,
}

impl<B: Resident, F: NorFlash> Runner<'_, B, F> {
    /// Runs a script until it ends or an update stops it. True if it failed its trial.
    async fn run_script(&mut self, image: &[u8], ram: &mut [u32]) -> bool {
        self.announce(image);
        let mut vm = match Vm::load(image, ram, B::FUNCTIONS) {
            Ok(vm) => vm,
            Err(error) => {
                report::refused(error);
                return self.updater.fail(Reason::NotLoaded);
            }
        };
        self.board.restart_clock();
        self.link.restart(self.updater.running().is_some_and(|entry| entry.state == State::Tried));
        let mut trial_end = self.updater.tick(0);
        while !self.updater.must_stop() {
            let now = self.board.now();
            let wake = if self.link.holds_back_script(now) {
                now + POLL_PERIOD
            } else {
                let status = ring::in_script(|| vm.run(self.board, FUEL));
                match Goal::End.after_slice(&mut vm, status, false) {
                    Continue(wake) => {
                        trial_end = self.updater.tick(self.board.now());
                        wake.time(now + POLL_PERIOD)
                    }
                    Break(End::Faulted(kind)) => {
                        self.board.stop();
                        // A host that attached after the start must learn whose offsets follow.
                        self.announce(image);
                        report::fault(&vm, kind);
                        let offset = vm.backtrace().next().unwrap_or_default();
                        return self.updater.fail(Reason::Fault { kind: kind as u8, offset });
                    }
                    Break(_) => {
                        self.updater.confirm();
                        report::finished([0; 2]);
                        break;
                    }
                }
            };
            self.serve();
            self.rest(wake.min(trial_end.unwrap_or(u64::MAX))).await;
        }
        false
    }

    fn announce(&self, image: &[u8]) {
        let sequence = self.updater.running().map_or(0, |entry| entry.sequence);
        Message::Script { sequence, checksum: puce_update::checksum(image) }.log();
    }

    fn serve(&mut self) {
        self.link.serve(self.board, &mut self.updater);
        match ring::take_lost() {
            0 => {}
            frames => Message::Lost { frames }.log(),
        }
    }

    async fn rest(&mut self, until: u64) {
        if !self.updater.must_stop() {
            let until = until.min(self.link.next_look(self.board.now()));
            self.board.nap_until(until).await;
        }
    }
}
