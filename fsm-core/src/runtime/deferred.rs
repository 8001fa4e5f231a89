//! Events that wait for another state, or for a guard to let them through.

use super::Unobserved;
use core::fmt;
use fsm_chart::Array;

/// A machine's queue of deferred events, oldest first.
///
/// `SOURCES` is the number of the machine's tasks and listeners. `ROOM` is the option `deferred`
/// plus `SOURCES`. A result has no caller to go back to, so one result from each source may wait
/// even though the queue is full. Such a result is called *extra*.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deferred<E, const ROOM: usize, const SOURCES: usize = 0> {
    events: Array<Option<E>, ROOM>,
    /// For each event, whether the next call is to try it again.
    is_due: Array<bool, ROOM>,
    len: usize,
    /// By source: where its result waits. A listener's result is listed only while it is extra.
    results: [Option<HeldResult>; SOURCES],
    within_call: Unobserved<WithinCall<ROOM, SOURCES>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct HeldResult {
    place: usize,
    origin: Origin,
}

/// The task or listener whose result an event is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub is_task: bool,
    /// Whether the queue has had no room for the result so far.
    pub is_extra: bool,
}

/// The bookkeeping that matters only within one call.
#[derive(Clone, Copy)]
struct WithinCall<const ROOM: usize, const SOURCES: usize> {
    /// For each event, whether a guard has deferred it and no transition has been taken since.
    is_fresh: Array<bool, ROOM>,
    /// The place in the queue of the event that was last taken out.
    place: usize,
    /// What `Deferred::results` was before that event was taken out.
    results: [Option<HeldResult>; SOURCES],
    /// Why the last step gave its event back as `Full`.
    reason: Reason,
}

/// Why a step has given its event back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// `defer`
    State,
    /// `defer … if`
    Guard,
    /// A child has no room for an event that was forwarded, so that is the outcome.
    Child,
}

impl<E, const ROOM: usize, const SOURCES: usize> Deferred<E, ROOM, SOURCES> {
    pub const EMPTY: Self = Self {
        events: Array([const { None }; ROOM]),
        is_due: Array([false; ROOM]),
        len: 0,
        results: [None; SOURCES],
        within_call: Unobserved(WithinCall {
            is_fresh: Array([false; ROOM]),
            place: 0,
            results: [None; SOURCES],
            reason: Reason::State,
        }),
    };

    pub fn is_full(&self) -> bool {
        self.counted() >= ROOM - SOURCES
    }

    /// How many events count against the option `deferred`.
    fn counted(&self) -> usize {
        self.len - self.results.iter().flatten().filter(|held| held.origin.is_extra).count()
    }

    pub fn has_due(&self) -> bool {
        self.is_due[..self.len].contains(&true)
    }

    #[inline]
    pub fn note(&mut self, reason: Reason) {
        self.within_call.0.reason = reason;
    }

    /// Whether it was a child that gave the last event back.
    #[inline]
    pub fn child_was_full(&self) -> bool {
        self.within_call.0.reason == Reason::Child
    }

    /// Adds an event. The caller has checked that there is room.
    pub fn push(&mut self, event: E) {
        self.insert(self.len, event);
    }

    /// Returns the event last taken to its place, because it was deferred again.
    pub fn put_back(&mut self, event: E) {
        self.insert(self.within_call.0.place, event);
        self.results = self.within_call.0.results;
    }

    /// Notes that the newest event is this source's result.
    pub fn note_result(&mut self, source: usize, origin: Origin) {
        if origin.is_task || origin.is_extra {
            self.results[source] = Some(HeldResult { place: self.len - 1, origin });
        }
    }

    /// Whether this source may have another result wait though the queue is full.
    #[inline]
    pub fn has_extra_room(&self, source: usize) -> bool {
        self.results[source].is_none()
    }

    #[inline]
    pub fn has_room_for(&self, source: usize) -> bool {
        !self.is_full() || self.has_extra_room(source)
    }

    /// Takes out a task's result.
    #[inline]
    pub fn take_result(&mut self, task: usize) -> Option<E> {
        self.take(self.results[task]?.place)
    }

    /// Gives the room that has come free to the extra results, oldest first.
    fn admit_extras(&mut self) {
        while !self.is_full() {
            let extras = self
                .results
                .iter_mut()
                .filter(|slot| slot.is_some_and(|held| held.origin.is_extra));
            let Some(oldest) = extras.min_by_key(|slot| slot.map(|held| held.place)) else {
                return;
            };
            let origin = Origin { is_task: true, is_extra: false };
            *oldest =
                oldest.filter(|held| held.origin.is_task).map(|held| HeldResult { origin, ..held });
        }
    }

