//! Following an `import` to its file. A file is one module, whatever path leads to it.

use super::items::Collector;
use super::library::library;
use crate::check::database::Database;
use crate::check::limits::MAX_DEPENDENCY_CHAIN;
use crate::check::names::{Meaning, ModuleId, ModuleKind, Scopes};
use crate::diagnostic::Diagnostic;
use crate::index::Kind;
use crate::source::{FileId, Span};
use crate::syntax::Parsed;
use crate::syntax::tree::{Import, Item};

impl<'a> Collector<'_, 'a> {
    /// Declares the file that is the program, and before it all that it imports.
    pub fn declare_main(&mut self, module: ModuleId, file: FileId) {
        let Database { modules, size, reporter, .. } = self.db;
        let source = reporter.files().sources().file(file);
        if modules[module].kind == ModuleKind::Main {
            let name = source.name();
            modules.set_path(module, self.loader.real_path(name).unwrap_or(name.into()));
        }
        let (bytes, parsed) = (source.text().len(), reporter.files().parse(file));
        // The parser has refused a file that is too large on its own.
        if !parsed.file.items.is_empty() {
            size.count_source(bytes, Span::default(), reporter);
            size.count_tokens(parsed.token_count, Span::default(), reporter);
        }
        self.declare_script(module, file, parsed, module);
    }

    fn declare_script(&mut self, module: ModuleId, file: FileId, tree: Parsed, importer: ModuleId) {
        self.db.modules[module].importer = Some(importer);
        self.db.modules[module].declared = self.declare_parsed(module, file, tree);
        self.db.modules[module].importer = None;
        self.db.modules.add_unchecked(module);
    }

    pub(super) fn import(&mut self, importer: ModuleId, import: &'a Import) -> Meaning<'a> {
        let names: Vec<&str> = import.path.iter().map(|name| name.text.as_str()).collect();
        let (Some(name), false) = (names.last(), names.contains(&"")) else {
            return Meaning::Broken;
        };
        if self.db.modules[importer].kind == ModuleKind::Library {
            return library(self.db, name, None).map_or(Meaning::Broken, Meaning::Module);
        }
        let (path, real) =
            self.loader.locate(import, self.db.reporter.files().name(import.span.file));
        let chain = self.db.modules.import_chain(importer);
        let error = match self.db.modules.at_path(&real) {
            Some(known) if !chain.contains(&known) => {
                let Some(error) = self.ambiguity(known, &path, import) else {
                    return Meaning::Module(known);
                };
                error
            }
            Some(known) => {
                let ring = chain.iter().rev().skip_while(|it| **it != known).chain([&known]);
                let files: Vec<_> = ring.map(|module| self.path_of(*module)).collect();
                Diagnostic::error("files import each other", import.span)
                    .label(files.join(" → "))
                    .hint("move what they share into a file that imports neither")
            }
            None if chain.len() > MAX_DEPENDENCY_CHAIN => {
                Diagnostic::error("imports nest too deeply", import.span)
                    .hint(format!("the limit is a chain of {MAX_DEPENDENCY_CHAIN} files"))
            }
            None if self.db.size.is_too_large() => return Meaning::Broken,
            None => match self.loader.read(&path) {
                Ok(text) => {
                    let Some((file, parsed)) = self.parse_within_limits(path, text, import.span)
                    else {
                        return Meaning::Broken;
                    };
                    let Database { modules, names, prelude, .. } = self.db;
                    let module =
                        modules.add(name, ModuleKind::Imported, Some(prelude.board()), names);
                    modules.set_path(module, real);
                    self.declare_script(module, file, parsed, importer);
                    return Meaning::Module(module);
                }
                Err(why) => self.cannot_import(import, &names.join("."), &path, why),
            },
        };
        self.db.reporter.report(error);
        Meaning::Broken
    }

    /// Adds the file that is imported at `span`, unless that makes the script too large.
    fn parse_within_limits(
        &mut self,
        path: String,
        text: String,
        span: Span,
    ) -> Option<(FileId, Parsed)> {
        let Database { size, reporter, .. } = self.db;
        if !size.count_source(text.len(), span, reporter) {
            return None;
        }
        let file = reporter.add_file(path, text);
        let parsed = reporter.files().parse(file);
        size.count_tokens(parsed.token_count, span, reporter).then_some((file, parsed))
    }

    fn path_of(&self, module: ModuleId) -> &str {
        self.db.reporter.files().name(self.db.modules[module].span.file)
    }

    /// The error if `module` would import other files, had it been loaded as `path`.
    fn ambiguity(&self, module: ModuleId, path: &str, import: &Import) -> Option<Diagnostic> {
        let first = Some(self.path_of(module)).filter(|first| *first != path)?;
        self.db.modules[module].items.iter().find_map(|item| {
            let Item::Import(inner) = item else { return None };
            let [one, other] = [first, path].map(|importer| self.loader.locate(inner, importer));
            (one.1 != other.1).then(|| {
                let title =
                    format!("`{path}` and `{first}` are one file, but import different ones");
                Diagnostic::error(title, import.span)
                    .related(inner.span, format!("this is `{}` or `{}`", other.0, one.0))
                    .hint("a file is loaded once; import it by one path, or copy it")
            })
        })
    }

    fn cannot_import(&self, import: &Import, name: &str, path: &str, why: String) -> Diagnostic {
        let built_in = Scopes::new(self.db.prelude.board(), None, &self.db.modules);
        let known = built_in.find(name, &self.db.names);
        if known.is_some_and(|id| self.db.names[id].kind == Kind::Module) {
            return Diagnostic::error(format!("`{name}` needs no import"), import.span)
                .hint("built-in modules are always there; remove this line");
        }
        Diagnostic::error(format!("cannot import `{name}`"), import.span)
            .label(why)
            .hint(format!("this line loads `{path}`"))
    }
}
