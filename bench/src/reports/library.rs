//! What each part of the library costs a script that uses it.

use std::path::Path;

use puce_base::Result;
use puce_compiler::Level;
use puce_script::{MessageFormat, Source, Target};

use crate::firmware::{Build, Firmware};
use crate::table::Table;
use crate::{M4F, Options};

const ROUNDS: i32 = 100;

/// A title, and a statement that may use the round's number `i` and a float `x` made from it.
const USES: &[(&str, &str)] = &[
    ("an `int` into a buffer", r#"text.append("{i * 123}")"#),
    ("`{n:04x}` into a buffer", r#"text.append("{i * 123:04x}")"#),
    ("`{x:.2}` into a buffer", r#"text.append("{x:.2}")"#),
    ("`{x}` into a buffer", r#"text.append("{x}")"#),
    ("`{x}` into a buffer, near 1e-30", r#"text.append("{x * 1e-31}")"#),
    ("`parse_int` of 5 digits", r#"sum += ["12345", "54321"][i & 1].parse_int()"#),
    ("`parse_float` of 4 digits", r#"sum += ["21.57", "3.142"][i & 1].parse_float()"#),
    ("`math.sin`", "sum += math.sin(x)"),
    ("`math.sin` above 128", "sum += math.sin(x + 1000)"),
    ("`math.atan2`", "sum += math.atan2(x, 3)"),
    ("`math.exp`", "sum += math.exp(x)"),
    ("`math.ln`", "sum += math.ln(x)"),
    ("`math.pow`", "sum += math.pow(x, 2.2)"),
    ("filling and sorting 100 `int`s", "for k in 0..100 { a[k] = (k * 37 + i) % 101 }; a.sort()"),
];

pub fn report(_: &Options) -> Result<String> {
    let firmware = Firmware::new(M4F, Build::Ordinary)?;
    let measure = |statement: &str| -> Result<[f64; 2]> {
        let text = format!(
            "var text: string<32>; var sum = 0.0; var a: [int; 100]
            pub fn run(n: int) -> int {{
                for i in 0..n {{ let x = i * 0.37 + 0.1; sum += x; text.clear(); {statement} }}
                text.len() + a[n - 1] + (sum > 0.0) as int
            }}"
        );
        let source =
            Source::new(Path::new("library.puce"), text, Target::stock(None), Level::Speed);
        let script = source.compile(MessageFormat::Human)?;
        let (_, costs) = firmware.call(&script, "run", ROUNDS, 1)?;
        Ok([costs["run"] / f64::from(ROUNDS), script.image.len() as f64])
    };
    let base = measure("")?;
    let mut table = Table::new(["use", "instructions", "image bytes"]);
    for (title, statement) in USES {
        let cost = measure(statement)?;
        let [instructions, bytes] = [0, 1].map(|at| format!("{:.0}", cost[at] - base[at]));
        table.row([(*title).to_owned(), instructions, bytes]);
    }
    Ok(table.to_string())
}
