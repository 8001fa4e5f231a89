//! Where the chart's own macros may stand, and what they take.

use super::structure::names_a_state;
use crate::diagnostics::{Diagnostics, Suggestion, closest};
use crate::ids::{SnippetId, SnippetIds};
use crate::model::{EventType, Model, Place};
use crate::rust::calls::lone_variant;
use crate::rust::{ChildCall, MacroCall, Name, Verb, token};
use fsm_chart::ChildId;

pub fn own_macros_are_well_used(model: &Model, found: &mut Diagnostics) {
    for id in SnippetIds::new(0, model.snippets.len()) {
        let (place, facts) = (model[id].place, &model[id].code.facts);
        for call in &facts.calls {
            let name = call.verb.name();
            match (place, call.verb) {
                (_, Verb::Left) => check_timer_call(model, call, found),
                (Place::Emits, verb) if verb.calls_a_child() => error!(
                    found,
                    call.site,
                    "an `emits` arm runs inside a child's call, so it can't use `{name}`; `raise!` an \
                     event, and do this in its transition"
                ),
                (
                    Place::Guard
                    | Place::Invariant
                    | Place::Choice
                    | Place::Trace
                    | Place::Value
                    | Place::Future,
                    _,
                ) => {
                    error!(
                        found,
                        call.site,
                        "`{name}` works only in `do`, `try`, `enter`, `exit` and `update` blocks; move it to one"
                    )
                }
                (_, Verb::Raise) => check_raise(model, call, found),
                (_, Verb::Emit) => check_emit(model, call, found),
                (_, Verb::Restart | Verb::Cancel) => check_timer_call(model, call, found),
                _ => check_child_call(model, id, call, found),
            }
        }
        for call in &facts.is_in {
            check_is_in(model, place, call, found);
        }
    }
}

/// The macro's argument, if it can only be meant as a variant. rustc checks any other expression.
fn meant_as_variant(call: &MacroCall) -> Option<Name> {
    let name = lone_variant(&call.arguments)?.name()?;
    let is_constant =
        call.arguments.len() == 1 && name.text.len() > 2 && name.text.to_uppercase() == name.text;
    if name.looks_constant() && !is_constant { Some(name) } else { None }
}

fn check_raise(model: &Model, call: &MacroCall, found: &mut Diagnostics) {
    match (&model.event_type, meant_as_variant(call)) {
        _ if call.arguments.is_empty() => {
            error!(found, call.site, "`raise!` takes an event, as in `raise!(Start)`");
        }
        (EventType::None, _) if !model.lost.events => {
            error!(
                found,
                call.site, "the machine has no events; declare them with `events {{ … }}`"
            );
        }
        (EventType::Declared { .. }, Some(name)) if model.event(&name.text).is_none() => {
            model.report_unknown_event(&name, found);
        }
        _ => {}
    }
}

fn check_emit(model: &Model, call: &MacroCall, found: &mut Diagnostics) {
    if call.arguments.is_empty() {
        return error!(found, call.site, "`emit!` takes an output, as in `emit!(Beep)`");
    }
    let (EventType::Declared { .. }, Some(name)) = (&model.output_type, meant_as_variant(call))
    else {
        return;
    };
    if model.output(&name.text).is_some() || model.lost.outputs {
        return;
    }
    let mut known = Vec::new();
    for output in &model.outputs {
        known.push(output.name.text.as_str());
    }
    let guess = closest(&name.text, &known);
    error!(
        found,
        name.site(),
        "no output `{name}`; {}",
        Suggestion(guess, format_args!("add it to `outputs {{ … }}`"))
    );
}

fn check_timer_call(model: &Model, call: &MacroCall, found: &mut Diagnostics) {
    let verb = call.verb.name();
    let Some(name) = (if let [only] = &call.arguments[..] { only.name() } else { None }) else {
        return error!(found, call.site, "`{verb}` takes a timer's name, as in `{verb}(silence)`");
    };
    if !model.called_timers(&call.arguments).is_empty() || model.lost.has(&name.text) {
        return;
    }
    let mut known = Vec::new();
    for timer in &model.named_timers {
        known.push(timer.name.text.as_str());
    }
    error!(
        found,
        name.site(),
        "no timer `{name}`; {}",
        Suggestion(
            closest(&name.text, &known),
            format_args!("name one, as in `after {name} = 5s`")
        )
    );
}

