//! From syntax trees to the typed tree: scopes, types and every rule of the language.
//!
//! All files' names are declared first. Constants, types and signatures are then worked out on
//! demand, since each may need any other. The outermost code comes before the functions, because it
//! gives the globals their types. Last come the rules that need the whole program.
//!
//! A mistake is reported once and leaves `Type::Unknown` behind, about which nothing more is said.
//!
//! The modules are layers. Each uses only those below it in this table.
//!
//! | module | job |
//! | --- | --- |
//! | `repl`, `script` | the order in which the parts of a script are checked |
//! | `declarations` | what one struct, enum, signature or constant means |
//! | `body` | the statements and expressions of one body |
//! | `collect`, `constants` | declaring the names of files; computing constants |
//! | `database` | holds the contexts below, and asks the layers above for work on demand |
//! | `rules` | order, views, aliasing and unused names |
//! | `names` | definitions, modules, scopes and suggestions |
//! | `values` | what follows from types and values alone |
//! | `report` | diagnostics, and the text that they are about |
//! | `limits`, `nodes`, `wording` | small things that all of those share |

mod body;
mod collect;
mod constants;
mod database;
mod declarations;
mod limits;
mod names;
mod nodes;
mod repl;
mod report;
mod rules;
mod script;
mod values;
mod wording;

use typed_arena::Arena;

use self::database::{Database, Evaluate};
use self::names::ModuleKind;
use self::report::Files;
use self::rules::{aliasing, unused};
use self::script::ScriptChecker;
use self::values::MessageRoom;
use crate::diagnostic::Diagnostic;
use crate::index::Index;
use crate::source::{FileId, Sources};
use crate::typed::Program;
use crate::{Loader, Options};

pub use limits::*;
pub(crate) use repl::ReplChecker;

/// What checking gives. The program is meaningful only if no diagnostic is an error.
pub(crate) struct Outcome {
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
}

/// Checks a program, adding the files that it needs to `sources`.
pub(crate) fn check(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    loader: &mut dyn Loader,
    evaluate: Evaluate,
) -> Outcome {
    let given = sources.clone();
    let (outcome, needed) =
        check_once(sources, file, options, loader, evaluate, MessageRoom::USUAL);
    if needed <= MessageRoom::USUAL || outcome.diagnostics.iter().any(Diagnostic::is_error) {
        return outcome;
    }
    drop(outcome);
    *sources = given;
    check_once(sources, file, options, loader, evaluate, needed).0
}

/// Also gives the room that a caught error needs, which may be more than `message_room`.
fn check_once(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    loader: &mut dyn Loader,
    evaluate: Evaluate,
    message_room: u32,
) -> (Outcome, u32) {
    let trees = Arena::new();
    let files = Files::new(sources, &trees);
    let mut checker = ScriptChecker::new(files, options, loader, evaluate, message_room);
    checker.check_file(file, ModuleKind::Main, checker.db.prelude.board());

    let Database { mut program, names, mut suggester, mut reporter, mut room, .. } = checker.db;
    unused::check(&names, &mut suggester, &mut reporter);
    if !reporter.has_errors() {
        aliasing::check(&mut program).into_iter().for_each(|error| reporter.report(error));
    }
    let (diagnostics, index) = (reporter.take_diagnostics(), names.into_index());
    (Outcome { program, diagnostics, index }, room.messages().needed_room())
}
