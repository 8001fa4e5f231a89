//! Delivers events to the machines in an engine.

use super::{Engine, EngineSink, MachineId};
use crate::{Handle, Status};
use core::fmt;

impl<M: Status, S: EngineSink> Engine<M, S> {
    /// Gives an event to one machine, and returns the result of its `handle`.
    ///
    /// # Errors
    ///
    /// Returns the event if the machine is gone or paused.
    pub fn send<E, C: ?Sized, R>(
        &mut self,
        id: MachineId,
        event: E,
        ctx: &mut C,
    ) -> Result<R, Undelivered<E>>
    where
        M: Handle<E, C, S, R>,
    {
        match self.ids.index(id) {
            None => Err(Undelivered::Gone(event)),
            Some(index) if self.machines.is_paused(index) => Err(Undelivered::Paused(event)),
            Some(index) => {
                self.sink.set_source(id);
                Ok(self.machines.call(index, |machine| machine.handle(event, ctx, &mut self.sink)))
            }
        }
    }

    /// Gives a clone of the event to each running machine, and returns how many handled it.
    pub fn broadcast<E: Clone, C: ?Sized>(&mut self, event: &E, ctx: &mut C) -> usize
    where
        M: Handle<E, C, S>,
    {
        let mut handled = 0;
        self.broadcast_with(event, ctx, |_, outcome| handled += usize::from(outcome.is_handled()));
        handled
    }

    /// Like [`broadcast`](Self::broadcast), but passes the result of each `handle` to `report`.
    pub fn broadcast_with<E: Clone, C: ?Sized, R>(
        &mut self,
        event: &E,
        ctx: &mut C,
        mut report: impl FnMut(MachineId, R),
    ) where
        M: Handle<E, C, S, R>,
    {
        for (index, &id) in self.ids.running().iter().enumerate() {
            if !self.machines.is_paused(index) {
                self.sink.set_source(id);
                self.machines.call(index, |machine| {
                    report(id, machine.handle(event.clone(), ctx, &mut self.sink));
                });
            }
        }
    }
}

/// An event that reached no machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Undelivered<E> {
    /// The machine is no longer in the engine.
    Gone(E),
    /// The machine is paused.
    Paused(E),
}

impl<E> Undelivered<E> {
    /// The event.
    pub fn into_event(self) -> E {
        let (Self::Gone(event) | Self::Paused(event)) = self;
        event
    }
}

impl<E> fmt::Display for Undelivered<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gone(_) => "the machine is no longer in the engine",
            Self::Paused(_) => "the machine is paused",
        })
    }
}

/// Leaves the event out, so that `unwrap` and `?` work whatever its type.
impl<E> fmt::Debug for Undelivered<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gone(_) => "Gone(..)",
            Self::Paused(_) => "Paused(..)",
        })
    }
}

impl<E> core::error::Error for Undelivered<E> {}
