//! Moves the machine between tasks, and up a task's calls.

use super::{Machine, widen};
use crate::arith::join;
use crate::image::{FunctionRow, HandlerRow};
use crate::isa::{Service, beneath};
use crate::task::Task;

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

    #[inline]
    fn cell_index(&self, cell: *mut u32) -> u32 {
        ((cell.addr() - self.bounds.data.addr()) / 4) as u32
    }

    /// Sets an idle task up to call `function`, unless its stacks have no room for that.
    #[inline]
    pub(crate) fn prepare(&mut self, task: u8, function: FunctionRow, args: &[u32]) -> Option<()> {
        let (frame, calls) = self.bottom(task);
        let stack = frame + u32::from(function.frame);
        let (needed, record) = (stack + u32::from(self.margin), self.task(task));
        if needed > record.stack_end || calls >= record.calls_end {
            return None;
        }
        (record.next, record.frame, record.stack) = (function.start, frame, stack);
        record.calls = calls + 1;
        // SAFETY: both stacks have just been checked, and at most a frame of arguments is copied.
        unsafe {
            // Returning leads to the `Finish` with which the code starts.
            let exit = [self.bounds.before_code.addr() as u32, self.cell(frame).addr() as u32];
            self.returns.add(calls.into()).write(exit);
            for (index, &arg) in (frame..stack).zip(args) {
                self.cell(index).write(arg);
                crate::stay_small();
            }
            self.cell(stack).write(args.last().copied().unwrap_or(0));
        }
        Some(())
    }

    /// Saves the registers in the record of the task that they belong to.
    #[inline]
    pub(crate) fn suspend(&mut self, task: u8) {
        let registers = self.registers;
        let (frame, stack) = (self.cell_index(registers.fp), self.cell_index(registers.sp));
        let (next, calls) = (self.next_offset(), (registers.rp.addr() - self.returns.addr()) / 8);
        let record = self.task(task);
        (record.next, record.frame, record.stack, record.calls) =
            (next, frame, stack, calls as u16);
    }

    /// Loads the registers of a task that was prepared or suspended.
    #[inline]
    pub(crate) fn resume(&mut self, task: u8) {
        let Task { next, frame, stack, stack_end, calls, calls_end, .. } = *self.task(task);
        self.registers.ip = self.bounds.before_code.wrapping_add(next as usize);
        (self.registers.fp, self.registers.sp) = (self.cell(frame), self.cell(stack));
        self.registers.rp = self.returns.wrapping_add(calls.into());
        // SAFETY: Stack; a task starts with its last argument there.
        self.registers.top = unsafe { self.registers.sp.read() };
        self.bounds.stack_limit = self.cell(stack_end - u32::from(self.margin));
        self.bounds.return_limit = self.returns.wrapping_add(calls_end.into());
    }

    /// The deadline of the firmware call in which a task is suspended.
    #[inline]
    pub(crate) fn deadline(&mut self, task: u8) -> u64 {
        let stack = self.task(task).stack;
        // SAFETY: Stack; the margin has two cells for it, above the last argument.
        unsafe { join(self.cell(stack + 1).read(), self.cell(stack + 2).read()) as u64 }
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
    pub(crate) fn service_args(&mut self, service: Service) -> [u32; 3] {
        let registers = &mut self.registers;
        // SAFETY: Stack; the verifier has seen this service, and the margin has cells to spare.
        unsafe {
            registers.sp.write(registers.top);
            registers.sp = registers.sp.sub(beneath(service.cells().0));
            registers.sp.cast::<[u32; 3]>().read()
        }
    }

    /// Leaves that service's results.
    #[inline]
    pub(crate) fn service_results(&mut self, service: Service, [first, second]: [u32; 2]) {
        let registers = &mut self.registers;
        registers.top = first;
        if service.cells().1 == 2 {
            // SAFETY: as in `service_args`.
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
        let registers = &mut self.registers;
        if depth > 0 {
            registers.rp = registers.rp.wrapping_sub(depth);
            // SAFETY: Returns.
            let [_, fp] = unsafe { registers.rp.read() };
            registers.fp = widen(self.bounds.data, fp).cast_mut().cast();
        }
        // Rule `Handler` ties the target and the frame to the function that holds the range.
        registers.sp = registers.fp.wrapping_add(handler.frame.into());
        registers.ip = self.bounds.before_code.wrapping_add(handler.target as usize);
    }
}
