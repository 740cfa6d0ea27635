//! Starting and ending tasks, and choosing whose turn it is.

use super::turn::State;
use super::{Phase, Scheduler};
use crate::fuel::Chore;
use crate::machine::Attempt;
use crate::{Host, Status, stay_small};
use core::ops::Range;

/// After this many microseconds, an [interrupted](Round::Interrupted) round is made again.
const RETRY: u64 = 1000;

/// The most tasks that are compared in one step of the search for the next.
const TASKS_PER_STEP: u8 = 64;

/// How far the scheduler is with asking each waiting firmware call again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    /// Code has run or the firmware has, which could end any wait.
    Due,
    Begun,
    /// Some were asked in an earlier slice, and may have missed what has happened since.
    Interrupted,
}

/// How far the search for the next task has come.
#[derive(Default)]
pub(super) struct Search {
    compared: u8,
    best: Option<u8>,
}

impl Scheduler<'_> {
    /// Readies a task, unless there is no such function or no room for it.
    ///
    /// # Safety
    /// The task exists, and is idle.
    #[inline(never)]
    pub(super) unsafe fn launch(
        &mut self,
        task: u8,
        function: u32,
        argument: u32,
        wake: u64,
    ) -> Option<()> {
        // SAFETY: the caller's.
        unsafe { self.launch_with(task, function, &[argument], wake) }
    }

    /// The same with any arguments, in line: entry points are called often.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    #[inline(always)]
    pub(super) unsafe fn launch_with(
        &mut self,
        task: u8,
        function: u32,
        args: &[u32],
        wake: u64,
    ) -> Option<()> {
        // SAFETY: the caller's.
        let turn = unsafe { self.machine.prepare(task, function, args)? };
        turn.set(State::READY, wake);
        (turn.number, turn.rank) = (task, self.living);
        self.living += 1;
        Some(())
    }

    /// # Safety
    /// The phase is [`Phase::Between`], and the task is not idle.
    #[inline(always)]
    pub(super) unsafe fn switch_to(&mut self, task: u8) {
        self.phase = Phase::Running;
        // SAFETY: Tasks.
        unsafe { self.machine.resume(task) };
    }

    /// Whether a round that has begun can go on, although there is no work left.
    #[cold]
    pub(super) fn may_overdraw(&mut self) -> bool {
        let tasks = self.machine.task_count().min(TASKS_PER_STEP);
        self.round != Round::Due
            && matches!(self.phase, Phase::Between | Phase::Calling)
            && *self.machine.work() + Chore::OVERDRAFT > Chore::COMPARE * i32::from(tasks)
    }

    /// Takes one step towards the next task. Gives the script's status if none can run.
    ///
    /// # Safety
    /// The phase is [`Phase::Between`], and `host` is the firmware's.
    #[inline(always)]
    pub(super) unsafe fn next_task(&mut self, host: &mut dyn Host) -> Option<Status> {
        if core::mem::take(&mut self.all_had_turns) {
            let latest = self.machine.current_turn().state;
            self.change_all(State::YIELDED, State::READY);
            self.machine.current_turn().state = latest;
            if *self.machine.work() < 0 {
                return None;
            }
        }
        if self.round == Round::Due {
            self.round = Round::Begun;
            if self.most_urgent.take().is_some() {
                self.change_all(State::BLOCKED, State::WAITING);
                return None;
            }
        }
        let count = self.machine.task_count();
        let first = match count <= TASKS_PER_STEP {
            true => self.first_among(0..count, None),
            false => self.search_on()?,
        };
        let Some(task) = first else {
            return Some(self.idle_status(host, u64::MAX));
        };
        // SAFETY: Tasks; a task in line is not idle.
        unsafe {
            let turn = self.machine.turn(task);
            let wake = turn.wake();
            if turn.state == State::ASLEEP && wake > host.now() {
                return Some(self.idle_status(host, wake));
            }
            let (state, import) = (core::mem::replace(&mut turn.state, State::READY), turn.import);
            self.all_had_turns = state == State::YIELDED;
            self.charge(Chore::SWITCH);
            self.switch_to(task);
            if state == State::WAITING {
                self.machine.lend(host);
                if let Err(stop) = self.machine.poll(import) {
                    self.stopped(stop);
                }
            }
        }
        None
    }

    /// The status of a script in which no task can run, and no sleeping one wakes before `wake`.
    #[inline(never)]
    fn idle_status(&mut self, host: &mut dyn Host, wake: u64) -> Status {
        let Some(task) = self.most_urgent else {
            return if self.living == 0 {
                Status::Finished
            } else {
                Status::Asleep { until: wake }
            };
        };
        // SAFETY: Tasks.
        let mut until = wake.min(unsafe { self.machine.deadline(task) });
        if self.round == Round::Interrupted {
            until = until.min(host.now().saturating_add(RETRY));
        }
        Status::Waiting { until: (until != u64::MAX).then_some(until) }
    }

    /// Only while the registers are the current task's, where that task can go on from.
    #[inline(always)]
    pub(super) fn suspend(&mut self, state: State, wake: u64) {
        (self.phase, self.has_waited) = (Phase::Between, true);
        self.machine.suspend().set(state, wake);
    }

    /// Does what the firmware call at which the machine stopped has asked for.
    ///
    /// # Safety
    /// The phase is [`Phase::Calling`].
    #[inline(never)]
    pub(super) unsafe fn leave_call(&mut self, host: &mut dyn Host) {
        self.charge(Chore::STOP);
        // SAFETY: the caller's.
        match unsafe { self.machine.take_answer(self.detail) } {
            Attempt::Answered => self.phase = Phase::Running,
            Attempt::Yielding => self.suspend(State::YIELDED, host.now()),
            Attempt::First | Attempt::Again => {
                self.machine.current_turn().import = self.detail;
                self.suspend(State::BLOCKED, host.now());
                let task = self.machine.current();
                // SAFETY: Tasks.
                let mut deadline = |task| unsafe { self.machine.deadline(task) };
                if self.most_urgent.is_none_or(|other| deadline(task) < deadline(other)) {
                    self.most_urgent = Some(task);
                }
            }
        }
        self.give_way(host.needs_processor());
    }

    /// # Safety
    /// The phase is [`Phase::Ending`].
    #[inline(always)]
    pub(super) unsafe fn finish(&mut self) {
        // SAFETY: the caller's.
        unsafe { self.machine.keep_result() };
        let turn = self.machine.current_turn();
        turn.state = State::IDLE;
        let rank = turn.rank;
        self.living -= 1;
        self.charge(Chore::STOP);
        if rank < self.living {
            self.charge_for_tasks();
            for turn in self.machine.turns() {
                turn.rank -= u8::from(turn.rank > rank);
                stay_small();
            }
        }
        (self.phase, self.has_waited) = (Phase::Between, true);
    }

    /// Compares some more of many tasks. Once all have been, gives the first in line, if any.
    #[inline(never)]
    fn search_on(&mut self) -> Option<Option<u8>> {
        let Search { compared, best } = core::mem::take(&mut self.search);
        let end = self.machine.task_count().min(compared.saturating_add(TASKS_PER_STEP));
        let best = self.first_among(compared..end, best);
        if end == self.machine.task_count() {
            return Some(best);
        }
        self.search = Search { compared: end, best };
        None
    }

    /// Of these tasks and the best so far, the one whose turn is next, unless all are idle or blocked.
    #[inline(always)]
    fn first_among(&mut self, tasks: Range<u8>, best: Option<u8>) -> Option<u8> {
        let (mut wake, mut order) = best.map_or((u64::MAX, u32::MAX), |task| {
            // SAFETY: Tasks.
            let turn = unsafe { self.machine.turn(task) };
            (turn.wake(), turn.order())
        });
        self.charge(Chore::COMPARE * tasks.len() as i32);
        for turn in self.machine.turns_in(tasks) {
            if turn.state > State::BLOCKED && turn.wake() <= wake {
                stay_small();
                order = if turn.wake() < wake { turn.order() } else { turn.order().min(order) };
                wake = turn.wake();
            }
        }
        (order != u32::MAX).then_some(order as u8)
    }

    #[inline(always)]
    fn change_all(&mut self, from: State, to: State) {
        self.charge_for_tasks();
        for turn in self.machine.turns() {
            if turn.state == from {
                turn.state = to;
            }
            stay_small();
        }
    }
}
