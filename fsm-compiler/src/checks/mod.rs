//! The rules that a chart must obey. Each check reads the model and reports errors. No check
//! changes the model.

mod activities;
mod bindings;
mod bytes;
mod calls;
mod children;
mod code;
mod constant;
mod coverage;
mod durable;
mod entries;
mod errors;
mod loops;
mod options;
mod pauses;
mod proofs;
mod readers;
mod shadowing;
mod starving;
#[cfg(feature = "serde")]
mod stored;
mod structure;
mod vacuity;

use crate::diagnostics::{Applies, Diagnostics, Level, Site, Warning};
use crate::model::Model;
use crate::model::options::{Levels, Lint};
use fsm_chart::Chart;
use proc_macro2::Ident;
use std::fmt::Arguments;

/// Reports all that is wrong, and says whether the machine can be generated all the same.
pub fn check(model: &Model, chart: &Chart<'_>, found: &mut Diagnostics) -> bool {
    mistakes(model, found);
    if model.options.const_new && !found.has_errors() {
        constant::start_runs_nothing(model, found);
    }
    let is_sound = !found.has_errors();
    lints(model, found);
    if is_sound {
        vacuity::vacuous(model, found);
        proofs::prove(model, chart, found);
    }
    is_sound
}

/// Reports the mistakes that keep the machine from being generated.
fn mistakes(model: &Model, found: &mut Diagnostics) {
    structure::has_states(model, found);
    structure::final_states_are_plain(model, found);
    structure::parallel_states_have_regions(model, found);
    structure::histories_have_something_to_remember(model, found);
    structure::done_can_happen(model, found);
    structure::deferred_events_are_owned(model, found);
    options::typestate_has_variants(model, found);
    options::can_has_all_the_answers(model, found);
    structure::claims_name_states(model, found);
    pauses::pauses_name_other_regions(model, found);
    readers::readers_have_free_names(model, found);
    entries::values_name_fields(model, found);
    entries::ways_in_are_complete(model, found);
    entries::histories_have_a_fallback(model, found);
    code::control_flow_fits_its_place(model, found);
    calls::own_macros_are_well_used(model, found);
    children::children_are_other_machines(model, found);
    children::contexts_can_be_lent(model, found);
    children::arms_see_only_their_output(model, found);
    children::stopped_children_are_not_named(model, found);
    children::forwards_are_alone(model, found);
    bytes::feed_takes_bytes(model, found);
    bytes::runs_are_plain(model, found);
    activities::listeners_borrow_apart(model, found);
    activities::guards_are_plain(model, found);
    bindings::nothing_is_hidden(model, found);
    bindings::shared_guards_bind_nothing(model, found);
    bindings::results_stay_or_move_together(model, found);
    bindings::typestate_knows_its_destinations(model, found);
    loops::always_comes_to_rest(model, found);
    if model.options.durable {
        durable::can_be_stored(model, found);
    }
    #[cfg(feature = "serde")]
    if model.options.serde {
        stored::former_names_are_free(model, found);
        stored::fields_can_be_restored(model, found);
    }
}

/// Reports likely mistakes. The user can lower their level with `allow` and `warn`.
fn lints(model: &Model, found: &mut Diagnostics) {
    let reached = coverage::reached(model);
    coverage::unreachable(model, &reached, found);
    coverage::dead_end(model, &reached, found);
    coverage::unused_event(model, found);
    coverage::history_resets(model, &reached, found);
    shadowing::shadowed(model, found);
    coverage::overtaken(model, found);
    starving::starved(model, found);
    errors::unhandled_entry(model, found);
    activities::shared_result(model, found);
    activities::update_under_runner(model, found);
    #[cfg(feature = "serde")]
    if model.options.serde {
        stored::serde_attribute(model, found);
    }
}

/// Reports a lint at its level. Returns false if the lint is allowed.
///
/// The message gets ", or add `#[fsm(allow(…))]`" at its end, so it should end with advice.
fn report(
    lint: Lint,
    levels: Levels,
    site: Site,
    found: &mut Diagnostics,
    message: Arguments<'_>,
) -> bool {
    report_if_bound(&[], lint, levels, site, found, message)
}

/// Like `report`, but an error is raised only if all these words turn out to be bindings.
fn report_if_bound(
    words: &[Ident],
    lint: Lint,
    levels: Levels,
    site: Site,
    found: &mut Diagnostics,
    message: Arguments<'_>,
) -> bool {
    let name = lint.name();
    let mut say = |message: Arguments<'_>| match levels.of(lint) {
        Level::Allow => {}
        Level::Warn => found.warn(Warning { lint: name }, site, message),
        Level::Deny => found.error_if(Applies::IfAllBind, words, site, message),
    };
    say(format_args!("{message}, or add `#[fsm(allow({name}))]`"));
    levels.of(lint) != Level::Allow
}
