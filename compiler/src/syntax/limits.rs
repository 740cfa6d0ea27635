//! The limits on source text, and the stack that a tree within them needs.

/// The most brackets, blocks and prefix operators that may be open at once.
pub const MAX_NESTING: u32 = 256;

/// The most levels in a tree. Each operator of a chain such as `a + b + c` adds one.
pub const MAX_DEPTH: u32 = 2_000;

/// The most bytes in a script, with all that it imports.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The most tokens and comments in a script, with all that it imports. A comma after an item is
/// free, so that the largest constant can be written out.
pub const MAX_TOKENS: usize = 2_000_000;

/// Runs `work` with enough stack to recurse over any tree, whatever thread calls it.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    const NEEDED: usize = MAX_DEPTH as usize * 32 * 1024;
    stacker::maybe_grow(NEEDED, 2 * NEEDED, work)
}
