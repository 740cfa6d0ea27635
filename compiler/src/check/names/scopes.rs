//! What a bare name means at one place in the code.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::definitions::Names;
use super::meaning::{Meaning, ModuleId, Table};
use super::modules::Modules;
use crate::check::report::Reporter;
use crate::index::{Definition, DefinitionId, Kind, Scope, ScopeId, Visible};
use crate::source::Span;

/// The blocks and modules around one place, innermost first in every search.
#[derive(Default)]
pub struct Scopes<'a> {
    module: ModuleId,
    /// The items of the module and of those around it, innermost first.
    tables: SmallVec<[Table; 4]>,
    file: Option<ScopeId>,
    /// What `Self` means.
    owner: Option<DefinitionId>,
    /// The open blocks, and the names that each declares.
    open: Vec<(ScopeId, Vec<&'a str>)>,
    /// For each of those names, its declarations from the outermost to the innermost.
    locals: FxHashMap<&'a str, Vec<DefinitionId>>,
}

impl<'a> Scopes<'a> {
    /// The outermost level of `module`, or the inside of an `impl` of `owner` there.
    pub fn new(module: ModuleId, owner: Option<DefinitionId>, modules: &Modules<'_>) -> Self {
        let tables = modules.outwards(module).map(|it| modules.table_of(it)).collect();
        Scopes { module, tables, file: modules[module].scope, owner, ..Scopes::default() }
    }

    pub fn module(&self) -> ModuleId {
        self.module
    }

    pub fn owner(&self) -> Option<DefinitionId> {
        self.owner
    }

    fn innermost(&self) -> Option<ScopeId> {
        self.open.last().map(|(scope, _)| *scope).or(self.file)
    }

    /// Opens a block, which may be the body of `function`.
    pub fn open(
        &mut self,
        kind: &'static str,
        span: Span,
        function: Option<DefinitionId>,
        names: &mut Names<'_>,
    ) {
        let scope = names.add_scope(Scope { kind, span, parent: self.innermost(), function });
        self.open.push((scope, Vec::new()));
    }

    /// Closes the innermost block, and forgets its names.
    pub fn close(&mut self) {
        for name in self.open.pop().into_iter().flat_map(|(_, names)| names) {
            if let Entry::Occupied(mut shadowed) = self.locals.entry(name) {
                shadowed.get_mut().pop();
                if shadowed.get().is_empty() {
                    shadowed.remove();
                }
            }
        }
    }

    /// Defines a name in the innermost block, from `start` to the block's end. Its meaning is
    /// still to be settled.
    pub fn define(
        &mut self,
        name: &'a str,
        start: Span,
        mut definition: Definition,
        names: &mut Names<'a>,
        reporter: &mut Reporter<'_>,
    ) -> DefinitionId {
        let scope = self.innermost();
        let end = scope.map_or(start, |scope| names.scope_span(scope));
        definition.visible = Visible::Within(start.at_end().to(end.at_end()));
        definition.scope = scope;
        definition.public = false;
        let id = names.define(definition, Meaning::Broken);
        if name.is_empty() || name == "_" {
            return id;
        }
        let shadowed = self.locals.entry(name).or_default();
        let twin = shadowed.last().copied().filter(|outer| names[*outer].scope == scope);
        shadowed.push(id);
        if let Some((_, declared)) = self.open.last_mut() {
            declared.push(name);
        }
        if let Some(first) = twin {
            reporter.report(names.declared_twice(first, id));
        }
        id
    }

    /// What a bare name means here.
    pub fn find(&self, name: &str, names: &Names<'_>) -> Option<DefinitionId> {
        let local = self.locals.get(name).and_then(|shadowed| shadowed.last().copied());
        local
            .or_else(|| self.owner.filter(|_| name == "Self"))
            .or_else(|| self.items_named(name, names).next())
    }

    /// Each item of an enclosing module that is called `name`, innermost first.
    pub fn items_named(&self, name: &str, names: &Names<'_>) -> impl Iterator<Item = DefinitionId> {
        self.tables.iter().filter_map(move |table| names.member(*table, name))
    }

    /// All that has a bare name here, in no particular order.
    pub fn visible(&self, names: &Names<'_>) -> impl Iterator<Item = DefinitionId> {
        let items = self.tables.iter().flat_map(|table| names.members(*table));
        items.chain(self.locals.values().filter_map(|shadowed| shadowed.last().copied()))
    }

    /// The hint for a variable `name`, if it hides something of that `kind`.
    pub fn hiding(&self, name: &str, kind: Kind, names: &Names<'_>) -> Option<String> {
        let mut outer = self.items_named(name, names);
        let noun = outer.find(|id| names[*id].kind == kind).map(|_| kind.noun())?;
        Some(format!("this variable hides the {noun} of the same name; rename the variable"))
    }
}
