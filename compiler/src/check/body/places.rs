//! What may be changed, and assignment.

use super::checker::BodyChecker;
use super::frame::LocalKind;
use crate::check::nodes::{literal, node, nothing, unknown};
use crate::check::values::{Operand, Want, promoted};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::Advice;
use crate::syntax::tree::{self, BinaryOp};
use crate::typed::{Expr, ExprKind, LocalId, Type, Update, Value};

impl<'a> BodyChecker<'_, 'a> {
    /// Why `place`, or with `inside` what it holds or views, cannot be changed.
    fn obstacle(&self, place: &Expr, inside: bool) -> Option<Diagnostic> {
        let fixed =
            |name: &str| Diagnostic::error(format!("`{name}` cannot be changed"), place.span);
        match &place.kind {
            _ if place.ty == Type::Unknown => None,
            ExprKind::Slice(whole, ..) if inside => self.obstacle(whole, true),
            ExprKind::Slice(..) => Some(
                Diagnostic::error("cannot assign to a slice", place.span)
                    .hint("copy into it with `copy_from`, or `fill` it"),
            ),
            _ if inside && place.ty == Type::Text => Some(
                Diagnostic::error("a `string` is read-only", place.span)
                    .hint("text that changes is a `string<N>`, such as `var line: string<32>`"),
            ),
            ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => self.obstacle(whole, true),
            ExprKind::Global(id) => {
                let global = &self.db.program[*id];
                (!global.mutable).then(|| {
                    fixed(&global.name)
                        .related(global.span, "declared with `let`")
                        .hint("declare it with `var`")
                })
            }
            ExprKind::Local(id) => {
                let local = &self.frame[*id];
                let (label, hint) = self.why_fixed(*id, inside)?;
                Some(fixed(&local.name).related(local.span, label).hint(hint))
            }
            ExprKind::Literal(_) | ExprKind::Constant(_) => Some(
                Diagnostic::error("a constant cannot be changed", place.span)
                    .hint("only a `var` can"),
            ),
            _ => Some(
                Diagnostic::error("a temporary value cannot be changed", place.span)
                    .hint("put it in a `var` first"),
            ),
        }
    }

    fn why_fixed(&self, id: LocalId, inside: bool) -> Option<(&'static str, String)> {
        let local = &self.frame[id];
        let name = &local.name;
        Some(match (self.frame.kind(id), inside) {
            (LocalKind::Var, _)
            | (LocalKind::View(true, _), false)
            | (LocalKind::View(_, true) | LocalKind::MutParameter, true) => return None,
            (LocalKind::MutParameter, false) if !local.ty.is_view() => return None,
            (LocalKind::Let, _) | (LocalKind::View(false, _), false) => {
                ("declared with `let`", "declare it with `var`".to_owned())
            }
            (LocalKind::View(..), true) => (
                "a view of something read-only",
                "copy the items into a `var` to change them".to_owned(),
            ),
            (LocalKind::Parameter, _) if inside || local.ty.is_aggregate() => (
                "a read-only parameter",
                format!("declare it as `mut {name}` to change the caller's value"),
            ),
            (LocalKind::Parameter | LocalKind::MutParameter, _) => {
                ("a parameter", format!("change a copy: `var {name} = {name}`"))
            }
            (LocalKind::Bound, _) => (
                "this names one value at a time",
                "to change items, loop over their indices; to skip ahead, use `while`".to_owned(),
            ),
        })
    }

    /// Reports why the contents of `place` cannot be changed, if they cannot.
    pub(super) fn require_mutable(&mut self, place: &Expr, because: &str) {
        if let Some(error) = self.obstacle(place, true) {
            self.report(error.label(because));
        }
    }

    /// How a variable that starts as `value` is declared, by `var` or by `let`.
    pub(super) fn local_kind(&self, value: &Expr, is_var: bool) -> LocalKind {
        match (&value.ty, is_var) {
            (Type::View(_), _) => LocalKind::View(is_var, self.obstacle(value, true).is_none()),
            (_, true) => LocalKind::Var,
            (_, false) => LocalKind::Let,
        }
    }

    /// The left side of an assignment, which is not a use of a variable that it merely names.
    fn target(&mut self, target: &'a tree::Expr) -> Expr {
        let tree::ExprKind::Name(name) = &target.kind else { return self.value(target) };
        let Some(id) = self.find(&name.text) else {
            let hint = format!("declare it first: `var {} = …`", name.text);
            self.undeclared(name, self.files().dialect_at(name.span).advise(hint, Advice::Declare));
            return unknown(target.span);
        };
        let was_read = self.db.names.is_read(id);
        let place = match self.operand(target, Want::Any) {
            Operand::Typed(place) => place,
            Operand::Untyped(_) => literal(Value::Int(0), Type::INT, target.span),
        };
        self.db.names.set_read(id, was_read || place.ty.is_aggregate());
        let definition = &self.db.names[id];
        if let (ExprKind::Literal(_) | ExprKind::Constant(_), Some(declared)) =
            (&place.kind, definition.span)
        {
            let error =
                Diagnostic::error(format!("`{}` cannot be changed", name.text), target.span)
                    .related(declared, format!("it is a {}", definition.kind.noun()));
            return self.refuse(error.hint("only a `var` can"));
        }
        place
    }

    pub(super) fn assignment(
        &mut self,
        target: &'a tree::Expr,
        op: Option<BinaryOp>,
        value: &'a tree::Expr,
        span: Span,
    ) -> Expr {
        if matches!(&target.kind, tree::ExprKind::Name(name) if name.text == "_") && op.is_none() {
            return node(ExprKind::Block(vec![self.value(value), nothing(span)]), Type::Unit, span);
        }
        let place = self.target(target);
        if let Some(error) = self.obstacle(&place, false) {
            self.report(error);
            self.check_aside([value]);
            return nothing(span);
        }
        if let Some(op) = op {
            return self.update(place, op, value, span);
        }
        let declared = match place.kind {
            ExprKind::Local(id) => Some(self.frame[id].span),
            ExprKind::Global(id) => Some(self.db.program[id].span),
            _ => None,
        };
        let value = match declared {
            Some(declared) => {
                self.expect_because(value, &place.ty, declared, "the variable gets its type here")
            }
            None => self.expect(value, &place.ty),
        };
        if let ExprKind::Local(id) = place.kind
            && self.frame.kind(id) == LocalKind::View(true, true)
        {
            self.require_mutable(&value, "the variable could be used to change this");
        }
        node(ExprKind::Assign(Box::new(place), Box::new(value)), Type::Unit, span)
    }

    fn update(&mut self, place: Expr, op: BinaryOp, value: &'a tree::Expr, span: Span) -> Expr {
        self.choices.note_operand(op, value, Some(&place.ty));
        let operand = self.valued(value, Want::Like(&promoted(&place.ty)));
        // The operation is checked on a stand-in for the place, and then taken apart.
        let read = node(ExprKind::Block(Vec::new()), place.ty.clone(), place.span);
        let operator_span = Span { start: place.span.end, end: value.span.start, ..span };
        let Operand::Typed(result) =
            self.operate(op, self.files().trimmed(operator_span), read.into(), operand, span)
        else {
            return nothing(span);
        };
        let ExprKind::Binary(operator, _, operand) = result.kind else { return nothing(span) };
        if result.ty != place.ty && !matches!((&result.ty, &place.ty), (Type::Int(_), Type::Int(_)))
        {
            let error = Diagnostic::error(
                format!("the result is `{}`, which cannot be stored in `{}`", result.ty, place.ty),
                span,
            );
            self.report(match result.ty {
                Type::Float => {
                    error.hint("make the variable a `float`, for instance by starting it at `0.0`")
                }
                _ => error,
            });
        }
        node(
            ExprKind::Update(Box::new(Update {
                place,
                operator,
                operand: *operand,
                ty: result.ty,
            })),
            Type::Unit,
            span,
        )
    }
}
