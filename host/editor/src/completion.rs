//! Completion and signature help.

use std::collections::BTreeMap;

use puce_compiler::index::{Definition, Kind, Visible};
use puce_compiler::source::Span;
use puce_compiler::syntax::token::{self, KEYWORDS, SOFT_KEYWORDS};
use puce_compiler::syntax::{ALGO_KEYWORDS, Dialect};
use serde_json::{Value, json};

use crate::Reply;
use crate::analysis::Analysis;
use crate::cursor::Cursor;
use crate::navigation::{full_name, markdown};
use crate::protocol::Params;
use crate::workspace::Workspace;

pub fn complete(workspace: &mut Workspace, params: &Params) -> Reply {
    use token::Kind::*;
    let (analysis, at) = workspace.at_cursor(params)?;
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
    let items = match (member, cursor.follows()) {
        _ if cursor.is_in_prose => Vec::new(),
        (Some(member), _) => index.candidates(member).map(|id| item(&index[id])).collect(),
        (None, Some(Dot | Let | Var | Const | Fn | Struct | Enum | For | Import)) => Vec::new(),
        (None, _) => words(&analysis, at),
    };
    Ok(items.into())
}

/// The names in scope at `at`, and the keywords.
fn words(analysis: &Analysis, at: Span) -> Vec<Value> {
    const KEYWORD: u8 = 14;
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
    let keywords = keywords.into_iter().map(|word| json!({ "label": word, "kind": KEYWORD }));
    names.into_values().map(item).chain(keywords).collect()
}

fn item(definition: &Definition) -> Value {
    // The protocol's `CompletionItemKind`.
    let kind = match definition.kind {
        Kind::Method => 2,
        Kind::Function | Kind::Task => 3,
        Kind::Field => 5,
        Kind::Let | Kind::Var | Kind::Parameter => 6,
        Kind::Module => 9,
        Kind::Enum => 13,
        Kind::Variant => 20,
        Kind::Const => 21,
        Kind::Struct | Kind::Type => 22,
    };
    let mut item = json!({ "label": definition.name, "kind": kind, "detail": definition.detail });
    if !definition.doc.is_empty() {
        item["documentation"] = markdown(&definition.doc);
    }
    item
}

pub fn signature_help(workspace: &mut Workspace, params: &Params) -> Reply {
    let (analysis, at) = workspace.at_cursor(params)?;
    let help = Cursor::new(analysis.source(), at).call().and_then(|(name, argument)| {
        let function = &analysis.index[analysis.name_at(name)?.1];
        let is_call = matches!(function.kind, Kind::Function | Kind::Method | Kind::Task) && function.span != Some(name);
        let parameters: Vec<Value> = function.parameters.iter().map(|label| json!({ "label": label })).collect();
        let signature = json!({
            "label": full_name(&analysis.index, function) + &function.detail,
            "documentation": markdown(&function.doc),
            "parameters": parameters,
        });
        is_call.then(|| json!({ "signatures": [signature], "activeSignature": 0, "activeParameter": argument }))
    });
    Ok(help.into())
}
