//! Makes a well-typed script from a seed.
//!
//! Each script uses a random few of the types and features, so that those few meet each other often.

mod expression;
mod literal;
mod loops;
mod place;
mod statement;

use std::sync::Arc;

use puce_compiler::typed::{Enum, Int, Parameter, Signature, Struct, Type};

use crate::script::{Script, part};

/// What a script may count on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Virtual time, the test firmware's functions, and calls of its entry points.
    Desktop,
    /// Nothing but `print`, so that any board gives the same output.
    Anywhere,
}

/// Roughly the most statements that one statement may run, with its loops and calls.
const MAX_COST: u32 = 600;

struct Generator {
    random: fastrand::Rng,
    taste: Taste,
    /// The types that the script uses. There is a global of each.
    types: Vec<Type>,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    /// The globals `g` for which there is a function `disturb_g`.
    disturbed: Vec<String>,
    context: Context,
    names: u32,
    /// Roughly how many statements the current function runs.
    cost: u32,
    /// How many more statements the current function may have.
    room: u32,
}

/// What one script is fond of.
#[derive(Clone, Copy)]
struct Taste {
    /// The chance in a hundred of a choice that is likely to fault.
    daring: u32,
    depth: u32,
    catches: bool,
    waits: bool,
    firmware: bool,
    library: bool,
    interpolates: bool,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    mutable: bool,
    /// What it stays below, if it counts up from zero.
    limit: Option<u32>,
    /// The sequence whose indices it runs through.
    indexes: Option<String>,
}

#[derive(Clone)]
struct Function {
    name: String,
    kind: Kind,
    signature: Arc<Signature>,
    cost: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    /// A `fn(int) -> int` that calls no function value, so that it can safely be one.
    Leaf,
    Method,
    /// Its first parameter is how much deeper it may go.
    Recursive,
    /// The recursive function that is being written.
    Recursing,
    Task,
    Entry,
}

/// What the surrounding code allows.
#[derive(Clone)]
struct Context {
    /// What `return` gives, inside a function.
    result: Option<Type>,
    /// The keywords that may leave a round of the innermost loop.
    exits: &'static [&'static str],
    /// How often this code runs for one run of its function.
    rounds: u32,
    /// Whether this is inside an interpolation, where braces and quotes are awkward.
    in_text: bool,
}

/// The script for this seed.
pub fn generate(seed: u64, setting: Setting) -> Script {
    let mut random = fastrand::Rng::with_seed(seed);
    let on_desktop = setting == Setting::Desktop;
    let taste = Taste {
        daring: [0, 1, 3, 3, 8, 20][random.usize(..6)],
        depth: [1, 2, 2, 2, 3, 4][random.usize(..6)],
        catches: random.u32(..4) != 0,
        waits: on_desktop && random.u32(..7) == 0,
        firmware: on_desktop && random.u32(..5) == 0,
        library: random.u32(..12) == 0,
        interpolates: random.u32(..4) == 0,
    };
    let mut generator = Generator {
        random,
        taste,
        types: vec![Type::INT, Type::Bool],
        variables: Vec::new(),
        functions: Vec::new(),
        disturbed: Vec::new(),
        context: Context { result: None, exits: &[], rounds: 1, in_text: false },
        names: 0,
        cost: 0,
        room: 0,
    };
    Script(generator.script(on_desktop))
}

