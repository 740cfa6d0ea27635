//! The library written in Puce. A module is read when a script first names it, and a function's
//! body is checked when something first uses it.

use super::Checker;
use super::intrinsics::{Intrinsic, MATH};
use super::modules::{ModuleId, ModuleKind};
use super::names::Meaning;
use super::prelude::built_in;
use crate::index::{Definition, Kind};
use crate::source::Span;
use crate::typed::{FunctionId, Type};

impl Checker<'_> {
    /// The library module `name`. With `item`, a copy of it in which `T` is that type.
    pub(super) fn library(&mut self, name: &str, item: Option<&Type>) -> Option<ModuleId> {
        let key =
            format!("<library>/{name}{}", item.map(|ty| format!("<{ty}>")).unwrap_or_default());
        if let Some(module) = self.module_by_path.get(&key) {
            return Some(*module);
        }
        let text = crate::library::source(name)?;
        let file = self.sources.add(format!("<library>/{name}.puce"), text);
        let module = self.new_module(name, ModuleKind::Library, Some(self.prelude.module));
        self.module_by_path.insert(key, module);

        let table = self.table_of(module);
        let private = |name, kind| Definition { public: false, ..Definition::new(name, kind) };
        self.define_in(
            table,
            "raise",
            private("raise", Kind::Function),
            Meaning::Intrinsic(Intrinsic::Raise),
        );
        if let Some(ty) = item {
            self.define_in(table, "T", private("T", Kind::Type), Meaning::Type(ty.clone()));
        }
        for (name, intrinsic, signature, doc) in MATH.into_iter().filter(|_| name == "math") {
            self.define_in(
                table,
                name,
                built_in(name, Kind::Function, signature, doc),
                Meaning::Intrinsic(intrinsic),
            );
        }
        let declared = self.declare_file(module, file);
        // Editors show the signatures of what may be called.
        for id in declared {
            if self.index[id].public && self.index[id].kind == Kind::Function {
                self.meaning(id, Span::default());
            }
        }
        Some(module)
    }

    /// A function of the library, which is now in use.
    pub(super) fn library_function(
        &mut self,
        module: &str,
        item: Option<&Type>,
        name: &str,
    ) -> Option<FunctionId> {
        let module = self.library(module, item)?;
        let id = self.member(self.table_of(module), name)?;
        let Meaning::Function(function) = self.meaning(id, Span::default()) else { return None };
        self.queue.push(function);
        Some(function)
    }

    /// Makes functions of the library ready for lowering to call: those named, or else all the
    /// module's public ones.
    pub(super) fn provide(&mut self, module: &str, names: Option<&[&str]>) {
        let prefix = format!("{module}.");
        if self
            .program
            .library
            .range(prefix.clone()..)
            .next()
            .is_some_and(|(name, _)| name.starts_with(&prefix))
        {
            return;
        }
        let Some(id) = self.library(module, None) else { return };
        let mut members: Vec<_> = self.tables[&self.table_of(id)].values().copied().collect();
        members.sort();
        for member in members {
            let name = self.index[member].name.clone();
            if names.map_or(self.index[member].public, |names| names.contains(&name.as_str()))
                && let Some(function) = self.library_function(module, None, &name)
            {
                self.program.library.insert(format!("{prefix}{name}"), function);
            }
        }
    }
}
