//! Raising a fault with a message.

use puce_vm::FaultKind;

use super::checker::BodyChecker;
use super::frame::LocalKind;
use crate::check::limits::MAX_MESSAGE_TEXT;
use crate::check::nodes::{literal, node, unknown};
use crate::check::values::{Operand, Want, unbounded};
use crate::source::Span;
use crate::syntax::tree;
use crate::typed::{Builtin, Expr, ExprKind, Piece, Type, Value};

impl<'a> BodyChecker<'_, 'a> {
    /// Raises a fault with a written message, or passes on a caught one.
    pub(super) fn raise(
        &mut self,
        kind: FaultKind,
        message: Option<&'a tree::Expr>,
        span: Span,
    ) -> Expr {
        let fail = |arguments| node(ExprKind::Builtin(Builtin::Fail, arguments), Type::Never, span);
        let kind = self.db.prelude.error_kind(kind, span);
        let Some(written) = message else { return fail(vec![kind]) };
        let message = match &written.kind {
            tree::ExprKind::Interpolated(_) => {
                let pieces = self.pieces(written, None);
                self.message_buffer(pieces, written.span)
            }
            _ => match self.valued(written, Want::Any) {
                Operand::Typed(caught) if caught.ty == Type::Fault => {
                    return node(
                        ExprKind::Builtin(Builtin::Rethrow, vec![caught]),
                        Type::Never,
                        span,
                    );
                }
                message => self.deliver(message, Want::Any),
            },
        };
        let messages = self.db.room.messages();
        let (bytes, room) = (messages.add(&message), messages.room());
        if bytes <= room || message.ty.item() != Some(&Type::U8) {
            return fail(vec![kind, self.coerce(message.into(), &Type::Text)]);
        }
        let (keep, cut) = self.cut_short(message, room);
        node(ExprKind::Block(vec![keep, fail(vec![kind, cut])]), Type::Never, span)
    }

    /// A `string<N>` with room for a fault's message, in which text of any length is cut short.
    fn message_buffer(&mut self, mut pieces: Vec<Piece>, span: Span) -> Expr {
        let mut capacity: u32 = 0;
        for piece in &mut pieces {
            let room = self.total_room(std::slice::from_ref(piece)).ok();
            capacity = capacity.saturating_add(match (room, piece) {
                (Some(room), _) => room,
                (None, Piece::Value(value, spec)) if value.ty == Type::Text => {
                    let (at, text) = (value.span, std::mem::replace(value, unknown(span)));
                    let (keep, cut) = self.cut_short(text, MAX_MESSAGE_TEXT);
                    *value = node(ExprKind::Block(vec![keep, cut]), Type::Text, at);
                    MAX_MESSAGE_TEXT + u32::from(spec.width)
                }
                (None, Piece::Value(value, _)) => return self.refuse(unbounded(span, value)),
                (None, Piece::Text(_)) => 0,
            });
        }
        self.format(pieces, capacity, span)
    }

    /// `let kept = text`, and `kept[..min(kept.len(), most)]`.
    fn cut_short(&mut self, text: Expr, most: u32) -> (Expr, Expr) {
        let (ty, span) = (text.ty.clone(), text.span);
        let local = self.frame.new_local("", ty.clone(), LocalKind::Let, span);
        let read = || node(ExprKind::Local(local), ty.clone(), span);
        let length = node(ExprKind::Builtin(Builtin::Length, vec![read()]), Type::INT, span);
        let most = literal(Value::Int(most.into()), Type::INT, span);
        let end = node(ExprKind::Builtin(Builtin::Min, vec![length, most]), Type::INT, span);
        let cut = ExprKind::Slice(Box::new(read()), None, Some(Box::new(end)));
        (node(ExprKind::Let(local, Box::new(text)), Type::Unit, span), node(cut, Type::Text, span))
    }
}
