//! The French teaching dialect, parsed into the same tree.
//!
//! A program becomes its variables, then one block of its statements (where an undeclared name
//! is an error), then a `print` of each variable.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Context, Parser};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::Dialect;
use crate::syntax::token::{Kind, Role, Token};
use crate::syntax::tree::*;

/// The dialect's keywords, as they are best written.
pub const KEYWORDS: [&str; 12] =
    ["Program", "Var", "entier", "réel", "Début", "Fin", "Si", "alors", "Sinon", "non", "et", "ou"];

/// The keyword that `word` is, whatever its letter case and accents.
pub fn keyword(word: &str) -> Option<&'static str> {
    let plain = plain(word);
    match plain.as_str() {
        "reel" => Some("réel"),
        "debut" => Some("Début"),
        _ => KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(&plain)),
    }
}

/// `word` in lower case, without accents.
pub(super) fn plain(word: &str) -> String {
    word.nfd().filter(|it| !is_combining_mark(*it)).collect::<String>().to_lowercase()
}

impl Parser<'_> {
    /// program = "Program" name { "Var" variables } "Début" { statement } "Fin"
    pub(super) fn algo_program(&mut self) {
        self.context = Context::BRACKETS;
        if self.at(Kind::End) {
            return;
        }
        self.start_entry();
        if self.eat_programme() || self.expect_keyword("Program") {
            self.algo_name("the program's name");
            self.refuse_semicolon();
        }
        let mut names = Vec::new();
        loop {
            if self.lost {
                self.skip_to(&["Var", "Début"]);
            }
            self.start_entry();
            let lacks_var =
                self.at_algo_name() && matches!(self.nth(1).kind, Kind::Comma | Kind::Colon);
            if lacks_var {
                self.report(self.expected("`Var`").hint("each declaration starts with `Var`"));
            } else if !self.eat_keyword("Var") {
                break;
            }
            names.extend(self.algo_variables());
        }
        self.expect_keyword("Début");
        self.refuse_semicolon();
        let body = self.algo_statements();
        while self.keyword_at(0) == "Sinon" || self.at_joined_end() {
            let title = format!("this `{}` follows no `Si`", self.text_of(self.peek()));
            self.fail(Diagnostic::error(title, self.peek().span));
            self.bump();
            self.algo_statements();
        }
        self.expect_keyword("Fin");
        let end = self.last;
        if !self.at(Kind::End) {
            self.fail(self.expected("nothing after the program's `Fin`"));
        }
        self.items.push(Item::Statement(statement(body.span, ExprKind::Block(body))));
        let prints: Vec<_> = names.into_iter().map(|name| print_variable(name, end)).collect();
        self.items.extend(prints.into_iter().map(Item::Statement));
    }

    /// The keyword that is `distance` tokens ahead, or nothing.
    pub(super) fn keyword_at(&self, distance: usize) -> &'static str {
        let token = self.nth(distance);
        let is_word = token.kind == Kind::Name || token.kind.is_keyword();
        is_word.then(|| keyword(self.text_of(token))).flatten().unwrap_or("")
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.keyword_at(0) == keyword && self.eat(self.peek().kind)
    }

    fn expect_keyword(&mut self, keyword: &str) -> bool {
        let found = self.eat_keyword(keyword);
        if !found {
            let diagnostic = self.expected_on_line(&format!("`{keyword}`"));
            self.fail(diagnostic);
        }
        found
    }

    /// Line ends mean nothing here, but what a line lacks is still marked on that line.
    fn expected_on_line(&mut self, what: &str) -> Diagnostic {
        self.in_context(Context::BRACES, |parser| parser.expected(what))
    }

    fn expect_semicolon(&mut self) {
        if !self.eat(Kind::Semicolon) {
            let hint = self.at(Kind::Comma).then_some("a `réel` is written with a point: `3.5`");
            let diagnostic = self.expected_on_line("`;`");
            self.fail(diagnostic.hint_if(hint));
            while !self.peek().starts_line
                && self.keyword_at(0).is_empty()
                && !self.eat(Kind::Semicolon)
            {
                self.bump();
            }
        }
    }

    /// Skips to one of `keywords`, or to the start of a line.
    pub(super) fn skip_to(&mut self, keywords: &[&str]) {
        while !self.at(Kind::End) && !keywords.contains(&self.keyword_at(0)) {
            if self.peek().starts_line && !self.peek().starts_entry {
                return;
            }
            self.bump();
        }
    }

    /// Puce's keywords are ordinary names here.
    fn at_algo_name(&self) -> bool {
        (self.at(Kind::Name) || self.peek().kind.is_keyword()) && self.keyword_at(0).is_empty()
    }

    fn algo_name(&mut self, what: &str) -> Name {
        if !self.at_algo_name() {
            let diagnostic = self.expected_on_line(what);
            self.fail(diagnostic);
            return self.missing_name();
        }
        let mut name = self.take_name();
        // No source can spell the result, so these cannot take on their meaning in Puce.
        if matches!(name.text.as_str(), "print" | "int" | "float" | "self" | "_") {
            name.text.push(MARK);
        }
        name
    }

    /// variables = name { "," name } ":" ( "entier" | "réel" ) ";"
    fn algo_variables(&mut self) -> Vec<Name> {
        let mut names = vec![self.algo_name("a variable's name")];
        while self.eat(Kind::Comma) {
            names.push(self.algo_name("a variable's name"));
        }
        names.retain(|name| !name.is_missing());
        self.expect(Kind::Colon);
        let span = self.peek().span;
        let named = |text: &str| TypeKind::Named(vec![Name { text: text.into(), span }]);
        let kind = if self.eat_keyword("entier") {
            named("int")
        } else if self.eat_keyword("réel") {
            named("float")
        } else {
            self.fail(self.expected("`entier` or `réel`"));
            TypeKind::Error
        };
        self.expect_semicolon();
        self.items.extend(names.iter().map(|name| {
            let (ty, name, span) =
                (Some(Type { kind: kind.clone(), span }), name.clone(), name.span);
            let (doc, kind) = (String::new(), VariableKind::Var);
            let variable = Variable { doc, public: false, kind, name, ty, value: None };
            Item::Statement(Stmt::new(StmtKind::Variable(Box::new(variable)), span))
        }));
        names
    }

    /// Statements up to `Sinon` or `Fin`.
    pub(super) fn algo_statements(&mut self) -> Block {
        let start = self.last;
        let mut statements = Vec::new();
        self.nested(|parser| {
            while !parser.at(Kind::End)
                && !matches!(parser.keyword_at(0), "Sinon" | "Fin")
                && !parser.at_joined_end()
            {
                let first = parser.start_entry();
                let kind = if parser.eat_keyword("Si") {
                    parser.algo_if(first)
                } else if parser.foreign_algo_statement() {
                    StmtKind::Error
                } else if parser.at_algo_name() {
                    parser.algo_assignment()
                } else {
                    parser.fail(
                        parser
                            .expected("a statement")
                            .hint("a statement is `x := 1;` or `Si ... Fin Si`"),
                    );
                    parser.bump();
                    parser.skip_to(&["Si", "Sinon", "Fin"]);
                    StmtKind::Error
                };
                statements.push(Stmt::new(kind, parser.since(first.span)));
            }
        });
        self.resume();
        Block { statements, span: self.since(start) }
    }

    /// assignment = name ":=" sum ";"
    fn algo_assignment(&mut self) -> StmtKind {
        let name = self.algo_name("a name");
        if self.eat(Kind::Equals) {
            let error = Diagnostic::error("`=` compares; it does not assign", self.last);
            self.report(error.hint(format!("write `{} := ...`", name.text)));
        } else if !self.eat(Kind::Becomes) && !self.eat_arrow() {
            let diagnostic = self.expected_on_line("`:=`");
            self.fail(diagnostic.hint("a statement is `x := 1;` or `Si ... Fin Si`"));
            self.skip_to(&["Si", "Sinon", "Fin"]);
            return StmtKind::Error;
        }
        let value = self.algo_binary(0);
        self.require(&value, false);
        self.expect_semicolon();
        StmtKind::Assign {
            target: Expr { span: name.span, kind: ExprKind::Name(name) },
            op: None,
            value,
        }
    }

    /// if = "Si" condition "alors" { statement } [ "Sinon" { statement } ] "Fin" "Si"
    fn algo_if(&mut self, first: Token) -> StmtKind {
        let condition = self.algo_binary(0);
        self.require(&condition, true);
        if !self.expect_keyword("alors") {
            self.skip_to(&["alors", "Sinon", "Fin"]);
            self.eat_keyword("alors");
        }
        let branches = vec![Branch { condition, body: self.algo_statements() }];
        let otherwise = self.eat_keyword("Sinon").then(|| self.algo_statements());
        if self.keyword_at(0) == "Fin" && self.keyword_at(1) == "Si" {
            self.bump();
            self.bump();
            self.refuse_semicolon();
        } else if self.at_joined_end() {
            let error = Diagnostic::error("a `Si` ends with two words", self.bump().span);
            self.report(error.hint("write `Fin Si`"));
            self.eat(Kind::Semicolon);
        } else {
            let error = Diagnostic::error("this `Si` is never closed", first.span);
            self.fail(error.related(self.last.at_end(), "`Fin Si` may belong here"));
            if self.keyword_at(0) == "Fin" && self.nth(1).kind != Kind::End {
                self.bump();
            }
        }
        statement(self.since(first.span), ExprKind::If { branches, otherwise }).kind
    }

    /// Conditions and sums are read alike, since `(` may start either; this tells them apart.
    fn require(&mut self, value: &Expr, wants_condition: bool) {
        let is_condition = match &value.kind {
            ExprKind::Error => return,
            ExprKind::Paren(inner) => return self.require(inner, wants_condition),
            ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
            ExprKind::Binary { op, .. } => op.precedence() <= BinaryOp::Eq.precedence(),
            _ => false,
        };
        if wants_condition && !is_condition {
            let error = Diagnostic::error("expected a condition, found a number", value.span);
            self.fail(error.hint("compare it with `<`, `<=`, `>`, `>=`, `=` or `<>`"));
        } else if is_condition && !wants_condition {
            let error = Diagnostic::error("expected a number, found a condition", value.span);
            self.fail(error.hint("a condition goes after `Si`, and `et` joins two comparisons"));
        }
    }

    fn algo_operator(&self) -> Option<BinaryOp> {
        match (self.peek().kind, self.keyword_at(0)) {
            (_, "et") => Some(BinaryOp::And),
            (_, "ou") => Some(BinaryOp::Or),
            (Kind::Equals, _) => Some(BinaryOp::Eq),
            (Kind::Operator(op), _) => Some(op),
            _ => None,
        }
    }

    /// From loosest to tightest: "ou", "et", comparisons, "+" and "-", "*" and "/".
    fn algo_binary(&mut self, looser: u8) -> Expr {
        self.subtree(|parser| {
            let mut left = parser.algo_operand();
            while let Some(op) = parser.algo_operator().filter(|op| op.precedence() > looser) {
                let token = parser.bump();
                parser.refuse_puce_operator(token);
                let right = parser.algo_binary(op.precedence());
                let joins_conditions = matches!(op, BinaryOp::And | BinaryOp::Or);
                parser.require(&left, joins_conditions);
                parser.require(&right, joins_conditions);
                left = parser.join(left, op, token.span, right);
            }
            left
        })
    }

    fn refuse_puce_operator(&mut self, token: Token) {
        let written = self.text_of(token);
        let hint = match written {
            "==" => "write `=`",
            "!=" => "write `<>`",
            "&&" => "write `et`",
            "||" => "write `ou`",
            "%" | "&" | "|" | "^" | "<<" | ">>" => "its arithmetic is `+`, `-`, `*` and `/`",
            _ => return,
        };
        self.report(
            Diagnostic::error(format!("this dialect has no `{written}`"), token.span).hint(hint),
        );
    }

    /// operand = name | number | "-" operand | [ "non" ] "(" ( condition | sum ) ")"
    fn algo_operand(&mut self) -> Expr {
        let start = self.peek().span;
        let prefixed = |parser: &mut Self, op| {
            let operand = parser.nested(Self::algo_operand);
            parser.require(&operand, op == UnaryOp::Not);
            ExprKind::Unary { op, operand: Box::new(operand) }
        };
        let kind = match self.peek().kind {
            _ if self.at_algo_name() && self.nth(1).kind != Kind::Becomes => {
                ExprKind::Name(self.algo_name("a name"))
            }
            _ if self.eat_keyword("non") => {
                if !self.at(Kind::OpenParen) {
                    self.fail(self.expected("`(`").hint("write `non(condition)`"));
                }
                prefixed(self, UnaryOp::Not)
            }
            Kind::Operator(BinaryOp::Sub) => {
                self.bump_as(Role::Prefix);
                prefixed(self, UnaryOp::Neg)
            }
            Kind::Number => self.number(Dialect::Algo),
            Kind::OpenParen => self.bracketed(Role::Plain, Kind::CloseParen, |parser, _| {
                ExprKind::Paren(Box::new(parser.algo_binary(0)))
            }),
            _ => {
                let diagnostic = self.expected_on_line("a name, a number or `(`");
                self.fail(diagnostic);
                ExprKind::Error
            }
        };
        Expr { kind, span: self.since(start) }
    }
}

/// Ends the tree's name for a variable whose own name means something in Puce.
const MARK: char = '\'';

fn statement(span: Span, kind: ExprKind) -> Stmt {
    Stmt::new(StmtKind::Expr(Expr { kind, span }), span)
}

/// `print("name =", name)`
fn print_variable(name: Name, span: Span) -> Stmt {
    let label = format!("{} =", name.text.trim_end_matches(MARK));
    let named = |text| Expr { kind: ExprKind::Name(Name { text, span }), span };
    let arguments = vec![Expr { kind: ExprKind::Text(label.into_bytes()), span }, named(name.text)];
    statement(span, ExprKind::Call { callee: Box::new(named("print".into())), arguments })
}
