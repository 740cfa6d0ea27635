//! A project's own firmware crate, for which a board's stock firmware is the template.

use std::path::Path;

use puce_base::{Context, Error, Result};
use puce_boards::Board;
use puce_firmware::stock;
use toml::{Table, Value};

use crate::template::{fill, template, write};

/// The line of each stock `main.rs` that the project's own function replaces.
const PLACEHOLDER: &str =
    "    // `puce new --with-firmware` puts the project's own function here.\n";

/// What a board's crate needs from `firmware/`. The rest of that folder is other programs.
const LIBRARIES: [&str; 3] = ["firmware/Cargo.toml", "firmware/embassy/", "firmware/runtime/"];

/// Writes a copy of the board's stock firmware as a crate of its own, with Puce's crates in `puce/`.
pub fn create(folder: &Path, board: &Board) -> Result {
    stock::unpack(&folder.join("puce"), |path| {
        !path.starts_with("firmware/") || LIBRARIES.iter().any(|start| path.starts_with(start))
    })?;
    let own = format!("firmware/boards/{}/", board.name);
    for (path, bytes) in stock::SOURCES {
        let Some(name) = path.strip_prefix(&own) else { continue };
        let text = str::from_utf8(bytes).context(path)?;
        let text = match name {
            "interface.puce" | puce_boards::FILE_NAME => continue,
            "Cargo.toml" => manifest(text)?,
            _ => text
                .replace("\r\n", "\n")
                .replace(PLACEHOLDER, template!("firmware/function.rs.in")),
        };
        write(&folder.join(name), &text)?;
    }
    let config = fill(template!("firmware/config.toml"), &[("target", board.target)]);
    write(&folder.join(".cargo/config.toml"), &config)?;
    write(&folder.join("rustfmt.toml"), carried("rustfmt.toml")?)?;
    write(&folder.join("Cargo.lock"), carried("firmware/Cargo.lock")?)
}

fn carried(path: &str) -> Result<&'static str> {
    let file = stock::SOURCES.iter().find(|(name, _)| *name == path);
    str::from_utf8(file.ok_or_else(|| Error::refused(format!("{path} is not carried")))?.1)
        .context(path)
}

/// The board's manifest, with what it inherited from its workspace written out.
fn manifest(board: &str) -> Result<String> {
    let board: Table = board.parse().context("the board's manifest")?;
    let root: Table = carried("firmware/Cargo.toml")?.parse().context("firmware/Cargo.toml")?;
    let mut text = String::new();
    for section in ["features", "dependencies", "build-dependencies"] {
        let Some(Value::Table(items)) = board.get(section) else { continue };
        text += &format!("\n[{section}]\n");
        for (name, item) in items {
            let mut item = item.clone();
            if let Value::Table(own) = &mut item {
                if own.remove("workspace").is_some() {
                    inherit(own, &root["workspace"]["dependencies"][name]);
                }
                if let Some(Value::String(path)) = own.get_mut("path") {
                    *path = carried_at(path);
                }
            }
            text += &format!("{name} = {item}\n");
        }
    }
    Ok(fill(template!("firmware/Cargo.toml.in"), &[("dependencies", &text)]))
}

/// Adds a workspace's entry for a dependency to a member's, as cargo does.
fn inherit(own: &mut Table, shared: &Value) {
    let Value::Table(shared) = shared else {
        return own.extend([("version".into(), shared.clone())]);
    };
    for (key, value) in shared {
        match (own.get_mut(key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend(more.clone()),
            _ => own.extend([(key.clone(), value.clone())]),
        }
    }
}

/// Where a project has the crate that a board, or the workspace in `firmware/`, finds at `path`.
fn carried_at(path: &str) -> String {
    let path = path.strip_prefix("../../").unwrap_or(path);
    path.strip_prefix("../").map_or(format!("puce/firmware/{path}"), |path| format!("puce/{path}"))
}
