//! What a runner and generated code know of each other.
//!
//! The types of a machine's futures have no names. So a machine hands its runner a [`TaskTree`] for
//! its tasks and its children's, and for each wait a tree of listeners. Both trees give one type of
//! result, a `Delivery`, which goes back down the family to the machine that it is for.
//!
//! rustc forgets lifetimes when it proves a future `Send`. So no trait whose future a runner holds
//! has a tree, or the type of a context or an error, among its parameters.
//!
//! rustc also walks a type once for each time that it is named, and a closure's type names all that is
//! in its signature. So a tree's type names each child's tree only once, or every level of a family
//! would multiply the time to compile it.

mod children;
mod context;
#[cfg(feature = "alloc")]
mod keyed;
mod lending_problem;
mod listeners;
mod round;
mod slots;
mod tree;
#[cfg(feature = "std")]
mod unlimited;
mod updates;
#[cfg(feature = "std")]
mod wakers;
mod watch;

pub(crate) use children::with_activities;
pub use children::{One, child, single};
#[cfg(not(feature = "alloc"))]
pub use children::{One as Many, single as keyed, single as unlimited};
pub use context::{
    Access, EmptyContext, FieldsAndMutContextAreNotForATaskToKeep, Lent, NarrowContext,
    WithholdContext,
};
#[cfg(all(feature = "alloc", not(feature = "std")))]
pub use keyed::keyed as unlimited;
#[cfg(feature = "alloc")]
pub use keyed::{Many, keyed};
#[cfg(feature = "std")]
pub(crate) use lending_problem::has_any_activity;
pub use lending_problem::lending_problem;
pub use listeners::{listener, wrap};
pub use slots::{ActivityResult, listener_slot, task};
pub use tree::{Both, FollowMachine, PollTree, StartTasks, Tagged, TaskTree, nothing, tagged};
#[cfg(feature = "std")]
pub use unlimited::unlimited;
pub use updates::{Updates, has_updates};
pub use watch::Watch;

pub(crate) use round::{Phase, Round};
pub(crate) use tree::Waiting;
pub(crate) use watch::CallStatus;

use super::child::{CallPart, DeliveryOf, FamilyMember, KindOf, NoFutures, RunnerKind};
use crate::Outcome;
use core::{convert::Infallible, marker::PhantomData};

pub type FuturesOf<M> = <KindOf<M> as RunnerKind>::Futures;

/// Makes the futures of a machine `M` whose context is a `C`.
pub trait MakeFutures<M: FamilyMember, C: ?Sized> {
    fn slots<'c>(
        _: PhantomData<(&'c M, &'c C)>,
    ) -> impl StartTasks<'c, M, C, Delivery = DeliveryOf<M>>;

    /// Makes the listeners for one wait. `context` is `None` if a listener further out has borrowed
    /// it.
    fn listeners<'a>(
        machine: &'a mut M,
        context: Option<&'a C>,
    ) -> impl PollTree<Delivery = DeliveryOf<M>>;
}

impl<M: FamilyMember, C: ?Sized> MakeFutures<M, C> for NoFutures {
    #[inline]
    fn slots<'c>(
        _: PhantomData<(&'c M, &'c C)>,
    ) -> impl StartTasks<'c, M, C, Delivery = DeliveryOf<M>> {
        nothing()
    }

    #[inline]
    fn listeners<'a>(_: &'a mut M, _: Option<&'a C>) -> impl PollTree<Delivery = DeliveryOf<M>> {
        nothing()
    }
}

/// A machine that has `runner`.
pub trait Root: FamilyMember {
    /// Wraps the machine's error, whose type may be private.
    type Failure;
    /// Whether [`CallPart::Open`] does anything.
    const OPENS: bool;
    const NAME: &'static str;
    /// How many timers may fire in a row with no time passing.
    const MAX_STEPS: usize;
}

/// Turns a value into what the machine's calls return: itself, or a `Result`.
pub trait IntoReturn<T, R>: Sized {
    fn or(failure: Option<Self>, value: T) -> R;
}

impl<T> IntoReturn<T, T> for Infallible {
    #[inline]
    fn or(_: Option<Self>, value: T) -> T {
        value
    }
}

/// One call that a runner makes of its machine, other than `handle`.
pub enum MachineCall<Delivery> {
    CallPart(CallPart),
    Deliver(Delivery),
}

/// The types in a runner's calls. It is implemented for `&'a W`, where `W` is a generated struct
/// that holds a machine and its context.
pub trait CallTypes {
    /// `W` again, with those borrowed for `'a`.
    type Call;
    type Delivery;
    type Failure;

    fn listeners(call: Self::Call) -> impl PollTree<Delivery = Self::Delivery>;
}

/// Puts a machine and its context together, for one call.
pub trait BindContext<'a, M: Root, C: ?Sized>:
    CallTypes<Delivery = DeliveryOf<M>, Failure = M::Failure>
{
    fn join(machine: &'a mut M, context: Access<'a, 'a, C>) -> Self::Call;
}

/// Makes a call of the machine, with a sink `S`. Gives a result that came back as `Full`, and the
/// first error.
pub trait RunCall<S>: CallTypes {
    fn take(
        call: Self::Call,
        kind: MachineCall<Self::Delivery>,
        out: &mut S,
    ) -> (Option<Self::Delivery>, Option<Self::Failure>);
}

/// [`RunCall`] for an `async machine`.
pub trait RunCallAsync<S>: CallTypes {
    fn take(
        call: Self::Call,
        kind: MachineCall<Self::Delivery>,
        out: &mut S,
        watch: Watch<'_>,
    ) -> impl Future<Output = (Option<Self::Delivery>, Option<Self::Failure>)>;
}

/// Gives the machine an event from the runner's caller. Returns the outcome, and the first error.
pub trait HandleEvent<E, S>: CallTypes {
    fn handle(call: Self::Call, event: E, out: &mut S) -> (Outcome<E>, Option<Self::Failure>);
}

/// [`HandleEvent`] for an `async machine`.
pub trait HandleEventAsync<E, S>: CallTypes {
    fn handle(
        call: Self::Call,
        event: E,
        out: &mut S,
        watch: Watch<'_>,
    ) -> impl Future<Output = (Outcome<E>, Option<Self::Failure>)>;
}

/// A sink that notes whether anything went into it.
pub struct NotingSink<'s, S> {
    pub(crate) sink: &'s mut S,
    pub(crate) has_taken: bool,
}

impl<O, S: Extend<O>> Extend<O> for NotingSink<'_, S> {
    #[inline]
    fn extend<I: IntoIterator<Item = O>>(&mut self, outputs: I) {
        self.has_taken = true;
        self.sink.extend(outputs);
    }
}
