//! What `puce inspect tokens` and `puce inspect ast` show. Both work on text with errors.

mod node;

use std::fmt::Write;

use serde::Serialize;

use super::literal::{self, Piece};
use super::token::{Kind, Token};
use super::tree::{ExprKind, File};
use super::{Dialect, algo_keyword, lex, parse, with_deep_stack};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Position, SourceFile, Sources};
use node::Node;

#[derive(Serialize)]
struct TokenRow<'a> {
    kind: &'static str,
    text: &'a str,
    value: serde_json::Value,
    #[serde(flatten)]
    position: Position,
}

/// A file's tokens and comments, one a line or as a JSON array, and the lexer's errors.
pub fn tokens(sources: &Sources, file: FileId, json: bool) -> (String, Vec<Diagnostic>) {
    let source = sources.file(file);
    let dialect = Dialect::of(source.name());
    let mut lexed = lex(source.text(), file, dialect);
    let row = |span, kind, value| TokenRow {
        kind,
        text: sources.text(span),
        value,
        position: sources.position(span),
    };
    let mut rows: Vec<_> =
        lexed.comments.iter().map(|&span| row(span, "comment", ().into())).collect();
    for token in lexed.tokens.iter().filter(|token| token.kind != Kind::End) {
        let (kind, value) =
            describe(*token, sources.text(token.span), dialect).unwrap_or_else(|error| {
                lexed.diagnostics.push(*error);
                ("invalid", ().into())
            });
        rows.push(row(token.span, kind, value));
    }
    rows.sort_by_key(|row| row.position);
    lexed.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    let text = if json { to_json(&rows) } else { rows.iter().map(token_line).collect() };
    (text, lexed.diagnostics)
}

/// A token's kind in words, and its value: a literal's, or else its text.
fn describe(
    token: Token,
    text: &str,
    dialect: Dialect,
) -> Result<(&'static str, serde_json::Value), Box<Diagnostic>> {
    let is_word = token.kind == Kind::Name || token.kind.is_keyword();
    let kind = match token.kind {
        _ if is_word && dialect == Dialect::Algo => {
            algo_keyword(text).map_or("name", |_| "keyword")
        }
        Kind::Name => "name",
        _ if is_word => "keyword",
        Kind::Number | Kind::Character => {
            let value = match token.kind {
                Kind::Number => literal::number(text, token.span, dialect),
                _ => literal::character(text, token.span),
            };
            return Ok(match value? {
                ExprKind::Int(value) => ("integer", value.into()),
                // Through text, so that 0.1 does not gain the digits of a wider float.
                ExprKind::Float(value) => ("float", value.to_string().parse::<f64>().ok().into()),
                ExprKind::Duration(micros) => ("duration", micros.into()),
                _ => ("invalid", ().into()),
            });
        }
        Kind::Text => match &literal::text(text, token.span)?[..] {
            [Piece::Bytes(bytes)] => return Ok(("text", String::from_utf8_lossy(bytes).into())),
            _ => "interpolation",
        },
        Kind::Operator(_)
        | Kind::Compound(_)
        | Kind::Equals
        | Kind::Becomes
        | Kind::Bang
        | Kind::Tilde => "operator",
        Kind::Invalid => "invalid",
        _ => "punctuation",
    };
    Ok((kind, text.into()))
}

fn token_line(row: &TokenRow) -> String {
    let place = format!("{}:{}", row.position.line, row.position.column);
    let value = match (row.kind, row.value.to_string()) {
        ("duration", micros) => format!("  = {micros}us"),
        ("integer" | "float", value) if value != row.text => format!("  = {value}"),
        _ => String::new(),
    };
    let text = row.text.replace("\r\n", "\n").replace('\n', "\\n");
    format!("{place:<8} {:<13} {text}{value}\n", row.kind)
}

/// A file's syntax tree, drawn or as JSON, and the parser's errors.
pub fn tree(sources: &Sources, file: FileId, json: bool) -> (String, Vec<Diagnostic>) {
    with_deep_stack(|| {
        let parsed = parse(sources, file);
        let root = node::of_file(&parsed.file, sources.file(file));
        let mut text = String::new();
        if json {
            text = to_json(&root);
        } else {
            draw(&root, &mut String::new(), &mut text);
        }
        (text, parsed.diagnostics)
    })
}

/// Whether two files have the same tree, wherever its parts are written.
pub(crate) fn same_tree(a: (&File, &SourceFile), b: (&File, &SourceFile)) -> bool {
    fn same(a: &Node, b: &Node) -> bool {
        (a.kind, &a.value, a.children.len()) == (b.kind, &b.value, b.children.len())
            && a.children.iter().zip(&b.children).all(|(a, b)| same(a, b))
    }
    with_deep_stack(|| same(&node::of_file(a.0, a.1), &node::of_file(b.0, b.1)))
}

fn draw(node: &Node, margin: &mut String, out: &mut String) {
    let Node { kind, value, position: Position { line, column }, children } = node;
    let space = if value.is_empty() { "" } else { " " };
    let _ = writeln!(out, "{kind}{space}{value}  @{line}:{column}");
    for (index, child) in children.iter().enumerate() {
        let (branch, below) =
            if index + 1 < children.len() { ("├─ ", "│  ") } else { ("└─ ", "   ") };
        out.extend([margin.as_str(), branch]);
        margin.push_str(below);
        draw(child, margin, out);
        margin.truncate(margin.len() - below.len());
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data always serialises") + "\n"
}
