//! An image as text, or as JSON, for `puce inspect bytecode`.

use super::DebugMap;
use crate::ir::view::{number, snake};
use crate::source::Sources;
use puce_vm::Image;
use puce_vm::fuel::OVERRUN;
use puce_vm::image::{ExportRow, FunctionRow, HandlerRow, ImportRow, TaskRow};
use puce_vm::isa::{Instruction, Operand, Service, Source, Step};
use serde::Serialize;
use std::fmt;

/// An image spelt out. It prints as text and serialises as JSON.
#[derive(Serialize)]
pub struct Listing {
    image_bytes: usize,
    constant_bytes: usize,
    global_bytes: usize,
    tasks: usize,
    /// The most processor instructions by which a slice outlasts its fuel.
    overrun: u32,
    /// The signature hash of each import.
    imports: Vec<u32>,
    /// The signature hash and the function of each entry point.
    exports: Vec<(u32, u16)>,
    /// The start, the end and the target of each handler.
    handlers: Vec<[u32; 3]>,
    pub(crate) functions: Vec<FunctionListing>,
}

#[derive(Serialize)]
pub(crate) struct FunctionListing {
    pub(crate) name: Option<String>,
    frame_cells: u16,
    pub(crate) instructions: Vec<Line>,
}

#[derive(Serialize)]
pub(crate) struct Line {
    pub(crate) offset: usize,
    bytes: Vec<u8>,
    pub(crate) steps: Vec<String>,
    pub(crate) source: Option<SourceLine>,
}

#[derive(Serialize, PartialEq)]
pub(crate) struct SourceLine {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) text: String,
}

/// Spells out an image, verified or not, beside its source if that is at hand.
pub fn disassemble(image: &Image<'_>, source: Option<(&DebugMap, &Sources)>) -> Listing {
    let body = &image.body;
    let rows: Vec<_> = FunctionRow::table(body.functions).iter().map(FunctionRow::read).collect();
    let mut listed = 0;
    let functions = rows.iter().enumerate().map(|(index, row)| {
        let end = rows.get(index + 1).map_or(body.code.len(), |next| next.start as usize);
        let code = body.code.get(..end).unwrap_or(body.code);
        let mut offset = listed.max(row.start as usize);
        let mut instructions = Vec::new();
        while offset < code.len() {
            let decoded = Instruction::decode(code, offset);
            listed = decoded.as_ref().map_or(offset + 1, |instruction| instruction.end);
            let steps = decoded.map_or(vec!["invalid".into()], |instruction| steps(&instruction));
            let source = source.and_then(|source| source_line(source, offset as u32));
            instructions.push(Line { offset, bytes: code[offset..listed].to_vec(), steps, source });
            offset = listed;
        }
        let name = source.and_then(|(map, _)| map.function_at(row.start)).map(String::from);
        FunctionListing { name, frame_cells: row.frame, instructions }
    });
    let exports = ExportRow::table(body.exports).iter().map(ExportRow::read);
    let handlers = HandlerRow::table(body.handlers).iter().map(HandlerRow::read);
    Listing {
        image_bytes: image.bytes,
        constant_bytes: body.constants.len(),
        global_bytes: body.global_cells as usize * 4,
        tasks: TaskRow::table(body.tasks).len(),
        imports: ImportRow::table(body.imports)
            .iter()
            .map(|row| ImportRow::read(row).hash)
            .collect(),
        overrun: body.overrun(),
        exports: exports.map(|row| (row.hash, row.function)).collect(),
        handlers: handlers.map(|row| [row.start, row.end, row.target]).collect(),
        functions: functions.collect(),
    }
}

fn source_line((map, sources): (&DebugMap, &Sources), offset: u32) -> Option<SourceLine> {
    let span = map.frames(offset, None).first()?.span;
    let (_, file) = sources.files().find(|&(id, _)| id == span.file)?;
    let line = file.position(span.start).line;
    // Many instructions can share a line of any length.
    let text = file.line(line).trim_start().chars().take(100).collect();
    Some(SourceLine { file: file.name().into(), line, text })
}