impl Generator {
    fn below(&mut self, limit: u32) -> u32 {
        self.random.u32(..limit)
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    fn dares(&mut self) -> bool {
        self.chance(self.taste.daring)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn pick_type(&mut self, wanted: impl Fn(&Type) -> bool) -> Option<Type> {
        let types: Vec<_> = self.types.iter().filter(|ty| wanted(ty)).collect();
        self.random.choice(types).cloned()
    }

    /// One of the script's types, and `int` more often than the others.
    fn any_type(&mut self, wanted: impl Fn(&Type) -> bool) -> Type {
        self.pick_type(wanted).filter(|_| self.chance(75)).unwrap_or(Type::INT)
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, name: &str, ty: &Type, mutable: bool) -> &mut Variable {
        let (name, ty) = (name.to_owned(), ty.clone());
        self.variables.retain(|variable| variable.name != name);
        self.variables.push_mut(Variable { name, ty, mutable, limit: None, indexes: None })
    }

    /// Writes code whose variables and context end with it.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.variables.clone(), self.context.clone());
        let code = write(self);
        (self.variables, self.context) = outer;
        code
    }

    fn script(&mut self, on_desktop: bool) -> String {
        let mut text = self.choose_types();
        for ty in self.types.clone() {
            for nth in 0..=self.below(if ty == Type::INT { 3 } else { 2 }) {
                let is_constant = nth > 0 && is_table(&ty) && self.chance(40);
                text += &self.global(&ty, is_constant);
            }
        }
        if self.chance(15) {
            text += &[self.function(Kind::Leaf), self.function(Kind::Leaf)].concat();
            let ty = Type::Function(self.functions[0].signature.clone());
            for ty in [ty.clone(), Type::Array(ty.into(), 2)] {
                text += &self.global(&ty, false);
                self.types.push(ty);
            }
        }
        for _ in 0..self.below(4) {
            let kind = match self.below(10) {
                0..3 if self.taste.waits => Kind::Task,
                3 | 4 if self.pick_type(|ty| matches!(ty, Type::Struct(_))).is_some() => {
                    Kind::Method
                }
                5 => Kind::Recursive,
                6 if on_desktop => Kind::Entry,
                _ => Kind::Plain,
            };
            text += &self.function(kind);
        }
        for _ in 0..=self.below(3) {
            self.room = 2 + self.below(7);
            text += &match self.chance(if self.taste.catches { 5 } else { 50 }) {
                true => self.call_statement() + &self.statements(),
                false => {
                    let code = self.call_statement() + &self.block();
                    self.guarded(&code)
                }
            };
        }
        if self.taste.waits {
            text += &part("", "sleep(1min)\n");
        }
        let globals = self.variables.iter().filter(|global| global.name.starts_with('g'));
        for global in globals.filter(|global| is_printable(&global.ty)) {
            if self.random.u32(..5) != 0 {
                text += &part("", &format!("print({})\n", global.name));
            }
        }
        text
    }

    /// Chooses the script's types, and gives the declarations that they need.
    fn choose_types(&mut self) -> String {
        let integers = [Int::U8, Int::I8, Int::U16, Int::I16, Int::U32, Int::I64].map(Type::Int);
        let others = [(Type::Float, 30), (Type::Duration, 8), (Type::Text, 10)];
        for (ty, percent) in integers.into_iter().map(|ty| (ty, 22)).chain(others) {
            if self.chance(percent) {
                self.types.push(ty);
            }
        }
        let mut text = String::new();
        if self.chance(15) {
            text += &part("", &self.enumeration());
        }
        if self.chance(15) {
            let capacity = self.pick(&[6, 16, 40, 70]);
            self.types.push(Type::Buffer(capacity));
        }
        if self.taste.firmware || self.taste.library {
            self.types.push(Type::Array(Type::U8.into(), 8));
        }
        for _ in 0..self.below(5) {
            let item = self.any_type(|ty| ty.size() <= 48);
            let longest = if item.is_aggregate() { 5 } else { 9 };
            let length = self.pick(&[1, 2, 3, 4, 4, 5, 8, 16, 33][..longest]);
            let ty = match self.below(10) {
                0..5 => Type::Array(item.into(), length),
                5..7 => Type::List(item.into(), length + 2),
                _ => self.structure(&mut text),
            };
            self.types.push(ty);
        }
        text
    }

    fn enumeration(&mut self) -> String {
        let (name, mut value) = (self.name("E"), self.pick(&[-1, -1, -3, 2, 250]));
        let mut variants = Vec::new();
        for letter in 'A'..=self.pick(&['B', 'C', 'F']) {
            value += self.pick(&[1, 1, 1, 2, 1000]);
            variants.push((letter.to_string(), value));
        }
        let list: Vec<_> = variants.iter().map(|(name, n)| format!("{name} = {n}")).collect();
        let text = format!("enum {name} {{ {} }}\n", list.join(", "));
        self.types.push(Type::Enum(Enum { name, variants, id: self.names as usize }.into()));
        text
    }

    /// A struct whose field `b`, if it has one, has a default.
    fn structure(&mut self, declarations: &mut String) -> Type {
        let (name, mut fields, mut list) = (self.name("S"), Vec::new(), Vec::new());
        for letter in 'a'..=self.pick(&['a', 'b', 'b', 'c', 'd']) {
            let ty = self.any_type(|ty| ty.size() <= 48);
            list.push(match letter {
                'b' => format!("b: {ty} = {}", self.literal(&ty)),
                _ => format!("{letter}: {ty}"),
            });
            fields.push((letter.to_string(), ty));
        }
        *declarations += &part("", &format!("struct {name} {{ {} }}\n", list.join(", ")));
        Type::Struct(Struct::new(self.names as usize, name, fields).into())
    }

    fn global(&mut self, ty: &Type, is_constant: bool) -> String {
        let (keyword, stem) = if is_constant { ("const", "C") } else { ("var", "g") };
        let name = self.name(stem);
        let value = match !is_constant && is_printable(ty) && self.chance(10) {
            true => String::new(),
            false => format!(" = {}", self.literal(ty)),
        };
        self.declare(&name, ty, !is_constant);
        let mut text = part("", &format!("{keyword} {name}: {ty}{value}\n"));
        if is_integer(ty) && !is_narrow(ty) && self.chance(60) {
            let body = format!("{name} ^= 5\n{name} & 3");
            text += &part("", &format!("fn disturb_{name}() -> {ty} {{\n{body}\n}}\n"));
            self.disturbed.push(name);
        }
        text
    }

    fn signature(&mut self, kind: Kind) -> Signature {
        let int = Parameter { ty: Type::INT, mutable: false };
        let mut parameters = match kind {
            Kind::Leaf | Kind::Entry => {
                return Signature { parameters: vec![int], result: Type::INT };
            }
            Kind::Recursive => vec![int],
            Kind::Method => {
                let ty = self.pick_type(|ty| matches!(ty, Type::Struct(_)));
                Vec::from_iter(ty.map(|ty| Parameter { ty, mutable: self.chance(60) }))
            }
            _ => Vec::new(),
        };
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 3, 5]) {
            let mut ty = self.any_type(|_| true);
            if kind != Kind::Task && self.chance(60) {
                ty = match ty {
                    Type::Array(item, _) | Type::List(item, _) => Type::View(item),
                    ty => ty,
                };
            }
            let by_reference = ty.is_aggregate() || matches!(ty, Type::View(_));
            let mutable = by_reference && kind != Kind::Task && self.chance(60);
            parameters.push(Parameter { ty, mutable });
        }
        let gives_nothing = kind == Kind::Task || self.chance(25);
        let result = if gives_nothing { Type::Unit } else { self.any_type(|_| true) };
        Signature { parameters, result }
    }

    fn function(&mut self, kind: Kind) -> String {
        let (name, signature) = (self.name("f"), Arc::new(self.signature(kind)));
        let mut function = Function { name: name.clone(), kind, signature, cost: 1 };
        (self.cost, self.room) = (1, self.pick(&[0, 1, 2, 4, 8]));
        let (parameters, body) = self.scoped(|this| {
            let parameters = this.parameters(&function);
            (parameters, this.body(&function))
        });
        function.cost = self.cost * if kind == Kind::Recursive { 20 } else { 1 };
        let result = match &function.signature.result {
            Type::Unit => String::new(),
            ty => format!(" -> {ty}"),
        };
        let text = format!("{name}({parameters}){result} {{\n{body}}}\n");
        let text = match kind {
            Kind::Method => {
                format!("impl {} {{\nfn {text}}}\n", function.signature.parameters[0].ty)
            }
            Kind::Task => format!("task {text}"),
            Kind::Entry => format!("pub fn {text}"),
            _ => format!("fn {text}"),
        };
        self.functions.retain(|function| function.kind != Kind::Recursing);
        self.functions.push(function);
        part("", &text)
    }

    fn parameters(&mut self, function: &Function) -> String {
        let mut list = Vec::new();
        for (nth, Parameter { ty, mutable }) in function.signature.parameters.iter().enumerate() {
            let name = match (nth, function.kind) {
                (0, Kind::Method) => "self".to_owned(),
                (0, Kind::Recursive) => "depth".to_owned(),
                _ => self.name("p"),
            };
            self.declare(&name, ty, *mutable);
            let typed = if name == "self" { name } else { format!("{name}: {ty}") };
            list.push(if *mutable { format!("mut {typed}") } else { typed });
        }
        list.join(", ")
    }

    fn body(&mut self, function: &Function) -> String {
        let result = &function.signature.result;
        self.context.result = Some(result.clone());
        let mut text = String::new();
        if function.kind == Kind::Recursive {
            text = format!("if depth <= 0 {{ {} }}\n", self.return_statement(result));
            self.functions.push(Function { kind: Kind::Recursing, cost: 100, ..function.clone() });
        }
        text += &self.statements();
        match result {
            Type::Unit if function.kind == Kind::Task => self.guarded(&text),
            Type::Unit => text,
            _ => text + &last_line(&self.value(result, self.taste.depth)),
        }
    }
}

/// A block's value. The `;` keeps a bracket or a sign from seeming to go on with the line before.
fn last_line(value: &str) -> String {
    format!(";{value}\n")
}

fn is_table(ty: &Type) -> bool {
    matches!(ty, Type::Array(item, _) if is_printable(item))
}

/// Whether it can be printed, compared, and left without an initial value.
fn is_printable(ty: &Type) -> bool {
    !matches!(ty.item().unwrap_or(ty), Type::Function(_))
}

fn is_narrow(ty: &Type) -> bool {
    matches!(ty, Type::Int(int) if int.bits() < 32)
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Int(_))
}

/// Whether arithmetic happens in this type.
fn is_arithmetic(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::Float | Type::Duration) && !is_narrow(ty)
}
