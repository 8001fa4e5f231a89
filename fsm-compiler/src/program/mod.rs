//! A machine as a small program, in plain data: what `lower` makes and `print` writes out.
//!
//! Every decision has been made here. It borrows users' tokens, and knows nothing of the syntax
//! tree or the model.

mod layout;
mod op;
mod operands;
#[cfg(feature = "run")]
mod runner;
#[cfg(feature = "serde")]
mod snapshot;

pub use layout::*;
pub use op::*;
pub use operands::*;
#[cfg(feature = "run")]
pub use runner::*;
#[cfg(feature = "serde")]
pub use snapshot::*;

use crate::diagnostics::Site;
use crate::ids::{FieldId, FunctionId};
use crate::rust::{Attrs, Token};
use fsm_chart::{Chart, ChildId, EventId, NodeId};
use proc_macro2::Span;

pub struct Program<'m> {
    pub completeness: Completeness,
    pub layout: Layout<'m>,
    pub chart: &'m Chart<'m>,
    pub functions: Vec<Function<'m>>,
    pub trace: Option<FunctionId>,
    /// By child: the function that has it do a chore, and the one that makes its sink.
    pub chores: Vec<FunctionId>,
    pub sinks: Vec<Option<FunctionId>>,
    /// By event, then by state in written order. Empty unless events are looked up.
    pub table: Vec<Cell>,
    /// Whether some step searches from every active leaf, and so needs the tree at run time.
    pub searches: bool,
    /// The states in which an update does more than let time pass.
    pub busy: Vec<NodeId>,
    pub wrappers: Vec<Wrapper>,
    /// The option `serde`, if it is given.
    pub serde: Option<Site>,
    #[cfg(feature = "serde")]
    pub snapshot: Snapshot<'m>,
    /// The option `run`, if it is given but the feature is missing.
    pub lacks_run: Option<Site>,
    #[cfg(feature = "run")]
    pub runner: Option<Runner<'m>>,
}

/// A machine with errors still gets something usable, so that code using it gets none of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completeness {
    Whole,
    /// Types and signatures.
    Stub,
    /// Even the types are in doubt, so only their names are declared.
    Names {
        has_events: bool,
        has_outputs: bool,
        has_wrappers: bool,
    },
}

pub struct Function<'m> {
    pub name: String,
    pub purpose: Purpose<'m>,
    pub receiver: Receiver,
    /// What it needs comes after these.
    pub params: Vec<Param<'m>>,
    pub output: Output,
    /// Whether its own code may end it with an error.
    pub can_fail: bool,
    pub is_const: bool,
    pub needs: Needs,
    pub body: Vec<Op<'m>>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'m> {
    /// Whatever it needs, it takes the context, and is `async` and fallible if the machine is.
    Api(Api),
    Step,
    Action,
    Value,
    Trace(&'m Attrs),
    /// Only has rustc check a future, where there is no runner to be had.
    Check,
    /// Gives the sink for this child's outputs.
    Sink(ChildId),
    /// These two are methods of the runtime's traits, through which a parent drives the machine.
    Member,
    Child,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    New,
    Handle,
    Update,
    Advance,
    CatchUp,
    Can,
    Reset,
    Stop,
    ChangeState,
    FromParts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    None,
    Shared,
    Mutable,
    Owned,
}

#[derive(Clone, Copy)]
pub enum Param<'m> {
    Event {
        is_mutable: bool,
    },
    /// The event behind a `&`.
    LentEvent,
    Dt,
    Slot,
    /// The state that is done.
    Done,
    /// Those of `ALL` that lie inside some state.
    States,
    State,
    Parts,
    Field(FieldId),
    LentField(FieldId),
    Memory(NodeId),
    Step(&'m Token),
    ChangedField(FieldId),
    /// These three are for one child: what to do, its key, and its key with its parts.
    Order(ChildId),
    Key(ChildId),
    Finished(ChildId),
    Chore,
    /// A runner's result.
    Found,
    Look,
    Touch,
}

#[derive(Clone, Copy)]
pub enum Output {
    Nothing,
    Outcome,
    /// Whether a transition was taken, or would be.
    Taken,
    Machine,
    Parts,
    /// With where the user's expression starts.
    Duration(Span),
    OptionalDuration(Span),
    Field(FieldId),
    /// What is stored of the states inside this one.
    Inside(NodeId),
    Sink(ChildId),
    /// A runner's result, if it came back `Full`.
    Found,
}

/// What a function, with all that it calls, needs from the public call that it runs in.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub context: bool,
    pub queue: bool,
    /// What `restart!` and `cancel!` have asked for.
    pub requests: bool,
    pub errors: bool,
    pub sink: bool,
    /// What a runner tells a call that awaits, and is told by it.
    pub watch: bool,
    pub awaits: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    Unhandled,
    Stay,
    Go(NodeId),
    /// Code has to run, so the `match` takes over.
    Match,
}

/// A typestate wrapper: for a leaf, or a parallel state with all inside it.
pub struct Wrapper {
    pub state: NodeId,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub event: EventId,
    /// The wrapper that it leads to, if there is no doubt.
    pub destination: Option<NodeId>,
}

impl Needs {
    pub fn add(&mut self, other: Needs) {
        self.context |= other.context;
        self.queue |= other.queue;
        self.requests |= other.requests;
        self.watch |= other.watch;
        self.errors |= other.errors;
        self.sink |= other.sink;
        self.awaits |= other.awaits;
    }
}
