//! What a `pause while` may name.

use super::structure::names_a_state;
use crate::diagnostics::Diagnostics;
use crate::model::Model;
use fsm_chart::{MACHINE, Tree};

/// A paused state takes no transition, so only another region could end its pause.
pub fn pauses_name_other_regions(model: &Model, found: &mut Diagnostics) {
    let tree = model.tree.as_slice();
    for state in model.pausing_states().filter(|&state| !tree.is_final(state)) {
        let (Some(pause), paused) = (&model[state].pause, model.name(state)) else { continue };
        if state == MACHINE {
            error!(
                found,
                pause.site,
                "nothing could resume a paused machine; move this into a region of a `parallel state`"
            );
            continue;
        }
        for name in pause.condition.states() {
            match model.node(&name.text).filter(|&named| !tree.is_history(named)) {
                None if model.visible_field(state, &name.text).is_some() => error!(
                    found,
                    name.site(),
                    "`{name}` is a field, and only a state can pause another; make it a state of a \
                     region beside `{paused}`"
                ),
                None => names_a_state(model, name, found),
                Some(named) if tree.side_by_side(named, state) => {}
                Some(_) => error!(
                    found,
                    name.site(),
                    "`{name}` isn't in a region beside `{paused}`; name a state of another region of a \
                     `parallel state`, which goes on during the pause"
                ),
            }
        }
    }
}
