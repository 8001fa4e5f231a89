//! What a machine gives a runner, its own or that of a machine around it.

use super::Op;
use crate::ids::FunctionId;
use crate::rust::Code;
use fsm_chart::{ActivityId, ChildId};

pub struct Runner<'m> {
    /// Whether it has `runner` and `run` itself.
    pub is_root: bool,
    /// Whether a call has work before its event or its timers.
    pub opens: bool,
    /// By activity: what makes a task's future. Empty for a listener.
    pub makers: Vec<Vec<Op<'m>>>,
    /// By child: what starts the tasks of each.
    pub visits: Vec<Vec<Op<'m>>>,
    pub listeners: Vec<Op<'m>>,
}

pub enum Running<'m> {
    /// Gives the context its name.
    NameContext(Kept),
    /// `[borrow]` comes before the listener's guard.
    AskListener(ActivityId, &'m Code),
    /// `[what makes its future]`
    Listen(ActivityId),
    StartChildren(ChildId),
    ListenToChildren(ChildId),
    /// `[Receive or Deliver…]`
    MatchFound,
    /// An arm for the machine's own results. `[…]` offers one to this step.
    Receive(FunctionId),
    /// An arm for a child's.
    InChild(ChildId),
    Deliver(ChildId),
}

/// How long code may keep the context.
#[derive(Clone, Copy)]
pub enum Kept {
    NotAtAll,
    WhileWaiting,
    ForTheVisit,
}
