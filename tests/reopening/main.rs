//! Snapshots of awkward values and of charts that have changed, reopened in every format.

mod changes;
#[path = "../runtime/formats.rs"]
#[expect(dead_code, reason = "no stored file is read here")]
mod formats;
#[path = "../runtime/helpers.rs"]
mod helpers;
mod renamed_timers;
mod values;

use helpers::{ms, names};
