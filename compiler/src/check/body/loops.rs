//! Loops, and the jumps out of them.

use super::checker::BodyChecker;
use super::frame::LocalKind;
use crate::check::nodes::{literal, node, unknown, whole_view};
use crate::check::values::{Want, fold, negated, number_type};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree::{self, ForSource, Name};
use crate::typed::{Builtin, Count, Expr, ExprKind, LocalId, Type, Value};

/// How often `wait until` looks at its condition, in microseconds.
const POLLING_PERIOD: i64 = 1_000;

impl<'a> BodyChecker<'_, 'a> {
    /// A loop's body, and the type of the loop if only `break` can end it.
    fn loop_body(&mut self, body: &'a tree::Block, kind: &'static str) -> (Box<Expr>, Type) {
        self.loops.push(false);
        let checked = self.body(body, kind);
        let may_end = self.loops.pop() == Some(true);
        (Box::new(checked), if may_end { Type::Unit } else { Type::Never })
    }

    /// Checks what is in a loop's header, from where nothing can jump.
    fn header<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let loops = std::mem::take(&mut self.loops);
        let result = work(self);
        self.loops = loops;
        result
    }

    pub(super) fn jump(&mut self, kind: ExprKind, word: &str, span: Span) -> Expr {
        let Some(may_end) = self.loops.last_mut() else {
            let error = Diagnostic::error(format!("`{word}` outside a loop"), span);
            return self.refuse(
                error.hint("`return` leaves a function, and an arm of a `match` ends by itself"),
            );
        };
        *may_end |= matches!(kind, ExprKind::Break);
        node(kind, Type::Never, span)
    }

    /// `while` or `loop`.
    pub(super) fn repetition(
        &mut self,
        condition: Option<&'a tree::Expr>,
        body: &'a tree::Block,
        span: Span,
    ) -> Expr {
        let condition = condition.filter(|condition| condition.kind != tree::ExprKind::Bool(true));
        let condition = condition
            .map(|condition| Box::new(self.header(|this| this.expect(condition, &Type::Bool))));
        let (body, ty) = self.loop_body(body, "loop");
        let ty = if condition.is_some() { Type::Unit } else { ty };
        node(ExprKind::Loop(condition, body), ty, span)
    }

    pub(super) fn every(
        &mut self,
        period: &'a tree::Expr,
        body: &'a tree::Block,
        span: Span,
    ) -> Expr {
        let period = self.header(|this| this.expect(period, &Type::Duration));
        if fold::integer(&period).is_some_and(|period| period <= 0) {
            let error = Diagnostic::error("a period must be longer than zero", period.span);
            self.report(error.hint("to repeat without waiting, use `loop`"));
        }
        let (body, ty) = self.loop_body(body, "every");
        node(ExprKind::Every(Box::new(period), body), ty, span)
    }

    pub(super) fn wait_until(&mut self, condition: &'a tree::Expr, span: Span) -> Expr {
        let condition = self.header(|this| this.expect(condition, &Type::Bool));
        let waits = negated(condition, span, &mut self.db.reporter);
        let period = literal(Value::Int(POLLING_PERIOD), Type::Duration, span);
        let sleep = node(ExprKind::Builtin(Builtin::Sleep, vec![period]), Type::Unit, span);
        node(ExprKind::Loop(Some(Box::new(waits)), Box::new(sleep)), Type::Unit, span)
    }

    /// The variable and the body of a `for`.
    fn bound_body(
        &mut self,
        name: &'a Name,
        ty: Type,
        body: &'a tree::Block,
    ) -> (LocalId, Box<Expr>) {
        self.scoped("for", name.span.to(body.span), |this| {
            let (variable, id) =
                this.declare_local(name, ty, LocalKind::Bound, body.span.at_start());
            // `for i in 0..3` is a fair way to say "three times".
            this.db.names.set_read(id, true);
            (variable, this.loop_body(body, "block").0)
        })
    }

    pub(super) fn iteration(
        &mut self,
        name: &'a Name,
        source: &'a ForSource,
        body: &'a tree::Block,
        span: Span,
    ) -> Expr {
        let kind = match source {
            ForSource::Items(items) => {
                let (items, item) = self.header(|this| this.sequence(items, "loop over"));
                self.bound_text(name.span, &items);
                self.db.fractions.note_part(items.span, None, name.span);
                let items = whole_view(items, Type::View(item.clone().into()));
                let (variable, body) = self.bound_body(name, item, body);
                ExprKind::Each(variable, Box::new(items), body)
            }
            ForSource::Range { start, end, inclusive, step } => {
                let (start, end) = self.header(|this| this.bounds(start, end));
                let step = self.header(|this| this.step(step.as_ref(), &start, &end));
                let (variable, body) = self.bound_body(name, start.ty.clone(), body);
                ExprKind::Count(Box::new(Count {
                    variable,
                    start,
                    end,
                    inclusive: *inclusive,
                    step,
                    body: *body,
                }))
            }
        };
        node(kind, Type::Unit, span)
    }

    fn bounds(&mut self, start: &'a tree::Expr, end: &'a tree::Expr) -> (Expr, Expr) {
        let (from, to) = (self.valued(start, Want::Any), self.valued(end, Want::Any));
        if let Some(ty @ Type::Int(_)) = number_type(from.ty(), to.ty()) {
            return (self.coerce(from, &ty), self.coerce(to, &ty));
        }
        if !from.is_unknown() && !to.is_unknown() {
            let (a, b) = (from.shown_type(), to.shown_type());
            let error = Diagnostic::error(
                format!("cannot count from `{a}` to `{b}`"),
                start.span.to(end.span),
            );
            self.report(error.hint("a range's bounds are integers that mix as they do in arithmetic; convert with `as`"));
        }
        (unknown(start.span), unknown(end.span))
    }

    fn step(&mut self, written: Option<&'a tree::Expr>, start: &Expr, end: &Expr) -> Expr {
        let ty = if start.ty == Type::U32 { Type::INT } else { start.ty.clone() };
        let Some(written) = written else {
            if fold::integer(start).zip(fold::integer(end)).is_some_and(|(start, end)| start > end)
            {
                let warning = Diagnostic::warning("this range is empty", start.span.to(end.span));
                self.report(warning.hint("to count down, add `step -1`"));
            }
            return literal(Value::Int(1), ty, end.span);
        };
        let step = self.expect(written, &ty);
        if fold::integer(&step) == Some(0) {
            self.report(Diagnostic::error("a step of zero never gets anywhere", step.span));
        }
        step
    }
}
