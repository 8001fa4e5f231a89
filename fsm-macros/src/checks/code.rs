//! Where `?`, `.await`, `return`, `raise!` and `is_in!` may stand.

use super::structure::names_a_state;
use crate::diagnostics::Diagnostics;
use crate::model::Model;
use crate::rust::{Code, Gives, MacroCall};
use crate::syntax::ast::{Target, Trigger};
use fsm_explore::MACHINE;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Guard,
    Try,
    /// A `match` expression, or an arm's guard.
    Choice,
    /// `enter`, `exit`, `update`, or a `do` that stays.
    Block,
    LeavingBlock,
    Trace,
    /// A target's value, a default or a duration.
    Value,
}

pub fn control_flow_fits_its_place(model: &Model<'_>, found: &mut Diagnostics) {
    let mut check = |place, code: &Code| check_code(model, place, code, found);
    model.ast.headers.trace.iter().for_each(|trace| check(Place::Trace, &trace.block));
    for node in 0..model.states.len() {
        let body = model.body(node);
        let defaults = body.fields.iter().flat_map(|field| &field.default);
        defaults
            .chain(body.initial.iter().flat_map(Target::code))
            .for_each(|c| check(Place::Value, c));
        model.own_blocks(node).for_each(|block| check(Place::Block, block));
        for transition in &body.transitions {
            if let Trigger::After(delay) = &transition.trigger {
                check(Place::Value, &delay.code);
            }
            transition.guard.iter().for_each(|guard| check(Place::Guard, &guard.code));
            transition.attempt.iter().for_each(|block| check(Place::Try, block));
            transition.choice.iter().for_each(|choice| check(Place::Choice, choice));
            for branch in &transition.branches {
                branch.arm.iter().flat_map(|arm| &arm.guard).for_each(|c| check(Place::Choice, c));
                let place =
                    if branch.target.is_some() { Place::LeavingBlock } else { Place::Block };
                branch.action.iter().for_each(|block| check(place, block));
                branch.target.iter().flat_map(Target::code).for_each(|c| check(Place::Value, c));
            }
        }
    }
}

fn check_code(model: &Model<'_>, place: Place, code: &Code, found: &mut Diagnostics) {
    if let Some((span, message)) = code.facts.question_mark.zip(question_mark_problem(model, place))
    {
        found.error(span, message);
    }
    if let Some(span) = code.facts.awaits {
        if place == Place::Value {
            found.error(
                span,
                "a value can't be awaited here; await it in a block, such as `try \
                 { let value = ….await; }`",
            );
        } else if !model.ast.is_async {
            found.error(
                span,
                format!(
                    "`.await` needs an async machine; write `async machine {}`",
                    model.name(MACHINE)
                ),
            );
        }
    }
    let is_block = matches!(place, Place::Block | Place::LeavingBlock | Place::Trace);
    if is_block {
        check_returned_values(model, place, code, found);
    } else if let Some(first) = code.facts.returns.first() {
        found.error(
            first.site.start,
            "`return` ends only a block such as `do` or `enter`; to turn a \
             transition down use a guard, and to fail use `?`",
        );
    }
    if let Some(span) = code.facts.self_value {
        let context = model.ast.headers.context.as_ref();
        let context =
            context.map_or("declare a `context`".to_owned(), |c| format!("use `{}`", c.name));
        let message = format!(
            "a chart has no `self`; name a field alone, as in `*count`, or {context} for what \
             lies outside the machine"
        );
        found.error(span, message);
    }
    if let Some(span) = code.facts.stray_jump {
        found.error(span, "there is no loop here to leave; `return` ends a block");
    }
    for call in &code.facts.raises {
        check_raise(model, place, call, found);
    }
    for call in &code.facts.is_in {
        match (place, call.arguments.as_slice()) {
            (Place::Guard, _) if call.is_template() => {}
            (Place::Guard, [name]) if name.is_name() => {
                name.name().iter().for_each(|name| names_a_state(model, name, found));
            }
            (Place::Guard, _) => found.error(
                call.site,
                "`is_in!` takes one state's name; join several with `||` or `&&`",
            ),
            _ => found.error(
                call.site,
                "`is_in!` works only in a transition's guard; move the test to `if is_in!(…)`",
            ),
        }
    }
}

/// Where a block can't fail, a `return` has nobody to hand a value to. Generated code has rustc
/// warn of those whose type only it knows.
fn check_returned_values(model: &Model<'_>, place: Place, code: &Code, found: &mut Diagnostics) {
    if place == Place::Block && model.is_fallible() || model.ast.lost.declarations {
        return;
    }
    let values = || code.facts.returns.iter().filter(|own| own.gives > Gives::Nothing);
    let Some(first) = values().next() else { return };
    // Without the other half of the `Result`, its type can't be inferred.
    if matches!(first.gives, Gives::Ok | Gives::Err) && values().all(|own| own.gives == first.gives)
    {
        let message = match place {
            _ if first.gives == Gives::Ok => "this block has no result; write `return;`",
            Place::Trace => "a `trace` block can't fail; handle the error inside it",
            Place::Block => {
                "`return Err(…)` needs an error type; declare `error: Type;` in the machine"
            }
            _ if model.is_fallible() => {
                "`return Err(…)` can't stop a transition once its state has been left; fail \
                 first, with `?` in `try { … }`"
            }
            _ => {
                "`return Err(…)` can't stop a transition once its state has been left; declare \
                 `error: Type;` and fail first, with `?` in `try { … }`"
            }
        };
        values().for_each(|own| found.error(own.site, message));
    } else if code.returns_share_a_type() {
        let message = "the value of this `return` goes nowhere; write `return;`, and keep the \
                       value in a field or the context";
        values().for_each(|own| found.warn("returned_value", own.site, message.to_owned()));
    }
}

fn question_mark_problem(model: &Model<'_>, place: Place) -> Option<&'static str> {
    match place {
        Place::Trace => Some("a `trace` block can't fail; handle the error inside it"),
        Place::LeavingBlock | Place::Value if model.is_fallible() => Some(
            "`?` can't stop a transition once its state has been left; do this work first, \
             in `try { … }`",
        ),
        Place::LeavingBlock | Place::Value if !model.ast.lost.declarations => Some(
            "`?` can't stop a transition once its state has been left; declare `error: \
             Type;` and do this work first, in `try { … }`",
        ),
        _ if model.is_fallible() || model.ast.lost.declarations => None,
        _ => Some("`?` needs an error type; declare `error: Type;` in the machine"),
    }
}

fn check_raise(model: &Model<'_>, place: Place, call: &MacroCall, found: &mut Diagnostics) {
    if !matches!(place, Place::Block | Place::LeavingBlock | Place::Try) {
        found.error(
            call.site,
            "`raise!` works only in `do`, `try`, `enter`, `exit` and `update` \
             blocks; move it to one",
        );
    } else if call.arguments.is_empty() {
        found.error(call.site, "`raise!` takes an event, as in `raise!(Start)`");
    } else if model.ast.headers.events.is_none() {
        if !model.ast.lost.events {
            found.error(call.site, "the machine has no events; declare them with `events { … }`");
        }
    } else if !model.has_foreign_events() && !call.is_template() {
        model.variant_use(&call.arguments, found);
    }
}
