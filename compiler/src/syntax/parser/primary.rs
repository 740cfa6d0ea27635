//! Operands: literals, names, brackets, and the constructs with blocks.

use std::mem;
use std::ops::Range;

use puce_vm::print::Spec;

use super::item::Preamble;
use super::{Context, Parser};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::MAX_TOKENS;
use crate::syntax::literal::{self, Piece};
use crate::syntax::token::{Kind, Role, Token};
use crate::syntax::tree::*;
use crate::syntax::{Dialect, lexer};

impl Parser<'_> {
    /// primary = literal | name | "(" expression ")" | array | block | if | match | try
    pub(super) fn primary(&mut self) -> Expr {
        let first = self.peek();
        let kind = match first.kind {
            Kind::Name => ExprKind::Name(self.take_name()),
            Kind::Number => self.number(Dialect::Puce),
            Kind::Character => self.literal(literal::character),
            Kind::Text => return self.text_literal(),
            Kind::True | Kind::False => ExprKind::Bool(self.bump().kind == Kind::True),
            Kind::OpenParen => self.parenthesised(),
            Kind::OpenBracket => self.array(),
            Kind::OpenBrace if self.at_body() => return self.no_expression(),
            Kind::OpenBrace => ExprKind::Block(self.block(first)),
            Kind::If => self.if_chain(),
            Kind::Match => self.match_expression(),
            Kind::Try => self.try_catch(),
            Kind::Invalid => {
                self.bump();
                self.lost = true;
                ExprKind::Error
            }
            _ => return self.no_expression(),
        };
        Expr { kind, span: self.since(first.span) }
    }

    /// Whether the next `{` is in a header that cannot go on after its `}`, and so starts the body.
    /// The look is short, so that parsing stays linear.
    fn at_body(&self) -> bool {
        const REACH: usize = 512;
        if !self.context.in_header || self.context.joins_lines {
            return false;
        }
        let mut depth = 0;
        let mut after = self.tokens[self.next..].iter().take(REACH).skip_while(|token| {
            depth += (token.kind == Kind::OpenBrace) as isize;
            depth -= (token.kind == Kind::CloseBrace) as isize;
            depth > 0
        });
        after.nth(1).is_some_and(|token| {
            token.starts_line && token.kind != Kind::OpenBrace
                || matches!(token.kind, Kind::Else | Kind::CloseBrace | Kind::Semicolon)
        })
    }

    /// Reports that an expression should be next.
    pub(super) fn no_expression(&mut self) -> Expr {
        self.out.cut_short |= self.at(Kind::End) && !self.lost;
        // An earlier error has probably taken this bracket's partner.
        let first = self.peek();
        self.lost |= first.starts_entry && first.kind.closes() && !self.out.damaged.is_empty();
        let diagnostic = self.explain_missing_expression();
        self.fail(diagnostic);
        self.missing_expression()
    }

    pub(super) fn missing_expression(&self) -> Expr {
        Expr { kind: ExprKind::Error, span: self.last.at_end() }
    }

    pub(super) fn number(&mut self, dialect: Dialect) -> ExprKind {
        self.literal(|text, span| literal::number(text, span, dialect))
    }

    fn literal(
        &mut self,
        value_of: impl Fn(&str, Span) -> Result<ExprKind, Box<Diagnostic>>,
    ) -> ExprKind {
        let token = self.bump();
        value_of(self.text_of(token), token.span).unwrap_or_else(|diagnostic| {
            self.report(*diagnostic);
            ExprKind::Error
        })
    }

    /// text = '"' { character | escape | "{" expression [ ":" format ] "}" } '"'
    pub(super) fn text_literal(&mut self) -> Expr {
        let token = self.bump();
        let kind = match literal::text(self.text_of(token), token.span) {
            Ok(mut pieces) => match &mut pieces[..] {
                [Piece::Bytes(bytes)] => ExprKind::Text(mem::take(bytes)),
                _ => ExprKind::Interpolated(
                    pieces.into_iter().map(|it| self.text_part(it)).collect(),
                ),
            },
            Err(diagnostic) => {
                self.report(*diagnostic);
                ExprKind::Error
            }
        };
        Expr { kind, span: token.span }
    }

    fn text_part(&mut self, piece: Piece) -> TextPart {
        let (value, format, span) = match piece {
            Piece::Bytes(bytes) => return TextPart::Text(bytes),
            Piece::Hole { value, format, span } => (value, format, span),
        };
        let value = self.hole(value, span);
        let written = &self.text[format.clone()];
        let format = Spec::parse(written).unwrap_or_else(|error| {
            let hint = match written
                .strip_suffix(['f', 'd', 's', '?'])
                .filter(|it| Spec::parse(it).is_ok())
            {
                Some("") => "remove it: a value's type decides how it is written".into(),
                Some(spelling) => format!("write `{spelling}`"),
                None if written == "c" => {
                    "print the text `s[i..i + 1]`, or `push` the byte onto a `string<N>`".into()
                }
                None => error.to_string(),
            };
            let span = Span::new(span.file, format);
            self.report(Diagnostic::error(format!("`{written}` is not a format"), span).hint(hint));
            Spec::default()
        });
        TextPart::Value { value, format, span }
    }

    /// Parses the expression at `range`, inside a text token.
    fn hole(&mut self, range: Range<usize>, braces: Span) -> Expr {
        if self.past_limit {
            return self.missing_expression();
        }
        let lexed = lexer::lex_range(self.text, range, braces.file, Dialect::Puce);
        // The braces count too.
        self.out.token_count += lexed.token_count + 2;
        if self.out.token_count > MAX_TOKENS {
            let title = format!("this file is past the limit of {MAX_TOKENS} tokens");
            self.give_up(title, "the values inside texts count too");
            return self.missing_expression();
        }
        lexed.diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
        let outer_tokens = mem::replace(&mut self.tokens, lexed.tokens);
        let outer_next = mem::take(&mut self.next);
        let outer_last = mem::replace(&mut self.last, Span { end: braces.start + 1, ..braces });
        let (taken, cut_short, entry_start) =
            (self.out.tokens.len(), self.out.cut_short, self.entry_start);
        let damaged = self.out.damaged.len();
        self.tokens[0].starts_line = false;

        if self.at(Kind::End) {
            let hint =
                "put the value inside, as in `\"{x}\"`; write `{{}}` for the braces themselves";
            self.fail(Diagnostic::error("these braces hold no value", braces).hint(hint));
        }
        let value = self.nested(|parser| parser.in_context(Context::BRACKETS, Self::expression));
        if !self.at(Kind::End) {
            self.fail(
                self.expected("`}`").hint("braces in text hold a value; write `{{` for a brace"),
            );
        }

        self.out.tokens.truncate(taken);
        self.out.damaged.truncate(damaged);
        (self.out.cut_short, self.entry_start) = (cut_short, entry_start);
        (self.tokens, self.last) = (outer_tokens, outer_last);
        self.next = if self.past_limit { self.tokens.len() - 1 } else { outer_next };
        value
    }

    fn parenthesised(&mut self) -> ExprKind {
        if let Some(cast) = self.c_cast() {
            return cast;
        }
        self.bracketed(Role::Plain, Kind::CloseParen, |parser, _| {
            let inner = parser.comparison_meant(Self::expression);
            if parser.at(Kind::Comma) {
                let error = Diagnostic::error("there are no tuples", parser.peek().span);
                parser.fail(error.hint("use a struct, or an array: `[1, 2]`"));
                return ExprKind::Error;
            }
            ExprKind::Paren(Box::new(inner))
        })
    }

    /// array = "[" list(expression) "]" | "[" expression ";" expression "]"
    fn array(&mut self) -> ExprKind {
        let opener = self.out.tokens.len();
        self.bracketed(Role::List, Kind::CloseBracket, |parser, open| {
            if parser.at(Kind::CloseBracket) {
                return ExprKind::Array(Vec::new());
            }
            let mut items = vec![parser.expression()];
            if parser.eat(Kind::Semicolon) {
                parser.out.tokens[opener].role = Role::Plain;
                let count = Box::new(parser.expression());
                return ExprKind::Repeat { value: Box::new(items.remove(0)), count };
            }
            if parser.list_goes_on(open) {
                items.extend(parser.list(open, Self::expression));
            }
            ExprKind::Array(items)
        })
    }

    /// struct fields = entries(name [ ":" expression ])
    pub(super) fn struct_literal(&mut self, path: Vec<Name>) -> ExprKind {
        let mut fields = self.entries(self.peek(), Role::List, |parser| {
            let name = parser.used_name("a field's name");
            if parser.continues_with(Kind::Equals) {
                let error =
                    Diagnostic::error("a field takes its value after `:`", parser.peek().span);
                parser.report(error.hint(format!("write `{}: value`", name.text)));
            }
            let value = match parser.eat_on_line(Kind::Colon) || parser.eat_on_line(Kind::Equals) {
                true => parser.expression(),
                false => Expr { span: name.span, kind: ExprKind::Name(name.clone()) },
            };
            FieldValue { name, value }
        });
        fields.retain(|field| !field.name.is_missing());
        ExprKind::Struct { path, fields }
    }

    /// if = "if" header block { "else" "if" header block } [ "else" block ]
    fn if_chain(&mut self) -> ExprKind {
        let mut branches = Vec::new();
        let mut keyword = self.bump();
        loop {
            let condition = self.nested(Self::condition);
            branches.push(Branch { condition, body: self.block(keyword) });
            if self.at_foreign_else_if() {
                keyword = self.bump();
                continue;
            }
            if !self.at(Kind::Else) {
                return ExprKind::If { branches, otherwise: None };
            }
            keyword = self.bump();
            if self.at(Kind::If) {
                keyword = self.bump();
            } else if self.peek().kind.starts_expression() && self.brace_on_line() > Some(0) {
                self.fail(self.expected("`{` or `if`").hint("a condition follows `else if`"));
            } else {
                return ExprKind::If { branches, otherwise: Some(self.block(keyword)) };
            }
        }
    }

    /// try = "try" block "catch" [ name ] block
    fn try_catch(&mut self) -> ExprKind {
        let keyword = self.bump();
        let body = self.block(keyword);
        if self.word() == "except" {
            self.respell(Kind::Catch, "write `catch error { }`");
        }
        if !self.at(Kind::Catch) {
            self.out.cut_short |= self.at(Kind::End) && !self.lost;
            let hint = "write `catch error { }` after it";
            self.fail(Diagnostic::error("this `try` has no `catch`", keyword.span).hint(hint));
            return ExprKind::Block(body);
        }
        let keyword = self.bump();
        let has_parentheses = self.eat(Kind::OpenParen);
        if has_parentheses {
            let error = Diagnostic::error("`catch` takes a name without parentheses", self.last);
            self.fail(error.hint("write `catch error { }`"));
        }
        let error = self.continues_with(Kind::Name).then(|| self.take_name());
        ExprKind::Try(Box::new(Try { body, error, handler: self.block(keyword) }))
    }

    /// match = "match" header entries(arm)
    fn match_expression(&mut self) -> ExprKind {
        let keyword = self.bump();
        let value = Box::new(self.nested(Self::header));
        let errors = self.out.diagnostics.len();
        let mut arms = self.entries(keyword, Role::Arms, Self::arm);
        if self.lost || self.out.diagnostics.len() > errors {
            // What a broken arm would have covered is unknown.
            let body = self.missing_expression();
            let pattern = Pattern { span: body.span, kind: PatternKind::Value(body.clone()) };
            arms.push(Arm { patterns: vec![pattern], body });
        }
        ExprKind::Match { value, arms }
    }

    /// arm = pattern { "|" pattern } "=>" statement
    fn arm(&mut self) -> Arm {
        const BAR: Kind = Kind::Operator(BinaryOp::BitOr);
        if matches!(self.word(), "case" | "default")
            && self.second().is_some_and(|it| it.is_atom() || it == Kind::Colon)
        {
            let error =
                Diagnostic::error(format!("an arm has no `{}`", self.word()), self.peek().span);
            self.fail(error.hint("write `1 => ...`, and `_ => ...` for every other value"));
        }
        let first = self.peek();
        let follows_value =
            self.out.tokens.last().is_some_and(|it| {
                !matches!(it.kind, Kind::Comma | Kind::Semicolon | Kind::OpenBrace)
            });
        self.eat(BAR);
        let mut patterns = vec![self.pattern()];
        while self.eat(BAR) {
            patterns.push(self.pattern());
        }
        if !self.eat_on_line(Kind::FatArrow) {
            let ends = self.statement_ends() || self.at(Kind::Comma);
            if follows_value && (first.kind.could_continue() || first.kind == BAR) && ends {
                let title = format!("this `{}` starts a new arm", first.kind.symbol());
                let hint = "to go on with the arm before, put its whole value in parentheses";
                self.fail(Diagnostic::error(title, first.span).hint(hint));
            }
            let hint = match self.peek().kind {
                Kind::If => "an arm has no guard; put the `if` in its body",
                Kind::Comma => "write `|` between alternatives",
                _ => "an arm is `pattern => result`",
            };
            self.fail(self.expected("`=>`").hint(hint));
            return Arm { patterns, body: self.missing_expression() };
        }
        Arm { patterns, body: self.nested(|parser| parser.arm_body(parser.peek())) }
    }

    fn arm_body(&mut self, first: Token) -> Expr {
        match self.statement(Preamble { first, doc: String::new(), public: false }) {
            Stmt { kind: StmtKind::Expr(value), .. } => value,
            statement => {
                let span = statement.span;
                Expr { kind: ExprKind::Block(Block { statements: vec![statement], span }), span }
            }
        }
    }

    /// pattern = "_" | bound | [ bound ] ( ".." | "..=" ) [ bound ]
    fn pattern(&mut self) -> Pattern {
        let first = self.peek();
        let bound = |parser: &mut Self| {
            let context = Context { in_header: true, ..parser.context };
            parser.in_context(context, |parser| parser.binary(BinaryOp::BitOr.precedence()))
        };
        if self.word() == "_" {
            return Pattern { kind: PatternKind::Wildcard, span: self.bump().span };
        }
        if first.kind == Kind::Else {
            self.report(self.expected("a pattern").hint("write `_` for every other value"));
            return Pattern { kind: PatternKind::Wildcard, span: self.bump().span };
        }
        let start =
            (!matches!(first.kind, Kind::Range | Kind::RangeInclusive)).then(|| bound(self));
        let kind = match (self.range_sign(), start) {
            (None, Some(value)) => PatternKind::Value(value),
            (sign, start) => {
                let inclusive = sign == Some(true);
                let has_end = inclusive || start.is_none() || self.peek().kind.starts_expression();
                PatternKind::Range { start, end: has_end.then(|| bound(self)), inclusive }
            }
        };
        Pattern { kind, span: self.since(first.span) }
    }
}
