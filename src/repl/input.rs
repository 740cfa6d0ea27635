//! Where entries come from: a line editor, or a pipe.

use std::io::{self, BufRead, BufReader, IsTerminal, Stdin};
use std::path::PathBuf;

use puce_compiler::source::decode;
use puce_compiler::syntax::is_incomplete;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::{Context, Error, Result};

/// A source of whole entries.
pub enum Input {
    Terminal { editor: Box<DefaultEditor>, history: Option<PathBuf> },
    Pipe(BufReader<Stdin>),
}

impl Input {
    /// Standard input. At a terminal, earlier sessions' entries are read from `history`.
    pub fn new(history: Option<PathBuf>) -> Result<Input> {
        if !io::stdin().is_terminal() {
            return Ok(Input::Pipe(BufReader::new(io::stdin())));
        }
        let mut editor = Box::new(DefaultEditor::new().context("cannot use the terminal")?);
        if let Some(path) = &history {
            // The first session has no history, and one that cannot keep any works all the same.
            let _ = path.parent().map(std::fs::create_dir_all);
            let _ = editor.load_history(path);
        }
        Ok(Input::Terminal { editor, history })
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Input::Terminal { .. })
    }

    /// The next entry, or why it is not text; nothing at the end of the input.
    pub fn next(&mut self) -> Result<Option<Result<String>>> {
        match self {
            Input::Terminal { editor, history } => {
                let Some(entry) = edit(editor)? else { return Ok(None) };
                let _ = editor.add_history_entry(&entry);
                let _ = history.as_ref().map(|path| editor.append_history(path));
                Ok(Some(Ok(entry)))
            }
            Input::Pipe(reader) => {
                let entry = read(reader).context("cannot read standard input")?;
                Ok((!entry.is_empty()).then(|| decode("the input", entry).map_err(Error::refused)))
            }
        }
    }
}

fn edit(editor: &mut DefaultEditor) -> Result<Option<String>> {
    let mut lines: Vec<String> = Vec::new();
    loop {
        match editor.readline(if lines.is_empty() { "> " } else { ". " }) {
            Ok(line) => lines.push(line),
            Err(ReadlineError::Interrupted) => {
                lines.clear();
                continue;
            }
            Err(ReadlineError::Eof) => return Ok((!lines.is_empty()).then(|| lines.join("\n"))),
            Err(error) => return Err(error).context("cannot read the terminal"),
        }
        let entry = lines.join("\n");
        if !is_incomplete(&entry) {
            return Ok(Some(entry));
        }
    }
}

fn read(reader: &mut BufReader<Stdin>) -> io::Result<Vec<u8>> {
    let mut entry = Vec::new();
    while reader.read_until(b'\n', &mut entry)? > 0 {
        let text = String::from_utf8_lossy(&entry);
        if !is_incomplete(text.trim_start_matches('\u{FEFF}')) && !else_follows(&text, reader)? {
            break;
        }
    }
    Ok(entry)
}

/// Whether the next line goes on with an `else`. A program that drives the pipe may be waiting for
/// an answer, so this waits for that line only after an `if` that has several lines already.
fn else_follows(entry: &str, reader: &mut BufReader<Stdin>) -> io::Result<bool> {
    let entry = entry.trim();
    let next = if entry.starts_with("if ") && entry.contains('\n') {
        reader.fill_buf()?
    } else {
        reader.buffer()
    };
    let rest = next.trim_ascii_start().strip_prefix(b"else");
    Ok(rest.is_some_and(|rest| {
        rest.first().is_none_or(|next| next.is_ascii_whitespace() || *next == b'{')
    }))
}
