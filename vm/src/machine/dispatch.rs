//! The inner loop: one handler for each row, or for size one loop over any row's steps.

use super::steps::{Cpu, folded};
use super::{Machine, Registers, Stop};
use crate::FaultKind;
use crate::arith::IS_ARMV6M;
use crate::isa::{self, MAX_STEPS, ROWS, Source, Step};

/// Holds the hottest state in fixed registers, and hides its history from the optimiser. It is only
/// a comment in the assembly, and costs nothing.
///
/// Left alone, LLVM hoists `ip + 1` into the loop's head, spills whatever the rarest handler leaves
/// no room for, and merges the handlers' tails; that doubles the three instructions that dispatch
/// needs. The opcode keeps any two handlers apart.
#[inline(always)]
#[allow(clippy::pointers_in_nomem_asm_block, reason = "no pointer is followed")]
fn pin<const OPCODE: usize>(_cpu: &mut Cpu<'_>) {
    #[allow(unused_macros, reason = "other processors hold nothing")]
    macro_rules! hold {
        ($($register:tt: $value:expr),*) => {
            // SAFETY: it does nothing.
            unsafe {
                core::arch::asm!(
                    "/* {} */", const OPCODE, $(inout($register) $value,)*
                    options(nomem, nostack, preserves_flags),
                )
            }
        };
    }
    #[cfg(all(target_os = "none", target_arch = "arm", target_has_atomic = "32"))]
    hold!(
        "r4": _cpu.r.ip, "r5": _cpu.r.top, "r8": _cpu.r.fp, "r9": _cpu.r.sp,
        "r10": _cpu.data, "r11": _cpu.r.fuel
    );
    #[cfg(target_arch = "riscv32")]
    hold!("s2": _cpu.r.ip, "s3": _cpu.r.top, "s4": _cpu.r.fp, "s5": _cpu.r.sp);
    // With `ip` in a low register the loop's head is 16 bytes. A longer one can straddle two cache
    // lines, which was measured to cost 40% of the speed.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    hold!("rsi": _cpu.r.ip, "r13": _cpu.r.top, "r14": _cpu.r.fp, "r15": _cpu.r.sp);
    // Armv6-M has too few registers to spare fixed ones.
    #[cfg(all(target_arch = "arm", not(target_has_atomic = "32")))]
    // SAFETY: it does nothing.
    unsafe {
        core::arch::asm!(
            "/* {} {} {} */", const OPCODE, inout(reg) _cpu.r.ip, inout(reg) _cpu.r.top,
            options(nomem, nostack, preserves_flags),
        );
    }
}

/// Whether a row ends in a test, whose branch can then be the one back to the loop's head.
const fn ends_in_test(row: &[Step]) -> bool {
    match row.last() {
        Some(Step::Op(_, Source::Count | Source::Divisor | Source::FarDivisor)) => false,
        Some(Step::Op(op, _) | Step::Reverse(op, _)) => !op.faults().is_empty(),
        Some(Step::Apply(op)) => op.fits().is_some(),
        Some(
            Step::Branch(..) | Step::Loop(..) | Step::Jump(_) | Step::Call(_) | Step::CallValue,
        ) => true,
        _ => false,
    }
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
        // Without a load that also advances, the sum must not linger in a second register.
        if IS_ARMV6M || cfg!(target_arch = "riscv32") {
            pin::<256>(self);
        }
        // SAFETY: Code.
        unsafe { self.r.ip.read() }
    }

    folded! {
    fn handler<const OPCODE: usize>(&mut self) -> Result<(), Stop> {
        // SAFETY: rule `Opcode`.
        unsafe { core::hint::assert_unchecked(OPCODE < ROWS.len()) };
        pin::<OPCODE>(self);
        self.begin(const { isa::operand_bytes(row(OPCODE)) });
        pin::<OPCODE>(self);
        const { assert!(MAX_STEPS == 6) };
        seq_macro::seq!(NTH in 0..6 {
            if let Some(step) = const { nth_step(OPCODE, NTH) } {
                self.step(step, pin::<OPCODE>)?;
            }
        });
        if const { !ends_in_test(row(OPCODE)) } {
            pin::<OPCODE>(self);
        }
        Ok(())
    }

    fn fused(&mut self) -> Stop {
        loop {
            seq_macro::seq!(OPCODE in 0..=255 {
                match self.opcode() {
                    #(OPCODE => match self.handler::<OPCODE>() {
                        Ok(()) => {}
                        Err(Stop::Fault(kind)) => return self.fault(kind),
                        Err(stop) => return self.stop(stop),
                    },)*
                }
            });
        }
    }

    /// A fault discards the operands, so no handler need keep them for it.
    fn fault(&mut self, kind: FaultKind) -> Stop {
        let (now, saved) = (self.r, &mut self.machine.registers);
        (saved.ip, saved.fp, saved.fuel) = (now.ip, now.fp, now.fuel);
        Stop::Fault(kind)
    }

    fn stop(&mut self, stop: Stop) -> Stop {
        self.save();
        stop
    }

    fn save(&mut self) {
        self.machine.registers = Registers { rp: self.machine.registers.rp, ..self.r };
    }
    }

    fn stepwise(&mut self) -> Result<(), Stop> {
        let (operand_bytes, mut steps) = isa::unpack(self.opcode()).ok_or(Stop::Finish)?;
        self.begin(operand_bytes);
        steps.try_for_each(|step| self.step(step, |_| ()))
    }
}

impl Machine {
    /// Runs instructions until one stops the machine.
    #[inline(never)]
    pub(crate) fn execute(&mut self) -> Stop {
        let mut cpu = Cpu::new(self);
        if !cfg!(feature = "small") {
            return cpu.fused();
        }
        loop {
            if let Err(stop) = cpu.stepwise() {
                return cpu.stop(stop);
            }
        }
    }

    /// Runs one instruction.
    ///
    /// # Safety
    /// The machine has not stopped since the scheduler handed it over.
    pub unsafe fn step(&mut self) -> Result<(), Stop> {
        let mut cpu = Cpu::new(self);
        let outcome = cpu.stepwise();
        cpu.save();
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
