//! Types.

use super::{Context, Parser};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::token::{Kind, Role, Token};
use crate::syntax::tree::{BinaryOp, Expr, ParameterType, Type, TypeKind};

impl Parser<'_> {
    /// type = path | "string" "<" size ">" | "list" "<" type "," size ">"
    ///      | "[" type [ ";" size ] "]" | "fn" "(" list([ "mut" ] type) ")" [ "->" type ]
    pub(super) fn ty(&mut self) -> Type {
        self.refuse_reference(
            "write the type alone: arrays, lists and structs already pass by reference",
        );
        let start = self.peek();
        let has_angle = self.second() == Some(Kind::Operator(BinaryOp::Lt));
        let kind = match start.kind {
            Kind::OpenBracket => self.bracketed(Role::Plain, Kind::CloseBracket, |parser, _| {
                let item = Box::new(parser.ty());
                if parser.eat(Kind::Semicolon) {
                    return TypeKind::Array(item, Box::new(parser.expression()));
                }
                if parser.at(Kind::CloseBracket) {
                    return TypeKind::View(item);
                }
                parser.fail(parser.expected("`;` or `]`").hint("an array's type is `[T; N]`"));
                TypeKind::Error
            }),
            Kind::Fn if self.second() == Some(Kind::OpenParen) => self.nested(Self::function_type),
            Kind::Name if has_angle && matches!(self.word(), "string" | "list") => {
                self.nested(Self::sized_type)
            }
            Kind::Name if !self.starts_next_entry() => {
                let joined = Context { joins_lines: true, ..self.context };
                let mut path = vec![self.in_context(joined, |parser| parser.used_name("a type"))];
                if self.eat_on_line(Kind::Dot) {
                    path.extend(self.path("a type"));
                }
                TypeKind::Named(path)
            }
            Kind::OpenParen => {
                let hint = "use a struct for several values, and no `->` for none";
                self.fail(Diagnostic::error("there are no tuples", start.span).hint(hint));
                self.bracketed(Role::Plain, Kind::CloseParen, |parser, open| {
                    parser.list(open, Self::ty)
                });
                TypeKind::Error
            }
            _ => {
                self.fail(self.expected("a type"));
                TypeKind::Error
            }
        };
        Type { kind, span: self.since(start.span) }
    }

    /// Whether the next name starts a line with a call, a field or an item, as no type does.
    fn starts_next_entry(&self) -> bool {
        let is_member = self.second() == Some(Kind::Dot);
        let after = self.nth(if is_member { 3 } else { 1 });
        let goes_on = matches!(
            after.kind,
            Kind::OpenParen | Kind::OpenBracket | Kind::Colon | Kind::Compound(_)
        );
        self.line_ends() && goes_on && !after.starts_line
    }

    /// The type of a declaration, where nothing that follows can be an operator.
    pub(super) fn declared_type(&mut self) -> Type {
        let ty = self.ty();
        let hint = match self.peek().kind {
            _ if self.line_ends() => return ty,
            Kind::Semicolon if self.nth(2).kind == Kind::CloseBracket => {
                let error =
                    Diagnostic::error("this type lacks its `[`", ty.span.to(self.nth(2).span));
                self.fail(error.hint("an array's type is `[T; N]`"));
                self.bump();
                return Type { kind: TypeKind::Error, ..ty };
            }
            Kind::OpenBracket | Kind::CloseBracket => {
                "an array's type is `[T; N]`, and a view's is `[T]`"
            }
            Kind::Operator(BinaryOp::Lt) => "only `list<T, N>` and `string<N>` take `<`",
            _ => return ty,
        };
        let error = Diagnostic::error("this is not a type", ty.span.to(self.peek().span));
        self.fail(error.hint(hint));
        Type { kind: TypeKind::Error, ..ty }
    }

    pub(super) fn missing_type(&self) -> Type {
        Type { kind: TypeKind::Error, span: self.last.at_end() }
    }

    fn function_type(&mut self) -> TypeKind {
        self.bump();
        let parameters = self.bracketed(Role::Suffix, Kind::CloseParen, |parser, open| {
            parser.list(open, |parser| ParameterType {
                mutable: parser.eat(Kind::Mut),
                ty: parser.ty(),
            })
        });
        TypeKind::Function(parameters, self.eat_on_line(Kind::Arrow).then(|| Box::new(self.ty())))
    }

    fn sized_type(&mut self) -> TypeKind {
        let is_list = self.word() == "list";
        self.bump();
        self.bump_as(Role::Angle);
        let kind = if !is_list {
            TypeKind::OwnedText(self.size())
        } else {
            let item = Box::new(self.ty());
            if self.eat(Kind::Comma) {
                TypeKind::List(item, self.size())
            } else {
                let hint = "a list has a capacity, since there is no heap: `list<int, 8>`";
                self.fail(self.expected("`,` and a capacity").hint(hint));
                TypeKind::Error
            }
        };
        self.close_angle();
        kind
    }

    fn size(&mut self) -> Box<Expr> {
        Box::new(self.in_context(Context { in_angles: true, ..self.context }, Self::expression))
    }

    /// Takes a `>`, which may be the first half of `>=`, `>>` or `>>=`.
    fn close_angle(&mut self) {
        const CLOSE: Kind = Kind::Operator(BinaryOp::Gt);
        if self.at(Kind::Comma) && self.nth(1).kind == CLOSE {
            self.bump();
        }
        let token = self.peek();
        let rest = match token.kind {
            CLOSE => {
                self.bump_as(Role::Angle);
                return;
            }
            _ if !self.text_of(token).starts_with('>') => return self.fail(self.expected("`>`")),
            Kind::Operator(BinaryOp::Ge) => Kind::Equals,
            Kind::Operator(_) => CLOSE,
            _ => Kind::Operator(BinaryOp::Ge),
        };
        let middle = token.span.start + 1;
        self.last = Span { end: middle, ..token.span };
        self.out.tokens.push(Token { kind: CLOSE, span: self.last, role: Role::Angle, ..token });
        let span = Span { start: middle, ..token.span };
        self.tokens[self.next] = Token { kind: rest, span, starts_line: false, ..token };
    }
}
