//! Reads a snapshot and checks it against the chart. Keys may come in any order, as some databases
//! reorder them, so values are collected first and judged afterwards.

use super::configuration::Active;
use super::entries::{Nones, Queue, Running, Waiting, read_histories};
use super::formats::Format;
use super::matching::Matching;
use super::names::{self, Bookmark, Names};
use super::problem::Place;
use super::record::{AnyShape, Item, Record};
use super::values::{Draft, add_nones, read_values};
use super::{Identity, KEYS, Layout, NAME, Problem, VERSION, done, stored_name};
use crate::StateId;
use crate::runtime::{Activities, Timers};
use fsm_chart::{MACHINE, NodeId, Rules, Tree};
use serde::de::{Deserialize, Deserializer, Error};

/// A snapshot that has been read and checked. Generated code builds the machine from it.
///
/// `F` is the [`Draft`] of the fields, and `P` that of a deferred event's payload. `S` counts the
/// chart's states and `H` its histories. `T`, `K` and `R` are the room for stored timers, tasks and
/// deferred events.
pub struct Restored<
    M,
    F,
    P,
    const S: usize,
    const T: usize,
    const K: usize,
    const H: usize,
    const R: usize,
> {
    version: Option<u32>,
    active: [bool; S],
    pub fields: F,
    timers: Matching<T>,
    history: [[bool; S]; H],
    pub deferred: [Option<Waiting<M, P>>; R],
    nones: Nones<F, P, R>,
    tasks: Matching<K>,
    /// The states whose `done` had had its step when the snapshot was saved.
    heard: [bool; S],
}

impl<
    'de,
    M: Layout,
    F: Draft<'de>,
    P: Draft<'de>,
    const S: usize,
    const T: usize,
    const K: usize,
    const H: usize,
    const R: usize,
> Record<'de> for Restored<M, F, P, S, T, K, H, R>
{
    const NAME: &'static str = NAME;
    const KEYS: &'static [&'static str] = &KEYS;
    const FIRST_DECIDES: bool = true;

    fn len(&self) -> usize {
        if self.version == Some(1) { 6 } else { KEYS.len() }
    }

    fn lacks(&self, key: &'static str) -> Problem {
        self.version
            .map_or(Problem::MissingKey(key), |version| Problem::MissingInVersion(version, key))
    }

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        match (key, self.version) {
            (0, _) => match *self.version.insert(u32::deserialize(value)?) {
                1..=VERSION => Ok(()),
                other => Err(D::Error::custom(Problem::Version(other))),
            },
            (_, Some(_)) => self.read_part(key, value),
            // Only a format that describes itself can have put the version later.
            (_, None) => self.read_part(key, AnyShape(value)),
        }
    }
}

impl<
    M: Layout,
    F,
    P,
    const S: usize,
    const T: usize,
    const K: usize,
    const H: usize,
    const R: usize,
