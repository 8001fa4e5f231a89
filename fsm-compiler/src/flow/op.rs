//! The operations that a step is made of.

use super::Borrows;
use crate::ids::{SnippetId, UnpackId};
use crate::model::Guard;
use crate::plan::Action;
use crate::rust::Pattern;
use fsm_chart::{BranchId, EventId, NodeId, TransitionId};

pub type Ops<'m> = Vec<Op<'m>>;

/// One operation of a step. `flow` builds a tree of these, and `emit/step` writes the tokens for
/// each.
pub enum Op<'m> {
    /// What the body declares is dropped at its end.
    Scope(Ops<'m>),
    If(Test, Ops<'m>),
    Reply(Reply),
    /// Brings fields into scope under their own names.
    Borrow(Borrows),
    /// In a walk over the active states: the piece of code with this number, which `emit/walk.rs`
    /// supplies.
    Code {
        number: usize,
        uses_machine: bool,
    },

    // Selecting a transition.
    MatchInner(InnerMatch<'m>),
    /// A state's loop under `feed`: the body runs again after each `Reply::NextByte`.
    EachByte(Ops<'m>),
    /// The first attempt whose pattern and guard accept the event runs its body.
    MatchEvent(Vec<Attempt<'m>>),
    /// Tries a transition that has no pattern.
    Attempt(Attempt<'m>),
    /// An arm for each state that the step may be told is done.
    MatchDone(Vec<(NodeId, Ops<'m>)>),
    /// Forwards the event to a child, and replies unless the child gives it back.
    Forward(TransitionId, Borrows),
    /// Notes that the event is deferred by a `defer … if`, and not by a plain `defer`.
    NoteDeferredByGuard,

    // Asking whether an event would be taken.
    /// Answers yes if there is room to defer the event, and else ends the search from this leaf.
    AskForRoom,
    /// Asks each region. The search has ended if it has in all of them.
    AskRegions(Vec<Ops<'m>>),

    // A step that regions share.
    /// Tries states from each active leaf outward, until one selects or defers.
    Search(Vec<(NodeId, Ops<'m>)>),
    Select(TransitionId),
    DeferInSearch,
    /// Does the work of the selected transitions, in the order that the runtime gives.
    TakeSelected(Vec<(Work, Ops<'m>)>),
    /// Tells the search what a branch that was decided late has left.
    NoteLeft(BranchId),
    /// Handles the error that has interrupted an entry, and then enters the remaining states.
    FinishEntering,
    /// Each region's turn to select, in place of the search.
    Turns(Vec<Ops<'m>>),
    /// Notes the transition that a turn has selected, by its number in the region.
    Pick {
        turn: usize,
        number: usize,
        moves: bool,
    },
    MatchPick {
        turn: usize,
        arms: Vec<(usize, Ops<'m>)>,
    },
    /// Has rustc check that the pattern leaves the event whole for the other regions.
    RequireCopy {
        transition: TransitionId,
        is_bound_again: bool,
    },
    /// Matches the transition's pattern again, for its bindings.
    BindAgain(TransitionId, Ops<'m>),

    // Taking a transition.
    /// Brings what an `if let` guard has bound into scope.
    UnpackGuard(TransitionId),
    /// Takes the bytes that go with the one which the transition has accepted.
    TakeRun(TransitionId),
    Try(TransitionId),
    Choose(Choice<'m>),
    /// Enters or leaves a state, for this transition if only one can be the cause.
    Run(Action, Option<TransitionId>),
    /// Tells the trace, the model checker and debuggers that the branch is taken.
    Announce(BranchId),
    /// The branch's `do` block.
    Do(BranchId),
    /// A `do` block that works on the state in place, and poisons the machine if it is cut short.
    DoInPlace(SnippetId, Borrows),
    /// Marks the events that a guard has deferred to be tried again.
    WakeGuarded,
    /// Takes the state out of the machine. What the body doesn't move is dropped at its end.
    TakeState(Borrows, Ops<'m>),
    /// Builds the target's states, stops the timers of those that are left, and stores the new ones.
    Store(BranchId),
    /// Calls the function for all of a flattened transition but its exits.
    Arrive(TransitionId),
}

/// The condition of an `Op::If`.
pub enum Test {
    Finished,
    Unfinished,
    IsIn(NodeId),
    /// Whether an active state isn't paused.
    Unpaused(NodeId),
    /// Whether the error being handled comes from this state, or from one inside it.
    HoldsFailed(NodeId),
    /// Whether no `on error` has left this state since one of its transitions was selected.
    StillSelected(NodeId),
    IsSlot(usize),
    IsAnyEvent(Vec<EventId>),
    /// Whether a final state's field matches its pattern in `on done(…)`.
    Unpacks(UnpackId),
    SearchGoesOn,
    AnySelected,
    IsDeferred,
}

/// How a step ends. The last three variants end only a round of a loop, or a region's turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    Taken(bool),
    Transitioned,
    Stayed,
    Unhandled,
    /// The step gives the event back as `Outcome::Full`, and its caller keeps it if there is room.
    Defer,
    /// `Transitioned` or `Stayed`, as the shared step says.
    AsShared,
    /// Goes on with the loop around, which is the search or the settling.
    Continue,
    /// Goes on with the state's loop. At the end of the input it is `Stayed`.
    NextByte,
    EndOfTurn,
}

/// A `match` on the active inner state of a state.
pub struct InnerMatch<'m> {
    pub of: NodeId,
    /// Whether the arm around this `match` has bound that inner state. If not, the `match` starts
    /// at the machine's state.
    pub is_bound: bool,
    pub arms: Vec<StateArm<'m>>,
}

pub struct StateArm<'m> {
    pub state: NodeId,
    /// What the arm's pattern binds.
    pub borrows: Borrows,
    pub body: Ops<'m>,
}

/// A transition or a `defer` that is tried.
pub struct Attempt<'m> {
    pub head: Head<'m>,
    /// The attempt is skipped while this state is paused.
    pub unless_paused: Option<NodeId>,
    pub guard: Option<&'m Guard>,
    /// What the guard borrows.
    pub borrows: Borrows,
    pub body: Ops<'m>,
}

/// The pattern of an attempt's `match` arm.
pub enum Head<'m> {
    /// The transition's own pattern, if it has one.
    Transition(TransitionId),
    /// These declared events, whatever their payloads.
    Events(Vec<EventId>),
    Pattern(&'m Pattern),
}

/// A piece of a shared step.
#[derive(Clone, Copy)]
pub enum Work {
    Exit(NodeId),
    Take(TransitionId),
    Enter(NodeId),
}

/// A transition's `match`.
pub struct Choice<'m> {
    pub transition: TransitionId,
    /// What comes before the `match` and shares its scope.
    pub before: Ops<'m>,
    pub arms: Vec<Ops<'m>>,
    /// For each arm, what runs once that scope has ended. If this is empty, the arms do all the
    /// work.
    pub after: Vec<Ops<'m>>,
}

impl<'m> Op<'m> {
    /// The lists of operations directly inside this one, in the order of the code.
    pub fn bodies(&mut self) -> Vec<&mut Ops<'m>> {
        match self {
            Op::Scope(body)
            | Op::If(_, body)
            | Op::EachByte(body)
            | Op::BindAgain(_, body)
            | Op::TakeState(_, body) => {
                vec![body]
            }
            Op::MatchInner(inner_match) => {
                inner_match.arms.iter_mut().map(|arm| &mut arm.body).collect()
            }
            Op::MatchEvent(attempts) => {
                attempts.iter_mut().map(|attempt| &mut attempt.body).collect()
            }
            Op::Attempt(attempt) => vec![&mut attempt.body],
            Op::MatchDone(arms) | Op::Search(arms) => {
                arms.iter_mut().map(|arm| &mut arm.1).collect()
            }
            Op::TakeSelected(arms) => arms.iter_mut().map(|arm| &mut arm.1).collect(),
            Op::MatchPick { arms, .. } => arms.iter_mut().map(|arm| &mut arm.1).collect(),
            Op::AskRegions(bodies) | Op::Turns(bodies) => bodies.iter_mut().collect(),
            Op::Choose(Choice { before, arms, after, .. }) => {
                [before].into_iter().chain(arms).chain(after).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Whether nothing that follows these operations runs once they have.
pub fn ends_with_reply(ops: &[Op<'_>]) -> bool {
    matches!(ops.last(), Some(Op::Reply(_)))
}
