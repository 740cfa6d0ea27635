//! Carries names and doc comments over from Rust into Puce text.

use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, Meta, Result};

/// The words that cannot be names in a script.
const KEYWORDS: &[&str] = &[
    "as", "break", "catch", "const", "continue", "else", "enum", "extern", "false", "fn", "for",
    "if", "impl", "import", "in", "let", "loop", "match", "mut", "pub", "return", "spawn",
    "struct", "true", "try", "var", "while", "yield",
];

/// The name as scripts write it.
pub fn name(ident: &Ident) -> Result<String> {
    let name = ident.unraw().to_string();
    if KEYWORDS.contains(&name.as_str()) {
        let message = format!("`{name}` is a keyword in Puce scripts; choose another name");
        return Err(Error::new(ident.span(), message));
    }
    Ok(name)
}

/// The doc comments among `attributes`, as `///` lines that each start with `indent`.
pub fn docs(attributes: &[Attribute], indent: &str) -> String {
    let comments = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    });
    let mut docs = String::new();
    for comment in comments {
        for line in comment.split(['\n', '\r']) {
            let line = line.strip_prefix(' ').unwrap_or(line);
            docs += format!("{indent}/// {line}").trim_end();
            docs += "\n";
        }
    }
    docs
}
