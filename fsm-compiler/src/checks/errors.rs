//! The lint for an `enter` whose failure wouldn't keep the states inside from being entered.

use super::report;
use crate::diagnostics::{Diagnostics, Site};
use crate::model::options::Lint;
use crate::model::{Model, Occasion};
use crate::rust::Gives;
use fsm_chart::{Accepts, MACHINE, NodeId, Rules, TransitionId, Tree};

/// The machine's own `enter` isn't checked. The machine can't be left, and a `new` that fails
/// leaves every state again.
pub fn unhandled_entry(model: &Model, found: &mut Diagnostics) {
    for state in model.tree.below(MACHINE).filter(|_| model.is_fallible()) {
        let (Some(failure), Some(what)) = (visible_failure(model, state), held_work(model, state))
        else {
            continue;
        };
        if is_left_on_error(model, state) {
            continue;
        }
        let name = model.name(state);
        report(
            Lint::UnhandledEntry,
            model[state].levels,
            failure,
            found,
            format_args!(
                "if this fails, {what} all the same; add `on error => Fault;` to `{name}` or a state \
                 around it, with a target outside `{name}`"
            ),
        );
    }
}

fn visible_failure(model: &Model, state: NodeId) -> Option<Site> {
    let facts = &model[model[state].enter?].code.facts;
    let returned = facts.returns.iter().find(|returned| returned.gives == Gives::Err);
    facts.question_mark.map(Site::of).or(returned.map(|returned| returned.site))
}

/// The first thing that follows the state's own `enter`, as the start of a clause.
fn held_work(model: &Model, state: NodeId) -> Option<String> {
    model.tree.span(state).find_map(|inner| {
        let (declared, name) = (&model[inner], model.name(inner));
        if inner != state && declared.enter.is_some() {
            Some(format!("the `enter` of `{name}` runs"))
        } else if let Some(child) = declared.children.iter().next() {
            Some(format!("the child `{}` runs", model.child_name(child)))
        } else {
            model.has_task(inner).then(|| format!("the task of `{name}` starts"))
        }
    })
}

/// Whether the first `on error` that takes every error leaves the state. If another mistake hides
/// the answer, this returns true, so that the mistake gets only one error.
fn is_left_on_error(model: &Model, state: NodeId) -> bool {
    let takes_all = model.candidates(state, &|transition| {
        transition.is_on(Occasion::Error)
            && transition.guard.is_none()
            && transition.accepts != Accepts::Some
    });
    let leaves = |&id: &TransitionId| {
        model[id].branches.iter().all(|branch| {
            branch.target.as_ref().is_some_and(|target| target.is_doubtful)
                || model.tree.is_left(state, branch.extent())
        })
    };
    takes_all.first().is_some_and(leaves)
        || model.tree.outward(state).any(|state| model[state].is_damaged)
}
