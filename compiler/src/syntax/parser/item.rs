//! Declarations at a file's outermost level.

use super::{Context, Parser};
use crate::diagnostic::Diagnostic;
use crate::syntax::token::{Kind, Role, Token};
use crate::syntax::tree::*;

/// What comes before a declaration's keyword.
pub(super) struct Preamble {
    pub first: Token,
    pub doc: String,
    pub public: bool,
}

impl Parser<'_> {
    /// file = { item }
    pub(super) fn file(&mut self) {
        loop {
            while self.eat(Kind::Semicolon) {}
            if self.at(Kind::End) {
                return;
            }
            let first = self.start_entry();
            if self.eat(Kind::CloseBrace) {
                self.unclosed_braces += 1;
                self.closes_nothing(self.items.last().map_or(first.span, Item::span));
                continue;
            }
            let item = self.item();
            self.items.push(item);
        }
    }

    /// A statement of a block. A declaration that belongs at the outermost level is moved there.
    pub(super) fn inner_statement(&mut self) -> Option<Stmt> {
        let first = self.peek();
        let complaints = self.out.diagnostics.len();
        let (what, statement) = match self.item() {
            Item::Statement(statement) if first.kind != Kind::Pub => return Some(statement),
            Item::Statement(statement) => ("`pub`", Some(statement)),
            item => {
                self.items.push(item);
                ("this declaration", None)
            }
        };
        if self.out.diagnostics.get(complaints).is_none_or(|it| it.span != first.span) {
            let title = format!("{what} belongs at the outermost level of the file");
            self.report(Diagnostic::error(title, first.span).hint("move it out of this block"));
        }
        statement
    }

    /// item = [ "pub" ] ( function | struct | enum | variable ) | import | impl | test | statement
    fn item(&mut self) -> Item {
        let before = self.next;
        let preamble = self.preamble();
        let first = preamble.first;
        self.respell_keyword();
        let may_be_public = self.at_function()
            || matches!(
                self.peek().kind,
                Kind::Struct | Kind::Enum | Kind::Const | Kind::Let | Kind::Var
            );
        if preamble.public && !may_be_public {
            self.fail(
                self.expected(
                    "`fn`, `task`, `struct`, `enum`, `const`, `let` or `var` after `pub`",
                ),
            );
        }
        let mut item = match self.peek().kind {
            _ if self.at_function() => Item::Function(self.function(preamble, false)),
            Kind::Struct => Item::Struct(self.struct_declaration(preamble)),
            Kind::Enum => Item::Enum(self.enum_declaration(preamble)),
            Kind::Impl => Item::Impl(self.impl_block()),
            Kind::Import => Item::Import(self.import()),
            _ if self.word() == "test" && self.second() == Some(Kind::Text) => {
                Item::Test(self.test())
            }
            _ if self.lacks_fn() => {
                let name = self.take_name();
                Item::Function(self.function_after_name(preamble, FunctionKind::Plain, name, false))
            }
            _ => match self.c_declaration_ahead() {
                Some(words) => self.c_declaration(preamble, words),
                None => Item::Statement(self.statement(preamble)),
            },
        };
        if self.next == before {
            self.bump();
        }
        self.end_statement(first, &mut item);
        item
    }

    pub(super) fn preamble(&mut self) -> Preamble {
        Preamble { first: self.peek(), doc: self.doc(), public: self.eat(Kind::Pub) }
    }

    fn at_function(&self) -> bool {
        matches!(self.peek().kind, Kind::Fn | Kind::Extern)
            || self.word() == "task" && self.second() == Some(Kind::Name)
    }

    /// function = ( "fn" | "task" ) name signature block
    ///          | "extern" [ "wait" ] "fn" [ name "." ] name signature
    pub(super) fn function(&mut self, preamble: Preamble, is_method: bool) -> Function {
        let kind = match self.bump().kind {
            Kind::Fn => FunctionKind::Plain,
            Kind::Extern => {
                let waits = self.word() == "wait" && self.eat(Kind::Name);
                self.expect(Kind::Fn);
                FunctionKind::Extern { waits }
            }
            _ => FunctionKind::Task,
        };
        let (mut module, mut name) = (None, self.name("a function's name"));
        if matches!(kind, FunctionKind::Extern { .. }) && self.eat_on_line(Kind::Dot) {
            module = Some(std::mem::replace(&mut name, self.name("a function's name")));
        }
        Function { module, ..self.function_after_name(preamble, kind, name, is_method) }
    }

    /// signature = "(" list(parameter) ")" [ "->" type ]
    pub(super) fn function_after_name(
        &mut self,
        Preamble { first, doc, public }: Preamble,
        kind: FunctionKind,
        name: Name,
        is_method: bool,
    ) -> Function {
        self.refuse_generics();
        let (receiver, parameters) = self.parameters(is_method);
        let result =
            (self.eat(Kind::Arrow) || self.result_without_arrow()).then(|| self.declared_type());
        let body = match kind {
            FunctionKind::Extern { .. } => {
                if self.continues_with(Kind::OpenBrace) {
                    let error = Diagnostic::error("an `extern fn` has no body", self.peek().span);
                    self.fail(
                        error.hint("the firmware provides it; remove `extern` to write it here"),
                    );
                }
                None
            }
            _ => Some(self.block(first)),
        };
        let span = self.since(first.span);
        Function { doc, public, kind, module: None, name, receiver, parameters, result, body, span }
    }

    fn parameters(&mut self, is_method: bool) -> (Option<Receiver>, Vec<Parameter>) {
        let (mut receiver, mut parameters) = (None, Vec::new());
        let mut list = |parser: &mut Self, open| {
            parser.list(open, |parser| {
                let may_be_self = is_method && receiver.is_none() && parameters.is_empty();
                match parser.receiver(may_be_self) {
                    Some(found) if may_be_self => receiver = Some(found),
                    Some(Receiver { mutable, name }) => {
                        parameters.push(Parameter { mutable, name, ty: parser.missing_type() });
                    }
                    None => parameters.extend(parser.parameter()),
                }
            });
        };
        if self.continues_with(Kind::OpenParen) {
            self.bracketed(Role::Suffix, Kind::CloseParen, list);
        } else {
            self.fail(self.expected("`(`").hint("parameters go in `()`, even if there are none"));
            // The first parameter's name may have run into the function's.
            self.out.nameless.push(self.last.at_end());
            if !self.line_ends() && !self.at(Kind::Arrow) {
                list(self, self.peek());
                self.eat(Kind::CloseParen);
            }
        }
        (receiver, parameters)
    }

    /// receiver = [ "mut" ] "self"
    fn receiver(&mut self, is_allowed: bool) -> Option<Receiver> {
        let is_borrowed = self.at(Kind::Operator(BinaryOp::BitAnd));
        let mutable = self.nth(is_borrowed.into()).kind == Kind::Mut;
        let words_before = usize::from(is_borrowed) + usize::from(mutable);
        if self.text_of(self.nth(words_before)) != "self" {
            return None;
        }
        self.refuse_reference("write `self`, or `mut self` to change it");
        self.eat(Kind::Mut);
        let name = self.take_name();
        if !is_allowed {
            let error =
                Diagnostic::error("`self` can only be a method's first parameter", name.span);
            self.report(error.hint("methods go in `impl Name { }`"));
        }
        if self.eat(Kind::Colon) {
            self.report(
                Diagnostic::error("`self` takes no type", self.last).hint("write `self` alone"),
            );
            self.ty();
        }
        Some(Receiver { mutable, name })
    }

    /// parameter = [ "mut" ] name ":" type
    fn parameter(&mut self) -> Option<Parameter> {
        if matches!(self.peek().kind, Kind::OpenBrace | Kind::Arrow) {
            return None;
        }
        if self.word() == "void" && self.second() == Some(Kind::CloseParen) {
            self.fail(Diagnostic::error("there is no `void`", self.peek().span).hint("write `()`"));
            self.bump();
            return None;
        }
        let mutable = self.eat(Kind::Mut);
        let (name, ty, is_mutable_type) = self.typed_name("a parameter's name");
        if self.eat(Kind::Equals) {
            let error = Diagnostic::error("a parameter has no default value", self.last);
            self.report(error.hint("pass the value at each call"));
            self.expression();
        }
        Some(Parameter { mutable: mutable || is_mutable_type, name, ty })
    }

    /// name ":" type. Also says whether a misplaced `mut` came before the type.
    fn typed_name(&mut self, what: &str) -> (Name, Type, bool) {
        if let Some((name, ty)) = self.c_typed_name() {
            return (name, ty, false);
        }
        let name = self.name(what);
        if self.continues_with(Kind::Name) && self.second() != Some(Kind::Colon)
            || self.continues_with(Kind::OpenBracket) && self.second() == Some(Kind::Name)
        {
            self.report(
                self.expected("`:`").hint(format!("write `{}:` and then the type", name.text)),
            );
        } else if !self.eat_on_line(Kind::Colon) {
            let error = Diagnostic::error(format!("`{}` needs a type", name.text), name.span);
            self.fail(error.hint(format!("write `{}: int`, or another type", name.text)));
            return (name, self.missing_type(), false);
        }
        let mutable = self.misplaced_mut(&name);
        (name, self.declared_type(), mutable)
    }

    /// struct = "struct" name entries(name ":" type [ "=" expression ])
    fn struct_declaration(&mut self, Preamble { first, doc, public }: Preamble) -> Struct {
        self.bump();
        let name = self.name("a struct's name");
        self.refuse_generics();
        let fields = self.entries(first, Role::List, |parser| {
            if parser.method_among_fields(&name) {
                return None;
            }
            let doc = parser.doc();
            if parser.second() == Some(Kind::Name) {
                parser.refuse_field_prefix();
            }
            let (name, ty, _) = parser.typed_name("a field's name");
            let default = parser.eat_on_line(Kind::Equals).then(|| parser.expression());
            Some(Field { doc, name, ty, default })
        });
        let fields = fields.into_iter().flatten().filter(|it| !it.name.is_missing()).collect();
        Struct { doc, public, name, fields, span: self.since(first.span) }
    }

    /// enum = "enum" name entries(name [ "=" expression ])
    fn enum_declaration(&mut self, Preamble { first, doc, public }: Preamble) -> Enum {
        self.bump();
        let name = self.name("an enum's name");
        if self.continues_with(Kind::Colon) {
            let error = Diagnostic::error("an enum has no type after its name", self.peek().span);
            self.fail(error.hint("its values are `int`s, and `as u8` makes a byte of one"));
        }
        let mut variants = self.entries(first, Role::List, |parser| {
            let (doc, name) = (parser.doc(), parser.name("a variant's name"));
            if parser.continues_with(Kind::OpenParen) || parser.continues_with(Kind::OpenBrace) {
                let error = Diagnostic::error("a variant holds no data", parser.peek().span);
                parser.fail(error.hint("keep the data beside the enum, in a struct"));
            }
            Variant {
                doc,
                name,
                value: parser.eat_on_line(Kind::Equals).then(|| parser.expression()),
            }
        });
        variants.retain(|variant| !variant.name.is_missing());
        Enum { doc, public, name, variants, span: self.since(first.span) }
    }

    /// impl = "impl" name "{" { [ "pub" ] function } "}"
    fn impl_block(&mut self) -> Impl {
        let first = self.bump();
        let name = self.name("a type's name");
        if self.continues_with(Kind::For) {
            let error = Diagnostic::error("there are no traits", self.peek().span);
            self.fail(error.hint("write `impl Name { }`"));
        }
        let mut functions = Vec::new();
        if self.reach_brace() {
            self.braces(first, Role::Plain, |parser| {
                let preamble = parser.preamble();
                let indent = preamble.first.indent;
                parser.respell_keyword();
                if parser.at(Kind::Fn) {
                    functions.push(parser.function(preamble, true));
                } else {
                    parser.fail(parser.expected("`fn`").hint("an `impl` holds only functions"));
                    if !parser.at(Kind::CloseBrace) {
                        parser.bump();
                    }
                    parser.skip(super::recover::Goal::NextStatement, indent);
                }
            });
        }
        Impl { name, functions, span: self.since(first.span) }
    }

    /// import = "import" path
    fn import(&mut self) -> Import {
        let first = self.bump();
        let path = self.path("a module's name");
        if !self.statement_ends() {
            let hint = "`import drivers.bme280` loads `drivers/bme280.puce`, whose items are then `bme280.item`";
            self.fail(self.expected("the end of the line").hint(hint));
        }
        Import { path, span: self.since(first.span) }
    }

    /// test = "test" text block
    fn test(&mut self) -> Test {
        let first = self.bump();
        let literal = self.in_context(Context::BRACES, Self::text_literal);
        let name = match literal.kind {
            ExprKind::Text(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            ExprKind::Interpolated(_) => {
                let error = Diagnostic::error("a test's name is plain text", literal.span);
                self.report(error.hint("write `{{` and `}}` for braces"));
                self.text[literal.span.range()].into()
            }
            _ => self.text[literal.span.range()].into(),
        };
        Test {
            name,
            name_span: literal.span,
            body: self.block(first),
            span: self.since(first.span),
        }
    }
}
