//! Decides between a copy, a second check of an index, and an error.

use rustc_hash::FxHashSet;

use super::conflicts::{Conflict, Needs};
use super::trace::{HolderId, Role, Traces};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Expr, ExprKind};

/// The node to put around an origin.
pub(super) type Remedy = fn(Box<Expr>) -> ExprKind;

/// What meets the `needs` of `holder`, which is written at `origin`, if it needs anything.
pub(super) fn choose(
    traces: &Traces,
    holder: HolderId,
    origin: Span,
    needs: &Needs,
) -> Option<Result<Remedy, Diagnostic>> {
    let conflict = needs.removed.or(needs.overwritten)?;
    if traces.holders[holder].role == Role::Target {
        return Some(Ok(ExprKind::Recheck));
    }
    if needs.shared.is_none() && !outlives_a_copy(traces, holder) {
        return Some(Ok(ExprKind::Snapshot));
    }
    Some(Err(match (needs.removed, needs.shared) {
        (None, Some(write)) => overwritten(origin, conflict, write),
        (_, write) => removed(origin, conflict, write),
    }))
}

/// Whether a variable that is declared before `origin` may be given its reference.
fn outlives_a_copy(traces: &Traces, origin: HolderId) -> bool {
    let (mut pending, mut seen) = (vec![origin], FxHashSet::default());
    while let Some(holder) = pending.pop() {
        if holder < origin {
            return true;
        }
        let derived = traces.holders[holder].derived.iter().map(|(derived, _)| *derived);
        pending.extend(derived.filter(|derived| seen.insert(*derived)));
    }
    false
}

/// Without a `write`, what rules out a copy is that a variable would outlive it.
fn removed(origin: Span, conflict: Conflict, write: Option<Span>) -> Diagnostic {
    let error = Diagnostic::error("these items may be gone while they are still in use", origin);
    let mut error = with_change(error, conflict, "this removes or replaces them");
    let is_the_use =
        |write: &Span| write.file == conflict.used.file && write.start == conflict.used.start;
    if conflict.used == origin {
        error = error.label("these are used again after the change");
    } else if write.as_ref().is_some_and(is_the_use) {
        error = error.related(conflict.used, "this writes to them afterwards");
    } else {
        error = error.related(conflict.used, "they are used here afterwards");
    }
    if let Some(write) = write.filter(|write| !is_the_use(write)) {
        error = error.related(write, "a copy of them would miss this write");
    }
    error.hint(match (write, conflict.is_by_other_task) {
        (None, _) => "a variable of an outer block keeps this view; make that variable own a copy, as a `string<N>` or a `list<T, N>` does",
        (_, true) => "work on a copy in a local `var`, or keep an index and look the item up after each wait",
        (_, false) => "make the change before this or after the last use; or use an index, or a copy in a `var`",
    })
}

fn overwritten(origin: Span, conflict: Conflict, write: Span) -> Diagnostic {
    let error = Diagnostic::error("this argument is changed before its call and during it", origin);
    with_change(error, conflict, "this changes it before the call")
        .related(write, "a copy of it would miss this write")
        .hint("compute the later arguments first, each with `let`, or pass a copy made with `let`")
}

fn with_change(error: Diagnostic, conflict: Conflict, label: &str) -> Diagnostic {
    let Conflict { event, cause, is_by_other_task, .. } = conflict;
    let error = match is_by_other_task {
        true => error.related(event, "another task or an entry point may run during this wait"),
        false if event != cause => error.related(event, "this call leads to the change"),
        false => error,
    };
    error.related(cause, label)
}
