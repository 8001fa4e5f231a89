//! Finds the transitions that may be selected in one step with another.

use super::{Model, Transition};
use fsm_chart::{EventId, NodeId, Tree, Trigger};

/// What a step is taken on, as an index: `always`, `on update`, then each event. With
/// `events: Type;` any two patterns may overlap, so all events have one key.
#[derive(Clone, Copy)]
pub struct Key(pub usize);

impl Key {
    pub const ALWAYS: Key = Key(0);
    pub const UPDATE: Key = Key(1);
    const FIRST_EVENT: usize = 2;
}

impl Model {
    pub fn key_count(&self) -> usize {
        Key::FIRST_EVENT + self.events.len()
    }

    pub fn key(&self, event: EventId) -> Key {
        Key(Key::FIRST_EVENT + if self.has_foreign_events() { 0 } else { event.index() })
    }

    pub fn any_key(&self, transition: &Transition, test: &mut dyn FnMut(Key) -> bool) -> bool {
        for named in &transition.events {
            if test(self.key(named.event)) {
                return true;
            }
        }
        match transition.trigger {
            Trigger::Always => test(Key::ALWAYS),
            Trigger::Update => test(Key::UPDATE),
            _ => false,
        }
    }

    pub(super) fn mark_shared(&mut self) {
        if !self.has_regions() {
            return;
        }
        let mut sources: Vec<Vec<NodeId>> = Vec::new();
        while sources.len() < self.key_count() {
            sources.push(Vec::new());
        }
        for transition in &self.transitions {
            self.any_key(transition, &mut |key| {
                sources[key.0].push(transition.source);
                false
            });
        }
        for id in self.all_transitions() {
            let source = self[id].source;
            self.transitions[id.index()].is_shared = self.any_key(&self[id], &mut |key| {
                for &rival in &sources[key.0] {
                    if self.have_a_parallel_between(source, rival) {
                        return true;
                    }
                }
                false
            });
        }
    }

    pub fn has_regions(&self) -> bool {
        for state in self.tree.states() {
            if self.tree.is_parallel(state) {
                return true;
            }
        }
        false
    }

    /// Whether they lie in different regions, or on the two sides of a parallel state's border.
    pub fn have_a_parallel_between(&self, one: NodeId, other: NodeId) -> bool {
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
