//! A chart's structure as plain data, and a search of everything that the chart can do.
//!
//! The macro uses it to prove claims, and `fsm-core` to find paths for tests. It is a crate of its
//! own so that both run the same rules. Its interface is not stable: depend on `fsm-core`.

#![no_std]

extern crate alloc;

mod config;
pub mod graph;
mod path;
mod run;
mod search;
mod select;
mod tree;

pub use path::{Assumption, Stage, Stimulus};
pub use search::{Before, Exploration, Reset};
pub use tree::{Kind, MACHINE, Node, Scope, Tree};