fn check_child_call(model: &Model, snippet: SnippetId, call: &MacroCall, found: &mut Diagnostics) {
    let usage = match call.verb {
        Verb::Send => {
            "`send!` takes a child and an event, as in `send!(link, event)` or `send!(flights[id], event)`"
        }
        Verb::Start => {
            "`start!` takes a child with its key, and the arguments of its `new`, as in `start!(flights[id], message)`"
        }
        _ => "`stop!` takes a child with its key, as in `stop!(flights[id])`",
    };
    let Some(parts) = ChildCall::of(&call.arguments) else {
        return error!(found, call.site, "{usage}");
    };
    let Some(name) = parts.name.name() else { return };
    let Some(child) = model.child_in(model[snippet].state, &name, found) else { return };
    match (call.verb, &model[child].key, parts.key) {
        (Verb::Send, None, Some(key)) => {
            error!(found, key.site(), "`{name}` is a single child, with no key; remove this");
        }
        (Verb::Start | Verb::Stop, None, _) => error!(
            found,
            call.site,
            "`{name}` starts and stops with its state; leave or enter that, or give the child a key: \
             `child {name}[id: Key; 1]`"
        ),
        (_, Some(key), None) => error!(
            found,
            name.site(),
            "`{name}` holds children by key; write `{name}[{}]`",
            key.name
        ),
        (Verb::Start | Verb::Stop, _, Some(key)) if parts.is_for_each() => {
            error!(found, key.site(), "only `send!` takes `[..]`; give one key");
        }
        (Verb::Send, ..) if parts.rest.is_empty() => error!(found, call.site, "{usage}"),
        (Verb::Stop, ..) if !parts.rest.is_empty() => {
            error!(found, token::site(parts.rest), "{usage}")
        }
        _ => {
            check_is_running(model, snippet, child, call, found);
            check_nothing_is_hidden(model, child, call, found);
        }
    }
}

/// Reports a call of a child in its own state's `enter` or `exit`, where the child isn't running.
/// `stopped_children_are_not_named` checks a `do` that has left the child's state.
fn check_is_running(
    model: &Model,
    snippet: SnippetId,
    child: ChildId,
    call: &MacroCall,
    found: &mut Diagnostics,
) {
    let (state, name) = (&model[model.child_state(child)], model.child_name(child));
    if state.exit == Some(snippet) {
        error!(
            found,
            call.site,
            "`{name}` is stopped before this `exit`; do this in the `try {{ … }}` of the transition that \
             leaves, or in the child's own `exit`"
        );
    } else if state.enter == Some(snippet) && model[child].key.is_none() {
        error!(
            found,
            call.site,
            "`{name}` starts after this `enter`; give it arguments, or `raise!` an event and send from \
             its transition"
        );
    }
}

/// A call of a child refers to the child, the context and some fields by name. So no local variable
/// may hide those names.
fn check_nothing_is_hidden(
    model: &Model,
    child: ChildId,
    call: &MacroCall,
    found: &mut Diagnostics,
) {
    for local in &call.locals {
        let is_lent = model.child_name(child).is(local)
            || matches!(&model.context, Some(context) if context.name.is(local))
            || model.lent_to_call(child).iter().any(|&field| model[field].name.is(local));
        if is_lent {
            return error!(
                found,
                call.site,
                "`{}` needs `{local}`, which a local variable hides here; rename that variable",
                call.verb.name()
            );
        }
    }
}

fn check_is_in(model: &Model, place: Place, call: &MacroCall, found: &mut Diagnostics) {
    let name = if let [only] = &call.arguments[..] { only.name() } else { None };
    match name {
        _ if place == Place::Choice => error!(
            found,
            call.site,
            "`is_in!` can't be asked in a transition's `match`; give this case a transition of its \
             own, as in `on Go if is_in!(…) => …`"
        ),
        _ if !matches!(place, Place::Guard | Place::Invariant) => error!(
            found,
            call.site,
            "`is_in!` works only in an invariant, or in the guard of a transition, a `defer` or a \
             `listen`; ask it there, as in `on Go if is_in!(…) => …`"
        ),
        Some(name) => names_a_state(model, &name, found),
        None if call.is_template() => {}
        None => error!(
            found,
            call.site, "`is_in!` takes one state's name; join several with `||` or `&&`"
        ),
    }
}
