//! Syntax tree → model: every name resolved to a number.
//!
//! A misspelled name resolves to its likely meaning, so that the mistake is reported only once.

mod declarations;
mod entry;
mod events;
mod graph;
pub mod options;
mod resolve;
mod sharing;

pub use entry::{Entered, Inside};
pub use events::EventMatch;
pub use sharing::Key;

use crate::diagnostics::Diagnostics;
use crate::rust::Code;
use crate::syntax::ast::{self, Events, Name, Trigger};
use fsm_explore::{Kind, MACHINE, Tree};
use options::{Levels, Options};
use std::collections::BTreeMap;

pub struct Model<'a> {
    pub ast: &'a ast::Machine,
    pub options: Options,
    pub tree: Tree,
    /// By node of the tree, so the machine and the histories are here too.
    pub states: Vec<State<'a>>,
    /// In written order, state by state.
    pub transitions: Vec<Transition<'a>>,
    pub events: Vec<Event<'a>>,
    pub doubts: Doubts,
    by_name: BTreeMap<&'a str, usize>,
    declared_twice: Vec<&'a str>,
}

/// What mistakes have made unknowable.
#[derive(Default)]
pub struct Doubts {
    pub targets: bool,
    pub used_events: bool,
    /// The generated types would not compile, or would lack something.
    pub types: bool,
    pub event_type: bool,
}

pub struct State<'a> {
    pub ast: &'a ast::State,
    pub initial: Option<Target<'a>>,
    pub transitions: Vec<usize>,
    pub defers: Vec<EventMatch>,
    pub levels: Levels,
}

/// A declared variant or, with `events: Type;`, one distinct pattern.
pub struct Event<'a> {
    pub name: String,
    pub variant: Option<&'a ast::Variant>,
    pub levels: Levels,
}

pub struct Transition<'a> {
    pub ast: &'a ast::Transition,
    pub source: usize,
    pub events: Vec<EventMatch>,
    /// One for each branch; `None` for `stay`.
    pub targets: Vec<Option<Target<'a>>>,
    pub levels: Levels,
    /// Whether a transition in another region may be selected in the same step.
    pub is_shared: bool,
    /// Whether an event's name in it is a guess or unknown.
    pub is_doubtful: bool,
}

pub struct Target<'a> {
    pub ast: &'a ast::Target,
    pub nodes: Vec<usize>,
    /// One for each node.
    pub entries: Vec<&'a ast::Entry>,
    /// Whether something in it is a guess, or was left out as wrong.
    pub is_doubtful: bool,
}

/// A field, by its state and its place there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldId {
    pub state: usize,
    pub index: usize,
}

pub fn build<'a>(ast: &'a ast::Machine, found: &mut Diagnostics) -> Model<'a> {
    let mut model = Model {
        ast,
        options: Options::read(&ast.root.attrs, found),
        tree: Tree::default(),
        states: Vec::new(),
        transitions: Vec::new(),
        events: Vec::new(),
        doubts: Doubts {
            types: ast.lost.declarations || ast.lost.events,
            event_type: ast.lost.events,
            ..Doubts::default()
        },
        by_name: BTreeMap::new(),
        declared_twice: Vec::new(),
    };
    model.declare_states(found);
    model.declare_fields(found);
    model.declare_events(found);
    model.resolve(found);
    model.mark_shared();
    model
}

