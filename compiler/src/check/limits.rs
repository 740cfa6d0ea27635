//! The limits on a script that the checker enforces.

/// The most bytes in a value of one type.
pub const MAX_TYPE_BYTES: u32 = 16 << 20;
/// The most levels of arrays, lists and structs inside one another.
pub const MAX_TYPE_NESTING: u32 = 64;
/// The most fields in a struct, counting those of the structs inside it.
pub const MAX_FIELDS: u32 = 65_535;
/// The most bytes in one constant.
pub const MAX_CONSTANT_BYTES: u32 = 1 << 20;
/// The most bytes in all constants and tables together.
pub const MAX_ALL_CONSTANT_BYTES: usize = 16 << 20;
/// The longest chain of files that import the next, or of declarations that need a later one.
pub const MAX_DEPENDENCY_CHAIN: usize = 256;
/// The most stacks that one `spawn` may own.
pub const MAX_SPAWN_STACKS: u32 = 64;
/// The most bytes that a fault's message keeps of text whose type sets no bound.
pub const MAX_MESSAGE_TEXT: u32 = 128;
