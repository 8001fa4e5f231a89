//! What tasks and listeners may name. What their futures borrow, only rustc can tell.

use super::children::first_use;
use crate::diagnostics::{Diagnostics, Site};
use crate::model::Model;

/// All listeners wait at once, the children's too, and each has its fields as `&mut`.
pub fn listeners_borrow_apart(model: &Model, found: &mut Diagnostics) {
    for id in model.all_activities() {
        let own = &model[id];
        for &field in if own.listens { &model[own.future].fields[..] } else { &[] } {
            let name = &model[field].name;
            let site = first_use(model, own.future, &name.text);
            match model.listener_of(field, own.state) {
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
