//! The items of a snapshot's lists.

use super::configuration::Active;
use super::matching::{Identity, Stored, Text};
use super::names::{self, Bookmark, Find, Names, look_up};
use super::record::{Item, Record};
use super::values::{Draft, read_nones, read_values};
use super::{Layout, Problem, stored_name};
use crate::runtime::chart::Data;
use crate::runtime::{Deferred, Origin};
use core::{marker::PhantomData, slice::IterMut, time::Duration};
use fsm_chart::{Kind, MACHINE, NodeId, Tree};
use serde::de::{Deserialize, Deserializer, Error};

/// Reads a snapshot's list of timers, or its list of tasks.
pub struct Running<'m, const IS_TIMER: bool> {
    room: IterMut<'m, Option<Stored>>,
    version: Option<u32>,
    last_state: Bookmark,
    last_key: Bookmark,
    next: Stored,
    state: Find<NodeId>,
    text: Find<Text>,
    targets: Find<Text>,
}

impl<'m, const IS_TIMER: bool> Running<'m, IS_TIMER> {
    pub fn new<M: Layout>(room: &'m mut [Option<Stored>], version: Option<u32>) -> Self {
        let (state, text, targets) =
            (names::state_or_machine::<M>, Self::text::<M>, Self::targets::<M>);
        let (room, (last_state, last_key)) = (room.iter_mut(), Default::default());
        Self { room, version, last_state, last_key, next: Stored::blank(), state, text, targets }
    }

    fn all<M: Layout>() -> &'static [Identity] {
        if IS_TIMER { M::TIMERS } else { M::TASKS }
    }

    fn text<M: Layout>(text: &str, last: &mut Bookmark) -> Result<Text, Problem> {
        let found = last.find(Self::all::<M>(), |_, key| {
            key.was
                .iter()
                .copied()
                .chain([key.name])
                .chain(key.triggers())
                .find(|&spelled| spelled == text)
        });
        let known = found.or_else(|| {
            M::REMOVED.iter().map(|&(_, spelled)| spelled).find(|&spelled| spelled == text)
        });
        Ok(Text { known, shown: text.into() })
    }

    fn targets<M: Layout>(text: &str, last: &mut Bookmark) -> Result<Text, Problem> {
        let known = last.find(Self::all::<M>(), |_, key| {
            names::are_same_targets::<M>(text, key.to).then_some(key.to)
        });
        Ok(Text { known, shown: text.into() })
    }
}

impl<'de, const IS_TIMER: bool> Record<'de> for Running<'_, IS_TIMER> {
    const NAME: &'static str = if IS_TIMER { "Timer" } else { "Task" };
    const KEYS: &'static [&'static str] = match IS_TIMER {
        true => &[
            "state", "after", "to", "left", "name", "action", "values", "repeats", "late", "failed",
        ],
        false => &["state", "event", "action", "finished", "id"],
    };

    fn len(&self) -> usize {
        match self.version {
            _ if !IS_TIMER => 4,
            Some(1) => 4,
            Some(2) => 6,
            _ => Self::KEYS.len(),
        }
    }

    /// TOML leaves a `None` out, and the version may still be to come.
    fn is_required(&self, key: usize) -> bool {
        key < if IS_TIMER { 3 } else { 4 }
    }

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        let mut state = |name: &str| (self.state)(name, &mut self.last_state);
        let mut text =
            |find: Find<Text>, value: D| look_up(value, &mut |text| find(text, &mut self.last_key));
        match Self::KEYS[key] {
            "state" => self.next.state = look_up(value, &mut state)?,
            "after" | "event" => self.next.trigger = text(self.text, value)?,
            "to" => self.next.to = text(self.targets, value)?,
            "left" => self.next.left = Option::deserialize(value)?,
            "name" => self.next.name = text(self.text, value)?,
            "action" => self.next.action = Some(u32::deserialize(value)?),
            "values" => self.next.values = Some(u32::deserialize(value)?),
            "repeats" => self.next.repeats = Some(bool::deserialize(value)?),
            "late" => self.next.late = Option::deserialize(value)?.unwrap_or_default(),
            "id" => self.next.id = Option::deserialize(value)?,
            "failed" => self.next.has_failed = bool::deserialize(value)?,
            _ => self.next.left = (!bool::deserialize(value)?).then_some(Duration::ZERO),
        }
        Ok(())
    }
}

