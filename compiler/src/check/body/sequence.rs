//! Statements in a row, and the code that cannot be reached among them.

use crate::check::nodes::node;
use crate::check::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Expr, ExprKind, Type};

/// The statements of a block so far, up to the first that control never gets past.
#[derive(Default)]
pub struct Sequence {
    statements: Vec<Expr>,
    ended_at: Option<Span>,
    has_warned: bool,
    /// Whether a statement with a mistake may have been meant to end the block.
    is_doubtful: bool,
}

impl Sequence {
    pub fn push(&mut self, statement: Expr, reporter: &mut Reporter<'_>) {
        self.is_doubtful |= statement.ty == Type::Unknown;
        match self.ended_at {
            None => {
                self.ended_at = (statement.ty == Type::Never).then_some(statement.span);
                self.statements.push(statement);
            }
            Some(end) if !self.has_warned => {
                self.has_warned = true;
                let [line, end] = [statement.span, end].map(|it| reporter.files().first_line(it));
                let warning = Diagnostic::warning("unreachable code", line);
                reporter.report(warning.related(end, "nothing after this runs"));
            }
            Some(_) => {}
        }
    }

    /// Whether a statement with a mistake may have been meant to end the block.
    pub fn is_doubtful(&self) -> bool {
        self.is_doubtful
    }

    pub fn has_ended(&self) -> bool {
        self.ended_at.is_some()
    }

    /// The block, with `value` as the type of its last statement if that is its value.
    pub fn into_block(self, value: Option<Type>, span: Span) -> Expr {
        let ty = if self.has_ended() { Type::Never } else { value.unwrap_or(Type::Unit) };
        node(ExprKind::Block(self.statements), ty, span)
    }
}
