//! Templates for operations and comparisons.

use puce_vm::FaultKind::*;
use puce_vm::arith::{Binary, Condition, Unary, Wide};
use puce_vm::isa::Source;

use super::memory::Operand;
use super::{Writer, emit};

impl Writer {
    pub fn binary(&mut self, op: Binary, source: Source, value: u32) {
        let right = self.fetch(source, value);
        self.operate(op, right);
    }

    pub fn reversed(&mut self, op: Binary, source: Source, value: u32) {
        emit!(self, "mov ecx, eax");
        self.fetch_into("eax", source, value);
        self.operate(op, Operand::Register("ecx"));
    }

    /// `eax = eax op right`
    fn operate(&mut self, op: Binary, right: Operand) {
        use Binary::*;
        match op {
            Add | WrapAdd => emit!(self, "add eax, {right}"),
            Sub | WrapSub => emit!(self, "sub eax, {right}"),
            Mul | WrapMul => emit!(self, "imul eax, {right}"),
            And => emit!(self, "and eax, {right}"),
            Or => emit!(self, "or eax, {right}"),
            Xor => emit!(self, "xor eax, {right}"),
            Div | Rem | DivU | RemU => self.divide(op, right),
            Shl => self.shift("shl", right),
            Shr => self.shift("sar", right),
            ShrU => self.shift("shr", right),
            Rotate => emit!(self, "mov ecx, {right}", "rol eax, cl"),
            FAdd => self.float("addss", right),
            FSub => self.float("subss", right),
            FMul => self.float("mulss", right),
            FDiv => self.float("divss", right),
            Bound => {
                emit!(self, "cmp eax, {right}");
                self.fault_if("ae", IndexOutOfRange);
            }
        }
        if matches!(op, Add | Sub | Mul) {
            self.fault_if("o", Overflow);
        }
    }

    fn shift(&mut self, shift: &str, count: Operand) {
        if let Operand::Number(0..32) = count {
            return emit!(self, "{shift} eax, {count}");
        }
        emit!(self, "mov ecx, {count}", "cmp ecx, 32");
        self.fault_if("ae", ShiftOutOfRange);
        emit!(self, "{shift} eax, cl");
    }

    fn divide(&mut self, op: Binary, divisor: Operand) {
        if let (Binary::Div | Binary::Rem, Operand::Number(divisor @ 1..0x8000_0000)) =
            (op, divisor)
        {
            // Multiplies by a reciprocal that is just too large, and then rounds toward zero.
            let shift = 31 + divisor.next_power_of_two().ilog2();
            let reciprocal = (1u64 << shift) / u64::from(divisor) + 1;
            emit!(self, "movsxd rcx, eax", "mov edx, {reciprocal}", "imul rcx, rdx");
            emit!(self, "sar rcx, {shift}", "cdq", "sub ecx, edx");
            return match op {
                Binary::Div => emit!(self, "mov eax, ecx"),
                _ => emit!(self, "imul ecx, {divisor}", "sub eax, ecx"),
            };
        }
        emit!(self, "mov ecx, {divisor}");
        self.divide_registers(op, ["eax", "ecx", "edx"], "cdq");
    }

    /// Divides `a` by `c`, into `a`. `extend` gives `d` the sign of `a`.
    fn divide_registers(&mut self, op: Binary, [a, c, d]: [&str; 3], extend: &str) {
        emit!(self, "test {c}, {c}");
        self.fault_if("z", DivideByZero);
        if matches!(op, Binary::DivU | Binary::RemU) {
            emit!(self, "xor edx, edx", "div {c}");
        } else {
            // The processor would trap on the least number divided by -1.
            emit!(self, "cmp {c}, -1", "jne 1f", "xor edx, edx", "neg {a}");
            if op == Binary::Div {
                self.fault_if("o", Overflow);
            }
            emit!(self, "jmp 2f", "1: {extend}", "idiv {c}", "2:");
        }
        if matches!(op, Binary::Rem | Binary::RemU) {
            emit!(self, "mov {a}, {d}");
        }
    }

    /// Puts `eax` in `xmm0`, and the operand in `xmm1`.
    fn floats(&mut self, right: Operand) {
        match right {
            Operand::Number(_) => emit!(self, "mov ecx, {right}", "movd xmm1, ecx"),
            _ => emit!(self, "movd xmm1, {right}"),
        }
        emit!(self, "movd xmm0, eax");
    }

    fn float(&mut self, operation: &str, right: Operand) {
        self.floats(right);
        emit!(self, "{operation} xmm0, xmm1", "movd eax, xmm0");
    }

