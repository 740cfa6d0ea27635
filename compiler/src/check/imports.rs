//! Following an `import` to its file. A file is one module, whatever path leads to it.

use super::modules::{ModuleId, ModuleKind};
use super::names::Meaning;
use super::{Checker, MAX_DEPENDENCY_CHAIN};
use crate::diagnostic::Diagnostic;
use crate::index::Kind;
use crate::source::FileId;
use crate::syntax::tree::{Import, Item};
use crate::syntax::{self, Parsed};

impl<'a> Checker<'a> {
    /// Declares the file that is the program, and before it all that it imports.
    pub(super) fn declare_main(&mut self, module: ModuleId, file: FileId) {
        let source = self.sources.file(file);
        if self.modules[module.0].kind == ModuleKind::Main {
            let name = source.name();
            self.module_by_path.insert(self.loader.real_path(name).unwrap_or(name.into()), module);
        }
        let (bytes, parsed) = (source.text().len(), syntax::parse(self.sources, file));
        // The parser has refused a file that is too large on its own.
        if !parsed.file.items.is_empty() {
            self.count_source(bytes, Default::default());
            self.count_tokens(parsed.token_count, Default::default());
        }
        self.declare_script(module, file, parsed, module);
    }

    fn declare_script(&mut self, module: ModuleId, file: FileId, tree: Parsed, importer: ModuleId) {
        self.modules[module.0].importer = Some(importer);
        self.modules[module.0].declared = self.declare_parsed(module, file, tree);
        self.modules[module.0].importer = None;
        self.files.push(module);
    }

    pub(super) fn import(&mut self, importer: ModuleId, import: &'a Import) -> Meaning<'a> {
        let names: Vec<&str> = import.path.iter().map(|name| name.text.as_str()).collect();
        let (Some(name), false) = (names.last(), names.contains(&"")) else {
            return Meaning::Broken;
        };
        if self.modules[importer.0].kind == ModuleKind::Library {
            return self.library(name, None).map_or(Meaning::Broken, Meaning::Module);
        }
        let (path, real) = self.loader.locate(import, self.sources.file(import.span.file).name());
        let mut chain = vec![importer];
        while let Some(next) =
            self.modules[chain[chain.len() - 1].0].importer.filter(|next| !chain.contains(next))
        {
            chain.push(next);
        }

        let error = match self.module_by_path.get(&real).copied() {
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
            None if self.size.is_too_large => return Meaning::Broken,
            None => match self.loader.read(&path) {
                Ok(text) if !self.count_source(text.len(), import.span) => return Meaning::Broken,
                Ok(text) => {
                    let file = self.sources.add(path, text);
                    let parsed = syntax::parse(self.sources, file);
                    if !self.count_tokens(parsed.token_count, import.span) {
                        return Meaning::Broken;
                    }
                    let module =
                        self.new_module(name, ModuleKind::Imported, Some(self.prelude.board));
                    self.module_by_path.insert(real, module);
                    self.declare_script(module, file, parsed, importer);
                    return Meaning::Module(module);
                }
                Err(why) => self.cannot_import(import, &names.join("."), &path, why),
            },
        };
        self.report(error);
        Meaning::Broken
    }

    fn path_of(&self, module: ModuleId) -> &str {
        self.sources.file(self.modules[module.0].span.file).name()
    }

    /// The error if `module` would import other files, had it been loaded as `path`.
    fn ambiguity(&self, module: ModuleId, path: &str, import: &Import) -> Option<Diagnostic> {
        let first = Some(self.path_of(module)).filter(|first| *first != path)?;
        self.modules[module.0].items.iter().find_map(|item| {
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

    fn cannot_import(
        &mut self,
        import: &Import,
        name: &str,
        path: &str,
        why: String,
    ) -> Diagnostic {
        let known = self.elsewhere(self.prelude.board, |this| this.find(name));
        if known.is_some_and(|id| self.index[id].kind == Kind::Module) {
            return Diagnostic::error(format!("`{name}` needs no import"), import.span)
                .hint("built-in modules are always there; remove this line");
        }
        Diagnostic::error(format!("cannot import `{name}`"), import.span)
            .label(why)
            .hint(format!("this line loads `{path}`"))
    }
}
