//! Fairness among a runner's sources of results: its tasks, its listeners and the caller's own
//! future.
//!
//! In a round each source has one turn to give a result. A timer that is due ends the round.

use core::task::{Context, Poll};

/// What one pass over the sources does with each of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Polls the sources that still have their turn.
    Turns,
    /// None of those was ready, so a new round begins: the others get a turn, and are polled.
    NewRound,
    /// Gives every source its turn back, and polls none, since there is a result already.
    Refill,
    /// There is a result, and nothing left to do.
    Done,
    /// The chart's own code or the caller awaits. Every task is polled, and keeps its result.
    Background,
}

/// One pass over all sources.
pub struct Round<'r, 'w> {
    pub(crate) context: &'r mut Context<'w>,
    pub(crate) phase: Phase,
}

impl Round<'_, '_> {
    #[inline]
    pub(crate) fn poll<T>(
        &mut self,
        has_turn: &mut bool,
        poll: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Option<T> {
        let is_polled = match self.phase {
            Phase::Turns => *has_turn,
            Phase::NewRound => !core::mem::replace(has_turn, true),
            Phase::Refill => {
                *has_turn = true;
                false
            }
            Phase::Done | Phase::Background => false,
        };
        let Poll::Ready(result) = is_polled.then(|| poll(self.context))? else { return None };
        *has_turn = false;
        self.phase = if self.phase == Phase::Turns { Phase::Done } else { Phase::Refill };
        Some(result)
    }
}
