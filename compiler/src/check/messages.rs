//! The messages of faults, and the room that a caught one needs as text.
//!
//! Any `catch` may see any message, so that room is known only once all of a script is checked. A
//! script that turns out to need more than was assumed is checked again.

use puce_vm::FaultKind;

use super::expr::{Operand, Want};
use super::functions::Origin;
use super::text::unbounded;
use super::{Checker, MAX_MESSAGE_TEXT, literal, node, unknown};
use crate::source::Span;
use crate::syntax::tree;
use crate::typed::{Builtin, Expr, ExprKind, Piece, Type, Value};

pub(super) struct Messages {
    /// The bytes that a caught error gets in a buffer. A message is cut there, so it always fits.
    pub room: u32,
    /// The longest message that has no caught error in it.
    longest: u32,
    /// What all the other messages add to the errors in them.
    added: u32,
}

impl Messages {
    /// The room that most scripts need no more than.
    pub const USUAL_ROOM: u32 = 256;

    pub fn new(room: u32) -> Messages {
        let standard = FaultKind::ALL.iter().map(|kind| kind.message().len() as u32).max();
        Messages { room, longest: standard.unwrap_or(0), added: 0 }
    }

    /// The room that keeps a message whole, even if it goes once through each `fail` that adds to it.
    pub fn needed_room(&self) -> u32 {
        self.longest.saturating_add(self.added)
    }
}

/// The most bytes that a fault keeps of `message`.
fn bound(message: &Expr) -> u32 {
    match (&message.ty, &message.kind) {
        (Type::Buffer(bytes) | Type::Array(_, bytes) | Type::List(_, bytes), _) => *bytes,
        (_, ExprKind::Literal(Value::Text(text))) => text.len() as u32,
        (_, ExprKind::Slice(whole, ..)) => bound(whole),
        _ => MAX_MESSAGE_TEXT,
    }
}

fn quotes_an_error(message: &Expr) -> bool {
    let ExprKind::Format(pieces) = &message.kind else { return false };
    pieces.iter().any(|piece| matches!(piece, Piece::Value(value, _) if value.ty == Type::Fault))
}

impl<'a> Checker<'a> {
    /// Raises a fault with a written message, or passes on a caught one.
    pub(super) fn raise(
        &mut self,
        kind: FaultKind,
        message: Option<&'a tree::Expr>,
        span: Span,
    ) -> Expr {
        let fail = |arguments| node(ExprKind::Builtin(Builtin::Fail, arguments), Type::Never, span);
        let kind = self.error_kind(kind, span);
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
        let (bytes, Messages { room, longest, added }) = (bound(&message), &mut self.messages);
        match quotes_an_error(&message) {
            true => *added = added.saturating_add(bytes.saturating_sub(*room)),
            false => *longest = bytes.max(*longest),
        }
        let room = *room;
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
        let local = self.new_local("", ty.clone(), Origin::Let, span);
        let read = || node(ExprKind::Local(local), ty.clone(), span);
        let length = node(ExprKind::Builtin(Builtin::Length, vec![read()]), Type::INT, span);
        let most = literal(Value::Int(most.into()), Type::INT, span);
        let end = node(ExprKind::Builtin(Builtin::Min, vec![length, most]), Type::INT, span);
        let cut = ExprKind::Slice(Box::new(read()), None, Some(Box::new(end)));
        (node(ExprKind::Let(local, Box::new(text)), Type::Unit, span), node(cut, Type::Text, span))
    }
}
