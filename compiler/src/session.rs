//! A program that grows one entry at a time, for a REPL.
//!
//! Each entry becomes an image of its own, with that entry's statements and only what they reach.
//! The values of the globals in it are carried from one VM to the next.

use puce_vm::{Host, Vm};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::check::ReplChecker;
use crate::diagnostic::Diagnostic;
use crate::evaluate::evaluate;
use crate::excerpt::{Excerpt, map_functions};
use crate::lower::{self, Lowered, TypedMemory};
use crate::select::{self, Executable, Level};
use crate::source::{FileId, Sources, Span};
use crate::syntax::{Parsed, with_deep_stack};
use crate::typed::{
    Constant, Expr, ExprKind, FunctionId, Global, GlobalId, Import, Program, Type, Value,
};
use crate::{Loader, Options};

/// The texts and trees of a [`Session`], which its checker borrows.
#[derive(Default)]
pub struct Storage {
    sources: Sources,
    trees: Arena<Parsed>,
}

/// The entries that have run so far, and what they left in the globals.
pub struct Session<'a> {
    checker: ReplChecker<'a>,
    count: usize,
    /// A global that is not here is zero.
    globals: FxHashMap<GlobalId, Saved>,
}

/// The value of a global.
enum Saved {
    Cells(Vec<u32>),
    /// Text and functions are at other places in the next image.
    Value(Value),
}

/// An entry that is ready to run.
pub struct CompiledEntry {
    /// Its image.
    pub executable: Executable,
    /// The firmware functions that it may call.
    pub imports: Vec<Import>,
    file: FileId,
    statements: Vec<Span>,
    /// The session's globals that the image has, in order. One more counts the statements begun.
    globals: Vec<GlobalId>,
    /// The session's number for each function of the entry's own program.
    functions: Vec<usize>,
    lowered: Lowered,
}

fn assign(program: &Program, global: GlobalId, kind: ExprKind) -> Expr {
    let (ty, span) = (&program[global].ty, program[global].span);
    let [place, value] =
        [ExprKind::Global(global), kind].map(|kind| Box::new(Expr { kind, ty: ty.clone(), span }));
    Expr { kind: ExprKind::Assign(place, value), ty: Type::Unit, span }
}

/// Takes in all that the excerpt reaches, and gives the code that puts back its text and functions.
fn restore_values(excerpt: &mut Excerpt<'_>, saved: &FxHashMap<GlobalId, Saved>) -> Vec<Expr> {
    let mut code = Vec::new();
    while let Some((old, new)) = excerpt.next_global() {
        let Some(Saved::Value(value)) = saved.get(&old) else { continue };
        let ty = excerpt.program[new].ty.clone();
        let value = excerpt.value(value, &ty);
        let kind = if ty.is_aggregate() {
            ExprKind::Constant(excerpt.new_constant(Constant { name: String::new(), ty, value }))
        } else {
            ExprKind::Literal(value)
        };
        code.push(assign(&excerpt.program, new, kind));
    }
    code
}

/// Adds a global that counts the statements begun, and then their end, and the code that does so.
fn count_statements(
    program: &mut Program,
    statements: Vec<Expr>,
    code: &mut Vec<Expr>,
) -> GlobalId {
    let (counter, span) = (GlobalId(program.globals.len()), program[program.main].span);
    program.globals.push(Global { name: String::new(), ty: Type::INT, mutable: true, span });
    for (number, statement) in (1..).zip(statements.into_iter().map(Some).chain([None])) {
        code.push(assign(program, counter, ExprKind::Literal(Value::Int(number))));
        code.extend(statement);
    }
    counter
}

impl<'a> Session<'a> {
    /// A session in which nothing has been entered. It never optimises.
    pub fn new(storage: &'a mut Storage, options: &'a Options, loader: &'a mut dyn Loader) -> Self {
        let Storage { sources, trees } = storage;
        let checker =
            with_deep_stack(|| ReplChecker::new(sources, trees, options, loader, evaluate));
        Session { checker, count: 0, globals: FxHashMap::default() }
    }

