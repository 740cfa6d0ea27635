//! Between the compiler's byte offsets and the protocol's positions, which count lines and UTF-16
//! units from 0.

use lsp_types::{Position, Range};
use puce_compiler::source::{self, SourceFile, Span};

pub fn range_of(file: &SourceFile, span: Span) -> Range {
    Range { start: position_of(file, span.start), end: position_of(file, span.end) }
}

fn position_of(file: &SourceFile, offset: u32) -> Position {
    let source::Position { line, column } = file.position(offset);
    let before = &file.text()[file.line_range(line).start..offset as usize];
    // Counting costs as much as the line is long, and ASCII needs none.
    let is_ascii = before.len() == column as usize - 1;
    let units = if is_ascii { before.len() } else { before.encode_utf16().count() };
    Position { line: line - 1, character: units as u32 }
}

/// A position past the end of its line, or of the text, is that end.
pub fn offset_of(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let mut units = 0;
    let before = text[start..].lines().next().unwrap_or("").chars().take_while(|character| {
        units += character.len_utf16();
        units <= position.character as usize
    });
    start + before.map(char::len_utf8).sum::<usize>()
}
