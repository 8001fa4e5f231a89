//! A shared step in which no two transitions can conflict, since each keeps to its own region. Each
//! region is then a plain `match`, and the phases of `SharedStep` can be written out.

use super::Lowering;
use super::routes::{Route, home};
use super::steps::Occasion;
use super::timers::if_in;
use super::transitions::Then;
use crate::program::{Do, Head, Op, Ops, Reply, Subject, Test};
use fsm_chart::{NodeId, TransitionId, Tree, Trigger};

/// What a region does once one of its transitions has accepted.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    number: usize,
    /// Whether nothing could tell that from taking it in its phase.
    takes_at_once: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Stay,
    Exit,
    Move,
    Enter,
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn take_turns(&mut self, ops: &mut Vec<Op<'m>>, occasion: Occasion, then: Then) {
        let (mut shared, mut regions) = (Vec::new(), Vec::new());
        for id in self.model.all_transitions() {
            if self.plan.routes.of(id) == Route::Shared && occasion.concerns(&self.model[id]) {
                let region = home(self.tree, self.model[id].source);
                if !region.is_among(&regions) {
                    regions.push(region);
                }
                shared.push(id);
            }
        }
        let takes_at_once = self.has_one_phase(&shared);
        ops.add(Do::DeclareTurns(regions.len()));
        for (number, &region) in regions.iter().enumerate() {
            let mut body = Vec::new();
            self.turn = Some(Turn { number, takes_at_once });
            self.try_inner_first(&mut body, region, occasion, true, then);
            // The inner `match` says for itself that the region is active.
            let has_own = !self.own(region, occasion, true).is_empty();
            ops.nest(Do::Turn, if has_own { if_in(region, body) } else { body });
        }
        self.turn = None;
        let mut work = Vec::new();
        for &phase in if takes_at_once {
            &[][..]
        } else {
            &[Phase::Stay, Phase::Exit, Phase::Move, Phase::Enter]
        } {
            for place in 0..regions.len() {
                let number = if phase == Phase::Exit { regions.len() - 1 - place } else { place };
                self.phase_of_region(&mut work, phase, (number, regions[number]), &shared);
            }
        }
        let is_event = occasion.trigger == Trigger::Event;
        let reply = if is_event { Reply::AsMoved } else { Reply::Taken(true) };
        work.add(Do::Return(reply));
        ops.nest(Do::If(Test::AnySelected), work);
    }

    /// Whether selecting runs none of the user's code, and all the work falls into one phase.
    fn has_one_phase(&self, shared: &[TransitionId]) -> bool {
        let (mut stays, mut moves, mut is_plain) = (false, false, self.trace.is_none());
        for &id in shared {
            let transition = &self.model[id];
            is_plain &= transition.guard.is_none() && transition.trigger == Trigger::Event;
            for binding in transition.bindings() {
                is_plain &= !(binding.by_ref && binding.mutable);
            }
            if let Some(planned) = self.plan.moves.of(id, 0) {
                is_plain &= planned.exits.is_empty() && planned.enters.is_empty();
                moves = true;
            } else {
                stays |= transition.branches[0].action.is_some();
            }
        }
        is_plain && !(stays && moves)
    }

    pub(super) fn pick(&mut self, ops: &mut Vec<Op<'m>>, id: TransitionId, turn: Turn) {
        self.check_bindings(ops, id, !turn.takes_at_once);
        if turn.takes_at_once {
            self.take(ops, id, Then::GoOn);
        }
        ops.add(Do::Pick {
            turn: turn.number,
            number: self.number_in_region(id),
            moves: self.plan.moves.of(id, 0).is_some(),
        });
        ops.add(Do::Return(Reply::EndOfTurn));
    }

    /// Small numbers with no gaps make the cheapest `match`.
    fn number_in_region(&self, id: TransitionId) -> usize {
        let (own, mut number) = (&self.model[id], 1);
        for state in self.tree.span(home(self.tree, own.source)) {
            for other in self.model[state].transitions {
                let is_rival = self.model[other].trigger == own.trigger
                    && self.plan.routes.of(other) == Route::Shared;
                number += (is_rival && other.index() < id.index()) as usize;
            }
        }
        number
    }

    fn phase_of_region(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        phase: Phase,
        (turn, region): (usize, NodeId),
        shared: &[TransitionId],
    ) {
        let mut arms = Vec::new();
        for &id in shared {
            let mut work = Vec::new();
            match (phase, self.plan.moves.of(id, 0)) {
                _ if !self.tree.holds(region, self.model[id].source) => {}
                (Phase::Stay, None) | (Phase::Move, Some(_)) => work = self.shared_work(id),
                (Phase::Exit, Some(planned)) => self.run_all(&mut work, &planned.exits),
                (Phase::Enter, Some(planned)) => self.run_all(&mut work, &planned.enters),
                _ => {}
            }
            arms.nest_any(Do::Arm(Head::Number(self.number_in_region(id))), work);
        }
        if !arms.is_empty() {
            arms.add(Do::Arm(Head::Otherwise));
            ops.nest(Do::Match(Subject::Picked(turn)), arms);
        }
    }
}