    /// Compares `top` with a source, and gives the condition of the flags that then holds with
    /// `condition`.
    pub fn compare(&mut self, condition: Condition, source: Source, value: u32) -> &'static str {
        use Condition::*;
        let right = self.fetch(source, value);
        match condition {
            Eq | Ne | Lt | Ge | Gt | Le | LtU | GeU | GtU | LeU => emit!(self, "cmp eax, {right}"),
            AnyBit | NoBit => emit!(self, "test eax, {right}"),
            _ => self.floats(right),
        }
        match condition {
            FEq | FNe => emit!(self, "cmpeqss xmm0, xmm1", "movd ecx, xmm0", "test ecx, ecx"),
            FGt | FNotGt | FGe | FNotGe => emit!(self, "ucomiss xmm0, xmm1"),
            FLt | FNotLt | FLe | FNotLe => emit!(self, "ucomiss xmm1, xmm0"),
            _ => {}
        }
        match condition {
            Eq | NoBit | FNe => "e",
            Ne | AnyBit | FEq => "ne",
            Lt => "l",
            Ge => "ge",
            Gt => "g",
            Le => "le",
            LtU | FNotLe | FNotGe => "b",
            GeU | FLe | FGe => "ae",
            GtU | FLt | FGt => "a",
            LeU | FNotLt | FNotGt => "be",
        }
    }

    pub fn unary(&mut self, op: Unary) {
        if let Some((low, high)) = op.fits() {
            let (bias, span) = (-low, high - low);
            emit!(self, "lea ecx, [rax+{bias}]", "cmp ecx, {span}");
            return self.fault_if("a", ValueOutOfRange);
        }
        match op {
            Unary::IntToFloat => self.convert_to_float("eax"),
            Unary::UnsignedToFloat => self.convert_to_float("rax"),
            Unary::Sqrt => emit!(self, "movd xmm0, eax", "sqrtss xmm0, xmm0", "movd eax, xmm0"),
            _ => {
                // NaN, and whatever does not fit in 64 bits, becomes the least number.
                let narrow = if op == Unary::FloatToInt { "movsxd rdx" } else { "mov edx" };
                emit!(self, "movd xmm0, eax", "cvttss2si rcx, xmm0", "mov eax, ecx");
                emit!(self, "{narrow}, ecx", "cmp rdx, rcx");
                self.fault_if("ne", ValueOutOfRange);
            }
        }
    }

    fn convert_to_float(&mut self, integer: &str) {
        emit!(self, "xorps xmm0, xmm0", "cvtsi2ss xmm0, {integer}", "movd eax, xmm0");
    }

    /// Joins `eax` and the cell beneath it in `rax`.
    fn join(&mut self) {
        self.fetch_into("edx", Source::Pop, 0);
        emit!(self, "shl rax, 32", "or rax, rdx");
    }

    pub fn wide(&mut self, op: Wide) {
        // The left operand goes to `rax`, and the right one to `rcx`.
        let (takes, gives) = op.cells();
        if takes == 4 {
            self.join();
        }
        if takes > 2 {
            emit!(self, "mov rcx, rax");
            self.fetch_into("eax", Source::Pop, 0);
            self.join();
        }
        match op {
            Wide::Add => emit!(self, "add rax, rcx"),
            Wide::Sub => emit!(self, "sub rax, rcx"),
            Wide::Mul => emit!(self, "imul rax, rcx"),
            Wide::Div => self.divide_registers(Binary::Div, ["rax", "rcx", "rdx"], "cqo"),
            Wide::Rem => self.divide_registers(Binary::Rem, ["rax", "rcx", "rdx"], "cqo"),
            Wide::Shl | Wide::Shr => {
                let shift = if op == Wide::Shl { "shl" } else { "sar" };
                emit!(self, "cmp ecx, 64");
                self.fault_if("ae", ShiftOutOfRange);
                emit!(self, "{shift} rax, cl");
            }
            Wide::Less => emit!(self, "cmp rax, rcx", "setl al", "movzx eax, al"),
            Wide::Product => {
                let left = self.pop();
                emit!(self, "cdqe", "movsxd rcx, {left}", "imul rax, rcx");
            }
            Wide::ToFloat => {
                self.join();
                self.convert_to_float("rax");
            }
            Wide::FromFloat => {
                // The least number stands for a failure, unless the float is that very number.
                let least = (i64::MIN as f32).to_bits();
                emit!(self, "movd xmm0, eax", "cmp eax, {least:#x}", "cvttss2si rax, xmm0");
                emit!(self, "je 1f", "cmp rax, 1");
                self.fault_if("o", ValueOutOfRange);
                emit!(self, "1:");
            }
        }
        if matches!(op, Wide::Add | Wide::Sub | Wide::Mul) {
            self.fault_if("o", Overflow);
        }
        if gives == 2 {
            self.push("eax");
            emit!(self, "shr rax, 32");
        }
    }
}
