//! Keeps globals out of memory where nothing else can see them.

use super::fields::{Field, FieldVariables, Shapes, split};
use crate::ir::{
    BlockId, CallGraph, Exit, Function, FunctionId, Inst, Loops, Object, Op, Program, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most globals that become variables of the outermost code, where each may live throughout.
const MAX_PRIVATE_FIELDS: usize = 128;
/// The most globals that one loop keeps in variables, which each of its exits must store.
const MAX_LOOP_FIELDS: usize = 16;

/// The first `most` different fields.
fn first_few(fields: impl Iterator<Item = Field>, most: usize) -> FxHashSet<Field> {
    let mut few = FxHashSet::default();
    for field in fields {
        if few.len() < most {
            few.insert(field);
        }
    }
    few
}

fn shapes(program: &Program, graph: &CallGraph) -> Shapes {
    let mut shapes = Shapes::default();
    graph.functions().for_each(|id| shapes.add(&program.functions[id.index()], &program.globals));
    shapes
}

fn global(shapes: &Shapes, inst: &Inst) -> Option<Field> {
    shapes.field(inst).filter(|field| matches!(field.object, Object::Global(_)))
}

/// How a global is used.
#[derive(Default)]
struct Usage {
    writes: usize,
    is_shared: bool,
}

/// Replaces the globals that never change by their values, and those that only the outermost code
/// uses by its variables. Gives the functions that changed.
pub fn dissolve(program: &mut Program) -> Vec<FunctionId> {
    let graph = CallGraph::new(program);
    let shapes = shapes(program, &graph);
    let mut usages: FxHashMap<Field, Usage> = FxHashMap::default();
    for id in graph.functions() {
        for inst in program.functions[id.index()].insts() {
            let Some(field) = global(&shapes, inst) else { continue };
            let usage = usages.entry(field).or_default();
            usage.writes += usize::from(inst.results.is_empty());
            usage.is_shared |= id.index() != 0;
        }
    }
    let unwritten = usages.iter().filter(|(_, usage)| usage.writes == 0);
    let mut values: FxHashMap<Field, Value> =
        unwritten.map(|(&field, _)| (field, Value::ZERO)).collect();
    // Until the outermost code first calls or waits, it alone has read anything.
    let runs_others =
        |inst: &&Inst| graph.callee_of(inst.op).is_some() || inst.op.waits(&program.imports);
    let mut seen = FxHashSet::default();
    for inst in program.functions[0].blocks[0].insts.iter().take_while(|inst| !runs_others(inst)) {
        if let Some(field) = global(&shapes, inst).filter(|&field| seen.insert(field))
            && let (1, Some(&Value::Number(bits))) = (usages[&field].writes, inst.args.get(2))
        {
            values.insert(field, Value::Number(field.width.truncate(bits)));
        }
    }
    let mut changed = Vec::new();
    for id in graph.functions() {
        let (function, mut any) = (&mut program.functions[id.index()], false);
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if let Some(&value) = global(&shapes, inst).and_then(|field| values.get(&field)) {
                (inst.op, inst.args, any) = (Op::Copy, [value][..].into(), true);
            }
        }
        if id.index() == 0 {
            let used = function.insts().filter_map(|inst| global(&shapes, inst));
            let private =
                first_few(used.filter(|field| !usages[field].is_shared), MAX_PRIVATE_FIELDS);
            any |= split(function, |inst| Field::of(inst).filter(|field| private.contains(field)));
        }
        changed.extend(any.then_some(id));
    }
    changed
}

