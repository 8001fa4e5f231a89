//! That a machine with `#[fsm(const_new)]` has nothing to run as it starts.

use crate::diagnostics::Diagnostics;
use crate::model::{Entered, Inside, Model, Work};
use fsm_chart::{MACHINE, Tree};

pub fn start_runs_nothing(model: &Model, found: &mut Diagnostics) {
    let tracing = model[MACHINE].attrs.setting("tracing").map(|setting| setting.name.site());
    for site in model.trace.iter().map(|trace| trace.step.site()).chain(tracing) {
        error!(found, site, "`const_new` can't trace the start; remove one of the two");
    }
    let mut works = Vec::new();
    model.start().walk(&mut |entered| works.extend(work(model, entered)));
    for Work { site, what } in works {
        error!(
            found,
            site,
            "`const_new` runs nothing, but the machine starts with {what}; leave that to a later state, \
             or remove the option"
        );
    }
}

fn work(model: &Model, entered: &Entered<'_>) -> Option<Work> {
    let state = entered.state;
    let value = |field| entered.value(model, field);
    let mut values = model[state].fields.filter_map(value).map(|value| &model[value].code);
    if let Some(code) = values.find(|code| !code.is_literal()) {
        Some(Work { site: code.site(), what: "a value that is no literal" })
    } else if let Inside::History(history) = entered.inside {
        Some(Work { site: model.name(history).site(), what: "a history" })
    } else if model.tree.is_final(state) {
        Some(Work { site: model.name(state).site(), what: "a final state" })
    } else {
        model.work_on_entering(state)
    }
}
