//! A script's tests: checked once, and then made into images a few at a time.
//!
//! An image holds only what its tests reach, so its cost and its limits are theirs alone.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::excerpt::Excerpt;
use crate::lower;
use crate::select::{self, Executable, Level};
use crate::syntax::with_deep_stack;
use crate::typed::{
    Builtin, Callee, Export, Expr, ExprKind, FunctionId, GlobalId, Import, Program,
};

/// A program that was checked with [`Options::tests`](crate::Options::tests).
pub struct Suite {
    program: Program,
    level: Level,
    /// The statements of the outermost code.
    initialisers: Vec<Expr>,
    /// The positions there of those that do more than give one global its value.
    with_effects: Vec<usize>,
    /// The position of each other one, by its global.
    plain: FxHashMap<GlobalId, usize>,
}

/// Which initialisers of globals an image runs before its tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initialisers {
    /// Every one.
    All,
    /// Not those that only give a value to a global that the tests cannot see. That changes no
    /// result, provided that all of them together are known to end without a fault.
    Needed,
}

impl Suite {
    /// The tests of `program`. Its `pub fn`s are only functions that they may call.
    pub fn new(mut program: Program, level: Level) -> Suite {
        program.entries.retain(|entry| entry.is_test);
        let main = program.main;
        let initialisers = program[main].body.take_statements();
        let (mut with_effects, mut plain) = (Vec::new(), FxHashMap::default());
        with_deep_stack(|| {
            let effects = Effects::of(&program);
            for (position, statement) in initialisers.iter().enumerate() {
                match &statement.kind {
                    ExprKind::Block(nothing) if nothing.is_empty() => {}
                    ExprKind::Assign(place, value)
                        if let ExprKind::Global(global) = place.kind
                            && !effects.are_in(value) =>
                    {
                        plain.insert(global, position);
                    }
                    _ => with_effects.push(position),
                }
            }
        });
        Suite { program, level, initialisers, with_effects, plain }
    }

    /// The tests, in the order written.
    pub fn tests(&self) -> &[Export] {
        &self.program.entries
    }

    /// Every firmware function that is declared.
    pub fn imports(&self) -> &[Import] {
        &self.program.imports
    }

    /// The image whose entry points are the tests at these positions, unless it is past a limit.
    pub fn compile(
        &self,
        tests: &[usize],
        initialisers: Initialisers,
    ) -> Result<Executable, Box<Diagnostic>> {
        with_deep_stack(|| {
            let mut excerpt = Excerpt::new(&self.program);
            for test in tests.iter().map(|&position| &self.tests()[position]) {
                let function = excerpt.function(test.function);
                excerpt.program.entries.push(Export { function, ..test.clone() });
            }
            let take = |excerpt: &mut Excerpt<'_>, position: usize| {
                (position, excerpt.expr(&self.initialisers[position]))
            };
            let mut certain = self.with_effects.clone();
            if initialisers == Initialisers::All {
                certain.extend(self.plain.values());
                certain.sort();
            }
            let mut code: Vec<_> = certain.into_iter().map(|it| take(&mut excerpt, it)).collect();
            while let Some((global, _)) = excerpt.next_global() {
                let needed = self.plain.get(&global).filter(|_| initialisers != Initialisers::All);
                code.extend(needed.map(|&position| take(&mut excerpt, position)));
            }
            code.sort_by_key(|&(position, _)| position);
            excerpt.set_outermost(code.into_iter().map(|(_, statement)| statement).collect());
            let lowered = lower::lower(&{ excerpt }.program);
            Ok(select::generate(lowered.program, self.level)?)
        })
    }
}

/// Knows what may do more than compute a value or fault.
struct Effects<'p> {
    program: &'p Program,
    functions: FxHashSet<FunctionId>,
}

impl<'p> Effects<'p> {
    fn of(program: &'p Program) -> Self {
        let mut effects = Effects { program, functions: FxHashSet::default() };
        let (mut callers, mut found) = (vec![Vec::new(); program.functions.len()], Vec::new());
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            for_each_part(&function.body, &mut |part| match part.kind {
                ExprKind::Call(Callee::Function(callee), _) => callers[callee.0].push(id),
                _ if effects.is_one(part) => found.push(id),
                _ => {}
            });
        }
        while let Some(function) = found.pop() {
            if effects.functions.insert(function) {
                found.append(&mut callers[function.0]);
            }
        }
        effects
    }

    /// Whether an expression of the outermost code has any. There a `return` is one.
    fn are_in(&self, expr: &Expr) -> bool {
        let mut found = false;
        for_each_part(expr, &mut |part| {
            found |= self.is_one(part) || matches!(part.kind, ExprKind::Return(_));
        });
        found
    }

    fn is_one(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Call(Callee::Function(callee), _) => self.functions.contains(callee),
            // An aggregate can be changed through a view or a parameter.
            ExprKind::Global(id) => self.program[*id].mutable && expr.ty.is_aggregate(),
            ExprKind::Assign(place, _) => matches!(place.kind, ExprKind::Global(_)),
            ExprKind::Update(update) => matches!(update.place.kind, ExprKind::Global(_)),
            ExprKind::Call(..)
            | ExprKind::Print(_)
            | ExprKind::Spawn(..)
            | ExprKind::Every(..)
            | ExprKind::Builtin(Builtin::Now | Builtin::Sleep | Builtin::Yield, _) => true,
            _ => false,
        }
    }
}

fn for_each_part(expr: &Expr, visit: &mut impl FnMut(&Expr)) {
    visit(expr);
    expr.for_each_child(|child| for_each_part(child, visit));
}
