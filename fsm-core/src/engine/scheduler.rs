//! Keeps the machines in running order, and decides which of them a tick can skip.
//!
//! A *busy* machine is updated in every tick. An idle machine is skipped. If an idle machine has a
//! timer running, it *sleeps* until that timer is due.
//!
//! A sleeping machine's timers are out of date, so no caller may see it as it is. It is moved to a
//! separate slot. Any access wakes it, which moves it back and gives it the time that it missed.

use crate::Status;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell};
use core::time::Duration;

/// The number of machines in a block. Each has one bit in the block's `u64` masks.
const BLOCK: usize = 64;
/// A busy machine is checked for idleness only this often. The check costs about as much as an
/// update, and updating an idle machine does no harm.
const TICKS_PER_IDLE_CHECK: usize = 64;
/// The deadline of a machine that has no timer, or whose timer is too far off for a `u64`.
const NEVER: u64 = u64::MAX;

#[derive(Clone)]
pub struct Scheduler<M> {
    /// A machine's cell is empty while it sleeps.
    awake: Vec<OnceCell<M>>,
    asleep: Vec<SleepSlot<M>>,
    /// When each sleeping machine must wake. A machine that was woken early leaves a stale
    /// deadline, which only causes one needless update.
    deadlines: Vec<u64>,
    blocks: Vec<Block>,
    /// The total length of all ticks so far, in nanoseconds. Deadlines are on this scale.
    now: u64,
    ticks: usize,
}

/// Holds a machine while it sleeps.
struct SleepSlot<M> {
    machine: Cell<Option<M>>,
    /// When the machine fell asleep.
    since: u64,
}

/// Summarises `BLOCK` consecutive machines, so that a tick can skip them all at once.
#[derive(Clone)]
struct Block {
    busy: Cell<u64>,
    paused: u64,
    /// No machine in the block has an earlier deadline.
    earliest_deadline: u64,
    /// The number of the last tick that reached this block, and the offset that it reached.
    progress: (usize, usize),
}

/// A block together with its machines, which one thread can tick on its own.
struct Chunk<'r, M> {
    block: &'r mut Block,
    awake: &'r mut [OnceCell<M>],
    asleep: &'r mut [SleepSlot<M>],
    deadlines: &'r mut [u64],
}

/// The time that one tick covers, and its number.
#[derive(Clone, Copy)]
struct Tick {
    start: u64,
    end: u64,
    number: usize,
}

/// This guard is dropped only if a machine panics in a tick. The sleeping machines that the tick
/// didn't reach must not get its time, so the guard postpones them by the tick's length.
struct PanicGuard<'r, M>(&'r mut Scheduler<M>, Tick);

impl<M> Drop for PanicGuard<'_, M> {
    fn drop(&mut self) {
        let Self(scheduler, tick) = self;
        let dt = tick.end.saturating_sub(tick.start);
        for (index, (slot, deadline)) in
            scheduler.asleep.iter_mut().zip(&mut scheduler.deadlines).enumerate()
        {
            let (number, reached) = scheduler.blocks[index / BLOCK].progress;
            if slot.machine.get_mut().is_some()
                && (number != tick.number || index % BLOCK >= reached)
            {
                (slot.since, *deadline) = (slot.since + dt, deadline.saturating_add(dt));
            }
        }
    }
}

/// A machine's bit in the masks of its block.
fn bit(index: usize) -> u64 {
    1 << (index % BLOCK)
}

impl<M: Status> SleepSlot<M> {
    fn wake(&self, now: u64) -> M {
        let mut machine = self.machine.take().expect("a machine that isn't awake is asleep");
        machine.pass_time(Duration::from_nanos(now - self.since));
        machine
    }
}

/// The machine stays asleep, so a game that clones its engine in each frame still skips it.
impl<M: Clone> Clone for SleepSlot<M> {
    fn clone(&self) -> Self {
        /// Puts the machine back, even if its `clone` panics.
        struct Taken<'s, M>(&'s Cell<Option<M>>, Option<M>);

        impl<M> Drop for Taken<'_, M> {
            fn drop(&mut self) {
                self.0.set(self.1.take());
            }
        }

        let taken = Taken(&self.machine, self.machine.take());
        SleepSlot { machine: Cell::new(taken.1.clone()), since: self.since }
    }
}

impl<M> Scheduler<M> {
    pub fn new() -> Self {
        Self {
            awake: Vec::new(),
            asleep: Vec::new(),
            deadlines: Vec::new(),
            blocks: Vec::new(),
            now: 0,
            ticks: 0,
        }
    }
}

