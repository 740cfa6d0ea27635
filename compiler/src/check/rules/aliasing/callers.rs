//! The call graph, from the callees' side.

use super::place::TraceId;
use super::trace::{Time, Traces};

/// For each trace, the traces that call it, each with the times of those calls.
pub(super) struct Callers(Vec<Vec<(TraceId, Vec<Time>)>>);

impl Callers {
    pub fn new(traces: &Traces) -> Callers {
        let mut all = vec![Vec::<(TraceId, Vec<Time>)>::new(); traces.all.len()];
        for (id, trace) in traces.all.iter().enumerate() {
            for call in &trace.calls {
                match all[call.callee].last_mut() {
                    Some((caller, times)) if *caller == id => times.push(call.time),
                    _ => all[call.callee].push((id, vec![call.time])),
                }
            }
        }
        Callers(all)
    }

    pub fn of(&self, callee: TraceId) -> &[(TraceId, Vec<Time>)] {
        &self.0[callee]
    }

    /// Marks the `seeds` and all that call them, directly or not. Calls `visit` with each caller,
    /// its calls that lead to a seed, and what that seed carries.
    pub fn climb<'c, T: Copy>(
        &'c self,
        seeds: impl IntoIterator<Item = (TraceId, T)>,
        mut visit: impl FnMut(TraceId, &'c [Time], T),
    ) -> Vec<bool> {
        let mut marked = vec![false; self.0.len()];
        let mut is_new = |id: TraceId| !std::mem::replace(&mut marked[id], true);
        let mut pending: Vec<_> = seeds.into_iter().filter(|(id, _)| is_new(*id)).collect();
        while let Some((callee, carried)) = pending.pop() {
            for (caller, times) in &self.0[callee] {
                visit(*caller, times, carried);
                if is_new(*caller) {
                    pending.push((*caller, carried));
                }
            }
        }
        marked
    }
}
