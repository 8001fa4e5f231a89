//! What a runner and a call that awaits tell each other, while the call has the machine.
//!
//! The two never run at once. The atomics only keep the futures `Send`, and are only loaded and
//! stored, which the smallest processors can do too.

use crate::runtime::activities::Ticket;
use crate::runtime::child::family::{self, Command};
use crate::runtime::child::{FamilyMember, RunnerKind};
use crate::runtime::{Delay, Slot, Timers};
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::time::Duration;

const WORD: Ticket = u32::BITS;
const WORDS_IN_PLACE: usize = 4;

/// What a runner and one call of its machine share.
#[derive(Default)]
pub struct CallStatus {
    /// How far the clock is ahead of the machine's time: the seconds in two halves, and nanoseconds.
    lag: [AtomicU32; 3],
    /// A bit for each ticket: whether the call has cancelled that task.
    over: [AtomicU32; WORDS_IN_PLACE],
    /// How many of those bits are set.
    marked: AtomicU32,
    /// A bit for each of the tickets in place: whether a task has it.
    taken: [u32; WORDS_IN_PLACE],
    /// How many tickets have been given out so far, which wraps.
    given: u32,
    #[cfg(feature = "alloc")]
    more: Option<Box<MoreTickets>>,
}

/// The tickets beyond those in place.
#[cfg(feature = "alloc")]
#[derive(Default)]
struct MoreTickets {
    over: Vec<AtomicU32>,
    free: Vec<Ticket>,
}

impl CallStatus {
    #[inline]
    pub(crate) fn set_lag(&self, lag: Duration) {
        let parts = [(lag.as_secs() >> WORD) as u32, lag.as_secs() as u32, lag.subsec_nanos()];
        self.lag.iter().zip(parts).for_each(|(place, part)| place.store(part, Relaxed));
    }

    #[inline]
    fn lag(&self) -> Duration {
        let [high, low, nanos] = self.lag.each_ref().map(|part| part.load(Relaxed));
        Duration::new(u64::from(high) << WORD | u64::from(low), nanos)
    }

    #[inline]
    pub(super) fn tickets_given(&self) -> u32 {
        self.given
    }

    /// A number that no other task has, until it is given back.
    #[inline]
    pub(super) fn new_ticket(&mut self) -> Ticket {
        self.given = self.given.wrapping_add(1);
        let mut words = (0..).zip(&mut self.taken);
        let Some((index, word)) = words.find(|(_, word)| **word != u32::MAX) else {
            return self.ticket_beyond();
        };
        let bit = word.trailing_ones();
        *word |= 1 << bit;
        index * WORD + bit
    }

    #[cfg(feature = "alloc")]
    fn ticket_beyond(&mut self) -> Ticket {
        let more = self.more.get_or_insert_default();
        more.free.pop().unwrap_or_else(|| {
            let first = (WORDS_IN_PLACE + more.over.len()) as Ticket * WORD;
            more.over.push(AtomicU32::new(0));
            more.free.extend(first + 1..first + WORD);
            first
        })
    }

    #[cfg(not(feature = "alloc"))]
    fn ticket_beyond(&mut self) -> Ticket {
        panic!("more than 128 tasks at once need `fsm-core`'s feature `alloc`")
    }

    #[inline]
    pub(super) fn give_back(&mut self, ticket: Ticket) {
        if self.has_marks() {
            self.mark(ticket, false);
        }
        if let Some(word) = self.taken.get_mut((ticket / WORD) as usize) {
            *word &= !(1 << (ticket % WORD));
        } else {
            #[cfg(feature = "alloc")]
            self.more.get_or_insert_default().free.push(ticket);
        }
    }

    #[inline]
    fn word(&self, ticket: Ticket) -> Option<&AtomicU32> {
        let index = (ticket / WORD) as usize;
        #[cfg(feature = "alloc")]
        if index >= WORDS_IN_PLACE {
            return self.more.as_ref()?.over.get(index - WORDS_IN_PLACE);
        }
        self.over.get(index)
    }

    #[inline]
    fn mark(&self, ticket: Ticket, is_over: bool) {
        if let Some(word) = self.word(ticket).filter(|_| self.is_over(ticket) != is_over) {
            word.store(word.load(Relaxed) ^ 1 << (ticket % WORD), Relaxed);
            let marked = self.marked.load(Relaxed);
            self.marked.store(marked.wrapping_add_signed(if is_over { 1 } else { -1 }), Relaxed);
        }
    }

    #[inline]
    pub(crate) fn has_marks(&self) -> bool {
        self.marked.load(Relaxed) > 0
    }

