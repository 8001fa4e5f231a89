//! Runs the code in the README and the manual as doctests, with every feature and crate it needs.
//! `fsm-durable` runs the page on workflows.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../fsm-core/manual/checking.md")]
mod checking {}

#[doc = include_str!("../fsm-core/manual/composing.md")]
mod composing {}

#[doc = include_str!("../fsm-core/manual/engine.md")]
mod engine {}

#[doc = include_str!("../fsm-core/manual/errors.md")]
mod errors {}

#[doc = include_str!("../fsm-core/manual/failure.md")]
mod failure {}

#[doc = include_str!("../fsm-core/manual/firmware.md")]
mod firmware {}

#[doc = include_str!("../fsm-core/manual/games.md")]
mod games {}

#[doc = include_str!("../fsm-core/manual/language.md")]
mod language {}

#[doc = include_str!("../fsm-core/manual/order.md")]
mod order {}

#[doc = include_str!("../fsm-core/manual/parsers.md")]
mod parsers {}

#[doc = include_str!("../fsm-core/manual/protocols.md")]
mod protocols {}

#[doc = include_str!("../fsm-core/manual/sheet.md")]
mod sheet {}

#[doc = include_str!("../fsm-core/manual/snapshots.md")]
mod snapshots {}

#[doc = include_str!("../fsm-core/manual/statecharts.md")]
mod statecharts {}

#[doc = include_str!("../fsm-core/manual/tasks.md")]
mod tasks {}

#[doc = include_str!("../fsm-core/manual/testing.md")]
mod testing {}

#[doc = include_str!("../fsm-core/manual/time.md")]
mod time {}

#[doc = include_str!("../fsm-core/manual/tools.md")]
mod tools {}

#[doc = include_str!("../fsm-core/manual/tracing.md")]
mod tracing {}

#[doc = include_str!("../fsm-core/manual/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../fsm-core/manual/types.md")]
mod types {}
