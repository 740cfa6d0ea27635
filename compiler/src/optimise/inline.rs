//! Replaces calls by the bodies of their functions.

use super::Level;
use crate::ir::{
    Block, BlockId, CallGraph, Edge, Exit, Function, FunctionId, Inlined, InlinedId, Inst, Loops,
    Object, Op, Origin, Program, Value, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The largest function that is inlined at its only call.
const MAX_MOVED: usize = 400;
/// The most times that code is inlined again, or a long chain of calls would be copied at each link.
const MAX_DEPTH: u32 = 8;
/// The size past which a function takes in no more: passes over one giant function are slower.
const MAX_CALLER: usize = 2000;
/// The largest function that is inlined at calls in loops, and the most that its copies may add.
const MAX_COPIED: usize = 48;
const MAX_GROWTH: usize = 120;
/// The most bytes of objects in an inlined function: frames that are merged no longer share RAM.
const MAX_OBJECT_BYTES: u64 = 32;

/// For each function, about how many loops are around its calls.
pub fn heat(program: &Program, graph: &CallGraph) -> Vec<u32> {
    let mut heat = vec![0; program.functions.len() + 1];
    for group in graph.groups.iter().rev() {
        let hottest = group.iter().map(|&node| heat[node]).max().unwrap_or(0);
        let own = hottest + u32::from(graph.is_recursive(group));
        for &node in group {
            graph.callees(node).iter().for_each(|&callee| heat[callee] = heat[callee].max(own));
            let Some(function) = program.functions.get(node) else { continue };
            let loops = Loops::new(function);
            for id in function.ids() {
                for callee in function[id].insts.iter().filter_map(|inst| graph.callee_of(inst.op))
                {
                    heat[callee] = heat[callee].max(own + loops.depth(id));
                }
            }
        }
        group.iter().for_each(|&node| heat[node] = own);
    }
    heat
}

/// Inlines from the leaves of the call graph up, and `improve`s each function that changes.
pub fn inline(program: &mut Program, level: Level, improve: impl Fn(&mut Program, FunctionId)) {
    let graph = CallGraph::new(program);
    let heat = heat(program, &graph);
    let mut calls = vec![0usize; program.functions.len() + 1];
    graph
        .functions()
        .flat_map(|id| graph.callees(id.index()))
        .for_each(|&callee| calls[callee] += 1);
    // For each finished function that can be inlined, its size and how deep its own inlining went.
    let mut candidates = vec![None; program.functions.len()];
    let recursive: FxHashSet<usize> = graph.recursive().collect();
    for id in graph.functions() {
        let loops = Loops::new(&program.functions[id.index()]);
        let mut room = MAX_CALLER.saturating_sub(program.functions[id.index()].size());
        let mut depth = 0;
        let body = |program: &Program, callee: FunctionId, block, args: &[Value]| {
            let (size, its_depth): (usize, u32) = candidates[callee.index()]?;
            let copies = calls[callee.index()] + usize::from(graph.is_root[callee.index()]) - 1;
            let is_hot = level == Level::Speed && heat[id.index()] + loops.depth(block) > 0;
            // Each argument has to be moved for a call, and a number can fold into the body.
            let has_number = args.iter().any(|arg| arg.number().is_some());
            let is_worth_it = size <= 2 + args.len().div_ceil(2) + 2 * usize::from(has_number)
                || copies == 0 && size <= MAX_MOVED && (is_hot || size <= room)
                || is_hot && (size <= 8 || size <= MAX_COPIED && size * copies <= MAX_GROWTH);
            is_worth_it.then(|| {
                (room, depth) = (room.saturating_sub(size), depth.max(its_depth + 1));
                program.functions[callee.index()].clone()
            })
        };
        if splice_calls(program, id, body) {
            improve(program, id);
        }
        let function = &program.functions[id.index()];
        let objects: u64 = function.objects.iter().copied().map(u64::from).sum();
        if !recursive.contains(&id.index()) && objects <= MAX_OBJECT_BYTES && depth < MAX_DEPTH {
            candidates[id.index()] = Some((function.size(), depth));
        }
    }
}

/// Moves the test for a recursion's base case out to its callers, which spares the calls that
/// would return at once. Gives the functions that changed.
pub fn inline_base_cases(program: &mut Program) -> Vec<FunctionId> {
    let graph = CallGraph::new(program);
    let mut guards = FxHashMap::default();
    for node in graph.recursive().filter(|&node| !graph.is_root[node]) {
        let id = FunctionId(node as u32);
        let guard = program.functions.get_mut(node).and_then(|function| take_guard(function, id));
        guards.extend(guard.map(|guard| (id, guard)));
    }
    let changes = |&id: &FunctionId| {
        splice_calls(program, id, |_, callee, _, _| guards.get(&callee).cloned())
            || guards.contains_key(&id)
    };
    if guards.is_empty() { Vec::new() } else { graph.functions().filter(changes).collect() }
}

/// Takes a first test that leads straight to a return out of `function`, and gives a function that
/// makes that test and otherwise calls the rest.
fn take_guard(function: &mut Function, id: FunctionId) -> Option<Function> {
    let entry = &function.blocks[0];
    let Exit::Branch(_, _, edges) = &entry.exit else { return None };
    let returns = |edge: &Edge| {
        let block = &function[edge.to];
        block.insts.iter().all(|inst| inst.op.is_pure())
            && block.size() <= 3
            && matches!(block.exit, Exit::Return(_))
    };
    let deeper = 1 - edges.iter().position(returns).filter(|_| entry.insts.is_empty())?;
    let (rest, origin) = (edges[deeper].clone(), entry.exit_origin);

    let mut guard = function.clone();
    let results: smallvec::SmallVec<_> = (0..function.results).map(|_| guard.new_temp()).collect();
    let call = guard.new_block(
        Exit::Return(results.iter().map(|&temp| Value::Temp(temp)).collect()),
        origin,
        None,
    );
    let args = function.params().iter().map(|&param| param.into()).collect();
    guard[call].insts.push(Inst { op: Op::Call(id), args, results, origin });
    guard.blocks[0].exit.edges_mut()[deeper] = call.into();
    guard.remove_unreachable();
    guard.objects.clear();
    if guard.values().any(|value| matches!(value, Value::Address(Object::Frame(_), _))) {
        return None;
    }
    function.blocks[0].exit = Exit::Jump(rest);
    function.remove_unreachable();
    Some(guard)
}

/// Replaces each call in `caller` for which `body` gives one. Says whether there were any.
fn splice_calls(
    program: &mut Program,
    caller: FunctionId,
    mut body: impl FnMut(&Program, FunctionId, BlockId, &[Value]) -> Option<Function>,
) -> bool {
    let (mut order, originals) = (Vec::new(), program.functions[caller.index()].ids());
    let count = program.functions[caller.index()].blocks.len();
    for original in originals {
        let mut current = *order.push_mut(original);
        for inst in std::mem::take(&mut program.functions[caller.index()][original].insts) {
            let callee = if let Op::Call(callee) = inst.op { Some(callee) } else { None };
            let found = callee.and_then(|id| Some((id, body(program, id, original, &inst.args)?)));
            let Some((callee, mut body)) = found else {
                program.functions[caller.index()][current].insts.push(inst);
                continue;
            };
            adopt_origins(&mut program.inlined, &mut body, callee, inst.origin);
            let function = &mut program.functions[caller.index()];
            let first = function.blocks.len();
            current = splice(function, current, inst, body);
            order.extend((first as u32..=current.0).map(BlockId));
        }
    }
    program.functions[caller.index()].reorder(&order);
    order.len() > count
}

/// Makes the origins in `body` say that they were reached through `call`.
fn adopt_origins(
    inlined: &mut Vec<Inlined>,
    body: &mut Function,
    function: FunctionId,
    call: Origin,
) {
    fn adopted(
        inlined: &mut Vec<Inlined>,
        copies: &mut FxHashMap<Option<InlinedId>, InlinedId>,
        mut origin: Origin,
    ) -> Origin {
        let mut missing = Vec::new();
        let mut next = origin.inlined;
        while let Some(id) = next.filter(|_| !copies.contains_key(&next)) {
            next = inlined[missing.push_mut(id).index()].call.inlined;
        }
        for id in missing.into_iter().rev() {
            let mut copy = inlined[id.index()];
            copy.call.inlined = Some(copies[&copy.call.inlined]);
            copies.insert(Some(id), InlinedId(inlined.len() as u32));
            inlined.push(copy);
        }
        origin.inlined = Some(copies[&origin.inlined]);
        origin
    }
    let mut copies = FxHashMap::from_iter([(None, InlinedId(inlined.len() as u32))]);
    inlined.push(Inlined { function, call });
    for block in &mut body.blocks {
        for inst in &mut block.insts {
            // A guard's call of the rest of its function is the original call.
            inst.origin = if inst.op == Op::Call(function) {
                call
            } else {
                adopted(inlined, &mut copies, inst.origin)
            };
        }
        block.exit_origin = adopted(inlined, &mut copies, block.exit_origin);
    }
}

/// Ends `block` with a copy of `body` in place of `call`, and gives the block that follows it.
fn splice(function: &mut Function, block: BlockId, call: Inst, body: Function) -> BlockId {
    let (objects, variables) = (function.objects.len() as u32, function.variables);
    function.objects.extend(&body.objects);
    function.variables += body.variables;
    let blocks: Vec<(BlockId, Block)> = body.ids().zip(body.blocks).collect();
    let first = function.blocks.len();
    function.add_copies(&blocks);

    let enter = Exit::Jump(Edge { to: BlockId(first as u32), args: call.args.to_vec() });
    let exit = std::mem::replace(&mut function[block].exit, enter);
    let (exit_origin, handler) = (function[block].exit_origin, function[block].handler);
    let after = function.new_block(exit, exit_origin, handler);
    function[after].params = call.results.to_vec();
    for copy in &mut function.blocks[first..after.index()] {
        copy.handler = copy.handler.or(handler);
        for value in copy.values_mut() {
            if let Value::Address(Object::Frame(index), _) = value {
                *index += objects;
            }
        }
        for inst in &mut copy.insts {
            if let Op::Get(Variable(number)) | Op::Set(Variable(number)) = &mut inst.op {
                *number += variables;
            }
        }
        if let Exit::Return(results) = &copy.exit {
            copy.exit =
                Exit::Jump(Edge { to: after, args: results[..call.results.len()].to_vec() });
        }
    }
    after
}
