//! Templates: texts with `{{name}}` where a value goes.

use std::path::Path;

use puce_base::{Result, files};

/// The text of a file in `templates/`.
macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../templates/", $name))
    };
}
pub(crate) use template;

pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    values.iter().fold(template.to_owned(), |text, (name, value)| {
        text.replace(&["{{", name, "}}"].concat(), value)
    })
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, text: &str) -> Result {
    files::create_folder(path.parent().unwrap_or(path))?;
    files::write(path, text.as_bytes())
}
