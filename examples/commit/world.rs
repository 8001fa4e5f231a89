//! The managers and their network. As in the paper, a message that was sent may arrive at any time,
//! any number of times, or never.

use super::charts::{Coordinator, CoordinatorEvent, CoordinatorOutput, Managers};
use super::charts::{Manager, ManagerEvent, ManagerOutput, ManagerStateId};
use fsm_core::check::{Machines, World};
use fsm_core::sink;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Transaction<const COUNT: usize> {
    coordinator: Coordinator,
    managers: [Manager; COUNT],
    sent: Messages,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Messages {
    prepared: Managers,
    commit: bool,
    abort: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    ManagerPrepares(u8),
    ManagerGivesUp(u8),
    ManagerHearsCommit(u8),
    ManagerHearsAbort(u8),
    CoordinatorHearsPrepared(u8),
    CoordinatorTriesToCommit,
    CoordinatorGivesUp,
}

impl<const COUNT: usize> Transaction<COUNT> {
    pub const ALL: Managers = Managers::MAX >> (8 - COUNT);

    /// The protocol is right if `needed` is all of them.
    pub fn new(needed: Managers) -> Self {
        Self {
            coordinator: Coordinator::new(needed, &mut Vec::new()),
            managers: core::array::from_fn(|_| Manager::new(&mut Vec::new())),
            sent: Messages::default(),
        }
    }

    pub fn is_consistent(&self) -> bool {
        let any = |state| self.managers.iter().any(|manager| manager.is_in(state));
        !(any(ManagerStateId::Committed) && any(ManagerStateId::Aborted))
    }

    fn tell_manager(&mut self, number: u8, event: ManagerEvent) {
        let out = &mut sink(|ManagerOutput::Prepared| self.sent.prepared |= 1 << number);
        let _ = self.managers[usize::from(number)].handle(event, out);
    }

    fn tell_coordinator(&mut self, event: CoordinatorEvent) {
        let out = &mut sink(|output| match output {
            CoordinatorOutput::Commit => self.sent.commit = true,
            CoordinatorOutput::Abort => self.sent.abort = true,
        });
        let _ = self.coordinator.handle(event, out);
    }
}

impl<const COUNT: usize> World for Transaction<COUNT> {
    type Move = Move;

    fn moves(&self, moves: &mut Vec<Move>) {
        let is_undecided = !self.coordinator.is_finished();
        if is_undecided {
            moves.extend([Move::CoordinatorTriesToCommit, Move::CoordinatorGivesUp]);
        }
        for (number, manager) in (0..).zip(&self.managers) {
            if is_undecided && self.sent.prepared & 1 << number != 0 {
                moves.push(Move::CoordinatorHearsPrepared(number));
            }
            if manager.is_in(ManagerStateId::Working) {
                moves.extend([Move::ManagerPrepares(number), Move::ManagerGivesUp(number)]);
            }
            moves.extend(self.sent.commit.then_some(Move::ManagerHearsCommit(number)));
            moves.extend(self.sent.abort.then_some(Move::ManagerHearsAbort(number)));
        }
    }

    fn make(&mut self, next: Move) {
        match next {
            Move::ManagerPrepares(number) => self.tell_manager(number, ManagerEvent::Prepare),
            Move::ManagerGivesUp(number) => self.tell_manager(number, ManagerEvent::GiveUp),
            Move::ManagerHearsCommit(number) => self.tell_manager(number, ManagerEvent::Commit),
            Move::ManagerHearsAbort(number) => self.tell_manager(number, ManagerEvent::Abort),
            Move::CoordinatorHearsPrepared(number) => {
                self.tell_coordinator(CoordinatorEvent::Prepared(number))
            }
            Move::CoordinatorTriesToCommit => self.tell_coordinator(CoordinatorEvent::TryToCommit),
            Move::CoordinatorGivesUp => self.tell_coordinator(CoordinatorEvent::GiveUp),
        }
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show("coordinator", &self.coordinator);
        for (number, manager) in self.managers.iter().enumerate() {
            machines.show(number, manager);
        }
    }
}
