//! Turns variables into temps and block parameters (Cytron's construction).
//!
//! Every path to a `Get` must pass a `Set`. A variable that a `try` assigns and its handler could
//! see stays as it is, so that it has one place whichever instruction faults.

use crate::ir::{BlockId, Dominators, Function, LocalStorage, Op, Value, Variable, Visit};

/// Where a variable is used.
#[derive(Clone, Default)]
struct Usage {
    /// The nearest block that dominates every use: no value reaches it from before.
    scope: Option<BlockId>,
    assigned_in: Vec<BlockId>,
}

pub fn promote(function: &mut Function) {
    if !function.insts().any(|inst| matches!(inst.op, Op::Get(_) | Op::Set(_))) {
        return;
    }
    let dominators = Dominators::new(function);
    let usages = usages(function, &dominators);
    let mut stays: Vec<bool> = usages.iter().map(|it| is_seen_by_handler(function, it)).collect();
    for (_, storage) in &function.locals {
        if let LocalStorage::Variables(variables) = storage {
            variables.iter().for_each(|variable| stays[variable.index()] = true);
        }
    }
    let merged = place_params(function, &dominators, &usages, &stays);

    let mut current = vec![Value::ZERO; usages.len()];
    let mut renamed: Vec<Option<Value>> = vec![None; function.temps as usize];
    let (mut undo, mut marks) = (Vec::new(), Vec::new());
    for visit in dominators.walk() {
        let Visit::Enter(id) = visit else {
            let earlier = undo.drain(marks.pop().unwrap_or(0)..).rev();
            earlier.for_each(|(variable, value): (Variable, _)| current[variable.index()] = value);
            continue;
        };
        marks.push(undo.len());
        let mut assign = |current: &mut [Value], variable: Variable, value| {
            undo.push((variable, std::mem::replace(&mut current[variable.index()], value)));
        };
        let block = &mut function[id];
        for (&variable, &param) in merged[id.index()].iter().rev().zip(block.params.iter().rev()) {
            assign(&mut current, variable, param.into());
        }
        let rename = |renamed: &[Option<Value>], value: &mut Value| {
            *value = value.temp().and_then(|temp| renamed[temp.index()]).unwrap_or(*value);
        };
        block.insts.retain_mut(|inst| {
            inst.args.iter_mut().for_each(|arg| rename(&renamed, arg));
            match inst.op {
                Op::Get(variable) if !stays[variable.index()] => {
                    renamed[inst.results[0].index()] = Some(current[variable.index()]);
                }
                Op::Set(variable) if !stays[variable.index()] => {
                    assign(&mut current, variable, inst.args[0]);
                }
                _ => return true,
            }
            false
        });
        block.exit.values_mut().for_each(|value| rename(&renamed, value));
        for edge in block.exit.edges_mut() {
            edge.args
                .extend(merged[edge.to.index()].iter().map(|variable| current[variable.index()]));
        }
    }
}

fn usages(function: &Function, dominators: &Dominators) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); function.variables as usize];
    for id in function.ids() {
        for inst in &function[id].insts {
            let (Op::Get(variable) | Op::Set(variable)) = inst.op else { continue };
            let usage = &mut usages[variable.index()];
            usage.scope = Some(usage.scope.map_or(id, |scope| dominators.common(scope, id)));
            if inst.op == Op::Set(variable) && usage.assigned_in.last() != Some(&id) {
                usage.assigned_in.push(id);
            }
        }
    }
    usages
}

fn is_seen_by_handler(function: &Function, usage: &Usage) -> bool {
    let outside = usage.scope.and_then(|scope| function[scope].handler);
    let mut handlers = usage.assigned_in.iter().filter_map(|&block| function[block].handler);
    handlers.any(|handler| Some(handler) != outside)
}

/// Adds a parameter wherever two values of a variable meet, and gives each block's variables.
fn place_params(
    function: &mut Function,
    dominators: &Dominators,
    usages: &[Usage],
    stays: &[bool],
) -> Vec<Vec<Variable>> {
    let mut frontiers = vec![Vec::new(); function.blocks.len()];
    for (join, predecessors) in function.ids().zip(function.predecessors()) {
        for mut block in predecessors {
            while block != dominators.parent(join) && frontiers[block.index()].last() != Some(&join)
            {
                frontiers[block.index()].push(join);
                block = dominators.parent(block);
            }
        }
    }
    let mut merged = vec![Vec::new(); function.blocks.len()];
    for (variable, usage) in (0..).map(Variable).zip(usages) {
        let Some(scope) = usage.scope.filter(|_| !stays[variable.index()]) else { continue };
        let mut pending = usage.assigned_in.clone();
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block.index()] {
                let in_scope = || join != scope && dominators.common(scope, join) == scope;
                if block != scope && merged[join.index()].last() != Some(&variable) && in_scope() {
                    merged[join.index()].push(variable);
                    let param = function.new_temp();
                    function[join].params.push(param);
                    pending.push(join);
                }
            }
        }
    }
    merged
}
