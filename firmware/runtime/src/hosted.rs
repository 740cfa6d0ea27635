//! One run under QEMU: takes the job that `puce` left in flash, logs by semihosting, and exits.

use core::cell::{Cell, RefCell};

use critical_section::Mutex;
use defmt::println;
use puce_messages::job::{Job, MAGIC};
use puce_vm::fuel::INSTRUCTIONS_PER_FUEL;
use puce_vm::print::Printed;
use puce_vm::{Function, Host, StartError, Status, Vm};
use semihosting::io::{Stdout, Write};

use crate::{Board, report, resident, wake_time};

/// Slices shrink as the job's limit comes near, but not below this fuel.
const LAST_SLICE: u32 = 1000;

/// The job's limit of time.
static LIMIT: Mutex<Cell<u64>> = Mutex::new(Cell::new(u64::MAX));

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

/// A board whose script prints nothing from the job's limit on.
#[repr(transparent)]
struct Limited<B>(B);

impl<B: Board> Limited<B> {
    // SAFETY: a function that takes a `B` can take what is a transparent `B`.
    const FUNCTIONS: &[Function<Self>] =
        unsafe { core::slice::from_raw_parts(B::FUNCTIONS.as_ptr().cast(), B::FUNCTIONS.len()) };

    fn new(board: &mut B, limit: u64) -> &mut Self {
        critical_section::with(|token| LIMIT.borrow(token).set(limit));
        // SAFETY: it is a transparent `B`.
        unsafe { &mut *core::ptr::from_mut(board).cast() }
    }
}

impl<B: Board> Host for Limited<B> {
    fn now(&mut self) -> u64 {
        self.0.now()
    }

    fn print(&mut self, item: Printed<'_>) {
        if self.now() < critical_section::with(|token| LIMIT.borrow(token).get()) {
            self.0.print(item);
        }
    }

    fn is_congested(&mut self) -> bool {
        self.0.is_congested()
    }

    fn task_spawned(&mut self, task: u8) {
        self.0.task_spawned(task);
    }
}

/// Carries out the job and reports how it went.
pub(crate) fn run<B: Board>(board: &mut B, ram: &mut [u32], job: &Job<'_>) -> ! {
    println!("puce.started");
    if resident::HAS_KEY {
        report::refused("it has a key, and runs only the signed scripts in its slots");
        exit(0);
    }
    match Vm::load(job.image, ram, Limited::<B>::FUNCTIONS) {
        Ok(mut vm) => {
            let (ending, busy) = drive(&mut vm, Limited::new(board, job.limit), job);
            if !matches!(ending, Ending::Finished) {
                board.stop();
            }
            println!("puce.busy {=u64}", busy);
            match ending {
                Ending::Finished => report::finished(vm.result().unwrap_or_default()),
                Ending::TimeUp => println!("puce.time-up"),
                Ending::Faulted(kind) => report::fault(&vm, kind),
                Ending::NotStarted(error) => report::refused(error),
            }
        }
        Err(error) => report::refused(error),
    }
    exit(0)
}

enum Ending {
    Finished,
    TimeUp,
    Faulted(puce_vm::FaultKind),
    NotStarted(StartError),
}

/// Runs the script to its end, or to the end of the job's call. Also gives the nanoseconds for
/// which the processor was awake in that call, or else in the whole script.
fn drive<B: Board>(
    vm: &mut Vm<'_, Limited<B>>,
    limited: &mut Limited<B>,
    job: &Job<'_>,
) -> (Ending, u64) {
    let mut pending = job.call.as_ref();
    // The clock's reading when the count began, moved on by each nap since.
    let mut origin = limited.0.clock().nanoseconds();
    let mut now = 0;
    let ending = loop {
        let status = vm.run(limited, slice_fuel(job, now));
        let board = &mut limited.0;
        now = board.now();
        if now >= job.limit {
            break Ending::TimeUp;
        }
        if let Status::Faulted(kind) = status {
            break Ending::Faulted(kind);
        }
        if let Some((hash, arguments)) = pending {
            let before = board.clock().nanoseconds();
            match vm.start(*hash, arguments) {
                Ok(()) => {
                    (pending, origin) = (None, before);
                    continue;
                }
                Err(StartError::Busy) => {}
                Err(error) => break Ending::NotStarted(error),
            }
        } else if job.call.is_some() && vm.result().is_some() {
            break Ending::Finished;
        }
        match wake_time(status, now) {
            None => break Ending::Finished,
            Some(wake) if wake <= now => {}
            Some(wake) => {
                let before = board.clock().nanoseconds();
                board.clock().nap_until(wake.min(job.limit));
                origin += board.clock().nanoseconds() - before;
                now = board.now();
                if now >= job.limit {
                    break Ending::TimeUp;
                }
            }
        }
    };
    (ending, limited.0.clock().nanoseconds() - origin)
}

/// The fuel for a slice that starts now, so that it ends about at the limit at the latest. Under
/// QEMU an instruction takes a nanosecond.
fn slice_fuel(job: &Job<'_>, now: u64) -> u32 {
    let fits =
        job.limit.saturating_sub(now).saturating_mul(u64::from(1000 / INSTRUCTIONS_PER_FUEL));
    job.fuel.min(u32::try_from(fits).unwrap_or(u32::MAX).max(LAST_SLICE))
}
