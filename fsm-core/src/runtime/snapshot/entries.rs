//! The items of a snapshot's lists.

use super::configuration::Active;
use super::matching::{Key, Matching, Stored, Text};
use super::names::{self, Names, look_up};
use super::record::{Item, Record};
use super::values::{Draft, read_nones, read_values};
use super::{Layout, Problem, stored_name};
use core::{marker::PhantomData, time::Duration};
use fsm_chart::{Kind, MACHINE, NodeId, Tree};
use serde::de::{Deserialize, Deserializer, Error};

/// Reads timers, or else tasks.
pub struct Running<'m, M, const N: usize, const IS_TIMER: bool> {
    matching: &'m mut Matching<N>,
    version: Option<u32>,
    next: Stored,
    machine: PhantomData<M>,
}

impl<'m, M: Layout, const N: usize, const IS_TIMER: bool> Running<'m, M, N, IS_TIMER> {
    const ALL: &'static [Key] = if IS_TIMER { M::TIMERS } else { M::TASKS };

    pub fn new(matching: &'m mut Matching<N>, version: Option<u32>) -> Self {
        Self { matching, version, next: Self::blank(), machine: PhantomData }
    }

    fn blank() -> Stored {
        let text = Text { known: Some(""), shown: "".into() };
        Stored { state: MACHINE, name: text, trigger: text, to: text, action: None, left: None }
    }

    fn text(text: &str) -> Result<Text, Problem> {
        let own =
            Self::ALL.iter().flat_map(|key| key.was.iter().copied().chain([key.name, key.trigger]));
        let known = own.chain(M::REMOVED.iter().map(|&(_, text)| text)).find(|&own| own == text);
        Ok(Text { known, shown: text.into() })
    }

    fn targets(text: &str) -> Result<Text, Problem> {
        let known =
            Self::ALL.iter().map(|key| key.to).find(|to| names::are_same_targets::<M>(text, to));
        Ok(Text { known, shown: text.into() })
    }
}

impl<'de, M: Layout, const N: usize, const IS_TIMER: bool> Record<'de>
    for Running<'_, M, N, IS_TIMER>
{
    const NAME: &'static str = if IS_TIMER { "Timer" } else { "Task" };
    const KEYS: &'static [&'static str] = match IS_TIMER {
        true => &["state", "after", "to", "left", "name", "action"],
        false => &["state", "event", "action", "finished"],
    };

    fn len(&self) -> usize {
        if self.version == Some(1) { 4 } else { Self::KEYS.len() }
    }

    /// TOML leaves a `None` out, and the version may still be to come.
    fn is_required(&self, key: usize) -> bool {
        !IS_TIMER || key < 3
    }

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        match Self::KEYS[key] {
            "state" => self.next.state = look_up(value, names::state_or_machine::<M>)?,
            "after" | "event" => self.next.trigger = look_up(value, Self::text)?,
            "to" => self.next.to = look_up(value, Self::targets)?,
            "left" => self.next.left = Option::deserialize(value)?,
            "name" => self.next.name = look_up(value, Self::text)?,
            "action" => self.next.action = Some(u32::deserialize(value)?),
            _ => self.next.left = (!bool::deserialize(value)?).then_some(Duration::ZERO),
        }
        Ok(())
    }
}

impl<'de, M: Layout, const N: usize, const IS_TIMER: bool> Item<'de>
    for Running<'_, M, N, IS_TIMER>
{
    fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error> {
        self.next = Self::blank();
        self.fill(item)?;
        let place = self.matching.open.iter_mut().find(|place| place.is_none());
        let too_many =
            || D::Error::custom(Problem::TooMany(if IS_TIMER { "timer" } else { "task" }));
        *place.ok_or_else(too_many)? = Some(self.next);
        Ok(())
    }
}

/// One history's entry. A state that is gone matters only if the history isn't.
struct Memory<M, const S: usize> {
    history: Option<NodeId>,
    states: [bool; S],
    unknown_state: Option<Problem>,
    machine: PhantomData<M>,
}

