//! The syntax tree, shared by `.puce` files, `.algo` files and board interfaces.
//!
//! The parser always gives a tree. An `Error` node or a [missing name](Name::is_missing) stands
//! where it has already reported a mistake, so later stages say nothing more about it. No tree is
//! much deeper than [`MAX_DEPTH`](super::MAX_DEPTH).

use std::path::Path;

use puce_vm::print::Spec;

pub use super::operator::{BinaryOp, UnaryOp};
use super::token::Token;
use crate::source::Span;

/// One parsed file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    /// Its declarations and outermost statements, in order.
    pub items: Vec<Item>,
}

/// An identifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// Its text in NFC. `_` and `self` are names too.
    pub text: String,
    /// Where it is written.
    pub span: Span,
}

impl Name {
    /// Whether the source lacks the name, as in an unfinished `gpio.`.
    pub fn is_missing(&self) -> bool {
        self.text.is_empty()
    }
}

/// What may stand at a file's outermost level.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// `import drivers.bme280`
    Import(Import),
    /// `fn`, `task` or `extern fn`
    Function(Function),
    /// `struct P { x: int }`
    Struct(Struct),
    /// `enum Mode { Off, Heat = 4 }`
    Enum(Enum),
    /// `impl P { fn f(self) {} }`
    Impl(Impl),
    /// `test "name" { }`
    Test(Test),
    /// A statement of the program, or a global `const`, `let` or `var`.
    Statement(Stmt),
}

impl Item {
    /// The whole item, without its doc comment.
    pub fn span(&self) -> Span {
        match self {
            Item::Import(Import { span, .. })
            | Item::Function(Function { span, .. })
            | Item::Struct(Struct { span, .. })
            | Item::Enum(Enum { span, .. })
            | Item::Impl(Impl { span, .. })
            | Item::Test(Test { span, .. })
            | Item::Statement(Stmt { span, .. }) => *span,
        }
    }
}

/// `import drivers.bme280`
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// The folders, then the module. Never empty.
    pub path: Vec<Name>,
    /// The whole declaration.
    pub span: Span,
}

impl Import {
    /// The path of the file that it loads, when it stands in the file `importer`.
    pub fn file(&self, importer: &str) -> String {
        let names: Vec<&str> = self.path.iter().map(|name| name.text.as_str()).collect();
        Path::new(importer).with_file_name(names.join("/") + ".puce").to_string_lossy().into_owned()
    }
}

/// Which words declare a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// `fn`
    Plain,
    /// `task`
    Task,
    /// `extern fn`
    Extern {
        /// `extern wait fn`: other tasks may run during the call.
        waits: bool,
    },
}

/// A function, method, task or firmware function.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The `///` lines above it without their slashes, or nothing.
    pub doc: String,
    /// `pub`
    pub public: bool,
    /// Which words declare it.
    pub kind: FunctionKind,
    /// `gpio` in `extern fn gpio.write(...)`; only an `extern fn` has one.
    pub module: Option<Name>,
    /// Its own name.
    pub name: Name,
    /// `self` or `mut self`; only inside `impl`.
    pub receiver: Option<Receiver>,
    /// The other parameters.
    pub parameters: Vec<Parameter>,
    /// The type after `->`.
    pub result: Option<Type>,
    /// Absent exactly for an `extern fn`.
    pub body: Option<Block>,
    /// The whole declaration.
    pub span: Span,
}

impl Function {
    /// The names of its parameters, with `self` first if it has that.
    pub fn parameter_names(&self) -> impl Iterator<Item = &Name> {
        self.receiver.iter().map(|it| &it.name).chain(self.parameters.iter().map(|it| &it.name))
    }
}

/// A method's first parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Receiver {
    /// `mut self`
    pub mutable: bool,
    /// The word `self`.
    pub name: Name,
}

/// `mut a: [int]`
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// `mut`
    pub mutable: bool,
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
}

/// `struct P { x: int, y: int = 1 }`
#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    /// Its doc comment, or nothing.
    pub doc: String,
    /// `pub`
    pub public: bool,
    /// Its name.
    pub name: Name,
    /// Its fields in order.
    pub fields: Vec<Field>,
    /// The whole declaration.
    pub span: Span,
}

/// `y: int = 1`
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its doc comment, or nothing.
    pub doc: String,
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// The value after `=`.
    pub default: Option<Expr>,
}

