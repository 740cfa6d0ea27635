//! Turns any bytes into an image that is valid, or nearly so.

use libfuzzer_sys::arbitrary::Unstructured;
use puce_vm::image::{ExportRow, FunctionRow, HandlerRow, ImportRow, TaskRow};
use puce_vm::isa::{self, CONSTANT_BIT, Operand, ROWS, Service, Source, Step, beneath};

use crate::firmware::ARITIES;
use puce_support::sketch::{Sketch, depths};

struct Cook<'a> {
    input: Unstructured<'a>,
    image: Sketch,
    /// The offsets in this function at which the stack is empty.
    targets: Vec<u32>,
    depth: usize,
}

pub fn cook(input: &[u8]) -> Vec<u8> {
    let image = Sketch::new(1);
    let mut cook = Cook { input: Unstructured::new(input), image, targets: Vec::new(), depth: 0 };
    cook.tables();
    for nth in 0..cook.image.functions.len() {
        cook.function(nth);
    }
    cook.image.bytes()
}

impl Cook<'_> {
    fn below(&mut self, limit: usize) -> u32 {
        self.input.choose_index(limit).unwrap_or(0) as u32
    }

    fn tables(&mut self) {
        self.image.global_cells = 1 + self.below(8);
        self.image.operand_cells = 0;
        self.image.constants = (0..self.below(20) as u8).collect();
        self.image.imports = (0..ARITIES.len() as u32).map(|hash| ImportRow { hash }).collect();
        self.image.tasks.clear();
        for _ in 0..=self.below(3) {
            let recursive = if self.below(4) == 1 { TaskRow::RECURSIVE } else { 0 };
            let (cells, calls) = (8 + self.below(24), 1 + self.below(4) as u16);
            self.image.tasks.push(TaskRow { cells, calls: calls | recursive });
        }
        self.image.entry_task = self.below(self.image.tasks.len());
        for function in 1..=self.below(4) as u16 {
            let (takes, gives) = (self.below(3) as u8, self.below(2) as u8);
            self.image.function(u16::from(takes) + 1, takes, gives);
            self.image.exports.push(ExportRow { hash: function.into(), function });
        }
    }

    fn function(&mut self, nth: usize) {
        let (start, locals) = (self.image.here(), self.below(6) as u16);
        let function = &mut self.image.functions[nth];
        (function.start, function.frame) = (start, function.frame + locals);
        let function = *function;
        self.targets = vec![start];
        for _ in 0..self.below(40) {
            let opcode = self.below(ROWS.len()) as u8;
            self.instruction(opcode, function);
        }
        self.settle(function.gives.into());
        self.image.step(if function.gives == 1 { Step::ReturnPair } else { Step::Return }, 0);
        self.depth = 0;
        if self.below(2) == 1 {
            let (end, target) = (self.image.here(), self.target());
            let start = start + self.below((end - start) as usize);
            self.image.handlers.push(HandlerRow { start, end, target, frame: function.frame });
        }
    }

    fn target(&mut self) -> u32 {
        let nth = self.below(self.targets.len());
        self.targets[nth as usize]
    }

    /// Pushes or drops cells until the stack has this depth.
    fn settle(&mut self, depth: usize) {
        for _ in depth..self.depth {
            self.image.step(Step::Load(Source::Pop), 0);
        }
        for _ in self.depth..depth {
            let cell = self.cell();
            self.image.step(Step::Push(Source::Top), 0).step(Step::Load(Source::I32), cell);
        }
        self.note(self.depth.max(depth));
        self.depth = depth;
    }

    fn note(&mut self, depth: usize) {
        self.image.operand_cells = self.image.operand_cells.max(depth as u32);
    }

    /// A number that is likely to lie near an end of the data or of the constants.
    fn cell(&mut self) -> u32 {
        match self.below(5) {
            0 => self.below(4),
            1 => self.below(512),
            2 => CONSTANT_BIT + self.below(24),
            3 => !self.below(8),
            _ => self.input.arbitrary().unwrap_or(0),
        }
    }

    fn instruction(&mut self, opcode: u8, function: FunctionRow) {
        let row = ROWS[usize::from(opcode)];
        let last = row[row.len() - 1];
        if last == [Step::ReturnPair, Step::Return][usize::from(function.gives)] {
            return;
        }
        let (callee, call) = self.callee(last);
        let (needs, leaves) = depths(row, call);
        let is_call =
            matches!(last, Step::Call(_) | Step::CallValue | Step::Firmware | Step::Serve);
        self.settle(if last.leaves() && !is_call { needs } else { needs.max(self.depth) });
        let end = self.image.here() + 1 + isa::operand_bytes(row) as u32;
        let mut values = Vec::new();
        for step in row {
            values
                .push(step.operands().map(|operand| self.operand(operand, function, callee, end)));
        }
        isa::encode(opcode, &values, &mut self.image.code);
        if let (Step::Switch, Some(&[cases, _])) = (last, values.last()) {
            (0..cases as u8).for_each(|_| self.image.code.extend([0, 0]));
        }
        self.depth = self.depth - needs + leaves;
        self.note(self.depth);
        if self.depth == 0 {
            self.targets.push(self.image.here());
        }
    }

    /// Chooses what a step calls, and gives its operand and its effect on the stack.
    fn callee(&mut self, step: Step) -> (u32, (usize, usize)) {
        let count = match step {
            Step::Serve => Service::ALL.len(),
            Step::Firmware => ARITIES.len(),
            Step::Call(_) | Step::CallValue => self.image.functions.len(),
            _ => return (0, (0, 0)),
        };
        let index = self.below(count);
        let (takes, gives) = match step {
            Step::Serve => Service::ALL[index as usize].cells(),
            Step::Firmware => ARITIES[index as usize],
            _ => {
                let FunctionRow { takes, gives, .. } = self.image.functions[index as usize];
                (usize::from(takes) + 1, usize::from(gives) + 1)
            }
        };
        match step {
            Step::CallValue => {
                ((beneath(takes) | beneath(gives) << 8) as u32, (takes, beneath(gives)))
            }
            _ => (index, (beneath(takes), beneath(gives))),
        }
    }

    fn operand(&mut self, operand: Operand, function: FunctionRow, callee: u32, end: u32) -> u32 {
        match operand {
            Operand::None => 0,
            _ if self.below(64) == 63 => self.cell(),
            Operand::Byte | Operand::Half | Operand::Word => self.cell(),
            Operand::Local | Operand::FarLocal => self.below(function.frame.into()),
            Operand::Global => self.below(self.image.global_cells as usize),
            Operand::Count => self.below(32),
            Operand::Divisor | Operand::FarDivisor => 1 + self.below(255),
            Operand::Cases => self.below(3),
            Operand::Ahead => self.below(64).saturating_sub(48),
            Operand::Back => end - self.target(),
            Operand::Far => self.target().wrapping_sub(end),
            _ => callee,
        }
    }
}
