//! Checks that every name in a snapshot leads to one item, and that a skipped field can be rebuilt.

use super::report;
use crate::diagnostics::{Diagnostics, Site};
use crate::ids::FieldIds;
use crate::model::options::{Levels, Lint};
use crate::model::stored::{flat, names, parse_type};
use crate::model::{Model, Transition};
use crate::rust::{Attrs, token};
use fsm_chart::{NodeId, Tree};
use std::collections::HashMap;

/// The stored names of one kind of item that are in use so far.
#[derive(Default)]
struct TakenNames(HashMap<String, Site>);

impl TakenNames {
    /// Adds a present name. If two present names clash, another check has reported that.
    fn add(&mut self, name: &str, site: Site) {
        self.0.insert(name.to_owned(), site);
    }

    fn take(&mut self, name: &str, site: Site, found: &mut Diagnostics) {
        let Some(&first) = self.0.get(name) else { return self.add(name, site) };
        error!(
            found,
            site,
            "a stored `{name}` could be this or another; a former name must be free, so remove one"
        );
        other_side!(found, first, "this has the name too");
    }
}

pub fn former_names_are_free(model: &Model, found: &mut Diagnostics) {
    let (mut nodes, mut events, mut fields) =
        (TakenNames::default(), TakenNames::default(), TakenNames::default());
    let all_fields = FieldIds::new(0, model.fields.len());
    let reported = found.0.len();
    for is_former in [false, true] {
        let mut take = |taken: &mut TakenNames, all: &[(&str, Site)]| match is_former {
            false => taken.add(all[0].0, all[0].1),
            true => all[1..].iter().for_each(|&(name, site)| taken.take(name, site, found)),
        };
        for state in &model.states[1..] {
            take(&mut nodes, &names(&state.name, &state.attrs));
        }
        for variant in model.events.iter().filter_map(|event| event.variant.as_ref()) {
            take(&mut events, &names(&variant.name, &variant.attrs));
        }
    }
    // If two states' names clash, so do the keys of all their fields. One error is enough.
    if found.0.len() > reported {
        return;
    }
    for field in all_fields {
        let (key, site) = &model.field_keys(field)[0];
        fields.add(key, *site);
    }
    for field in all_fields {
        model.field_keys(field)[1..].iter().for_each(|(key, site)| fields.take(key, *site, found));
    }
    let mut timers = TakenNames::default();
    model.named_timers.iter().for_each(|timer| timers.add(&timer.name.text, timer.name.site()));
    for timer in &model.transitions {
        check_timer(model, timer, &mut timers, found);
    }
    for state in model.tree.states() {
        for removed in &model.removed(state) {
            // The other names of nodes are those of histories, and former ones.
            let is_state =
                model.node(removed.name).is_some_and(|state| !model.tree.is_history(state));
            let is_history = nodes.0.contains_key(removed.name) && !is_state;
            if is_history || is_running_name(model, state, removed.name) {
                if is_history { &mut nodes } else { &mut timers }.take(
                    removed.name,
                    removed.site,
                    found,
                );
            }
            // One duration may stand twice, for two timers.
            for key in &model.keys(state, removed.name) {
                if fields.0.contains_key(key) {
                    fields.take(key, removed.site, found);
                }
            }
            if matches!(removed.ty, Some(ty) if parse_type(ty, removed.site).is_none()) {
                error!(
                    found,
                    removed.site, "expected a type after the `:`, as in `\"count: u32\"`"
                );
            }
        }
    }
}

/// Whether a timer that can run while `state` is active has this name.
fn is_running_name(model: &Model, state: NodeId, name: &str) -> bool {
    let mut namesakes = model.named_timers.iter().filter(|timer| timer.name.is(name));
    namesakes.any(|timer| model.can_be_active_together(timer.state, state))
}

/// A former duration may be another timer's present one, since their states and targets tell the
/// two apart.
fn check_timer(model: &Model, timer: &Transition, names: &mut TakenNames, found: &mut Diagnostics) {
    for &(former, site) in &timer.attrs.texts("was") {
        let key = match is_running_name(model, timer.source, former) {
            true => former.to_owned(),
            false => format!(
                "{}: {} => {}",
                model.name(timer.source),
                flat(former),
                model.stored_targets(timer)
            ),
        };
        names.take(&key, site, found);
    }
}

pub fn fields_can_be_restored(model: &Model, found: &mut Diagnostics) {
    for field in &model.fields {
        let (name, with) = (&field.name, field.attrs.texts("with"));
        if let Some(skip) = field.attrs.setting("skip") {
            if !matches!(field.default, Some(default) if !model[default].names_context) {
                error!(
                    found,
                    skip.name.site(),
                    "restoring gives `{name}` its default, with no context; give it one that needs none, such as `None`"
                );
            }
        }
        for &(path, site) in &with {
            if with.len() > 1 || field.attrs.setting("skip").is_some() {
                error!(
                    found,
                    site, "`{name}` is stored in one way or not at all; keep one `with` or `skip`"
                );
                break;
            } else if parse_type(path, site).is_none() {
                error!(
                    found,
                    site, "expected the path of a module with `serialize` and `deserialize`"
                );
            }
        }
    }
}

pub fn serde_attribute(model: &Model, found: &mut Diagnostics) {
    let mut check = |attrs: &Attrs, levels: Levels, what: &str, advice: &str| {
        for attr in attrs.forwarded.iter().filter(|attr| attr.is("serde")) {
            let message =
                format!("`#[serde(…)]` concerns only {what}, and snapshots ignore it; {advice}");
            report(
                Lint::SerdeAttribute,
                levels,
                token::site(&attr.meta),
                found,
                format_args!("{message}"),
            );
        }
    };
    for field in &model.fields {
        check(
            &field.attrs,
            field.levels,
            "the state enums",
            "for them use `#[fsm(skip)]`, `with` or `was`",
        );
    }
    for event in model.all_events() {
        let is_deferred = model.states.iter().any(|state| state.defers.contains(&event));
        for field in
            model[event].variant.iter().filter(|_| is_deferred).flat_map(|variant| &variant.fields)
        {
            check(
                &field.attrs,
                model[event].levels,
                "the event enum",
                "put it in a struct that the event carries",
            );
        }
    }
}