/// Keeps globals in variables across each loop in which nothing else could use them. A fault there
/// stops the script, so their last values do not matter. Gives the functions that changed.
pub fn keep_in_loops(program: &mut Program) -> Vec<FunctionId> {
    let graph = CallGraph::new(program);
    let shapes = shapes(program, &graph);
    let shares = |inst: &Inst| global(&shapes, inst).is_some() || inst.op.waits(&program.imports);
    let shares =
        graph.spread_to_callers(program.functions.iter().map(|f| f.insts().any(shares)).collect());
    let blocks = program.functions.iter().flat_map(|function| &function.blocks);
    let tried = blocks.filter(|block| block.handler.is_some()).flat_map(|block| &block.insts);
    let may_be_caught = graph.reached_from(tried.filter_map(|inst| graph.callee_of(inst.op)));

    let lets_others_look = |inst: &Inst| {
        inst.op.waits(&program.imports)
            || graph.callee_of(inst.op).is_some_and(|callee| shares[callee])
    };
    let keep = |id: &FunctionId| {
        let function = &mut program.functions[id.index()];
        !may_be_caught[id.index()]
            && function.insts().any(|inst| global(&shapes, inst).is_some())
            && keep_in_function(function, &shapes, &lets_others_look)
    };
    graph.functions().filter(keep).collect()
}

fn keep_in_function(
    function: &mut Function,
    shapes: &Shapes,
    lets_others_look: &dyn Fn(&Inst) -> bool,
) -> bool {
    let loops = Loops::new(function);
    let mut is_open = vec![false; function.blocks.len()];
    for id in function.ids() {
        let block = &function[id];
        let is_tried = block.handler.is_some() || matches!(block.exit, Exit::Try(_));
        if is_tried || block.insts.iter().any(lets_others_look) {
            loops.around(id).for_each(|header| is_open[header.index()] = true);
        }
    }
    // The blocks of the outermost loops that are closed.
    let mut bodies: std::collections::BTreeMap<BlockId, Vec<BlockId>> = Default::default();
    for id in function.ids() {
        if let Some(header) = loops.around(id).take_while(|header| !is_open[header.index()]).last()
        {
            bodies.entry(header).or_default().push(id);
        }
    }
    let (mut changed, mut exits) = (false, vec![Vec::new(); function.blocks.len()]);
    for (header, body) in bodies {
        let Some(before) = loops.preheader(function, header) else { continue };
        let insts = || body.iter().flat_map(|&id| &function[id].insts);
        let kept = first_few(insts().filter_map(|inst| global(shapes, inst)), MAX_LOOP_FIELDS);
        let writes = insts().filter(|inst| inst.results.is_empty());
        let written: FxHashSet<Field> = writes.filter_map(Field::of).collect();
        let mut field_variables = FieldVariables::default();
        for &id in &body {
            field_variables
                .rewrite(function, id, |inst| Field::of(inst).filter(|f| kept.contains(f)));
        }
        changed |= !field_variables.fields.is_empty();
        let origin = function[header].exit_origin;
        for &(field, variable) in &field_variables.fields {
            let (value, from) = (function.new_temp(), [field.address(), Value::ZERO]);
            function[before].insts.extend([
                Inst::new(Op::Read(field.width), &from, Some(value), origin),
                Inst::new(Op::Set(variable), &[value.into()], None, origin),
            ]);
        }
        field_variables.fields.retain(|(field, _)| written.contains(field));
        for &id in body.iter().filter(|_| !field_variables.fields.is_empty()) {
            for nth in 0..function[id].exit.edges().len() {
                let edge = function[id].exit.edges()[nth].clone();
                let only_fails = function[edge.to].insts.is_empty()
                    && function[edge.to].handler.is_none()
                    && matches!(function[edge.to].exit, Exit::Fail(_));
                if only_fails || loops.contains(header, edge.to) {
                    continue;
                }
                let (target, out) = (edge.to, function.new_block(Exit::Jump(edge), origin, None));
                for &(field, variable) in &field_variables.fields {
                    let value = function.new_temp();
                    let write = [field.address(), Value::ZERO, value.into()];
                    function[out].insts.extend([
                        Inst::new(Op::Get(variable), &[], Some(value), origin),
                        Inst::new(Op::Write(field.width), &write, None, origin),
                    ]);
                }
                function[id].exit.edges_mut()[nth] = out.into();
                exits[target.index()].push(out);
            }
        }
    }
    let order: Vec<_> = (0..)
        .map(BlockId)
        .zip(exits)
        .flat_map(|(id, exits)| exits.into_iter().chain([id]))
        .collect();
    function.reorder(&order);
    changed
}
