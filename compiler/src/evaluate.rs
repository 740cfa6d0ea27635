//! Computes a constant by compiling it and running it on the VM, so that it has exactly the value
//! that it would have at run time.

use puce_vm::print::Printed;
use puce_vm::{Host, Status, Vm};

use crate::diagnostic::Diagnostic;
use crate::lower::{self, TypedMemory};
use crate::select::{self, Level};
use crate::source::Span;
use crate::typed::{GlobalId, Program, Value};

/// The most fuel that computing one constant may take.
pub const MAX_CONSTANT_FUEL: u32 = 50_000_000;

/// The stack that a recursion gets, in cells.
const SPARE_CELLS: usize = 1 << 16;

/// A constant can neither read the clock nor print.
struct SilentHost;

impl Host for SilentHost {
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
    let kind = match vm.run(&mut SilentHost, MAX_CONSTANT_FUEL) {
        Status::Finished => {
            let value = TypedMemory { vm: &vm, lowered: &lowered }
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
