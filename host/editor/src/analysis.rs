//! One file, checked, and questions about its names.

use std::path::Path;

use lsp_types::Range;
use puce_compiler::diagnostic::Diagnostic;
use puce_compiler::index::{DefinitionId, Index};
use puce_compiler::source::{FileId, SourceFile, Sources, Span};
use puce_compiler::syntax::tree::Item;
use puce_compiler::syntax::{Dialect, parse_text};
use puce_compiler::{Checked, Loader, Options, check};
use puce_script::Disk;

use crate::names::{is_same_file, normal, real_name};
use crate::positions::range_of;

pub struct Analysis {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    /// The file that it is about.
    pub file: FileId,
    /// Whether that was checked as an imported file.
    pub is_module: bool,
    /// The names of the script's files, and of those that its imports did not find.
    read: Vec<String>,
}

/// Reads imports, and notes their names.
struct Recorder<'a> {
    read: &'a dyn Fn(&str) -> Result<String, String>,
    names: Vec<String>,
}

impl Loader for Recorder<'_> {
    fn read(&mut self, path: &str) -> Result<String, String> {
        self.names.push(normal(path));
        (self.read)(path)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        // A document may not have been saved yet.
        Disk.real_path(path).or_else(|| (self.read)(path).ok().map(|_| real_name(path)))
    }
}

impl Analysis {
    /// Checks the file `name`. The rules for an imported file differ from a main file's, so a
    /// module is checked through a script that only imports it.
    pub fn new(
        name: &str,
        is_module: bool,
        options: &Options,
        read: impl Fn(&str) -> Result<String, String>,
    ) -> Analysis {
        let mut loader = Recorder { read: &read, names: vec![name.to_owned()] };
        let path = Path::new(name);
        let (main, text) = match path.file_stem().filter(|_| is_module) {
            Some(stem) => {
                (normal(path.with_file_name("<importer>")), format!("import {}", stem.display()))
            }
            None => (name.to_owned(), read(name).unwrap_or_default()),
        };
        let Checked { sources, diagnostics, index, .. } = check(&main, &text, options, &mut loader);
        let mut analysis = Analysis {
            sources,
            diagnostics,
            index,
            file: FileId(0),
            is_module,
            read: loader.names,
        };
        analysis.file = analysis.file_named(name).unwrap_or_default();
        analysis
    }

    pub fn has_read(&self, name: &str) -> bool {
        self.read.iter().any(|read| is_same_file(read, name))
    }

    pub fn file_named(&self, name: &str) -> Option<FileId> {
        self.sources.files().find(|(_, file)| is_same_file(file.name(), name)).map(|(id, _)| id)
    }

    pub fn source(&self) -> &SourceFile {
        self.sources.file(self.file)
    }

    /// The file of `span`, if it is one of the user's.
    pub fn script_file(&self, span: Span) -> Option<&SourceFile> {
        let file = self.sources.file(span.file);
        self.read.iter().any(|read| Path::new(read) == Path::new(file.name())).then_some(file)
    }

    pub fn range(&self, span: Span) -> Range {
        range_of(self.sources.file(span.file), span)
    }

    /// Every declaration and then every use of a name.
    fn names(&self) -> impl Iterator<Item = (Span, DefinitionId)> {
        let definitions = self.index.definitions.iter().enumerate();
        let declarations =
            definitions.filter_map(|(id, definition)| Some((definition.span?, DefinitionId(id))));
        declarations.chain(self.index.references.iter().copied())
    }

    /// Whether `span` spells the name. The French dialect's final `print`s use names unwritten.
    fn is_written(&self, span: Span) -> bool {
        let file = self.sources.file(span.file);
        let is_keyword = puce_compiler::syntax::algo_keyword(self.sources.text(span)).is_some();
        span.start < span.end && !(is_keyword && Dialect::of(file.name()) == Dialect::Algo)
    }

    /// The name that the cursor touches.
    pub fn name_at(&self, cursor: Span) -> Option<(Span, DefinitionId)> {
        self.names().find(|&(span, _)| {
            span.file == cursor.file && span.touches(cursor.start) && self.is_written(span)
        })
    }

    /// Where `id` is declared and used, in order.
    pub fn occurrences(&self, id: DefinitionId) -> Vec<Span> {
        let mut spans: Vec<Span> = self
            .names()
            .filter(|&(span, it)| it == id && self.is_written(span))
            .map(|(span, _)| span)
            .collect();
        spans.sort();
        spans.dedup();
        spans
    }

    /// What `id` of `other` is here.
    pub fn counterpart(&self, other: &Analysis, id: DefinitionId) -> Option<DefinitionId> {
        if std::ptr::eq(self, other) {
            return Some(id);
        }
        let span = other.index[id].span?;
        let span = Span { file: self.file_named(other.sources.file(span.file).name())?, ..span };
        self.index
            .definitions
            .iter()
            .position(|definition| definition.span == Some(span))
            .map(DefinitionId)
    }
}

/// Each `import` of the file `name`, with the file that it loads. The spans' file is not set.
pub fn imports(name: &str, text: &str) -> Vec<(Span, String)> {
    if !text.contains("import") {
        return Vec::new();
    }
    let parsed =
        parse_text(text.trim_start_matches('\u{feff}'), FileId::default(), Dialect::of(name));
    let imports = parsed.file.items.iter().filter_map(|item| match item {
        Item::Import(import) => Some((import.span, normal(Disk.locate(import, name).0))),
        _ => None,
    });
    imports.collect()
}
