//! Verified bytecode as x86-64 assembly, for the GNU assembler and the System V ABI.
//!
//! The result stands in for the interpreter's inner loop, on the same RAM. It is one function,
//! [`ENTRY`], which takes the machine's registers and bounds and gives an [`Exit`]. Each step of
//! each instruction becomes its template; services and firmware calls are left to the VM.

mod arithmetic;
mod control;
mod memory;

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::mem::offset_of;

use puce_vm::engine::{Bounds, Registers, Stop};
use puce_vm::fuel::price;
use puce_vm::image::{FunctionRow, HandlerRow};
use puce_vm::isa::{Instruction, ROWS, Step};
use puce_vm::{FaultKind, Image};

use crate::select::{DebugMap, disassemble};
use crate::source::Sources;

/// The name of the function that the assembly defines.
pub const ENTRY: &str = "puce_run";

/// Why the native code came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Exit(u32);

impl Exit {
    const OUT_OF_FUEL: Self = Self(0);
    const FINISH: Self = Self(1);
    const SERVE: u32 = 0x100;
    const FIRMWARE: u32 = 0x200;
    const FAULT: u32 = 0x300;

    /// Where the interpreter would have stopped, or else the import that it would have called.
    #[inline]
    pub fn stop(self) -> Result<Stop, u8> {
        let detail = self.0 as u8;
        Ok(match self.0 & !0xFF {
            Self::FIRMWARE => return Err(detail),
            Self::SERVE => Stop::Serve(detail),
            Self::FAULT => Stop::Fault(FaultKind::ALL[usize::from(detail)]),
            _ if self == Self::FINISH => Stop::Finish,
            _ => Stop::OutOfFuel,
        })
    }
}

/// Writes instructions, each given as a format string.
macro_rules! emit {
    ($writer:expr, $($line:literal),+) => {{ $($writer.line(format_args!($line));)+ }};
}
use emit;

#[derive(Default)]
struct Writer {
    text: String,
    functions: Vec<FunctionRow>,
    /// The ways out that the code jumps to, each with the offset that it leaves in `ip`.
    exits: BTreeSet<(usize, Exit)>,
    /// The bytes pushed since `rbp` was last brought up to date.
    pending: i32,
    /// The end of the current instruction.
    end: usize,
    /// The local that it named last.
    same: u32,
}

const HEADING: &str = "\
# eax top    rbx frame    rbp stack    r8 data    r9d fence    r10 returns    r11d work
# rdi the machine's registers    rsi its bounds    r12 before the bytecode    r13 .Lentries
    .intel_syntax noprefix
    .text
";

/// Translates an image, with its source lines as comments if they are at hand. The result may be
/// run only on a machine that has loaded, and so verified, that image.
pub fn translate(image: &Image<'_>, source: Option<(&DebugMap, &Sources)>) -> String {
    let (body, listing) = (&image.body, disassemble(image, source));
    let functions = FunctionRow::table(body.functions).iter().map(FunctionRow::read).collect();
    let mut writer = Writer { text: HEADING.into(), functions, ..Writer::default() };

    // Where control can arrive from anywhere but the instruction before.
    let mut entries = BTreeSet::from([0]);
    entries.extend(writer.functions.iter().map(|function| function.start as usize));
    let handlers = HandlerRow::table(body.handlers).iter().map(HandlerRow::read);
    entries.extend(handlers.map(|handler| handler.target as usize));
    let lines = listing.functions.iter().flat_map(|function| &function.instructions);
    for line in lines {
        let Some(instruction) = Instruction::decode(body.code, line.offset) else { continue };
        entries.extend(instruction.targets());
        entries.extend((price_of(&instruction) > 0).then_some(line.offset));
        if instruction.steps.iter().any(|&(step, _)| step.settles() || step == Step::Firmware) {
            entries.insert(instruction.end);
        }
    }

    writer.prologue();
    let mut shown = None;
    for function in &listing.functions {
        writer.comment(&format!("function {}", function.name.as_deref().unwrap_or_default()));
        for line in &function.instructions {
            if entries.contains(&line.offset) {
                writer.update_stack();
                writer.label(line.offset);
            }
            if let Some(source) = line.source.as_ref().filter(|&it| shown.replace(it) != Some(it)) {
                writer.comment(&format!("at {}:{}: {}", source.file, source.line, source.text));
            }
            writer.line(format_args!("#{:>5}  {}", line.offset, line.steps.join("; ")));
            match Instruction::decode(body.code, line.offset) {
                Some(instruction) => writer.instruction(line.offset, &instruction),
                None => emit!(writer, "ud2"),
            }
        }
    }
    writer.epilogue();
    writer.entry_table(entries.range(..body.code.len()).copied());
    writer.text
}

fn price_of(instruction: &Instruction<'_>) -> i32 {
    price(ROWS[usize::from(instruction.opcode)])
}

