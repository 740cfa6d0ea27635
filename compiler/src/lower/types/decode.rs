//! Reads values back from the memory of a VM that has run a lowered program.

use puce_vm::{Host, Vm, arith};

use crate::ir;
use crate::lower::Lowered;
use crate::typed::{CELL_BYTES, Int, Layout, Type, Value};

/// A script's memory, seen as typed values.
pub struct TypedMemory<'m, 'v, H> {
    pub vm: &'m Vm<'v, H>,
    pub lowered: &'m Lowered,
}

impl<H: Host> TypedMemory<'_, '_, H> {
    /// The value at a reference, unless it lies outside the script's memory or cannot be a constant.
    pub fn read(&self, at: u32, ty: &Type) -> Option<Value> {
        let cell = |nth: u32| self.number(at + CELL_BYTES * nth, CELL_BYTES);
        Some(match ty.layout() {
            Layout::Integer(Int::I64) => Value::Int(arith::join(cell(0)?, cell(1)?)),
            Layout::Integer(int) => Value::Int(int.wrap(self.number(at, ty.size())?.into())),
            Layout::Float => Value::Float(f32::from_bits(cell(0)?)),
            // A global of the REPL whose initialiser faulted. No value is the outermost code.
            Layout::Function if cell(0)? == 0 => Value::Zero,
            Layout::Function => {
                Value::Function(*self.lowered.functions.get(&ir::FunctionId(cell(0)?))?)
            }
            Layout::View(_) if ty.is_text() => self.text(cell(0)?, cell(1)?)?,
            Layout::List(..) if ty.is_text() => self.text(at + Type::ITEMS_OFFSET, cell(0)?)?,
            Layout::List(item, _) => self.items(at + Type::ITEMS_OFFSET, item, cell(0)?)?,
            Layout::Array(item, length) => self.items(at, item, length)?,
            Layout::Struct(definition) => {
                let fields =
                    definition.fields.iter().map(|field| self.read(at + field.offset, &field.ty));
                Value::Items(fields.collect::<Option<_>>()?)
            }
            Layout::Empty | Layout::View(_) | Layout::Fault => return None,
        })
    }

    /// The unsigned number in so many bytes.
    fn number(&self, at: u32, bytes: u32) -> Option<u32> {
        let bytes = self.vm.bytes(at, bytes)?;
        Some(bytes.iter().rev().fold(0, |number, byte| number << 8 | u32::from(*byte)))
    }

    fn text(&self, at: u32, length: u32) -> Option<Value> {
        Some(Value::Text(self.vm.bytes(at, length)?.into()))
    }

    fn items(&self, at: u32, item: &Type, count: u32) -> Option<Value> {
        let items = (0..count).map(|position| self.read(at + position * item.size(), item));
        Some(Value::Items(items.collect::<Option<_>>()?))
    }
}
