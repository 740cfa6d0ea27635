//! What each event changes, directly or through the `mut` parameters of a call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{Budget, Exhausted};
use super::callers::Callers;
use super::place::{Projection, Root, TraceId, VariablePart};
use super::trace::{Base, HolderId, Reference, Time, Traces};
use crate::source::Span;

/// An event that replaces a place.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub trace: TraceId,
    pub time: Time,
    /// The assignment or the method that does it, which may be inside a call.
    pub cause: Span,
}

/// What a change does to the part that a reference leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// The part is still there, with new contents.
    Writes,
    /// The part may be gone, or have moved.
    Removes,
}

/// The changes that replace one place, and those that replace its parts.
#[derive(Default)]
struct Tree {
    whole: Vec<Change>,
    parts: FxHashMap<Projection, Tree>,
}

impl Tree {
    /// Adds to `found` the changes that have `effect` on the part at `path`.
    fn collect(&self, path: &[Projection], effect: Effect, found: &mut Vec<Change>) {
        let removes =
            path.iter().any(|step| matches!(step, Projection::Item { is_removable: true, .. }));
        if removes == (effect == Effect::Removes) {
            found.extend(&self.whole);
        }
        let mut descend = |part: &Tree| part.collect(path.get(1..).unwrap_or(&[]), effect, found);
        match path.first() {
            _ if effect == Effect::Removes && !removes => {}
            None => self.parts.values().for_each(descend),
            Some(field @ Projection::Field(_)) => {
                self.parts.get(field).into_iter().for_each(descend)
            }
            Some(item) => {
                self.parts.iter().filter(|(it, _)| item.overlaps(**it)).for_each(|it| descend(it.1))
            }
        }
    }
}

pub(super) struct Changes {
    /// The places that each holder may refer to, by the names that its own function gives them.
    pub places: Vec<Vec<VariablePart>>,
    /// For each holder, a change that is made through it.
    pub made_through: Vec<Option<Span>>,
    trees: FxHashMap<Root, Tree>,
    /// The places whose first change has not been handed to any callers yet, each with its cause.
    new: Vec<(VariablePart, Span)>,
}

impl Changes {
    pub fn new(traces: &Traces, callers: &Callers) -> Result<Changes, Exhausted> {
        let budget = &mut Budget::new(traces.parts());
        let mut this = Changes {
            places: places(traces, budget)?,
            made_through: vec![None; traces.holders.len()],
            trees: FxHashMap::default(),
            new: Vec::new(),
        };
        for (id, trace) in traces.all.iter().enumerate() {
            for (time, changed) in &trace.changes {
                let change = Change { trace: id, time: *time, cause: trace.events[*time] };
                budget.spend(this.add(changed, change))?;
            }
        }
        // A change to a parameter is also a change to the argument of each call.
        while let Some((VariablePart { root, path }, cause)) = this.new.pop() {
            let Root::Local(callee, parameter) = root else { continue };
            if parameter.0 >= traces.all[callee].parameters.len() {
                continue;
            }
            for &(trace, ref times) in callers.of(callee) {
                for &time in times {
                    let arguments = &traces.all[trace].call_at(time).arguments;
                    let Some(argument) = arguments[parameter.0] else { continue };
                    let changed = Reference { base: Base::Holder(argument), path: path.clone() };
                    budget.spend(this.add(&changed, Change { trace, time, cause }))?;
                }
            }
        }
        Ok(this)
    }

    /// Notes a change, and counts the places that it may be to.
    fn add(&mut self, changed: &Reference, change: Change) -> usize {
        let places = match changed.base {
            Base::Variable(root) => vec![VariablePart { root, path: changed.path.clone() }],
            Base::Holder(holder) => {
                self.made_through[holder].get_or_insert(change.cause);
                self.places[holder].iter().map(|place| place.join(&changed.path)).collect()
            }
        };
        for place in &places {
            let whole = self.trees.entry(place.root).or_default();
            let steps = place.path.steps().iter();
            let part = steps.fold(whole, |tree, step| tree.parts.entry(*step).or_default());
            if part.whole.is_empty() {
                self.new.push((place.clone(), change.cause));
            }
            part.whole.push(change);
        }
        places.len()
    }

    pub fn touch(&self, root: Root) -> bool {
        self.trees.contains_key(&root)
    }

    /// The changes that have this effect on `place` and name its root, in order.
    pub fn with_effect(&self, place: &VariablePart, effect: Effect) -> Vec<Change> {
        let mut found = Vec::new();
        if let Some(tree) = self.trees.get(&place.root) {
            tree.collect(place.path.steps(), effect, &mut found);
        }
        found.sort_unstable_by_key(|change| (change.trace, change.time, change.cause));
        found
    }
}

fn places(traces: &Traces, budget: &mut Budget) -> Result<Vec<Vec<VariablePart>>, Exhausted> {
    let mut places = vec![Vec::new(); traces.holders.len()];
    let own =
        traces.holders.iter().enumerate().filter_map(|(id, it)| Some((id, it.place.clone()?)));
    let mut pending: Vec<(HolderId, VariablePart)> = own.collect();
    let mut seen = FxHashSet::default();
    while let Some((holder, place)) = pending.pop() {
        let derived = &traces.holders[holder].derived;
        budget.spend(derived.len())?;
        let parts = derived.iter().map(|(to, path)| (*to, place.join(path)));
        pending.extend(parts.filter(|part| seen.insert(part.clone())));
        places[holder].push(place);
    }
    Ok(places)
}
