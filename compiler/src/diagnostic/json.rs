//! Diagnostics for tools.

use serde_json::{Value, json};

use super::Diagnostic;
use crate::source::{Sources, Span};

impl Diagnostic {
    /// One JSON object; its `Display` is one line.
    pub fn to_json(&self, sources: &Sources) -> Value {
        let mut object = place(sources, self.span, self.label.as_deref());
        object["severity"] = json!(self.severity);
        object["message"] = json!(self.title);
        object["hint"] = json!(self.hint);
        object["related"] = self
            .related
            .iter()
            .map(|other| place(sources, other.span, Some(&other.label)))
            .collect();
        object
    }
}

fn place(sources: &Sources, span: Span, label: Option<&str>) -> Value {
    let (start, end) = (sources.position(span), sources.position(span.at_end()));
    json!({
        "file": sources.file(span.file).name(),
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
        "label": label,
    })
}
