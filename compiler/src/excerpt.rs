//! A small program made of what some code reaches in a large one.
//!
//! A test or an entry of the REPL then costs what it uses, however much else has been declared.

use rustc_hash::FxHashMap;

use crate::typed::{
    Callee, Constant, ConstantId, Expr, ExprKind, Function, FunctionId, GlobalId, ImportId,
    Program, Type, Value,
};

/// Copies of parts of a program, with new numbers.
pub(crate) struct Excerpt<'p> {
    whole: &'p Program,
    /// The copies. The outermost code starts empty.
    pub program: Program,
    pub functions: Numbers,
    pub globals: Numbers,
    constants: Numbers,
    imports: Numbers,
    /// How many of the functions have their bodies.
    bodies_copied: usize,
    /// How many of the globals [`Self::next_global`] has given.
    globals_given: usize,
}

/// New numbers for one table of a program, in the order of first use.
#[derive(Default)]
pub(crate) struct Numbers {
    new: FxHashMap<usize, usize>,
    /// The number that each had in the whole program.
    pub old: Vec<usize>,
}

impl Numbers {
    /// The new number for `old`. On its first use, `copy` gives what `table` gains.
    fn of<T>(&mut self, old: usize, table: &mut Vec<T>, copy: impl FnOnce() -> T) -> usize {
        *self.new.entry(old).or_insert_with(|| {
            self.old.push(old);
            table.push(copy());
            table.len() - 1
        })
    }
}

impl<'p> Excerpt<'p> {
    pub fn new(whole: &'p Program) -> Self {
        let mut excerpt = Excerpt {
            whole,
            program: Program::default(),
            functions: Numbers::default(),
            globals: Numbers::default(),
            constants: Numbers::default(),
            imports: Numbers::default(),
            bodies_copied: 1,
            globals_given: 0,
        };
        excerpt.program.main = excerpt.function(whole.main);
        for (name, &function) in &whole.library {
            let function = excerpt.function(function);
            excerpt.program.library.insert(name.clone(), function);
        }
        excerpt
    }

    /// Takes in a function. Its body comes with [`Self::next_global`].
    pub fn function(&mut self, id: FunctionId) -> FunctionId {
        let original = &self.whole[id];
        FunctionId(self.functions.of(id.0, &mut self.program.functions, || Function {
            name: original.name.clone(),
            signature: original.signature.clone(),
            locals: original.locals.clone(),
            body: Expr { kind: ExprKind::Block(Vec::new()), ty: Type::Unit, span: original.span },
            ..*original
        }))
    }

    /// Takes in an expression, and all that it names.
    pub fn expr(&mut self, original: &Expr) -> Expr {
        let mut copy = original.clone();
        self.renumber(&mut copy);
        copy
    }

    /// Takes in a value, and the functions that it holds.
    pub fn value(&mut self, value: &Value, ty: &Type) -> Value {
        map_functions(value, ty, &mut |id| self.function(id))
    }

    /// Adds a constant whose value has been taken in.
    pub fn new_constant(&mut self, constant: Constant) -> ConstantId {
        self.program.constants.push(constant);
        ConstantId(self.program.constants.len() - 1)
    }

    /// The old and the new number of a global that is in reach, each once. The code that gives it
    /// its value may reach more. When there is none left, every function has its body.
    pub fn next_global(&mut self) -> Option<(GlobalId, GlobalId)> {
        while let Some(&old) = self.functions.old.get(self.bodies_copied) {
            let body = self.expr(&self.whole[FunctionId(old)].body);
            self.program.functions[self.bodies_copied].body = body;
            self.bodies_copied += 1;
        }
        let old = *self.globals.old.get(self.globals_given)?;
        self.globals_given += 1;
        Some((GlobalId(old), GlobalId(self.globals_given - 1)))
    }

    /// Makes these statements, which have been taken in, the outermost code.
    pub fn set_outermost(&mut self, statements: Vec<Expr>) {
        let (original, main) = (&self.whole[self.whole.main].body, self.program.main);
        self.program[main].body =
            Expr { kind: ExprKind::Block(statements), ty: Type::Unit, span: original.span };
    }

    fn renumber(&mut self, expr: &mut Expr) {
        let (whole, program) = (self.whole, &mut self.program);
        match &mut expr.kind {
            ExprKind::Literal(value) => *value = self.value(value, &expr.ty),
            ExprKind::Constant(id) => {
                let (count, original) = (program.constants.len(), &whole[*id]);
                *id = ConstantId(
                    self.constants.of(id.0, &mut program.constants, || original.clone()),
                );
                if id.0 == count {
                    self.program[*id].value = self.value(&original.value, &original.ty);
                }
            }
            ExprKind::Global(id) => {
                *id = GlobalId(self.globals.of(id.0, &mut program.globals, || whole[*id].clone()));
            }
            ExprKind::Call(Callee::Import(id), _) => {
                *id = ImportId(self.imports.of(id.0, &mut program.imports, || whole[*id].clone()));
            }
            ExprKind::Call(Callee::Function(id), _) | ExprKind::Spawn(id, ..) => {
                *id = self.function(*id);
            }
            _ => {}
        }
        expr.for_each_child_mut(|child| self.renumber(child));
    }
}

/// `value`, which is a `ty`, with each function in it replaced.
pub(crate) fn map_functions(
    value: &Value,
    ty: &Type,
    replace: &mut impl FnMut(FunctionId) -> FunctionId,
) -> Value {
    fn map(value: &Value, replace: &mut impl FnMut(FunctionId) -> FunctionId) -> Value {
        match value {
            Value::Function(id) => Value::Function(replace(*id)),
            Value::Items(items) => Value::Items(items.iter().map(|it| map(it, replace)).collect()),
            other => other.clone(),
        }
    }
    if ty.holds_function() { map(value, replace) } else { value.clone() }
}

impl Expr {
    /// Takes the statements out of a block.
    pub(crate) fn take_statements(&mut self) -> Vec<Expr> {
        match std::mem::replace(&mut self.kind, ExprKind::Block(Vec::new())) {
            ExprKind::Block(statements) => statements,
            kind => vec![Expr { kind, ty: self.ty.clone(), span: self.span }],
        }
    }
}
