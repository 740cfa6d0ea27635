//! Follows each reference into the variables and calls that receive it, under each of its aliases.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::budget::{Budget, Exhausted};
use super::callers::Callers;
use super::changes::{Change, Changes, Effect};
use super::place::{Alias, Path, Root, TraceId, VariablePart};
use super::tasks::{Runner, Tasks};
use super::trace::{HolderId, Traces};
use crate::typed::LocalId;

/// A holder, with one alias of what it refers to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Loan {
    pub holder: HolderId,
    pub alias: Alias,
    /// Who took the reference from a global. That tells apart the tasks that call one function.
    pub runner: Runner,
}

#[derive(Default)]
pub(super) struct Loans {
    pub all: Vec<Loan>,
    /// For each loan, the positions of those that it comes from.
    pub sources: Vec<Vec<usize>>,
}

/// The holders of one variable that are not made from others, each with its trace and its place.
type Firsts<'t> = Vec<(TraceId, HolderId, &'t VariablePart)>;

/// Where it matters that a reference is to one global.
#[derive(Default)]
struct Concern {
    /// The traces that name the global, or call one that does.
    is_named_in: Vec<bool>,
    rivals: Vec<Change>,
}

struct Follower<'f> {
    traces: &'f Traces,
    changes: &'f Changes,
    tasks: &'f Tasks,
    concern: Concern,
    loans: Loans,
    positions: FxHashMap<Loan, usize>,
}

/// Finds the loans of everything that ever changes.
pub(super) fn follow(
    traces: &Traces,
    callers: &Callers,
    changes: &Changes,
    tasks: &Tasks,
) -> Result<Loans, Exhausted> {
    let mut by_root = BTreeMap::<Root, Firsts>::new();
    for (id, holder) in traces.holders.iter().enumerate() {
        if let Some(place) = holder.place.as_ref().filter(|place| changes.touch(place.root)) {
            by_root.entry(place.root).or_default().push((holder.trace, id, place));
        }
    }
    let (concern, loans, positions) = Default::default();
    let mut follower = Follower { traces, changes, tasks, concern, loans, positions };
    let mut budget = Budget::new(traces.parts());
    for (root, mut firsts) in by_root {
        firsts.sort_by_key(|(trace, ..)| *trace);
        if let Root::Global(_) = root {
            let all =
                changes.with_effect(&VariablePart { root, path: Path::default() }, Effect::Writes);
            let namers = all.iter().map(|it| it.trace).chain(firsts.iter().map(|it| it.0));
            let is_named_in = callers.climb(namers.map(|trace| (trace, ())), |_, _, ()| {});
            follower.concern = Concern { is_named_in, rivals: tasks.rivals_among(&all) };
        }
        follower.follow(&firsts, &mut budget)?;
    }
    Ok(follower.loans)
}

impl Follower<'_> {
    /// Adds the loans that start at the first holders of one variable.
    fn follow(&mut self, firsts: &Firsts, budget: &mut Budget) -> Result<(), Exhausted> {
        let mut next = self.loans.all.len();
        for &(trace, holder, place) in firsts {
            let is_global = matches!(place.root, Root::Global(_));
            let runner = if is_global { self.tasks.runners[trace] } else { Runner::Nobody };
            self.add(Loan { holder, alias: place.clone().into(), runner }, None);
        }
        while let Some(loan) = self.loans.all.get(next).cloned() {
            let (derived, mirrored) = (self.derived(&loan), self.mirrored(&loan, firsts));
            budget.spend(derived.len() + mirrored.len())?;
            derived.into_iter().for_each(|loan| self.add(loan, Some(next)));
            mirrored.into_iter().for_each(|loan| self.add(loan, None));
            next += 1;
        }
        Ok(())
    }

    fn add(&mut self, loan: Loan, source: Option<usize>) {
        let Loans { all, sources } = &mut self.loans;
        let position = *self.positions.entry(loan).or_insert_with_key(|loan| {
            all.push(loan.clone());
            sources.push(Vec::new());
            all.len() - 1
        });
        sources[position].extend(source);
    }

    /// The loans that come straight from `loan`.
    fn derived(&self, loan: &Loan) -> Vec<Loan> {
        let holder = &self.traces.holders[loan.holder];
        let parts = holder.derived.iter().filter(|(part, _)| self.is_concerned(*part, loan));
        let parts = parts.filter_map(|(holder, path)| {
            Some(Loan { holder: *holder, alias: loan.alias.of_part(path)?, runner: loan.runner })
        });
        let mut all: Vec<Loan> = parts.collect();
        let Some((call, position)) = self.traces.call_of(loan.holder) else { return all };
        let Some(holder) = self.traces.all[call.callee].parameters[position] else { return all };
        if matches!(loan.alias.place.root, Root::Global(_)) && self.may_change(call.callee, loan) {
            all.push(Loan { holder, ..loan.clone() });
        }
        for (other, argument) in call.arguments.iter().enumerate() {
            let parameter = Root::Local(call.callee, LocalId(other));
            if let Some(argument) = *argument
                && other != position
                && self.changes.touch(parameter)
            {
                let places = self.changes.places[argument].iter();
                let aliases = places.filter_map(|place| loan.alias.through(parameter, place));
                all.extend(aliases.map(|alias| Loan { holder, alias, runner: Runner::Nobody }));
            }
        }
        all
    }

    /// Whether a call of `callee` may change the global of `loan`, or take a reference to it.
    fn may_change(&self, callee: TraceId, loan: &Loan) -> bool {
        let Concern { is_named_in, rivals } = &self.concern;
        let has_rival = || rivals.iter().any(|it| self.tasks.may_interrupt(it, loan.runner));
        is_named_in[callee] || (!self.tasks.waits[callee].is_empty() && has_rival())
    }

    /// Whether `loan` can matter to a `holder` that is made from it. It cannot if that is only
    /// passed on, to a function that leaves the global alone.
    fn is_concerned(&self, holder: HolderId, loan: &Loan) -> bool {
        let is_forwarded = self.traces.holders[holder].uses.is_empty();
        match (loan.alias.place.root, self.traces.call_of(holder)) {
            (Root::Global(_), Some((call, _))) if is_forwarded => {
                self.may_change(call.callee, loan)
            }
            _ => true,
        }
    }

    /// If `loan` says that a parameter refers to a global, the loans that say the reverse: the
    /// function's own references to that global have the parameter as an alias.
    fn mirrored(&self, loan: &Loan, firsts: &Firsts) -> Vec<Loan> {
        let (holder, global) = (&self.traces.holders[loan.holder], &loan.alias.place);
        let (Some(Root::Local(trace, local)), Root::Global(_)) =
            (holder.place.as_ref().map(|place| place.root), global.root)
        else {
            return Vec::new();
        };
        let parameter = Root::Local(trace, local);
        let own = firsts[firsts.partition_point(|it| it.0 < trace)..].iter();
        let own = own.take_while(|it| it.0 == trace && self.changes.touch(parameter));
        let mirror = |&(_, holder, place): &(_, _, &VariablePart)| {
            let alias = Alias::from(place.clone()).through(parameter, global)?;
            Some(Loan { holder, alias, runner: Runner::Nobody })
        };
        own.filter_map(mirror).collect()
    }
}
