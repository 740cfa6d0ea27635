//! The arguments that every command which takes a script shares.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use puce_base::{Error, Result, files};
use puce_boards::Board;
use puce_compiler::diagnostic::{Diagnostic, render_all};
use puce_compiler::select::Level;
use puce_compiler::source::Sources;

use crate::project::Project;
use crate::{Script, Source, Target};

/// Which script, for which target, compiled how. `puce.toml` fills in what is left out.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "script")]
pub struct Options {
    /// A source (.puce or .algo) or an image (.pbc) [default: the script in puce.toml]
    pub file: Option<PathBuf>,
    /// The board whose functions and RAM the script has: a name from `puce boards`, or the path of
    /// a board.toml
    #[arg(long, value_parser = board_parser())]
    pub board: Option<&'static Board>,
    /// Your own firmware: its ELF file, its crate's folder, or its interface as text
    #[arg(long, value_name = "FW.elf")]
    pub firmware: Option<PathBuf>,
    /// -O0 turns the optimiser off; -Os makes the smallest image [default: the fastest]
    #[arg(short = 'O', value_name = "0|s", value_parser = level)]
    pub level: Option<Level>,
    /// How to write errors and warnings, on standard error
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    pub message_format: MessageFormat,
    /// Whether the source may be a module, since no firmware will call into its image.
    #[arg(skip)]
    pub may_be_module: bool,
}

/// How the compiler's messages are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    /// With the marked source
    #[default]
    Human,
    /// One JSON object on each line
    Json,
}

/// Reads an argument that is a stock board's name, or the path of a description.
pub fn board_parser() -> impl TypedValueParser<Value = &'static Board> {
    OsStringValueParser::new().try_map(|choice| Board::find(choice.as_ref(), Path::new("")))
}

fn level(text: &str) -> Result<Level, &'static str> {
    match text {
        "0" => Ok(Level::None),
        "s" => Ok(Level::Size),
        _ => Err("write -O0 or -Os, or leave it out for the fastest code"),
    }
}

impl Options {
    /// The project around the script, or else around the current folder.
    pub fn project(&self) -> Result<Project> {
        Project::find(self.file.as_deref().unwrap_or(Path::new(".")))
    }

    /// The script's path.
    pub fn path(&self) -> Result<PathBuf> {
        let path = match &self.file {
            Some(file) => Some(file.clone()),
            None => self.project()?.script,
        };
        path.ok_or_else(|| Error::Usage("name a script, or set `script` in a puce.toml".into()))
    }

    /// What the script is compiled for.
    pub fn target(&self) -> Result<Target> {
        let mut project = self.project()?;
        if self.board.zip(project.board).is_some_and(|(asked, usual)| asked != usual) {
            // The project's firmware is for the project's board.
            project.firmware = None;
        }
        let firmware = self.firmware.clone().or(project.firmware);
        Target::new(self.board.or(project.board), firmware.as_deref())
    }

    /// The board that `--qemu` means, with or without a name after it.
    pub fn emulated(&self, named: Option<&'static Board>) -> Result<&'static Board> {
        if named.zip(self.board).is_some_and(|(a, b)| a != b) {
            return Err(Error::Usage("--qemu and --board name different boards".into()));
        }
        let board = named.or(self.board).or(self.project()?.board).ok_or_else(|| {
            Error::Usage("running under QEMU needs a board; `puce boards` lists them".into())
        })?;
        board.emulated().map(|_| board)
    }

    /// Whether the script is an image, by its extension.
    pub fn is_image(&self) -> Result<bool> {
        Ok(files::has_extension(&self.path()?, "pbc"))
    }

    /// The script's text, with all that is needed to compile it.
    pub fn source(&self) -> Result<Source> {
        let path = self.path()?;
        if self.is_image()? {
            return Err(Error::Usage(format!(
                "{} is an image; this needs a source",
                path.display()
            )));
        }
        let level = self.level.unwrap_or(Level::Speed);
        let mut source = Source::read(&path, self.target()?, level)?;
        // The script that `puce.toml` names is a program.
        source.options.may_be_module = self.may_be_module && self.file.is_some();
        Ok(source)
    }

    /// Reads the image, or compiles the source and shows the compiler's messages.
    pub fn load(&self) -> Result<Script> {
        if self.is_image()? {
            return Script::read(&self.path()?, self.target()?);
        }
        self.source()?.compile(self.message_format)
    }
}

impl MessageFormat {
    /// Writes the messages on standard error, and refuses to go on if one is an error.
    pub fn show(self, diagnostics: &[Diagnostic], sources: &Sources) -> Result {
        let mut out = BufWriter::new(io::stderr().lock());
        // The exit status must tell of an error even if standard error is closed.
        let _ = match self {
            Self::Human => out.write_all(render_all(diagnostics, sources, colour()).as_bytes()),
            Self::Json => {
                diagnostics.iter().try_for_each(|it| writeln!(out, "{}", it.to_json(sources)))
            }
        };
        if diagnostics.iter().any(Diagnostic::is_error) { Err(Error::Reported) } else { Ok(()) }
    }
}

/// Whether standard error is a terminal that wants colour.
pub fn colour() -> bool {
    anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never
}
