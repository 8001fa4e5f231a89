//! What generated code calls. Only the macro of the same version may depend on it.

#![allow(missing_docs)]

pub(crate) mod activities;
mod blocks;
mod bytes;
mod catching;
pub mod chart;
#[cfg(feature = "check")]
pub mod checking;
pub mod child;
mod deferred;
#[cfg(feature = "durable")]
pub mod durable;
mod emitted;
mod errors;
#[cfg(feature = "defmt")]
mod formatting;
mod history;
mod hosting;
mod pending_done;
mod poison;
mod queue;
mod raised;
pub mod recording;
mod requests;
#[cfg(feature = "run")]
pub mod run;
mod shared;
mod slots;
#[cfg(feature = "serde")]
pub mod snapshot;
mod time;
mod timer;
mod timers;
mod unobserved;

#[cfg(not(feature = "run"))]
pub use activities::wrap;
pub use activities::{Activities, Activity, WrapOutput};
pub use blocks::{Returned, SharesReader, block_result, confined, owned, still_the_field};
pub use bytes::{ByteSet, ByteSetBuilder, Input, ShiftTable, ShiftTableBuilder};
pub use catching::Catching;
pub use child::{CallPart, Child, FamilyMember, Kind, NothingLent};
pub use deferred::{Deferred, Origin, Reason};
pub use emitted::{Emitted, emit_traced};
pub use errors::Errors;
pub use fsm_chart::{Node, Work, impossible};
#[cfg(not(any(feature = "run", feature = "check")))]
pub use fsm_macros::compile;
#[cfg(all(not(feature = "run"), feature = "check"))]
pub use fsm_macros::compile_with_check as compile;
#[cfg(all(feature = "run", not(feature = "check")))]
pub use fsm_macros::compile_with_run as compile;
#[cfg(all(feature = "run", feature = "check"))]
pub use fsm_macros::compile_with_run_and_check as compile;
pub use history::History;
pub use hosting::Hosting;
pub use pending_done::PendingDone;
pub use poison::{PoisonedBy, StateOption};
pub use raised::{Growing, Raised, Signal, has_unlimited_children};
pub use recording::Recorder;
pub use requests::Requests;
#[cfg(feature = "run")]
pub use run::wrap;
pub use shared::{Exits, SharedStep, Turns, copy_or_ref};
pub use slots::{Brief, Long, Slot};
pub use time::{Delay, Stall, Time};
pub(crate) use time::{Wait, from_nanos};
pub use timer::{Saved, Timer};
pub use timers::Timers;
pub(crate) use unobserved::Unobserved;
#[cfg(feature = "defmt")]
pub use {defmt, formatting::format_name};

#[cfg(feature = "check")]
pub use crate::check::hooks::{given, is_checking, left, took, updates};
use crate::{Outcome, StateId, Step, UnknownState};

/// `T` under a name that lints don't know.
pub type Same<T> = T;

/// `T`, written so that a derive sees the associated types inside it and adds bounds for them.
pub type Holding<T, Associated> = <Associated as Ignored>::Then<T>;

pub trait Ignored {
    type Then<T>;
}

impl<Associated> Ignored for Associated {
    type Then<T> = T;
}

/// What an event does in a machine that is a lookup table.
#[derive(Clone, Copy)]
pub enum Effect {
    Go,
    Stay,
    Ignore,
    /// Code has to run, so a `match` takes over.
    Match,
}

impl Effect {
    #[inline]
    pub fn is_all(self) -> bool {
        !matches!(self, Effect::Match)
    }

    #[inline]
    pub fn outcome<E>(self, event: E) -> Outcome<E> {
        match self {
            Effect::Go => Outcome::Transitioned,
            Effect::Stay => Outcome::Stayed,
            Effect::Ignore | Effect::Match => Outcome::Unhandled(event),
        }
    }
}

/// Whether a guard has said no to the event.
pub struct Refusal(bool);

impl Refusal {
    pub const NONE: Self = Self(false);

    /// Generated code writes `guard || refusal.note()`, so this runs only if the guard is false.
    #[inline]
    pub fn note(&mut self) -> bool {
        self.0 = true;
        false
    }

    #[inline]
    pub fn outcome<E>(self, event: E) -> Outcome<E> {
        if self.0 { Outcome::Rejected(event) } else { Outcome::Unhandled(event) }
    }
}

/// Puts an output into the sink. The output is the first argument, since its expression may emit
/// too.
#[inline]
pub fn emit<O>(output: O, out: &mut impl Extend<O>) {
    out.extend(core::iter::once(output));
}

/// Marks the place of a transition, for breakpoints and coverage.
#[derive(Debug)]
pub struct Transition;

impl Transition {
    /// Gives the transition an instruction on its own line, which the optimiser removes. It is a
    /// method because rustc gives a method's call the line of its name alone.
    #[inline]
    pub const fn taken(self) {}
}

pub fn parse_state<Id: StateId>(name: &str) -> Result<Id, UnknownState> {
    Id::ALL.iter().copied().find(|id| id.name() == name).ok_or(UnknownState)
}

/// `Coin` from `on Coin`.
pub fn event_name(trigger: &'static str) -> &'static str {
    trigger.strip_prefix("on ").unwrap_or(trigger)
}

/// What a trace is told if the event goes back to its caller.
#[inline]
pub fn returned<E>(outcome: &Outcome<E>, name: fn(&E) -> &'static str) -> Option<Step> {
    match outcome {
        Outcome::Unhandled(event) => Some(Step::EventUnhandled { event: name(event) }),
        Outcome::Rejected(event) => Some(Step::EventRejected { event: name(event) }),
        Outcome::Full(event) => Some(Step::EventFull { event: name(event) }),
        Outcome::Transitioned | Outcome::Stayed | Outcome::Deferred => None,
    }
}

#[cfg(not(feature = "check"))]
#[inline]
pub const fn is_checking() -> bool {
    false
}

/// An `invariant`, as the name of its state and its source text.
pub struct Invariant(pub &'static str, pub &'static str);

impl Invariant {
    /// Panics unless the invariant holds. This is a method because a panic points at a method's
    /// name, and the macro puts that name on the user's line.
    #[inline]
    #[track_caller]
    pub fn check(self, holds: bool) {
        let Self(state, text) = self;
        assert!(holds, "`invariant {text}` is false in `{state}`");
    }
}

#[cold]
pub fn never_settles(machine: &str, max_steps: usize) -> ! {
    panic!(
        "`{machine}` took more than {max_steps} steps without settling; break the loop or raise \
         `#[fsm(max_steps = …)]`"
    )
}

#[cold]
pub fn no_room_to_defer(machine: &str, deferred: usize) -> ! {
    panic!(
        "`{machine}` deferred a raised event with {deferred} already waiting; raise \
         `#[fsm(deferred = …)]`"
    )
}

#[cold]
pub fn no_room_in_child(machine: &str) -> ! {
    panic!(
        "`{machine}` forwarded a raised or deferred event to a child that had no room to defer it; \
         raise the child's `#[fsm(deferred = …)]`"
    )
}
