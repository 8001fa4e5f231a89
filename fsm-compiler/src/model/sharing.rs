//! Finds the transitions that may be selected in one step with another.

use super::{Model, Occasion, Transition};
use fsm_chart::{EventId, NodeId, TransitionId, Tree};
use std::collections::BTreeMap;

/// Identifies the steps in which a transition can be selected. Two transitions can be selected in
/// one step only if they have a key in common. With `events: Type;` any two patterns may overlap,
/// so all events have one key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepKey {
    Event(EventId),
    Other(Occasion),
}

impl Model {
    pub fn event_key(&self, event: EventId) -> StepKey {
        StepKey::Event(if self.has_foreign_events() { EventId(0) } else { event })
    }

    pub fn step_keys(&self, transition: &Transition) -> Vec<StepKey> {
        match transition.occasion() {
            Some(Occasion::Event) => {
                transition.events.iter().map(|named| self.event_key(named.event)).collect()
            }
            Some(occasion @ (Occasion::Always | Occasion::Update | Occasion::ChildDone(_))) => {
                vec![StepKey::Other(occasion)]
            }
            // Each of these steps concerns one state, or that and those around it.
            Some(Occasion::Timer | Occasion::Done | Occasion::Error) | None => Vec::new(),
        }
    }

    pub(super) fn mark_shared(&mut self) {
        if !self.has_regions() {
            return;
        }
        let mut by_key: BTreeMap<StepKey, Vec<TransitionId>> = BTreeMap::new();
        for id in self.all_transitions() {
            for key in self.step_keys(&self[id]) {
                by_key.entry(key).or_default().push(id);
            }
        }
        for id in self.all_transitions() {
            let keys = self.step_keys(&self[id]);
            let mut others = keys.iter().flat_map(|key| &by_key[key]);
            self.transitions[id.index()].is_shared =
                others.any(|&other| self.is_rival(&self[id], &self[other]));
        }
    }

    /// Whether `other` may be selected in the same step as `transition`. The caller has checked
    /// that the two have a key in common.
    ///
    /// Patterns are compared only if `transition` needs the event for itself. The comparison goes
    /// by how names are spelled, so no other step should depend on it.
    pub fn is_rival(&self, transition: &Transition, other: &Transition) -> bool {
        if !self.have_a_parallel_between(transition.source, other.source) {
            return false;
        }
        let Some(ours) = &transition.pattern else { return true };
        let mut needs_it_alone = transition.forwards() || transition.has_let_guard();
        for binding in &ours.bindings {
            needs_it_alone |= !binding.by_ref;
        }
        other.pattern.is_none()
            || !needs_it_alone
            || !self.have_disjoint_patterns(transition, other)
    }

    pub fn has_regions(&self) -> bool {
        self.tree.states().any(|state| self.tree.is_parallel(state))
    }

    /// Whether two states lie in different regions, or one lies in a region and the other around
    /// that region.
    pub(super) fn have_a_parallel_between(&self, one: NodeId, other: NodeId) -> bool {
        let tree = self.tree.as_slice();
        let common = tree.common(one, other);
        if common != one && common != other {
            return tree.is_parallel(common);
        }
        let mut inner = if common == one { other } else { one };
        while inner != common {
            if tree.is_region(inner) {
                return true;
            }
            inner = tree.parent(inner);
        }
        false
    }
}
