//! Progress bars for long steps. They show only on a terminal, and vanish when dropped.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar for a step that moves `bytes` bytes.
pub fn bar(step: &'static str, bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:>24} [{bar:32}] {bytes}/{total_bytes}")
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ");
    let bar = ProgressBar::new(bytes).with_style(style).with_message(step);
    bar.with_finish(ProgressFinish::AndClear)
}
