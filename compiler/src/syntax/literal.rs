//! The values of numbers, characters and text.

use std::ops::Range;

use super::tree::ExprKind;
use super::{Advice, Dialect};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// Each unit of time, in microseconds.
const UNITS: [(&str, u128); 5] =
    [("us", 1), ("ms", 1_000), ("s", 1_000_000), ("min", 60_000_000), ("h", 3_600_000_000)];

pub(super) fn is_unit(word: &str) -> bool {
    UNITS.iter().any(|(unit, _)| *unit == word)
}

fn refuse<T>(title: impl Into<String>, span: Span, hint: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::error(title, span).hint(hint)))
}

/// The integer, float or duration that a number token stands for.
pub(super) fn number(written: &str, span: Span, dialect: Dialect) -> Result<ExprKind> {
    let text = written.replace('_', "");
    let (radix, base) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, "hexadecimal digits are `0` to `9` and `A` to `F`"),
        [b'0', b'b' | b'B', ..] => (2, "binary digits are `0` and `1`"),
        [b'0', b'o', ..] => (8, "octal digits are `0` to `7`"),
        _ => return decimal(&text, span, dialect),
    };
    let digits = &text[2..];
    match digits.find(|digit: char| !digit.is_digit(radix)) {
        Some(end) if end > 0 && digits[end..].starts_with(['u', 'U', 'l', 'L', 'i']) => {
            unknown_suffix(&text[..2 + end], &digits[end..], span)
        }
        None if !digits.is_empty() => integer(digits, radix, span, dialect),
        _ => refuse(format!("`{written}` is not a number"), span, base),
    }
}

fn integer(digits: &str, radix: u32, span: Span, dialect: Dialect) -> Result<ExprKind> {
    u64::from_str_radix(digits, radix).map(ExprKind::Int).or_else(|_| {
        let hint = dialect.advise("the widest integer type, `i64`, has 64 bits", Advice::TooLarge);
        refuse("this integer is too large", span, hint)
    })
}

fn decimal(text: &str, span: Span, dialect: Dialect) -> Result<ExprKind> {
    let digits_from =
        |start: usize| start + text[start..].bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits_from(0);
    let mantissa = if text[whole..].starts_with('.') { digits_from(whole + 1) } else { whole };
    let end = match text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', ..] => {
            digits_from(mantissa + 2)
        }
        _ => mantissa,
    };
    let (value, suffix) = text.split_at(end);
    if let Some(&(_, unit)) = UNITS.iter().find(|(unit, _)| *unit == suffix) {
        return duration(&text[..mantissa], text[mantissa..end].get(1..), unit, span);
    }
    if !suffix.is_empty() {
        return unknown_suffix(value, suffix, span);
    }
    if end == whole {
        return integer(value, 10, span, dialect);
    }
    let is_zero = text[..mantissa].bytes().all(|digit| matches!(digit, b'0' | b'.'));
    let float = dialect.float_name();
    match value.parse::<f32>() {
        Ok(0.0) if !is_zero => refuse(
            format!("this number is too small for a `{float}`"),
            span,
            "the smallest above zero is 1e-45",
        ),
        Ok(value) if value.is_finite() => Ok(ExprKind::Float(value)),
        _ => refuse(
            format!("this number is too large for a `{float}`"),
            span,
            "the largest is 3.4028235e38",
        ),
    }
}

/// Exact, where going through a float would make `0.1s` a microsecond short or long.
fn duration(mantissa: &str, exponent: Option<&str>, unit: u128, span: Span) -> Result<ExprKind> {
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let exact = || {
        let power = exponent.map_or(Ok(0), str::parse::<i32>).ok()?;
        let power = power.checked_sub(fraction.len() as i32)?;
        let scaled = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(unit)?;
        let scale = 10u128.checked_pow(power.unsigned_abs())?;
        let (micros, rest) = if power < 0 {
            (scaled / scale, scaled % scale)
        } else {
            (scaled.checked_mul(scale)?, 0)
        };
        Some((i64::try_from(micros).ok()?, rest))
    };
    match exact() {
        Some((micros, 0)) => Ok(ExprKind::Duration(micros)),
        Some(_) => {
            refuse("this duration has a fraction of a microsecond", span, "the finest is `1us`")
        }
        None => {
            refuse("this duration is out of range", span, "a duration is 64 bits of microseconds")
        }
    }
}

