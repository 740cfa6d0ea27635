//! Values as text, by Rust's own formatting.

use puce_compiler::typed::{Int, Piece, Type};
use puce_vm::FaultKind;
use puce_vm::print::{Align, Spec, Style};

use super::memory::Value;
use super::{Exit, Flow, Inconclusive, Walker};

/// Formats a number with the spec's sign, prefix and zeros, and then this end of a format string.
macro_rules! number {
    ($spec:expr, $end:literal, $($args:tt)*) => {{
        let width = if $spec.zeros { usize::from($spec.width) } else { 0 };
        match ($spec.plus, $spec.prefix) {
            (false, false) => format!(concat!("{:0width$", $end, "}"), $($args)*, width = width),
            (false, true) => format!(concat!("{:#0width$", $end, "}"), $($args)*, width = width),
            (true, false) => format!(concat!("{:+0width$", $end, "}"), $($args)*, width = width),
            (true, true) => format!(concat!("{:+#0width$", $end, "}"), $($args)*, width = width),
        }
    }};
}

fn integer(int: Int, value: i64, spec: Spec) -> String {
    let bits = value as u64 & u64::MAX >> (64 - int.bits());
    match spec.style {
        Style::Hex => number!(spec, "x", bits),
        Style::UpperHex => number!(spec, "X", bits),
        Style::Binary => number!(spec, "b", bits),
        Style::Octal => number!(spec, "o", bits),
        _ => number!(spec, "", value),
    }
}

fn float(value: f32, spec: Spec) -> String {
    match (spec.style, spec.precision.map(usize::from)) {
        (Style::Exponent, None) => number!(spec, "e", value),
        (Style::Exponent, Some(decimals)) => number!(spec, ".1$e", value, decimals),
        (Style::UpperExponent, None) => number!(spec, "E", value),
        (Style::UpperExponent, Some(decimals)) => number!(spec, ".1$E", value, decimals),
        (_, None) => number!(spec, "?", value),
        (_, Some(decimals)) => number!(spec, ".1$", value, decimals),
    }
}

fn duration(microseconds: i64) -> String {
    let (sign, size) = (if microseconds < 0 { "-" } else { "" }, microseconds.unsigned_abs());
    match size {
        0 => "0s".into(),
        _ => format!("{sign}{:?}", std::time::Duration::from_micros(size)).replace('µ', "u"),
    }
}

fn pad(text: &str, spec: Spec, natural: Align) -> String {
    let room = usize::from(spec.width).saturating_sub(text.chars().count());
    let fill = |count| char::from(spec.fill).to_string().repeat(count);
    let before = match if spec.align == Align::Natural { natural } else { spec.align } {
        Align::Right => room,
        Align::Centre => room / 2,
        Align::Left | Align::Natural => 0,
    };
    fill(before) + text + &fill(room - before)
}

impl Walker<'_> {
    /// Evaluates the values among the pieces.
    fn values(&mut self, pieces: &[Piece]) -> Flow<Vec<Value>> {
        let operands = pieces.iter().filter_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Value(expr, _) => Some(expr),
        });
        let mut values = self.operands(operands, |_| false)?.into_iter();
        let value = |piece: &Piece| matches!(piece, Piece::Value(..)).then(|| values.next())?;
        Ok(pieces.iter().map(value).map(|value| value.unwrap_or(Value::Unit)).collect())
    }

    fn piece(&self, piece: &Piece, value: Value) -> Flow<Vec<u8>> {
        match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Value(expr, spec) => self.show(&expr.ty, value, *spec),
        }
    }

    pub fn print(&mut self, pieces: &[Piece]) -> Flow<()> {
        for (piece, value) in pieces.iter().zip(self.values(pieces)?) {
            let text = self.piece(piece, value)?;
            self.world.output += &String::from_utf8_lossy(&text);
        }
        self.world.output.push('\n');
        Ok(())
    }

    pub fn append(&mut self, ty: &Type, buffer: Value, pieces: &[Piece]) -> Flow<()> {
        let values = self.values(pieces)?;
        let mut text = self.world.memory.bytes(ty, buffer);
        for (piece, value) in pieces.iter().zip(values) {
            text.extend(self.piece(piece, value)?);
        }
        let list = self.world.memory.list(buffer.address());
        if text.len() > list.capacity {
            return Err(FaultKind::Full.into());
        }
        list.length = text.len();
        let start = list.start;
        for (slot, byte) in self.world.memory.0[start..].iter_mut().zip(text) {
            *slot = Value::Int(byte.into());
        }
        Ok(())
    }

    fn show(&self, ty: &Type, value: Value, spec: Spec) -> Flow<Vec<u8>> {
        let number = |text: String| Ok(pad(&text, spec, Align::Right).into());
        let text: Vec<u8> = match ty {
            Type::Int(int) => return number(integer(*int, value.int(), spec)),
            Type::Float => return number(float(value.float(), spec)),
            Type::Duration => duration(value.int()).into(),
            Type::Bool => value.holds().to_string().into(),
            Type::Enum(definition) => {
                let variant =
                    definition.variants.iter().find(|(_, it)| value.int() == i64::from(*it));
                variant.expect("an enum holds one of its variants").0.clone().into()
            }
            Type::Fault => match self.caught(value) {
                fault if fault.message.is_empty() => fault.kind.message().into(),
                fault => fault.message.clone(),
            },
            Type::Text | Type::Buffer(_) => self.world.memory.bytes(ty, value),
            _ => self.show_contents(ty, value)?,
        };
        if spec == Spec::default() {
            return Ok(text);
        }
        // Bytes that are not UTF-8 have no width.
        let text = String::from_utf8(text).or(Err(Exit::GiveUp(Inconclusive::Unspecified)))?;
        let shown = text.chars().take(spec.precision.map_or(usize::MAX, usize::from));
        Ok(pad(&String::from_iter(shown), spec, Align::Left).into())
    }

    fn show_contents(&self, ty: &Type, whole: Value) -> Flow<Vec<u8>> {
        let mut shown = Vec::new();
        for (nth, (member, value)) in self.world.memory.contents(ty, whole).into_iter().enumerate()
        {
            let label = match ty {
                Type::Struct(definition) => format!("{}: ", definition.fields[nth].name),
                _ => String::new(),
            };
            let quote: &[u8] = if member.is_text() { b"\"" } else { b"" };
            let text = self.show(member, value, Spec::default())?;
            shown.push([label.as_bytes(), quote, &text, quote].concat());
        }
        let (open, close) = match ty {
            Type::Struct(_) => (format!("{ty} {{ "), " }"),
            _ => ("[".into(), "]"),
        };
        Ok([open.as_bytes(), &shown.join(&b", "[..]), close.as_bytes()].concat())
    }
}
