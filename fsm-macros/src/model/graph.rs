//! The model with users' code boiled down to what it may do, for proofs and for `CHART`.

use super::{Model, Transition};
use crate::rust::Code;
use crate::syntax::ast::{Condition, Trigger};
use fsm_explore::graph::{self, Graph, Logic, Raise};

impl Model<'_> {
    /// `words_bind` takes each bare word in a pattern for a binding, as its case suggests.
    pub fn graph(&self, words_bind: bool) -> Graph<'_> {
        let states = self.states.iter().map(|state| {
            let body = &state.ast.body;
            graph::State {
                initial: state
                    .initial
                    .as_ref()
                    .map_or_else(Vec::new, |target| target.nodes.clone()),
                defers: state.defers.iter().map(|named| named.event).collect(),
                enter: self.raises(body.enter.as_ref()),
                exit: self.raises(body.exit.as_ref()),
                update: self.raises(body.update.as_ref().map(|update| &update.block)),
            }
        });
        Graph {
            tree: &self.tree,
            states: states.collect(),
            transitions: self
                .transitions
                .iter()
                .map(|transition| self.abstracted(transition, words_bind))
                .collect(),
            events: self.events.len(),
            events_overlap: self.has_foreign_events(),
            queue: self.options.queue,
            deferred: self.options.deferred,
        }
    }

    fn abstracted(&self, transition: &Transition<'_>, words_bind: bool) -> graph::Transition {
        let ast = transition.ast;
        let trigger = match &ast.trigger {
            Trigger::Event(pattern)
                if self.has_foreign_events()
                    && pattern.alternatives().iter().any(|a| a[0].is("_")) =>
            {
                graph::Trigger::Event((0..self.events.len()).map(|event| (event, true)).collect())
            }
            Trigger::Event(_) => graph::Trigger::Event(
                transition
                    .events
                    .iter()
                    .map(|m| (m.event, m.is_certain && (words_bind || m.bare_words.is_empty())))
                    .collect(),
            ),
            Trigger::After(_) => graph::Trigger::After,
            Trigger::Always => graph::Trigger::Always,
            Trigger::Update => graph::Trigger::Update,
            Trigger::Done => graph::Trigger::Done,
        };
        let branches =
            ast.branches.iter().zip(&transition.targets).map(|(branch, target)| graph::Branch {
                targets: target.as_ref().map_or_else(Vec::new, |target| target.nodes.clone()),
                raises: self.raises(branch.action.as_ref()),
            });

        let mut deciding = ast.attempt.iter().chain(&ast.choice).chain(ast.arm_guards());
        graph::Transition {
            source: transition.source,
            trigger,
            guard: ast.guard.as_ref().map(|guard| self.logic(&guard.condition)),
            guard_may_fail: self.is_fallible()
                && ast.guard.as_ref().is_some_and(|g| g.code.may_fail()),
            attempt: ast.attempt.as_ref().map(|block| self.raises(Some(block))),
            has_match: ast.choice.is_some(),
            choice_may_fail: self.is_fallible() && deciding.any(Code::may_fail),
            branches: branches.collect(),
        }
    }

    fn raises(&self, block: Option<&Code>) -> Vec<Raise> {
        let calls = block.iter().flat_map(|code| &code.facts.raises);
        let event = |first: &crate::rust::Token| {
            self.event(first.word()).filter(|_| !self.has_foreign_events())
        };
        calls
            .map(|call| Raise { event: call.arguments.first().and_then(event), times: call.times })
            .collect()
    }

    pub fn logic(&self, condition: &Condition) -> Logic {
        let all = |parts: &[Condition]| parts.iter().map(|part| self.logic(part)).collect();
        match condition {
            Condition::State(name) => self.node(&name.text).map_or(Logic::Unknown, Logic::In),
            Condition::Not(inner) => Logic::Not(Box::new(self.logic(inner))),
            Condition::All(parts) => Logic::All(all(parts)),
            Condition::Any(parts) => Logic::Any(all(parts)),
            Condition::Unknown => Logic::Unknown,
        }
    }
}
