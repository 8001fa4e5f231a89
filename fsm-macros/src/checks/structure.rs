//! What each kind of state may contain.

use crate::diagnostics::{Diagnostics, Site};
use crate::model::Model;
use crate::rust::{Type, token};
use crate::syntax::ast::{ClaimKind, Condition, Events, Name, Trigger};
use fsm_explore::{Kind, MACHINE};

pub fn has_states(model: &Model<'_>, found: &mut Diagnostics) {
    let name = model.name(MACHINE);
    if model.tree.is_leaf(MACHINE) && !model.body(MACHINE).is_damaged {
        found.error(name, format!("`{name}` has no states; add `initial Idle; state Idle;`"));
    }
}

/// A final state is an end: nothing happens in it.
pub fn final_states_are_plain(model: &Model<'_>, found: &mut Diagnostics) {
    for state in model.tree.states().filter(|&state| model.kind(state) == Kind::Final) {
        let (name, body) = (model.name(state), model.body(state));
        let mut misplaced: Vec<(Site, &str)> = Vec::new();
        misplaced.extend(body.transitions.iter().map(|t| (t.site, "transitions")));
        misplaced.extend(body.update.iter().map(|update| (update.site, "`update` block")));
        misplaced.extend(body.defers.iter().map(|pattern| (pattern.site(), "`defer`")));
        misplaced.extend(body.children.iter().map(|child| ((&child.name).into(), "inner states")));
        for (site, what) in misplaced {
            found.error(
                site,
                format!("`{name}` is final, so it has no {what}; remove this or the `final`"),
            );
        }
        if model.tree.is_region(state) {
            found.error(name, format!("a region can't be final; put `{name}` inside one"));
        }
    }
}

pub fn parallel_states_have_regions(model: &Model<'_>, found: &mut Diagnostics) {
    for state in model.tree.states().filter(|&state| model.tree.is_parallel(state)) {
        let (name, body) = (model.name(state), model.body(state));
        if model.tree.is_leaf(state) && !body.is_damaged {
            found.error(
                name,
                format!("`{name}` is parallel but has no regions; add a `state` for each"),
            );
        } else if let Some(initial) = &body.initial {
            found.error(
                initial.site,
                format!("`{name}` is parallel and enters every region; remove its `initial`"),
            );
        }
    }
}

pub fn histories_have_something_to_remember(model: &Model<'_>, found: &mut Diagnostics) {
    for history in model.tree.histories() {
        let (name, state) = (model.name(history), model.tree.parent(history));
        let advice = "put it in the state whose active child it should remember";
        if state == MACHINE {
            found.error(
                name,
                format!("the machine is never left, so `{name}` would remember nothing; {advice}"),
            );
        } else if model.tree.is_leaf(state) && !model.body(state).is_damaged {
            found.error(
                name,
                format!(
                    "`{}` has no inner states for `{name}` to remember; {advice}",
                    model.name(state)
                ),
            );
        }
    }
}

pub fn done_can_happen(model: &Model<'_>, found: &mut Diagnostics) {
    let tree = &model.tree;
    for transition in model.transitions.iter().filter(|t| matches!(t.ast.trigger, Trigger::Done)) {
        let (state, site) = (transition.source, transition.ast.site);
        let name = model.name(state);
        let is_unclear = || tree.span(state).any(|inner| model.body(inner).is_damaged);
        if state == MACHINE {
            found.error(
                site,
                "a finished machine takes no transitions; put this work in the \
                 final state's `enter`",
            );
        } else if !tree.can_finish(state) && !is_unclear() && model.kind(state) != Kind::Final {
            let mut lacking = state;
            while let Some(&region) =
                tree[lacking].children.iter().find(|&&r| tree.is_region(r) && !tree.can_finish(r))
            {
                lacking = region;
            }
            found.error(
                site,
                format!(
                    "`{name}` can never be done; add a `final state` to `{}`",
                    model.name(lacking)
                ),
            );
        }
    }
}

/// A deferred event outlives the call that brought it.
pub fn deferred_events_are_owned(model: &Model<'_>, found: &mut Diagnostics) {
    for pattern in model.tree.states().flat_map(|state| &model.body(state).defers) {
        for alternative in pattern.alternatives() {
            let Some((name, ty)) = borrowing_payload(model, alternative[0].word()) else {
                continue;
            };
            let message = format!(
                "{name} borrows, so it can't wait for a later call; make its payload owned"
            );
            found.error(token::site(alternative), message);
            found.other_side(ty.site(), "this is the borrowed payload");
        }
    }
}

fn borrowing_payload<'a>(model: &Model<'a>, word: &str) -> Option<(String, &'a Type)> {
    match model.ast.headers.events.as_ref()? {
        Events::Foreign(ty) => ty.has_elided_lifetime().then(|| ("this event".to_owned(), ty)),
        Events::Declared { lifetimes, variants, .. } => {
            let borrows = |ty: &Type| {
                lifetimes.iter().any(|own| ty.has_lifetime(&own.lifetime.ident.to_string()))
            };
            variants.iter().filter(|v| word == "_" || v.name.text == word).find_map(|variant| {
                let field = variant.fields.iter().find(|field| borrows(&field.ty))?;
                Some((format!("`{}`", variant.name), &field.ty))
            })
        }
    }
}

pub fn typestate_has_variants(model: &Model<'_>, found: &mut Diagnostics) {
    let setting = model.ast.root.attrs.settings.iter().find(|s| s.name.text == "typestate");
    if let Some(setting) = setting.filter(|_| model.has_foreign_events()) {
        let message = "`typestate` makes a method of each event; declare them with `events { … }`";
        found.error(&setting.name, message);
    }
}

pub fn claims_name_states(model: &Model<'_>, found: &mut Diagnostics) {
    for claim in &model.ast.headers.claims {
        match &claim.kind {
            ClaimKind::Reachable(name) => names_a_state(model, name, found),
            ClaimKind::Never { condition, before } => {
                condition_names_states(model, condition, found);
                before.iter().for_each(|name| names_a_state(model, name, found));
            }
        }
    }
}

fn condition_names_states(model: &Model<'_>, condition: &Condition, found: &mut Diagnostics) {
    match condition {
        Condition::State(name) => names_a_state(model, name, found),
        Condition::Not(inner) => condition_names_states(model, inner, found),
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().for_each(|part| condition_names_states(model, part, found));
        }
        Condition::Unknown => {}
    }
}

pub fn names_a_state(model: &Model<'_>, name: &Name, found: &mut Diagnostics) {
    match model.node(&name.text) {
        None => _ = model.report_unknown_state(name, found),
        Some(node) if model.kind(node).is_history() => {
            found
                .error(name, format!("`{name}` is a history, which is never active; name a state"));
        }
        Some(_) => {}
    }
}
