//! A step that regions may share: a search from every active leaf, then taking what it selected.

use super::Lowering;
use super::moves::{Action, Verb};
use super::routes::Route;
use super::steps::Occasion;
use super::transitions::Then;
use crate::model::Key;
use crate::program::{Do, Each, Head, Op, Ops, Reply, Subject, Test};
use fsm_chart::{Extent, Rules, TransitionId, Tree, Trigger};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn search(&mut self, ops: &mut Vec<Op<'m>>, occasion: Occasion, then: Then) {
        let (routes, trigger, mut events) = (&self.plan.routes, occasion.trigger, Vec::new());
        for event in self.model.all_events() {
            if trigger == Trigger::Event && routes.is_searched(self.model.key(event)) {
                events.push(event);
            }
        }
        let is_searched = match (trigger, occasion.child) {
            (Trigger::Always, _) => routes.is_searched(Key::ALWAYS),
            (Trigger::Update, _) => routes.is_searched(Key::UPDATE),
            (_, Some(child)) => routes.is_searched(self.model.done_key(child)),
            _ => !events.is_empty(),
        };
        if !is_searched {
            return;
        }
        let mut search = Vec::new();
        if self.plan.routes.takes_turns(self.model, trigger) {
            self.take_turns(&mut search, occasion, then);
        } else {
            self.search_from_leaves(&mut search, occasion, then);
        }
        if events.is_empty() || events.len() == self.model.events.len() {
            ops.append(&mut search);
        } else {
            ops.nest(Do::If(Test::IsAnyEvent(events)), search);
        }
    }

    fn search_from_leaves(&mut self, search: &mut Vec<Op<'m>>, occasion: Occasion, then: Then) {
        let mut arms = Vec::new();
        for state in self.tree.states() {
            let mut body = Vec::new();
            self.try_state(&mut body, state, occasion, true, then);
            arms.nest_any(Do::Arm(Head::Searched(state)), body);
        }
        arms.add(Do::Arm(Head::Otherwise));
        search.wrap(
            Do::Loop(Each::SearchedState),
            Op { kind: Do::Match(Subject::Searched), body: arms },
        );
        self.take_selected(search, occasion);
        if occasion.trigger == Trigger::Event && self.layout.defers {
            search.wrap(Do::If(Test::IsDeferred), Op::of(Do::Return(Reply::Full)));
        }
    }

    /// What a shared transition does once its pattern and guard have accepted.
    pub(super) fn select(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId) {
        if let Some(turn) = self.turn {
            return self.pick(ops, id, turn);
        }
        let transition = &self.model[id];
        self.check_bindings(ops, id, true);
        let extent = if transition.decides_late() { Extent::Undecided } else { self.extent(id, 0) };
        ops.add(Do::Select(id, extent));
        if transition.pattern.is_none() {
            ops.add(Do::Return(Reply::Continue));
        }
    }

    pub(super) fn check_bindings(
        &self,
        ops: &mut Vec<Op<'m>>,
        id: TransitionId,
        binds_again: bool,
    ) {
        for binding in self.model[id].bindings() {
            if !binding.by_ref {
                ops.add(Do::RequireCopy(&binding.name));
            }
            // A binding that nothing names is left to warn in this copy of the pattern.
            if binds_again
                && (binding.by_ref || binding.mutable)
                && self.is_used_after_guard(id, &binding.name)
            {
                ops.add(Do::Touch(binding));
            }
        }
    }

    fn take_selected(&mut self, ops: &mut Vec<Op<'m>>, occasion: Occasion) {
        let (mut arms, mut may_change) = (Vec::new(), vec![false; self.tree.len()]);
        for id in self.model.all_transitions() {
            if self.plan.routes.of(id) != Route::Shared || !occasion.concerns(&self.model[id]) {
                continue;
            }
            let work = self.shared_work(id);
            arms.nest(Do::Arm(Head::Take(id)), work);
            if let (Some(planned), false) =
                (self.plan.moves.of(id, 0), self.model[id].decides_late())
            {
                for state in self.tree.below(planned.scope.within) {
                    may_change[state.index()] |= self.tree.is_left(state, planned.scope.extent());
                }
            }
        }
        if arms.is_empty() {
            return;
        }
        for state in self.tree.states() {
            if may_change[state.index()] {
                let (mut exit, mut enter) = (Vec::new(), Vec::new());
                self.run(&mut exit, Action(Verb::Exit, state));
                self.run(&mut enter, Action(Verb::Enter, state));
                arms.nest_any(Do::Arm(Head::Exit(state)), exit);
                arms.nest_any(Do::Arm(Head::Enter(state)), enter);
            }
        }
        arms.add(Do::Arm(Head::Otherwise));
        let mut work = Vec::new();
        work.wrap(Do::Loop(Each::Work), Op { kind: Do::Match(Subject::Work), body: arms });
        work.add(Do::Return(if occasion.trigger == Trigger::Event {
            Reply::AsMoved
        } else {
            Reply::Taken(true)
        }));
        ops.nest(Do::If(Test::AnySelected), work);
    }

    /// A selected transition's own part of the step, with its pattern's bindings made anew.
    pub(super) fn shared_work(&mut self, id: TransitionId) -> Vec<Op<'m>> {
        let (transition, mut work, mut any_used) = (&self.model[id], Vec::new(), false);
        if let Some(pattern) = &transition.pattern {
            for name in &pattern.constants {
                any_used |= self.is_used_after_guard(id, name);
            }
            for binding in &pattern.bindings {
                any_used |= self.is_used_after_guard(id, &binding.name);
            }
        }
        for binding in transition.bindings() {
            if any_used && !self.is_used_after_guard(id, &binding.name) {
                work.add(Do::Touch(binding));
            }
        }
        match self.plan.moves.of(id, 0) {
            Some(planned) if !transition.decides_late() => self.change(&mut work, id, 0, planned),
            _ => self.take(&mut work, id, Then::NoteLeft),
        }
        let (Some(pattern), true) = (&transition.pattern, any_used) else { return work };
        let mut rebinding = Vec::new();
        rebinding.nest(Do::If(Test::Rebinds(pattern)), work);
        rebinding
    }
}
