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

/// Where in one of the chart's lists the last name was found. A snapshot is saved in written order,
/// so searches that go on from there take one pass over the list between them.
#[derive(Default)]
pub struct Bookmark(usize);

impl Bookmark {
    /// What `pick` makes of the next item that it accepts. It goes round to the start if need be.
    pub fn find<I, T>(&mut self, list: &[I], pick: impl Fn(usize, &I) -> Option<T>) -> Option<T> {
        let mut places = (self.0..list.len()).chain(0..self.0);
        let (place, found) =
            places.find_map(|place| Some((place, pick(place, list.get(place)?)?)))?;
        self.0 = place;
        Some(found)
    }
}

/// Looks a stored name up in a chart. This type and the next hide the machine's type, because a
/// format is compiled anew for each type of visitor.
pub type Find<T> = fn(&str, &mut Bookmark) -> Result<T, Problem>;
pub type Finding<'f, T> = &'f mut dyn FnMut(&str) -> Result<T, Problem>;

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
pub fn node<M: Layout>(name: &str, last: &mut Bookmark) -> Option<NodeId> {
    let found = last.find(&M::CHART.data.states[1..], |index, state| {
        (state.name == name).then(|| NodeId::at(index + 1))
    });
    found.or_else(|| former(M::FORMER_NODES, name).map(NodeId))
}

pub fn state<M: Layout>(name: &str, last: &mut Bookmark) -> Result<NodeId, Problem> {
    let state = node::<M>(name, last).filter(|&node| !M::CHART.data.is_history(node));
    state.ok_or_else(|| Problem::Unknown("state", name.into()))
}

pub fn state_or_machine<M: Layout>(name: &str, last: &mut Bookmark) -> Result<NodeId, Problem> {
    if name.is_empty() { Ok(MACHINE) } else { state::<M>(name, last) }
}

/// Whether stored targets, such as `(A,B)|stay`, are these, whatever the states were called then.
pub fn are_same_targets<M: Layout>(stored: &str, now: &str) -> bool {
    let is_joint = |c: char| "|(,)".contains(c);
    let renamed = stored.split(is_joint).map(|name| {
        former(M::FORMER_NODES, name).map_or(name, |node| super::stored_name::<M>(NodeId(node)))
    });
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
