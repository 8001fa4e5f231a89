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
mod outputs;
mod roster;
mod shelf;

pub use clock::Clock;
pub use outputs::Labelled;

use crate::{Handle, Status, Update, UpdateShared};
use alloc::vec::Vec;
use core::{fmt, time::Duration};
use roster::Roster;
use slotmap::SlotMap;

slotmap::new_key_type! {
    /// Names a machine in the engine that gave it out. Once that machine is gone, it names none
    /// until its place has been reused 2³¹ times.
    pub struct MachineId;
}

/// Holds machines of one type, or of any mix as `Box<dyn Update<C>>` or `Box<dyn Reactive<E, C>>`.
///
/// Machines run in the order of registration. When one is removed, the last takes its place.
///
/// Idle machines are skipped, and get the time that they missed when anything looks at them. That
/// can happen through `&self`, so an engine is `Send` but not `Sync`.
pub struct Engine<M> {
    places: SlotMap<MachineId, usize>,
    ids: Vec<MachineId>,
    roster: Roster<M>,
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

impl<M> Default for Engine<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M> Engine<M> {
    /// An engine with no machines.
    pub fn new() -> Self {
        Self { places: SlotMap::with_key(), ids: Vec::new(), roster: Roster::new() }
    }

    /// How many machines there are, paused and finished ones too.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no machines.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Whether the machine is in the engine.
    pub fn contains(&self, id: MachineId) -> bool {
        self.places.contains_key(id)
    }

    /// The machines' ids, in running order.
    pub fn ids(&self) -> &[MachineId] {
        &self.ids
    }
}

impl<M: Status> Engine<M> {
    /// Adds a machine, which runs from the next tick on.
    pub fn register(&mut self, machine: M) -> MachineId {
        let id = self.places.insert(self.ids.len());
        self.ids.push(id);
        self.roster.push(machine);
        id
    }

    /// Takes a machine out as it is, running no `exit`.
    pub fn unregister(&mut self, id: MachineId) -> Option<M> {
        let place = self.places.remove(id)?;
        self.ids.swap_remove(place);
        if let Some(&moved) = self.ids.get(place) {
            self.places[moved] = place;
        }
        Some(self.roster.swap_remove(place))
    }

    /// The machine, if it is in the engine.
    pub fn get(&self, id: MachineId) -> Option<&M> {
        Some(self.roster.get(*self.places.get(id)?))
    }

    /// The machine, if it is in the engine. A paused one can be changed this way too.
    pub fn get_mut(&mut self, id: MachineId) -> Option<&mut M> {
        Some(self.roster.get_mut(*self.places.get(id)?))
    }

    /// Every machine, in running order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (MachineId, &M)> {
        self.ids.iter().enumerate().map(|(place, &id)| (id, self.roster.get(place)))
    }

