//! The `on done`s that a restored machine still has to take, because the chart gained them after
//! the snapshot was saved.

use crate::StateId;

/// The states that are done, in written order, until the machine next settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PendingDone<Id, const CAPACITY: usize>([Option<Id>; CAPACITY]);

impl<Id: StateId, const CAPACITY: usize> PendingDone<Id, CAPACITY> {
    pub const NONE: Self = Self([None; CAPACITY]);

    pub fn of(is_done_pending: impl Fn(Id) -> bool) -> Self {
        let mut states = Id::ALL.iter().copied().filter(|&id| is_done_pending(id));
        Self(core::array::from_fn(|_| states.next()))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0[0].is_none()
    }

    pub fn has(&self, id: Id) -> bool {
        self.0.contains(&Some(id))
    }

    /// Takes the next state. Inner states come first.
    #[inline]
    pub fn take(&mut self) -> Option<Id> {
        if self.is_empty() { None } else { self.0.iter_mut().rev().find_map(Option::take) }
    }
}

impl<Id: StateId, const CAPACITY: usize> Default for PendingDone<Id, CAPACITY> {
    fn default() -> Self {
        Self::NONE
    }
}
