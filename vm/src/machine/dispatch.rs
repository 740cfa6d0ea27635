//! The inner loop: one handler for each row, or for size one loop over any row's steps.

use super::steps::{Cpu, folded};
use super::{Machine, Stop};
use crate::isa::{self, MAX_STEPS, ROWS, Step};
use core::convert::Infallible;

/// Hides `ip`'s history from the optimiser, at no cost.
///
/// Left alone, LLVM hoists `ip + 1` into the loop's head and merges the handlers' tails, which
/// doubles the three instructions that dispatch needs. The opcode keeps any two apart.
#[inline(always)]
fn pin<const OPCODE: usize>(ip: *const u8) -> *const u8 {
    #[cfg(all(not(miri), any(target_arch = "arm", target_arch = "riscv32")))]
    #[allow(clippy::pointers_in_nomem_asm_block, reason = "the pointer is not followed")]
    // SAFETY: it is only a comment.
    let ip = unsafe {
        let mut ip = ip;
        core::arch::asm!(
            "/* {} {} */", inout(reg) ip, const OPCODE, options(nomem, nostack, preserves_flags)
        );
        ip
    };
    ip
}

const fn row(opcode: usize) -> &'static [Step] {
    if opcode < ROWS.len() { ROWS[opcode] } else { &[] }
}

const fn nth_step(opcode: usize, nth: usize) -> Option<Step> {
    if nth < row(opcode).len() { Some(row(opcode)[nth]) } else { None }
}

impl Cpu<'_> {
    #[inline(always)]
    fn opcode(&mut self) -> u8 {
        self.r.ip = self.r.ip.wrapping_add(1);
        // SAFETY: Code.
        unsafe { self.r.ip.read() }
    }

    folded! {
    fn handler<const OPCODE: usize>(&mut self) -> Result<(), Stop> {
        // SAFETY: rule `Opcode`.
        unsafe { core::hint::assert_unchecked(OPCODE < ROWS.len()) };
        self.r.ip = pin::<OPCODE>(self.r.ip);
        self.begin(const { isa::operand_bytes(row(OPCODE)) }, pin::<OPCODE>);
        const { assert!(MAX_STEPS == 6) };
        seq_macro::seq!(NTH in 0..6 {
            if let Some(step) = const { nth_step(OPCODE, NTH) } {
                self.step(step, pin::<OPCODE>)?;
            }
        });
        Ok(())
    }

    fn fused(&mut self) -> Result<Infallible, Stop> {
        loop {
            seq_macro::seq!(OPCODE in 0..=255 {
                match self.opcode() {
                    #(OPCODE => self.handler::<OPCODE>()?,)*
                }
            });
        }
    }
    }

    fn stepwise(&mut self) -> Result<(), Stop> {
        let (operand_bytes, mut steps) = isa::unpack(self.opcode()).ok_or(Stop::Finish)?;
        self.begin(operand_bytes, |ip| ip);
        steps.try_for_each(|step| self.step(step, |ip| ip))
    }
}

impl Machine {
    /// Runs instructions until one stops the machine.
    #[inline(never)]
    pub(crate) fn execute(&mut self) -> Stop {
        let mut cpu = Cpu::new(self);
        let stop = if cfg!(feature = "small") {
            loop {
                if let Err(stop) = cpu.stepwise() {
                    break stop;
                }
            }
        } else {
            let Err(stop) = cpu.fused();
            stop
        };
        let (now, saved) = (cpu.r, &mut cpu.machine.registers);
        (saved.ip, saved.fp, saved.rp, saved.fuel) = (now.ip, now.fp, now.rp, now.fuel);
        // A fault discards the operands, so no handler need keep them for it.
        if !matches!(stop, Stop::Fault(_)) {
            (saved.sp, saved.top) = (now.sp, now.top);
        }
        stop
    }

    /// Runs one instruction.
    ///
    /// # Safety
    /// The machine has not stopped since the scheduler handed it over.
    pub unsafe fn step(&mut self) -> Result<(), Stop> {
        let mut cpu = Cpu::new(self);
        let outcome = cpu.stepwise();
        cpu.machine.registers = cpu.r;
        outcome
    }
}

impl<H: crate::Host> crate::Vm<'_, H> {
    /// Like [`run`](Self::run), and much slower: first tells `trace` each instruction's offset.
    pub fn run_traced(
        &mut self,
        host: &mut H,
        fuel: u32,
        trace: &mut dyn FnMut(u32),
    ) -> crate::Status {
        self.scheduler.run(host, fuel, |machine| {
            loop {
                trace(machine.next_offset());
                // SAFETY: the first stop ends the loop.
                if let Err(stop) = unsafe { machine.step() } {
                    break stop;
                }
            }
        })
    }

    /// Like [`run`](Self::run), with another implementation of the inner loop.
    ///
    /// # Safety
    /// `engine` must do to the machine what the interpreter does up to its next stop, and give
    /// that stop.
    pub unsafe fn run_with(
        &mut self,
        host: &mut H,
        fuel: u32,
        engine: &mut dyn FnMut(&mut Machine) -> Stop,
    ) -> crate::Status {
        self.scheduler.run(host, fuel, engine)
    }
}
