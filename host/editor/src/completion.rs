//! Completion and signature help.

use std::collections::BTreeMap;

use lsp_types::{
    ActiveParameter, CompletionItem, CompletionItemKind, ParameterInformation, SignatureHelp,
    SignatureInformation, TextDocumentPositionParams,
};
use puce_compiler::index::{Definition, Kind, Visible};
use puce_compiler::source::Span;
use puce_compiler::syntax::token::{self, KEYWORDS, SOFT_KEYWORDS};
use puce_compiler::syntax::{ALGO_KEYWORDS, Dialect};

use crate::Reply;
use crate::analysis::Analysis;
use crate::cursor::Cursor;
use crate::navigation::{full_name, markdown};
use crate::workspace::Workspace;

pub fn complete(
    workspace: &mut Workspace,
    params: TextDocumentPositionParams,
) -> Reply<Vec<CompletionItem>> {
    use token::Kind::*;
    let (analysis, at) = workspace.at_cursor(&params)?;
    let cursor = Cursor::new(analysis.source(), at);
    let index = &analysis.index;
    // Inside brackets, the name after a final dot is read from the next line.
    let is_at_cursor = |name: Span| {
        let gap = analysis.source().text().get(at.start as usize..name.start as usize);
        let is_ahead =
            cursor.follows() == Some(Dot) && gap.is_some_and(|gap| gap.trim_start().is_empty());
        name.file == at.file && (name.touches(at.start) || is_ahead)
    };
    let wants_value = matches!(cursor.follows(), Some(Colon | Operator(_)));
    let member = index.members.iter().find(|member| !wants_value && is_at_cursor(member.span));
    Ok(match (member, cursor.follows()) {
        _ if cursor.is_in_prose => Vec::new(),
        (Some(member), _) => index.candidates(member).map(|id| item(&index[id])).collect(),
        (None, Some(Dot | Let | Var | Const | Fn | Struct | Enum | For | Import)) => Vec::new(),
        (None, _) => words(&analysis, at),
    })
}

/// The names in scope at `at`, and the keywords.
fn words(analysis: &Analysis, at: Span) -> Vec<CompletionItem> {
    let is_puce = Dialect::of(analysis.source().name()) == Dialect::Puce;
    let reach = |definition: &Definition| match definition.visible {
        Visible::Within(span) if span.file == at.file && span.touches(at.start) => {
            Some(span.end - span.start)
        }
        Visible::Everywhere if is_puce => Some(u32::MAX),
        _ => None,
    };
    let is_being_typed = |definition: &Definition| {
        definition.span.is_some_and(|it| it.file == at.file && it.touches(at.start))
    };
    let mut visible: Vec<_> = (analysis.index.definitions.iter())
        .filter(|definition| {
            !matches!(definition.name.as_str(), "" | "_") && !is_being_typed(definition)
        })
        .filter_map(|definition| Some((reach(definition)?, definition)))
        .collect();
    // The narrowest scope comes last, and so shadows the others.
    visible.sort_by_key(|&(reach, _)| std::cmp::Reverse(reach));
    let names: BTreeMap<_, _> =
        visible.into_iter().map(|(_, definition)| (&definition.name, definition)).collect();

    let keywords = match is_puce {
        true => {
            KEYWORDS.iter().map(|(word, _)| *word).chain(SOFT_KEYWORDS.iter().copied()).collect()
        }
        false => ALGO_KEYWORDS.to_vec(),
    };
    let keywords = keywords.into_iter().map(|word| CompletionItem {
        label: word.into(),
        kind: Some(CompletionItemKind::Keyword),
        ..Default::default()
    });
    names.into_values().map(item).chain(keywords).collect()
}

fn item(definition: &Definition) -> CompletionItem {
    let kind = match definition.kind {
        Kind::Method => CompletionItemKind::Method,
        Kind::Function | Kind::Task => CompletionItemKind::Function,
        Kind::Field => CompletionItemKind::Field,
        Kind::Let | Kind::Var | Kind::Parameter => CompletionItemKind::Variable,
        Kind::Module => CompletionItemKind::Module,
        Kind::Enum => CompletionItemKind::Enum,
        Kind::Variant => CompletionItemKind::EnumMember,
        Kind::Const => CompletionItemKind::Constant,
        Kind::Struct | Kind::Type => CompletionItemKind::Struct,
    };
    CompletionItem {
        label: definition.name.clone(),
        kind: Some(kind),
        detail: Some(definition.detail.clone()),
        documentation: (!definition.doc.is_empty()).then(|| markdown(&definition.doc).into()),
        ..Default::default()
    }
}

pub fn signature_help(
    workspace: &mut Workspace,
    params: TextDocumentPositionParams,
) -> Reply<Option<SignatureHelp>> {
    let (analysis, at) = workspace.at_cursor(&params)?;
    Ok(Cursor::new(analysis.source(), at).call().and_then(|(name, argument)| {
        let function = &analysis.index[analysis.name_at(name)?.1];
        let is_callable = matches!(function.kind, Kind::Function | Kind::Method | Kind::Task);
        (is_callable && function.span != Some(name)).then(|| SignatureHelp {
            signatures: vec![signature(&analysis, function)],
            active_signature: Some(0),
            active_parameter: Some(ActiveParameter::Int(argument as u32)),
        })
    }))
}

fn signature(analysis: &Analysis, function: &Definition) -> SignatureInformation {
    let parameter =
        |label: &String| ParameterInformation { label: label.clone().into(), documentation: None };
    SignatureInformation {
        label: full_name(&analysis.index, function) + &function.detail,
        documentation: Some(markdown(&function.doc).into()),
        parameters: Some(function.parameters.iter().map(parameter).collect()),
        active_parameter: None,
    }
}
