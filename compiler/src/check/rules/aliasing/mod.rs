//! The rule that nothing is read after its owner has changed beneath it.
//!
//! A view or a reference sees the writes to its items, but keeps the items that its list or text
//! loses. An operand keeps the value that it had. Where the code could break either promise, the
//! reference is made to a copy. Where a copy would hide a write, the script is refused.
//!
//! | module | finds |
//! | --- | --- |
//! | [`tracer`], [`walk`] | a [`trace`] of each function that can run: its events, and its *holders* of references |
//! | [`changes`], [`tasks`] | what each event changes, and who else may run during a wait |
//! | [`loans`] | the aliases of each holder, followed into calls |
//! | [`conflicts`] | the changes that happen while a holder is in use |
//! | [`remedies`] | what to do at the *origin*, the expression that made the reference |

mod budget;
mod callers;
mod changes;
mod conflicts;
mod loans;
mod place;
mod reach;
mod recorder;
mod remedies;
mod tasks;
mod trace;
mod tracer;
mod walk;

use std::collections::BTreeMap;
use std::mem::replace;

use rustc_hash::FxHashMap;

use self::reach::{Reachable, Target};
use self::remedies::Remedy;
use self::trace::Origin;
use crate::diagnostic::Diagnostic;
use crate::typed::{Expr, ExprKind, FunctionId, Program};

/// For each function, the remedies by the addresses of their origins.
type Plan = BTreeMap<FunctionId, FxHashMap<usize, Remedy>>;

/// Adds the copies and checks that the program needs, and gives the errors where none will do.
pub fn check(program: &mut Program) -> Vec<Diagnostic> {
    let (plan, errors) = plan(program);
    for (function, remedies) in plan {
        apply(&mut program[function].body, &remedies);
    }
    errors
}

/// Calls `run` with a program whose outermost code computes a constant, as [`check`] would leave
/// it. The functions are then as they were, since their other callers may have other needs.
pub fn while_checked<T>(
    program: &mut Program,
    run: impl FnOnce(&Program) -> Result<T, Box<Diagnostic>>,
) -> Result<T, Box<Diagnostic>> {
    let (plan, errors) = plan(program);
    if let Some(error) = errors.into_iter().next() {
        return Err(Box::new(error));
    }
    let originals: Vec<_> = plan.keys().map(|id| (*id, program[*id].body.clone())).collect();
    for (function, remedies) in plan {
        apply(&mut program[function].body, &remedies);
    }
    let result = run(program);
    originals.into_iter().for_each(|(function, body)| program[function].body = body);
    result
}

fn plan(program: &Program) -> (Plan, Vec<Diagnostic>) {
    let mut reach = Reachable::default();
    let traces = tracer::trace(program, &mut reach);
    let (mut plan, mut errors) = (Plan::new(), Vec::new());
    let Ok(origins) = conflicts::find(&traces) else {
        return (plan, vec![too_tangled(program)]);
    };
    for (id, needs) in origins {
        let holder = &traces.holders[id];
        let (Some(origin), Target::Function(function)) =
            (holder.origin, &reach.targets[holder.trace])
        else {
            continue;
        };
        match remedies::choose(&traces, id, origin.span, &needs) {
            Some(Ok(remedy)) => {
                _ = plan.entry(*function).or_default().insert(origin.address, remedy)
            }
            Some(Err(error)) => errors.push(error),
            None => {}
        }
    }
    (plan, errors)
}

fn too_tangled(program: &Program) -> Diagnostic {
    let title = "the script's references may lead to too many places to check";
    Diagnostic::error(title, program[program.main].span).hint(format!(
        "the limit is about {} pairs of a reference and a place; keep variables of one kind in an array",
        budget::BASE
    ))
}

fn apply(expr: &mut Expr, remedies: &FxHashMap<usize, Remedy>) {
    expr.for_each_child_mut(|child| apply(child, remedies));
    if let Some(remedy) = remedies.get(&Origin::from(&*expr).address) {
        let kind = replace(&mut expr.kind, ExprKind::Break);
        expr.kind = remedy(Box::new(Expr { kind, ty: expr.ty.clone(), span: expr.span }));
    }
}
