//! Shorthand for the tests of the runtime and of snapshots.

use core::time::Duration;

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// The active states' names.
pub fn names(machine: &impl fsm_core::Machine) -> String {
    machine.active().map(|id| id.to_string()).collect::<Vec<_>>().join(" ")
}
