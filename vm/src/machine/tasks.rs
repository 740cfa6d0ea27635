//! Moves the machine between tasks, and up a task's calls.

use super::{Machine, Record, Registers, widen};
use crate::arith::join;
use crate::image::HandlerRow;
use crate::isa::beneath;
use crate::scheduler::Turn;
use core::ops::Range;

impl Machine {
    #[inline]
    pub(crate) fn task_count(&self) -> u8 {
        self.task_count
    }

    /// The task that was resumed last.
    #[inline]
    pub(crate) fn current(&self) -> u8 {
        self.current
    }

    /// The scheduler's part of each task's record.
    #[inline]
    pub(crate) fn turns(&mut self) -> impl Iterator<Item = &mut Turn> {
        self.turns_in(0..self.task_count)
    }

    /// The same for these tasks, if they exist.
    #[inline]
    pub(crate) fn turns_in(&mut self, tasks: Range<u8>) -> impl Iterator<Item = &mut Turn> {
        // SAFETY: the control RAM starts with the records, and nothing else reaches it.
        let all = unsafe { core::slice::from_raw_parts_mut(self.tasks, self.task_count.into()) };
        let some = all.get_mut(tasks.start.into()..tasks.end.into()).unwrap_or_default();
        some.iter_mut().map(|record| &mut record.turn)
    }

    /// # Safety
    /// The task exists.
    #[inline]
    pub(crate) unsafe fn turn(&mut self, task: u8) -> &mut Turn {
        // SAFETY: the caller's.
        unsafe { &mut self.record(task).turn }
    }

    #[inline]
    pub(crate) fn current_turn(&mut self) -> &mut Turn {
        // SAFETY: only a task that exists is resumed, and there is always a task 0.
        unsafe { self.turn(self.current) }
    }

    /// # Safety
    /// The task exists.
    #[inline]
    unsafe fn record(&mut self, task: u8) -> &mut Record {
        debug_assert!(task < self.task_count);
        // SAFETY: as in `turns_in`; and the caller's.
        unsafe { &mut *self.tasks.add(task.into()) }
    }

    /// Where a task's stack and its returns start.
    ///
    /// # Safety
    /// The task exists.
    #[inline]
    unsafe fn bottom(&self, task: u8) -> (u32, u16) {
        // SAFETY: as in `record`.
        let previous = task.checked_sub(1).map(|task| unsafe { &*self.tasks.add(task.into()) });
        previous.map_or((self.global_cells, 0), |task| (task.stack_end, task.calls_end))
    }

    #[inline]
    fn cell(&self, index: u32) -> *mut u32 {
        self.bounds.data.cast::<u32>().wrapping_add(index as usize)
    }

    /// The cell of the data whose address has these low bits.
    #[inline]
    fn cell_at(&self, low: u32) -> *mut u32 {
        widen(self.bounds.data, low).cast_mut().cast()
    }

    /// Sets a task up to call a function, unless there is no such function of these arguments, or
    /// the task's stacks have no room for it.
    ///
    /// # Safety
    /// The task exists, and has not started or has ended.
    #[inline(always)]
    pub(crate) unsafe fn prepare(
        &mut self,
        task: u8,
        function: u32,
        args: &[u32],
    ) -> Option<&mut Turn> {
        let function = self.function(function)?;
        // SAFETY: the caller's.
        let ((bottom, calls), Record { stack_end, calls_end, .. }) =
            unsafe { (self.bottom(task), *self.record(task)) };
        let stack = bottom + u32::from(function.frame);
        let fits = stack + u32::from(self.margin) <= stack_end && calls < calls_end;
        if !fits || usize::from(function.takes) != beneath(args.len()) {
            return None;
        }
        let (exit, fp, sp) = (self.bounds.before_code, self.cell(bottom), self.cell(stack));
        // SAFETY: both stacks have just been checked, and rule `Frame` leaves room for the arguments.
        let record = unsafe {
            // Returning leads to the `Finish` with which the code starts.
            self.returns.add(calls.into()).write([exit.addr() as u32, fp.addr() as u32]);
            let mut top = 0;
            for (nth, &arg) in args.iter().enumerate() {
                top = arg;
                fp.add(nth).write(arg);
                crate::stay_small();
            }
            sp.write(top);
            self.record(task)
        };
        record.ip = (exit.addr() as u32).wrapping_add(function.start);
        (record.fp, record.sp, record.calls) = (fp.addr() as u32, sp.addr() as u32, calls + 1);
        Some(&mut record.turn)
    }

    /// Saves the registers in the current task's record.
    #[inline]
    pub(crate) fn suspend(&mut self) -> &mut Turn {
        let Registers { ip, fp, sp, rp, .. } = self.registers;
        let calls = rp.addr().wrapping_sub(self.returns.addr()) / 8;
        // SAFETY: as in `current_turn`.
        let record = unsafe { self.record(self.current) };
        (record.ip, record.fp, record.sp) = (ip.addr() as u32, fp.addr() as u32, sp.addr() as u32);
        record.calls = calls as u16;
        &mut record.turn
    }

