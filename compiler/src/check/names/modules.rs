//! The modules of a script, of its board and of the library.

use std::mem;
use std::ops;

use rustc_hash::FxHashMap;

use super::definitions::Names;
use super::meaning::{Meaning, ModuleId, Table};
use crate::index::{Definition, DefinitionId, Kind, ScopeId};
use crate::source::Span;
use crate::syntax::tree::Item;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModuleKind {
    Language,
    /// The board's interface, or the functions that share the name before a dot.
    Firmware,
    Library,
    Main,
    Imported,
    /// One entry of the REPL.
    ReplEntry,
}

pub struct Module<'a> {
    pub definition: DefinitionId,
    pub kind: ModuleKind,
    /// Where a name is looked for next.
    pub outer: Option<ModuleId>,
    pub scope: Option<ScopeId>,
    pub span: Span,
    pub items: &'a [Item],
    /// What it declares, methods included.
    pub declared: Vec<DefinitionId>,
    /// The global that each statement declares, by the position of its item.
    pub globals: Vec<Option<DefinitionId>>,
    /// While its imports are being read, the module that imports it, or itself for the main file.
    pub importer: Option<ModuleId>,
    /// The methods that it declares, which the REPL may have to take back.
    pub methods: Vec<DeclaredMethod<'a>>,
}

pub struct DeclaredMethod<'a> {
    pub table: Table,
    pub name: &'a str,
    /// What the name meant before.
    pub shadowed: Option<DefinitionId>,
}

/// Every module, and the path by which each file is known.
#[derive(Default)]
pub struct Modules<'a> {
    modules: Vec<Module<'a>>,
    by_path: FxHashMap<String, ModuleId>,
    /// The script's files that are declared but not checked, each after those that it imports.
    unchecked: Vec<ModuleId>,
}

impl<'a> Modules<'a> {
    pub fn add(
        &mut self,
        name: &str,
        kind: ModuleKind,
        outer: Option<ModuleId>,
        names: &mut Names<'a>,
    ) -> ModuleId {
        let id = ModuleId(self.modules.len());
        let definition = names.define(Definition::new(name, Kind::Module), Meaning::Module(id));
        self.modules.push(Module {
            definition,
            kind,
            outer,
            scope: None,
            span: Span::default(),
            items: &[],
            declared: Vec::new(),
            globals: Vec::new(),
            importer: None,
            methods: Vec::new(),
        });
        id
    }

    /// The table of the module's items.
    pub fn table_of(&self, module: ModuleId) -> Table {
        Table::Items(self.modules[module.0].definition)
    }

    /// `module`, and then each that a name is looked for in next.
    pub fn outwards(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |inner| self[*inner].outer)
    }

    /// `module`, and then each that is in the middle of importing the one before.
    pub fn import_chain(&self, module: ModuleId) -> Vec<ModuleId> {
        let mut chain = vec![module];
        while let Some(next) =
            self[chain[chain.len() - 1]].importer.filter(|next| !chain.contains(next))
        {
            chain.push(next);
        }
        chain
    }

    pub fn at_path(&self, path: &str) -> Option<ModuleId> {
        self.by_path.get(path).copied()
    }

    pub fn set_path(&mut self, module: ModuleId, path: String) {
        self.by_path.insert(path, module);
    }

    /// Lets the script's files from `first` on be imported anew.
    pub fn forget_paths_from(&mut self, first: ModuleId) {
        let is_library = |id: &ModuleId| self.modules[id.0].kind == ModuleKind::Library;
        self.by_path.retain(|_, id| id.0 < first.0 || is_library(id));
    }

    pub fn add_unchecked(&mut self, module: ModuleId) {
        self.unchecked.push(module);
    }

    /// The files that are still to be checked, each after those that it imports.
    pub fn take_unchecked(&mut self) -> Vec<ModuleId> {
        mem::take(&mut self.unchecked)
    }
}

impl<'a> ops::Index<ModuleId> for Modules<'a> {
    type Output = Module<'a>;
    fn index(&self, id: ModuleId) -> &Module<'a> {
        &self.modules[id.0]
    }
}

impl<'a> ops::IndexMut<ModuleId> for Modules<'a> {
    fn index_mut(&mut self, id: ModuleId) -> &mut Module<'a> {
        &mut self.modules[id.0]
    }
}
