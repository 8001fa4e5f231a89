//! Checks that a machine with `#[fsm(const_new)]` has nothing to run as it starts.

use crate::diagnostics::Diagnostics;
use crate::model::{Model, StartWork, StartWorkKind};
use fsm_chart::MACHINE;

pub fn start_runs_nothing(model: &Model, found: &mut Diagnostics) {
    let tracing = model[MACHINE].attrs.setting("tracing").map(|setting| setting.name.site());
    for site in model.trace.iter().map(|trace| trace.step.site()).chain(tracing) {
        error!(found, site, "`const_new` can't trace the start; remove one of the two");
    }
    // Each state gets one error, for its first piece of work.
    let mut all = model.start_work();
    all.dedup_by_key(|work| work.state);
    for StartWork { kind, site, .. } in all {
        let what = describe(kind);
        error!(
            found,
            site,
            "`const_new` runs nothing, but the machine starts with {what}; leave that to a later state, \
             or remove the option"
        );
    }
}

fn describe(kind: StartWorkKind) -> &'static str {
    match kind {
        StartWorkKind::Value => "a value that is no literal",
        StartWorkKind::History => "a history",
        StartWorkKind::FinalState => "a final state",
        StartWorkKind::EnterBlock => "an `enter`",
        StartWorkKind::Invariant => "an invariant",
        StartWorkKind::Always => "an `always`",
        StartWorkKind::Child => "a child",
        StartWorkKind::Duration => "a duration that is no literal",
    }
}
