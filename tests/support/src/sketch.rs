//! Images put together by hand, for tests and fuzzers.

use puce_vm::image::{Body, ExportRow, FunctionRow, HandlerRow, ImportRow, TaskRow, header};
use puce_vm::isa::{self, FINISH, ROWS, Source, Step};

/// An image's parts, free to be wrong.
#[derive(Clone)]
#[expect(missing_docs, reason = "the fields are those of `Body`")]
pub struct Sketch {
    pub global_cells: u32,
    pub operand_cells: u32,
    pub entry_task: u32,
    pub code: Vec<u8>,
    pub constants: Vec<u8>,
    pub functions: Vec<FunctionRow>,
    pub tasks: Vec<TaskRow>,
    pub handlers: Vec<HandlerRow>,
    pub imports: Vec<ImportRow>,
    pub exports: Vec<ExportRow>,
}

impl Sketch {
    /// An image whose outermost code has this frame, and no instructions yet.
    pub fn new(frame: u16) -> Self {
        Self {
            global_cells: 4,
            operand_cells: 8,
            entry_task: 0,
            code: vec![FINISH],
            constants: Vec::new(),
            functions: vec![FunctionRow { start: 1, frame, takes: 0, gives: 0 }],
            tasks: vec![TaskRow { cells: u32::from(frame) + 40, calls: 4 }],
            handlers: Vec::new(),
            imports: Vec::new(),
            exports: Vec::new(),
        }
    }

    /// The offset of the next instruction.
    pub fn here(&self) -> u32 {
        self.code.len() as u32
    }

    /// Starts another function.
    pub fn function(&mut self, frame: u16, takes: u8, gives: u8) -> &mut Self {
        self.functions.push(FunctionRow { start: self.here(), frame, takes, gives });
        self
    }

    /// Adds the instruction that is just this step, with this value for each of its operands.
    pub fn step(&mut self, step: Step, value: u32) -> &mut Self {
        let opcode = ROWS.iter().position(|row| *row == [step]);
        let opcode = opcode.unwrap_or_else(|| panic!("no row is just {step:?}"));
        isa::encode(opcode as u8, &[[value; 2]], &mut self.code);
        self
    }

    /// Leaves these cells on the stack, the last in `top`.
    pub fn cells(&mut self, cells: &[u32]) -> &mut Self {
        for (nth, &cell) in cells.iter().enumerate() {
            if nth > 0 {
                self.step(Step::Push(Source::Top), 0);
            }
            self.step(Step::Load(Source::I32), cell);
        }
        self
    }

    /// Adds so many instructions that are just this step.
    pub fn repeat(&mut self, step: Step, count: usize) -> &mut Self {
        (0..count).fold(self, |image, _| image.step(step, 0))
    }

    /// Ends the function.
    pub fn end(&mut self) {
        self.step(Step::Return, 0);
    }

    /// The image, with a sound header.
    pub fn bytes(&self) -> Vec<u8> {
        fn table<Row: Copy>(rows: &[Row], write: fn(Row, &mut Vec<u8>)) -> Vec<u8> {
            let mut bytes = Vec::new();
            rows.iter().for_each(|row| write(*row, &mut bytes));
            bytes
        }
        let body = Body {
            global_cells: self.global_cells,
            operand_cells: self.operand_cells,
            entry_task: self.entry_task,
            code: &self.code,
            constants: &self.constants,
            functions: &table(&self.functions, FunctionRow::write),
            tasks: &table(&self.tasks, TaskRow::write),
            handlers: &table(&self.handlers, HandlerRow::write),
            imports: &table(&self.imports, ImportRow::write),
            exports: &table(&self.exports, ExportRow::write),
        };
        sealed(&postcard::to_extend(&body, Vec::new()).expect("a vector takes any body"))
    }
}

/// These bytes as a body, behind a sound header.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    [&header(body), body].concat()
}

/// The least depth of the stack that a row can start on, and the depth that it then leaves. `call`
/// is what its last step takes and leaves, if that is a call.
pub fn depths(row: &[Step], call: (usize, usize)) -> (usize, usize) {
    let effects = row.iter().map(|step| step.stack_effect()).chain([call]);
    effects.fold((0, 0), |(needs, depth), (takes, gives)| {
        (needs + takes.saturating_sub(depth), depth.saturating_sub(takes) + gives)
    })
}