impl<'de, const IS_TIMER: bool> Item<'de> for Running<'_, IS_TIMER> {
    fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error> {
        self.next = Stored::blank();
        self.fill(item)?;
        let place = self.room.next();
        let too_many =
            || D::Error::custom(Problem::TooMany(if IS_TIMER { "timer" } else { "task" }));
        *place.ok_or_else(too_many)? = Some(self.next);
        Ok(())
    }
}

/// Reads each history's entry. A state that the chart no longer has is an error only if the chart
/// still has the history.
struct Memory<'m> {
    history: Option<NodeId>,
    states: &'m mut [bool],
    unknown_state: Option<Problem>,
    /// By history, and then by state.
    all: &'m mut [bool],
    chart: &'static Data,
    find_history: Find<Option<NodeId>>,
    find_state: Find<NodeId>,
    name_of: fn(NodeId) -> &'static str,
}

pub fn read_histories<'de, M: Layout, const S: usize, D: Deserializer<'de>>(
    list: D,
    all: &mut [[bool; S]],
) -> Result<(), D::Error> {
    let memory = Memory {
        history: None,
        states: &mut [false; S],
        unknown_state: None,
        all: all.as_flattened_mut(),
        chart: M::CHART.data,
        find_history: |name, last| match names::node::<M>(name, last) {
            Some(node) if M::CHART.data.is_history(node) => Ok(Some(node)),
            _ if M::REMOVED.iter().any(|&(_, removed)| removed == name) => Ok(None),
            _ => Err(Problem::Unknown("history", name.into())),
        },
        find_state: names::state::<M>,
        name_of: stored_name::<M>,
    };
    memory.read_list(list)
}

impl<'de> Record<'de> for Memory<'_> {
    const NAME: &'static str = "Memory";
    const KEYS: &'static [&'static str] = &["name", "states"];

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        let last = &mut Bookmark::default();
        if key == 0 {
            self.history = look_up(value, &mut |name| (self.find_history)(name, last))?;
            return Ok(());
        }
        Names(&mut |name| {
            match (self.find_state)(name, last) {
                Ok(state) => self.states[state.index() - 1] = true,
                Err(problem) => self.unknown_state = Some(problem),
            }
            Ok(())
        })
        .read_list(value)
    }
}

impl<'de> Item<'de> for Memory<'_> {
    fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error> {
        (self.history, self.unknown_state) = (None, None);
        self.states.fill(false);
        self.fill(item)?;
        self.keep().map_err(D::Error::custom)
    }
}

impl Memory<'_> {
    fn keep(&mut self) -> Result<(), Problem> {
        let (chart, Some(history)) = (self.chart, self.history) else { return Ok(()) };
        self.unknown_state.take().map_or(Ok(()), Err)?;
        let (name, within, count) =
            ((self.name_of)(history), chart.parent(history), self.states.len());
        let remembered = &mut self.all[(history.index() - 1 - count) * count..][..count];
        let mut named = chart.below(MACHINE).filter(|state| self.states[state.index() - 1]);
        if let Some(state) = named.find(|&state| !chart.is_inside(state, within)) {
            return Err(Problem::Outside { history: name, state: (self.name_of)(state) });
        }
        if remembered.contains(&true) {
            return Err(Problem::Twice(name));
        }
        Active { chart, flags: self.states }
            .complete(within, chart.kind(history) == Kind::DeepHistory)?;
        remembered.copy_from_slice(self.states);
        Ok(())
    }
}

/// A deferred event.
pub struct Waiting<M, P> {
    /// The event's index in `DEFERRABLE`.
    pub event: usize,
    pub is_due: bool,
    pub payload: P,
    /// The index in `SOURCES` of the task or listener that gave the event, if the chart still has it.
    source: Option<usize>,
    is_extra: bool,
    version: Option<u32>,
    machine: PhantomData<M>,
}

