//! Typed calls of a script's `pub fn`s.

use core::marker::PhantomData;

use super::signature::Signature;
use super::{Type, Value, keep};
use crate::{FaultKind, Host, StartError, Status, Vm};

/// The arguments of a `pub fn`: a tuple of up to eight [`Value`]s.
#[diagnostic::on_unimplemented(note = "arguments are a tuple: `()`, `(i32,)`, `(f32, bool)`")]
pub trait Arguments {
    /// Their types.
    const TYPES: &'static [Type];

    /// Lends their cells.
    fn with_cells<T>(self, action: impl FnOnce(&[u32]) -> T) -> T;
}

macro_rules! arguments {
    ($(($($value:ident: $type:ident),*))*) => {$(
        impl<$($type: Value),*> Arguments for ($($type,)*) {
            const TYPES: &'static [Type] = &[$($type::TYPE),*];

            #[inline(always)]
            #[allow(unused_mut, reason = "the empty tuple writes nothing")]
            fn with_cells<T>(self, action: impl FnOnce(&[u32]) -> T) -> T {
                let ($($value,)*) = self;
                let (mut cells, mut count) = ([0; 2 * <[&str]>::len(&[$(stringify!($value)),*])], 0);
                $(
                    keep(&mut cells, count, $value);
                    count += $type::TYPE.cells;
                )*
                action(cells.get(..count).unwrap_or_default())
            }
        }
    )*};
}

arguments! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H)
}

/// Why a call gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, defmt::Format, thiserror::Error)]
pub enum CallError {
    /// It could not begin.
    #[error(transparent)]
    Start(#[from] StartError),
    /// A fault stopped the script.
    #[error("the script faulted: {0}")]
    Faulted(FaultKind),
    /// It waits, or needs more fuel. [`Vm::run`] carries on, until [`Entry::result`] has a value.
    #[error("the call has not returned yet")]
    Unfinished(Status),
    /// The result is not a value of its type, which only a forged image brings about.
    #[error("the result is out of its type's range")]
    BadResult,
}

/// A script's `pub fn` that takes the tuple `A` and returns `R`.
///
/// The types are part of its name: a script whose function has others does not have this one.
///
/// ```
/// use puce_vm::{Entry, signature_hash};
///
/// const CONTROL: Entry<(f32, bool), i32> = Entry::new("control");
/// assert_eq!(CONTROL.hash(), signature_hash("control(float,bool)->int"));
/// ```
pub struct Entry<A, R = ()>(u32, PhantomData<fn(A) -> R>);

impl<A: Arguments, R: Value> Entry<A, R> {
    /// The `pub fn` of this name. Make it a `const`, so that its hash costs nothing.
    pub const fn new(name: &str) -> Self {
        let (mut signature, mut rest) = (Signature::new(name), A::TYPES);
        while let [kind, others @ ..] = rest {
            (signature, rest) = (signature.parameter(kind), others);
        }
        Self(signature.finish(&R::TYPE), PhantomData)
    }

    /// The hash of its name and signature.
    pub const fn hash(&self) -> u32 {
        self.0
    }

    /// Calls it, with this much fuel for it and for any tasks that are due.
    #[inline]
    pub fn call<H: Host>(
        &self,
        vm: &mut Vm<'_, H>,
        host: &mut H,
        arguments: A,
        fuel: u32,
    ) -> Result<R, CallError> {
        self.start(vm, arguments)?;
        match vm.run(host, fuel) {
            Status::Faulted(kind) => Err(CallError::Faulted(kind)),
            status => self.result(vm).unwrap_or(Err(CallError::Unfinished(status))),
        }
    }

    /// Starts it, for [`Vm::run`] to carry out beside the script's tasks.
    #[inline]
    pub fn start<H: Host>(&self, vm: &mut Vm<'_, H>, arguments: A) -> Result<(), StartError> {
        arguments.with_cells(|cells| vm.start(self.0, cells))
    }

    /// Its result, once it has returned. It must be the entry point that was started last.
    #[inline]
    pub fn result<H: Host>(&self, vm: &mut Vm<'_, H>) -> Option<Result<R, CallError>> {
        vm.result().map(|cells| R::from_cells(cells).ok_or(CallError::BadResult))
    }
}
