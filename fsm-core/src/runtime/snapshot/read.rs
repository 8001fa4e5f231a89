//! Reads a snapshot and checks it against the chart. Keys may come in any order, as some databases
//! reorder them, so values are collected first and judged afterwards.

use super::configuration::Active;
use super::names::{Lookup, Problem, for_each};
use super::{Layout, VERSION, stored_name};
use crate::StateId;
use crate::runtime::Timers;
use core::{fmt, marker::PhantomData, time::Duration};
use fsm_chart::{Kind, MACHINE, NodeId, Rules, Tree};
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A generated struct with an `Option` for each value that a snapshot may hold.
pub trait Draft<'de>: Sized {
    const KEYS: &'static [&'static str];
    const EMPTY: Self;

    fn has(&self, key: usize) -> bool;

    fn read<A: MapAccess<'de>>(&mut self, key: usize, map: &mut A) -> Result<(), A::Error>;

    /// Fails if a value wasn't taken out, since it would be lost.
    fn finish<E: Error>(&self) -> Result<(), E> {
        let left = (0..Self::KEYS.len()).find(|&key| self.has(key));
        left.map_or(Ok(()), |key| Err(E::custom(Problem::FieldNotInUse(Self::KEYS[key]))))
    }
}

pub fn read_into<'de, T: Deserialize<'de>, A: MapAccess<'de>>(
    value: &mut Option<T>,
    map: &mut A,
) -> Result<(), A::Error> {
    *value = Some(map.next_value()?);
    Ok(())
}

/// Takes a value that has no default.
pub fn required<T, E: Error>(value: &mut Option<T>, key: &'static str) -> Result<T, E> {
    value.take().ok_or_else(|| E::custom(Problem::MissingField(key)))
}

/// The sizes are those of the chart: its states, timers and histories, and its room to defer.
#[derive(Deserialize)]
#[serde(
    rename = "Snapshot",
    deny_unknown_fields,
    bound = "M: Layout, F: Draft<'de>, P: Draft<'de>"
)]
pub struct Restored<M, F, P, const S: usize, const T: usize, const H: usize, const R: usize> {
    #[serde(rename = "version", deserialize_with = "version")]
    _version: PhantomData<M>,
    #[serde(deserialize_with = "states::<_, M, S>")]
    active: [bool; S],
    #[serde(deserialize_with = "values")]
    pub fields: F,
    #[serde(deserialize_with = "timers::<_, M, T>")]
    timers: [Option<Option<Duration>>; T],
    #[serde(deserialize_with = "histories::<_, M, S, H>")]
    history: [[bool; S]; H],
    /// Each event's index in `DEFERRABLE`, whether it is due, and its payload.
    #[serde(deserialize_with = "deferred::<_, M, P, R>")]
    pub deferred: [Option<(usize, bool, P)>; R],
}

impl<M: Layout, F, P, const S: usize, const T: usize, const H: usize, const R: usize>
    Restored<M, F, P, S, T, H, R>
{
    pub fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>
    where
        F: Draft<'de>,
        P: Draft<'de>,
    {
        let mut restored = Self::deserialize(deserializer)?;
        Active(M::CHART.data, &mut restored.active)
            .complete(MACHINE, true)
            .map_err(D::Error::custom)?;
        let stray = M::TIMERS
            .iter()
            .zip(restored.timers)
            .find(|(key, saved)| saved.is_some() && !restored.runs_timers(key.state));
        stray.map_or(Ok(restored), |(key, _)| {
            Err(D::Error::custom(Problem::TimerNotRunning(stored_name::<M>(key.state))))
        })
    }

    fn runs_timers(&self, state: NodeId) -> bool {
        match state {
            MACHINE => !M::CHART.data.finishes(self.active_child(MACHINE)),
            _ => self.active[state.index() - 1],
        }
    }

    fn active_child(&self, state: NodeId) -> NodeId {
        let child = M::CHART.data.children(state).find(|child| self.active[child.index() - 1]);
        child.expect("`read` completed the active states")
    }

    /// The active child of the state with this number, which is active.
    pub fn child_of(&self, state: u16) -> M::StateId {
        M::StateId::ALL[self.active_child(NodeId(state)).index() - 1]
    }

    pub fn remembers(&self, history: usize, id: M::StateId) -> bool {
        self.history[history][id.index()]
    }

    /// Gives a timer the time that it had left. Says whether it is to start afresh instead, since
    /// the snapshot is older than it.
    pub fn resume<const SLOTS: usize>(
        &self,
        timer: usize,
        timers: &mut Timers<SLOTS>,
        slot: usize,
    ) -> bool {
        if let Some(Some(left)) = self.timers[timer] {
            timers.start(slot, left);
        }
        self.timers[timer].is_none() && self.runs_timers(M::TIMERS[timer].state)
    }
}

