//! Where a function may wait, and which other code may run meanwhile.

use rustc_hash::FxHashMap;

use super::callers::Callers;
use super::changes::Change;
use super::place::TraceId;
use super::trace::{Time, Trace, Traces};

/// The outermost code's trace.
const OUTERMOST: TraceId = 0;

/// Who may run some code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Runner {
    Nobody,
    /// The outermost code, or a task of which only one runs at a time.
    One(TraceId),
    /// The entry points and tests, which take turns on one stack.
    Entry,
    Several,
}

impl Runner {
    fn or(self, other: Runner) -> Runner {
        match (self, other) {
            (Runner::Nobody, only) | (only, Runner::Nobody) => only,
            _ if self == other => self,
            _ => Runner::Several,
        }
    }

    fn may_interrupt(self, waiting: Runner) -> bool {
        self != Runner::Nobody && self.or(waiting) == Runner::Several
    }
}

pub(super) struct Tasks {
    /// The events of each trace that may wait, in order.
    pub waits: Vec<Vec<Time>>,
    /// Who may run each trace.
    pub runners: Vec<Runner>,
    /// Who may run each trace while another waits.
    rivals: Vec<Runner>,
    /// The events before this one in each trace are over before any other task has started.
    alone_until: Vec<Time>,
}

impl Tasks {
    pub fn new(traces: &Traces, callers: &Callers) -> Tasks {
        let waits = with_calls(traces, callers, |trace| trace.waits.clone());
        let spawns = with_calls(traces, callers, |it| it.spawns.iter().map(|it| it.0).collect());
        let first_switch = |id: TraceId, rivals_since: Option<Time>| {
            let trace = &traces.all[id];
            let since = trace.earliest_after(rivals_since?);
            Some(trace.earliest_after(*waits[id].iter().find(|time| **time >= since)?))
        };
        let has_entries = traces.entries.iter().any(|(_, is_test)| !is_test);
        let mut alone_until = vec![0; traces.all.len()];
        let since = if has_entries { Some(0) } else { spawns[OUTERMOST].first().copied() };
        alone_until[OUTERMOST] = first_switch(OUTERMOST, since).unwrap_or(Time::MAX);
        for &(test, is_test) in &traces.entries {
            if is_test && spawns[OUTERMOST].is_empty() {
                let since = spawns[test].first().copied();
                alone_until[test] = first_switch(test, since).unwrap_or(Time::MAX);
            }
        }
        let starts = starts(traces);
        let runners = spread(traces, &starts, &vec![0; traces.all.len()]);
        Tasks { runners, rivals: spread(traces, &starts, &alone_until), waits, alone_until }
    }

    /// Enough of the `changes` that, if any may interrupt some runner, one of these may.
    pub fn rivals_among(&self, changes: &[Change]) -> Vec<Change> {
        let mut found: Vec<Change> = Vec::new();
        for change in changes.iter().filter(|it| it.time >= self.alone_until[it.trace]) {
            let known = found.iter().fold(Runner::Nobody, |all, it| all.or(self.rivals[it.trace]));
            if known.or(self.rivals[change.trace]) != known {
                found.push(*change);
            }
        }
        found
    }

    /// Whether `change` may be made while `waiting` waits.
    pub fn may_interrupt(&self, change: &Change, waiting: Runner) -> bool {
        self.rivals[change.trace].may_interrupt(waiting)
    }
}

/// The `own` events of each trace, and its calls that lead to any, in order.
fn with_calls(traces: &Traces, callers: &Callers, own: fn(&Trace) -> Vec<Time>) -> Vec<Vec<Time>> {
    let mut all: Vec<_> = traces.all.iter().map(own).collect();
    let seeds: Vec<_> =
        (0..all.len()).filter(|id| !all[*id].is_empty()).map(|id| (id, ())).collect();
    callers.climb(seeds, |caller, calls, ()| all[caller].extend(calls));
    all.iter_mut().for_each(|times| times.sort_unstable());
    all
}

/// The traces that start without a call, and who runs them.
fn starts(traces: &Traces) -> Vec<(TraceId, Runner)> {
    let mut is_test = vec![false; traces.all.len()];
    traces.entries.iter().for_each(|&(entry, test)| is_test[entry] = test);
    // Each test runs by itself, so of all the tests only the one with the most stacks counts.
    let mut stacks = FxHashMap::<TraceId, (u32, u32)>::default();
    for (id, trace) in traces.all.iter().enumerate() {
        let mut here = FxHashMap::<TraceId, u32>::default();
        trace.spawns.iter().for_each(|&(_, task, count)| *here.entry(task).or_default() += count);
        for (task, count) in here {
            let (in_a_test, elsewhere) = stacks.entry(task).or_default();
            match is_test[id] {
                true => *in_a_test = count.max(*in_a_test),
                false => *elsewhere += count,
            }
        }
    }
    let tasks = stacks.into_iter().map(|(task, (in_a_test, elsewhere))| {
        (task, if in_a_test + elsewhere > 1 { Runner::Several } else { Runner::One(task) })
    });
    let entries = traces.entries.iter().map(|&(entry, _)| (entry, Runner::Entry));
    tasks.chain(entries).chain([(OUTERMOST, Runner::One(OUTERMOST))]).collect()
}

/// Who may run each trace, by way of the calls that each trace makes from its time in `since`.
fn spread(traces: &Traces, starts: &[(TraceId, Runner)], since: &[Time]) -> Vec<Runner> {
    let mut runners = vec![Runner::Nobody; traces.all.len()];
    let mut pending = starts.to_vec();
    while let Some((id, runner)) = pending.pop() {
        let runner = runners[id].or(runner);
        if std::mem::replace(&mut runners[id], runner) != runner {
            let calls = traces.all[id].calls.iter().filter(|call| call.time >= since[id]);
            pending.extend(calls.map(|call| (call.callee, runner)));
        }
    }
    runners
}
