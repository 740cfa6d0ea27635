//! Foreign ways to declare things.

use super::super::Parser;
use super::super::item::Preamble;
use crate::diagnostic::Diagnostic;
use crate::syntax::token::{KEYWORDS, Kind, Role, SOFT_KEYWORDS};
use crate::syntax::tree::*;

const STAR: Kind = Kind::Operator(BinaryOp::Mul);
const AMPERSAND: Kind = Kind::Operator(BinaryOp::BitAnd);

const STATIC: &str =
    "a variable that keeps its value between calls is declared outside the function";

/// The Puce type for a word that starts a type in C.
pub fn c_type(word: &str) -> Option<&'static str> {
    Some(match word {
        "int" | "int32_t" | "i32" | "long" | "signed" | "size_t" => "int",
        "unsigned" | "uint32_t" | "u32" => "u32",
        "int64_t" | "uint64_t" | "i64" => "i64",
        "char" | "byte" | "uint8_t" | "u8" => "u8",
        "int8_t" | "i8" => "i8",
        "uint16_t" | "u16" => "u16",
        "short" | "int16_t" | "i16" => "i16",
        "float" | "double" => "float",
        "bool" | "boolean" => "bool",
        "string" | "String" => "string",
        "duration" => "duration",
        "void" => "void",
        _ => return None,
    })
}

