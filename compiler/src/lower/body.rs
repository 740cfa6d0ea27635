//! The state of one function being lowered, and the locations where its values go.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frame::SharedBuffers;
use super::loops::Loop;
use super::{ProgramContext, Routine};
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
pub(super) enum Location {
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
    pub context: &'u mut ProgramContext<'a>,
    pub code: Builder,
    pub locals: &'a [typed::Local],
    pub locations: FxHashMap<LocalId, Location>,
    pub loops: Vec<Loop>,
    pub buffers: SharedBuffers,
    /// Where `return` puts its value.
    pub result: Location,
    /// How many aggregates are partly built. One may be the result, which a `return` inside it must
    /// leave alone until its own value is complete.
    pub open_builds: usize,
}

/// Lowers a function of the script or the library.
pub(super) fn function(context: &mut ProgramContext, id: typed::FunctionId) -> ir::Function {
    let function = &context.source[id];
    let signature @ typed::Signature { parameters, result } = &*function.signature;
    let (params, results) = (signature.argument_cells(), result.result_cells());

    let mut body = Body::new(context, function.name.clone(), function.span, params, results);
    body.locals = &function.locals;
    for (index, range) in signature.parameter_cells().enumerate() {
        let cells = body.params(range.start, range.len());
        let location = match parameters[index].ty.passing() {
            Passing::Cells(..) => body.hold(&cells),
            Passing::Reference => Location::Memory(cells[0]),
        };
        body.locations.insert(LocalId(index), location);
    }
    body.result = match result.passing() {
        Passing::Cells(..) if *result == Type::Unit => Location::Nowhere,
        Passing::Cells(..) => Location::Returned,
        Passing::Reference => Location::Memory(body.code.param(0)),
    };
    if body.fill(&body.result.clone(), &function.body).is_ok() {
        body.code.span = function.body.span.at_end();
        body.code.end(Exit::Return(Args::new()));
    }
    body.finish()
}

impl<'u, 'a> Body<'u, 'a> {
    pub fn new(
        context: &'u mut ProgramContext<'a>,
        name: String,
        span: Span,
        params: usize,
        results: usize,
    ) -> Self {
        Body {
            context,
            code: Builder::new(name, span, params, results),
            locals: &[],
            locations: FxHashMap::default(),
            loops: Vec::new(),
            buffers: SharedBuffers::default(),
            result: Location::Returned,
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

    /// A new location for a value of this type.
    pub fn temporary(&mut self, ty: &Type) -> Location {
        match ty.passing() {
            Passing::Cells(count, _) => {
                Location::Variables((0..count).map(|_| self.code.variable()).collect())
            }
            Passing::Reference => Location::Memory(self.object(ty)),
        }
    }

    /// New variables that start with these cells.
    pub fn hold(&mut self, cells: &[Value]) -> Location {
        let location = Location::Variables(cells.iter().map(|_| self.code.variable()).collect());
        self.set(&location, cells);
        location
    }

    /// Gives a local its location, with nothing in it yet.
    pub fn declare(&mut self, local: LocalId) -> Location {
        let location = self.temporary(&self.locals[local.0].ty);
        let storage = match &location {
            _ if self.locals[local.0].name.is_empty() => None,
            Location::Variables(variables) => Some(ir::LocalStorage::Variables(variables.clone())),
            Location::Memory(Value::Address(ir::Object::Frame(at), _)) => {
                Some(ir::LocalStorage::Object(*at))
            }
            _ => None,
        };
        if let Some(storage) = storage {
            self.code.local(self.locals[local.0].span, storage);
        }
        self.locations.insert(local, location.clone());
        location
    }

    /// The cells in a location of variables.
    pub fn get(&mut self, location: &Location) -> Args {
        let Location::Variables(variables) = location else { return Args::new() };
        variables.iter().map(|&variable| self.code.get(variable)).collect()
    }

    /// Assigns a location of variables.
    pub fn set(&mut self, location: &Location, cells: &[Value]) {
        let Location::Variables(variables) = location else { return };
        for (&variable, &cell) in variables.iter().zip(cells) {
            self.code.set(variable, cell);
        }
    }

    /// The value in a location. An aggregate is not copied.
    pub fn load(&mut self, location: &Location, ty: &Type) -> Args {
        match *location {
            Location::Memory(reference) => self.read(reference, ty),
            _ => self.get(location),
        }
    }

    /// Puts a copy of a value in a location.
    pub fn store(&mut self, location: &Location, ty: &Type, cells: &[Value]) -> Flow {
        match *location {
            Location::Nowhere | Location::Variables(_) => self.set(location, cells),
            Location::Memory(reference) => self.write(reference, ty, cells),
            Location::Returned => return self.leave(Exit::Return(cells.into())),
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
        let location = self.hold(cells);
        self.when(test, |body| {
            let cells = then(body);
            body.set(&location, &cells);
        });
        self.get(&location)
    }

    pub fn require(&mut self, (condition, a, b): Test, kind: ir::FaultKind) {
        self.code.require(condition, a, b, kind);
    }

    pub fn call_routine(&mut self, routine: Routine, args: &[Value], results: usize) -> Args {
        let function = self.context.routine(routine, self.code.span);
        self.code.emit(Op::Call(function), args, results)
    }

    /// Calls a library function that gives one cell.
    pub fn call_library(&mut self, module: &str, name: &str, args: &[Value]) -> Value {
        let function = self.context.source.library_function(module, name);
        let function = function.expect("the checker loads the library functions that are needed");
        self.call_routine(Routine::Function(function), args, 1)[0]
    }
}
