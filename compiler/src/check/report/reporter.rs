//! Collecting diagnostics, without those that would only echo a syntax error.

use std::mem;

use super::excuses::{Excuses, Namespace};
use super::files::Files;
use crate::check::nodes::unknown;
use crate::diagnostic::{Diagnostic, Topic};
use crate::source::{FileId, Span};
use crate::syntax::Parsed;
use crate::syntax::tree::{self, Name};
use crate::typed::Expr;

/// Takes every error and warning of the checker.
pub struct Reporter<'a> {
    files: Files<'a>,
    excuses: Excuses,
    diagnostics: Vec<Diagnostic>,
    /// Whether there has been an error, even one that was not kept.
    has_errors: bool,
}

/// A point in the list of diagnostics, for amending what is reported after it.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<'a> Reporter<'a> {
    pub fn new(files: Files<'a>) -> Self {
        Reporter { files, excuses: Excuses::default(), diagnostics: Vec::new(), has_errors: false }
    }

    pub fn files(&self) -> &Files<'a> {
        &self.files
    }

    pub fn add_file(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.files.add(name, text)
    }

    /// Reports what the parser said about a file, and keeps its tree.
    pub fn add_tree(&mut self, file: FileId, mut parsed: Parsed) -> &'a tree::File {
        self.excuses.note(&parsed, self.files.sources().file(file).text());
        parsed.tokens = Vec::new();
        for diagnostic in mem::take(&mut parsed.diagnostics) {
            if diagnostic.is_error() {
                self.files.add_syntax_error(diagnostic.span);
            }
            self.report(diagnostic);
        }
        self.files.keep_tree(file, parsed)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.has_errors |= diagnostic.is_error();
        if !self.files.is_damaged(self.files.line_of(diagnostic.span)) {
            diagnostic.add_to(&mut self.diagnostics);
        }
    }

    /// Reports an error, and gives what stands for the expression that it marks.
    pub fn refuse(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span;
        self.report(diagnostic);
        unknown(span)
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// Whether code that did not parse may have declared the unknown `name` in `namespace`.
    pub fn is_excused(&mut self, name: &Name, namespace: Namespace) -> bool {
        self.excuses.covers(name, namespace)
    }

    /// As [`Self::is_excused`], for a name with nothing before it.
    pub fn is_excused_bare(&mut self, name: &Name) -> bool {
        self.excuses.covers_bare(name)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.diagnostics.len())
    }

    pub fn last(&self) -> Option<&Diagnostic> {
        self.diagnostics.last()
    }

    /// What has been reported after `mark`.
    pub fn since(&mut self, mark: Mark) -> &mut [Diagnostic] {
        &mut self.diagnostics[mark.0..]
    }

    /// Takes back what has been reported after `mark`, for a better error to replace it.
    pub fn retract(&mut self, mark: Mark) {
        self.diagnostics.truncate(mark.0);
    }

    /// Adds `cause` to the mismatch at `span`, if one was reported `since`.
    pub fn explain(&mut self, since: Mark, span: Span, cause: Span, label: &str) {
        let is_it = |error: &Diagnostic| {
            error.span == span && error.is_about(Topic::Mismatch) && error.related.is_empty()
        };
        if let Some(error) = self.since(since).last_mut().filter(|error| is_it(error)) {
            *error = error.clone().related(cause, label);
        }
    }

    /// The errors or, if there are none, the warnings, in the order of the text.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        if self.has_errors {
            diagnostics.retain(Diagnostic::is_error);
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
        diagnostics.dedup();
        diagnostics
    }

    /// Lets no earlier mistake affect what is checked next.
    pub fn forget_errors(&mut self) {
        (self.has_errors, self.excuses) = Default::default();
    }
}
