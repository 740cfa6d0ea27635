//! Instruction selection: the IR becomes an image.
//!
//! For each function, `stackify` decides which values travel on the operand stack, `slots` gives
//! the others a cell of the frame, `emit` writes steps, `top` finds the loads and stores that
//! can go, `flow` lays the blocks out, `cover` picks the rows of the instruction table that do
//! those steps most cheaply, `stretches` cuts up long code, and `assemble` resolves jumps. Then
//! `link` puts the functions, constants and tables together.

mod assemble;
mod code;
mod cover;
mod debug_map;
mod emit;
mod flow;
mod link;
mod listing;
mod placement;
mod prepare;
mod slots;
mod stackify;
mod stacks;
mod stretches;
mod top;

pub use crate::optimise::Level;
pub use debug_map::{DebugMap, Frame};
pub use listing::{Listing, disassemble, mnemonic};

use crate::diagnostic::Diagnostic;
use crate::ir;
use crate::source::Span;

/// A compiled script.
#[derive(Clone, Debug)]
pub struct Executable {
    /// What the VM loads.
    pub image: Vec<u8>,
    /// What the host keeps, to explain faults.
    pub debug_map: DebugMap,
    /// The RAM that the VM must be lent.
    pub ram_bytes: u32,
    /// Whether it has recursion, and so needs more than that to go deep.
    pub is_recursive: bool,
    /// The reference of each of [`ir::Program::globals`] that is in the image.
    pub global_offsets: Vec<u32>,
    /// At `-O0`, the cell of its frame at which each local starts, by where it is declared.
    pub local_cells: rustc_hash::FxHashMap<Span, u32>,
}

/// Optimises a program and makes its image, unless it is past one of the format's limits.
pub fn generate(program: ir::Program, level: Level) -> Result<Executable, Diagnostic> {
    if level != Level::Size {
        return generate_at(program, level);
    }
    // Inlining and unrolling can let whole tables and functions fold away, so speed may be smaller.
    let for_size = generate_at(program.clone(), Level::Size);
    let both = [for_size, generate_at(program, Level::Speed)].into_iter();
    let bytes =
        |made: &Result<Executable, _>| made.as_ref().map_or(usize::MAX, |it| it.image.len());
    both.min_by_key(bytes).expect("there are two")
}

fn generate_at(mut program: ir::Program, level: Level) -> Result<Executable, Diagnostic> {
    crate::optimise::optimise(&mut program, level);
    link::link(program, level)
}

/// Refuses an amount that is past its limit.
fn limit(what: &str, amount: usize, most: usize, span: Span) -> Result<(), Diagnostic> {
    if amount <= most {
        return Ok(());
    }
    let label = format!("this needs {amount}, and the limit is {most}");
    Err(Diagnostic::error(format!("too many {what}"), span.at_start()).label(label))
}
