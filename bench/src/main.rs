//! The benchmark. Each report checks its results, then prints Markdown tables.

mod reports;
mod table;

use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use reports::REPORTS;

/// Measures Puce's speed and size.
#[derive(Parser)]
pub struct Options {
    /// The reports to print; all of them if none is named
    #[arg(value_parser = PossibleValuesParser::new(REPORTS.iter().map(|(name, _)| name)))]
    reports: Vec<String>,
    /// Only these workloads or sets of workloads
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    for (name, report) in REPORTS {
        if options.reports.is_empty() || options.reports.iter().any(|asked| asked == name) {
            match report(&options) {
                Ok(markdown) => println!("{markdown}"),
                Err(error) => {
                    eprint!("{}", error.report());
                    return ExitCode::FAILURE;
                }
            }
        }
    }
    ExitCode::SUCCESS
}
