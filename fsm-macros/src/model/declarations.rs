//! Numbers the states and events, and rejects names that clash.

use super::options::Levels;
use super::{Event, Model, State};
use crate::diagnostics::Diagnostics;
use crate::syntax::ast::{self, Events, Name};
use fsm_explore::MACHINE;
use heck::ToSnakeCase;
use std::collections::BTreeMap;

impl<'a> Model<'a> {
    pub(super) fn declare_states(&mut self, found: &mut Diagnostics) {
        let mut histories = Vec::new();
        self.declare_state(&self.ast.root, None, &mut histories, found);
        for (history, parent) in histories {
            self.declare_node(history, Some(parent), found);
        }
    }

    fn declare_state(
        &mut self,
        ast: &'a ast::State,
        parent: Option<usize>,
        histories: &mut Vec<(&'a ast::State, usize)>,
        found: &mut Diagnostics,
    ) {
        let node = self.declare_node(ast, parent, found);
        for child in &ast.body.children {
            if child.kind.is_history() {
                histories.push((child, node));
            } else {
                self.declare_state(child, Some(node), histories, found);
            }
        }
    }

    fn declare_node(
        &mut self,
        ast: &'a ast::State,
        parent: Option<usize>,
        found: &mut Diagnostics,
    ) -> usize {
        let node = self.tree.add(ast.kind, parent);
        let outer = parent.map_or_else(Levels::default, |parent| self.states[parent].levels);
        let mut levels = outer.inner(&ast.attrs, parent.is_none(), found);
        let name = &ast.name;
        match self.node(&name.text) {
            _ if parent.is_none() => {}
            Some(first) => {
                let message = format!(
                    "`{name}` is declared twice; rename one, as names are unique in a machine"
                );
                self.clash(name, message, Some(self.name(first)), found);
                self.declared_twice.push(&name.text);
                // Either of the two may be the one that was meant.
                levels = Levels::SILENT;
                self.states[first].levels = Levels::SILENT;
            }
            None => _ = self.by_name.insert(&name.text, node),
        }
        if name.text == "ALL" || name.text == "stay" {
            self.clash(
                name,
                format!("`{name}` has a meaning of its own; rename this state"),
                None,
                found,
            );
        }
        let (transitions, defers) = (Vec::new(), Vec::new());
        self.states.push(State { ast, initial: None, transitions, defers, levels });
        node
    }

    fn clash(
        &mut self,
        name: &Name,
        message: String,
        other: Option<&Name>,
        found: &mut Diagnostics,
    ) {
        self.doubts.types = true;
        found.error(name, message);
        if let Some(other) = other {
            found.other_side(other, &format!("`{other}` is declared here"));
        }
    }

    pub(super) fn declare_fields(&mut self, found: &mut Diagnostics) {
        for state in self.tree.states() {
            let generated = self.generated_fields(state, found);
            let visible = self.visible_fields(state);
            for id in self.fields(state) {
                let name = &self.field(id).name;
                let mut earlier = visible.iter().take_while(|&&other| other < id);
                let twin =
                    earlier.find(|&&other| self.field(other).name.text == name.text).copied();
                let context = self.ast.headers.context.as_ref().map(|context| &context.name);
                let (problem, other) = if let Some(twin) = twin {
                    let problem = match twin.state == state {
                        true => "is declared twice".to_owned(),
                        false => format!("hides the field of `{}`", self.name(twin.state)),
                    };
                    (problem, Some(&self.field(twin).name))
                } else if let Some(context) = context.filter(|context| context.text == name.text) {
                    ("hides the context".to_owned(), Some(context))
                } else if let Some(&region) = generated.get(&name.text) {
                    let holds =
                        region.map_or("the active state".to_owned(), |r| format!("region `{r}`"));
                    (format!("is the generated field that holds {holds}"), region)
                } else {
                    continue;
                };
                self.clash(name, format!("`{name}` {problem}; rename this field"), other, found);
            }
        }
    }

    /// The fields that hold what is inside `state`, each with its region if it has one.
    fn generated_fields(
        &mut self,
        state: usize,
        found: &mut Diagnostics,
    ) -> BTreeMap<String, Option<&'a Name>> {
        let mut generated = BTreeMap::new();
        if self.tree.is_parallel(state) {
            for region in self.tree[state].children.clone() {
                let name = self.name(region);
                let field = name.text.to_snake_case();
                if !self.holds_anything(region) || self.node(&name.text) != Some(region) {
                    continue;
                }
                if let Some(other) = generated.insert(field.clone(), Some(name)) {
                    let message = format!("two regions would be the field `{field}`; rename one");
                    self.clash(name, message, other, found);
                }
            }
        } else if state == MACHINE || !self.tree.is_leaf(state) {
            generated.insert("state".to_owned(), None);
        }
        generated
    }

    /// Whether there is anything to store for an active state: fields, or a choice of child.
    pub fn holds_anything(&self, state: usize) -> bool {
        let mut children = self.tree[state].children.iter();
        let parallel = self.tree.is_parallel(state);
        !self.body(state).fields.is_empty()
            || children.any(|&c| !parallel || self.holds_anything(c))
    }

    pub(super) fn declare_events(&mut self, found: &mut Diagnostics) {
        let Some(Events::Declared { variants, .. }) = &self.ast.headers.events else { return };
        let mut declared = BTreeMap::new();
        for variant in variants {
            let name = &variant.name;
            let levels = self.states[MACHINE].levels.inner(&variant.attrs, false, found);
            if let Some(first) = declared.insert(&name.text, name) {
                self.clash(
                    name,
                    format!("event `{name}` is declared twice; remove or rename one"),
                    Some(first),
                    found,
                );
                self.doubts.event_type = true;
                continue;
            }
            self.events.push(Event { name: name.text.clone(), variant: Some(variant), levels });
        }
    }
}