    /// Every machine, in running order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (MachineId, &mut M)> {
        self.ids.iter().copied().zip(self.roster.iter_mut())
    }

    /// Keeps updates, time and events from a machine. Returns whether it is in the engine.
    pub fn pause(&mut self, id: MachineId) -> bool {
        self.places.get(id).inspect(|&&place| self.roster.set_paused(place, true)).is_some()
    }

    /// Lets a paused machine go on where it stopped. Returns whether it is in the engine.
    pub fn resume(&mut self, id: MachineId) -> bool {
        self.places.get(id).inspect(|&&place| self.roster.set_paused(place, false)).is_some()
    }

    /// Whether the machine is in the engine and paused.
    pub fn is_paused(&self, id: MachineId) -> bool {
        self.places.get(id).is_some_and(|&place| self.roster.is_paused(place))
    }

    /// The time until the next timer of any machine that isn't paused. It wakes no idle one.
    pub fn next_timeout(&self) -> Option<Duration> {
        let running = (0..self.len()).filter(|&place| !self.roster.is_paused(place));
        running.filter_map(|place| self.roster.next_timeout(place)).min()
    }

    /// Takes out the finished machines, as far as the iterator is run.
    pub fn drain_finished(&mut self) -> impl Iterator<Item = (MachineId, M)> {
        let mut place = 0;
        core::iter::from_fn(move || {
            place = (place..self.len()).find(|&place| self.roster.is_finished(place))?;
            let id = self.ids[place];
            Some((id, self.unregister(id)?))
        })
    }

    /// Has one machine `handle` an event, and returns what that does.
    ///
    /// # Errors
    ///
    /// The event, if the machine is gone or paused.
    pub fn send<E, C: ?Sized, R>(
        &mut self,
        id: MachineId,
        event: E,
        ctx: &mut C,
    ) -> Result<R, Undelivered<E>>
    where
        M: Handle<E, C, R>,
    {
        self.deliver(id, event, |machine, event| machine.handle(event, ctx))
    }

    fn deliver<E, R>(
        &mut self,
        id: MachineId,
        event: E,
        handle: impl FnOnce(&mut M, E) -> R,
    ) -> Result<R, Undelivered<E>> {
        match self.places.get(id) {
            None => Err(Undelivered::Gone(event)),
            Some(&place) if self.roster.is_paused(place) => Err(Undelivered::Paused(event)),
            Some(&place) => Ok(self.roster.call(place, |machine| handle(machine, event))),
        }
    }

    /// Offers a clone of the event to each running machine, and returns how many handled it.
    pub fn broadcast<E: Clone, C: ?Sized>(&mut self, event: &E, ctx: &mut C) -> usize
    where
        M: Handle<E, C>,
    {
        let mut handled = 0;
        self.broadcast_with(event, ctx, |_, outcome| handled += usize::from(outcome.is_handled()));
        handled
    }

    /// Like [`broadcast`](Self::broadcast), and hands `report` what each call returns.
    pub fn broadcast_with<E: Clone, C: ?Sized, R>(
        &mut self,
        event: &E,
        ctx: &mut C,
        mut report: impl FnMut(MachineId, R),
    ) where
        M: Handle<E, C, R>,
    {
        self.call_each(|id, machine| report(id, machine.handle(event.clone(), ctx)));
    }

    fn call_each(&mut self, mut call: impl FnMut(MachineId, &mut M)) {
        for (place, &id) in self.ids.iter().enumerate() {
            if !self.roster.is_paused(place) {
                self.roster.call(place, |machine| call(id, machine));
            }
        }
    }

    /// Resets one machine, paused or not. Returns `None` if it is gone.
    pub fn reset<C: ?Sized, R>(&mut self, id: MachineId, ctx: &mut C) -> Option<R>
    where
        M: Update<C, R>,
    {
        Some(self.get_mut(id)?.reset(ctx))
    }

    /// Acts as `update` on each running machine. It allocates nothing.
    pub fn tick<C: ?Sized>(&mut self, dt: Duration, ctx: &mut C)
    where
        M: Update<C>,
    {
        self.roster.tick(dt, |_, machine| machine.update(dt, ctx));
    }

    /// [`tick`](Self::tick) for machines with `error: E;`. One's error doesn't stop the others.
    pub fn try_tick<C: ?Sized, E>(
        &mut self,
        dt: Duration,
        ctx: &mut C,
        mut on_error: impl FnMut(MachineId, E),
    ) where
        M: Update<C, Result<(), E>>,
    {
        self.roster.tick(dt, |place, machine| {
            if let Err(error) = machine.update(dt, ctx) {
                on_error(self.ids[place], error);
            }
        });
    }

    /// [`tick`](Self::tick) for machines whose context is `&C`, where no `&mut C` is at hand.
    pub fn tick_shared<C: ?Sized>(&mut self, dt: Duration, ctx: &C)
    where
        M: UpdateShared<C>,
    {
        self.roster.tick(dt, |_, machine| machine.update_shared(dt, ctx));
    }

    /// [`tick_shared`](Self::tick_shared) on rayon's threads, in no set order. Needs the `rayon`
    /// feature.
    #[cfg(feature = "rayon")]
    pub fn par_tick<C: ?Sized + Sync>(&mut self, dt: Duration, ctx: &C)
    where
        M: UpdateShared<C> + Send,
    {
        self.roster.par_tick(dt, |machine| machine.update_shared(dt, ctx));
    }

    /// Ticks at the clock's rate, sleeping in between, until `after_tick` breaks. Needs the `std`
    /// feature.
    #[cfg(feature = "std")]
    pub fn run<C: ?Sized, T>(
        &mut self,
        mut clock: Clock,
        ctx: &mut C,
        mut after_tick: impl FnMut(&mut Self, &mut C) -> core::ops::ControlFlow<T>,
    ) -> T
    where
        M: Update<C>,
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

impl<M: Status + fmt::Debug> fmt::Debug for Engine<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
