//! Which states a `pause while` reaches.

use super::{Model, Transition};
use fsm_chart::{NodeId, Tree};

impl Model {
    /// The states that have a `pause while` of their own, in written order.
    pub fn pausing_states(&self) -> impl Iterator<Item = NodeId> {
        self.tree.states().filter(|&state| self[state].pause.is_some())
    }

    /// The innermost state with a `pause while` that is this one or holds it.
    pub fn pausing_state(&self, state: NodeId) -> Option<NodeId> {
        self.tree.outward(state).find(|&outer| self[outer].pause.is_some())
    }

    pub fn may_pause(&self, state: NodeId) -> bool {
        self.pausing_state(state).is_some()
    }

    /// Whether a pause may keep the transition from being tried.
    pub fn may_be_paused(&self, transition: &Transition) -> bool {
        transition.trigger.heeds_pause() && self.may_pause(transition.source)
    }
}
