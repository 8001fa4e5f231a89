//! Steps many machines together. Needs the `engine` feature.
//!
//! ```
//! use core::time::Duration;
//! use fsm_core::engine::Engine;
//!
//! fsm_core::state_machine! {
//!     machine Fuse {
//!         context bangs: &mut u32;
//!         initial Burning;
//!         state Burning { after 3s => Spent; }
//!         final state Spent { enter { *bangs += 1; } }
//!     }
//! }
//!
//! let mut bangs = 0;
//! let mut engine = Engine::new();
//! engine.register(Fuse::new(&mut bangs));
//! engine.tick(Duration::from_secs(3), &mut bangs);
//! assert_eq!((bangs, engine.drain_finished().count()), (1, 1));
//! ```

mod clock;
mod events;
mod ids;
mod outputs;
#[cfg(feature = "serde")]
mod saving;
mod scheduler;
mod storage;
mod ticks;

pub use clock::Clock;
pub use events::Undelivered;
pub use ids::MachineId;
pub use outputs::{EngineSink, Labelled};

use crate::{Status, Update};
use core::{convert::Infallible, fmt, time::Duration};
use ids::Ids;
use storage::Storage;

/// Holds machines of one type, or of any mix as `Box<dyn Update<C, S>>` or
/// `Box<dyn Reactive<E, C, S>>`.
///
/// `S` is the sink that the engine passes to its machines. It is `()` in an engine from
/// [`new`](Self::new), and [`Labelled`] in one from [`with_sink`](Self::with_sink).
///
/// Machines run in the order of registration. When one is removed, the last takes its place.
///
/// A tick skips idle machines. They get the time that they missed when they are next accessed. That
/// can happen through `&self`, so an engine is `Send` but not `Sync`.
///
/// An engine can be cloned if its machines and its sink can. With the `serde` feature, it can be
/// saved if they can.
#[derive(Clone)]
pub struct Engine<M, S = ()> {
    ids: Ids,
    /// In the running order of `ids`.
    machines: Storage<M>,
    sink: S,
}

impl<M> Default for Engine<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M> Engine<M> {
    /// Creates an empty engine for machines without outputs.
    pub fn new() -> Self {
        Self::empty(())
    }
}

impl<M, S> Engine<M, S> {
    fn empty(sink: S) -> Self {
        Self { ids: Ids::default(), machines: Storage::new(), sink }
    }

    /// The number of machines, including paused and finished ones.
    pub fn len(&self) -> usize {
        self.ids().len()
    }

    /// Whether there are no machines.
    pub fn is_empty(&self) -> bool {
        self.ids().is_empty()
    }

    /// Whether the machine is in the engine.
    pub fn contains(&self, id: MachineId) -> bool {
        self.ids.index(id).is_some()
    }

    /// The machines' ids, in running order.
    pub fn ids(&self) -> &[MachineId] {
        self.ids.running()
    }
}

impl<M: Status, S> Engine<M, S> {
    /// Adds a machine, which runs from the next tick on.
    pub fn register(&mut self, machine: M) -> MachineId {
        let id = self.ids.push();
        self.push(id, machine);
        id
    }

    /// Adds a machine whose id is in `ids` already.
    fn push(&mut self, id: MachineId, mut machine: M) {
        tell_id(&mut machine, Some(id));
        self.machines.push(machine);
    }

    /// Removes a machine and returns it. No `exit` block runs.
    pub fn unregister(&mut self, id: MachineId) -> Option<M> {
        let mut machine = self.machines.swap_remove(self.ids.swap_remove(id)?);
        tell_id(&mut machine, None);
        Some(machine)
    }

    /// The machine, if it is in the engine.
    pub fn get(&self, id: MachineId) -> Option<&M> {
        Some(self.machines.get(self.ids.index(id)?))
    }

