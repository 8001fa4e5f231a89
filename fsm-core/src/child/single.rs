//! One child.

use crate::Machine;
use crate::runtime::child::holder::{ChildBorrow, FailureFlag, Holder, RunningChild};
use crate::runtime::child::{Empty, FamilyMember};
use core::{fmt, time::Duration};

/// Holds the child of `child link: Link;` while it runs. In a parent with `error:`, `F` is `bool`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Single<M, F = ()>(Option<RunningChild<M, F>>);

impl<M, F> Single<M, F> {
    /// The child, unless it has finished or failed to start.
    #[inline]
    pub fn get(&self) -> Option<&M> {
        self.0.as_ref().map(|running| &running.machine)
    }

    /// Whether the child is there, and this state is active in it.
    #[inline]
    pub fn is_in(&self, id: M::StateId) -> bool
    where
        M: Machine,
    {
        self.get().is_some_and(|child| child.is_in(id))
    }
}

impl<M, F> Default for Single<M, F> {
    #[inline]
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<M, F> Empty for Single<M, F> {
    const EMPTY: Self = Self(None);
}

impl<M: fmt::Debug, F> fmt::Debug for Single<M, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl<M: FamilyMember, F: FailureFlag> Holder for Single<M, F> {
    type Key = ();
    type Machine = M;
    const ROOM: usize = 1;

    #[inline]
    fn entries(&self) -> impl Iterator<Item = (&(), &M, Duration)> {
        self.get().map(|child| (&(), child, Duration::ZERO)).into_iter()
    }

    #[inline]
    fn visit<'h>(&'h mut self, key: &'h ()) -> Option<ChildBorrow<'h, (), M>> {
        self.0.as_mut().map(|running| ChildBorrow::new(key, running))
    }

    #[inline]
    fn has_room(&self, (): &()) -> bool {
        self.0.is_none()
    }

    #[inline]
    fn insert(&mut self, (): (), machine: Option<M>) {
        self.0 = machine.map(RunningChild::new);
    }

    #[inline]
    fn remove(&mut self, (): &()) -> Option<M> {
        self.0.take().map(|running| running.machine)
    }

    #[cfg(feature = "run")]
    #[inline]
    fn machine(&mut self, (): &()) -> Option<&mut M> {
        self.0.as_mut().map(|running| &mut running.machine)
    }

    #[inline]
    fn machines(&mut self) -> impl Iterator<Item = (&(), &mut M)> {
        self.0.iter_mut().map(|running| (&(), &mut running.machine))
    }
}
