//! Taking turns. In a round each source gives at most one result, and a timer that is due ends it.

use core::task::{Context, Poll};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Polls the sources that still have their turn.
    Turns,
    /// None of those was ready, so a new round begins: the others get a turn, and are polled.
    NewRound,
    /// The same once there is a result, with no more polling.
    Dealing,
    /// There is a result, and nothing left to do.
    Done,
    /// The chart's own code or the caller awaits. Every task is polled, and keeps its result.
    Beside,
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
            Phase::Dealing => {
                *has_turn = true;
                false
            }
            Phase::Done | Phase::Beside => false,
        };
        let Poll::Ready(result) = is_polled.then(|| poll(self.context))? else { return None };
        *has_turn = false;
        self.phase = if self.phase == Phase::Turns { Phase::Done } else { Phase::Dealing };
        Some(result)
    }
}
