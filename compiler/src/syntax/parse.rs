//! The parser's entry points.

use super::{Dialect, Parsed, parser, with_deep_stack};
use crate::source::{FileId, Sources};

/// Parses one file, in the dialect that its name says.
pub fn parse(sources: &Sources, file: FileId) -> Parsed {
    let source = sources.file(file);
    parse_text(source.text(), file, Dialect::of(source.name()))
}

/// Parses `text`, which has no byte order mark, giving it spans in `file`.
pub fn parse_text(text: &str, file: FileId, dialect: Dialect) -> Parsed {
    with_deep_stack(|| parser::parse(text, file, dialect))
}
