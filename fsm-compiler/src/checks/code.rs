//! Where `?`, `.await` and `return` may stand.

use crate::diagnostics::{Diagnostics, Site, Warning};
use crate::model::{Model, Place, Snippet};
use crate::rust::{Code, Gives};
use fsm_chart::MACHINE;

const TRACE_CANNOT_FAIL: &str = "a `trace` block can't fail; handle the error inside it";

pub fn control_flow_fits_its_place(model: &Model, found: &mut Diagnostics) {
    let mut is_for_child = vec![false; model.snippets.len()];
    for child in &model.children {
        for &value in &[child.arguments, child.context] {
            let Some(id) = value else { continue };
            is_for_child[id.index()] = true;
        }
    }
    for (Snippet { code, place, .. }, is_for_child) in model.snippets.iter().zip(is_for_child) {
        if let (true, Some(span)) = (is_for_child, code.facts.question_mark) {
            error!(
                found,
                Site::of(span),
                "`?` can't stop a child from starting; do this work in the `try {{ … }}` of the \
                 transition that leads here, and keep the value in a field"
            );
            continue;
        }
        if let (Place::Emits, Some(span)) = (place, code.facts.question_mark.or(code.facts.awaits))
        {
            error!(
                found,
                Site::of(span),
                "an `emits` arm runs inside the child's call, so it can't fail or await; `raise!` an \
                 event, and do this in its transition"
            );
            continue;
        }
        if let (Place::Future, Some(span)) = (place, code.facts.question_mark.or(code.facts.awaits))
        {
            error!(
                found,
                Site::of(span),
                "this only makes the future, which the runner then awaits; to await or fail inside it, \
                 write `async move {{ … }}`"
            );
            continue;
        }
        if let (Place::Invariant, Some(span)) =
            (place, code.facts.question_mark.or(code.facts.awaits))
        {
            error!(
                found,
                Site::of(span),
                "an invariant can't fail or await; keep what it needs in a field"
            );
            continue;
        }
        check_question_mark(model, *place, code, found);
        check_await(model, *place, code, found);
        check_returns(model, *place, code, found);
        check_self_and_jumps(model, code, found);
    }
}

fn check_question_mark(model: &Model, place: Place, code: &Code, found: &mut Diagnostics) {
    let Some(span) = code.facts.question_mark else { return };
    let message = match place {
        Place::Trace => TRACE_CANNOT_FAIL,
        Place::LeavingBlock | Place::Value if model.is_fallible() => {
            "`?` can't stop a transition once its state has been left; do this work first, in \
             `try { … }`"
        }
        _ if model.is_fallible() || model.lost.declarations => return,
        Place::LeavingBlock | Place::Value => {
            "`?` can't stop a transition once its state has been left; declare `error: Type;` and \
             do this work first, in `try { … }`"
        }
        _ => "`?` needs an error type; declare `error: Type;` in the machine",
    };
    error!(found, Site::of(span), "{message}");
}

fn check_await(model: &Model, place: Place, code: &Code, found: &mut Diagnostics) {
    let Some(span) = code.facts.awaits else { return };
    if place == Place::Value {
        error!(
            found,
            Site::of(span),
            "a value can't be awaited here; await it in a block, such as `try {{ let value = \
             ….await; }}`"
        );
    } else if !model.is_async {
        error!(
            found,
            Site::of(span),
            "`.await` needs an async machine; write `async machine {}`",
            model.name(MACHINE)
        );
    }
}

fn check_returns(model: &Model, place: Place, code: &Code, found: &mut Diagnostics) {
    let [first, ..] = code.facts.returns[..] else { return };
    if place == Place::Emits {
        error!(
            found,
            Site::of(first.site.start),
            "`return` can't end an `emits` arm; use `if`, or a guard on the arm"
        );
    } else if !matches!(place, Place::Block | Place::LeavingBlock | Place::Trace) {
        error!(
            found,
            Site::of(first.site.start),
            "`return` ends only a block such as `do` or `enter`; to turn a transition down use a \
             guard, and to fail use `?`"
        );
    } else if !(place == Place::Block && model.is_fallible() || model.lost.declarations) {
        check_returned_values(model, place, code, found);
    }
}

/// Reports a `return` with a value in a block that can't fail, where nothing receives the value. If
/// only rustc knows the value's type, the generated code makes rustc warn.
fn check_returned_values(model: &Model, place: Place, code: &Code, found: &mut Diagnostics) {
    let mut all = Gives::Never;
    for returned in &code.facts.returns {
        if returned.gives.is_a_value() {
            all = all.or(returned.gives);
        }
    }
    // Without the other half of the `Result`, its type can't be inferred.
    let error = match (all, place) {
        (Gives::Ok, _) => "this block has no result; write `return;`",
        (Gives::Err, Place::Trace) => TRACE_CANNOT_FAIL,
        (Gives::Err, Place::Block) => {
            "`return Err(…)` needs an error type; declare `error: Type;` in the machine"
        }
        (Gives::Err, _) if model.is_fallible() => {
            "`return Err(…)` can't stop a transition once its state has been left; fail first, \
             with `?` in `try { … }`"
        }
        (Gives::Err, _) => {
            "`return Err(…)` can't stop a transition once its state has been left; declare \
             `error: Type;` and fail first, with `?` in `try { … }`"
        }
        _ if code.returns_share_a_type() => "",
        _ => return,
    };
    for returned in &code.facts.returns {
        if returned.gives.is_a_value() && error.is_empty() {
            found.warn(
                Warning { lint: "returned_value" },
                returned.site,
                format_args!(
                    "the value of this `return` goes nowhere; write `return;`, and keep the value \
                     in a field or the context"
                ),
            );
        } else if returned.gives.is_a_value() {
            error!(found, returned.site, "{error}");
        }
    }
}

fn check_self_and_jumps(model: &Model, code: &Code, found: &mut Diagnostics) {
    if let Some(span) = code.facts.self_value {
        let (verb, context) = match &model.context {
            Some(context) => ("use", context.name.text.as_str()),
            None => ("declare a", "context"),
        };
        error!(
            found,
            Site::of(span),
            "a chart has no `self`; name a field alone, as in `*count`, or {verb} `{context}` for \
             what lies outside the machine"
        );
    }
    if let Some(span) = code.facts.stray_jump {
        error!(found, Site::of(span), "there is no loop here to leave; `return` ends a block");
    }
}
