//! What generated code does with children, whatever holds them.

use super::family::{self, Command, Query};
use super::{ChildCursor, FamilyMember, Report};
use crate::runtime::{Unobserved, Wait};
use core::time::Duration;

/// What a child's key has to be. It is a trait of its own for the sake of the error message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be the key of a child",
    label = "not `Ord + Clone`",
    note = "derive `Clone`, `PartialEq`, `Eq`, `PartialOrd` and `Ord` for it, or use another key"
)]
pub trait ChildKey: Ord + Clone {}

#[diagnostic::do_not_recommend]
impl<K: Ord + Clone> ChildKey for K {}

/// `Default`, for a `const fn`.
pub trait Empty {
    const EMPTY: Self;
}

/// A collection of children, in ascending order of their keys. The key of a single child is `()`.
///
/// Generated code does everything through this one trait, so that rustc reports a wrong type once,
/// however often it is used.
pub trait Holder: Sized {
    type Key: ChildKey;
    type Machine: FamilyMember;

    /// How many children the holder has room for.
    const ROOM: usize;
    /// This constant and the next are those of `FamilyMember`, for all the children together.
    const MOST_OUTPUTS: usize = Self::ROOM.saturating_mul(Self::Machine::MOST_OUTPUTS);
    const MAY_STALL: bool = Self::Machine::MAY_STALL;

    /// Each child, with the time that has passed but that it hasn't been told of.
    fn entries(&self) -> impl Iterator<Item = (&Self::Key, &Self::Machine, Duration)>;

    /// Borrows the child with this key for a call. The child is first told of the time that has
    /// passed.
    fn visit<'h>(
        &'h mut self,
        key: &'h Self::Key,
    ) -> Option<ChildBorrow<'h, Self::Key, Self::Machine>>;

    fn has_room(&self, key: &Self::Key) -> bool;

    /// Adds a child. The caller has checked that there is room. `machine` is `None` if the child
    /// failed to start.
    fn insert(&mut self, key: Self::Key, machine: Option<Self::Machine>);

    fn remove(&mut self, key: &Self::Key) -> Option<Self::Machine>;

    /// Each child, for work that leaves its timers and its active states as they are.
    fn machines(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Machine)>;

    /// Like `machines`, for one child. That child's timers may be behind.
    #[cfg(feature = "run")]
    fn machine(&mut self, key: &Self::Key) -> Option<&mut Self::Machine>;

    #[inline]
    fn key_after(&self, last: Option<&Self::Key>) -> Option<Self::Key> {
        self.entries().map(|(key, ..)| key).find(|&key| Some(key) > last).cloned()
    }

    /// Like `key_after`, but it may skip children that have no work in a call with no event or
    /// timer.
    #[inline]
    fn restless_after(&self, last: Option<&Self::Key>) -> Option<Self::Key> {
        self.key_after(last)
    }

    /// The child whose timer is the next that can fire.
    #[inline]
    fn first_due(&self) -> Option<(Wait, &Self::Key)> {
        let due = self.entries().filter_map(|(key, child, _)| Some((family::due(child)?, key)));
        due.min_by_key(|&(wait, _)| wait)
    }

    /// The first child that has finished, and how many have.
    #[inline]
    fn first_finished(&self) -> Option<(Self::Key, usize)> {
        let mut finished = self.entries().filter(|(_, child, _)| family::has_finished(*child));
        Some((finished.next()?.0.clone(), 1 + finished.count()))
    }

    /// The child that the cursor goes to next.
    #[inline]
    fn next<'o>(
        &'o mut self,
        cursor: &'o mut ChildCursor<Self::Key>,
    ) -> Option<ChildBorrow<'o, Self::Key, Self::Machine>> {
        cursor.next(self)
    }

    /// Gives the key, the child and the report for the first part of a call of the child.
    #[inline]
    fn begin<'v, P>(
        child: &'v mut ChildBorrow<'_, Self::Key, Self::Machine>,
        errors: &'v mut P,
    ) -> (&'v Self::Key, &'v mut Self::Machine, Report<'v, P>) {
        child.forget_failures();
        Self::resume(child, errors)
    }

    /// Like `begin`, for a later part of that call.
    #[inline]
    fn resume<'v, P>(
        child: &'v mut ChildBorrow<'_, Self::Key, Self::Machine>,
        errors: &'v mut P,
    ) -> (&'v Self::Key, &'v mut Self::Machine, Report<'v, P>) {
        (child.key, child.machine, Report::resumed(errors, child.always_failed.as_deref_mut()))
    }

    /// Puts a query to the children. Their timers come after `earlier` of the machine's own slots
    /// in written order.
    #[inline]
    fn answer(&self, query: &mut Query<'_>, slot: usize, earlier: usize) {
        query.children(self, self.entries(), slot, earlier);
    }

    /// Passes a command on to each child.
    #[inline]
    fn apply(&mut self, command: Command<'_>) {
        if !matches!(command, Command::Fire(_)) {
            self.machines().for_each(|(_, child)| family::apply(child, command));
        }
    }

    /// Like `apply`, for children that the chart's code looks at. Those have to know the time at
    /// once.
    #[inline]
    fn apply_in_view(&mut self, command: Command<'_>) {
        self.apply(command);
        if let Command::Pass(_) | Command::Credit { .. } = command {
            self.apply(Command::TellTime);
        }
    }

    /// The children that a runner may have to listen to.
    #[cfg(feature = "run")]
    #[inline]
    fn with_listeners(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Machine)> {
        crate::runtime::run::with_activities::<Self, true>(self)
    }

    /// Shows the children that a runner may have a task to start for.
    #[cfg(feature = "run")]
    #[inline]
    fn each_unstarted(&mut self, mut start: impl FnMut(&Self::Key, &mut Self::Machine)) {
        let children = crate::runtime::run::with_activities::<Self, false>(self);
        children.for_each(|(key, child)| start(key, child));
    }

    /// Takes out a child that has been left.
    #[inline]
    fn take(&mut self, key: &Self::Key) -> Option<<Self::Machine as FamilyMember>::Parts> {
        self.remove(key).map(FamilyMember::into_parts)
    }
}

