//! The futures of children by key, each child's in a box.

use super::children::Trees;
use super::watch::Board;
use super::{Polled, Round, Slots, Waiting};
use crate::runtime::child::Key;
use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::pin::Pin;

/// Polls them all, since after a result the rest may still be dealt their turns.
fn poll_all<'t, K: Key + 't, T: Polled + 't>(
    trees: impl Iterator<Item = (&'t K, &'t mut Pin<Box<T>>)>,
    round: &mut Round<'_, '_>,
) -> Option<(K, T::Found)> {
    trees
        .filter_map(|(key, tree)| tree.as_mut().poll(round).map(|found| (key.clone(), found)))
        .last()
}

/// Their listeners, for one wait.
pub struct Many<K, T>(Vec<(K, Pin<Box<T>>)>);

impl<K, T> Unpin for Many<K, T> {}

impl<K, T> Many<K, T> {
    pub const NONE: Self = Self(Vec::new());

    pub fn add(&mut self, key: K, listeners: T) {
        self.0.push((key, Box::pin(listeners)));
    }
}

impl<K: Key, T: Polled> Polled for Many<K, T> {
    type Found = (K, T::Found);

    fn poll(mut self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Found> {
        poll_all(self.0.iter_mut().map(|(key, tree)| (&*key, tree)), round)
    }
}

/// Their slots, each child's with whether it is still wanted.
pub struct Keyed<K, T, New> {
    trees: BTreeMap<K, (Pin<Box<T>>, bool)>,
    new: New,
}

impl<K, T, New> Unpin for Keyed<K, T, New> {}

pub const fn keyed<K, T, New: Fn() -> T>(new: New) -> Keyed<K, T, New> {
    Keyed { trees: BTreeMap::new(), new }
}

impl<K: Key, T: Polled, New> Polled for Keyed<K, T, New> {
    type Found = (K, T::Found);

    fn poll(mut self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<Self::Found> {
        poll_all(self.trees.iter_mut().map(|(key, (tree, _))| (key, tree)), round)
    }
}

impl<K: Key, T: Slots, New: Fn() -> T> Slots for Keyed<K, T, New> {
    fn sweep(mut self: Pin<&mut Self>, board: &Board) {
        self.trees.values_mut().for_each(|(tree, _)| tree.as_mut().sweep(board));
    }

    fn take(mut self: Pin<&mut Self>, which: Waiting) -> Option<Self::Found> {
        let mut trees = self.trees.iter_mut();
        trees.find_map(|(key, (tree, _))| {
            tree.as_mut().take(which).map(|found| (key.clone(), found))
        })
    }

    fn put_back(self: Pin<&mut Self>, (key, found): Self::Found) -> Option<Self::Found> {
        self.tree(&key).put_back(found).map(|found| (key, found))
    }
}

impl<K: Key, T: Slots, New: Fn() -> T> Trees for Keyed<K, T, New> {
    type Key = K;
    type Tree = T;

    fn tree(self: Pin<&mut Self>, key: &K) -> Pin<&mut T> {
        let Self { trees, new } = self.get_mut();
        let (tree, is_wanted) = trees.entry(key.clone()).or_insert_with(|| (Box::pin(new()), true));
        *is_wanted = true;
        tree.as_mut()
    }

    fn tidy(mut self: Pin<&mut Self>) {
        self.trees.retain(|_, (_, is_wanted)| core::mem::take(is_wanted));
    }
}