fn version<'de, D: Deserializer<'de>, M>(deserializer: D) -> Result<PhantomData<M>, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(PhantomData),
        other => Err(D::Error::custom(Problem::Version(other))),
    }
}

fn state<'de, D: Deserializer<'de>, M: Layout>(deserializer: D) -> Result<M::StateId, D::Error> {
    Lookup { what: "state", find: |name: &str| name.parse().ok() }.deserialize(deserializer)
}

fn states<'de, D: Deserializer<'de>, M: Layout, const S: usize>(
    deserializer: D,
) -> Result<[bool; S], D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent, bound = "")]
    struct Named<M: Layout>(#[serde(deserialize_with = "state::<_, M>")] M::StateId);

    let mut named = [false; S];
    for_each(deserializer, |Named::<M>(id)| {
        named[id.index()] = true;
        Ok(())
    })?;
    Ok(named)
}

fn values<'de, D: Deserializer<'de>, F: Draft<'de>>(deserializer: D) -> Result<F, D::Error> {
    struct Values<F>(F);

    impl<'de, F: Draft<'de>> Visitor<'de> for Values<F> {
        type Value = F;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map of fields")
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<F, A::Error> {
            let find = |name: &str| F::KEYS.iter().position(|&key| key == name);
            while let Some(key) = map.next_key_seed(Lookup { what: "field", find })? {
                if self.0.has(key) {
                    return Err(A::Error::custom(Problem::Twice(F::KEYS[key])));
                }
                self.0.read(key, &mut map)?;
            }
            Ok(self.0)
        }
    }

    deserializer.deserialize_map(Values(F::EMPTY))
}

/// Text from the chart. Under another name, serde doesn't try to borrow it from the input.
type Text = &'static str;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "M: Layout")]
struct Timer<M> {
    #[serde(deserialize_with = "timer_state::<_, M>")]
    state: Text,
    #[serde(deserialize_with = "timer_text::<_, M>")]
    after: Option<Text>,
    #[serde(deserialize_with = "timer_text::<_, M>")]
    to: Option<Text>,
    #[serde(deserialize_with = "Option::deserialize")]
    left: Option<Duration>,
    #[serde(skip)]
    machine: PhantomData<M>,
}

fn timer_state<'de, D: Deserializer<'de>, M: Layout>(
    deserializer: D,
) -> Result<&'static str, D::Error> {
    let find = |name: &str| {
        if name.is_empty() { Some("") } else { name.parse().ok().map(M::StateId::name) }
    };
    Lookup { what: "state", find }.deserialize(deserializer)
}

/// The chart's own copy of a duration's or a target's text, if any timer has it.
fn timer_text<'de, D: Deserializer<'de>, M: Layout>(
    deserializer: D,
) -> Result<Option<&'static str>, D::Error> {
    let find = |text: &str| {
        Some(M::TIMERS.iter().flat_map(|key| [key.after, key.to]).find(|&own| own == text))
    };
    Lookup { what: "timer", find }.deserialize(deserializer)
}

