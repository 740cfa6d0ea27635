//! Tables with a row for each workload, and a geometric mean for each set.

use puce_base::Result;

use crate::table::Table;
use crate::workloads::Workload;

/// A column's title, and the decimals that it shows.
pub type Column = (&'static str, usize);

/// The table of the figures that `measure` gives for each workload, one for each column.
pub fn by_workload(
    workloads: &[Workload],
    columns: &[Column],
    mut measure: impl FnMut(&Workload) -> Result<Vec<Option<f64>>>,
) -> Result<String> {
    let mut table = Table::new(["workload"].into_iter().chain(columns.iter().map(|c| c.0)));
    let mut add = |name: String, figures: &[Option<f64>]| {
        let cells = figures.iter().zip(columns).map(|(figure, &(_, decimals))| {
            figure.map_or(String::new(), |figure| format!("{figure:.decimals$}"))
        });
        table.row([name].into_iter().chain(cells));
    };
    for set in workloads.chunk_by(|a, b| a.set == b.set) {
        let rows = set.iter().map(&mut measure).collect::<Result<Vec<_>>>()?;
        for (workload, row) in set.iter().zip(&rows) {
            add(workload.name.clone(), row);
        }
        let mean = |column: usize| geometric_mean(rows.iter().filter_map(|row| row[column]));
        add(format!("**{}**", set[0].set), &(0..columns.len()).map(mean).collect::<Vec<_>>());
    }
    Ok(table.to_string())
}

/// `figure` as a multiple of `unit`.
pub fn ratio(figure: Option<f64>, unit: Option<f64>) -> Option<f64> {
    Some(figure? / unit?)
}

fn geometric_mean(figures: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<_> = figures.map(f64::ln).collect();
    let count = logarithms.len() as f64;
    (count > 0.0).then(|| (logarithms.iter().sum::<f64>() / count).exp())
}
