//! The context of one body, and the names that it can see.

use rustc_hash::FxHashSet;

use super::choices::Choices;
use super::frame::{Frame, LocalKind, Role};
use crate::check::database::Database;
use crate::check::names::{ModuleId, Scopes, Table, written};
use crate::check::report::Files;
use crate::diagnostic::Diagnostic;
use crate::index::{Definition, DefinitionId, Kind};
use crate::source::Span;
use crate::syntax::tree::Name;
use crate::typed::{Expr, FunctionId, LocalId, Type};

/// Checks the statements and expressions of one body, and lasts no longer than that.
pub struct BodyChecker<'b, 'a> {
    pub(super) db: &'b mut Database<'a>,
    pub(super) role: Role,
    pub(super) scopes: Scopes<'a>,
    pub(super) frame: Frame,
    /// For each open loop, whether a `break` leaves it.
    pub(super) loops: Vec<bool>,
    /// The condition of the `assert` whose sides a test would show, so that it is not folded.
    pub(super) shown_comparison: Option<Span>,
    pub(super) choices: Choices,
    /// Unknown names that were evidently meant to be declared, and have been reported.
    undeclared: FxHashSet<String>,
}

impl<'b, 'a> BodyChecker<'b, 'a> {
    pub(super) fn new(
        db: &'b mut Database<'a>,
        role: Role,
        scopes: Scopes<'a>,
        function: Option<FunctionId>,
    ) -> Self {
        let frame = Frame::new(db.bodies.number_frame(), function);
        let (loops, shown_comparison, choices, undeclared) = Default::default();
        BodyChecker { db, role, scopes, frame, loops, shown_comparison, choices, undeclared }
    }

    /// A checker for the types and constants of a declaration, which may be in `owner`'s `impl`.
    pub fn for_declaration(
        db: &'b mut Database<'a>,
        module: ModuleId,
        owner: Option<DefinitionId>,
    ) -> Self {
        let scopes = Scopes::new(module, owner, &db.modules);
        BodyChecker::new(db, Role::Constant, scopes, None)
    }

    pub(super) fn files(&self) -> &Files<'a> {
        self.db.reporter.files()
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.db.reporter.report(diagnostic);
    }

    /// Reports an error, and gives what stands for the expression that it marks.
    pub(super) fn refuse(&mut self, diagnostic: Diagnostic) -> Expr {
        self.db.reporter.refuse(diagnostic)
    }

    /// Runs `work` in a new scope.
    pub(super) fn scoped<T>(
        &mut self,
        kind: &'static str,
        span: Span,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scopes.open(kind, span, None, &mut self.db.names);
        let result = work(self);
        self.scopes.close();
        result
    }

    /// Defines a name in the innermost scope, where it is known from `start` on.
    pub(super) fn define(
        &mut self,
        name: &'a Name,
        start: Span,
        definition: Definition,
    ) -> DefinitionId {
        let Database { names, reporter, .. } = self.db;
        self.scopes.define(&name.text, start, definition, names, reporter)
    }

    /// Adds a variable to the frame and to the innermost scope, where it is known from `start` on.
    pub(super) fn declare_local(
        &mut self,
        name: &'a Name,
        ty: Type,
        kind: LocalKind,
        start: Span,
    ) -> (LocalId, DefinitionId) {
        let shown_as = match kind {
            LocalKind::Var | LocalKind::View(true, _) => Kind::Var,
            LocalKind::Let | LocalKind::View(false, _) | LocalKind::Bound => Kind::Let,
            LocalKind::Parameter | LocalKind::MutParameter => Kind::Parameter,
        };
        let local = self.frame.new_local(&name.text, ty, kind, name.span);
        let id = self.define(name, start, written(name, shown_as, ""));
        self.frame.bind(id, local, &mut self.db.names);
        (local, id)
    }

    /// What a bare name means here.
    pub(super) fn find(&self, name: &str) -> Option<DefinitionId> {
        self.scopes.find(name, &self.db.names)
    }

    /// Finds a bare name, or reports that it is unknown.
    pub(super) fn lookup(&mut self, name: &Name) -> Option<DefinitionId> {
        let found = self.find(&name.text).map(|id| self.db.names.refer(name, id));
        if found.is_none() && !self.undeclared.contains(&name.text) {
            self.unknown_name(name);
        }
        found
    }

    /// Reports an unknown name that was meant to declare a variable, and excuses its later uses.
    /// The `hint` serves if there is no better one.
    pub(super) fn undeclared(&mut self, name: &Name, hint: String) {
        let since = self.db.reporter.mark();
        self.lookup(name);
        if let Some(error) = self.db.reporter.since(since).first_mut() {
            error.hint.get_or_insert(hint);
        }
        self.undeclared.insert(name.text.clone());
    }

    pub(super) fn unknown_name(&mut self, name: &Name) {
        let Database { suggester, names, modules, reporter, .. } = self.db;
        suggester.unknown_name(name, &self.scopes, names, modules, reporter);
    }

    /// Reports `title` about a member that none of `tables` has.
    pub(super) fn unknown_member(&mut self, title: String, name: &Name, tables: &[Table]) {
        let Database { suggester, names, reporter, .. } = self.db;
        suggester.unknown_member(title, name, tables, names, reporter);
    }

    /// The hint for a variable `name`, if it hides something of that `kind`.
    pub(super) fn hiding(&self, name: &str, kind: Kind) -> Option<String> {
        self.scopes.hiding(name, kind, &self.db.names)
    }
}
