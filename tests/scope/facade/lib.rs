//! The same charts as in the crate beside this one, under the strictest lints.

#![no_std]
#![forbid(missing_docs, unsafe_code, unused, unreachable_code, unreachable_patterns)]
#![forbid(unreachable_pub, unused_qualifications, unused_lifetimes)]
#![deny(warnings, clippy::pedantic)]

pub use machines::{sink, state_machine};

// Where `family` finds a child. For the crate beside this one, that is this crate.
use crate as other;

#[path = "../activities.rs"]
pub mod activities;
#[path = "../callers.rs"]
pub mod callers;
#[path = "../family.rs"]
pub mod family;
#[path = "../lints.rs"]
pub mod lints;
#[path = "../names.rs"]
pub mod names;
