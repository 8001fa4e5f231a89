//! What a runner and generated code know of each other.
//!
//! A machine's futures have no names. So it hands its runner a tree of [`Slots`] for its tasks and
//! its children's, and for each wait a tree of listeners. Both give one type of result, `Found`,
//! which goes back down the family to the machine that it is for.
//!
//! rustc forgets lifetimes when it proves a future `Send`. So no trait whose future a runner holds
//! has a tree, or the type of a context or an error, among its parameters.

mod children;
mod context;
#[cfg(feature = "alloc")]
mod keyed;
mod listeners;
mod misfit;
mod round;
mod slots;
mod tree;
mod watch;

pub(crate) use children::sought;
pub use children::{Children, One, child, single};
#[cfg(not(feature = "alloc"))]
pub use children::{One as Many, single as keyed};
pub use context::{
    Access, FieldsAndMutContextAreNotForATaskToKeep, Lent, Narrows, NoContext, Withholds,
};
#[cfg(feature = "alloc")]
pub use keyed::{Many, keyed};
pub use listeners::{listener, wrap};
pub use misfit::{Updates, has_updates, misfit};
pub use slots::{Offer, listener_slot, task};
pub use tree::{Both, Polled, Slots, Starts, Tagged, nothing, tagged};
pub use watch::Watch;

pub(crate) use round::{Phase, Round};
pub(crate) use tree::Waiting;
pub(crate) use watch::{Board, shift};

use super::child::{Chore, FoundOf, Idle, KindOf, Member, Seeks};
use crate::Outcome;
use core::{convert::Infallible, marker::PhantomData};

pub type WorkerOf<M> = <KindOf<M> as Seeks>::Worker;

/// Makes the futures of a machine `M` whose context is a `C`.
pub trait Works<M: Member, C: ?Sized> {
    fn slots<'c>(_: PhantomData<(&'c M, &'c C)>) -> impl Starts<'c, M, C, Found = FoundOf<M>>;

    /// There is no context if a listener further out has it.
    fn listeners<'a>(machine: &'a mut M, context: Option<&'a C>)
    -> impl Polled<Found = FoundOf<M>>;
}

impl<M: Member, C: ?Sized> Works<M, C> for Idle {
    #[inline]
    fn slots<'c>(_: PhantomData<(&'c M, &'c C)>) -> impl Starts<'c, M, C, Found = FoundOf<M>> {
        nothing()
    }

    #[inline]
    fn listeners<'a>(_: &'a mut M, _: Option<&'a C>) -> impl Polled<Found = FoundOf<M>> {
        nothing()
    }
}

/// A machine that has `runner`.
pub trait Root: Member {
    /// Wraps its error, whose type may be private.
    type Failure;
    /// Whether [`Chore::Open`] does anything.
    const OPENS: bool;
    const NAME: &'static str;
    /// How many timers may fire in a row with no time passing.
    const MAX_STEPS: usize;
}

/// Turns a value into what the machine's calls return: itself, or a `Result`.
pub trait Fails<T, R>: Sized {
    fn or(failure: Option<Self>, value: T) -> R;
}

impl<T> Fails<T, T> for Infallible {
    #[inline]
    fn or(_: Option<Self>, value: T) -> T {
        value
    }
}

/// One call of the machine.
pub enum Turn<Found> {
    Chore(Chore),
    Deliver(Found),
}

/// Implemented for `&'a W`, where `W` is a generated struct of a machine and its context.
pub trait Calls {
    /// `W` again, with those borrowed for `'a`.
    type Call;
    type Found;
    type Failure;

    fn listeners(call: Self::Call) -> impl Polled<Found = Self::Found>;
}

pub trait Joins<'a, M: Root, C: ?Sized>: Calls<Found = FoundOf<M>, Failure = M::Failure> {
    fn join(machine: &'a mut M, context: Access<'a, 'a, C>) -> Self::Call;
}

/// Gives what came back as `Full`, and the first error.
pub trait Takes<S>: Calls {
    fn take(
        call: Self::Call,
        turn: Turn<Self::Found>,
        out: &mut S,
    ) -> (Option<Self::Found>, Option<Self::Failure>);
}

pub trait TakesAsync<S>: Calls {
    fn take(
        call: Self::Call,
        turn: Turn<Self::Found>,
        out: &mut S,
        watch: Watch<'_>,
    ) -> impl Future<Output = (Option<Self::Found>, Option<Self::Failure>)>;
}

pub trait Handles<E, S>: Calls {
    fn handle(call: Self::Call, event: E, out: &mut S) -> (Outcome<E>, Option<Self::Failure>);
}

pub trait HandlesAsync<E, S>: Calls {
    fn handle(
        call: Self::Call,
        event: E,
        out: &mut S,
        watch: Watch<'_>,
    ) -> impl Future<Output = (Outcome<E>, Option<Self::Failure>)>;
}

/// A sink that notes whether anything went into it.
pub struct Noting<'s, S> {
    pub(crate) sink: &'s mut S,
    pub(crate) has_taken: bool,
}

impl<O, S: Extend<O>> Extend<O> for Noting<'_, S> {
    #[inline]
    fn extend<I: IntoIterator<Item = O>>(&mut self, outputs: I) {
        self.has_taken = true;
        self.sink.extend(outputs);
    }
}
