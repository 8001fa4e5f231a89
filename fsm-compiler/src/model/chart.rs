//! Converts the model to an `fsm_chart::Chart`. Proofs search that chart, and `emit` writes it out
//! as the constant `CHART`.

use super::{EventType, Model};
use fsm_chart::{
    Activity, Branch, Chart, Child, Cover, GuardedDefer, Invariant, List, NamedTimer, NodeId,
    Pause, State, Transition, Tree, Trigger,
};
use std::collections::BTreeSet;

impl Model {
    /// Calls `work` with the model as a chart. The chart borrows temporary lists, so it can't be
    /// returned.
    pub fn with_chart<T>(&self, work: impl FnOnce(&Chart<'_>) -> T) -> T {
        self.lend_chart(!self.claims.is_empty(), work)
    }

    /// Like `with_chart`, but the chart always says which patterns overlap. That is slow to find
    /// out, and only a search needs it.
    pub fn with_searchable_chart<T>(&self, work: impl FnOnce(&Chart<'_>) -> T) -> T {
        self.lend_chart(true, work)
    }

    fn lend_chart<T>(&self, is_searched: bool, work: impl FnOnce(&Chart<'_>) -> T) -> T {
        let (mut states, mut events, mut branches) = (Vec::new(), Vec::new(), Vec::new());
        let mut invariants = Vec::new();
        for state in &self.states {
            for invariant in &state.invariants {
                invariants
                    .push(Invariant { state: NodeId::at(states.len()), text: &invariant.text });
            }
            states.push(State {
                name: &state.name.text,
                node: self.tree[states.len()],
                initial: List::Many(if let Some(initial) = &state.initial {
                    &initial.nodes
                } else {
                    &[]
                }),
                defers: &state.always_defers,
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
            let (taken, rest) = branches.split_at(transition.branches.len());
            branches = rest;
            let (guard, logic): (_, &[_]) = match &transition.guard {
                Some(guard) => (Some(guard.text.as_str()), &guard.logic),
                None => (None, &[]),
            };
            transitions.push(Transition {
                source: transition.source,
                trigger: transition.trigger,
                repeats: transition.repeats,
                text: &transition.text,
                events: List::Many(&transition.events),
                child: transition.child,
                finals: &transition.finals,
                accepts: transition.accepts,
                guard,
                logic,
                guard_may_fail: self.may_fail(transition.guard_test()),
                attempt: if transition.try_block.is_some() {
                    Some(self.raises(transition.try_block))
                } else {
                    None
                },
                choice_may_fail: self.choice_may_fail(transition),
                branches: List::Many(taken),
            });
        }
        let (mut outputs, mut output_type) = (Vec::new(), String::new());
        if let EventType::Foreign(ty) = &self.output_type {
            output_type += &ty.text();
            outputs.push(output_type.as_str());
        }
        for output in &self.outputs {
            outputs.push(output.name.text.as_str());
        }
        let conditions = Vec::from_iter(self.tree.states().filter_map(|state| {
            let pause = self[state].pause.as_ref()?;
            Some((state, &pause.text, self.logic(&pause.condition)))
        }));
        let pauses =
            conditions.iter().map(|&(state, text, ref logic)| Pause { state, text, logic });
        let exhaustive = if is_searched { self.exhaustive_patterns() } else { BTreeSet::new() };
        let covers = exhaustive.iter().map(|&(event, ref transitions)| {
            let has_words =
                transitions.iter().any(|&id| !self[id].words_that_may_bind().is_empty());
            Cover { event, transitions, has_words }
        });
        work(&Chart {
            covers: &Vec::from_iter(covers),
            pauses: &Vec::from_iter(pauses),
            guarded_defers: &self.guarded_defers(),
            children: &self.chart_children(),
            named_timers: &self.chart_timers(),
            activities: &self.chart_activities(),
            invariants: &invariants,
            related: &self.related_patterns(is_searched),
            has_coverage: self.options.check,
            has_recorder: self.options.tracing,
            has_updates: self.states.iter().any(|state| state.update.is_some())
                || self.transitions.iter().any(|transition| transition.trigger == Trigger::Update),
            outputs: &outputs,
            states: &states,
            events: &events,
            transitions: &transitions,
            events_overlap: self.has_foreign_events(),
            queue: self.options.queue,
            deferred: self.options.deferred,
        })
    }

    fn guarded_defers(&self) -> Vec<GuardedDefer<'_>> {
        let mut all = Vec::new();
        for state in self.tree.states() {
            for deferral in &self[state].deferrals {
                let Some(guard) = &deferral.guard else { continue };
                all.push(GuardedDefer {
                    state,
                    events: &deferral.events,
                    guard: &guard.text,
                    logic: &guard.logic,
                    may_fail: self.may_fail(Some(guard.test)),
                });
            }
        }
        all
    }

    fn chart_timers(&self) -> Vec<NamedTimer<'_>> {
        let mut all = Vec::new();
        for &super::NamedTimer { ref name, transition, is_optional, .. } in &self.named_timers {
            all.push(NamedTimer { name: &name.text, transition, is_optional });
        }
        all
    }

    fn chart_activities(&self) -> Vec<Activity<'_>> {
        let mut all = Vec::new();
        for activity in &self.activities {
            all.push(Activity {
                state: activity.state,
                listens: activity.listens,
                event: if activity.path.is_empty() {
                    None
                } else {
                    Some(activity.path_text.as_str())
                },
                future: &activity.future_text,
                guard: activity.guard.as_ref().map(|guard| guard.text.as_str()),
                borrows_context: self[activity.future].names_context
                    && (activity.listens || self.shares_context())
                    || matches!(&activity.guard, Some(guard) if self[guard.test].names_context),
            });
        }
        all
    }

    fn chart_children(&self) -> Vec<Child<'_>> {
        let mut all = Vec::new();
        for id in self.all_children() {
            let child = &self[id];
            all.push(Child {
                lending: self.lending(id),
                state: self[child.field].state,
                name: &self[child.field].name.text,
                key: child.key.as_ref().map(|key| key.text.as_str()),
                is_unlimited: child.key.as_ref().is_some_and(|key| key.room.is_empty()),
                raises: &child.raises,
            });
        }
        all
    }
}
