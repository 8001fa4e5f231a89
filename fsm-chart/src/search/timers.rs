//! Which timers are running. Their durations are unknown, so any of them may be the next to fire.

use super::errors::Origin;
use super::run::{Cut, Run};
use super::{Assumption, NONE};
use crate::{MACHINE, NamedTimerId, NodeId, Times, TransitionId};

/// A `restart!` or a `cancel!`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Request {
    restarts: bool,
    is_from_exit: bool,
}

impl Run<'_> {
    pub fn fire(&mut self, timer: TransitionId) -> Result<(), Cut> {
        self.set_stopped(timer, true);
        let result = self.step_on(timer);
        if let Err(Cut::Failed) = result {
            self.set_stopped(timer, false);
            self.blame_last_error(Origin::Timer(timer));
        } else if self.config.bit(self.index.stopped_bit[timer.index()]) {
            self.stop_or_repeat(timer);
        }
        result?;
        Ok(())
    }

    /// Ends the step of a timer whose state hasn't been left.
    pub fn stop_or_repeat(&mut self, timer: TransitionId) {
        if self.index.transition(timer).repeats {
            self.start_timer(timer);
        } else {
            self.set_stopped(timer, true);
        }
    }

    fn set_stopped(&mut self, timer: TransitionId, is_stopped: bool) {
        self.config.set_bit(self.index.stopped_bit[timer.index()], is_stopped);
    }

    pub fn set_timers_stopped(&mut self, state: NodeId, is_stopped: bool) {
        if self.index.timers.is_empty() {
            return;
        }
        for id in self.index.transitions_of(state) {
            if self.index.stopped_bit[id.index()] != NONE {
                self.set_stopped(id, is_stopped);
            }
        }
    }

    /// Starts the state's named timers. A timer with no name runs from the moment that its state is
    /// active.
    pub fn start_named_timers(&mut self, state: NodeId) {
        for timer in self.index.chart.named_timers {
            if self.index.transition(timer.transition).source == state {
                self.start_timer(timer.transition);
            }
        }
    }

    fn start_timer(&mut self, timer: TransitionId) {
        let is_optional = matches!(self.index.chart.named_timer(timer), Some(named_timer) if named_timer.is_optional);
        let is_none = is_optional && self.choose(2) == 1;
        if is_optional {
            self.assume(Assumption::HasDuration(timer, !is_none));
        }
        self.set_stopped(timer, is_none);
    }

    /// `restart!` or `cancel!`. The last for each timer counts.
    pub fn request(&mut self, timer: NamedTimerId, restarts: bool, times: Times) {
        if times != Times::Once {
            let is_made = self.choose(2) == 1;
            self.assume(Assumption::Requests { timer, restarts, is_made });
            if !is_made {
                return;
            }
        }
        let requests = &mut self.config.requests;
        requests.resize(requests.len().max(timer.index() + 1), None);
        requests[timer.index()] = Some(Request { restarts, is_from_exit: self.is_exiting });
    }

    /// Drops what an `exit` has asked of this state's timers, since the state is being entered
    /// again.
    pub fn drop_exit_requests(&mut self, state: NodeId) {
        for (timer, request) in self.index.chart.named_timers.iter().zip(&mut self.config.requests)
        {
            if self.index.transition(timer.transition).source == state {
                request.take_if(|request| request.is_from_exit);
            }
        }
    }

    /// Applies the waiting `restart!`s and `cancel!`s. Call this when a step is over.
    pub fn serve_requests(&mut self) {
        let index = self.index;
        for (number, request) in core::mem::take(&mut self.config.requests).into_iter().enumerate()
        {
            let timer = index.chart.named_timers[number].transition;
            let source = index.transition(timer).source;
            if !self.config.has(source) || source == MACHINE && index.is_finished(&self.config) {
                continue;
            }
            match request {
                None => {}
                Some(Request { restarts: false, .. }) => self.set_stopped(timer, true),
                Some(Request { restarts: true, .. }) => self.start_timer(timer),
            }
        }
    }
}
