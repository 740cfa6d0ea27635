//! Removes what nothing needs: unread values, and blocks that only pass control on.

use crate::ir::{BlockId, Dominators, Edge, Exit, Function, Temp, Value};
use smallvec::SmallVec;

pub fn tidy(function: &mut Function) {
    function.remove_unreachable();
    remove_dead_values(function);
    thread_jumps(function);
    function.remove_unreachable();
    merge_blocks(function);
    function.remove_unreachable();
}

/// Where a temp is defined.
#[derive(Clone, Copy)]
enum DefinedAt {
    Param(BlockId, u32),
    Inst(BlockId, u32),
}

pub fn remove_dead_values(function: &mut Function) {
    let mut definitions = vec![None; function.temps as usize];
    let mut incoming: Vec<SmallVec<[&Edge; 2]>> = vec![SmallVec::new(); function.blocks.len()];
    let mut pending: Vec<Value> = function.params().iter().map(|&param| param.into()).collect();
    for id in function.ids() {
        let block = &function[id];
        for (index, param) in (0..).zip(&block.params) {
            definitions[param.index()] = Some(DefinedAt::Param(id, index));
        }
        for (index, inst) in (0..).zip(&block.insts) {
            inst.results
                .iter()
                .for_each(|temp| definitions[temp.index()] = Some(DefinedAt::Inst(id, index)));
            if !inst.op.is_removable() {
                pending.extend(&inst.args);
            }
        }
        pending.extend(block.exit.args());
        block.exit.edges().iter().for_each(|edge| incoming[edge.to.index()].push(edge));
    }
    let mut live = vec![false; function.temps as usize];
    while let Some(value) = pending.pop() {
        let Some(temp) = value.temp() else { continue };
        match definitions[temp.index()]
            .filter(|_| !std::mem::replace(&mut live[temp.index()], true))
        {
            Some(DefinedAt::Inst(block, index)) => {
                pending.extend(&function[block].insts[index as usize].args)
            }
            Some(DefinedAt::Param(block, index)) => {
                pending
                    .extend(incoming[block.index()].iter().map(|edge| edge.args[index as usize]));
            }
            None => {}
        }
    }
    drop(incoming);
    let is_live = |temp: &Temp| live[temp.index()];
    let kept: Vec<SmallVec<[bool; 16]>> =
        function.blocks.iter().map(|block| block.params.iter().map(is_live).collect()).collect();
    for block in &mut function.blocks {
        block.params.retain(is_live);
        block.insts.retain(|inst| !inst.op.is_removable() || inst.results.iter().any(is_live));
        for edge in block.exit.edges_mut() {
            let mut kept = kept[edge.to.index()].iter();
            edge.args.retain(|_| kept.next() == Some(&true));
        }
    }
}

/// Sends edges past empty blocks whose way out they decide. The way into a loop stays as it is.
fn thread_jumps(function: &mut Function) {
    let (dominators, uses) = (Dominators::new(function), function.use_counts());
    let is_header = dominators.headers(function);
    let can_skip = |id: BlockId| {
        let block = &function[id];
        let passed_on = block.exit.values().filter_map(Value::temp);
        block.insts.is_empty()
            && block.params.len() <= 8
            && !is_header[id.index()]
            && block
                .successors()
                .all(|to| !is_header[to.index()] || dominators.is_back_edge(id, to))
            && passed_on.filter(|temp| block.params.contains(temp)).count()
                == block.params.iter().map(|param| uses[param.index()] as usize).sum::<usize>()
    };
    let can_skip: Vec<bool> = function.ids().map(can_skip).collect();
    // Later blocks first, so that one hop reaches the end of a chain.
    for &id in dominators.order.iter().rev() {
        if matches!(function[id].exit, Exit::Try(_)) {
            continue;
        }
        for nth in 0..function[id].exit.edges().len() {
            let edge = &function[id].exit.edges()[nth];
            if let Some(onward) =
                can_skip[edge.to.index()].then(|| onward(function, edge)).flatten()
            {
                function[id].exit.edges_mut()[nth] = onward;
            }
        }
        if let [first, rest @ ..] = function[id].exit.edges()
            && rest.iter().all(|edge| edge == first)
        {
            function[id].exit = Exit::Jump(first.clone());
        }
    }
}

/// The edge that control leaves an empty block by, if coming in by `edge` decides that.
fn onward(function: &Function, edge: &Edge) -> Option<Edge> {
    let block = &function[edge.to];
    let given = |value: Value| {
        let position = block.params.iter().position(|&param| value == param.into());
        position.map_or(value, |index| edge.args[index])
    };
    let way = match &block.exit {
        Exit::Jump(way) => way,
        Exit::Branch(condition, [a, b], ways) => {
            &ways[usize::from(!condition.holds(given(*a).number()?, given(*b).number()?))]
        }
        Exit::Switch(value, ways) => &ways[(given(*value).number()? as usize).min(ways.len() - 1)],
        _ => return None,
    };
    Some(Edge { to: way.to, args: way.args.iter().map(|&arg| given(arg)).collect() })
}

/// Joins each block that only one jump leads to onto the block of that jump.
fn merge_blocks(function: &mut Function) {
    let predecessors = function.predecessors();
    let mut renamed: Vec<Option<Value>> = vec![None; function.temps as usize];
    for id in Dominators::new(function).order {
        while let Exit::Jump(edge) = &function[id].exit
            && predecessors[edge.to.index()].len() == 1
            && function[edge.to].handler == function[id].handler
        {
            let Edge { to, args } = edge.clone();
            for (param, arg) in function[to].params.iter().zip(args) {
                let earlier = arg.temp().and_then(|temp| renamed[temp.index()]);
                renamed[param.index()] = Some(earlier.unwrap_or(arg));
            }
            let insts = std::mem::take(&mut function[to].insts);
            function[id].insts.extend(insts);
            function[id].exit = std::mem::replace(&mut function[to].exit, Exit::Unreachable);
            function[id].exit_origin = function[to].exit_origin;
        }
    }
    for value in function.values_mut() {
        *value = value.temp().and_then(|temp| renamed[temp.index()]).unwrap_or(*value);
    }
}
