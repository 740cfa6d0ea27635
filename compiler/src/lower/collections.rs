//! Arrays, lists, text and the views of them.

use super::body::{Body, Flow};
use super::types::item_of;
use crate::ir::{Args, Binary, Condition, FaultKind, Op, Service, Value};
use crate::typed::{Builtin, CELL_BYTES, Expr, ExprKind, Type};

const ONE: Value = Value::Number(1);

impl Body<'_, '_> {
    /// The size of `count` items, which are known to exist.
    pub fn bytes_in(&mut self, count: Value, item: &Type) -> Value {
        match (count, item.size()) {
            (_, 1) => count,
            (Value::Number(count), size) => Value::Number(count * size),
            (_, size) => self.code.binary(Binary::WrapMul, count, Value::Number(size)),
        }
    }

    pub fn slice(&mut self, whole: &Expr, start: Option<&Expr>, end: Option<&Expr>) -> Flow<Args> {
        let (cells, ty) = match (&whole.kind, &whole.ty) {
            // Text that is only ever viewed needs no length in memory and no zeroed room.
            (ExprKind::Format(pieces), &Type::Buffer(capacity)) => {
                let text = self.buffer(capacity);
                let length = self.at(whole.span, |body| body.format(text, capacity, pieces))?;
                ([text, length][..].into(), &Type::Text)
            }
            _ => (self.value(whole)?, &whole.ty),
        };
        let start = start.map(|start| self.cell(start)).transpose()?;
        let end = end.map(|end| self.cell(end)).transpose()?;
        let [mut items, mut length] = self.view(ty, &cells);
        if let Some(end) = end {
            self.require_at_most(end, length);
            length = end;
        }
        if let Some(start) = start.filter(|start| *start != Value::ZERO) {
            self.require_at_most(start, length);
            items = self.code.element(items, start, item_of(ty).size());
            length = self.code.binary(Binary::Sub, length, start);
        }
        Ok([items, length][..].into())
    }

    /// A view of a copy of the items of `view`, which is the part of a `whole` within `bounds`.
    pub fn snapshot_items(
        &mut self,
        whole: &Type,
        bounds: [Option<&Expr>; 2],
        view: &[Value],
    ) -> Args {
        let capacity = whole.capacity().expect("only the items of an aggregate are copied");
        let [start, end] = bounds.map(|bound| u32::try_from(bound?.integer()?).ok());
        let most = end.unwrap_or(capacity).min(capacity).saturating_sub(start.unwrap_or(0));
        let items = self.buffer(most * item_of(whole).size());
        let bytes = self.bytes_in(view[1], item_of(whole));
        self.copy(items, view[0], bytes);
        [items, view[1]][..].into()
    }

    /// Faults unless `index` is in `0..=length`.
    fn require_at_most(&mut self, index: Value, length: Value) {
        let limit = self.code.emit(Op::Proven(Binary::Add), &[length, ONE], 1)[0];
        self.code.binary(Binary::Bound, index, limit);
    }

    /// Gives every item of a view one value.
    pub fn fill_items(&mut self, view: &[Value], item: &Type, cells: &[Value]) {
        let is_one_pattern = !item.is_aggregate() && cells.iter().all(|cell| *cell == cells[0]);
        if !is_one_pattern {
            return self.for_each_index(view[1], |body, index| {
                let to = body.code.element(view[0], index, item.size());
                body.write(to, item, cells);
            });
        }
        let mask = u32::MAX >> (32 - 8 * item.size().min(CELL_BYTES));
        let pattern = match cells[0] {
            whole if mask == u32::MAX => whole,
            Value::Number(bits) => Value::Number((bits & mask) * (u32::MAX / mask)),
            narrow => {
                let bits = self.code.binary(Binary::And, narrow, Value::Number(mask));
                self.code.binary(Binary::WrapMul, bits, Value::Number(u32::MAX / mask))
            }
        };
        let bytes = self.bytes_in(view[1], item);
        self.code.service(Service::Fill, &[view[0], pattern, bytes]);
    }

    /// A built-in method. `cells` holds the receiver, of type `ty`, and then the arguments.
    pub fn sequence_method(&mut self, method: Builtin, ty: &Type, cells: &[Value]) -> Args {
        let item = item_of(ty);
        let (receiver, args) = cells.split_at(ty.cells());
        let view @ [items, length] = self.view(ty, receiver);
        match method {
            Builtin::Length => return [length][..].into(),
            Builtin::Fill => self.fill_items(&view, item, args),
            Builtin::CopyFrom => {
                self.require((Condition::Eq, length, args[1]), FaultKind::IndexOutOfRange);
                let bytes = self.bytes_in(length, item);
                self.copy(items, args[0], bytes);
            }
            Builtin::Trim => {
                let end = self.call_library("text", "trim_end", &view);
                let start = self.call_library("text", "trim_start", &[items, end]);
                let first = self.code.element(items, start, 1);
                return [first, self.code.binary(Binary::Sub, end, start)][..].into();
            }
            Builtin::Clear => self.set_list_length(receiver[0], Value::ZERO),
            Builtin::Push => {
                self.grow(receiver[0], ty, length);
                let last = self.code.element(items, length, item.size());
                self.write(last, item, args);
            }
            Builtin::Insert => {
                // The new item may be one of those that are about to move.
                let value = self.snapshot(item, args[1..].into());
                self.require_at_most(args[0], length);
                self.grow(receiver[0], ty, length);
                let (slot, next, bytes) = self.tail(items, args[0], length, item);
                self.copy(next, slot, bytes);
                self.write(slot, item, &value);
            }
            Builtin::Pop => {
                self.require((Condition::Ne, length, Value::ZERO), FaultKind::Empty);
                let last = self.shrink(receiver[0], length);
                let slot = self.code.element(items, last, item.size());
                return self.take(slot, item);
            }
            Builtin::Remove => {
                self.code.binary(Binary::Bound, args[0], length);
                let last = self.shrink(receiver[0], length);
                let (slot, next, bytes) = self.tail(items, args[0], last, item);
                let value = self.take(slot, item);
                self.copy(slot, next, bytes);
                return value;
            }
            _ => unreachable!("{method:?} is not a method of sequences"),
        }
        Args::new()
    }

    fn grow(&mut self, list: Value, ty: &Type, length: Value) {
        let capacity = ty.capacity().expect("only lists and owned text grow");
        self.require((Condition::LtU, length, Value::Number(capacity)), FaultKind::Full);
        let longer = self.code.binary(Binary::Add, length, ONE);
        self.set_list_length(list, longer);
    }

    fn shrink(&mut self, list: Value, length: Value) -> Value {
        let shorter = self.code.binary(Binary::WrapSub, length, ONE);
        self.set_list_length(list, shorter);
        shorter
    }

    fn take(&mut self, slot: Value, item: &Type) -> Args {
        let value = self.read(slot, item);
        self.snapshot(item, value)
    }

    /// The item at `index`, the one after it, and the size of the items from `index` up to `end`.
    fn tail(
        &mut self,
        items: Value,
        index: Value,
        end: Value,
        item: &Type,
    ) -> (Value, Value, Value) {
        let slot = self.code.element(items, index, item.size());
        let count = self.code.binary(Binary::WrapSub, end, index);
        (slot, self.code.field(slot, item.size()), self.bytes_in(count, item))
    }
}
