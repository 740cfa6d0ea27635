//! How the values of each type lie in memory and in cells, and how calls pass them.
//!
//! [`Type::layout`] gives every type one of a few shapes, and all else here follows from the shape.
//! `lower::types` then stores, compares, prints and encodes values. Neither has a wildcard arm, so a
//! new type or a new shape does not compile until each of them handles it.
#![deny(clippy::wildcard_enum_match_arm)]

use std::ops::Range;

use puce_vm::isa::Width;

use super::{Field, Int, Signature, Struct, Type};

/// The size of a cell, which is the machine's only kind of value.
pub const CELL_BYTES: u32 = 4;

/// The shape of a type's values. Several types may have the same one.
#[derive(Clone, Copy, Debug)]
pub enum Layout<'a> {
    /// There is no value.
    Empty,
    /// An integer. An `i64` is two cells, the low half first.
    Integer(Int),
    /// The bits of a `float`.
    Float,
    /// A function's index in the image.
    Function,
    /// A reference to items of this type, then their number. All zero is an empty view.
    View(&'a Type),
    /// A fault's kind, then a view of its message. An empty message stands for the kind's own.
    Fault,
    /// So many items, with no gaps.
    Array(&'a Type, u32),
    /// A cell of length, then room for so many items.
    List(&'a Type, u32),
    /// Fields, each at its offset.
    Struct(&'a Struct),
}

/// How a value is held while a script works on it, and so how a call passes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As a copy, in so many cells. In memory each cell has this width. A function can return at
    /// most two cells.
    Cells(usize, Width),
    /// As one cell that refers to the value in memory. A function that returns such a value takes
    /// an extra first argument, which says where to build it.
    Reference,
}

impl Type {
    /// Where the items of a list or a `string<N>` start, after the length.
    pub const ITEMS_OFFSET: u32 = CELL_BYTES;

    /// The shape of its values.
    pub fn layout(&self) -> Layout<'_> {
        match self {
            Type::Unit | Type::Never | Type::Unknown => Layout::Empty,
            Type::Bool => Layout::Integer(Int::U8),
            Type::Int(int) => Layout::Integer(*int),
            Type::Enum(_) => Layout::Integer(Int::I32),
            Type::Duration => Layout::Integer(Int::I64),
            Type::Float => Layout::Float,
            Type::Function(_) => Layout::Function,
            Type::Text => Layout::View(&Type::U8),
            Type::View(item) => Layout::View(item),
            Type::Fault => Layout::Fault,
            Type::Array(item, length) => Layout::Array(item, *length),
            Type::Buffer(capacity) => Layout::List(&Type::U8, *capacity),
            Type::List(item, capacity) => Layout::List(item, *capacity),
            Type::Struct(definition) => Layout::Struct(definition),
        }
    }

    /// How its values are held and passed.
    pub fn passing(&self) -> Passing {
        match self.layout() {
            Layout::Empty => Passing::Cells(0, Width::Word),
            Layout::Integer(Int::U8) => Passing::Cells(1, Width::U8),
            Layout::Integer(Int::I8) => Passing::Cells(1, Width::I8),
            Layout::Integer(Int::U16) => Passing::Cells(1, Width::U16),
            Layout::Integer(Int::I16) => Passing::Cells(1, Width::I16),
            Layout::Integer(Int::I32 | Int::U32) | Layout::Float | Layout::Function => {
                Passing::Cells(1, Width::Word)
            }
            Layout::Integer(Int::I64) | Layout::View(_) => Passing::Cells(2, Width::Word),
            Layout::Fault => Passing::Cells(3, Width::Word),
            Layout::Array(..) | Layout::List(..) | Layout::Struct(_) => Passing::Reference,
        }
    }

    /// Whether values live in memory and pass by reference.
    pub fn is_aggregate(&self) -> bool {
        self.passing() == Passing::Reference
    }

    /// How many cells hold a value, or the reference to it.
    pub fn cells(&self) -> usize {
        match self.passing() {
            Passing::Cells(count, _) => count,
            Passing::Reference => 1,
        }
    }

    /// How many cells a call gives if this is its result.
    pub fn result_cells(&self) -> usize {
        match self.passing() {
            Passing::Cells(count, _) => count,
            Passing::Reference => 0,
        }
    }

    /// Bytes that a value takes in memory, which is also the distance between items of an array.
    /// Padding and the items past a list's length hold anything. Saturates; the checker refuses
    /// types that come near that.
    pub fn size(&self) -> u32 {
        match self.layout() {
            Layout::Integer(int) => int.bits() / 8,
            Layout::Empty | Layout::Float | Layout::Function | Layout::View(_) | Layout::Fault => {
                self.cells() as u32 * CELL_BYTES
            }
            Layout::Array(item, length) => item.size().saturating_mul(length),
            Layout::List(item, capacity) => {
                let items = item.size().saturating_mul(capacity);
                round_up(items.saturating_add(Self::ITEMS_OFFSET), CELL_BYTES)
            }
            Layout::Struct(definition) => definition.size,
        }
    }

    /// Alignment in bytes: 1, 2 or 4.
    pub fn align(&self) -> u32 {
        match self.layout() {
            Layout::Empty => 1,
            Layout::Integer(_) => self.size().min(CELL_BYTES),
            Layout::Float | Layout::Function | Layout::View(_) | Layout::Fault => CELL_BYTES,
            Layout::Array(item, _) => item.align(),
            Layout::List(..) => CELL_BYTES,
            Layout::Struct(definition) => definition.align,
        }
    }

    /// The type of the items of an array, list, view or text.
    pub fn item(&self) -> Option<&Type> {
        match self.layout() {
            Layout::Array(item, _) | Layout::List(item, _) | Layout::View(item) => Some(item),
            Layout::Empty | Layout::Integer(_) | Layout::Float | Layout::Function => None,
            Layout::Fault | Layout::Struct(_) => None,
        }
    }

    /// The most items that an array, a list or a `string<N>` holds.
    pub fn capacity(&self) -> Option<u32> {
        match self.layout() {
            Layout::Array(_, capacity) | Layout::List(_, capacity) => Some(capacity),
            Layout::Empty | Layout::Integer(_) | Layout::Float | Layout::Function => None,
            Layout::View(_) | Layout::Fault | Layout::Struct(_) => None,
        }
    }

    /// Whether `test` holds for this type, or for that of any of its items or fields.
    pub fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self.layout() {
                Layout::Array(item, _) | Layout::List(item, _) | Layout::View(item) => {
                    item.contains(test)
                }
                Layout::Struct(definition) => {
                    definition.fields.iter().any(|field| field.ty.contains(test))
                }
                Layout::Empty | Layout::Integer(_) | Layout::Float => false,
                Layout::Function | Layout::Fault => false,
            }
    }

    /// Whether a value holds a reference or a function's index, and so means something only in the
    /// image that made it.
    pub fn holds_addresses(&self) -> bool {
        self.contains(&|part| match part.layout() {
            Layout::Function | Layout::View(_) | Layout::Fault => true,
            Layout::Empty | Layout::Integer(_) | Layout::Float => false,
            Layout::Array(..) | Layout::List(..) | Layout::Struct(_) => false,
        })
    }
}