fn unknown_suffix(value: &str, suffix: &str, span: Span) -> Result<ExprKind> {
    let hint = match suffix.to_lowercase().as_str() {
        "f" | "f32" | "f64" if value.contains(['.', 'e']) => format!("write `{value}`"),
        "f" | "f32" | "f64" => format!("write `{value}.0`"),
        "u" | "l" | "ul" | "ll" | "ull" | "usize" => {
            format!("write `{value}`: it takes the type that it needs")
        }
        ty @ ("u8" | "i8" | "u16" | "i16" | "u32" | "i32" | "i64") => {
            format!("write `{value}`, or `{value} as {ty}`")
        }
        "sec" | "secs" | "seconds" | "s" => format!("write `{value}s`"),
        "µs" | "μs" => format!("write `{value}us`"),
        _ => {
            "the units are `us`, `ms`, `s`, `min` and `h`; a name cannot start with a digit".into()
        }
    };
    refuse(format!("a number cannot end with `{suffix}`"), span, hint)
}

/// What one escape stands for.
enum Escaped {
    Byte(u8),
    Character(char),
}

/// The length of the escape that `text` starts with, well formed or not.
fn escape_length(text: &str) -> usize {
    let hex_from = |start: usize| text[start..].bytes().take_while(u8::is_ascii_hexdigit).count();
    match text.as_bytes() {
        [_, b'x', ..] => 2 + text[2..].bytes().take(2).take_while(u8::is_ascii_hexdigit).count(),
        [_, b'u', b'{', ..] => {
            let end = 3 + hex_from(3);
            end + usize::from(text[end..].starts_with('}'))
        }
        _ => 1 + text[1..].chars().next().map_or(0, char::len_utf8),
    }
}

fn escape(text: &str, span: Span) -> Result<Escaped> {
    let code = |digits| u32::from_str_radix(digits, 16).ok();
    let hint = match &text[1..] {
        "n" => return Ok(Escaped::Byte(b'\n')),
        "r" => return Ok(Escaped::Byte(b'\r')),
        "t" => return Ok(Escaped::Byte(b'\t')),
        "0" => return Ok(Escaped::Byte(0)),
        "\\" | "\"" | "'" => return Ok(Escaped::Byte(text.as_bytes()[1])),
        "{" | "}" => "write `{{` or `}}` for a brace",
        "e" => "write `\\x1b`",
        byte if byte.starts_with('x') => match code(&byte[1..]).filter(|_| byte.len() == 3) {
            Some(byte) => return Ok(Escaped::Byte(byte as u8)),
            None => "`\\x` takes two hexadecimal digits, as in `\\x1b`",
        },
        unicode if unicode.starts_with('u') => {
            let digits = unicode.strip_prefix("u{").and_then(|it| it.strip_suffix('}'));
            match digits.and_then(code).and_then(char::from_u32) {
                Some(character) => return Ok(Escaped::Character(character)),
                None => "`\\u` takes a Unicode character's number in braces, as in `\\u{e9}`",
            }
        }
        _ => r#"the escapes are `\n`, `\r`, `\t`, `\0`, `\\`, `\"`, `\'`, `\x1b` and `\u{e9}`"#,
    };
    refuse(format!("`{text}` is not an escape"), span, hint)
}

/// Whether what stands between single quotes is one character or one escape.
pub(super) fn is_one_character(inside: &str) -> bool {
    match inside.chars().next() {
        Some('\\') => escape_length(inside) == inside.len(),
        Some(first) => first.len_utf8() == inside.len(),
        None => false,
    }
}

/// The integer that a character token stands for.
pub(super) fn character(written: &str, span: Span) -> Result<ExprKind> {
    let inside = &written[1..written.len() - 1];
    let code = match inside.as_bytes() {
        [byte] => u64::from(*byte),
        [b'\\', ..] => match escape(inside, span)? {
            Escaped::Byte(byte) => byte.into(),
            Escaped::Character(character) => character.into(),
        },
        bytes => {
            let hint =
                format!("text is UTF-8, so no one byte of it equals this; write `\"{inside}\"`");
            return refuse(format!("`{inside}` takes {} bytes", bytes.len()), span, hint);
        }
    };
    Ok(ExprKind::Int(code))
}

