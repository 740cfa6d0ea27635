//! Unknown names that are not reported, because code that did not parse may have declared them.
//! Such code excuses only what it could have declared, so that it hides no independent mistake.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Span;
use crate::syntax::Parsed;
use crate::syntax::token::Kind;
use crate::syntax::tree::{Function, Item, Name};

/// What a piece of code can declare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// The variables of the function or the test at this span.
    Locals(Span),
    /// The items of a file.
    Items,
    /// Fields, variants and methods.
    Members,
}

#[derive(Default)]
pub(super) struct Excuses {
    /// What follows the name of each function, test and type in a file with mistakes.
    insides: BTreeMap<Span, Reach>,
    names: FxHashSet<(Reach, String)>,
    /// How many declarations without a name are still to be matched with an unknown one.
    nameless: FxHashMap<Reach, usize>,
}

/// What follows `name` in `whole`. A missing name ends where it is noted, so that is left out.
fn inside(name: &Name, whole: Span) -> Span {
    Span { start: name.span.end + u32::from(name.is_missing()), ..whole }
}

impl Excuses {
    /// Notes what the parts of a file that did not parse may have declared.
    pub fn note(&mut self, parsed: &Parsed, text: &str) {
        if !parsed.has_errors() {
            return;
        }
        parsed.file.items.iter().for_each(|item| self.note_item(item));
        for span in &parsed.nameless {
            *self.nameless.entry(self.reach_at(*span)).or_default() += 1;
        }
        let mut before = Kind::End;
        for token in &parsed.tokens {
            if parsed.explains(token.span) {
                // With a brace missing, a function may have taken in the declarations after it.
                let reaches = match self.reach_at(token.span) {
                    locals @ Reach::Locals(_) if !before.starts_item() => vec![locals],
                    _ => vec![Reach::Items, Reach::Members],
                };
                let name = &text[token.span.range()];
                self.names.extend(reaches.into_iter().map(|reach| (reach, name.to_owned())));
            }
            before = token.kind;
        }
    }

    fn note_item(&mut self, item: &Item) {
        let function = |it: &Function| (inside(&it.name, it.span), Reach::Locals(it.span));
        match item {
            Item::Function(it) => self.insides.extend([function(it)]),
            Item::Test(it) => self.insides.extend([(it.span, Reach::Locals(it.span))]),
            Item::Struct(it) => self.insides.extend([(inside(&it.name, it.span), Reach::Members)]),
            Item::Enum(it) => self.insides.extend([(inside(&it.name, it.span), Reach::Members)]),
            Item::Impl(it) => {
                for method in &it.functions {
                    let name = Span { end: method.name.span.end, ..method.span };
                    self.insides.extend([(name, Reach::Members), function(method)]);
                }
            }
            Item::Import(_) | Item::Statement(_) => {}
        }
    }

    fn reach_at(&self, span: Span) -> Reach {
        let nearest = self.insides.range(..=Span { end: u32::MAX, ..span }).next_back();
        nearest
            .filter(|(inside, _)| inside.file == span.file && inside.touches(span.start))
            .map_or(Reach::Items, |(_, reach)| *reach)
    }

    /// Whether an unknown `name` with nothing before it is excused.
    pub fn covers_bare(&mut self, name: &Name) -> bool {
        let reach = self.reach_at(name.span);
        matches!(reach, Reach::Locals(_)) && self.covers(name, reach)
            || self.covers(name, Reach::Items)
    }

    /// Whether code with this `reach` may have declared the unknown `name`.
    pub fn covers(&mut self, name: &Name, reach: Reach) -> bool {
        let key = (reach, name.text.clone());
        if name.is_missing() || self.names.contains(&key) {
            return true;
        }
        let Some(count @ 1..) = self.nameless.get_mut(&reach) else { return false };
        *count -= 1;
        self.names.insert(key)
    }
}
