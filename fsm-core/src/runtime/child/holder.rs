//! What generated code does with children, whatever holds them.

use super::family::{self, Look, Touch};
use super::{Member, Order, Report};
use crate::runtime::{Unobserved, Wait};
use core::time::Duration;

#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be the key of a child",
    label = "not `Ord + Clone`",
    note = "derive `Clone`, `PartialEq`, `Eq`, `PartialOrd` and `Ord` for it, or use another key"
)]
pub trait Key: Ord + Clone {}

#[diagnostic::do_not_recommend]
impl<K: Ord + Clone> Key for K {}

/// `Default`, for a `const fn`.
pub trait Empty {
    const EMPTY: Self;
}

/// Children by key, ascending. The key of a single child is `()`.
///
/// Generated code does everything through this one trait, so that rustc finds one fault with a wrong
/// type, however often it is used.
pub trait Holder: Sized {
    type Key: Key;
    type Machine: Member;

    /// Each child, with the time that has passed but that it hasn't been told of.
    fn entries(&self) -> impl Iterator<Item = (&Self::Key, &Self::Machine, Duration)>;

    fn visit<'h>(&'h mut self, key: &'h Self::Key) -> Option<Visit<'h, Self::Key, Self::Machine>>;

    fn has_room(&self, key: &Self::Key) -> bool;

    /// There is room. A child that failed to start is `None`.
    fn insert(&mut self, key: Self::Key, machine: Option<Self::Machine>);

    fn remove(&mut self, key: &Self::Key) -> Option<Self::Machine>;

    /// Each child, for work that leaves its timers and its active states as they are.
    fn machines(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Machine)>;

    #[inline]
    fn key_after(&self, last: Option<&Self::Key>) -> Option<Self::Key> {
        self.entries().map(|(key, ..)| key).find(|&key| Some(key) > last).cloned()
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

    /// The next child that the order is for.
    #[inline]
    fn next<'o>(
        &'o mut self,
        order: &'o mut Order<Self::Key>,
    ) -> Option<Visit<'o, Self::Key, Self::Machine>> {
        order.next(self)
    }

    /// Takes a visit apart, for what begins a call of the child's.
    #[inline]
    fn begin<'v, P>(
        visit: &'v mut Visit<'_, Self::Key, Self::Machine>,
        errors: &'v mut P,
    ) -> (&'v Self::Key, &'v mut Self::Machine, Report<'v, P>) {
        visit.forget_failures();
        Self::resume(visit, errors)
    }

    /// The same for what goes on with one.
    #[inline]
    fn resume<'v, P>(
        visit: &'v mut Visit<'_, Self::Key, Self::Machine>,
        errors: &'v mut P,
    ) -> (&'v Self::Key, &'v mut Self::Machine, Report<'v, P>) {
        (visit.key, visit.machine, Report::resumed(errors, visit.always_failed.as_deref_mut()))
    }

    /// Children answer in written order. These come after `earlier` of the machine's own slots.
    #[inline]
    fn answer(&self, look: &mut Look<'_>, slot: usize, earlier: usize) {
        look.children(self, slot, earlier);
    }

    #[inline]
    fn take_part(&mut self, touch: Touch) {
        if !matches!(touch, Touch::Fire(_)) {
            self.machines().for_each(|(_, child)| family::touch(child, touch));
        }
    }

    /// The same for children that the chart's code looks at, which have to know the time at once.
    #[inline]
    fn take_part_in_view(&mut self, touch: Touch) {
        self.take_part(touch);
        if let Touch::Pass(_) = touch {
            self.take_part(Touch::TellTime);
        }
    }

    /// The children that a runner may have something to start for, or to listen to.
    #[cfg(feature = "run")]
    #[inline]
    fn sought<const LISTENS: bool>(
        &mut self,
    ) -> impl Iterator<Item = (&Self::Key, &mut Self::Machine)> {
        crate::runtime::run::sought::<Self, LISTENS>(self)
    }

    /// Takes out a child that has been left.
    #[inline]
    fn take(&mut self, key: &Self::Key) -> Option<<Self::Machine as Member>::Parts> {
        self.remove(key).map(Member::into_parts)
    }
}

/// A `bool`, or nothing where it could never be set.
pub trait Flag: Sized {
    const LOWERED: Self;

    fn as_bool(&mut self) -> Option<&mut bool>;
}

impl Flag for () {
    const LOWERED: Self = ();

    #[inline]
    fn as_bool(&mut self) -> Option<&mut bool> {
        None
    }
}

impl Flag for bool {
    const LOWERED: Self = false;

    #[inline]
    fn as_bool(&mut self) -> Option<&mut bool> {
        Some(self)
    }
}

/// A running child.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seat<M, F = bool> {
    pub(crate) machine: M,
    /// One `advance` of the parent calls the child several times, but counts as one call.
    always_failed: Unobserved<F>,
}

impl<M, F: Flag> Seat<M, F> {
    #[inline]
    pub(crate) const fn new(machine: M) -> Self {
        Self { machine, always_failed: Unobserved(F::LOWERED) }
    }
}

/// A child that is about to be called.
pub struct Visit<'h, K: Key, M: Member> {
    key: &'h K,
    machine: &'h mut M,
    always_failed: Option<&'h mut bool>,
    #[cfg(feature = "alloc")]
    listing: Option<crate::child::Listing<'h, K>>,
}

impl<'h, K: Key, M: Member> Visit<'h, K, M> {
    #[inline]
    pub(crate) fn new(key: &'h K, seat: &'h mut Seat<M, impl Flag>) -> Self {
        Self {
            key,
            machine: &mut seat.machine,
            always_failed: seat.always_failed.0.as_bool(),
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
impl<K: Key, M: Member> Drop for Visit<'_, K, M> {
    #[inline]
    fn drop(&mut self) {
        #[cfg(feature = "alloc")]
        if let Some(listing) = &mut self.listing {
            listing.renew(self.key, self.machine);
        }
    }
}
