//! What a transition may bind.

use crate::diagnostics::{Applies, Diagnostics, Site};
use crate::model::Model;
use crate::rust::Binding;
use crate::syntax::ast::Trigger;

/// A binding named like a field would make the field's name mean two things in one transition.
pub fn nothing_is_hidden(model: &Model<'_>, found: &mut Diagnostics) {
    for state in model.tree.states() {
        let dt = model.body(state).update.iter().flat_map(|update| &update.dt);
        dt.for_each(|dt| check_name(model, Some(state), &dt.text, dt.into(), found));
    }
    if let Some(trace) = &model.ast.headers.trace {
        check_name(model, None, &trace.step.to_string(), (&trace.step).into(), found);
    }
    for transition in &model.transitions {
        let ast = transition.ast;
        let in_try = ast.attempt.iter().flat_map(|block| block.facts.lets.clone());
        let mut bindings: Vec<Binding> = in_try.collect();
        if let Trigger::Event(pattern) = &ast.trigger {
            bindings.extend_from_slice(&pattern.bindings);
        }
        bindings.extend(ast.guard.iter().flat_map(|guard| &guard.bindings).cloned());
        let arms = ast.branches.iter().flat_map(|branch| &branch.arm);
        bindings.extend(arms.flat_map(|arm| &arm.pattern.bindings).cloned());
        for binding in bindings {
            check_name(
                model,
                Some(transition.source),
                &binding.name.text,
                (&binding.name).into(),
                found,
            );
        }
    }
}

fn check_name(
    model: &Model<'_>,
    state: Option<usize>,
    name: &str,
    site: Site,
    found: &mut Diagnostics,
) {
    let fields = state.into_iter().flat_map(|state| model.visible_fields(state));
    let fields = fields.map(|id| (&model.field(id).name, "a field"));
    let context = model.ast.headers.context.iter().map(|context| (&context.name, "the context"));
    if let Some((hidden, what)) = context.chain(fields).find(|(other, _)| other.text == name) {
        found.error(site, format!("`{name}` hides {what}; bind it under another name"));
        found.other_side(hidden, &format!("`{name}` is declared here"));
    }
}

/// In a shared step, other guards and exits run between a guard and its transition.
pub fn shared_guards_bind_nothing(model: &Model<'_>, found: &mut Diagnostics) {
    for transition in model.transitions.iter().filter(|transition| transition.is_shared) {
        let Some(guard) = transition.ast.guard.as_ref().filter(|g| !g.chain.is_empty()) else {
            continue;
        };
        let message = "`if let` can't guard a step that is shared with another region; test with \
                       `matches!`, and bind in `try { … }` or `=> match`";
        found.error(guard.code.site(), message);
        let keys = model.keys(transition);
        let rival = model.transitions.iter().find(|other| {
            let (tree, ours, theirs) = (&model.tree, transition.source, other.source);
            let meets = tree.side_by_side(ours, theirs)
                || tree.is_inside(ours, theirs)
                || tree.is_inside(theirs, ours);
            other.is_shared && meets && model.keys(other).iter().any(|key| keys.contains(key))
        });
        rival.iter().for_each(|rival| found.other_side(rival.ast.site, "this shares the step"));
    }
}

/// A typestate method's return type counts on a pattern that only binds to match.
pub fn typestate_knows_its_destinations(model: &Model<'_>, found: &mut Diagnostics) {
    let unguarded = model.transitions.iter().filter(|t| t.ast.guard.is_none());
    for named in unguarded.filter(|_| model.options.typestate).flat_map(|t| &t.events) {
        for word in &named.bare_words {
            let message = format!(
                "`{word}` is a constant, but `typestate` takes it for a binding; write it as a \
                 path, such as `self::{word}`, or in upper case"
            );
            found.error_if(Applies::IfAnyIsConstant(vec![word.clone()]), word.into(), message);
        }
    }
}
