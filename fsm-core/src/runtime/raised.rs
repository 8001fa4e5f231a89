//! Raised events, which live only as long as the call that raised them.

use crate::Chart;

pub enum Signal<E, Id> {
    Event(E),
    Done(Id),
}

/// A ring buffer, oldest first.
pub struct Raised<E, Id, const CAPACITY: usize> {
    machine: &'static str,
    slots: [Option<Signal<E, Id>>; CAPACITY],
    oldest: usize,
    len: usize,
    /// Whether [`peek`](Self::peek) has shown the oldest.
    has_shown: bool,
}

impl<E, Id, const CAPACITY: usize> Raised<E, Id, CAPACITY> {
    #[inline]
    pub fn new(machine: &'static str) -> Self {
        Self { machine, slots: [const { None }; CAPACITY], oldest: 0, len: 0, has_shown: false }
    }

    #[inline]
    pub fn raise(&mut self, event: E) {
        self.push(Signal::Event(event));
    }

    #[inline]
    pub fn done(&mut self, state: Id) {
        self.push(Signal::Done(state));
    }

    /// The oldest, if it is an event, and whether this is the first look at it.
    #[inline]
    pub fn peek(&mut self) -> Option<(&E, bool)> {
        let Some(Signal::Event(event)) = &self.slots[self.oldest] else { return None };
        Some((event, !core::mem::replace(&mut self.has_shown, true)))
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Signal<E, Id>> {
        if self.len == 0 {
            return None;
        }
        let signal = self.slots[self.oldest].take();
        self.oldest = (self.oldest + 1) % CAPACITY;
        self.len -= 1;
        self.has_shown = false;
        signal
    }

    fn push(&mut self, signal: Signal<E, Id>) {
        assert!(
            self.len < CAPACITY,
            "`{}` raised more than {CAPACITY} events at once; raise `#[fsm(queue = …)]`",
            self.machine
        );
        self.slots[(self.oldest + self.len) % CAPACITY] = Some(signal);
        self.len += 1;
    }
}

/// A parent's queue. It grows on the heap if the family has children with no limit, since each of
/// them may raise an event in one step.
pub struct Growing<E, Id, const CAPACITY: usize> {
    oldest: Raised<E, Id, CAPACITY>,
    grows: bool,
    #[cfg(feature = "alloc")]
    newer: alloc::collections::VecDeque<Signal<E, Id>>,
}

impl<E, Id, const CAPACITY: usize> Growing<E, Id, CAPACITY> {
    /// Events that multiply without end get a panic before they take all memory.
    #[cfg(feature = "alloc")]
    const MOST: usize = 1 << if usize::BITS > 24 { 24 } else { 15 };

    #[inline]
    pub fn new(machine: &'static str, grows: bool) -> Self {
        Self {
            oldest: Raised::new(machine),
            grows,
            #[cfg(feature = "alloc")]
            newer: alloc::collections::VecDeque::new(),
        }
    }

    #[inline]
    pub(super) fn grows(&self) -> bool {
        self.grows
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        #[cfg(feature = "alloc")]
        return self.oldest.len + self.newer.len();
        #[cfg(not(feature = "alloc"))]
        self.oldest.len
    }

    #[inline]
    pub fn raise(&mut self, event: E) {
        self.push(Signal::Event(event));
    }

    #[inline]
    pub fn done(&mut self, state: Id) {
        self.push(Signal::Done(state));
    }

    #[inline]
    pub fn peek(&mut self) -> Option<(&E, bool)> {
        self.oldest.peek()
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Signal<E, Id>> {
        let signal = self.oldest.pop()?;
        #[cfg(feature = "alloc")]
        if let Some(next) = self.newer.pop_front() {
            self.oldest.push(next);
        }
        Some(signal)
    }

    fn push(&mut self, signal: Signal<E, Id>) {
        #[cfg(feature = "alloc")]
        if self.grows && self.oldest.len == CAPACITY {
            let (machine, len) = (self.oldest.machine, self.len());
            assert!(
                len < Self::MOST,
                "`{machine}` raised more than {len} events at once; break the loop in which they multiply"
            );
            return self.newer.push_back(signal);
        }
        self.oldest.push(signal);
    }
}

/// Whether the machine has such children, or one of its children has, at any depth.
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
