//! How a parent calls a child that it knows only by its type.
//!
//! Every machine implements [`Member`] and [`Child`], whatever its context, errors, outputs and
//! `async`. So a parent's calls always type-check, and each mismatch is left to one bound in
//! `mismatch`, which explains it.

pub mod family;
pub(crate) mod holder;
mod mismatch;
mod order;
mod report;

pub use holder::{Empty, Holder, Key};
pub use mismatch::may_end_in;
pub use mismatch::{
    Async, Busy, Emitting, Fits, Forwards, Idle, Kind, Lends, Mutable, NoContext, Seeks, Shared,
    Silent, Sync,
};
pub use order::{Chore, Order, Rounds};
pub use report::{Absorbs, NoErrors, Report};

use super::Activity;
use crate::{Machine, Outcome};
use core::future::ready;
use core::marker::PhantomData;
use family::{Look, Touch};

/// What a parent can name of a machine. A user's type may be private, so only generated types can
/// be associated ones.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a machine",
    label = "not declared by `state_machine!`",
    note = "name a machine after `child`, or keep this value in a field with `let`"
)]
pub trait Member: Machine {
    /// A [`Kind`].
    type Kind: Seeks;
    type State;
    type Parts;

    /// Asked for through this trait, so that a type that is no machine gets this trait's error.
    const OWN_CHART: &'static crate::Chart = Self::CHART;

    fn into_parts(self) -> Self::Parts;

    /// Whether it is poisoned itself, rather than through a child.
    #[inline]
    fn has_lost_state(&self) -> bool {
        false
    }

    /// Shows its timers, its tasks, and the children of its active states.
    #[inline]
    fn look(&self, _: &mut Look<'_>) {}

    #[inline]
    fn touch(&mut self, _: Touch) {}

    /// How the timer in this slot is written, for a panic's message. Only a timer whose duration may
    /// be zero needs to say.
    fn timer_text(&self, _slot: usize) -> &'static str {
        "a timer"
    }

    #[inline]
    fn activities(&mut self) -> &mut [Activity] {
        &mut []
    }
}

/// Its one implementation for a machine tells the parent the types of the arguments of `new`, the
/// events and the context. A machine has either the plain methods or the `async` ones.
///
/// `L` is what the parent lends: the context, a `&mut` sink, and a [`Report`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a machine",
    label = "not declared by `state_machine!`",
    note = "name a machine after `child`, or keep this value in a field with `let`"
)]
pub trait Child<A, E, L>: Member {
    /// `None` if it fails.
    fn start(_: A, _: L) -> Option<Self> {
        unreachable!("only an async parent has an async child")
    }

    #[inline]
    fn handle(&mut self, event: E, _: L) -> Outcome<E> {
        Outcome::Unhandled(event)
    }

    #[inline]
    fn work(&mut self, _: Chore, _: L) {}

    /// Offers a runner's result to the machine whose source gave it. One that is `Full` comes back.
    #[inline]
    fn deliver(&mut self, _: FoundOf<Self>, _: L) -> Option<FoundOf<Self>> {
        None
    }

    #[inline]
    fn start_async(arguments: A, lent: L) -> impl Future<Output = Option<Self>> {
        ready(Self::start(arguments, lent))
    }

    #[inline]
    fn handle_async(&mut self, event: E, lent: L) -> impl Future<Output = Outcome<E>> {
        ready(self.handle(event, lent))
    }

    #[inline]
    fn work_async(&mut self, chore: Chore, lent: L) -> impl Future<Output = ()> {
        self.work(chore, lent);
        ready(())
    }

    #[inline]
    fn deliver_async(
        &mut self,
        found: FoundOf<Self>,
        lent: L,
    ) -> impl Future<Output = Option<FoundOf<Self>>> {
        ready(self.deliver(found, lent))
    }
}

/// What is lent to a machine with no context, outputs or errors, in one short parameter.
pub trait Nothing {}

impl<S, P> Nothing for ((), S, P) {}

/// `Outlives` only gives the implementation that bound, which can't be written under a `for<'a>`.
pub trait Outputs<'a, Outlives = &'a Self> {
    /// With `outputs: Type;` it is a wrapper, whose own `__open` gives the value.
    type Output;
}

pub trait Unwrapped: Sized {
    #[inline]
    fn __open(self) -> Self {
        self
    }
}

impl<O> Unwrapped for O {}

// Only through an alias can a pattern name a variant of an associated type.
pub type KindOf<M> = <M as Member>::Kind;
pub type StateOf<M> = <M as Member>::State;
pub type PartsOf<M> = <M as Member>::Parts;
pub type FoundOf<M> = <KindOf<M> as Seeks>::Found;
pub type OutputOf<'a, M> = <KindOf<M> as mismatch::Voice<'a, &'a M>>::Output;

/// The event type of a machine that has none.
#[derive(Debug)]
pub enum NoEvents {}

/// Stands in for a sink or a parent's errors where there can be nothing to take.
pub struct Unused;

impl<O> Extend<O> for Unused {
    fn extend<I: IntoIterator<Item = O>>(&mut self, _: I) {}
}

/// Gives users' expressions the types that a child expects, so that they coerce, and so that a
/// wrong one is blamed itself.
pub struct Expected<M>(PhantomData<M>);

impl<M> Expected<M> {
    #[inline]
    pub fn arguments<'l, A, E, C>(arguments: A) -> A
    where
        M: Child<A, E, (C, &'l mut Unused, Report<'l, Unused>)>,
    {
        arguments
    }

    #[inline]
    pub fn event<'l, A, E, C>(event: E) -> E
    where
        M: Child<A, E, (C, &'l mut Unused, Report<'l, Unused>)>,
    {
        event
    }
}
