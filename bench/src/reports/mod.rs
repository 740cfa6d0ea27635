//! One module for each report.

mod boards;
mod calls;
mod compile;
mod desktop;
mod editor;
mod flash;
mod growth;
mod library;
mod native;
mod peers;
mod signature;
mod size;
mod speed;
mod update;

use crate::Options;

/// Measures something and returns it as Markdown.
type Report = fn(&Options) -> puce_base::Result<String>;

/// Every report, by the name that asks for it.
pub const REPORTS: &[(&str, Report)] = &[
    ("speed", speed::report),
    ("size", size::report),
    ("flash", flash::report),
    ("calls", calls::report),
    ("library", library::report),
    ("peers", peers::report),
    ("boards", boards::report),
    ("desktop", desktop::report),
    ("native", native::report),
    ("compile", compile::report),
    ("growth", growth::report),
    ("update", update::report),
    ("signature", signature::report),
    ("editor", editor::report),
];
