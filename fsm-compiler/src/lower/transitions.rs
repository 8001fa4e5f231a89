//! One transition: its guard, `try`, `match`, exits, `do`, the new state, enters.

use super::Lowering;
use super::blocks::Placed;
use super::routes::Route;
use crate::model::Guard;
use crate::program::{Attempt, Do, Head, Mode, Op, Ops, Reply, Step};
use crate::program::{Subject, Test, Variable};
use crate::rust::Name;
use fsm_chart::{Extent, TransitionId, Trigger};

/// What follows a branch.
#[derive(Clone, Copy)]
pub(super) enum Then {
    GoOn,
    Reply(Reply),
    /// Returns `Transitioned` or `Stayed`.
    Outcome,
    /// Tells the shared step what was left.
    NoteLeft,
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn extent(&self, id: TransitionId, branch: usize) -> Extent<'m> {
        match &self.model[id].branches[branch].scope {
            Some(scope) => scope.extent(),
            None => Extent::Nothing,
        }
    }

    pub(super) fn is_used_after_guard(&self, id: TransitionId, name: &Name) -> bool {
        self.model[id].after_guard.iter().any(|snippet| self.code(snippet).names(&name.text))
    }

    fn has_let_guard(&self, id: TransitionId) -> bool {
        matches!(&self.model[id].guard, Some(guard) if !guard.chain.is_empty())
    }

    pub(super) fn declare_bound(&self, ops: &mut Vec<Op<'m>>, id: TransitionId) {
        if self.has_let_guard(id) {
            ops.add(Do::DeclareBound(id));
        }
    }

    /// Tries a transition that has no event. It `ends_arm` if nothing follows it in its block.
    pub(super) fn attempt_alone(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        id: TransitionId,
        ends_arm: bool,
        then: Then,
    ) {
        let transition = &self.model[id];
        let mut is_certain =
            transition.guard.is_none() && self.model.passed_over_in(transition).is_empty();
        for attr in &transition.attrs.forwarded {
            is_certain &= attr.is("doc");
        }
        if is_certain && ends_arm {
            return self.accepted(ops, id, then);
        }
        self.declare_bound(ops, id);
        self.attempt(ops, id, then);
    }

    pub(super) fn attempt(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, then: Then) {
        let (attempt, mut body) = (self.attempt_of(id), Vec::new());
        self.accepted(&mut body, id, then);
        ops.nest(Do::Attempt(Box::new(attempt)), body);
    }

    pub(super) fn attempt_of(&self, id: TransitionId) -> Attempt<'m> {
        let transition = &self.model[id];
        let mut attempt = Attempt {
            transition: id,
            attrs: &transition.attrs.forwarded,
            pattern: transition.pattern.as_ref(),
            events: Vec::new(),
            passed_over_in: self.model.passed_over_in(transition),
            guard: None,
            chain: &[],
            bindings: &[],
            before: Vec::new(),
            if_refused: Vec::new(),
            notes_refusal: transition.trigger == Trigger::Event,
        };
        if let Some(guard) = &transition.guard {
            self.add_guard(&mut attempt, guard);
            self.trace(&mut attempt.if_refused, Step::Rejected(id));
        }
        attempt
    }

    pub(super) fn add_guard(&self, attempt: &mut Attempt<'m>, guard: &'m Guard) {
        let (code, state) = (self.code(guard.test), self.model[guard.test].state);
        (attempt.guard, attempt.chain, attempt.bindings) =
            (Some(code), &guard.chain, &guard.bindings);
        self.borrow_for(&mut attempt.before, guard.test, Mode::Shared);
        if self.passes_context(code) {
            attempt.before.add(Do::ReborrowContext);
        }
        let may_fail = self.model.may_fail(Some(guard.test));
        self.note_site(&mut attempt.before, may_fail, Step::Failed(state, "guard"));
    }

    /// Tries an `on done(…)` if its final states are active and their fields match.
    pub(super) fn attempt_ending(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, then: Then) {
        let (transition, mut body) = (&self.model[id], Vec::new());
        self.attempt_alone(&mut body, id, true, then);
        let mut within = |test: Test<'m>| {
            let inner = std::mem::take(&mut body);
            body.nest(Do::If(test), inner);
        };
        for unpack in transition.unpacks {
            if !self.model[unpack].is_shorthand {
                within(Test::Unpacks(unpack));
            }
        }
        for &state in &transition.finals {
            within(Test::IsIn(state));
        }
        ops.append(&mut body);
    }

    fn accepted(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, then: Then) {
        if self.plan.routes.of(id) == Route::Shared {
            self.select(ops, id)
        } else {
            self.take(ops, id, then)
        }
    }

    /// A whole transition, whose guard has said yes.
    pub(super) fn take(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, then: Then) {
        let (transition, mut has_enters) = (&self.model[id], false);
        for branch in 0..transition.branches.len() {
            has_enters |= matches!(self.plan.moves.of(id, branch), Some(planned) if !planned.enters.is_empty());
        }
        // What the transition still holds, such as a lock, is dropped before any `enter`.
        let lets_go = has_enters && (transition.decides_late() || self.has_let_guard(id));
        let mut holding = Vec::new();
        self.before_branches(&mut holding, id);
        let Some(choice) = transition.choice else {
            self.branch(&mut holding, id, 0);
            if lets_go {
                ops.nest(Do::Scope, holding)
            } else {
                ops.append(&mut holding)
            }
            return self.after_branch(ops, id, 0, then);
        };
        let (mut choices, mut afters) = (Vec::new(), Vec::new());
        for number in 0..transition.branches.len() {
            let (branch, mut body, mut after) =
                (&transition.branches[number], Vec::new(), Vec::new());
            let Some(pattern) = &branch.pattern else { continue };
            self.branch(&mut body, id, number);
            self.after_branch(if lets_go { &mut after } else { &mut body }, id, number, then);
            if lets_go {
                let is_last = number + 1 == transition.branches.len();
                body.add(Do::Number(number));
                afters.nest(
                    Do::Arm(if is_last { Head::Otherwise } else { Head::Number(number) }),
                    after,
                );
            }
            let guard = branch.guard.map(|guard| self.code(guard));
            choices.nest(Do::Arm(Head::Choice(pattern, guard)), body);
        }
        let choosing = Op { kind: Do::Match(Subject::Choice(self.code(choice))), body: choices };
        if !lets_go {
            ops.append(&mut holding);
            return ops.push(choosing);
        }
        if transition.attempt.is_some() || self.has_let_guard(id) {
            holding.wrap(Do::ChooseArm, choosing);
            ops.add(Do::DeclareArm);
            ops.nest(Do::Scope, holding);
        } else {
            ops.append(&mut holding);
            ops.wrap(Do::Let(Variable::Arm), choosing);
        }
        self.after_choice(ops, afters);
    }

    /// Where all arms end alike, that is written once.
    fn after_choice(&self, ops: &mut Vec<Op<'m>>, mut arms: Vec<Op<'m>>) {
        let mut replies = 0;
        for arm in &arms {
            if let (
                [.., Op { kind: Do::Return(own), .. }],
                [.., Op { kind: Do::Return(first), .. }],
            ) = (&arm.body[..], &arms[0].body[..])
            {
                replies += (own == first) as usize;
            }
        }
        let mut reply = None;
        if replies == arms.len() {
            for arm in &mut arms {
                reply = arm.body.pop();
            }
        }
        ops.nest(Do::Match(Subject::Arm), arms);
        if let Some(reply) = reply {
            ops.push(reply);
        }
    }

    fn before_branches(&self, ops: &mut Vec<Op<'m>>, id: TransitionId) {
        let (model, transition) = (self.model, &self.model[id]);
        if let (Some(guard), true) = (&transition.guard, self.has_let_guard(id)) {
            let mut is_used = Vec::new();
            for binding in &guard.bindings {
                is_used.push(self.is_used_after_guard(id, &binding.name));
            }
            ops.add(Do::UnpackBound(id, &guard.bindings, is_used));
        }
        // What runs before anything is left shares one borrow of the fields.
        let (mut loans, mut may_fail) = (Vec::new(), model.may_fail(transition.choice));
        self.add_loans(&mut loans, transition.attempt, Mode::Mutable);
        self.add_loans(&mut loans, transition.choice, Mode::Mutable);
        for branch in &transition.branches {
            self.add_loans(&mut loans, branch.guard, Mode::Mutable);
            self.add_loans(
                &mut loans,
                if branch.target.is_none() { branch.action } else { None },
                Mode::Mutable,
            );
            may_fail |= model.may_fail(branch.guard);
        }
        self.borrow(ops, loans);
        if let Some(attempt) = transition.attempt {
            self.note_site(
                ops,
                model.may_fail(Some(attempt)),
                Step::Failed(transition.source, "try"),
            );
            let (code, hidden) =
                (self.code(attempt), model.fields_a_macro_may_hide(transition, attempt));
            if hidden.is_empty() {
                ops.add(Do::Statements(code));
            } else {
                ops.wrap(Do::KeepFields(hidden), Op::of(Do::Statements(code)));
            }
        }
        self.note_site(ops, may_fail, Step::Failed(transition.source, "match"));
    }

    /// A branch up to its enters.
    fn branch(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, number: usize) {
        if let Some(planned) = self.plan.moves.of(id, number) {
            self.run_all(ops, &planned.exits);
            return self.change(ops, id, number, planned);
        }
        self.wake_guarded(ops);
        self.trace(ops, Step::Transition(id, number));
        if let Some(snippet) = self.model[id].branches[number].action {
            let failure = Some(Step::Failed(self.model[id].source, "do"));
            self.block(ops, &Placed { snippet, failure, is_last: false });
        }
    }

    fn after_branch(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, number: usize, then: Then) {
        let planned = self.plan.moves.of(id, number);
        if let Some(planned) = planned {
            self.run_all(ops, &planned.enters);
        }
        match (then, planned) {
            (Then::GoOn, _) | (Then::NoteLeft, None) => {}
            (Then::Reply(reply), _) => ops.add(Do::Return(reply)),
            (Then::Outcome, Some(_)) => ops.add(Do::Return(Reply::Transitioned)),
            (Then::Outcome, None) => ops.add(Do::Return(Reply::Stayed)),
            (Then::NoteLeft, Some(_)) => ops.add(Do::NoteLeft(self.extent(id, number))),
        }
    }
}
