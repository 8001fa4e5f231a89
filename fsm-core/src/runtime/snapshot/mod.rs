//! The snapshot format. `manual/snapshots.md` describes it.
//!
//! Stored snapshots must open in every later release. The order and types of the keys in `write`,
//! `read` and `entries` are the format in postcard, and their names are the format in JSON.

mod configuration;
mod done;
mod entries;
mod formats;
mod matching;
mod names;
mod probe;
mod problem;
mod read;
mod record;
mod values;
mod write;

pub use entries::defer;
pub use matching::{Identity, Spelling};
pub use names::read_state_id;
pub use read::Restored;
pub use serde;
pub use values::{Draft, read_into, required};
pub use write::{Save, Sink, With, WriteField, save};

#[cfg(feature = "durable")]
pub(crate) use probe::Probe;
pub(crate) use problem::Problem;
pub(crate) use record::for_each;
pub(crate) use write::{Checked, List};

use crate::Machine;
use fsm_chart::{MACHINE, NodeId};

const VERSION: u32 = 3;
const NAME: &str = "Snapshot";
/// Version 1 has the first six.
const KEYS: [&str; 9] =
    ["version", "active", "fields", "timers", "history", "deferred", "none", "tasks", "done"];

/// What a snapshot needs to know beyond the chart.
pub trait Layout: Machine {
    /// The chart's timers, in written order.
    const TIMERS: &'static [Identity] = &[];
    /// The chart's tasks, in written order.
    const TASKS: &'static [Identity] = &[];
    /// The variants that can wait, or `_` for a machine with `events: Type;`.
    const DEFERRABLE: &'static [&'static str] = &[];
    /// What `was` says of states and histories, and of those variants.
    const FORMER_NODES: &'static [(&'static str, u16)] = &[];
    const FORMER_EVENTS: &'static [(&'static str, usize)] = &[];
    /// By task and listener: the name that its deferred result has for it, and then its former ones.
    const SOURCES: &'static [&'static [&'static str]] = &[];
    /// What `removed` says, each with its state.
    const REMOVED: &'static [(u16, &'static str)] = &[];
}

/// A state's name in a snapshot, where the machine's is empty.
fn stored_name<M: Machine>(state: NodeId) -> &'static str {
    if state == MACHINE { "" } else { M::CHART.data.states[state.index()].name }
}