    /// Loads a task's registers.
    ///
    /// # Safety
    /// The task has been prepared, or suspended while the registers were its own, and has not been
    /// resumed since.
    #[inline(always)]
    pub(crate) unsafe fn resume(&mut self, task: u8) {
        // SAFETY: the caller's.
        let Record { ip, fp, sp, stack_end, calls, calls_end, .. } = unsafe { *self.record(task) };
        self.current = task;
        (self.registers.ip, self.registers.settled) = (widen(self.bounds.before_code, ip), ip);
        (self.registers.fp, self.registers.sp) = (self.cell_at(fp), self.cell_at(sp));
        self.registers.rp = self.returns.wrapping_add(calls.into());
        // SAFETY: Stack; a task starts with its last argument there.
        self.registers.top = unsafe { self.registers.sp.read() };
        self.bounds.stack_limit = self.cell(stack_end - u32::from(self.margin));
        self.bounds.return_limit = self.returns.wrapping_add(calls_end.into());
    }

    /// The deadline of the firmware call in which a task is suspended.
    ///
    /// # Safety
    /// The task exists, and is suspended.
    #[inline]
    pub(crate) unsafe fn deadline(&mut self, task: u8) -> u64 {
        // SAFETY: Stack; the margin has two cells for it, above the last argument.
        let [low, high] = unsafe {
            let sp = self.record(task).sp;
            self.cell_at(sp).add(1).cast::<[u32; 2]>().read()
        };
        join(low, high) as u64
    }

    /// Leaves what the current task returned at the bottom of its stack, where a pair's first cell
    /// is already.
    ///
    /// # Safety
    /// The machine has stopped at that task's end.
    #[inline]
    pub(crate) unsafe fn keep_result(&mut self) {
        // SAFETY: Stack.
        unsafe { self.registers.sp.cast::<[u32; 2]>().write([self.registers.top, 0]) };
    }

    /// What an idle task last returned.
    ///
    /// # Safety
    /// The task exists.
    #[inline]
    pub(crate) unsafe fn result(&self, task: u8) -> [u32; 2] {
        // SAFETY: every stack has at least the margin.
        unsafe { self.cell(self.bottom(task).0).cast::<[u32; 2]>().read() }
    }

    /// Takes the arguments of a service, from the first on.
    ///
    /// # Safety
    /// The machine has stopped at a service that takes this many cells, which are still there.
    #[inline]
    pub(crate) unsafe fn take_arguments(&mut self, cells: usize) -> [u32; 3] {
        let registers = &mut self.registers;
        // SAFETY: Stack; the verifier has seen this service, and the margin has cells to spare.
        unsafe {
            registers.sp.write(registers.top);
            registers.sp = registers.sp.sub(beneath(cells));
            registers.sp.cast::<[u32; 3]>().read()
        }
    }

    /// Leaves the first `count` of these cells on the stack.
    ///
    /// # Safety
    /// A service's arguments have just been taken. Unless it is to run again on as many, `count` is
    /// the number of its results.
    #[inline]
    pub(crate) unsafe fn give(&mut self, count: usize, cells: [u32; 3]) {
        let registers = &mut self.registers;
        // SAFETY: as in `take_arguments`.
        unsafe {
            registers.sp.cast::<[u32; 3]>().write(cells);
            registers.sp = registers.sp.add(beneath(count));
            registers.top = registers.sp.read();
        }
    }

    /// A fault discards `top`, so until it is caught that can count the calls that do not catch it.
    #[inline]
    pub(crate) fn unwound(&mut self) -> &mut u32 {
        &mut self.registers.top
    }

    /// An offset inside the instruction that the current task is at, `depth` calls out from the
    /// innermost, if there are that many.
    ///
    /// # Safety
    /// The registers are that task's.
    #[inline]
    pub(crate) unsafe fn offset_at(&self, depth: usize) -> Option<u32> {
        let Registers { ip, rp, .. } = self.registers;
        let mut ip = ip.addr() as u32;
        if depth > 0 {
            // SAFETY: Returns; the task's first record belongs to no call.
            unsafe {
                let first = self.returns.add(self.bottom(self.current).1.into());
                (depth < rp.offset_from_unsigned(first)).then_some(())?;
                [ip, _] = rp.sub(depth).read();
            }
        }
        Some(self.offset_after(ip).wrapping_sub(1))
    }

    /// Leaves the innermost `depth` calls, and goes on at a handler.
    ///
    /// # Safety
    /// The handler is the image's, and covers [`Self::offset_at`] that depth.
    #[inline]
    pub(crate) unsafe fn catch(&mut self, depth: usize, handler: HandlerRow) {
        if depth > 0 {
            self.registers.rp = self.registers.rp.wrapping_sub(depth);
            // SAFETY: Returns.
            let [_, fp] = unsafe { self.registers.rp.read() };
            self.registers.fp = self.cell_at(fp);
        }
        // Rule `Handler` ties the target and the frame to the function that holds the range.
        self.registers.sp = self.registers.fp.wrapping_add(handler.frame.into());
        self.registers.ip = self.bounds.before_code.wrapping_add(handler.target as usize);
        self.registers.settled = self.registers.ip.addr() as u32;
    }
}
