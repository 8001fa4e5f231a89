//! Settling, and the queues of raised and deferred events.

use super::limits::{DEFAULT_ROOM, StepCount, exceed_limit};
use super::step::{Stimulus, Verdict};
use super::{Machine, Outcome};
use crate::chart::*;
use crate::shared::world::{Event, VARIANTS};

#[derive(Clone, Copy)]
pub enum Raised {
    Event(Event),
    Done(StateId),
}

/// Which of the two forms has deferred an event.
#[derive(Clone, Copy, PartialEq)]
pub enum Deferral {
    Plain,
    Guarded,
}

/// A deferred event.
pub struct Waiting {
    pub event: Event,
    pub deferral: Deferral,
    /// Whether it is to be offered again.
    pub is_due: bool,
    /// The task or listener whose result it is.
    pub origin: Option<ActivityId>,
    /// Whether it is a result that waits behind the queue, which had no room for it.
    pub is_behind: bool,
}

impl Machine<'_> {
    pub(super) fn settle(&mut self) {
        self.take_further_steps();
        self.trace_outputs();
    }

    fn take_further_steps(&mut self) {
        let mut count = StepCount::default();
        loop {
            self.offer_errors();
            self.grant_requests();
            if self.is_finished() {
                return self.drop_queued();
            }
            let raised = self.link.raised.borrow().len();
            let finished = self.children.values().filter(|child| child.is_finished()).count();
            if self.take_always() {
                count.step();
            } else if self.offer_raised() {
                if self.link.grows { count.raised_event(raised) } else { count.step() }
            } else if self.take_finished_child() {
                count.finished_child(finished);
            } else if self.offer_deferred(|_| true) {
                count.step();
            } else {
                return self.let_results_into_the_queue();
            }
        }
    }

    fn take_always(&mut self) -> bool {
        if self.has_always_failed {
            return false;
        }
        let verdict = self.step(Stimulus::Always);
        self.has_always_failed = matches!(verdict, Verdict::Failed(_));
        !matches!(verdict, Verdict::Unhandled | Verdict::Rejected)
    }

    fn offer_raised(&mut self) -> bool {
        let Some(oldest) = self.link.raised.borrow().front().copied() else { return false };
        if let Raised::Event(raised) = oldest {
            // A raised event doesn't overtake those that wait under the same `defer … if`.
            let rivals =
                self.guarded_deferrals().filter(|variants| variants.contains(&raised.variant));
            let rivals = Vec::from_iter(rivals.flatten().copied());
            if !std::mem::replace(&mut self.has_asked_rivals, true) {
                let waiting =
                    self.deferred.iter_mut().filter(|it| rivals.contains(&it.event.variant));
                waiting.for_each(|it| it.is_due |= it.deferral == Deferral::Guarded);
            }
            if self.offer_deferred(|waiting| rivals.contains(&waiting.variant)) {
                return true;
            }
        }
        self.has_asked_rivals = false;
        self.link.raised.borrow_mut().pop_front();
        match oldest {
            Raised::Event(event) => {
                let outcome = self.offer(event);
                self.drop_if_refused(outcome);
            }
            Raised::Done(state) if self.is_done(state) => _ = self.step(Stimulus::Done(state)),
            Raised::Done(_) => {}
        }
        true
    }

    /// A result doesn't overtake the events that wait under a `defer … if` which names it too.
    pub(super) fn let_earlier_events_go_first(&mut self, event: Event) {
        let is_named = self.guarded_deferrals().any(|variants| variants.contains(&event.variant));
        if is_named && self.deferred.iter().any(|it| it.is_due || it.deferral == Deferral::Guarded)
        {
            self.reconsider_guarded_deferrals();
            self.settle();
        }
    }

    /// Offers the oldest such event that is due. If it is deferred again, it keeps its place.
    fn offer_deferred(&mut self, is_wanted: impl Fn(Event) -> bool) -> bool {
        let is_next = |waiting: &Waiting| waiting.is_due && is_wanted(waiting.event);
        let Some(index) = self.deferred.iter().position(is_next) else { return false };
        let waiting = self.deferred.remove(index);
        let outcome = self.offer_with(waiting.event, |machine, deferral| {
            machine.deferred.insert(index, Waiting { deferral, is_due: false, ..waiting });
            true
        });
        if matches!(outcome, Outcome::Rejected(_) | Outcome::Unhandled(_))
            && self.awaits_in_pause(waiting.event)
        {
            self.deferred
                .insert(index, Waiting { deferral: Deferral::Plain, is_due: false, ..waiting });
        } else {
            self.drop_if_refused(outcome);
        }
        true
    }

    pub(super) fn offer(&mut self, event: Event) -> Outcome {
        self.offer_with(event, |machine, deferral| {
            let has_room = machine.has_room_to_defer();
            if has_room {
                machine.defer(event, deferral, None);
            }
            has_room
        })
    }

    pub(super) fn defer(&mut self, event: Event, deferral: Deferral, origin: Option<ActivityId>) {
        self.trace_event("defer", event);
        let is_behind = !self.has_room_to_defer();
        self.deferred.push(Waiting { event, deferral, is_due: false, origin, is_behind });
    }

    /// Takes a step on the event. If a state defers it, `keep` says whether it could be kept.
    pub(super) fn offer_with(
        &mut self,
        event: Event,
        keep: impl FnOnce(&mut Self, Deferral) -> bool,
    ) -> Outcome {
        match self.step(Stimulus::Event(event)) {
            Verdict::Transitioned => Outcome::Transitioned,
            Verdict::Stayed => Outcome::Stayed,
            Verdict::Failed(recovery) => recovery.unwrap_or(Outcome::Stayed),
            Verdict::Rejected => Outcome::Rejected(event),
            Verdict::Unhandled => Outcome::Unhandled(event),
            Verdict::Forwarded(outcome) => outcome,
            Verdict::Deferred(deferral) => {
                if keep(self, deferral) {
                    Outcome::Deferred
                } else {
                    Outcome::Full(event)
                }
            }
        }
    }

    /// Deals with the outcome of an event that has no caller to go back to.
    pub(super) fn drop_if_refused(&self, outcome: Outcome) {
        match outcome {
            Outcome::Rejected(event) | Outcome::Unhandled(event) => {
                self.trace_event("drop", event);
            }
            Outcome::Full(_) => exceed_limit(),
            Outcome::Transitioned | Outcome::Stayed | Outcome::Deferred => {}
        }
    }

    pub(super) fn drop_queued(&mut self) {
        self.has_asked_rivals = false;
        for raised in self.link.raised.take() {
            if let Raised::Event(event) = raised {
                self.trace_event("drop", event);
            }
        }
        self.drop_deferred();
    }

    pub(super) fn drop_deferred(&mut self) {
        for waiting in std::mem::take(&mut self.deferred) {
            self.trace_event("drop", waiting.event);
        }
    }

    pub(super) fn trace_event(&self, verb: &str, event: Event) {
        let name =
            if self.chart.headers.takes_signals { "Signal" } else { VARIANTS[event.variant] };
        self.trace(format!("{verb} {name}"));
    }

    pub(super) fn has_room_to_defer(&self) -> bool {
        let in_queue = self.deferred.iter().filter(|waiting| !waiting.is_behind).count();
        in_queue < self.chart.headers.deferred.unwrap_or(DEFAULT_ROOM)
    }

    fn let_results_into_the_queue(&mut self) {
        for index in 0..self.deferred.len() {
            self.deferred[index].is_behind &= !self.has_room_to_defer();
        }
    }

    /// What each `defer … if` of the chart names.
    fn guarded_deferrals(&self) -> impl Iterator<Item = &Defer> {
        self.chart.states.iter().filter_map(|state| Some(&state.defer_if.as_ref()?.0))
    }

    pub(super) fn reconsider_guarded_deferrals(&mut self) {
        for waiting in &mut self.deferred {
            waiting.is_due |= waiting.deferral == Deferral::Guarded;
        }
    }

    pub(super) fn reconsider_all_deferrals(&mut self) {
        self.deferred.iter_mut().for_each(|waiting| waiting.is_due = true);
    }

    /// Queues the `on done` of each state that entering this final state has made done.
    pub(super) fn announce_done(&mut self, end: StateId) {
        let chart = self.chart;
        for (level, state) in chart.outward(end).skip(1).enumerate() {
            if level > 0 && !(chart.is_parallel(state) && self.is_done(state)) {
                break;
            }
            let is_on_done =
                |id: TransitionId| matches!(chart.transitions[id].trigger, Trigger::Done(_));
            if chart.transitions_of(state).into_iter().any(is_on_done) {
                self.link.raise(Raised::Done(state));
            }
        }
    }

    fn is_done(&self, state: StateId) -> bool {
        let mut inner = self.chart.directly_in(state).into_iter();
        match self.chart.is_parallel(state) {
            true => inner.all(|region| self.is_done(region)),
            false => inner.any(|end| self.chart.is_final(end) && self.has_entered(end)),
        }
    }
}
