//! What each kind of state may contain.

use crate::diagnostics::{Diagnostics, Site};
use crate::model::{ClaimKind, EventType, Model};
use crate::rust::{Name, Token, Type, token};
use fsm_chart::{MACHINE, NodeId, Rules, Tree, Trigger};

pub fn has_states(model: &Model, found: &mut Diagnostics) {
    let name = model.name(MACHINE);
    if model.tree.is_leaf(MACHINE) && !model[MACHINE].is_damaged {
        error!(found, name.site(), "`{name}` has no states; add `initial Idle; state Idle;`");
    }
}

/// A final state is an end: nothing happens in it.
pub fn final_states_are_plain(model: &Model, found: &mut Diagnostics) {
    let tree = model.tree.as_slice();
    for state in tree.states() {
        if !tree.is_final(state) {
            continue;
        }
        let (declared, name) = (&model[state], model.name(state));
        let mut misplaced = |site: Site, what: &str| {
            error!(
                found,
                site, "`{name}` is final, so it has no {what}; remove this or the `final`"
            );
        };
        for id in declared.transitions {
            misplaced(model[id].site, "transitions");
        }
        if declared.update.is_some() {
            misplaced(declared.update_site, "`update` block");
        }
        if let Some(pause) = &declared.pause {
            misplaced(pause.site, "`pause while`");
        }
        for deferral in &declared.deferrals {
            misplaced(deferral.pattern.site(), "`defer`");
        }
        for activity in declared.activities {
            misplaced(model[activity].site, "tasks or listeners");
        }
        for child in declared.children {
            misplaced(model.child_name(child).site(), "children");
        }
        for inner in tree.inner_states(state) {
            misplaced(model.name(inner).site(), "inner states");
        }
        if tree.is_region(state) {
            error!(found, name.site(), "a region can't be final; put `{name}` inside one");
        }
    }
}

pub fn parallel_states_have_regions(model: &Model, found: &mut Diagnostics) {
    for state in model.tree.states() {
        let (declared, name) = (&model[state], model.name(state));
        if !model.tree.is_parallel(state) {
            continue;
        }
        if model.tree.is_leaf(state) && !declared.is_damaged {
            error!(
                found,
                name.site(),
                "`{name}` is parallel but has no regions; add a `state` for each"
            );
        } else if let Some(initial) = &declared.initial {
            error!(
                found,
                initial.site, "`{name}` is parallel and enters every region; remove its `initial`"
            );
        }
    }
}

pub fn histories_have_something_to_remember(model: &Model, found: &mut Diagnostics) {
    for history in model.tree.histories() {
        let (name, state) = (model.name(history), model.tree.parent(history));
        let advice = "put it in the state whose inner states it should remember";
        if state == MACHINE {
            error!(
                found,
                name.site(),
                "the machine is never left, so `{name}` would remember nothing; {advice}"
            );
        } else if model.tree.is_leaf(state) && !model[state].is_damaged {
            let state = model.name(state);
            error!(
                found,
                name.site(),
                "`{state}` has no inner states for `{name}` to remember; {advice}"
            );
        }
    }
}

pub fn done_can_happen(model: &Model, found: &mut Diagnostics) {
    let tree = model.tree.as_slice();
    for transition in &model.transitions {
        let (state, site) = (transition.source, transition.site);
        if transition.trigger != Trigger::Done || transition.is_doubtful {
            continue;
        }
        let mut is_unclear = tree.is_final(state);
        for inner in tree.span(state) {
            is_unclear |= model[inner].is_damaged;
        }
        if state == MACHINE {
            error!(
                found,
                site,
                "a finished machine takes no transitions; put this work in the final state's `enter`"
            );
        } else if !tree.can_be_done(state) && !is_unclear {
            let (name, lacking) =
                (model.name(state), model.name(lacking_a_final_state(model, state)));
            error!(found, site, "`{name}` can never be done; add a `final state` to `{lacking}`");
        }
    }
}

fn lacking_a_final_state(model: &Model, state: NodeId) -> NodeId {
    for region in model.tree.inner_states(state) {
        if model.tree.is_region(region) && !model.tree.can_be_done(region) {
            return lacking_a_final_state(model, region);
        }
    }
    state
}

/// A deferred event outlives the call that brought it.
pub fn deferred_events_are_owned(model: &Model, found: &mut Diagnostics) {
    for state in &model.states {
        for deferral in &state.deferrals {
            for &alternative in &deferral.pattern.alternatives() {
                check_deferred(model, alternative, found);
            }
        }
    }
}

fn check_deferred(model: &Model, alternative: &[Token], found: &mut Diagnostics) {
    let [word, ..] = alternative else { return };
    let mut report = |event: std::fmt::Arguments<'_>, ty: &Type| {
        let site = token::site(alternative);
        error!(
            found,
            site, "{event} borrows, so it can't wait for a later call; make its payload owned"
        );
        other_side!(found, ty.site(), "this is the borrowed payload");
    };
    match &model.event_type {
        EventType::Foreign(ty) if ty.elided_lifetimes() > 0 => {
            report(format_args!("this event"), ty)
        }
        EventType::Declared { lifetimes, .. } => {
            for event in model.all_events() {
                let variant = model.variant(event);
                for field in &variant.fields {
                    let is_named = word.is("_") || variant.name.is(word.word());
                    if is_named && !lifetimes.covers(&lifetimes.set(false), &field.ty.tokens) {
                        return report(format_args!("`{}`", variant.name), &field.ty);
                    }
                }
            }
        }
        _ => {}
    }
}

pub fn claims_name_states(model: &Model, found: &mut Diagnostics) {
    for claim in &model.claims {
        claim.condition.states().into_iter().for_each(|name| names_a_state(model, name, found));
        if let ClaimKind::NeverBefore(name) | ClaimKind::NeverAfter(name) = &claim.kind {
            names_a_state(model, name, found);
        }
    }
}

pub fn names_a_state(model: &Model, name: &Name, found: &mut Diagnostics) {
    match model.node(&name.text) {
        None => _ = model.report_unknown_state(name, found),
        Some(node) if model.tree.is_history(node) => {
            error!(
                found,
                name.site(),
                "`{name}` is a history, which is never active; name a state"
            );
        }
        Some(_) => {}
    }
}
