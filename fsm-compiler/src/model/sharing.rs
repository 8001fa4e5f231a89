//! Finds the transitions that may be selected in one step with another.

use super::{Model, Transition};
use fsm_chart::{ChildId, EventId, NodeId, TransitionId, Tree, Trigger};

/// What a step is taken on, as an index: `always`, `on update`, each event, then each child's `done`. With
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
        Key::FIRST_EVENT + self.events.len() + self.children.len()
    }

    pub fn done_key(&self, child: ChildId) -> Key {
        Key(Key::FIRST_EVENT + self.events.len() + child.index())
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
        match (transition.trigger, transition.child) {
            (Trigger::Always, _) => test(Key::ALWAYS),
            (Trigger::Update, _) => test(Key::UPDATE),
            (Trigger::ChildDone, Some(child)) => test(self.done_key(child)),
            _ => false,
        }
    }

    pub(super) fn mark_shared(&mut self) {
        if !self.has_regions() {
            return;
        }
        let mut sources: Vec<Vec<TransitionId>> = Vec::new();
        while sources.len() < self.key_count() {
            sources.push(Vec::new());
        }
        for id in self.all_transitions() {
            self.any_key(&self[id], &mut |key| {
                sources[key.0].push(id);
                false
            });
        }
        for id in self.all_transitions() {
            self.transitions[id.index()].is_shared = self.any_key(&self[id], &mut |key| {
                sources[key.0].iter().any(|&rival| self.is_rival(&self[id], &self[rival]))
            });
        }
    }

    /// Whether `other`, which has a key of `own`'s, makes its step a shared one. Patterns are
    /// compared only where sharing would be in the way, so that no other step rests on how a name
    /// is spelled.
    pub fn is_rival(&self, own: &Transition, other: &Transition) -> bool {
        if !self.have_a_parallel_between(own.source, other.source) {
            return false;
        }
        let Some(ours) = &own.pattern else { return true };
        let mut needs_it_alone =
            own.forwards() || matches!(&own.guard, Some(guard) if !guard.chain.is_empty());
        for binding in &ours.bindings {
            needs_it_alone |= !binding.by_ref;
        }
        other.pattern.is_none() || !needs_it_alone || !self.have_disjoint_patterns(own, other)
    }

    pub fn has_regions(&self) -> bool {
        self.tree.states().any(|state| self.tree.is_parallel(state))
    }

    /// Whether they lie in different regions, or on the two sides of a parallel state's border.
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