> Restored<M, F, P, S, T, K, H, R>
{
    pub fn open<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>
    where
        F: Draft<'de>,
        P: Draft<'de>,
    {
        let mut restored = Self {
            version: None,
            active: [false; S],
            fields: F::EMPTY,
            timers: Matching::new(M::TIMERS),
            history: [[false; S]; H],
            deferred: [const { None }; R],
            nones: Nones { fields: F::EMPTY, deferred: [const { P::EMPTY }; R] },
            tasks: Matching::new(M::TASKS),
            heard: [false; S],
        };
        restored.fill(deserializer)?;
        restored.add_nones::<D::Error>();
        Active { chart: M::CHART.data, flags: &mut restored.active }
            .complete(MACHINE, true)
            .map_err(D::Error::custom)?;
        restored.pair::<D::Error>()?;
        Ok(restored)
    }

    fn read_part<'de, D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error>
    where
        F: Draft<'de>,
        P: Draft<'de>,
    {
        let last = &mut Bookmark::default();
        let mut mark = |states: &mut [bool], name: &str| {
            names::state::<M>(name, last).map(|state| states[state.index() - 1] = true)
        };
        match KEYS[key] {
            "active" => Names(&mut |name| mark(&mut self.active, name)).read_list(value),
            "fields" => read_values(value, &mut self.fields),
            "timers" => {
                Running::<true>::new::<M>(&mut self.timers.open, self.version).read_list(value)
            }
            "history" => read_histories::<M, S, D>(value, &mut self.history),
            "deferred" => Queue::new(&mut self.deferred, self.version).read_list(value),
            "none" => self.nones.fill(value),
            "tasks" => Running::<false>::new::<M>(&mut self.tasks.open, None).read_list(value),
            // A state that is gone has no `on done` to take.
            _ => Names(&mut |name| mark(&mut self.heard, name).or(Ok(()))).read_list(value),
        }
    }

    /// Fills in the `None`s that the format left out. Version 1 doesn't list them. So in its TOML,
    /// any missing value is taken as `None` if its type allows that.
    fn add_nones<'de, E: Error>(&mut self)
    where
        F: Draft<'de>,
        P: Draft<'de>,
    {
        let (chart, is_unlisted) =
            (M::CHART.data, self.version == Some(1) && Format::of::<E>().drops_none);
        let owner = |key: &'static str| key.split_once('.').map_or("", |(owner, _)| owner);
        let was_active = |state: NodeId| {
            chart.span(state).any(|inner| inner != MACHINE && self.active[inner.index() - 1])
        };
        add_nones::<F, E>(&mut self.fields, |key| {
            self.nones.fields.has(key)
                || is_unlisted
                    && names::state_or_machine::<M>(owner(F::KEYS[key]), &mut Bookmark::default())
                        .is_ok_and(was_active)
        });
        for (waiting, nones) in self.deferred.iter_mut().flatten().zip(&self.nones.deferred) {
            let is_of_event =
                |key: usize| ["", M::DEFERRABLE[waiting.event]].contains(&owner(P::KEYS[key]));
            add_nones::<P, E>(&mut waiting.payload, |key| {
                nones.has(key) || is_unlisted && is_of_event(key)
            });
        }
    }

    fn pair<E: Error>(&mut self) -> Result<(), E> {
        let is_active = |state: NodeId| state == MACHINE || self.active[state.index() - 1];
        self.timers.pair::<M>(&is_active);
        self.tasks.pair::<M>(&is_active);
        // Nothing is lost with a task that hadn't finished.
        let task = || self.tasks.unmatched::<M>("task", |task| task.left.is_none());
        if let Some(unmatched) = self.timers.unmatched::<M>("timer", |_| true).or_else(task) {
            return Err(E::custom(unmatched));
        }
        let timers = M::TIMERS
            .iter()
            .zip(&self.timers.matched)
            .map(|(key, stored)| (key, stored, "timer", self.runs_timers(key)));
        let tasks = M::TASKS
            .iter()
            .zip(&self.tasks.matched)
            .map(|(key, stored)| (key, stored, "task", self.is_active(key.state)));
        match timers.chain(tasks).find(|(_, stored, _, is_running)| stored.is_some() && !is_running)
        {
            Some((key, _, what, _)) => {
                Err(E::custom(Problem::NotRunning(what, Place(stored_name::<M>(key.state)))))
            }
            None => Ok(()),
        }
    }

    fn is_active(&self, state: NodeId) -> bool {
        state == MACHINE || self.active[state.index() - 1]
    }

    fn runs_timers(&self, key: &Identity) -> bool {
        self.is_active(key.state)
            && !(key.state == MACHINE && M::CHART.data.finishes(self.active_child(MACHINE)))
    }

    fn active_child(&self, state: NodeId) -> NodeId {
        let child = M::CHART.data.inner_states(state).find(|&child| self.is_active(child));
        child.expect("`open` completed the active states")
    }

    /// The active child of the state with this number, which is active.
    pub fn child_of(&self, state: u16) -> M::StateId {
        M::StateId::ALL[self.active_child(NodeId(state)).index() - 1]
    }

    pub fn remembers(&self, history: usize, id: M::StateId) -> bool {
        self.history[history][id.index()]
    }

    /// Gives a timer the time that it had left. Returns true if the timer must start afresh
    /// instead, because the chart gained it after the snapshot was saved.
    pub fn resume<const SLOTS: usize>(&self, timer: usize, timers: &mut Timers<SLOTS>) -> bool {
        let key = &M::TIMERS[timer];
        let Some(stored) = self.timers.matched[timer] else { return self.runs_timers(key) };
        timers.restore(key.place, stored.saved(), key.repeats);
        // An `after` that had fired has become an `every`.
        stored.left.is_none() && key.repeats && stored.was_an_after(key)
    }

    pub fn recall_tasks<const COUNT: usize>(&self, activities: &mut Activities<COUNT>) {
        for (key, stored) in M::TASKS.iter().zip(&self.tasks.matched) {
            activities.0[key.place].has_finished = stored.is_some_and(|task| task.left.is_none());
            activities.0[key.place].in_runner.0.ticket = stored.and_then(|task| task.id);
        }
    }

    /// Whether the state is done, and has an `on done` that is newer than the snapshot.
    pub fn is_done_pending(&self, id: M::StateId) -> bool {
        let (chart, state, is_active) =
            (M::CHART.data, NodeId::at(id.index() + 1), &|state| self.is_active(state));
        match self.version {
            Some(1) => done::would_have_left(chart, state, is_active),
            _ => !self.heard[id.index()] && done::is_awaited(chart, state, is_active),
        }
    }
}
