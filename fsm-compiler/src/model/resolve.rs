//! Resolves the names in users' code, targets, transitions and `defer`s.

use super::declarations::Unresolved;
use super::{Branch, Entry, Guard, Model, Place, Snippet, Target, Trace, Transition, Value};
use crate::diagnostics::{Diagnostics, Suggestion, closest};
use crate::ids::{SnippetId, SnippetIds};
use crate::rust::{Code, Condition, Name};
use crate::syntax::ast;
use fsm_chart::{Logic, MACHINE, NodeId, Raise, Rules, TransitionIds, Tree};

impl Model {
    pub(super) fn resolve(
        &mut self,
        trace: Option<ast::Trace>,
        bodies: Vec<Unresolved>,
        found: &mut Diagnostics,
    ) {
        if let Some(ast::Trace { attrs, step, block }) = trace {
            let block = self.snippet_seeing(block, Place::Trace, MACHINE, 0);
            self.trace = Some(Trace { attrs, step, block });
        }
        let mut node = 0;
        for body in bodies {
            self.resolve_body(NodeId::at(node), body, found);
            node += 1;
        }
        // With `events: Type;`, `_` takes what every other pattern stands for.
        let (Some(any), true) = (self.event("_"), self.has_foreign_events()) else { return };
        let events = self.all_events();
        for transition in &mut self.transitions {
            if transition.names(any) {
                transition.events = Vec::new();
                for event in events {
                    transition
                        .events
                        .push(fsm_chart::Named { event, accepts: fsm_chart::Accepts::All });
                }
            }
        }
    }

    fn resolve_body(
        &mut self,
        node: NodeId,
        Unresolved { body, defaults }: Unresolved,
        found: &mut Diagnostics,
    ) {
        let mut field = self[node].fields.start;
        for default in defaults {
            if let Some(code) = default {
                self.fields[field].default =
                    Some(self.snippet_seeing(code, Place::Value, node, field));
            }
            field += 1;
        }
        let initial = self.initial(node, body.initial, found);
        let enter = self.snippet(body.enter, Place::Block, node);
        let exit = self.snippet(body.exit, Place::Block, node);
        if let Some(ast::UpdateBlock { site, dt, block }) = body.update {
            let update = self.snippet(Some(block), Place::Block, node);
            let state = &mut self.states[node.index()];
            (state.update, state.update_site, state.dt) = (update, site, dt);
        }
        let mut defers = Vec::new();
        for pattern in &body.defers {
            for named in &self.match_events(pattern, true, found).events {
                defers.push(named.event);
            }
        }
        let start = self.transitions.len();
        for transition in body.transitions {
            self.add_transition(node, transition, found);
        }
        let state = &mut self.states[node.index()];
        (state.initial, state.enter, state.exit) = (initial, enter, exit);
        (state.defer_patterns, state.defers) = (body.defers, defers);
        state.transitions = TransitionIds::new(start, self.transitions.len());
    }

    fn snippet(&mut self, code: Option<Code>, place: Place, state: NodeId) -> Option<SnippetId> {
        Some(self.snippet_seeing(code?, place, state, self.fields.len()))
    }

    /// The code sees the fields in and around `state` that come before the one numbered `end`.
    fn snippet_seeing(&mut self, code: Code, place: Place, state: NodeId, end: usize) -> SnippetId {
        let (mut fields, mut raises) = (Vec::new(), Vec::new());
        for state in self.tree.outward(state) {
            let mut own = self[state].fields;
            while let Some(field) = own.pop() {
                if field.index() < end && code.names(&self[field].name.text) {
                    fields.insert(0, field);
                }
            }
        }
        for call in &code.facts.raises {
            let event = match &call.arguments[..] {
                [first, ..] if !self.has_foreign_events() => self.event(first.word()),
                _ => None,
            };
            raises.push(Raise { event, times: call.times });
        }
        let names_context =
            matches!(&self.context, Some(context) if code.names(&context.name.text));
        self.snippets.push(Snippet { code, place, fields, names_context, raises });
        SnippetId::at(self.snippets.len() - 1)
    }

