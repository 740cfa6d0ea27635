//! Finding a board: by its name among the stock ones, or by the path of its description.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use itertools::Itertools;
use puce_base::{Error, Result, files};

use crate::description::Description;
use crate::{Board, Origin};

/// The name of the description in a board's folder.
pub const FILE_NAME: &str = "board.toml";

/// The name, description and interface of each folder in `firmware/boards`.
const CARRIED: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/stock.rs"));

static STOCK: LazyLock<Vec<Board>> = LazyLock::new(|| {
    let boards = CARRIED.iter().map(|&(name, text, interface)| {
        let file = Path::new("firmware/boards").join(name).join(FILE_NAME);
        let description = Description::parse(&file, text).unwrap_or_else(|why| panic!("{why}"));
        description.into_board(name.into(), Origin::Stock { interface })
    });
    boards.sorted_by_key(|board| (board.machine.is_none(), Reverse(board.target))).collect()
});

/// The user's boards, by the path and text of their descriptions. The editor and `puce test` ask
/// again and again, and a board is never freed.
static OWN: Mutex<BTreeMap<(PathBuf, String), &Board>> = Mutex::new(BTreeMap::new());

impl Board {
    /// Every stock board. Those that QEMU emulates come first, grouped by their Rust targets.
    pub fn stock() -> &'static [Self] {
        &STOCK
    }

    /// The stock boards that QEMU emulates.
    pub fn stock_emulated() -> impl Iterator<Item = &'static Self> + Clone {
        Self::stock().iter().filter(|board| board.machine.is_some())
    }

    /// The stock board of this name.
    pub fn named(name: &str) -> Result<&'static Self> {
        Self::stock().iter().find(|board| board.name == name).ok_or_else(|| {
            let names = Self::stock().iter().map(|board| board.name).join(", ");
            Error::Usage(format!("no board is called `{name}`; there are {names}"))
        })
    }

    /// The board that a user means: a stock board's name, or else the path of a description or of
    /// its folder. A relative path starts in `folder`.
    pub fn find(choice: &Path, folder: &Path) -> Result<&'static Self> {
        let (name, path) = (choice.to_string_lossy(), folder.join(choice));
        let is_path = name.contains(std::path::is_separator)
            || files::has_extension(choice, "toml")
            || !name.is_empty() && path.exists();
        Self::named(&name).or_else(|unknown| if is_path { Self::read(&path) } else { Err(unknown) })
    }

    /// The board that this file describes, or the `board.toml` in this folder.
    pub fn read(path: &Path) -> Result<&'static Self> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let text = files::read_text(&file)?;
        let key = (file.clone(), text);
        let mut known = OWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(board) = known.get(&key) {
            return Ok(board);
        }
        let description = Description::parse(&file, &key.1)?;
        let (name, firmware) = (name_of(&file), description.firmware.clone());
        let board = description.into_board(name, Origin::Own { file, firmware });
        Ok(known.entry(key).or_insert(Box::leak(Box::new(board))))
    }
}

fn name_of(file: &Path) -> String {
    let real = files::real_path(file);
    let folder = real.parent().filter(|_| real.ends_with(FILE_NAME)).and_then(Path::file_name);
    folder.or(file.file_stem()).unwrap_or_default().display().to_string()
}
