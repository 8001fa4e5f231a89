//! The futures of children by key, each child's in a box.

use super::children::{FollowHolder, TreeByKey, running};
use super::watch::CallStatus;
use super::{FollowMachine, PollTree, Round, TaskTree, Waiting};
use crate::runtime::child::{ChildKey, Holder};
use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::pin::Pin;

/// Polls them all even after a result, so that the others get their turns back.
fn poll_all<'t, K: ChildKey + 't, T: PollTree + 't>(
    trees: impl Iterator<Item = (&'t K, &'t mut Pin<Box<T>>)>,
    round: &mut Round<'_, '_>,
) -> Option<(K, T::Delivery)> {
    trees
        .filter_map(|(key, tree)| tree.as_mut().poll(round).map(|delivery| (key.clone(), delivery)))
        .last()
}

/// The listeners of children by key, for one wait.
pub struct Many<K, T>(Vec<(K, Pin<Box<T>>)>);

impl<K, T> Unpin for Many<K, T> {}

impl<K, T> Many<K, T> {
    pub const NONE: Self = Self(Vec::new());

    pub fn add(&mut self, key: K, listeners: T) {
        self.0.push((key, Box::pin(listeners)));
    }
}

impl<K: ChildKey, T: PollTree> PollTree for Many<K, T> {
    type Delivery = (K, T::Delivery);

    fn poll(mut self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Delivery> {
        poll_all(self.0.iter_mut().map(|(key, tree)| (&*key, tree)), round)
    }
}

/// The task slots of children by key. Every step looks at the slots of each child.
pub struct Keyed<K, T> {
    trees: BTreeMap<K, Pin<Box<T>>>,
    /// Makes a child's tree. This is a function pointer because a closure's type would name `T` a
    /// second time.
    new: fn() -> T,
}

impl<K, T> Unpin for Keyed<K, T> {}

pub const fn keyed<K, T>(new: fn() -> T) -> Keyed<K, T> {
    Keyed { trees: BTreeMap::new(), new }
}

impl<K: ChildKey, T: PollTree> PollTree for Keyed<K, T> {
    type Delivery = (K, T::Delivery);

    fn poll(mut self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Delivery> {
        poll_all(self.trees.iter_mut(), round)
    }
}

impl<K: ChildKey, T: TaskTree> TaskTree for Keyed<K, T> {
    fn sweep(mut self: Pin<&mut Self>, status: &CallStatus) {
        self.trees.values_mut().for_each(|tree| tree.as_mut().sweep(status));
    }

    fn take(mut self: Pin<&mut Self>, which: Waiting) -> Option<Self::Delivery> {
        let mut trees = self.trees.iter_mut();
        trees.find_map(|(key, tree)| {
            tree.as_mut().take(which).map(|delivery| (key.clone(), delivery))
        })
    }

    fn put_back(self: Pin<&mut Self>, (key, delivery): Self::Delivery) -> Option<Self::Delivery> {
        self.tree(&key).put_back(delivery).map(|delivery| (key, delivery))
    }
}

impl<K: ChildKey, T: TaskTree> TreeByKey for Keyed<K, T> {
    type Key = K;
    type Tree = T;

    fn tree(self: Pin<&mut Self>, key: &K) -> Pin<&mut T> {
        let Self { trees, new } = self.get_mut();
        trees.entry(key.clone()).or_insert_with(|| Box::pin(new())).as_mut()
    }
}

impl<H: Holder, T: FollowMachine<H::Machine>> FollowHolder<H> for Keyed<H::Key, T> {
    fn follow_each(mut self: Pin<&mut Self>, mut holder: Option<&mut H>, status: &mut CallStatus) {
        self.trees.retain(|key, tree| {
            let child = running(holder.as_deref_mut(), key);
            let is_running = child.is_some();
            tree.as_mut().follow(child, status);
            is_running
        });
    }
}
