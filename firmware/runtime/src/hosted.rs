//! One run under QEMU: takes the job that `puce` left in flash, logs by semihosting, and exits.

use core::cell::RefCell;
use core::ops::ControlFlow::{Break, Continue};

use critical_section::Mutex;
use puce_messages::job::{Job, MAGIC};
use puce_messages::log::Message;
use puce_vm::fuel::INSTRUCTIONS_PER_FUEL;
use puce_vm::run::{End, Goal};
use puce_vm::{Firmware, Host, Vm};
use semihosting::io::{Stdout, Write};

use crate::clock::{Clock, POLL_PERIOD, Timer};
use crate::{report, resident};

/// Slices shrink as the job's limit comes near, but not below this fuel.
const LAST_SLICE: u32 = 1000;

/// A board: the functions that it gives to scripts, and a clock.
pub trait Board: Host + Firmware {
    /// What its clock counts.
    type Timer: Timer;

    /// The clock that [`Host::now`] reads.
    fn clock(&mut self) -> &mut Clock<Self::Timer>;
}

/// The job in flash, if there is one. Only then is there a host to answer semihosting calls.
pub fn job() -> Option<Job<'static>> {
    postcard::from_bytes(encoded_job()?).ok()
}

pub(crate) fn active() -> bool {
    encoded_job().is_some()
}

fn encoded_job() -> Option<&'static [u8]> {
    unsafe extern "C" {
        static _puce_scripts_start: u8;
        static _puce_scripts_end: u8;
    }
    let start = &raw const _puce_scripts_start;
    let length = (&raw const _puce_scripts_end).addr() - start.addr();
    // SAFETY: `memory.x` puts these symbols around readable flash, and while a job is there
    // nothing writes to it.
    unsafe { core::slice::from_raw_parts(start, length) }.strip_prefix(&MAGIC)
}

pub(crate) fn write(bytes: &[u8]) {
    static CONSOLE: Mutex<RefCell<Option<Stdout>>> = Mutex::new(RefCell::new(None));
    critical_section::with(|token| {
        let mut console = CONSOLE.borrow_ref_mut(token);
        if console.is_none() {
            *console = semihosting::io::stdout().ok();
        }
        if console.as_mut().is_none_or(|console| console.write_all(bytes).is_err()) {
            // Nobody is listening any more.
            exit(1);
        }
    });
}

/// Ends QEMU with this status.
pub fn exit(status: i32) -> ! {
    semihosting::process::exit(status)
}

/// Carries out the job and reports how it went.
pub(crate) fn run<B: Board>(board: &mut B, ram: &mut [u32], job: &Job<'_>) -> ! {
    Message::Started.log();
    if resident::HAS_KEY {
        report::refused("it has a key, and runs only the signed scripts in its slots");
        exit(0);
    }
    match Vm::load(job.image, ram, B::FUNCTIONS) {
        Ok(mut vm) => {
            vm.mute_from(job.limit);
            let (end, nanoseconds) = drive(&mut vm, board, job);
            if !matches!(end, End::Finished(_)) {
                board.stop();
            }
            Message::Busy { nanoseconds }.log();
            match end {
                End::Finished(cells) => report::finished(cells),
                End::TimeUp => Message::TimeUp.log(),
                End::Faulted(kind) => report::fault(&vm, kind),
                End::NotStarted(error) => report::refused(error),
            }
        }
        Err(error) => report::refused(error),
    }
    exit(0)
}

/// Runs the script to its end, or to the end of the job's call. Also gives the nanoseconds for
/// which the processor was awake in that call, or else in the whole script.
fn drive<B: Board>(vm: &mut Vm<'_, B>, board: &mut B, job: &Job<'_>) -> (End, u64) {
    let mut goal = match &job.call {
        Some((hash, arguments)) => Goal::Call { hash: *hash, arguments },
        None => Goal::End,
    };
    // The clock's reading when the count began, moved on by each nap since.
    let mut origin = board.clock().nanoseconds();
    let mut now = 0;
    let end = loop {
        let status = vm.run(board, slice_fuel(job, now));
        now = board.now();
        let before_call = matches!(goal, Goal::Call { .. }).then(|| board.clock().nanoseconds());
        let wake = match goal.after_slice(vm, status, now >= job.limit) {
            Continue(wake) => wake.time(now + POLL_PERIOD),
            Break(end) => break end,
        };
        if let (Goal::Return, Some(time)) = (goal, before_call) {
            origin = time;
        }
        if wake > now {
            let before = board.clock().nanoseconds();
            board.clock().nap_until(wake.min(job.limit));
            origin += board.clock().nanoseconds() - before;
            now = board.now();
            if now >= job.limit {
                break End::TimeUp;
            }
        }
    };
    (end, board.clock().nanoseconds() - origin)
}

/// The fuel for a slice that starts now, so that it ends about at the limit at the latest. Under
/// QEMU an instruction takes a nanosecond.
fn slice_fuel(job: &Job<'_>, now: u64) -> u32 {
    let fits =
        job.limit.saturating_sub(now).saturating_mul(u64::from(1000 / INSTRUCTIONS_PER_FUEL));
    job.fuel.min(u32::try_from(fits).unwrap_or(u32::MAX).max(LAST_SLICE))
}
