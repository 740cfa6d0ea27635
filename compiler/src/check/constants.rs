//! Values that the compiler works out. Literals and operators are folded as they are checked;
//! anything more is compiled and run on the VM.

use std::mem;

use rustc_hash::FxHashSet;

use super::expr::{Operand, Want};
use super::functions::Body;
use super::{Checker, MAX_CONSTANT_BYTES, aliasing, literal, node, order, unknown, views};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree;
use crate::typed::{
    Builtin, Callee, Constant, ConstantId, Expr, ExprKind, FunctionId, Global, GlobalId, Piece,
    Type, Value,
};

impl<'a> Checker<'a> {
    /// The value of a `const`: a literal, a table in flash, or an integer that has no type yet.
    pub(super) fn constant_declaration(&mut self, variable: &'a tree::Variable) -> Operand {
        let Some(written) = &variable.value else { return unknown(variable.name.span).into() };
        let value = self.in_new_frame(|this| {
            let value = match &variable.ty {
                Some(declared) => {
                    let ty = this.written_type(declared);
                    let ty = this.counted_type(ty, written);
                    this.expect_because(written, &ty, declared.span, "the type is declared here")
                }
                None => match this.operand(written, Want::Any) {
                    Operand::Untyped(value) if value.exact().is_some() => {
                        return Operand::Untyped(value.into_constant());
                    }
                    operand => this.require_value(operand),
                },
            };
            // Text needs no buffer in flash.
            let value = if variable.ty.is_none() && value.ty.is_text() {
                this.computed_text(value)
            } else {
                this.compute(value)
            };
            Operand::Typed(value)
        });
        if let Operand::Typed(Expr { kind: ExprKind::Constant(id), .. }) = &value
            && self.program[*id].name.is_empty()
        {
            self.program[*id].name.clone_from(&variable.name.text);
        }
        value
    }

    /// `const TABLE: [u8] = [1, 2]` is an array whose length the compiler counts.
    fn counted_type(&self, ty: Type, value: &tree::Expr) -> Type {
        match (&ty, &value.kind) {
            (Type::View(item), tree::ExprKind::Array(items)) => {
                Type::Array(item.clone(), items.len() as u32)
            }
            _ => ty,
        }
    }

    /// A constant of type `ty`.
    pub(super) fn constant(&mut self, written: &'a tree::Expr, ty: &Type) -> Expr {
        self.in_new_frame(|this| {
            let value = this.expect(written, ty);
            this.compute(value)
        })
    }

    pub(super) fn constant_integer(&mut self, written: &'a tree::Expr, ty: &Type) -> Option<i64> {
        super::fold::integer(&self.constant(written, ty))
    }

    fn computed_text(&mut self, value: Expr) -> Expr {
        let span = value.span;
        let value = self.compute(value);
        match self.known_value(&value) {
            Some(text @ Value::Text(_)) => literal(text, Type::Text, span),
            _ => value,
        }
    }

    /// A literal or a table with the value of `expr`, which has a frame of its own.
    fn compute(&mut self, expr: Expr) -> Expr {
        let (ty, span) = (expr.ty.clone(), expr.span);
        let ty = self.storable(ty, "a constant", span);
        if ty == Type::Unknown {
            return unknown(span);
        }
        let bytes = self.extent(&ty).bytes;
        if bytes > MAX_CONSTANT_BYTES {
            let error = Diagnostic::error("this constant is too large", span)
                .label(format!("{bytes} bytes"));
            return self.refuse(
                error.hint(format!("the limit for one constant is {MAX_CONSTANT_BYTES} bytes")),
            );
        }
        if matches!(expr.kind, ExprKind::Constant(_)) {
            return expr;
        }
        match self.known_value(&expr).or_else(|| self.run(expr)) {
            Some(value) => self.materialise(value, ty, span),
            None => unknown(span),
        }
    }

    /// An expression for a known value.
    pub(super) fn materialise(&mut self, value: Value, ty: Type, span: Span) -> Expr {
        if !ty.is_aggregate() {
            return literal(value, ty, span);
        }
        if !self.count_constant(self.extent(&ty).bytes, span) {
            return unknown(span);
        }
        self.longest_texts.push(super::room::longest_text(&value));
        self.program.constants.push(Constant { name: String::new(), ty: ty.clone(), value });
        node(ExprKind::Constant(ConstantId(self.program.constants.len() - 1)), ty, span)
    }

