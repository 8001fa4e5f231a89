//! [manual]: crate::manual
//! [tutorial]: crate::manual::tutorial
//!
#![doc = include_str!("../README.md")]
#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs, missing_debug_implementations)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod chart;
#[cfg(feature = "check")]
pub mod check;
pub mod child;
#[cfg(feature = "durable")]
pub mod durable;
#[cfg(feature = "alloc")]
pub mod dynamic;
#[cfg(feature = "engine")]
pub mod engine;
mod features;
// Its code needs other crates, so the root package runs it as doctests.
#[cfg(all(doc, not(doctest)))]
#[cfg_attr(docsrs, doc(auto_cfg = false))]
pub mod manual;
mod outcome;
#[cfg(feature = "run")]
pub mod run;
#[doc(hidden)]
#[allow(missing_debug_implementations, reason = "only generated code uses it")]
pub mod runtime;
mod sink;
mod state_id;
mod trace;
mod traits;

pub use chart::Chart;
pub use outcome::{FeedError, Interrupted, Outcome};
pub use sink::{Sink, sink};
pub use state_id::{Active, StateId, UnknownState};
pub use trace::Step;
pub use traits::{
    AsyncHandle, AsyncUpdate, Handle, Machine, Reactive, Status, Update, UpdateShared,
};

/// Compiles a chart into a struct, its enums and its methods.
///
/// The [`manual`] describes the language, its [sheet](manual::sheet) has every construct on one page,
/// and [`manual::generated`] shows what a chart becomes.
#[macro_export]
macro_rules! state_machine {
    // `$crate` lets the expansion find this crate under any name.
    ($($chart:tt)*) => { $crate::runtime::compile! { [$crate] [] $($chart)* } };
}
