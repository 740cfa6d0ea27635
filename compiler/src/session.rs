//! A program that grows one entry at a time, for a REPL.
//!
//! Each entry becomes an image of its own, whose outermost code is that entry's statements alone.
//! The entries before it are checked again for their declarations, which gives every global and
//! function the number that it had, and the globals' values are carried from one VM to the next.

use std::collections::HashMap;

use puce_vm::{Host, Vm};

use crate::check::{Input, SessionEntry};
use crate::diagnostic::Diagnostic;
use crate::evaluate::Memory;
use crate::lower::{self, Lowered};
use crate::select::{self, Executable, Level};
use crate::source::{FileId, Sources, Span};
use crate::syntax::with_deep_stack;
use crate::typed::{Constant, ConstantId, Expr, ExprKind, Global, GlobalId, Program, Type, Value};
use crate::{Checked, Loader, Options, check_input};

/// The entries that have run so far, and what they left in the globals.
pub struct Session {
    options: Options,
    /// The entries that later ones may need.
    kept: Vec<Kept>,
    /// The files that they import, as they were then.
    files: HashMap<String, String>,
    /// The results of their constants, which may have taken long to compute.
    constants: Vec<Value>,
    globals: Vec<Saved>,
    entries: usize,
}

struct Kept {
    name: String,
    text: String,
    /// The offset of the statement at which it stopped.
    reached: u32,
}

/// The value of a global.
enum Saved {
    Cells(Vec<u32>),
    /// Text and functions are at other places in the next image.
    Value(Value),
}

/// What an entry compiles to.
pub struct Attempt {
    /// The entries and their imports.
    pub sources: Sources,
    /// What there is to say about this entry.
    pub diagnostics: Vec<Diagnostic>,
    /// Its code, unless it has an error.
    pub step: Option<Step>,
}

/// An entry that is ready to run.
pub struct Step {
    /// Its image.
    pub executable: Executable,
    /// The canonical signature of each firmware function that is declared.
    pub imports: Vec<String>,
    entry: Kept,
    file: FileId,
    imported: HashMap<String, String>,
    constants: Vec<Value>,
    declares: bool,
    /// The script's globals, and then one that counts the statements that have finished.
    globals: Vec<Global>,
    statements: Vec<Span>,
    lowered: Lowered,
}

fn holds_references(ty: &Type) -> bool {
    ty.contains(&|part| matches!(part, Type::Text | Type::Function(_)))
}

fn assign(program: &Program, global: GlobalId, kind: ExprKind) -> Expr {
    let (ty, span) = (&program[global].ty, program[global].span);
    let [place, value] =
        [ExprKind::Global(global), kind].map(|kind| Box::new(Expr { kind, ty: ty.clone(), span }));
    Expr { kind: ExprKind::Assign(place, value), ty: Type::Unit, span }
}

impl Session {
    /// A session in which nothing has been entered. It never optimises.
    pub fn new(options: Options) -> Session {
        Session {
            options,
            kept: Vec::new(),
            files: HashMap::new(),
            constants: Vec::new(),
            globals: Vec::new(),
            entries: 0,
        }
    }

    /// Compiles the next entry. It has no effect on later ones until it is [finished](Self::finish).
    pub fn compile(&mut self, text: &str, loader: &mut Loader<'_>) -> Attempt {
        self.entries += 1;
        let entry = Kept {
            name: format!("<input {}>", self.entries),
            text: text.to_owned(),
            reached: u32::MAX,
        };
        let mut sources = Sources::new();
        let add = |kept: &Kept| SessionEntry {
            file: sources.add(&kept.name, &kept.text),
            reached: kept.reached,
        };
        let entries: Vec<_> = self.kept.iter().chain([&entry]).map(add).collect();
        let file = entries[self.kept.len()].file;
        let mut imported = HashMap::new();
        let mut load = |path: &str| match self.files.get(path) {
            Some(text) => Ok(text.clone()),
            None => loader(path).inspect(|text| _ = imported.insert(path.to_owned(), text.clone())),
        };
        let mut constants = self.constants.clone();
        let input = Input::Session(&entries, &mut constants);
        let Checked { sources, mut diagnostics, index, program } =
            check_input(sources, input, &self.options, &mut load);
        let declares = index
            .definitions
            .iter()
            .any(|it| it.parent.is_some() && it.span.is_some_and(|span| span.file == file));

        let step = with_deep_stack(|| {
            let mut program = program?;
            let statements = self.instrument(&mut program);
            let all: Vec<GlobalId> = (0..program.globals.len()).map(GlobalId).collect();
            let mut lowered = lower::lower_keeping(&program, &all);
            let generated = select::generate(std::mem::take(&mut lowered.program), Level::None);
            let executable = generated.map_err(|error| diagnostics = vec![error]).ok()?;
            let imports = program.imports.into_iter().map(|import| import.canonical).collect();
            Some(Step {
                executable,
                imports,
                entry,
                file,
                imported,
                constants,
                declares,
                globals: program.globals,
                statements,
                lowered,
            })
        });
        Attempt { sources, diagnostics, step }
    }

