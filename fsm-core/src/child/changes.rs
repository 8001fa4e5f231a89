//! Tracks which children of a `Growable` have changed, so that a runner needn't look at all of
//! them.

use alloc::collections::BTreeSet;

/// Once more than one child in this many has changed, looking at all costs less than listing them.
const SHARE: usize = 8;
const LEAST_ROOM: usize = 2;

/// What has changed since the runner last looked.
pub struct Changes<K> {
    /// The children that may have lost a task, or are gone.
    pub unswept: Changed<K>,
    /// The children that may have a task to start.
    pub unstarted: Changed<K>,
}

/// A set of changed children. It starts as `All` and stays so until a runner has looked. So a
/// machine with no runner lists no keys.
pub enum Changed<K> {
    All,
    Few { keys: BTreeSet<K>, room: usize },
}

impl<K> Changes<K> {
    pub const ALL: Self = Self { unswept: Changed::All, unstarted: Changed::All };
}

/// No runner has looked at a copy, so all its children count as changed.
impl<K> Clone for Changes<K> {
    fn clone(&self) -> Self {
        Self::ALL
    }
}

impl<K: Ord + Clone> Changes<K> {
    pub fn note(&mut self, key: &K) {
        self.unswept.add(key);
        self.unstarted.add(key);
    }
}

impl<K: Ord + Clone> Changed<K> {
    /// An empty set, with room to suit a holder of this many children.
    pub fn none_of(children: usize) -> Self {
        Changed::Few { keys: BTreeSet::new(), room: children / SHARE + LEAST_ROOM }
    }

    fn add(&mut self, key: &K) {
        if let Changed::Few { keys, room } = self {
            if keys.len() < *room {
                keys.insert(key.clone());
            } else if !keys.contains(key) {
                *self = Changed::All;
            }
        }
    }
}
