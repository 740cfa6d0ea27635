//! What each step does. With a constant step, everything here folds to a few instructions.

use super::{Machine, Registers, Stop, widen};
use crate::FaultKind;
use crate::arith::{Wide, split};
use crate::image::FunctionRow;
use crate::isa::{CONSTANT_BIT, Reach, Source, Step, Width, beneath};
use core::hint::{assert_unchecked, cold_path};

/// The machine at work, with its hottest state in locals.
pub(super) struct Cpu<'m> {
    /// All but `rp` and `settled`, which are seldom used and stay in the machine.
    pub r: Registers,
    pub data: *mut u8,
    fence: u32,
    pub machine: &'m mut Machine,
    /// How many of the current instruction's bytes have been read, and the last one of all.
    taken: usize,
    last_byte: u8,
    /// The local that it named last.
    same: *mut u32,
}

/// Only where the interpreter is built for speed: otherwise each piece is compiled once.
macro_rules! folded {
    ($($function:item)*) => {$(
        #[cfg_attr(not(any(feature = "small", debug_assertions)), inline(always))]
        $function
    )*};
}
pub(super) use folded;

fn fault<T>(kind: FaultKind) -> Result<T, Stop> {
    cold_path();
    Err(Stop::Fault(kind))
}

/// Where unaligned accesses are slow, a misaligned reference into RAM reaches the element that
/// holds it. The compiler makes no such reference.
const ALIGN_REFERENCES: bool = cfg!(any(thumb1, target_arch = "riscv32"));

impl<'m> Cpu<'m> {
    /// # Safety
    /// The registers are a task's, between two instructions, and the host is lent. Each step that is
    /// then carried out is the next one of the code.
    #[inline(always)]
    pub unsafe fn new(machine: &'m mut Machine) -> Self {
        let (r, data, fence) = (machine.registers, machine.bounds.data, machine.bounds.fence);
        Self { r, data, fence, machine, taken: 0, last_byte: 0, same: r.fp }
    }

    /// Moves past the operands of the instruction whose opcode has just been read.
    #[inline(always)]
    pub fn begin(&mut self, operand_bytes: usize) {
        self.r.ip = self.r.ip.wrapping_add(operand_bytes);
        // SAFETY: Code. Read here, so that one load both fetches it and advances `ip`.
        (self.last_byte, self.taken) = (unsafe { self.r.ip.read() }, 0);
    }

    #[inline(always)]
    fn operand<const N: usize>(&mut self) -> [u8; N] {
        self.taken += N;
        // SAFETY: Code; the steps read exactly the operands that their row lists.
        unsafe { self.r.ip.sub(self.taken - 1).cast::<[u8; N]>().read() }
    }

    #[inline(always)]
    fn byte(&mut self) -> u8 {
        let [byte] = self.operand();
        if self.taken == 1 { self.last_byte } else { byte }
    }

    #[inline(always)]
    fn half(&mut self) -> u16 {
        u16::from_le_bytes(self.operand())
    }

    #[inline(always)]
    fn word(&mut self) -> u32 {
        u32::from_le_bytes(self.operand())
    }

