//! The machines in running order, and which of them a tick can skip.
//!
//! A machine is *busy* (updated every tick), *waiting* for an event (left alone), or *napping*
//! until a timer is due. A napping one is behind on time, so it is moved out of sight: whoever asks
//! for it moves it back, and it catches up on the way.

use crate::Status;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell};
use core::time::Duration;

/// One bit of a `u64` for each.
const BLOCK: usize = 64;
/// Asking whether a machine is idle costs about as much as updating it, and updating an idle one
/// does no harm, so one that is busy is asked only this often.
const TICKS_PER_REVIEW: usize = 64;
const NEVER: u64 = u64::MAX;

pub struct Shelf<M> {
    /// Empty while the machine naps.
    awake: Vec<OnceCell<M>>,
    naps: Vec<Nap<M>>,
    /// When each nap ends. Like a block's, it may be stale, which costs only a look.
    due: Vec<u64>,
    blocks: Vec<Block>,
    /// Nanoseconds of ticks so far.
    now: u64,
    ticks: usize,
}

struct Nap<M> {
    machine: Cell<Option<M>>,
    since: u64,
}

struct Block {
    busy: Cell<u64>,
    paused: u64,
    earliest_due: u64,
    /// The last tick that came here, and how many machines it has passed.
    progress: (usize, usize),
}

/// One block's share of a tick.
struct Chunk<'r, M> {
    block: &'r mut Block,
    awake: &'r mut [OnceCell<M>],
    naps: &'r mut [Nap<M>],
    due: &'r mut [u64],
}

#[derive(Clone, Copy)]
struct Tick {
    start: u64,
    end: u64,
    count: usize,
}

/// Takes a tick's time back from the napping machines that it didn't come to, if it is dropped by a
/// panic.
struct Unfinished<'r, M>(&'r mut Shelf<M>, Tick);

impl<M> Drop for Unfinished<'_, M> {
    fn drop(&mut self) {
        let Self(shelf, tick) = self;
        let dt = tick.end.saturating_sub(tick.start);
        for (place, (nap, due)) in shelf.naps.iter_mut().zip(&mut shelf.due).enumerate() {
            let (count, passed) = shelf.blocks[place / BLOCK].progress;
            if nap.machine.get_mut().is_some() && (count != tick.count || place % BLOCK >= passed) {
                (nap.since, *due) = (nap.since + dt, due.saturating_add(dt));
            }
        }
    }
}

fn bit(place: usize) -> u64 {
    1 << (place % BLOCK)
}

impl<M: Status> Nap<M> {
    fn end(&self, now: u64) -> M {
        let mut machine = self.machine.take().expect("a machine that isn't awake is napping");
        machine.pass_time(Duration::from_nanos(now - self.since));
        machine
    }
}

impl<M> Shelf<M> {
    pub fn new() -> Self {
        Self {
            awake: Vec::new(),
            naps: Vec::new(),
            due: Vec::new(),
            blocks: Vec::new(),
            now: 0,
            ticks: 0,
        }
    }
}

impl<M: Status> Shelf<M> {
    pub fn push(&mut self, machine: M) {
        let place = self.awake.len();
        if place % BLOCK == 0 {
            self.blocks.push(Block {
                busy: Cell::new(0),
                paused: 0,
                earliest_due: NEVER,
                progress: (self.ticks, BLOCK),
            });
        }
        self.awake.push(OnceCell::from(machine));
        self.naps.push(Nap { machine: Cell::new(None), since: 0 });
        self.due.push(NEVER);
        self.mark_busy(place);
        self.review(place);
    }

    /// Calls a machine that isn't paused, and skips it from now on if that leaves it idle.
    pub fn call<R>(&mut self, place: usize, call: impl FnOnce(&mut M) -> R) -> R {
        let result = call(self.get_mut(place));
        self.review(place);
        result
    }

    fn review(&mut self, place: usize) {
        let first = place - place % BLOCK;
        let (awake, naps, due) =
            (&mut self.awake[first..], &mut self.naps[first..], &mut self.due[first..]);
        Chunk { block: &mut self.blocks[place / BLOCK], awake, naps, due }
            .review(bit(place), self.now);
    }

    pub fn swap_remove(&mut self, place: usize) -> M {
        let last = self.awake.len() - 1;
        self.set_paused(place, self.is_paused(last));
        self.set_paused(last, false);
        *self.blocks[last / BLOCK].busy.get_mut() &= !bit(last);
        self.blocks.truncate(last.div_ceil(BLOCK));
        self.naps.pop();
        self.due.pop();
        self.awake.swap_remove(place).into_inner().expect("`set_paused` woke it")
    }

    fn mark_busy(&self, place: usize) {
        let busy = &self.blocks[place / BLOCK].busy;
        busy.set(busy.get() | bit(place));
    }

    pub fn get(&self, place: usize) -> &M {
        self.awake[place].get_or_init(|| {
            self.mark_busy(place);
            self.naps[place].end(self.now)
        })
    }

