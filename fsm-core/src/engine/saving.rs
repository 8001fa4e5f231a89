//! Saves an engine, and loads it again. Needs the `serde` feature.

use super::{Engine, Ids, Labelled, MachineId};
use crate::Status;
use alloc::vec::Vec;
use serde::de::{Deserialize, Deserializer, Error};
use serde::{Serialize, Serializer};
use slotmap::SlotMap;

const FORMAT: u32 = 1;

/// An engine in its saved form. The parameters are references when an engine is saved, and values
/// when one is loaded.
#[derive(Serialize, serde::Deserialize)]
#[serde(rename = "Engine", deny_unknown_fields)]
struct Saved<Map, M, S> {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    /// The map of ids. It also holds those of removed machines, so that they stay unused.
    ids: Map,
    /// In running order.
    machines: Vec<Entry<M>>,
    sink: Option<S>,
}

#[derive(Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry<M> {
    id: MachineId,
    paused: bool,
    machine: M,
}

type Loaded<M, S> = Saved<SlotMap<MachineId, usize>, M, S>;

fn known_format<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    match u32::deserialize(from)? {
        FORMAT => Ok(FORMAT),
        other => Err(Error::custom(format_args!(
            "this engine was saved in format {other}, and this release of fsm-core reads {FORMAT}"
        ))),
    }
}

impl<M: Status, S> Engine<M, S> {
    fn save<To: Serializer>(
        &self,
        sink: Option<impl Serialize>,
        to: To,
    ) -> Result<To::Ok, To::Error>
    where
        M: Serialize,
    {
        // Looking at an idle machine gives it the time that it is owed.
        let entry = |(id, machine)| Entry { id, paused: self.is_paused(id), machine };
        let machines = self.iter().map(entry).collect();
        Saved { format: FORMAT, ids: self.ids.saved(), machines, sink }.serialize(to)
    }

    fn load<T, E: Error>(mut self, Saved { ids, machines, .. }: Loaded<M, T>) -> Result<Self, E> {
        self.ids = Ids::load(ids, machines.iter().map(|entry| entry.id).collect())
            .ok_or_else(|| E::custom("this saved engine's `ids` don't match its `machines`"))?;
        for Entry { id, paused, machine } in machines {
            self.push(id, machine);
            if paused {
                self.pause(id);
            }
        }
        Ok(self)
    }
}

impl<M: Status + Serialize> Serialize for Engine<M> {
    fn serialize<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error> {
        self.save(None::<()>, to)
    }
}

/// The sink is saved too, since it may hold outputs that nothing has drained.
impl<M: Status + Serialize, S: Serialize> Serialize for Engine<M, Labelled<S>> {
    fn serialize<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error> {
        self.save(Some(self.sink()), to)
    }
}

impl<'de, M: Status + Deserialize<'de>> Deserialize<'de> for Engine<M> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Engine::new().load(Loaded::<M, NoSink>::deserialize(from)?)
    }
}

/// An engine that was saved without a sink gets the default one.
impl<'de, M, S> Deserialize<'de> for Engine<M, Labelled<S>>
where
    M: Status + Deserialize<'de>,
    S: Default + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut saved = Loaded::<M, S>::deserialize(from)?;
        Engine::with_sink(saved.sink.take().unwrap_or_default()).load(saved)
    }
}

/// Refuses a saved sink, whose outputs would be lost.
enum NoSink {}

impl<'de> Deserialize<'de> for NoSink {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(Error::custom("this engine was saved with a sink; load it as `Engine<_, Labelled<_>>`"))
    }
}
