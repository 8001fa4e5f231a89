//! Taking a transition: its `try` and `match`, the exits, its `do`, the new state, the enters.

use super::{Borrow, Borrows, Choice, Mode, Op, Ops, Reply, StepBuilder};
use crate::ids::SnippetId;
use crate::plan::{Action, Move, Part, Store};
use fsm_chart::{BranchId, MACHINE, Rules, TransitionId};

/// What follows a branch.
#[derive(Clone, Copy)]
pub enum Then {
    GoOn,
    Reply(Reply),
    /// Replies `Transitioned` or `Stayed`.
    Outcome,
    /// Tells the shared step what was left.
    NoteLeft,
}

impl<'m> StepBuilder<'m> {
    pub(super) fn planned(self, branch: BranchId) -> Option<&'m Move<'m>> {
        self.plan.moves.of(branch.transition, branch.number)
    }

    /// A whole transition, whose guard has held.
    pub(super) fn take(self, id: TransitionId, then: Then) -> Ops<'m> {
        let declared = &self.model[id];
        let branches =
            (0..declared.branches.len()).map(|number| BranchId { transition: id, number });
        // What the transition still holds, such as a lock, is dropped before any `enter`.
        let lets_go = (declared.decides_late() || declared.has_let_guard())
            && branches.clone().any(|branch| !self.enters(branch).is_empty());
        let mut before = self.before_branches(id);
        if declared.choice.is_none() {
            before.extend(self.up_to_enters(BranchId::first(id)));
            let mut ops = if lets_go { vec![Op::Scope(before)] } else { before };
            ops.extend(self.enters_and_reply(BranchId::first(id), then));
            return ops;
        }
        let mut arms: Vec<_> = branches.clone().map(|branch| self.up_to_enters(branch)).collect();
        let mut after: Vec<_> =
            branches.map(|branch| self.enters_and_reply(branch, then)).collect();
        if !lets_go {
            arms.iter_mut().zip(after.drain(..)).for_each(|(arm, after)| arm.extend(after));
        }
        let reply = take_common_reply(&mut after);
        [Op::Choose(Choice { transition: id, before, arms, after })]
            .into_iter()
            .chain(reply)
            .collect()
    }

    /// All the code that runs before anything is left shares one borrow of the fields.
    fn before_branches(self, id: TransitionId) -> Ops<'m> {
        let transition = &self.model[id];
        let code = transition.code_before_leaving();
        let mut ops = Vec::from_iter(transition.has_let_guard().then_some(Op::UnpackGuard(id)));
        ops.extend((!self.plan.feeding.scans(id).is_empty()).then_some(Op::TakeRun(id)));
        ops.extend(borrow(Borrows::of_code(self.model, code, Mode::Mutable)));
        ops.extend(transition.try_block.map(|_| Op::Try(id)));
        ops
    }

    fn up_to_enters(self, branch: BranchId) -> Ops<'m> {
        let mut ops = match self.planned(branch) {
            Some(planned) => self.run_all(&planned.exits, branch.transition),
            None => Vec::from_iter(self.plan.uses.defers_by_guard.then_some(Op::WakeGuarded)),
        };
        ops.extend(self.change(branch));
        ops
    }

    pub(super) fn enters(self, branch: BranchId) -> Ops<'m> {
        self.planned(branch)
            .map_or(Vec::new(), |planned| self.run_all(&planned.enters, branch.transition))
    }

    fn enters_and_reply(self, branch: BranchId, then: Then) -> Ops<'m> {
        let moves = self.planned(branch).is_some();
        let mut ops = self.enters(branch);
        ops.extend(match then {
            Then::GoOn => None,
            Then::Reply(reply) => Some(Op::Reply(reply)),
            Then::Outcome if !moves && self.plan.feeding.loops(branch.transition) => {
                Some(Op::Reply(Reply::NextByte))
            }
            Then::Outcome => {
                Some(Op::Reply(if moves { Reply::Transitioned } else { Reply::Stayed }))
            }
            Then::NoteLeft => moves.then_some(Op::NoteLeft(branch)),
        });
        ops
    }

    pub(super) fn run_all(self, actions: &[Action], cause: TransitionId) -> Ops<'m> {
        let with_work = actions.iter().filter(|&&action| self.plan.moves.has_work(action));
        with_work.map(|&action| Op::Run(action, Some(cause))).collect()
    }

    /// What lies between a branch's exits and its enters.
    pub(super) fn change(self, branch: BranchId) -> Ops<'m> {
        let mut action = self.model[branch.transition].branches[branch.number].action;
        let mut ops = vec![Op::Announce(branch)];
        let Some(planned) = self.planned(branch) else {
            ops.extend(action.map(|_| Op::Do(branch)));
            return ops;
        };
        if let Some(block) = action.take_if(|block| self.runs_in_place(*block, planned)) {
            ops.push(Op::DoInPlace(block, Borrows::of_code(self.model, [block], Mode::Mutable)));
        }
        let code = action.into_iter().chain(planned.target.values().map(|value| value.code));
        let borrows = Borrows::of_code(self.model, code, Mode::Mutable)
            .and_parts(planned.reads.fields.iter().copied().map(Part::Field), Mode::Mutable);
        let work = action.map(|_| Op::Do(branch)).into_iter().chain([Op::Store(branch)]);
        match &planned.store {
            Store::Whole => ops.extend(borrow(borrows).into_iter().chain(work)),
            Store::InPlace => {
                let borrows = borrows.and_parts(planned.changed.iter().copied(), Mode::Mutable);
                ops.extend(borrow(borrows).into_iter().chain(work));
            }
            Store::Rebuilt { kept } => {
                let (of_machine, in_states) =
                    borrows.iter().partition(|borrow| borrow.part.owner(self.model) == MACHINE);
                let taken =
                    self.taken_out(in_states, planned).and_parts(kept.iter().copied(), Mode::Kept);
                ops.push(Op::TakeState(
                    taken,
                    borrow(Borrows(of_machine)).into_iter().chain(work).collect(),
                ));
            }
        }
        ops
    }

    /// A `do` that names only fields which stay runs before the state is taken out. Lending them
    /// from the value taken out would force a copy of it, however large.
    fn runs_in_place(self, block: SnippetId, planned: &Move<'_>) -> bool {
        let stays = |state| state != MACHINE && !self.tree.is_left(state, planned.scope.extent());
        matches!(planned.store, Store::Rebuilt { .. })
            && self.model[block].unpacked.is_empty()
            && self.model[block]
                .fields
                .last()
                .is_some_and(|&innermost| stays(self.model[innermost].state))
    }

    /// Code owns the fields of the states that are left, and borrows the others.
    fn taken_out(self, borrows: Vec<Borrow>, planned: &Move<'_>) -> Borrows {
        let take_out = |borrow: Borrow| {
            if self.tree.is_left(borrow.part.owner(self.model), planned.scope.extent()) {
                Borrow { mode: Mode::Moved, ..borrow }
            } else {
                Borrow { mode: Mode::KeptMutable, unpack: None, ..borrow }
            }
        };
        Borrows(borrows.into_iter().map(take_out).collect())
    }
}

fn borrow<'m>(borrows: Borrows) -> Option<Op<'m>> {
    (!borrows.is_empty()).then_some(Op::Borrow(borrows))
}

/// Where all arms end with the same reply, that is written once.
fn take_common_reply<'m>(arms: &mut [Ops<'m>]) -> Option<Op<'m>> {
    let &Op::Reply(reply) = arms.first()?.last()? else { return None };
    if !arms
        .iter()
        .all(|arm| matches!(arm.last(), Some(&Op::Reply(last_reply)) if last_reply == reply))
    {
        return None;
    }
    arms.iter_mut().for_each(|arm| drop(arm.pop()));
    Some(Op::Reply(reply))
}
