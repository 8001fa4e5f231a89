//! Checks what tasks and listeners name. Only rustc can check what their futures borrow.

use super::children::first_use;
use super::report;
use crate::diagnostics::{Diagnostics, Site};
use crate::model::options::Lint;
use crate::model::{Model, Transition};
use crate::rust::{Token, token};
use fsm_chart::{ActivityId, NodeId, Tree, Trigger};

/// No two listeners may name one field. All listeners wait at once, including the children's, and
/// each borrows its fields as `&mut`.
pub fn listeners_borrow_apart(model: &Model, found: &mut Diagnostics) {
    for id in model.all_activities() {
        let activity = &model[id];
        for &field in if activity.listens { &model[activity.future].fields[..] } else { &[] } {
            let name = &model[field].name;
            let site = first_use(model, activity.future, &name.text);
            match model.listener_of(field, activity.state) {
                _ if model[field].child.is_some() => error!(
                    found,
                    site,
                    "`{name}` is lent to its own listeners while this one waits; ask it in a guard, \
                     as in `listen … if {name}.…`"
                ),
                Some(first) if first != id => {
                    error!(
                        found,
                        site,
                        "two listeners would borrow `{name}` at once; split it into a field for each, \
                         or wait for both in one future"
                    );
                    let other = first_use(model, model[first].future, &name.text);
                    other_side!(found, other, "the other names it here");
                }
                _ => {}
            }
        }
    }
}

/// An event doesn't say which future it came from. So if two states are active together and wait
/// for the same variant, one would take the other's result.
pub fn shared_result(model: &Model, found: &mut Diagnostics) {
    for id in model.all_activities() {
        let mut earlier = model.all_activities().take_while(|&other| other != id);
        let Some(other) = earlier.find(|&other| take_one_result(model, other, id)) else {
            continue;
        };
        let (activity, variant) = (&model[id], &model[id].path_text);
        let message = format!(
            "`{}` and `{}` are active together, and one would take the other's `{variant}` for its \
             own; give each a variant of its own",
            model.name(model[other].state),
            model.name(activity.state)
        );
        let (levels, site) = (model[activity.state].levels, token::site(&activity.path));
        report(Lint::SharedResult, levels, site, found, format_args!("{message}"));
    }
}

/// Whether the states of both activities have a transition that the same result would trigger. Two
/// listeners may share a variant, since a listener's event is not the answer to one state's
/// request.
fn take_one_result(model: &Model, earlier: ActivityId, later: ActivityId) -> bool {
    let (tree, first, second) = (&model.tree, model[earlier].state, model[later].state);
    if model[earlier].listens && model[later].listens
        || first == second
        || !model.share_a_variant(earlier, later)
        || !model.can_be_active_together(first, second)
    {
        return false;
    }
    // A transition is meant for the nearer of the two states. A transition around both is meant for
    // the outer state.
    let is_meant_for =
        |source: NodeId, state: NodeId, other: NodeId| match tree.side_by_side(state, other) {
            true => {
                tree.side_by_side(source, other)
                    && (tree.holds(source, state) || tree.holds(state, source))
            }
            false if tree.holds(state, other) => tree.holds(source, state),
            false => tree.holds(state, source),
        };
    let takers = |state: NodeId, other: NodeId| {
        let all = model.transitions.iter();
        all.filter(move |transition| {
            is_meant_for(transition.source, state, other) && takes_result(model, transition, later)
        })
    };
    takers(first, second).any(|transition| {
        takers(second, first).any(|rival| !model.have_disjoint_patterns(transition, rival))
    })
}

fn takes_result(model: &Model, transition: &Transition, task: ActivityId) -> bool {
    if let Some(event) = model[task].event.filter(|_| !model.has_foreign_events()) {
        return transition.names(event);
    }
    let Some(pattern) =
        transition.pattern.as_ref().filter(|_| transition.trigger == Trigger::Event)
    else {
        return false;
    };
    pattern.alternatives().into_iter().any(|alternative| {
        let path = match alternative {
            [path @ .., fields] if fields.is_parens() => path,
            path => path,
        };
        matches!(path, [only] if only.is("_"))
            || path.last().map(Token::word) == model[task].path.last().map(Token::word)
    })
}

/// A runner gives its machine events and time, but no frames.
pub fn update_under_runner(model: &Model, found: &mut Diagnostics) {
    if !model.wants_runner() {
        return;
    }
    let blocks = model.states.iter().filter(|state| state.update.is_some());
    let polled =
        model.transitions.iter().filter(|transition| transition.trigger == Trigger::Update);
    let all = blocks
        .map(|state| (state.levels, state.update_site))
        .chain(polled.map(|transition| (transition.levels, transition.site)));
    for (levels, site) in all {
        let message =
            "this machine has a runner, which never calls `update`; use `every` or `always`";
        report(Lint::UpdateUnderRunner, levels, site, found, format_args!("{message}"));
    }
}

/// A listener's guard runs outside any step.
pub fn guards_are_plain(model: &Model, found: &mut Diagnostics) {
    for activity in &model.activities {
        let Some(guard) = &activity.guard else { continue };
        let code = &model[guard.test].code;
        let fails = if model.is_fallible() { code.facts.question_mark } else { None };
        let awaits = if model.is_async { code.facts.awaits } else { None };
        if let Some(span) = fails.or(awaits) {
            error!(
                found,
                Site::of(span),
                "a listener's guard can't fail or await; do this in a block, and keep the answer in a field"
            );
        } else if !guard.chain.is_empty() {
            error!(
                found,
                code.site(),
                "a listener's guard binds nothing; test with `matches!`, or keep the value in a \
                 state's field and listen in that state"
            );
        }
    }
}
