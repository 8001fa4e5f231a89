//! The parts of a call that a parent has its children run, and the loop over those children.

use super::holder::ChildBorrow;
use super::{ChildKey, FamilyMember, Holder};
use crate::runtime::Growing;
use core::time::Duration;

/// A part of `advance`, `update`, `stop` or `reset`. A parent runs a child's call part by part, and
/// does its own work in between.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallPart {
    /// Settles, and does whatever else comes before any timer fires.
    Open,
    /// Fires the first timer that is due.
    Fire,
    /// `on update`, and the `update` blocks.
    Frame(Duration),
    /// Runs every `exit`.
    Leave,
    /// Resets the child if it is poisoned.
    Recover,
}

/// A loop over the children that are to run a part of a call. It goes by key, so that the holder
/// isn't borrowed between two children.
pub struct ChildCursor<K> {
    pub part: CallPart,
    pick: Pick,
    key: Option<K>,
}

/// Which child the cursor goes to next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pick {
    /// Each child that may have work in any call.
    Restless,
    /// Each child. It is removed when the next one is asked for, so a child that panics stays.
    EachForGood,
    FirstDue,
    Named,
    NoMore,
}

impl<K> ChildCursor<K> {
    /// Goes to every child that this part is for.
    #[inline]
    pub fn of(part: CallPart) -> Self {
        let pick = match part {
            CallPart::Fire => Pick::FirstDue,
            CallPart::Leave => Pick::EachForGood,
            CallPart::Open | CallPart::Frame(_) | CallPart::Recover => Pick::Restless,
        };
        Self { part, pick, key: None }
    }

    /// Runs the exits of one child. The child stays in its holder, for the caller to take.
    #[inline]
    pub fn to_leave(key: K) -> Self {
        Self { part: CallPart::Leave, pick: Pick::Named, key: Some(key) }
    }

    #[inline]
    pub(crate) fn next<'o, H>(
        &'o mut self,
        holder: &'o mut H,
    ) -> Option<ChildBorrow<'o, K, H::Machine>>
    where
        K: ChildKey,
        H: Holder<Key = K>,
    {
        if let (Pick::EachForGood, Some(last)) = (self.pick, &self.key) {
            holder.remove(last);
        }
        match self.pick {
            Pick::Restless => self.key = holder.restless_after(self.key.as_ref()),
            Pick::EachForGood => self.key = holder.key_after(self.key.as_ref()),
            Pick::FirstDue => {
                let (_, key) = holder.first_due()?;
                (self.key, self.pick) = (Some(key.clone()), Pick::NoMore);
            }
            Pick::Named => self.pick = Pick::NoMore,
            Pick::NoMore => return None,
        }
        let mut child = holder.visit(self.key.as_ref()?)?;
        if self.part == CallPart::Open {
            child.forget_failures();
        }
        Some(child)
    }
}

/// Counts a parent's steps in one settling, to notice a loop that never ends.
///
/// Children that have finished together count as one batch, and the steps that follow from each of
/// them are counted afresh.
pub struct Rounds {
    max_steps: usize,
    steps: usize,
    batches: usize,
    left_in_batch: usize,
    /// In a queue that grows: the most events that were raised between two that were taken, each of
    /// which may lead to `max_steps`, and how many were left waiting the last time.
    largest_burst: usize,
    waiting: usize,
}

impl Rounds {
    #[inline]
    pub const fn new(max_steps: usize) -> Self {
        Self { max_steps, steps: 0, batches: 0, left_in_batch: 0, largest_burst: 1, waiting: 0 }
    }

    /// Counts a round, and says whether settling may go on. It allows one more round than steps,
    /// which finds that nothing is left.
    #[inline]
    pub fn goes_on(&mut self) -> bool {
        let goes_on = self.steps <= self.max_steps.saturating_mul(self.largest_burst)
            && self.batches <= self.max_steps;
        self.steps += 1;
        goes_on
    }

    /// Notes that the parent takes the first of this many finished children.
    #[inline]
    pub fn take_finished(&mut self, finished: usize) {
        if self.left_in_batch == 0 {
            (self.left_in_batch, self.batches) = (finished, self.batches + 1);
        }
        (self.left_in_batch, self.steps) = (self.left_in_batch - 1, 0);
    }

    /// Notes that the parent has taken an event from this queue.
    #[inline]
    pub fn took_raised<E, M: FamilyMember, const CAPACITY: usize>(
        &mut self,
        queue: &Growing<E, M, CAPACITY>,
    ) {
        if let Some(len) = queue.len_if_growing() {
            let burst = (len + 1).saturating_sub(self.waiting);
            (self.largest_burst, self.waiting) = (self.largest_burst.max(burst), len);
        }
    }
}
