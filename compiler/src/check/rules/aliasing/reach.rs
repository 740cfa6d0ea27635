//! The functions that have been found to be able to run.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::place::TraceId;
use crate::check::nodes::functions_in;
use crate::typed::{ConstantId, Expr, ExprKind, FunctionId, Program, Signature};

/// What a call runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Function(FunctionId),
    /// Any function value of this type.
    Value(Arc<Signature>),
}

#[derive(Default)]
pub(super) struct Reachable {
    ids: FxHashMap<Target, TraceId>,
    /// What each trace is of.
    pub targets: Vec<Target>,
    /// The functions that are used as values, by their type.
    values: FxHashMap<Arc<Signature>, Vec<TraceId>>,
    taken: FxHashSet<FunctionId>,
    scanned: FxHashSet<ConstantId>,
}

impl Reachable {
    /// The number of the trace that `target` has, or will have.
    pub fn trace_of(&mut self, target: Target) -> TraceId {
        *self.ids.entry(target).or_insert_with_key(|target| {
            self.targets.push(target.clone());
            self.targets.len() - 1
        })
    }

    /// Notes the function values in a literal or a constant.
    pub fn note_values(&mut self, program: &Program, expr: &Expr) {
        let value = match &expr.kind {
            ExprKind::Literal(value) => value,
            ExprKind::Constant(id) if self.scanned.insert(*id) => &program[*id].value,
            _ => return,
        };
        functions_in(value, &expr.ty, &mut |function| {
            if self.taken.insert(function) {
                let trace = self.trace_of(Target::Function(function));
                self.values.entry(program[function].signature.clone()).or_default().push(trace);
            }
        });
    }

    /// The functions of this type that are used as values.
    pub fn values_of(&self, signature: &Signature) -> &[TraceId] {
        self.values.get(signature).map_or(&[], Vec::as_slice)
    }
}