impl<M: Status> Scheduler<M> {
    pub fn push(&mut self, machine: M) {
        let index = self.awake.len();
        if index % BLOCK == 0 {
            self.blocks.push(Block {
                busy: Cell::new(0),
                paused: 0,
                earliest_deadline: NEVER,
                progress: (self.ticks, BLOCK),
            });
        }
        self.awake.push(OnceCell::from(machine));
        self.asleep.push(SleepSlot { machine: Cell::new(None), since: 0 });
        self.deadlines.push(NEVER);
        self.mark_busy(index);
        self.skip_if_idle(index);
    }

    /// Calls a machine that isn't paused, and skips it from now on if that leaves it idle.
    pub fn call<R>(&mut self, index: usize, call: impl FnOnce(&mut M) -> R) -> R {
        let result = call(self.get_mut(index));
        self.skip_if_idle(index);
        result
    }

    fn skip_if_idle(&mut self, index: usize) {
        let first = index - index % BLOCK;
        let (awake, asleep, deadlines) =
            (&mut self.awake[first..], &mut self.asleep[first..], &mut self.deadlines[first..]);
        Chunk { block: &mut self.blocks[index / BLOCK], awake, asleep, deadlines }
            .skip_if_idle(bit(index), self.now);
    }

    pub fn swap_remove(&mut self, index: usize) -> M {
        let last = self.awake.len() - 1;
        self.set_paused(index, self.is_paused(last));
        self.set_paused(last, false);
        *self.blocks[last / BLOCK].busy.get_mut() &= !bit(last);
        self.blocks.truncate(last.div_ceil(BLOCK));
        self.asleep.pop();
        self.deadlines.pop();
        self.awake.swap_remove(index).into_inner().expect("`set_paused` woke it")
    }

    fn mark_busy(&self, index: usize) {
        let busy = &self.blocks[index / BLOCK].busy;
        busy.set(busy.get() | bit(index));
    }

    pub fn get(&self, index: usize) -> &M {
        self.awake[index].get_or_init(|| {
            self.mark_busy(index);
            self.asleep[index].wake(self.now)
        })
    }

