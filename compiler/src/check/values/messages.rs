//! The room that a caught error needs as text.
//!
//! Any `catch` may see any message, so that room is known only once all of a script is checked. A
//! script that turns out to need more than was assumed is checked again.

use puce_vm::FaultKind;

use crate::check::limits::MAX_MESSAGE_TEXT;
use crate::typed::{Expr, ExprKind, Piece, Type, Value};

/// The room that caught errors get, and what the messages so far would need.
pub struct MessageRoom {
    /// The bytes that a caught error gets in a buffer. A message is cut there, so it always fits.
    room: u32,
    /// The longest message that has no caught error in it.
    longest: u32,
    /// What all the other messages add to the errors in them.
    added: u32,
}

impl MessageRoom {
    /// The room that most scripts need no more than.
    pub const USUAL: u32 = 256;

    pub fn new(room: u32) -> MessageRoom {
        let standard = FaultKind::ALL.iter().map(|kind| kind.message().len() as u32).max();
        MessageRoom { room, longest: standard.unwrap_or(0), added: 0 }
    }

    pub fn room(&self) -> u32 {
        self.room
    }

    /// Counts a fault's message, and gives the most bytes that it can have.
    pub fn add(&mut self, message: &Expr) -> u32 {
        let bytes = bound(message);
        match quotes_an_error(message) {
            true => self.added = self.added.saturating_add(bytes.saturating_sub(self.room)),
            false => self.longest = bytes.max(self.longest),
        }
        bytes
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
