//! Finds variables, fields and items.

use puce_compiler::typed::{Expr, ExprKind, Type};

use super::evaluate::index_below;
use super::memory::{Value, item_of, offset_of, slots};
use super::{Flow, Walker};

/// A place, and the way to it.
pub(super) struct Found<'e> {
    pub address: usize,
    /// The address of a variable, a temporary or an item of a view.
    base: usize,
    turns: Vec<Turn<'e>>,
}

/// A step into a value of some type.
#[derive(Clone, Copy)]
enum Turn<'e> {
    Field(&'e Type, usize),
    Item(&'e Type, Value),
}

impl Walker<'_> {
    pub fn find<'e>(&mut self, place: &'e Expr) -> Flow<Found<'e>> {
        let address = match &place.kind {
            ExprKind::Local(local) => self.frame[local.0],
            ExprKind::Global(global) => self.world.globals[global.0],
            ExprKind::Constant(constant) => self.world.constants[constant.0],
            ExprKind::Literal(value) => self.world.memory.constant(&place.ty, value),
            ExprKind::Snapshot(place) | ExprKind::Recheck(place) => return self.find(place),
            ExprKind::Index(view, index) if view.ty.is_view() => {
                let (items, index) = (self.evaluate(view)?, self.evaluate(index)?);
                self.step(items, Turn::Item(&view.ty, index))?
            }
            ExprKind::Index(whole, index) => {
                let (found, index) = (self.find(whole)?, self.evaluate(index)?);
                return self.turn(found, Turn::Item(&whole.ty, index));
            }
            ExprKind::Field(whole, nth) => {
                let found = self.find(whole)?;
                return self.turn(found, Turn::Field(&whole.ty, *nth));
            }
            _ => self.evaluate(place)?.address(),
        };
        Ok(Found { address, base: address, turns: Vec::new() })
    }

    /// Where the same way leads now, since the lists on it may have changed.
    pub fn find_again(&self, found: &Found) -> Flow<usize> {
        found.turns.iter().try_fold(found.base, |at, turn| self.step(Value::Reference(at), *turn))
    }

    fn turn<'e>(&self, mut found: Found<'e>, turn: Turn<'e>) -> Flow<Found<'e>> {
        found.address = self.step(Value::Reference(found.address), turn)?;
        found.turns.push(turn);
        Ok(found)
    }

    fn step(&self, whole: Value, turn: Turn) -> Flow<usize> {
        Ok(match turn {
            Turn::Field(ty, nth) => whole.address() + offset_of(ty, nth),
            Turn::Item(ty, index) => {
                let view = self.world.memory.view(ty, whole);
                view.start + index_below(index, view.length)? * slots(item_of(ty))
            }
        })
    }
}
