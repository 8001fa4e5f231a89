//! Events that wait for another state, or for a guard to let them through.

use super::Unobserved;
use core::fmt;

/// Oldest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deferred<E, const CAPACITY: usize> {
    events: [Option<E>; CAPACITY],
    /// For each, whether the next call is to offer it again.
    is_due: [bool; CAPACITY],
    len: usize,
    within_call: Unobserved<Offers<CAPACITY>>,
}

#[derive(Clone, Copy)]
struct Offers<const CAPACITY: usize> {
    /// For each that a guard has deferred, whether no transition has been taken since.
    is_fresh: [bool; CAPACITY],
    /// Where the event that is being offered came from.
    place: usize,
    /// Why the last step gave its event back as `Full`.
    reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// `defer`
    State,
    /// `defer … if`
    Guard,
    /// A child has no room for an event that was forwarded, so that is the outcome.
    Child,
}

impl<E, const CAPACITY: usize> Deferred<E, CAPACITY> {
    pub const EMPTY: Self = Self {
        events: [const { None }; CAPACITY],
        is_due: [false; CAPACITY],
        len: 0,
        within_call: Unobserved(Offers {
            is_fresh: [false; CAPACITY],
            place: 0,
            reason: Reason::State,
        }),
    };

    pub fn is_full(&self) -> bool {
        self.len == CAPACITY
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
        self.events.swap(place, place + 1);
        self.is_due.swap(place, place + 1);
        self.within_call.0.is_fresh.swap(place, place + 1);
    }

    /// Makes every event due, because a state is entered.
    #[inline]
    pub fn wake(&mut self) {
        if self.len > 0 {
            self.is_due[..self.len].fill(true);
            self.wake_guarded();
        }
    }

    /// Makes those due that a guard has deferred, because it may now say otherwise.
    #[inline]
    pub fn wake_guarded(&mut self) {
        self.within_call.0.is_fresh = [false; CAPACITY];
    }

    #[inline]
    pub fn take_due(&mut self) -> Option<E> {
        let is_fresh = &self.within_call.0.is_fresh;
        let place = (0..self.len).find(|&place| self.is_due[place] && !is_fresh[place])?;
        self.take(place)
    }

    pub fn take_oldest(&mut self) -> Option<E> {
        if self.len == 0 { None } else { self.take(0) }
    }

    fn take(&mut self, place: usize) -> Option<E> {
        self.len -= 1;
        (place..self.len).for_each(|later| self.swap_with_next(later));
        (self.is_due[self.len], self.within_call.0.place) = (false, place);
        self.events[self.len].take()
    }

    /// The event at this place, and whether it is due.
    pub fn get(&self, place: usize) -> Option<(&E, bool)> {
        Some((self.events.get(place)?.as_ref()?, self.is_due[place]))
    }

    /// Adds an event from a snapshot.
    pub fn restore(&mut self, event: E, is_due: bool) {
        self.push(event);
        self.is_due[self.len - 1] = is_due;
    }
}

impl<E, const CAPACITY: usize> Default for Deferred<E, CAPACITY> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<E: fmt::Debug, const CAPACITY: usize> fmt::Debug for Deferred<E, CAPACITY> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.events.iter().flatten()).finish()
    }
}
