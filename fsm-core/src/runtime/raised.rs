//! Raised events, which live only as long as the call that raised them.

use super::queue::{Heap, NoMore, Overflow, Queue};
use super::{FamilyMember, impossible};
use crate::{Chart, Machine};

/// What waits for its step while a machine settles: a raised event, or a state that has become
/// done.
pub enum Signal<E, Id> {
    Event(E),
    Done(Id),
}

type SignalOf<E, M> = Signal<E, <M as Machine>::StateId>;

/// The queue of signals in one call of a machine.
pub struct Signals<E, M: FamilyMember, const CAPACITY: usize, More> {
    machine: &'static str,
    queue: Queue<SignalOf<E, M>, CAPACITY, More>,
    /// Whether [`peek`](Self::peek) has shown the oldest signal.
    has_shown: bool,
}

pub type Raised<E, M, const CAPACITY: usize> = Signals<E, M, CAPACITY, NoMore>;

/// A parent's queue.
pub type Growing<E, M, const CAPACITY: usize> = Signals<E, M, CAPACITY, Heap<SignalOf<E, M>>>;

impl<E, M: FamilyMember, const CAPACITY: usize> Raised<E, M, CAPACITY> {
    #[inline]
    pub fn new(machine: &'static str) -> Self {
        Self { machine, queue: Queue::new(NoMore), has_shown: false }
    }
}

impl<E, M: FamilyMember, const CAPACITY: usize> Growing<E, M, CAPACITY> {
    #[inline]
    pub fn new(machine: &'static str, grows: bool) -> Self {
        Self { machine, queue: Queue::new(Heap::new(grows)), has_shown: false }
    }

    /// How many signals wait, if the queue may grow.
    #[inline]
    pub(super) fn len_if_growing(&self) -> Option<usize> {
        self.queue.more().grows.then(|| self.queue.len())
    }
}

impl<E, M: FamilyMember, const CAPACITY: usize, More: Overflow<SignalOf<E, M>>>
    Signals<E, M, CAPACITY, More>
{
    #[inline]
    pub fn raise(&mut self, event: E) {
        self.push(Signal::Event(event));
    }

    #[inline]
    pub fn done(&mut self, state: M::StateId) {
        self.push(Signal::Done(state));
    }

    /// The oldest signal if it is an event, and whether this is the first look at it.
    #[inline]
    pub fn peek(&mut self) -> Option<(&E, bool)> {
        let Some(Signal::Event(event)) = self.queue.oldest() else { return None };
        Some((event, !core::mem::replace(&mut self.has_shown, true)))
    }

    #[inline]
    pub fn pop(&mut self) -> Option<SignalOf<E, M>> {
        let signal = self.queue.pop()?;
        self.has_shown = false;
        Some(signal)
    }

    fn push(&mut self, signal: SignalOf<E, M>) {
        if self.queue.push(signal).is_err() {
            if M::MAY_OVERFLOW {
                overflows(self.machine, self.queue.len(), CAPACITY)
            } else {
                impossible()
            }
        }
    }
}

#[cold]
fn overflows(machine: &str, len: usize, capacity: usize) -> ! {
    let advice = if len > capacity {
        "break the loop in which they multiply"
    } else {
        "raise `#[fsm(queue = …)]`"
    };
    panic!("`{machine}` raised more than {len} events at once; {advice}")
}

/// Whether the machine has children with no limit, or one of its children has, at any depth.
pub const fn has_unlimited_children(chart: &Chart) -> bool {
    let mut child = 0;
    while child < chart.machines.len() {
        if chart.data.children[child].is_unlimited || has_unlimited_children(chart.machines[child])
        {
            return true;
        }
        child += 1;
    }
    false
}
