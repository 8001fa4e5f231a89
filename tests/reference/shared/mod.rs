//! What surrounds a machine under test. This folder is also the library of the generated crate, so
//! the real machine and the interpreter live in the same world and get the same calls.

mod audit;
#[allow(dead_code, reason = "only the generated crate calls it")]
pub mod harness;
pub mod script;
pub mod world;
