//! The engine's methods for machines with outputs.

use super::{Engine, MachineId, Undelivered};
use crate::{HandleInto, Status, UpdateInto};
use core::{fmt, time::Duration};

/// The sink that a machine in an engine is given. It puts the machine's id before each output, and
/// hands both to the caller's sink `S`.
///
/// Only a mix of machines has to name it: `Box<dyn for<'s> UpdateInto<Labelled<'s, S>, C>>`.
pub struct Labelled<'s, S> {
    id: MachineId,
    out: &'s mut S,
}

impl<O, S: Extend<(MachineId, O)>> Extend<O> for Labelled<'_, S> {
    #[inline]
    fn extend<I: IntoIterator<Item = O>>(&mut self, outputs: I) {
        self.out.extend(outputs.into_iter().map(|output| (self.id, output)));
    }
}

impl<S> fmt::Debug for Labelled<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Labelled").field("id", &self.id).finish_non_exhaustive()
    }
}

/// In each of these, `out` takes pairs of a [`MachineId`] and that machine's output.
impl<M: Status> Engine<M> {
    /// [`register`](Self::register) for a machine that may emit as it starts, and so needs its id
    /// first.
    pub fn register_into<S>(
        &mut self,
        out: &mut S,
        new: impl FnOnce(&mut Labelled<'_, S>) -> M,
    ) -> MachineId {
        let started =
            self.try_register_into(out, |out| Ok::<M, core::convert::Infallible>(new(out)));
        started.unwrap_or_else(|never| match never {})
    }

    /// [`register_into`](Self::register_into) for machines with `error: E;`.
    ///
    /// # Errors
    ///
    /// That of `new`. The id on its outputs then names no machine, now or later.
    pub fn try_register_into<S, E>(
        &mut self,
        out: &mut S,
        new: impl FnOnce(&mut Labelled<'_, S>) -> Result<M, E>,
    ) -> Result<MachineId, E> {
        let id = self.places.insert(self.ids.len());
        let reserved = Reserved(self, id);
        let machine = new(&mut Labelled { id, out })?;
        core::mem::forget(reserved);
        self.ids.push(id);
        self.roster.push(machine);
        Ok(id)
    }

    /// [`send`](Self::send) with a sink.
    ///
    /// # Errors
    ///
    /// The event, if the machine is gone or paused.
    pub fn send_into<S, E, C: ?Sized, R>(
        &mut self,
        id: MachineId,
        event: E,
        ctx: &mut C,
        out: &mut S,
    ) -> Result<R, Undelivered<E>>
    where
        M: for<'s> HandleInto<Labelled<'s, S>, E, C, R>,
    {
        self.deliver(id, event, |machine, event| {
            machine.handle_into(event, ctx, &mut Labelled { id, out })
        })
    }

    /// [`broadcast_with`](Self::broadcast_with) with a sink.
    pub fn broadcast_into<S, E: Clone, C: ?Sized, R>(
        &mut self,
        event: &E,
        ctx: &mut C,
        out: &mut S,
        mut report: impl FnMut(MachineId, R),
    ) where
        M: for<'s> HandleInto<Labelled<'s, S>, E, C, R>,
    {
        self.call_each(|id, machine| {
            report(id, machine.handle_into(event.clone(), ctx, &mut Labelled { id, out }));
        });
    }

    /// [`reset`](Self::reset) with a sink.
    pub fn reset_into<S, C: ?Sized, R>(
        &mut self,
        id: MachineId,
        ctx: &mut C,
        out: &mut S,
    ) -> Option<R>
    where
        M: for<'s> UpdateInto<Labelled<'s, S>, C, R>,
    {
        Some(self.get_mut(id)?.reset_into(ctx, &mut Labelled { id, out }))
    }

    /// [`tick`](Self::tick) with a sink.
    pub fn tick_into<S, C: ?Sized>(&mut self, dt: Duration, ctx: &mut C, out: &mut S)
    where
        M: for<'s> UpdateInto<Labelled<'s, S>, C>,
    {
        self.roster.tick(dt, |place, machine| {
            machine.update_into(dt, ctx, &mut Labelled { id: self.ids[place], out });
        });
    }

    /// [`try_tick`](Self::try_tick) with a sink.
    pub fn try_tick_into<S, C: ?Sized, E>(
        &mut self,
        dt: Duration,
        ctx: &mut C,
        out: &mut S,
        mut on_error: impl FnMut(MachineId, E),
    ) where
        M: for<'s> UpdateInto<Labelled<'s, S>, C, Result<(), E>>,
    {
        self.roster.tick(dt, |place, machine| {
            let id = self.ids[place];
            if let Err(error) = machine.update_into(dt, ctx, &mut Labelled { id, out }) {
                on_error(id, error);
            }
        });
    }
}

/// Gives an id up if its machine fails to start, or panics.
struct Reserved<'e, M>(&'e mut Engine<M>, MachineId);

impl<M> Drop for Reserved<'_, M> {
    fn drop(&mut self) {
        self.0.places.remove(self.1);
    }
}