/// The length of the text literal that `text` starts with, if it and its holes close on this line.
pub(super) fn text_length(text: &str) -> Option<usize> {
    scan(text).map(|(length, _)| length)
}

/// Finds the end of the literal or hole that `text` starts with, and a hole's colon.
fn scan(text: &str) -> Option<(usize, Option<usize>)> {
    let bytes = text.as_bytes();
    let mut open = vec![bytes[0]];
    let (mut at, mut colon) = (1, None);
    while let Some(&innermost) = open.last() {
        let in_text = innermost == b'"';
        // A brace straight inside a quote is a hole, which a format may end.
        let in_hole = matches!(open[..], [b'{'] | [.., b'"', b'{']);
        match bytes[at..] {
            [] | [b'\n' | b'\r', ..] | [b'\\', b'\n' | b'\r', ..] | [b'\\'] => return None,
            [b'\\', ..] if in_text => at += escape_length(&text[at..]) - 1,
            [b'{', b'{', ..] if in_text => at += 1,
            [b'"', ..] if in_text => drop(open.pop()),
            [byte @ (b'{' | b'"'), ..] => open.push(byte),
            _ if in_text => {}
            [b'\\', ..] => return None,
            [b'\'', b'\\', ..] => at += 1 + escape_length(&text[at + 1..]),
            [b'\'', _, b'\'', ..] => at += 2,
            [b':', b':', ..] => at += 1,
            [b':', ..] if in_hole => {
                colon = (open.len() == 1).then_some(at);
                at += text[at..].find(['}', '"', '\n', '\r'])?;
                open.pop().filter(|_| bytes[at] == b'}')?;
            }
            [b'}', ..] => drop(open.pop()),
            _ => {}
        }
        at = (at + 1).min(bytes.len());
    }
    Some((at, colon))
}

/// A piece of a text literal.
pub(super) enum Piece {
    Bytes(Vec<u8>),
    /// `{value:format}`, as offsets in the file.
    Hole {
        value: Range<usize>,
        format: Range<usize>,
        span: Span,
    },
}

/// Splits a text token at its holes and resolves its escapes.
pub(super) fn text(written: &str, span: Span) -> Result<Vec<Piece>> {
    let inside = &written[1..written.len() - 1];
    let (mut pieces, mut bytes, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(plain) = inside[at..].find(['\\', '{', '}']) {
        bytes.extend(&inside.as_bytes()[at..at + plain]);
        at += plain;
        let (rest, offset) = (&inside[at..], span.start as usize + 1 + at);
        let ahead = |length: usize| Span::new(span.file, offset..offset + length);
        at += match rest.as_bytes() {
            [b'{', b'{', ..] | [b'}', b'}', ..] => {
                bytes.push(rest.as_bytes()[0]);
                2
            }
            [b'}', ..] => {
                return refuse("this `}` closes nothing", ahead(1), "write `}}` for a brace");
            }
            [b'{', ..] => {
                let Some((length, colon)) = scan(rest) else {
                    let hint = "write `{name}` for a value, or `{{` for a brace";
                    return refuse("this `{` in text is never closed", ahead(1), hint);
                };
                if !bytes.is_empty() {
                    pieces.push(Piece::Bytes(std::mem::take(&mut bytes)));
                }
                let end = offset + length - 1;
                let value = offset + 1..colon.map_or(end, |colon| offset + colon);
                let format = (value.end + 1).min(end)..end;
                pieces.push(Piece::Hole { value, format, span: ahead(length) });
                length
            }
            _ => {
                let length = escape_length(rest);
                match escape(&rest[..length], ahead(length))? {
                    Escaped::Byte(byte) => bytes.push(byte),
                    Escaped::Character(it) => bytes.extend(it.encode_utf8(&mut [0; 4]).bytes()),
                }
                length
            }
        };
    }
    bytes.extend(&inside.as_bytes()[at..]);
    if !bytes.is_empty() || pieces.is_empty() {
        pieces.push(Piece::Bytes(bytes));
    }
    Ok(pieces)
}