impl<'de, M: Layout, const S: usize> Record<'de> for Memory<M, S> {
    const NAME: &'static str = "Memory";
    const KEYS: &'static [&'static str] = &["name", "states"];

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        if key == 0 {
            self.history = look_up(value, |name| match names::node::<M>(name) {
                Some(node) if M::CHART.data.is_history(node) => Ok(Some(node)),
                _ if M::REMOVED.iter().any(|&(_, removed)| removed == name) => Ok(None),
                _ => Err(Problem::Unknown("history", name.into())),
            })?;
            return Ok(());
        }
        Names(|name: &str| {
            match names::state::<M>(name) {
                Ok(state) => self.states[state.index() - 1] = true,
                Err(problem) => self.unknown_state = Some(problem),
            }
            Ok(())
        })
        .read_list(value)
    }
}

impl<M: Layout, const S: usize> Memory<M, S> {
    fn keep(mut self, all: &mut [[bool; S]]) -> Result<(), Problem> {
        let (chart, Some(history)) = (M::CHART.data, self.history) else { return Ok(()) };
        self.unknown_state.map_or(Ok(()), Err)?;
        let (name, within, own) =
            (stored_name::<M>(history), chart.parent(history), &mut all[history.index() - 1 - S]);
        let mut named = chart.below(MACHINE).filter(|state| self.states[state.index() - 1]);
        if let Some(state) = named.find(|&state| !chart.is_inside(state, within)) {
            return Err(Problem::Outside { history: name, state: stored_name::<M>(state) });
        }
        if own.contains(&true) {
            return Err(Problem::Twice(name));
        }
        Active(chart, &mut self.states)
            .complete(within, chart.kind(history) == Kind::DeepHistory)?;
        *own = self.states;
        Ok(())
    }
}

/// By history, and then by state.
pub struct Histories<'h, M, const S: usize>(pub &'h mut [[bool; S]], pub PhantomData<M>);

impl<'de, M: Layout, const S: usize> Item<'de> for Histories<'_, M, S> {
    fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error> {
        let mut memory = Memory::<M, S> {
            history: None,
            states: [false; S],
            unknown_state: None,
            machine: PhantomData,
        };
        memory.fill(item)?;
        memory.keep(self.0).map_err(D::Error::custom)
    }
}

/// A deferred event.
pub struct Waiting<M, P> {
    /// Its place in `DEFERRABLE`.
    pub event: usize,
    pub is_due: bool,
    pub payload: P,
    machine: PhantomData<M>,
}

impl<'de, M: Layout, P: Draft<'de>> Record<'de> for Waiting<M, P> {
    const NAME: &'static str = "Waiting";
    const KEYS: &'static [&'static str] = &["event", "due", "fields"];

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error> {
        let event = |name: &str| {
            let own = M::DEFERRABLE.iter().position(|&event| event == name);
            own.or_else(|| names::former(M::FORMER_EVENTS, name))
                .ok_or_else(|| Problem::NotDeferred(name.into()))
        };
        match key {
            0 => self.event = look_up(value, event)?,
            1 => self.is_due = bool::deserialize(value)?,
            _ => read_values(value, &mut self.payload)?,
        }
        Ok(())
    }
}

pub struct Queue<'q, M, P>(pub &'q mut [Option<Waiting<M, P>>]);

impl<'de, M: Layout, P: Draft<'de>> Item<'de> for Queue<'_, M, P> {
    fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error> {
        let mut waiting =
            Waiting { event: 0, is_due: false, payload: P::EMPTY, machine: PhantomData };
        waiting.fill(item)?;
        let room = self.0.len();
        let place = self.0.iter_mut().find(|place| place.is_none());
        *place.ok_or_else(|| D::Error::custom(Problem::TooManyDeferred(room)))? = Some(waiting);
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
        struct Payloads<'p, P>(core::slice::IterMut<'p, P>, usize);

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
