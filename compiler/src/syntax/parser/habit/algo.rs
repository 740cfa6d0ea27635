//! Habits from the pseudocode of other French courses.

use super::super::Parser;
use super::super::algo::plain;
use crate::diagnostic::Diagnostic;
use crate::syntax::token::Kind;
use crate::syntax::tree::BinaryOp;

impl Parser<'_> {
    /// The next word in lower case and without accents, unless it is being assigned to.
    fn leading_word(&self) -> String {
        let is_assigned = matches!(self.nth(1).kind, Kind::Becomes | Kind::Equals);
        if is_assigned { String::new() } else { plain(self.word()) }
    }

    /// Takes `Programme` or `Algorithme` for `Program`.
    pub fn eat_programme(&mut self) -> bool {
        let is_next = matches!(self.leading_word().as_str(), "programme" | "algorithme");
        if is_next {
            self.report_spelling("Program");
            self.bump();
        }
        is_next
    }

    /// Takes a `;` where none belongs.
    pub fn refuse_semicolon(&mut self) {
        if self.eat(Kind::Semicolon) {
            let error = Diagnostic::error("no `;` goes here", self.last);
            self.report(error.hint("only a declaration and an assignment end with one"));
        }
    }

    /// Takes `<-` for `:=`.
    pub fn eat_arrow(&mut self) -> bool {
        let is_next = self.at(Kind::Operator(BinaryOp::Lt))
            && self.second() == Some(Kind::Operator(BinaryOp::Sub));
        if is_next {
            let span = self.bump().span.to(self.bump().span);
            self.report(Diagnostic::error("`<-` is spelt `:=` here", span).hint("write `:=`"));
        }
        is_next
    }

    /// Whether `FinSi` or the like is next.
    pub fn at_joined_end(&self) -> bool {
        matches!(self.leading_word().as_str(), "finsi" | "fsi" | "finpour" | "fintantque")
    }

    /// Reports and takes a loop, an input or an output, if one is next.
    pub fn foreign_algo_statement(&mut self) -> bool {
        let (what, hint) = match self.leading_word().as_str() {
            "pour" | "tant" | "tantque" => ("loops", "a `.puce` script has `for` and `while`"),
            "ecrire" | "afficher" => ("output statement", "every variable is printed at `Fin`"),
            "lire" | "saisir" => ("input statement", "give the variable its value with `:=`"),
            _ => return false,
        };
        let span = self.bump().span;
        self.fail(Diagnostic::error(format!("this dialect has no {what}"), span).hint(hint));
        self.skip_to(&["Si", "Sinon", "Fin"]);
        if what == "loops" {
            self.algo_statements();
            // The program's own `Fin` is the last word of the file.
            if self.nth(1).kind != Kind::End {
                self.bump();
                self.skip_to(&["Fin"]);
            }
        }
        true
    }
}
