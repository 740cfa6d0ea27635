//! Values known at compile time, as cells and as bytes in flash.

use puce_vm::arith;

use super::item_of;
use crate::ir::{Args, Constant, Object, Value};
use crate::lower::ProgramContext;
use crate::typed::{self, CELL_BYTES, Layout, Type};

/// An integer as the cells of `ty`.
pub fn number(value: i64, ty: &Type) -> Args {
    arith::split(value).into_iter().take(ty.cells()).map(Value::Number).collect()
}

/// Whether memory that is all zero holds this value.
pub fn is_zero(value: &typed::Value) -> bool {
    match value {
        typed::Value::Zero | typed::Value::Int(0) => true,
        typed::Value::Float(float) => float.to_bits() == 0,
        typed::Value::Text(text) => text.is_empty(),
        typed::Value::Items(items) => items.is_empty(),
        typed::Value::Int(_) | typed::Value::Function(_) => false,
    }
}

impl ProgramContext<'_> {
    /// The cells of a value. An aggregate is put in flash.
    pub fn literal(&mut self, value: &typed::Value, ty: &Type) -> Args {
        match value {
            _ if ty.is_aggregate() => {
                let mut constant = self.encode(value, ty);
                constant.bytes.resize(ty.size() as usize, 0);
                [self.intern(constant)][..].into()
            }
            typed::Value::Int(value) => number(*value, ty),
            typed::Value::Float(value) => number(value.to_bits().into(), ty),
            typed::Value::Zero => Args::from_elem(Value::ZERO, ty.cells()),
            typed::Value::Text(text) => self.text(text),
            typed::Value::Function(id) => [Value::Function(self.function(*id))][..].into(),
            typed::Value::Items(items) => {
                let length = items.len() as u32;
                let mut view =
                    self.literal(value, &Type::Array(item_of(ty).clone().into(), length));
                view.push(Value::Number(length));
                view
            }
        }
    }

    /// A `string` in flash.
    pub fn text(&mut self, text: &[u8]) -> Args {
        let bytes = self.intern(Constant { bytes: text.to_vec(), links: Vec::new() });
        [bytes, Value::Number(text.len() as u32)][..].into()
    }

    /// The address of an aggregate `const`.
    pub fn named_constant(&mut self, id: typed::ConstantId) -> Value {
        if let Some(&address) = self.named_constants.get(&id) {
            return address;
        }
        let typed::Constant { ty, value, .. } = &self.source[id];
        let address = self.literal(value, ty)[0];
        self.named_constants.insert(id, address);
        address
    }

    pub fn intern(&mut self, constant: Constant) -> Value {
        let index = self.constants.entry(constant).or_insert_with_key(|constant| {
            self.program.constants.push(constant.clone());
            self.program.constants.len() as u32 - 1
        });
        Value::Address(Object::Constant(*index), 0)
    }

    /// A value as it lies in memory, without the zeros that it ends in.
    pub fn encode(&mut self, value: &typed::Value, ty: &Type) -> Constant {
        let mut constant = Constant::default();
        self.encode_at(&mut constant, 0, value, ty);
        constant
    }

    fn encode_at(&mut self, out: &mut Constant, at: u32, value: &typed::Value, ty: &Type) {
        if is_zero(value) {
            return;
        }
        match ty.layout() {
            Layout::Struct(definition) => {
                for (value, field) in parts(value).iter().zip(&definition.fields) {
                    self.encode_at(out, at + field.offset, value, &field.ty);
                }
            }
            Layout::Array(item, _) => self.encode_items(out, at, parts(value), item),
            Layout::List(..) if let typed::Value::Text(text) = value => {
                put(out, at, &(text.len() as u32).to_le_bytes());
                put(out, at + Type::ITEMS_OFFSET, text);
            }
            Layout::List(item, _) => {
                put(out, at, &(parts(value).len() as u32).to_le_bytes());
                self.encode_items(out, at + Type::ITEMS_OFFSET, parts(value), item);
            }
            Layout::Empty
            | Layout::Integer(_)
            | Layout::Float
            | Layout::Function
            | Layout::View(_)
            | Layout::Fault => {
                for (at, cell) in (at..).step_by(CELL_BYTES as usize).zip(self.literal(value, ty)) {
                    let bytes = cell.number().unwrap_or(0).to_le_bytes();
                    put(out, at, &bytes[..ty.size().min(CELL_BYTES) as usize]);
                    if cell.number().is_none() {
                        out.links.push((at, cell));
                    }
                }
            }
        }
    }

    fn encode_items(&mut self, out: &mut Constant, at: u32, values: &[typed::Value], item: &Type) {
        for (index, value) in (0..).zip(values) {
            self.encode_at(out, at + index * item.size(), value, item);
        }
    }
}

/// The items or fields of an aggregate that is neither zero nor text.
fn parts(value: &typed::Value) -> &[typed::Value] {
    let typed::Value::Items(parts) = value else { unreachable!("{value:?} has no parts") };
    parts
}

/// Adds bytes at an offset that is not before the present end.
fn put(out: &mut Constant, at: u32, bytes: &[u8]) {
    out.bytes.resize(at as usize, 0);
    out.bytes.extend_from_slice(bytes);
}
