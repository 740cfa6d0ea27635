//! Which functions can call which.

use super::dominators::postorder;
use super::{FunctionId, Object, Op, Program, Value};

/// The call graph of the functions that can run.
pub(crate) struct CallGraph {
    /// What each function calls directly, once for each call. The extra last entry stands for
    /// any call of a function value.
    callees: Vec<Vec<usize>>,
    /// The functions that are started other than by a direct call.
    pub is_root: Vec<bool>,
    /// Sets of functions that can all call each other, each after those that it calls. An index
    /// past the functions is the extra entry.
    pub groups: Vec<Vec<usize>>,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let count = program.functions.len();
        let (mut callees, mut is_root) = (vec![Vec::new(); count + 1], vec![false; count + 1]);
        let (mut reached, mut constants) =
            (vec![false; count + 1], vec![false; program.constants.len()]);
        let mut roots: Vec<_> =
            program.exports.iter().map(|export| export.function.index()).collect();
        roots.push(0);
        let (mut pending, mut values) = (roots.clone(), Vec::new());
        while let Some(caller) = pending.pop() {
            if std::mem::replace(&mut reached[caller], true) || caller == count {
                continue;
            }
            let known_roots = roots.len();
            for inst in program.functions[caller].insts() {
                match inst.op {
                    Op::Call(callee) => callees[caller].push(callee.index()),
                    Op::CallValue => callees[caller].push(count),
                    Op::Spawn(spawn) => roots.push(program.spawns[spawn.index()].function.index()),
                    _ => {}
                }
            }
            values
                .extend(program.functions[caller].values().filter(|value| value.temp().is_none()));
            while let Some(value) = values.pop() {
                match value {
                    Value::Function(function) => {
                        roots.push(function.index());
                        callees[count].push(function.index());
                    }
                    Value::Address(Object::Constant(index), _)
                        if !std::mem::replace(&mut constants[index as usize], true) =>
                    {
                        let links = &program.constants[index as usize].links;
                        values.extend(links.iter().map(|&(_, value)| value));
                    }
                    _ => {}
                }
            }
            pending.extend(callees[caller].iter().chain(&roots[known_roots..]));
        }
        roots.iter().for_each(|&root| is_root[root] = true);

        // Kosaraju's algorithm, from the callers' side so that callees come out first.
        let mut callers = vec![Vec::new(); count + 1];
        for (caller, callees) in callees.iter().enumerate() {
            callees.iter().for_each(|&callee| callers[callee].push(caller));
        }
        let mut seen: Vec<bool> = reached.iter().map(|reached| !reached).collect();
        let order = postorder(&mut seen.clone(), 0..=count, |node| callers[node].iter().copied());
        let group = |&node| postorder(&mut seen, node..=node, |node| callees[node].iter().copied());
        let groups = order.iter().rev().map(group).filter(|group| !group.is_empty()).collect();
        Self { callees, is_root, groups }
    }

    /// The functions that can run, callees first.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = FunctionId> {
        let all = self.groups.iter().flatten().filter(|&&node| node + 1 < self.callees.len());
        all.map(|&node| FunctionId(node as u32))
    }

    pub fn callees(&self, node: usize) -> &[usize] {
        &self.callees[node]
    }

    pub fn is_recursive(&self, group: &[usize]) -> bool {
        group.len() > 1 || self.callees[group[0]].contains(&group[0])
    }

    /// The nodes that can call themselves.
    pub fn recursive(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().filter(|group| self.is_recursive(group)).flatten().copied()
    }

    /// Extends a property of functions to all that call them. Takes and gives one for each node.
    pub fn spread_to_callers(&self, mut holds: Vec<bool>) -> Vec<bool> {
        holds.resize(self.callees.len(), false);
        for group in &self.groups {
            let mut around = group.iter().flat_map(|node| self.callees[*node].iter().chain([node]));
            let any = around.any(|&node| holds[node]);
            group.iter().for_each(|&node| holds[node] = any);
        }
        holds
    }

    /// Which nodes these reach, themselves included.
    pub fn reached_from(&self, nodes: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut reached = vec![false; self.callees.len()];
        postorder(&mut reached, nodes, |node| self.callees[node].iter().copied());
        reached
    }

    /// The node that an instruction calls.
    pub fn callee_of(&self, op: Op) -> Option<usize> {
        match op {
            Op::Call(callee) => Some(callee.index()),
            Op::CallValue => Some(self.callees.len() - 1),
            _ => None,
        }
    }
}
