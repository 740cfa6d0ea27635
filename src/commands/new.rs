//! `puce new`.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::board::Board;
use crate::{Context, Error, Result, files, project, stock};

/// Start a project: a script with a test, and its puce.toml
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce new heater --board microbit
  puce new heater --with-firmware")]
pub struct Args {
    /// The folder to create
    name: PathBuf,
    /// The board that the project is for; see `puce boards`
    #[arg(long, value_parser = Board::named, default_value = "mps2-an386")]
    board: &'static Board,
    /// Also make a Rust firmware crate, which gives the script a function of its own
    #[arg(long)]
    with_firmware: bool,
}

/// The function that a new firmware has and the stock one lacks.
const OWN_FUNCTION: &str = "
    /// Counts the bits that are set. Add your own functions beside this one.
    fn count_ones(&mut self, bits: u32) -> i32 {
        bits.count_ones() as i32
    }
";

const OWN_CALL: &str = "\
// `count_ones` is written in Rust, in firmware/src/main.rs.
print(\"0xF0F0 has {count_ones(0xF0F0)} bits set\")

";

impl Args {
    pub fn run(self) -> Result {
        let Self { name: folder, board, with_firmware } = self;
        if folder.read_dir().map_or(folder.exists(), |mut entries| entries.next().is_some()) {
            return Err(Error::refused(format!("{} exists already", folder.display()))
                .with_remedy("name a new or an empty folder"));
        }
        let mut script = include_str!("../templates/main.puce").to_owned();
        let mut choices = format!("script = \"main.puce\"\nboard = \"{}\"\n", board.name);
        if with_firmware {
            write_firmware(&folder.join("firmware"), board)?;
            script.insert_str(0, OWN_CALL);
            choices += "firmware = \"firmware\"\n";
            if board.machine.is_some() {
                choices += "# The simulator lacks this firmware's own functions.\nqemu = true\n";
            }
        }
        write(&folder.join("main.puce"), script)?;
        write(&folder.join(project::FILE_NAME), choices)?;
        write(&folder.join(".gitignore"), "*.pbc\n*.pbc.map\ntarget/\n")?;
        write(&folder.join(".github/workflows/scripts.yml"), include_str!("../templates/ci.yml"))?;
        eprintln!("created {}; in it, try `puce run` and `puce test`", folder.display());
        Ok(())
    }
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result {
    files::create_folder(path.parent().unwrap_or(path))?;
    files::write(path, content.as_ref())
}

/// Writes a copy of the board's stock firmware as a crate of its own, with Puce's crates in `puce/`.
fn write_firmware(folder: &Path, board: &Board) -> Result {
    let own = format!("firmware/boards/{}/", board.name);
    stock::unpack(&folder.join("puce"), |path| {
        let programs = ["firmware/boards/", "firmware/examples/", "firmware/footprint/"];
        !programs.iter().any(|start| path.starts_with(start))
    })?;
    for (path, bytes) in stock::SOURCES {
        let Some(name) = path.strip_prefix(&own) else { continue };
        let text = str::from_utf8(bytes).context(path)?;
        match name {
            "interface.puce" => {}
            "Cargo.toml" => write(&folder.join(name), manifest(text)?)?,
            "src/main.rs" => write(&folder.join(name), with_own_function(text)?)?,
            _ => write(&folder.join(name), text)?,
        }
    }
    write(&folder.join("Cargo.lock"), carried("firmware/Cargo.lock")?)
}

fn carried(path: &str) -> Result<&'static str> {
    let file = stock::SOURCES.iter().find(|(name, _)| *name == path);
    str::from_utf8(file.ok_or_else(|| Error::refused(format!("{path} is not carried")))?.1)
        .context(path)
}

/// The board's manifest, made the root of a workspace like the one that it came from.
fn manifest(board: &str) -> Result<String> {
    let mut manifest: Table = board.parse().context("the board's manifest")?;
    let mut root: Table = carried("firmware/Cargo.toml")?.parse().context("firmware/Cargo.toml")?;
    manifest["package"]["name"] = "firmware".into();
    if let Some(binary) = manifest.get_mut("bin").and_then(|binaries| binaries.get_mut(0)) {
        binary["name"] = "firmware".into();
    }
    if let Some(Value::Table(mut workspace)) = root.remove("workspace") {
        workspace.remove("members");
        workspace.insert("exclude".into(), vec!["puce"].into());
        let dependencies = workspace["dependencies"].as_table_mut().into_iter().flatten();
        for path in dependencies.filter_map(|(_, dependency)| dependency.get_mut("path")) {
            let old = path.as_str().unwrap_or_default();
            let new = old.strip_prefix("../").map_or(format!("firmware/{old}"), String::from);
            *path = format!("puce/{new}").into();
        }
        manifest.insert("workspace".into(), workspace.into());
    }
    Ok(manifest.to_string())
}

/// Adds [`OWN_FUNCTION`] to the block that has the `firmware` attribute.
fn with_own_function(main: &str) -> Result<String> {
    let body = || {
        let attribute = main.find("#[puce_vm::firmware")?;
        let block = attribute + main[attribute..].find("\nimpl ")?;
        Some(block + main[block..].find('{')? + 1)
    };
    let body =
        body().ok_or_else(|| Error::refused("this board's firmware cannot be a template"))?;
    Ok([&main[..body], OWN_FUNCTION, &main[body..]].concat())
}
