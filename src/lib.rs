//! Runs the code in the README and the manual as doctests.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/async.md")]
mod asynchronous {}

#[doc = include_str!("../docs/comparison.md")]
mod comparison {}

#[doc = include_str!("../docs/checking.md")]
mod checking {}

#[doc = include_str!("../docs/composing.md")]
mod composing {}

#[doc = include_str!("../docs/diagrams.md")]
mod diagrams {}

#[doc = include_str!("../docs/dynamic.md")]
mod dynamic {}

#[doc = include_str!("../docs/engine.md")]
mod engine {}

#[doc = include_str!("../docs/errors.md")]
mod errors {}

#[doc = include_str!("../docs/failure.md")]
mod failure {}

#[doc = include_str!("../docs/language.md")]
mod language {}

#[doc = include_str!("../docs/proofs.md")]
mod proofs {}

#[doc = include_str!("../docs/snapshots.md")]
mod snapshots {}

#[doc = include_str!("../docs/statecharts.md")]
mod statecharts {}

#[doc = include_str!("../docs/tools.md")]
mod tools {}

#[doc = include_str!("../docs/tracing.md")]
mod tracing {}

#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../docs/types.md")]
mod types {}

#[doc = include_str!("../docs/typestate.md")]
mod typestate {}
