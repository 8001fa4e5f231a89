//! Raising and deferring events, and offering them later.

use super::Assumption;
use super::config::Queued;
use super::index::Index;
use super::run::{Cut, Run};
use super::select::{Offer, Offered};
use crate::{EventId, EventIds, NodeId, Raise, Raised, Rules, Times, Transition, Tree};
use alloc::vec::Vec;

impl Index<'_> {
    /// How many deferred events may wait, if this event is the next. Each task and listener adds a
    /// place that only a result can use. With no event, this is the most that may wait at all.
    pub fn room_to_defer(&self, event: Option<EventId>) -> usize {
        let chart = self.chart;
        let may_give = |variant: Option<&str>| match (variant, event) {
            (Some(variant), Some(event)) if !chart.events_overlap => {
                variant == chart.events[event.index()]
            }
            _ => true,
        };
        let is_result = chart.activities.iter().any(|activity| may_give(activity.event));
        chart.deferred.saturating_add(if is_result { chart.activities.len() } else { 0 })
    }
}

impl Run<'_> {
    pub fn raise(&mut self, raises: &[Raise]) -> Result<(), Cut> {
        for raise in raises {
            let event = match (raise.times, raise.what) {
                (_, Raised::ByChild(child)) => {
                    self.call(child)?;
                    None
                }
                (times, Raised::Restart(timer) | Raised::Cancel(timer)) => {
                    self.request(timer, matches!(raise.what, Raised::Restart(_)), times);
                    None
                }
                (_, Raised::Error(state, block)) => {
                    self.block_may_fail(state, block);
                    None
                }
                (Times::Any, _) => {
                    self.queue_burst();
                    None
                }
                (Times::Once, Raised::Event(event)) => Some(event),
                (_, uncertain) if self.last_burst_has(uncertain) => None,
                (Times::AtMostOnce, Raised::Event(event)) => {
                    let is_raised = self.choose(2) == 1;
                    self.assume(Assumption::Raised(event, is_raised));
                    is_raised.then_some(event)
                }
                (_, Raised::AnyEvent) => self.choose_event(&|_| true),
            };
            if let Some(event) = event {
                self.queue(Queued::Due(event))?;
            }
        }
        Ok(())
    }

    /// Whether the queue ends with a burst that may hold this event already.
    fn last_burst_has(&self, raised: Raised) -> bool {
        let in_bursts = &self.index.in_bursts;
        match (self.config.raised.last(), raised) {
            (Some(Queued::Burst), Raised::Event(event)) => in_bursts[event.index()],
            (Some(Queued::Burst), _) => !in_bursts.contains(&false),
            (last, _) => last == Some(&Queued::Folded),
        }
    }

    fn queue_burst(&mut self) {
        let index = self.index;
        match self.config.raised.last_mut() {
            Some(Queued::Burst | Queued::Folded) => {}
            Some(Queued::Overflow(bits)) => {
                let in_bursts = EventIds::new(0, index.in_bursts.len())
                    .filter(|event| index.in_bursts[event.index()]);
                in_bursts.for_each(|event| *bits |= Queued::bit_of(event));
            }
            _ => self.config.raised.push(Queued::Burst),
        }
    }

    /// Adds an entry to the queue of raised events. A full queue is a panic, except in a parent. A
    /// parent's queue grows if any child at any depth has no limit, which this chart can't show.
    pub fn queue(&mut self, queued: Queued) -> Result<(), Cut> {
        let (chart, raised) = (self.index.chart, &mut self.config.raised);
        let certain =
            raised.iter().filter(|queued| !matches!(queued, Queued::Burst | Queued::Folded));
        let is_full = certain.count() >= chart.queue;
        if !is_full || chart.children.is_empty() {
            raised.push(queued);
            return if is_full { Err(Cut::RunEnds) } else { Ok(()) };
        }
        let bit =
            if let Queued::Due(event) = queued { Queued::bit_of(event) } else { Queued::DONE_BIT };
        match raised.last_mut() {
            Some(Queued::Overflow(bits)) => *bits |= bit,
            _ => raised.push(Queued::Overflow(bit)),
        }
        Ok(())
    }

    pub fn offer_raised(&mut self) -> Result<bool, Cut> {
        let Some(&oldest) = self.config.raised.first() else { return Ok(false) };
        let next = if oldest.is_any_number() { self.choose_from(oldest) } else { Some(oldest) };
        if oldest.is_any_number() && next.is_some() && self.index.options.folds_queue {
            self.fold_queue();
        }
        if let Some(next @ Queued::Due(event)) = next {
            if let Some(place) = self.place_ahead_of(event) {
                if next != oldest {
                    self.config.raised.insert(0, next);
                }
                return self.offer_again(place);
            }
        }
        self.config.has_looked_ahead = false;
        if next.is_none_or(|next| next == oldest) {
            self.config.raised.remove(0);
        }
        match next {
            Some(Queued::Done(state)) => self.offer_done(state)?,
            Some(Queued::Due(event)) if self.offer(Offer::Event(event))? == Offered::Deferred => {
                if self.config.deferred.len() >= self.index.room_to_defer(None) {
                    return Err(Cut::RunEnds);
                }
                self.config.deferred.push(self.put_aside(event));
            }
            _ => {}
        }
        Ok(true)
    }

    /// Chooses the next event from an entry that stands for any number. `None` means that no more
    /// come.
    fn choose_from(&mut self, many: Queued) -> Option<Queued> {
        let index = self.index;
        let bits = match many {
            Queued::Overflow(bits) => bits,
            Queued::Folded => u32::MAX,
            _ => {
                return self.choose_event(&|event| index.in_bursts[event.index()]).map(Queued::Due);
            }
        };
        if bits & Queued::DONE_BIT != 0 {
            let is_done =
                |&state: &NodeId| index.tree.is_done(state, &|inner| self.config.has(inner));
            let done = Vec::from_iter(
                index.tree.states().filter(|&state| self.config.has(state)).filter(is_done),
            );
            if let Some(answer) = self.choose(done.len() + 1).checked_sub(1) {
                return Some(Queued::Done(done[answer]));
            }
        }
        self.choose_event(&|event| bits & Queued::bit_of(event) != 0).map(Queued::Due)
    }

    /// One of the possible events, or none.
    fn choose_event(&mut self, is_possible: &dyn Fn(EventId) -> bool) -> Option<EventId> {
        let all = EventIds::new(0, self.index.chart.events.len());
        let possible = Vec::from_iter(all.filter(|&event| is_possible(event)));
        let event = possible[self.choose(possible.len() + 1).checked_sub(1)?];
        self.assume(Assumption::Raised(event, true));
        Some(event)
    }

    fn offer_done(&mut self, state: NodeId) -> Result<(), Cut> {
        let index = self.index;
        if index.tree.is_done(state, &|inner| self.config.has(inner)) {
            for id in index.transitions_of(state) {
                if self.ends_as_written(id) && self.step_on(id)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The first deferred event that is due, and that this raised one must not overtake.
    fn place_ahead_of(&mut self, raised: EventId) -> Option<usize> {
        let is_first_look = !core::mem::replace(&mut self.config.has_looked_ahead, true);
        let mut first = None;
        for place in 0..self.config.deferred.len() {
            let event = match self.config.deferred[place] {
                Queued::Due(event) if first.is_none() => event,
                Queued::Watched(event) if is_first_look => event,
                _ => continue,
            };
            if self.share_a_guard(raised, event) {
                self.config.deferred[place] = Queued::Due(event);
                first = first.or(Some(place));
            }
        }
        first
    }

    /// Whether one `defer … if` names both. An event that stands for a pattern may match any.
    fn share_a_guard(&mut self, one: EventId, other: EventId) -> bool {
        let (chart, defers) = (self.index.chart, self.index.chart.guarded_defers);
        defers.iter().any(|defer| defer.events.contains(&one) && defer.events.contains(&other))
            || chart.events_overlap && !defers.is_empty() && self.choose(2) == 1
    }

    pub fn put_aside(&self, event: EventId) -> Queued {
        if self.is_watched { Queued::Watched(event) } else { Queued::Waiting(event) }
    }

    pub fn offer_deferred(&mut self) -> Result<bool, Cut> {
        let place = self.config.deferred.iter().position(|queued| matches!(queued, Queued::Due(_)));
        place.map_or(Ok(false), |place| self.offer_again(place))
    }

    fn offer_again(&mut self, place: usize) -> Result<bool, Cut> {
        let Queued::Due(event) = self.config.deferred.remove(place) else {
            unreachable!("it is due")
        };
        let waits = match self.offer(Offer::Event(event))? {
            Offered::Taken => false,
            Offered::Deferred => true,
            Offered::Ignored => self.is_for_paused_state(event),
        };
        if waits {
            self.config.deferred.insert(place, self.put_aside(event));
        }
        Ok(true)
    }

    /// Whether a paused state has a transition that names the event.
    fn is_for_paused_state(&self, event: EventId) -> bool {
        let (index, chart) = (self.index, self.index.chart);
        let awaits = |transition: &Transition<'_>| {
            transition.events.all().iter().any(|named| chart.events_overlap || named.event == event)
                && self.config.has(transition.source)
                && index.is_paused(&self.config, transition.source)
        };
        !chart.pauses.is_empty() && chart.transitions.iter().any(awaits)
    }
}
