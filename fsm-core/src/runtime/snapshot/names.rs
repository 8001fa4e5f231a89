//! Stored names, and what they are called now.

use super::record::Item;
use super::{Layout, Problem};
use crate::StateId;
use core::fmt;
use fsm_chart::{MACHINE, NodeId, Tree};
use serde::de::{DeserializeSeed, Deserializer, Error, Visitor};

/// Turns a string into something else while it is still at hand.
pub struct Lookup<F>(pub F);

impl<'de, T, F: FnOnce(&str) -> T> DeserializeSeed<'de> for Lookup<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, name: D) -> Result<T, D::Error> {
        name.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for Lookup<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<T, E> {
        Ok((self.0)(name))
    }
}

/// A format is compiled anew for each type of visitor, so all machines share these.
pub type Find<T> = fn(&str) -> Result<T, Problem>;
type Finding<'f, T> = &'f mut dyn FnMut(&str) -> Result<T, Problem>;

pub fn look_up<'de, D: Deserializer<'de>, T>(name: D, find: Finding<'_, T>) -> Result<T, D::Error> {
    Lookup(find).deserialize(name)?.map_err(D::Error::custom)
}

/// Hands each name of a list to a function.
pub struct Names<'f>(pub Finding<'f, ()>);

impl<'de> Item<'de> for Names<'_> {
    fn read<D: Deserializer<'de>>(&mut self, name: D) -> Result<(), D::Error> {
        look_up(name, self.0)
    }
}

pub fn former<T: Copy>(names: &[(&str, T)], name: &str) -> Option<T> {
    names.iter().find(|(former, _)| *former == name).map(|&(_, now)| now)
}

/// A state or a history.
pub fn node<M: Layout>(name: &str) -> Option<NodeId> {
    let own = M::CHART.data.states[1..].iter().position(|state| state.name == name);
    own.map(|index| NodeId::at(index + 1)).or_else(|| former(M::FORMER_NODES, name).map(NodeId))
}

pub fn state<M: Layout>(name: &str) -> Result<NodeId, Problem> {
    let state = node::<M>(name).filter(|&node| !M::CHART.data.is_history(node));
    state.ok_or_else(|| Problem::Unknown("state", name.into()))
}

pub fn state_or_machine<M: Layout>(name: &str) -> Result<NodeId, Problem> {
    if name.is_empty() { Ok(MACHINE) } else { state::<M>(name) }
}

/// Whether stored targets, such as `(A,B)|stay`, are these, whatever the states were called then.
pub fn are_same_targets<M: Layout>(stored: &str, now: &str) -> bool {
    let is_joint = |c: char| "|(,)".contains(c);
    let renamed = stored
        .split(is_joint)
        .map(|name| node::<M>(name).map_or(name, |node| super::stored_name::<M>(node)));
    renamed.eq(now.split(is_joint)) && stored.matches(is_joint).eq(now.matches(is_joint))
}

pub fn read_state_id<'de, D: Deserializer<'de>, Id: StateId>(
    name: D,
    formerly: &[(&str, Id)],
) -> Result<Id, D::Error> {
    look_up(name, &mut |name| {
        let id = name.parse().ok().or_else(|| former(formerly, name));
        id.ok_or_else(|| Problem::Unknown("state", name.into()))
    })
}
