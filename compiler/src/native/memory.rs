//! Templates for sources, the operand stack and elements.

use std::fmt;
use std::mem::offset_of;

use puce_vm::FaultKind::BadReference;
use puce_vm::engine::Bounds;
use puce_vm::isa::{CONSTANT_BIT, Source, Width};

use super::{Writer, emit};

const CONSTANTS: usize = offset_of!(Bounds, constants);
const CONSTANT_BYTES: usize = offset_of!(Bounds, constant_bytes);

/// A 32-bit operand of a machine instruction.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Number(u32),
    Register(&'static str),
    /// So many bytes from where a register points.
    Cell(&'static str, i32),
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(bits) => write!(out, "{}", *bits as i32),
            Self::Register(name) => out.write_str(name),
            Self::Cell(base, offset) => write!(out, "dword ptr [{base}{offset:+}]"),
        }
    }
}

/// The instruction that loads an element into `eax`, up to its address.
fn load(width: Width) -> &'static str {
    match width {
        Width::U8 => "movzx eax, byte ptr",
        Width::I8 => "movsx eax, byte ptr",
        Width::U16 => "movzx eax, word ptr",
        Width::I16 => "movsx eax, word ptr",
        Width::Word => "mov eax, dword ptr",
    }
}

impl Writer {
    /// Brings the stack pointer up to date, and leaves the flags alone.
    pub fn update_stack(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        if pending != 0 {
            emit!(self, "lea rbp, [rbp{pending:+}]");
        }
    }

    pub fn push(&mut self, value: impl fmt::Display) {
        let cell = Operand::Cell("rbp", self.pending);
        emit!(self, "mov {cell}, {value}");
        self.pending += 4;
    }

    pub fn pop(&mut self) -> Operand {
        self.pending -= 4;
        Operand::Cell("rbp", self.pending)
    }

    pub fn swap(&mut self) {
        emit!(self, "mov ecx, eax");
        self.fetch_into("eax", Source::Pop, 0);
        self.push("ecx");
    }

    pub fn push_from(&mut self, source: Source, value: u32) {
        match self.fetch(source, value) {
            cell @ Operand::Cell(..) => {
                emit!(self, "mov ecx, {cell}");
                self.push("ecx");
            }
            operand => self.push(operand),
        }
    }

    /// Where a source with this operand is. It may be in `edx`.
    pub fn fetch(&mut self, source: Source, value: u32) -> Operand {
        let bytes = |cells: u32| 4 * cells as i32;
        match source {
            Source::Top => Operand::Register("eax"),
            Source::Pop => self.pop(),
            Source::Local => {
                self.same = value;
                Operand::Cell("rbx", bytes(value))
            }
            Source::FarLocal => Operand::Cell("rbx", bytes(value)),
            Source::Same => Operand::Cell("rbx", bytes(self.same)),
            Source::Global => Operand::Cell("r8", bytes(value)),
            Source::Zero => Operand::Number(0),
            Source::One => Operand::Number(1),
            Source::I16 => Operand::Number(value as i16 as u32),
            Source::Constant => Operand::Number(CONSTANT_BIT | value),
            Source::U8 | Source::I32 | Source::Count | Source::Divisor | Source::FarDivisor => {
                Operand::Number(value)
            }
            Source::Frame => {
                emit!(self, "lea edx, [rbx+4*{value}]", "sub edx, r8d");
                Operand::Register("edx")
            }
        }
    }

    pub fn fetch_into(&mut self, register: &str, source: Source, value: u32) {
        let operand = self.fetch(source, value);
        emit!(self, "mov {register}, {operand}");
    }

    /// Puts an element's reference in `ecx`, and compares it with the fence.
    fn reference(&mut self, width: Width, index: &str, (source, value): (Source, u32)) {
        let scale = width.bytes();
        match self.fetch(source, value) {
            Operand::Number(base) => {
                let base = base as i32;
                emit!(self, "lea ecx, [{index}*{scale}{base:+}]");
            }
            base => emit!(self, "mov edx, {base}", "lea ecx, [rdx+{index}*{scale}]"),
        }
        emit!(self, "cmp ecx, r9d");
    }

    pub fn read(&mut self, width: Width, source: Source, value: u32) {
        let (load, bytes) = (load(width), width.bytes());
        if source == Source::Constant {
            emit!(self, "lea ecx, [rax*{bytes}+{value}]");
            return self.read_constant(width);
        }
        self.reference(width, "rax", (source, value));
        if source == Source::I16 {
            self.fault_if("a", BadReference);
            return emit!(self, "{load} [r8+rcx]");
        }
        // Constants are the rarer case, and are read out of line.
        emit!(self, "ja 1f", "{load} [r8+rcx]", "2: .subsection 1", "1: btc ecx, 31");
        self.read_constant(width);
        emit!(self, "jmp 2b", ".subsection 0");
    }

    /// Reads the element that lies `ecx` bytes into the constants.
    fn read_constant(&mut self, width: Width) {
        let (load, bytes) = (load(width), width.bytes());
        emit!(self, "mov edx, [rsi+{CONSTANT_BYTES}]", "sub rdx, {bytes}", "cmp rcx, rdx");
        self.fault_if("g", BadReference);
        emit!(self, "mov rdx, [rsi+{CONSTANTS}]", "{load} [rdx+rcx]");
    }

    pub fn write(&mut self, width: Width, index: (Source, u32), reference: (Source, u32)) {
        self.fetch_into("ecx", index.0, index.1);
        self.reference(width, "rcx", reference);
        self.fault_if("a", BadReference);
        let top = ["al", "ax", "eax"][width.bytes().ilog2() as usize];
        emit!(self, "mov [r8+rcx], {top}");
    }
}
