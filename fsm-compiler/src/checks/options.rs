//! Checks that the chart has what the options `typestate` and `can` need.

use crate::diagnostics::Diagnostics;
use crate::model::{EventType, Model};
use fsm_chart::MACHINE;

pub fn typestate_has_variants(model: &Model, found: &mut Diagnostics) {
    if let (Some(setting), true) =
        (model[MACHINE].attrs.setting("typestate"), model.has_foreign_events())
    {
        error!(
            found,
            setting.name.site(),
            "`typestate` makes a method of each event; declare them with `events {{ … }}`"
        );
    }
}

pub fn can_has_all_the_answers(model: &Model, found: &mut Diagnostics) {
    let Some(setting) = model[MACHINE].attrs.setting("can") else { return };
    let site = setting.name.site();
    if matches!(model.event_type, EventType::None) && !model.lost.events {
        return error!(
            found,
            site, "`can` asks about an event; declare them with `events {{ … }}`"
        );
    }
    for transition in &model.transitions {
        if transition.forwards() {
            error!(
                found,
                site,
                "`can` can't tell what a child would do with a forwarded event; remove `can`, or use \
                 `send!` in a `do`"
            );
            return other_side!(found, transition.site, "this forwards");
        }
    }
}
