//! What a transition may bind.

use crate::diagnostics::{Applies, Diagnostics, Site};
use crate::model::{Model, Transition};
use crate::rust::{Binding, Name};
use fsm_chart::{NodeId, Rules, Tree};

/// A binding named like a field would make the field's name mean two things in one transition.
pub fn nothing_is_hidden(model: &Model, found: &mut Diagnostics) {
    for state in model.tree.states() {
        if let Some(dt) = &model[state].dt {
            check_name(model, state, dt, found);
        }
    }
    for child in model.all_children() {
        // A child's key may be named in the place after `with`, beside the context or a field.
        if let (Some(key), Some(_)) = (&model[child].key, model[child].context) {
            check_name(model, model.child_state(child), &key.name, found);
        }
    }
    if let (Some(trace), Some(context)) = (&model.trace, &model.context) {
        if context.name.is(trace.step.word()) {
            report_hidden(trace.step.site(), &context.name, "the context", found);
        }
    }
    for transition in &model.transitions {
        let mut check = |bindings: &[Binding]| {
            for binding in bindings {
                check_name(model, transition.source, &binding.name, found);
                check_unpacked(model, transition, binding, found);
            }
        };
        if let Some(try_block) = transition.try_block {
            check(&model[try_block].code.facts.lets);
        }
        check(transition.bindings());
        for unpack in transition.unpacks {
            check(&model[unpack].pattern.bindings);
        }
        if let Some(guard) = &transition.guard {
            check(&guard.bindings);
        }
        for branch in &transition.branches {
            if let Some(pattern) = &branch.pattern {
                check(&pattern.bindings);
            }
        }
    }
}

/// No other binding may hide a name that `on done(…)` binds. Each part of the transition borrows
/// such a name again, as it does a field.
fn check_unpacked(
    model: &Model,
    transition: &Transition,
    binding: &Binding,
    found: &mut Diagnostics,
) {
    for unpack in transition.unpacks {
        for other in &model[unpack].pattern.bindings {
            if std::ptr::eq(binding, other) {
                return;
            }
            if other.name.is(&binding.name.text) {
                return report_hidden(
                    binding.name.site(),
                    &other.name,
                    "a final state's field",
                    found,
                );
            }
        }
    }
}

fn check_name(model: &Model, state: NodeId, name: &Name, found: &mut Diagnostics) {
    match (&model.context, model.visible_field(state, &name.text)) {
        (Some(context), _) if context.name.is(&name.text) => {
            report_hidden(name.site(), &context.name, "the context", found);
        }
        (_, Some(field)) => report_hidden(name.site(), &model[field].name, "a field", found),
        _ => {}
    }
}

fn report_hidden(site: Site, hidden: &Name, what: &str, found: &mut Diagnostics) {
    error!(found, site, "`{hidden}` hides {what}; bind it under another name");
    other_side!(found, hidden.site(), "`{hidden}` is declared here");
}

/// In a shared step, other guards and exits run between a guard and its transition.
pub fn shared_guards_bind_nothing(model: &Model, found: &mut Diagnostics) {
    for transition in &model.transitions {
        let Some(guard) = &transition.guard else { continue };
        if !transition.is_shared || guard.chain.is_empty() {
            continue;
        }
        error!(
            found,
            model[guard.test].code.site(),
            "`if let` can't guard a step that is shared with another region; test with \
             `matches!`, and bind in `try {{ … }}` or `=> match`"
        );
        mark_rival(model, transition, found);
    }
}

pub fn mark_rival(model: &Model, transition: &Transition, found: &mut Diagnostics) {
    let keys = model.step_keys(transition);
    let shares_step = |other: &&Transition| {
        model.step_keys(other).iter().any(|key| keys.contains(key))
            && model.is_rival(transition, other)
    };
    if let Some(other) = model.transitions.iter().find(shares_step) {
        other_side!(found, other.site, "this shares the step");
    }
}

/// A branch may not use both the result of a region that it leaves and that of a region that stays.
/// The region that stays is moved as a whole while the other's fields are taken out.
pub fn results_stay_or_move_together(model: &Model, found: &mut Diagnostics) {
    for transition in &model.transitions {
        for branch in if transition.unpacks.size() > 0 { &transition.branches[..] } else { &[] } {
            let Some(scope) = &branch.scope else { continue };
            let (mut moves, mut stays) = (false, None);
            for &unpack in branch.snippets().flat_map(|snippet| &model[snippet].unpacked) {
                if model.tree.is_left(model[model[unpack].field].state, scope.extent()) {
                    moves = true;
                } else {
                    stays = Some(&model[unpack]);
                }
            }
            if let (true, Some(unpack)) = (moves, stays) {
                error!(
                    found,
                    unpack.pattern.site(),
                    "`{}` stays active while this transition takes the fields of a state that it leaves; \
                     use this one first, in `try {{ … }}`",
                    model.name(model[unpack.field].state)
                );
            }
        }
    }
}

/// A typestate method's return type assumes that a pattern of bare words always matches. So none of
/// those words may be a constant.
pub fn typestate_knows_its_destinations(model: &Model, found: &mut Diagnostics) {
    for transition in &model.transitions {
        if !model.options.typestate || transition.may_refuse() || transition.events.is_empty() {
            continue;
        }
        for word in &transition.bare_words {
            found.error_if(
                Applies::IfAnyIsConstant,
                std::slice::from_ref(word),
                Site::of(word.span()),
                format_args!(
                    "`{word}` is a constant, but `typestate` takes it for a binding; write it as a \
                     path, such as `self::{word}`, or in upper case"
                ),
            );
        }
    }
}
