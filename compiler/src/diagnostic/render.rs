//! Diagnostics for people.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::source::{Sources, Span};

/// [`render_all`] shows this many diagnostics and counts the rest.
pub const MAX_SHOWN: usize = 100;

/// [`render_all`] also stops once the marked lines add up to this many bytes, since drawing a mark
/// costs as much as its line is long.
const MAX_SHOWN_BYTES: usize = 200_000;

/// Marks at most this many lines apart share one excerpt.
const NEAR: u32 = 100;

struct Mark<'a> {
    kind: AnnotationKind,
    span: Span,
    label: Option<&'a str>,
}

impl Diagnostic {
    /// The title, the marked source and the hint, with a final line end.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let label = self.label.as_deref();
        let mut marks = vec![Mark { kind: AnnotationKind::Primary, span: self.span, label }];
        marks.extend(self.related.iter().map(|other| Mark {
            kind: AnnotationKind::Context,
            span: other.span,
            label: Some(&other.label),
        }));
        let are_near = |a: Span, b: Span| {
            a.file == b.file && sources.position(a).line.abs_diff(sources.position(b).line) <= NEAR
        };
        marks.sort_by_key(|mark| !are_near(mark.span, self.span));
        let beside = marks.partition_point(|mark| are_near(mark.span, self.span));
        let (beside, elsewhere) = marks.split_at(beside);

        let excerpts =
            std::iter::once(beside).chain(elsewhere.chunk_by(|a, b| are_near(a.span, b.span)));
        let group = Group::with_title(level.primary_title(&self.title))
            .elements(excerpts.map(|marks| snippet(sources, marks)))
            .elements(self.hint.iter().map(|hint| Level::HELP.with_name("hint").message(hint)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group]) + "\n"
    }
}

/// Only the lines from the first mark to the last, so the cost does not grow with the file.
fn snippet<'a>(sources: &'a Sources, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let whole = marks.iter().fold(marks[0].span, |whole, mark| whole.to(mark.span));
    let file = sources.file(whole.file);
    let first_line = file.position(whole.start).line;
    let start = file.line_range(first_line).start;
    let end = file.line_range(file.position(whole.end).line).end.max(whole.end as usize);
    let annotations = marks.iter().map(|mark| {
        let range = mark.span.range();
        mark.kind.span(range.start - start..range.end - start).label(mark.label)
    });
    Snippet::source(&file.text()[start..end])
        .path(file.name())
        .line_start(first_line as usize)
        .annotations(annotations)
}

/// The diagnostics in order, each followed by a blank line. Of more than [`MAX_SHOWN`], warnings
/// are left out before errors.
pub fn render_all(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let mut shown: Vec<_> = diagnostics.iter().enumerate().collect();
    shown.sort_by_key(|(_, diagnostic)| diagnostic.severity);
    shown.truncate(MAX_SHOWN);
    let mut bytes = 0;
    shown.retain(|(_, Diagnostic { span, .. })| {
        let fits = bytes < MAX_SHOWN_BYTES;
        bytes += sources.file(span.file).line(sources.position(*span).line).len();
        fits
    });
    shown.sort_by_key(|&(index, _)| index);
    let mut text: String =
        shown.iter().map(|(_, one)| one.render(sources, colour) + "\n").collect();
    if diagnostics.len() > shown.len() {
        text += &format!("{} more messages are not shown\n", diagnostics.len() - shown.len());
    }
    text
}