/// `enum Mode { Off, Heat = 4 }`
#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    /// Its doc comment, or nothing.
    pub doc: String,
    /// `pub`
    pub public: bool,
    /// Its name.
    pub name: Name,
    /// Its variants in order.
    pub variants: Vec<Variant>,
    /// The whole declaration.
    pub span: Span,
}

/// `Heat = 4`
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// Its doc comment, or nothing.
    pub doc: String,
    /// Its name.
    pub name: Name,
    /// The number after `=`.
    pub value: Option<Expr>,
}

/// `impl P { fn f(self) {} }`
#[derive(Clone, Debug, PartialEq)]
pub struct Impl {
    /// The type that gets the functions.
    pub name: Name,
    /// Plain functions, with or without a receiver.
    pub functions: Vec<Function>,
    /// The whole declaration.
    pub span: Span,
}

/// `test "name" { }`
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// The text between the quotes.
    pub name: String,
    /// Where that text is written.
    pub name_span: Span,
    /// What it runs.
    pub body: Block,
    /// The whole declaration.
    pub span: Span,
}

/// A type as written.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// Which form it has.
    pub kind: TypeKind,
    /// Where it is written.
    pub span: Span,
}

/// The forms of a type.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// `int`, `string`, `Pid`, `bme280.Reading`. Never empty.
    Named(Vec<Name>),
    /// `string<N>`
    OwnedText(Box<Expr>),
    /// `[T; N]`
    Array(Box<Type>, Box<Expr>),
    /// `list<T, N>`
    List(Box<Type>, Box<Expr>),
    /// `[T]`
    View(Box<Type>),
    /// `fn(int, mut [u8]) -> int`: the parameters and the result.
    Function(Vec<ParameterType>, Option<Box<Type>>),
    /// A mistake, already reported.
    Error,
}

/// One parameter of a function type.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterType {
    /// `mut`
    pub mutable: bool,
    /// Its type.
    pub ty: Type,
}

/// `{ ... }`. A last statement that is an expression is its value, with or without a `;`.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// Its statements in order.
    pub statements: Vec<Stmt>,
    /// From brace to brace.
    pub span: Span,
}

/// A statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    /// Which form it has.
    pub kind: StmtKind,
    /// Where it is written.
    pub span: Span,
    /// The `-`, `(` or `[` that starts the next statement, if no `;` comes between. A reader may
    /// take it for more of this one.
    pub runs_into: Option<Token>,
}

impl Stmt {
    /// A statement that runs into nothing.
    pub fn new(kind: StmtKind, span: Span) -> Stmt {
        Stmt { kind, span, runs_into: None }
    }
}

/// The forms of a statement.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's example names its fields")]
pub enum StmtKind {
    /// `const`, `let` or `var`
    Variable(Box<Variable>),
    /// `target = value`, or `target op= value`. The target may be any expression.
    Assign { target: Expr, op: Option<BinaryOp>, value: Expr },
    /// An expression on its own.
    Expr(Expr),
    /// `while condition { body }`
    While { condition: Expr, body: Block },
    /// `loop { body }`
    Loop(Block),
    /// `for variable in source { body }`
    For { variable: Name, source: Box<ForSource>, body: Block },
    /// `break`
    Break,
    /// `continue`
    Continue,
    /// `return` or `return value`
    Return(Option<Expr>),
    /// `every period { body }`
    Every { period: Expr, body: Block },
    /// `wait until condition`
    WaitUntil(Expr),
    /// `yield`
    Yield,
    /// `spawn task(arguments)` or `spawn[stacks] task(arguments)`
    Spawn { stacks: Option<Box<Expr>>, task: Expr, arguments: Vec<Expr> },
    /// A mistake, already reported. It may have done anything, returning included.
    Error,
}

/// Which word declares a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// `const`
    Const,
    /// `let`
    Let,
    /// `var`
    Var,
}

/// `var name: ty = value`. It has a type, a value or both, and a `const` has a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its doc comment, or nothing.
    pub doc: String,
    /// `pub`; only at the outermost level.
    pub public: bool,
    /// Which word declares it.
    pub kind: VariableKind,
    /// Its name.
    pub name: Name,
    /// The type after `:`.
    pub ty: Option<Type>,
    /// The value after `=`.
    pub value: Option<Expr>,
}

