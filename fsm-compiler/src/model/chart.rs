//! The model as `fsm-chart` sees it, for proofs and for `CHART`.

use super::Model;
use fsm_chart::{Branch, Chart, List, State, Transition};

impl Model {
    /// A chart borrows its lists, so it lasts only for this call.
    pub fn with_chart(&self, work: &mut dyn FnMut(&Chart<'_>)) {
        let (mut states, mut events, mut branches) = (Vec::new(), Vec::new(), Vec::new());
        for state in &self.states {
            states.push(State {
                name: &state.name.text,
                node: self.tree[states.len()],
                initial: List::Many(if let Some(initial) = &state.initial {
                    &initial.nodes
                } else {
                    &[]
                }),
                defers: &state.defers,
                enter: self.raises(state.enter),
                exit: self.raises(state.exit),
                update: self.raises(state.update),
            });
        }
        for event in &self.events {
            events.push(event.name.as_str());
        }
        for transition in &self.transitions {
            for branch in &transition.branches {
                branches.push(Branch {
                    arm: if branch.pattern.is_some() { Some(branch.text.as_str()) } else { None },
                    targets: List::Many(branch.targets()),
                    raises: self.raises(branch.action),
                });
            }
        }
        let (mut transitions, mut branches) = (Vec::new(), branches.as_slice());
        for transition in &self.transitions {
            let (own, rest) = branches.split_at(transition.branches.len());
            branches = rest;
            let (guard, logic): (_, &[_]) = match &transition.guard {
                Some(guard) => (Some(guard.text.as_str()), &guard.logic),
                None => (None, &[]),
            };
            transitions.push(Transition {
                source: transition.source,
                trigger: transition.trigger,
                text: &transition.text,
                events: List::Many(&transition.events),
                guard,
                logic,
                guard_may_fail: self.may_fail(transition.guard_test()),
                attempt: if transition.attempt.is_some() {
                    Some(self.raises(transition.attempt))
                } else {
                    None
                },
                choice_may_fail: self.choice_may_fail(transition),
                branches: List::Many(own),
            });
        }
        work(&Chart {
            states: &states,
            events: &events,
            transitions: &transitions,
            events_overlap: self.has_foreign_events(),
            queue: self.options.queue,
            deferred: self.options.deferred,
        });
    }
}
