//! The machine's registers and memory.
//!
//! A [`Machine`] exists only for verified code, and keeps these invariants:
//!
//! - **Code**: between instructions, `ip` is one byte before an instruction of the current
//!   function (rules `Tiling`, `Opcode`, `PastEnd`, `Target`), or before the first `Finish`.
//! - **Frame**: `fp` starts that function's frame, which with the margin above it lies inside the
//!   task's stack; every call and start checks that. Locals are inside it (`Local`, `Frame`).
//! - **Stack**: `sp` is as far above the frame as the verifier worked out, so within the margin
//!   (`Underflow`, `Overflow`, `Leftover`, `Results`).
//! - **Returns**: below `rp` lie the task's return records, which no reference reaches.
//! - **Fence**: any other access checks its reference against the data or the constants.
//!
//! The registers mean something only while they belong to a task. The scheduler knows when that is
//! so, and every function here that needs it is `unsafe`.
#![allow(unsafe_code)]

mod call;
mod dispatch;
mod load;
mod memory;
mod record;
mod steps;
mod tasks;

pub(crate) use call::{Attempt, Link};
pub use call::{Call, Function, Interrupt, Reply, Slice};
pub(crate) use record::Record;

use crate::FaultKind;
use crate::image::FunctionRow;

/// What [`Registers::work`] holds when nothing is left and nothing is owed.
pub(crate) const NO_WORK: i32 = -1;

/// The state that the interpreter keeps in the processor's registers.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Registers {
    /// The last byte of code consumed. After a fault, any byte of the faulting instruction.
    pub ip: *const u8,
    /// The current frame's first cell.
    pub fp: *mut u32,
    /// The first free cell of the operand stack.
    pub sp: *mut u32,
    /// The first free return record. A record is the low 32 bits of the caller's `ip` and `fp`.
    pub rp: *mut [u32; 2],
    /// The low 32 bits of `ip` when the code that had been passed was last paid for.
    pub settled: u32,
    /// The top of the operand stack.
    pub top: u32,
    /// The [work](crate::fuel) left, less one: a slice ends at the first check that finds it negative.
    pub work: i32,
}

/// Where everything lies. Only the two limits change, with the task.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Bounds {
    /// The globals, and after them the stacks. References into RAM count from here.
    pub data: *mut u8,
    /// The highest reference into RAM that may be accessed: that of the last cell.
    pub fence: u32,
    /// The size of the constants.
    pub constant_bytes: u32,
    /// The constants.
    pub constants: *const u8,
    /// One byte before the code.
    pub before_code: *const u8,
    /// The function table.
    pub functions: *const [u8; FunctionRow::BYTES],
    /// Its length.
    pub function_count: u32,
    /// The highest `sp` that a call may start with.
    pub stack_limit: *mut u32,
    /// The end of the task's return records.
    pub return_limit: *mut [u32; 2],
}

/// Why the inner loop stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The fuel has run out, between two instructions.
    OutOfFuel,
    /// The task has ended.
    Finish,
    /// The service with this number is to run.
    Serve(u8),
    /// The call of the import with this index has not returned to the script yet.
    Wait(u8),
    /// An instruction faulted.
    Fault(FaultKind),
}

/// A loaded script's processor.
pub struct Machine {
    registers: Registers,
    bounds: Bounds,
    /// For each import, the low 32 bits of its address in `firmware`.
    links: *const u32,
    firmware: *const Link,
    spawn_hook: Option<call::SpawnHook>,
    /// The firmware's own state, while it is lent.
    host: *mut (),
    tasks: *mut Record,
    returns: *mut [u32; 2],
    global_cells: u32,
    /// The cells that each stack keeps free above its last frame.
    margin: u16,
    task_count: u8,
    /// The task that the registers belong to.
    current: u8,
    attempt: Attempt,
}

// SAFETY: the pointers stand for the borrows that `Vm` holds: of an image, of RAM, and of a table
// of plain functions. `host` is used only while the host is lent.
unsafe impl Send for Machine {}

/// The pointer at or less than 4 GiB after `base` whose address has these low bits. Control RAM
/// so has one layout everywhere, and on a 32-bit processor this costs nothing.
#[inline(always)]
fn widen<T>(base: *const T, low: u32) -> *const T {
    if cfg!(target_pointer_width = "32") {
        base.with_addr(low as usize)
    } else {
        base.wrapping_byte_add(low.wrapping_sub(base.addr() as u32) as usize)
    }
}

#[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
#[inline(always)]
pub(crate) fn hardware_sqrt(float: f32) -> f32 {
    let mut bits = float.to_bits();
    // SAFETY: a hard-float target has these instructions, which touch only their registers.
    unsafe {
        core::arch::asm!(
            "vmov s0, {0}", "vsqrt.f32 s0, s0", "vmov {0}, s0",
            inout(reg) bits, out("s0") _, options(pure, nomem, nostack),
        );
    }
    f32::from_bits(bits)
}

impl Machine {
    /// The registers and bounds, for another implementation of the inner loop.
    pub fn raw_parts(&mut self) -> (*mut Registers, &Bounds) {
        (&raw mut self.registers, &self.bounds)
    }

    /// The offset of the next instruction.
    pub fn next_offset(&self) -> u32 {
        self.offset_after(self.registers.ip.addr() as u32)
    }

    fn offset_after(&self, ip: u32) -> u32 {
        ip.wrapping_sub(self.bounds.before_code.addr() as u32)
    }

    #[inline(always)]
    pub(crate) fn work(&mut self) -> &mut i32 {
        &mut self.registers.work
    }

    /// Pays for the code that has been passed since it was last paid for.
    #[inline(always)]
    pub(crate) fn settle(&mut self) {
        let Registers { ip, settled, work, .. } = &mut self.registers;
        let from = core::mem::replace(settled, ip.addr() as u32);
        *work = work.wrapping_sub(settled.wrapping_sub(from).cast_signed());
    }

    /// Forgets what jumps back have paid for code that is yet to be passed again.
    #[inline(always)]
    pub(crate) fn forfeit_credit(&mut self) {
        let Registers { ip, settled, .. } = &mut self.registers;
        if settled.wrapping_sub(ip.addr() as u32).cast_signed() > 0 {
            *settled = ip.addr() as u32;
        }
    }

    pub(crate) fn function(&self, index: u32) -> Option<FunctionRow> {
        // SAFETY: the table has `function_count` rows.
        (index < self.bounds.function_count)
            .then(|| FunctionRow::read(unsafe { &*self.bounds.functions.add(index as usize) }))
    }
}
