//! The outermost code, which gives the globals their types and their first values.

use super::checker::BodyChecker;
use super::frame::Role;
use crate::check::database::Database;
use crate::check::names::{Meaning, ModuleId, ModuleKind, Scopes};
use crate::check::nodes::{node, nothing, unknown};
use crate::check::rules::{OutermostStatement, views};
use crate::check::values::{Operand, Want, storable};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Storage};
use crate::syntax::tree::{self, Item, StmtKind, VariableKind};
use crate::typed::{Expr, ExprKind, FunctionId, Global, GlobalId, Local, Type, Value};

/// Checks the statements of `files` as the body of `function`, and gives them with its variables.
pub fn check_outermost(
    db: &mut Database<'_>,
    files: &[ModuleId],
    function: FunctionId,
) -> (Vec<OutermostStatement>, Vec<Local>) {
    let mut checker = BodyChecker::new(db, Role::Outermost, Scopes::default(), Some(function));
    let mut checked = Vec::new();
    for &module in files {
        checker.scopes = Scopes::new(module, None, &checker.db.modules);
        checker.outermost_statements(module, &mut checked);
    }
    (checked, checker.frame.into_locals())
}

impl<'a> BodyChecker<'_, 'a> {
    fn outermost_statements(&mut self, module: ModuleId, checked: &mut Vec<OutermostStatement>) {
        let (items, kind) = (self.db.modules[module].items, self.db.modules[module].kind);
        for (position, item) in items.iter().enumerate() {
            let Item::Statement(statement) = item else { continue };
            let plain = |code| OutermostStatement { code, declares: false, initialises: None };
            match (&statement.kind, self.db.modules[module].globals[position]) {
                (_, Some(global)) => checked.push(self.initialise(global, statement)),
                (StmtKind::Variable(_) | StmtKind::Error, _) => {}
                _ if kind == ModuleKind::Imported => self.report(
                    Diagnostic::error("an imported file holds declarations only", statement.span)
                        .label("this would run on import")
                        .hint("move it into a `pub fn`, and call that from the main file"),
                ),
                (StmtKind::Expr(value), _)
                    if kind == ModuleKind::ReplEntry && statement.runs_into.is_none() =>
                {
                    checked.push(plain(self.echo(value)))
                }
                _ => checked.push(plain(self.statement(statement))),
            }
        }
    }

    /// A bare expression of the REPL, which prints its value if it has one.
    fn echo(&mut self, value: &'a tree::Expr) -> Expr {
        let span = value.span;
        let value = match self.operand(value, Want::Echo) {
            Operand::Typed(value) => value,
            // As on a calculator, `1 << 40` needs no type.
            Operand::Untyped(value) => {
                let int = value.type_for_cast(&Type::INT);
                value.settle(int, &mut self.db.reporter)
            }
        };
        if matches!(value.ty, Type::Unit | Type::Never | Type::Unknown) {
            return value;
        }
        node(ExprKind::Print(vec![self.piece(value, Default::default(), span)]), Type::Unit, span)
    }

    fn initialise(&mut self, id: DefinitionId, statement: &'a tree::Stmt) -> OutermostStatement {
        let span = statement.span;
        let (value, mutable) = match &statement.kind {
            StmtKind::Variable(variable) => {
                (self.first_value(variable), variable.kind == VariableKind::Var)
            }
            StmtKind::Assign { value, .. } => (self.inferred(value), true),
            _ => (unknown(span), true),
        };
        let (name, name_span) =
            (self.db.names[id].name.clone(), self.db.names[id].span.unwrap_or(span));
        let in_main = self.db.modules[self.scopes.module()].kind == ModuleKind::Main;
        if value.ty.is_view() && !mutable && in_main && !views::is_constant_text(&value) {
            // A view is never a global, but the outermost code may name one for its own use.
            let kind = self.local_kind(&value, false);
            let local = self.frame.new_local(&name, value.ty.clone(), kind, name_span);
            self.frame.bind(id, local, &mut self.db.names);
            return OutermostStatement {
                code: node(ExprKind::Let(local, Box::new(value)), Type::Unit, span),
                declares: true,
                initialises: None,
            };
        }
        let ty = storable(value.ty.clone(), "a global", name_span, &mut self.db.reporter);
        let global = GlobalId(self.db.program.globals.len());
        self.db.program.globals.push(Global {
            name: self.db.names.full_name(id),
            ty: ty.clone(),
            mutable,
            span: name_span,
        });
        self.db.names.settle_variable(
            id,
            Meaning::Global(global),
            ty.clone(),
            Storage::Global(global),
        );
        let code = if ty == Type::Unknown || matches!(value.kind, ExprKind::Literal(Value::Zero)) {
            nothing(span)
        } else {
            let place = node(ExprKind::Global(global), ty, name_span);
            node(ExprKind::Assign(Box::new(place), Box::new(value)), Type::Unit, span)
        };
        OutermostStatement { code, declares: true, initialises: Some(global) }
    }
}