/// A step's name, without its operands.
fn verb(step: Step) -> String {
    match step {
        Step::Load(_) => "load".into(),
        Step::Push(_) => "push".into(),
        Step::Set(_) => "set".into(),
        Step::Op(op, _) => snake(op),
        Step::Reverse(op, _) => format!("{}.reversed", snake(op)),
        Step::Apply(op) => snake(op),
        Step::Test(condition, _) => format!("test.{}", snake(condition)),
        Step::Long(op) => format!("{}.i64", snake(op)),
        Step::Read(width, _) => format!("read.{}", snake(width)),
        Step::Write(width, ..) => format!("write.{}", snake(width)),
        Step::Branch(condition, _) => format!("branch.{}", snake(condition)),
        Step::Loop(condition, _) => format!("loop.{}", snake(condition)),
        Step::Jump(_) => "jump".into(),
        Step::Call(_) => "call".into(),
        _ => snake(step),
    }
}

/// A step with its operands: their values if there are any, or else their kinds.
fn spell(step: Step, values: Option<[u32; 2]>) -> String {
    let mut words = vec![verb(step)];
    for nth in if let Step::Write(..) = step { [1, 0] } else { [0, 1] } {
        let (source, operand) = (step.sources()[nth], step.operands()[nth]);
        let value = values.map(|values| values[nth]);
        words.push(match (source, operand, value) {
            (Source::Top, Operand::None, _) => continue,
            (Source::Zero, ..) => "0".into(),
            (Source::One, ..) => "1".into(),
            (Source::Top, _, None) => snake(operand),
            (_, Operand::None, _) | (_, _, None) => snake(source),
            (_, Operand::Ahead | Operand::Back | Operand::Far | Operand::Cases, _) => continue,
            (_, Operand::Service, Some(value)) => {
                Service::ALL.get(value as usize).map_or(number(value), snake)
            }
            (_, Operand::Function | Operand::FarFunction, Some(value)) => format!("fn{value}"),
            (_, Operand::Import, Some(value)) => format!("import{value}"),
            (Source::Local | Source::FarLocal, _, Some(value)) => format!("l{value}"),
            (Source::Global, _, Some(value)) => format!("g{value}"),
            (Source::Frame, _, Some(value)) => format!("&l{value}"),
            (Source::Constant, _, Some(value)) => format!("&c{value}"),
            (Source::I16, _, Some(value)) => number(value as i16 as u32),
            (_, _, Some(value)) => number(value),
        });
    }
    words.join(" ")
}

/// A row of the instruction table as the listing spells it, with each operand's kind.
pub fn mnemonic(row: &[Step]) -> String {
    row.iter().map(|&step| spell(step, None)).collect::<Vec<_>>().join("; ")
}

fn steps(instruction: &Instruction<'_>) -> Vec<String> {
    let mut steps: Vec<_> =
        instruction.steps.iter().map(|&(step, values)| spell(step, Some(values))).collect();
    let targets: Vec<_> = instruction.targets().map(|target| target.to_string()).collect();
    if let Some(last) = steps.last_mut().filter(|_| !targets.is_empty()) {
        *last += &format!(" -> {}", targets.join(", "));
    }
    steps
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { image_bytes, constant_bytes, global_bytes, tasks, .. } = self;
        writeln!(f, "image: {image_bytes} bytes, constants: {constant_bytes} bytes")?;
        writeln!(f, "globals: {global_bytes} bytes, tasks: {tasks}")?;
        if self.overrun > OVERRUN {
            writeln!(f, "a slice can outlast its fuel by {} instructions", self.overrun)?;
        }
        for (index, hash) in self.imports.iter().enumerate() {
            writeln!(f, "import{index}: {hash:#010x}")?;
        }
        for (hash, function) in &self.exports {
            writeln!(f, "entry point {hash:#010x}: fn{function}")?;
        }
        for [start, end, target] in &self.handlers {
            writeln!(f, "try {start}..{end} -> {target}")?;
        }
        for (index, function) in self.functions.iter().enumerate() {
            let name = function.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
            writeln!(f, "\nfn{index}{name}, frame of {} cells", function.frame_cells)?;
            let mut shown = None;
            for line in &function.instructions {
                if let Some(source) = line.source.as_ref().filter(|&source| Some(source) != shown) {
                    writeln!(
                        f,
                        "  // {}:{}  {}",
                        source.file,
                        source.line,
                        source.text.trim_end()
                    )?;
                    shown = Some(source);
                }
                writeln!(f, "  {:5}  {}", line.offset, line.steps.join("; "))?;
            }
        }
        Ok(())
    }
}
