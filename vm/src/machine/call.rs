//! Calls from a script into the firmware, as cells.

use super::{Machine, Stop, widen};
use crate::FaultKind;
use crate::arith::{join, split};
use crate::isa::beneath;
use core::marker::PhantomData;

/// A firmware function's result: one cell, which means nothing if it has no result.
pub type Reply = Result<u32, Interrupt>;

/// Why a firmware function has no result yet, or none at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, defmt::Format)]
pub struct Interrupt(
    /// A fault's number, or any other for a wait: as wide as a cell, so that a reply fits two registers.
    u32,
);

impl From<FaultKind> for Interrupt {
    #[inline(always)]
    fn from(kind: FaultKind) -> Self {
        Self(kind as u32)
    }
}

/// How far the firmware call under way has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attempt {
    First,
    /// It has waited, and is being asked again.
    Again,
    /// It has its result, but the firmware needs the processor.
    Answered,
    /// It has its result, but other tasks are to run before the script sees that.
    Yielding,
}

/// A [`Function`] without its types.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub hash: u32,
    pub takes: u8,
    /// The cells that it leaves beneath `top`, less those that it takes.
    pub growth: i16,
    /// If set, `run` is really a [`SpawnHook`], and no import may be linked to it.
    pub is_spawn_hook: bool,
    run: Run,
}

