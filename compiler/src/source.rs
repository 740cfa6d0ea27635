//! Source files, and places in them.

use std::ops::Range;

use serde::Serialize;

/// Names one file of a [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in one file's [`SourceFile::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file that holds the bytes.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset just past the last byte.
    pub end: u32,
}

impl Span {
    /// The span of `range` in `file`.
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    /// The smallest span that covers both spans, which are in the same file.
    pub fn to(self, other: Span) -> Span {
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The empty span at this one's start.
    pub fn at_start(self) -> Span {
        Span { end: self.start, ..self }
    }

    /// The empty span at this one's end.
    pub fn at_end(self) -> Span {
        Span { start: self.end, ..self }
    }

    /// Whether a cursor at `offset` is inside the span or at either end.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    /// The offsets, for slicing.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A place as people count it: from 1, with each character, a tab too, as one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// One file: its name in messages, and its text.
#[derive(Clone, Debug)]
pub struct SourceFile {
    name: String,
    text: String,
    line_starts: Vec<u32>,
    /// The offsets of the bytes that continue a character, so a column costs two searches
    /// however long its line is.
    continuations: Vec<u32>,
}

impl SourceFile {
    /// Indexes `text`, without its byte order mark if it has one.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> SourceFile {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let mut line_starts = vec![0];
        let mut continuations = Vec::new();
        for (offset, byte) in text.bytes().enumerate() {
            match byte {
                b'\n' => line_starts.push(offset as u32 + 1),
                0x80..0xc0 => continuations.push(offset as u32),
                _ => {}
            }
        }
        SourceFile { name: name.into(), text, line_starts, continuations }
    }

    /// The path that messages show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that spans count in.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of the character at `offset`.
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let characters = |end: u32| end - self.continuations.partition_point(|&at| at < end) as u32;
        let column = characters(offset) - characters(self.line_starts[line - 1]) + 1;
        Position { line: line as u32, column }
    }

    /// The offsets of line `line` (from 1), without its line end. Past the last line, the empty
    /// range at the end of the file.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start_of = |index: u32| {
            self.line_starts.get(index as usize).map_or(self.text.len(), |&at| at as usize)
        };
        let start = start_of(line.saturating_sub(1));
        start..start + self.text[start..start_of(line)].trim_end_matches(['\r', '\n']).len()
    }

    /// The text of line `line` (from 1), without its line end.
    pub fn line(&self, line: u32) -> &str {
        &self.text[self.line_range(line)]
    }
}

/// Every file of one compilation.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// No files yet.
    pub fn new() -> Sources {
        Sources::default()
    }

    /// Adds a file; `name` is the path that messages show.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.files.push(SourceFile::new(name, text));
        FileId(self.files.len() as u32 - 1)
    }

    /// The file that [`Sources::add`] gave `id`.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// The files in the order added.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position {
        self.file(span.file).position(span.start)
    }

    /// Where `span` starts, as `file:line:column`.
    pub fn location(&self, span: Span) -> String {
        let Position { line, column } = self.position(span);
        format!("{}:{line}:{column}", self.file(span.file).name)
    }
}

/// The bytes of a file are not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{name}:{}:{}: this file is not UTF-8 (byte 0x{byte:02X}); save it with the UTF-8 encoding",
    position.line,
    position.column
)]
pub struct NotUtf8 {
    /// The file's path.
    pub name: String,
    /// Where the first wrong byte is.
    pub position: Position,
    /// That byte.
    pub byte: u8,
}

/// The text of the file `name`, or where its bytes stop being UTF-8.
pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String, NotUtf8> {
    String::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let file = SourceFile::new(name, String::from_utf8_lossy(valid));
        let position = file.position(file.text.len() as u32);
        NotUtf8 { name: file.name, position, byte: rest[0] }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let file = SourceFile::new("a.puce", "\u{feff}é = 1\r\n\tlet 🙂é = x");
        let at = |text| file.position(file.text().find(text).unwrap() as u32);
        assert_eq!(at("1"), Position { line: 1, column: 5 });
        assert_eq!(at("x"), Position { line: 2, column: 11 });
        assert_eq!([file.line(1), file.line(3)], ["é = 1", ""]);
    }

    #[test]
    fn latin1_is_refused_with_its_place() {
        let error = decode("a.puce", b"x = 1\nlet temp\xe9rature".to_vec()).unwrap_err();
        assert!(error.to_string().starts_with("a.puce:2:9: this file is not UTF-8 (byte 0xE9)"));
    }
}