impl Parser<'_> {
    /// Turns a foreign or misspelt keyword at the start of a statement into the one meant.
    pub fn respell_keyword(&mut self) {
        if self.at(Kind::Mut) && self.second() == Some(Kind::Name) {
            let error = Diagnostic::error("a variable is declared with `var`", self.peek().span);
            self.report(error.hint("write `var` in place of `mut`"));
            self.tokens[self.next].kind = Kind::Var;
        }
        self.refuse_qualifier();
        let (word, second) = (self.word(), self.text_of(self.nth(1)));
        let has_operand =
            self.second().is_some_and(Kind::is_atom) && !matches!(second, "and" | "or");
        if word.is_empty()
            || !has_operand
            || SOFT_KEYWORDS.contains(&word)
            || c_type(word).is_some()
        {
            return;
        }
        const FUNCTION: &str = "a function is `fn name(x: int) -> int { ... }`";
        match word {
            "local" if second == "function" => {
                self.bump();
                self.respell(Kind::Fn, FUNCTION);
            }
            "def" | "function" | "func" | "fun" => self.respell(Kind::Fn, FUNCTION),
            "local" | "auto" | "val" | "static" if self.c_declaration_ahead().is_none() => {
                self.respell(Kind::Var, "write `var`, or `let` for a value that does not change");
            }
            "use" | "require" | "include" | "from" => {
                self.respell(
                    Kind::Import,
                    "`import name` loads `name.puce`; built-in modules need no import",
                );
            }
            "class" => self.respell(
                Kind::Struct,
                "fields go in `struct Name { }`, and methods in `impl Name { }`",
            ),
            _ => {
                let is_near = |keyword: &str| {
                    word.len() <= keyword.len() + 1
                        && (keyword.eq_ignore_ascii_case(word)
                            || keyword.len() > 2 && strsim::osa_distance(word, keyword) == 1)
                };
                let starts =
                    |kind: Kind| kind.starts_statement() || matches!(kind, Kind::If | Kind::Match);
                if let Some(&(keyword, meant)) = KEYWORDS
                    .iter()
                    .find(|(keyword, kind)| starts(*kind) && *kind != Kind::Pub && is_near(keyword))
                {
                    self.respell(meant, &format!("write `{keyword}`"));
                }
            }
        }
    }

    /// `static var x`, `inline fn f`
    fn refuse_qualifier(&mut self) {
        let hint = match (self.word(), self.second()) {
            ("static", Some(Kind::Var | Kind::Let)) => STATIC,
            ("static" | "volatile" | "inline", Some(Kind::Var | Kind::Let | Kind::Fn)) => {
                "remove it"
            }
            _ => return,
        };
        let title = format!("there is no `{}`", self.word());
        let span = self.bump().span;
        self.report(Diagnostic::error(title, span).hint(hint));
    }

    /// Reports a method inside the braces of the struct `owner`, and gives it an `impl`.
    pub fn method_among_fields(&mut self, owner: &Name) -> bool {
        let is_method = self.at(Kind::Fn) && self.second() == Some(Kind::Name);
        if is_method {
            let error = Diagnostic::error("a struct holds only fields", self.peek().span);
            self.report(error.hint(format!("its methods go in `impl {} {{ }}`", owner.text)));
            let preamble = self.preamble();
            let function = self.function(preamble, true);
            let (name, span) = (owner.clone(), function.span);
            self.items.push(Item::Impl(Impl { name, functions: vec![function], span }));
        }
        is_method
    }

    /// Reports `name(x: int) {`, if it is next.
    pub fn lacks_fn(&mut self) -> bool {
        let colon = self.nth(3 + usize::from(self.nth(2).kind == Kind::Mut));
        let is_function = self.at(Kind::Name)
            && self.second() == Some(Kind::OpenParen)
            && colon.kind == Kind::Colon
            && self.brace_on_line().is_some();
        if is_function {
            let error = Diagnostic::error("a function is declared with `fn`", self.peek().span);
            self.fail(error.hint(format!("write `fn {}(...)`", self.word())));
        }
        is_function
    }

    /// Reports `name: type`, if it is next.
    pub fn lacks_var(&mut self) -> bool {
        let ty = self.nth(2);
        let is_variable = self.at(Kind::Name)
            && self.second() == Some(Kind::Colon)
            && !ty.starts_line
            && matches!(ty.kind, Kind::Name | Kind::OpenBracket);
        if is_variable {
            let error =
                Diagnostic::error("a variable is declared with `var` or `let`", self.peek().span);
            self.fail(error.hint(format!("write `var {}: ...`", self.word())));
        }
        is_variable
    }

    /// How many tokens of a C type come before a name here, as in `unsigned char *p`.
    fn c_type_length(&self) -> Option<usize> {
        const LONGEST: usize = 6;
        let is_part = |distance: &usize| {
            let token = self.nth(*distance);
            let is_word = matches!(token.kind, Kind::Name | Kind::Const);
            (*distance == 0 || !token.starts_line)
                && (is_word || token.kind == STAR && *distance > 0)
        };
        let length =
            (0..LONGEST).take_while(is_part).count().checked_sub(1).filter(|it| *it > 0)?;
        (self.nth(length).kind == Kind::Name).then_some(length)
    }

    /// The length of the type, if a statement such as `int x = 1` or `void f() {` is next.
    pub fn c_declaration_ahead(&self) -> Option<usize> {
        if !self.at(Kind::Name) || SOFT_KEYWORDS.contains(&self.word()) {
            return None;
        }
        let length = self.c_type_length()?;
        let last_word = (0..length).map(|at| self.nth(at)).rfind(|it| it.kind != STAR)?;
        let after = self.nth(length + 1).kind;
        let is_known = c_type(self.text_of(last_word)).is_some();
        let is_declaration = match self.nth(length - 1).kind {
            // `byte * scale` is a product.
            STAR => is_known && after == Kind::Equals,
            _ if (1..length).any(|at| matches!(self.text_of(self.nth(at)), "*" | "and" | "or")) => {
                false
            }
            _ => {
                is_known
                    || self.word().starts_with(char::is_uppercase)
                        && matches!(after, Kind::Equals | Kind::Semicolon)
            }
        };
        is_declaration.then_some(length)
    }

    /// Takes a C type of `length` tokens, the name after it, and an array's size.
    fn c_declarator(&mut self, length: usize) -> (Name, Type, String) {
        let start = self.peek().span;
        let tokens: Vec<_> = (0..length).map(|_| self.bump()).collect();
        let words: Vec<_> = tokens.into_iter().map(|token| self.text_of(token)).collect();
        let base = match words[..] {
            [.., "char", "*"] => "string",
            [.., "unsigned", "short"] => "u16",
            [.., "unsigned", "int" | "long"] => "u32",
            [.., "long", "long"] => "i64",
            _ => words
                .iter()
                .rfind(|word| **word != "*")
                .map_or("int", |word| c_type(word).unwrap_or(word)),
        };
        let span = self.since(start);
        let mut ty = Type { kind: TypeKind::Named(vec![Name { text: base.into(), span }]), span };
        let mut spelling = base.to_owned();
        let name = self.take_name();
        if self.continues_with(Kind::OpenBracket) {
            let was_lost = std::mem::replace(&mut self.lost, true);
            let size =
                self.bracketed(Role::Suffix, Kind::CloseBracket, |parser, _| parser.expression());
            self.lost = was_lost;
            (spelling, ty.kind) =
                (format!("[{base}; {}]", self.quote(size.span, "N")), TypeKind::Error);
        } else if words.ends_with(&["*"]) && base != "string" {
            (spelling, ty.kind) = (format!("[{base}]"), TypeKind::Error);
        }
        (name, ty, spelling)
    }

    /// `int x = 1` or `void f(int a) { }`
    pub fn c_declaration(&mut self, preamble: Preamble, length: usize) -> Item {
        let first = preamble.first;
        let (name, ty, spelling) = self.c_declarator(length);
        let text = &name.text;
        if self.continues_with(Kind::OpenParen) {
            let result = if spelling == "void" { String::new() } else { format!(" -> {spelling}") };
            let error = Diagnostic::error("a function is declared with `fn`", ty.span);
            self.fail(error.hint(format!("write `fn {text}(name: type){result} {{ ... }}`")));
            let function = self.function_after_name(preamble, FunctionKind::Plain, name, false);
            return Item::Function(Function {
                result: (spelling != "void").then_some(ty),
                ..function
            });
        }
        let was_lost = std::mem::replace(&mut self.lost, true);
        let has_value = self.eat_on_line(Kind::Equals);
        let value = (has_value && !self.at(Kind::OpenBrace)).then(|| self.expression());
        let shown = value.as_ref().map_or("[...]", |value| self.quote(value.span, "..."));
        let shown = if has_value { format!(" = {shown}") } else { String::new() };
        let error = Diagnostic::error("a variable is declared with `var` or `let`", ty.span);
        self.lost = was_lost;
        let has = |word| self.text[ty.span.range()].split_whitespace().any(|it| it == word);
        self.fail(error.hint(match (has("const"), has("static") && self.nesting > 0) {
            (true, _) => format!("write `const {text}: {spelling}{shown}`"),
            (_, true) => format!("write `var {text}: {spelling}{shown}`; {STATIC}"),
            _ => format!("write `var {text}: {spelling}{shown}`"),
        }));
        let Preamble { doc, public, .. } = preamble;
        let variable = Variable { doc, public, kind: VariableKind::Var, name, ty: Some(ty), value };
        Item::Statement(Stmt {
            runs_into: None,
            kind: StmtKind::Variable(Box::new(variable)),
            span: self.since(first.span),
        })
    }

    /// `int x` where `x: int` belongs.
    pub fn c_typed_name(&mut self) -> Option<(Name, Type)> {
        let length =
            self.c_type_length().filter(|_| !self.line_ends() || self.peek().starts_entry)?;
        if c_type(self.word()).is_none()
            && !self.word().starts_with(char::is_uppercase)
            && !self.at(Kind::Const)
        {
            return None;
        }
        let (name, ty, spelling) = self.c_declarator(length);
        let error = Diagnostic::error("the type goes after the name", ty.span);
        self.fail(error.hint(format!("write `{}: {spelling}`", name.text)));
        Some((name, ty))
    }

    /// `fn f(): int` or `fn f() int {`; says whether a type is next.
    pub fn result_without_arrow(&mut self) -> bool {
        let has_colon = self.continues_with(Kind::Colon)
            && matches!(self.second(), Some(Kind::Name | Kind::OpenBracket))
            && self.brace_on_line().is_some();
        let is_bare = self.continues_with(Kind::Name) && self.second() == Some(Kind::OpenBrace);
        if has_colon || is_bare {
            let error = Diagnostic::error("a result's type follows `->`", self.peek().span);
            self.report(error.hint("write `fn name() -> int { ... }`"));
            self.eat(Kind::Colon);
        }
        has_colon || is_bare
    }

    /// `fn f<T>`
    pub fn refuse_generics(&mut self) {
        if self.continues_with(Kind::Operator(BinaryOp::Lt)) {
            let error = Diagnostic::error("there are no generics", self.peek().span);
            self.fail(
                error.hint("name a type; a `[T]` parameter takes an array or list of any length"),
            );
            while !self.line_ends() && !self.peek().kind.opens() {
                self.bump();
            }
        }
    }

    /// `&x` or `&mut x`, in an expression or a type.
    pub fn refuse_reference(&mut self, hint: &str) {
        if self.at(AMPERSAND) {
            let span = self.bump().span;
            self.report(Diagnostic::error("there is no `&` for references", span).hint(hint));
            if self.text_of(self.nth(1)) != "self" {
                self.eat(Kind::Mut);
            }
        }
    }

    /// `name: &mut T` or `name: mut T`; says whether it was there.
    pub fn misplaced_mut(&mut self, name: &Name) -> bool {
        let start = self.peek().span;
        if self.nth(self.at(AMPERSAND).into()).kind != Kind::Mut {
            return false;
        }
        self.eat(AMPERSAND);
        self.bump();
        let error = Diagnostic::error("`mut` goes before a parameter's name", self.since(start));
        self.report(
            error.hint(format!("write `mut {}:` and then the type, with no `&`", name.text)),
        );
        true
    }

    /// `pub x: int` or `var x: int` in a struct.
    pub fn refuse_field_prefix(&mut self) {
        if matches!(self.peek().kind, Kind::Pub | Kind::Var | Kind::Let | Kind::Mut) {
            let token = self.bump();
            let error = Diagnostic::error(
                format!("a field takes no `{}`", self.text_of(token)),
                token.span,
            );
            self.report(
                error.hint("write `name: type`; a field is as public and as mutable as its struct"),
            );
        }
    }
}
