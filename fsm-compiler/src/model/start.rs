//! Lists the work that a machine does at run time as it starts.
//!
//! `checks/constant.rs` rejects all such work under `#[fsm(const_new)]`. `emit/lifecycle.rs` reads
//! the same list to decide whether `new` only has to build the machine's value. The list leaves out
//! tracing, which belongs to no state, so both of them ask about tracing separately.

use super::{Entered, Inside, Model, Occasion};
use crate::diagnostics::Site;
use crate::ids::SnippetId;
use fsm_chart::{NodeId, Tree};

/// One piece of work that entering an initial state takes at run time.
pub struct StartWork {
    pub state: NodeId,
    pub kind: StartWorkKind,
    /// Where the chart asks for the work.
    pub site: Site,
}

#[derive(Clone, Copy)]
pub enum StartWorkKind {
    /// A field's value is not a literal.
    Value,
    History,
    FinalState,
    EnterBlock,
    Invariant,
    Always,
    /// A child with no key starts with its state.
    Child,
    /// A timer's duration is not a literal.
    Duration,
}

impl Model {
    /// Lists the work state by state, in written order. A state has each kind of work at most once.
    pub fn start_work(&self) -> Vec<StartWork> {
        let mut all = Vec::new();
        self.start().walk(&mut |entered| all.extend(self.work_on_entering(entered)));
        all
    }

    fn work_on_entering(&self, entered: &Entered<'_>) -> impl Iterator<Item = StartWork> {
        let (state, declared) = (entered.state, &self[entered.state]);
        let mut values = declared.fields.filter_map(|field| entered.value(self, field));
        let value = values.find(|&value| !self[value].code.is_literal());
        let history = match entered.inside {
            Inside::History(history) => Some(self.name(history).site()),
            _ => None,
        };
        let invariant = declared.invariants.first().map(|invariant| invariant.test);
        let transitions = || declared.transitions.iter().map(|id| &self[id]);
        let always = transitions().find(|transition| transition.is_on(Occasion::Always));
        let child = declared.children.iter().find(|&child| self[child].key.is_none());
        let delay = transitions()
            .filter(|transition| transition.literal_delay.is_none())
            .find_map(|transition| transition.delay);
        let site_of = |snippet: SnippetId| self[snippet].code.site();
        let sites = [
            (StartWorkKind::Value, value.map(site_of)),
            (StartWorkKind::History, history),
            (StartWorkKind::FinalState, self.tree.is_final(state).then(|| declared.name.site())),
            (StartWorkKind::EnterBlock, declared.enter.map(site_of)),
            (StartWorkKind::Invariant, invariant.map(site_of)),
            (StartWorkKind::Always, always.map(|transition| transition.site)),
            (StartWorkKind::Child, child.map(|child| self.child_name(child).site())),
            (StartWorkKind::Duration, delay.map(site_of)),
        ];
        sites
            .into_iter()
            .filter_map(move |(kind, site)| Some(StartWork { state, kind, site: site? }))
    }
}
