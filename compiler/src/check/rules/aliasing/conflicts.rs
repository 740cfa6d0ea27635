//! Finds the changes that happen while a reference is in use, and what each origin must do about them.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{Budget, Exhausted};
use super::callers::Callers;
use super::changes::{Change, Changes, Effect};
use super::loans::{self, Loans};
use super::place::{Root, TraceId, VariablePart};
use super::tasks::Tasks;
use super::trace::{HolderId, Role, Time, Traces, first_in};
use crate::source::Span;

/// Up to so many calls of one function are listed again for each place that it changes.
const FEW_CALLS: usize = 64;

/// A change, and a later use of a reference that it affects.
#[derive(Clone, Copy)]
pub(super) struct Conflict {
    /// The change itself, the call that leads to it, or the wait during which it is made.
    pub event: Span,
    pub cause: Span,
    pub is_by_other_task: bool,
    pub used: Span,
}

/// What the users of a reference ask of its origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// They use items that have been removed, so they need a copy.
    pub removed: Option<Conflict>,
    /// An operand is written before it is used, so it needs a copy.
    pub overwritten: Option<Conflict>,
    /// They make this write or must see it, so a copy will not do.
    pub shared: Option<Span>,
}

#[derive(Clone, Copy)]
enum Need {
    Removed(Conflict),
    Overwritten(Conflict),
    Shared(Span),
}

impl Needs {
    /// Keeps the first need of each kind.
    fn add(&mut self, need: Need) {
        match need {
            Need::Removed(conflict) => _ = self.removed.get_or_insert(conflict),
            Need::Overwritten(conflict) => _ = self.overwritten.get_or_insert(conflict),
            Need::Shared(write) => _ = self.shared.get_or_insert(write),
        }
    }
}

/// The events of one trace that have some effect on one place, each with its cause.
#[derive(Default)]
struct Threats<'c> {
    few: BTreeMap<Time, Span>,
    many: Vec<(&'c [Time], Span)>,
}

impl<'c> Threats<'c> {
    fn add(&mut self, calls: &'c [Time], cause: Span) {
        match calls.len() {
            ..=FEW_CALLS => self.few.extend(calls.iter().map(|time| (*time, cause))),
            _ => self.many.push((calls, cause)),
        }
    }

    fn any_in(&self, range: Range<Time>) -> Option<(Time, Span)> {
        let call = |&(calls, cause)| Some((first_in(calls, range.clone())?, cause));
        let first = self.few.range(range.start..).next().filter(|(time, _)| **time < range.end);
        first.map(|(time, cause)| (*time, *cause)).or_else(|| self.many.iter().find_map(call))
    }
}

struct Search<'s> {
    traces: &'s Traces,
    callers: &'s Callers,
    changes: &'s Changes,
    tasks: &'s Tasks,
    loans: &'s Loans,
    budget: Budget,
    /// Each need, with the loan that has it.
    found: Vec<(usize, Need)>,
}

/// The needs of each holder that is an origin and has any.
pub(super) fn find(traces: &Traces) -> Result<BTreeMap<HolderId, Needs>, Exhausted> {
    let callers = &Callers::new(traces);
    let (changes, tasks) = (&Changes::new(traces, callers)?, &Tasks::new(traces, callers));
    let (loans, budget) =
        (&loans::follow(traces, callers, changes, tasks)?, Budget::for_search(traces.parts()));
    let mut search = Search { traces, callers, changes, tasks, loans, budget, found: Vec::new() };

    let mut by_place = FxHashMap::<&VariablePart, Vec<usize>>::default();
    for (position, loan) in loans.all.iter().enumerate() {
        let holder = &traces.holders[loan.holder];
        search
            .found
            .extend(changes.made_through[loan.holder].map(|it| (position, Need::Shared(it))));
        if !traces.all[holder.trace].extent(holder).is_empty() {
            by_place.entry(&loan.alias.place).or_default().push(position);
        }
    }
    let mut groups = Vec::from_iter(by_place);
    groups.sort_unstable_by_key(|(_, group)| group[0]);
    for (place, group) in groups {
        search.examine(place, Effect::Removes, &group);
        search.examine(place, Effect::Writes, &group);
    }
    Ok(search.carry_to_origins())
}

