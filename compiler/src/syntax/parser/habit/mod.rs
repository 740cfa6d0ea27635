//! Habits from C, Python, Lua and Rust. Each gets the Puce spelling, and where the meaning is
//! clear the tree is the one that was meant. Nothing here fires on a correct program.

mod algo;
mod declaration;
mod expression;
mod statement;

pub use declaration::c_type;

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::token::Kind;

impl<'a> Parser<'a> {
    /// Reports the next word and makes it the keyword `meant`.
    pub(super) fn respell(&mut self, meant: Kind, hint: &str) {
        self.resume();
        self.entry_start = self.peek().span.start;
        let title = format!("`{}` is spelt `{}` here", self.word(), meant.symbol());
        self.fail(Diagnostic::error(title, self.peek().span).hint(hint));
        self.tokens[self.next].kind = meant;
    }

    /// The text of `span` for a hint, unless it is too long to help.
    fn quote(&self, span: Span, otherwise: &'a str) -> &'a str {
        let fits = |text: &&str| (1..=40).contains(&text.len()) && !text.contains('\n');
        Some(&self.text[span.range()]).filter(fits).unwrap_or(otherwise)
    }
}
