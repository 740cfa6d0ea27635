//! The optimiser.

mod promote;
mod tidy;

use crate::ir::Program;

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
pub fn optimise(program: &mut Program, _level: Level) {
    for function in &mut program.functions {
        promote::promote(function);
        tidy::tidy(function);
    }
}