impl<'a> Model<'a> {
    pub fn name(&self, node: usize) -> &'a Name {
        &self.states[node].ast.name
    }

    pub fn body(&self, node: usize) -> &'a ast::Body {
        &self.states[node].ast.body
    }

    pub fn kind(&self, node: usize) -> Kind {
        self.tree[node].kind
    }

    pub fn node(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn is_fallible(&self) -> bool {
        self.ast.headers.error.is_some()
    }

    /// Whether the machine, or anything that becomes a variant or a field, is `#[deprecated]`.
    pub fn has_deprecated(&self) -> bool {
        let mut all = vec![&self.ast.headers.state_attrs];
        for state in &self.states {
            all.push(&state.ast.attrs);
            all.extend(state.ast.body.fields.iter().map(|field| &field.attrs));
        }
        if let Some(Events::Declared { attrs, variants, .. }) = &self.ast.headers.events {
            all.push(attrs);
            for variant in variants {
                all.push(&variant.attrs);
                all.extend(variant.fields.iter().map(|field| &field.attrs));
            }
        }
        all.iter().flat_map(|attrs| &attrs.forwarded).any(|attr| attr.is("deprecated"))
    }

    pub fn has_foreign_events(&self) -> bool {
        matches!(self.ast.headers.events, Some(Events::Foreign(_)))
    }

    /// Whether entering `state` finishes the machine.
    pub fn finishes(&self, state: usize) -> bool {
        self.kind(state) == Kind::Final && self.tree[state].parent == Some(MACHINE)
    }

    pub fn field(&self, id: FieldId) -> &'a ast::Field {
        &self.body(id.state).fields[id.index]
    }

    pub fn fields(&self, state: usize) -> impl Iterator<Item = FieldId> + use<> {
        (0..self.body(state).fields.len()).map(move |index| FieldId { state, index })
    }

    /// The fields that code in `state` sees, outermost first.
    pub fn visible_fields(&self, state: usize) -> Vec<FieldId> {
        let mut fields: Vec<_> = self.tree.outward(state).flat_map(|s| self.fields(s)).collect();
        fields.sort_unstable();
        fields
    }

    /// The fields that `code`, written in `state`, names.
    pub fn named_fields<'c>(
        &self,
        state: usize,
        code: impl IntoIterator<Item = &'c Code>,
    ) -> Vec<FieldId> {
        let mut fields = self.visible_fields(state);
        if !fields.is_empty() {
            let code: Vec<&Code> = code.into_iter().collect();
            fields.retain(|&id| code.iter().any(|c| c.names(&self.field(id).name.text)));
        }
        fields
    }

    pub fn names_context(&self, code: &Code) -> bool {
        let context = self.ast.headers.context.as_ref();
        context.is_some_and(|context| code.names(&context.name.text))
    }

    pub fn transitions_of(&self, state: usize) -> impl Iterator<Item = &Transition<'a>> {
        self.states[state].transitions.iter().map(|&index| &self.transitions[index])
    }

    pub fn has_trigger(&self, state: usize, test: fn(&Trigger) -> bool) -> bool {
        self.transitions_of(state).any(|transition| test(&transition.ast.trigger))
    }

    /// A state's `enter`, `exit` and `update` blocks.
    pub fn own_blocks(&self, state: usize) -> impl Iterator<Item = &'a Code> + use<'a> {
        let body = self.body(state);
        body.enter.iter().chain(&body.exit).chain(body.update.iter().map(|update| &update.block))
    }

    /// Every block and expression in the machine.
    pub fn all_code(&self) -> impl Iterator<Item = &'a Code> {
        let mut all = Vec::from_iter(self.ast.headers.trace.iter().map(|trace| &trace.block));
        for node in 0..self.states.len() {
            let body = self.body(node);
            all.extend(self.own_blocks(node));
            all.extend(body.fields.iter().filter_map(|field| field.default.as_ref()));
            body.initial.iter().for_each(|target| all.extend(target.code()));
            for transition in &body.transitions {
                if let Trigger::After(delay) = &transition.trigger {
                    all.push(&delay.code);
                }
                all.extend(transition.guard.as_ref().map(|guard| &guard.code));
                all.extend(transition.code_after_guard());
            }
        }
        all.into_iter()
    }

    /// The targets that make a polled transition be passed over while they are all active.
    pub fn passed_over_in<'t>(&self, transition: &'t Transition<'a>) -> Option<&'t [usize]> {
        let is_polled = matches!(transition.ast.trigger, Trigger::Always | Trigger::Update);
        let target = transition.targets[0].as_ref()?;
        let is_inner = |&node: &usize| {
            self.tree.is_inside(node, transition.source) && !self.kind(node).is_history()
        };
        (is_polled && transition.ast.choice.is_none() && target.nodes.iter().all(is_inner))
            .then_some(&target.nodes)
    }
}

impl<'a> Transition<'a> {
    /// Its `try` block and its `do` blocks.
    pub fn blocks(&self) -> impl Iterator<Item = &'a Code> + use<'a> {
        self.ast.attempt.iter().chain(self.ast.branches.iter().flat_map(|branch| &branch.action))
    }

    /// Whether it takes the event, whatever its payload.
    pub fn always_takes(&self, event: usize) -> bool {
        self.ast.guard.is_none() && self.events.iter().any(|m| m.event == event && m.is_certain)
    }

    /// The words that [`always_takes`](Self::always_takes) relies on being bindings.
    pub fn bare_words(&self, event: usize) -> Vec<proc_macro2::Ident> {
        let certain = self.events.iter().find(|m| m.event == event && m.is_certain);
        certain.map(|named| named.bare_words.clone()).unwrap_or_default()
    }

    pub fn names(&self, event: usize) -> bool {
        self.events.iter().any(|named| named.event == event)
    }
}