    #[inline(always)]
    fn push(&mut self, cell: u32) {
        // SAFETY: Stack.
        unsafe {
            self.r.sp.write(cell);
            self.r.sp = self.r.sp.add(1);
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> u32 {
        // SAFETY: Stack.
        unsafe {
            self.r.sp = self.r.sp.sub(1);
            self.r.sp.read()
        }
    }

    /// Pays once `ip` is where a jump leads, and stops there if that leaves no work.
    #[inline(always)]
    fn charge(&mut self, work: u32, pin: fn(&mut Self)) -> Result<(), Stop> {
        self.r.work = self.r.work.wrapping_sub_unsigned(work);
        if self.r.work < 0 {
            cold_path();
            pin(self);
            return Err(Stop::OutOfFuel);
        }
        Ok(())
    }

    /// Settles, and goes on after the byte at `ip`.
    #[inline(always)]
    fn go_to(&mut self, ip: *const u8, pin: fn(&mut Self)) -> Result<(), Stop> {
        let settled = core::mem::replace(&mut self.machine.registers.settled, ip.addr() as u32);
        let passed = (self.r.ip.addr() as u32).wrapping_sub(settled);
        self.r.ip = ip;
        pin(self);
        self.charge(passed, pin)
    }

    folded! {
    /// The cell that a local or global source names.
    fn cell(&mut self, source: Source) -> *mut u32 {
        match source {
            Source::Local => {
                self.same = self.r.fp.wrapping_add(self.byte().into());
                self.same
            }
            Source::FarLocal => self.r.fp.wrapping_add(self.half().into()),
            Source::Global => self.data.cast::<u32>().wrapping_add(self.byte().into()),
            _ => self.same,
        }
    }

    fn fetch(&mut self, source: Source) -> u32 {
        let value = match source {
            Source::Top => self.r.top,
            Source::Pop => self.pop(),
            Source::Local | Source::FarLocal | Source::Same | Source::Global => {
                // SAFETY: Frame, and rule `Global`.
                unsafe { self.cell(source).read() }
            }
            Source::Zero => 0,
            Source::One => 1,
            Source::U8 | Source::Count | Source::Divisor => self.byte().into(),
            Source::I16 => self.half() as i16 as u32,
            Source::I32 | Source::FarDivisor => self.word(),
            Source::Constant => CONSTANT_BIT | u32::from(self.half()),
            Source::Frame => (self.r.fp.addr() - self.data.addr()) as u32 + 4 * self.half() as u32,
        };
        // SAFETY: rule `Immediate`. It spares the operation its own check.
        unsafe {
            match source {
                Source::Count => assert_unchecked(value < 32),
                Source::Divisor | Source::FarDivisor => assert_unchecked(value as i32 > 0),
                _ => {}
            }
        }
        value
    }

    /// Where the element at `reference` lies, if it is in RAM.
    fn in_ram(&self, reference: u32, width: Width) -> Option<*mut u8> {
        let aligned = if ALIGN_REFERENCES { reference & !(width.bytes() - 1) } else { reference };
        (reference <= self.fence).then_some(self.data.wrapping_add(aligned as usize))
    }

    fn read(&mut self, width: Width, source: Source) -> Result<u32, Stop> {
        let scaled = self.r.top.wrapping_mul(width.bytes());
        let offset = if source == Source::Constant {
            u32::from(self.half()).wrapping_add(scaled)
        } else {
            let reference = self.fetch(source).wrapping_add(scaled);
            if let Some(element) = self.in_ram(reference, width) {
                // SAFETY: Fence; the last cell starts at the fence, so any element there fits.
                return Ok(unsafe { load(element, width, ALIGN_REFERENCES) });
            }
            cold_path();
            if source == Source::I16 {
                return fault(FaultKind::BadReference);
            }
            reference ^ CONSTANT_BIT
        };
        let bounds = &self.machine.bounds;
        if offset >= bounds.constant_bytes.saturating_sub(width.bytes() - 1) {
            return fault(FaultKind::BadReference);
        }
        // SAFETY: Fence.
        Ok(unsafe { load(bounds.constants.add(offset as usize), width, false) })
    }

    fn write(&mut self, width: Width, reference: Source, index: Source) -> Result<(), Stop> {
        let scaled = self.fetch(index).wrapping_mul(width.bytes());
        let reference = self.fetch(reference).wrapping_add(scaled);
        let Some(element) = self.in_ram(reference, width) else {
            return fault(FaultKind::BadReference);
        };
        // SAFETY: Fence, as in `read`.
        unsafe {
            match width.bytes() {
                1 => element.write(self.r.top as u8),
                2 => put(element, self.r.top as u16),
                _ => put(element, self.r.top),
            }
        }
        Ok(())
    }

    fn jump(&mut self, reach: Reach, pin: fn(&mut Self)) -> Result<(), Stop> {
        if reach == Reach::Far {
            let distance = self.word() as i32 as isize;
            return self.go_to(self.r.ip.wrapping_offset(distance), pin);
        }
        let distance = self.byte();
        self.r.ip = match reach {
            Reach::Back => self.r.ip.wrapping_sub(distance.into()),
            _ => self.r.ip.wrapping_add(distance.into()),
        };
        pin(self);
        if reach == Reach::Back { self.charge(distance.into(), pin) } else { Ok(()) }
    }

    /// Calls a function whose last argument is `top`.
    fn call(&mut self, function: FunctionRow, pin: fn(&mut Self)) -> Result<(), Stop> {
        // SAFETY: Stack.
        unsafe { self.r.sp.write(self.r.top) };
        let Machine { bounds, registers: Registers { rp, .. }, .. } = &mut *self.machine;
        let fp = self.r.sp.wrapping_sub(function.takes.into());
        let sp = fp.wrapping_add(function.frame.into());
        let record = *rp;
        if sp > bounds.stack_limit || record == bounds.return_limit {
            return fault(FaultKind::StackFull);
        }
        // SAFETY: there is room for the record.
        unsafe {
            *rp = record.add(1);
            record.write([self.r.ip.addr() as u32, self.r.fp.addr() as u32]);
        }
        (self.r.fp, self.r.sp) = (fp, sp);
        let start = bounds.before_code.wrapping_add(function.start as usize);
        self.go_to(start, pin)
    }

    /// Closes the frame, and gives the caller's `ip`.
    fn leave(&mut self) -> *const u8 {
        let rp = &mut self.machine.registers.rp;
        // SAFETY: Returns; the task's first record leads to `Finish`, which returns no further.
        let [ip, fp] = unsafe {
            *rp = rp.sub(1);
            rp.read()
        };
        self.r.sp = self.r.fp;
        self.r.fp = widen(self.data, fp).cast_mut().cast();
        widen(self.machine.bounds.before_code, ip)
    }

    /// Carries out the next step of the current instruction's row.
    pub fn step(&mut self, step: Step, pin: fn(&mut Self)) -> Result<(), Stop> {
        let top = self.r.top;
        match step {
            Step::Load(source) => self.r.top = self.fetch(source),
            Step::Push(source) => {
                let value = self.fetch(source);
                self.push(value);
            }
            // SAFETY: as in `fetch`; a row sets nothing but a local or a global.
            Step::Set(target) => unsafe { self.cell(target).write(top) },
            Step::Swap => {
                self.r.top = self.pop();
                self.push(top);
            }
            Step::Op(op, source) | Step::Reverse(op, source) => {
                let other = self.fetch(source);
                let (a, b) = if let Step::Op(..) = step { (top, other) } else { (other, top) };
                self.r.top = op.apply(a, b).map_err(Stop::Fault)?;
            }
            Step::Apply(op) => self.r.top = op.apply(top).map_err(Stop::Fault)?,
            Step::Test(condition, source)
            | Step::Branch(condition, source)
            | Step::Loop(condition, source) => {
                let holds = condition.holds(top, self.fetch(source));
                if let Step::Test(..) = step {
                    self.r.top = holds.into();
                } else if holds {
                    self.jump(if let Step::Loop(..) = step { Reach::Back } else { Reach::Ahead }, pin)?;
                }
            }
            Step::Long(op) => {
                let (takes, gives) = op.cells();
                let [low, high] = if op.is_heavy() || cfg!(feature = "small") {
                    // SAFETY: Stack; the margin leaves room for four cells from the first argument.
                    let cells = unsafe {
                        self.r.sp.write(top);
                        self.r.sp = self.r.sp.sub(beneath(takes));
                        &mut *self.r.sp.cast()
                    };
                    cold_path();
                    apply_in_place(op, cells).map_err(Stop::Fault)?;
                    [cells[0], cells[1]]
                } else {
                    // Spelt out, since a firmware that is built for size would keep a loop.
                    let mut cell = |nth| if nth < beneath(takes) { self.pop() } else { top };
                    let (third, second, first) = (cell(2), cell(1), cell(0));
                    let cells = [first, second, third, top];
                    split(op.apply(cells).map_err(Stop::Fault)?)
                };
                self.r.top = low;
                if gives == 2 {
                    self.push(low);
                    self.r.top = high;
                }
            }
            Step::Read(width, source) => self.r.top = self.read(width, source)?,
            Step::Write(width, reference, index) => self.write(width, reference, index)?,
            Step::Jump(reach) => self.jump(reach, pin)?,
            Step::Switch => {
                let cases = usize::from(self.byte());
                let table = self.r.ip.wrapping_add(1).cast::<[u8; 2]>();
                let mut to = self.r.ip.wrapping_add(2 * cases);
                if (top as usize) < cases {
                    // SAFETY: Code; the table is part of the instruction.
                    let distance = u16::from_le_bytes(unsafe { table.add(top as usize).read() });
                    to = to.wrapping_add(distance.into());
                }
                self.go_to(to, pin)?;
            }
            Step::Call(source) => {
                let index = self.fetch(source) as u16;
                // SAFETY: rule `Callee`.
                let row = unsafe { &*self.machine.bounds.functions.add(index.into()) };
                self.call(FunctionRow::read(row), pin)?;
            }
            Step::CallValue => {
                let arity = self.operand();
                match self.machine.function(top) {
                    Some(function) if [function.takes, function.gives] == arity => {
                        self.r.top = self.pop();
                        self.call(function, pin)?;
                    }
                    _ => return fault(FaultKind::BadReference),
                }
            }
            Step::Firmware => {
                self.byte();
                // SAFETY: Code, for the operand just passed; Stack; the host is lent whenever code runs.
                self.r.top = unsafe {
                    let operand = self.r.ip.sub(self.taken - 1);
                    self.r.sp.write(top);
                    self.machine.call_firmware(|| operand.read(), &mut self.r.sp)?
                };
            }
            Step::Return => {
                let caller = self.leave();
                self.go_to(caller, pin)?;
            }
            Step::ReturnPair => {
                let low = self.pop();
                let caller = self.leave();
                self.push(low);
                self.go_to(caller, pin)?;
            }
            Step::Serve => return Err(Stop::Serve(self.byte())),
            Step::Finish => return Err(Stop::Finish),
        }
        Ok(())
    }
    }
}

/// Keeps the many registers that these need away from the loop's own.
#[inline(never)]
fn apply_in_place(op: Wide, cells: &mut [u32; 4]) -> Result<(), FaultKind> {
    if op.is_heavy() || cfg!(feature = "small") {
        [cells[0], cells[1]] = split(op.apply(*cells)?);
    }
    Ok(())
}

/// # Safety
/// The element can be read, and is aligned if `aligned` says so.
#[inline(always)]
unsafe fn load(element: *const u8, width: Width, aligned: bool) -> u32 {
    // SAFETY: the caller's.
    width.truncate(unsafe {
        match (width.bytes(), aligned) {
            (1, _) => element.read().into(),
            (2, true) => element.cast::<u16>().read().into(),
            (2, false) => element.cast::<u16>().read_unaligned().into(),
            (_, true) => element.cast::<u32>().read(),
            (_, false) => element.cast::<u32>().read_unaligned(),
        }
    })
}

/// # Safety
/// The element can be written, and comes from [`Cpu::in_ram`].
#[inline(always)]
unsafe fn put<T>(element: *mut u8, value: T) {
    // SAFETY: the caller's.
    unsafe {
        match ALIGN_REFERENCES {
            true => element.cast::<T>().write(value),
            false => element.cast::<T>().write_unaligned(value),
        }
    }
}
