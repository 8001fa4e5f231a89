//! What operations take: tests, the heads of arms, replies, loans and steps.

use super::{Op, Part};
use crate::ids::{FieldId, SlotId, UnpackId};
use crate::rust::{Attr, Binding, Code, Link, Pattern};
use fsm_chart::{ActivityId, ChildId, EventId, NamedTimerId, NodeId, TransitionId};

/// When a timer counts from.
#[derive(Clone, Copy)]
pub enum Since {
    /// The machine's own time.
    Step,
    /// That, and as long as the call has awaited.
    LastAwait,
    /// When it was last due.
    Due,
}

/// The runtime's `Chore`.
#[derive(Clone, Copy)]
pub enum Chore {
    Open,
    Fire,
    Frame,
    Leave,
    Recover,
}

pub enum Test<'m> {
    /// Keeps what follows from being called unreachable.
    True,
    Finished,
    NotFinished,
    NotPoisoned,
    /// Like `Finished`, for a machine that may be poisoned.
    HasFinished,
    AnyError,
    ChecksInvariants,
    IsIn(NodeId),
    IsSlot(SlotId),
    IsUnstarted(SlotId),
    /// With no time passing. It binds the slot.
    AnyTimerIsDue,
    /// Takes a `restart!`, or else a `cancel!`.
    IsRequested(NamedTimerId, bool),
    IsRunning(ActivityId),
    SearchGoesOn,
    AnyDeferredIsDue,
    IsChore(Chore),
    /// Whether a final state's field matches its pattern.
    Unpacks(UnpackId),
    /// By their places among the regions that note it.
    AllFinished(Vec<usize>),
    IsAnyEvent(Vec<EventId>),
    AnySelected,
    IsDeferred,
    Remembers(NodeId, NodeId),
    /// The event's pattern again, for its bindings.
    Rebinds(&'m Pattern),
}

pub enum Subject<'m> {
    Event,
    LentEvent,
    Choice(&'m Code),
    Arm,
    Done,
    Id,
    Searched,
    Work,
    /// In this turn.
    Picked(usize),
}

pub enum Head<'m> {
    Otherwise,
    Number(usize),
    Id(NodeId),
    /// With the states that decide whether it is still done.
    Done(NodeId, Vec<NodeId>),
    Events(Vec<EventId>),
    EventPattern(&'m Pattern),
    Choice(&'m Pattern, Option<&'m Code>),
    Searched(NodeId),
    Exit(NodeId),
    Take(TransitionId),
    Enter(NodeId),
}

#[derive(Clone, Copy)]
pub enum Each {
    SearchedState,
    Work,
    RoundOfSettling,
    DueTimer,
    MissedTimer,
    ActiveState { backwards: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    Taken(bool),
    Transitioned,
    Stayed,
    Unhandled,
    /// `Rejected` if a guard said no, and else `Unhandled`.
    Refused,
    /// An event to be deferred comes back as `Full`.
    Full,
    /// `Transitioned` or `Stayed`, as the shared step says.
    AsMoved,
    /// Goes on with the loop around.
    Continue,
    EndOfTurn,
}

pub struct Attempt<'m> {
    /// For a `defer … if`, a number beyond those of the transitions.
    pub transition: TransitionId,
    pub attrs: &'m [Attr],
    /// With one it is an arm, and without an `if`.
    pub pattern: Option<&'m Pattern>,
    /// Unless this is empty, the arm is for these events, whatever their payloads.
    pub events: Vec<EventId>,
    /// It isn't tried while these are all active.
    pub passed_over_in: &'m [NodeId],
    pub guard: Option<&'m Code>,
    pub chain: &'m [Link],
    pub bindings: &'m [Binding],
    /// What runs before the guard, and after it has said no.
    pub before: Vec<Op<'m>>,
    pub if_refused: Vec<Op<'m>>,
    pub notes_refusal: bool,
}

#[derive(Clone, Copy)]
pub struct Block<'m> {
    pub code: &'m Code,
    pub returns: Returns,
    /// Whether it runs in a closure or an `async` block, so that a `return` ends no more than it.
    pub is_apart: bool,
    pub awaits: bool,
    pub reborrows_context: bool,
    /// Whether our code after it would be called unreachable.
    pub hides_divergence: bool,
}

/// What a block's `return`s have to give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    AsWritten,
    Nothing,
    Result,
}

#[derive(Clone, Copy)]
pub struct Loan {
    pub part: Part,
    pub mode: Mode,
    /// Whether the code may move the reference that it is given.
    pub is_passed: bool,
    pub source: Source,
    /// For a final state's field: the pattern that gives it its names.
    pub unpack: Option<UnpackId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Shared,
    Mutable,
    /// These three are for a state that has been taken out.
    Moved,
    Kept,
    KeptMutable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A pattern of its own.
    Matched,
    /// The pattern of an arm around it.
    Arm,
    ArmReborrowed,
}

#[derive(Clone, Copy)]
pub enum Variable {
    /// A field under its own name.
    Field(FieldId),
    /// A field or a part of a state that is being built.
    Local(Part),
    Next,
    /// The number of the arm that was taken.
    Arm,
    Machine,
    Outcome,
    /// What came back `Full` of a runner's result.
    Full,
}

#[derive(Clone, Copy)]
pub enum Memory {
    InMachine,
    /// The machine doesn't exist yet, or has forgotten.
    Empty,
    InParameter,
}

#[derive(Clone, Copy)]
pub enum Step {
    Enter(NodeId),
    Exit(NodeId),
    Update(NodeId),
    /// With its branch.
    Transition(TransitionId, usize),
    Rejected(TransitionId),
    /// With the word for the block.
    Failed(NodeId, &'static str),
    ChildFailed(ChildId),
    Start(ChildId),
    Stop(ChildId),
    /// A restart, or else a cancellation.
    Request(NamedTimerId, bool),
    StartTask(ActivityId),
    CancelTask(ActivityId),
}
