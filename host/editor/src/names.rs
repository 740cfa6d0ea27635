//! The names by which the compiler knows files, and the URIs by which an editor does.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use url::Url;

/// The path in a URI that names a local file. Any other URI, such as `untitled:1`, is its own name.
pub fn name_of(uri: &Uri) -> String {
    let url = Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok()).map_or_else(|| uri.to_string(), normal)
}

/// The usual URI of a file that the editor has not named.
pub fn uri_of(name: &str) -> Uri {
    Url::from_file_path(name).map_or_else(|()| name.into(), |url| url.as_str().into())
}

/// One spelling for a path, whichever separators it was joined with.
pub fn normal(path: impl AsRef<Path>) -> String {
    path.as_ref().components().collect::<PathBuf>().to_string_lossy().into_owned()
}

/// The name of a file without the links that lead to it.
pub fn real_name(name: &str) -> String {
    normal(puce_base::files::real_path(Path::new(name)))
}

/// Whether two names lead to one file.
pub fn is_same_file(one: &str, other: &str) -> bool {
    Path::new(one) == Path::new(other) || real_name(one) == real_name(other)
}
