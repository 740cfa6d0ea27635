//! Where defmt frames go, and what a crash does.

use core::cell::RefCell;

use critical_section::{CriticalSection, Mutex, RestoreState};

use crate::{hosted, ring};

#[defmt::global_logger]
struct Logger;

struct Frame {
    encoder: defmt::Encoder,
    batch: Batch,
    /// Set while a frame is being written: the state to which its end restores interrupts.
    restore: Option<RestoreState>,
}

static FRAME: Mutex<RefCell<Frame>> = Mutex::new(RefCell::new(Frame {
    encoder: defmt::Encoder::new(),
    batch: Batch(heapless::Vec::new()),
    restore: None,
}));

/// Encoded bytes that have not been sent yet. The encoder gives them one at a time, and sending
/// takes about as long for one as for many.
struct Batch(heapless::Vec<u8, 48>);

impl Batch {
    fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.0.is_full() {
                self.send();
            }
            let _ = self.0.push(byte);
        }
    }

    #[inline(never)]
    fn send(&mut self) {
        if hosted::active() {
            hosted::write(&self.0);
        } else {
            ring::write(&self.0);
        }
        self.0.clear();
    }
}

// SAFETY: a critical section lasts from `acquire` to `release`, and a nested `acquire` panics.
unsafe impl defmt::Logger for Logger {
    fn acquire() {
        // SAFETY: defmt pairs this with one call of `release`.
        let (restore, token) = unsafe { (critical_section::acquire(), CriticalSection::new()) };
        let frame = &mut *FRAME.borrow_ref_mut(token);
        assert!(frame.restore.replace(restore).is_none());
        frame.encoder.start_frame(|bytes| frame.batch.add(bytes));
    }

    unsafe fn write(bytes: &[u8]) {
        critical_section::with(|token| {
            let frame = &mut *FRAME.borrow_ref_mut(token);
            frame.encoder.write(bytes, |bytes| frame.batch.add(bytes));
        });
    }

    unsafe fn flush() {}

    unsafe fn release() {
        let restore = critical_section::with(|token| {
            let frame = &mut *FRAME.borrow_ref_mut(token);
            frame.encoder.end_frame(|bytes| frame.batch.add(bytes));
            frame.batch.send();
            frame.restore.take()
        });
        if let Some(restore) = restore {
            // SAFETY: this is the state that the matching `acquire` got.
            unsafe { critical_section::release(restore) };
        }
    }
}

/// Whether a frame can be started: not if the crash came in the middle of another.
fn can_log() -> bool {
    critical_section::with(|token| {
        FRAME.borrow(token).try_borrow().is_ok_and(|frame| frame.restore.is_none())
    })
}

/// Ends a firmware that cannot go on. The default handlers would hang for ever.
fn crash() -> ! {
    if hosted::active() {
        hosted::exit(1);
    }
    // A reset makes the outputs safe, and ends the trial of a script that led here.
    ring::linger();
    #[cfg(target_arch = "arm")]
    cortex_m::peripheral::SCB::sys_reset();
    #[cfg(not(target_arch = "arm"))]
    loop {
        core::hint::spin_loop();
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    if let Some(place) = info.location().filter(|_| can_log()) {
        defmt::println!("the firmware panicked at {=str}:{=u32}", place.file(), place.line());
    }
    crash()
}

fn processor_fault(address: usize) -> ! {
    if can_log() {
        defmt::println!("the firmware crashed at address {=usize:#010x}", address);
    }
    crash()
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception]
unsafe fn HardFault(frame: &cortex_m_rt::ExceptionFrame) -> ! {
    processor_fault(frame.pc() as usize)
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn exception(_frame: &riscv_rt::TrapFrame) -> ! {
    processor_fault(riscv::register::mepc::read())
}
