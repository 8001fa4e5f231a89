//! Resolves the names in users' code, targets, transitions and `defer`s.

use super::declarations::Unresolved;
use super::endings::Ending;
use super::events::{Matched, Usage};
use super::options::Item;
use super::{
    Branch, Deferral, Entry, Guard, Invariant, Model, Place, Snippet, Target, Trace, Transition,
    Value,
};
use crate::diagnostics::{Diagnostics, Suggestion, closest};
use crate::ids::{SnippetId, SnippetIds, UnpackIds};
use crate::rust::calls::lone_variant;
use crate::rust::{self, Code, Condition, Name, Verb, text};
use crate::syntax::ast;
use fsm_chart::{Logic, MACHINE, NodeId, Raise, Raised, Rules, TransitionIds, Tree, Trigger};

impl Model {
    pub(super) fn resolve(
        &mut self,
        trace: Option<ast::Trace>,
        mut bodies: Vec<Unresolved>,
        found: &mut Diagnostics,
    ) {
        if let Some(ast::Trace { attrs, step, block }) = trace {
            let block = self.snippet_seeing(block, Place::Trace, MACHINE, self.fields.len());
            // A child may be in the middle of a call when the trace runs.
            let is_seen =
                |field: &super::Field| field.child.is_none() && !field.name.is(step.word());
            self.snippets[block.index()]
                .fields
                .retain(|field| is_seen(&self.fields[field.index()]));
            self.trace = Some(Trace { attrs, step, block });
        }
        let (mut node, mut children) = (0, self.all_children());
        for body in &mut bodies {
            for code in &mut body.children {
                if let Some(child) = children.next() {
                    self.resolve_context(child, code.context.take());
                }
            }
        }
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
        Unresolved { body, defaults, children }: Unresolved,
        found: &mut Diagnostics,
    ) {
        for (field, default) in (self[node].fields.start..).zip(defaults) {
            if let Some(code) = default {
                self.fields[field].default =
                    Some(self.snippet_seeing(code, Place::Value, node, field));
            }
        }
        let mut child_ids = self[node].children;
        for code in children {
            if let Some(child) = child_ids.next() {
                self.resolve_child(child, code);
            }
        }
        let initial = self.initial(node, body.initial, found);
        let enter = self.snippet(body.enter, Place::Block, node);
        let exit = self.snippet(body.exit, Place::Block, node);
        if let Some(ast::UpdateBlock { site, dt, block }) = body.update {
            let update = self.snippet(Some(block), Place::Block, node);
            let state = &mut self.states[node.index()];
            (state.update, state.update_site, state.dt) = (update, site, dt);
        }
        for defer in body.defers {
            self.add_deferral(node, defer, found);
        }
        for code in body.invariants {
            let text = code.text();
            let test = self.snippet_seeing(code, Place::Invariant, node, self.fields.len());
            self.states[node.index()].invariants.push(Invariant { test, text });
        }
        self.add_activities(node, body.activities, found);
        let start = self.transitions.len();
        for transition in body.transitions {
            self.add_transition(node, transition, found);
        }
        let state = &mut self.states[node.index()];
        (state.initial, state.enter, state.exit) = (initial, enter, exit);
        state.transitions = TransitionIds::new(start, self.transitions.len());
    }

    fn add_deferral(&mut self, node: NodeId, ast: ast::Defer, found: &mut Diagnostics) {
        let (guard, mut events) = (self.guard(ast.guard, node), Vec::new());
        let matched = self.match_events(&ast.pattern, Usage::Defer, found);
        let state = &mut self.states[node.index()];
        for named in &matched.events {
            events.push(named.event);
            state.defers.push(named.event);
            if guard.is_none() {
                state.always_defers.push(named.event);
            }
        }
        state.deferrals.push(Deferral { pattern: ast.pattern, events, guard });
    }

    pub(super) fn guard(&mut self, ast: Option<rust::Guard>, state: NodeId) -> Option<Guard> {
        let rust::Guard { code, condition, chain, bindings } = ast?;
        let logic = if code.facts.is_in.is_empty() { Vec::new() } else { self.logic(&condition) };
        let text = code.text();
        let test = self.snippet_seeing(code, Place::Guard, state, self.fields.len());
        Some(Guard { test, text, logic, chain, bindings })
    }

    pub(super) fn snippet(
        &mut self,
        code: Option<Code>,
        place: Place,
        state: NodeId,
    ) -> Option<SnippetId> {
        Some(self.snippet_seeing(code?, place, state, self.fields.len()))
    }

