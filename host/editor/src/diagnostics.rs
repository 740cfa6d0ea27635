//! The compiler's messages, as the editor shows them.

use std::collections::HashSet;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Range,
};
use puce_compiler::diagnostic;
use puce_compiler::source::Span;

use crate::analysis::{Analysis, imports};
use crate::names::{is_same_file, normal};
use crate::positions::range_of;
use crate::workspace::Workspace;

/// More than this many marks in one file help nobody, and slow the editor.
const MOST: usize = 500;

/// The next `publishDiagnostics` that the editor is owed.
pub fn next(workspace: &mut Workspace) -> Option<PublishDiagnosticsParams> {
    if let Some(uri) = workspace.closed.pop() {
        return Some(PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() });
    }
    let (name, document) = workspace.documents.iter_mut().find(|(_, it)| !it.is_published)?;
    document.is_published = true;
    let (name, uri, version) = (name.clone(), document.uri.clone(), document.version);
    let (setting, analysis) = (workspace.setting(&name), workspace.analysis(&name));

    let problem = setting
        .problem
        .iter()
        .map(|problem| entry(Range::default(), DiagnosticSeverity::Error, problem));
    let own = analysis.diagnostics.iter().filter(|it| it.span.file == analysis.file).take(MOST);
    let own = own.map(|diagnostic| convert(workspace, &analysis, diagnostic));
    let diagnostics = problem.chain(elsewhere(workspace, &analysis)).chain(own).collect();
    Some(PublishDiagnosticsParams { uri, version: Some(version), diagnostics })
}

fn entry(range: Range, severity: DiagnosticSeverity, message: &str) -> Diagnostic {
    let (source, message) = (Some("puce".into()), message.into());
    Diagnostic { range, severity: Some(severity), source, message, ..Default::default() }
}

fn related(
    workspace: &Workspace,
    analysis: &Analysis,
    span: Span,
    message: &str,
) -> Option<DiagnosticRelatedInformation> {
    let location = workspace.location(analysis, span)?;
    Some(DiagnosticRelatedInformation { location, message: message.into() })
}

fn convert(
    workspace: &Workspace,
    analysis: &Analysis,
    diagnostic: &diagnostic::Diagnostic,
) -> Diagnostic {
    let mut message = diagnostic.title.clone();
    message.extend(diagnostic.label.iter().map(|label| format!(": {label}")));
    message.extend(diagnostic.hint.iter().map(|hint| format!("\nhint: {hint}")));
    let severity =
        if diagnostic.is_error() { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning };
    let related =
        diagnostic.related.iter().filter_map(|it| related(workspace, analysis, it.span, &it.label));
    Diagnostic {
        related_information: Some(related.collect()),
        ..entry(analysis.range(diagnostic.span), severity, &message)
    }
}

/// The first error of each other file, marked on its `import`, or else at the top.
fn elsewhere(workspace: &Workspace, analysis: &Analysis) -> Vec<Diagnostic> {
    let mut seen = HashSet::from([analysis.file]);
    let errors: Vec<_> = analysis
        .diagnostics
        .iter()
        .filter(|it| it.is_error() && seen.insert(it.span.file))
        .collect();
    if errors.is_empty() {
        return Vec::new();
    }
    let source = analysis.source();
    let imports = imports(source.name(), source.text());
    let entries = errors.into_iter().map(|error| {
        let name = normal(analysis.sources.file(error.span.file).name());
        let import = imports.iter().find(|(_, imported)| is_same_file(imported, &name));
        let range = import.map_or(Range::default(), |&(span, _)| range_of(source, span));
        let message = format!("{}: {}", analysis.sources.location(error.span), error.title);
        let related = related(workspace, analysis, error.span, &error.title);
        Diagnostic {
            related_information: Some(related.into_iter().collect()),
            ..entry(range, DiagnosticSeverity::Error, &message)
        }
    });
    entries.collect()
}
