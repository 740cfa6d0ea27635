//! From text to tree: the lexer, the parsers of both dialects, and views of what they make.

mod operator;
pub mod tree;

/// The most brackets, blocks and prefix operators that may be open at once.
pub const MAX_NESTING: u32 = 256;

/// The most levels in a tree. Each operator of a chain such as `a + b + c` adds one.
pub const MAX_DEPTH: u32 = 2_000;

/// Runs `work` with enough stack to recurse over any tree, whatever thread calls it.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    const NEEDED: usize = MAX_DEPTH as usize * 32 * 1024;
    stacker::maybe_grow(NEEDED, 2 * NEEDED, work)
}
