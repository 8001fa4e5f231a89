//! Writes a machine as a snapshot.

use super::probe::Probe;
use super::{KEYS, Layout, NAME, VERSION, done, stored_name};
use crate::StateId;
use crate::runtime::{Origin, Saved};
use core::{marker::PhantomData, time::Duration};
use fsm_chart::{MACHINE, NodeId, Tree};
use serde::ser::{Error, SerializeMap, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};

/// What `save` needs to read from a machine. Generated code implements it.
pub trait Save: Layout {
    fn is_poisoned(&self) -> bool;

    fn fields<S: Sink>(&self, sink: &mut S);

    fn timer(&self, _slot: usize) -> Saved {
        Saved::Off
    }

    /// Histories are numbered in written order.
    fn remembers(&self, _history: usize, _id: Self::StateId) -> bool {
        false
    }

    /// The deferred event at this place: its index in `DEFERRABLE`, and whether it is due.
    fn deferred(&self, _place: usize) -> Option<(usize, bool)> {
        None
    }

    /// The task or listener whose result the deferred event at this place is.
    fn source(&self, _place: usize) -> Option<(usize, Origin)> {
        None
    }

    fn payload<S: Sink>(&self, _place: usize, _sink: &mut S) {}

    fn has_finished(&self, _task: usize) -> bool {
        false
    }

    /// Only a durable machine's tasks have ids.
    fn task_id(&self, _task: usize) -> Option<u32> {
        None
    }

    /// Whether the restored machine has yet to take the step for this state's `on done`.
    fn is_done_pending(&self, _id: Self::StateId) -> bool {
        false
    }
}

/// `#[fsm(with = …)]` on the machine's field of this number.
pub trait WriteField<const FIELD: usize, T> {
    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error>;
}

pub struct With<'v, M, const FIELD: usize, T>(pub &'v T, pub PhantomData<M>);

impl<M: WriteField<FIELD, T>, const FIELD: usize, T> Serialize for With<'_, M, FIELD, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        M::write(self.0, serializer)
    }
}

/// A value with its name. Serializing it fails if the format wouldn't give the value back.
pub struct Checked<'v, T>(pub &'static str, pub &'v T);

impl<T: Serialize> Serialize for Checked<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(name, value) = *self;
        let Some(what) = Probe::like(&serializer).loss(value) else {
            return value.serialize(serializer);
        };
        Err(S::Error::custom(format_args!(
            "`{name}` holds {what}, which this format would not give back; change its type, or save it \
             through `#[fsm(with = …)]`"
        )))
    }
}

/// Takes values by name. A sink keeps any error for later, since a `?` for each field is slow to
/// compile.
pub trait Sink {
    fn put<T: Serialize>(&mut self, key: &'static str, value: &T);
}

/// Formats such as postcard need a map's length first.
struct Count(usize);

impl Sink for Count {
    fn put<T: Serialize>(&mut self, _: &'static str, _: &T) {
        self.0 += 1;
    }
}

struct Entries<M: SerializeMap>(Result<M, M::Error>);

impl<M: SerializeMap> Sink for Entries<M> {
    fn put<T: Serialize>(&mut self, key: &'static str, value: &T) {
        if let Ok(Err(error)) =
            self.0.as_mut().map(|map| map.serialize_entry(key, &Checked(key, value)))
        {
            self.0 = Err(error);
        }
    }
}

/// The machine's fields, or the payload of the deferred event at this place.
struct Values<'m, M>(&'m M, Option<usize>);

impl<M: Save> Values<'_, M> {
    fn pour<S: Sink>(&self, sink: &mut S) {
        match *self {
            Self(machine, Some(place)) => machine.payload(place, sink),
            Self(machine, None) => machine.fields(sink),
        }
    }
}

impl<M: Save> Serialize for Values<'_, M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut count = Count(0);
        self.pour(&mut count);
        let mut entries = Entries(serializer.serialize_map(Some(count.0)));
        self.pour(&mut entries);
        entries.0?.end()
    }
}

/// Hands on the keys of the values that are `None`.
struct NoneKeys<F>(Probe, F);

impl<F: FnMut(&'static str)> Sink for NoneKeys<F> {
    fn put<T: Serialize>(&mut self, key: &'static str, value: &T) {
        if self.0.is_none(value) {
            (self.1)(key);
        }
    }
}

/// The list of the keys whose values are `None`. Some formats leave a `None` out, and a missing
/// value would otherwise pass for a field that is newer than the snapshot.
struct NonesIn<'m, M>(Values<'m, M>);

impl<M: Save> Serialize for NonesIn<'_, M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (probe, mut count, mut result) = (Probe::like(&serializer), 0, Ok(()));
        self.0.pour(&mut NoneKeys(probe, |_| count += 1));
        let mut list = serializer.serialize_seq(Some(count))?;
        self.0.pour(&mut NoneKeys(probe, |key| {
            if result.is_ok() {
                result = list.serialize_element(key);
            }
        }));
        result?;
        list.end()
    }
}

