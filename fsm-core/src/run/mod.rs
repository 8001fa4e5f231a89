//! Running a machine's tasks, listeners and timers on any executor. Needs the `run` feature.
//!
//! A machine with a `task`, a `listen` or `#[fsm(run)]` has `runner(clock)`, which gives a
//! [`Runner`], and `run(clock, …)`, which steps one until the machine has finished.

mod calls;
mod clock;
mod driver;
#[cfg(feature = "embassy")]
mod embassy;
mod steps;
mod timekeeper;
#[cfg(feature = "tokio")]
mod tokio;

#[cfg(feature = "embassy")]
pub use self::embassy::Embassy;
#[cfg(feature = "tokio")]
pub use self::tokio::Tokio;
pub use calls::{Runner, to_the_end, to_the_end_async};
pub use clock::Clock;
