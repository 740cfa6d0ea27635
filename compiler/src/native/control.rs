//! Templates for jumps, calls and returns. They use fuel exactly as the interpreter does.

use std::mem::offset_of;

use puce_vm::FaultKind::{BadReference, StackFull};
use puce_vm::engine::Bounds;
use puce_vm::isa::{Instruction, Reach, Source, Step};

use super::{Exit, Writer, emit};

const STACK_LIMIT: usize = offset_of!(Bounds, stack_limit);
const RETURN_LIMIT: usize = offset_of!(Bounds, return_limit);
const FUNCTIONS: usize = offset_of!(Bounds, functions);

impl Writer {
    /// The step that ends an instruction by leaving the straight line.
    pub fn transfer(&mut self, step: Step, operand: u32, instruction: &Instruction<'_>) {
        let target = instruction.targets().next().unwrap_or(self.end);
        match step {
            Step::Branch(condition, source) => {
                let flags = self.compare(condition, source, operand);
                self.settle();
                emit!(self, "j{flags} .L{target}");
            }
            Step::Loop(condition, source) => {
                let flags = self.compare(condition.negated(), source, operand);
                self.settle();
                emit!(self, "j{flags} 1f");
                self.jump_for_fuel(target);
                emit!(self, "1:");
            }
            Step::Jump(Reach::Ahead) => {
                self.settle();
                emit!(self, "jmp .L{target}");
            }
            Step::Jump(_) => self.jump_for_fuel(target),
            Step::Switch => self.switch(instruction),
            Step::Call(_) => self.call(operand as usize),
            Step::CallValue => self.call_value(operand),
            Step::Return | Step::ReturnPair => self.return_to_caller(step == Step::ReturnPair),
            Step::Firmware => self.leave(self.end, Exit(Exit::FIRMWARE + operand)),
            Step::Serve => self.leave(self.end, Exit(Exit::SERVE + operand)),
            Step::Finish => self.leave(self.end, Exit::FINISH),
            _ => unreachable!("{step:?} stays on the straight line"),
        }
    }

    pub fn leave(&mut self, offset: usize, exit: Exit) {
        self.settle();
        let exit = self.exit(offset, exit);
        emit!(self, "jmp {exit}");
    }

    fn jump_for_fuel(&mut self, target: usize) {
        self.settle();
        emit!(self, "dec r11d", "jnz .L{target}");
        self.leave(target, Exit::OUT_OF_FUEL);
    }

    fn switch(&mut self, instruction: &Instruction<'_>) {
        let cases = instruction.table.len();
        self.settle();
        emit!(self, "cmp eax, {cases}", "jae 2f", "lea rdx, [rip+1f]");
        emit!(self, "movsxd rcx, dword ptr [rdx+rax*4]", "add rcx, rdx", "jmp rcx", "1:");
        for target in instruction.targets() {
            emit!(self, ".long .L{target}-1b");
        }
        emit!(self, "2:");
    }

    fn call(&mut self, index: usize) {
        let Some(&function) = self.functions.get(index) else { return emit!(self, "ud2") };
        let cells = i32::from(function.frame) - i32::from(function.takes);
        self.settle();
        emit!(self, "lea rdx, [rbp+4*{cells}]");
        self.enter(function.takes);
        self.jump_for_fuel(function.start as usize);
    }

    /// Reads the function's row: its start (4 bytes), its frame (2) and its arity (2).
    fn call_value(&mut self, arity: u32) {
        let (count, takes) = (self.functions.len(), arity as u8);
        emit!(self, "cmp eax, {count}");
        self.fault_if("ae", BadReference);
        emit!(self, "mov rcx, [rsi+{FUNCTIONS}]", "lea rcx, [rcx+rax*8]");
        emit!(self, "cmp word ptr [rcx+6], {arity}");
        self.fault_if("ne", BadReference);
        self.fetch_into("eax", Source::Pop, 0);
        self.settle();
        emit!(self, "movzx edx, word ptr [rcx+4]", "lea rdx, [rbp+rdx*4-4*{takes}]");
        emit!(self, "mov ecx, [rcx]");
        self.enter(takes);
        let out_of_fuel = Exit::OUT_OF_FUEL.0;
        emit!(self, "mov edx, {out_of_fuel}", "dec r11d", "jz .Lexit");
        self.jump_to_offset();
    }

    /// Opens the frame that ends at `rdx`, if both stacks have room.
    fn enter(&mut self, takes: u8) {
        let end = self.end;
        emit!(self, "cmp rdx, [rsi+{STACK_LIMIT}]");
        self.fault_if("a", StackFull);
        emit!(self, "cmp r10, [rsi+{RETURN_LIMIT}]");
        self.fault_if("e", StackFull);
        emit!(self, "mov [rbp], eax", "mov [r10+4], ebx", "lea ebx, [r12+{end}]", "mov [r10], ebx");
        emit!(self, "add r10, 8", "lea rbx, [rbp-4*{takes}]", "mov rbp, rdx");
    }

    fn return_to_caller(&mut self, is_pair: bool) {
        if is_pair {
            self.fetch_into("ecx", Source::Pop, 0);
            emit!(self, "mov [rbx], ecx", "lea rbp, [rbx+4]");
        } else {
            emit!(self, "mov rbp, rbx");
        }
        self.pending = 0;
        emit!(self, "sub r10, 8", "mov ebx, [r10+4]", "sub ebx, r8d", "add rbx, r8");
        emit!(self, "mov ecx, [r10]");
        self.resume();
    }
}
