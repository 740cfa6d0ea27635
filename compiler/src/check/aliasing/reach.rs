//! Finds the functions that can run, and has each one traced.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::recorder::Recorder;
use super::trace::{Base, Role, Trace, TraceId, Traces};
use super::walk;
use crate::check::order::functions_in;
use crate::typed::{ConstantId, Expr, ExprKind, FunctionId, Program, Signature};

/// What a call runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Function(FunctionId),
    /// Any function value of this type.
    Value(Arc<Signature>),
}

#[derive(Default)]
pub(super) struct Reach {
    ids: FxHashMap<Target, TraceId>,
    /// What each trace is of.
    pub targets: Vec<Target>,
    /// The functions that are used as values, by their type.
    values: FxHashMap<Arc<Signature>, Vec<TraceId>>,
    taken: FxHashSet<FunctionId>,
    scanned: FxHashSet<ConstantId>,
}

impl Reach {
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

    /// Traces the outermost code, the entry points, and all that those reach.
    pub fn trace(&mut self, program: &Program) -> Traces {
        let mut traces = Traces::default();
        self.trace_of(Target::Function(program.main));
        for entry in &program.entries {
            traces.entries.push((self.trace_of(Target::Function(entry.function)), entry.is_test));
        }
        while let Some(target) = self.targets.get(traces.all.len()) {
            let trace = match *target {
                Target::Function(function) => {
                    let function = &program[function];
                    let recorder =
                        Recorder::new(traces.all.len(), &function.signature, &mut traces.holders);
                    walk::function(program, function, recorder, self)
                }
                Target::Value(_) => Trace::default(),
            };
            traces.all.push(trace);
        }
        // Only now are all the function values known.
        for (id, target) in self.targets.iter().enumerate() {
            if let Target::Value(signature) = target {
                let callees = self.values.get(signature).map_or(&[][..], Vec::as_slice);
                traces.all[id] =
                    forward(Recorder::new(id, signature, &mut traces.holders), callees);
            }
        }
        traces
    }
}

/// A trace that hands its parameters to one of `callees`.
fn forward(mut recorder: Recorder, callees: &[TraceId]) -> Trace {
    let parameters = recorder.trace.parameters.clone();
    for &callee in callees {
        let mut argument = |parameter| {
            recorder.holder(Role::Unnamed, [Base::Holder(parameter).into()], recorder.now(), None)
        };
        let arguments = parameters.iter().map(|parameter| parameter.map(&mut argument)).collect();
        recorder.call(callee, arguments, Default::default());
    }
    recorder.trace
}
