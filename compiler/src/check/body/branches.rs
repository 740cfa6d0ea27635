//! `if`, `match` and `try`, whose branches must agree on a type.

use super::checker::BodyChecker;
use super::frame::LocalKind;
use crate::check::nodes::{node, unknown, whole_view};
use crate::check::values::{Coverage, Operand, Want, common_type, promote, storable};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree;
use crate::typed::{Arm, Expr, ExprKind, Type};

impl<'a> BodyChecker<'_, 'a> {
    /// Gives the branches of `whole` one type.
    fn join(&mut self, branches: Vec<Operand>, want: Want<'_>, whole: Span) -> (Vec<Expr>, Type) {
        self.db.fractions.pass_loss(branches.iter().map(Operand::span), whole);
        self.choices.note_branches(&branches, whole);
        let is_mask = self.choices.is_mask(whole);
        let gives_value = |branch: &&Operand| branch.ty() != Some(&Type::Never);
        let first = branches.iter().find(gives_value).map(Operand::span);
        let ty = match want {
            _ if first.is_none() => Type::Never,
            Want::Exactly(ty) => ty.clone(),
            Want::Nothing => Type::Unit,
            Want::Echo if branches.iter().any(|branch| branch.ty() == Some(&Type::Unit)) => {
                Type::Unit
            }
            _ => common_type(branches.iter(), want),
        };
        let coerce = |branch: Operand| {
            let (since, span) = (self.db.reporter.mark(), branch.span());
            let value = if ty == Type::Unit {
                self.deliver(branch, Want::Any)
            } else {
                self.coerce(if is_mask { branch.into_mask(&ty) } else { branch }, &ty)
            };
            if let Some(first) =
                first.filter(|first| *first != span && !matches!(want, Want::Exactly(_)))
            {
                self.db.reporter.explain(since, span, first, "all branches have one type");
            }
            value
        };
        (branches.into_iter().map(coerce).collect(), ty)
    }

    pub(super) fn conditional(
        &mut self,
        chain: &'a [tree::Branch],
        otherwise: Option<&'a tree::Block>,
        want: Want<'_>,
        span: Span,
    ) -> Expr {
        let lacks_else = otherwise.is_none() && !matches!(want, Want::Nothing | Want::Echo);
        let is_aside = want.ty() == Some(&Type::Unknown);
        let want = match want {
            _ if lacks_else => Want::Echo,
            _ if otherwise.is_none() => Want::Nothing,
            want => want,
        };
        let (mut conditions, mut branches) = (Vec::new(), Vec::new());
        for branch in chain {
            conditions.push(self.expect(&branch.condition, &Type::Bool));
            branches.push(self.block(&branch.body, "if", want));
        }
        branches.extend(otherwise.map(|block| self.block(block, "else", want)));
        if lacks_else && (is_aside || self.files().has_syntax_error_on_line(span.at_end())) {
            return unknown(span);
        } else if lacks_else {
            let error = Diagnostic::error(
                "an `if` that gives a value needs an `else`",
                self.files().first_line(span),
            )
            .label("when no condition holds, there is no value")
            .hint("add an `else`, or a `return` after it if this ends a function");
            return self.refuse(error);
        }
        let (mut branches, ty) = self.join(branches, want, span);
        let otherwise = otherwise.and_then(|_| branches.pop()).map(Box::new);
        let ty = if otherwise.is_some() { ty } else { Type::Unit };
        node(ExprKind::If(conditions.into_iter().zip(branches).collect(), otherwise), ty, span)
    }

    pub(super) fn matching(
        &mut self,
        subject: &'a tree::Expr,
        arms: &'a [tree::Arm],
        want: Want<'_>,
        span: Span,
    ) -> Expr {
        let mut subject = self.value(subject);
        if subject.ty.item() == Some(&Type::U8) {
            subject = whole_view(subject, Type::Text);
        }
        if !matches!(
            subject.ty,
            Type::Int(_) | Type::Enum(_) | Type::Bool | Type::Text | Type::Unknown
        ) {
            let hint = match subject.ty {
                Type::Fault => "match on its kind: `match error.kind`",
                _ => "`match` takes integers, enums, `bool` and text; use `if` for anything else",
            };
            subject = self.refuse(
                Diagnostic::error(format!("cannot match on `{}`", subject.ty), subject.span)
                    .hint(hint),
            );
        }
        let mut coverage = Coverage::new(subject.ty.clone());
        let (mut patterns, mut bodies) = (Vec::new(), Vec::new());
        for arm in arms {
            patterns.push(
                arm.patterns
                    .iter()
                    .filter_map(|pattern| self.pattern(pattern, &subject, &mut coverage))
                    .collect::<Vec<_>>(),
            );
            bodies.push(match want {
                Want::Nothing => self.effect(&arm.body).into(),
                _ => self.operand(&arm.body, want),
            });
        }
        if !self.files().has_syntax_error_in(span) {
            coverage.check_exhaustive(span.at_start().to(subject.span), &mut self.db.reporter);
        }
        if arms.is_empty() {
            return unknown(span);
        }
        let subject = promote(subject, &mut self.db.reporter);
        let (bodies, ty) = self.join(bodies, want, span);
        let arms = patterns.into_iter().zip(bodies).map(|(patterns, body)| Arm { patterns, body });
        node(ExprKind::Match(Box::new(subject), arms.collect()), ty, span)
    }

    pub(super) fn attempt(&mut self, attempt: &'a tree::Try, want: Want<'_>, span: Span) -> Expr {
        let body = self.block(&attempt.body, "try", want);
        let (fault, handler) = self.scoped("catch", attempt.handler.span, |this| {
            let fault = match &attempt.error {
                Some(name) => {
                    let (fault, id) =
                        this.declare_local(name, Type::Fault, LocalKind::Bound, name.span);
                    this.db.names.set_read(id, true);
                    fault
                }
                None => this.frame.new_local("", Type::Fault, LocalKind::Bound, span),
            };
            (fault, this.block(&attempt.handler, "block", want))
        });
        let (branches, ty) = self.join(vec![body, handler], want, span);
        let ty = if ty == Type::Fault {
            storable(ty, "the value of a `try`", span, &mut self.db.reporter)
        } else {
            ty
        };
        let Ok([body, handler]) = <[Expr; 2]>::try_from(branches) else { return unknown(span) };
        node(ExprKind::Try(Box::new(body), fault, Box::new(handler)), ty, span)
    }
}
