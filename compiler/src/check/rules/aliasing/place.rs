//! Names for parts of memory.

use smallvec::SmallVec;

use crate::typed::{GlobalId, LocalId, Type};

/// Items are told apart only at constant indices below this, which keeps the paths few.
const KNOWN_INDICES: i64 = 16;
/// For the same reason, they are told apart only in so many steps at the start of a path.
const KNOWN_STEPS: usize = 4;

/// A step from a value to one of its parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Projection {
    Field(u32),
    /// One item, or any. Only those of a list or a `string<N>` can be removed.
    Item {
        index: Option<u8>,
        is_removable: bool,
    },
    /// The length of a list or a `string<N>`, and the room after its items.
    End,
}

impl Projection {
    pub fn item(owner: &Type, index: Option<i64>) -> Projection {
        let index = index.filter(|index| (0..KNOWN_INDICES).contains(index));
        let is_removable = matches!(owner, Type::List(..) | Type::Buffer(_));
        Projection::Item { index: index.map(|index| index as u8), is_removable }
    }

    pub fn overlaps(self, other: Projection) -> bool {
        match (self, other) {
            (Projection::Item { index: a, .. }, Projection::Item { index: b, .. }) => {
                a.zip(b).is_none_or(|(a, b)| a == b)
            }
            _ => self == other,
        }
    }
}

/// The steps from a variable to one of its parts. A view has the path of any one of its items.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Path(SmallVec<[Projection; 2]>);

impl Path {
    pub fn steps(&self) -> &[Projection] {
        &self.0
    }

    pub fn push(&mut self, mut step: Projection) {
        if let Projection::Item { index, .. } = &mut step {
            *index = index.filter(|_| self.0.len() < KNOWN_STEPS);
        }
        self.0.push(step);
    }

    pub fn join(&self, rest: &Path) -> Path {
        let mut path = self.clone();
        rest.0.iter().for_each(|step| path.push(*step));
        path
    }

    /// Whether one may lead into the other.
    fn overlaps(&self, other: &Path) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a.overlaps(*b))
    }

    /// The steps that go further than `other` does.
    fn beyond(&self, other: &Path) -> Path {
        Path(self.0.iter().skip(other.0.len()).copied().collect())
    }
}

/// The number of a function that can run, which is the position of its trace.
pub(super) type TraceId = usize;

/// A variable, or what a parameter refers to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Root {
    Global(GlobalId),
    Local(TraceId, LocalId),
}

/// A part of a variable.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct VariablePart {
    pub root: Root,
    pub path: Path,
}

impl VariablePart {
    pub fn join(&self, rest: &Path) -> VariablePart {
        VariablePart { root: self.root, path: self.path.join(rest) }
    }
}

/// One of the names by which a function can change what a reference leads to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Alias {
    pub place: VariablePart,
    /// If the reference leads to more than `place`, the steps from there down to it.
    descent: Path,
}

impl From<VariablePart> for Alias {
    fn from(place: VariablePart) -> Alias {
        Alias { place, descent: Path::default() }
    }
}

impl Alias {
    /// The alias of one part of the reference, if that part has it too.
    pub fn of_part(&self, part: &Path) -> Option<Alias> {
        self.descent.overlaps(part).then(|| Alias {
            place: self.place.join(&part.beyond(&self.descent)),
            descent: self.descent.beyond(part),
        })
    }

    /// The same memory as seen from `parameter`, which is given `argument`.
    pub fn through(&self, parameter: Root, argument: &VariablePart) -> Option<Alias> {
        let VariablePart { root, path } = &self.place;
        (*root == argument.root && path.overlaps(&argument.path)).then(|| Alias {
            place: VariablePart { root: parameter, path: path.beyond(&argument.path) },
            descent: self.descent.join(&argument.path.beyond(path)),
        })
    }
}
