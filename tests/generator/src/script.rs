//! A generated script, which knows how each of its parts could be simpler.

use std::ops::Range;

const OPEN: char = '\u{1}';
const MIDDLE: char = '\u{2}';
const CLOSE: char = '\u{3}';

/// Marks `text` as a part for which `simplest` may stand. Parts with equal stand-ins are of one
/// kind: statements, or expressions of one type.
pub(crate) fn part(simplest: &str, text: &str) -> String {
    format!("{OPEN}{simplest}{MIDDLE}{text}{CLOSE}")
}

/// Source text with its parts marked.
#[derive(Clone)]
pub struct Script(pub(crate) String);

/// Where a part lies in the marked text.
struct Part {
    whole: Range<usize>,
    simplest: Range<usize>,
}

impl Script {
    /// The text to compile.
    pub fn source(&self) -> String {
        let mut sections = self.0.split(OPEN);
        let first = sections.next().into_iter();
        let rest = sections.filter_map(|section| Some(section.split_once(MIDDLE)?.1));
        first.chain(rest).flat_map(|text| text.split(CLOSE)).collect()
    }

    /// Simplifies parts, outermost first, for as long as the source `still_fails`.
    pub fn shrink(mut self, mut still_fails: impl FnMut(&str) -> bool) -> Self {
        loop {
            let before = self.0.len();
            let mut nth = 0;
            while let Some(candidates) = self.simplifications(nth) {
                match candidates.into_iter().find(|script| still_fails(&script.source())) {
                    Some(simpler) => self = simpler,
                    None => nth += 1,
                }
            }
            if self.0.len() == before {
                return self;
            }
        }
    }

    /// The script with one part replaced: by its stand-in, by all the outermost parts of its kind
    /// inside it if it is a statement, or by one of them.
    fn simplifications(&self, nth: usize) -> Option<Vec<Self>> {
        let (text, parts) = (&self.0, self.parts());
        let Part { whole, simplest } = parts.get(nth)?;
        let simplest = &text[simplest.clone()];
        let mut inner = Vec::new();
        let mut covered = 0;
        for part in parts[nth + 1..].iter().take_while(|part| part.whole.start < whole.end) {
            if part.whole.start >= covered && &text[part.simplest.clone()] == simplest {
                covered = part.whole.end;
                inner.push(&text[part.whole.clone()]);
            }
        }
        let all = (simplest.is_empty() && inner.len() > 1).then(|| inner.concat());
        let replacements = [simplest].into_iter().chain(all.as_deref()).chain(inner);
        let replace = |new| Self([&text[..whole.start], new, &text[whole.end..]].concat());
        Some(replacements.map(replace).collect())
    }

    fn parts(&self) -> Vec<Part> {
        let (mut parts, mut open) = (Vec::new(), Vec::new());
        for (at, mark) in self.0.char_indices() {
            match (mark, open.last().copied()) {
                (OPEN, _) => {
                    open.push(parts.len());
                    parts.push(Part { whole: at..at, simplest: at + 1..at + 1 });
                }
                (MIDDLE, Some(nth)) => parts[nth].simplest.end = at,
                (CLOSE, Some(nth)) => {
                    parts[nth].whole.end = at + 1;
                    open.pop();
                }
                _ => {}
            }
        }
        parts
    }
}
