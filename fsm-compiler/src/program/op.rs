//! The operations that functions are made of.

use super::Part;
use crate::ids::{FieldId, FunctionId, SlotId, SlotIds, UnpackId};
use crate::rust::{Attr, Binding, Code, Link, Name, Pattern, Token};
use fsm_chart::{ActivityId, ChildId, EventId, Extent, NamedTimerId, NodeId, TransitionId};
use std::time::Duration;

/// A statement, an arm or a value. All have one shape, so that a pass needs to know only the kinds
/// that concern it.
pub struct Op<'m> {
    pub kind: Do<'m>,
    pub body: Vec<Op<'m>>,
}

/// Where a comment says `[…]`, that is the body.
pub enum Do<'m> {
    // Control.
    Scope,
    If(Test<'m>),
    /// `[If…, Scope]` as one chain.
    FirstOf,
    /// `[Arm or Attempt…]`
    Match(Subject<'m>),
    Arm(Head<'m>),
    /// `[InState…]` for the active child of this state. If bound, the arm around has lent it.
    MatchChild {
        of: NodeId,
        is_bound: bool,
    },
    /// With what the arm's pattern lends.
    InState(NodeId, Vec<Loan>),
    Loop(Each),
    Call(FunctionId),
    /// Calls a function for the states inside this one.
    CallWithin(FunctionId, NodeId),
    Return(Reply),
    /// The same as the last thing in a function.
    Give(Reply),
    /// `[value]` as the result of a public call. A noted one came from a step that can fail.
    Finish {
        is_noted: bool,
    },
    Stub,

    // Selecting.
    /// `[…]` if a transition's pattern and guard accept.
    Attempt(Box<Attempt<'m>>),
    DeclareRefusal,
    /// Names the event for the trace, before a pattern for several variants takes it apart.
    DeclareTrigger,
    /// The variable that carries an `if let` guard's bindings out of it.
    DeclareBound(TransitionId),
    /// Whether each binding is used afterwards.
    UnpackBound(TransitionId, &'m [Binding], Vec<bool>),
    /// Has rustc look up a pattern that is a lone name, which would else match everything.
    LookUpName {
        name: &'m Token,
        is_generic: bool,
    },
    LookUpEvent {
        falls_back: bool,
    },
    /// `[Arm or Attempt…]` for the case that the active leaf and the event make.
    MatchCase(Vec<Case>),
    Select(TransitionId, Extent<'m>),
    /// With the number of regions that take turns.
    DeclareTurns(usize),
    /// `[…]`, which a transition that accepts ends.
    Turn,
    Pick {
        turn: usize,
        number: usize,
        moves: bool,
    },
    DeferInSearch,
    NoteLeft(Extent<'m>),
    RequireCopy(&'m Name),
    /// Counts as a use, where a pattern is written twice and each copy needs only some bindings.
    Touch(&'m Binding),

    // Asking whether an event would be taken.
    /// An arm that answers yes if its pattern and guard accept.
    Ask(Box<Attempt<'m>>),
    /// A state would defer the event, which ends the search from its leaves.
    AskForRoom,
    DeclareEnded,
    /// `[Scope…]`, one for each region. The search has ended if it has in all of them.
    AskRegions,

    // Users' code.
    Borrow(Vec<Loan>),
    /// `[what follows its failure]`
    Block(Block<'m>),
    /// A `try` block's statements, which share their scope with the rest of the transition.
    Statements(&'m Code),
    /// Keeps a generic function that is given the context from taking it away for good.
    ReborrowContext,
    /// Counts as a use of a parameter that only an unknown macro may use.
    TouchParameter(&'m Name),
    NameDt(&'m Name),
    /// Shadows one of the machine's fields, still a variable, with a reference to it.
    LendVariable(FieldId),
    Trace(Step),
    /// Says beforehand what to trace if the code that follows ends the step with an error.
    NoteSite(Step),

    // Changing the state.
    /// `[value]`
    Let(Variable),
    /// `[tuple]`
    LetParts(Vec<Part>),
    /// `[value]` is the number of the arm that was taken.
    ChooseArm,
    DeclareArm,
    /// `[value]`, where the state may have been taken out.
    PutState,
    /// `[value]`
    SetState,
    /// `[value or tuple]`
    SetParts(Vec<Part>),
    /// `[…]` owns the state. What it doesn't move is dropped at its end, before any `enter`.
    TakeState(Vec<Loan>),
    /// Lends a field that was taken out and will be put back.
    LendKept(FieldId),
    /// `[…]` works on the state in place, and poisons the machine if it is cut short.
    InPlace(Vec<Loan>),
    CheckPoison,

    // Bookkeeping.
    /// `[duration]`
    StartTimer(SlotId, Since),
    StopTimers(SlotIds),
    RetryTimers,
    StartClock {
        may_stall: bool,
    },
    CheckStall,
    /// `[what starts an `every` again]`
    SpendTimer,
    /// Calls a step that can fail. `[SpendTimer]` follows unless it does.
    FireTimer(FunctionId),
    /// Lets `dt` pass with no timer firing.
    MissTime,
    /// Whether the task may run again is left to its state's next visit, or kept as it is.
    EndTask(ActivityId),
    StopTask(ActivityId),
    EndAllTasks,
    Remember(NodeId),
    Forget(NodeId),
    /// By the region's place among those that note it.
    NoteFinished(usize, bool),
    ForgetFinished,
    RecallFinished,
    QueueDone(NodeId),
    WakeDeferred,
    /// Only those that a guard has deferred.
    WakeGuarded,
    /// Notes whether it is a guard that defers the event.
    NoteDeferrer {
        by_guard: bool,
    },
    DropDeferred,
    DropRaised,
    DropUnheard,

    // Children. Each needs its holder borrowed, and the field that its context lies in.
    /// With its arguments.
    StartChild(ChildId, Option<&'m Code>),
    RunChild(ChildId, Chore),
    /// Takes a child that has finished, and offers its `done` to this step.
    OfferFinished(ChildId, Option<FunctionId>),
    /// `[borrow]`
    Forward(ChildId, TransitionId, &'m Pattern),
    /// The bodies of a child's two functions.
    ServeOrder(ChildId),
    MatchOutput(ChildId),
    /// To the parameter `look` or `touch`.
    ShowChild {
        child: ChildId,
        is_touched: bool,
    },
    ShowTimers {
        is_touched: bool,
    },
    ShowActivities,
    TellTime,

    // For a parent.
    ResetIfPoisoned,
    /// Ends a method of `Child`, whose value may be the outcome of this step.
    Report(Option<FunctionId>),

    // Settling, each with the step that it takes.
    OfferEvent(FunctionId),
    TakeAlways(FunctionId),
    OfferRaised {
        event: Option<FunctionId>,
        done: Option<FunctionId>,
    },
    OfferDeferred(FunctionId),
    /// A `done` that a restored machine has still to hear.
    OfferUnheard(FunctionId),

    // Values.
    Expression(&'m Code),
    /// The same at the end of a block.
    Tail(&'m Code),
    /// A target's value, from which no macro may return.
    Confined(&'m Code, FieldId),
    /// `[arguments]`
    Evaluate(FunctionId),
    Variable(Variable),
    Lent(Variable),
    Memory(NodeId, Memory),
    Number(usize),
    Duration(Duration),
    Id(NodeId),
    /// `[Member or Given…]`
    Build(NodeId),
    /// `[value]`
    Member(Part),
    Given(&'m Name, &'m Code),
    Tuple,
    /// `[state, StartTimer…]`
    NewMachine,
    /// The public enum in the variable `state`, as the machine stores it.
    IncomingState,
    UnpackParts,
    IntoParts,

    /// A task's or a listener's, as one that gives an event.
    Future(ActivityId),
    CheckGuard(&'m Code),

    // Checking.
    /// With its text.
    Invariant(NodeId, &'m Code, &'m str),
    /// Tells the model checker of an exit or a transition.
    Cover(Step),
    /// `[…]` if the model checker has an event for this child.
    IfGivenResult,

    #[cfg(feature = "run")]
    Runner(super::Running<'m>),
    #[cfg(feature = "serde")]
    Snapshot(super::Saving),
}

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
    /// By their names.
    Cases(Vec<String>),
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

pub struct Case {
    pub leaf: NodeId,
    pub event: EventId,
    pub name: String,
}

pub struct Attempt<'m> {
    /// For a `defer … if`, a number beyond those of the transitions.
    pub transition: TransitionId,
    pub attrs: &'m [Attr],
    /// With one it is an arm, and without an `if`.
    pub pattern: Option<&'m Pattern>,
    /// Unless this is empty, the arm is for these events, whatever their payloads.
    pub events: Vec<EventId>,
    /// Unless this is empty, the arm is for the cases of these names.
    pub cases: Vec<String>,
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

/// Operations being collected.
pub trait Ops<'m> {
    fn add(&mut self, kind: Do<'m>);

    fn nest(&mut self, kind: Do<'m>, body: Vec<Op<'m>>);

    /// The same, unless the body is empty.
    fn nest_any(&mut self, kind: Do<'m>, body: Vec<Op<'m>>);

    fn wrap(&mut self, kind: Do<'m>, inner: Op<'m>);
}

impl<'m> Ops<'m> for Vec<Op<'m>> {
    fn add(&mut self, kind: Do<'m>) {
        self.push(Op::of(kind));
    }

    fn nest(&mut self, kind: Do<'m>, body: Vec<Op<'m>>) {
        self.push(Op { kind, body });
    }

    fn nest_any(&mut self, kind: Do<'m>, body: Vec<Op<'m>>) {
        if !body.is_empty() {
            self.nest(kind, body);
        }
    }

    fn wrap(&mut self, kind: Do<'m>, inner: Op<'m>) {
        self.push(Op::around(kind, inner));
    }
}

impl<'m> Op<'m> {
    pub fn of(kind: Do<'m>) -> Self {
        Op { kind, body: Vec::new() }
    }

    pub fn around(kind: Do<'m>, inner: Op<'m>) -> Self {
        let mut op = Op::of(kind);
        op.body.push(inner);
        op
    }

    /// Whether it is a borrow that arms have served as it is.
    pub fn is_silent(&self) -> bool {
        let Do::Borrow(loans) = &self.kind else { return false };
        for loan in loans {
            if loan.source != Source::Arm {
                return false;
            }
        }
        true
    }

    /// Whether nothing after it runs once its body has.
    pub fn ends_with_return(&self) -> bool {
        matches!(self.body[..], [.., Op { kind: Do::Return(_), .. }])
    }
}
