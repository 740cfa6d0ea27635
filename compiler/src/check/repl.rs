//! Checking what is typed into the REPL. Each entry sees and may shadow the names of those that were
//! kept before it, and is checked only once.

use typed_arena::Arena;

use super::database::{Database, Evaluate};
use super::names::{ModuleId, ModuleKind, Suggester};
use super::report::{Files, ScriptSize};
use super::rules::aliasing;
use super::script::ScriptChecker;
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
pub(crate) struct ReplChecker<'a> {
    checker: ScriptChecker<'a>,
    /// Holds the names that have been kept.
    earlier: ModuleId,
    /// The last entry, until it is kept.
    unkept: Option<ModuleId>,
    /// The comparisons that may still be made, so that many mistakes do not take quadratic time.
    comparisons: isize,
}

impl<'a> ReplChecker<'a> {
    pub fn new(
        sources: &'a mut Sources,
        trees: &'a Arena<Parsed>,
        options: &'a Options,
        loader: &'a mut dyn Loader,
        evaluate: Evaluate,
    ) -> Self {
        let files = Files::new(sources, trees);
        let mut checker = ScriptChecker::new(files, options, loader, evaluate, MESSAGE_ROOM);
        let Database { modules, names, prelude, .. } = &mut checker.db;
        let earlier = modules.add("", ModuleKind::ReplEntry, Some(prelude.board()), names);
        ReplChecker { checker, earlier, unkept: None, comparisons: Suggester::BUDGET as isize }
    }

    pub fn sources(&self) -> &Sources {
        self.checker.db.reporter.files().sources()
    }

    /// All that the entries have declared, with the last one's statements as its outermost code.
    pub fn program(&mut self) -> &mut Program {
        &mut self.checker.db.program
    }

    /// Checks the next entry, but for [`Self::check_aliasing`].
    pub fn check(&mut self, name: String, text: &str) -> (FileId, Vec<Diagnostic>) {
        self.forget_unkept();
        let db = &mut self.checker.db;
        db.reporter.forget_errors();
        db.size = ScriptSize::default();
        let budget = if self.comparisons > 0 { Suggester::BUDGET } else { 0 };
        db.suggester.replace_budget(budget);

        let file = db.reporter.add_file(name, text);
        self.unkept = Some(self.checker.check_file(file, ModuleKind::ReplEntry, self.earlier));

        let db = &mut self.checker.db;
        let made = (budget - db.suggester.replace_budget(0)) as isize;
        self.comparisons =
            (self.comparisons + COMPARISONS_PER_ENTRY - made).min(Suggester::BUDGET as isize);
        (file, db.reporter.take_diagnostics())
    }

    /// Applies the rule that needs a whole program to the part that an entry uses.
    pub fn check_aliasing(excerpt: &mut Program) -> Vec<Diagnostic> {
        aliasing::check(excerpt)
    }

    /// Lets later entries see the last one's names, except the variables from the offset `reached`
    /// on, which never got their values.
    pub fn keep(&mut self, reached: u32) {
        let Some(module) = self.unkept.take() else { return };
        let Database { names, modules, .. } = &mut self.checker.db;
        let is_kept = |Definition { kind, span, .. }: &Definition| {
            !matches!(kind, Kind::Let | Kind::Var) || span.is_some_and(|span| span.start < reached)
        };
        names.move_members(modules.table_of(module), modules.table_of(self.earlier), is_kept);
    }

    /// Takes back the methods and the imports of an entry that was not kept.
    fn forget_unkept(&mut self) {
        let Some(module) = self.unkept.take() else { return };
        let Database { names, modules, .. } = &mut self.checker.db;
        for method in modules[module].methods.iter().rev() {
            names.rebind(method.table, method.name, method.shadowed);
        }
        modules.forget_paths_from(module);
    }
}
