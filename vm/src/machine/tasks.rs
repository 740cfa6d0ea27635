//! Moves the machine between tasks, and up a task's calls.

use super::{Machine, Registers, widen};
use crate::arith::join;
use crate::image::HandlerRow;
use crate::isa::beneath;
use crate::scheduler::Task;

impl Machine {
    #[inline]
    pub(crate) fn tasks(&mut self) -> &mut [Task] {
        // SAFETY: the control RAM starts with them, and nothing else reaches it.
        unsafe { core::slice::from_raw_parts_mut(self.tasks, self.task_count.into()) }
    }

    /// The record of a task, which exists if the scheduler names it.
    #[inline]
    pub(crate) fn task(&mut self, task: u8) -> &mut Task {
        debug_assert!(task < self.task_count);
        // SAFETY: the scheduler takes numbers only from `tasks`, and the checked entry task.
        unsafe { &mut *self.tasks.add(task.into()) }
    }

    /// Where a task's stack and its returns start.
    #[inline]
    fn bottom(&self, task: u8) -> (u32, u16) {
        // SAFETY: as in `task`.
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

    /// Sets an idle task up to call a function, unless there is no such function of these arguments,
    /// or the task's stacks have no room for it.
    #[inline(always)]
    pub(crate) fn prepare(&mut self, task: u8, function: u32, args: &[u32]) -> Option<&mut Task> {
        let function = self.function(function)?;
        let (bottom, calls) = self.bottom(task);
        let Task { stack_end, calls_end, .. } = *self.task(task);
        let stack = bottom + u32::from(function.frame);
        let fits = stack + u32::from(self.margin) <= stack_end && calls < calls_end;
        if !fits || usize::from(function.takes) != beneath(args.len()) {
            return None;
        }
        let (exit, fp, sp) = (self.bounds.before_code, self.cell(bottom), self.cell(stack));
        // SAFETY: both stacks have just been checked, and rule `Frame` leaves room for the arguments.
        unsafe {
            // Returning leads to the `Finish` with which the code starts.
            self.returns.add(calls.into()).write([exit.addr() as u32, fp.addr() as u32]);
            let mut top = 0;
            for (nth, &arg) in args.iter().enumerate() {
                top = arg;
                fp.add(nth).write(arg);
                crate::stay_small();
            }
            sp.write(top);
        }
        let record = self.task(task);
        record.ip = (exit.addr() as u32).wrapping_add(function.start);
        (record.fp, record.sp, record.calls) = (fp.addr() as u32, sp.addr() as u32, calls + 1);
        Some(record)
    }

    /// Saves the registers in the record of the task that they belong to.
    #[inline]
    pub(crate) fn suspend(&mut self, task: u8) -> &mut Task {
        let Registers { ip, fp, sp, rp, .. } = self.registers;
        let calls = (rp.addr() - self.returns.addr()) / 8;
        let record = self.task(task);
        (record.ip, record.fp, record.sp) = (ip.addr() as u32, fp.addr() as u32, sp.addr() as u32);
        record.calls = calls as u16;
        record
    }

    /// Loads the registers of a task that was prepared or suspended.
    #[inline(always)]
    pub(crate) fn resume(&mut self, task: u8) {
        let Task { ip, fp, sp, stack_end, calls, calls_end, .. } = *self.task(task);
        self.current = task;
        self.registers.ip = widen(self.bounds.before_code, ip);
        (self.registers.fp, self.registers.sp) = (self.cell_at(fp), self.cell_at(sp));
        self.registers.rp = self.returns.wrapping_add(calls.into());
        // SAFETY: Stack; a task starts with its last argument there.
        self.registers.top = unsafe { self.registers.sp.read() };
        self.bounds.stack_limit = self.cell(stack_end - u32::from(self.margin));
        self.bounds.return_limit = self.returns.wrapping_add(calls_end.into());
    }

    /// The deadline of the firmware call in which a task is suspended.
    #[inline]
    pub(crate) fn deadline(&mut self, task: u8) -> u64 {
        let sp = self.task(task).sp;
        // SAFETY: Stack; the margin has two cells for it, above the last argument.
        let [low, high] = unsafe { self.cell_at(sp).add(1).cast::<[u32; 2]>().read() };
        join(low, high) as u64
    }

    /// Leaves what the current task returned at the bottom of its stack, where a pair's first cell
    /// is already.
    #[inline]
    pub(crate) fn keep_result(&mut self) {
        // SAFETY: Stack.
        unsafe { self.registers.sp.cast::<[u32; 2]>().write([self.registers.top, 0]) };
    }

    /// What an idle task last returned.
    #[inline]
    pub(crate) fn result(&self, task: u8) -> [u32; 2] {
        // SAFETY: every stack has at least the margin.
        unsafe { self.cell(self.bottom(task).0).cast::<[u32; 2]>().read() }
    }

    /// Takes the arguments of the service at which the machine stopped, from the first on.
    #[inline]
    pub(crate) fn take_arguments(&mut self, cells: usize) -> [u32; 3] {
        let registers = &mut self.registers;
        // SAFETY: Stack; the verifier has seen this service, and the margin has cells to spare.
        unsafe {
            registers.sp.write(registers.top);
            registers.sp = registers.sp.sub(beneath(cells));
            registers.sp.cast::<[u32; 3]>().read()
        }
    }

    /// Leaves that service's results.
    #[inline]
    pub(crate) fn give_results(&mut self, cells: usize, [first, second]: [u32; 2]) {
        let registers = &mut self.registers;
        registers.top = first;
        if cells == 2 {
            // SAFETY: as in `take_arguments`.
            unsafe { registers.sp.write(first) };
            (registers.sp, registers.top) = (registers.sp.wrapping_add(1), second);
        }
    }

    /// For each call under way in the current task, innermost first: an offset inside the
    /// instruction that it is at.
    pub(crate) fn calls(&self, task: u8) -> impl Iterator<Item = u32> {
        let outermost = self.returns.wrapping_add(usize::from(self.bottom(task).1) + 1);
        let innermost = (self.registers.ip.addr() as u32, self.registers.rp);
        let caller = move |&(_, rp): &(u32, *mut [u32; 2])| {
            // SAFETY: Returns.
            (rp > outermost).then(|| unsafe { (rp.sub(1).read()[0], rp.sub(1)) })
        };
        core::iter::successors(Some(innermost), caller)
            .map(|(ip, _)| self.offset_after(ip).wrapping_sub(1))
    }

    /// Leaves the innermost `depth` of [`Self::calls`], and goes on at the handler that covers
    /// the next.
    #[inline]
    pub(crate) fn catch(&mut self, depth: usize, handler: HandlerRow) {
        if depth > 0 {
            self.registers.rp = self.registers.rp.wrapping_sub(depth);
            // SAFETY: Returns.
            let [_, fp] = unsafe { self.registers.rp.read() };
            self.registers.fp = self.cell_at(fp);
        }
        // Rule `Handler` ties the target and the frame to the function that holds the range.
        self.registers.sp = self.registers.fp.wrapping_add(handler.frame.into());
        self.registers.ip = self.bounds.before_code.wrapping_add(handler.target as usize);
    }
}
