#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs)]
#![cfg_attr(
    not(any(feature = "sqlite", feature = "restate")),
    allow(dead_code, reason = "only `step` is of use with no host")
)]

mod client;
mod error;
pub mod limits;
mod record;
mod registry;
#[cfg(feature = "restate")]
mod restate;
#[cfg(feature = "sqlite")]
mod sqlite;
mod step;
mod task;
mod time;
mod workflow;

pub use client::{Client, MachineRef};
pub use error::Error;
pub use fsm_core::durable::{Durable, Nothing};
pub use record::open;
pub use registry::{Problem, Registry};
#[cfg(feature = "restate")]
pub use restate::Restate;
#[cfg(feature = "sqlite")]
pub use sqlite::Sqlite;
pub use step::{Input, Outcome, Output, Step, step};
pub use task::{TaskId, run_task, task_id};
pub use time::Time;
pub use workflow::Workflow;

/// Text in JSON, which is passed on without being read.
type Json = Box<serde_json::value::RawValue>;

#[cfg(all(doctest, feature = "sqlite", feature = "restate"))]
#[doc = include_str!("../../fsm-core/manual/workflows.md")]
mod manual {}