#[derive(Serialize)]
struct Nones<F, D> {
    fields: F,
    deferred: D,
}

/// A sequence from an iterator that is run twice, first for its length.
pub struct List<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0.clone().count()))?;
        self.0.clone().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

#[derive(Serialize)]
struct Timer {
    state: &'static str,
    after: &'static str,
    to: &'static str,
    left: Option<Duration>,
    name: &'static str,
    action: u32,
    values: u32,
    repeats: bool,
    late: Option<Duration>,
    failed: bool,
}

#[derive(Serialize)]
struct Task {
    state: &'static str,
    event: &'static str,
    action: u32,
    finished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u32>,
}

#[derive(Serialize)]
struct Memory<L> {
    name: &'static str,
    states: L,
}

#[derive(Serialize)]
struct Waiting<V> {
    event: &'static str,
    due: bool,
    fields: V,
    source: &'static str,
    extra: bool,
}

pub fn save<M: Save, S: Serializer>(machine: &M, serializer: S) -> Result<S::Ok, S::Error> {
    let chart = M::CHART;
    if machine.is_poisoned() {
        return Err(S::Error::custom(format_args!(
            "`{}` is poisoned, so it has no state to save",
            chart.name()
        )));
    }
    let leaves = machine
        .active()
        .filter(|id| chart.data.is_leaf(NodeId::at(id.index() + 1)))
        .map(StateId::name);
    let is_active =
        |state: NodeId| state == MACHINE || machine.is_in(M::StateId::ALL[state.index() - 1]);
    let is_running =
        |state: NodeId| if state == MACHINE { !machine.is_finished() } else { is_active(state) };
    let timers = M::TIMERS.iter().filter(|key| is_running(key.state)).filter_map(|key| {
        let saved = machine.timer(key.place);
        let (left, late) = match saved {
            Saved::Left(left) => (Some(left), None),
            Saved::Late(late) | Saved::Failed { late } => (Some(Duration::ZERO), Some(late)),
            Saved::Off => (None, None),
            Saved::Unstarted => return None,
        };
        Some(Timer {
            state: stored_name::<M>(key.state),
            after: key.today().trigger,
            to: key.to,
            left,
            name: key.name,
            action: key.today().action,
            values: key.today().values,
            repeats: key.repeats,
            late,
            failed: matches!(saved, Saved::Failed { .. }),
        })
    });
    // Only a format that writes keys can leave one out.
    let has_keys = serializer.is_human_readable();
    let tasks = M::TASKS.iter().filter(|key| is_active(key.state)).map(|key| Task {
        state: stored_name::<M>(key.state),
        event: key.today().trigger,
        action: key.today().action,
        finished: machine.has_finished(key.place),
        id: machine.task_id(key.place).filter(|_| has_keys),
    });
    let heard = machine.active().filter(|&id| {
        done::is_awaited(chart.data, NodeId::at(id.index() + 1), &is_active)
            && !machine.is_done_pending(id)
    });
    let histories = chart.states()[M::StateId::ALL.len()..].iter().enumerate().filter_map(
        |(number, history)| {
            let states = M::StateId::ALL
                .iter()
                .filter(move |&&id| machine.remembers(number, id))
                .map(|id| id.name());
            states.clone().next().map(|_| Memory { name: history.name(), states: List(states) })
        },
    );
    let deferred = (0..).map_while(|place| {
        let (event, due) = machine.deferred(place)?;
        let source = machine.source(place);
        Some(Waiting {
            event: M::DEFERRABLE[event],
            due,
            fields: Values(machine, Some(place)),
            source: source.map_or("", |(source, _)| M::SOURCES[source][0]),
            extra: source.is_some_and(|(_, origin)| origin.is_extra),
        })
    });
    let payloads = (0..)
        .map_while(|place| machine.deferred(place).map(|_| NonesIn(Values(machine, Some(place)))));
    let mut snapshot = serializer.serialize_struct(NAME, KEYS.len())?;
    snapshot.serialize_field("version", &VERSION)?;
    snapshot.serialize_field("active", &List(leaves))?;
    snapshot.serialize_field("fields", &Values(machine, None))?;
    snapshot.serialize_field("timers", &List(timers))?;
    snapshot.serialize_field("history", &List(histories))?;
    snapshot.serialize_field("deferred", &List(deferred))?;
    snapshot.serialize_field(
        "none",
        &Nones { fields: NonesIn(Values(machine, None)), deferred: List(payloads) },
    )?;
    snapshot.serialize_field("tasks", &List(tasks))?;
    snapshot.serialize_field("done", &List(heard.map(StateId::name)))?;
    snapshot.end()
}
