//! Blocks and statements.

use super::checker::BodyChecker;
use super::frame::Role;
use super::sequence::Sequence;
use crate::check::constants::default_value;
use crate::check::names::{Meaning, written};
use crate::check::nodes::{node, nothing, unknown};
use crate::check::values::{Operand, Want, promote};
use crate::diagnostic::{Diagnostic, Topic};
use crate::index::Kind;
use crate::source::Span;
use crate::syntax::tree::{self, BinaryOp, ExprKind as Syntax, StmtKind, UnaryOp, VariableKind};
use crate::typed::{Builtin, Expr, ExprKind, Type};

pub(super) fn closing_brace(block: &tree::Block) -> Span {
    Span { start: block.span.end.saturating_sub(1).max(block.span.start), ..block.span }
}

impl<'a> BodyChecker<'_, 'a> {
    /// A block that is run for its effect.
    pub(super) fn body(&mut self, block: &'a tree::Block, kind: &'static str) -> Expr {
        let body = self.block(block, kind, Want::Nothing);
        self.deliver(body, Want::Nothing)
    }

    pub(super) fn block(
        &mut self,
        block: &'a tree::Block,
        kind: &'static str,
        want: Want<'_>,
    ) -> Operand {
        let (statements, last) = match (block.statements.split_last(), want) {
            (Some((tree::Stmt { kind: StmtKind::Expr(last), .. }, rest)), want)
                if !matches!(want, Want::Nothing) =>
            {
                (rest, Some(last))
            }
            _ => (block.statements.as_slice(), None),
        };
        // With no scope of its own, the value's temporaries last as long as the enclosing block.
        if let ([], Some(last)) = (statements, last) {
            return self.operand(last, want);
        }
        self.scoped(kind, block.span, |this| {
            let mut sequence = Sequence::default();
            for statement in statements {
                let statement = this.statement(statement);
                sequence.push(statement, &mut this.db.reporter);
            }
            let mut ty = None;
            if let Some(last) = last {
                // The REPL needs no value, so nothing else would show that an assignment is cut short.
                if let (Want::Echo, Some(before)) = (want, statements.last())
                    && let (StmtKind::Assign { .. }, Some(next)) = (&before.kind, before.runs_into)
                    && starts_with_minus(last)
                {
                    this.report_run_on(before, next);
                }
                let value = this.operand(last, want);
                let value = this.deliver(value, want);
                this.db.fractions.pass_loss([value.span], block.span);
                ty = Some(value.ty.clone());
                sequence.push(value, &mut this.db.reporter);
            } else if sequence.is_doubtful() && !matches!(want, Want::Nothing) {
                ty = Some(Type::Unknown);
            } else if let (Want::Exactly(wanted), false) = (want, sequence.has_ended()) {
                if *wanted != Type::Unknown && !this.files().has_syntax_error_in(block.span) {
                    let error = Diagnostic::error(
                        format!("expected `{wanted}`, but this block can end without a value"),
                        closing_brace(block),
                    )
                    .about(Topic::Mismatch);
                    this.report(error.hint("end it with the value, or with `return`"));
                }
                ty = Some(Type::Unknown);
            }
            sequence.into_block(ty, block.span).into()
        })
    }

    pub(super) fn statement(&mut self, statement: &'a tree::Stmt) -> Expr {
        let since = self.db.reporter.mark();
        let checked = self.lone_statement(statement);
        match statement.runs_into {
            Some(next) => self.check_run_on(statement, checked, next, since),
            None => checked,
        }
    }

    fn lone_statement(&mut self, statement: &'a tree::Stmt) -> Expr {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Error => unknown(span),
            StmtKind::Variable(variable) => self.variable(variable, span),
            StmtKind::Assign { target, op, value } => self.assignment(target, *op, value, span),
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::While { condition, body } => self.repetition(Some(condition), body, span),
            StmtKind::Loop(body) => self.repetition(None, body, span),
            StmtKind::For { variable, source, body } => {
                self.iteration(variable, source, body, span)
            }
            StmtKind::Every { period, body } => self.every(period, body, span),
            StmtKind::WaitUntil(condition) => self.wait_until(condition, span),
            StmtKind::Break => self.jump(ExprKind::Break, "break", span),
            StmtKind::Continue => self.jump(ExprKind::Continue, "continue", span),
            StmtKind::Return(value) => self.leave(value.as_ref(), span),
            StmtKind::Yield => {
                node(ExprKind::Builtin(Builtin::Yield, Vec::new()), Type::Unit, span)
            }
            StmtKind::Spawn { stacks, task, arguments } => {
                self.spawn(stacks.as_deref(), task, arguments, span)
            }
        }
    }

    /// An expression whose value is dropped, which only a call's may be.
    pub(super) fn effect(&mut self, expr: &'a tree::Expr) -> Expr {
        use Builtin::{Abs, Clamp, Max, Min, Trim};
        let hint = match &expr.kind {
            Syntax::Paren(inner) => return self.effect(inner),
            Syntax::Call { .. }
            | Syntax::Block(_)
            | Syntax::If { .. }
            | Syntax::Match { .. }
            | Syntax::Try(_)
            | Syntax::Error => {
                let effect = self.operand(expr, Want::Nothing);
                let effect = self.deliver(effect, Want::Nothing);
                if let ExprKind::Builtin(Trim | Abs | Min | Max | Clamp, _) = effect.kind {
                    let warning = Diagnostic::warning("this result is not used", expr.span);
                    self.report(warning.hint("the call changes nothing; it gives a new value"));
                }
                return effect;
            }
            Syntax::Binary { op: BinaryOp::Eq, .. } => "`==` compares; `=` assigns",
            _ if starts_with_minus(expr) => {
                "a line does not go on with `-`; put the operator at the end of the line before"
            }
            _ => "store it, print it or return it",
        };
        let is_reported =
            self.db.reporter.last().is_some_and(|error| {
                error.is_error() && error.span.at_start() == expr.span.at_start()
            });
        let value = self.operand(expr, Want::Any);
        if is_reported || value.is_unknown() || self.files().has_syntax_error_on_line(expr.span) {
            return unknown(expr.span);
        }
        let hint = match value.ty() {
            Some(Type::Function(_)) => {
                format!("to call it, write `{}(…)`", self.files().quote(expr.span, "f"))
            }
            _ => hint.to_owned(),
        };
        let error = Diagnostic::error("this value is not used", expr.span);
        self.refuse(error.about(Topic::UnusedValue).hint(hint))
    }

    /// A value that gives a variable its type.
    pub(super) fn inferred(&mut self, value: &'a tree::Expr) -> Expr {
        let value = self.value(value);
        promote(value, &mut self.db.reporter)
    }

    /// The value that a `let` or a `var` starts with. Its type is the variable's.
    pub(super) fn first_value(&mut self, variable: &'a tree::Variable) -> Expr {
        let value = self.declared_value(variable);
        // What was read may be only the start of what was meant.
        if self.files().is_damaged(variable.name.span) {
            return unknown(value.span);
        }
        if variable.kind == VariableKind::Let {
            self.bound_text(variable.name.span, &value);
        }
        value
    }

    fn declared_value(&mut self, variable: &'a tree::Variable) -> Expr {
        let name = &variable.name;
        let Some(written) = &variable.ty else {
            return variable
                .value
                .as_ref()
                .map_or(unknown(name.span), |value| self.inferred(value));
        };
        let ty = self.written_type(written);
        let value = match &variable.value {
            Some(value) => {
                self.expect_because(value, &ty, written.span, "the type is declared here")
            }
            None => default_value(self.db, &ty, name.span.to(written.span)),
        };
        if value.ty == ty { value } else { node(ExprKind::Block(vec![value]), ty, name.span) }
    }

    fn variable(&mut self, variable: &'a tree::Variable, span: Span) -> Expr {
        let name = &variable.name;
        if variable.kind == VariableKind::Const {
            let meaning = Meaning::Constant(self.constant_declaration(variable));
            let id = self.define(name, span, written(name, Kind::Const, &variable.doc));
            self.db.names.settle_meaning(id, meaning);
            return nothing(span);
        }
        let value = self.first_value(variable);
        let kind = self.local_kind(&value, variable.kind == VariableKind::Var);
        let (local, id) = self.declare_local(name, value.ty.clone(), kind, span);
        self.db.names[id].doc.clone_from(&variable.doc);
        node(ExprKind::Let(local, Box::new(value)), Type::Unit, span)
    }

    fn leave(&mut self, value: Option<&'a tree::Expr>, span: Span) -> Expr {
        let leave =
            |value: Option<Expr>| node(ExprKind::Return(value.map(Box::new)), Type::Never, span);
        let error = match (self.role.clone(), value) {
            (Role::Outermost | Role::Function(Type::Unit | Type::Unknown, _), None) => {
                return leave(None);
            }
            (Role::Outermost, Some(result)) => {
                let print = node(ExprKind::Print(self.pieces(result, None)), Type::Unit, span);
                return node(ExprKind::Block(vec![print, leave(None)]), Type::Never, span);
            }
            (Role::Function(Type::Unit, _), Some(value)) => match self.operand(value, Want::Any) {
                Operand::Typed(call) if matches!(call.ty, Type::Unit | Type::Unknown) => {
                    return node(ExprKind::Block(vec![call, leave(None)]), Type::Never, span);
                }
                other => Diagnostic::error("this function has no result to return", value.span)
                    .hint(format!("declare one after its parameters: `-> {}`", other.shown_type())),
            },
            (Role::Function(ty, declared), Some(value)) => {
                return leave(Some(self.expect_because(
                    value,
                    &ty,
                    declared.unwrap_or(span),
                    "the result type is declared here",
                )));
            }
            (Role::Function(ty, declared), None) => {
                Diagnostic::error(format!("this `return` needs a value of type `{ty}`"), span)
                    .related(declared.unwrap_or(span), "the result type is declared here")
            }
            (Role::Constant, _) => {
                return self
                    .refuse(Diagnostic::error("a constant has no function to return from", span));
            }
        };
        self.report(error);
        leave(None)
    }
}

fn starts_with_minus(expr: &tree::Expr) -> bool {
    match &expr.kind {
        Syntax::Binary { left, .. } | Syntax::Cast { value: left, .. } => starts_with_minus(left),
        other => matches!(other, Syntax::Unary { op: UnaryOp::Neg, .. }),
    }
}
