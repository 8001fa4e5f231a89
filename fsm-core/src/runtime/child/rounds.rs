//! The limit on the steps that a parent takes while it settles.

use super::FamilyMember;
use crate::runtime::Growing;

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
