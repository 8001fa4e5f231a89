//! Gives out the machines' ids, and finds each machine's index in the running order.

use alloc::vec::Vec;
use slotmap::SlotMap;

slotmap::new_key_type! {
    /// Identifies a machine in the engine that registered it. After the machine is removed, the id
    /// matches no other machine until its slot has been reused 2³¹ times.
    pub struct MachineId;
}

/// The ids of an engine's machines. When a machine is removed, its id is *retired*.
///
/// A `SlotMap` doesn't save the order in which it reuses its free slots, so a loaded one would give
/// other ids than the original. For that reason a retired id stays in the map until its slot is needed,
/// with a value that records its place in that order.
#[derive(Clone, Default)]
pub struct Ids {
    /// Each machine's index in `running`, and the `mark` of each retired id.
    indices: SlotMap<MachineId, usize>,
    running: Vec<MachineId>,
    /// The slot of the last of these is reused first.
    retired: Vec<MachineId>,
}

/// What stands in the map for the id at this place in `retired`. A map has fewer slots than
/// `u32::MAX`, so a mark is never a machine's index.
fn mark(place: usize) -> usize {
    u32::MAX as usize - place
}

impl Ids {
    #[inline]
    pub fn running(&self) -> &[MachineId] {
        &self.running
    }

    #[inline]
    pub fn index(&self, id: MachineId) -> Option<usize> {
        self.indices.get(id).copied().filter(|&index| index < self.running.len())
    }

    /// Makes a new id, which comes last in the running order.
    pub fn push(&mut self) -> MachineId {
        if let Some(retired) = self.retired.pop() {
            self.indices.remove(retired);
        }
        let id = self.indices.insert(self.running.len());
        self.running.push(id);
        id
    }

    /// Retires an id, and returns the index that it had. The last id takes that index.
    pub fn swap_remove(&mut self, id: MachineId) -> Option<usize> {
        let index = self.index(id)?;
        self.running.swap_remove(index);
        if let Some(&moved) = self.running.get(index) {
            self.indices[moved] = index;
        }
        self.indices[id] = mark(self.retired.len());
        self.retired.push(id);
        Some(index)
    }
}

#[cfg(feature = "serde")]
impl Ids {
    /// The part that is saved, beside the running order.
    pub fn saved(&self) -> &SlotMap<MachineId, usize> {
        &self.indices
    }

    /// Returns `None` if the two don't belong together.
    pub fn load(indices: SlotMap<MachineId, usize>, running: Vec<MachineId>) -> Option<Self> {
        let mut retired = Vec::from_iter(indices.keys().filter(|&id| indices[id] >= running.len()));
        retired.sort_unstable_by_key(|&id| core::cmp::Reverse(indices[id]));
        let is_whole = indices.len() == running.len() + retired.len()
            && running.iter().enumerate().all(|(index, &id)| indices.get(id) == Some(&index))
            && retired.iter().enumerate().all(|(place, &id)| indices[id] == mark(place));
        is_whole.then_some(Self { indices, running, retired })
    }
}
