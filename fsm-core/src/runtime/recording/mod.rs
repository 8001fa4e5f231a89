//! What `#[fsm(tracing)]` keeps in a machine, and how a step becomes an event of the `tracing` crate.
//!
//! The recorder is there without the feature too, so that a missing feature gives only one error.

#[cfg(feature = "tracing")]
mod entry;
mod macros;
mod recorder;

#[cfg(feature = "tracing")]
pub use entry::{AsDebug, AsValue, Entry, Field};
pub use recorder::{EngineId, Recorder};
#[cfg(feature = "tracing")]
pub use tracing;
