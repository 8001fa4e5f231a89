//! `pause while`.

use super::Machine;
use crate::chart::*;
use crate::shared::world::Event;

impl Machine<'_> {
    /// Whether a `pause while` of this state, or of one around it, holds.
    pub(super) fn is_paused(&self, state: StateId) -> bool {
        let mut conditions =
            self.chart.outward(state).filter_map(|it| self.chart.states[it].pause.as_ref());
        conditions.any(|condition| self.holds(condition))
    }

    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::In(state) => self.active.contains(state),
            Condition::Not(inner) => !self.holds(inner),
            Condition::Both(one, other) => self.holds(one) && self.holds(other),
            Condition::Either(one, other) => self.holds(one) || self.holds(other),
        }
    }

    /// Whether time stands still for this state, here or in a machine above.
    pub(super) fn stands_still(&self, state: StateId) -> bool {
        self.is_held || self.is_paused(state)
    }

    /// Follows each change of state, and stops or resumes the clocks that it concerns.
    pub(super) fn note_pauses(&mut self) {
        for timer in Vec::from_iter(self.timers.keys().copied()) {
            self.hold_timer(timer, self.stands_still(self.chart.transitions[timer].source));
        }
        for address in Vec::from_iter(self.children.keys().copied()) {
            let is_held = self.stands_still(self.chart.children[address.0].state);
            let child = self.children.get_mut(&address).expect("it was listed");
            child.is_held = is_held;
            child.note_pauses();
        }
    }

    /// Whether a paused state has a transition that may be for this deferred event.
    pub(super) fn awaits_in_pause(&self, event: Event) -> bool {
        self.chart.transitions.iter().any(|transition| {
            let (Trigger::Event(pattern) | Trigger::Forward(pattern, _)) = &transition.trigger
            else {
                return false;
            };
            let is_named = self.chart.headers.takes_signals
                || pattern.variants.is_empty()
                || pattern.variants.contains(&event.variant);
            is_named
                && self.active.contains(&transition.source)
                && self.is_paused(transition.source)
        })
    }
}