type Run = unsafe fn(*mut (), RawCall<'_>) -> Reply;

/// Takes the firmware's state, and the number of a task that has just been spawned.
pub(super) type SpawnHook = unsafe fn(*mut (), u8);

impl Link {
    pub(super) fn spawn_hook(&self) -> Option<SpawnHook> {
        // SAFETY: only `Function::on_spawn` sets the flag.
        self.is_spawn_hook.then(|| unsafe { core::mem::transmute::<Run, SpawnHook>(self.run) })
    }
}

/// A row of the table of functions that a firmware with state `H` offers to scripts.
#[repr(transparent)]
pub struct Function<H>(Link, PhantomData<fn(&mut H)>);

impl<H> Clone for Function<H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H> Copy for Function<H> {}

impl<H> Function<H> {
    /// The function with this [`signature_hash`](crate::signature_hash), which takes `N` cells and
    /// gives `results`: 0, 1, or 2 through [`Call::pair`].
    pub const fn new<const N: usize>(
        hash: u32,
        results: usize,
        run: fn(&mut H, Call<'_, N>) -> Reply,
    ) -> Self {
        const { assert!(N <= 256, "a firmware function takes at most 256 cells") };
        // SAFETY: a reference passes as a pointer does, and `Call` is a transparent `RawCall`.
        // `Vm` calls it with an `H` alone.
        let run = unsafe { core::mem::transmute::<fn(&mut H, Call<'_, N>) -> Reply, Run>(run) };
        let growth = (results > 1) as i16 - beneath(N) as i16;
        Self(Link { hash, takes: beneath(N) as u8, growth, is_spawn_hook: false, run }, PhantomData)
    }

    /// A row that scripts cannot call, whose hash is 0. If it is the table's last, `hook` is given
    /// the [number](crate::Wait::task) of each task that a `spawn` starts.
    pub const fn on_spawn(hook: fn(&mut H, u8)) -> Self {
        // SAFETY: it is called only as a `SpawnHook`, with an `H`.
        let run = unsafe { core::mem::transmute::<fn(&mut H, u8), Run>(hook) };
        Self(Link { hash: 0, takes: 0, growth: 0, is_spawn_hook: true, run }, PhantomData)
    }

    pub(crate) fn links(table: &[Self]) -> &[Link] {
        // SAFETY: a `Function` is a transparent `Link`.
        unsafe { core::slice::from_raw_parts(table.as_ptr().cast(), table.len()) }
    }

    /// Its signature's hash.
    pub const fn hash(&self) -> u32 {
        self.0.hash
    }
}

struct RawCall<'a> {
    args: *mut u32,
    machine: &'a mut Machine,
}

/// A call under way, with `N` argument cells.
#[repr(transparent)]
pub struct Call<'a, const N: usize>(RawCall<'a>);

/// A script's view of bytes: a reference and a length, neither of them checked yet.
pub type Slice = (u32, u32);

impl<const N: usize> Call<'_, N> {
    /// The argument cells.
    #[inline(always)]
    pub fn args(&self) -> [u32; N] {
        // SAFETY: Stack; the verifier took the arity from this function's row.
        unsafe { self.0.args.cast::<[u32; N]>().read() }
    }

    /// The argument cells, to note progress in: a call that waits finds them again as it left them.
    #[inline(always)]
    pub fn args_mut(&mut self) -> &mut [u32; N] {
        // SAFETY: as in `args`; no slice is lent meanwhile.
        unsafe { &mut *self.0.args.cast() }
    }

    /// The reply for a result of two cells.
    #[inline(always)]
    pub fn pair(self, value: i64) -> Reply {
        let [low, high] = split(value);
        // SAFETY: Stack; even a call without arguments has this cell, where `top` was put.
        unsafe { self.0.args.write(low) };
        Ok(high)
    }

    /// The reply that lets other tasks run. The function is called again whenever something may
    /// have changed, and at the latest at `deadline`, which is `u64::MAX` for never.
    #[inline(always)]
    pub fn wait(self, deadline: u64) -> Reply {
        // SAFETY: Stack; the margin has two cells for this.
        unsafe { self.deadline_cells().write(split(deadline as i64)) };
        Err(Interrupt(u32::MAX))
    }

    /// The reply for a result that is `top`, above `low` if it has two cells, which the script
    /// sees only after the firmware has had the processor, or other tasks a turn.
    #[inline(always)]
    pub(crate) fn answer_later(self, [low, top]: [u32; 2], yields: bool) -> Reply {
        // SAFETY: as in `pair` and `wait`.
        unsafe {
            self.0.args.write(low);
            self.deadline_cells().cast::<u32>().write(top);
        }
        self.0.machine.attempt = if yields { Attempt::Yielding } else { Attempt::Answered };
        Err(Interrupt(u32::MAX))
    }

    /// The deadline that this call gave to [`Self::wait`], unless this is its first attempt.
    #[inline(always)]
    pub fn deadline(&self) -> Option<u64> {
        // SAFETY: as in `wait`.
        let [low, high] = unsafe { self.deadline_cells().read() };
        (self.0.machine.attempt == Attempt::Again).then_some(join(low, high) as u64)
    }

    /// The number of the task that makes the call.
    #[inline(always)]
    pub fn task(&self) -> u8 {
        self.0.machine.current
    }

    #[inline(always)]
    fn deadline_cells(&self) -> *mut [u32; 2] {
        self.0.args.wrapping_add(beneath(N) + 1).cast()
    }

    /// Lends the script's bytes. Each slice must lie in its memory; one to write must be in RAM,
    /// and overlap no other.
    #[inline]
    #[expect(clippy::type_complexity, reason = "it mirrors the two parameters")]
    pub fn slices<const R: usize, const W: usize>(
        &mut self,
        reads: [Slice; R],
        writes: [Slice; W],
    ) -> Result<([&[u8]; R], [&mut [u8]; W]), FaultKind> {
        let machine = &*self.0.machine;
        let mut shared: [&[u8]; R] = [&[]; R];
        let mut exclusive: [&mut [u8]; W] = core::array::from_fn(|_| Default::default());
        for (slice, (reference, bytes)) in shared.iter_mut().zip(reads) {
            *slice = machine.bytes(reference, bytes)?;
        }
        for (nth, (slice, (start, bytes))) in exclusive.iter_mut().zip(writes).enumerate() {
            let pointer = machine.writable(start, bytes)?;
            let overlaps = |&(other, other_bytes): &Slice| {
                other.max(start) < (other + other_bytes).min(start + bytes)
            };
            if reads.iter().chain(writes.iter().take(nth)).any(overlaps) {
                return Err(FaultKind::BadArgument);
            }
            // SAFETY: Fence; it overlaps nothing else that is lent, and `self` stays borrowed.
            *slice = unsafe { core::slice::from_raw_parts_mut(pointer, bytes as usize) };
        }
        Ok((shared, exclusive))
    }
}

impl Machine {
    /// # Safety
    /// The import exists.
    #[inline(always)]
    unsafe fn link<'a>(&self, import: u8) -> &'a Link {
        // SAFETY: loading made each link the address of a row of the firmware's table.
        unsafe { &*widen(self.firmware, self.links.add(import.into()).read()) }
    }

    /// Calls an import whose last argument has been stored at `*sp`, and takes its arguments off
    /// the stack unless it waits. Its index is fetched again then, and so needs no register meanwhile.
    ///
    /// # Safety
    /// The verifier has seen this call at this depth, and the host is lent.
    #[inline(always)]
    pub(super) unsafe fn call_firmware(
        &mut self,
        import: impl Fn() -> u8,
        sp: &mut *mut u32,
    ) -> Result<u32, Stop> {
        // SAFETY: rule `Callee`; Stack; the host is the `H` that the row was made for.
        unsafe {
            let link = self.link(import());
            let args = sp.sub(link.takes.into());
            match (link.run)(self.host, RawCall { args, machine: self }) {
                Ok(top) => {
                    *sp = sp.offset(link.growth.into());
                    Ok(top)
                }
                Err(Interrupt(number)) => {
                    core::hint::cold_path();
                    Err(FaultKind::from_number(number).map_or(Stop::Wait(import()), Stop::Fault))
                }
            }
        }
    }

    /// Lends the host until it is next used in any other way. Code may run only if it is the `H`
    /// that was loaded for.
    pub(crate) fn lend(&mut self, host: &mut dyn crate::Host) {
        self.host = core::ptr::from_mut(host).cast();
    }

    /// Tells the firmware that a task has been spawned, if its table asks for that.
    ///
    /// # Safety
    /// `host` is the `H` that was loaded for.
    #[inline(always)]
    pub(crate) unsafe fn announce_spawn(&self, host: &mut dyn crate::Host, task: u8) {
        if let Some(hook) = self.spawn_hook {
            // SAFETY: the caller's.
            unsafe { hook(core::ptr::from_mut(host).cast(), task) };
        }
    }

    /// Makes the call of this import, for another implementation of the inner loop.
    ///
    /// # Safety
    /// The machine has not stopped since the scheduler handed it over, and has carried out all of an
    /// instruction apart from this call, its last step.
    #[inline]
    pub unsafe fn call_import(&mut self, import: u8) -> Result<(), Stop> {
        let mut sp = self.registers.sp;
        // SAFETY: Stack; and the caller's.
        self.registers.top = unsafe {
            sp.write(self.registers.top);
            self.call_firmware(|| import, &mut sp)?
        };
        self.registers.sp = sp;
        Ok(())
    }

    /// Makes again the call in which the current task was suspended.
    ///
    /// # Safety
    /// The task was suspended in a call of this import and has just been resumed, and the host is lent.
    #[inline]
    pub(crate) unsafe fn poll(&mut self, import: u8) -> Result<(), Stop> {
        self.attempt = Attempt::Again;
        // SAFETY: the caller's.
        let outcome = unsafe { self.call_import(import) };
        if self.attempt == Attempt::Again {
            self.attempt = Attempt::First;
        }
        outcome
    }

    /// Says why a firmware call stopped the machine, and completes the call if it has its result.
    ///
    /// # Safety
    /// The machine has stopped in a call of this import, and nothing has been done about that yet.
    #[inline]
    pub(crate) unsafe fn take_answer(&mut self, import: u8) -> Attempt {
        let attempt = core::mem::replace(&mut self.attempt, Attempt::First);
        if attempt != Attempt::First {
            // SAFETY: Stack; `answer_later` left the result above the last argument.
            unsafe {
                let (growth, registers) = (self.link(import).growth, &mut self.registers);
                registers.top = registers.sp.add(1).read();
                registers.sp = registers.sp.offset(growth.into());
                registers.sp.write(registers.top);
            }
        }
        attempt
    }
}
