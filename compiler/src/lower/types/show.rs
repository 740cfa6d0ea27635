//! What each type looks like as text.

use std::sync::Arc;

use puce_vm::print::{Ending, Format, Kind, Spec, Style};

use super::{Compound, item_of};
use crate::ir::{self, Args, Condition, Exit, FaultKind, Value};
use crate::lower::body::Body;
use crate::lower::matching::Case;
use crate::lower::text::Sink;
use crate::lower::{ProgramContext, Routine};
use crate::source::Span;
use crate::typed::{Enum, Int, Struct, Type};

/// A set of numbers that are shown as words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Names {
    Bool,
    Enum(Arc<Enum>),
    /// The standard message of each kind of fault.
    Fault,
}

impl Body<'_, '_> {
    pub fn show(&mut self, sink: &Sink, ty: &Type, cells: &[Value], spec: Spec) {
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
            Type::Bool => (Kind::Text, self.name(Names::Bool, cells)),
            Type::Enum(definition) => {
                (Kind::Text, self.name(Names::Enum(definition.clone()), cells))
            }
            Type::Fault => return self.show_fault(sink, cells, spec),
            Type::Function(_) => (Kind::Text, self.context.text(ty.to_string().as_bytes())),
            Type::Struct(_) => return self.show_compound(sink, ty.clone(), cells, spec.style),
            Type::Array(..) | Type::List(..) | Type::View(_) => {
                let (items, view) = (self.view(ty, cells), Type::View(item_of(ty).clone().into()));
                return self.show_compound(sink, view, &items, spec.style);
            }
            Type::Unit | Type::Never | Type::Unknown => unreachable!("{ty} has no value to show"),
        };
        self.show_item(sink, kind, &cells, spec);
    }

    fn name(&mut self, names: Names, cells: &[Value]) -> Args {
        self.call_routine(Routine::Name(names), cells, Type::Text.cells())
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
        let message = self.replace_when(is_standard, message, |body| body.name(Names::Fault, kind));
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

    fn show_contents(&mut self, sink: &Sink, ty: &Type, cells: &[Value], style: Style) {
        match Compound::of(ty) {
            Compound::Struct(definition) => self.show_fields(sink, definition, cells[0], style),
            Compound::View(item) => self.show_items(sink, item, cells, style),
        }
    }

    /// `P { x: 1, y: 2 }`
    fn show_fields(&mut self, sink: &Sink, definition: &Struct, whole: Value, style: Style) {
        let mut lead = format!("{} {{", definition.name);
        for field in &definition.fields {
            self.show_text(sink, format!("{lead} {}: ", field.name).as_bytes());
            let reference = self.code.field(whole, field.offset);
            self.show_member(sink, &field.ty, reference, style);
            lead = ",".into();
        }
        let close = if definition.fields.is_empty() { lead + "}" } else { " }".into() };
        self.show_text(sink, close.as_bytes());
    }

    /// `[1, 2]`
    fn show_items(&mut self, sink: &Sink, item: &Type, view: &[Value], style: Style) {
        self.show_text(sink, b"[");
        self.for_each_index(view[1], |body, index| {
            body.when((Condition::Ne, index, Value::ZERO), |body| body.show_text(sink, b", "));
            let reference = body.code.element(view[0], index, item.size());
            body.show_member(sink, item, reference, style);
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
}

/// The function that prints a struct or a view.
pub fn print_routine(
    context: &mut ProgramContext,
    ty: &Type,
    style: Style,
    span: Span,
) -> ir::Function {
    let mut body = Body::new(context, format!("print {ty}"), span, ty.cells(), 0);
    body.show_contents(&Sink::Print(Ending::None), ty, &body.params(0, ty.cells()), style);
    body.code.end(Exit::Return(Args::new()));
    body.finish()
}

/// The function that writes a struct or a view. It is called as those of `format.puce` are.
pub fn write_routine(context: &mut ProgramContext, ty: &Type, span: Span) -> ir::Function {
    let mut body = Body::new(context, format!("write {ty}"), span, 3 + ty.cells(), 1);
    let cells = body.params(0, 3 + ty.cells());
    let end = body.hold(&cells[2..3]);
    let sink = Sink::Buffer { room: [cells[0], cells[1]], end: end.clone() };
    body.show_contents(&sink, ty, &cells[3..], Style::Plain);
    let written = body.get(&end);
    body.code.end(Exit::Return(written));
    body.finish()
}

/// The function that gives the word for a number.
pub fn name_routine(context: &mut ProgramContext, names: &Names, span: Span) -> ir::Function {
    let (ty, names): (Type, Vec<(&str, i32)>) = match names {
        Names::Bool => (Type::Bool, vec![("false", 0), ("true", 1)]),
        Names::Enum(definition) => {
            let variants = definition.variants.iter().map(|(name, value)| (name.as_str(), *value));
            (Type::Enum(definition.clone()), variants.collect())
        }
        Names::Fault => {
            (Type::Fault, FaultKind::ALL.iter().map(|&it| (it.message(), it as i32)).collect())
        }
    };
    let mut body = Body::new(context, format!("name {ty}"), span, 1, 2);
    let case = |&(_, value): &(&str, i32)| Case {
        first: value.into(),
        last: value.into(),
        to: body.code.block(),
    };
    let cases: Vec<Case> = names.iter().map(case).collect();
    body.dispatch(&Type::INT, &[body.code.param(0)], &cases, cases[cases.len() - 1].to);
    for (case, (name, _)) in cases.iter().zip(names) {
        body.code.enter(case.to);
        let text = body.context.text(name.as_bytes());
        body.code.end(Exit::Return(text));
    }
    body.finish()
}
