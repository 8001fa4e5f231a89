//! Selection: inner states before outer ones, and within a state its guarded `defer`s, its
//! transitions as written, and then its plain `defer`s.
//!
//! Every kind of step selects here, and so does `can`.

use super::op::ends_with_reply;
use super::turns::Turn;
use super::{Attempt, Borrows, Head, Mode, Op, Ops, Reply, StepBuilder, Test};
use crate::model::{Answer, Guard, Occasion, Selection};
use crate::plan::{Route, exits};
use fsm_chart::{BranchId, EventId, MACHINE, NodeId, Rules, TransitionId, Tree};
use std::mem::take;

/// Which transitions are tried, and what becomes of one that accepts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Tries the transitions of the plain `match`, and takes the first that accepts.
    Plain,
    /// Tries the transitions of the search. A transition that regions may share is only selected,
    /// and is taken later.
    Search,
    /// Like `Search`, where regions take turns in place of the search.
    Turn(Turn),
    /// Tries all transitions for `can`, which answers yes if one accepts.
    Ask,
}

impl<'m> StepBuilder<'m> {
    /// The whole step: the plain `match`, and then whatever regions may share.
    pub(super) fn offer(self) -> Ops<'m> {
        let rules = self.occasion.rules();
        if rules.selection == Selection::DoneState {
            let arms = self.tree.states().map(|state| (state, self.try_state(state, Pass::Plain)));
            return vec![Op::MatchDone(arms.filter(|(_, body)| !body.is_empty()).collect())];
        }
        // A final state reacts to nothing, so only the machine's own items could.
        let defers = self.occasion == Occasion::Event && !self.model[MACHINE].defers.is_empty();
        let mut ops = Vec::new();
        if rules.checks_finished && (defers || self.model.reacts(MACHINE, self.occasion)) {
            let is_outcome = rules.answer == Answer::Outcome;
            ops = self.flow.reply_if_finished(if is_outcome {
                Reply::Unhandled
            } else {
                Reply::Taken(false)
            });
        }
        ops.extend(self.inner_first(MACHINE, Pass::Plain));
        ops.extend(self.shared_step());
        ops
    }

    /// Tries the active states inside `state`, and then `state` itself. A transition that is taken
    /// ends the step, so an outer state sees only what the inner ones didn't take.
    pub(super) fn inner_first(self, state: NodeId, pass: Pass) -> Ops<'m> {
        // Under `can`, a `defer` with no room ends the search without an answer.
        let may_end_inside = pass == Pass::Ask
            && self.tree.below(state).any(|inner| !self.model[inner].defers.is_empty());
        let mut inner = |inner_state| self.inner_first(inner_state, pass);
        let mut ops = if may_end_inside && self.tree.is_parallel(state) {
            vec![Op::AskRegions(self.tree.inner_states(state).map(inner).collect())]
        } else {
            self.flow.each_active_inner(state, &mut inner)
        };
        let own_ops = self.try_state(state, pass);
        if may_end_inside && !own_ops.is_empty() {
            ops.push(Op::If(Test::SearchGoesOn, own_ops));
        } else {
            ops.extend(own_ops);
        }
        ops
    }

    /// The transitions of `state` that this pass tries.
    pub(super) fn candidates(self, state: NodeId, pass: Pass) -> Vec<TransitionId> {
        let is_tried = |&id: &TransitionId| match (self.plan.routes.of(id), pass) {
            _ if !self.model[id].is_on(self.occasion) => false,
            (_, Pass::Ask) => true,
            (Route::Table | Route::InEachLeaf, _) => false,
            (Route::Plain, _) => pass == Pass::Plain,
            (Route::Searched | Route::Shared, _) => pass != Pass::Plain,
        };
        self.model[state].transitions.filter(is_tried).collect()
    }

    pub(super) fn try_state(self, state: NodeId, pass: Pass) -> Ops<'m> {
        let candidates = self.candidates(state, pass);
        let has_arm = pass != Pass::Plain || state != MACHINE && !self.tree.is_region(state);
        let is_last = |id: &TransitionId| candidates.last() == Some(id);
        let all = candidates.iter();
        match self.occasion.rules().selection {
            Selection::Pattern if self.occasion == Occasion::Error && state != MACHINE => {
                let body = self.match_event(state, &candidates, pass);
                Vec::from_iter((!body.is_empty()).then_some(Op::If(Test::HoldsFailed(state), body)))
            }
            Selection::Pattern
                if pass == Pass::Plain && all.clone().any(|&id| self.plan.feeding.loops(id)) =>
            {
                vec![Op::EachByte(self.match_event(state, &candidates, pass))]
            }
            Selection::Pattern => self.match_event(state, &candidates, pass),
            Selection::Polled => {
                all.flat_map(|id| self.try_alone(*id, pass, has_arm && is_last(id))).collect()
            }
            Selection::Slot => all.flat_map(|&id| self.try_timer(id, has_arm)).collect(),
            Selection::DoneState => all.flat_map(|id| self.try_done(*id, is_last(id))).collect(),
        }
    }

    fn match_event(self, state: NodeId, candidates: &[TransitionId], pass: Pass) -> Ops<'m> {
        let is_event = self.occasion == Occasion::Event;
        let mut ops = Vec::new();
        let mut arms = if is_event { self.guarded_defers(state, pass) } else { Vec::new() };
        for &id in candidates {
            let forwarded_to = self.model[id].child.filter(|_| is_event && pass != Pass::Ask);
            let Some(child) = forwarded_to else {
                arms.push(self.attempt(id, pass));
                continue;
            };
            // A guard can't give the event away, so the `match` ends here, and starts again after.
            for arm in
                arms.iter_mut().filter(|arm| pass != Pass::Plain && !ends_with_reply(&arm.body))
            {
                arm.body.push(Op::Reply(Reply::Continue));
            }
            ops.extend((!arms.is_empty()).then(|| Op::MatchEvent(take(&mut arms))));
            ops.push(Op::Forward(id, Borrows::of_child(self.model, child)));
        }
        if is_event && pass == Pass::Plain {
            arms.extend(self.flattened_into(state));
        }
        if is_event {
            arms.extend(self.plain_defers(state, pass));
        }
        ops.extend((!arms.is_empty()).then_some(Op::MatchEvent(arms)));
        ops
    }

    fn try_timer(self, id: TransitionId, has_arm: bool) -> Ops<'m> {
        if self.plan.slots.count == 1 && !self.plan.uses.children {
            return self.try_alone(id, Pass::Plain, has_arm);
        }
        let slot = self.plan.slots.timer(id).slot;
        vec![Op::If(Test::IsSlot(slot), self.try_alone(id, Pass::Plain, true))]
    }

    /// An `on done(…)` is tried only if its final states are active and their fields match.
    fn try_done(self, id: TransitionId, is_last: bool) -> Ops<'m> {
        let transition = &self.model[id];
        let unpacks = transition.unpacks.filter(|&unpack| !self.model[unpack].is_shorthand);
        let tests =
            unpacks.map(Test::Unpacks).chain(transition.finals.iter().copied().map(Test::IsIn));
        let attempt = self.try_alone(id, Pass::Plain, is_last || !transition.finals.is_empty());
        tests.fold(attempt, |body, test| vec![Op::If(test, body)])
    }

    /// Tries a transition that has no pattern. A transition that is sure to be taken needs no `if`,
    /// provided that nothing follows it in its block.
    fn try_alone(self, id: TransitionId, pass: Pass, ends_block: bool) -> Ops<'m> {
        let transition = &self.model[id];
        let is_sure = transition.is_unconditional()
            && self.model.passed_over_in(transition).is_empty()
            && self.unless_paused(id).is_none();
        if ends_block && is_sure {
            self.accepted(id, pass)
        } else {
            vec![Op::Attempt(self.attempt(id, pass))]
        }
    }

    fn attempt(self, id: TransitionId, pass: Pass) -> Attempt<'m> {
        let arm =
            self.arm(Head::Transition(id), self.model[id].guard.as_ref(), self.accepted(id, pass));
        Attempt { unless_paused: self.unless_paused(id), ..arm }
    }

    /// A paused timer doesn't come due, so its step needn't ask.
    fn unless_paused(self, id: TransitionId) -> Option<NodeId> {
        let transition = &self.model[id];
        (self.occasion != Occasion::Timer && self.model.may_be_paused(transition))
            .then_some(transition.source)
    }

    fn arm(self, head: Head<'m>, guard: Option<&'m Guard>, body: Ops<'m>) -> Attempt<'m> {
        let borrows = Borrows::of_code(self.model, guard.map(|guard| guard.test), Mode::Shared);
        Attempt { head, unless_paused: None, guard, borrows, body }
    }

    fn accepted(self, id: TransitionId, pass: Pass) -> Ops<'m> {
        match (pass, self.plan.routes.of(id)) {
            (Pass::Ask, _) => Vec::new(),
            (Pass::Turn(turn), Route::Shared) => self.pick(id, turn),
            (Pass::Search, Route::Shared) => self.select(id),
            _ => self.take(id, self.then),
        }
    }

    fn guarded_defers(self, state: NodeId, pass: Pass) -> Vec<Attempt<'m>> {
        let mut arms = Vec::new();
        for deferral in
            self.model[state].deferrals.iter().filter(|deferral| deferral.guard.is_some())
        {
            let events = self.deferred_in(state, &deferral.events, pass);
            if events.is_empty() {
                continue;
            }
            let is_foreign = self.model.has_foreign_events();
            let head =
                if is_foreign { Head::Pattern(&deferral.pattern) } else { Head::Events(events) };
            let note = (pass != Pass::Ask).then_some(Op::NoteDeferredByGuard);
            let body = note.into_iter().chain([defer(pass)]).collect();
            arms.push(self.arm(head, deferral.guard.as_ref(), body));
        }
        arms
    }

    fn plain_defers(self, state: NodeId, pass: Pass) -> Vec<Attempt<'m>> {
        let events = self.deferred_in(state, &self.model[state].always_defers, pass);
        let heads = if events.is_empty() {
            Vec::new()
        } else if self.model.has_foreign_events() {
            let plain =
                self.model[state].deferrals.iter().filter(|deferral| deferral.guard.is_none());
            plain.map(|deferral| Head::Pattern(&deferral.pattern)).collect()
        } else {
            vec![Head::Events(events)]
        };
        heads.into_iter().map(|head| self.arm(head, None, vec![defer(pass)])).collect()
    }

    /// The events among `events` whose deferral this pass tries.
    fn deferred_in(self, state: NodeId, events: &[EventId], pass: Pass) -> Vec<EventId> {
        let is_searched = |event| self.plan.routes.is_defer_searched(self.model, state, event);
        let is_tried =
            |&event: &EventId| pass == Pass::Ask || is_searched(event) == (pass != Pass::Plain);
        events.iter().copied().filter(is_tried).collect()
    }

    /// A leaf's arms for the transitions around it that are written out in each leaf.
    fn flattened_into(self, leaf: NodeId) -> Vec<Attempt<'m>> {
        let (model, mut taken, mut arms) = (self.model, Vec::new(), Vec::new());
        if !self.plan.routes.is_flattened || !self.tree.is_leaf(leaf) || self.tree.finishes(leaf) {
            return arms;
        }
        for id in self.tree.outward(leaf).flat_map(|state| model[state].transitions) {
            let named = model[id].events.iter().map(|named| named.event);
            let events: Vec<_> = named
                .filter(|event| !taken.contains(event) && model[id].always_takes(*event))
                .collect();
            taken.extend_from_slice(&events);
            let is_wanted = self.plan.routes.of(id) == Route::InEachLeaf && !events.is_empty();
            if let Some(planned) = self.planned(BranchId::first(id)).filter(|_| is_wanted) {
                let mut body = self.run_all(&exits(model, leaf, planned.scope), id);
                body.extend([Op::Arrive(id), Op::Reply(Reply::Transitioned)]);
                arms.push(self.arm(Head::Events(events), None, body));
            }
        }
        arms
    }
}

fn defer<'m>(pass: Pass) -> Op<'m> {
    match pass {
        Pass::Plain => Op::Reply(Reply::Defer),
        Pass::Search | Pass::Turn(_) => Op::DeferInSearch,
        Pass::Ask => Op::AskForRoom,
    }
}
