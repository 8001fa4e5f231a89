//! Checks what a child's declaration says, and where the child is used. Only rustc can check that
//! the child's own chart fits.

use crate::diagnostics::{Diagnostics, Site};
use crate::ids::SnippetId;
use crate::model::{Arm, Child, Model};
use crate::rust::{ChildCall, Name, token};
use fsm_chart::{Rules, Tree};

pub fn children_are_other_machines(model: &Model, found: &mut Diagnostics) {
    for child in &model.children {
        let first = &child.ty.bare()[0];
        if model.is_own_child(child) {
            error!(
                found,
                child.ty.site(),
                "a machine can't be its own child, as it would have no end; name another"
            );
        }
        for param in &model.generics.params {
            if first.is(&param.name) {
                error!(
                    found,
                    child.ty.site(),
                    "a child can't be a type parameter; name a machine, which may take `{}` as its own",
                    param.name
                );
            }
        }
    }
}

/// The place after `with` must lie in the context or in one of the machine's own fields. Only those
/// exist for every call, whatever state is being left.
pub fn contexts_can_be_lent(model: &Model, found: &mut Diagnostics) {
    for child in &model.children {
        let Some(place) = child.context else { continue };
        let place = &model[place];
        let is_lendable = match (&place.fields[..], child.lender) {
            ([], _) => place.names_context || model.lost.declarations,
            ([_], Some(field)) => model[field].child.is_none() && !place.names_context,
            _ => false,
        };
        if !is_lendable {
            error!(
                found,
                place.code.site(),
                "`with` takes a place in the context or in one of the machine's own fields, such as \
                 `board.radio`; move the data there"
            );
        }
    }
}

/// An `emits` arm can't name fields or the context. It runs during the child's call, which has
/// borrowed them.
pub fn arms_see_only_their_output(model: &Model, found: &mut Diagnostics) {
    for child in &model.children {
        for arm in &child.arms {
            if let Some(guard) = arm.guard {
                check_arm_code(model, child, arm, guard, found);
            }
            check_arm_code(model, child, arm, arm.code, found);
        }
    }
}

fn check_arm_code(
    model: &Model,
    child: &Child,
    arm: &Arm,
    code: SnippetId,
    found: &mut Diagnostics,
) {
    let snippet = &model[code];
    // A call of a child is reported already.
    if snippet.code.has_call(crate::rust::Verb::calls_a_child) {
        return;
    }
    'uses: for used in &snippet.code.facts.uses {
        for binding in &arm.pattern.bindings {
            if binding.name.is(&used.name) {
                continue 'uses;
            }
        }
        let is_key = matches!(&child.key, Some(key) if key.name.is(&used.name));
        let is_ours = model.visible_field(snippet.state, &used.name).is_some()
            || matches!(&model.context, Some(context) if context.name.is(&used.name));
        if used.is_sure && is_ours && !is_key {
            error!(
                found,
                first_use(model, code, &used.name),
                "an `emits` arm sees only its output and the key, not `{}`; `raise!` an event, and do \
                 this in its transition",
                used.name
            );
        }
    }
}

pub fn first_use(model: &Model, snippet: SnippetId, name: &str) -> Site {
    let (code, mut site, mut is_member) = (&model[snippet].code, None, false);
    token::walk(&code.tokens, &mut |token| {
        if site.is_none() && !is_member && token.word() == name {
            site = Some(token.site());
        }
        is_member = token.is(".");
    });
    site.unwrap_or(code.site())
}

pub fn stopped_children_are_not_named(model: &Model, found: &mut Diagnostics) {
    for transition in if model.children.is_empty() { &[][..] } else { &model.transitions } {
        for branch in &transition.branches {
            let (Some(scope), [_, ..]) = (&branch.scope, branch.targets()) else { continue };
            for snippet in branch.snippets() {
                for &field in &model[snippet].fields {
                    let (declared, code) = (&model[field], &model[snippet].code);
                    let is_named = matches!(code.use_of(&declared.name.text), Some(used) if used.is_sure)
                        || is_called(model, snippet, &declared.name);
                    if declared.child.is_some()
                        && is_named
                        && model.tree.is_left(declared.state, scope.extent())
                    {
                        error!(
                            found,
                            first_use(model, snippet, &declared.name.text),
                            "`{}` is stopped by now, since this transition leaves `{}`; do this first, \
                             in `try {{ … }}`",
                            declared.name,
                            model.name(declared.state)
                        );
                    }
                }
            }
        }
    }
}

fn is_called(model: &Model, snippet: SnippetId, name: &Name) -> bool {
    for call in &model[snippet].code.facts.calls {
        if call.verb.calls_a_child()
            && ChildCall::of(&call.arguments).is_some_and(|call| name.is(call.name.word()))
        {
            return true;
        }
    }
    false
}

/// A `forward` must name a single child, and can't share its step. It moves the event into the
/// child, so no other region could see the event.
pub fn forwards_are_alone(model: &Model, found: &mut Diagnostics) {
    for transition in &model.transitions {
        let (true, Some(child)) = (transition.forwards(), transition.child) else { continue };
        let name = model.child_name(child);
        if let Some(key) = &model[child].key {
            error!(
                found,
                transition.site,
                "`{name}` holds children by key, so `forward` can't tell which; use `send!({name}[{}], …)` in a `do`",
                key.name
            );
        } else if transition.is_shared && !model.tree.is_final(transition.source) {
            error!(
                found,
                transition.site,
                "`forward` gives the event away, but this step is shared with another region; use \
                 `send!({name}, …)` in a `do`"
            );
            super::bindings::mark_rival(model, transition, found);
        }
    }
}
