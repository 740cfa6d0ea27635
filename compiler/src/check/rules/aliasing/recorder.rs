//! Writes a [`Trace`], one event, block and holder at a time.

use super::place::{Root, TraceId, VariablePart};
use super::trace::{
    Base, Block, Call, Holder, HolderId, Origin, Point, Reference, Role, Time, Trace,
};
use crate::source::Span;
use crate::typed::{LocalId, Signature};

pub(super) struct Recorder<'h> {
    pub id: TraceId,
    pub trace: Trace,
    pub holders: &'h mut Vec<Holder>,
    loops: Vec<OpenLoop>,
}

struct OpenLoop {
    position: usize,
    top: usize,
    /// The blocks that leave it.
    exits: Vec<usize>,
}

impl<'h> Recorder<'h> {
    pub fn new(id: TraceId, signature: &Signature, holders: &'h mut Vec<Holder>) -> Self {
        let mut this = Recorder { id, trace: Trace::default(), holders, loops: Vec::new() };
        this.start_block(Vec::new());
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let referent = Base::Variable(Root::Local(id, LocalId(position)));
            let holder = (parameter.ty.is_aggregate() || parameter.ty.is_view())
                .then(|| this.holder(Role::Named, [referent.into()], this.now(), None));
            this.trace.parameters.push(holder);
        }
        this
    }

    pub fn now(&self) -> Point {
        Point { block: self.trace.blocks.len() - 1, time: self.trace.events.len() }
    }

    pub fn event(&mut self, span: Span) -> Time {
        self.trace.events.push(span);
        self.trace.events.len() - 1
    }

    pub fn change(&mut self, changed: Reference, span: Span) {
        let time = self.event(span);
        self.trace.changes.push((time, changed));
    }

    pub fn wait(&mut self, span: Span) {
        let time = self.event(span);
        self.trace.waits.push(time);
    }

    pub fn call(&mut self, callee: TraceId, arguments: Vec<Option<HolderId>>, span: Span) {
        for (position, holder) in arguments.iter().enumerate() {
            if let Some(holder) = holder {
                self.holders[*holder].passed = Some((self.trace.calls.len(), position));
            }
        }
        let time = self.event(span);
        self.trace.calls.push(Call { time, callee, arguments });
    }

    pub fn start_block(&mut self, predecessors: Vec<usize>) {
        self.trace.blocks.push(Block { start: self.trace.events.len(), predecessors });
    }

    pub fn open_loop(&mut self) {
        let Point { block, time } = self.now();
        self.start_block(vec![block]);
        self.loops.push(OpenLoop {
            position: self.trace.loops.len(),
            top: block + 1,
            exits: vec![],
        });
        self.trace.loops.push(time..time);
    }

    /// Notes that the innermost loop may end here.
    pub fn may_leave_loop(&mut self) {
        let block = self.now().block;
        self.innermost_loop().exits.push(block);
        self.start_block(vec![block]);
    }

    /// Notes that the innermost loop may start its next round here.
    pub fn may_repeat_loop(&mut self) {
        let (block, top) = (self.now().block, self.innermost_loop().top);
        self.trace.blocks[top].predecessors.push(block);
    }

    pub fn close_loop(&mut self) {
        self.may_repeat_loop();
        if let Some(OpenLoop { position, exits, .. }) = self.loops.pop() {
            self.trace.loops[position].end = self.trace.events.len();
            self.start_block(exits);
        }
    }

    fn innermost_loop(&mut self) -> &mut OpenLoop {
        self.loops.last_mut().expect("the checker allows a jump only in a loop")
    }

    /// A new holder, which has had one of `sources` from the point `since`.
    pub fn holder(
        &mut self,
        role: Role,
        sources: impl IntoIterator<Item = Reference>,
        since: Point,
        origin: Option<Origin>,
    ) -> HolderId {
        let id = self.holders.len();
        self.holders.push(Holder {
            trace: self.id,
            role,
            place: None,
            derived: Vec::new(),
            passed: None,
            origin,
            definitions: vec![since],
            uses: Vec::new(),
            last_loop: None,
        });
        sources.into_iter().for_each(|source| self.connect(source, id));
        id
    }

    /// Gives a variable a new value.
    pub fn redefine(&mut self, holder: HolderId, source: Option<Reference>) {
        self.start_block(vec![self.now().block]);
        let now = self.now();
        self.holders[holder].definitions.push(now);
        source.into_iter().for_each(|source| self.connect(source, holder));
    }

    fn connect(&mut self, Reference { base, path }: Reference, holder: HolderId) {
        match base {
            Base::Variable(root) => self.holders[holder].place = Some(VariablePart { root, path }),
            Base::Holder(source) => self.holders[source].derived.push((holder, path)),
        }
    }

    /// Notes a use of `holder`, and gives what it refers to.
    pub fn read(&mut self, id: HolderId, span: Span) -> Reference {
        let now = self.now();
        let holder = &mut self.holders[id];
        holder.uses.push((now, span));
        let outside = self.loops.partition_point(|it| it.top <= holder.definitions[0].block);
        holder.last_loop = self.loops.get(outside).map(|it| it.position).or(holder.last_loop);
        Base::Holder(id).into()
    }
}
