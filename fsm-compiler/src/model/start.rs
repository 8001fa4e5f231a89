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
        let own = &self[state];
        let transitions = || own.transitions.iter().map(|id| &self[id]);
        let always = transitions().find(|own| own.is_on(Occasion::Always));
        let delay =
            transitions().filter(|own| own.literal_delay.is_none()).find_map(|own| own.delay);
        let child = own.children.iter().find(|&child| self[child].key.is_none());
        let candidates = [
            (own.enter.map(|block| self[block].code.site()), "an `enter`"),
            (own.invariants.first().map(|own| self[own.test].code.site()), "an invariant"),
            (always.map(|own| own.site), "an `always`"),
            (child.map(|child| self.child_name(child).site()), "a child"),
            (delay.map(|code| self[code].code.site()), "a duration that is no literal"),
        ];
        candidates.into_iter().find_map(|(site, what)| Some(Work { site: site?, what }))
    }
}
