//! Writes tokens, and carries over the comments and blank lines between them.

use crate::source::Span;

/// What goes before a token, unless a comment needs more.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gap {
    None,
    Space,
    Line,
}

/// Where a token goes.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub gap: Gap,
    /// Its indentation if it starts a line.
    pub level: usize,
    /// It closes a block: the comments above it belong inside, and no blank line precedes it.
    pub closes: bool,
}

pub(super) struct Writer<'a> {
    text: &'a str,
    comments: &'a [Span],
    /// The end of the last token or comment written, in `text`.
    at: usize,
    out: String,
    level: usize,
    /// No blank line follows an opening bracket.
    just_opened: bool,
}

impl<'a> Writer<'a> {
    pub fn new(text: &'a str, comments: &'a [Span]) -> Self {
        Writer { text, comments, at: 0, out: String::new(), level: 0, just_opened: false }
    }

    pub fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// The indentation of the line being written.
    pub fn level(&self) -> usize {
        self.level
    }

    /// The line ends in the source between what was last written and `span`.
    fn line_ends_before(&self, span: Span) -> usize {
        self.text[self.at..span.start as usize].matches('\n').count()
    }

    pub fn has_comment_before(&self, span: Span) -> bool {
        self.comments.first().is_some_and(|comment| comment.start < span.start)
    }

    /// Writes a separator. `/* */` comments that came before it, at `original`, still do.
    pub fn separator(&mut self, separator: &str, original: Option<Span>) {
        if let Some(original) = original.filter(|&it| self.line_ends_before(it) == 0) {
            while self.has_comment_before(original) {
                self.comment(Gap::Space, 0);
            }
        }
        self.out.push_str(separator);
    }

    /// Writes `text` for the token at `span`, after the comments that precede it.
    pub fn token(&mut self, text: &str, span: Span, place: Placement) {
        let mut gap = place.gap;
        let mut has_own_line = false;
        while self.has_comment_before(span) {
            let comment = self.comments[0];
            let is_below = self.line_ends_before(comment) > 0 || self.out.is_empty();
            let hugs = self.out.ends_with(['(', '[']) && !self.source(comment).starts_with("//");
            let before = match is_below {
                true => Gap::Line,
                false if hugs && place.gap != Gap::Line => Gap::None,
                false => Gap::Space,
            };
            self.comment(before, place.level + usize::from(place.closes));
            has_own_line |= is_below;
            let line_follows = !self.has_comment_before(span) && self.line_ends_before(span) > 0;
            gap = if self.source(comment).starts_with("//") {
                Gap::Line
            } else if has_own_line && !place.closes {
                if line_follows { Gap::Line } else { Gap::Space }
            } else if has_own_line {
                Gap::Line
            } else if place.gap == Gap::None && !matches!(text, ")" | "]" | "," | ";") {
                Gap::Space
            } else {
                place.gap
            };
        }
        self.just_opened |= place.closes;
        self.write(text, span, gap, place.level);
    }

    /// Notes that the last token opened a block or a list.
    pub fn opened(&mut self) {
        self.just_opened = true;
    }

    fn comment(&mut self, gap: Gap, level: usize) {
        let span = self.comments[0];
        self.comments = &self.comments[1..];
        let lines: Vec<_> = self.source(span).lines().map(str::trim_end).collect();
        self.write(&lines.join("\n"), span, gap, level);
    }

    fn write(&mut self, text: &str, span: Span, gap: Gap, level: usize) {
        match gap {
            _ if self.out.is_empty() => {}
            Gap::None => {}
            Gap::Space => self.out.push(' '),
            Gap::Line => {
                let is_blank = self.line_ends_before(span) > 1 && !self.just_opened;
                self.out.push_str(if is_blank { "\n\n" } else { "\n" });
                self.out.extend(std::iter::repeat_n("    ", level));
                self.level = level;
            }
        }
        self.out.push_str(text);
        self.at = span.end as usize;
        self.just_opened = false;
    }

    pub fn finish(mut self) -> String {
        while let Some(&comment) = self.comments.first() {
            self.comment(
                if self.line_ends_before(comment) > 0 { Gap::Line } else { Gap::Space },
                0,
            );
        }
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        self.out
    }
}
