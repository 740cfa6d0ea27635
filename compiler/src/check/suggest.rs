//! What to say about a name that is not known.

use super::Checker;
use super::declarations::Declaration;
use super::excuses::Reach;
use super::names::{Meaning, Table};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};
use crate::syntax::tree::Name;
use crate::typed::Type;

/// How many names one compilation compares in all, so that many mistakes among many names do not
/// take quadratic time.
pub(super) const BUDGET: usize = 200_000;

/// The modules that a firmware may provide.
const FIRMWARE_MODULES: [&str; 8] =
    ["gpio", "i2c", "spi", "uart", "adc", "pwm", "random", "settings"];

/// Whether `written` could be a slip for `known`, and how far it is.
pub(super) fn slip(written: &str, known: &str) -> Option<usize> {
    let allowed = written.chars().count() / 3;
    if written.len().abs_diff(known.len()) > 2 * allowed || written.len() > 100 {
        return None;
    }
    let distance = strsim::osa_distance(&written.to_lowercase(), &known.to_lowercase());
    (distance <= allowed).then_some(distance)
}

/// What Puce has for a name from another language.
fn foreign(name: &str) -> Option<&'static str> {
    Some(match name {
        "True" | "TRUE" | "HIGH" => "write `true`",
        "False" | "FALSE" | "LOW" => "write `false`",
        "nil" | "null" | "NULL" | "nullptr" | "None" => {
            "Puce has no null; use a `bool`, an enum or an empty list"
        }
        "printf" | "println" | "puts" | "Serial" | "console" => "write `print(\"x = {x}\")`",
        "str" | "tostring" | "sprintf" | "format" => "put the value in a text literal: `\"{x}\"`",
        "delay" | "delay_ms" | "sleep_ms" | "wait" => "write `sleep(500ms)`",
        "millis" | "micros" => {
            "`now()` is the time since the start; `now() / 1ms` counts milliseconds"
        }
        "range" => "write `for i in 0..n`",
        "panic" | "error" | "throw" => "`fail(\"why\")` raises a fault",
        "pinMode" => "write `gpio.output(pin)` or `gpio.input(pin, Pull.Up)`",
        "digitalWrite" => "write `gpio.write(pin, true)`",
        "digitalRead" => "write `gpio.read(pin)`",
        "analogRead" => "write `adc.read(channel)`, which gives 0.0 to 1.0",
        "analogWrite" => "write `pwm.set(channel, duty)`, with a duty of 0.0 to 1.0",
        "sizeof" | "strlen" => "`a.len()` is the number of items, or of bytes in text",
        "memcpy" | "memmove" => "write `to[..n].copy_from(from[..n])`",
        "memset" => "write `a.fill(0)`",
        "exit" | "quit" => "`return` ends the outermost code, and Ctrl-D leaves the REPL",
        "pass" => "an empty block is `{}`",
        "this" => "a method's receiver is `self`",
        "self" => "only a method has `self`: `impl P { fn f(self) { … } }`",
        "_" => "`_` throws a value away, so it cannot be read",
        "sqrt" | "sin" | "cos" | "tan" | "atan2" | "exp" | "ln" | "pow" | "floor" | "ceil"
        | "round" | "PI" => "it is in the `math` module: put `math.` before it",
        _ => return None,
    })
}

/// The Puce name of a type from another language.
pub(super) fn foreign_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "f32" | "f64" | "real" | "number" => "float",
        "usize" | "isize" | "integer" => "int",
        "uint" => "u32",
        "u64" => "i64",
        "str" | "text" => "string",
        "list" | "Vec" => "list<int, 16>",
        _ => return crate::syntax::c_type(name),
    })
}