    /// The machine, if it is in the engine. A paused one can be changed this way too.
    pub fn get_mut(&mut self, id: MachineId) -> Option<&mut M> {
        Some(self.machines.get_mut(self.ids.index(id)?))
    }

    /// Every machine, in running order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (MachineId, &M)> {
        self.ids().iter().enumerate().map(|(index, &id)| (id, self.machines.get(index)))
    }

    /// Every machine, in running order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (MachineId, &mut M)> {
        self.ids.running().iter().copied().zip(self.machines.iter_mut())
    }

    /// Pauses a machine, so that it gets no updates, time or events. Returns whether it is in the
    /// engine.
    pub fn pause(&mut self, id: MachineId) -> bool {
        self.ids.index(id).inspect(|&index| self.machines.set_paused(index, true)).is_some()
    }

    /// Lets a paused machine continue where it stopped. Returns whether it is in the engine.
    pub fn resume(&mut self, id: MachineId) -> bool {
        self.ids.index(id).inspect(|&index| self.machines.set_paused(index, false)).is_some()
    }

    /// Whether the machine is in the engine and paused.
    pub fn is_paused(&self, id: MachineId) -> bool {
        self.ids.index(id).is_some_and(|index| self.machines.is_paused(index))
    }

    /// The time until the next timer of any machine that isn't paused. Idle machines stay skipped.
    pub fn next_timeout(&self) -> Option<Duration> {
        let running = (0..self.len()).filter(|&index| !self.machines.is_paused(index));
        running.filter_map(|index| self.machines.next_timeout(index)).min()
    }

    /// Removes the finished machines one by one. Those that the iterator doesn't reach stay.
    pub fn drain_finished(&mut self) -> impl Iterator<Item = (MachineId, M)> {
        let mut index = 0;
        core::iter::from_fn(move || {
            index = (index..self.len()).find(|&index| self.machines.is_finished(index))?;
            let id = self.ids()[index];
            Some((id, self.unregister(id)?))
        })
    }
}

impl<M: Status, S: EngineSink> Engine<M, S> {
    /// Adds the machine that `new` creates. `new` gets the engine's sink, so the outputs that the
    /// machine emits as it starts already carry its id.
    pub fn register_with(&mut self, new: impl FnOnce(&mut S) -> M) -> MachineId {
        let Ok(id) = self.try_register_with(|out| Ok::<M, Infallible>(new(out)));
        id
    }

    /// [`register_with`](Self::register_with) for machines with `error: E;`.
    ///
    /// # Errors
    ///
    /// Returns the error of `new`. Outputs that it has emitted keep an id that matches no machine.
    pub fn try_register_with<E>(
        &mut self,
        new: impl FnOnce(&mut S) -> Result<M, E>,
    ) -> Result<MachineId, E> {
        let id = self.ids.push();
        let reservation = Reservation { ids: &mut self.ids, id };
        self.sink.set_source(id);
        let machine = new(&mut self.sink)?;
        core::mem::forget(reservation);
        self.push(id, machine);
        Ok(id)
    }

    /// Resets one machine, even if it is paused. Returns `None` if it is not in the engine.
    pub fn reset<C: ?Sized, R>(&mut self, id: MachineId, ctx: &mut C) -> Option<R>
    where
        M: Update<C, S, R>,
    {
        let machine = self.machines.get_mut(self.ids.index(id)?);
        self.sink.set_source(id);
        Some(machine.reset(ctx, &mut self.sink))
    }
}

impl<M: Status + fmt::Debug, S> fmt::Debug for Engine<M, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// A machine with `#[fsm(tracing)]` records its id with each step.
fn tell_id(machine: &mut impl Status, id: Option<MachineId>) {
    if let Some(recorded) = machine.engine_id() {
        *recorded = id;
    }
}

/// Frees a new id if the machine's constructor fails or panics.
struct Reservation<'a> {
    ids: &'a mut Ids,
    id: MachineId,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.ids.swap_remove(self.id);
    }
}