    /// Makes the outermost code restore the saved values and count its statements; gives those.
    fn instrument(&self, program: &mut Program) -> Vec<Span> {
        let mut code = Vec::new();
        for (global, saved) in (0..).map(GlobalId).zip(&self.globals) {
            let Saved::Value(value) = saved else { continue };
            let ty = program[global].ty.clone();
            let kind = if ty.is_aggregate() {
                program.constants.push(Constant { name: String::new(), ty, value: value.clone() });
                ExprKind::Constant(ConstantId(program.constants.len() - 1))
            } else {
                ExprKind::Literal(value.clone())
            };
            code.push(assign(program, global, kind));
        }
        let (main, counter) = (program.main, GlobalId(program.globals.len()));
        program.globals.push(Global {
            name: String::new(),
            ty: Type::INT,
            mutable: true,
            span: program[main].span,
        });
        let count = |program: &Program, done: usize| {
            assign(program, counter, ExprKind::Literal(Value::Int(done as i64)))
        };

        let ExprKind::Block(statements) =
            std::mem::replace(&mut program[main].body.kind, ExprKind::Break)
        else {
            return Vec::new();
        };
        let spans: Vec<Span> = statements.iter().map(|statement| statement.span).collect();
        for (done, statement) in statements.into_iter().enumerate() {
            code.extend([count(program, done + 1), statement]);
        }
        code.push(count(program, spans.len() + 1));
        program[main].body.kind = ExprKind::Block(code);
        spans
    }

    /// Gives a VM that has just loaded the step's image the values of the globals.
    pub fn restore<H: Host>(&self, step: &Step, vm: &mut Vm<'_, H>) {
        for (saved, offset) in self.globals.iter().zip(&step.executable.global_offsets) {
            if let Saved::Cells(cells) = saved {
                vm.globals()[*offset as usize / 4..][..cells.len()].copy_from_slice(cells);
            }
        }
    }

    /// Keeps what the step has declared and changed, however it ended. Variables whose declarations
    /// it did not get past are forgotten.
    pub fn finish<H: Host>(&mut self, mut step: Step, vm: &mut Vm<'_, H>) {
        let offsets = &step.executable.global_offsets;
        step.globals.pop();
        let Some(started) =
            (vm.globals()[offsets[step.globals.len()] as usize / 4] as usize).checked_sub(1)
        else {
            // It stopped before the old values were all back, so they still stand.
            return;
        };
        let stopped_at = step.statements.get(started);
        let has_functions = step.globals.iter().any(|global| global.ty.holds_function());
        let is_kept = (step.declares || has_functions)
            && stopped_at.is_none_or(|span| span.file == step.file);
        if is_kept {
            self.kept.push(Kept {
                reached: stopped_at.map_or(u32::MAX, |span| span.start),
                ..step.entry
            });
            self.files.extend(step.imported);
            self.constants = step.constants;
        } else {
            step.globals.truncate(self.globals.len());
        }
        let save = |(global, offset): (&Global, &u32)| {
            let memory = Memory { vm, lowered: &step.lowered };
            match holds_references(&global.ty).then(|| memory.read(*offset, &global.ty)).flatten() {
                Some(value) => Saved::Value(value),
                None => Saved::Cells(
                    vm.globals()[*offset as usize / 4..][..global.ty.size().div_ceil(4) as usize]
                        .to_vec(),
                ),
            }
        };
        self.globals = step.globals.iter().zip(offsets).map(save).collect();
    }
}
