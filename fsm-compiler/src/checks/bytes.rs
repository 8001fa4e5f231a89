//! What `feed` and `on many` need.

use super::bindings::mark_rival;
use crate::diagnostics::Diagnostics;
use crate::ids::SnippetId;
use crate::model::{Model, Transition};
use fsm_chart::{MACHINE, Tree};

pub fn feed_takes_bytes(model: &Model, found: &mut Diagnostics) {
    if model.has_byte_events() || model.lost.events {
        return;
    }
    if let Some(setting) = model[MACHINE].attrs.setting("feed") {
        let site = setting.name.site();
        error!(found, site, "`feed` takes bytes; declare the events as `events: u8;`");
    }
    // A pattern that names no event has its own error.
    for transition in model
        .transitions
        .iter()
        .filter(|transition| transition.run.is_some() && !transition.is_doubtful)
    {
        error!(
            found,
            transition.site, "`on many` takes bytes; declare the events as `events: u8;`"
        );
    }
}

/// Whether a byte belongs to a run has to follow from the byte alone.
pub fn runs_are_plain(model: &Model, found: &mut Diagnostics) {
    for transition in &model.transitions {
        let Some(run) = &transition.run else { continue };
        let site_of = |snippet: SnippetId| model[snippet].code.site();
        let one_byte = "or take one byte at a time with a plain `on`";
        if let Some(guard) = transition.guard_test() {
            error!(found, site_of(guard), "`on many` has no guard; remove it, {one_byte}");
        } else if let Some(block) = transition.try_block {
            error!(found, site_of(block), "`on many` has no `try`; move this code to its `do`");
        } else if let Some(choice) = transition.choice {
            error!(
                found,
                site_of(choice),
                "`on many` always stays; move this `match` to its `do`, {one_byte}"
            );
        } else if let Some(target) = &transition.branches[0].target {
            error!(found, target.site, "`on many` always stays; remove the target, {one_byte}");
        } else if transition.is_shared && !model.tree.is_final(transition.source) {
            report_shared(model, transition, found);
        }
        for binding in transition.bindings().iter().skip(1).filter(|_| model.has_byte_events()) {
            let site = binding.name.site();
            error!(found, site, "`on many` binds only the run, `{run}`; remove this binding");
        }
    }
}

fn report_shared(model: &Model, transition: &Transition, found: &mut Diagnostics) {
    error!(
        found,
        transition.site,
        "`on many` takes a run alone, but another region may take one of its bytes; make their patterns \
         literals or ranges that don't overlap, or take one byte at a time with a plain `on`"
    );
    mark_rival(model, transition, found);
}
