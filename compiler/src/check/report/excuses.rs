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
pub enum Namespace {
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
    insides: BTreeMap<Span, Namespace>,
    names: FxHashSet<(Namespace, String)>,
    /// How many declarations without a name are still to be matched with an unknown one.
    nameless: FxHashMap<Namespace, usize>,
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
            *self.nameless.entry(self.namespace_at(*span)).or_default() += 1;
        }
        let mut before = Kind::End;
        for token in &parsed.tokens {
            if parsed.explains(token.span) {
                // With a brace missing, a function may have taken in the declarations after it.
                let namespaces = match self.namespace_at(token.span) {
                    locals @ Namespace::Locals(_) if !before.starts_item() => vec![locals],
                    _ => vec![Namespace::Items, Namespace::Members],
                };
                let name = &text[token.span.range()];
                self.names
                    .extend(namespaces.into_iter().map(|namespace| (namespace, name.to_owned())));
            }
            before = token.kind;
        }
    }

    fn note_item(&mut self, item: &Item) {
        let function = |it: &Function| (inside(&it.name, it.span), Namespace::Locals(it.span));
        match item {
            Item::Function(it) => self.insides.extend([function(it)]),
            Item::Test(it) => self.insides.extend([(it.span, Namespace::Locals(it.span))]),
            Item::Struct(it) => {
                self.insides.extend([(inside(&it.name, it.span), Namespace::Members)])
            }
            Item::Enum(it) => {
                self.insides.extend([(inside(&it.name, it.span), Namespace::Members)])
            }
            Item::Impl(it) => {
                for method in &it.functions {
                    let name = Span { end: method.name.span.end, ..method.span };
                    self.insides.extend([(name, Namespace::Members), function(method)]);
                }
            }
            Item::Import(_) | Item::Statement(_) => {}
        }
    }

    fn namespace_at(&self, span: Span) -> Namespace {
        let nearest = self.insides.range(..=Span { end: u32::MAX, ..span }).next_back();
        nearest
            .filter(|(inside, _)| inside.file == span.file && inside.touches(span.start))
            .map_or(Namespace::Items, |(_, namespace)| *namespace)
    }

    /// Whether an unknown `name` with nothing before it is excused.
    pub fn covers_bare(&mut self, name: &Name) -> bool {
        let namespace = self.namespace_at(name.span);
        matches!(namespace, Namespace::Locals(_)) && self.covers(name, namespace)
            || self.covers(name, Namespace::Items)
    }

    /// Whether code may have declared the unknown `name` in this `namespace`.
    pub fn covers(&mut self, name: &Name, namespace: Namespace) -> bool {
        let key = (namespace, name.text.clone());
        if name.is_missing() || self.names.contains(&key) {
            return true;
        }
        let Some(count @ 1..) = self.nameless.get_mut(&namespace) else { return false };
        *count -= 1;
        self.names.insert(key)
    }
}