impl<M: Layout, P> Waiting<M, P> {
    pub fn source(&self) -> Option<(usize, Origin)> {
        let is_task = !M::CHART.data.activities[self.source?].listens;
        Some((self.source?, Origin { is_task, is_extra: self.is_extra }))
    }
}

/// Adds a stored event to the machine's queue.
pub fn defer<Event, E: Error, const ROOM: usize, const SOURCES: usize>(
    queue: &mut Deferred<Event, ROOM, SOURCES>,
    event: Event,
    is_due: bool,
    source: Option<(usize, Origin)>,
) -> Result<(), E> {
    let has_room = queue.restore(event, is_due, source);
    has_room.then_some(()).ok_or_else(|| E::custom(Problem::TooManyDeferred(ROOM - SOURCES)))
}

impl<'de, M: Layout, P: Draft<'de>> Record<'de> for Waiting<M, P> {
    const NAME: &'static str = "Waiting";
    const KEYS: &'static [&'static str] = &["event", "due", "fields", "source", "extra"];

    fn len(&self) -> usize {
        if matches!(self.version, Some(1 | 2)) { 3 } else { Self::KEYS.len() }
    }

    /// The version may still be to come.
    fn is_required(&self, key: usize) -> bool {
        key < 3
    }

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        let mut event = |name: &str| {
            let found = M::DEFERRABLE.iter().position(|&event| event == name);
            found
                .or_else(|| names::former(M::FORMER_EVENTS, name))
                .ok_or_else(|| Problem::NotDeferred(name.into()))
        };
        match key {
            0 => self.event = look_up(value, &mut event)?,
            1 => self.is_due = bool::deserialize(value)?,
            2 => read_values(value, &mut self.payload)?,
            3 => {
                let mut source =
                    |name: &str| Ok(M::SOURCES.iter().position(|names| names.contains(&name)));
                self.source = look_up(value, &mut source)?;
            }
            _ => self.is_extra = bool::deserialize(value)?,
        }
        Ok(())
    }
}

/// Reads the deferred events of a snapshot of this version.
pub struct Queue<'q, M, P> {
    places: IterMut<'q, Option<Waiting<M, P>>>,
    room: usize,
    version: Option<u32>,
}

impl<'q, M: Layout, P> Queue<'q, M, P> {
    pub fn new(places: &'q mut [Option<Waiting<M, P>>], version: Option<u32>) -> Self {
        let room = places.len().saturating_sub(M::SOURCES.len());
        Self { places: places.iter_mut(), room, version }
    }
}

impl<'de, M: Layout, P: Draft<'de>> Item<'de> for Queue<'_, M, P> {
    fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error> {
        let mut waiting = Waiting {
            event: 0,
            is_due: false,
            payload: P::EMPTY,
            source: None,
            is_extra: false,
            version: self.version,
            machine: PhantomData,
        };
        waiting.fill(item)?;
        let too_many = || D::Error::custom(Problem::TooManyDeferred(self.room));
        *self.places.next().ok_or_else(too_many)? = Some(waiting);
        Ok(())
    }
}

/// The values that are `None`: among the fields, and in each deferred event.
pub struct Nones<F, P, const R: usize> {
    pub fields: F,
    pub deferred: [P; R],
}

impl<'de, F: Draft<'de>, P: Draft<'de>, const R: usize> Record<'de> for Nones<F, P, R> {
    const NAME: &'static str = "Nones";
    const KEYS: &'static [&'static str] = &["fields", "deferred"];

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        struct Payloads<'p, P>(IterMut<'p, P>, usize);

        impl<'de, P: Draft<'de>> Item<'de> for Payloads<'_, P> {
            fn read<D: Deserializer<'de>>(&mut self, keys: D) -> Result<(), D::Error> {
                read_nones(
                    keys,
                    self.0
                        .next()
                        .ok_or_else(|| D::Error::custom(Problem::TooManyDeferred(self.1)))?,
                )
            }
        }

        if key == 0 {
            read_nones(value, &mut self.fields)
        } else {
            Payloads(self.deferred.iter_mut(), R).read_list(value)
        }
    }
}
