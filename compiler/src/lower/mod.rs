//! Lowering: the typed tree becomes control-flow graphs over cells.
//!
//! The code is plain, and every check that the language asks for is in it; making it fast is the
//! optimiser's job. Only what the outermost code and the entry points reach is lowered.
//!
//! [`typed::Layout`] says which cells hold a value, and the module `types` has all the code that
//! depends on that.

mod arithmetic;
mod body;
mod collections;
mod conditions;
mod expression;
mod faults;
mod frame;
mod loops;
mod matching;
mod tasks;
mod text;
mod types;

use std::collections::VecDeque;

use puce_vm::print::Style;
use rustc_hash::FxHashMap;

use crate::ir::{self, Object, Value};
use crate::source::Span;
use crate::typed::{self, Type};
use faults::Messages;
pub(crate) use types::decode::TypedMemory;
use types::{compare, show};

/// A lowered program, and where its parts came from.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The program.
    pub program: ir::Program,
    /// The position in [`ir::Program::globals`] of each variable that was reached or kept.
    pub globals: FxHashMap<typed::GlobalId, usize>,
    /// The source of each function that has one.
    pub functions: FxHashMap<ir::FunctionId, typed::FunctionId>,
}

/// Lowers what [`typed::Program::main`] and [`typed::Program::entries`] reach.
pub fn lower(source: &typed::Program) -> Lowered {
    lower_keeping(source, &[])
}

/// Like [`lower`], but the first globals are `kept`, in that order, even if nothing uses them.
pub fn lower_keeping(source: &typed::Program, kept: &[typed::GlobalId]) -> Lowered {
    let mut context = ProgramContext::lower(source, kept, Messages::default());
    // How faults carry their messages depends on the whole program, which only now is known.
    if let Some(messages) = context.messages.revised() {
        context = ProgramContext::lower(source, kept, messages);
    }
    let functions = context.routines.into_iter().filter_map(|(routine, id)| match routine {
        Routine::Function(function) => Some((id, function)),
        _ => None,
    });
    Lowered { program: context.program, globals: context.globals, functions: functions.collect() }
}

/// Something that becomes one function of the IR.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Routine {
    /// A function of the script or the library.
    Function(typed::FunctionId),
    /// Calls a task with the arguments that its `spawn` left in a global.
    Start { task: typed::FunctionId, arguments: Value },
    /// Compares two structs or two views.
    Equal(Type),
    /// Gives the name of a bool or an enum's variant, or the standard message of a fault's kind.
    Name(show::Names),
    /// Prints a struct or a view, with the text in it in this style.
    Print(Type, Style),
    /// Writes a struct or a view into a buffer.
    Write(Type),
}

/// What the functions of one program share.
struct ProgramContext<'a> {
    source: &'a typed::Program,
    program: ir::Program,
    routines: FxHashMap<Routine, ir::FunctionId>,
    /// The routines that have a number but no code yet, in order, each with its first use.
    pending: VecDeque<(Routine, Span)>,
    globals: FxHashMap<typed::GlobalId, usize>,
    imports: FxHashMap<typed::ImportId, ir::ImportId>,
    named_constants: FxHashMap<typed::ConstantId, Value>,
    constants: FxHashMap<ir::Constant, u32>,
    messages: Messages,
}

impl<'a> ProgramContext<'a> {
    fn lower(source: &'a typed::Program, kept: &[typed::GlobalId], messages: Messages) -> Self {
        let mut context = ProgramContext {
            source,
            program: ir::Program::default(),
            routines: FxHashMap::default(),
            pending: VecDeque::new(),
            globals: FxHashMap::default(),
            imports: FxHashMap::default(),
            named_constants: FxHashMap::default(),
            constants: FxHashMap::default(),
            messages,
        };
        for &global in kept {
            context.global(global);
        }
        context.function(source.main);
        for entry in &source.entries {
            let function = context.function(entry.function);
            context
                .program
                .exports
                .push(ir::Export { signature: entry.canonical.clone(), function });
        }
        while let Some((routine, span)) = context.pending.pop_front() {
            let function = match routine {
                Routine::Function(id) => body::function(&mut context, id),
                Routine::Start { task, arguments } => {
                    tasks::start_routine(&mut context, task, arguments, span)
                }
                Routine::Equal(ty) => compare::equal_routine(&mut context, &ty, span),
                Routine::Name(names) => show::name_routine(&mut context, &names, span),
                Routine::Print(ty, style) => show::print_routine(&mut context, &ty, style, span),
                Routine::Write(ty) => show::write_routine(&mut context, &ty, span),
            };
            context.program.functions.push(function);
        }
        context
    }

    fn routine(&mut self, routine: Routine, used_at: Span) -> ir::FunctionId {
        let next = ir::FunctionId(self.routines.len() as u32);
        *self.routines.entry(routine).or_insert_with_key(|routine| {
            self.pending.push_back((routine.clone(), used_at));
            next
        })
    }

    fn function(&mut self, id: typed::FunctionId) -> ir::FunctionId {
        self.routine(Routine::Function(id), self.source[id].span)
    }

    fn import(&mut self, id: typed::ImportId) -> ir::ImportId {
        *self.imports.entry(id).or_insert_with(|| {
            let typed::Import { canonical, waits, .. } = &self.source[id];
            self.program.imports.push(ir::Import { signature: canonical.clone(), waits: *waits });
            ir::ImportId(self.program.imports.len() as u32 - 1)
        })
    }

    fn global(&mut self, id: typed::GlobalId) -> Value {
        let next = self.program.globals.len();
        match *self.globals.entry(id).or_insert(next) {
            index if index < next => Value::Address(Object::Global(index as u32), 0),
            _ => self.new_global(self.source[id].name.clone(), self.source[id].ty.size()),
        }
    }

    fn new_global(&mut self, name: String, bytes: u32) -> Value {
        self.program.globals.push(ir::Global { name, bytes });
        Value::Address(Object::Global(self.program.globals.len() as u32 - 1), 0)
    }
}
