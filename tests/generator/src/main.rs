//! A long run of generated scripts.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use puce_generator::{Finding, Inconclusive, Setting, generate, judge, shrink};

/// Compares generated scripts with the oracle, and saves each failure, shrunk.
#[derive(Parser)]
struct Args {
    /// How many scripts to try
    #[arg(default_value_t = 10_000)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Where failures go
    #[arg(long, default_value = "target/finds")]
    out: PathBuf,
    /// Stop after this many failures
    #[arg(long, default_value_t = 10)]
    failures: u64,
    /// Print the scripts instead of running them
    #[arg(long)]
    show: bool,
}

#[derive(Debug, Default)]
struct Tally {
    agreed: u64,
    of_which_faulted: u64,
    refused_for_aliasing: u64,
    inconclusive: u64,
    failed: u64,
    source_bytes: usize,
}

fn main() -> std::io::Result<ExitCode> {
    let args = Args::parse();
    // Shrinking repeats a panic hundreds of times; the saved script has its message.
    std::panic::set_hook(Box::new(|_| {}));
    let mut tally = Tally::default();
    for seed in args.from..args.from.saturating_add(args.count) {
        let script = generate(seed, Setting::Desktop);
        let source = script.source();
        if args.show {
            println!("// seed {seed}\n{source}");
            continue;
        }
        tally.source_bytes += source.len();
        match judge(&source, &|_| {}) {
            Ok(transcript) => {
                tally.agreed += 1;
                tally.of_which_faulted += u64::from(transcript.fault.is_some());
            }
            Err(Finding::Inconclusive(Inconclusive::Aliased)) => tally.refused_for_aliasing += 1,
            Err(Finding::Inconclusive(_)) => tally.inconclusive += 1,
            Err(finding) => {
                let path = args.out.join(format!("{seed}.puce"));
                let summary = finding.to_string();
                println!("{}: {}", path.display(), summary.lines().next().unwrap_or_default());
                std::fs::create_dir_all(&args.out)?;
                std::fs::write(path, shrink(script, &finding, &|_| {}))?;
                tally.failed += 1;
            }
        }
        if tally.failed == args.failures {
            break;
        }
        if seed % 10_000 == 9_999 {
            eprintln!("up to seed {seed}: {tally:?}");
        }
    }
    eprintln!("{tally:?}");
    Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