impl Search<'_> {
    /// Looks for changes that have `effect` on a `group` of loans, which all have one `place`.
    fn examine(&mut self, place: &VariablePart, effect: Effect, group: &[usize]) {
        let Search { traces, callers, tasks, loans, .. } = *self;
        let changes = self.changes.with_effect(place, effect);
        if changes.is_empty() {
            return;
        }
        let holder_of = |loan: usize| &traces.holders[loans.all[loan].holder];
        let mut threats: FxHashMap<TraceId, Threats> =
            group.iter().map(|loan| (holder_of(*loan).trace, Threats::default())).collect();
        for change in &changes {
            threats
                .entry(change.trace)
                .and_modify(|it| _ = it.few.insert(change.time, change.cause));
        }
        let mut rivals = Vec::new();
        if let Root::Global(_) = place.root {
            let seeds = changes.iter().map(|change| (change.trace, change.cause));
            callers.climb(seeds, |caller, calls, cause| {
                threats.get_mut(&caller).into_iter().for_each(|it| it.add(calls, cause));
            });
            rivals = tasks.rivals_among(&changes);
        }
        for &loan in group {
            let holder = holder_of(loan);
            let need = match (effect, holder.role) {
                (Effect::Removes, _) => Need::Removed,
                (Effect::Writes, Role::Operand) => Need::Overwritten,
                (Effect::Writes, Role::Named | Role::Unnamed) => {
                    |it: Conflict| Need::Shared(it.cause)
                }
                (Effect::Writes, Role::Lent | Role::Target) => continue,
            };
            let conflict = self.conflict(loan, &threats[&holder.trace], &rivals);
            self.found.extend(conflict.map(|conflict| (loan, need(conflict))));
        }
    }

    /// One of the `threats` that comes while a loan is in use, or else a wait that lets a rival in.
    fn conflict(&mut self, loan: usize, threats: &Threats, rivals: &[Change]) -> Option<Conflict> {
        let loan = &self.loans.all[loan];
        let holder = &self.traces.holders[loan.holder];
        let (trace, waits) = (&self.traces.all[holder.trace], &self.tasks.waits[holder.trace]);
        let own = trace.used_after(holder, |range| threats.any_in(range), &mut self.budget);
        let ((time, cause), used) = own.or_else(|| {
            let rival = rivals.iter().find(|it| self.tasks.may_interrupt(it, loan.runner))?;
            let wait = |range| Some((first_in(waits, range)?, rival.cause));
            trace.used_after(holder, wait, &mut self.budget)
        })?;
        Some(Conflict { event: trace.events[time], cause, is_by_other_task: own.is_none(), used })
    }

    /// Hands each need back along the loans. The nearest origin meets a need for a copy.
    fn carry_to_origins(mut self) -> BTreeMap<HolderId, Needs> {
        let mut of_origins = BTreeMap::<HolderId, Needs>::new();
        let mut seen = FxHashSet::default();
        self.found.reverse();
        while let Some((position, need)) = self.found.pop() {
            let id = self.loans.all[position].holder;
            let holder = &self.traces.holders[id];
            let need = match need {
                Need::Overwritten(it) if holder.role == Role::Named => Need::Shared(it.cause),
                need => need,
            };
            if !seen.insert((position, std::mem::discriminant(&need))) {
                continue;
            }
            if holder.origin.is_some() {
                of_origins.entry(id).or_default().add(need);
            }
            if holder.origin.is_none() || matches!(need, Need::Shared(_)) {
                self.found
                    .extend(self.loans.sources[position].iter().map(|source| (*source, need)));
            }
        }
        of_origins
    }
}