/// Remembers that an `always` of a child has failed. It is `bool`, or `()` in a parent that can't
/// fail.
pub trait FailureFlag: Sized {
    const LOWERED: Self;

    fn as_bool(&mut self) -> Option<&mut bool>;
}

impl FailureFlag for () {
    const LOWERED: Self = ();

    #[inline]
    fn as_bool(&mut self) -> Option<&mut bool> {
        None
    }
}

impl FailureFlag for bool {
    const LOWERED: Self = false;

    #[inline]
    fn as_bool(&mut self) -> Option<&mut bool> {
        Some(self)
    }
}

/// A child in its holder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunningChild<M, F = bool> {
    pub(crate) machine: M,
    /// Whether an `always` has failed in the parent's current call. One `advance` of the parent
    /// calls the child several times, but counts as one call.
    always_failed: Unobserved<F>,
}

impl<M, F: FailureFlag> RunningChild<M, F> {
    #[inline]
    pub(crate) const fn new(machine: M) -> Self {
        Self { machine, always_failed: Unobserved(F::LOWERED) }
    }
}

/// A child that is about to be called.
pub struct ChildBorrow<'h, K: ChildKey, M: FamilyMember> {
    key: &'h K,
    machine: &'h mut M,
    always_failed: Option<&'h mut bool>,
    #[cfg(feature = "alloc")]
    listing: Option<crate::child::Listing<'h, K>>,
}

impl<'h, K: ChildKey, M: FamilyMember> ChildBorrow<'h, K, M> {
    #[inline]
    pub(crate) fn new(key: &'h K, running: &'h mut RunningChild<M, impl FailureFlag>) -> Self {
        Self {
            key,
            machine: &mut running.machine,
            always_failed: running.always_failed.0.as_bool(),
            #[cfg(feature = "alloc")]
            listing: None,
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn listed(mut self, listing: crate::child::Listing<'h, K>) -> Self {
        self.listing = Some(listing);
        self
    }

    #[inline]
    pub(crate) fn forget_failures(&mut self) {
        if let Some(always_failed) = &mut self.always_failed {
            **always_failed = false;
        }
    }
}

/// Runs after a panic too, so the child is always listed under its next timer.
impl<K: ChildKey, M: FamilyMember> Drop for ChildBorrow<'_, K, M> {
    #[inline]
    fn drop(&mut self) {
        #[cfg(feature = "alloc")]
        if let Some(listing) = &mut self.listing {
            listing.renew(self.key, self.machine);
        }
    }
}
