//! Interpolated literals, and the pieces that they are made of.

use puce_vm::print::{Kind, Spec, Style};

use super::calls::CallSite;
use super::checker::BodyChecker;
use crate::check::collect::provide_for_lowering;
use crate::check::nodes::{extend_pieces, node, unknown, whole_view};
use crate::check::values::{Variables, Want, fold, unbounded};
use crate::check::wording::counted;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree::{self, TextPart};
use crate::typed::{Expr, ExprKind, Piece, Type, Value};

impl<'a> BodyChecker<'_, 'a> {
    /// What is written for `expr`, which is streamed if it is an interpolated literal. Any other
    /// value must be of type `only`, if that is given.
    pub(super) fn pieces(&mut self, expr: &'a tree::Expr, only: Option<&Type>) -> Vec<Piece> {
        if let tree::ExprKind::Interpolated(parts) = &expr.kind {
            return self.parts(parts);
        }
        let value = match only {
            Some(ty) => self.expect(expr, ty),
            None => self.value(expr),
        };
        vec![self.piece(value, Spec::default(), expr.span)]
    }

    fn parts(&mut self, parts: &'a [TextPart]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for part in parts {
            let piece = match part {
                TextPart::Text(text) => Piece::Text(text.clone()),
                TextPart::Value { value, format, span } => {
                    let value = self.value(value);
                    self.piece(value, *format, *span)
                }
            };
            extend_pieces(&mut pieces, [piece]);
        }
        pieces
    }

    pub(super) fn piece(&mut self, value: Expr, spec: Spec, span: Span) -> Piece {
        let is_plain = spec == Spec::default();
        let kind = match &value.ty {
            Type::Int(_) => Some(Kind::Int),
            Type::Float => Some(Kind::Float),
            Type::Duration => Some(Kind::Duration),
            Type::Bool | Type::Enum(_) | Type::Fault | Type::Text | Type::Buffer(_) => {
                Some(Kind::Text)
            }
            _ => None,
        };
        let ty = &value.ty;
        match kind.map(|kind| spec.check(kind)) {
            Some(Err(why)) => self.report(
                Diagnostic::error(format!("this format does not suit `{ty}`"), span)
                    .hint(why.to_string()),
            ),
            None if ty.holds_function() => {
                let error = Diagnostic::error(format!("`{ty}` cannot be printed"), value.span);
                self.report(match ty {
                    Type::Function(_) => error.hint(format!(
                        "to call it, write `{}(…)`",
                        self.files().quote(value.span, "f")
                    )),
                    _ => error.hint("it holds a function value"),
                });
            }
            None if !is_plain && *ty != Type::Unknown => {
                let error = Diagnostic::error(format!("this format does not suit `{ty}`"), span);
                self.report(error.hint("only a single value takes a format; loop over the items"));
            }
            _ => {}
        }
        match (fold::value(&value), value.ty.view()) {
            (Some(Value::Text(text)), _) if is_plain => Piece::Text(text.to_vec()),
            (_, Some(view)) => Piece::Value(whole_view(value, view), spec),
            _ => Piece::Value(value, spec),
        }
    }

    /// A piece for `print` in which all text, however deep, is spelt as in a literal.
    pub(super) fn escaped_piece(&mut self, value: Expr, span: Span) -> Piece {
        match self.piece(value, Spec::default(), span) {
            Piece::Value(value, spec) if value.ty.contains(&Type::is_text) => {
                Piece::Value(value, Spec { style: Style::Escaped, ..spec })
            }
            piece => piece,
        }
    }

    /// Notes that the variable declared at `name` only ever holds text from `source`.
    pub(super) fn bound_text(&mut self, name: Span, source: &Expr) {
        let variables =
            Variables { locals: self.frame.locals(), globals: &self.db.program.globals };
        self.db.room.bound_text(name, source, variables);
    }

    /// The most bytes that the pieces can take, or the value that has no bound.
    pub(super) fn total_room<'p>(&self, pieces: &'p [Piece]) -> Result<u32, &'p Expr> {
        let variables =
            Variables { locals: self.frame.locals(), globals: &self.db.program.globals };
        self.db.room.total_room(pieces, variables)
    }

    /// A `string<N>` of these pieces.
    pub(super) fn format(&mut self, pieces: Vec<Piece>, capacity: u32, span: Span) -> Expr {
        let plain: usize = pieces
            .iter()
            .map(|piece| if let Piece::Text(text) = piece { text.len() } else { 0 })
            .sum();
        if plain > capacity as usize {
            let error =
                Diagnostic::error(format!("this text does not fit in `string<{capacity}>`"), span);
            return self
                .refuse(error.label(format!("it needs at least {}", counted(plain, "byte"))));
        }
        provide_for_lowering(self.db, "format", None);
        match self.db.extents.within_limits(Type::Buffer(capacity), span, &mut self.db.reporter) {
            Type::Unknown => unknown(span),
            ty => node(ExprKind::Format(pieces), ty, span),
        }
    }

    /// A copy of text or bytes in a `string<capacity>`.
    pub(super) fn owned_text(&mut self, text: Expr, capacity: u32) -> Expr {
        let span = text.span;
        let mut pieces = Vec::new();
        extend_pieces(
            &mut pieces,
            [self.piece(whole_view(text, Type::Text), Spec::default(), span)],
        );
        self.format(pieces, capacity, span)
    }

    pub(super) fn interpolated(
        &mut self,
        parts: &'a [TextPart],
        want: Want<'_>,
        span: Span,
    ) -> Expr {
        let pieces = self.parts(parts);
        let capacity = match (want, pieces.as_slice(), self.total_room(&pieces)) {
            (Want::Exactly(Type::Unknown), ..) => return unknown(span),
            (Want::Exactly(Type::Buffer(capacity)), ..) => *capacity,
            (Want::Echo, ..) => return node(ExprKind::Print(pieces), Type::Unit, span),
            (_, _, Ok(capacity)) => capacity,
            (_, _, Err(value)) => return self.refuse(unbounded(span, value)),
        };
        self.format(pieces, capacity, span)
    }

    pub(super) fn append(&mut self, buffer: Expr, site: CallSite<'a>) -> Expr {
        self.require_mutable(&buffer, "this method changes it");
        if !self.has_arguments(site, 1, 1) {
            return unknown(site.span);
        }
        let pieces = self.pieces(&site.arguments[0], Some(&Type::Text));
        provide_for_lowering(self.db, "format", None);
        node(ExprKind::Append(Box::new(buffer), pieces), Type::Unit, site.span)
    }
}