    /// Clears the marks that a panic has left behind.
    #[cold]
    pub(crate) fn clear_marks(&self) {
        let words = (0..).map_while(|index| self.word(index * WORD));
        words.chain([&self.marked]).for_each(|word| word.store(0, Relaxed));
    }

    #[inline]
    pub(super) fn is_over(&self, ticket: Ticket) -> bool {
        self.word(ticket).is_some_and(|word| word.load(Relaxed) >> (ticket % WORD) & 1 == 1)
    }
}

/// A call's view of the status, if a runner has made the call.
#[derive(Clone, Copy)]
pub struct Watch<'b> {
    status: Option<&'b CallStatus>,
    /// Whether this watch is for the timers or the children of a state that is paused.
    is_paused: bool,
}

impl<'b> Watch<'b> {
    pub const NONE: Self = Self { status: None, is_paused: false };

    #[inline]
    pub(crate) fn of(status: &'b CallStatus) -> Self {
        Self { status: Some(status), is_paused: false }
    }

    #[inline]
    pub fn paused_if(self, is_paused: bool) -> Self {
        Self { is_paused: self.is_paused || is_paused, ..self }
    }

    /// The time that the runner is going to credit for what this call has awaited so far.
    #[inline]
    fn lag(self) -> Duration {
        self.status.filter(|_| !self.is_paused).map_or(Duration::ZERO, CallStatus::lag)
    }

    /// The runner credits all the time that the call took, so a timer that starts now gets it added.
    #[inline]
    pub fn from_now(self, delay: impl Delay) -> Option<Duration> {
        delay.or_none().map(|duration| duration.saturating_add(self.lag()))
    }

    /// The timers as they stand at present, for `left!`.
    #[inline]
    pub fn present<const SLOTS: usize, S: Slot>(
        self,
        mut timers: Timers<SLOTS, S>,
        paused: &[bool],
    ) -> Timers<SLOTS, S> {
        timers.change_unpaused(paused, |timers| timers.pass(self.lag()));
        timers
    }

    /// The runner credits time by what is paused when the call ends. So what is paused now gets its
    /// share at once, and what is resumed is put back by the time that it has missed.
    #[inline]
    pub fn pause_or_resume(self, was_paused: bool, is_paused: bool) -> Option<Command<'static>> {
        let (lag, none) = (self.lag(), Duration::ZERO);
        let (ahead, back) = if is_paused { (lag, none) } else { (none, lag) };
        (was_paused != is_paused && ahead != back).then_some(Command::Shift {
            ahead,
            back,
            is_missed: false,
        })
    }

    /// Applies `pause_or_resume` to each of a machine's own timers.
    #[inline]
    pub fn pause_or_resume_timers<const SLOTS: usize>(
        self,
        timers: &mut Timers<SLOTS, impl Slot>,
        were_paused: &[bool],
        are_paused: &[bool],
    ) {
        for slot in 0..SLOTS {
            if let Some(command) = self.pause_or_resume(were_paused[slot], are_paused[slot]) {
                let others: [bool; SLOTS] = core::array::from_fn(|other| other != slot);
                command.pausable_timers(timers, &others);
            }
        }
    }

    #[inline]
    pub fn cancel(self, task: Option<Ticket>) {
        if let (Some(status), Some(ticket)) = (self.status, task) {
            status.mark(ticket, true);
        }
    }

    /// Comes before a call of a child that isn't async, and so has no watch of its own. The child's
    /// time is brought up to the present, and its tasks count as over unless it still shows them
    /// afterwards.
    #[inline]
    pub fn before<M: FamilyMember>(self, child: &mut M) {
        if let (Some(status), false) = (self.status, M::Kind::AWAITS) {
            family::each_ticket(child, &|ticket| status.mark(ticket, true));
            shift(child, self.lag(), Duration::ZERO);
        }
    }

    /// Comes after a call of a child that isn't async, and undoes `before`.
    #[inline]
    pub fn after<M: FamilyMember>(self, child: &mut M) {
        if let (Some(status), false) = (self.status, M::Kind::AWAITS) {
            family::each_ticket(child, &|ticket| status.mark(ticket, false));
            shift(child, Duration::ZERO, self.lag());
        }
    }

    #[inline]
    pub fn started<M: FamilyMember>(self, mut child: Option<M>) -> Option<M> {
        if let Some(child) = &mut child {
            self.after(child);
        }
        child
    }
}

#[inline]
fn shift(machine: &mut impl FamilyMember, ahead: Duration, back: Duration) {
    if ahead != back {
        family::apply(machine, Command::Shift { ahead, back, is_missed: false });
    }
}
