//! Has each function that can run traced.

use super::place::TraceId;
use super::reach::{Reachable, Target};
use super::recorder::Recorder;
use super::trace::{Base, Role, Trace, Traces};
use super::walk;
use crate::typed::Program;

/// Traces the outermost code, the entry points, and all that those reach.
pub(super) fn trace(program: &Program, reach: &mut Reachable) -> Traces {
    let mut traces = Traces::default();
    reach.trace_of(Target::Function(program.main));
    for entry in &program.entries {
        traces.entries.push((reach.trace_of(Target::Function(entry.function)), entry.is_test));
    }
    while let Some(target) = reach.targets.get(traces.all.len()) {
        let trace = match *target {
            Target::Function(function) => {
                let function = &program[function];
                let recorder =
                    Recorder::new(traces.all.len(), &function.signature, &mut traces.holders);
                walk::function(program, function, recorder, reach)
            }
            Target::Value(_) => Trace::default(),
        };
        traces.all.push(trace);
    }
    // Only now are all the function values known.
    for (id, target) in reach.targets.iter().enumerate() {
        if let Target::Value(signature) = target {
            let callees = reach.values_of(signature);
            traces.all[id] = forward(Recorder::new(id, signature, &mut traces.holders), callees);
        }
    }
    traces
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
