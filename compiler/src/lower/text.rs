//! Interpolation. `print` hands values to the firmware; a buffer gets its text from the library.

use puce_vm::print::{Align, Ending, Format, Kind, Spec, Style};

use super::body::{Body, Flow, Place};
use super::matching::Case;
use super::{Routine, Unit, cell_count, item_of};
use crate::ir::{self, Args, Condition, Exit, FaultKind, Service, Value};
use crate::source::Span;
use crate::typed::{self, Expr, ExprKind, Int, Piece, Type};

/// A piece whose value has been computed.
enum Part<'e> {
    Text(Vec<u8>),
    Value(&'e Type, Args, Spec),
}

/// Where text goes.
#[derive(Clone)]
enum Sink {
    /// To the firmware, followed by this.
    Print(Ending),
    /// Into the view `room`, from the offset that `end` holds, which then moves on.
    Buffer { room: [Value; 2], end: Place },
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
        let Type::Buffer(capacity) = buffer.ty else {
            unreachable!("the checker lets only owned text be appended to")
        };
        let [text, length] = self.view(&buffer.ty, &cells);
        let length = self.write_parts([text, Value::Number(capacity)], length, &parts);
        self.write(cells[0], &Type::INT, &[length]);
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

    fn show_text(&mut self, sink: &Sink, text: &[u8]) {
        let cells = self.unit.text(text);
        self.show(sink, &Type::Text, &cells, Spec::default());
    }

    fn show(&mut self, sink: &Sink, ty: &Type, cells: &[Value], spec: Spec) {
        let (kind, cells): (Kind, Args) = match ty {
            Type::Int(Int::I64) => (Kind::I64, cells.into()),
            Type::Int(int @ (Int::I8 | Int::I16)) if spec.style != Style::Plain => {
                let unsigned = if *int == Int::I8 { Int::U8 } else { Int::U16 };
                (Kind::Int, [self.wrap(cells[0], *int, unsigned)][..].into())
            }
            Type::Int(Int::U32) => (Kind::U32, cells.into()),
            Type::Int(_) => (Kind::Int, cells.into()),
            Type::Float => (Kind::Float, cells.into()),
            Type::Duration => (Kind::Duration, cells.into()),
            Type::Text | Type::Buffer(_) => (Kind::Text, self.view(ty, cells)[..].into()),
            Type::Bool | Type::Enum(_) => {
                (Kind::Text, self.call_routine(Routine::Name(ty.clone()), cells, 2))
            }
            Type::Fault => return self.show_fault(sink, cells, spec),
            Type::Function(_) => (Kind::Text, self.unit.text(ty.to_string().as_bytes())),
            Type::Struct(_) => return self.show_compound(sink, ty.clone(), cells, spec.style),
            _ => {
                let view = self.view(ty, cells);
                return self.show_compound(
                    sink,
                    Type::View(item_of(ty).clone().into()),
                    &view,
                    spec.style,
                );
            }
        };
        match sink {
            Sink::Print(ending) => self.print_item(Format::new(kind, spec, *ending), &cells),
            Sink::Buffer { room, end } => {
                let start = self.get(end)[0];
                let written = self.write_item(*room, start, kind, &cells, spec);
                let padded = self.pad([room[0], room[1], start], written, kind, spec);
                self.set(end, &[padded]);
            }
        }
    }

    fn print_item(&mut self, format: Format, cells: &[Value]) {
        let is_text = format.kind() == Kind::Text;
        let service = if is_text { Service::PrintText } else { Service::PrintNumber };
        let second = cells.get(1).copied().unwrap_or(Value::ZERO);
        self.code.service(service, &[cells[0], second, Value::Number(format.0)]);
    }

    /// The firmware's side knows the standard messages, so printing one costs no table.
    fn show_fault(&mut self, sink: &Sink, cells: &[Value], spec: Spec) {
        let (kind, message) = cells.split_at(1);
        let is_standard = (Condition::Eq, message[1], Value::ZERO);
        if let Sink::Print(ending) = *sink {
            let format = Format::new(Kind::Fault, spec, ending);
            self.when(is_standard, |body| body.print_item(format, kind));
            let has_own = (Condition::Ne, message[1], Value::ZERO);
            return self.when(has_own, |body| body.show(sink, &Type::Text, message, spec));
        }
        let message = self.replace_when(is_standard, message, |body| {
            body.call_routine(Routine::Name(Type::Fault), kind, 2)
        });
        self.show(sink, &Type::Text, &message, spec);
    }