fn timers<'de, D: Deserializer<'de>, M: Layout, const T: usize>(
    deserializer: D,
) -> Result<[Option<Option<Duration>>; T], D::Error> {
    let mut saved = [const { None }; T];
    let mut count = 0;
    for_each(deserializer, |timer: Timer<M>| {
        let state = timer.state;
        *saved.get_mut(count).ok_or(Problem::NoSuchTimer(state))? = Some(timer);
        count += 1;
        Ok(())
    })?;
    // Exact matches first. What is left may have been retuned or pointed elsewhere since.
    let mut resumed = [None; T];
    for (same_duration, same_target) in [(true, true), (true, false), (false, true)] {
        for record in &mut saved {
            let Some(timer) = record else { continue };
            let fits = |key: &super::TimerKey| {
                stored_name::<M>(key.state) == timer.state
                    && (!same_duration || timer.after == Some(key.after))
                    && (!same_target || timer.to == Some(key.to))
            };
            if let Some((_, place)) =
                M::TIMERS.iter().zip(&mut resumed).find(|(key, place)| place.is_none() && fits(key))
            {
                *place = Some(timer.left);
                *record = None;
            }
        }
    }
    let unmatched = saved.into_iter().flatten().next();
    unmatched.map_or(Ok(resumed), |timer| Err(D::Error::custom(Problem::NoSuchTimer(timer.state))))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "M: Layout")]
struct Memory<M, const S: usize> {
    #[serde(deserialize_with = "history::<_, M>")]
    name: usize,
    #[serde(deserialize_with = "states::<_, M, S>")]
    states: [bool; S],
    #[serde(skip)]
    machine: PhantomData<M>,
}

fn history<'de, D: Deserializer<'de>, M: Layout>(deserializer: D) -> Result<usize, D::Error> {
    let find = |name: &str| {
        M::CHART.states()[M::StateId::ALL.len()..].iter().position(|own| own.name() == name)
    };
    Lookup { what: "history", find }.deserialize(deserializer)
}

fn histories<'de, D: Deserializer<'de>, M: Layout, const S: usize, const H: usize>(
    deserializer: D,
) -> Result<[[bool; S]; H], D::Error> {
    let chart = M::CHART.data;
    let mut remembered = [[false; S]; H];
    for_each(deserializer, |Memory::<M, S> { name: number, mut states, .. }| {
        let history = NodeId::at(1 + S + number);
        let (name, within) = (stored_name::<M>(history), chart.parent(history));
        let mut named = chart.below(MACHINE).filter(|state| states[state.index() - 1]);
        if let Some(state) = named.find(|&state| !chart.is_inside(state, within)) {
            return Err(Problem::Outside { history: name, state: stored_name::<M>(state) });
        }
        if remembered[number].contains(&true) {
            return Err(Problem::Twice(name));
        }
        Active(chart, &mut states).complete(within, chart.kind(history) == Kind::DeepHistory)?;
        remembered[number] = states;
        Ok(())
    })?;
    Ok(remembered)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "M: Layout, P: Draft<'de>")]
struct Waiting<M, P> {
    #[serde(deserialize_with = "event::<_, M>")]
    event: usize,
    due: bool,
    #[serde(deserialize_with = "values")]
    fields: P,
    #[serde(skip)]
    machine: PhantomData<M>,
}

fn event<'de, D: Deserializer<'de>, M: Layout>(deserializer: D) -> Result<usize, D::Error> {
    let find = |name: &str| M::DEFERRABLE.iter().position(|&event| event == name);
    Lookup { what: "deferred event", find }.deserialize(deserializer)
}

type Queue<P, const R: usize> = [Option<(usize, bool, P)>; R];

fn deferred<'de, D: Deserializer<'de>, M: Layout, P: Draft<'de>, const R: usize>(
    deserializer: D,
) -> Result<Queue<P, R>, D::Error> {
    let mut queue = [const { None }; R];
    let mut places = queue.iter_mut();
    for_each(deserializer, |waiting: Waiting<M, P>| {
        *places.next().ok_or(Problem::TooManyDeferred(R))? =
            Some((waiting.event, waiting.due, waiting.fields));
        Ok(())
    })?;
    Ok(queue)
}
