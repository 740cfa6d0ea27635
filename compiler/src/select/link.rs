//! Puts the functions, constants and tables together into an image.

use super::assemble::{Assembled, assemble};
use super::debug_map::DebugMap;
use super::placement::Placement;
use super::stacks::{StackNeed, needs};
use super::{Executable, Level, limit, prepare::prepare};
use crate::diagnostic::Diagnostic;
use crate::ir::{CallGraph, Program};
use puce_vm::image::{self, Body, ExportRow, FunctionRow, HandlerRow, ImportRow, TaskRow};
use puce_vm::isa::{FINISH, beneath};
use puce_vm::signature_hash;
use rustc_hash::FxHashMap;

/// The most calls that can be under way in all tasks together, apart from recursion.
const MAX_CALLS: usize = TaskRow::RECURSIVE as usize - 1;
/// The most cells of all stacks together.
const MAX_STACK_CELLS: usize = 1 << 24;

pub fn link(mut program: Program, level: Level) -> Result<Executable, Diagnostic> {
    let graph = CallGraph::new(&program);
    let placement = Placement::new(&program, &graph, level)?;
    placement.functions.iter().for_each(|id| prepare(&mut program.functions[id.index()]));
    let (program, span) = (&program, program.functions[0].span);
    check_hashes(program)?;

    let mut debug_map = DebugMap::new(program);
    let (mut code, mut functions, mut handlers) = (vec![FINISH], Vec::new(), Vec::new());
    let mut assembled: Vec<Assembled> = Vec::new();
    for &id in &placement.functions {
        let function = &program.functions[id.index()];
        let mut own = assemble(program, &placement, function, level)?;
        let (start, frame) = (code.len() as u32, own.frame as u16);
        let (takes, gives) =
            (beneath(function.params().len()) as u8, beneath(function.results) as u8);
        FunctionRow { start, frame, takes, gives }.write(&mut functions);
        for (range, target) in &own.handlers {
            let [start, end, target] =
                [range.start, range.end, *target].map(|offset| start + offset);
            HandlerRow { start, end, target, frame }.write(&mut handlers);
        }
        debug_map.add(id, start, &std::mem::take(&mut own.origins));
        code.append(&mut own.code);
        limit("bytes in the image", code.len(), image::MAX_BODY_BYTES, function.span)?;
        assembled.push(own);
    }

    let code_of = |function: usize| &assembled[placement.function_index[function] as usize];
    let tasks = task_needs(program, &placement, &needs(&graph, program.functions.len(), code_of));
    limit("nested calls", tasks.iter().map(|need| need.calls).sum(), MAX_CALLS, span)?;
    limit("cells of stack", tasks.iter().map(|need| need.cells).sum(), MAX_STACK_CELLS, span)?;
    let (mut task_rows, mut imports, mut exports) = (Vec::new(), Vec::new(), Vec::new());
    for need in &tasks {
        let calls = need.calls as u16 | if need.is_recursive { TaskRow::RECURSIVE } else { 0 };
        TaskRow { cells: need.cells as u32, calls }.write(&mut task_rows);
    }
    for import in &placement.imports {
        ImportRow { hash: signature_hash(&program.imports[import.index()].signature) }
            .write(&mut imports);
    }
    for export in &program.exports {
        let function = placement.function_index[export.function.index()] as u16;
        ExportRow { hash: signature_hash(&export.signature), function }.write(&mut exports);
    }
    let body = Body {
        global_cells: placement.global_cells,
        operand_cells: assembled.iter().map(|function| function.operand_cells).max().unwrap_or(0),
        entry_task: placement.entry_task,
        code: &code,
        constants: &placement.constant_bytes,
        functions: &functions,
        tasks: &task_rows,
        handlers: &handlers,
        imports: &imports,
        exports: &exports,
    };
    let encoded = postcard::to_extend(&body, Vec::new()).expect("a vector takes any bytes");
    limit("bytes in the image", encoded.len(), image::MAX_BODY_BYTES, span)?;
    debug_map.checksum = image::crc32(&encoded);
    Ok(Executable {
        ram_bytes: body.ram_bytes().expect("the compiler's limits are inside the VM's") as u32,
        is_recursive: tasks.iter().any(|need| need.is_recursive),
        image: [&image::header(&encoded)[..], &encoded].concat(),
        debug_map,
        global_offsets: placement.globals,
        local_cells: assembled.into_iter().flat_map(|function| function.locals).collect(),
    })
}

/// What each task needs, in the order of their numbers.
fn task_needs(program: &Program, placement: &Placement, needs: &[StackNeed]) -> Vec<StackNeed> {
    let mut tasks = vec![StackNeed::default(); placement.entry_task as usize + 1];
    tasks[0] = needs[0];
    for export in &program.exports {
        let task = &mut tasks[placement.entry_task as usize];
        *task = task.or(needs[export.function.index()]);
    }
    let mut spawns: Vec<_> = placement.spawns.keys().collect();
    spawns.sort();
    for spawn in spawns.into_iter().map(|spawn| &program.spawns[spawn.index()]) {
        tasks.extend(std::iter::repeat_n(needs[spawn.function.index()], spawn.copies as usize));
    }
    tasks
}

/// The firmware could not tell two entry points with one hash apart.
fn check_hashes(program: &Program) -> Result<(), Diagnostic> {
    let mut seen = FxHashMap::default();
    for export in &program.exports {
        let span = program.functions[export.function.index()].span;
        if let Some(other) = seen.insert(signature_hash(&export.signature), span) {
            return Err(Diagnostic::error("two entry points have the same signature hash", span)
                .related(other, "this is the other")
                .hint("rename one of them"));
        }
    }
    Ok(())
}
