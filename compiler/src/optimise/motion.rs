//! Moves computations out of loops, and down to the only path that needs them.

use crate::ir::{Binary, BlockId, Exit, Function, Inst, Loops, Object, Op, Value, wrapping};
use rustc_hash::FxHashMap;

/// Computes before a loop what does not change in it.
pub fn hoist(function: &mut Function) {
    let loops = Loops::new(function);
    if loops.headers.is_empty() {
        return;
    }
    let mut homes = vec![BlockId(0); function.temps as usize];
    let mut addresses = FxHashMap::default();
    for &id in &loops.dominators.order {
        function[id].definitions().for_each(|temp| homes[temp.index()] = id);
        if loops.of(id).is_none() {
            continue;
        }
        // At the top of a loop, even what can fault would have been the first thing to happen.
        let mut is_first = loops.of(id) == Some(id);
        let mut kept = Vec::new();
        for mut inst in std::mem::take(&mut function[id].insts) {
            let is_outside = |header: BlockId, arg: &Value| {
                arg.temp().is_none_or(|temp| !loops.contains(header, homes[temp.index()]))
            };
            let outside = loops
                .around(id)
                .take_while(|&header| inst.args.iter().all(|arg| is_outside(header, arg)));
            let mut preheaders = outside.map_while(|header| loops.preheader(function, header));
            let moved = match unconditional(&inst) {
                Some(op) => preheaders.last().map(|before| (before, op)),
                None if is_first
                    && matches!(inst.op, Op::Binary(_) | Op::Unary(_) | Op::Wide(_)) =>
                {
                    preheaders.next().map(|before| (before, inst.op))
                }
                None => None,
            };
            if let Some((before, op)) = moved {
                inst.op = op;
                inst.results.iter().for_each(|temp| homes[temp.index()] = before);
                function[before].insts.push(inst);
                continue;
            }
            is_first &= inst.op.is_removable();
            // An array in the frame is indexed faster from a reference that is worked out once.
            if let (
                Op::Read(_) | Op::Write(_),
                &[array @ Value::Address(Object::Frame(_), _), Value::Temp(_), ..],
            ) = (inst.op, &inst.args[..])
                && let Some(before) =
                    loops.around(id).map_while(|header| loops.preheader(function, header)).last()
            {
                inst.args[0] = *addresses.entry((before, array)).or_insert_with(|| {
                    let reference = function.new_temp();
                    homes.push(before);
                    function[before].insts.push(Inst::new(
                        Op::Copy,
                        &[array],
                        Some(reference),
                        inst.origin,
                    ));
                    reference.into()
                });
            }
            kept.push(inst);
        }
        function[id].insts = kept;
    }
}

/// The operation that gives an instruction's results, and cannot fault wherever it is put. A proof
/// may rest on the tests that lead to the instruction.
fn unconditional(inst: &Inst) -> Option<Op> {
    match inst.op {
        Op::Proven(op @ (Binary::Add | Binary::Sub | Binary::Mul)) => {
            Some(Op::Binary(wrapping(op)))
        }
        Op::Proven(_) => inst.args[1].number().map(|_| inst.op),
        op => op.is_pure().then_some(op),
    }
}

/// Moves each pure computation that is used once to the block of that use, unless that is in
/// another loop. One that is only passed on goes to the end, where it can take its operand's cell.
pub fn sink(function: &mut Function) {
    let (loops, uses) = (Loops::new(function), function.use_counts());
    // For each temp, the block of a use, and whether that is a jump's argument.
    let mut users = vec![(BlockId(0), false); function.temps as usize];
    for id in function.ids() {
        function[id]
            .values()
            .filter_map(Value::temp)
            .for_each(|temp| users[temp.index()] = (id, false));
        if let Exit::Jump(edge) = &function[id].exit {
            edge.args
                .iter()
                .filter_map(|arg| arg.temp())
                .for_each(|temp| users[temp.index()] = (id, true));
        }
    }
    // What is to go at the start and at the end of each block, last first.
    let mut arriving = vec![[Vec::new(), Vec::new()]; function.blocks.len()];
    for &id in loops.dominators.order.iter().rev() {
        let mut kept = Vec::new();
        for inst in std::mem::take(&mut function[id].insts).into_iter().rev() {
            let is_leaf =
                || inst.args.iter().filter_map(|arg| arg.temp()).all(|temp| uses[temp.index()] > 1);
            let place = match inst.results[..] {
                [result] if inst.op.is_pure() && uses[result.index()] == 1 => {
                    Some(users[result.index()])
                }
                _ => None,
            };
            let place = place.map(|(to, is_passed)| (to, is_passed && is_leaf()));
            match place.filter(|&(to, at_end)| (to != id || at_end) && loops.of(to) == loops.of(id))
            {
                Some((to, at_end)) => {
                    inst.args
                        .iter()
                        .filter_map(|arg| arg.temp())
                        .for_each(|temp| users[temp.index()] = (to, false));
                    arriving[to.index()][usize::from(at_end)].push(inst);
                }
                None => kept.push(inst),
            }
        }
        function[id].insts = kept;
    }
    for (block, [start, end]) in function.blocks.iter_mut().zip(arriving) {
        block.insts =
            end.into_iter().chain(std::mem::take(&mut block.insts)).chain(start).rev().collect();
    }
}
