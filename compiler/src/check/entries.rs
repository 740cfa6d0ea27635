//! Checking what is typed into the REPL. Each entry sees and may shadow the names of those that were
//! kept before it, and is checked only once.

use typed_arena::Arena;

use super::modules::{ModuleId, ModuleKind};
use super::{Checker, Evaluate, aliasing, suggest};
use crate::diagnostic::Diagnostic;
use crate::index::{Definition, Kind};
use crate::source::{FileId, Sources};
use crate::syntax::Parsed;
use crate::typed::Program;
use crate::{Loader, Options};

/// How many more names each entry lets the search for misspellings compare.
const COMPARISONS_PER_ENTRY: isize = 200;

/// The bytes that a fault's message keeps. No entry is checked again to fit a longer one.
const MESSAGE_ROOM: u32 = 4096;

/// A checker that lasts a session.
pub(crate) struct Entries<'a> {
    checker: Checker<'a>,
    /// Holds the names that have been kept.
    earlier: ModuleId,
    /// The last entry, until it is kept.
    unkept: Option<ModuleId>,
    /// The comparisons that may still be made, so that many mistakes do not take quadratic time.
    comparisons: isize,
}

impl<'a> Entries<'a> {
    pub fn new(
        sources: &'a mut Sources,
        trees: &'a Arena<Parsed>,
        options: &'a Options,
        loader: &'a mut dyn Loader,
        evaluate: Evaluate,
    ) -> Self {
        let mut checker = Checker::new(sources, trees, options, loader, evaluate, MESSAGE_ROOM);
        let earlier = checker.new_module("", ModuleKind::Entry, Some(checker.prelude.board));
        Entries { checker, earlier, unkept: None, comparisons: suggest::BUDGET as isize }
    }

    pub fn sources(&self) -> &Sources {
        self.checker.sources
    }

    /// All that the entries have declared, with the last one's statements as its outermost code.
    pub fn program(&mut self) -> &mut Program {
        &mut self.checker.program
    }

    /// Checks the next entry, but for [`Self::check_aliasing`].
    pub fn check(&mut self, name: String, text: &str) -> (FileId, Vec<Diagnostic>) {
        self.forget_unkept();
        let checker = &mut self.checker;
        checker.files.clear();
        (checker.has_errors, checker.excuses, checker.size) = Default::default();
        let budget = if self.comparisons > 0 { suggest::BUDGET } else { 0 };
        checker.suggestion_budget = budget;

        let file = checker.sources.add(name, text);
        let module = checker.new_module("", ModuleKind::Entry, Some(self.earlier));
        checker.declare_main(module, file);
        checker.check_files(module);
        self.unkept = Some(module);

        let made = (budget - checker.suggestion_budget) as isize;
        self.comparisons =
            (self.comparisons + COMPARISONS_PER_ENTRY - made).min(suggest::BUDGET as isize);
        (file, checker.take_diagnostics())
    }

    /// Applies the rule that needs a whole program to the part that an entry uses.
    pub fn check_aliasing(excerpt: &mut Program) -> Vec<Diagnostic> {
        aliasing::check(excerpt)
    }

    /// Lets later entries see the last one's names, except the variables from the offset `reached`
    /// on, which never got their values.
    pub fn keep(&mut self, reached: u32) {
        let (checker, Some(module)) = (&mut self.checker, self.unkept.take()) else { return };
        let mut names = checker.tables.remove(&checker.table_of(module)).unwrap_or_default();
        names.retain(|_, id| {
            let Definition { kind, span, .. } = checker.index[*id];
            !matches!(kind, Kind::Let | Kind::Var) || span.is_some_and(|span| span.start < reached)
        });
        checker.tables.entry(checker.table_of(self.earlier)).or_default().extend(names);
    }

    /// Takes back the methods and the imports of an entry that was not kept.
    fn forget_unkept(&mut self) {
        let (checker, Some(module)) = (&mut self.checker, self.unkept.take()) else { return };
        for method in checker.modules[module.0].methods.iter().rev() {
            let table = checker.tables.entry(method.table).or_default();
            table.remove(method.name);
            table.extend(method.shadowed.map(|id| (method.name, id)));
        }
        let modules = &checker.modules;
        checker
            .module_by_path
            .retain(|_, id| id.0 < module.0 || modules[id.0].kind == ModuleKind::Library);
    }
}
