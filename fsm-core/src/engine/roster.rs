//! A shelf has room for each machine twice, so a large one stands there in a box.

use super::shelf::Shelf;
use crate::Status;
use alloc::boxed::Box;
use core::time::Duration;

/// Up to this size, a tick gains more from machines that lie in a row than the room costs.
const LARGEST_UNBOXED: usize = 128;

/// One of the two stays empty.
pub struct Roster<M> {
    small: Shelf<M>,
    large: Shelf<Box<M>>,
}

/// The same call on the shelf that is in use.
macro_rules! on_shelf {
    ($roster:ident.$($call:tt)*) => {
        if Self::IS_LARGE { $roster.large.$($call)* } else { $roster.small.$($call)* }
    };
}

impl<M> Roster<M> {
    const IS_LARGE: bool = size_of::<M>() > LARGEST_UNBOXED;

    pub fn new() -> Self {
        Self { small: Shelf::new(), large: Shelf::new() }
    }
}

impl<M: Status> Roster<M> {
    pub fn push(&mut self, machine: M) {
        if Self::IS_LARGE { self.large.push(Box::new(machine)) } else { self.small.push(machine) }
    }

    pub fn swap_remove(&mut self, place: usize) -> M {
        if Self::IS_LARGE { *self.large.swap_remove(place) } else { self.small.swap_remove(place) }
    }

    pub fn call<R>(&mut self, place: usize, call: impl FnOnce(&mut M) -> R) -> R {
        on_shelf!(self.call(place, |machine| call(machine)))
    }

    pub fn get(&self, place: usize) -> &M {
        on_shelf!(self.get(place))
    }

    pub fn get_mut(&mut self, place: usize) -> &mut M {
        on_shelf!(self.get_mut(place))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut M> {
        self.small.iter_mut().chain(self.large.iter_mut().map(Box::as_mut))
    }

    pub fn is_finished(&self, place: usize) -> bool {
        on_shelf!(self.is_finished(place))
    }

    pub fn next_timeout(&self, place: usize) -> Option<Duration> {
        on_shelf!(self.next_timeout(place))
    }

    pub fn is_paused(&self, place: usize) -> bool {
        on_shelf!(self.is_paused(place))
    }

    pub fn set_paused(&mut self, place: usize, is_paused: bool) {
        on_shelf!(self.set_paused(place, is_paused))
    }

    #[inline]
    pub fn tick(&mut self, dt: Duration, mut update: impl FnMut(usize, &mut M)) {
        on_shelf!(self.tick(dt, |place, machine| update(place, machine)))
    }

    #[cfg(feature = "rayon")]
    pub fn par_tick(&mut self, dt: Duration, update: impl Fn(&mut M) + Sync)
    where
        M: Send,
    {
        on_shelf!(self.par_tick(dt, |machine| update(machine)))
    }
}
