//! What `#[fsm(serde)]` saves and restores, and under which names.

use super::{Head, Op};
use crate::ids::{FieldId, SlotId};
use crate::rust::Type;
use fsm_chart::{EventId, NodeId};

#[derive(Default)]
pub struct Snapshot<'m> {
    pub fields: Values<'m>,
    pub payloads: Values<'m>,
    pub deferrable: Vec<Deferrable>,
    /// Each `defer` with no guard, and its state.
    pub deferrals: Vec<(Head<'m>, NodeId)>,
    pub timers: Vec<StoredKey>,
    pub tasks: Vec<StoredKey>,
    /// By task and listener, if the machine defers: what a deferred result says that it came from,
    /// and then what it may have said in earlier releases.
    pub sources: Vec<Vec<String>>,
    pub removed: Vec<(NodeId, String)>,
    pub save: Vec<Op<'m>>,
    pub restore: Vec<Op<'m>>,
}

#[derive(Default)]
pub struct Values<'m> {
    pub kept: Vec<Stored<'m>>,
    /// Those that are read only to be dropped, each with its type if that is known.
    pub dropped: Vec<Option<Type>>,
    /// The other keys, each with its value's number. Those that are dropped are numbered last.
    pub former_keys: Vec<(String, usize)>,
}

/// One value of a snapshot: its key there, and its field in a draft.
pub struct Stored<'m> {
    pub key: String,
    pub member: String,
    pub ty: &'m Type,
    /// The module after `with`.
    pub module: Option<Type>,
}

pub struct Deferrable {
    /// `None` with `events: Type;`.
    pub event: Option<EventId>,
    /// Where its values are among the payloads.
    pub payload: std::ops::Range<usize>,
}

/// The runtime's `Key`.
pub struct StoredKey {
    pub state: NodeId,
    pub name: String,
    pub to: String,
    /// Today's, and then those under the former names of what its code names.
    pub spellings: Vec<Spelling>,
    pub was: Vec<String>,
    pub place: usize,
    pub repeats: bool,
    /// Whether `cancel!` or a duration of `None` may stop it.
    pub may_be_off: bool,
}

/// The runtime's `Spelling`.
#[derive(PartialEq, Eq)]
pub struct Spelling {
    pub trigger: String,
    pub action: u32,
    pub action_as_after: u32,
    pub values: u32,
}

/// A number is that of a field among those that are kept.
pub enum Saving {
    Put(FieldId, usize),
    /// `[default]`
    Take(usize),
    /// `[Arm…]`
    MatchChild(NodeId),
    /// Fails if a field was left over.
    FinishFields,
    Recall(NodeId),
    /// `[what starts it afresh]`
    Resume {
        timer: usize,
    },
    StartLater(SlotId),
}
