//! The lint for a transition that others always beat.

use super::report_if;
use crate::diagnostics::{Applies, Diagnostics};
use crate::model::options::Lint;
use crate::model::{Model, Transition};
use crate::rust::text;
use crate::syntax::ast::Trigger;
use proc_macro2::Ident;
use std::cell::RefCell;
use std::mem::discriminant;

/// One of the things that a transition would take.
enum Wanted {
    Event { event: usize, pattern: String },
    Trigger,
}

pub fn shadowed(model: &Model<'_>, found: &mut Diagnostics) {
    for state in model.tree.states() {
        for (position, transition) in model.transitions_of(state).enumerate() {
            let bare_words = RefCell::new(Vec::new());
            let rivals: Option<Vec<_>> = wanted(model, transition)
                .iter()
                .map(|wanted| {
                    let beats = |other: &&Transition<'_>| {
                        let relied_on = beats(model, other, transition, wanted);
                        relied_on.map(|words| bare_words.borrow_mut().extend(words)).is_some()
                    };
                    let earlier = model.transitions_of(state).take(position).find(beats);
                    let concerns_leaves = !matches!(transition.ast.trigger, Trigger::Done);
                    earlier
                        .or_else(|| in_every_leaf(model, state, &beats).filter(|_| concerns_leaves))
                })
                .collect();
            let Some(rival) = rivals.and_then(|rivals| rivals.first().copied()) else { continue };
            let (why, fix) = match rival.source == state {
                true => ("an earlier transition always takes it first", "move it up"),
                false => ("every state inside takes it first", "guard those"),
            };
            let message =
                format!("`{}` is shadowed: {why}; {fix}, remove it", transition.ast.trigger_text());
            let applies = Applies::IfAllBind(bare_words.take());
            if report_if(
                applies,
                Lint::Shadowed,
                transition.levels,
                transition.ast.site,
                &message,
                found,
            ) {
                found.other_side(rival.ast.site, "this takes it first");
            }
        }
    }
}

fn wanted(model: &Model<'_>, transition: &Transition<'_>) -> Vec<Wanted> {
    let pattern = match &transition.ast.trigger {
        Trigger::Event(pattern) if !transition.is_doubtful => pattern,
        Trigger::Always | Trigger::Update | Trigger::Done => return vec![Wanted::Trigger],
        // Each timer is a trigger of its own.
        Trigger::Event(_) | Trigger::After(_) => return Vec::new(),
    };
    let mut wanted = Vec::new();
    for alternative in pattern.alternatives() {
        let pattern = text(alternative);
        let name = if model.has_foreign_events() { &pattern } else { alternative[0].word() };
        let events = model.event(name).map_or(0..model.events.len(), |event| event..event + 1);
        wanted.extend(events.map(|event| Wanted::Event { event, pattern: pattern.clone() }));
    }
    wanted
}

/// If `other` always wins: the bare words that have to be bindings for that.
fn beats(
    model: &Model<'_>,
    other: &Transition<'_>,
    ours: &Transition<'_>,
    wanted: &Wanted,
) -> Option<Vec<Ident>> {
    if other.ast.guard.is_some() || other.is_doubtful {
        return None;
    }
    match (wanted, &other.ast.trigger) {
        (Wanted::Event { event, pattern }, Trigger::Event(theirs)) => {
            let covers = |tokens: &&[_]| [pattern.as_str(), "_"].contains(&text(tokens).as_str());
            let may_cover = other.names(*event) || model.has_foreign_events();
            if may_cover && theirs.alternatives().iter().any(covers) {
                return Some(Vec::new());
            }
            other.always_takes(*event).then(|| other.bare_words(*event))
        }
        (Wanted::Trigger, theirs) => {
            let is_alike = discriminant(theirs) == discriminant(&ours.ast.trigger);
            (is_alike && model.passed_over_in(other).is_none()).then(Vec::new)
        }
        _ => None,
    }
}

/// A winner inside `state`, if the search from each of its leaves meets one.
fn in_every_leaf<'m, 'a>(
    model: &'m Model<'a>,
    state: usize,
    beats: &dyn Fn(&&Transition<'a>) -> bool,
) -> Option<&'m Transition<'a>> {
    let mut first = None;
    for &child in model.tree[state].children.iter().filter(|&&child| !model.finishes(child)) {
        let winner = model
            .transitions_of(child)
            .find(beats)
            .or_else(|| in_every_leaf(model, child, beats))?;
        first.get_or_insert(winner);
    }
    first
}
