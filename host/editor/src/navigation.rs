//! Hover, definition, references and highlights.

use std::rc::Rc;

use lsp_types::{
    DocumentHighlight, Hover, Location, MarkupContent, MarkupKind, Range, ReferenceParams,
    TextDocumentPositionParams,
};
use puce_compiler::index::{Definition, DefinitionId, Index, Kind, Visible};
use puce_compiler::source::Span;

use crate::Reply;
use crate::analysis::{Analysis, imports};
use crate::workspace::Workspace;

/// A definition's name, after that of its module or type if it is used so.
pub fn full_name(index: &Index, definition: &Definition) -> String {
    let is_qualified = definition.visible == Visible::AsMember && definition.span.is_some();
    match definition.parent.filter(|_| is_qualified) {
        Some(parent) => format!("{}.{}", index[parent].name, definition.name),
        None => definition.name.clone(),
    }
}

/// A definition as Puce would declare it.
fn declaration(index: &Index, definition: &Definition) -> String {
    let (name, detail) = (full_name(index, definition), &definition.detail);
    let typed = if detail.is_empty() { name.clone() } else { format!("{name}: {detail}") };
    let value = definition.value.as_ref().map_or(String::new(), |value| format!(" = {value}"));
    match definition.kind {
        Kind::Function | Kind::Method => format!("fn {name}{detail}"),
        Kind::Task => format!("task {name}{detail}"),
        Kind::Const => format!("const {typed}{value}"),
        Kind::Let => format!("let {typed}"),
        Kind::Var => format!("var {typed}"),
        Kind::Parameter | Kind::Field => typed,
        Kind::Variant | Kind::Type => name + &value,
        Kind::Module | Kind::Struct | Kind::Enum => format!("{} {name}", definition.kind.noun()),
    }
}

pub fn markdown(text: &str) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value: text.into() }
}

pub fn hover(
    workspace: &mut Workspace,
    params: TextDocumentPositionParams,
) -> Reply<Option<Hover>> {
    let (analysis, cursor) = workspace.at_cursor(&params)?;
    let Some((span, id)) = analysis.name_at(cursor) else { return Ok(None) };
    let index = &analysis.index;
    let mut code = declaration(index, &index[id]);
    if matches!(index[id].kind, Kind::Struct | Kind::Enum) {
        let members = index.definitions.iter().filter(|it| it.parent == Some(id));
        let lines = members.filter_map(|member| match member.kind {
            Kind::Field => Some(format!("    {}: {},\n", member.name, member.detail)),
            Kind::Variant => Some(format!("    {},\n", member.name)),
            _ => None,
        });
        code += &format!(" {{\n{}}}", lines.collect::<String>());
    }
    let text = format!("```puce\n{code}\n```\n\n{}", index[id].doc);
    Ok(Some(Hover {
        contents: markdown(text.trim_end()).into(),
        range: Some(analysis.range(span)),
    }))
}

pub fn definition(
    workspace: &mut Workspace,
    params: TextDocumentPositionParams,
) -> Reply<Option<Location>> {
    let (analysis, cursor) = workspace.at_cursor(&params)?;
    let definition = analysis.name_at(cursor).map(|(_, id)| &analysis.index[id]);
    let Some((kind, span)) = definition.and_then(|it| Some((it.kind, it.span?))) else {
        return Ok(None);
    };
    if kind == Kind::Module && span.file == analysis.file {
        let imports = imports(analysis.source().name(), analysis.source().text());
        if let Some((_, file)) = imports.iter().find(|(import, _)| import.touches(span.start)) {
            return Ok(Some(Location { uri: workspace.uri(file), range: Range::default() }));
        }
    }
    Ok(workspace.location(&analysis, span))
}

/// A name's occurrences in one file.
pub struct Uses {
    /// The analysis of that file.
    pub analysis: Rc<Analysis>,
    /// The name's definition in that analysis.
    pub id: DefinitionId,
    pub spans: Vec<Span>,
}

/// The occurrences of `id` in its own file and in every script that reaches that file.
pub fn uses(workspace: &mut Workspace, origin: &Rc<Analysis>, id: DefinitionId) -> Vec<Uses> {
    let definition = &origin.index[id];
    let home = definition.span.and_then(|span| origin.script_file(span));
    let mut names = home
        .filter(|_| definition.public)
        .map_or(Vec::new(), |file| workspace.dependents(file.name()));
    names.retain(|name| origin.file_named(name) != Some(origin.file));
    let others = names.iter().map(|name| workspace.analysis(name));
    let in_file = |analysis: Rc<Analysis>| {
        let id = analysis.counterpart(origin, id)?;
        let mut spans = analysis.occurrences(id);
        spans.retain(|span| span.file == analysis.file);
        Some(Uses { analysis, id, spans })
    };
    std::iter::once(origin.clone()).chain(others).filter_map(in_file).collect()
}

pub fn references(
    workspace: &mut Workspace,
    params: ReferenceParams,
) -> Reply<Option<Vec<Location>>> {
    let (analysis, cursor) = workspace.at_cursor(&params.text_document_position_params)?;
    let Some((_, id)) = analysis.name_at(cursor) else { return Ok(None) };
    let with_declaration = params.context.include_declaration;
    let mut locations = Vec::new();
    for Uses { analysis, id, spans } in uses(workspace, &analysis, id) {
        let wanted = spans
            .into_iter()
            .filter(|&span| with_declaration || analysis.index[id].span != Some(span));
        locations.extend(wanted.filter_map(|span| workspace.location(&analysis, span)));
    }
    Ok(Some(locations))
}

pub fn highlights(
    workspace: &mut Workspace,
    params: TextDocumentPositionParams,
) -> Reply<Vec<DocumentHighlight>> {
    let (analysis, cursor) = workspace.at_cursor(&params)?;
    let spans = analysis.name_at(cursor).map_or(Vec::new(), |(_, id)| analysis.occurrences(id));
    let here = spans.into_iter().filter(|span| span.file == cursor.file);
    Ok(here.map(|span| DocumentHighlight { range: analysis.range(span), kind: None }).collect())
}
