//! Resolves the names in targets, transitions and `defer`s.

use super::{Model, Target, Transition};
use crate::diagnostics::{Diagnostics, closest, suggest};
use crate::syntax::ast::{self, Name, Trigger};

impl<'a> Model<'a> {
    pub(super) fn resolve(&mut self, found: &mut Diagnostics) {
        for node in 0..self.states.len() {
            let body = self.body(node);
            self.states[node].initial = body.initial.as_ref().map(|t| self.initial(node, t, found));
            for pattern in &body.defers {
                let (events, _) = self.match_events(pattern, true, found);
                self.states[node].defers.extend(events);
            }
            for transition in &body.transitions {
                let transition = self.transition(node, transition, found);
                self.states[node].transitions.push(self.transitions.len());
                self.transitions.push(transition);
            }
        }
    }

    fn transition(
        &mut self,
        source: usize,
        ast: &'a ast::Transition,
        found: &mut Diagnostics,
    ) -> Transition<'a> {
        let (events, is_doubtful) = match &ast.trigger {
            Trigger::Event(pattern) => self.match_events(pattern, false, found),
            _ => (Vec::new(), false),
        };
        let targets = ast.branches.iter().map(|branch| branch.target.as_ref());
        let targets = targets.map(|target| target.map(|t| self.target(t, found))).collect();
        let levels = self.states[source].levels.inner(&ast.attrs, false, found);
        Transition { ast, source, events, targets, levels, is_shared: false, is_doubtful }
    }

    /// A state's `initial`, or a history's default.
    fn initial(
        &mut self,
        node: usize,
        ast: &'a ast::Target,
        found: &mut Diagnostics,
    ) -> Target<'a> {
        let is_history = self.kind(node).is_history();
        let state = if is_history { self.tree.parent(node) } else { node };
        let mut target = self.target(ast, found);
        if let Some(outside) = target.nodes.iter().position(|&n| !self.tree.is_inside(n, state)) {
            let (name, state) = (&target.entries[outside].name, self.name(state));
            let what = if is_history { "a history's default" } else { "`initial`" };
            if !target.is_doubtful {
                found.error(
                    name,
                    format!("`{name}` is not inside `{state}`; {what} names a state that is"),
                );
            }
            self.doubts.targets = true;
            target = Target { ast, nodes: Vec::new(), entries: Vec::new(), is_doubtful: true };
        }
        target
    }

    fn target(&mut self, ast: &'a ast::Target, found: &mut Diagnostics) -> Target<'a> {
        let mut target = Target { ast, nodes: Vec::new(), entries: Vec::new(), is_doubtful: false };
        for entry in &ast.entries {
            let name = &entry.name;
            let exact = self.node(&name.text);
            // A name that is declared twice may mean either.
            let is_ambiguous = self.declared_twice.contains(&name.text.as_str());
            self.doubts.targets |= is_ambiguous;
            target.is_doubtful |= exact.is_none() || is_ambiguous;
            let Some(node) = exact.or_else(|| self.report_unknown_state(name, found)) else {
                self.doubts.targets = true;
                continue;
            };
            let rival = target.nodes.iter().position(|&other| !self.can_both_be_named(node, other));
            let Some(rival) = rival else {
                target.nodes.push(node);
                target.entries.push(entry);
                continue;
            };
            let other = &target.entries[rival].name;
            if !target.is_doubtful {
                let message = match target.nodes[rival] == node {
                    true => format!("this target names `{name}` twice; keep one"),
                    false => format!(
                        "`{name}` and `{other}` can't be active together; name states that nest or \
                         that lie in different regions"
                    ),
                };
                found.error(name, message);
                found.other_side(other, &format!("`{other}` is named here"));
            }
            (target.is_doubtful, self.doubts.targets) = (true, true);
        }
        target
    }

    fn can_both_be_named(&self, one: usize, other: usize) -> bool {
        let tree = &self.tree;
        tree.is_inside(one, other) || tree.is_inside(other, one) || tree.side_by_side(one, other)
    }

    /// Reports a name that no state has, and returns the state that was probably meant.
    pub fn report_unknown_state(&self, name: &Name, found: &mut Diagnostics) -> Option<usize> {
        if self.ast.lost.declarations && self.ast.lost.words.contains(&name.text) {
            return None;
        }
        let guess = closest(&name.text, self.by_name.keys().copied().chain(["stay"]));
        let advice = match guess {
            Some("stay") if name.text == "stay" => "name a state here".to_owned(),
            _ => suggest(guess, &format!("declare it with `state {name};`")),
        };
        found.error(name, format!("no state `{name}`; {advice}"));
        guess.and_then(|guess| self.node(guess))
    }
}
