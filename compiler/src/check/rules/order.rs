//! The rule that no global is used before its initialiser, directly or through calls.
//!
//! The outermost statements are followed in order into all that they can reach. A function is
//! visited once, from the earliest statement that reaches it, when the fewest globals are ready.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::nodes::functions_in;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{
    Builtin, Callee, Expr, ExprKind, FunctionId, GlobalId, ImportId, Program, Signature, Type,
};

/// One statement of the outermost code.
pub struct OutermostStatement {
    pub code: Expr,
    /// Whether it is a declaration, which also runs before each test.
    pub declares: bool,
    /// The global that has its first value once this has run.
    pub initialises: Option<GlobalId>,
}

/// Why a function may run.
#[derive(Clone, Copy)]
enum Cause {
    /// The outermost code leads to it from here.
    Call(Span),
    /// The firmware may call this entry point while the outermost code is stopped here.
    Entry(FunctionId, Span),
}

struct Walk<'p> {
    program: &'p Program,
    test_only: &'p FxHashSet<ImportId>,
    /// The globals that are not ready yet, and have not been reported.
    unready: FxHashSet<GlobalId>,
    visited: Vec<bool>,
    waiting: Vec<(FunctionId, Cause)>,
    /// The functions that have become values, until a value of their type is called.
    taken: FxHashMap<Arc<Signature>, Vec<FunctionId>>,
    called: FxHashSet<Arc<Signature>>,
    scanned_constants: FxHashSet<usize>,
    entries_may_run: bool,
    errors: Vec<Diagnostic>,
}

pub fn too_early(name: &str, used: Span, declared: Span) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is used before its initialiser"), used)
        .related(declared, "it gets its first value here")
        .hint("move its declaration up")
}

/// Also finds calls of functions that exist only in tests.
pub fn check(
    program: &Program,
    statements: &[OutermostStatement],
    test_only: &FxHashSet<ImportId>,
) -> Vec<Diagnostic> {
    let mut walk = Walk {
        program,
        test_only,
        unready: statements.iter().filter_map(|statement| statement.initialises).collect(),
        visited: vec![false; program.functions.len()],
        waiting: Vec::new(),
        taken: FxHashMap::default(),
        called: FxHashSet::default(),
        scanned_constants: FxHashSet::default(),
        entries_may_run: false,
        errors: Vec::new(),
    };
    for statement in statements {
        match (&statement.code.kind, statement.initialises) {
            (ExprKind::Assign(_, value), Some(_)) => walk.visit(value, None),
            _ => walk.visit(&statement.code, None),
        }
        walk.follow();
        if let Some(global) = statement.initialises {
            walk.unready.remove(&global);
        }
    }
    walk.stop(Span::default());
    walk.follow();
    walk.errors
}

impl Walk<'_> {
    fn follow(&mut self) {
        while let Some((function, cause)) = self.waiting.pop() {
            if !std::mem::replace(&mut self.visited[function.0], true) {
                self.visit(&self.program[function].body, Some(cause));
            }
        }
    }

    /// The outermost code waits or ends at `span`.
    fn stop(&mut self, span: Span) {
        if !std::mem::replace(&mut self.entries_may_run, true) {
            let entries = self.program.entries.iter().filter(|entry| !entry.is_test);
            self.waiting
                .extend(entries.map(|entry| (entry.function, Cause::Entry(entry.function, span))));
        }
    }

    fn take(&mut self, function: FunctionId, cause: Cause) {
        let signature = &self.program[function].signature;
        if self.called.contains(signature) {
            self.waiting.push((function, cause));
        } else {
            self.taken.entry(signature.clone()).or_default().push(function);
        }
    }

    /// `cause` is absent in the outermost code itself.
    fn visit(&mut self, expr: &Expr, cause: Option<Cause>) {
        expr.for_each_child(|child| self.visit(child, cause));
        let here = cause.unwrap_or(Cause::Call(expr.span));
        let (Cause::Call(outermost) | Cause::Entry(_, outermost)) = here;
        let program = self.program;
        match &expr.kind {
            ExprKind::Global(global) if self.unready.remove(global) => {
                self.report(*global, expr.span, here)
            }
            ExprKind::Call(Callee::Function(function), _) | ExprKind::Spawn(function, ..) => {
                self.waiting.push((*function, here))
            }
            ExprKind::Call(Callee::Value(callee), _) => {
                if let Type::Function(signature) = &callee.ty {
                    self.called.insert(signature.clone());
                    self.waiting.extend(
                        self.taken
                            .remove(signature)
                            .into_iter()
                            .flatten()
                            .map(|function| (function, here)),
                    );
                }
            }
            ExprKind::Call(Callee::Import(import), _) if self.test_only.contains(import) => {
                self.errors.push(
                    Diagnostic::error(
                        format!("`{}` exists only in tests and scenarios", program[*import].name),
                        expr.span,
                    )
                    .label("the script itself can reach this call")
                    .hint("move it into a `test` block"),
                )
            }
            ExprKind::Call(Callee::Import(import), _) if program[*import].waits => {
                self.stop(outermost)
            }
            ExprKind::Builtin(Builtin::Sleep | Builtin::Yield, _) | ExprKind::Every(..) => {
                self.stop(outermost)
            }
            ExprKind::Return(_) if cause.is_none() => self.stop(outermost),
            ExprKind::Literal(value) => {
                functions_in(value, &expr.ty, &mut |function| self.take(function, here))
            }
            ExprKind::Constant(id) if self.scanned_constants.insert(id.0) => {
                functions_in(&program[*id].value, &expr.ty, &mut |function| {
                    self.take(function, here)
                });
            }
            _ => {}
        }
    }

    fn report(&mut self, global: GlobalId, used: Span, cause: Cause) {
        let global = &self.program[global];
        self.errors.push(match cause {
            Cause::Call(call) => too_early(&global.name, call, global.span)
                .label("this runs first")
                .related(used, "and leads to this use"),
            Cause::Entry(entry, stop) => too_early(&global.name, used, global.span).related(
                stop,
                format!(
                    "the firmware may call `{}` once the script stops here",
                    self.program[entry].name
                ),
            ),
        });
    }
}
