//! The functions that the language itself provides.

use puce_vm::FaultKind;

use super::calls::CallSite;
use super::checker::BodyChecker;
use super::frame::LocalKind;
use crate::check::names::Intrinsic;
use crate::check::nodes::{extend_pieces, literal, node, unknown};
use crate::check::values::{
    Operand, Untyped, Want, common_type, fold, negated, number_type, promoted,
};
use crate::check::wording::listed;
use crate::diagnostic::Diagnostic;
use crate::syntax::tree;
use crate::typed::{Builtin, Expr, ExprKind, Parameter, Piece, Type, Value};

fn text(text: &str) -> Piece {
    Piece::Text(text.as_bytes().to_vec())
}

/// Whether `text` has a `%d`, a `%.2f` or one of their kin.
fn has_printf_hole(text: &[u8]) -> bool {
    text.split(|byte| *byte == b'%').skip(1).any(|after| {
        let letter = after.iter().find(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'l'));
        letter.is_some_and(|letter| b"diuxXfsc".contains(letter))
    })
}

impl<'a> BodyChecker<'_, 'a> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: CallSite<'a>,
        want: Want<'_>,
    ) -> Operand {
        let (builtin, parameter, result) = match intrinsic {
            Intrinsic::Print => return self.print(site).into(),
            Intrinsic::Assert => return self.assert(site).into(),
            Intrinsic::Fail => return self.fail(site).into(),
            Intrinsic::Raise => {
                (Builtin::Fail, Some(self.db.prelude.error_kind_type()), Type::Never)
            }
            Intrinsic::Builtin(builtin) => match builtin {
                Builtin::Abs => return self.on_numbers(builtin, 1, site, want),
                Builtin::Min | Builtin::Max => return self.on_numbers(builtin, 2, site, want),
                Builtin::Clamp => return self.on_numbers(builtin, 3, site, want),
                Builtin::Now => (builtin, None, Type::Duration),
                Builtin::Sleep => (builtin, Some(Type::Duration), Type::Unit),
                Builtin::FloatToBits => (builtin, Some(Type::Float), Type::U32),
                Builtin::FloatFromBits => (builtin, Some(Type::U32), Type::Float),
                _ => (builtin, Some(Type::Float), Type::Float),
            },
        };
        let parameter = parameter.map(|ty| Parameter { ty, mutable: false });
        let arguments = self.arguments(parameter.as_slice(), site).unwrap_or_default();
        node(ExprKind::Builtin(builtin, arguments), result, site.span).into()
    }

    /// `abs`, `min`, `max` or `clamp`, whose arguments meet as the operands of an operator do. So
    /// untyped arguments give an untyped result.
    fn on_numbers(
        &mut self,
        builtin: Builtin,
        count: usize,
        site: CallSite<'a>,
        want: Want<'_>,
    ) -> Operand {
        if !self.has_arguments(site, count, count) {
            return unknown(site.span).into();
        }
        let operands: Vec<Operand> =
            site.arguments.iter().map(|argument| self.valued(argument, Want::Any)).collect();
        self.db.fractions.pass_loss(operands.iter().map(Operand::span), site.span);
        let plain: Option<Vec<i64>> = operands.iter().map(Operand::plain_int).collect();
        match plain.and_then(|plain| fold::on_integers(builtin, &plain)) {
            Some(value) if i32::try_from(value).is_ok() => {
                Operand::Untyped(Untyped::literal(value.into(), site.span))
            }
            _ => self.on_typed_numbers(builtin, operands, site, want).into(),
        }
    }

    fn on_typed_numbers(
        &mut self,
        builtin: Builtin,
        operands: Vec<Operand>,
        site: CallSite<'a>,
        want: Want<'_>,
    ) -> Expr {
        let ty = promoted(&common_type(operands.iter(), want));
        let fits = |operand: &Operand| match &ty {
            Type::Duration => operand.ty() == Some(&ty),
            _ => number_type(Some(&ty), operand.ty()).as_ref() == Some(&ty),
        };
        if ty != Type::Unknown && !operands.iter().all(fits) {
            let types: Vec<String> =
                operands.iter().map(|operand| format!("`{}`", operand.shown_type())).collect();
            let name = site.callee.map_or("", |id| &self.db.names[id].name);
            let error = Diagnostic::error(
                format!("`{name}` does not apply to {}", listed(&types, types.len())),
                site.span,
            );
            return self.refuse(
                error.hint("it takes durations, or numbers that mix as they do in arithmetic"),
            );
        }
        let arguments: Vec<Expr> =
            operands.into_iter().map(|operand| self.coerce(operand, &ty)).collect();
        let known: Option<Vec<i64>> = arguments.iter().map(fold::integer).collect();
        match (builtin, known.as_deref()) {
            _ if arguments.iter().any(|argument| argument.ty == Type::Unknown) => {
                unknown(site.span)
            }
            (Builtin::Min, Some(&[a, b])) => literal(Value::Int(a.min(b)), ty, site.span),
            (Builtin::Max, Some(&[a, b])) => literal(Value::Int(a.max(b)), ty, site.span),
            _ => node(ExprKind::Builtin(builtin, arguments), ty, site.span),
        }
    }

    fn print(&mut self, site: CallSite<'a>) -> Expr {
        if let [tree::Expr { kind: tree::ExprKind::Text(text), span }, _, ..] = site.arguments
            && has_printf_hole(text)
        {
            let warning = Diagnostic::warning("`print` writes `%` as it is", *span);
            self.report(warning.hint("put each value in the text: `\"{count} at {volts:.2}\"`"));
        }
        let mut pieces = Vec::new();
        for (position, argument) in site.arguments.iter().enumerate() {
            let space = (position > 0).then(|| text(" "));
            extend_pieces(&mut pieces, space.into_iter().chain(self.pieces(argument, None)));
        }
        node(ExprKind::Print(pieces), Type::Unit, site.span)
    }

    fn fail(&mut self, site: CallSite<'a>) -> Expr {
        if !self.has_arguments(site, 1, 1) {
            return unknown(site.span);
        }
        self.raise(FaultKind::Failed, site.arguments.first(), site.span)
    }

    fn assert(&mut self, site: CallSite<'a>) -> Expr {
        if !self.has_arguments(site, 1, 2) {
            return unknown(site.span);
        }
        let span = site.span;
        self.shown_comparison = self.db.options.tests.then_some(site.arguments[0].span);
        let mut condition = self.expect(&site.arguments[0], &Type::Bool);
        let (mut steps, mut on_failure) = (Vec::new(), Vec::new());
        if self.db.options.tests
            && let ExprKind::Compare(_, left, right) = &mut condition.kind
            && !left.ty.holds_function()
        {
            // A test shows both sides, so each is kept in a variable.
            for (side, label) in [(left, "  left: "), (right, " right: ")] {
                let local = self.frame.new_local("", side.ty.clone(), LocalKind::Let, side.span);
                let read = node(ExprKind::Local(local), side.ty.clone(), side.span);
                let value = std::mem::replace(side, Box::new(read.clone()));
                steps.push(node(ExprKind::Let(local, value), Type::Unit, span));
                let quote = if read.ty == Type::Text { "\"" } else { "" };
                let mut pieces = vec![text(&format!("{label}{quote}"))];
                extend_pieces(&mut pieces, [self.escaped_piece(read, span), text(quote)]);
                on_failure.push(node(ExprKind::Print(pieces), Type::Unit, span));
            }
        }
        on_failure.push(self.raise(FaultKind::Assertion, site.arguments.get(1), span));
        let failed = negated(condition, span, &mut self.db.reporter);
        let on_failure = node(ExprKind::Block(on_failure), Type::Never, span);
        steps.push(node(ExprKind::If(vec![(failed, on_failure)], None), Type::Unit, span));
        node(ExprKind::Block(steps), Type::Unit, span)
    }
}
