//! Errors, on their way to an `on error` or to the caller.

use super::Machine;
use super::limits::DEFAULT_ROOM;
use super::step::{Stimulus, Verdict};
use crate::chart::*;
use crate::shared::world::Fault;
use std::collections::{BTreeSet, VecDeque};

#[derive(Default)]
pub struct Errors {
    /// The earliest of this call that nothing has taken.
    for_caller: Option<Failure>,
    waiting: VecDeque<Failure>,
    count: usize,
    /// Whether they all go to the caller, as in an `on error` and in `stop`.
    pub are_final: bool,
}

#[derive(Clone, Copy)]
pub struct Failure {
    /// The innermost state that it is offered to.
    state: StateId,
    fault: Fault,
    number: usize,
}

impl Errors {
    pub fn any(&self) -> bool {
        self.for_caller.is_some()
    }

    pub fn take(&mut self) -> Option<Fault> {
        self.for_caller.take().map(|failure| failure.fault)
    }

    pub fn give_to_caller(&mut self, fault: Fault) {
        let failure = self.number(MACHINE, fault);
        self.pass_on(failure);
    }

    fn number(&mut self, state: StateId, fault: Fault) -> Failure {
        self.count += 1;
        Failure { state, fault, number: self.count }
    }

    fn pass_on(&mut self, failure: Failure) {
        if self.for_caller.is_none_or(|first| failure.number < first.number) {
            self.for_caller = Some(failure);
        }
    }

    /// The errors of states that are left go to the state around them.
    pub fn lift(&mut self, left: &BTreeSet<StateId>, around: StateId) {
        self.waiting
            .iter_mut()
            .filter(|it| left.contains(&it.state))
            .for_each(|it| it.state = around);
    }
}

impl Machine<'_> {
    /// Notes an error that is offered when its step is over.
    pub(super) fn fail(&mut self, state: StateId, block: &str, fault: Fault) {
        let room = self.chart.headers.queue.unwrap_or(DEFAULT_ROOM);
        let failure = self.report(state, block, fault);
        let has_room = self.link.grows || self.errors.waiting.len() < room;
        if has_room && !self.errors.are_final {
            self.errors.waiting.push_back(failure);
        } else {
            self.errors.pass_on(failure);
        }
    }

    /// Offers the error of an `enter` or of a single child's start, at once.
    pub(super) fn fail_to_enter(&mut self, state: StateId, block: &str, fault: Fault) {
        let failure = self.report(state, block, fault);
        if self.errors.are_final {
            self.errors.pass_on(failure);
        } else {
            self.offer_error(failure);
        }
    }

    fn report(&mut self, state: StateId, block: &str, fault: Fault) -> Failure {
        let line = format!("{block} failed in {}", self.chart.state_name(state));
        if block.starts_with("child") {
            self.trace_in_call(line)
        } else {
            self.trace(line)
        }
        self.errors.number(state, fault)
    }

    /// Gives the verdict on the last error of all, if that is among those that wait.
    pub(super) fn offer_errors(&mut self) -> Option<Verdict> {
        let (last, mut verdict) = (self.errors.count, None);
        while let Some(failure) = self.errors.waiting.pop_front() {
            verdict = Some(self.offer_error(failure)).filter(|_| failure.number == last);
        }
        verdict
    }

    fn offer_error(&mut self, failure: Failure) -> Verdict {
        self.errors.are_final = true;
        let verdict = self.step(Stimulus::Error(failure.state, failure.fault));
        self.errors.are_final = false;
        if let Verdict::Rejected | Verdict::Unhandled = verdict {
            self.errors.pass_on(failure);
        }
        verdict
    }
}