    pub fn get_mut(&mut self, index: usize) -> &mut M {
        self.get(index);
        self.mark_busy(index);
        self.awake[index].get_mut().expect("`get` woke it")
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut M> {
        self.wake_all();
        self.awake.iter_mut().filter_map(OnceCell::get_mut)
    }

    fn wake_all(&mut self) {
        (0..self.awake.len()).for_each(|index| _ = self.get_mut(index));
    }

    pub fn is_finished(&self, index: usize) -> bool {
        // A machine that has finished never sleeps.
        self.awake[index].get().is_some_and(M::is_finished)
    }

    pub fn next_timeout(&self, index: usize) -> Option<Duration> {
        match (self.awake[index].get(), self.deadlines[index]) {
            // If the deadline is too far off for a `u64`, only the machine itself knows it.
            (Some(_), _) | (None, NEVER) => self.get(index).next_timeout(),
            (None, deadline) => Some(Duration::from_nanos(deadline.saturating_sub(self.now))),
        }
    }

    pub fn is_paused(&self, index: usize) -> bool {
        self.blocks[index / BLOCK].paused & bit(index) != 0
    }

    pub fn set_paused(&mut self, index: usize, is_paused: bool) {
        self.get_mut(index);
        let paused = &mut self.blocks[index / BLOCK].paused;
        *paused = if is_paused { *paused | bit(index) } else { *paused & !bit(index) };
    }

    fn begin_tick(&mut self, dt: Duration) -> Tick {
        let end = u64::try_from(dt.as_nanos()).ok().and_then(|dt| self.now.checked_add(dt));
        let end = end.filter(|&end| end < NEVER).unwrap_or_else(|| {
            // The time overflows after five centuries. It can restart once no machine sleeps.
            self.wake_all();
            0
        });
        self.ticks = self.ticks.wrapping_add(1);
        Tick { start: core::mem::replace(&mut self.now, end), end, number: self.ticks }
    }

    #[inline]
    pub fn tick(&mut self, dt: Duration, mut update: impl FnMut(usize, &mut M)) {
        let tick = self.begin_tick(dt);
        let guard = PanicGuard(self, tick);
        let Scheduler { awake, asleep, deadlines, blocks, .. } = guard.0;
        let chunks =
            awake.chunks_mut(BLOCK).zip(asleep.chunks_mut(BLOCK)).zip(deadlines.chunks_mut(BLOCK));
        for (block_index, (block, ((awake, asleep), deadlines))) in
            blocks.iter_mut().zip(chunks).enumerate()
        {
            Chunk { block, awake, asleep, deadlines }.tick(block_index, tick, |offset, machine| {
                update(block_index * BLOCK + offset, machine)
            });
        }
        core::mem::forget(guard);
    }

    #[cfg(feature = "rayon")]
    pub fn par_tick(&mut self, dt: Duration, update: impl Fn(&mut M) + Sync)
    where
        M: Send,
    {
        use rayon::prelude::*;
        let tick = self.begin_tick(dt);
        let guard = PanicGuard(self, tick);
        let Scheduler { awake, asleep, deadlines, blocks, .. } = guard.0;
        let chunks = (
            blocks,
            awake.par_chunks_mut(BLOCK),
            asleep.par_chunks_mut(BLOCK),
            deadlines.par_chunks_mut(BLOCK),
        );
        chunks.into_par_iter().enumerate().for_each(
            |(block_index, (block, awake, asleep, deadlines))| {
                Chunk { block, awake, asleep, deadlines }
                    .tick(block_index, tick, |_, machine| update(machine));
            },
        );
        core::mem::forget(guard);
    }
}

impl<M: Status> Chunk<'_, M> {
    #[inline]
    fn tick(mut self, block_index: usize, tick: Tick, mut update: impl FnMut(usize, &mut M)) {
        let woken = if self.block.earliest_deadline <= tick.end { self.wake_due(tick) } else { 0 };
        let running = *self.block.busy.get_mut() & !self.block.paused;
        if running == u64::MAX {
            for (offset, machine) in self.awake.iter_mut().enumerate() {
                if let Some(machine) = machine.get_mut() {
                    update(offset, machine);
                }
            }
        } else {
            for offset in set_bits(running) {
                self.block.progress = (tick.number, offset);
                if let Some(machine) = self.awake[offset].get_mut() {
                    update(offset, machine);
                }
            }
        }
        self.block.progress = (tick.number, BLOCK);
        let checks_all = block_index.wrapping_add(tick.number) % TICKS_PER_IDLE_CHECK == 0;
        let checked = if checks_all { running } else { running & woken };
        if checked != 0 {
            self.skip_if_idle(checked, tick.end);
        }
    }

    /// Wakes the machines whose deadline falls within the tick, and returns their mask.
    #[inline(never)]
    fn wake_due(&mut self, tick: Tick) -> u64 {
        let (mut earliest, mut woken) = (NEVER, 0);
        for (offset, deadline) in self.deadlines.iter_mut().enumerate() {
            if *deadline <= tick.end {
                *deadline = NEVER;
                self.awake[offset].get_or_init(|| self.asleep[offset].wake(tick.start));
                woken |= bit(offset);
            }
            earliest = earliest.min(*deadline);
        }
        self.block.earliest_deadline = earliest;
        *self.block.busy.get_mut() |= woken;
        woken
    }

    /// Clears the busy bit of each idle machine in the mask. Those with a timer go to sleep.
    #[inline(never)]
    fn skip_if_idle(&mut self, mask: u64, now: u64) {
        for offset in set_bits(mask) {
            let Some(machine) = self.awake[offset].get_mut().filter(|machine| machine.is_idle())
            else {
                continue;
            };
            *self.block.busy.get_mut() &= !bit(offset);
            let timeout =
                machine.next_timeout().or_else(|| counts_time(machine).then_some(Duration::MAX));
            if let Some(timeout) = timeout {
                let deadline =
                    now.saturating_add(u64::try_from(timeout.as_nanos()).unwrap_or(NEVER));
                self.asleep[offset] =
                    SleepSlot { machine: Cell::new(self.awake[offset].take()), since: now };
                self.deadlines[offset] = deadline;
                self.block.earliest_deadline = self.block.earliest_deadline.min(deadline);
            }
        }
    }
}

/// A machine with `#[fsm(tracing)]` records its time, so it is owed time even with no timer running.
#[inline]
fn counts_time(machine: &mut impl Status) -> bool {
    cfg!(feature = "tracing") && machine.engine_id().is_some() && !machine.is_finished()
}

/// The positions of the bits that are set, lowest first.
#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