    fn show_compound(&mut self, sink: &Sink, ty: Type, cells: &[Value], style: Style) {
        match sink {
            Sink::Print(ending) => {
                self.call_routine(Routine::Print(ty, style), cells, 0);
                if *ending != Ending::None {
                    self.show_text(sink, b"");
                }
            }
            Sink::Buffer { room, end } => {
                let args = [room, &self.get(end)[..], cells].concat();
                let written = self.call_routine(Routine::Write(ty), &args, 1);
                self.set(end, &written);
            }
        }
    }

    /// Shows a struct as `P { x: 1, y: 2 }`, or a view as `[1, 2]`.
    fn show_contents(&mut self, sink: &Sink, ty: &Type, cells: &[Value], style: Style) {
        if let Type::Struct(definition) = ty {
            let mut lead = format!("{} {{", definition.name);
            for field in &definition.fields {
                self.show_text(sink, format!("{lead} {}: ", field.name).as_bytes());
                let reference = self.code.field(cells[0], field.offset);
                self.show_member(sink, &field.ty, reference, style);
                lead = ",".into();
            }
            let close = if definition.fields.is_empty() { lead + "}" } else { " }".into() };
            return self.show_text(sink, close.as_bytes());
        }
        self.show_text(sink, b"[");
        self.for_each_index(cells[1], |body, index| {
            body.when((Condition::Ne, index, Value::ZERO), |body| body.show_text(sink, b", "));
            let reference = body.code.element(cells[0], index, item_of(ty).size());
            body.show_member(sink, item_of(ty), reference, style);
        });
        self.show_text(sink, b"]");
    }

    fn show_member(&mut self, sink: &Sink, ty: &Type, reference: Value, style: Style) {
        let quote = |body: &mut Self| ty.is_text().then(|| body.show_text(sink, b"\""));
        quote(self);
        let cells = self.read(reference, ty);
        let style = if ty.contains(&Type::is_text) { style } else { Style::Plain };
        self.show(sink, ty, &cells, Spec { style, ..Spec::default() });
        quote(self);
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
                    let prefix = self.unit.text(spec.radix_prefix().as_bytes());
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

/// The function that prints a struct or a view.
pub(super) fn print_routine(unit: &mut Unit, ty: &Type, style: Style, span: Span) -> ir::Function {
    let mut body = Body::new(unit, format!("print {ty}"), span, cell_count(ty), 0);
    body.show_contents(&Sink::Print(Ending::None), ty, &body.params(0, cell_count(ty)), style);
    body.code.end(Exit::Return(Args::new()));
    body.finish()
}

/// The function that writes a struct or a view. It is called as those of `format.puce` are.
pub(super) fn write_routine(unit: &mut Unit, ty: &Type, span: Span) -> ir::Function {
    let mut body = Body::new(unit, format!("write {ty}"), span, 3 + cell_count(ty), 1);
    let cells = body.params(0, 3 + cell_count(ty));
    let end = body.hold(&cells[2..3]);
    let sink = Sink::Buffer { room: [cells[0], cells[1]], end: end.clone() };
    body.show_contents(&sink, ty, &cells[3..], Style::Plain);
    let written = body.get(&end);
    body.code.end(Exit::Return(written));
    body.finish()
}

/// The function that gives the text for a bool, an enum or the kind of a fault.
pub(super) fn name_routine(unit: &mut Unit, ty: &Type, span: Span) -> ir::Function {
    let names: Vec<(&str, i32)> = match ty {
        Type::Enum(definition) => {
            definition.variants.iter().map(|(name, value)| (name.as_str(), *value)).collect()
        }
        Type::Bool => vec![("false", 0), ("true", 1)],
        _ => FaultKind::ALL.iter().map(|&kind| (kind.message(), kind as i32)).collect(),
    };
    let mut body = Body::new(unit, format!("name {ty}"), span, 1, 2);
    let case = |&(_, value): &(&str, i32)| Case {
        first: value.into(),
        last: value.into(),
        to: body.code.block(),
    };
    let cases: Vec<Case> = names.iter().map(case).collect();
    body.dispatch(&Type::INT, &[body.code.param(0)], &cases, cases[cases.len() - 1].to);
    for (case, (name, _)) in cases.iter().zip(names) {
        body.code.enter(case.to);
        let text = body.unit.text(name.as_bytes());
        body.code.end(Exit::Return(text));
    }
    body.finish()
}
