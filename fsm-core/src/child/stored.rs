//! Children in a snapshot: a list of `key` and `machine`, or for a single child a list of at most
//! one machine. Not every format can tell a `None` from what is missing.

use super::{Bounded, Single};
use crate::Machine;
use crate::runtime::child::FamilyMember;
use crate::runtime::child::holder::{ChildKey, FailureFlag, Holder};
use crate::runtime::snapshot::{Checked, List, Problem, for_each};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Keyed<K, M> {
    key: K,
    machine: M,
}

/// This trait and `DeserializeChild` exist only to explain the error for a child that has no
/// snapshots.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be saved with its parent",
    label = "a child with no snapshots",
    note = "add `#[fsm(serde)]` to `{Self}`"
)]
pub trait SerializeChild: Serialize {}

#[diagnostic::do_not_recommend]
impl<M: Serialize> SerializeChild for M {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be restored with its parent",
    label = "a child with no snapshots",
    note = "add `#[fsm(serde)]` to `{Self}`"
)]
pub trait DeserializeChild<'de>: Deserialize<'de> {}

#[diagnostic::do_not_recommend]
impl<'de, M: Deserialize<'de>> DeserializeChild<'de> for M {}

fn add<H: Holder>(holder: &mut H, key: H::Key, machine: H::Machine) -> Result<(), Problem> {
    if !holder.has_room(&key) {
        return Err(Problem::NoRoomForChild(H::Machine::CHART.name()));
    }
    holder.insert(key, Some(machine));
    Ok(())
}

fn read_keyed<'de, H, D>(deserializer: D) -> Result<H, D::Error>
where
    H: Holder<Key: Deserialize<'de>, Machine: Deserialize<'de>> + Default,
    D: Deserializer<'de>,
{
    let mut holder = H::default();
    for_each(deserializer, |Keyed { key, machine }| add(&mut holder, key, machine))?;
    Ok(holder)
}

impl<M: SerializeChild, F> Serialize for Single<M, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        List(self.get().into_iter()).serialize(serializer)
    }
}

impl<'de, M: FamilyMember + DeserializeChild<'de>, F: FailureFlag> Deserialize<'de>
    for Single<M, F>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut holder = Self::default();
        for_each(deserializer, |machine| add(&mut holder, (), machine))?;
        Ok(holder)
    }
}

impl<K: Serialize, M: SerializeChild, const N: usize> Serialize for Bounded<K, M, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        List(self.iter().map(|(key, machine)| Keyed { key: Checked("key", key), machine }))
            .serialize(serializer)
    }
}

impl<'de, K, M, const N: usize> Deserialize<'de> for Bounded<K, M, N>
where
    K: ChildKey + Deserialize<'de>,
    M: FamilyMember + DeserializeChild<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_keyed(deserializer)
    }
}

#[cfg(feature = "alloc")]
impl<K: ChildKey + Serialize, M: FamilyMember + SerializeChild> Serialize
    for super::Growable<K, M>
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.entries().any(|(.., untold)| !untold.is_zero()) {
            return Err(serde::ser::Error::custom(format_args!(
                "a call was cut short before every `{}` knew the time; `advance` by zero first",
                M::CHART.name()
            )));
        }
        List(self.iter().map(|(key, machine)| Keyed { key: Checked("key", key), machine }))
            .serialize(serializer)
    }
}

#[cfg(feature = "alloc")]
impl<'de, K, M> Deserialize<'de> for super::Growable<K, M>
where
    K: ChildKey + Deserialize<'de>,
    M: FamilyMember + DeserializeChild<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_keyed(deserializer)
    }
}
