//! Sets a user up: a new project from the files in `templates/`, and a check of the tools.

pub mod doctor;
mod firmware;
mod template;

use std::path::Path;

use itertools::Itertools;
use puce_base::{Context, Error, Result, files};
use puce_boards::{Board, Origin};
use puce_script::project;

use template::{fill, template, write};

/// Makes a project for `board` in a new or empty folder, with a firmware crate if that is asked.
pub fn create(folder: &Path, board: &Board, with_firmware: bool) -> Result {
    if folder.read_dir().map_or(folder.exists(), |mut entries| entries.next().is_some()) {
        return Err(Error::refused(format!("{} exists already", folder.display()))
            .with_remedy("name a new or an empty folder"));
    }
    if with_firmware && !board.is_stock() {
        let message =
            format!("--with-firmware copies a stock firmware, and {} has none", board.name);
        return Err(
            Error::refused(message).with_remedy("name the stock board that is most like it")
        );
    }
    files::create_folder(folder)?;
    let mut script = template!("main.puce").to_owned();
    let mut choices = fill(template!("puce.toml.in"), &[("board", &choice(board, folder)?)]);
    if with_firmware {
        firmware::create(&folder.join("firmware"), board)?;
        script.insert_str(0, template!("firmware/call.puce.in"));
        choices += "firmware = \"firmware\"\n";
        if board.machine.is_some() {
            choices += "# The simulator lacks this firmware's own functions.\nqemu = true\n";
        }
    }
    write(&folder.join("main.puce"), &script)?;
    write(&folder.join(project::FILE_NAME), &choices)?;
    write(&folder.join(".gitignore"), template!("gitignore"))?;
    write(&folder.join(".github/workflows/scripts.yml"), &workflow(board))
}

/// The TOML value by which a project in `folder` names the board.
fn choice(board: &Board, folder: &Path) -> Result<String> {
    let Origin::Own { file, .. } = &board.origin else {
        return Ok(toml::Value::from(board.name).to_string());
    };
    // The description's own paths start beside it, so a link to it is not followed.
    let beside = files::real_path(&file.with_file_name("."));
    let path = pathdiff::diff_paths(&beside, files::real_path(folder)).unwrap_or(beside);
    let path = path.join(file.file_name().unwrap_or_default());
    toml::Value::try_from(&path).map(|value| value.to_string()).context(path.display())
}

/// The example workflow. It installs the tools of every stock board, and of this one.
fn workflow(board: &Board) -> String {
    let boards = || Board::stock().iter().chain([board]);
    let packages = boards().flat_map(|board| &board.machine).map(|machine| machine.package);
    let packages = packages.unique().join(" ");
    let targets = boards().map(|board| board.target).unique().join(" ");
    let workflow = fill(template!("ci.yml"), &[("packages", &packages), ("targets", &targets)]);
    workflow + if board.machine.is_some() { "      - run: puce test --qemu\n" } else { "" }
}
