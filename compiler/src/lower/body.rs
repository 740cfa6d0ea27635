//! The state of one function being lowered, and the places where its values go.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frame::Shared;
use super::loops::Loop;
use super::{Routine, Unit};
use crate::ir::{self, Args, BlockId, Builder, Condition, Exit, Op, Service, Value, Variable};
use crate::source::Span;
use crate::typed::{self, LocalId, Passing, Type};

/// Control did not come out of the code just lowered, so what would follow it is not lowered.
pub(super) struct Diverged;

/// What lowering gives, if control goes on.
pub(super) type Flow<T = ()> = Result<T, Diverged>;

/// A question that the machine can branch on, or answer with a `bool`.
pub(super) type Test = (Condition, Value, Value);

/// Where a value is kept, or is to go.
#[derive(Clone, Debug)]
pub(super) enum Place {
    /// It is dropped.
    Nowhere,
    /// One variable for each cell. Never an aggregate.
    Variables(SmallVec<[Variable; 3]>),
    /// Memory at this reference.
    Memory(Value),
    /// It is returned as cells.
    Returned,
}

/// A function being lowered.
pub(super) struct Body<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub code: Builder,
    pub locals: &'a [typed::Local],
    pub places: FxHashMap<LocalId, Place>,
    pub loops: Vec<Loop>,
    pub shared: Shared,
    /// Where `return` puts its value.
    pub result: Place,
    /// How many aggregates are partly built. One may be the result, which a `return` inside it must
    /// leave alone until its own value is complete.
    pub open_builds: usize,
}

/// Lowers a function of the script or the library.
pub(super) fn function(unit: &mut Unit, id: typed::FunctionId) -> ir::Function {
    let function = &unit.source[id];
    let signature @ typed::Signature { parameters, result } = &*function.signature;
    let (params, results) = (signature.argument_cells(), result.result_cells());

    let mut body = Body::new(unit, function.name.clone(), function.span, params, results);
    body.locals = &function.locals;
    for (index, range) in signature.parameter_cells().enumerate() {
        let cells = body.params(range.start, range.len());
        let place = match parameters[index].ty.passing() {
            Passing::Cells(..) => body.hold(&cells),
            Passing::Reference => Place::Memory(cells[0]),
        };
        body.places.insert(LocalId(index), place);
    }
    body.result = match result.passing() {
        Passing::Cells(..) if *result == Type::Unit => Place::Nowhere,
        Passing::Cells(..) => Place::Returned,
        Passing::Reference => Place::Memory(body.code.param(0)),
    };
    if body.fill(&body.result.clone(), &function.body).is_ok() {
        body.code.span = function.body.span.at_end();
        body.code.end(Exit::Return(Args::new()));
    }
    body.finish()
}

impl<'u, 'a> Body<'u, 'a> {
    pub fn new(
        unit: &'u mut Unit<'a>,
        name: String,
        span: Span,
        params: usize,
        results: usize,
    ) -> Self {
        Body {
            unit,
            code: Builder::new(name, span, params, results),
            locals: &[],
            places: FxHashMap::default(),
            loops: Vec::new(),
            shared: Shared::default(),
            result: Place::Returned,
            open_builds: 0,
        }
    }

    pub fn params(&self, first: usize, count: usize) -> Args {
        (first..first + count).map(|index| self.code.param(index)).collect()
    }

