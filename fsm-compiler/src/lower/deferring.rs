//! The arms for a state's `defer`s.

use super::Lowering;
use crate::model::Deferral;
use crate::program::{Attempt, Do, Head, Op, Ops, Reply};
use fsm_chart::{EventId, NodeId, TransitionId};

fn defer<'m>(in_search: bool) -> Op<'m> {
    Op::of(if in_search { Do::DeferInSearch } else { Do::Return(Reply::Full) })
}

impl<'m> Lowering<'_, 'm> {
    /// Those of the events that the search is for, or else those of the plain `match`.
    fn routed(&self, state: NodeId, events: &[EventId], in_search: bool) -> Vec<EventId> {
        let mut routed = Vec::new();
        for &event in events {
            if self.plan.routes.searches(state, self.model.key(event)) == in_search {
                routed.push(event);
            }
        }
        routed
    }

    /// What a `defer` names, as the head of an arm.
    pub(super) fn deferral_head(&self, deferral: &'m Deferral) -> Head<'m> {
        if self.model.has_foreign_events() {
            Head::EventPattern(&deferral.pattern)
        } else {
            Head::Events(deferral.events.clone())
        }
    }

    /// Those of every `defer … if` in the chart.
    pub(super) fn guarded_deferral_heads(&self) -> Vec<Head<'m>> {
        let all = self.model.states.iter().flat_map(|state| &state.deferrals);
        all.filter(|own| own.guard.is_some()).map(|own| self.deferral_head(own)).collect()
    }

    /// `ops` is what comes before the `match`.
    pub(super) fn guarded_defer_arm(
        &self,
        ops: &mut Vec<Op<'m>>,
        arms: &mut Vec<Op<'m>>,
        state: NodeId,
        deferral: &'m Deferral,
        in_search: bool,
    ) {
        let events = self.routed(state, &deferral.events, in_search);
        let Some(attempt) = self.guarded_deferral(ops, deferral, events) else { return };
        let mut body = Vec::new();
        body.add(Do::NoteDeferrer { by_guard: true });
        body.push(defer(in_search));
        arms.nest(Do::Attempt(Box::new(attempt)), body);
    }

    pub(super) fn guarded_deferral(
        &self,
        ops: &mut Vec<Op<'m>>,
        deferral: &'m Deferral,
        events: Vec<EventId>,
    ) -> Option<Attempt<'m>> {
        let (Some(guard), false) = (&deferral.guard, events.is_empty()) else { return None };
        let number = TransitionId::at(self.model.transitions.len() + guard.test.index());
        let mut attempt = Attempt {
            transition: number,
            attrs: &[],
            pattern: Some(&deferral.pattern),
            events: if self.model.has_foreign_events() { Vec::new() } else { events },
            passed_over_in: &[],
            guard: None,
            chain: &[],
            bindings: &[],
            before: Vec::new(),
            if_refused: Vec::new(),
            notes_refusal: false,
        };
        self.add_guard(&mut attempt, guard);
        if !guard.chain.is_empty() {
            ops.add(Do::DeclareBound(number));
        }
        Some(attempt)
    }

    pub(super) fn defer_arms(&self, arms: &mut Vec<Op<'m>>, state: NodeId, in_search: bool) {
        let events = self.routed(state, &self.model[state].always_defers, in_search);
        self.plain_defer_arms(arms, state, events, &|| defer(in_search));
    }

    pub(super) fn plain_defer_arms(
        &self,
        arms: &mut Vec<Op<'m>>,
        state: NodeId,
        events: Vec<EventId>,
        defer: &dyn Fn() -> Op<'m>,
    ) {
        if events.is_empty() {
            return;
        }
        if !self.model.has_foreign_events() {
            return arms.wrap(Do::Arm(Head::Events(events)), defer());
        }
        for deferral in &self.model[state].deferrals {
            if deferral.guard.is_none() {
                arms.wrap(Do::Arm(Head::EventPattern(&deferral.pattern)), defer());
            }
        }
    }
}
