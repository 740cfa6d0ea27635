//! Values, and a memory that has one slot for each scalar and never frees one.

use std::ops::Range;

use puce_compiler::typed::{self, FunctionId, Type};

use super::{Exit, Flow, Inconclusive};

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
    /// What lies past the end of a list.
    Unspecified,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct View {
    pub start: usize,
    pub length: usize,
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

/// How many slots a value takes. A list or a buffer starts with its length.
pub(super) fn slots(ty: &Type) -> usize {
    match ty {
        Type::Array(item, length) => slots(item) * *length as usize,
        Type::List(item, capacity) => 1 + slots(item) * *capacity as usize,
        Type::Buffer(capacity) => 1 + *capacity as usize,
        Type::Struct(definition) => definition.fields.iter().map(|field| slots(&field.ty)).sum(),
        _ => 1,
    }
}

pub(super) fn item_of(ty: &Type) -> &Type {
    ty.item().expect("a sequence")
}

/// The offset and type of each field of a struct, or of each item that there is room for.
pub(super) fn members(ty: &Type) -> Vec<(usize, &Type)> {
    let (mut next, types): (_, Vec<_>) = match ty {
        Type::Struct(definition) => (0, definition.fields.iter().map(|field| &field.ty).collect()),
        Type::Array(item, length) => (0, vec![item; *length as usize]),
        Type::List(_, capacity) | Type::Buffer(capacity) => {
            (1, vec![item_of(ty); *capacity as usize])
        }
        _ => (0, Vec::new()),
    };
    let place = |member| {
        next += slots(member);
        (next - slots(member), member)
    };
    types.into_iter().map(place).collect()
}

#[derive(Default)]
pub(super) struct Memory(pub Vec<Value>);

impl Memory {
    pub fn allocate(&mut self, ty: &Type) -> usize {
        let address = self.0.len();
        self.0.resize(address + slots(ty), Value::Unspecified);
        address
    }

    pub fn zeroed(&mut self, ty: &Type) -> usize {
        self.constant(ty, &typed::Value::Zero)
    }

    pub fn constant(&mut self, ty: &Type, value: &typed::Value) -> usize {
        let address = self.allocate(ty);
        self.write_constant(address, ty, value);
        address
    }

    fn write_constant(&mut self, address: usize, ty: &Type, value: &typed::Value) {
        use typed::Value::*;
        self.0[address] = match (value, ty) {
            (Int(int), _) => Value::Int(*int),
            (Float(float), _) => Value::Float(*float),
            (Function(function), _) => Value::Function(*function),
            (Text(text), Type::Text | Type::View(_)) => Value::View(self.text(text)),
            (Text(text), _) => {
                let bytes = text.iter().map(|&byte| Int(byte.into())).collect();
                return self.write_constant(address, ty, &Items(bytes));
            }
            (Zero, Type::Float) => Value::Float(0.0),
            (Zero, Type::Text | Type::View(_)) => Value::View(View::default()),
            (Zero, Type::Array(..) | Type::Struct(_)) => {
                let zero = |(offset, ty)| self.write_constant(address + offset, ty, &Zero);
                return members(ty).into_iter().for_each(zero);
            }
            (Zero, _) => Value::Int(0),
            (Items(items), _) => {
                for ((offset, ty), item) in members(ty).into_iter().zip(&items[..]) {
                    self.write_constant(address + offset, ty, item);
                }
                return self.set_length(address, ty, items.len());
            }
        };
    }

    /// Notes the length of a list or a buffer. Other types have none to note.
    pub fn set_length(&mut self, address: usize, ty: &Type, length: usize) {
        if matches!(ty, Type::List(..) | Type::Buffer(_)) {
            self.0[address] = Value::Int(length as i64);
        }
    }

    pub fn text(&mut self, text: &[u8]) -> View {
        let start = self.0.len();
        self.0.extend(text.iter().map(|&byte| Value::Int(byte.into())));
        View { start, length: text.len() }
    }

    /// A scalar, or a reference to an aggregate.
    pub fn load(&self, address: usize, ty: &Type) -> Flow {
        match ty.is_aggregate() {
            true => Ok(Value::Reference(address)),
            false if self.0[address] == Value::Unspecified => {
                Err(Exit::GiveUp(Inconclusive::Unspecified))
            }
            false => Ok(self.0[address]),
        }
    }

    pub fn store(&mut self, address: usize, ty: &Type, value: Value) {
        let Value::Reference(from) = value else { return self.0[address] = value };
        self.0.copy_within(from..from + slots(ty), address);
        self.forget_spare_items(address, ty);
    }

    /// Forgets what lies past the end of each list in a value, since a copy need not carry it.
    pub fn forget_spare_items(&mut self, address: usize, ty: &Type) {
        if let (Type::List(..) | Type::Buffer(_), Value::Int(length)) = (ty, self.0[address]) {
            let used = 1 + length as usize * slots(item_of(ty));
            self.0[address + used..address + slots(ty)].fill(Value::Unspecified);
        }
        if ty.item().is_none_or(Type::is_aggregate) {
            for (offset, member) in members(ty) {
                self.forget_spare_items(address + offset, member);
            }
        }
    }

    /// The same value, which later writes do not change.
    pub fn copy(&mut self, ty: &Type, value: Value) -> Value {
        if !ty.is_aggregate() {
            return value;
        }
        let address = self.allocate(ty);
        self.store(address, ty, value);
        Value::Reference(address)
    }

    /// The items that a sequence has now.
    pub fn view(&self, ty: &Type, sequence: Value) -> Flow<View> {
        Ok(match (ty, sequence) {
            (_, Value::View(view)) => view,
            (Type::Array(_, length), _) => {
                View { start: sequence.address(), length: *length as usize }
            }
            _ => {
                let length = self.load(sequence.address(), &Type::INT)?.int() as usize;
                View { start: sequence.address() + 1, length }
            }
        })
    }

    pub fn bytes(&self, ty: &Type, text: Value) -> Flow<Vec<u8>> {
        let addresses = self.view(ty, text)?.addresses(&Type::U8);
        addresses.map(|address| Ok(self.load(address, &Type::U8)?.int() as u8)).collect()
    }

    /// The type and value of each field of a struct, or of each item of a sequence.
    pub fn contents<'t>(&self, ty: &'t Type, whole: Value) -> Flow<Vec<(&'t Type, Value)>> {
        let places: Vec<_> = match ty.item() {
            Some(item) => self.view(ty, whole)?.addresses(item).map(|at| (at, item)).collect(),
            None => members(ty).into_iter().map(|(at, ty)| (whole.address() + at, ty)).collect(),
        };
        places.into_iter().map(|(address, ty)| Ok((ty, self.load(address, ty)?))).collect()
    }

    pub fn are_equal(&self, ty: &Type, a: Value, b: Value) -> Flow<bool> {
        if !ty.is_aggregate() && !ty.is_view() {
            return Ok(a == b);
        }
        let (a, b) = (self.contents(ty, a)?, self.contents(ty, b)?);
        let same_length = a.len() == b.len();
        a.into_iter().zip(b).try_fold(same_length, |so_far, ((ty, a), (_, b))| {
            Ok(so_far && self.are_equal(ty, a, b)?)
        })
    }
}
