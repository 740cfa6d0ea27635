//! Foreign statements.

use super::super::Parser;
use crate::diagnostic::Diagnostic;
use crate::syntax::token::{Kind, Token};
use crate::syntax::tree::*;

impl Parser<'_> {
    /// A statement that Puce does not have; the caller skips what is left of it.
    pub fn foreign_statement(&mut self) -> Option<StmtKind> {
        let word = self.word();
        let has_operand = self.second().is_some_and(Kind::is_atom);
        let has_block = |parser: &Self| {
            parser.second() == Some(Kind::OpenParen) && parser.brace_after_parentheses()
        };
        let hint = match word {
            "switch" if has_operand || has_block(self) => "write `match x { 1 => ..., _ => ... }`",
            "do" if self.second() == Some(Kind::OpenBrace) => {
                "write `loop { ...; if !condition { break } }`"
            }
            "raise" | "throw" if has_operand => "write `fail(\"why\")`",
            "global" if has_operand => "a function can use the file's variables without it",
            "goto" if has_operand => {
                "use a loop with `break` or `continue`, or a function with `return`"
            }
            "async" if self.second().is_some_and(|it| it == Kind::Fn || it == Kind::Name) => {
                "declare `task name() { }` and start it with `spawn name()`"
            }
            "await" if has_operand => {
                "call it as it is: a call that waits lets the other tasks run"
            }
            "typedef" | "type" if has_operand || self.second().is_some_and(Kind::starts_item) => {
                "`struct Name { }` and `enum Name { }` declare types"
            }
            "assert" | "print" if has_operand => {
                let error =
                    Diagnostic::error(format!("`{word}` needs parentheses"), self.peek().span);
                self.bump();
                self.fail(error.hint(format!("write `{word}(...)`")));
                return Some(StmtKind::Error);
            }
            _ => return None,
        };
        let span = self.bump().span;
        self.fail(Diagnostic::error(format!("there is no `{word}`"), span).hint(hint));
        Some(StmtKind::Error)
    }

    /// Whether `word (...) {` is next.
    fn brace_after_parentheses(&self) -> bool {
        self.brace_on_line().is_some_and(|distance| self.nth(distance - 1).kind == Kind::CloseParen)
    }

    /// Reports `elif` after an `if`'s block, which then stands for `else if`.
    pub fn at_foreign_else_if(&mut self) -> bool {
        let word = self.word();
        if !matches!(word, "elif" | "elseif" | "elsif") {
            return false;
        }
        let has_condition = match self.second() {
            Some(Kind::OpenParen) => !self.touches_second() || !self.peek().starts_line,
            second => second.is_some_and(|it| it.is_atom() || it == Kind::Bang),
        };
        if has_condition {
            self.resume();
            let title = format!("`{word}` is spelt `else if` here");
            self.report(Diagnostic::error(title, self.peek().span).hint("write `else if`"));
        }
        has_condition
    }

    /// `for (i = 0; i < n; i++)` or `for i = 1, n do`. The loop keeps its variable and its body.
    pub fn foreign_for(&mut self, keyword: Token, mut variable: Option<Name>) -> StmtKind {
        let hint =
            "write `for i in 0..n { }`, `for i in 10..=0 step -2 { }` or `for item in items { }`";
        self.fail(match variable {
            Some(_) if self.at(Kind::Comma) => self
                .expected("`in`")
                .hint("a loop has one variable; for the index too, write `for i in 0..a.len()`"),
            Some(_) => self.expected("`in`").hint(hint),
            None => Diagnostic::error("a `for` has no parentheses", self.peek().span).hint(hint),
        });
        while !self.line_ends() && !matches!(self.text_of(self.peek()), "{" | "}" | "do") {
            let is_variable = matches!(self.second(), Some(Kind::Equals | Kind::In | Kind::Colon));
            if variable.is_none() && self.at(Kind::Name) && is_variable {
                variable = Some(self.take_name());
            } else {
                self.bump();
            }
        }
        let variable = variable.unwrap_or_else(|| self.missing_name());
        let source = Box::new(ForSource::Items(self.missing_expression()));
        StmtKind::For { variable, source, body: self.block(keyword) }
    }
}
