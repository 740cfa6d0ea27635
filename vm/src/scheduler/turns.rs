//! Starting and ending tasks, and choosing whose turn it is.

use super::task::{State, Task};
use super::{Phase, Scheduler};
use crate::machine::Stop;
use crate::{Host, Status, stay_small};

/// What came of looking for a task to run.
pub(super) enum Turn {
    /// The registers are now that task's.
    Runs,
    /// They are, but it was in a firmware call, which stops it again at once.
    Stops(Stop),
    /// No task can run yet.
    Nobody,
}

impl Scheduler<'_> {
    /// Readies an idle task, unless there is no such function or no room for it.
    #[inline(never)]
    pub fn launch(&mut self, task: u8, function: u32, argument: u32, wake: u64) -> Option<()> {
        self.launch_with(task, function, &[argument], wake)
    }

    /// The same with any arguments, in line: entry points are called often.
    #[inline(always)]
    pub(super) fn launch_with(
        &mut self,
        task: u8,
        function: u32,
        args: &[u32],
        wake: u64,
    ) -> Option<()> {
        let record = self.machine.prepare(task, function, args)?;
        record.set(State::READY, wake);
        (record.number, record.rank) = (task, self.living);
        self.living += 1;
        Some(())
    }

    #[inline(always)]
    pub(super) fn switch_to(&mut self, task: u8) {
        (self.current, self.phase) = (task, Phase::Running);
        self.machine.resume(task);
    }

    /// Switches to the task whose turn it is. With `news`, firmware calls are worth asking again.
    #[inline(always)]
    pub(super) fn next_task(&mut self, host: &mut dyn Host, news: bool) -> Turn {
        if news && core::mem::take(&mut self.has_blocked) {
            change_all(self.machine.tasks(), State::BLOCKED, State::WAITING);
        }
        let Some(task) = first_in_line(self.machine.tasks()) else { return Turn::Nobody };
        let record = self.machine.task(task);
        if record.state == State::ASLEEP && record.wake() > host.now() {
            return Turn::Nobody;
        }
        let (state, import) = (core::mem::replace(&mut record.state, State::READY), record.import);
        self.switch_to(task);
        if state == State::YIELDED {
            // Every task that was ready has had its turn: a new round begins.
            change_all(self.machine.tasks(), State::YIELDED, State::READY);
        } else if state == State::WAITING {
            self.machine.lend(host);
            return self.machine.poll(import).map_or_else(Turn::Stops, |()| Turn::Runs);
        }
        Turn::Runs
    }

    /// The status of a script in which no task can run.
    #[inline(never)]
    pub(super) fn idle_status(&mut self) -> Status {
        let (mut until, mut is_waiting) = (u64::MAX, false);
        for task in 0..self.machine.tasks().len() as u8 {
            let record = *self.machine.task(task);
            is_waiting |= record.state == State::BLOCKED;
            until = until.min(match record.state {
                State::IDLE => u64::MAX,
                State::BLOCKED => self.machine.deadline(task),
                _ => record.wake(),
            });
            stay_small();
        }
        match is_waiting {
            true => Status::Waiting { until: (until != u64::MAX).then_some(until) },
            false => Status::Asleep { until },
        }
    }

    #[inline(always)]
    pub(super) fn suspend(&mut self, state: State, wake: u64) {
        (self.phase, self.settled) = (Phase::Between, true);
        self.machine.suspend(self.current).set(state, wake);
    }

    /// Suspends the current task in its call of this import.
    #[inline(never)]
    pub(super) fn block(&mut self, host: &mut dyn Host, import: u8) {
        (self.machine.task(self.current).import, self.has_blocked) = (import, true);
        self.suspend(State::BLOCKED, host.now());
    }

    #[inline(always)]
    pub(super) fn finish(&mut self) {
        self.machine.keep_result();
        let record = self.machine.task(self.current);
        record.state = State::IDLE;
        let rank = record.rank;
        self.living -= 1;
        if rank < self.living {
            for task in self.machine.tasks() {
                task.rank -= u8::from(task.rank > rank);
                stay_small();
            }
        }
        (self.phase, self.settled) = (Phase::Between, true);
    }
}

/// The task whose turn is next, of those that are not idle or blocked.
#[inline(always)]
fn first_in_line(tasks: &[Task]) -> Option<u8> {
    let (mut wake, mut order) = (u64::MAX, u32::MAX);
    for task in tasks {
        if task.state > State::BLOCKED && task.wake() <= wake {
            stay_small();
            order = if task.wake() < wake { task.order() } else { task.order().min(order) };
            wake = task.wake();
        }
    }
    (order != u32::MAX).then_some(order as u8)
}

#[inline(always)]
fn change_all(tasks: &mut [Task], from: State, to: State) {
    for task in tasks {
        if task.state == from {
            task.state = to;
        }
        stay_small();
    }
}
