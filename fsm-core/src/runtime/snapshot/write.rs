//! Writes a machine as a snapshot.

use super::{Layout, VERSION, stored_name};
use crate::StateId;
use crate::runtime::Saved;
use core::time::Duration;
use fsm_chart::{MACHINE, NodeId, Tree};
use serde::ser::{Error, SerializeMap, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};

pub trait Save: Layout {
    fn is_poisoned(&self) -> bool;

    fn fields<S: Sink>(&self, sink: &mut S);

    fn timer(&self, _slot: usize) -> Saved {
        Saved::Spent
    }

    /// Histories are numbered in written order.
    fn remembers(&self, _history: usize, _id: Self::StateId) -> bool {
        false
    }

    /// The deferred event at this place: its index in `DEFERRABLE`, and whether it is due.
    fn deferred(&self, _place: usize) -> Option<(usize, bool)> {
        None
    }

    fn payload<S: Sink>(&self, _place: usize, _sink: &mut S) {}
}

/// Takes values by name. It keeps any error, since a `?` for each field is slow to compile.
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
        if let Ok(Err(error)) = self.0.as_mut().map(|map| map.serialize_entry(key, value)) {
            self.0 = Err(error);
        }
    }
}

/// The machine's fields, or the payload of the deferred event at this place.
struct Values<'m, M>(&'m M, Option<usize>);

impl<M: Save> Values<'_, M> {
    fn pour<S: Sink>(&self, sink: &mut S) {
        match self.1 {
            Some(place) => self.0.payload(place, sink),
            None => self.0.fields(sink),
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
    let is_running = |state: NodeId| match state {
        MACHINE => !machine.is_finished(),
        _ => machine.is_in(M::StateId::ALL[state.index() - 1]),
    };
    let timers = M::TIMERS.iter().filter(|key| is_running(key.state)).filter_map(|key| {
        let left = match machine.timer(key.slot) {
            Saved::Left(left) => Some(left),
            Saved::Spent => None,
            Saved::Unstarted => return None,
        };
        Some(Timer { state: stored_name::<M>(key.state), after: key.after, to: key.to, left })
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
        Some(Waiting { event: M::DEFERRABLE[event], due, fields: Values(machine, Some(place)) })
    });
    let mut snapshot = serializer.serialize_struct("Snapshot", 6)?;
    snapshot.serialize_field("version", &VERSION)?;
    snapshot.serialize_field("active", &List(leaves))?;
    snapshot.serialize_field("fields", &Values(machine, None))?;
    snapshot.serialize_field("timers", &List(timers))?;
    snapshot.serialize_field("history", &List(histories))?;
    snapshot.serialize_field("deferred", &List(deferred))?;
    snapshot.end()
}
