//! The language's own operations, and the test firmware's.

use puce_compiler::typed::{Builtin, Compare, Expr, Type, Unary};
use puce_vm::FaultKind;

use super::arithmetic::{ordered, unary};
use super::evaluate::index_below;
use super::memory::{Value, View, item_of, slots};
use super::{Exit, Fault, Flow, Walker};
use crate::firmware;

const NAN_BITS: u32 = 0x7FC0_0000;

impl Walker<'_> {
    pub fn builtin(&mut self, builtin: Builtin, args: &[Expr], values: &[Value]) -> Flow {
        let first = values.first().copied().unwrap_or(Value::Unit);
        let is_nan = matches!(first, Value::Float(float) if float.is_nan());
        let best = |order, a, b| if ordered(order, b, a) { b } else { a };
        Ok(match builtin {
            Builtin::Abs => match first {
                Value::Float(float) => Value::Float(float.abs()),
                _ if first.int() < 0 => unary(Unary::Negate, &args[0].ty, first)?,
                _ => first,
            },
            Builtin::Min | Builtin::Max if is_nan => values[1],
            Builtin::Min => best(Compare::Less, first, values[1]),
            Builtin::Max => best(Compare::Greater, first, values[1]),
            Builtin::Clamp if ordered(Compare::LessOrEqual, values[1], values[2]) => {
                best(Compare::Less, best(Compare::Greater, first, values[1]), values[2])
            }
            Builtin::Clamp => return Err(FaultKind::ValueOutOfRange.into()),
            Builtin::Sqrt => Value::Float(first.float().sqrt()),
            Builtin::FloatToBits if is_nan => Value::Int(NAN_BITS.into()),
            Builtin::FloatToBits => Value::Int(first.float().to_bits().into()),
            Builtin::FloatFromBits => Value::Float(f32::from_bits(first.int() as u32)),
            Builtin::Now => Value::Int(self.world.now),
            Builtin::Sleep | Builtin::Yield => {
                let delay = values.first().map_or(0, |delay| delay.int().max(0));
                self.wait_until(self.world.now.saturating_add(delay));
                Value::Unit
            }
            Builtin::Fail => {
                let kind = FaultKind::ALL[first.int() as usize];
                let message = values.get(1).map(|text| self.world.memory.bytes(&Type::Text, *text));
                let message = message.unwrap_or_default();
                return Err(Exit::Fault(Fault { kind, message }));
            }
            Builtin::Rethrow => return Err(Exit::Fault(self.caught(first).clone())),
            Builtin::FaultKind => Value::Int(self.caught(first).kind as i64),
            _ => self.sequence_method(builtin, &args[0].ty, first, &values[1..])?,
        })
    }

    pub fn caught(&self, error: Value) -> &Fault {
        let Value::Fault(nth) = error else { panic!("{error:?} is not a fault") };
        &self.world.caught[nth]
    }

    fn sequence_method(
        &mut self,
        method: Builtin,
        ty: &Type,
        whole: Value,
        args: &[Value],
    ) -> Flow {
        let (memory, item) = (&mut self.world.memory, item_of(ty));
        if matches!(method, Builtin::Insert | Builtin::Pop | Builtin::Remove | Builtin::Clear) {
            memory.move_items(whole.address());
        }
        let view = memory.view(ty, whole);
        let (length, stride) = (view.length, slots(item));
        let at = |index: usize| view.start + index * stride;
        match (method, args) {
            (Builtin::Length, []) => return Ok(Value::Int(length as i64)),
            (Builtin::Clear, []) => memory.list(whole.address()).length = 0,
            (Builtin::Push | Builtin::Insert, [index @ .., new]) => {
                let index = index.first().map_or(Ok(length), |it| index_below(*it, length + 1))?;
                if length == memory.list(whole.address()).capacity {
                    return Err(FaultKind::Full.into());
                }
                memory.0.copy_within(at(index)..at(length), at(index + 1));
                memory.store(at(index), item, *new);
                memory.list(whole.address()).length += 1;
            }
            (Builtin::Pop | Builtin::Remove, index) => {
                let index = match index {
                    [index] => index_below(*index, length)?,
                    _ => length.checked_sub(1).ok_or(FaultKind::Empty)?,
                };
                let removed = memory.copy(item, memory.load(at(index), item));
                memory.0.copy_within(at(index + 1)..at(length), at(index));
                memory.list(whole.address()).length -= 1;
                return Ok(removed);
            }
            (Builtin::CopyFrom, [Value::View(from)]) if from.length == length => {
                memory.transfer(from.slots(item), view.start);
            }
            (Builtin::CopyFrom, _) => return Err(FaultKind::IndexOutOfRange.into()),
            (Builtin::Fill, [new]) => {
                let new = memory.copy(item, *new);
                view.addresses(item).for_each(|address| memory.store(address, item, new));
            }
            (Builtin::Trim, []) => {
                let text = memory.bytes(ty, whole);
                let is_solid = |byte| !b" \t\n\x0b\x0c\r".contains(byte);
                let start = text.iter().position(is_solid).unwrap_or(0);
                let end = text.iter().rposition(is_solid).map_or(0, |last| last + 1);
                return Ok(Value::View(View { start: at(start), length: end - start, ..view }));
            }
            _ => unreachable!("{method:?} does not take {args:?}"),
        }
        Ok(Value::Unit)
    }

    pub fn firmware(&mut self, name: &str, args: &[Value]) -> Flow {
        let memory = &mut self.world.memory;
        Ok(match (name, args) {
            ("probe.mix", [a, b]) => {
                Value::Int(firmware::mix(a.int() as i32, b.int() as i32)?.into())
            }
            ("probe.sum", [data]) => {
                Value::Int(firmware::sum(&memory.bytes(&Type::Text, *data)).into())
            }
            ("probe.scramble", [data @ Value::View(view)]) => {
                let mut bytes = memory.bytes(&Type::Text, *data);
                firmware::scramble(&mut bytes);
                for (address, byte) in view.addresses(&Type::U8).zip(bytes) {
                    memory.0[address] = Value::Int(byte.into());
                }
                Value::Unit
            }
            _ => unreachable!("the test firmware has no {name}"),
        })
    }
}
