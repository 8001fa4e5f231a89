//! The rules that a chart must obey. Each reads the model and reports; none changes it.

mod bindings;
mod code;
mod coverage;
mod entries;
mod loops;
mod proofs;
mod shadowing;
mod structure;

pub use proofs::prove;

use crate::diagnostics::{Applies, Diagnostics, Site};
use crate::model::Model;
use crate::model::options::{Level, Levels, Lint};

/// Mistakes that leave nothing to generate.
pub fn check(model: &Model<'_>, found: &mut Diagnostics) {
    structure::has_states(model, found);
    structure::final_states_are_plain(model, found);
    structure::parallel_states_have_regions(model, found);
    structure::histories_have_something_to_remember(model, found);
    structure::done_can_happen(model, found);
    structure::deferred_events_are_owned(model, found);
    structure::typestate_has_variants(model, found);
    structure::claims_name_states(model, found);
    entries::values_name_fields(model, found);
    entries::ways_in_are_complete(model, found);
    entries::histories_have_a_fallback(model, found);
    code::control_flow_fits_its_place(model, found);
    bindings::nothing_is_hidden(model, found);
    bindings::shared_guards_bind_nothing(model, found);
    bindings::typestate_knows_its_destinations(model, found);
    loops::always_comes_to_rest(model, found);
}

/// Likely mistakes, which `allow` and `warn` can lower.
pub fn lint(model: &Model<'_>, found: &mut Diagnostics) {
    let reached = coverage::reached(model);
    coverage::unreachable(model, &reached, found);
    coverage::dead_end(model, &reached, found);
    coverage::unused_event(model, found);
    coverage::history_resets(model, &reached, found);
    shadowing::shadowed(model, found);
}

/// Reports a lint at its level, and returns whether it said anything.
fn report(lint: Lint, levels: Levels, site: Site, message: &str, found: &mut Diagnostics) -> bool {
    report_if(Applies::Always, lint, levels, site, message, found)
}

fn report_if(
    applies: Applies,
    lint: Lint,
    levels: Levels,
    site: Site,
    message: &str,
    found: &mut Diagnostics,
) -> bool {
    let name = lint.name();
    let message = format!("{message}, or add `#[fsm(allow({name}))]`");
    match levels.of(lint) {
        Level::Allow => return false,
        Level::Warn => found.warn(name, site, message),
        Level::Deny => found.error_if(applies, site, message),
    }
    true
}
