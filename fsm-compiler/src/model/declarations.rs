//! Numbers the states, fields and events, and rejects names that clash.

use super::options::{Item, Levels};
use super::{Child, Event, EventType, Field, Model, State};
use crate::diagnostics::Diagnostics;
use crate::ids::{FieldId, FieldIds};
use crate::rust::{Code, Name};
use crate::syntax::ast::{self, Events};
use fsm_chart::{ActivityIds, ChildId, ChildIds, MACHINE, Node, NodeId, TransitionIds, Tree};
use heck::ToSnakeCase;
use std::mem::take;

/// The parts of a state or a history that hold the user's code. `resolve.rs` resolves them once all
/// names have been declared.
pub(super) struct Unresolved {
    pub body: ast::Body,
    /// One for each field.
    pub defaults: Vec<Option<Code>>,
    /// One for each child.
    pub children: Vec<ChildCode>,
}

/// The user's code in a `child` declaration, before it is resolved.
pub(super) struct ChildCode {
    pub arguments: Option<Code>,
    pub context: Option<Code>,
    pub emits: Option<ast::Emits>,
}

/// Adds a note to the last error, at the earlier of two names that clash.
pub(super) fn mark_first(first: &Name, found: &mut Diagnostics) {
    other_side!(found, first.site(), "`{first}` is declared here");
}

impl Model {
    pub(super) fn declare_states(
        &mut self,
        root: ast::State,
        found: &mut Diagnostics,
    ) -> Vec<Unresolved> {
        let (mut bodies, mut histories, mut parents) = (Vec::new(), Vec::new(), Vec::new());
        self.declare_state(root, MACHINE, &mut bodies, &mut (&mut histories, &mut parents), found);
        for (history, parent) in histories.into_iter().zip(parents) {
            let body = self.declare_node(history, parent, found);
            bodies.push(Unresolved { body, defaults: Vec::new(), children: Vec::new() });
        }
        bodies
    }

    /// Declares a state and all states inside it. Histories are numbered after all states, so this
    /// only collects them, with their parents.
    fn declare_state(
        &mut self,
        state: ast::State,
        parent: NodeId,
        bodies: &mut Vec<Unresolved>,
        histories: &mut (&mut Vec<ast::State>, &mut Vec<NodeId>),
        found: &mut Diagnostics,
    ) {
        let node = NodeId::at(self.tree.len());
        let mut body = self.declare_node(state, parent, found);
        let inner_states = take(&mut body.states);
        bodies.push(Unresolved { body, defaults: Vec::new(), children: Vec::new() });
        for inner in inner_states {
            if inner.kind.is_history() {
                histories.0.push(inner);
                histories.1.push(node);
            } else {
                self.declare_state(inner, node, bodies, histories, found);
            }
        }
        self.tree[node.index()].holds = (self.tree.len() - 1 - node.index()) as u16;
    }

    fn declare_node(
        &mut self,
        state: ast::State,
        parent: NodeId,
        found: &mut Diagnostics,
    ) -> ast::Body {
        let ast::State { attrs, kind, name, mut body } = state;
        let is_machine = self.tree.is_empty();
        let outer = if is_machine { Levels::USUAL } else { self[parent].levels };
        let item = if kind.is_history() { Item::Stored } else { Item::State };
        let mut levels = outer.inner(&attrs, if is_machine { Item::Machine } else { item }, found);
        if let Some(first) = self.node(&name.text) {
            error!(
                found,
                name.site(),
                "`{name}` is declared twice; rename one, as names are unique in a machine"
            );
            mark_first(self.name(first), found);
            // Either of the two may be the one that was meant.
            let first = &mut self.states[first.index()];
            (levels, first.levels, first.is_declared_twice) =
                (Levels::SILENT, Levels::SILENT, true);
            self.doubts.types = true;
        } else if !is_machine {
            self.state_names.insert(name.text.clone(), NodeId::at(self.tree.len()));
        }
        if name.is("ALL") || name.is("stay") {
            error!(found, name.site(), "`{name}` has a meaning of its own; rename this state");
            self.doubts.types = true;
        }
        self.tree.push(Node { kind, parent, holds: 0 });
        self.states.push(State {
            update_site: name.site(),
            name,
            attrs,
            levels,
            fields: FieldIds::new(0, 0),
            initial: None,
            enter: None,
            exit: None,
            update: None,
            dt: None,
            pause: body.pause.take(),
            children: ChildIds::new(0, 0),
            activities: ActivityIds::new(0, 0),
            invariants: Vec::new(),
            deferrals: Vec::new(),
            defers: Vec::new(),
            always_defers: Vec::new(),
            transitions: TransitionIds::new(0, 0),
            is_damaged: body.is_damaged,
            is_declared_twice: false,
        });
        body
    }

    pub(super) fn declare_fields(&mut self, bodies: &mut [Unresolved], found: &mut Diagnostics) {
        for state in self.tree.states() {
            let (unresolved, start) = (&mut bodies[state.index()], self.fields.len());
            let first_child = self.children.len();
            for ast::Field { attrs, vis, name, ty, default, child } in
                take(&mut unresolved.body.fields)
            {
                let child = child.map(|child| self.declare_child(*child, unresolved));
                let item = if child.is_some() { Item::Stored } else { Item::Field };
                let levels = self[state].levels.inner(&attrs, item, found);
                self.fields.push(Field {
                    state,
                    attrs,
                    levels,
                    vis,
                    name,
                    ty,
                    default: None,
                    child,
                });
                unresolved.defaults.push(default);
            }
            self.states[state.index()].children = ChildIds::new(first_child, self.children.len());
            self.states[state.index()].fields = FieldIds::new(start, self.fields.len());
        }
        let reported = found.0.len();
        for state in self.tree.states() {
            if self.tree.is_parallel(state) {
                self.check_regions(state, found);
            }
            for field in self[state].fields {
                self.check_field(field, found);
            }
        }
        self.doubts.types |= found.0.len() > reported;
    }