impl Checker<'_> {
    /// The definitions in `tables`, in no particular order, unless the budget is spent.
    pub(super) fn members_of(&self, tables: impl IntoIterator<Item = Table>) -> Vec<DefinitionId> {
        let tables = tables.into_iter().filter_map(|table| self.tables.get(&table));
        tables
            .filter(|_| self.suggestion_budget > 0)
            .flat_map(|table| table.values().copied())
            .collect()
    }

    /// All that has a bare name here, unless the budget is spent.
    pub(super) fn visible_names(&self) -> Vec<DefinitionId> {
        let mut names = self.members_of(self.enclosing_tables());
        if self.suggestion_budget > 0 {
            names.extend(self.scopes.names.values().filter_map(|shadowed| shadowed.last()));
        }
        names
    }

    /// The candidate whose name is nearest to `name`; of equals, the one declared last.
    pub(super) fn nearest(
        &mut self,
        name: &str,
        candidates: &[DefinitionId],
        accept: impl Fn(&Self, DefinitionId) -> bool,
    ) -> Option<DefinitionId> {
        self.suggestion_budget = self.suggestion_budget.saturating_sub(candidates.len());
        let accepted = candidates.iter().filter(|id| accept(self, **id));
        let scored = accepted.filter_map(|id| Some((slip(name, &self.index[*id].name)?, *id)));
        scored.min_by_key(|(distance, id)| (*distance, std::cmp::Reverse(*id))).map(|(_, id)| id)
    }

    pub(super) fn did_you_mean(&self, id: DefinitionId) -> String {
        format!("did you mean `{}`?", self.index[id].name)
    }

    pub(super) fn unknown_name(&mut self, name: &Name) {
        if self.excuses.covers_bare(name) {
            return;
        }
        let text = name.text.as_str();
        if FIRMWARE_MODULES.contains(&text) {
            let error = Diagnostic::error(
                format!("{} has no `{text}` module", self.options.board_name()),
                name.span,
            )
            .label("its firmware does not provide this")
            .hint("`puce boards` lists what each board offers");
            return self.report(error);
        }
        let visible = self.visible_names();
        let hint = self
            .variant_named(text, &visible)
            .map(|owner| format!("a variant is written with its enum: `{owner}.{text}`"))
            .or_else(|| self.own_member(text).then(|| format!("write `self.{text}`")))
            .or_else(|| foreign(text).map(str::to_owned))
            .or_else(|| self.in_module(text, &visible))
            .or_else(|| self.nearest(text, &visible, |_, _| true).map(|id| self.did_you_mean(id)));
        let error = Diagnostic::error(format!("unknown name `{text}`"), name.span)
            .label("not declared here");
        self.report(error.hint_if(hint));
    }

    /// The hint for a `name` that one of the `visible` modules has.
    pub(super) fn in_module(&self, name: &str, visible: &[DefinitionId]) -> Option<String> {
        let has_it = |id: &&DefinitionId| {
            let Meaning::Module(module) = self.bindings[id.0].meaning else { return false };
            self.member(self.table_of(module), name).is_some_and(|item| self.index[item].public)
        };
        let module = &self.index[*visible.iter().filter(has_it).max()?].name;
        Some(format!("it is in a module: write `{module}.{name}`"))
    }

    /// The hint for a variable `name`, if it hides something of that `kind`.
    pub(super) fn hiding(&self, name: &str, kind: Kind) -> Option<String> {
        let mut outer = self.enclosing_tables().filter_map(|table| self.member(table, name));
        let noun = outer.find(|id| self.index[*id].kind == kind).map(|_| kind.noun())?;
        Some(format!("this variable hides the {noun} of the same name; rename the variable"))
    }

    fn own_member(&self, name: &str) -> bool {
        let has = |owner| {
            [Table::Items(owner), Table::Methods(owner)]
                .iter()
                .any(|table| self.member(*table, name).is_some())
        };
        self.find("self").is_some() && self.frame.owner.is_some_and(has)
    }

    /// The name of a visible enum that has a variant `name`.
    fn variant_named(&self, name: &str, visible: &[DefinitionId]) -> Option<String> {
        let has_it = |id: &&DefinitionId| match &self.bindings[id.0].meaning {
            Meaning::Pending(Declaration::Enum(it), _) => {
                it.variants.iter().any(|it| it.name.text == name)
            }
            Meaning::Type(Type::Enum(_)) => self.member(Table::Items(**id), name).is_some(),
            _ => false,
        };
        let owners = visible.iter().filter(has_it);
        owners.max().map(|id| self.index[*id].name.clone())
    }

    /// Reports `title` about a member that none of `tables` has, with the nearest one or a list.
    pub(super) fn unknown_member(&mut self, title: String, name: &Name, tables: &[Table]) {
        let reach = |&(Table::Items(owner) | Table::Methods(owner)): &Table| {
            match self.index[owner].kind {
                Kind::Struct | Kind::Enum => Some(Reach::Members),
                Kind::Module => Some(Reach::Items),
                // A script declares no member of a built-in type.
                _ => None,
            }
        };
        let reach = tables.iter().find_map(reach);
        if name.is_missing() || reach.is_some_and(|reach| self.excuses.covers(name, reach)) {
            return;
        }
        let mut members = self.members_of(tables.iter().copied());
        members.retain(|id| self.index[*id].public);
        members.sort();
        let hint = match self.nearest(&name.text, &members, |_, _| true) {
            Some(id) => Some(self.did_you_mean(id)),
            None if members.is_empty() => None,
            None => {
                let names: Vec<String> =
                    members.iter().map(|id| format!("`{}`", self.index[*id].name)).collect();
                Some(format!("it has {}", super::listed(&names, 24)))
            }
        };
        self.report(Diagnostic::error(title, name.span).hint_if(hint));
    }
}
