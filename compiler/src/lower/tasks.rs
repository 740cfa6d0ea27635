//! `spawn` and `every`.

use super::body::{Body, Flow};
use super::types::encode::number;
use super::{ProgramContext, Routine};
use crate::ir::{self, Args, Exit, FaultKind, Op, Service, Value};
use crate::source::Span;
use crate::typed::{self, Binary, Compare, Expr, Struct, Type};

/// How a task's arguments lie in memory from its `spawn` until it ends.
fn record(task: &typed::Function) -> Struct {
    let fields =
        task.signature.parameters.iter().map(|parameter| (String::new(), parameter.ty.clone()));
    Struct::new(0, String::new(), fields)
}

/// The function that a new task starts in. Its argument says which record is that task's.
pub(super) fn start_routine(
    context: &mut ProgramContext,
    task: typed::FunctionId,
    records: Value,
    span: Span,
) -> ir::Function {
    let function = &context.source[task];
    let layout = record(function);
    let mut body = Body::new(context, format!("spawn {}", function.name), span, 1, 0);
    let record = body.code.element(records, body.code.param(0), layout.size);
    let mut cells = Args::new();
    for field in &layout.fields {
        let argument = body.code.field(record, field.offset);
        cells.extend(body.read(argument, &field.ty));
    }
    body.call_routine(Routine::Function(task), &cells, 0);
    body.code.end(Exit::Return(Args::new()));
    body.finish()
}

impl Body<'_, '_> {
    pub fn spawn(&mut self, task: typed::FunctionId, args: &[Expr], copies: u32) -> Flow {
        let values = args.iter().map(|arg| self.value(arg)).collect::<Flow<Vec<_>>>()?;
        let function = &self.context.source[task];
        let layout = record(function);
        let name = format!("arguments of {}", function.name);
        let arguments = self.context.new_global(name, layout.size.saturating_mul(copies));
        let spawn = ir::SpawnId(self.context.program.spawns.len() as u32);
        let start = self.context.routine(Routine::Start { task, arguments }, self.code.span);
        self.context.program.spawns.push(ir::Spawn { function: start, copies });

        let copy = self.code.emit(Op::Spawn(spawn), &[], 1)[0];
        let record = self.code.element(arguments, copy, layout.size);
        for (field, cells) in layout.fields.iter().zip(&values) {
            let argument = self.code.field(record, field.offset);
            self.write(argument, &field.ty, cells);
        }
        Ok(())
    }

    pub fn every(&mut self, period: &Expr, round: &Expr) -> Flow {
        let ty = &Type::Duration;
        let length = self.value(period)?;
        if !matches!(period.kind, typed::ExprKind::Literal(typed::Value::Int(1..))) {
            let is_positive = self.compare(Compare::Greater, ty, &length, &number(0, ty));
            self.at(period.span, |body| body.require(is_positive, FaultKind::ValueOutOfRange));
        }
        let start = self.code.service(Service::Now, &[]);
        let last_beat = self.hold(&start);
        let around = self.open_loop();
        self.round(around, round);

        let last = self.get(&last_beat);
        let next = self.binary(Binary::Add, ty, &last, &length);
        let now = self.code.service(Service::Now, &[]);
        let is_missed = self.compare(Compare::Less, ty, &next, &now);
        let beat = self.replace_when(is_missed, &next, |body| {
            // Skip to the first beat that is not in the past.
            let behind = body.binary(Binary::Subtract, ty, &next, &now);
            let since = body.binary(Binary::Remainder, ty, &behind, &length);
            let ahead = body.binary(Binary::Add, ty, &since, &length);
            let ahead = body.binary(Binary::Remainder, ty, &ahead, &length);
            body.binary(Binary::Add, ty, &now, &ahead)
        });
        self.set(&last_beat, &beat);
        self.code.service(Service::SleepUntil, &beat);
        self.close_loop(around);
        Ok(())
    }
}
