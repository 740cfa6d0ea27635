//! Calling a `pub fn` from the command line: words become cells, and result cells become text.

use std::time::Duration;

use puce_base::run::Call;
use puce_base::{Error, Result};
use puce_vm::print::{Ending, Format, Kind, Printed, Spec};
use puce_vm::{Image, signature_hash};

/// A `pub fn`, read from its canonical signature such as `set(int,Mode{Off=0,On=1})->bool`.
#[derive(Debug)]
pub struct Entry<'a> {
    signature: &'a str,
    parameters: Vec<&'a str>,
    result: Option<&'a str>,
}

impl<'a> Entry<'a> {
    /// The entry point with this canonical signature, if it is one.
    pub fn parse(signature: &'a str) -> Option<Self> {
        let (list, after) = signature.split_once('(')?.1.rsplit_once(')')?;
        let mut depth = 0;
        let parameters = list.split(|c| {
            depth += i32::from("{[(<".contains(c)) - i32::from("}])>".contains(c));
            c == ',' && depth == 0
        });
        let parameters = parameters.filter(|parameter| !parameter.is_empty()).collect();
        Some(Self { signature, parameters, result: after.strip_prefix("->") })
    }

    /// The call with these arguments.
    pub fn call(&self, arguments: &[String]) -> Result<Call> {
        let (signature, wanted, given) = (self.signature, self.parameters.len(), arguments.len());
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{signature}` takes {wanted} argument{plural}, not {given}");
            return Err(Error::Usage(message));
        }
        let mut cells = Vec::new();
        for (&kind, word) in self.parameters.iter().zip(arguments) {
            let bits = bits(kind, word).ok_or_else(|| {
                Error::Usage(format!("`{word}` is not a value of type {kind}, in `{signature}`"))
            })?;
            cells.push(bits as u32);
            cells.extend(matches!(kind, "i64" | "duration").then_some((bits >> 32) as u32));
        }
        Ok(Call { hash: signature_hash(signature), cells })
    }

    /// The line that shows the call's result, or nothing if it has none.
    pub fn show_result(&self, cells: &[u32], image: &Image<'_>) -> String {
        let Some(kind) = self.result else { return String::new() };
        let [low, high] = [0, 1].map(|index| cells.get(index).copied().unwrap_or(0));
        let number = |kind| {
            let format = Format::new(kind, Spec::default(), Ending::Line);
            Printed::Number { bits: u64::from(high) << 32 | u64::from(low), format }.to_string()
        };
        match kind {
            "bool" => format!("{}\n", low != 0),
            "u32" => number(Kind::U32),
            "i64" => number(Kind::I64),
            "float" => number(Kind::Float),
            "duration" => number(Kind::Duration),
            "string" => {
                // A result can only be constant text, whose reference has its top bit set.
                let start = (low & i32::MAX as u32) as usize;
                let text = image.body.constants.get(start..start + high as usize);
                format!("{}\n", String::from_utf8_lossy(text.unwrap_or_default()))
            }
            _ => match variants(kind).find(|&(_, value)| value == low as i32) {
                Some((name, _)) => format!("{name}\n"),
                None => number(Kind::Int),
            },
        }
    }
}

/// The bits of the value of type `kind` that `word` spells.
fn bits(kind: &str, word: &str) -> Option<i64> {
    fn fitting<T: TryFrom<i128> + Into<i64>>(word: &str) -> Option<i64> {
        T::try_from(integer(word)?).ok().map(T::into)
    }
    match kind {
        "int" => fitting::<i32>(word),
        "u32" => fitting::<u32>(word),
        "i64" => fitting::<i64>(word),
        "u8" => fitting::<u8>(word),
        "i8" => fitting::<i8>(word),
        "u16" => fitting::<u16>(word),
        "i16" => fitting::<i16>(word),
        "bool" => word.parse::<bool>().ok().map(i64::from),
        "float" => word.parse::<f32>().ok().filter(|x| x.is_finite()).map(|x| x.to_bits().into()),
        "duration" => microseconds(word).ok(),
        _ => {
            let variant = word.rsplit('.').next()?;
            variants(kind).find(|&(name, _)| name == variant).map(|(_, value)| value.into())
        }
    }
}

fn integer(word: &str) -> Option<i128> {
    let word = word.replace('_', "");
    let (sign, size) = word.strip_prefix('-').map_or((1, &*word), |size| (-1, size));
    let (radix, digits) = match size.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, size),
    };
    Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
}

/// Reads the argument of `--for`.
pub fn time(word: &str) -> Result<Duration, String> {
    let micros = microseconds(word)?.try_into().map_err(|_| "it cannot be negative")?;
    Ok(Duration::from_micros(micros))
}

/// A duration as scripts write it, such as `500ms` or `1.5s`.
fn microseconds(word: &str) -> Result<i64, String> {
    const UNITS: [(&str, i128); 5] =
        [("us", 1), ("ms", 1_000), ("s", 1_000_000), ("min", 60_000_000), ("h", 3_600_000_000)];
    let exact = || {
        let (number, unit) = UNITS.iter().find_map(|&(u, n)| Some((word.strip_suffix(u)?, n)))?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let scaled = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(unit)?;
        let scale = 10_i128.checked_pow(fraction.len() as u32)?;
        (scaled % scale == 0).then(|| (scaled / scale).try_into().ok())?
    };
    exact().ok_or_else(|| "write whole microseconds with a unit: us, ms, s, min or h".into())
}

/// The names and values in an enum's canonical text; none for another type.
fn variants(kind: &str) -> impl Iterator<Item = (&str, i32)> {
    let list = kind.split_once('{').map_or("", |(_, list)| list.trim_end_matches('}'));
    list.split(',').filter_map(|variant| {
        let (name, value) = variant.split_once('=')?;
        Some((name, value.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_become_cells() {
        let entry = Entry::parse("f(int,Mode{Off=0,On=4},duration,float,u8)->int").unwrap();
        let words = ["-0x10", "Mode.On", "-1.5ms", "0.5", "255"].map(String::from);
        let cells = [-16, 4, -1500, -1, 0x3f00_0000, 255].map(|cell: i32| cell as u32);
        assert_eq!(entry.call(&words).unwrap().cells, cells);
    }

    #[test]
    fn values_that_do_not_fit_are_refused() {
        let wrong = [("u8", "256"), ("int", "2147483648"), ("u32", "-1"), ("float", "1e39")];
        for (kind, word) in wrong.into_iter().chain([("duration", "0.5us"), ("duration", "5")]) {
            assert_eq!(bits(kind, word), None, "{word} as {kind}");
        }
    }
}
