//! Binds fields and active inner states in the arm that has matched their state already, instead of
//! matching the state a second time.
//!
//! An arm's binding borrows the state until its last use. So code can use the binding only if
//! nothing before that code has used the whole machine, as a method call does.

use super::op::ends_with_reply;
use super::{Attempt, Borrows, Head, InnerMatch, Mode, Op, Ops, Source, Test};
use crate::model::Model;
use crate::plan::Part;
use fsm_chart::{MACHINE, NodeId, Tree};
use std::mem::take;

/// Walks a step's operations, and keeps track of the `match` arms around the current one.
struct Binder<'m> {
    model: &'m Model,
    /// The mode of a binding that nothing needs as `&mut`.
    weakest: Mode,
    /// The states of the arms around the current operation, outermost first. Each arm matches on a
    /// binding of the arm before it.
    chain: Vec<NodeId>,
    /// Whether the bindings of those arms can still be used.
    is_usable: bool,
    /// What those arms are to bind.
    wanted: Vec<(Part, Mode)>,
}

/// Held across an `.await`, a shared borrow would keep the future from being `Send`. So code that
/// `may_await` gets only mutable bindings.
pub fn in_arms(model: &Model, ops: &mut Ops<'_>, may_await: bool) {
    let weakest = if may_await { Mode::Mutable } else { Mode::Shared };
    Binder { model, weakest, chain: Vec::new(), is_usable: false, wanted: Vec::new() }.body(ops);
}

impl Binder<'_> {
    fn body(&mut self, ops: &mut Ops<'_>) {
        let was_usable = self.is_usable;
        ops.iter_mut().for_each(|op| self.op(op));
        if ends_with_reply(ops) {
            self.is_usable = was_usable;
        }
    }

    fn op(&mut self, op: &mut Op<'_>) {
        match op {
            Op::MatchInner(inner_match) => self.inner_match(inner_match),
            Op::Borrow(borrows) => self.borrow(borrows),
            Op::Forward(id, borrows) => {
                self.is_usable &= !self.model.may_be_paused(&self.model[*id]);
                self.borrow(borrows);
            }
            Op::MatchEvent(attempts) => {
                attempts.iter_mut().for_each(|attempt| self.attempt(attempt))
            }
            Op::Attempt(attempt) => self.attempt(attempt),
            _ => {
                self.is_usable &= leaves_the_state_alone(op);
                op.bodies().into_iter().for_each(|body| self.body(body));
            }
        }
    }

    fn attempt(&mut self, attempt: &mut Attempt<'_>) {
        let model = self.model;
        let asks_is_in =
            attempt.guard.is_some_and(|guard| !model[guard.test].code.facts.is_in.is_empty());
        let may_be_passed_over = matches!(attempt.head, Head::Transition(id) if !model.passed_over_in(&model[id]).is_empty());
        self.is_usable &= !asks_is_in && !may_be_passed_over && attempt.unless_paused.is_none();
        self.borrow(&mut attempt.borrows);
        self.body(&mut attempt.body);
    }

    /// The state whose arm binds what `state` holds. A region has no arm of its own.
    fn arm_of(&self, state: NodeId) -> NodeId {
        let tree = &self.model.tree;
        tree.outward(state).find(|&state| !tree.is_region(state)).unwrap_or(MACHINE)
    }

    fn borrow(&mut self, borrows: &mut Borrows) {
        let can_bind = self.is_usable
            && borrows.iter().all(|borrow| match borrow.part {
                Part::Field(_) => borrow.unpack.is_none(),
                Part::Inner(state) => self.chain.contains(&self.arm_of(state)),
                // The arm may have lent what lies inside the region.
                Part::Region(_) => false,
            });
        for borrow in borrows.0.iter_mut().filter(|borrow| borrow.part.owner(self.model) != MACHINE)
        {
            if can_bind {
                let may_be_moved = borrow.is_passed && borrow.mode == Mode::Mutable;
                borrow.source = if may_be_moved { Source::ArmReborrowed } else { Source::Arm };
                self.wanted.push((borrow.part, borrow.mode));
            } else {
                self.is_usable = false;
            }
        }
    }

    fn inner_match(&mut self, matched: &mut InnerMatch<'_>) {
        matched.is_bound = self.is_usable && self.chain.last() == Some(&self.arm_of(matched.of));
        let outer_chain = if matched.is_bound { Vec::new() } else { take(&mut self.chain) };
        let (mut inner_mode, mut stays_usable) = (self.weakest, matched.is_bound);
        for arm in &mut matched.arms {
            let first = self.wanted.len();
            self.chain.push(arm.state);
            self.is_usable = true;
            self.body(&mut arm.body);
            self.chain.pop();
            stays_usable &= self.is_usable;
            for (part, mode) in self.wanted.split_off(first) {
                if matched.is_bound && !self.model.tree.holds(arm.state, part.owner(self.model)) {
                    self.wanted.push((part, mode));
                    continue;
                }
                let mode = if mode == Mode::Mutable { mode } else { self.weakest };
                if arm.borrows.add(part, mode).mode == Mode::Mutable {
                    inner_mode = Mode::Mutable;
                }
            }
            if !arm.borrows.is_empty() {
                reborrow_shared(&mut arm.body, &arm.borrows);
            }
        }
        if matched.is_bound {
            self.wanted.push((Part::Inner(matched.of), inner_mode));
        } else {
            self.chain = outer_chain;
        }
        self.is_usable = stays_usable;
    }
}

/// Code that is to see a field as `&T` gets that, though the arm lends it as `&mut T`.
fn reborrow_shared(ops: &mut Ops<'_>, lent: &Borrows) {
    for op in ops {
        let all_borrows = match op {
            Op::Borrow(borrows) => vec![borrows],
            Op::Attempt(attempt) => vec![&mut attempt.borrows],
            Op::MatchEvent(attempts) => {
                attempts.iter_mut().map(|attempt| &mut attempt.borrows).collect()
            }
            _ => Vec::new(),
        };
        for borrow in all_borrows.into_iter().flat_map(|borrows| &mut borrows.0) {
            let differs =
                lent.iter().any(|other| other.part == borrow.part && other.mode != borrow.mode);
            if differs && borrow.source == Source::Arm {
                borrow.source = Source::ArmReborrowed;
            }
        }
        op.bodies().into_iter().for_each(|body| reborrow_shared(body, lent));
    }
}

/// Whatever isn't listed counts as using the whole machine, which is always safe.
fn leaves_the_state_alone(op: &Op<'_>) -> bool {
    matches!(
        op,
        Op::Scope(_)
            | Op::If(Test::IsSlot(_) | Test::HoldsFailed(_) | Test::SearchGoesOn, _)
            | Op::Reply(_)
            | Op::Code { uses_machine: false, .. }
            | Op::NoteDeferredByGuard
            | Op::AskForRoom
            | Op::UnpackGuard(_)
            | Op::Try(_)
            | Op::Choose(_)
            | Op::Announce(_)
            | Op::Do(_)
            | Op::WakeGuarded
    )
}
