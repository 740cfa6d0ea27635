//! Which functions and lines of a script cost the most.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::Hash;

use itertools::Itertools;
use puce_script::DebugInfo;

/// How many functions, and how many lines, a report shows.
const ROWS: usize = 10;

/// How often the bytecode instruction at each offset has run.
#[derive(Default)]
pub struct Profile {
    counts: Vec<u64>,
}

impl Profile {
    /// Notes one run of the instruction at `offset`.
    pub fn count(&mut self, offset: u32) {
        let offset = offset as usize;
        if self.counts.len() <= offset {
            self.counts.resize(offset + 1, 0);
        }
        self.counts[offset] += 1;
    }

    /// The costliest functions and lines. A function counts for its own code, also where inlined.
    pub fn report(&self, debug: &DebugInfo) -> String {
        let (mut functions, mut lines) = (HashMap::new(), HashMap::new());
        for (offset, &count) in (0..).zip(&self.counts).filter(|(_, count)| **count > 0) {
            let frames = debug.map.frames(offset, None);
            let Some((inner, own)) = frames.first().zip(debug.own_frame(&frames)) else { continue };
            *functions.entry(inner.function).or_default() += count;
            let line = debug.sources.position(own.span).line;
            *lines.entry((own.span.file, line)).or_default() += count;
        }
        let total = self.counts.iter().sum();
        let functions = table(functions, total, |name| name.to_string());
        let lines = table(lines, total, |&(file, line)| {
            let file = debug.sources.file(file);
            format!("{}:{line}  {}", file.name(), file.line(line).trim())
        });
        format!(
            "profile of {total} bytecode instructions\n\nfunctions\n{functions}\nlines\n{lines}"
        )
    }
}

fn table<K: Ord + Hash>(costs: HashMap<K, u64>, total: u64, name: impl Fn(&K) -> String) -> String {
    let costliest = costs.iter().k_smallest_by_key(ROWS, |&(key, count)| (u64::MAX - count, key));
    costliest.fold(String::new(), |mut text, (key, &count)| {
        let share = count as f64 * 100.0 / total as f64;
        let _ = writeln!(text, "{share:6.1}% {count:12}  {}", name(key));
        text
    })
}
