//! `parse_int` and `parse_float` against Rust's `parse`.

use crate::{any_float, awkward_floats, samples, with_script};

/// Checks that the method gives each text's expected cell, or else a `Parse` fault.
fn check(method: &str, texts: impl Iterator<Item = String>, expected: fn(&str) -> Option<u32>) {
    let bits = if method == "parse_float" { "math.to_bits(value)" } else { "value as u32" };
    let source = format!(
        "var text: string<400>
        pub fn push(word: u32, count: int) {{
            for i in 0..count {{ text.push((word >> (8 * i)) as u8) }}
        }}
        pub fn parse() -> u32 {{
            try {{
                let value = text.{method}()
                text.clear()
                return {bits}
            }} catch error {{
                text.clear()
                print(error.kind)
                return 0
            }}
        }}"
    );
    with_script(&source, |script| {
        for text in texts {
            for chunk in text.as_bytes().chunks(4) {
                let word = chunk.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
                script.call("push(u32,int)", &[word, chunk.len() as u32]).unwrap();
            }
            let cell = script.call("parse()->u32", &[]).unwrap();
            let expected = expected(&text).map_or((0, "Parse\n"), |cell| (cell, ""));
            assert_eq!((cell, script.output.0.as_str()), expected, "{text:?}");
        }
    });
}

fn check_floats(texts: impl Iterator<Item = String>) {
    let finite = |text: &str| text.parse().ok().filter(|x: &f32| x.is_finite()).map(f32::to_bits);
    check("parse_float", texts, finite);
}

fn jumbles(count: usize) -> impl Iterator<Item = String> {
    samples(count, |random| {
        let length = random.usize(..8);
        (0..length)
            .map(|_| random.choice(b"00123789..eE+- /:").map(|&c| char::from(c)).unwrap())
            .collect()
    })
}

#[test]
fn floats_read_back() {
    check_floats(awkward_floats().chain(samples(2_000, any_float)).map(|x| format!("{x:?}")));
}

#[test]
fn midpoints_and_their_neighbours_round_correctly() {
    let sizes = awkward_floats().step_by(5).chain([0.0, f32::MAX]).chain(samples(150, any_float));
    check_floats(sizes.map(f32::abs).filter(|x| x.is_finite()).flat_map(|x| {
        let midpoint = (f64::from(x) + f64::from(x.next_up()).min(2f64.powi(128))) / 2.0;
        let exact = format!("{midpoint:.160e}");
        [exact.replace("0e", "1e"), format!("{:.130e}", midpoint.next_down()), exact]
    }));
}

#[test]
fn long_exponents_and_runs_of_zeros() {
    let zeros = "0".repeat(300);
    let long = [format!("0.{zeros}15e301"), format!("15{zeros}e-301"), format!("{zeros}7")];
    let huge = ["1e99999999999", "1e-99999999999", "0e99999999999", "1e000000000000000002"];
    check_floats(long.into_iter().chain(huge.map(String::from)));
}

#[test]
fn floats_have_the_grammar_of_rust() {
    check_floats(jumbles(5_000));
}

#[test]
fn integers() {
    let edges = [i32::MIN, i32::MAX].map(i64::from).into_iter().flat_map(|x| x - 12..x + 12);
    let numbers = edges.chain(samples(1_000, |random| random.i64(..) >> random.u32(20..64)));
    let texts = numbers.map(|x| x.to_string()).chain(jumbles(2_000));
    check("parse_int", texts, |text| text.parse().ok().map(i32::cast_unsigned));
}
