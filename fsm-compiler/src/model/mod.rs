//! Syntax tree → model: one flat list for each kind of thing, and every name resolved to an id.
//!
//! A misspelled name resolves to its likely meaning, so that the mistake is reported only once.

mod activities;
mod bytes;
mod chart;
mod children;
mod declarations;
mod endings;
mod entry;
mod errors;
mod events;
mod occasion;
pub mod options;
mod params;
mod parts;
mod pauses;
mod readers;
mod relations;
mod resolve;
mod sharing;
mod start;
#[cfg(feature = "serde")]
pub mod stored;
mod timers;
mod tracing;

pub use entry::{Entered, Inside};
pub use occasion::{Answer, Occasion, Selection};
pub use parts::*;
pub use readers::{Readable, Subject};
pub use sharing::StepKey;
pub use start::{StartWork, StartWorkKind};

use crate::Features;
use crate::diagnostics::Diagnostics;
use crate::ids::{FieldId, SnippetId, UnpackId};
use crate::rust::{Attrs, Generics, Name, Token, Type, Variant};
pub use crate::syntax::ast::{Claim, ClaimKind, Context, Lost, Pause};
use crate::syntax::ast::{Headers, Machine};
use fsm_chart::{ActivityId, ChildId, NamedTimerId, Tree};
use fsm_chart::{EventId, EventIds, MACHINE, Node, NodeId, Rules, TransitionId, TransitionIds};
use options::Options;
use proc_macro2::Span;
use std::collections::HashMap;

/// One machine's chart, with every name resolved. All later stages read it. Index it with an id to
/// get the item, as in `model[state]`.
pub struct Model {
    /// The span of the braces around the machine's items.
    pub braces: Span,
    pub vis: Vec<Token>,
    pub is_async: bool,
    pub generics: Generics,
    pub options: Options,
    pub context: Option<Context>,
    pub event_type: EventType,
    pub output_type: EventType,
    pub outputs: Vec<Variant>,
    pub state_attrs: Attrs,
    pub error: Option<Type>,
    pub trace: Option<Trace>,
    /// The fields that `#[fsm(tracing(…))]` lists, each with its name as written in that list.
    pub recorded_fields: Vec<(FieldId, Name)>,
    pub claims: Vec<Claim>,
    pub tree: Vec<Node>,
    pub states: Vec<State>,
    pub fields: Vec<Field>,
    pub transitions: Vec<Transition>,
    pub events: Vec<Event>,
    pub children: Vec<Child>,
    pub activities: Vec<Activity>,
    pub named_timers: Vec<NamedTimer>,
    pub unpacks: Vec<Unpack>,
    pub snippets: Vec<Snippet>,
    pub lost: Lost,
    pub doubts: Doubts,
    state_names: HashMap<String, NodeId>,
    event_names: HashMap<String, EventId>,
}

/// The parts of the model that a mistake in the chart has made unreliable. Later stages skip what
/// depends on them, so that one mistake gives one error.
#[derive(Default)]
pub struct Doubts {
    /// Some target could not be resolved.
    pub targets: bool,
    /// Some pattern could not be resolved, so an event may only seem unused.
    pub used_events: bool,
    /// The generated types would not compile, or would lack something.
    pub types: bool,
    /// The events' enum may lack a variant.
    pub event_type: bool,
}

pub fn build(machine: Machine, features: Features, found: &mut Diagnostics) -> Model {
    let Machine { headers, root, braces, lost, syntax_errors } = machine;
    let Headers {
        vis,
        is_async,
        generics,
        context,
        events,
        outputs,
        state_attrs,
        error,
        trace,
        claims,
    } = headers;
    *found = syntax_errors;
    let types = lost.declarations || lost.events || lost.outputs;
    let mut model = Model {
        braces,
        vis,
        is_async,
        generics,
        options: Options::read(&root.attrs, found),
        context,
        event_type: EventType::None,
        output_type: EventType::None,
        outputs: Vec::new(),
        children: Vec::new(),
        activities: Vec::new(),
        named_timers: Vec::new(),
        unpacks: Vec::new(),
        state_attrs,
        error,
        trace: None,
        recorded_fields: Vec::new(),
        claims,
        tree: Vec::new(),
        states: Vec::new(),
        fields: Vec::new(),
        transitions: Vec::new(),
        events: Vec::new(),
        snippets: Vec::new(),
        doubts: Doubts { types, event_type: lost.events, ..Doubts::default() },
        lost,
        state_names: HashMap::new(),
        event_names: HashMap::new(),
    };
    let mut bodies = model.declare_states(root, found);
    model.options.check &= features.check;
    model.declare_fields(&mut bodies, found);
    model.declare_events(events, found);
    model.declare_outputs(outputs, found);
    model.declare_timers(&bodies, found);
    model.resolve_recorded_fields(found);
    model.resolve(trace, bodies, found);
    model.mark_shared();
    model.mark_failing_blocks();
    model.bound_for_samples();
    model
}

macro_rules! lists {
    ($($list:ident[$id:ty]: $item:ty),*) => {
        $(impl std::ops::Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list.as_slice()[id.0 as usize]
            }
        })*
    };
}

lists! {
    states[NodeId]: State,
    fields[FieldId]: Field,
    transitions[TransitionId]: Transition,
    events[EventId]: Event,
    children[ChildId]: Child,
    activities[ActivityId]: Activity,
    named_timers[NamedTimerId]: NamedTimer,
    unpacks[UnpackId]: Unpack,
    snippets[SnippetId]: Snippet
}

impl Model {
    pub fn name(&self, node: NodeId) -> &Name {
        &self[node].name
    }

