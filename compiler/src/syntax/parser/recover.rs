//! Reporting errors, finding the way again after one, and the limits on nesting.

use std::mem;

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::token::{Kind, Token};
use crate::syntax::{MAX_DEPTH, MAX_NESTING};

/// What [`Parser::skip`] looks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    NextStatement,
    /// A comma or a closing bracket too.
    NextEntry,
}

impl Parser<'_> {
    /// Reports a mistake whose meaning is clear, so parsing goes on as usual.
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        if !self.lost && !self.past_limit && diagnostic.span.start >= self.quiet_until {
            diagnostic.add_to(&mut self.out.diagnostics);
        }
    }

    /// Reports a mistake, and nothing more until [`Parser::resume`].
    pub(super) fn fail(&mut self, diagnostic: Diagnostic) {
        let lexer_spoke =
            self.continues_with(Kind::Invalid) || self.ends_in_comment && self.at(Kind::End);
        if !lexer_spoke {
            self.report(diagnostic);
        }
        self.lost = true;
    }

    /// Notes that the parser knows where it is again.
    pub(super) fn resume(&mut self) {
        if mem::take(&mut self.lost) {
            let start = self.entry_start.min(self.last.end);
            self.out.damaged.push(Span { start, ..self.last });
        }
        self.entry_start = self.last.end;
    }

    /// Notes that a statement, field or arm starts at the next token.
    pub(super) fn start_entry(&mut self) -> Token {
        self.resume();
        self.entry_start = self.peek().span.start;
        self.tokens[self.next].starts_entry = true;
        self.peek()
    }

    /// "expected `what`, found ...". What a line lacks is marked on that line, not the next.
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        let (found, span) = match token.kind {
            Kind::End
                if self.nesting > 0
                    && self.text[token.span.end as usize..].starts_with(['}', ':']) =>
            {
                ("`}`".into(), token.span)
            }
            _ if token.kind == Kind::End || self.line_ends() && !token.starts_entry => {
                ("the end of the line".into(), self.last.at_end())
            }
            Kind::Text => ("text".into(), token.span),
            Kind::Number | Kind::Character => ("a number".into(), token.span),
            _ => (format!("`{}`", self.text_of(token)), token.span),
        };
        Diagnostic::error(format!("expected {what}, found {found}"), span)
    }

    /// Reports that `open` lacks its `close`.
    pub(super) fn unclosed(&mut self, open: Token, close: Kind) {
        let (opener, closer) = (open.kind.symbol(), close.symbol());
        let title = format!("this `{opener}` is never closed");
        let place = self.last.at_end();
        self.fail(
            Diagnostic::error(title, open.span)
                .related(place, format!("`{closer}` may belong here")),
        );
    }

    /// Skips the rest of a construct whose first line is indented by `indent`.
    pub(super) fn skip(&mut self, goal: Goal, indent: u16) {
        let (mut braces, mut brackets) = (0, 0);
        loop {
            let Token { kind, starts_line, indent: its_indent, .. } = self.peek();
            let is_outside = braces == 0 && brackets == 0;
            let goes_on = matches!(kind, Kind::Else | Kind::Catch) || kind.closes() && !is_outside;
            let is_new_line =
                its_indent <= indent && !goes_on && (braces == 0 || self.unclosed_braces > 0);
            if starts_line && (is_new_line || braces == 0 && matches!(kind, Kind::Let | Kind::Var))
            {
                return;
            }
            match kind {
                Kind::End => return,
                Kind::CloseBrace if braces == 0 => return,
                Kind::Semicolon if is_outside => return,
                Kind::Comma | Kind::CloseParen | Kind::CloseBracket
                    if is_outside && goal == Goal::NextEntry =>
                {
                    return;
                }
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace => braces -= 1,
                Kind::OpenParen | Kind::OpenBracket if braces == 0 => brackets += 1,
                Kind::CloseParen | Kind::CloseBracket if braces == 0 && brackets > 0 => {
                    brackets -= 1
                }
                _ => {}
            }
            self.bump();
        }
    }

    /// Keeps quiet about the rest of this line.
    pub(super) fn hush_line(&mut self) {
        let from = self.last.end.max(self.entry_start);
        if from >= self.quiet_until {
            let rest = &self.text[from as usize..];
            self.quiet_until = from + rest.find('\n').unwrap_or(rest.len()) as u32 + 1;
        }
    }

    /// Takes a `}` if it is next, and the file has more of those than of `{`.
    pub(super) fn eat_spare_brace(&mut self) -> bool {
        let is_spare = self.unclosed_braces < 0 && self.eat(Kind::CloseBrace);
        self.unclosed_braces += isize::from(is_spare);
        is_spare
    }

    /// Reports the `}` that was just taken, unless an error since `start` may have lost its `{`.
    pub(super) fn closes_nothing(&mut self, start: Span) {
        if !self.out.explains(self.since(start)) {
            self.report(Diagnostic::error("this `}` closes nothing", self.last).hint("remove it"));
        }
    }

    /// How far ahead the `{` that ends a header on this line is. The look is short, so that
    /// parsing stays linear.
    pub(super) fn brace_on_line(&self) -> Option<usize> {
        const REACH: usize = 256;
        let mut brackets = 0;
        for distance in 0..REACH {
            let token = self.nth(distance);
            match token.kind {
                _ if token.starts_line && !token.starts_entry && brackets <= 0 => break,
                Kind::OpenBrace if brackets <= 0 => return Some(distance),
                Kind::End | Kind::CloseBrace | Kind::Semicolon if brackets <= 0 => break,
                Kind::OpenParen | Kind::OpenBracket => brackets += 1,
                Kind::CloseParen | Kind::CloseBracket => brackets -= 1,
                _ => {}
            }
        }
        None
    }

    /// Runs a rule that builds one subtree, calling [`Parser::grow`] for each level of it.
    pub(super) fn subtree<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let tallest_sibling = mem::take(&mut self.height);
        let result = rule(self);
        self.height = self.height.max(tallest_sibling);
        result
    }

    /// Counts one more level above all that the current subtree holds.
    pub(super) fn grow(&mut self) {
        self.height += 1;
        if self.height > MAX_DEPTH {
            let title =
                format!("this expression is past the limit of {MAX_DEPTH} chained operations");
            self.give_up(title, "split it, keeping parts of it in variables");
        }
    }

    /// Runs a rule that may come back to itself.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let title = format!("this is past the nesting limit of {MAX_NESTING} levels");
            self.give_up(title, "move the inner parts into functions or variables");
        }
        let result = self.subtree(|parser| {
            let result = rule(parser);
            parser.grow();
            result
        });
        self.nesting -= 1;
        result
    }

    /// Refuses the file. With no tokens left, every rule returns at once.
    pub(super) fn give_up(&mut self, title: String, hint: &str) {
        if !mem::replace(&mut self.past_limit, true) {
            self.out.diagnostics.push(Diagnostic::error(title, self.last).hint(hint));
        }
        self.next = self.tokens.len() - 1;
    }
}
