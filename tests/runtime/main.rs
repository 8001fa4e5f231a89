//! What `fsm-core` offers around a machine.

mod chart;
mod dynamic;
mod engine;
mod engine_outputs;
mod engine_saving;
mod families;
mod formats;
mod helpers;
pub mod recording;
mod snapshots;

use helpers::{ms, names};