impl Signature {
    /// Which of a call's argument cells hold each parameter.
    pub fn parameter_cells(&self) -> impl Iterator<Item = Range<usize>> {
        let mut next = usize::from(self.result.is_aggregate());
        self.parameters.iter().map(move |parameter| {
            let first = next;
            next += parameter.ty.cells();
            first..next
        })
    }

    /// How many cells a call takes, counting the reference at which to build an aggregate result.
    pub fn argument_cells(&self) -> usize {
        let last = self.parameter_cells().last();
        last.map_or(usize::from(self.result.is_aggregate()), |cells| cells.end)
    }
}

impl Struct {
    /// Lays out the fields in order, each at its alignment.
    pub fn new(
        id: usize,
        name: String,
        fields: impl IntoIterator<Item = (String, Type)>,
    ) -> Struct {
        let (mut size, mut align) = (0, 1);
        let mut place = |(name, ty): (String, Type)| {
            let offset = round_up(size, ty.align());
            size = offset.saturating_add(ty.size());
            align = align.max(ty.align());
            Field { name, ty, offset }
        };
        let fields = fields.into_iter().map(&mut place).collect();
        Struct { name, fields, size: round_up(size, align), align, id }
    }
}

fn round_up(size: u32, align: u32) -> u32 {
    size.saturating_add(align - 1) & !(align - 1)
}
