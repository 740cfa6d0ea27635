//! How much stack each task can need.

use super::assemble::Assembled;
use crate::ir::CallGraph;

/// What a call needs, with all the calls beneath it. Of a recursion, that is one round.
#[derive(Clone, Copy, Default)]
pub struct StackNeed {
    pub cells: usize,
    pub calls: usize,
    pub is_recursive: bool,
}

impl StackNeed {
    /// Enough for either.
    pub fn or(self, other: Self) -> Self {
        Self {
            cells: self.cells.max(other.cells),
            calls: self.calls.max(other.calls),
            is_recursive: self.is_recursive || other.is_recursive,
        }
    }
}

/// The need of each function that can run.
pub fn needs<'a>(
    graph: &CallGraph,
    count: usize,
    code: impl Fn(usize) -> &'a Assembled,
) -> Vec<StackNeed> {
    let mut needs = vec![StackNeed::default(); count + 1];
    for group in &graph.groups {
        let callees = group.iter().flat_map(|&node| graph.callees(node));
        let mut need =
            callees.map(|&callee| needs[callee]).fold(StackNeed::default(), StackNeed::or);
        need.is_recursive |= graph.is_recursive(group);
        for function in group.iter().filter(|&&node| node < count).map(|&node| code(node)) {
            need.cells += (function.frame + function.cells_under_calls) as usize;
            need.calls += 1;
        }
        group.iter().for_each(|&node| needs[node] = need);
    }
    needs
}
