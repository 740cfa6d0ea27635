//! `puce.toml`, which holds a project's choices so that commands need no arguments.

use std::path::{Path, PathBuf};

use puce_base::{Context, Result, files};
use puce_boards::Board;
use serde::Deserialize;

/// The name of the file that marks a project's folder.
pub const FILE_NAME: &str = "puce.toml";

/// A project's choices. Its paths are relative to its file, until [`Project::find`] resolves them.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    /// The script that commands take when they are given none.
    pub script: Option<PathBuf>,
    /// The board as the file gives it: a name or a path.
    #[serde(rename = "board")]
    board_choice: Option<PathBuf>,
    /// The board that it is for.
    #[serde(skip)]
    pub board: Option<&'static Board>,
    /// A firmware other than the board's, as `--firmware` takes it.
    pub firmware: Option<PathBuf>,
    /// Whether `puce run` emulates the board without being given `--qemu`.
    #[serde(default)]
    pub qemu: bool,
}

impl Project {
    /// The project that holds `path`, a file or a folder. Outside any, one with no choices made.
    pub fn find(path: &Path) -> Result<Self> {
        let Ok(path) = path.canonicalize() else { return Ok(Self::default()) };
        let Some(folder) = path.ancestors().find(|folder| folder.join(FILE_NAME).is_file()) else {
            return Ok(Self::default());
        };
        // Messages read better with short paths.
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let folder = match here.ancestors().position(|above| above == folder) {
            Some(levels) => std::iter::repeat_n("..", levels).collect(),
            None => folder.strip_prefix(&here).unwrap_or(folder).to_owned(),
        };
        let file = folder.join(FILE_NAME);
        let mut project: Self =
            toml::from_str(&files::read_text(&file)?).context(file.display())?;
        for path in [&mut project.script, &mut project.firmware].into_iter().flatten() {
            *path = folder.join(&path);
        }
        let board = project.board_choice.as_ref().map(|choice| Board::find(choice, &folder));
        project.board = board.transpose().context(format_args!("{}: `board`", file.display()))?;
        Ok(project)
    }
}