    pub fn node(&self, name: &str) -> Option<NodeId> {
        self.state_names.get(name).copied()
    }

    pub fn event(&self, name: &str) -> Option<EventId> {
        self.event_names.get(name).copied()
    }

    pub fn all_transitions(&self) -> TransitionIds {
        TransitionIds::new(0, self.transitions.len())
    }

    pub fn all_events(&self) -> EventIds {
        EventIds::new(0, self.events.len())
    }

    pub fn is_fallible(&self) -> bool {
        self.error.is_some()
    }

    /// Whether this code may return an error.
    pub fn may_fail(&self, snippet: Option<SnippetId>) -> bool {
        matches!(snippet, Some(id) if self.error.is_some() && self[id].code.may_fail())
    }

    /// Whether a transition's `try` or `match` may return an error.
    pub fn choice_may_fail(&self, transition: &Transition) -> bool {
        let mut may_fail = self.may_fail(transition.try_block) || self.may_fail(transition.choice);
        for branch in &transition.branches {
            may_fail |= self.may_fail(branch.guard);
        }
        may_fail
    }

    /// Whether a transition's step may end with an error before anything is left.
    pub fn step_may_fail(&self, transition: &Transition) -> bool {
        self.may_fail(transition.guard_test()) || self.choice_may_fail(transition)
    }

    pub fn raises(&self, block: Option<SnippetId>) -> &[fsm_chart::Raise] {
        if let Some(id) = block { &self[id].raises } else { &[] }
    }

    pub fn has_foreign_events(&self) -> bool {
        matches!(self.event_type, EventType::Foreign(_))
    }

    /// The field of `state` itself that has this name.
    pub fn own_field(&self, state: NodeId, name: &str) -> Option<FieldId> {
        self[state].fields.iter().find(|&field| self[field].name.is(name))
    }

    /// The outermost field of this name that code in `state` sees.
    pub fn visible_field(&self, state: NodeId, name: &str) -> Option<FieldId> {
        let outer =
            if state == MACHINE { None } else { self.visible_field(self.tree.parent(state), name) };
        if outer.is_some() { outer } else { self.own_field(state, name) }
    }

    /// The fields that a macro in a `try` may declare a variable for, and that the rest of the
    /// transition names.
    pub fn fields_a_macro_may_hide(
        &self,
        transition: &Transition,
        try_block: SnippetId,
    ) -> Vec<FieldId> {
        let code = &self[try_block].code;
        let may_hide = |&field: &FieldId| {
            let mut later = transition.after_guard.filter(|&snippet| snippet != try_block);
            let name = &self[field].name.text;
            code.facts.macro_words.contains(name)
                && code.use_of(name).is_some_and(|used| !used.is_only_a_key)
                && later.any(|snippet| self[snippet].fields.contains(&field))
        };
        self[try_block].fields.iter().copied().filter(may_hide).collect()
    }

    /// Whether any of a transition's code that runs once it has been selected names this variable.
    pub fn is_used_after_guard(&self, transition: TransitionId, name: &Name) -> bool {
        self[transition].after_guard.iter().any(|snippet| self[snippet].code.names(&name.text))
    }

    /// The states that must each be in a final state for this one to be done.
    pub fn deciding(&self, state: NodeId) -> Vec<NodeId> {
        let mut deciding = Vec::new();
        self.tree.all_deciding(state, &mut |region| {
            deciding.push(region);
            true
        });
        deciding
    }

    /// The transitions that a step tries from `state`, in order. The state's own come first, as
    /// written. Those of each state around it follow, out to the machine.
    pub fn candidates(
        &self,
        state: NodeId,
        is_wanted: &dyn Fn(&Transition) -> bool,
    ) -> Vec<TransitionId> {
        let mut found = Vec::new();
        for state in self.tree.outward(state) {
            for id in self[state].transitions {
                if is_wanted(&self[id]) {
                    found.push(id);
                }
            }
        }
        found
    }

    /// An `always` or `on update` is passed over if taking it would change nothing. This returns
    /// the targets that must all be active for that to happen. The list is empty if the transition
    /// is never passed over.
    pub fn passed_over_in<'t>(&self, transition: &'t Transition) -> &'t [NodeId] {
        let targets = transition.branches[0].targets();
        let may =
            transition.choice.is_none() && self.tree.may_pass_over(transition.source, targets);
        if transition.is_polled() && may { targets } else { &[] }
    }

    /// Whether there is anything to store for an active state: fields, or which inner state is
    /// active.
    pub fn holds_anything(&self, state: NodeId) -> bool {
        if self[state].fields.size() > 0 || !self.tree.is_parallel(state) {
            return self[state].fields.size() > 0 || !self.tree.is_leaf(state);
        }
        self.tree.inner_states(state).any(|region| self.holds_anything(region))
    }

    /// Every `initial`, history's default and transition's target.
    pub fn all_targets(&self) -> Vec<&Target> {
        let mut targets = Vec::new();
        for state in &self.states {
            if let Some(initial) = &state.initial {
                targets.push(initial);
            }
        }
        for transition in &self.transitions {
            for branch in &transition.branches {
                if let Some(target) = &branch.target {
                    targets.push(target);
                }
            }
        }
        targets
    }

    /// The histories that a transition or an `initial` can lead to.
    pub fn used_histories(&self) -> Vec<NodeId> {
        let mut used = Vec::new();
        let targets =
            if self.tree.histories().size() > 0 { self.all_targets() } else { Vec::new() };
        for history in self.tree.histories() {
            for target in &targets {
                if history.is_among(&target.nodes) {
                    used.push(history);
                    break;
                }
            }
        }
        used
    }
}
