//! The inner loop: one handler for each row, or for size one loop over any row's steps.

use super::steps::{Cpu, folded};
use super::{Machine, Registers, Stop};
use crate::FaultKind;
use crate::fuel::{PRICES, price};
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
    #[cfg(thumb2)]
    hold!(
        "r4": _cpu.r.ip, "r5": _cpu.r.top, "r8": _cpu.r.fp, "r9": _cpu.r.sp,
        "r10": _cpu.data, "r11": _cpu.r.work
    );
    #[cfg(rv32im)]
    hold!("s2": _cpu.r.ip, "s3": _cpu.r.top, "s4": _cpu.r.fp, "s5": _cpu.r.sp);
    // With `ip` in a low register the loop's head is 16 bytes. A longer one can straddle two cache
    // lines, which was measured to cost 40% of the speed.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    hold!("rsi": _cpu.r.ip, "r13": _cpu.r.top, "r14": _cpu.r.fp, "r15": _cpu.r.sp);
    // Thumb-1 has too few registers to spare fixed ones.
    #[cfg(thumb1)]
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
        Some(Step::Return | Step::ReturnPair | Step::Switch) => true,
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
        if cfg!(any(thumb1, rv32im)) {
            pin::<256>(self);
        }
        // SAFETY: Code.
        unsafe { self.r.ip.read() }
    }

    /// Pays for a slow instruction whose opcode has just been read, or else stops before it.
    #[inline(always)]
    fn pay_ahead(&mut self, price: i32) -> Result<(), Stop> {
        if price > 0 {
            if self.r.work < 0 {
                core::hint::cold_path();
                self.r.ip = self.r.ip.wrapping_sub(1);
                return Err(Stop::OutOfFuel);
            }
            self.r.work -= price;
        }
        Ok(())
    }

    folded! {
    fn handler<const OPCODE: usize>(&mut self) -> Result<(), Stop> {
        // SAFETY: rule `Opcode`.
        unsafe { core::hint::assert_unchecked(OPCODE < ROWS.len()) };
        pin::<OPCODE>(self);
        self.pay_ahead(const { price(row(OPCODE)) })?;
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
        // Thumb-1 aligns the jump table with a `nop` in the loop's head, unless one here has done so.
        #[cfg(thumb1)]
        // SAFETY: it does nothing.
        unsafe { core::arch::asm!("nop", options(nomem, nostack, preserves_flags)) };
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
        (saved.ip, saved.fp, saved.work) = (now.ip, now.fp, now.work);
        Stop::Fault(kind)
    }

    fn stop(&mut self, stop: Stop) -> Stop {
        self.save();
        stop
    }

    fn save(&mut self) {
        let Registers { rp, settled, .. } = self.machine.registers;
        self.machine.registers = Registers { rp, settled, ..self.r };
    }
    }

    fn stepwise(&mut self) -> Result<(), Stop> {
        let opcode = self.opcode();
        let (operand_bytes, mut steps) = isa::unpack(opcode).ok_or(Stop::Finish)?;
        self.pay_ahead(PRICES[usize::from(opcode)].into())?;
        self.begin(operand_bytes);
        steps.try_for_each(|step| self.step(step, |_| ()))
    }
}

impl Machine {
    /// Runs instructions until one stops the machine.
    ///
    /// # Safety
    /// As for [`Self::step`].
    #[inline(never)]
    pub(crate) unsafe fn execute(&mut self) -> Stop {
        // SAFETY: the caller's.
        let mut cpu = unsafe { Cpu::new(self) };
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
        // SAFETY: the caller's.
        let mut cpu = unsafe { Cpu::new(self) };
        let outcome = cpu.stepwise();
        cpu.save();
        outcome
    }
}
