//! The library written in Puce. A module is read when a script first names it, and a function's
//! body is checked when something first uses it.

use super::items::Collector;
use crate::check::database::Database;
use crate::check::names::{Intrinsic, MATH, Meaning, ModuleId, ModuleKind, built_in};
use crate::index::{Definition, Kind};
use crate::no_imports;
use crate::source::Span;
use crate::typed::{FunctionId, Type};

/// The library module `name`. With `item`, a copy of it in which `T` is that type.
pub fn library(db: &mut Database<'_>, name: &str, item: Option<&Type>) -> Option<ModuleId> {
    let key = format!("<library>/{name}{}", item.map(|ty| format!("<{ty}>")).unwrap_or_default());
    if let Some(module) = db.modules.at_path(&key) {
        return Some(module);
    }
    let text = crate::library::source(name)?;
    let file = db.reporter.add_file(format!("<library>/{name}.puce"), text);
    let module =
        db.modules.add(name, ModuleKind::Library, Some(db.prelude.language()), &mut db.names);
    db.modules.set_path(module, key);

    let table = db.modules.table_of(module);
    let private = |name, kind| Definition { public: false, ..Definition::new(name, kind) };
    let mut define = |name, definition, meaning| {
        db.names.define_in(table, name, definition, meaning, &mut db.reporter)
    };
    define("raise", private("raise", Kind::Function), Meaning::Intrinsic(Intrinsic::Raise));
    if let Some(ty) = item {
        define("T", private("T", Kind::Type), Meaning::Type(ty.clone()));
    }
    for (name, intrinsic, signature, doc) in MATH.into_iter().filter(|_| name == "math") {
        define(name, built_in(name, Kind::Function, signature, doc), Meaning::Intrinsic(intrinsic));
    }
    let declared = Collector::new(db, &mut no_imports).declare_file(module, file);
    // Editors show the signatures of what may be called.
    for id in declared {
        if db.names[id].public && db.names[id].kind == Kind::Function {
            db.meaning(id, Span::default());
        }
    }
    Some(module)
}

/// A function of the library, which is now in use.
pub fn library_function(
    db: &mut Database<'_>,
    module: &str,
    item: Option<&Type>,
    name: &str,
) -> Option<FunctionId> {
    let module = library(db, module, item)?;
    let id = db.names.member(db.modules.table_of(module), name)?;
    let Meaning::Function(function) = db.meaning(id, Span::default()) else { return None };
    db.bodies.enqueue(function);
    Some(function)
}

/// Makes functions of the library ready for lowering to call: those named, or else all the
/// module's public ones.
pub fn provide_for_lowering(db: &mut Database<'_>, module: &str, names: Option<&[&str]>) {
    let prefix = format!("{module}.");
    if db
        .program
        .library
        .range(prefix.clone()..)
        .next()
        .is_some_and(|(name, _)| name.starts_with(&prefix))
    {
        return;
    }
    let Some(id) = library(db, module, None) else { return };
    let mut members: Vec<_> = db.names.members(db.modules.table_of(id)).collect();
    members.sort();
    for member in members {
        let name = db.names[member].name.clone();
        if names.map_or(db.names[member].public, |names| names.contains(&name.as_str()))
            && let Some(function) = library_function(db, module, None, &name)
        {
            db.program.library.insert(format!("{prefix}{name}"), function);
        }
    }
}
