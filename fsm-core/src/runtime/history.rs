//! What a history remembers.

use crate::StateId;
use core::fmt;

/// The states that were active when the history's parent was last left, in written order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct History<Id, const CAPACITY: usize>([Option<Id>; CAPACITY]);

impl<Id: StateId, const CAPACITY: usize> History<Id, CAPACITY> {
    pub const EMPTY: Self = Self([None; CAPACITY]);

    #[inline]
    pub fn of(candidates: &[Id], is_active: impl Fn(Id) -> bool) -> Self {
        let mut active = candidates.iter().copied().filter(|&id| is_active(id));
        Self(core::array::from_fn(|_| active.next()))
    }

    #[inline]
    pub fn has(&self, id: Id) -> bool {
        self.0.contains(&Some(id))
    }
}

impl<Id: StateId, const CAPACITY: usize> Default for History<Id, CAPACITY> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<Id: fmt::Debug, const CAPACITY: usize> fmt::Debug for History<Id, CAPACITY> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().flatten()).finish()
    }
}
