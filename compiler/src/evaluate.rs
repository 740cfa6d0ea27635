//! Computes a constant by compiling it and running it on the VM, so that it has exactly the value
//! that it would have at run time.

use puce_vm::print::Printed;
use puce_vm::{Host, Status, Vm, arith};

use crate::diagnostic::Diagnostic;
use crate::ir;
use crate::lower::{self, Lowered};
use crate::select::{self, Level};
use crate::source::Span;
use crate::typed::{GlobalId, Int, Program, Type, Value};

/// The most fuel that computing one constant may take.
pub const MAX_CONSTANT_FUEL: u32 = 50_000_000;

/// The stack that a recursion gets, in cells.
const SPARE_CELLS: usize = 1 << 16;

/// A constant can neither read the clock nor print.
struct Nobody;

impl Host for Nobody {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, _: Printed<'_>) {}
}

/// Runs the program's outermost code, and gives what it leaves in `result`.
pub(crate) fn evaluate(
    program: &Program,
    result: GlobalId,
    span: Span,
) -> Result<Value, Box<Diagnostic>> {
    let mut lowered = lower::lower_keeping(program, &[result]);
    let executable = select::generate(std::mem::take(&mut lowered.program), Level::None)?;
    let mut ram = vec![0; executable.ram_bytes as usize / 4 + SPARE_CELLS];
    let failure = |why: &dyn std::fmt::Display| {
        Diagnostic::error(format!("{why} in a constant expression"), span)
    };
    let mut vm = Vm::load(&executable.image, &mut ram, &[]).map_err(|why| failure(&why))?;
    let kind = match vm.run(&mut Nobody, MAX_CONSTANT_FUEL) {
        Status::Finished => {
            let value = Memory { vm: &vm, lowered: &lowered }
                .read(executable.global_offsets[0], &program[result].ty);
            return value.ok_or_else(|| failure(&puce_vm::FaultKind::BadReference).into());
        }
        Status::Faulted(kind) => kind,
        _ => {
            let error = Diagnostic::error("this constant does not finish", span).hint(format!(
                "the limit is {MAX_CONSTANT_FUEL} units of fuel for one constant; a short loop takes one or two a round"
            ));
            return Err(Box::new(error));
        }
    };
    let message = String::from_utf8_lossy(vm.fault_message());
    let error =
        if message.is_empty() { failure(&kind) } else { failure(&"a fault").label(message) };
    let frames = vm.backtrace().flat_map(|offset| executable.debug_map.frames(offset, Some(kind)));
    let is_library = |span: Span| {
        program
            .functions
            .iter()
            .any(|function| function.is_library && function.span.file == span.file)
    };
    Err(Box::new(match frames.map(|frame| frame.span).find(|at| !is_library(*at)) {
        Some(at) if at != span => error.related(at, "the fault is here"),
        _ => error,
    }))
}

/// A script's memory, seen as typed values.
pub(crate) struct Memory<'m, 'v, H> {
    pub vm: &'m Vm<'v, H>,
    pub lowered: &'m Lowered,
}

impl<H: Host> Memory<'_, '_, H> {
    /// The unsigned number in so many bytes.
    fn number(&self, at: u32, bytes: u32) -> Option<u32> {
        Some(
            self.vm
                .bytes(at, bytes)?
                .iter()
                .rev()
                .fold(0, |number, byte| number << 8 | u32::from(*byte)),
        )
    }

    fn items(&self, at: u32, item: &Type, count: u32) -> Option<Value> {
        let items = (0..count).map(|position| self.read(at + position * item.size(), item));
        Some(Value::Items(items.collect::<Option<_>>()?))
    }

    /// The value at a reference.
    pub fn read(&self, at: u32, ty: &Type) -> Option<Value> {
        let word = |position: u32| self.number(at + 4 * position, 4);
        Some(match ty {
            Type::Int(Int::I64) | Type::Duration => Value::Int(arith::join(word(0)?, word(1)?)),
            Type::Int(int) => Value::Int(int.wrap(self.number(at, ty.size())?.into())),
            Type::Bool => Value::Int(self.number(at, 1)?.into()),
            Type::Enum(_) => Value::Int((word(0)? as i32).into()),
            Type::Float => Value::Float(f32::from_bits(word(0)?)),
            // A global of the REPL whose initialiser faulted. No value is the outermost code.
            Type::Function(_) if word(0)? == 0 => Value::Zero,
            Type::Function(_) => {
                Value::Function(*self.lowered.functions.get(&ir::FunctionId(word(0)? as _))?)
            }
            Type::Text => Value::Text(self.vm.bytes(word(0)?, word(1)?)?.into()),
            Type::Buffer(_) => {
                Value::Text(self.vm.bytes(at + Type::ITEMS_OFFSET, word(0)?)?.into())
            }
            Type::Array(item, length) => self.items(at, item, *length)?,
            Type::List(item, _) => self.items(at + Type::ITEMS_OFFSET, item, word(0)?)?,
            Type::Struct(definition) => {
                let fields =
                    definition.fields.iter().map(|field| self.read(at + field.offset, &field.ty));
                Value::Items(fields.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
