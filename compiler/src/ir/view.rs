//! The IR as text, or as JSON, for `puce inspect ir`.

use super::*;
use serde::Serialize;
use std::fmt;

/// A program's functions that can run, spelt out. It prints as text and serialises as JSON.
#[derive(Serialize)]
pub struct View {
    functions: Vec<FunctionView>,
}

#[derive(Serialize)]
struct FunctionView {
    name: String,
    /// The size in bytes of each object in the frame.
    objects: Vec<u32>,
    blocks: Vec<BlockView>,
}

#[derive(Serialize)]
struct BlockView {
    name: String,
    params: Vec<String>,
    handler: Option<String>,
    instructions: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    results: Vec<String>,
    op: String,
    args: Vec<String>,
    targets: Vec<String>,
}

impl View {
    /// Spells `program` out.
    pub fn new(program: &Program) -> Self {
        let mut ids: Vec<_> = CallGraph::new(program).functions().collect();
        ids.sort();
        let function = |id: FunctionId| {
            let function = &program.functions[id.index()];
            let blocks = function.ids().map(|id| program.block_view(id, &function[id])).collect();
            FunctionView { name: function.name.clone(), objects: function.objects.clone(), blocks }
        };
        Self { functions: ids.into_iter().map(function).collect() }
    }
}

fn temps(temps: &[Temp]) -> Vec<String> {
    temps.iter().map(|temp| format!("t{}", temp.0)).collect()
}

/// `WrapAdd` as `wrap_add`.
pub(crate) fn snake(name: impl fmt::Debug) -> String {
    let (mut out, mut after_lowercase) = (String::new(), false);
    for letter in format!("{name:?}").chars() {
        if letter.is_uppercase() && after_lowercase {
            out.push('_');
        }
        after_lowercase = letter.is_lowercase();
        out.push(letter.to_ascii_lowercase());
    }
    out
}

impl Program {
    fn block_view(&self, id: BlockId, block: &Block) -> BlockView {
        let inst = |inst: &Inst| Line {
            results: temps(&inst.results),
            op: self.op_name(inst.op),
            args: self.value_names(&inst.args),
            targets: Vec::new(),
        };
        let op = match &block.exit {
            Exit::Jump(_) => "jump".into(),
            Exit::Branch(condition, ..) => format!("branch {}", snake(condition)),
            Exit::Switch(..) => "switch".into(),
            Exit::Try(_) => "try".into(),
            Exit::Return(_) => "return".into(),
            Exit::Fail(_) => "fail".into(),
            Exit::Unreachable => "unreachable".into(),
        };
        let target =
            |edge: &Edge| format!("b{}{}", edge.to.0, bracketed(&self.value_names(&edge.args)));
        let targets = block.exit.edges().iter().map(target).collect();
        let exit =
            Line { results: Vec::new(), op, args: self.value_names(block.exit.args()), targets };
        BlockView {
            name: format!("b{}", id.0),
            params: temps(&block.params),
            handler: block.handler.map(|handler| format!("b{}", handler.0)),
            instructions: block.insts.iter().map(inst).chain([exit]).collect(),
        }
    }

    fn op_name(&self, op: Op) -> String {
        let name = |function: FunctionId| &self.functions[function.index()].name;
        match op {
            Op::Copy | Op::CallValue => snake(op),
            Op::Get(variable) => format!("get v{}", variable.0),
            Op::Set(variable) => format!("set v{}", variable.0),
            Op::Binary(op) => snake(op),
            Op::Proven(op) => format!("{}.proven", snake(op)),
            Op::Unary(op) => snake(op),
            Op::Test(condition) => format!("test {}", snake(condition)),
            Op::Wide(op) => format!("{}.i64", snake(op)),
            Op::Offset(stride) => format!("offset.{stride}"),
            Op::Read(width) => format!("read.{}", snake(width)),
            Op::Write(width) => format!("write.{}", snake(width)),
            Op::Call(function) => format!("call {}", name(function)),
            Op::Firmware(import) => format!("firmware {}", self.imports[import.index()].signature),
            Op::Spawn(spawn) => format!("spawn {}", name(self.spawns[spawn.index()].function)),
            Op::Service(service) => snake(service),
        }
    }

    fn value_names(&self, values: &[Value]) -> Vec<String> {
        let name = |&value: &Value| match value {
            Value::Temp(temp) => format!("t{}", temp.0),
            Value::Number(bits) => number(bits),
            Value::Function(function) => format!("fn {}", self.functions[function.index()].name),
            Value::Address(object, offset) => {
                let object = match object {
                    Object::Global(index) => self.globals[index as usize].name.clone(),
                    Object::Constant(index) => format!("constant{index}"),
                    Object::Frame(index) => format!("object{index}"),
                };
                if offset == 0 { format!("&{object}") } else { format!("&{object}{offset:+}") }
            }
        };
        values.iter().map(name).collect()
    }
}

/// A cell has no type, so a large one is shown as bits.
pub(crate) fn number(bits: u32) -> String {
    match bits as i32 {
        small @ -0xFF_FFFF..=0xFF_FFFF => small.to_string(),
        _ => format!("{bits:#010x}"),
    }
}

fn bracketed(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for function in &self.functions {
            writeln!(f, "fn {}", function.name)?;
            for (index, bytes) in function.objects.iter().enumerate().filter(|(_, n)| **n > 0) {
                writeln!(f, "  object{index}: {bytes} bytes")?;
            }
            for block in &function.blocks {
                let handler = block.handler.as_ref().map(|name| format!(" caught by {name}"));
                let params = bracketed(&block.params);
                writeln!(f, "  {}{params}{}:", block.name, handler.unwrap_or_default())?;
                for line in &block.instructions {
                    let part = |before, items: &[String], after| match items {
                        [] => String::new(),
                        _ => format!("{before}{}{after}", items.join(", ")),
                    };
                    let (results, args) =
                        (part("", &line.results, " = "), part(" ", &line.args, ""));
                    writeln!(
                        f,
                        "    {results}{}{args}{}",
                        line.op,
                        part(" -> ", &line.targets, "")
                    )?;
                }
            }
        }
        Ok(())
    }
}
