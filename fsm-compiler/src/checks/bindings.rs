//! What a transition may bind.

use crate::diagnostics::{Applies, Diagnostics, Site};
use crate::model::{Model, Transition};
use crate::rust::{Binding, Name};
use fsm_chart::{NodeId, Tree};

/// A binding named like a field would make the field's name mean two things in one transition.
pub fn nothing_is_hidden(model: &Model, found: &mut Diagnostics) {
    for state in model.tree.states() {
        if let Some(dt) = &model[state].dt {
            check_name(model, state, dt, found);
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
            }
        };
        if let Some(attempt) = transition.attempt {
            check(&model[attempt].code.facts.lets);
        }
        check(transition.bindings());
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
        for other in &model.transitions {
            if are_rivals(model, transition, other) {
                other_side!(found, other.site, "this shares the step");
                break;
            }
        }
    }
}

fn are_rivals(model: &Model, one: &Transition, other: &Transition) -> bool {
    model.have_a_parallel_between(one.source, other.source)
        && model.any_key(one, &mut |ours| model.any_key(other, &mut |theirs| ours.0 == theirs.0))
}

/// A typestate method's return type counts on a pattern that only binds to match.
pub fn typestate_knows_its_destinations(model: &Model, found: &mut Diagnostics) {
    for transition in &model.transitions {
        if !model.options.typestate || transition.guard.is_some() {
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