    pub fn get_mut(&mut self, place: usize) -> &mut M {
        self.get(place);
        self.mark_busy(place);
        self.awake[place].get_mut().expect("`get` woke it")
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut M> {
        self.wake_all();
        self.awake.iter_mut().filter_map(OnceCell::get_mut)
    }

    fn wake_all(&mut self) {
        (0..self.awake.len()).for_each(|place| _ = self.get_mut(place));
    }

    pub fn is_finished(&self, place: usize) -> bool {
        // A napping machine has a timer running.
        self.awake[place].get().is_some_and(M::is_finished)
    }

    pub fn next_timeout(&self, place: usize) -> Option<Duration> {
        match (self.awake[place].get(), self.due[place]) {
            // A nap too long to count has to be ended to tell.
            (Some(_), _) | (None, NEVER) => self.get(place).next_timeout(),
            (None, due) => Some(Duration::from_nanos(due.saturating_sub(self.now))),
        }
    }

    pub fn is_paused(&self, place: usize) -> bool {
        self.blocks[place / BLOCK].paused & bit(place) != 0
    }

    pub fn set_paused(&mut self, place: usize, is_paused: bool) {
        self.get_mut(place);
        let paused = &mut self.blocks[place / BLOCK].paused;
        *paused = if is_paused { *paused | bit(place) } else { *paused & !bit(place) };
    }

    fn begin_tick(&mut self, dt: Duration) -> Tick {
        let end = u64::try_from(dt.as_nanos()).ok().and_then(|dt| self.now.checked_add(dt));
        let end = end.filter(|&end| end < NEVER).unwrap_or_else(|| {
            // Five centuries have passed. With nobody napping, the count can start again.
            self.wake_all();
            0
        });
        self.ticks = self.ticks.wrapping_add(1);
        Tick { start: core::mem::replace(&mut self.now, end), end, count: self.ticks }
    }

    #[inline]
    pub fn tick(&mut self, dt: Duration, mut update: impl FnMut(usize, &mut M)) {
        let tick = self.begin_tick(dt);
        let unfinished = Unfinished(self, tick);
        let Shelf { awake, naps, due, blocks, .. } = unfinished.0;
        let chunks = awake.chunks_mut(BLOCK).zip(naps.chunks_mut(BLOCK)).zip(due.chunks_mut(BLOCK));
        for (index, (block, ((awake, naps), due))) in blocks.iter_mut().zip(chunks).enumerate() {
            Chunk { block, awake, naps, due }
                .tick(index, tick, |offset, machine| update(index * BLOCK + offset, machine));
        }
        core::mem::forget(unfinished);
    }

    #[cfg(feature = "rayon")]
    pub fn par_tick(&mut self, dt: Duration, update: impl Fn(&mut M) + Sync)
    where
        M: Send,
    {
        use rayon::prelude::*;
        let tick = self.begin_tick(dt);
        let unfinished = Unfinished(self, tick);
        let Shelf { awake, naps, due, blocks, .. } = unfinished.0;
        let chunks = (
            blocks,
            awake.par_chunks_mut(BLOCK),
            naps.par_chunks_mut(BLOCK),
            due.par_chunks_mut(BLOCK),
        );
        chunks.into_par_iter().enumerate().for_each(|(index, (block, awake, naps, due))| {
            Chunk { block, awake, naps, due }.tick(index, tick, |_, machine| update(machine));
        });
        core::mem::forget(unfinished);
    }
}

impl<M: Status> Chunk<'_, M> {
    #[inline]
    fn tick(mut self, index: usize, tick: Tick, mut update: impl FnMut(usize, &mut M)) {
        let woken = if self.block.earliest_due <= tick.end { self.end_naps(tick) } else { 0 };
        let running = *self.block.busy.get_mut() & !self.block.paused;
        if running == u64::MAX {
            for (offset, machine) in self.awake.iter_mut().enumerate() {
                if let Some(machine) = machine.get_mut() {
                    update(offset, machine);
                }
            }
        } else {
            for offset in ones(running) {
                self.block.progress = (tick.count, offset);
                if let Some(machine) = self.awake[offset].get_mut() {
                    update(offset, machine);
                }
            }
        }
        self.block.progress = (tick.count, BLOCK);
        let is_turn = index.wrapping_add(tick.count) % TICKS_PER_REVIEW == 0;
        let asked = if is_turn { running } else { running & woken };
        if asked != 0 {
            self.review(asked, tick.end);
        }
    }

    /// Returns the machines whose nap is over.
    #[inline(never)]
    fn end_naps(&mut self, tick: Tick) -> u64 {
        let (mut earliest, mut woken) = (NEVER, 0);
        for (offset, due) in self.due.iter_mut().enumerate() {
            if *due <= tick.end {
                *due = NEVER;
                self.awake[offset].get_or_init(|| self.naps[offset].end(tick.start));
                woken |= bit(offset);
            }
            earliest = earliest.min(*due);
        }
        self.block.earliest_due = earliest;
        *self.block.busy.get_mut() |= woken;
        woken
    }

    #[inline(never)]
    fn review(&mut self, running: u64, now: u64) {
        for offset in ones(running) {
            let Some(machine) = self.awake[offset].get().filter(|machine| machine.is_idle()) else {
                continue;
            };
            *self.block.busy.get_mut() &= !bit(offset);
            if let Some(timeout) = machine.next_timeout() {
                let due = now.saturating_add(u64::try_from(timeout.as_nanos()).unwrap_or(NEVER));
                self.naps[offset] =
                    Nap { machine: Cell::new(self.awake[offset].take()), since: now };
                self.due[offset] = due;
                self.block.earliest_due = self.block.earliest_due.min(due);
            }
        }
    }
}

/// The places of the bits that are set, lowest first.
#[inline]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
