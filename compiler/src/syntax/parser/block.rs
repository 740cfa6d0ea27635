//! Brackets and what they hold: blocks, entries between braces, and lists.
//!
//! Indentation means nothing in a correct file. When a bracket is missing, it shows where.

use super::recover::Goal;
use super::{Context, Parser};
use crate::diagnostic::Diagnostic;
use crate::syntax::token::{Kind, Role, Token};
use crate::syntax::tree::{Block, Stmt, StmtKind};

impl Parser<'_> {
    /// block = "{" { statement } "}"
    ///
    /// `header` is the first token of the construct that the block belongs to.
    pub(super) fn block(&mut self, header: Token) -> Block {
        let mut statements = Vec::new();
        let has_brace = self.reach_brace();
        let start = self.peek().span;
        if has_brace {
            self.braces(header, Role::Plain, |parser| statements.extend(parser.inner_statement()));
        } else {
            statements = self.block_without_braces(header);
        }
        Block { statements, span: self.since(start) }
    }

    /// Moves to the `{` that ends a header, or reports that there is none.
    pub(super) fn reach_brace(&mut self) -> bool {
        if self.at(Kind::OpenBrace) {
            return true;
        }
        if self.at(Kind::Semicolon) && self.nth(1).kind == Kind::OpenBrace {
            let error = Diagnostic::error("a block has no `;` before it", self.bump().span);
            self.report(error.hint("remove it"));
            return true;
        }
        let diagnostic = match self.foreign_block_opener() {
            Some(opener) => Diagnostic::error(
                format!("a block starts with `{{`, not `{opener}`"),
                self.peek().span,
            )
            .hint("put its statements between `{` and `}`"),
            None => self.expected("`{`").hint(match self.text_of(self.peek()) {
                "in" => "only `for` takes `in`; compare with each bound, or use `match`",
                "by" | "to" | "downto" => "write `for i in 0..n`, or `for i in 10..=0 step -2`",
                _ => "a block has braces, even around one statement",
            }),
        };
        self.fail(diagnostic);
        let distance = self.brace_on_line();
        for _ in 0..distance.unwrap_or(0) {
            self.bump();
        }
        distance.is_some()
    }

    fn foreign_block_opener(&self) -> Option<&str> {
        let text = self.text_of(self.peek());
        (!self.peek().starts_line && matches!(text, ":" | "then" | "do")).then_some(text)
    }

    /// Takes the lines that are indented under `header` as its block.
    fn block_without_braces(&mut self, header: Token) -> Vec<Stmt> {
        let mut statements = vec![Stmt::new(StmtKind::Error, self.last.at_end())];
        if self.foreign_block_opener().is_some() {
            self.bump();
        }
        self.nested(|parser| {
            while !parser.peek().starts_line
                && !matches!(parser.peek().kind, Kind::CloseBrace | Kind::Else)
            {
                parser.bump();
            }
            let is_inside = |next: Token| next.starts_line && next.indent > header.indent;
            while is_inside(parser.peek()) && !parser.at(Kind::CloseBrace) {
                parser.start_entry();
                statements.extend(parser.in_context(Context::BRACES, Self::inner_statement));
                parser.eat(Kind::Semicolon);
            }
        });
        if !self.eat_spare_brace() && self.word() == "end" && self.second().is_none() {
            self.bump();
        }
        self.lost = true;
        statements
    }

    /// Calls `entry` at the start of each entry between the next `{` and its `}`.
    pub(super) fn braces(&mut self, header: Token, role: Role, mut entry: impl FnMut(&mut Self)) {
        let open = self.bump_as(role);
        let outer = std::mem::replace(&mut self.context, Context::BRACES);
        self.nested(|parser| {
            let mut is_indented = false;
            loop {
                while parser.eat(Kind::Semicolon) {}
                let next = parser.peek();
                if parser.brace_is_missing(header.indent.min(open.indent), is_indented) {
                    parser.unclosed_braces -= 1;
                    // Silent if the parser is lost: an unclosed text may have swallowed the `}`.
                    parser.unclosed(open, Kind::CloseBrace);
                    return;
                }
                parser.resume();
                if next.starts_line && next.indent > open.indent && parser.eat_spare_brace() {
                    parser.closes_nothing(open.span);
                    continue;
                }
                if parser.eat(Kind::CloseBrace) {
                    return;
                }
                is_indented |= !next.starts_line || next.indent > open.indent;
                let before = parser.next;
                parser.start_entry();
                entry(parser);
                if parser.next == before {
                    parser.bump();
                }
            }
        });
        self.context = outer;
    }

    /// Whether a block opened at `indent` should have been closed before the next token.
    fn brace_is_missing(&self, indent: u16, is_indented: bool) -> bool {
        let next = self.peek();
        match next.kind {
            Kind::End => true,
            _ if self.unclosed_braces <= 0 || !next.starts_line => false,
            Kind::CloseBrace => next.indent < indent,
            kind => next.indent <= indent && (is_indented || kind.starts_item()),
        }
    }

    /// entries = "{" { entry ("," | line end) } "}"
    pub(super) fn entries<T>(
        &mut self,
        header: Token,
        role: Role,
        mut entry: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let mut entries = Vec::new();
        if !self.reach_brace() {
            self.skip(Goal::NextStatement, header.indent);
            self.eat_spare_brace();
            return entries;
        }
        self.braces(header, role, |parser| {
            let Token { indent, starts_line, .. } = parser.peek();
            entries.push(entry(parser));
            if parser.peek().starts_entry && !parser.at(Kind::Comma) {
                parser.bump();
            }
            let is_arm_with_block = role == Role::Arms && parser.follows_brace();
            if !parser.at(Kind::Comma) && !parser.statement_ends() && !is_arm_with_block {
                let lacks_only_comma = !parser.lost && role == Role::List && parser.at(Kind::Name);
                parser.fail(parser.expected("`,` or `}`"));
                if lacks_only_comma {
                    return parser.hush_line();
                }
            }
            if parser.lost && role == Role::List {
                parser.hush_line();
            }
            if parser.lost && role == Role::Arms && starts_line {
                parser.skip(Goal::NextStatement, indent);
            } else if parser.lost {
                parser.skip(Goal::NextEntry, indent);
                while parser.unclosed_braces <= 0
                    && (parser.eat(Kind::CloseParen) || parser.eat(Kind::CloseBracket))
                {
                    parser.skip(Goal::NextEntry, indent);
                }
            }
            parser.eat(Kind::Comma);
        });
        entries
    }

    /// Runs `rule` between the next bracket and `close`.
    pub(super) fn bracketed<T>(
        &mut self,
        role: Role,
        close: Kind,
        rule: impl FnOnce(&mut Self, Token) -> T,
    ) -> T {
        let open = self.bump_as(role);
        self.in_context(Context::BRACKETS, |parser| {
            let result = parser.nested(|parser| rule(parser, open));
            parser.close(open, close);
            result
        })
    }

    fn close(&mut self, open: Token, close: Kind) {
        if self.eat(close) {
            return;
        }
        if self.leaves_brackets(open) {
            return self.unclosed(open, close);
        }
        let expected = self.expected(&format!("`{}`", close.symbol()));
        let hint = match (self.peek().kind, close) {
            (Kind::Range | Kind::RangeInclusive, Kind::CloseParen) => {
                Some("a range is not a value; write `for i in 0..n`, or `for i in n..=0 step -1`")
            }
            (Kind::Comma, Kind::CloseBracket) if open.role == Role::Suffix => {
                Some("each index has its own brackets: `grid[row][column]`")
            }
            _ => None,
        };
        self.fail(expected.related(open.span, "to close this").hint_if(hint));
        self.skip(Goal::NextEntry, open.indent);
        while self.eat(Kind::Comma) {
            self.skip(Goal::NextEntry, open.indent);
        }
        if matches!(self.peek().kind, Kind::CloseParen | Kind::CloseBracket) {
            self.bump();
        }
    }

    /// Whether the next token seems to come after the place where `open` should have been closed.
    fn leaves_brackets(&self, open: Token) -> bool {
        let next = self.peek();
        matches!(
            next.kind,
            Kind::End | Kind::OpenBrace | Kind::CloseBrace | Kind::Semicolon | Kind::Arrow
        ) || next.starts_line && (next.indent <= open.indent || next.kind.starts_statement())
    }

    /// list = [ entry { "," entry } [ "," ] ], up to the bracket that closes `open`.
    pub(super) fn list<T>(&mut self, open: Token, mut entry: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut entries = Vec::new();
        loop {
            let next = self.peek();
            let is_function_type = next.kind == Kind::Fn && self.second() == Some(Kind::OpenParen);
            let is_next_statement =
                next.starts_line && next.kind.starts_statement() && !is_function_type;
            if next.kind.closes() || next.kind == Kind::End || is_next_statement {
                return entries;
            }
            let before = self.next;
            entries.push(entry(self));
            if !self.list_goes_on(open) || self.next == before {
                return entries;
            }
        }
    }

    /// Takes the comma after an entry.
    pub(super) fn list_goes_on(&mut self, open: Token) -> bool {
        if self.eat(Kind::Comma) {
            return true;
        }
        if self.peek().kind.closes() || self.leaves_brackets(open) {
            return false;
        }
        let close = if open.kind == Kind::OpenParen { ")" } else { "]" };
        let diagnostic = self.expected(&format!("`,` or `{close}`"));
        self.fail(self.explain_named_argument(diagnostic));
        if self.at(Kind::Mut) || self.at(Kind::Name) && self.second() == Some(Kind::Colon) {
            // Only the comma before a parameter is missing.
            return true;
        }
        self.skip(Goal::NextEntry, open.indent);
        self.eat(Kind::Comma)
    }
}
