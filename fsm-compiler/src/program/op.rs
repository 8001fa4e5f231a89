//! The operations that functions are made of.

use super::Part;
use super::operands::*;
use crate::ids::{FieldId, FunctionId, SlotId, SlotIds};
use crate::rust::{Binding, Code, Name, Pattern, Token};
use fsm_chart::{ActivityId, ChildId, Extent, NamedTimerId, NodeId, TransitionId};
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
    /// `[Statements]`, after which rustc checks that no macro has hidden these fields.
    KeepFields(Vec<FieldId>),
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
    /// Says whether what `restart!` and `cancel!` ask for from now on comes from an `exit`.
    NoteExiting(bool),
    /// Keeps what an `exit` has asked of this timer from reaching the visit that begins.
    BeginVisit(NamedTimerId),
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
    /// Drops this task's deferred result, if the visit that asked for it is over.
    DropOldResult(ActivityId),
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
    /// A deferred event that the oldest raised one must not overtake. Each head is what one
    /// `defer … if` names.
    OfferAhead(FunctionId, Vec<Head<'m>>),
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
