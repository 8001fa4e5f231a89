//! How a parent calls a child that it knows only by its type.
//!
//! Every machine implements [`FamilyMember`] and [`Child`], whatever its context, errors, outputs and
//! `async`. So a parent's calls always type-check, and each mismatch is left to one bound in
//! `mismatch`, which explains it.

mod cursor;
pub mod family;
pub(crate) mod holder;
mod mismatch;
mod report;
mod rounds;

pub use cursor::{CallPart, ChildCursor};
pub use holder::{ChildKey, Empty, Holder};
pub use mismatch::may_end_in;
pub use mismatch::{
    Async, FitsParent, ForwardEvent, HasFutures, Kind, LendContext, Mutable, NoContext, NoFutures,
    RunnerKind, Shared, Sync, WithOutputs, WithoutOutputs,
};
pub use report::{AcceptError, NoErrors, Report};
pub use rounds::Rounds;

use super::Activity;
use crate::{Machine, Outcome};
use core::future::ready;
use core::marker::PhantomData;
use family::{Command, Query};

/// A machine as its parent, a runner or the model checker sees it. A family is a machine with all
/// its children, at any depth.
///
/// A user's type may be private, so only generated types can be associated types here.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a machine",
    label = "not declared by `state_machine!`",
    note = "name a machine after `child`, or keep this value in a field with `let`"
)]
pub trait FamilyMember: Machine {
    /// The machine's [`Kind`], which says what it needs of a parent.
    type Kind: RunnerKind;
    type State;
    type Parts;

    /// Asked for through this trait, so that a type that is no machine gets this trait's error.
    const OWN_CHART: &'static crate::Chart = Self::CHART;

    /// The most outputs that the machine gives in one part of a call.
    const MOST_OUTPUTS: usize = 0;
    /// Whether more signals may wait than the machine's queue has room for.
    const MAY_OVERFLOW: bool = false;
    /// Whether the machine or one of its children has a timer whose duration may be zero.
    const MAY_STALL: bool = false;
    /// Whether a call may have work for the machine even while it is idle and its timers show no
    /// need.
    const NEVER_RESTS: bool = false;

    fn into_parts(self) -> Self::Parts;

    /// Whether the machine itself is poisoned, rather than one of its children.
    #[inline]
    fn has_lost_state(&self) -> bool {
        false
    }

    /// Answers a question about its timers, its tasks, and the children of its active states.
    #[inline]
    fn query(&self, _: &mut Query<'_>) {}

    /// Passes a command on to its timers, and to the children of its active states.
    #[inline]
    fn apply(&mut self, _: Command<'_>) {}

    /// How the timer in this slot is written, for a panic's message. Only a timer whose duration may
    /// be zero needs to say.
    fn timer_text(&self, _slot: usize) -> &'static str {
        "a timer"
    }

    /// Shows its own fields and those of its active states, for a check that has failed.
    #[cfg(feature = "check")]
    fn show_fields(&self, _show: super::checking::ShowField<'_>) {}

    /// The status of the machine's tasks and listeners, in written order.
    #[inline]
    fn activities(&mut self) -> &mut [Activity] {
        &mut []
    }
}

/// Whether a parent's queue may overflow its `room`. At most `signals` wait in the queue if each
/// holder gives one output in a call. `outputs` has the most outputs that each holder really gives.
pub const fn may_overflow(signals: usize, outputs: &[usize], room: usize) -> bool {
    match outputs {
        [] => signals > room,
        [first, rest @ ..] => {
            signals.saturating_mul(*first) > room || may_overflow(signals, rest, room)
        }
    }
}

/// The calls that a parent makes of a child. A machine has either the plain methods or the `async`
/// ones.
///
/// Each machine implements it once, and so tells its parent the types of the arguments of `new`
/// (`A`) and of its events (`E`). `L` is what the parent lends it: the context, a `&mut` sink, and
/// a [`Report`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a machine",
    label = "not declared by `state_machine!`",
    note = "name a machine after `child`, or keep this value in a field with `let`"
)]
pub trait Child<A, E, L>: FamilyMember {
    /// Creates the child. Gives `None` if that fails, and the error is then in the report.
    fn start(_: A, _: L) -> Option<Self> {
        unreachable!("only an async parent has an async child")
    }

    #[inline]
    fn handle(&mut self, event: E, _: L) -> Outcome<E> {
        Outcome::Unhandled(event)
    }

    /// Runs one part of a call such as `advance`.
    #[inline]
    fn work(&mut self, _: CallPart, _: L) {}

    /// Passes a runner's result down to the machine whose task or listener gave it. Returns the
    /// result if the outcome is `Full`.
    #[inline]
    fn deliver(&mut self, _: DeliveryOf<Self>, _: L) -> Option<DeliveryOf<Self>> {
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
    fn work_async(&mut self, part: CallPart, lent: L) -> impl Future<Output = ()> {
        self.work(part, lent);
        ready(())
    }

    #[inline]
    fn deliver_async(
        &mut self,
        found: DeliveryOf<Self>,
        lent: L,
    ) -> impl Future<Output = Option<DeliveryOf<Self>>> {
        ready(self.deliver(found, lent))
    }
}

/// Stands for all that is lent to a machine with no context, outputs or errors. It keeps such a
/// machine's `impl` short.
pub trait NothingLent {}

impl<S, P> NothingLent for ((), S, P) {}

/// Names the type of a machine's outputs.
///
/// `Outlives` only gives the implementation that bound, which can't be written under a `for<'a>`.
pub trait Outputs<'a, Outlives = &'a Self> {
    /// With `outputs: Type;` it is a wrapper, whose own `__open` gives the value.
    type Output;
}

/// Lets a parent call `__open` on any output. The wrapper for `outputs: Type;` has an inherent
/// method of that name, which wins and gives the value inside.
pub trait OpenOutput: Sized {
    #[inline]
    fn __open(self) -> Self {
        self
    }
}

impl<O> OpenOutput for O {}

// Only through an alias can a pattern name a variant of an associated type.
pub type KindOf<M> = <M as FamilyMember>::Kind;
pub type StateOf<M> = <M as FamilyMember>::State;
pub type PartsOf<M> = <M as FamilyMember>::Parts;
pub type DeliveryOf<M> = <KindOf<M> as RunnerKind>::Delivery;
pub type OutputOf<'a, M> = <KindOf<M> as mismatch::OutputKind<'a, &'a M>>::Output;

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
