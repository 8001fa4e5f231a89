//! Where the fields of entered states get their values, and what those values read.

use crate::ids::{FieldId, SnippetId};
use crate::model::{Entered, Inside, Model};
use fsm_chart::{NodeId, Tree};

/// Each default and each value in an `initial`, with the field that it is for.
pub fn entry_values(model: &Model) -> Vec<(FieldId, SnippetId)> {
    let of_state = |state: NodeId| {
        let defaults = model[state].fields.filter_map(|field| Some((field, model[field].default?)));
        let given = model[state].initial.iter().flat_map(|initial| initial.values());
        defaults.chain(given.filter_map(|value| Some((value.field?, value.code))))
    };
    model.tree.nodes().flat_map(of_state).collect()
}

/// What building the value of some entered states reads, apart from a transition's own values.
#[derive(Default)]
pub struct Reads {
    /// The fields that are read from states which are active already.
    pub fields: Vec<FieldId>,
    pub histories: Vec<NodeId>,
    /// Whether any value is more than a literal.
    pub runs_code: bool,
}

impl Reads {
    /// For the states inside `outer`.
    pub fn inside(model: &Model, outer: &Entered<'_>) -> Self {
        let mut reads = Reads::default();
        reads.add_inside(model, outer, outer.state);
        reads
    }

    /// For whatever a history may enter.
    pub fn of_history(model: &Model, history: NodeId) -> Self {
        let mut reads = Reads::default();
        reads.add_history(model, history, model.tree.parent(history));
        reads
    }

    fn add_inside(&mut self, model: &Model, outer: &Entered<'_>, active: NodeId) {
        if let Inside::History(history) = outer.inside {
            return self.add_history(model, history, active);
        }
        for entered in &outer.inner {
            let fields = model[entered.state].fields;
            for value in fields.filter_map(|field| entered.value(model, field)) {
                self.runs_code |= !model[value].code.is_literal();
                for &read in &model[value].fields {
                    if model.tree.holds(model[read].state, active) && !self.fields.contains(&read) {
                        self.fields.push(read);
                    }
                }
            }
            self.add_inside(model, entered, active);
        }
    }

    fn add_history(&mut self, model: &Model, history: NodeId, active: NodeId) {
        if !self.histories.contains(&history) {
            self.histories.push(history);
            self.add_inside(model, &model.remembered(history), active);
            self.add_inside(model, &model.fallback(history), active);
        }
    }
}