    /// Adds a snippet that is written in `state`. The code sees the fields of that state and of the
    /// states around it, but only those whose index is below `end`.
    pub(super) fn snippet_seeing(
        &mut self,
        mut code: Code,
        place: Place,
        state: NodeId,
        end: usize,
    ) -> SnippetId {
        self.add_lenders(state, &mut code);
        let (mut fields, mut raises) = (Vec::new(), Vec::new());
        for state in self.tree.outward(state) {
            let mut declared = self[state].fields;
            while let Some(field) = declared.pop() {
                if field.index() < end && code.names(&self[field].name.text) {
                    fields.insert(0, field);
                }
            }
        }
        for call in &code.facts.calls {
            let event = match lone_variant(&call.arguments) {
                Some(name) if !self.has_foreign_events() => self.event(name.word()),
                _ => None,
            };
            let timers = || self.called_timers(&call.arguments).into_iter();
            let raised: Vec<_> = match call.verb {
                Verb::Raise => vec![event.map_or(Raised::AnyEvent, Raised::Event)],
                Verb::Restart => timers().map(Raised::Restart).collect(),
                Verb::Cancel => timers().map(Raised::Cancel).collect(),
                Verb::Send | Verb::Start | Verb::Stop => {
                    Vec::from_iter(self.called_child(state, &call.arguments).map(Raised::ByChild))
                }
                Verb::IsIn | Verb::Emit | Verb::Left => Vec::new(),
            };
            raises.extend(raised.into_iter().map(|what| Raise { what, times: call.times }));
        }
        let names_context =
            matches!(&self.context, Some(context) if code.names(&context.name.text));
        let unpacked = Vec::new();
        self.snippets.push(Snippet { code, place, state, fields, unpacked, names_context, raises });
        SnippetId::at(self.snippets.len() - 1)
    }

    fn add_transition(
        &mut self,
        source: NodeId,
        mut ast: ast::Transition,
        found: &mut Diagnostics,
    ) {
        let (mut matched, mut ending) = (Matched::default(), Ending::any());
        let (first_unpack, mut written) = (self.unpacks.len(), std::mem::take(&mut ast.done_text));
        let child =
            if let Some(name) = &ast.child { self.child_in(source, name, found) } else { None };
        if let Some(on_error) = self.resolve_error(&mut ast, found) {
            (ending, written) = on_error;
        } else if let Some(pattern) = &ast.pattern {
            match (ast.trigger, &ast.child, child, self.named_finals(pattern)) {
                (Trigger::ChildDone, _, Some(child), _) => {
                    ending = self.child_ending(child, pattern, found)
                }
                (Trigger::ChildDone, ..) => {}
                (_, None, _, Some(list)) => {
                    (ending, written) =
                        (self.own_ending(source, list, found), text(std::slice::from_ref(list)));
                    (ast.trigger, ast.pattern) = (Trigger::Done, None);
                }
                (_, name, ..) => {
                    let usage = if name.is_some() { Usage::Forward } else { Usage::On };
                    (matched, written) = (self.match_events(pattern, usage, found), pattern.text());
                }
            }
        }
        if let Some(run) = &ast.run {
            written = format!("many {run} @ {written}");
        }
        matched.bare_words.append(&mut ending.bare_words);
        matched.is_doubtful |= ending.is_doubtful || ast.child.is_some() && child.is_none();
        let (mut delay, mut literal_delay) = (None, None);
        let repeats = matches!(ast.delay, Some(ast::Delay { repeats: true, .. }));
        if let Some(ast::Delay { code, literal, .. }) = ast.delay {
            (written, literal_delay) = (code.text(), literal);
            delay = self.snippet(Some(code), Place::Value, source);
        }
        let first_snippet = self.snippets.len();
        let guard = self.guard(ast.guard, source);
        let start = self.snippets.len();
        let try_block = self.snippet(ast.try_block, Place::Try, source);
        let choice = self.snippet(ast.choice, Place::Choice, source);
        let mut branches = Vec::new();
        for branch in ast.branches {
            branches.push(self.branch(source, choice, branch, found));
        }
        let unpacks = UnpackIds::new(first_unpack, self.unpacks.len());
        self.lend_unpacked(unpacks, SnippetIds::new(first_snippet, self.snippets.len()));
        self.transitions.push(Transition {
            source,
            levels: self[source].levels.inner(
                &ast.attrs,
                if delay.is_some() { Item::Stored } else { Item::Other },
                found,
            ),
            attrs: ast.attrs,
            site: ast.site,
            trigger: ast.trigger,
            text: written,
            pattern: ast.pattern,
            run: ast.run,
            events: matched.events,
            child,
            finals: ending.finals,
            unpacks,
            accepts: ending.accepts,
            bare_words: matched.bare_words,
            delay,
            literal_delay,
            repeats,
            guard,
            try_block,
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
