//! Finds the loads of what `top` holds already, and the stores that only those would read.

use super::code::{Action, Arg, Label};
use super::emit::BlockSteps;
use puce_vm::isa::Step;

/// Up to two cells or numbers that equal `top`, the latest first.
type EqualToTop = [Option<Arg>; 2];

/// `order` has the runs that can be reached.
pub fn mark_known_loads(
    runs: &mut [BlockSteps],
    order: &[usize],
    last_argument: Option<u32>,
    private: u32,
) {
    let known_after = |known, action: &Action| known_after(known, action, private);
    let mut at_start: Vec<Option<EqualToTop>> = vec![None; runs.len()];
    at_start[0] = Some([last_argument.map(Arg::Slot), None]);
    let mut pending = vec![0];
    for handler in order.iter().filter_map(|&index| runs[index].handler) {
        if at_start[handler.0].replace([None; 2]).is_none() {
            pending.push(handler.0);
        }
    }
    while let Some(index) = pending.pop() {
        let known = at_start[index].unwrap_or_default();
        let known = runs[index].actions.iter().fold(known, known_after);
        for Label(to) in runs[index].successors() {
            let shared = |old: EqualToTop| old.map(|arg| arg.filter(|_| known.contains(&arg)));
            let met = Some(at_start[to].map_or(known, shared));
            if std::mem::replace(&mut at_start[to], met) != met {
                pending.push(to);
            }
        }
    }
    for &index in order {
        let mut known = at_start[index].unwrap_or_default();
        for action in &mut runs[index].actions {
            let is_load = matches!(action.step, Step::Load(_));
            action.is_optional = is_load && known.contains(&Some(action.args[0]));
            known = known_after(known, action);
        }
    }
}

fn known_after(known: EqualToTop, action: &Action, private: u32) -> EqualToTop {
    let arg = match action.args[0] {
        Arg::Slot(slot) if slot < private => Some(Arg::Slot(slot)),
        number @ Arg::Number(_) => Some(number),
        _ => None,
    };
    match action.step {
        Step::Load(_) => [arg, None],
        Step::Set(_) if arg.is_some() => [arg, known[0]],
        Step::Set(_) | Step::Push(_) | Step::Write(..) | Step::Switch => known,
        Step::Branch(..) if super::cover::keeps_top(action) => known,
        Step::Op(crate::ir::Binary::Bound, _) => known,
        Step::Apply(op) if op.fits().is_some() => known,
        _ => [None; 2],
    }
}

/// A set of the first cells of the frame. Stores to later cells are all kept.
type CellSet = u128;

/// The private cell that `arg` names, as a set.
fn cells(arg: Arg, private: u32) -> CellSet {
    match arg {
        Arg::Slot(slot) if slot < private => CellSet::checked_shl(1, slot).unwrap_or(0),
        _ => 0,
    }
}

/// Removes each store that only optional loads read, and those loads.
pub fn remove_dead_stores(runs: &mut [BlockSteps], order: &[usize], private: u32) {
    let is_store = |action: &Action| matches!(action.step, Step::Set(_));
    // Marks the dead stores as optional, and gives the cells that the run needs at its start.
    let mark = |run: &mut BlockSteps, needs: &[CellSet]| {
        let for_handler = run.handler.map_or(0, |handler| needs[handler.0]);
        let mut needed = run.successors().fold(for_handler, |all, to| all | needs[to.0]);
        for action in run.actions.iter_mut().rev() {
            let named = cells(action.args[0], private) | cells(action.args[1], private);
            if is_store(action) {
                action.is_optional = named & !needed != 0;
                needed = needed & !named | for_handler;
            } else if !action.is_optional {
                needed |= named;
            }
        }
        needed
    };
    let (mut needs, mut changed) = (vec![0; runs.len()], true);
    while std::mem::take(&mut changed) {
        for &index in order.iter().rev() {
            let needed = mark(&mut runs[index], &needs);
            changed |= std::mem::replace(&mut needs[index], needed) != needed;
        }
    }

    // The cells that have missed a store on some way to the start of each run.
    let stale_after = |stale: CellSet, action: &Action| match cells(action.args[0], private) {
        cell if is_store(action) && action.is_optional => stale | cell,
        cell if is_store(action) => stale & !cell,
        _ => stale,
    };
    let (mut stale, mut changed) = (vec![0; runs.len()], true);
    while std::mem::take(&mut changed) {
        for &index in order {
            let at_end = runs[index].actions.iter().fold(stale[index], stale_after);
            for Label(to) in runs[index].successors() {
                changed |= at_end & !stale[to] != 0;
                stale[to] |= at_end;
            }
        }
    }
    for &index in order {
        let mut stale = stale[index];
        runs[index].actions.retain(|action| {
            stale = stale_after(stale, action);
            !action.is_optional || stale & cells(action.args[0], private) == 0
        });
    }
}
