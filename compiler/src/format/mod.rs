//! The formatter.
//!
//! It rewrites only what lies between tokens, and the separators. Spacing and indentation have one
//! style. Where a long expression or a table's row ends stays the author's choice.

mod algo;
mod layout;
mod writer;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Span};
use crate::syntax::{Dialect, parse_text, view};
use writer::Writer;

/// The text of the file `name` in the one style, with its own kind of line ends and byte order
/// mark.
///
/// # Errors
///
/// The syntax errors, with spans in the first file of a `Sources`.
///
/// ```
/// let formatted = puce_compiler::format::format("a.puce", "if x>1{print( x );}");
/// assert_eq!(formatted.unwrap(), "if x > 1 { print(x) }\n");
/// ```
pub fn format(name: &str, text: &str) -> Result<String, Vec<Diagnostic>> {
    let (source, dialect) = (SourceFile::new(name, text), Dialect::of(name));
    let parsed = parse_text(source.text(), FileId::default(), dialect);
    if parsed.has_errors() {
        return Err(parsed.diagnostics);
    }
    let mut writer = Writer::new(source.text(), &parsed.comments);
    match dialect {
        Dialect::Puce => layout::write(&parsed.tokens, &mut writer),
        Dialect::Algo => algo::write(&parsed.tokens, &mut writer),
    }
    let result = SourceFile::new(name, writer.finish());

    // This overwrites people's work, so it checks itself.
    let again = parse_text(result.text(), FileId::default(), dialect);
    let is_faithful = !again.has_errors()
        && again.comments.len() == parsed.comments.len()
        && view::same_tree((&parsed.file, &source), (&again.file, &result));
    if !is_faithful {
        let error =
            Diagnostic::error("formatting would change this file's meaning", Span::default());
        return Err(vec![error.hint("this is a bug in the formatter; the file is left as it is")]);
    }

    let mark = &text[..text.len() - source.text().len()];
    let has_crlf = text.split_once('\n').is_some_and(|(first_line, _)| first_line.ends_with('\r'));
    Ok(mark.to_owned() + &result.text().replace('\n', if has_crlf { "\r\n" } else { "\n" }))
}
