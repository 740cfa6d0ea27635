//! Interpolation. `print` hands values to the firmware; a buffer gets its text from the library.

use puce_vm::print::{Align, Ending, Format, Kind, Spec, Style};

use super::body::{Body, Flow, Location};
use crate::ir::{Args, Service, Value};
use crate::typed::{self, Expr, ExprKind, Piece, Type};

/// A piece whose value has been computed.
enum Part<'e> {
    Text(Vec<u8>),
    Value(&'e Type, Args, Spec),
}

/// Where text goes.
#[derive(Clone)]
pub(super) enum Sink {
    /// To the firmware, followed by this.
    Print(Ending),
    /// Into the view `room`, from the offset that `end` holds, which then moves on.
    Buffer { room: [Value; 2], end: Location },
}

impl Body<'_, '_> {
    fn evaluate<'e>(&mut self, pieces: &'e [Piece]) -> Flow<Vec<Part<'e>>> {
        let mut parts = Vec::new();
        for piece in pieces {
            let text: &[u8] = match piece {
                Piece::Text(text) => text,
                Piece::Value(
                    Expr { kind: ExprKind::Literal(typed::Value::Text(text)), .. },
                    spec,
                ) if *spec == Spec::default() => text,
                Piece::Value(expr, spec) => {
                    parts.push(Part::Value(&expr.ty, self.value(expr)?, *spec));
                    continue;
                }
            };
            match parts.last_mut() {
                Some(Part::Text(before)) => before.extend_from_slice(text),
                _ if text.is_empty() => {}
                _ => parts.push(Part::Text(text.to_vec())),
            }
        }
        Ok(parts)
    }

    pub fn print(&mut self, pieces: &[Piece]) -> Flow {
        let parts = self.evaluate(pieces)?;
        if parts.is_empty() {
            self.show_text(&Sink::Print(Ending::Line), b"");
        }
        let mut rest = &parts[..];
        while let [part, after @ ..] = rest {
            let ending;
            (ending, rest) = match after {
                [] => (Ending::Line, after),
                [Part::Text(text), more @ ..] if text == b" " && !more.is_empty() => {
                    (Ending::Space, more)
                }
                _ => (Ending::None, after),
            };
            self.show_part(&Sink::Print(ending), part);
        }
        Ok(())
    }

    /// Writes the pieces at `text`, and gives their length.
    pub fn format(&mut self, text: Value, capacity: u32, pieces: &[Piece]) -> Flow<Value> {
        let parts = self.evaluate(pieces)?;
        Ok(self.write_parts([text, Value::Number(capacity)], Value::ZERO, &parts))
    }

    /// The length is stored last, so a fault leaves the text as it was.
    pub fn append(&mut self, buffer: &Expr, pieces: &[Piece]) -> Flow {
        let cells = self.value(buffer)?;
        let parts = self.evaluate(pieces)?;
        let capacity = buffer.ty.capacity().expect("only owned text is appended to");
        let [text, length] = self.view(&buffer.ty, &cells);
        let length = self.write_parts([text, Value::Number(capacity)], length, &parts);
        self.set_list_length(cells[0], length);
        Ok(())
    }

    fn write_parts(&mut self, room: [Value; 2], start: Value, parts: &[Part]) -> Value {
        let end = self.hold(&[start]);
        let sink = Sink::Buffer { room, end: end.clone() };
        parts.iter().for_each(|part| self.show_part(&sink, part));
        self.get(&end)[0]
    }

    fn show_part(&mut self, sink: &Sink, part: &Part) {
        match part {
            Part::Text(text) => self.show_text(sink, text),
            Part::Value(ty, cells, spec) => self.show(sink, ty, cells, *spec),
        }
    }

    pub fn show_text(&mut self, sink: &Sink, text: &[u8]) {
        let cells = self.context.text(text);
        self.show(sink, &Type::Text, &cells, Spec::default());
    }

    /// Hands a number or a text to the sink.
    pub fn show_item(&mut self, sink: &Sink, kind: Kind, cells: &[Value], spec: Spec) {
        match sink {
            Sink::Print(ending) => self.print_item(Format::new(kind, spec, *ending), cells),
            Sink::Buffer { room, end } => {
                let start = self.get(end)[0];
                let written = self.write_item(*room, start, kind, cells, spec);
                let padded = self.pad([room[0], room[1], start], written, kind, spec);
                self.set(end, &[padded]);
            }
        }
    }

    pub fn print_item(&mut self, format: Format, cells: &[Value]) {
        let is_text = format.kind() == Kind::Text;
        let service = if is_text { Service::PrintText } else { Service::PrintNumber };
        let second = cells.get(1).copied().unwrap_or(Value::ZERO);
        self.code.service(service, &[cells[0], second, Value::Number(format.0)]);
    }

    /// Writes a value without its padding, and gives the new end.
    fn write_item(
        &mut self,
        room: [Value; 2],
        mut at: Value,
        kind: Kind,
        cells: &[Value],
        spec: Spec,
    ) -> Value {
        let character = |letter: u8| Value::Number(letter.into());
        let precision = spec.precision.map(|precision| Value::Number(precision.into()));
        let wide = [cells[0], cells.get(1).copied().unwrap_or(Value::ZERO)];
        let (name, args) = match (kind, spec.style) {
            (Kind::Text | Kind::Fault, _) => {
                let length = precision.map_or(cells[1], |count| {
                    self.call_library("format", "prefix_length", &[cells[0], cells[1], count])
                });
                ("text", vec![cells[0], length])
            }
            (Kind::Duration, _) => ("time", wide.to_vec()),
            (Kind::Float, Style::Plain) => match precision {
                Some(decimals) => ("fixed", vec![cells[0], decimals]),
                None => ("shortest", vec![cells[0]]),
            },
            (Kind::Float, style) => {
                let letter = character(if style == Style::Exponent { b'e' } else { b'E' });
                ("exponent", vec![cells[0], precision.unwrap_or(Value::int(-1)), letter])
            }
            (Kind::Int, Style::Plain) => ("integer", vec![cells[0]]),
            (_, Style::Plain) => ("wide", wide.to_vec()),
            (_, style) => {
                if !spec.radix_prefix().is_empty() {
                    let prefix = self.context.text(spec.radix_prefix().as_bytes());
                    at = self.write_item(room, at, Kind::Text, &prefix, Spec::default());
                }
                let ten = character(if style == Style::UpperHex { b'A' } else { b'a' });
                ("bits", vec![wide[0], wide[1], Value::Number(style.radix().ilog2()), ten])
            }
        };
        self.call_library("format", name, &[&room[..], &[at], &args].concat())
    }

    /// Adds a sign and padding to what was written from `start[2]` up to `end`.
    fn pad(&mut self, start: [Value; 3], mut end: Value, kind: Kind, spec: Spec) -> Value {
        let mut call = |name, end, numbers: &[u8]| {
            let numbers = numbers.iter().map(|&number| Value::Number(number.into()));
            let args: Args = start.into_iter().chain([end]).chain(numbers).collect();
            self.call_library("format", name, &args)
        };
        if spec.plus {
            end = call("plus", end, &[]);
        }
        let halves_before = match (spec.align, kind) {
            (Align::Left, _) | (Align::Natural, Kind::Text | Kind::Duration) => 0,
            (Align::Centre, _) => 1,
            (Align::Right | Align::Natural, _) => 2,
        };
        match spec.width {
            0 => end,
            width if spec.zeros => call("zeros", end, &[width, spec.radix_prefix().len() as u8]),
            width => call("pad", end, &[width, spec.fill, halves_before]),
        }
    }
}
