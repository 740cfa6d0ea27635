//! Expressions whose values the compiler must work out.

use std::mem;

use super::checker::BodyChecker;
use super::frame::Role;
use crate::check::constants::Evaluator;
use crate::check::nodes::unknown;
use crate::check::values::{Operand, Want, fold};
use crate::syntax::tree;
use crate::typed::{Expr, ExprKind, Type};

impl<'a> BodyChecker<'_, 'a> {
    /// Runs `check` as a body of its own, which sees the same names but cannot use their variables.
    /// Also gives what can compute the result.
    fn constant_body<T>(
        &mut self,
        check: impl FnOnce(&mut BodyChecker<'_, 'a>) -> T,
    ) -> (T, Evaluator<'_, 'a>) {
        let mut inner =
            BodyChecker::new(self.db, Role::Constant, mem::take(&mut self.scopes), None);
        let checked = check(&mut inner);
        self.scopes = inner.scopes;
        (checked, Evaluator::new(inner.db, self.scopes.module(), inner.frame.into_locals()))
    }

    /// The value of a `const`: a literal, a table in flash, or an integer that has no type yet.
    pub fn constant_declaration(&mut self, variable: &'a tree::Variable) -> Operand {
        let Some(written) = &variable.value else { return unknown(variable.name.span).into() };
        let (value, mut evaluator) = self.constant_body(|this| match &variable.ty {
            Some(declared) => {
                let ty = counted_type(this.written_type(declared), written);
                this.expect_because(written, &ty, declared.span, "the type is declared here").into()
            }
            None => match this.operand(written, Want::Any) {
                Operand::Untyped(value) if value.exact().is_some() => {
                    Operand::Untyped(value.into_constant())
                }
                operand => this.require_value(operand).into(),
            },
        });
        let value = match value {
            Operand::Untyped(_) => return value,
            Operand::Typed(text) if variable.ty.is_none() && text.ty.is_text() => {
                evaluator.compute_text(text)
            }
            Operand::Typed(value) => evaluator.compute(value),
        };
        if let ExprKind::Constant(id) = value.kind
            && self.db.program[id].name.is_empty()
        {
            self.db.program[id].name.clone_from(&variable.name.text);
        }
        value.into()
    }

    /// A constant of type `ty`.
    pub fn constant(&mut self, written: &'a tree::Expr, ty: &Type) -> Expr {
        let (value, mut evaluator) = self.constant_body(|this| this.expect(written, ty));
        evaluator.compute(value)
    }

    /// A constant of type `ty` that may reach its sign bit by a shift.
    pub(super) fn constant_mask(&mut self, written: &'a tree::Expr, ty: &Type) -> Expr {
        let (value, mut evaluator) = self.constant_body(|this| {
            let mask = this.operand(written, Want::Exactly(ty)).into_mask(ty);
            this.coerce(mask, ty)
        });
        evaluator.compute(value)
    }

    pub fn constant_integer(&mut self, written: &'a tree::Expr, ty: &Type) -> Option<i64> {
        fold::integer(&self.constant(written, ty))
    }
}

/// `const TABLE: [u8] = [1, 2]` is an array whose length the compiler counts.
fn counted_type(ty: Type, value: &tree::Expr) -> Type {
    match (&ty, &value.kind) {
        (Type::View(item), tree::ExprKind::Array(items)) => {
            Type::Array(item.clone(), items.len() as u32)
        }
        _ => ty,
    }
}
