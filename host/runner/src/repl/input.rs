//! Where lines come from: a line editor, or a pipe.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use puce_base::{Context, Error, Result};
use puce_compiler::syntax::MAX_SOURCE_BYTES;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

/// A source of lines.
pub enum Input {
    Terminal { editor: Box<DefaultEditor>, history: Option<PathBuf> },
    Pipe(Receiver<io::Result<Vec<u8>>>),
}

/// What came of asking for a line.
pub enum Line {
    /// Its bytes, with its line end unless it is the last.
    Text(Vec<u8>),
    /// Ctrl-C at the prompt.
    Dropped,
    /// The input has ended, or has been silent for too long.
    Nothing,
}

impl Input {
    /// Standard input. At a terminal, earlier sessions' entries are read from `history`.
    pub fn new(history: Option<PathBuf>) -> Result<Input> {
        if !io::stdin().is_terminal() {
            return Ok(Input::Pipe(read_in_background()));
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

    /// The next line. A terminal shows the `prompt`, and a pipe has the `patience`.
    pub fn line(&mut self, prompt: &str, patience: Duration) -> Result<Line> {
        match self {
            Input::Terminal { editor, .. } => match editor.readline(prompt) {
                Ok(line) => Ok(Line::Text((line + "\n").into())),
                Err(ReadlineError::Interrupted) => Ok(Line::Dropped),
                Err(ReadlineError::Eof) => Ok(Line::Nothing),
                Err(error) => Err(error).context("cannot read the terminal"),
            },
            Input::Pipe(lines) => match lines.recv_timeout(patience) {
                Ok(line) => Ok(Line::Text(line.context("cannot read standard input")?)),
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                    Ok(Line::Nothing)
                }
            },
        }
    }

    /// Adds an entry to the history, if there is one.
    pub fn remember(&mut self, entry: &str) {
        if let Input::Terminal { editor, history } = self {
            let _ = editor.add_history_entry(entry.trim_end());
            let _ = history.as_ref().map(|path| editor.append_history(path));
        }
    }
}

/// The refusal of an entry that might never end.
pub fn too_long() -> Error {
    Error::refused(format!("an entry is past the limit of {} MiB", MAX_SOURCE_BYTES >> 20))
}

fn read_in_background() -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        let lines = std::iter::from_fn(|| {
            let (mut line, past_limit) = (Vec::new(), MAX_SOURCE_BYTES as u64 + 1);
            let length = input.by_ref().take(past_limit).read_until(b'\n', &mut line);
            length.map(|length| (length > 0).then_some(line)).transpose()
        });
        lines.map(|line| sender.send(line)).find(Result::is_err);
    });
    receiver
}
