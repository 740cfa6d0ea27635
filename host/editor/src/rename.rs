//! Renaming. It is tried on a copy first, and refused if any name would come to mean something else.

use std::collections::{HashMap, HashSet};

use lsp_types::{Range, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use puce_compiler::index::{DefinitionId, Kind, Storage};
use puce_compiler::source::{FileId, Span};
use puce_compiler::syntax::{Dialect, algo_keyword, lex, token};

use crate::Reply;
use crate::analysis::Analysis;
use crate::names::{normal, real_name};
use crate::navigation::{Uses, uses};
use crate::workspace::Workspace;

/// The name at the cursor, if the script is free to change it.
fn renameable(analysis: &Analysis, cursor: Span) -> Result<(Span, DefinitionId), String> {
    let (span, id) = analysis.name_at(cursor).ok_or("there is no name here")?;
    let definition = &analysis.index[id];
    let is_own = definition.span.is_some_and(|span| analysis.script_file(span).is_some());
    let why = match (definition.kind, definition.storage) {
        (_, Storage::Import(_)) => "the firmware gives it its name",
        _ if !is_own || definition.name == "self" => "it is built in",
        (Kind::Module, _) => "a module has the name of its file",
        _ => return Ok((span, id)),
    };
    Err(format!("`{}` cannot be renamed: {why}", definition.name))
}

pub fn prepare(workspace: &mut Workspace, params: TextDocumentPositionParams) -> Reply<Range> {
    let (analysis, cursor) = workspace.at_cursor(&params)?;
    Ok(analysis.range(renameable(&analysis, cursor)?.0))
}

pub fn rename(workspace: &mut Workspace, params: RenameParams) -> Reply<WorkspaceEdit> {
    let (origin, cursor) = workspace.at_cursor(&params.text_document_position_params)?;
    let (_, id) = renameable(&origin, cursor)?;
    let new = params.new_name.as_str();
    if !is_name(new, Dialect::of(origin.source().name())) {
        return Err(format!("`{new}` cannot be a name"));
    }

    let all_uses = uses(workspace, &origin, id);
    let (mut changes, mut texts) = (HashMap::new(), HashMap::new());
    for uses in &all_uses {
        let (source, edits) = (uses.analysis.source(), edits(uses, new));
        texts.insert(real_name(source.name()), apply(source.text(), &edits));
        let edits = edits
            .into_iter()
            .map(|(span, new_text)| TextEdit { range: uses.analysis.range(span), new_text });
        if !uses.spans.is_empty() {
            changes.insert(workspace.uri(source.name()), edits.collect());
        }
    }
    for Uses { analysis: before, .. } in &all_uses {
        let name = normal(before.source().name());
        let setting = workspace.setting(&name);
        let read = |name: &str| {
            texts
                .get(&real_name(name))
                .map_or_else(|| workspace.read(name), |text| Ok(text.clone()))
        };
        let after = Analysis::new(&name, before.is_module, &setting.options, read);
        if errors(&after) > errors(before) || meanings(&after) != meanings(before) {
            return Err(format!(
                "`{new}` already means something where `{}` is used",
                origin.index[id].name
            ));
        }
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..Default::default() })
}

fn is_name(text: &str, dialect: Dialect) -> bool {
    let first = lex(text, FileId::default(), dialect).tokens[0];
    let is_reserved = matches!(text, "_" | "self" | "Self")
        || dialect == Dialect::Algo && algo_keyword(text).is_some();
    first.kind == token::Kind::Name && first.span.range() == (0..text.len()) && !is_reserved
}

/// In `P { x }` one word is a field and a variable, and only one of them changes.
fn edits(Uses { analysis, id, spans }: &Uses, new: &str) -> Vec<(Span, String)> {
    let is_field = |id: DefinitionId| analysis.index[id].kind == Kind::Field;
    let others =
        analysis.index.references.iter().filter(|(_, other)| is_field(*other) != is_field(*id));
    let shared: HashSet<Span> = others.map(|(span, _)| *span).collect();
    let edit = |&span: &Span| match (shared.contains(&span), analysis.sources.text(span)) {
        (false, _) => (span, new.to_owned()),
        (true, old) if is_field(*id) => (span, format!("{new}: {old}")),
        (true, old) => (span, format!("{old}: {new}")),
    };
    spans.iter().map(edit).collect()
}

fn apply(text: &str, edits: &[(Span, String)]) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (span, new) in edits {
        result.extend([&text[copied..span.start as usize], new]);
        copied = span.end as usize;
    }
    result + &text[copied..]
}

fn errors(analysis: &Analysis) -> usize {
    analysis.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
}

/// What the uses of names refer to. A rename keeps the definitions' order, and must keep this.
fn meanings(analysis: &Analysis) -> Vec<DefinitionId> {
    let mut ids: Vec<_> = analysis.index.references.iter().map(|(_, id)| *id).collect();
    ids.sort();
    ids
}
