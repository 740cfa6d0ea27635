//! Computing one constant.

use std::mem;

use super::known::{known_value, materialise};
use super::purity::require_pure;
use crate::check::database::Database;
use crate::check::limits::MAX_CONSTANT_BYTES;
use crate::check::names::ModuleId;
use crate::check::nodes::{literal, node, unknown};
use crate::check::rules::{aliasing, views};
use crate::check::values::storable;
use crate::diagnostic::Diagnostic;
use crate::typed::{Expr, ExprKind, Global, GlobalId, Local, Type, Value};

/// Gives the value of one checked expression.
pub struct Evaluator<'e, 'a> {
    db: &'e mut Database<'a>,
    /// Where the constant is written.
    module: ModuleId,
    /// The variables that its expression declares.
    locals: Vec<Local>,
}

impl<'e, 'a> Evaluator<'e, 'a> {
    pub fn new(db: &'e mut Database<'a>, module: ModuleId, locals: Vec<Local>) -> Self {
        Evaluator { db, module, locals }
    }

    /// As [`Self::compute`], but text needs no buffer in flash.
    pub fn compute_text(&mut self, value: Expr) -> Expr {
        let span = value.span;
        let value = self.compute(value);
        match known_value(self.db, &value) {
            Some(text @ Value::Text(_)) => literal(text, Type::Text, span),
            _ => value,
        }
    }

    /// A literal or a table with the value of `expr`.
    pub fn compute(&mut self, expr: Expr) -> Expr {
        let (ty, span) = (expr.ty.clone(), expr.span);
        let ty = storable(ty, "a constant", span, &mut self.db.reporter);
        if ty == Type::Unknown {
            return unknown(span);
        }
        let bytes = self.db.extents.bytes(&ty);
        if bytes > MAX_CONSTANT_BYTES {
            let error = Diagnostic::error("this constant is too large", span)
                .label(format!("{bytes} bytes"));
            return self.db.reporter.refuse(
                error.hint(format!("the limit for one constant is {MAX_CONSTANT_BYTES} bytes")),
            );
        }
        if matches!(expr.kind, ExprKind::Constant(_)) {
            return expr;
        }
        match known_value(self.db, &expr).or_else(|| self.run(expr)) {
            Some(value) => materialise(self.db, value, ty, span),
            None => unknown(span),
        }
    }

    /// Runs `expr` on the VM. Gives nothing once there is an error, here or anywhere.
    fn run(&mut self, expr: Expr) -> Option<Value> {
        if let Err(error) = require_pure(self.db, &expr) {
            self.db.reporter.report(*error);
        }
        if self.db.reporter.has_errors() {
            return None;
        }
        let value = self.run_alone(expr.clone())?;
        self.db.fractions.note_computed(&expr, &value, &self.db.program);
        Some(value)
    }

    /// Makes `expr` the program for a moment, and runs that.
    fn run_alone(&mut self, expr: Expr) -> Option<Value> {
        let (ty, span) = (expr.ty.clone(), expr.span);
        let function = self.db.new_procedure(self.module, "<constant>".to_owned(), span);
        let global = GlobalId(self.db.program.globals.len());
        self.db.program.globals.push(Global {
            name: String::new(),
            ty: ty.clone(),
            mutable: true,
            span,
        });
        let place = node(ExprKind::Global(global), ty, span);
        let store = node(ExprKind::Assign(Box::new(place), Box::new(expr)), Type::Unit, span);
        self.db.program[function].locals = mem::take(&mut self.locals);
        self.db.program[function].body = node(ExprKind::Block(vec![store]), Type::Unit, span);

        let outside = (
            mem::replace(&mut self.db.program.main, function),
            mem::take(&mut self.db.program.entries),
        );
        let evaluate = self.db.providers.evaluate;
        let result = match views::check(&self.db.program[function]).pop() {
            Some(error) => Err(Box::new(error)),
            None => aliasing::while_checked(&mut self.db.program, |it| evaluate(it, global, span)),
        };
        (self.db.program.main, self.db.program.entries) = outside;
        self.db.program.globals.pop();
        self.db.program.functions.pop();
        result.map_err(|error| self.db.reporter.report(*error)).ok()
    }
}
