//! Updates all the running machines in an engine.

use super::{Engine, EngineSink, MachineId};
use crate::{Status, Update, UpdateShared};
use core::time::Duration;

impl<M: Status, S: EngineSink> Engine<M, S> {
    /// Updates each running machine. The engine allocates nothing in a tick.
    pub fn tick<C: ?Sized>(&mut self, dt: Duration, ctx: &mut C)
    where
        M: Update<C, S>,
    {
        let (ids, sink) = (self.ids.running(), &mut self.sink);
        self.machines
            .tick(dt, |index, machine| machine.update(dt, ctx, sink_for(index, ids, sink)));
    }

    /// [`tick`](Self::tick) for machines with `error: E;`. Each error goes to `on_error`, and the
    /// other machines are still updated.
    pub fn try_tick<C: ?Sized, E>(
        &mut self,
        dt: Duration,
        ctx: &mut C,
        mut on_error: impl FnMut(MachineId, E),
    ) where
        M: Update<C, S, Result<(), E>>,
    {
        let (ids, sink) = (self.ids.running(), &mut self.sink);
        self.machines.tick(dt, |index, machine| {
            if let Err(error) = machine.update(dt, ctx, sink_for(index, ids, sink)) {
                on_error(ids[index], error);
            }
        });
    }

    /// [`tick`](Self::tick) for a caller that has only `&C`. The machines' context must be `&C` too.
    pub fn tick_shared<C: ?Sized>(&mut self, dt: Duration, ctx: &C)
    where
        M: UpdateShared<C, S>,
    {
        let (ids, sink) = (self.ids.running(), &mut self.sink);
        self.machines
            .tick(dt, |index, machine| machine.update_shared(dt, ctx, sink_for(index, ids, sink)));
    }

    /// Ticks at the clock's rate, sleeping in between, until `after_tick` breaks. Needs the `std`
    /// feature.
    #[cfg(feature = "std")]
    pub fn run<C: ?Sized, T>(
        &mut self,
        mut clock: super::Clock,
        ctx: &mut C,
        mut after_tick: impl FnMut(&mut Self, &mut C) -> core::ops::ControlFlow<T>,
    ) -> T
    where
        M: Update<C, S>,
    {
        let mut last = std::time::Instant::now();
        loop {
            std::thread::sleep(clock.until_next_tick().saturating_sub(last.elapsed()));
            let now = std::time::Instant::now();
            for _ in 0..clock.advance(now - core::mem::replace(&mut last, now)) {
                self.tick(clock.step(), ctx);
                if let core::ops::ControlFlow::Break(value) = after_tick(self, ctx) {
                    return value;
                }
            }
        }
    }
}

#[cfg(feature = "rayon")]
impl<M: Status> Engine<M> {
    /// [`tick_shared`](Self::tick_shared) on rayon's threads, in no set order. Threads can't share a
    /// sink, so only an engine without one has this method. Needs the `rayon` feature.
    pub fn par_tick<C: ?Sized + Sync>(&mut self, dt: Duration, ctx: &C)
    where
        M: UpdateShared<C> + Send,
    {
        self.machines.par_tick(dt, |machine| machine.update_shared(dt, ctx, &mut ()));
    }
}

/// Prepares the sink for a call to the machine at `index`.
#[inline]
fn sink_for<'s, S: EngineSink>(index: usize, ids: &[MachineId], sink: &'s mut S) -> &'s mut S {
    // With `ids[index]`, an engine whose sink ignores the id would still pay for the bounds check.
    if let Some(&id) = ids.get(index) {
        sink.set_source(id);
    }
    sink
}
