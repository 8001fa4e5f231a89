//! A chart as plain data, and the one statement of each rule of the order of work.
//!
//! The compiler, the runtime, snapshots, proofs and test paths all follow these rules. The
//! interface is not stable: depend on `fsm-core`.
//!
//! | Rule | Stated in |
//! |---|---|
//! | what a transition leaves, what it enters, what is done, what is passed over | [`Rules`] |
//! | selecting, conflicts, and the phases of a step | [`SharedStep`] |
//! | settling | [`SETTLING`] |

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod build;
mod chart;
#[cfg(feature = "diagram")]
pub mod diagram;
mod ids;
mod impossible;
mod rules;
#[cfg(feature = "alloc")]
pub mod search;
mod step;
mod tree;

pub use chart::{
    Accepts, Activity, Block, Branch, Chart, Child, Cover, GuardedDefer, Invariant, Lending, List,
    Logic, Named, NamedTimer, Pause, Raise, Raised, Related, State, Times, Transition, Trigger,
};
pub use ids::{
    ActivityId, ActivityIds, BranchId, ChildId, ChildIds, EventId, EventIds, MACHINE, NamedTimerId,
    NamedTimerIds, NodeId, NodeIds, TransitionId, TransitionIds,
};
pub use impossible::{Array, at, at_mut, impossible};
#[cfg(feature = "alloc")]
pub use rules::Scope;
pub use rules::{Entry, Extent, Rules, SETTLING, Settling};
pub use step::{Selected, SharedStep, Work};
pub use tree::{InnerStates, Kind, Node, Outward, Tree};