impl Writer {
    fn line(&mut self, line: fmt::Arguments<'_>) {
        writeln!(self.text, "    {line}").expect("a string takes any text");
    }

    fn label(&mut self, name: impl fmt::Display) {
        writeln!(self.text, ".L{name}:").expect("a string takes any text");
    }

    /// No name or source line may end its comment.
    fn comment(&mut self, text: &str) {
        self.text += &format!("# {}\n", text.trim_end().replace(char::is_control, " "));
    }

    /// The label of a way out, which leaves `ip` just before `offset`.
    fn exit(&mut self, offset: usize, exit: Exit) -> String {
        self.exits.insert((offset, exit));
        format!(".Lexit_{offset}_{}", exit.0)
    }

    /// Faults on this condition of the flags.
    fn fault_if(&mut self, flags: &str, kind: FaultKind) {
        let exit = self.exit(self.end, Exit(Exit::FAULT + kind as u32));
        emit!(self, "j{flags} {exit}");
    }

    fn instruction(&mut self, offset: usize, instruction: &Instruction<'_>) {
        self.end = instruction.end;
        if let price @ 1.. = price_of(instruction) {
            let exit = self.exit(offset, Exit::OUT_OF_FUEL);
            emit!(self, "test r11d, r11d", "js {exit}", "sub r11d, {price}");
        }
        for &(step, [first, second]) in &instruction.steps {
            match step {
                Step::Load(source) => self.fetch_into("eax", source, first),
                Step::Push(source) => self.push_from(source, first),
                Step::Set(target) => {
                    let cell = self.fetch(target, first);
                    emit!(self, "mov {cell}, eax");
                }
                Step::Swap => self.swap(),
                Step::Op(op, source) => self.binary(op, source, first),
                Step::Reverse(op, source) => self.reversed(op, source, first),
                Step::Apply(op) => self.unary(op),
                Step::Long(op) => self.wide(op),
                Step::Test(condition, source) => {
                    let flags = self.compare(condition, source, first);
                    emit!(self, "set{flags} al", "movzx eax, al");
                }
                Step::Read(width, source) => self.read(width, source, first),
                Step::Write(width, reference, index) => {
                    self.write(width, (index, first), (reference, second));
                }
                _ => self.transfer(step, first, instruction),
            }
        }
    }

    fn prologue(&mut self) {
        self.text += &format!("    .globl {ENTRY}\n{ENTRY}:\n");
        emit!(self, "push rbx", "push rbp", "push r12", "push r13");
        for (register, at) in REGISTERS {
            emit!(self, "mov {register}, [rdi+{at}]");
        }
        for (register, at) in BOUNDS {
            emit!(self, "mov {register}, [rsi+{at}]");
        }
        emit!(self, "lea r13, [rip+.Lentries]", "mov rcx, [rdi+{IP}]");
        emit!(self, "sub ecx, r12d");
        self.jump_to_offset();
        self.label(0);
        self.leave(1, Exit::FINISH);
    }

    /// Goes on at the offset in `ecx`.
    fn jump_to_offset(&mut self) {
        emit!(self, "movsxd rcx, dword ptr [r13+rcx*4]", "add rcx, r13", "jmp rcx");
    }

    fn epilogue(&mut self) {
        self.comment("ways out: ecx is the offset to go on at, and edx the reason");
        for (offset, Exit(code)) in std::mem::take(&mut self.exits) {
            self.label(format_args!("exit_{offset}_{code}"));
            emit!(self, "mov ecx, {offset}", "mov edx, {code}", "jmp .Lexit");
        }
        self.label("exit");
        emit!(self, "add rcx, r12", "mov [rdi+{IP}], rcx");
        for (register, at) in REGISTERS {
            emit!(self, "mov [rdi+{at}], {register}");
        }
        emit!(self, "mov eax, edx", "pop r13", "pop r12", "pop rbp", "pop rbx", "ret");
    }

    fn entry_table(&mut self, entries: impl Iterator<Item = usize>) {
        self.comment("for each offset at which the machine can stop, call or return: its code");
        emit!(self, ".balign 4");
        self.label("entries");
        for offset in entries {
            emit!(self, ".org .Lentries+4*{offset}; .long .L{offset}-.Lentries");
        }
        emit!(self, ".section .note.GNU-stack,\"\",@progbits");
    }
}

const IP: usize = offset_of!(Registers, ip);

const REGISTERS: [(&str, usize); 5] = [
    ("eax", offset_of!(Registers, top)),
    ("rbx", offset_of!(Registers, fp)),
    ("rbp", offset_of!(Registers, sp)),
    ("r10", offset_of!(Registers, rp)),
    ("r11d", offset_of!(Registers, work)),
];

const BOUNDS: [(&str, usize); 3] = [
    ("r8", offset_of!(Bounds, data)),
    ("r9d", offset_of!(Bounds, fence)),
    ("r12", offset_of!(Bounds, before_code)),
];
