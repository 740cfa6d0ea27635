//! The optimiser.
//!
//! Faults are ordered effects: a check goes only with a proof, and nothing that can fault is
//! reassociated or moved across another effect. Each pass takes time in proportion to its function.

mod facts;
mod fields;
mod globals;
mod inline;
mod memory;
mod motion;
mod promote;
mod range;
mod rules;
mod simplify;
mod tidy;
mod unroll;

use crate::ir::{CallGraph, FunctionId, Program};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How much code unrolling may add to any script; a large one may grow by an eighth.
const UNROLL_BUDGET: usize = 128;

/// The size past which a function is not worth simplifying twice in a row.
const GIANT: usize = 20_000;

/// How hard to optimise, and for what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// `-O0`: not at all. Globals, constants and functions keep their order, and none is dropped.
    None,
    /// The default: for the fewest instructions executed.
    #[default]
    Speed,
    /// `-Os`: for the smallest image.
    Size,
}

/// Rewrites `program` into one that means the same, in the form that instruction selection needs.
pub fn optimise(program: &mut Program, level: Level) {
    if level == Level::None {
        for function in &mut program.functions {
            promote::promote(function);
            tidy::tidy(function);
        }
        return;
    }
    program.functions.iter_mut().for_each(|function| function.locals.clear());
    // A pass gives the functions that it changed.
    let run = |program: &mut Program, pass: fn(&mut Program) -> Vec<FunctionId>| {
        pass(program).into_iter().for_each(|changed| improve(program, changed, level));
    };
    run(program, |program| live_functions(program));
    run(program, globals::dissolve);
    inline::inline(program, level, |program, id| improve(program, id, level));
    run(program, globals::dissolve);
    run(program, fill_loops);
    if level == Level::Speed {
        run(program, inline::inline_base_cases);
        run(program, globals::keep_in_loops);
        run(program, unroll_loops);
    }
    for id in live_functions(program) {
        let function = &mut program.functions[id.index()];
        if level == Level::Speed {
            motion::hoist(function);
        }
        motion::sink(function);
    }
}

fn live_functions(program: &Program) -> Vec<FunctionId> {
    CallGraph::new(program).functions().collect()
}

/// The passes that every change to a function makes worth running again.
fn improve(program: &mut Program, id: FunctionId, level: Level) {
    let function = &mut program.functions[id.index()];
    function.remove_unreachable();
    // Each round can uncover work for the next, but seldom for a third.
    for round in 0..4 {
        promote::promote(function);
        tidy::remove_dead_values(function);
        let size = function.size();
        simplify::simplify(function, &program.constants, level);
        tidy::tidy(function);
        let has_split = round < 3 && fields::split_frame(function);
        if !has_split && (round > 0 || size > GIANT || function.size() == size) {
            break;
        }
    }
}

fn fill_loops(program: &mut Program) -> Vec<FunctionId> {
    let mut changed = live_functions(program);
    changed.retain(|id| {
        let function = &mut program.functions[id.index()];
        unroll::counted_loops(function).iter().filter(|counted| counted.fill(function)).count() > 0
    });
    changed
}

/// Spends the budget on the loops that the most other loops are around.
fn unroll_loops(program: &mut Program) -> Vec<FunctionId> {
    let graph = CallGraph::new(program);
    let heat = inline::heat(program, &graph);
    let (mut size, mut candidates) = (0, Vec::new());
    for id in graph.functions() {
        let function = &program.functions[id.index()];
        size += function.size();
        for counted in unroll::counted_loops(function) {
            let depth = heat[id.index()] + counted.depth;
            candidates.extend(counted.growth(function).map(|growth| (depth, growth, id, counted)));
        }
    }
    candidates.sort_by_key(|&(depth, growth, ..)| (Reverse(depth), growth));
    let deepest = candidates.first().map_or(0, |candidate| candidate.0);
    let mut budget = UNROLL_BUDGET.max(size / 8);
    let mut chosen: BTreeMap<FunctionId, Vec<_>> = BTreeMap::new();
    for (depth, growth, id, counted) in candidates {
        if growth == 0 || depth > 1 && depth + 1 >= deepest && growth <= budget {
            budget -= growth;
            chosen.entry(id).or_default().push(counted);
        }
    }
    chosen.iter().for_each(|(id, loops)| unroll::unroll(&mut program.functions[id.index()], loops));
    chosen.into_keys().collect()
}