    fn add_transition(&mut self, source: NodeId, ast: ast::Transition, found: &mut Diagnostics) {
        let (mut matched, mut text) = (super::events::Matched::default(), String::new());
        if let Some(pattern) = &ast.pattern {
            (matched, text) = (self.match_events(pattern, false, found), pattern.text());
        }
        let (mut delay, mut literal_delay, mut guard) = (None, None, None);
        if let Some(ast::Delay { code, literal }) = ast.delay {
            (text, literal_delay) = (code.text(), literal);
            delay = self.snippet(Some(code), Place::Value, source);
        }
        if let Some(crate::rust::Guard { code, condition, chain, bindings }) = ast.guard {
            let logic =
                if code.facts.is_in.is_empty() { Vec::new() } else { self.logic(&condition) };
            let text = code.text();
            let test = self.snippet_seeing(code, Place::Guard, source, self.fields.len());
            guard = Some(Guard { test, text, logic, chain, bindings });
        }
        let start = self.snippets.len();
        let attempt = self.snippet(ast.attempt, Place::Try, source);
        let choice = self.snippet(ast.choice, Place::Choice, source);
        let mut branches = Vec::new();
        for branch in ast.branches {
            branches.push(self.branch(source, choice, branch, found));
        }
        self.transitions.push(Transition {
            source,
            levels: self[source].levels.inner(&ast.attrs, false, found),
            attrs: ast.attrs,
            site: ast.site,
            trigger: ast.trigger,
            text,
            pattern: ast.pattern,
            events: matched.events,
            bare_words: matched.bare_words,
            delay,
            literal_delay,
            guard,
            attempt,
            choice,
            branches,
            after_guard: SnippetIds::new(start, self.snippets.len()),
            is_shared: false,
            is_doubtful: matched.is_doubtful,
        });
    }

    fn branch(
        &mut self,
        source: NodeId,
        choice: Option<SnippetId>,
        ast: ast::Branch,
        found: &mut Diagnostics,
    ) -> Branch {
        let mut text = String::new();
        if let (Some(choice), Some(pattern)) = (choice, &ast.pattern) {
            text = format!("{} is {}", self[choice].code.text(), pattern.text());
        }
        if let Some(guard) = &ast.guard {
            text = format!("{text} if {}", guard.text());
        }
        let guard = self.snippet(ast.guard, Place::Choice, source);
        let place = if ast.target.is_some() { Place::LeavingBlock } else { Place::Block };
        let action = self.snippet(ast.action, place, source);
        let mut branch =
            Branch { pattern: ast.pattern, guard, text, action, target: None, scope: None };
        if let Some(target) = ast.target {
            let target = self.target(source, target, found);
            branch.scope = Some(self.tree.scope(source, &target.nodes));
            branch.target = Some(target);
        }
        branch
    }

    /// A state's `initial`, or a history's default.
    fn initial(
        &mut self,
        node: NodeId,
        ast: Option<ast::Target>,
        found: &mut Diagnostics,
    ) -> Option<Target> {
        let ast = ast?;
        let is_history = self.tree.is_history(node);
        let state = if is_history { self.tree.parent(node) } else { node };
        let mut target = self.target(node, ast, found);
        for index in 0..target.nodes.len() {
            if self.tree.is_inside(target.nodes[index], state) {
                continue;
            }
            let (name, state) = (&target.entries[index].name, self.name(state));
            let what = if is_history { "a history's default" } else { "`initial`" };
            if !target.is_doubtful {
                error!(
                    found,
                    name.site(),
                    "`{name}` is not inside `{state}`; {what} names a state that is"
                );
            }
            (target.nodes, target.entries, target.is_doubtful) = (Vec::new(), Vec::new(), true);
            self.doubts.targets = true;
            break;
        }
        Some(target)
    }

