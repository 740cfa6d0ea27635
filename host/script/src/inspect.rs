//! The stages of the compiler's work on a script.

use std::fmt::Display;
use std::io::Write;

use puce_base::{Context, Error, Result, output};
use puce_compiler::diagnostic::Diagnostic;
use puce_compiler::ir::view::View;
use puce_compiler::source::{FileId, Sources};
use puce_compiler::syntax::{self, with_deep_stack};
use puce_compiler::{lower, native, optimise, select};
use serde::Serialize;

use crate::Options;

/// A stage that can be shown.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Stage {
    /// Each token with its kind, value, line and column
    Tokens,
    /// The syntax tree
    Ast,
    /// Nested scopes, with each name's type and its place in memory at -O0
    Symbols,
    /// The intermediate code, before and after optimising
    Ir,
    /// The image's instructions, beside their source lines
    Bytecode,
    /// The x86-64 assembly that --native runs, beside the bytecode and source lines
    Asm,
}

/// Writes one stage of a script on standard output, as text or as JSON.
pub fn show(stage: Stage, script: Options, json: bool) -> Result {
    Inspector { script: Options { may_be_module: true, ..script }, json }.stage(stage)
}

struct Inspector {
    script: Options,
    json: bool,
}

impl Inspector {
    fn stage(&self, stage: Stage) -> Result {
        match stage {
            Stage::Tokens => self.syntax(syntax::view::tokens),
            Stage::Ast => self.syntax(syntax::view::tree),
            Stage::Symbols => {
                let checked = self.script.source()?.checked();
                self.show(&puce_compiler::symbols::Symbols::new(&checked))?;
                self.script.message_format.show(&checked.diagnostics, &checked.sources)
            }
            Stage::Ir => with_deep_stack(|| self.ir()),
            Stage::Bytecode | Stage::Asm => {
                let script = self.script.load()?;
                let source = script.debug.as_ref().map(|debug| (&debug.map, &debug.sources));
                match stage {
                    Stage::Asm => self.show(&native::translate(&script.parsed()?, source)),
                    _ => self.show(&select::disassemble(&script.parsed()?, source)),
                }
            }
        }
    }

    /// These views show what they can of a text with errors, and then the errors.
    fn syntax(&self, view: SyntaxView) -> Result {
        let source = self.script.source()?;
        let mut sources = Sources::new();
        let file = sources.add(source.path.to_string_lossy(), source.text);
        let (text, diagnostics) = view(&sources, file, self.json);
        writeln!(output(), "{}", text.trim_end())?;
        self.script.message_format.show(&diagnostics, &sources)
    }

    fn ir(&self) -> Result {
        let source = self.script.source()?;
        let checked = source.checked();
        self.script.message_format.show(&checked.diagnostics, &checked.sources)?;
        let mut program = lower::lower(&checked.program.ok_or(Error::Reported)?).program;
        let before = View::new(&program);
        optimise::optimise(&mut program, source.options.level);
        self.show(&Optimised { before, after: View::new(&program) })
    }

    fn show(&self, view: &(impl Display + Serialize)) -> Result {
        let text = match self.json {
            true => serde_json::to_string_pretty(view).context("cannot write JSON")?,
            false => view.to_string(),
        };
        Ok(writeln!(output(), "{}", text.trim_end())?)
    }
}

type SyntaxView = fn(&Sources, FileId, bool) -> (String, Vec<Diagnostic>);

#[derive(Serialize)]
struct Optimised {
    before: View,
    after: View,
}

impl Display for Optimised {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "// before optimising\n\n{}\n// after optimising\n\n{}",
            self.before, self.after
        )
    }
}
