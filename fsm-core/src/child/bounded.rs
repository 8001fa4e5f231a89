//! Children by key, up to a fixed number and with no allocation.

use crate::runtime::child::holder::{ChildBorrow, ChildKey, Holder, RunningChild};
use crate::runtime::child::{Empty, FamilyMember};
use core::{borrow::Borrow, fmt, ops::Range, time::Duration};
use fsm_chart::Array;

/// Up to this many children, comparing each key takes less time and less code than a binary search.
const FEW: usize = 16;

/// Holds the children of `child flights[id: K; N]: M;`, with no allocation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bounded<K, M, const N: usize>(
    /// Keys ascending, and the empty places last.
    Array<Option<(K, RunningChild<M>)>, N>,
);

impl<K, M, const N: usize> Bounded<K, M, N> {
    /// The child with this key.
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&M>
    where
        K: Borrow<Q>,
    {
        let mut children = self.0[self.near(key)].iter().map_while(Option::as_ref);
        children
            .find(|(other_key, _)| other_key.borrow() == key)
            .map(|(_, running)| &running.machine)
    }

    /// Whether there is a child with this key.
    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    /// How many children there are.
    pub fn len(&self) -> usize {
        self.0.partition_point(Option::is_some)
    }

    /// Whether there is no child.
    pub fn is_empty(&self) -> bool {
        !matches!(self.0.first(), Some(Some(_)))
    }

    /// Whether there is no room for another child.
    pub fn is_full(&self) -> bool {
        !matches!(self.0.last(), Some(None))
    }

    /// The children with their keys, ascending.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &M)> + Clone {
        self.0.iter().map_while(Option::as_ref).map(|(key, running)| (key, &running.machine))
    }

    /// The places that may hold this key or the next greater one.
    #[inline]
    fn near<Q: Ord + ?Sized>(&self, key: &Q) -> Range<usize>
    where
        K: Borrow<Q>,
    {
        if N <= FEW {
            return 0..N;
        }
        let is_less = |place: &Option<(K, _)>| matches!(place, Some((other_key, _)) if other_key.borrow() < key);
        let start = self.0.partition_point(is_less);
        start..N.min(start + 2)
    }

    #[inline]
    fn running(&mut self, key: &K) -> Option<&mut RunningChild<M>>
    where
        K: Ord,
    {
        let near = self.near(key);
        let mut children = self.0[near].iter_mut().map_while(Option::as_mut);
        children.find(|(other_key, _)| other_key == key).map(|(_, running)| running)
    }
}

impl<K, M, const N: usize> Default for Bounded<K, M, N> {
    #[inline]
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<K, M, const N: usize> Empty for Bounded<K, M, N> {
    const EMPTY: Self = Self(Array([const { None }; N]));
}

impl<K: fmt::Debug, M: fmt::Debug, const N: usize> fmt::Debug for Bounded<K, M, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: ChildKey, M: FamilyMember, const N: usize> Holder for Bounded<K, M, N> {
    type Key = K;
    type Machine = M;
    const ROOM: usize = N;

    #[inline]
    fn entries(&self) -> impl Iterator<Item = (&K, &M, Duration)> {
        self.iter().map(|(key, child)| (key, child, Duration::ZERO))
    }

    #[inline]
    fn visit<'h>(&'h mut self, key: &'h K) -> Option<ChildBorrow<'h, K, M>> {
        Some(ChildBorrow::new(key, self.running(key)?))
    }

    fn has_room(&self, key: &K) -> bool {
        !self.is_full() && self.get(key).is_none()
    }

    fn insert(&mut self, key: K, machine: Option<M>) {
        let Some(machine) = machine else { return };
        let mut place = self.len();
        let start = self.near(&key).start;
        let later = self.0[start..].iter().map_while(Option::as_ref);
        let goal = start + later.take_while(|(other_key, _)| *other_key < key).count();
        self.0[place] = Some((key, RunningChild::new(machine)));
        while place > goal {
            self.0.swap_with_next(place - 1);
            place -= 1;
        }
    }

    fn remove(&mut self, key: &K) -> Option<M> {
        let (start, last) =
            (self.iter().position(|(other_key, _)| other_key == key)?, self.len() - 1);
        for place in start..last {
            self.0.swap_with_next(place);
        }
        self.0[last].take().map(|(_, running)| running.machine)
    }

    #[inline]
    fn key_after(&self, last: Option<&K>) -> Option<K> {
        let places = self.0[last.map_or(0..N, |last| self.near(last))].iter();
        places.map_while(Option::as_ref).map(|(key, _)| key).find(|&key| Some(key) > last).cloned()
    }

    #[cfg(feature = "run")]
    #[inline]
    fn machine(&mut self, key: &K) -> Option<&mut M> {
        self.running(key).map(|running| &mut running.machine)
    }

    #[inline]
    fn machines(&mut self) -> impl Iterator<Item = (&K, &mut M)> {
        self.0
            .iter_mut()
            .map_while(Option::as_mut)
            .map(|(key, running)| (&*key, &mut running.machine))
    }
}
