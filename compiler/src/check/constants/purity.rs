//! The rule that a constant needs no running script.

use rustc_hash::FxHashSet;

use crate::check::database::Database;
use crate::check::nodes::functions_in;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Builtin, Callee, Expr, ExprKind, FunctionId, Program, Type};

/// Checks every function that `expr` can reach, and that none of them needs a running script.
pub(super) fn require_pure(db: &mut Database<'_>, expr: &Expr) -> Result<(), Box<Diagnostic>> {
    let refusal = |(span, why): (Span, &str)| {
        let error = Diagnostic::error("this cannot be computed at compile time", expr.span)
            .hint("a constant may use only literals, other constants and functions of their arguments; `let` computes a value at run time");
        Box::new(if span == expr.span {
            error.label(format!("it {why}"))
        } else {
            error.related(span, format!("this {why}"))
        })
    };
    let mut waiting = Vec::new();
    inspect(expr, &mut waiting, &db.program).map_err(refusal)?;
    let mut seen = FxHashSet::default();
    loop {
        // Checking a body may have asked the library for more.
        if waiting.is_empty() {
            waiting.extend(
                db.program
                    .library
                    .values()
                    .filter(|id| !seen.contains(*id) && !db.bodies.is_pure(**id)),
            );
        }
        let Some(function) = waiting.pop() else { break };
        if db.bodies.is_pure(function) || !seen.insert(function) {
            continue;
        }
        (db.providers.body)(db, function);
        if db.bodies.is_being_checked(function) {
            if db.program[function].is_library {
                continue;
            }
            return Err(refusal((db.program[function].span, "function needs the constant itself")));
        }
        inspect(&db.program[function].body, &mut waiting, &db.program).map_err(refusal)?;
    }
    db.bodies.add_pure(seen);
    Ok(())
}

/// Collects the functions that `expr` names, or finds why it cannot run at compile time.
fn inspect(
    expr: &Expr,
    functions: &mut Vec<FunctionId>,
    program: &Program,
) -> Result<(), (Span, &'static str)> {
    let why = match &expr.kind {
        ExprKind::Global(_) => Some("is a global variable"),
        ExprKind::Call(Callee::Import(_), _) => Some("calls the firmware"),
        // What a failing `assert` prints in a test does not count.
        ExprKind::Block(steps)
            if expr.ty == Type::Never
                && matches!(steps.as_slice(), [left, right, _] if left.span == expr.span && right.span == expr.span) =>
        {
            return steps.last().map_or(Ok(()), |fail| inspect(fail, functions, program));
        }
        ExprKind::Print(_) => Some("prints"),
        ExprKind::Builtin(Builtin::Now, _) => Some("reads the clock"),
        ExprKind::Builtin(Builtin::Sleep | Builtin::Yield, _) | ExprKind::Every(..) => {
            Some("waits")
        }
        ExprKind::Spawn(..) => Some("starts a task"),
        ExprKind::Call(Callee::Function(function), _) => {
            functions.push(*function);
            None
        }
        ExprKind::Literal(value) => {
            functions_in(value, &expr.ty, &mut |function| functions.push(function));
            None
        }
        ExprKind::Constant(id) => {
            functions_in(&program[*id].value, &expr.ty, &mut |function| functions.push(function));
            None
        }
        _ => None,
    };
    let mut result = why.map_or(Ok(()), |why| Err((expr.span, why)));
    expr.for_each_child(|child| result = result.and_then(|()| inspect(child, functions, program)));
    result
}
