//! Statements that read as if the next one went on with them, as `raw()` does above `- offset()`.

use super::checker::BodyChecker;
use crate::check::nodes::unknown;
use crate::check::report::Mark;
use crate::diagnostic::{Diagnostic, Topic};
use crate::syntax::token::{Kind, Token};
use crate::syntax::tree::{self, StmtKind};
use crate::typed::{Expr, ExprKind, Type};

/// Whether every way through `statement` drops a value that `next` could go on with.
fn drops_operand(statement: &Expr, next: Kind) -> bool {
    let drops = |branch: &Expr| branch.ty == Type::Never || drops_operand(branch, next);
    match (&statement.ty, &statement.kind) {
        (Type::Unit, ExprKind::Block(steps)) => steps.last().is_some_and(drops),
        (Type::Unit, ExprKind::If(chain, Some(otherwise))) => {
            drops(otherwise) && chain.iter().all(|(_, branch)| drops(branch))
        }
        (Type::Unit, ExprKind::Match(_, arms)) => arms.iter().all(|arm| drops(&arm.body)),
        (Type::Unit, ExprKind::Try(body, _, handler)) => drops(body) && drops(handler),
        (ty, _) => can_go_on(ty, next),
    }
}

fn can_go_on(ty: &Type, next: Kind) -> bool {
    match next {
        _ if *ty == Type::Unknown => true,
        Kind::OpenParen => matches!(ty, Type::Function(_)),
        Kind::OpenBracket => ty.item().is_some(),
        _ => matches!(ty, Type::Int(_) | Type::Float | Type::Duration),
    }
}

impl BodyChecker<'_, '_> {
    /// Refuses `checked` if it has a value and `next` is surely meant to go on with that. The
    /// diagnostics `since` are its own.
    pub(super) fn check_run_on(
        &mut self,
        written: &tree::Stmt,
        checked: Expr,
        next: Token,
        since: Mark,
    ) -> Expr {
        let is_cut_short = match written.kind {
            StmtKind::Expr(_) => drops_operand(&checked, next.kind),
            StmtKind::Return(Some(_)) => true,
            _ => false,
        };
        let is_explained =
            |error: &Diagnostic| !error.is_error() || error.is_about(Topic::UnusedValue);
        let said = self.db.reporter.since(since);
        // A mistake that was excused leaves an unknown value too, of which nothing is said.
        let is_doubtful = said.is_empty() && checked.ty == Type::Unknown;
        if !is_cut_short || is_doubtful || !said.iter().all(is_explained) {
            return checked;
        }
        self.db.reporter.retract(since);
        self.report_run_on(written, next);
        unknown(written.span)
    }

    pub(super) fn report_run_on(&mut self, statement: &tree::Stmt, next: Token) {
        self.report(next.starts_anew(self.files().first_line(statement.span)));
    }
}
