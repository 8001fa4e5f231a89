//! A queue that lives on the stack for one call.

use core::marker::PhantomData;

/// A ring buffer, oldest first. What doesn't fit goes to `More`, if that takes anything.
pub struct Queue<T, const CAPACITY: usize, More = NoMore> {
    slots: [Option<T>; CAPACITY],
    oldest: usize,
    len: usize,
    more: More,
}

/// Where a queue keeps its newest items once its own room is used up.
pub trait Overflow<T>: Sized {
    /// Gives the item back if there is no room.
    #[inline]
    fn push(&mut self, item: T) -> Result<(), T> {
        Err(item)
    }

    #[inline]
    fn pop(&mut self) -> Option<T> {
        None
    }

    #[inline]
    fn count(&self) -> usize {
        0
    }

    #[inline]
    fn for_each(&mut self, _: impl FnMut(&mut T)) {}
}

pub struct NoMore;

impl<T> Overflow<T> for NoMore {}

/// A parent's queue grows if the family has children with no limit, since each of them may add an
/// item in one step.
pub struct Heap<T> {
    pub(super) grows: bool,
    #[cfg(feature = "alloc")]
    items: alloc::collections::VecDeque<T>,
    marker: PhantomData<T>,
}

impl<T> Heap<T> {
    #[inline]
    pub(super) fn new(grows: bool) -> Self {
        Self {
            grows,
            #[cfg(feature = "alloc")]
            items: alloc::collections::VecDeque::new(),
            marker: PhantomData,
        }
    }
}

#[cfg(not(feature = "alloc"))]
impl<T> Overflow<T> for Heap<T> {}

#[cfg(feature = "alloc")]
impl<T> Overflow<T> for Heap<T> {
    fn push(&mut self, item: T) -> Result<(), T> {
        // Events that multiply without end are stopped before they take all memory.
        const MOST: usize = 1 << if usize::BITS > 24 { 24 } else { 15 };
        if !self.grows || self.items.len() >= MOST {
            return Err(item);
        }
        self.items.push_back(item);
        Ok(())
    }

    #[inline]
    fn pop(&mut self) -> Option<T> {
        self.items.pop_front()
    }

    #[inline]
    fn count(&self) -> usize {
        self.items.len()
    }

    #[inline]
    fn for_each(&mut self, visit: impl FnMut(&mut T)) {
        self.items.iter_mut().for_each(visit);
    }
}

impl<T, const CAPACITY: usize, More: Overflow<T>> Queue<T, CAPACITY, More> {
    #[inline]
    pub(super) fn new(more: More) -> Self {
        Self { slots: [const { None }; CAPACITY], oldest: 0, len: 0, more }
    }

    #[inline]
    pub(super) fn more(&self) -> &More {
        &self.more
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len + self.more.count()
    }

    #[inline]
    pub(super) fn oldest(&self) -> Option<&T> {
        self.slots[self.oldest % CAPACITY].as_ref()
    }

    /// Gives the item back if there is no room.
    #[inline]
    pub(super) fn push(&mut self, item: T) -> Result<(), T> {
        if self.len == CAPACITY {
            return self.more.push(item);
        }
        self.slots[(self.oldest + self.len) % CAPACITY] = Some(item);
        self.len += 1;
        Ok(())
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<T> {
        if self.len == 0 {
            return None;
        }
        // Only a full ring has more, so the place that comes free is the one after the newest.
        let next = self.more.pop();
        self.len -= usize::from(next.is_none());
        let item = core::mem::replace(&mut self.slots[self.oldest % CAPACITY], next);
        self.oldest = (self.oldest + 1) % CAPACITY;
        item
    }

    /// Calls `visit` for each item, in no particular order.
    #[inline]
    pub(super) fn for_each(&mut self, mut visit: impl FnMut(&mut T)) {
        if self.len > 0 {
            self.slots.iter_mut().flatten().for_each(&mut visit);
            self.more.for_each(visit);
        }
    }
}
