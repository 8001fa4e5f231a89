//! How a machine is stored, and what everything is called.

use crate::diagnostics::{Level, Site};
use crate::ids::{FieldId, FieldIds, SlotId, UnpackId};
use crate::rust::generics::ParamSet;
use crate::rust::{Attrs, Code, Generics, Name, Pattern, Token, Type, Variant};
use fsm_chart::{ActivityId, ChildId, EventId, Node, NodeId, TransitionId};

pub struct Layout<'m> {
    pub tree: &'m [Node],
    pub vis: &'m [Token],
    pub is_async: bool,
    pub generics: &'m Generics,
    pub state_attrs: &'m Attrs,
    pub context: Option<Context<'m>>,
    pub error: Option<&'m Type>,
    pub event_type: Messages<'m>,
    pub events: Vec<EventLayout<'m>>,
    pub output_type: Messages<'m>,
    pub outputs: &'m [Variant],
    pub children: Vec<ChildLayout<'m>>,
    /// The patterns for final states' fields.
    pub unpacks: Vec<UnpackLayout<'m>>,
    pub states: Vec<StateLayout<'m>>,
    pub fields: Vec<FieldLayout<'m>>,
    pub storage: Storage,
    /// The machine's bookkeeping, each part only if it is used.
    pub timer_slots: usize,
    /// Whether they are the runtime's `Brief` ones.
    pub has_brief_timers: bool,
    /// Whether a timer may be overdue when `advance` begins, or fail in it.
    pub may_be_late: bool,
    pub timers: Vec<TimerLayout>,
    pub named_timers: Vec<&'m Name>,
    pub activities: Vec<ActivityLayout<'m>>,
    pub histories: Vec<NodeId>,
    /// The regions that note having entered a final state. A target is built whole before its
    /// states are entered one by one, so the state alone can't tell which final one comes last.
    pub finishing_regions: Vec<NodeId>,
    /// How many states have an `on done` that may be newer than a snapshot.
    pub unheard_room: usize,
    pub defers: bool,
    pub defers_by_guard: bool,
    pub forwards: bool,
    /// Whether a runner may have to follow its calls while they await.
    pub is_watched: bool,
    pub names: PrivateNames,
    pub max_steps: usize,
    /// The parameters that the machine's fields use. A marker uses the others.
    pub stored_params: ParamSet,
    /// Whether generated code has to name something that the user has deprecated.
    pub has_deprecated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// The public enums.
    Enums,
    /// Only the active leaf's id, which is quicker to match than nested enums.
    LeafId,
    /// The enums in an `Option`, so that a transition can take them out. A type of our own would lack
    /// the traits that another crate's derive on the machine needs.
    Option,
}

pub struct PrivateNames {
    pub timers: String,
    pub activities: String,
    pub unheard: String,
    pub deferred: String,
    pub finished: String,
    pub marker: String,
}

#[derive(Clone, Copy)]
pub struct Context<'m> {
    pub name: &'m Name,
    pub is_mutable: bool,
    /// The type behind the reference.
    pub ty: &'m Type,
}

/// The type of the events, or of the outputs.
pub struct Messages<'m> {
    pub ty: EventType<'m>,
    /// The enum, if it is declared.
    pub name: String,
    pub params: ParamSet,
}

#[derive(Clone, Copy)]
pub enum EventType<'m> {
    None,
    Declared { attrs: &'m Attrs, lifetimes: &'m Generics },
    Foreign(&'m Type),
}

pub struct EventLayout<'m> {
    pub variant: &'m Variant,
    pub is_deferrable: bool,
    /// Its typestate method.
    pub method: String,
}

pub struct TimerLayout {
    pub transition: TransitionId,
    pub slot: SlotId,
    /// Whether it may fire with no time passing.
    pub may_stall: bool,
    /// Whether it is an `every` whose step may fail.
    pub keeps_beat: bool,
}

pub struct ChildLayout<'m> {
    /// The field that holds it.
    pub field: FieldId,
    pub ty: &'m Type,
    pub key: Option<Key<'m>>,
    /// The place after `with`, and the machine's field if it lies in one.
    pub context: Option<&'m Code>,
    pub lender: Option<FieldId>,
    /// The word `emits`.
    pub emits: Option<Site>,
    pub arms: Vec<Arm<'m>>,
    /// Its number among the machine's timers, and how many of those come before it.
    pub slot: SlotId,
    pub earlier_slots: usize,
    /// The states that its `done` is said to end in.
    pub finals: Vec<&'m Token>,
    /// Whether the chart's code may look at a child's timers.
    pub is_in_view: bool,
    /// Of the lint `update_under_runner`, which only rustc can apply to a child.
    pub update_level: Level,
}

