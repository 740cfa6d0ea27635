//! From text to tree: the lexer, the parsers of both dialects, and views of what they make.

mod advice;
mod lexer;
mod literal;
mod operator;
mod parser;
mod prompt;
pub mod token;
pub mod tree;
pub mod view;

pub(crate) use advice::Advice;
pub use lexer::{Lexed, lex};
pub use parser::algo::{KEYWORDS as ALGO_KEYWORDS, keyword as algo_keyword};
pub(crate) use parser::c_type;
pub use prompt::Prompt;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources, Span};
use token::Token;

/// The most brackets, blocks and prefix operators that may be open at once.
pub const MAX_NESTING: u32 = 256;

/// The most levels in a tree. Each operator of a chain such as `a + b + c` adds one.
pub const MAX_DEPTH: u32 = 2_000;

/// The most bytes in a script, with all that it imports.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The most tokens and comments in a script, with all that it imports. A comma after an item is
/// free, so that the largest constant can be written out.
pub const MAX_TOKENS: usize = 2_000_000;

/// The language that a file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Puce itself.
    Puce,
    /// The French teaching dialect.
    Algo,
}

impl Dialect {
    /// The dialect of the file called `name`.
    pub fn of(name: &str) -> Dialect {
        match name.rsplit_once('.') {
            Some((_, extension)) if extension.eq_ignore_ascii_case("algo") => Dialect::Algo,
            _ => Dialect::Puce,
        }
    }
}

/// What the parser makes of a file.
#[derive(Debug, Default)]
pub struct Parsed {
    /// The tree; empty if the file is past a limit.
    pub file: tree::File,
    /// Errors and warnings, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The tokens, each with the role that the parser found for it.
    pub tokens: Vec<Token>,
    /// The comments, in order.
    pub comments: Vec<Span>,
    /// What counts towards [`MAX_TOKENS`], inside texts too.
    pub(crate) token_count: usize,
    /// The stretches where the parser lost its way, in order and disjoint.
    damaged: Vec<Span>,
    /// Where a declaration lacks its name.
    pub(crate) nameless: Vec<Span>,
    /// The text stops where more must follow.
    cut_short: bool,
}

impl Parsed {
    /// Whether the file has a syntax error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether `span` touches a statement that did not parse, so that a later stage's complaint
    /// about it would only echo the syntax error.
    pub(crate) fn explains(&self, span: Span) -> bool {
        let next = self.damaged.partition_point(|damaged| damaged.end < span.start);
        self.damaged.get(next).is_some_and(|damaged| damaged.start <= span.end)
    }
}

/// Parses one file, in the dialect that its name says.
pub fn parse(sources: &Sources, file: FileId) -> Parsed {
    let source = sources.file(file);
    parse_text(source.text(), file, Dialect::of(source.name()))
}

/// Parses `text`, which has no byte order mark, giving it spans in `file`.
pub fn parse_text(text: &str, file: FileId, dialect: Dialect) -> Parsed {
    with_deep_stack(|| parser::parse(text, file, dialect))
}

/// Runs `work` with enough stack to recurse over any tree, whatever thread calls it.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    const NEEDED: usize = MAX_DEPTH as usize * 32 * 1024;
    stacker::maybe_grow(NEEDED, 2 * NEEDED, work)
}
