//! Errors and warnings about source text, and their forms for people and for tools.

mod json;
mod render;

pub use render::{MAX_SHOWN, render_all};

use crate::source::Span;

/// The parser and the checker each keep about this many diagnostics, which bounds their memory.
pub const MAX_KEPT: usize = 100_000;

/// Whether a diagnostic stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// No image is made.
    Error,
    /// Probably a mistake, but the script has a meaning.
    Warning,
}

/// What a diagnostic is about, where the compiler goes on to amend or replace it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// A value is not what its context expects.
    Mismatch,
    /// A value is computed and then dropped.
    UnusedValue,
}

/// Another place that a diagnostic involves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    /// The place, in any file.
    pub span: Span,
    /// What it has to do with the diagnostic.
    pub label: String,
}

/// One message. Its texts start in lower case, have no full stop, and put code in backquotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What is wrong, in a few words.
    pub title: String,
    /// The marked source.
    pub span: Span,
    /// Words beside the mark.
    pub label: Option<String>,
    /// The other places involved.
    pub related: Vec<Related>,
    /// What to do about it.
    pub hint: Option<String>,
    pub(crate) topic: Option<Topic>,
}

impl Diagnostic {
    /// An error that marks `span`.
    pub fn error(title: impl Into<String>, span: Span) -> Diagnostic {
        let (severity, title) = (Severity::Error, title.into());
        Diagnostic {
            severity,
            title,
            span,
            label: None,
            related: Vec::new(),
            hint: None,
            topic: None,
        }
    }

    /// A warning that marks `span`.
    pub fn warning(title: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(title, span) }
    }

    /// Puts words beside the mark.
    #[must_use]
    pub fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.label = Some(label.into());
        self
    }

    /// Marks another place that is involved.
    #[must_use]
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.related.push(Related { span, label: label.into() });
        self
    }

    /// Says what to do about it.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hint = Some(hint.into());
        self
    }

    /// Says what to do about it, if there is anything to say.
    #[must_use]
    pub fn hint_if(self, hint: Option<impl Into<String>>) -> Diagnostic {
        Diagnostic { hint: hint.map(Into::into), ..self }
    }

    /// Says what it is about.
    #[must_use]
    pub(crate) fn about(self, topic: Topic) -> Diagnostic {
        Diagnostic { topic: Some(topic), ..self }
    }

    pub(crate) fn is_about(&self, topic: Topic) -> bool {
        self.topic == Some(topic)
    }

    /// Adds it to a list, unless that is full. A list that gets an error always holds one.
    pub(crate) fn add_to(self, list: &mut Vec<Diagnostic>) {
        if list.len() < MAX_KEPT || self.is_error() && !list.last().is_some_and(Self::is_error) {
            list.push(self);
        }
    }

    /// Whether it stops the compilation.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
