//! A step that regions may share: a search from every active leaf, then taking what it selected.

use super::select::Pass;
use super::take::Then;
use super::{Op, Ops, Reply, StepBuilder, Test, Work};
use crate::model::{Answer, Occasion};
use crate::plan::{Route, Verb};
use fsm_chart::{BranchId, Rules, TransitionId, Tree};
use std::collections::BTreeSet;

impl<'m> StepBuilder<'m> {
    /// What follows the plain `match`.
    pub(super) fn shared_step(self) -> Ops<'m> {
        let (model, routes) = (self.model, &self.plan.routes);
        if !routes.is_searched(self.occasion) {
            return Vec::new();
        }
        let ops = if routes.takes_turns(model, self.occasion) {
            self.take_turns()
        } else {
            self.search()
        };
        let events: Vec<_> =
            model.all_events().filter(|&event| routes.is_event_searched(model, event)).collect();
        if self.occasion == Occasion::Event && events.len() < model.events.len() {
            vec![Op::If(Test::IsAnyEvent(events), ops)]
        } else {
            ops
        }
    }

    /// The transitions that the step may take together with others.
    pub(super) fn shared(self) -> Vec<TransitionId> {
        let all = self.model.all_transitions();
        all.filter(|&id| {
            self.plan.routes.of(id) == Route::Shared && self.model[id].is_on(self.occasion)
        })
        .collect()
    }

    /// Does this work and replies, if any transition has been selected.
    pub(super) fn if_selected(self, mut work: Ops<'m>) -> Op<'m> {
        let is_outcome = self.occasion.rules().answer == Answer::Outcome;
        work.push(Op::Reply(if is_outcome { Reply::AsShared } else { Reply::Taken(true) }));
        Op::If(Test::AnySelected, work)
    }

    fn search(self) -> Ops<'m> {
        let arms = self.tree.states().map(|state| (state, self.try_state(state, Pass::Search)));
        let mut ops = vec![Op::Search(arms.filter(|(_, body)| !body.is_empty()).collect())];
        let shared = self.shared();
        if !shared.is_empty() {
            ops.push(self.if_selected(vec![self.take_selected(&shared)]));
        }
        if self.occasion == Occasion::Event && self.plan.uses.defers {
            ops.push(Op::If(Test::IsDeferred, vec![Op::Reply(Reply::Defer)]));
        }
        ops
    }

    /// What a shared transition does once its pattern and guard have accepted.
    pub(super) fn select(self, id: TransitionId) -> Ops<'m> {
        let mut ops =
            vec![Op::RequireCopy { transition: id, is_bound_again: true }, Op::Select(id)];
        // With a pattern, the `match` keeps the state's later transitions from being tried.
        if self.model[id].pattern.is_none() {
            ops.push(Op::Reply(Reply::Continue));
        }
        ops
    }

    fn take_selected(self, shared: &[TransitionId]) -> Op<'m> {
        let take = |&id: &TransitionId| match self.plan.may_lose_selection(&self.model[id]) {
            true => {
                let test = Test::StillSelected(self.model[id].source);
                (Work::Take(id), vec![Op::FinishEntering, Op::If(test, self.shared_work(id))])
            }
            false => (Work::Take(id), self.shared_work(id)),
        };
        let mut arms: Vec<_> = shared.iter().map(take).collect();
        let decided = shared.iter().filter(|&&id| !self.model[id].decides_late());
        let scopes = decided.filter_map(|&id| Some(self.planned(BranchId::first(id))?.scope));
        let may_change: BTreeSet<_> = scopes
            .flat_map(|scope| {
                self.tree
                    .below(scope.within)
                    .filter(move |&state| self.tree.is_left(state, scope.extent()))
            })
            .collect();
        for state in may_change {
            for (work, verb) in [(Work::Exit(state), Verb::Exit), (Work::Enter(state), Verb::Enter)]
            {
                if self.plan.moves.has_work(verb.of(state)) {
                    arms.push((work, vec![Op::Run(verb.of(state), None)]));
                }
            }
        }
        Op::TakeSelected(arms)
    }

    /// A selected transition's own part of the step. One with a `try` or a `match` is taken alone,
    /// so it runs its exits and enters itself.
    pub(super) fn shared_work(self, id: TransitionId) -> Ops<'m> {
        let (transition, branch) = (&self.model[id], BranchId::first(id));
        let work = if self.planned(branch).is_some() && !transition.decides_late() {
            self.change(branch)
        } else {
            self.take(id, Then::NoteLeft)
        };
        let constants = transition.pattern.iter().flat_map(|pattern| &pattern.constants);
        let mut names = constants.chain(transition.bindings().iter().map(|binding| &binding.name));
        if names.any(|name| self.model.is_used_after_guard(id, name)) {
            vec![Op::BindAgain(id, work)]
        } else {
            work
        }
    }
}