/// What a `for` goes through.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's example names its fields")]
pub enum ForSource {
    /// `start..end step step`, or `..=` when inclusive.
    Range { start: Expr, end: Expr, inclusive: bool, step: Option<Expr> },
    /// An array, list, view or text.
    Items(Expr),
}

/// An expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// Which form it has.
    pub kind: ExprKind,
    /// Where it is written.
    pub span: Span,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's example names its fields")]
pub enum ExprKind {
    /// `12`, `0xFF` or `'A'`. A minus sign is a [`ExprKind::Unary`] around it.
    Int(u64),
    /// `1.5`; always finite.
    Float(f32),
    /// `500ms`, in microseconds; never negative.
    Duration(i64),
    /// `true` or `false`
    Bool(bool),
    /// `"text"` with its escapes resolved. After `\xFF` it need not be UTF-8.
    Text(Vec<u8>),
    /// `"t = {t:.2}"`, with at least one value.
    Interpolated(Vec<TextPart>),
    /// A variable, function, type or module.
    Name(Name),
    /// `(inner)`
    Paren(Box<Expr>),
    /// `op operand`
    Unary { op: UnaryOp, operand: Box<Expr> },
    /// `left op right`
    Binary { op: BinaryOp, op_span: Span, left: Box<Expr>, right: Box<Expr> },
    /// `value as ty`
    Cast { value: Box<Expr>, ty: Box<Type> },
    /// `callee(arguments)`. The callee of a method or a module's function is a `Member`.
    Call { callee: Box<Expr>, arguments: Vec<Expr> },
    /// `target.name`: a field, a method, an enum's variant or a module's item.
    Member { target: Box<Expr>, name: Name },
    /// `target[index]`
    Index { target: Box<Expr>, index: Box<Expr> },
    /// `target[start..end]`, or `..=` when inclusive.
    Slice { target: Box<Expr>, start: Option<Box<Expr>>, end: Option<Box<Expr>>, inclusive: bool },
    /// `[1, 2, 3]`
    Array(Vec<Expr>),
    /// `[value; count]`
    Repeat { value: Box<Expr>, count: Box<Expr> },
    /// `path { fields }`, as in `P { x: 2 }` or `bme280.Reading { t }`.
    Struct { path: Vec<Name>, fields: Vec<FieldValue> },
    /// `{ ... }`
    Block(Block),
    /// `if a { } else if b { } else { otherwise }`. The branches are flat, however many.
    If { branches: Vec<Branch>, otherwise: Option<Block> },
    /// `match value { arms }`
    Match { value: Box<Expr>, arms: Vec<Arm> },
    /// `try { } catch error { }`
    Try(Box<Try>),
    /// A mistake, already reported.
    Error,
}

/// `x: 2` in a struct literal. `x` alone is `x: x`.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldValue {
    /// The field.
    pub name: Name,
    /// Its value.
    pub value: Expr,
}

/// One `if condition { body }` of a chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// When it is taken.
    pub condition: Expr,
    /// What it runs.
    pub body: Block,
}

/// `try { body } catch error { handler }`
#[derive(Clone, Debug, PartialEq)]
pub struct Try {
    /// The code whose faults are caught.
    pub body: Block,
    /// The fault's name; `catch { }` has none.
    pub error: Option<Name>,
    /// What runs after a fault.
    pub handler: Block,
}

/// `',' | ';' => body`
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    /// The alternatives. Never empty.
    pub patterns: Vec<Pattern>,
    /// A lone statement, as in `_ => return 0`, is wrapped in a block.
    pub body: Expr,
}

/// One alternative of an arm.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// Which form it has.
    pub kind: PatternKind,
    /// Where it is written.
    pub span: Span,
}

/// The forms of a pattern. Its expressions should be constant.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's example names its fields")]
pub enum PatternKind {
    /// `_`
    Wildcard,
    /// `-1`, `"on"`, `Mode.Off`, `LIMIT`
    Value(Expr),
    /// `start..end`, or `..=` when inclusive. One bound may be left out.
    Range { start: Option<Expr>, end: Option<Expr>, inclusive: bool },
}

/// A piece of an interpolated literal.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's example names its fields")]
pub enum TextPart {
    /// Bytes to write as they are.
    Text(Vec<u8>),
    /// `{value}` or `{value:format}`; the span covers the braces.
    Value { value: Expr, format: Spec, span: Span },
}