    /// The entries and their imports.
    pub fn sources(&self) -> &Sources {
        self.checker.sources()
    }

    /// What there is to say about the next entry, and its code unless it has an error. It has no
    /// effect on later ones until it is [finished](Self::finish).
    pub fn compile(&mut self, text: &str) -> (Vec<Diagnostic>, Option<CompiledEntry>) {
        self.count += 1;
        with_deep_stack(|| {
            let (file, warnings) = self.checker.check(format!("<input {}>", self.count), text);
            if warnings.iter().any(Diagnostic::is_error) {
                return (warnings, None);
            }
            match self.generate(file) {
                Ok(entry) => (warnings, Some(entry)),
                Err(errors) => (errors, None),
            }
        })
    }

    /// The code of the entry just checked.
    fn generate(&mut self, file: FileId) -> Result<CompiledEntry, Vec<Diagnostic>> {
        let whole = self.checker.program();
        let main = whole.main;
        let statements = whole[main].body.take_statements();
        let mut excerpt = Excerpt::new(whole);
        let copies = statements.iter().map(|statement| excerpt.expr(statement)).collect();
        let mut code = restore_values(&mut excerpt, &self.globals);
        let globals: Vec<_> = excerpt.globals.old.iter().copied().map(GlobalId).collect();
        let counter = count_statements(&mut excerpt.program, copies, &mut code);
        excerpt.set_outermost(code);

        let (mut program, functions) = (excerpt.program, excerpt.functions.old);
        let errors = ReplChecker::check_aliasing(&mut program);
        if !errors.is_empty() {
            return Err(errors);
        }
        let kept: Vec<_> = (0..globals.len()).map(GlobalId).chain([counter]).collect();
        let mut lowered = lower::lower_keeping(&program, &kept);
        let executable = select::generate(std::mem::take(&mut lowered.program), Level::None)
            .map_err(|error| vec![error])?;
        let statements = statements.iter().map(|statement| statement.span).collect();
        let imports = program.imports;
        Ok(CompiledEntry { executable, imports, file, statements, globals, functions, lowered })
    }

    /// Gives a VM that has just loaded the entry's image the values of the globals.
    pub fn restore<H: Host>(&self, entry: &CompiledEntry, vm: &mut Vm<'_, H>) {
        for (global, offset) in entry.globals.iter().zip(&entry.executable.global_offsets) {
            if let Some(Saved::Cells(cells)) = self.globals.get(global) {
                vm.globals()[*offset as usize / 4..][..cells.len()].copy_from_slice(cells);
            }
        }
    }

    /// Keeps what the entry has declared and changed, however it ended. Variables whose declarations
    /// it did not get past are forgotten.
    pub fn finish<H: Host>(&mut self, entry: &CompiledEntry, vm: &mut Vm<'_, H>) {
        let offsets = &entry.executable.global_offsets;
        let begun = vm.globals()[offsets[entry.globals.len()] as usize / 4] as usize;
        // If it stopped before the old values were all back, they still stand.
        let Some(last) = begun.checked_sub(1) else { return };
        match entry.statements.get(last) {
            None => self.checker.keep(u32::MAX),
            Some(span) if span.file == entry.file => self.checker.keep(span.start),
            // The initialiser of an imported global failed, so the import did.
            Some(_) => {}
        }
        for (&global, &offset) in entry.globals.iter().zip(offsets) {
            let (ty, memory) =
                (&self.checker.program()[global].ty, TypedMemory { vm, lowered: &entry.lowered });
            let saved = match ty.holds_addresses().then(|| memory.read(offset, ty)).flatten() {
                Some(value) => Saved::Value(map_functions(&value, ty, &mut |id| {
                    FunctionId(entry.functions[id.0])
                })),
                None => Saved::Cells(
                    vm.globals()[offset as usize / 4..][..ty.size().div_ceil(4) as usize].to_vec(),
                ),
            };
            self.globals.insert(global, saved);
        }
    }
}
