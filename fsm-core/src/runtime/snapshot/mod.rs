//! The snapshot format, version 1. `docs/snapshots.md` describes it.
//!
//! Stored snapshots must open in every later release. The order and types of the fields in `write`
//! and `read` are the format in postcard, and their names are the format in JSON.

mod configuration;
mod names;
mod read;
mod write;

pub use read::{Draft, Restored, read_into, required};
pub use serde;
pub use write::{Save, Sink, save};

pub(crate) use names::{Problem, for_each};
pub(crate) use write::List;

use crate::Machine;
use fsm_chart::{MACHINE, NodeId};

const VERSION: u32 = 1;

/// What a snapshot needs to know beyond the chart.
pub trait Layout: Machine {
    /// In written order.
    const TIMERS: &'static [TimerKey];
    /// The variants that can be deferred, or `_` for a machine with `events: Type;`.
    const DEFERRABLE: &'static [&'static str];
}

/// A timer has no name, so it is known by its place and its text.
pub struct TimerKey {
    state: NodeId,
    after: &'static str,
    to: &'static str,
    slot: usize,
}

impl TimerKey {
    pub const fn new(state: u16, after: &'static str, to: &'static str, slot: usize) -> Self {
        Self { state: NodeId(state), after, to, slot }
    }
}

/// A state's name in a snapshot, where the machine's is empty.
fn stored_name<M: Machine>(state: NodeId) -> &'static str {
    if state == MACHINE { "" } else { M::CHART.data.states[state.index()].name }
}
