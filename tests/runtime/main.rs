//! What `fsm-core` offers around a machine.

mod changes;
mod chart;
mod dynamic;
mod engine;
mod engine_outputs;
mod engine_saving;
mod families;
mod formats;
mod renamed_timers;
mod snapshots;

use core::time::Duration;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// The active states' names.
fn names(machine: &impl fsm_core::Machine) -> String {
    machine.active().map(|id| id.to_string()).collect::<Vec<_>>().join(" ")
}