    fn target(&mut self, owner: NodeId, ast: ast::Target, found: &mut Diagnostics) -> Target {
        let (site, first) = (ast.site, ast.entries[0].name.clone());
        let mut target =
            Target { site, first, nodes: Vec::new(), entries: Vec::new(), is_doubtful: false };
        for ast::Entry { name, values } in ast.entries {
            let node = self.target_node(&name, &mut target, found);
            let mut entry = Entry { name, values: Vec::new() };
            for ast::FieldValue { name, code } in values {
                let field =
                    if let Some(node) = node { self.own_field(node, &name.text) } else { None };
                let code = self.snippet_seeing(code, Place::Value, owner, self.fields.len());
                entry.values.push(Value { name, field, code });
            }
            if let Some(node) = node {
                target.nodes.push(node);
                target.entries.push(entry);
            } else {
                self.doubts.targets = true;
            }
        }
        target
    }

    /// The state that a target's next entry names, if it can be active with those before it.
    fn target_node(
        &mut self,
        name: &Name,
        target: &mut Target,
        found: &mut Diagnostics,
    ) -> Option<NodeId> {
        let exact = self.node(&name.text);
        let is_ambiguous = matches!(exact, Some(node) if self[node].is_declared_twice);
        self.doubts.targets |= is_ambiguous;
        target.is_doubtful |= exact.is_none() || is_ambiguous;
        let node = if exact.is_some() { exact } else { self.report_unknown_state(name, found) }?;
        for index in 0..target.nodes.len() {
            let (tree, rival, other) =
                (&self.tree, target.nodes[index], &target.entries[index].name);
            if tree.is_inside(node, rival)
                || tree.is_inside(rival, node)
                || tree.side_by_side(node, rival)
            {
                continue;
            }
            if std::mem::replace(&mut target.is_doubtful, true) {
                return None;
            }
            if rival == node {
                error!(found, name.site(), "this target names `{name}` twice; keep one");
            } else {
                error!(
                    found,
                    name.site(),
                    "`{name}` and `{other}` can't be active together; name states that nest or that \
                     lie in different regions"
                );
            }
            other_side!(found, other.site(), "`{other}` is named here");
            return None;
        }
        Some(node)
    }

    /// Reports a name that no state has, and returns the state that was probably meant.
    pub fn report_unknown_state(&self, name: &Name, found: &mut Diagnostics) -> Option<NodeId> {
        if self.lost.declarations && self.lost.has(&name.text) {
            return None;
        }
        let mut known = Vec::new();
        for node in 1..self.states.len() {
            known.push(self.states[node].name.text.as_str());
        }
        known.push("stay");
        let guess = closest(&name.text, &known);
        if name.is("stay") {
            error!(found, name.site(), "no state `{name}`; name a state here");
        } else {
            error!(
                found,
                name.site(),
                "no state `{name}`; {}",
                Suggestion(guess, format_args!("declare it with `state {name};`"))
            );
        }
        self.node(guess?)
    }

    pub fn logic(&self, condition: &Condition) -> Vec<Logic> {
        let mut terms = Vec::new();
        self.add_logic(condition, &mut terms);
        terms
    }

    fn add_logic(&self, condition: &Condition, terms: &mut Vec<Logic>) {
        let (term, parts): (_, &[Condition]) = match condition {
            Condition::State(name) => match self.node(&name.text) {
                Some(state) => (Logic::In(state), &[]),
                None => (Logic::Unknown, &[]),
            },
            Condition::Not(inner) => (Logic::Not, std::slice::from_ref(inner)),
            Condition::All(parts) => (Logic::All(parts.len() as u32), parts),
            Condition::Any(parts) => (Logic::Any(parts.len() as u32), parts),
            Condition::Unknown => (Logic::Unknown, &[]),
        };
        terms.push(term);
        for part in parts {
            self.add_logic(part, terms);
        }
    }
}
