//! The protocol's parameters, positions and addresses.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use puce_compiler::source::{self, SourceFile, Span};
use serde::{Deserialize, Serialize};

/// The fields that the server reads, of any message about a document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub text_document: TextDocument,
    #[serde(default)]
    pub position: Position,
    #[serde(default)]
    pub content_changes: Vec<Change>,
    #[serde(default)]
    pub new_name: String,
    #[serde(default)]
    pub context: serde_json::Value,
}

#[derive(Deserialize)]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    #[serde(default)]
    pub text: String,
}

#[derive(Deserialize)]
pub struct Change {
    /// Without one, the whole text is replaced.
    pub range: Option<Range>,
    pub text: String,
}

/// From 0, with columns in UTF-16 units.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Position {
    line: u32,
    character: u32,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Params {
    /// The name by which the compiler knows the document.
    pub fn name(&self) -> String {
        name_of(&self.text_document.uri)
    }
}

impl Position {
    fn of(file: &SourceFile, offset: u32) -> Position {
        let source::Position { line, column } = file.position(offset);
        let before = &file.text()[file.line_range(line).start..offset as usize];
        // Counting costs as much as the line is long, and ASCII needs none.
        let is_ascii = before.len() == column as usize - 1;
        let units = if is_ascii { before.len() } else { before.encode_utf16().count() };
        Position { line: line - 1, character: units as u32 }
    }

    /// The offset in `text`. A position past the end of its line, or of the text, is that end.
    pub fn offset(self, text: &str) -> usize {
        let start: usize = text.split_inclusive('\n').take(self.line as usize).map(str::len).sum();
        let mut units = 0;
        let before = text[start..].lines().next().unwrap_or("").chars().take_while(|character| {
            units += character.len_utf16();
            units <= self.character as usize
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

impl Range {
    pub fn of(file: &SourceFile, span: Span) -> Range {
        Range { start: Position::of(file, span.start), end: Position::of(file, span.end) }
    }
}

/// The path in a `file:` address; any other address as it is.
pub fn name_of(uri: &str) -> String {
    let Some(path) = uri.strip_prefix("file://") else { return uri.to_owned() };
    let path = percent_decode_str(path).decode_utf8_lossy();
    // Windows writes `file:///C:/folder`.
    normal(path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path))
}

/// One spelling for a path, whichever separators it was joined with.
pub fn normal(path: impl AsRef<Path>) -> String {
    path.as_ref().components().collect::<PathBuf>().to_string_lossy().into_owned()
}

/// The name of a file without the links that lead to it.
pub fn real_name(name: &str) -> String {
    normal(puce_base::files::real_path(Path::new(name)))
}

/// Whether two names lead to one file.
pub fn is_same_file(one: &str, other: &str) -> bool {
    Path::new(one) == Path::new(other) || real_name(one) == real_name(other)
}

pub fn uri_of(name: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let path = name.replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}
