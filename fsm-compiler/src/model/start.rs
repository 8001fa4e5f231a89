//! What keeps a machine from being created in a constant.

use super::{Model, Occasion};
use crate::diagnostics::Site;
use fsm_chart::NodeId;

/// Work that has to be done at run time, and where the chart asks for it.
pub struct Work {
    pub site: Site,
    pub what: &'static str,
}

impl Model {
    /// The first thing that runs when this state is entered, apart from its fields' values.
    pub fn work_on_entering(&self, state: NodeId) -> Option<Work> {
        let declared = &self[state];
        let transitions = || declared.transitions.iter().map(|id| &self[id]);
        let always = transitions().find(|transition| transition.is_on(Occasion::Always));
        let delay = transitions()
            .filter(|transition| transition.literal_delay.is_none())
            .find_map(|transition| transition.delay);
        let child = declared.children.iter().find(|&child| self[child].key.is_none());
        let candidates = [
            (declared.enter.map(|block| self[block].code.site()), "an `enter`"),
            (
                declared.invariants.first().map(|invariant| self[invariant.test].code.site()),
                "an invariant",
            ),
            (always.map(|transition| transition.site), "an `always`"),
            (child.map(|child| self.child_name(child).site()), "a child"),
            (delay.map(|code| self[code].code.site()), "a duration that is no literal"),
        ];
        candidates.into_iter().find_map(|(site, what)| Some(Work { site: site?, what }))
    }
}
