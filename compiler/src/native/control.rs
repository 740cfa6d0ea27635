//! Templates for jumps, calls and returns. They use fuel exactly as the interpreter does.

use std::mem::offset_of;

use puce_vm::FaultKind::{BadReference, StackFull};
use puce_vm::engine::{Bounds, Registers};
use puce_vm::isa::{Instruction, Reach, Source, Step};

use super::{Exit, Writer, emit};

const STACK_LIMIT: usize = offset_of!(Bounds, stack_limit);
const RETURN_LIMIT: usize = offset_of!(Bounds, return_limit);
const SETTLED: usize = offset_of!(Registers, settled);
const FUNCTIONS: usize = offset_of!(Bounds, functions);

impl Writer {
    /// The step that ends an instruction by leaving the straight line.
    pub fn transfer(&mut self, step: Step, operand: u32, instruction: &Instruction<'_>) {
        let target = instruction.targets().next().unwrap_or(self.end);
        match step {
            Step::Branch(condition, source) => {
                let flags = self.compare(condition, source, operand);
                self.update_stack();
                emit!(self, "j{flags} .L{target}");
            }
            Step::Loop(condition, source) => {
                let flags = self.compare(condition.negated(), source, operand);
                self.update_stack();
                emit!(self, "j{flags} 1f");
                self.jump_back(target);
                emit!(self, "1:");
            }
            Step::Jump(Reach::Ahead) => {
                self.update_stack();
                emit!(self, "jmp .L{target}");
            }
            Step::Jump(Reach::Back) => self.jump_back(target),
            Step::Jump(Reach::Far) => self.go_to(target),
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
        self.update_stack();
        let exit = self.exit(offset, exit);
        emit!(self, "jmp {exit}");
    }

    fn jump_back(&mut self, target: usize) {
        let distance = self.end.wrapping_sub(target) as u32;
        self.update_stack();
        emit!(self, "sub r11d, {distance}", "jns .L{target}");
        self.leave(target, Exit::OUT_OF_FUEL);
    }

    /// Pays for the code that has been passed, and notes that `edx` is the offset to pay from next.
    /// Leaves the flags of the work that is left.
    fn pay_for_code(&mut self) {
        let end = self.end;
        emit!(self, "add r11d, [rdi+{SETTLED}]", "add edx, r12d", "mov [rdi+{SETTLED}], edx");
        emit!(self, "lea edx, [r12+{end}]", "sub r11d, edx");
    }

    fn go_to(&mut self, target: usize) {
        self.update_stack();
        emit!(self, "mov edx, {target}");
        self.pay_for_code();
        emit!(self, "jns .L{target}");
        self.leave(target, Exit::OUT_OF_FUEL);
    }

    /// The same, for the offset in `ecx`.
    fn go_to_offset(&mut self) {
        let out_of_fuel = Exit::OUT_OF_FUEL.0;
        emit!(self, "mov edx, ecx");
        self.pay_for_code();
        emit!(self, "mov edx, {out_of_fuel}", "js .Lexit");
        self.jump_to_offset();
    }

    fn switch(&mut self, instruction: &Instruction<'_>) {
        let (cases, past_table) = (instruction.table.len(), self.end);
        self.update_stack();
        emit!(self, "mov ecx, {past_table}", "cmp eax, {cases}", "jae 2f", "lea rdx, [rip+1f]");
        emit!(self, "mov ecx, [rdx+rax*4]", "2:");
        // The table is not passed through, and costs nothing.
        self.end -= 2 * cases;
        self.go_to_offset();
        emit!(self, "1:");
        for target in instruction.targets() {
            emit!(self, ".long {target}");
        }
    }

    fn call(&mut self, index: usize) {
        let Some(&function) = self.functions.get(index) else { return emit!(self, "ud2") };
        let cells = i32::from(function.frame) - i32::from(function.takes);
        self.update_stack();
        emit!(self, "lea rdx, [rbp+4*{cells}]");
        self.enter(function.takes);
        self.go_to(function.start as usize);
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
        self.update_stack();
        emit!(self, "movzx edx, word ptr [rcx+4]", "lea rdx, [rbp+rdx*4-4*{takes}]");
        emit!(self, "mov ecx, [rcx]");
        self.enter(takes);
        self.go_to_offset();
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
        emit!(self, "mov ecx, [r10]", "sub ecx, r12d");
        self.go_to_offset();
    }
}
