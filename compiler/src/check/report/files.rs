//! The text of a script's files, and where the parser found mistakes in it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::source::{FileId, Sources, Span};
use crate::syntax::{self, Dialect, Parsed, tree};

/// The most bytes of source that a hint quotes.
const MAX_QUOTE: usize = 32;

/// The files that have been read, and their trees.
pub struct Files<'a> {
    sources: &'a mut Sources,
    /// Keeps the trees, so that names and declarations can borrow from them.
    trees: &'a Arena<Parsed>,
    parsed: FxHashMap<FileId, &'a Parsed>,
    syntax_errors: BTreeSet<Span>,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a mut Sources, trees: &'a Arena<Parsed>) -> Self {
        Files { sources, trees, parsed: FxHashMap::default(), syntax_errors: BTreeSet::new() }
    }

    pub(super) fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.sources.add(name, text)
    }

    pub(super) fn add_syntax_error(&mut self, span: Span) {
        self.syntax_errors.insert(span);
    }

    pub(super) fn keep_tree(&mut self, file: FileId, parsed: Parsed) -> &'a tree::File {
        let parsed = &*self.trees.alloc(parsed);
        self.parsed.insert(file, parsed);
        &parsed.file
    }

    pub fn sources(&self) -> &Sources {
        self.sources
    }

    pub fn parse(&self, file: FileId) -> Parsed {
        syntax::parse(self.sources, file)
    }

    pub fn name(&self, file: FileId) -> &str {
        self.sources.file(file).name()
    }

    pub fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// All of `file`.
    pub fn span(&self, file: FileId) -> Span {
        Span::new(file, 0..self.sources.file(file).text().len())
    }

    pub fn has_syntax_errors(&self) -> bool {
        !self.syntax_errors.is_empty()
    }

    /// Whether the parser found a mistake that starts in `span`, whose tree may be incomplete.
    pub fn has_syntax_error_in(&self, span: Span) -> bool {
        self.syntax_errors
            .range(span.at_start()..=Span { end: u32::MAX, ..span.at_end() })
            .next()
            .is_some()
    }

    pub fn has_syntax_error_on_line(&self, span: Span) -> bool {
        self.has_syntax_error_in(self.line_of(span))
    }

    /// Whether `span` touches a statement or a header in which the parser lost its way.
    pub fn is_damaged(&self, span: Span) -> bool {
        self.parsed.get(&span.file).is_some_and(|parsed| parsed.explains(span))
    }

    /// The line on which `span` starts.
    pub fn line_of(&self, span: Span) -> Span {
        let file = self.sources.file(span.file);
        Span::new(span.file, file.line_range(file.position(span.start).line))
    }

    pub fn dialect_at(&self, span: Span) -> Dialect {
        Dialect::of(self.name(span.file))
    }

    /// The source of `span` for use in a hint, or `fallback` if it is too long for that.
    pub fn quote(&self, span: Span, fallback: &str) -> String {
        let text = self.sources.text(span);
        if text.len() > MAX_QUOTE || text.contains('\n') { fallback } else { text }.to_owned()
    }

    /// As much of `span` as is on the line where it starts.
    pub fn first_line(&self, span: Span) -> Span {
        let line = self.sources.text(span).lines().next().unwrap_or_default();
        Span { end: span.start + line.len() as u32, ..span }
    }

    /// `span` without the white space at its ends.
    pub fn trimmed(&self, span: Span) -> Span {
        let text = self.sources.file(span.file).text().get(span.range()).unwrap_or_default();
        let start = span.start + (text.len() - text.trim_start().len()) as u32;
        Span { start, end: start + text.trim().len() as u32, ..span }
    }
}