    /// The caller must declare the child's field next, since the child gets that field's id.
    fn declare_child(&mut self, child: ast::Child, body: &mut Unresolved) -> ChildId {
        let ast::Child { ty, key, arguments, context, emits } = child;
        body.children.push(ChildCode { arguments, context, emits });
        self.children.push(Child {
            field: FieldId::at(self.fields.len()),
            ty,
            key,
            arguments: None,
            context: None,
            lender: None,
            emits: None,
            arms: Vec::new(),
            raises: Vec::new(),
        });
        ChildId::at(self.children.len() - 1)
    }

    /// The first region of `state` that is stored in a field of this name.
    fn region_in_field(&self, state: NodeId, field: &str) -> Option<NodeId> {
        for region in self.tree.inner_states(state) {
            let name = &self.name(region).text;
            let is_stored = self.holds_anything(region)
                && matches!(self.node(name), Some(state) if state == region);
            if is_stored && name.to_snake_case() == field {
                return Some(region);
            }
        }
        None
    }

    fn check_regions(&self, state: NodeId, found: &mut Diagnostics) {
        for region in self.tree.inner_states(state) {
            let (name, field) = (self.name(region), self.name(region).text.to_snake_case());
            let Some(first) = self.region_in_field(state, &field) else { continue };
            if first.0 < region.0 && self.holds_anything(region) && !self.name(first).is(&name.text)
            {
                error!(found, name.site(), "two regions would be the field `{field}`; rename one");
                mark_first(self.name(first), found);
            }
        }
    }

    /// An earlier child of the same name that could run at the same time as this one.
    fn rival_child(&self, child: ChildId) -> Option<ChildId> {
        let (name, state) = (&self.child_name(child).text, self.child_state(child));
        ChildIds::new(0, child.index()).find(|&other| {
            self.child_name(other).is(name)
                && self.can_be_active_together(self.child_state(other), state)
        })
    }

    fn check_field(&self, field: FieldId, found: &mut Diagnostics) {
        let Field { state, ref name, child, .. } = self[field];
        let rival = child.and_then(|child| self.rival_child(child));
        let noun = if child.is_some() { "child" } else { "field" };
        let mut clash = |problem: std::fmt::Arguments<'_>, other: Option<&Name>| {
            error!(found, name.site(), "`{name}` {problem}; rename this {noun}");
            if let Some(other) = other {
                mark_first(other, found);
            }
        };
        match (self.visible_field(state, &name.text), &self.context) {
            (Some(twin), _) if twin != field && self[twin].state == state => {
                clash(format_args!("is declared twice"), Some(&self[twin].name));
            }
            (Some(twin), _) if twin != field => {
                clash(
                    format_args!("hides the field of `{}`", self.name(self[twin].state)),
                    Some(&self[twin].name),
                );
            }
            (_, Some(context)) if context.name.is(&name.text) => {
                clash(format_args!("hides the context"), Some(&context.name));
            }
            _ if rival.is_some() => clash(
                format_args!("is also a child in another region, so the two could run at once"),
                rival.map(|rival| self.child_name(rival)),
            ),
            _ if self.tree.is_parallel(state) => {
                let Some(region) = self.region_in_field(state, &name.text) else { return };
                let region = self.name(region);
                clash(
                    format_args!("is the generated field that holds region `{region}`"),
                    Some(region),
                );
            }
            _ if name.is("state") && (state == MACHINE || !self.tree.is_leaf(state)) => {
                clash(format_args!("is the generated field that holds the active state"), None);
            }
            _ => {}
        }
    }

    pub(super) fn declare_outputs(&mut self, outputs: Option<Events>, found: &mut Diagnostics) {
        let (attrs, lifetimes, variants) = match outputs {
            None => return,
            Some(Events::Foreign(ty)) => return self.output_type = EventType::Foreign(ty),
            Some(Events::Declared { attrs, lifetimes, variants }) => (attrs, lifetimes, variants),
        };
        self.output_type = EventType::Declared { attrs, lifetimes };
        for variant in variants {
            let name = &variant.name;
            if let Some(first) = self.output(&name.text) {
                error!(
                    found,
                    name.site(),
                    "output `{name}` is declared twice; remove or rename one"
                );
                mark_first(&first.name, found);
            } else {
                self.outputs.push(variant);
            }
        }
    }

    pub(super) fn declare_events(&mut self, events: Option<Events>, found: &mut Diagnostics) {
        let (attrs, lifetimes, variants) = match events {
            None => return,
            Some(Events::Foreign(ty)) => return self.event_type = EventType::Foreign(ty),
            Some(Events::Declared { attrs, lifetimes, variants }) => (attrs, lifetimes, variants),
        };
        self.event_type = EventType::Declared { attrs, lifetimes };
        for variant in variants {
            let name = &variant.name;
            let levels = self[MACHINE].levels.inner(&variant.attrs, Item::Stored, found);
            if let Some(first) = self.event(&name.text) {
                error!(
                    found,
                    name.site(),
                    "event `{name}` is declared twice; remove or rename one"
                );
                mark_first(&self.variant(first).name, found);
                (self.doubts.types, self.doubts.event_type) = (true, true);
            } else {
                self.add_event(Event { name: name.text.clone(), variant: Some(variant), levels });
            }
        }
    }
}
