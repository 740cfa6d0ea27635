//! The result of parsing.

use super::token::Token;
use super::tree;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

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
    /// What counts towards [`super::MAX_TOKENS`], inside texts too.
    pub(crate) token_count: usize,
    /// The stretches where the parser lost its way, in order and disjoint.
    pub(super) damaged: Vec<Span>,
    /// Where a declaration lacks its name.
    pub(crate) nameless: Vec<Span>,
    /// The text stops where more must follow.
    pub(super) cut_short: bool,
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
