//! Statements.

use super::item::Preamble;
use super::recover::Goal;
use super::{Context, Parser};
use crate::diagnostic::Diagnostic;
use crate::syntax::token::{Kind, Role, Token};
use crate::syntax::tree::*;

impl Parser<'_> {
    /// statement = variable | while | loop | for | every | wait | spawn
    ///           | "break" | "continue" | "yield" | "return" [ expression ] | assignment | expression
    pub(super) fn statement(&mut self, preamble: Preamble) -> Stmt {
        let first = preamble.first;
        let kind = match self.peek().kind {
            Kind::Const => self.variable(preamble, VariableKind::Const),
            Kind::Let => self.variable(preamble, VariableKind::Let),
            Kind::Var => self.variable(preamble, VariableKind::Var),
            Kind::While => {
                self.bump();
                StmtKind::While { condition: self.condition(), body: self.block(first) }
            }
            Kind::Loop => {
                self.bump();
                StmtKind::Loop(self.block(first))
            }
            Kind::For => self.for_loop(),
            Kind::Spawn => self.spawn(),
            Kind::Break => self.lone_word(StmtKind::Break),
            Kind::Continue => self.lone_word(StmtKind::Continue),
            Kind::Yield => self.lone_word(StmtKind::Yield),
            Kind::Return => {
                self.bump();
                let has_value = !self.statement_ends() && !self.at(Kind::Comma);
                StmtKind::Return(has_value.then(|| self.expression()))
            }
            _ if self.at_every() => {
                self.bump();
                StmtKind::Every { period: self.header(), body: self.block(first) }
            }
            _ if self.word() == "wait"
                && self.second().is_some()
                && self.text_of(self.nth(1)) == "until" =>
            {
                self.bump();
                self.bump();
                StmtKind::WaitUntil(self.comparison_meant(Self::expression))
            }
            // A statement that starts with a block ends with it, as in Rust.
            Kind::If | Kind::Match | Kind::Try | Kind::OpenBrace => StmtKind::Expr(self.primary()),
            _ if self.lacks_var() => self.variable_after_keyword(preamble, VariableKind::Var),
            _ => self.foreign_statement().unwrap_or_else(|| self.assignment()),
        };
        Stmt::new(kind, self.since(first.span))
    }

    fn lone_word(&mut self, kind: StmtKind) -> StmtKind {
        self.bump();
        kind
    }

    fn at_every(&self) -> bool {
        self.word() == "every"
            && match self.second() {
                Some(Kind::OpenParen | Kind::Operator(BinaryOp::Sub)) => {
                    self.brace_on_line().is_some()
                }
                second => {
                    second.is_some_and(|it| it.is_atom() || matches!(it, Kind::If | Kind::Match))
                }
            }
    }

    pub(super) fn statement_ends(&self) -> bool {
        self.line_ends() || self.at(Kind::Semicolon) || self.at(Kind::CloseBrace)
    }

    pub(super) fn follows_brace(&self) -> bool {
        self.out.tokens.last().is_some_and(|token| token.kind == Kind::CloseBrace)
    }

    /// Whether a `-` is laid out as more of the statement that began with `first`. The parser must
    /// refuse that, or formatting would remove the only sign of the mistake.
    fn at_indented_minus(&self, first: Token) -> bool {
        let next = self.peek();
        let is_spaced = self.nth(1).span.start > next.span.end;
        next.kind == Kind::Operator(BinaryOp::Sub)
            && next.starts_line
            && next.indent > first.indent
            && (first.starts_line || is_spaced)
    }

    /// Checks that the item that began with `first` is over, and skips what is left of it if not.
    pub(super) fn end_statement(&mut self, first: Token, item: &mut Item) {
        let next = self.peek().kind;
        let another_follows =
            self.follows_brace() && (next.starts_expression() || next.starts_statement());
        if !self.statement_ends() && !another_follows {
            let hint = match next {
                Kind::Comma => "there are no tuples; an array is written `[1, 2, 3]`",
                _ if first.kind == Kind::Name && first.span == self.last && next.is_atom() => {
                    "a call has parentheses: `print(x)`"
                }
                Kind::CloseParen | Kind::CloseBracket => "this bracket closes nothing",
                Kind::Range | Kind::RangeInclusive => {
                    "a range goes in `for`, `match` or `a[i..j]`; to join text, write `\"{a}{b}\"`"
                }
                Kind::Equals => "assign one place at a time; `==` compares",
                Kind::Operator(_) | Kind::Dot | Kind::As if self.follows_brace() => {
                    "a statement that starts with a block ends with it; put the block in parentheses"
                }
                _ => "statements on one line have a `;` between them",
            };
            self.fail(self.expected("the end of the statement").hint(hint));
            // What was read is only the start of what was meant.
            if let Item::Statement(Stmt { kind: kind @ StmtKind::Expr(_), .. }) = item {
                *kind = StmtKind::Error;
            }
        }
        if let (Item::Statement(statement), false) = (item, self.lost) {
            let could_continue = next.could_continue() && !self.at_array_that_is_no_index();
            statement.runs_into = could_continue.then(|| self.peek());
            if let Some(value) = stored_value(statement)
                && self.at_indented_minus(first)
            {
                self.report(self.peek().starts_anew(value.span));
            }
        }
        if self.lost && !(another_follows && self.line_ends()) {
            self.skip(Goal::NextStatement, first.indent);
            if first.starts_line && !self.line_ends() && self.eat_spare_brace() {
                self.skip(Goal::NextStatement, first.indent);
            }
        }
    }

    /// Whether the next brackets hold no item, or several.
    fn at_array_that_is_no_index(&self) -> bool {
        let mut depth = 0;
        let mut inside = self.tokens[self.next..].iter().map_while(|token| {
            depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
            (depth > 0).then_some((depth, token.kind))
        });
        self.at(Kind::OpenBracket)
            && (self.nth(1).kind == Kind::CloseBracket
                || inside.any(|token| matches!(token, (1, Kind::Comma | Kind::Semicolon))))
    }

    /// variable = ( "const" | "let" | "var" ) name [ ":" type ] [ "=" expression ]
    fn variable(&mut self, preamble: Preamble, mut kind: VariableKind) -> StmtKind {
        let keyword = self.bump();
        if self.eat_on_line(Kind::Mut) {
            let span = self.since(keyword.span);
            let title = format!("`{} mut` is spelt `var`", self.text_of(keyword));
            self.report(
                Diagnostic::error(title, span).hint(format!("write `var {}`", self.word())),
            );
            kind = VariableKind::Var;
        }
        if self.continues_with(Kind::OpenParen) {
            let error = Diagnostic::error("there are no tuples", self.peek().span);
            self.fail(error.hint("declare one name at a time"));
        }
        self.variable_after_keyword(preamble, kind)
    }

    fn variable_after_keyword(&mut self, preamble: Preamble, kind: VariableKind) -> StmtKind {
        let Preamble { doc, public, .. } = preamble;
        let (name, ty) = match self.c_typed_name() {
            Some((name, ty)) => (name, Some(ty)),
            None => {
                let name = self.name("a variable's name");
                (name, self.eat_on_line(Kind::Colon).then(|| self.declared_type()))
            }
        };
        let mut value = self.eat_on_line(Kind::Equals).then(|| self.expression());
        if value.is_none() && (ty.is_none() || kind == VariableKind::Const) {
            let name = &name.text;
            let hint = match kind {
                VariableKind::Var => format!("write `var {name} = 0`, or `var {name}: int`"),
                VariableKind::Let => format!("write `let {name} = value`"),
                VariableKind::Const => format!("write `const {name} = value`"),
            };
            self.fail(self.expected("`=` and a value").hint(hint));
        }
        if value.is_none() && self.lost {
            value = Some(self.missing_expression());
        }
        if name.is_missing() {
            return StmtKind::Error;
        }
        StmtKind::Variable(Box::new(Variable { doc, public, kind, name, ty, value }))
    }

    /// assignment = expression [ ( "=" | "+=" | ... ) expression ]
    fn assignment(&mut self) -> StmtKind {
        let target = self.expression();
        let op = match self.peek().kind {
            _ if self.line_ends() => return StmtKind::Expr(target),
            Kind::Equals => None,
            Kind::Compound(op) => Some(op),
            _ => return StmtKind::Expr(target),
        };
        self.bump();
        StmtKind::Assign { target, op, value: self.expression() }
    }

    /// for = "for" name "in" expression [ range expression [ "step" expression ] ] block
    fn for_loop(&mut self) -> StmtKind {
        let first = self.bump();
        if self.continues_with(Kind::OpenParen) {
            return self.foreign_for(first, None);
        }
        if self.eat_on_line(Kind::Mut) {
            let error = Diagnostic::error("a loop's variable is a read-only copy", self.last);
            self.fail(
                error.hint("to change items, loop over their indices: `for i in 0..a.len()`"),
            );
            return self.foreign_for(first, None);
        }
        let variable = self.name("the loop variable's name");
        if !self.eat_on_line(Kind::In) {
            return self.foreign_for(first, Some(variable));
        }
        let start = self.header();
        let source = match self.range_sign() {
            Some(inclusive) => {
                let end = self.header();
                let has_step = self.word() == "step" && self.eat_on_line(Kind::Name);
                ForSource::Range { start, end, inclusive, step: has_step.then(|| self.header()) }
            }
            None => ForSource::Items(start),
        };
        StmtKind::For { variable, source: Box::new(source), body: self.block(first) }
    }

    /// Takes `..` or `..=`, and says whether it includes its end.
    pub(super) fn range_sign(&mut self) -> Option<bool> {
        let inclusive = self.at(Kind::RangeInclusive);
        let in_reach = !self.line_ends() || self.peek().starts_entry;
        (in_reach && (self.eat(Kind::Range) || self.eat(Kind::RangeInclusive))).then_some(inclusive)
    }

    /// spawn = "spawn" [ "[" expression "]" ] call
    fn spawn(&mut self) -> StmtKind {
        self.bump();
        let stacks = self.continues_with(Kind::OpenBracket).then(|| {
            Box::new(
                self.bracketed(Role::Suffix, Kind::CloseBracket, |parser, _| parser.expression()),
            )
        });
        let call = if self.line_ends() { self.no_expression() } else { self.expression() };
        if let ExprKind::Call { callee, arguments } = call.kind {
            return StmtKind::Spawn { stacks, task: *callee, arguments };
        }
        let error = Diagnostic::error("`spawn` needs a call of a task", call.span);
        self.fail(error.hint("write `spawn blink(13)`, with `task blink(pin: int) { }`"));
        StmtKind::Expr(call)
    }

    /// The expression before a block.
    pub(super) fn header(&mut self) -> Expr {
        self.in_context(
            Context { in_header: true, in_angles: false, ..self.context },
            Self::expression,
        )
    }

    /// The header of an `if` or a `while`.
    pub(super) fn condition(&mut self) -> Expr {
        if self.at(Kind::OpenBrace) {
            self.fail(self.expected("a condition"));
            return self.missing_expression();
        }
        self.comparison_meant(Self::header)
    }
}

/// The value of a declaration or an assignment.
fn stored_value(statement: &Stmt) -> Option<&Expr> {
    match &statement.kind {
        StmtKind::Variable(variable) => variable.value.as_ref(),
        StmtKind::Assign { value, .. } => Some(value),
        _ => None,
    }
}
