//! One module for each report.

use crate::Options;

/// Measures something and returns it as Markdown.
type Report = fn(&Options) -> puce::Result<String>;

/// Every report, by the name that asks for it.
pub const REPORTS: &[(&str, Report)] = &[];
