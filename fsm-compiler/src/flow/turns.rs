//! A shared step in which no two transitions can conflict, since each keeps to its own region. Each
//! region is then a plain `match`, and the phases of the runtime's `SharedStep` can be written out.

use super::select::Pass;
use super::take::Then;
use super::{Op, Ops, Reply, StepBuilder, Test};
use crate::model::Occasion;
use crate::plan::{Route, region_of};
use fsm_chart::{BranchId, NodeId, TransitionId, Tree};

/// A region's turn to select a transition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    number: usize,
    /// Whether the transition is taken as soon as it is selected. That is allowed if no code could
    /// tell it from taking the transition in its phase.
    takes_at_once: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Stay,
    Exit,
    Move,
    Enter,
}

impl<'m> StepBuilder<'m> {
    pub(super) fn take_turns(self) -> Ops<'m> {
        let shared = self.shared();
        let mut regions: Vec<_> = shared.iter().map(|&id| self.region(id)).collect();
        regions.dedup();
        let takes_at_once = self.has_one_phase(&shared);
        let turn = |(number, &region)| self.turn(region, Turn { number, takes_at_once });
        let turns = Op::Turns(regions.iter().enumerate().map(turn).collect());
        let mut work = Vec::new();
        if !takes_at_once {
            for phase in [Phase::Stay, Phase::Exit, Phase::Move, Phase::Enter] {
                let of_region = |(turn, &region)| self.phase_of_region(phase, turn, region);
                let in_order = regions.iter().enumerate().filter_map(of_region);
                if phase == Phase::Exit {
                    work.extend(in_order.rev())
                } else {
                    work.extend(in_order)
                }
            }
        }
        vec![turns, self.if_selected(work)]
    }

    fn region(self, id: TransitionId) -> NodeId {
        region_of(self.tree, self.model[id].source)
    }

    fn turn(self, region: NodeId, turn: Turn) -> Ops<'m> {
        let body = self.inner_first(region, Pass::Turn(turn));
        // For the states inside the region, their `match` says that it is active.
        if self.candidates(region, Pass::Search).is_empty() {
            body
        } else {
            vec![Op::If(Test::IsIn(region), body)]
        }
    }

    /// Whether selecting runs none of the user's code, and all the work falls into one phase.
    fn has_one_phase(self, shared: &[TransitionId]) -> bool {
        let planned = |id| self.planned(BranchId::first(id));
        let is_plain = |&id: &TransitionId| {
            self.model[id].guard.is_none()
                && !self.model.may_be_paused(&self.model[id])
                && !self.model[id]
                    .bindings()
                    .iter()
                    .any(|binding| binding.by_ref && binding.mutable)
                && planned(id)
                    .is_none_or(|planned| planned.exits.is_empty() && planned.enters.is_empty())
        };
        let moves = |&id: &TransitionId| planned(id).is_some();
        let acts_and_stays =
            |id: &TransitionId| !moves(id) && self.model[*id].branches[0].action.is_some();
        self.occasion == Occasion::Event
            && !self.plan.uses.trace
            && shared.iter().all(is_plain)
            && !(shared.iter().any(moves) && shared.iter().any(acts_and_stays))
    }

    /// What a transition does once its pattern and guard have accepted.
    pub(super) fn pick(self, id: TransitionId, turn: Turn) -> Ops<'m> {
        let mut ops = vec![Op::RequireCopy { transition: id, is_bound_again: !turn.takes_at_once }];
        if turn.takes_at_once {
            ops.extend(self.take(id, Then::GoOn));
        }
        let number =
            self.numbered(self.region(id)).take_while(|&(_, transition)| transition <= id).count();
        let moves = self.planned(BranchId::first(id)).is_some();
        ops.extend([Op::Pick { turn: turn.number, number, moves }, Op::Reply(Reply::EndOfTurn)]);
        ops
    }

    /// A region's shared transitions, numbered from 1. Numbers with no gaps make the cheapest `match`.
    fn numbered(self, region: NodeId) -> impl Iterator<Item = (usize, TransitionId)> {
        let all = self.tree.span(region).flat_map(move |state| self.model[state].transitions);
        (1..).zip(all.filter(move |&id| {
            self.model[id].is_on(self.occasion) && self.plan.routes.of(id) == Route::Shared
        }))
    }

    fn phase_of_region(self, phase: Phase, turn: usize, region: NodeId) -> Option<Op<'m>> {
        let work = |id| match (phase, self.planned(BranchId::first(id))) {
            (Phase::Stay, None) | (Phase::Move, Some(_)) => self.shared_work(id),
            (Phase::Exit, Some(planned)) => self.run_all(&planned.exits, id),
            (Phase::Enter, Some(planned)) => self.run_all(&planned.enters, id),
            (Phase::Stay, Some(_)) | (_, None) => Vec::new(),
        };
        let arms = self.numbered(region).map(|(number, id)| (number, work(id)));
        let arms: Vec<_> = arms.filter(|(_, work)| !work.is_empty()).collect();
        (!arms.is_empty()).then_some(Op::MatchPick { turn, arms })
    }
}
