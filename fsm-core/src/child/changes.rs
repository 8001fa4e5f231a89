//! Which children with no limit a runner has to look at again.

use alloc::collections::BTreeSet;

/// Once more than one child in this many has changed, looking at all costs less than listing them.
const SHARE: usize = 8;
const LEAST_ROOM: usize = 2;

pub struct Changes<K> {
    /// The children that may have lost a task, or are gone.
    pub unswept: Changed<K>,
    /// The children that may have a task to start.
    pub unstarted: Changed<K>,
}

/// Some of the children. It is all of them until a runner has looked, so with no runner nothing is
/// listed.
pub enum Changed<K> {
    All,
    Few { keys: BTreeSet<K>, room: usize },
}

impl<K> Changes<K> {
    pub const ALL: Self = Self { unswept: Changed::All, unstarted: Changed::All };
}

/// No runner has looked at a copy.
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
    /// None of this many children.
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
