//! What a parent has its children do, and which of them.

use super::holder::Visit;
use super::{Holder, Key};
use crate::runtime::Growing;
use core::time::Duration;

/// A part of `advance`, `update`, `stop` or `reset`. The parent does its own work in between.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    /// What comes before any timer fires: settling, above all.
    Open,
    /// Fires the first timer that is due.
    Fire,
    /// `on update`, and the `update` blocks.
    Frame(Duration),
    /// Runs every `exit`.
    Leave,
    /// Resets it if it is poisoned.
    Recover,
}

/// Goes through children by key, so that the holder is free between two of them.
pub struct Order<K> {
    pub chore: Chore,
    pick: Pick,
    key: Option<K>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pick {
    Each,
    /// Each is removed when the next is asked for, so one that panics stays.
    EachForGood,
    FirstDue,
    Named,
    NoMore,
}

impl<K> Order<K> {
    /// Every child that the chore is for.
    #[inline]
    pub fn of(chore: Chore) -> Self {
        let pick = match chore {
            Chore::Fire => Pick::FirstDue,
            Chore::Leave => Pick::EachForGood,
            Chore::Open | Chore::Frame(_) | Chore::Recover => Pick::Each,
        };
        Self { chore, pick, key: None }
    }

    /// Leaves one child, which stays for the caller to take.
    #[inline]
    pub fn to_leave(key: K) -> Self {
        Self { chore: Chore::Leave, pick: Pick::Named, key: Some(key) }
    }

    #[inline]
    pub(crate) fn next<'o, H>(&'o mut self, holder: &'o mut H) -> Option<Visit<'o, K, H::Machine>>
    where
        K: Key,
        H: Holder<Key = K>,
    {
        if let (Pick::EachForGood, Some(last)) = (self.pick, &self.key) {
            holder.remove(last);
        }
        match self.pick {
            Pick::Each | Pick::EachForGood => self.key = holder.key_after(self.key.as_ref()),
            Pick::FirstDue => {
                (self.key, self.pick) = (Some(holder.first_due()?.1.clone()), Pick::NoMore);
            }
            Pick::Named => self.pick = Pick::NoMore,
            Pick::NoMore => return None,
        }
        let mut visit = holder.visit(self.key.as_ref()?)?;
        if self.chore == Chore::Open {
            visit.forget_failures();
        }
        Some(visit)
    }
}

/// Counts a parent's steps in one settling. Children that have finished together count as one, and
/// what follows from each is counted by itself.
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

    /// One more round than steps, to find that nothing is left.
    #[inline]
    pub fn goes_on(&mut self) -> bool {
        let goes_on = self.steps <= self.max_steps.saturating_mul(self.largest_burst)
            && self.batches <= self.max_steps;
        self.steps += 1;
        goes_on
    }

    /// Takes the first of this many finished children.
    #[inline]
    pub fn take_finished(&mut self, finished: usize) {
        if self.left_in_batch == 0 {
            (self.left_in_batch, self.batches) = (finished, self.batches + 1);
        }
        (self.left_in_batch, self.steps) = (self.left_in_batch - 1, 0);
    }

    /// Has taken an event from this queue.
    #[inline]
    pub fn took_raised<E, Id, const CAPACITY: usize>(&mut self, queue: &Growing<E, Id, CAPACITY>) {
        if queue.grows() {
            let burst = (queue.len() + 1).saturating_sub(self.waiting);
            (self.largest_burst, self.waiting) = (self.largest_burst.max(burst), queue.len());
        }
    }
}
