//! Where entries come from: a line editor, or a pipe.

use std::io::{self, BufRead, BufReader, IsTerminal, Stdin};
use std::path::PathBuf;

use puce_compiler::source::decode;
use puce_compiler::syntax::Prompt;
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
    let (mut lines, mut prompt) = (Vec::new(), Prompt::default());
    loop {
        match editor.readline(if lines.is_empty() { "> " } else { ". " }) {
            Ok(line) => {
                let wants_more = prompt.wants_more_after(&format!("{line}\n"));
                lines.push(line);
                if !wants_more {
                    return Ok(Some(lines.join("\n")));
                }
            }
            Err(ReadlineError::Interrupted) => (lines, prompt) = Default::default(),
            Err(ReadlineError::Eof) => return Ok((!lines.is_empty()).then(|| lines.join("\n"))),
            Err(error) => return Err(error).context("cannot read the terminal"),
        }
    }
}

fn read(reader: &mut BufReader<Stdin>) -> io::Result<Vec<u8>> {
    let (mut entry, mut prompt) = (Vec::new(), Prompt::default());
    while let length @ 1.. = reader.read_until(b'\n', &mut entry)? {
        let line = String::from_utf8_lossy(&entry[entry.len() - length..]);
        if !prompt.wants_more_after(&line) && !else_follows(&entry, reader)? {
            break;
        }
    }
    Ok(entry)
}

/// Whether the next line goes on with an `else`. A program that drives the pipe may be waiting for
/// an answer, so this waits for that line only after an `if` that has several lines already.
fn else_follows(entry: &[u8], reader: &mut BufReader<Stdin>) -> io::Result<bool> {
    let entry = entry.trim_ascii();
    let next = if entry.starts_with(b"if ") && entry.contains(&b'\n') {
        reader.fill_buf()?
    } else {
        reader.buffer()
    };
    let rest = next.trim_ascii_start().strip_prefix(b"else");
    Ok(rest.is_some_and(|rest| {
        rest.first().is_none_or(|next| next.is_ascii_whitespace() || *next == b'{')
    }))
}
