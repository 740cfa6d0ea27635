//! The programs that are measured, and what they must compute.

use std::collections::HashMap;
use std::path::PathBuf;

use puce_base::{Context, Error, Result, files};

use crate::{Options, path};

/// One program, in `workloads/SET/NAME.puce` with its twins in C and Lua beside it.
pub struct Workload {
    pub name: String,
    /// `base`, `tune`, or `held-out` for those that tuning never looks at.
    pub set: String,
    /// The argument of `run`.
    pub n: i32,
    result: i32,
    /// Its row of `peers.tsv`. Only the base set has one.
    recorded: Row,
}

type Row = HashMap<String, String>;

/// The workloads that the command line asks for.
pub fn selected(options: &Options) -> Result<Vec<Workload>> {
    let peers = rows("workloads/peers.tsv")?;
    let workload = |row: Row| {
        let recorded = peers.iter().find(|peer| peer["workload"] == row["workload"]);
        Ok(Workload {
            name: row["workload"].clone(),
            set: row["set"].clone(),
            n: row["n"].parse().context("bad argument in workloads.tsv")?,
            result: row["result"].parse().context("bad result in workloads.tsv")?,
            recorded: recorded.cloned().unwrap_or_default(),
        })
    };
    let rows = rows("workloads/workloads.tsv")?;
    let mut all = rows.into_iter().map(workload).collect::<Result<Vec<_>>>()?;
    if let Some(name) = options.only.iter().find(|name| !all.iter().any(|w| w.answers_to(name))) {
        return Err(Error::Usage(format!("no workload or set is called `{name}`")));
    }
    all.retain(|w| options.only.is_empty() || options.only.iter().any(|name| w.answers_to(name)));
    Ok(all)
}

impl Workload {
    fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.set == name
    }

    /// Its source in one language.
    pub fn source(&self, extension: &str) -> PathBuf {
        path(&format!("workloads/{}/{}.{extension}", self.set, self.name))
    }

    /// A figure from `peers.tsv`.
    pub fn recorded(&self, column: &str) -> Option<f64> {
        self.recorded.get(column)?.parse().ok()
    }

    /// Refuses a wrong result, so that no figure comes from a wrong run.
    pub fn check(&self, engine: &str, result: i32) -> Result {
        if result == self.result {
            return Ok(());
        }
        Err(Error::refused(format!("{} on {engine} gave {result}, not {}", self.name, self.result)))
    }
}

fn rows(file: &str) -> Result<Vec<Row>> {
    let text = files::read_text(&path(file))?;
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let titles: Vec<_> = lines.next().into_iter().flatten().collect();
    Ok(lines.map(|cells| titles.iter().cloned().zip(cells).collect()).collect())
}
