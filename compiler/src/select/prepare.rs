//! Last changes to a function's IR that only matter to the stack machine.

use crate::ir::{Exit, Function, Inst, Object, Op, Value};

pub fn prepare(function: &mut Function) {
    split_edges(function);
    for id in function.ids() {
        let mut insts = Vec::with_capacity(function[id].insts.len());
        for mut inst in std::mem::take(&mut function[id].insts) {
            let origin = inst.origin;
            for arg in &mut inst.args {
                insts.extend(whole_cell_address(function, arg, origin));
            }
            if let Some(check) = insts.last_mut() {
                read_through_check(function, check, &mut inst);
            }
            insts.push(inst);
        }
        let mut exit = std::mem::replace(&mut function[id].exit, Exit::Unreachable);
        for value in exit.values_mut() {
            insts.extend(whole_cell_address(function, value, function[id].exit_origin));
        }
        (function[id].insts, function[id].exit) = (insts, exit);
    }
}

/// Gives each edge that passes values a block of its own to move them in.
fn split_edges(function: &mut Function) {
    let mut order = Vec::new();
    for id in function.ids() {
        order.push(id);
        if matches!(function[id].exit, Exit::Jump(_)) {
            continue;
        }
        for nth in 0..function[id].exit.edges().len() {
            let edge = function[id].exit.edges()[nth].clone();
            if !edge.args.is_empty() {
                let (origin, handler) = (function[id].exit_origin, function[id].handler);
                let between = function.new_block(Exit::Jump(edge), origin, handler);
                function[id].exit.edges_mut()[nth] = between.into();
                order.push(between);
            }
        }
    }
    function.reorder(&order);
}

/// An operand can only refer to a whole cell of the frame: gives the instruction that works out
/// any other address there.
fn whole_cell_address(
    function: &mut Function,
    value: &mut Value,
    origin: crate::ir::Origin,
) -> Option<Inst> {
    let Value::Address(object @ Object::Frame(index), offset) = *value else { return None };
    if offset % 4 == 0 && (offset as u32) < function.objects[index as usize].max(1) {
        return None;
    }
    let temp = function.new_temp();
    *value = temp.into();
    let args = [Value::Address(object, 0), Value::int(offset)];
    Some(Inst::new(Op::Offset(1), &args, Some(temp), origin))
}

/// A check leaves its value in `top`, so the next instruction can take it from there.
fn read_through_check(function: &mut Function, check: &mut Inst, next: &mut Inst) {
    if check.op.is_check() && check.results.is_empty() && check.args[0].temp().is_some() {
        let first = if matches!(next.op, Op::Write(_)) { 2 } else { 0 };
        if let Some(arg) = next.args[first..].iter_mut().find(|arg| **arg == check.args[0]) {
            check.results.push(function.new_temp());
            *arg = check.results[0].into();
        }
    }
}
