//! Operators, by precedence climbing.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::token::{Kind, Role};
use crate::syntax::tree::{BinaryOp, Expr, ExprKind, Name, UnaryOp};

impl Parser<'_> {
    /// expression = cast { operator cast }
    pub(super) fn expression(&mut self) -> Expr {
        let value = self.binary(0);
        self.refuse_conditional_operator(value)
    }

    /// An expression of the operators that bind tighter than `looser`.
    pub(super) fn binary(&mut self, looser: u8) -> Expr {
        self.subtree(|parser| {
            let mut left = parser.cast();
            let mut last_comparison = None;
            while let Some(op) = parser.operator().filter(|op| op.precedence() > looser) {
                let op_span = parser.take_operator(op);
                if op.is_comparison()
                    && let Some(earlier) = last_comparison
                {
                    let error = Diagnostic::error("comparisons do not chain", op_span);
                    let hint = "write `a < b && b < c`";
                    parser.fail(error.related(earlier, "the first comparison").hint(hint));
                }
                last_comparison = op.is_comparison().then_some(op_span);
                let right = parser.binary(op.precedence());
                left = parser.join(left, op, op_span, right);
            }
            left
        })
    }

    pub(super) fn join(&mut self, left: Expr, op: BinaryOp, op_span: Span, right: Expr) -> Expr {
        let start = left.span;
        self.node(
            start,
            ExprKind::Binary { op, op_span, left: Box::new(left), right: Box::new(right) },
        )
    }

    /// A node above those made so far, from `start` to the last token.
    pub(super) fn node(&mut self, start: Span, kind: ExprKind) -> Expr {
        self.grow();
        Expr { kind, span: self.since(start) }
    }

    /// The binary operator that the expression goes on with.
    fn operator(&self) -> Option<BinaryOp> {
        match self.peek().kind {
            // No header ends before an operator, so `take_operator` says what is wrong.
            Kind::Operator(op) if self.line_ends() => {
                (self.context.in_header && op != BinaryOp::Sub).then_some(op)
            }
            _ if self.line_ends() => None,
            Kind::Operator(BinaryOp::Gt | BinaryOp::Ge | BinaryOp::Shr)
                if self.context.in_angles =>
            {
                None
            }
            Kind::Operator(op) => Some(op),
            Kind::Name => self.operator_word(),
            _ => None,
        }
    }

    /// cast = unary { "as" type }
    fn cast(&mut self) -> Expr {
        let mut value = self.unary();
        while self.eat_on_line(Kind::As) {
            let (start, ty) = (value.span, Box::new(self.ty()));
            value = self.node(start, ExprKind::Cast { value: Box::new(value), ty });
        }
        value
    }

    /// unary = ( "-" | "!" | "~" ) unary | postfix
    pub(super) fn unary(&mut self) -> Expr {
        if let Some(operand) = self.foreign_prefix() {
            return operand;
        }
        let op = match self.peek().kind {
            Kind::Operator(BinaryOp::Sub) => UnaryOp::Neg,
            Kind::Bang => UnaryOp::Not,
            Kind::Tilde => UnaryOp::BitNot,
            _ => return self.postfix(),
        };
        let start = self.bump_as(Role::Prefix).span;
        let operand = Box::new(self.nested(Self::unary));
        Expr { kind: ExprKind::Unary { op, operand }, span: self.since(start) }
    }

    /// postfix = primary { "(" list(expression) ")" | "[" index "]" | "." name | struct fields }
    fn postfix(&mut self) -> Expr {
        let mut value = self.primary();
        while !self.line_ends() {
            let start = value.span;
            let kind = match self.peek().kind {
                Kind::OpenParen => {
                    ExprKind::Call { callee: Box::new(value), arguments: self.arguments() }
                }
                Kind::OpenBracket => self.index(Box::new(value)),
                Kind::Dot => {
                    self.refuse_bare_point(&value);
                    self.bump();
                    ExprKind::Member {
                        target: Box::new(value),
                        name: self.used_name("a name after `.`"),
                    }
                }
                Kind::OpenBrace => match self.struct_path(&value) {
                    Some(path) => self.struct_literal(path),
                    None => break,
                },
                _ if self.foreign_postfix(&mut value) => continue,
                _ => break,
            };
            value = self.node(start, kind);
        }
        value
    }

    pub(super) fn arguments(&mut self) -> Vec<Expr> {
        self.bracketed(Role::Suffix, Kind::CloseParen, |parser, open| {
            parser.list(open, Self::expression)
        })
    }

    /// index = expression | [ expression ] ( ".." | "..=" ) [ expression ]
    fn index(&mut self, target: Box<Expr>) -> ExprKind {
        self.bracketed(Role::Suffix, Kind::CloseBracket, |parser, _| {
            let has_start =
                !matches!(parser.peek().kind, Kind::Range | Kind::RangeInclusive | Kind::Colon);
            let start = has_start.then(|| Box::new(parser.expression()));
            match (parser.range_sign().or_else(|| parser.python_slice()), start) {
                (None, Some(index)) => ExprKind::Index { target, index },
                (sign, start) => {
                    let inclusive = sign == Some(true);
                    let has_end = inclusive || !parser.at(Kind::CloseBracket);
                    let end = has_end.then(|| Box::new(parser.expression()));
                    ExprKind::Slice { target, start, end, inclusive }
                }
            }
        })
    }

    /// The names of `value`, if the `{` after it starts a struct literal.
    fn struct_path(&mut self, value: &Expr) -> Option<Vec<Name>> {
        let path = match &value.kind {
            ExprKind::Name(name) => vec![name.clone()],
            ExprKind::Member { target, name } => match &target.kind {
                ExprKind::Name(module) => vec![module.clone(), name.clone()],
                _ => return None,
            },
            _ => return None,
        };
        let is_type = path.last().is_some_and(|name| name.text.starts_with(char::is_uppercase));
        let (first, after) = (self.nth(1).kind, self.nth(2));
        if self.context.in_header {
            let has_field = first == Kind::Name && after.kind == Kind::Colon;
            if !(has_field && is_type && self.second().is_some()) {
                return None;
            }
            let title = "a struct literal before a block needs parentheses";
            let hint = format!("write `({} {{ ... }})`", &self.text[value.span.range()]);
            self.report(Diagnostic::error(title, value.span).hint(hint));
        } else {
            // In `if (a > b { f() }` a `)` is missing, and `b` is no struct.
            let ends_name = after.starts_line
                || matches!(
                    after.kind,
                    Kind::Colon | Kind::Comma | Kind::Semicolon | Kind::CloseBrace
                );
            let has_fields = first == Kind::CloseBrace || first == Kind::Name && ends_name;
            let has_code = first.is_keyword()
                || matches!(after.kind, Kind::OpenParen | Kind::OpenBracket | Kind::Dot);
            if self.lost || !has_fields && (!is_type || has_code) {
                return None;
            }
        }
        Some(path)
    }
}
