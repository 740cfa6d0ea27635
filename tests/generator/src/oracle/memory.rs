//! Values, and a memory that has one slot for each scalar and never frees one.
//!
//! A list keeps its items elsewhere, and moves to new room whenever it loses or shifts any. Older
//! views stay behind, so they keep the items that they had.

use std::ops::Range;

use puce_compiler::typed::{self, FunctionId, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    Unit,
    /// Any integer, a duration, an enum's value, or a `bool` as 0 or 1.
    Int(i64),
    Float(f32),
    Function(FunctionId),
    /// The address of an aggregate.
    Reference(usize),
    View(View),
    /// One of the faults that have been caught.
    Fault(usize),
    /// The one slot of a list or a `string<N>`.
    List(List),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct View {
    pub start: usize,
    pub length: usize,
    /// Whether it came from a variable, so that even as an operand it sees later writes.
    pub is_named: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct List {
    pub start: usize,
    pub length: usize,
    pub capacity: usize,
    /// The slots of each item.
    stride: usize,
}

impl Value {
    pub fn int(self) -> i64 {
        let Self::Int(int) = self else { panic!("{self:?} is not an integer") };
        int
    }

    pub fn float(self) -> f32 {
        let Self::Float(float) = self else { panic!("{self:?} is not a float") };
        float
    }

    pub fn address(self) -> usize {
        let Self::Reference(address) = self else { panic!("{self:?} is not an aggregate") };
        address
    }

    pub fn holds(self) -> bool {
        self.int() != 0
    }
}

impl From<bool> for Value {
    fn from(holds: bool) -> Self {
        Self::Int(holds.into())
    }
}

impl View {
    /// The address of each item.
    pub fn addresses(self, item: &Type) -> impl Iterator<Item = usize> + use<> {
        let stride = slots(item);
        (0..self.length).map(move |nth| self.start + nth * stride)
    }

    pub fn slots(self, item: &Type) -> Range<usize> {
        self.start..self.start + self.length * slots(item)
    }
}

/// How many slots a value takes.
pub(super) fn slots(ty: &Type) -> usize {
    match ty {
        Type::Array(item, length) => slots(item) * *length as usize,
        Type::Struct(definition) => definition.fields.iter().map(|field| slots(&field.ty)).sum(),
        _ => 1,
    }
}

pub(super) fn item_of(ty: &Type) -> &Type {
    ty.item().expect("a sequence")
}

/// The offset of a struct's field.
pub(super) fn offset_of(ty: &Type, field: usize) -> usize {
    let Type::Struct(definition) = ty else { panic!("{ty} is not a struct") };
    definition.fields[..field].iter().map(|field| slots(&field.ty)).sum()
}

#[derive(Default)]
pub(super) struct Memory(pub Vec<Value>);

impl Memory {
    fn extend(&mut self, slots: impl IntoIterator<Item = Value>) -> usize {
        let address = self.0.len();
        self.0.extend(slots);
        address
    }

    /// Room for a value that is not filled in yet. If it is a list, it has `length` items.
    pub fn allocate(&mut self, ty: &Type, length: usize) -> usize {
        let (Type::List(_, capacity) | Type::Buffer(capacity)) = *ty else {
            return self.extend(vec![Value::Unit; slots(ty)]);
        };
        let (capacity, stride) = (capacity as usize, slots(item_of(ty)));
        let start = self.extend(vec![Value::Unit; capacity * stride]);
        self.extend([Value::List(List { start, length, capacity, stride })])
    }

    pub fn zeroed(&mut self, ty: &Type) -> usize {
        self.constant(ty, &typed::Value::Zero)
    }

    pub fn constant(&mut self, ty: &Type, value: &typed::Value) -> usize {
        use typed::Value::*;
        let scalar = match (value, ty) {
            (Int(int), _) => Value::Int(*int),
            (Float(float), _) => Value::Float(*float),
            (Function(function), _) => Value::Function(*function),
            (Text(text), Type::Text | Type::View(_)) => {
                let start = self.extend(text.iter().map(|&byte| Value::Int(byte.into())));
                Value::View(View { start, length: text.len(), is_named: false })
            }
            (Text(text), _) => {
                return self.aggregate(ty, &Vec::from_iter(text.iter().map(|&it| Int(it.into()))));
            }
            (Items(items), _) => return self.aggregate(ty, items),
            (Zero, _) if ty.is_aggregate() => return self.aggregate(ty, &[]),
            (Zero, Type::Float) => Value::Float(0.0),
            (Zero, Type::Text | Type::View(_)) => Value::View(View::default()),
            (Zero, _) => Value::Int(0),
        };
        self.extend([scalar])
    }

    /// An aggregate with these fields or items. Those of a struct or an array that are missing are zero.
    fn aggregate(&mut self, ty: &Type, parts: &[typed::Value]) -> usize {
        let address = self.allocate(ty, parts.len());
        for (nth, (to, member)) in
            self.members(ty, Value::Reference(address)).into_iter().enumerate()
        {
            let from = self.constant(member, parts.get(nth).unwrap_or(&typed::Value::Zero));
            self.0.copy_within(from..from + slots(member), to);
        }
        address
    }

    pub fn list(&mut self, address: usize) -> &mut List {
        let Value::List(list) = &mut self.0[address] else { panic!("{address} holds no list") };
        list
    }

    /// Moves the items of the list at `address` to new room, and leaves a copy behind.
    pub fn move_items(&mut self, address: usize) {
        self.0[address] = self.duplicate(address..address + 1)[0];
    }

    /// The contents of some slots, with new room for each list among them.
    pub fn duplicate(&mut self, slots: Range<usize>) -> Vec<Value> {
        let mut copies = self.0[slots].to_vec();
        for copy in &mut copies {
            if let Value::List(List { start, length, capacity, stride }) = copy {
                let mut items = self.duplicate(*start..*start + *length * *stride);
                items.resize(*capacity * *stride, Value::Unit);
                *start = self.extend(items);
            }
        }
        copies
    }

    /// Stores copies of the slots `from` at the address `to`. They may overlap.
    pub fn transfer(&mut self, from: Range<usize>, to: usize) {
        let copies = self.duplicate(from);
        self.0[to..to + copies.len()].copy_from_slice(&copies);
    }

    /// A scalar, or a reference to an aggregate.
    pub fn load(&self, address: usize, ty: &Type) -> Value {
        if ty.is_aggregate() { Value::Reference(address) } else { self.0[address] }
    }

    pub fn store(&mut self, address: usize, ty: &Type, value: Value) {
        match value {
            Value::Reference(from) => self.transfer(from..from + slots(ty), address),
            _ => self.0[address] = value,
        }
    }

    /// The same value, which later writes do not change. A view stays a view of the same items.
    pub fn copy(&mut self, ty: &Type, value: Value) -> Value {
        if ty.is_aggregate() { self.snapshot(ty, value) } else { value }
    }

    /// The slots that an aggregate or a view refers to.
    fn referent(ty: &Type, value: Value) -> Range<usize> {
        match value {
            Value::View(view) => view.slots(item_of(ty)),
            _ => value.address()..value.address() + slots(ty),
        }
    }

    /// A copy of an aggregate, or a view of a copy of a view's items.
    pub fn snapshot(&mut self, ty: &Type, value: Value) -> Value {
        let copies = self.duplicate(Self::referent(ty, value));
        let start = self.extend(copies);
        match value {
            Value::View(view) => Value::View(View { start, ..view }),
            _ => Value::Reference(start),
        }
    }

    /// Whether an aggregate or a view still holds the very bits of its `snapshot`.
    pub fn is_unchanged(&self, ty: &Type, value: Value, snapshot: Value) -> bool {
        self.have_same_bits(Self::referent(ty, value), Self::referent(ty, snapshot))
    }

    fn have_same_bits(&self, a: Range<usize>, b: Range<usize>) -> bool {
        let items = |list: &List| list.start..list.start + list.length * list.stride;
        self.0[a].iter().zip(&self.0[b]).all(|pair| match pair {
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::List(a), Value::List(b)) => {
                a.length == b.length && self.have_same_bits(items(a), items(b))
            }
            (a, b) => a == b,
        })
    }

    /// The items that a sequence has now.
    pub fn view(&self, ty: &Type, sequence: Value) -> View {
        let (start, length) = match (ty, sequence) {
            (_, Value::View(view)) => return view,
            (Type::Array(_, length), _) => (sequence.address(), *length as usize),
            _ => match self.0[sequence.address()] {
                Value::List(list) => (list.start, list.length),
                other => panic!("{other:?} is not a list"),
            },
        };
        View { start, length, is_named: false }
    }

    pub fn bytes(&self, ty: &Type, text: Value) -> Vec<u8> {
        self.0[self.view(ty, text).slots(&Type::U8)].iter().map(|byte| byte.int() as u8).collect()
    }

    /// The address and type of each field of a struct, or of each item of a sequence.
    pub fn members<'t>(&self, ty: &'t Type, whole: Value) -> Vec<(usize, &'t Type)> {
        let Type::Struct(definition) = ty else {
            let item = item_of(ty);
            return self.view(ty, whole).addresses(item).map(|address| (address, item)).collect();
        };
        let fields = definition.fields.iter().enumerate();
        fields.map(|(nth, field)| (whole.address() + offset_of(ty, nth), &field.ty)).collect()
    }

    /// The type and value of each of the [`Self::members`].
    pub fn contents<'t>(&self, ty: &'t Type, whole: Value) -> Vec<(&'t Type, Value)> {
        self.members(ty, whole).into_iter().map(|(at, ty)| (ty, self.load(at, ty))).collect()
    }

    pub fn are_equal(&self, ty: &Type, a: Value, b: Value) -> bool {
        if !ty.is_aggregate() && !ty.is_view() {
            return a == b;
        }
        let (a, b) = (self.contents(ty, a), self.contents(ty, b));
        a.len() == b.len() && a.into_iter().zip(b).all(|((ty, a), (_, b))| self.are_equal(ty, a, b))
    }
}
