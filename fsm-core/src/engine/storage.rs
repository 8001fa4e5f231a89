//! Stores an engine's machines inline if they are small, and in boxes if they are large.
//!
//! The scheduler keeps room for each machine twice, which would waste much memory on a large one.

use super::scheduler::Scheduler;
use crate::Status;
use alloc::boxed::Box;
use core::time::Duration;

/// Up to this size in bytes, the faster tick over contiguous machines is worth the extra memory.
const MAX_INLINE_SIZE: usize = 128;

/// The size of `M` decides which scheduler is used. The other one stays empty.
#[derive(Clone)]
pub struct Storage<M> {
    inline: Scheduler<M>,
    boxed: Scheduler<Box<M>>,
}

/// Calls a method of the scheduler that is in use.
macro_rules! delegate {
    ($storage:ident.$($call:tt)*) => {
        if Self::IS_BOXED { $storage.boxed.$($call)* } else { $storage.inline.$($call)* }
    };
}

impl<M> Storage<M> {
    const IS_BOXED: bool = size_of::<M>() > MAX_INLINE_SIZE;

    pub fn new() -> Self {
        Self { inline: Scheduler::new(), boxed: Scheduler::new() }
    }
}

impl<M: Status> Storage<M> {
    pub fn push(&mut self, machine: M) {
        if Self::IS_BOXED { self.boxed.push(Box::new(machine)) } else { self.inline.push(machine) }
    }

    pub fn swap_remove(&mut self, index: usize) -> M {
        if Self::IS_BOXED { *self.boxed.swap_remove(index) } else { self.inline.swap_remove(index) }
    }

    pub fn call<R>(&mut self, index: usize, call: impl FnOnce(&mut M) -> R) -> R {
        delegate!(self.call(index, |machine| call(machine)))
    }

    pub fn get(&self, index: usize) -> &M {
        delegate!(self.get(index))
    }

    pub fn get_mut(&mut self, index: usize) -> &mut M {
        delegate!(self.get_mut(index))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut M> {
        self.inline.iter_mut().chain(self.boxed.iter_mut().map(Box::as_mut))
    }

    pub fn is_finished(&self, index: usize) -> bool {
        delegate!(self.is_finished(index))
    }

    pub fn next_timeout(&self, index: usize) -> Option<Duration> {
        delegate!(self.next_timeout(index))
    }

    pub fn is_paused(&self, index: usize) -> bool {
        delegate!(self.is_paused(index))
    }

    pub fn set_paused(&mut self, index: usize, is_paused: bool) {
        delegate!(self.set_paused(index, is_paused))
    }

    #[inline]
    pub fn tick(&mut self, dt: Duration, mut update: impl FnMut(usize, &mut M)) {
        delegate!(self.tick(dt, |index, machine| update(index, machine)))
    }

    #[cfg(feature = "rayon")]
    pub fn par_tick(&mut self, dt: Duration, update: impl Fn(&mut M) + Sync)
    where
        M: Send,
    {
        delegate!(self.par_tick(dt, |machine| update(machine)))
    }
}