    fn insert(&mut self, place: usize, event: E) {
        let by_guard = self.within_call.0.reason == Reason::Guard;
        self.events[self.len] = Some(event);
        (self.is_due[self.len], self.within_call.0.is_fresh[self.len]) = (by_guard, by_guard);
        for later in (place..self.len).rev() {
            self.swap_with_next(later);
        }
        self.len += 1;
    }

    fn swap_with_next(&mut self, place: usize) {
        self.events.swap_with_next(place);
        self.is_due.swap_with_next(place);
        self.within_call.0.is_fresh.swap_with_next(place);
    }

    /// Makes every event due, because a state is entered.
    #[inline]
    pub fn wake(&mut self) {
        if self.len > 0 {
            self.is_due[..self.len].fill(true);
            self.wake_guarded();
        }
    }

    /// Makes the events that a guard has deferred due, because the guard may now answer
    /// differently.
    #[inline]
    pub fn wake_guarded(&mut self) {
        self.within_call.0.is_fresh = Array([false; ROOM]);
    }

    /// Takes the oldest event that is due. Settling asks for this last, so `None` means that the
    /// machine has settled.
    #[inline]
    pub fn take_due(&mut self) -> Option<E> {
        let event = self.take_due_among(|_| true);
        if SOURCES > 0 && event.is_none() {
            self.admit_extras();
        }
        event
    }

    /// Takes the next due event that a raised event must not overtake. The guards' answers may have
    /// changed before that event was raised, so the first look asks them all again.
    #[inline]
    pub fn take_ahead(&mut self, is_first_look: bool, is_ahead: impl Fn(&E) -> bool) -> Option<E> {
        if is_first_look {
            for (event, is_fresh) in
                self.events.iter().flatten().zip(self.within_call.0.is_fresh.iter_mut())
            {
                *is_fresh &= !is_ahead(event);
            }
        }
        self.take_due_among(is_ahead)
    }

    #[inline]
    fn take_due_among(&mut self, is_wanted: impl Fn(&E) -> bool) -> Option<E> {
        let is_due = |place: usize| self.is_due[place] && !self.within_call.0.is_fresh[place];
        let is_wanted = |place: usize| self.events[place].as_ref().is_some_and(&is_wanted);
        let place = (0..self.len).find(|&place| is_due(place) && is_wanted(place))?;
        self.take(place)
    }

    pub fn take_oldest(&mut self) -> Option<E> {
        if self.len == 0 { None } else { self.take(0) }
    }

    fn take(&mut self, place: usize) -> Option<E> {
        self.len -= 1;
        (place..self.len).for_each(|later| self.swap_with_next(later));
        (self.is_due[self.len], self.within_call.0.place) = (false, place);
        self.within_call.0.results = self.results;
        for slot in &mut self.results {
            slot.take_if(|held| held.place == place);
            slot.iter_mut().for_each(|held| held.place -= usize::from(held.place > place));
        }
        self.events[self.len].take()
    }

    /// The event at this place, and whether it is due.
    pub fn get(&self, place: usize) -> Option<(&E, bool)> {
        Some((self.events.get(place)?.as_ref()?, self.is_due[place]))
    }

    /// The source of the event at this place.
    pub fn source(&self, place: usize) -> Option<(usize, Origin)> {
        let mut results = self.results.iter().enumerate();
        results.find_map(|(source, slot)| {
            Some((source, slot.filter(|held| held.place == place)?.origin))
        })
    }

    /// Adds an event from a snapshot, and says whether there was room.
    pub fn restore(&mut self, event: E, is_due: bool, source: Option<(usize, Origin)>) -> bool {
        let source = source.filter(|&(source, _)| self.has_extra_room(source));
        if self.is_full() && !source.is_some_and(|(_, origin)| origin.is_extra) {
            return false;
        }
        self.push(event);
        self.is_due[self.len - 1] = is_due;
        if let Some((source, origin)) = source {
            self.note_result(source, origin);
        }
        true
    }
}

impl<E, const ROOM: usize, const SOURCES: usize> Default for Deferred<E, ROOM, SOURCES> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<E: fmt::Debug, const ROOM: usize, const SOURCES: usize> fmt::Debug
    for Deferred<E, ROOM, SOURCES>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.events.iter().flatten()).finish()
    }
}