    /// Lowers something whose faults are shown at `span`.
    pub fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.code.span, span);
        let result = lower(self);
        self.code.span = outer;
        result
    }

    /// A new place for a value of this type.
    pub fn temporary(&mut self, ty: &Type) -> Place {
        match ty.passing() {
            Passing::Cells(count, _) => {
                Place::Variables((0..count).map(|_| self.code.variable()).collect())
            }
            Passing::Reference => Place::Memory(self.object(ty)),
        }
    }

    /// New variables that start with these cells.
    pub fn hold(&mut self, cells: &[Value]) -> Place {
        let place = Place::Variables(cells.iter().map(|_| self.code.variable()).collect());
        self.set(&place, cells);
        place
    }

    /// Gives a local its place, with nothing in it yet.
    pub fn declare(&mut self, local: LocalId) -> Place {
        let place = self.temporary(&self.locals[local.0].ty);
        let home = match &place {
            _ if self.locals[local.0].name.is_empty() => None,
            Place::Variables(variables) => Some(ir::Home::Variables(variables.clone())),
            Place::Memory(Value::Address(ir::Object::Frame(at), _)) => Some(ir::Home::Object(*at)),
            _ => None,
        };
        if let Some(home) = home {
            self.code.local(self.locals[local.0].span, home);
        }
        self.places.insert(local, place.clone());
        place
    }

    /// The cells in a place of variables.
    pub fn get(&mut self, place: &Place) -> Args {
        let Place::Variables(variables) = place else { return Args::new() };
        variables.iter().map(|&variable| self.code.get(variable)).collect()
    }

    /// Assigns a place of variables.
    pub fn set(&mut self, place: &Place, cells: &[Value]) {
        let Place::Variables(variables) = place else { return };
        for (&variable, &cell) in variables.iter().zip(cells) {
            self.code.set(variable, cell);
        }
    }

    /// The value in a place. An aggregate is not copied.
    pub fn load(&mut self, place: &Place, ty: &Type) -> Args {
        match *place {
            Place::Memory(reference) => self.read(reference, ty),
            _ => self.get(place),
        }
    }

    /// Puts a copy of a value in a place.
    pub fn store(&mut self, place: &Place, ty: &Type, cells: &[Value]) -> Flow {
        match *place {
            Place::Nowhere | Place::Variables(_) => self.set(place, cells),
            Place::Memory(reference) => self.write(reference, ty, cells),
            Place::Returned => return self.leave(Exit::Return(cells.into())),
        }
        Ok(())
    }

    pub fn copy(&mut self, to: Value, from: Value, bytes: Value) {
        if bytes != Value::ZERO {
            self.code.service(Service::Copy, &[to, from, bytes]);
        }
    }

    /// Zeroes an object from the offset `start` up to the offset `end`.
    pub fn zero(&mut self, object: Value, start: u32, end: u32) {
        if start < end {
            let first = self.code.field(object, start);
            self.code.service(Service::Fill, &[first, Value::ZERO, Value::Number(end - start)]);
        }
    }

    /// Ends the current block with an exit that does not come back.
    pub fn leave<T>(&mut self, exit: Exit) -> Flow<T> {
        self.code.end(exit);
        Err(Diverged)
    }

    /// Ends one of several branches, and says whether control reaches `join` from it.
    pub fn rejoin(&mut self, flow: Flow, join: BlockId) -> bool {
        flow.map(|()| self.code.jump(join)).is_ok()
    }

    /// Goes on where branches meet, if any gets there.
    pub fn resume(&mut self, join: BlockId, is_reached: bool) -> Flow {
        self.code.enter(join);
        if is_reached { Ok(()) } else { self.leave(Exit::Unreachable) }
    }

    pub fn branch(&mut self, (condition, a, b): Test, yes: BlockId, no: BlockId) {
        self.code.branch(condition, a, b, yes, no);
    }

    /// Goes on only if the test holds, and else to `otherwise`.
    pub fn guard(&mut self, test: Test, otherwise: BlockId) {
        let holds = self.code.block();
        self.branch(test, holds, otherwise);
        self.code.enter(holds);
    }

    /// Runs some code only if the test holds.
    pub fn when(&mut self, test: Test, then: impl FnOnce(&mut Self)) {
        let join = self.code.block();
        self.guard(test, join);
        then(self);
        self.code.jump(join);
        self.code.enter(join);
    }

    /// The cells that `then` computes if the test holds, and else `cells`.
    pub fn replace_when(
        &mut self,
        test: Test,
        cells: &[Value],
        then: impl FnOnce(&mut Self) -> Args,
    ) -> Args {
        let place = self.hold(cells);
        self.when(test, |body| {
            let cells = then(body);
            body.set(&place, &cells);
        });
        self.get(&place)
    }

    pub fn require(&mut self, (condition, a, b): Test, kind: ir::FaultKind) {
        self.code.require(condition, a, b, kind);
    }

    pub fn call_routine(&mut self, routine: Routine, args: &[Value], results: usize) -> Args {
        let function = self.unit.routine(routine, self.code.span);
        self.code.emit(Op::Call(function), args, results)
    }

    /// Calls a library function that gives one cell.
    pub fn call_library(&mut self, module: &str, name: &str, args: &[Value]) -> Value {
        let function = self.unit.source.library_function(module, name);
        let function = function.expect("the checker loads the library functions that are needed");
        self.call_routine(Routine::Function(function), args, 1)[0]
    }
}
