//! Resolves what a child declares, and the names that refer to one.

use super::declarations::ChildCode;
use super::{Arm, Child, Model, Place};
use crate::diagnostics::{Diagnostics, Suggestion, closest};
use crate::ids::FieldId;
use crate::rust::{ChildCall, Code, Name, Role, Token, Use, Variant, token};
use fsm_chart::{ChildId, ChildIds, MACHINE, NodeId, Raise, Times, Tree};

impl Model {
    pub fn all_children(&self) -> ChildIds {
        ChildIds::new(0, self.children.len())
    }

    /// The child of this name that runs while `state` is active.
    pub fn child(&self, state: NodeId, name: &str) -> Option<ChildId> {
        let mut around = self.tree.outward(state).flat_map(|outer| self[outer].children);
        around.find(|&child| self.child_name(child).is(name))
    }

    pub fn child_name(&self, child: ChildId) -> &Name {
        &self[self[child].field].name
    }

    /// The state that declares the child.
    pub fn child_state(&self, child: ChildId) -> NodeId {
        self[self[child].field].state
    }

    /// Whether the child's type names the very machine that declares it.
    pub fn is_own_child(&self, child: &Child) -> bool {
        let (first, is_path) =
            (&child.ty.bare()[0], token::position(child.ty.bare(), &["::"]) == Some(1));
        !is_path && (first.is("Self") || self.name(MACHINE).is(first.word()))
    }

    pub fn output(&self, name: &str) -> Option<&Variant> {
        self.outputs.iter().find(|output| output.name.is(name))
    }

    /// The child that `send!`, `start!` or `stop!` names in the code of `state`.
    pub fn called_child(&self, state: NodeId, arguments: &[Token]) -> Option<ChildId> {
        self.child(state, ChildCall::of(arguments)?.name.word())
    }

    /// Whether any of the user's code may read this child's timers. Such a child must be told the
    /// time whenever a timer fires, which is slow for thousands of children. Code that only counts
    /// or calls the children can't read their timers.
    pub fn is_child_in_view(&self, child: ChildId) -> bool {
        let mut naming =
            self.snippets.iter().filter(|snippet| snippet.fields.contains(&self[child].field));
        naming.any(|snippet| {
            may_read_inside(&snippet.code.tokens, &self.child_name(child).text, false)
        })
    }

    /// The child of this name that runs while `state` is active. If there is none, this reports an
    /// error.
    pub fn child_in(&self, state: NodeId, name: &Name, found: &mut Diagnostics) -> Option<ChildId> {
        if let Some(child) = self.child(state, &name.text) {
            return Some(child);
        }
        let Some(child) = self.all_children().find(|&child| self.child_name(child).is(&name.text))
        else {
            if self.lost.declarations && self.lost.has(&name.text) {
                return None;
            }
            let mut known = Vec::new();
            for child in self.all_children() {
                known.push(self.child_name(child).text.as_str());
            }
            let guess = closest(&name.text, &known);
            error!(
                found,
                name.site(),
                "no child `{name}`; {}",
                Suggestion(guess, format_args!("declare it with `child {name}: Machine;`"))
            );
            return None;
        };
        let owner = self.name(self.child_state(child));
        error!(
            found,
            name.site(),
            "`{name}` runs only in `{owner}`; move this into `{owner}`, or declare the child further out"
        );
        other_side!(found, self.child_name(child).site(), "`{name}` is declared here");
        None
    }

    /// Resolves the place after a child's `with`. This must run for every child before any code
    /// that calls a child is resolved, because `add_lenders` reads the result.
    pub(super) fn resolve_context(&mut self, child: ChildId, context: Option<Code>) {
        let Some(code) = context else { return };
        let snippet =
            self.snippet_seeing(code, Place::Value, self.child_state(child), self.fields.len());
        let lender = match self[snippet].fields[..] {
            [first, ..] if self[first].state == MACHINE => Some(first),
            _ => None,
        };
        let declared = &mut self.children[child.index()];
        (declared.context, declared.lender) = (Some(snippet), lender);
    }

    pub(super) fn resolve_child(&mut self, child: ChildId, code: ChildCode) {
        let (state, mut arms, mut raises) = (self.child_state(child), Vec::new(), Vec::new());
        self.children[child.index()].arguments = self.snippet(code.arguments, Place::Value, state);
        let Some(emits) = code.emits else { return };
        let first = self.snippets.len();
        for arm in emits.arms {
            let guard = arm.guard.map(|guard| self.snippet_seeing(guard, Place::Emits, state, 0));
            let code = self.snippet_seeing(arm.code, Place::Emits, state, 0);
            arms.push(Arm { pattern: arm.pattern, guard, code });
        }
        for snippet in &self.snippets[first..] {
            for &raise in &snippet.raises {
                raises.push(Raise { times: Times::Any, ..raise });
            }
        }
        let declared = &mut self.children[child.index()];
        (declared.emits, declared.arms, declared.raises) = (Some(emits.site), arms, raises);
    }

    /// The machine's fields that a call of this child borrows: the one that its context lies in, and
    /// those that the trace names.
    pub fn lent_to_call(&self, child: ChildId) -> Vec<FieldId> {
        let lender = self[child].lender;
        let traced = self.traced_fields().into_iter().filter(|&field| Some(field) != lender);
        lender.into_iter().chain(traced).collect()
    }

    /// Marks the fields that a call of a child borrows as used by the code that makes the call.
    pub(super) fn add_lenders(&self, state: NodeId, code: &mut Code) {
        let calls = code.facts.calls.iter().filter(|call| call.verb.calls_a_child());
        let children = calls.filter_map(|call| self.called_child(state, &call.arguments));
        for field in Vec::from_iter(children.flat_map(|child| self.lent_to_call(child))) {
            let name = self[field].name.text.clone();
            if !code.names(&name) {
                code.facts.uses.push(Use {
                    places: Vec::new(),
                    name,
                    is_sure: true,
                    is_passed: false,
                    is_only_a_key: false,
                    dereferenced: None,
                });
            }
        }
    }
}

/// Whether these tokens may do more with the variable `holder` than count or call its children.
fn may_read_inside(tokens: &[Token], holder: &str, is_call: bool) -> bool {
    tokens.iter().enumerate().any(|(index, token)| {
        if token.inner.is_some() {
            let role = index.checked_sub(2).map(|name| tokens[name].role.get());
            return may_read_inside(
                token.contents(),
                holder,
                matches!(role, Some(Role::Call(_) | Role::IgnoredSend)),
            );
        }
        let is_harmless = match &tokens[index + 1..] {
            [dot, method, ..]
                if dot.is(".")
                    && method.is_any(&["len", "is_empty", "is_full", "contains_key", "is_in"]) =>
            {
                true
            }
            [dot, get, _, _, test, ..] if dot.is(".") && get.is("get") => {
                test.is_any(&["is_some", "is_none"])
            }
            _ => is_call && index == 0,
        };
        let may_capture = token.is_literal() && token.text.contains(holder);
        token.word() == holder && !is_harmless || may_capture
    })
}
