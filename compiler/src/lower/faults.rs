//! Raising and catching faults.
//!
//! A message built at run time may lie in a frame that is gone by the time it is caught. So where a
//! program both raises such messages and reads caught ones, `fail` copies its message to a global,
//! and `catch` copies it from there to its own frame, out of the way of later faults and other tasks.

use super::body::{Body, Flow, Location};
use crate::ir::{Args, Condition, Exit, Service, Value};
use crate::typed::{self, Builtin, Expr, ExprKind, LocalId, Type};

/// How many bytes of a message are kept when its type sets no bound.
const UNBOUNDED_MESSAGE_BYTES: u32 = 128;

/// What a program does with fault messages.
#[derive(Default)]
pub(super) struct Messages {
    /// The longest message that is not a literal.
    longest: u32,
    /// Whether a `catch` looks at more than the kind.
    are_read: bool,
    /// The size of each copy of a message; zero if none is made.
    capacity: u32,
    /// The global that holds a message on its way to a `catch`.
    in_flight: Option<Value>,
}

impl Messages {
    /// What to lower the program with again, if it turned out to need copies.
    pub fn revised(&self) -> Option<Self> {
        let capacity = self.longest;
        (self.are_read && capacity > 0).then(|| Self { capacity, ..Self::default() })
    }
}

fn reads_message(expr: &Expr, error: LocalId) -> bool {
    match &expr.kind {
        ExprKind::Builtin(Builtin::FaultKind, args)
            if matches!(args[0].kind, ExprKind::Local(_)) =>
        {
            false
        }
        ExprKind::Local(local) => *local == error,
        _ => {
            let mut found = false;
            expr.for_each_child(|child| found = found || reads_message(child, error));
            found
        }
    }
}

impl Body<'_, '_> {
    pub fn try_catch(
        &mut self,
        location: &Location,
        body: &Expr,
        error: LocalId,
        catch: &Expr,
    ) -> Flow {
        let (handler, join) = (self.code.block(), self.code.block());
        let outer = self.code.start_try(handler);
        let flow = self.fill(location, body);
        let mut goes_on = self.rejoin(flow, join);
        self.code.handler = outer;

        self.code.enter(handler);
        let mut cells = self.code.service(Service::CaughtKind, &[]);
        if reads_message(catch, error) {
            self.context.messages.are_read = true;
            let message = self.code.service(Service::CaughtMessage, &[]);
            cells.extend(self.relocate(message, Self::buffer));
        } else {
            cells.extend([Value::ZERO; 2]);
        }
        let variables = self.declare(error);
        self.set(&variables, &cells);
        let flow = self.fill(location, catch);
        goes_on |= self.rejoin(flow, join);
        self.resume(join, goes_on)
    }

    pub fn fail(&mut self, kind: &Expr, message: Option<&Expr>) -> Flow<Args> {
        let kind = self.cell(kind)?;
        let Some(message) = message else {
            return self.leave(Exit::Fail([kind, Value::ZERO, Value::ZERO]));
        };
        let mut cells = self.value(message)?;
        let bound = match &message.kind {
            ExprKind::Literal(typed::Value::Text(_) | typed::Value::Zero) => {
                return self.leave(Exit::Fail([kind, cells[0], cells[1]]));
            }
            ExprKind::Slice(whole, ..) => whole.ty.capacity().unwrap_or(UNBOUNDED_MESSAGE_BYTES),
            _ => UNBOUNDED_MESSAGE_BYTES,
        };
        let messages = &mut self.context.messages;
        messages.longest = messages.longest.max(bound);
        if messages.capacity > 0 {
            let lengths = [cells[1], Value::Number(bound)];
            cells[1] = self.numeric_function(Builtin::Min, &Type::INT, &lengths)[0];
        }
        self.raise(kind, cells)
    }

    pub fn rethrow(&mut self, error: &Expr) -> Flow<Args> {
        let cells = self.value(error)?;
        self.raise(cells[0], cells[1..].into())
    }

    fn raise(&mut self, kind: Value, message: Args) -> Flow<Args> {
        let message = self.relocate(message, |body, bytes| {
            let known = body.context.messages.in_flight;
            let global =
                known.unwrap_or_else(|| body.context.new_global("fault message".into(), bytes));
            *body.context.messages.in_flight.insert(global)
        });
        self.leave(Exit::Fail([kind, message[0], message[1]]))
    }

    /// Moves a message to an object that `allocate` gives, if this program copies messages. One that
    /// does not fit is a literal, and stays in flash.
    fn relocate(&mut self, message: Args, allocate: impl FnOnce(&mut Self, u32) -> Value) -> Args {
        let capacity = self.context.messages.capacity;
        if capacity == 0 {
            return message;
        }
        let to = allocate(self, capacity);
        self.replace_when((Condition::LeU, message[1], Value::Number(capacity)), &message, |body| {
            body.copy(to, message[0], message[1]);
            [to, message[1]][..].into()
        })
    }
}