#[derive(Clone, Copy)]
pub struct Key<'m> {
    pub name: &'m Name,
    pub ty: &'m Type,
    /// The brackets, if they set no limit.
    pub growable: Option<Site>,
    pub is_named_by_arms: bool,
}

/// A task or a listener.
pub struct ActivityLayout<'m> {
    pub attrs: &'m Attrs,
    /// What wraps its output, or nothing. If it is a declared variant, with that.
    pub path: &'m [Token],
    pub variant: Option<&'m Variant>,
    pub future: &'m Code,
}

pub struct Arm<'m> {
    pub pattern: &'m Pattern,
    pub guard: Option<&'m Code>,
    pub code: &'m Code,
}

pub struct UnpackLayout<'m> {
    pub field: FieldId,
    pub pattern: &'m Pattern,
    pub is_shorthand: bool,
}

/// The machine, a state or a history.
pub struct StateLayout<'m> {
    pub name: &'m Name,
    pub attrs: &'m Attrs,
    pub fields: FieldIds,
    /// Its name as an identifier, with any `r#`.
    pub variant: String,
    /// Unique, for the names of functions and variables.
    pub snake: String,
    pub form: Form,
    /// Whether there is an enum of its children, or may have been meant to be.
    pub has_enum: bool,
    /// The enum of its children, and its struct if it is a region that has one.
    pub enum_name: String,
    pub struct_name: String,
    /// The field that holds it in the state around it.
    pub member: String,
    /// A variable for a region's value, or the machine's field for a history.
    pub holder: String,
    /// A variable for its active child.
    pub inner: String,
    /// The parameters of that enum, and of a type with its own fields too.
    pub inner_params: ParamSet,
    pub params: ParamSet,
}

/// What a state is in the public types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Variant,
    /// A region with fields, or one that is parallel.
    Struct,
    /// The machine, or a region that is no more than the enum of its children.
    Enum,
    /// A region with nothing to store.
    Nothing,
}

pub struct FieldLayout<'m> {
    pub state: NodeId,
    pub attrs: &'m Attrs,
    pub vis: &'m [Token],
    pub name: &'m Name,
    pub ty: &'m Type,
    /// A variable for it, which can't be confused with another state's field.
    pub local: String,
    /// Whether a default or an `initial` reads it before it is stored.
    pub is_read_while_entering: bool,
}

macro_rules! lists {
    ($($list:ident[$id:ty]: $item:ident),*) => {
        $(impl<'m> std::ops::Index<$id> for Layout<'m> {
            type Output = $item<'m>;

            fn index(&self, id: $id) -> &$item<'m> {
                &self.$list.as_slice()[id.0 as usize]
            }
        })*
    };
}

lists! {
    states[NodeId]: StateLayout,
    fields[FieldId]: FieldLayout,
    events[EventId]: EventLayout,
    children[ChildId]: ChildLayout,
    activities[ActivityId]: ActivityLayout,
    unpacks[UnpackId]: UnpackLayout
}

impl Layout<'_> {
    pub fn has_outputs(&self) -> bool {
        !matches!(self.output_type.ty, EventType::None)
    }

    pub fn is_parent(&self) -> bool {
        !self.children.is_empty()
    }

    /// The child that `send!`, `start!` or `stop!` names.
    pub fn child(&self, name: &Token) -> Option<ChildId> {
        for index in 0..self.children.len() {
            if self[self.children[index].field].name.is(name.word()) {
                return Some(ChildId::at(index));
            }
        }
        None
    }

    pub fn can_be_poisoned(&self) -> bool {
        self.storage == Storage::Option
    }

    /// The state in which a part is stored.
    pub fn owner(&self, part: Part) -> NodeId {
        match part {
            Part::Field(field) => self[field].state,
            Part::Child(state) => state,
            Part::Region(region) => self.tree[region.index()].parent,
        }
    }
}

/// Something that is stored in a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Field(FieldId),
    /// The active child of this state.
    Child(NodeId),
    Region(NodeId),
}