    /// The value of `expr`, if it is made of literals and constants alone.
    pub(super) fn known_value(&self, expr: &Expr) -> Option<Value> {
        Some(match &expr.kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Constant(id) => self.program[*id].value.clone(),
            ExprKind::Items(items) => Value::Items(
                items.iter().map(|item| self.known_value(item)).collect::<Option<_>>()?,
            ),
            ExprKind::Repeat(..) if self.size.is_too_large => return None,
            ExprKind::Repeat(item, count) if self.extent(&expr.ty).bytes <= MAX_CONSTANT_BYTES => {
                Value::Items(
                    std::iter::repeat_n(self.known_value(item)?, *count as usize).collect(),
                )
            }
            ExprKind::Struct(fields) => {
                let mut values = vec![Value::Zero; fields.len()];
                for (position, value) in fields {
                    *values.get_mut(*position)? = self.known_value(value)?;
                }
                Value::Items(values.into())
            }
            ExprKind::Format(pieces) => match pieces.as_slice() {
                [] => Value::Text([].into()),
                [Piece::Text(text)] => Value::Text(text.as_slice().into()),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Runs `expr` on the VM. Gives nothing once there is an error, here or anywhere.
    fn run(&mut self, expr: Expr) -> Option<Value> {
        if let Err(error) = self.prepare(&expr) {
            self.report(*error);
        }
        if self.has_errors {
            return None;
        }
        let value = self.run_alone(expr.clone())?;
        self.note_computed(&expr, &value);
        Some(value)
    }

    /// Makes `expr` the program for a moment, and runs that.
    fn run_alone(&mut self, expr: Expr) -> Option<Value> {
        let (ty, span) = (expr.ty.clone(), expr.span);
        let function = self.new_procedure("<constant>".to_owned(), span);
        let global = GlobalId(self.program.globals.len());
        self.program.globals.push(Global {
            name: String::new(),
            ty: ty.clone(),
            mutable: true,
            span,
        });
        let place = node(ExprKind::Global(global), ty, span);
        let store = node(ExprKind::Assign(Box::new(place), Box::new(expr)), Type::Unit, span);
        self.program[function].locals = mem::take(&mut self.frame.locals);
        self.program[function].body = node(ExprKind::Block(vec![store]), Type::Unit, span);

        let outside =
            (mem::replace(&mut self.program.main, function), mem::take(&mut self.program.entries));
        let result = match views::check(&self.program[function]).pop() {
            Some(error) => Err(Box::new(error)),
            None => {
                aliasing::while_checked(&mut self.program, |it| (self.evaluate)(it, global, span))
            }
        };
        (self.program.main, self.program.entries) = outside;
        self.program.globals.pop();
        self.program.functions.pop();
        self.bodies.pop();
        result.map_err(|error| self.report(*error)).ok()
    }

    /// Checks every function that `expr` can reach, and that none of them needs a running script.
    fn prepare(&mut self, expr: &Expr) -> Result<(), Box<Diagnostic>> {
        let refusal = |(span, why): (Span, &str)| {
            let error = Diagnostic::error("this cannot be computed at compile time", expr.span)
                .hint("a constant may use only literals, other constants and functions of their arguments; `let` computes a value at run time");
            Box::new(if span == expr.span {
                error.label(format!("it {why}"))
            } else {
                error.related(span, format!("this {why}"))
            })
        };
        let mut waiting = Vec::new();
        self.inspect(expr, &mut waiting).map_err(refusal)?;
        let mut seen = FxHashSet::default();
        loop {
            // Checking a body may have asked the library for more.
            if waiting.is_empty() {
                waiting.extend(
                    self.program
                        .library
                        .values()
                        .filter(|id| !seen.contains(*id) && !self.pure.contains(id)),
                );
            }
            let Some(function) = waiting.pop() else { break };
            if self.pure.contains(&function) || !seen.insert(function) {
                continue;
            }
            self.check_body(function);
            if let Body::Checking = self.bodies[function.0] {
                if self.program[function].is_library {
                    continue;
                }
                return Err(refusal((
                    self.program[function].span,
                    "function needs the constant itself",
                )));
            }
            self.inspect(&self.program[function].body, &mut waiting).map_err(refusal)?;
        }
        self.pure.extend(seen);
        Ok(())
    }

    /// Collects the functions that `expr` names, or finds why it cannot run at compile time.
    fn inspect(
        &self,
        expr: &Expr,
        functions: &mut Vec<FunctionId>,
    ) -> Result<(), (Span, &'static str)> {
        let why = match &expr.kind {
            ExprKind::Global(_) => Some("is a global variable"),
            ExprKind::Call(Callee::Import(_), _) => Some("calls the firmware"),
            // What a failing `assert` prints in a test does not count.
            ExprKind::Block(steps)
                if expr.ty == Type::Never
                    && matches!(steps.as_slice(), [left, right, _] if left.span == expr.span && right.span == expr.span) =>
            {
                return steps.last().map_or(Ok(()), |fail| self.inspect(fail, functions));
            }
            ExprKind::Print(_) => Some("prints"),
            ExprKind::Builtin(Builtin::Now, _) => Some("reads the clock"),
            ExprKind::Builtin(Builtin::Sleep | Builtin::Yield, _) | ExprKind::Every(..) => {
                Some("waits")
            }
            ExprKind::Spawn(..) => Some("starts a task"),
            ExprKind::Call(Callee::Function(function), _) => {
                functions.push(*function);
                None
            }
            ExprKind::Literal(value) => {
                order::functions_in(value, &expr.ty, &mut |function| functions.push(function));
                None
            }
            ExprKind::Constant(id) => {
                order::functions_in(&self.program[*id].value, &expr.ty, &mut |function| {
                    functions.push(function)
                });
                None
            }
            _ => None,
        };
        let mut result = why.map_or(Ok(()), |why| Err((expr.span, why)));
        expr.for_each_child(|child| result = result.and_then(|()| self.inspect(child, functions)));
        result
    }
}
