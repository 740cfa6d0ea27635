//! The typed tree: a checked program, with every name resolved and every conversion explicit.
//!
//! # The library
//!
//! Library functions are ordinary [`Function`]s here, checked only when a script uses them, and a
//! script's calls to them are ordinary calls. `sort` is checked once for each type of item, which it
//! knows as `T`. Lowering makes calls of its own through [`Program::library_function`]: a program
//! that interpolates anywhere but in `print` has all of `format`, and one that trims has `text`'s
//! `trim_start` and `trim_end`.

mod expr;
mod layout;
mod types;

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

pub use expr::*;
pub use layout::*;
pub use types::*;

use crate::source::Span;

/// A whole script, with all that it imports. It may hold much that nothing uses: a consumer starts
/// from [`Program::main`] and [`Program::entries`], and takes only what it reaches.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Functions, methods and tasks.
    pub functions: Vec<Function>,
    /// The firmware's functions.
    pub imports: Vec<Import>,
    /// Variables declared at the outermost level of a file. They start as zero bytes.
    pub globals: Vec<Global>,
    /// Aggregates computed at compile time.
    pub constants: Vec<Constant>,
    /// The outermost code, which includes the initialisers of the globals; in test mode, those alone.
    /// If it has a result type, it may still reach its end, and then gives no result.
    pub main: FunctionId,
    /// What may be called from outside once `main` has ended or waits.
    pub entries: Vec<Export>,
    /// The library functions that lowering may call, by full name: `text.trim_end`.
    pub library: BTreeMap<String, FunctionId>,
}

impl Program {
    /// A function that the checker loaded for lowering to call.
    pub fn library_function(&self, module: &str, name: &str) -> Option<FunctionId> {
        self.library.get(&format!("{module}.{name}")).copied()
    }

    /// Whether an assignment to `place` is a global's initialiser.
    pub fn is_initialised_by(&self, place: &Expr) -> bool {
        matches!(place.kind, ExprKind::Global(id) if self[id].span == place.span)
    }
}

/// A function with a body.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name in backtraces: `read`, `Pid.update`, `bme280.read`.
    pub name: String,
    /// Its name in the source.
    pub span: Span,
    /// What it takes and gives.
    pub signature: Arc<Signature>,
    /// Its parameters, then its other variables. An aggregate parameter is a reference, except in a
    /// task, which owns a copy.
    pub locals: Vec<Local>,
    /// Its code, of the result type or `Never`; any value is dropped if the result is `Unit`.
    pub body: Expr,
    /// Whether it is a `task`: only ever spawned, never called.
    pub is_task: bool,
    /// Whether it is part of the library.
    pub is_library: bool,
}

/// A parameter or local variable.
#[derive(Clone, Debug)]
pub struct Local {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Whether it, or what it is a view of, may be changed through this name.
    pub mutable: bool,
    /// Its name in the source.
    pub span: Span,
}

/// A global variable has the same parts as a local one.
pub type Global = Local;

/// A function of the firmware.
#[derive(Clone, Debug)]
pub struct Import {
    /// Its name: `gpio.write`.
    pub name: String,
    /// What it takes and gives.
    pub signature: Arc<Signature>,
    /// The text whose hash links it: `gpio.write(int,bool)`.
    pub canonical: String,
    /// Whether other tasks may run during a call.
    pub waits: bool,
}

/// A `pub fn` of the main file, or in test mode a `test` block.
#[derive(Clone, Debug)]
pub struct Export {
    /// The function's name, or the test's title.
    pub name: String,
    /// The text whose hash names it in the image: `run(int)->int`, or `test#3()`.
    pub canonical: String,
    /// Its code.
    pub function: FunctionId,
    /// Whether it is a test.
    pub is_test: bool,
}

/// An aggregate in flash.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its name; empty for a literal.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its contents.
    pub value: Value,
}

/// A value known at compile time. Its type is given beside it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An integer (a `u32` is never negative), a duration, an enum's value, or a `bool` as 0 or 1.
    Int(i64),
    /// A `float`.
    Float(f32),
    /// A `string`, or the contents of a `string<N>`.
    Text(Arc<[u8]>),
    /// The items of an array or list, or the fields of a struct in order of declaration.
    Items(Arc<[Value]>),
    /// A function value.
    Function(FunctionId),
    /// An aggregate or view whose bytes are all zero. Never used for a scalar on its own, but each
    /// part of such an aggregate is zero, false or empty.
    Zero,
}

macro_rules! ids {
    ($($id:ident: $owner:ident.$table:ident of $item:ident;)*) => {$(
        #[doc = concat!("A position in [`", stringify!($owner), "::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for $owner {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0]
            }
        }

        impl IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0]
            }
        }
    )*};
}

ids! {
    FunctionId: Program.functions of Function;
    ImportId: Program.imports of Import;
    GlobalId: Program.globals of Global;
    ConstantId: Program.constants of Constant;
    LocalId: Function.locals of Local;
}
