//! What to say about a name that is not known.

use std::mem;

use super::definitions::Names;
use super::meaning::{Declaration, Meaning, Table};
use super::modules::Modules;
use super::scopes::Scopes;
use crate::check::report::{Namespace, Reporter};
use crate::check::wording::listed;
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};
use crate::syntax::tree::Name;
use crate::typed::Type;

/// A longer name is not compared with any other.
const MAX_COMPARED_BYTES: usize = 100;

/// How many members of a module or a type a hint names.
const MAX_LISTED_MEMBERS: usize = 24;

/// The modules that a firmware may provide.
const FIRMWARE_MODULES: [&str; 8] =
    ["gpio", "i2c", "spi", "uart", "adc", "pwm", "random", "settings"];

/// Whether `written` could be a slip for `known`, and how far it is.
fn slip(written: &str, known: &str) -> Option<usize> {
    let allowed = written.chars().count() / 3;
    if written.len().abs_diff(known.len()) > 2 * allowed || written.len() > MAX_COMPARED_BYTES {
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
fn foreign_type(name: &str) -> Option<&'static str> {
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

pub fn names_a_type(kind: Kind) -> bool {
    matches!(kind, Kind::Type | Kind::Struct | Kind::Enum)
}

/// Reports unknown names, with what may have been meant.
pub struct Suggester {
    /// What messages call the board.
    board: String,
    /// How many more names may be compared in search of a misspelling.
    budget: usize,
}

impl Suggester {
    /// How many names one compilation compares in all, so that many mistakes among many names do
    /// not take quadratic time.
    pub const BUDGET: usize = 200_000;

    pub fn new(board: String) -> Suggester {
        Suggester { board, budget: Self::BUDGET }
    }

    /// Sets how many more names may be compared, and gives how many were left.
    pub fn replace_budget(&mut self, budget: usize) -> usize {
        mem::replace(&mut self.budget, budget)
    }

    /// All of `ids`, unless the budget is spent.
    pub fn candidates(&self, ids: impl Iterator<Item = DefinitionId>) -> Vec<DefinitionId> {
        if self.budget > 0 { ids.collect() } else { Vec::new() }
    }

    /// The candidate whose name is nearest to `name`; of equals, the one declared last.
    pub fn nearest(
        &mut self,
        name: &str,
        candidates: &[DefinitionId],
        names: &Names<'_>,
        accept: impl Fn(DefinitionId) -> bool,
    ) -> Option<DefinitionId> {
        self.budget = self.budget.saturating_sub(candidates.len());
        let accepted = candidates.iter().filter(|id| accept(**id));
        let scored = accepted.filter_map(|id| Some((slip(name, &names[*id].name)?, *id)));
        scored.min_by_key(|(distance, id)| (*distance, std::cmp::Reverse(*id))).map(|(_, id)| id)
    }

    /// Reports a bare name that nothing in `scopes` declares, unless it is excused.
    pub fn unknown_name(
        &mut self,
        name: &Name,
        scopes: &Scopes<'_>,
        names: &Names<'_>,
        modules: &Modules<'_>,
        reporter: &mut Reporter<'_>,
    ) {
        if reporter.is_excused_bare(name) {
            return;
        }
        let text = name.text.as_str();
        if FIRMWARE_MODULES.contains(&text) {
            let error =
                Diagnostic::error(format!("{} has no `{text}` module", self.board), name.span)
                    .label("its firmware does not provide this")
                    .hint("`puce boards` lists what each board offers");
            return reporter.report(error);
        }
        let visible = self.candidates(scopes.visible(names));
        let hint = variant_named(text, &visible, names)
            .map(|owner| format!("a variant is written with its enum: `{owner}.{text}`"))
            .or_else(|| own_member(text, scopes, names).then(|| format!("write `self.{text}`")))
            .or_else(|| foreign(text).map(str::to_owned))
            .or_else(|| in_module(text, &visible, names, modules))
            .or_else(|| {
                self.nearest(text, &visible, names, |_| true).map(|id| did_you_mean(id, names))
            });
        let error = Diagnostic::error(format!("unknown name `{text}`"), name.span)
            .label("not declared here");
        reporter.report(error.hint_if(hint));
    }

    /// As [`Self::unknown_name`], where a type is wanted.
    pub fn unknown_type(
        &mut self,
        name: &Name,
        scopes: &Scopes<'_>,
        names: &Names<'_>,
        modules: &Modules<'_>,
        reporter: &mut Reporter<'_>,
    ) {
        if reporter.is_excused(name, Namespace::Items) {
            return;
        }
        let visible = self.candidates(scopes.visible(names));
        let hint = match (name.text.as_str(), foreign_type(&name.text)) {
            ("void", _) => Some("a function without a result has no `->`".to_owned()),
            (_, Some(ours)) => Some(format!("write `{ours}`")),
            (text, None) => in_module(text, &visible, names, modules).or_else(|| {
                let nearest =
                    self.nearest(text, &visible, names, |id| names_a_type(names[id].kind));
                nearest.map(|id| did_you_mean(id, names))
            }),
        };
        let error = Diagnostic::error(format!("unknown type `{}`", name.text), name.span);
        reporter.report(error.hint_if(hint));
    }

    /// Reports `title` about a member that none of `tables` has, with the nearest one or a list.
    pub fn unknown_member(
        &mut self,
        title: String,
        name: &Name,
        tables: &[Table],
        names: &Names<'_>,
        reporter: &mut Reporter<'_>,
    ) {
        let namespace = |&(Table::Items(owner) | Table::Methods(owner)): &Table| {
            match names[owner].kind {
                Kind::Struct | Kind::Enum => Some(Namespace::Members),
                Kind::Module => Some(Namespace::Items),
                // A script declares no member of a built-in type.
                _ => None,
            }
        };
        let namespace = tables.iter().find_map(namespace);
        if name.is_missing()
            || namespace.is_some_and(|namespace| reporter.is_excused(name, namespace))
        {
            return;
        }
        let mut members = self.candidates(tables.iter().flat_map(|table| names.members(*table)));
        members.retain(|id| names[*id].public);
        members.sort();
        let hint = match self.nearest(&name.text, &members, names, |_| true) {
            Some(id) => Some(did_you_mean(id, names)),
            None if members.is_empty() => None,
            None => {
                let all: Vec<String> =
                    members.iter().map(|id| format!("`{}`", names[*id].name)).collect();
                Some(format!("it has {}", listed(&all, MAX_LISTED_MEMBERS)))
            }
        };
        reporter.report(Diagnostic::error(title, name.span).hint_if(hint));
    }
}

fn did_you_mean(id: DefinitionId, names: &Names<'_>) -> String {
    format!("did you mean `{}`?", names[id].name)
}

/// Whether this is a method of a type that has a member `name`.
fn own_member(name: &str, scopes: &Scopes<'_>, names: &Names<'_>) -> bool {
    let has = |owner| {
        [Table::Items(owner), Table::Methods(owner)]
            .iter()
            .any(|table| names.member(*table, name).is_some())
    };
    scopes.find("self", names).is_some() && scopes.owner().is_some_and(has)
}

/// The name of a visible enum that has a variant `name`.
fn variant_named(name: &str, visible: &[DefinitionId], names: &Names<'_>) -> Option<String> {
    let has_it = |id: &&DefinitionId| match names.current_meaning(**id) {
        Meaning::Pending(Declaration::Enum(it), _) => {
            it.variants.iter().any(|it| it.name.text == name)
        }
        Meaning::Type(Type::Enum(_)) => names.member(Table::Items(**id), name).is_some(),
        _ => false,
    };
    let owners = visible.iter().filter(has_it);
    owners.max().map(|id| names[*id].name.clone())
}

/// The hint for a `name` that one of the `visible` modules has.
fn in_module(
    name: &str,
    visible: &[DefinitionId],
    names: &Names<'_>,
    modules: &Modules<'_>,
) -> Option<String> {
    let has_it = |id: &&DefinitionId| {
        let Meaning::Module(module) = *names.current_meaning(**id) else { return false };
        names.member(modules.table_of(module), name).is_some_and(|item| names[item].public)
    };
    let module = &names[*visible.iter().filter(has_it).max()?].name;
    Some(format!("it is in a module: write `{module}.{name}`"))
}
