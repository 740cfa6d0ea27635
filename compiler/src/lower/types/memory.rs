//! Values in memory: reading, writing and copying them, and finding their parts.

use crate::ir::{Args, Value, Width};
use crate::lower::body::Body;
use crate::typed::{CELL_BYTES, Layout, Passing, Type};

/// The most parts of an aggregate that are copied one by one.
const MAX_PARTS: usize = 8;

/// The offset and width of each part of a small struct or array that has narrow ones. Those are
/// copied one by one: a copy of their bytes would keep the optimiser from splitting the whole.
pub fn narrow_parts(ty: &Type) -> Option<Vec<(u32, Width)>> {
    let mut parts = Vec::new();
    add_parts(Some(ty).filter(|ty| ty.is_aggregate())?, 0, &mut parts)?;
    parts.iter().any(|&(_, width)| width != Width::Word).then_some(parts)
}

fn add_parts(ty: &Type, offset: u32, parts: &mut Vec<(u32, Width)>) -> Option<()> {
    match (ty.passing(), ty.layout()) {
        (Passing::Cells(count, width), _) => {
            parts.extend((0..count as u32).map(|nth| (offset + CELL_BYTES * nth, width)))
        }
        (Passing::Reference, Layout::Struct(definition)) => {
            let mut fields = definition.fields.iter();
            fields.try_for_each(|field| add_parts(&field.ty, offset + field.offset, parts))?
        }
        (Passing::Reference, Layout::Array(item, length)) if item.size() > 0 => {
            (0..length).try_for_each(|nth| add_parts(item, offset + nth * item.size(), parts))?
        }
        // Copying the bytes is right for every aggregate.
        (Passing::Reference, _) => return None,
    }
    (parts.len() <= MAX_PARTS).then_some(())
}

impl Body<'_, '_> {
    /// The value at a reference. An aggregate is not copied.
    pub fn read(&mut self, reference: Value, ty: &Type) -> Args {
        match ty.passing() {
            Passing::Cells(count, width) => (0..count as u32)
                .map(|nth| self.read_at(reference, CELL_BYTES * nth, width))
                .collect(),
            Passing::Reference => [reference][..].into(),
        }
    }

    /// Puts a copy of a value at a reference.
    pub fn write(&mut self, reference: Value, ty: &Type, cells: &[Value]) {
        match (ty.passing(), narrow_parts(ty)) {
            (Passing::Cells(_, width), _) => {
                for (nth, &cell) in (0..).zip(cells) {
                    self.write_at(reference, CELL_BYTES * nth, width, cell);
                }
            }
            (Passing::Reference, Some(parts)) => {
                let read = |&(offset, width): &(u32, Width)| self.read_at(cells[0], offset, width);
                let values: Args = parts.iter().map(read).collect();
                for ((offset, width), value) in parts.into_iter().zip(values) {
                    self.write_at(reference, offset, width, value);
                }
            }
            (Passing::Reference, None) => self.copy(reference, cells[0], Value::Number(ty.size())),
        }
    }

    fn read_at(&mut self, reference: Value, offset: u32, width: Width) -> Value {
        let from = self.code.field(reference, offset);
        self.code.read(width, from)
    }

    fn write_at(&mut self, reference: Value, offset: u32, width: Width, cell: Value) {
        let to = self.code.field(reference, offset);
        self.code.write(width, to, cell);
    }

    /// The value, in a form that no later store can change.
    pub fn snapshot(&mut self, ty: &Type, cells: Args) -> Args {
        if !ty.is_aggregate() {
            return cells;
        }
        let copy = self.object(ty);
        self.write(copy, ty, &cells);
        [copy][..].into()
    }

    /// Where a sequence's items are, and how many it has now.
    pub fn view(&mut self, ty: &Type, cells: &[Value]) -> [Value; 2] {
        match ty.layout() {
            Layout::Array(_, length) => [cells[0], Value::Number(length)],
            Layout::List(..) => [self.list_items(cells[0]), self.list_length(cells[0])],
            Layout::View(_) => [cells[0], cells[1]],
            Layout::Empty
            | Layout::Integer(_)
            | Layout::Float
            | Layout::Function
            | Layout::Fault
            | Layout::Struct(_) => unreachable!("{ty} is not a sequence"),
        }
    }

    /// Readies a new array or list for its first `count` items, and says where they go. Unused room
    /// in a list is zeroed, so that a copy of it reads nothing unset.
    pub fn start_items(&mut self, to: Value, ty: &Type, count: u32) -> Value {
        match ty.layout() {
            Layout::Array(..) => to,
            Layout::List(item, _) => {
                self.set_list_length(to, Value::Number(count));
                self.zero(to, Type::ITEMS_OFFSET + count * item.size(), ty.size());
                self.list_items(to)
            }
            Layout::Empty
            | Layout::Integer(_)
            | Layout::Float
            | Layout::Function
            | Layout::View(_)
            | Layout::Fault
            | Layout::Struct(_) => unreachable!("{ty} has no items of its own"),
        }
    }

    /// Where the items of a list or a `string<N>` are.
    pub fn list_items(&mut self, list: Value) -> Value {
        self.code.field(list, Type::ITEMS_OFFSET)
    }

    pub fn list_length(&mut self, list: Value) -> Value {
        self.read_at(list, 0, Width::Word)
    }

    pub fn set_list_length(&mut self, list: Value, length: Value) {
        self.write_at(list, 0, Width::Word, length);
    }

    /// Where a struct's field is.
    pub fn field(&mut self, reference: Value, ty: &Type, position: usize) -> Value {
        let Layout::Struct(definition) = ty.layout() else {
            unreachable!("the checker lets only structs have fields")
        };
        self.code.field(reference, definition.fields[position].offset)
    }
}
