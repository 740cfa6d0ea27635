//! The benchmark. Each report checks its results, then prints Markdown tables.

mod engines;
mod figures;
mod firmware;
mod reports;
mod table;
mod workloads;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use clap::builder::PossibleValuesParser;
use puce_base::files;

use reports::REPORTS;

/// The board that the headline figures come from.
const M4F: &str = "mps2-an386";

/// The two workspaces, from `bench/`.
const ROOT: &str = "..";
const FIRMWARE: &str = "../firmware";

/// The remedy for any missing tool.
const INSTALL: &str = "run `tools/setup bench`";

/// Measures Puce's speed and size.
#[derive(Parser)]
pub struct Options {
    /// The reports to print; all of them if none is named
    #[arg(value_parser = PossibleValuesParser::new(REPORTS.iter().map(|(name, _)| name)))]
    reports: Vec<String>,
    /// Only these workloads or sets (base, tune, held-out); for `flash`, only these boards
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Also put each report between its markers in the pages of docs/
    #[arg(long, conflicts_with = "only")]
    write: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let is_asked = |name: &str| options.reports.iter().any(|asked| asked == name);
    let mut asked = REPORTS.iter().filter(|(name, _)| options.reports.is_empty() || is_asked(name));
    let outcome = asked.try_for_each(|(name, report)| {
        let markdown = report(&options)?;
        writeln!(std::io::stdout(), "## {name}\n\n{markdown}")?;
        if options.write { update_docs(name, &markdown) } else { Ok(()) }
    });
    outcome.map_or_else(
        |error| {
            eprint!("{}", error.report());
            ExitCode::from(error.exit_status())
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Replaces what stands between `<!-- report NAME -->` and `<!-- end -->`, in any page.
fn update_docs(name: &str, markdown: &str) -> puce_base::Result {
    let marker = format!("<!-- report {name} -->\n");
    for page in std::fs::read_dir(path(ROOT).join("docs"))? {
        let page = page?.path();
        if page.extension().is_some_and(|extension| extension == "md")
            && let Some((before, rest)) = files::read_text(&page)?.split_once(&marker)
            && let Some(end) = rest.find("<!-- end -->")
        {
            files::write(&page, [before, &marker, markdown, &rest[end..]].concat().as_bytes())?;
        }
    }
    Ok(())
}

/// The full path of a file in `bench/`.
fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Builds a package of the workspace in the folder `workspace`, and returns its output folder.
fn cargo(
    workspace: &str,
    package: &str,
    target: Option<&str>,
    profile: &str,
    features: &[&str],
) -> puce_base::Result<PathBuf> {
    let output = path(workspace).join("target");
    let mut cargo = Command::new("cargo");
    cargo.current_dir(path(workspace)).args(["build", "--package", package, "--profile", profile]);
    cargo.args(["--features", &features.join(","), "--target-dir"]).arg(&output);
    cargo.args(target.map(|target| format!("--target={target}")));
    puce_base::tools::run(&mut cargo, INSTALL)?;
    Ok(output.join(target.unwrap_or_default()).join(profile))
}
