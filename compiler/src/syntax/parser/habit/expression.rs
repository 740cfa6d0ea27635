//! Foreign operators and operands.

use super::super::Parser;
use super::declaration::c_type;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::literal;
use crate::syntax::token::Kind;
use crate::syntax::tree::{BinaryOp, Expr, ExprKind, UnaryOp};

impl Parser<'_> {
    /// The operator that the next word is in Python and Lua.
    pub fn operator_word(&self) -> Option<BinaryOp> {
        match self.word() {
            "and" => Some(BinaryOp::And),
            "or" => Some(BinaryOp::Or),
            "xor" => Some(BinaryOp::BitXor),
            "mod" => Some(BinaryOp::Rem),
            "is" => Some(BinaryOp::Eq),
            _ => None,
        }
    }

    /// Takes the operator `op`, reporting it if it is written as a word or starts a line.
    pub fn take_operator(&mut self, op: BinaryOp) -> Span {
        if self.at(Kind::Name) {
            self.report_spelling(op.symbol());
        } else if self.line_ends() {
            self.report(self.cannot_start_line());
        }
        self.bump().span
    }

    fn cannot_start_line(&self) -> Diagnostic {
        let title = format!("a line cannot start with `{}`", self.text_of(self.peek()));
        let hint =
            "to go on with the line above, end it with the operator, or put both in parentheses";
        Diagnostic::error(title, self.peek().span).hint(hint)
    }

    pub(super) fn report_spelling(&mut self, symbol: &str) {
        let title = format!("`{}` is spelt `{symbol}` here", self.word());
        self.report(Diagnostic::error(title, self.peek().span).hint(format!("write `{symbol}`")));
    }

    /// `+` or `-`, if `++` or `--` is next.
    fn doubled_sign(&self) -> Option<&'static str> {
        let kind = self.peek().kind;
        let is_sign = matches!(kind, Kind::Operator(BinaryOp::Add | BinaryOp::Sub));
        (is_sign && self.nth(1).kind == kind && self.touches_second()).then(|| kind.symbol())
    }

    fn refuse_doubled_sign(&mut self, sign: &str, span: Span, operand: Span) -> Expr {
        let hint =
            format!("write `{} {sign}= 1`, as a statement of its own", self.quote(operand, "x"));
        self.fail(
            Diagnostic::error(format!("there is no `{sign}{sign}` operator"), span).hint(hint),
        );
        Expr { kind: ExprKind::Error, span: span.to(operand) }
    }

    /// `not x`, `&x`, `*p`, `+x`, `++i` or `f"..."`, with its operand.
    pub fn foreign_prefix(&mut self) -> Option<Expr> {
        let first = self.peek();
        if let Some(sign) = self.doubled_sign().filter(|_| self.nth(2).kind == Kind::Name) {
            let span = first.span.to(self.nth(1).span);
            if sign == "-" && !first.starts_entry {
                let warning =
                    Diagnostic::warning("`--` negates twice; it does not decrement", span);
                self.report(warning.hint("write `x -= 1` before this, or `-(-x)`"));
                return None;
            }
            self.bump();
            self.bump();
            let operand = self.nested(Self::unary);
            return Some(self.refuse_doubled_sign(sign, span, operand.span));
        }
        match first.kind {
            Kind::Operator(_) if first.starts_entry => return None,
            Kind::Operator(BinaryOp::BitAnd) => {
                let operand = self.nth(1 + usize::from(self.nth(1).kind == Kind::Mut));
                let name = if operand.kind == Kind::Name { self.text_of(operand) } else { "x" };
                self.refuse_reference(&format!(
                    "write `{name}` alone: arrays, lists and structs already pass by reference"
                ));
            }
            Kind::Mut if self.second() == Some(Kind::Name) => {
                let error = Diagnostic::error("an argument takes no `mut`", self.bump().span);
                self.report(error.hint(
                    "only the parameter is marked: `fn sort(mut a: [int])`, then `sort(samples)`",
                ));
            }
            Kind::Name => return self.foreign_prefix_word(),
            _ => return None,
        }
        Some(self.nested(Self::unary))
    }

    fn foreign_prefix_word(&mut self) -> Option<Expr> {
        let (start, second) = (self.peek().span, self.second()?);
        match self.word() {
            "not"
                if second.is_atom()
                    && !matches!(self.text_of(self.nth(1)), "step" | "and" | "or")
                    || second == Kind::OpenParen && !self.touches_second() =>
            {
                self.report_spelling("!");
                self.bump();
                let operand =
                    Box::new(self.nested(|parser| parser.binary(BinaryOp::And.precedence())));
                Some(Expr {
                    kind: ExprKind::Unary { op: UnaryOp::Not, operand },
                    span: self.since(start),
                })
            }
            prefix @ ("f" | "b" | "r")
                if matches!(second, Kind::Text | Kind::Character) && self.touches_second() =>
            {
                let error = Diagnostic::error(format!("text takes no `{prefix}` before it"), start);
                self.report(
                    error.hint("remove it: all text is bytes, and `\"{x}\"` puts a value in it"),
                );
                self.bump();
                Some(self.primary())
            }
            _ => None,
        }
    }

    /// Deals with `i++`, `p->x`, `println!(...)` or `10 ms` after `value`, if one is next.
    pub fn foreign_postfix(&mut self, value: &mut Expr) -> bool {
        let next = self.peek();
        let written = self.quote(value.span, "x");
        if let Some(sign) = self.doubled_sign() {
            // `a--b` subtracts a negative.
            let after = self.nth(2);
            if after.kind.starts_expression() && after.kind != Kind::OpenBrace && !after.starts_line
            {
                return false;
            }
            let span = self.bump().span.to(self.bump().span);
            *value = self.refuse_doubled_sign(sign, span, value.span);
            return true;
        }
        match next.kind {
            Kind::Arrow if self.second() == Some(Kind::Name) && self.touches_second() => {
                let hint = format!("write `{written}.{}`", self.text_of(self.nth(1)));
                self.report(
                    Diagnostic::error("a field follows `.`, not `->`", next.span).hint(hint),
                );
                self.tokens[self.next].kind = Kind::Dot;
            }
            Kind::Bang
                if next.span.start == self.last.end && self.second().is_some_and(Kind::opens) =>
            {
                let hint = match written {
                    "println" | "print" | "format" => "write `print(\"x is {x}\")`",
                    "panic" => "write `fail(\"why\")`",
                    "assert" | "assert_eq" => "write `assert(a == b)`",
                    _ => "call a function without the `!`",
                };
                self.fail(
                    Diagnostic::error("there are no macros", value.span.to(next.span)).hint(hint),
                );
                self.bump();
                value.kind = ExprKind::Error;
            }
            Kind::Name
                if matches!(value.kind, ExprKind::Int(_) | ExprKind::Float(_))
                    && literal::is_unit(self.word()) =>
            {
                let error =
                    Diagnostic::error("a unit touches its number", value.span.to(next.span));
                self.report(error.hint(format!("write `{written}{}`", self.word())));
                self.bump();
                value.kind = ExprKind::Error;
            }
            _ => return false,
        }
        true
    }

    /// `c ? a : b` and `a if c else b`
    pub fn refuse_conditional_operator(&mut self, value: Expr) -> Expr {
        let is_python = self.at(Kind::If)
            && !self.peek().starts_line
            && !self.follows_brace()
            && self.brace_on_line().is_none();
        if !self.continues_with(Kind::Question) && !is_python {
            return value;
        }
        let sign = self.bump().span;
        self.fail(match is_python || self.peek().kind.starts_expression() && !self.line_ends() {
            true => Diagnostic::error("there is no conditional operator", sign)
                .hint("`if` is an expression: `if c { a } else { b }`"),
            false => Diagnostic::error("there is no `?` operator", sign)
                .hint("a fault passes up by itself, until a `try` catches it"),
        });
        Expr { kind: ExprKind::Error, span: self.since(value.span) }
    }

    /// Runs `rule` where an `=` after it can only mean `==`.
    pub fn comparison_meant(&mut self, rule: fn(&mut Self) -> Expr) -> Expr {
        self.subtree(|parser| {
            let mut left = rule(parser);
            while parser.eat_on_line(Kind::Equals) {
                let span = parser.last;
                let error = Diagnostic::error("`=` assigns; it does not compare", span);
                parser.fail(error.hint("write `==`"));
                let right = rule(parser);
                left = parser.join(left, BinaryOp::Eq, span, right);
            }
            left
        })
    }

    /// The `.` of `5.`, which is next.
    pub fn refuse_bare_point(&mut self, value: &Expr) {
        if let ExprKind::Int(whole) = value.kind
            && self.second() != Some(Kind::Name)
        {
            let error = Diagnostic::error(
                "a float has a digit after its point",
                value.span.to(self.peek().span),
            );
            self.fail(error.hint(format!("write `{whole}.0`")));
        }
    }

    /// `(int) x`
    pub fn c_cast(&mut self) -> Option<ExprKind> {
        let operand = self.nth(3);
        let is_cast = self.nth(2).kind == Kind::CloseParen
            && !operand.starts_line
            && (operand.kind.is_atom() && self.text_of(operand) != "step"
                || operand.kind == Kind::OpenParen);
        let ty = c_type(self.text_of(self.nth(1))).filter(|_| is_cast)?;
        let span = self.peek().span.to(self.nth(2).span);
        for _ in 0..3 {
            self.bump();
        }
        let operand = self.nested(Self::unary);
        let hint = format!("write `{} as {ty}`", self.quote(operand.span, "x"));
        self.report(Diagnostic::error("a conversion is written with `as`", span).hint(hint));
        Some(ExprKind::Error)
    }

    /// The `:` of `a[i:j]`, as a range that leaves out its end.
    pub fn python_slice(&mut self) -> Option<bool> {
        self.eat(Kind::Colon).then(|| {
            self.report(
                Diagnostic::error("a part is written with `..`", self.last).hint("write `a[i..j]`"),
            );
            false
        })
    }

    /// Adds a hint to an error at the `=` or `:` of `f(x = 1)`.
    pub fn explain_named_argument(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.peek().kind {
            Kind::Equals | Kind::Colon => {
                diagnostic.hint("arguments have no names, and `==` compares")
            }
            _ => diagnostic,
        }
    }

    /// The error for a token that cannot start an expression.
    pub fn explain_missing_expression(&self) -> Diagnostic {
        let token = self.peek();
        let error = |title: String, hint: &str| Diagnostic::error(title, token.span).hint(hint);
        match token.kind {
            Kind::Dot if self.second() == Some(Kind::Number) => {
                let digits = self.text_of(self.nth(1));
                error("a float starts with a digit".into(), &format!("write `0.{digits}`"))
            }
            Kind::Dot if self.text_of(self.nth(1)).starts_with(char::is_uppercase) => {
                let hint =
                    format!("put the enum's name first: `Name.{}`", self.text_of(self.nth(1)));
                error("a variant is written with its enum".into(), &hint)
            }
            Kind::Operator(_) | Kind::As | Kind::Dot if token.starts_entry && token.starts_line => {
                self.cannot_start_line()
            }
            Kind::Else => error(
                "this `else` follows no `if`".into(),
                "it comes straight after the `}` of an `if`",
            ),
            Kind::Catch => {
                error("this `catch` follows no `try`".into(), "write `try { } catch error { }`")
            }
            Kind::Operator(BinaryOp::BitOr | BinaryOp::Or) | Kind::Fn
                if !token.starts_line
                    && matches!(
                        self.out.tokens.last().map(|it| it.kind),
                        Some(Kind::Equals | Kind::OpenParen | Kind::Comma)
                    ) =>
            {
                error(
                    "there are no closures".into(),
                    "declare a function with `fn`, and use its name as a value",
                )
            }
            _ if token.starts_entry => self.expected("a statement"),
            _ if token.starts_line && token.kind != Kind::End => Diagnostic::error(
                "expected an expression, found the end of the line",
                self.last.at_end(),
            ),
            _ => self.expected("an expression"),
        }
    }
}
