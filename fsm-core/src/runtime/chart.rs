//! What the generated `CHART` is made with.

pub use crate::chart::views::{chart, parent, states, transitions};
pub use fsm_chart::{Accepts, Branch, EventId, Kind, Logic, Named, NodeId, Raise, State, Times};
pub use fsm_chart::{
    Activity, Invariant, Lending, NamedTimer, NamedTimerId, Related, TransitionId,
};
pub use fsm_chart::{Block, Child, ChildId, GuardedDefer, Pause, Raised, Transition, Trigger};

pub type Data = fsm_chart::Chart<'static>;
