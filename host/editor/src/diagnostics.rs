//! The compiler's messages, as the editor shows them.

use std::collections::HashSet;

use puce_compiler::diagnostic::Diagnostic;
use puce_compiler::source::Span;
use serde_json::{Value, json};

use crate::analysis::{Analysis, imports};
use crate::protocol::{Range, is_same_file, normal};
use crate::workspace::Workspace;

/// More than this many marks in one file help nobody, and slow the editor.
const MOST: usize = 500;
const ERROR: u8 = 1;
const WARNING: u8 = 2;

/// The next `publishDiagnostics` that the editor is owed.
pub fn next(workspace: &mut Workspace) -> Option<Value> {
    if let Some(uri) = workspace.closed.pop() {
        return Some(json!({ "uri": uri, "diagnostics": [] }));
    }
    let (name, document) = workspace.documents.iter_mut().find(|(_, it)| !it.is_published)?;
    document.is_published = true;
    let (name, uri, version) = (name.clone(), document.uri.clone(), document.version);
    let (setting, analysis) = (workspace.setting(&name), workspace.analysis(&name));

    let problem = setting.problem.iter().map(|problem| entry(Range::default(), ERROR, problem));
    let own = analysis.diagnostics.iter().filter(|it| it.span.file == analysis.file).take(MOST);
    let own = own.map(|diagnostic| convert(workspace, &analysis, diagnostic));
    let diagnostics: Vec<Value> =
        problem.chain(elsewhere(workspace, &analysis)).chain(own).collect();
    Some(json!({ "uri": uri, "version": version, "diagnostics": diagnostics }))
}

fn entry(range: Range, severity: u8, message: &str) -> Value {
    json!({ "range": range, "severity": severity, "source": "puce", "message": message })
}

fn related(workspace: &Workspace, analysis: &Analysis, span: Span, message: &str) -> Option<Value> {
    Some(json!({ "location": workspace.location(analysis, span)?, "message": message }))
}

fn convert(workspace: &Workspace, analysis: &Analysis, diagnostic: &Diagnostic) -> Value {
    let mut message = diagnostic.title.clone();
    message.extend(diagnostic.label.iter().map(|label| format!(": {label}")));
    message.extend(diagnostic.hint.iter().map(|hint| format!("\nhint: {hint}")));
    let severity = if diagnostic.is_error() { ERROR } else { WARNING };
    let mut entry = entry(analysis.range(diagnostic.span), severity, &message);
    entry["relatedInformation"] = diagnostic
        .related
        .iter()
        .filter_map(|it| related(workspace, analysis, it.span, &it.label))
        .collect();
    entry
}

/// The first error of each other file, marked on its `import`, or else at the top.
fn elsewhere(workspace: &Workspace, analysis: &Analysis) -> Vec<Value> {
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
        let range = import.map_or(Range::default(), |&(span, _)| Range::of(source, span));
        let mut entry = entry(
            range,
            ERROR,
            &format!("{}: {}", analysis.sources.location(error.span), error.title),
        );
        entry["relatedInformation"] =
            related(workspace, analysis, error.span, &error.title).into_iter().collect();
        entry
    });
    entries.collect()
}
