//! Invariants, and what a machine tells the model checker.

use super::Printer;
use crate::program::{Op, Returns, Step};
use crate::rust::Code;
use crate::writer::{Text, Writer};
use fsm_chart::NodeId;

impl Printer<'_> {
    pub(super) fn invariant(&self, out: &mut Writer, state: NodeId, code: &Code, text: &str) {
        let start = out.mark();
        self.code(out, &code.tokens, Returns::AsWritten);
        let (test, state) = (out.take_from(start), Text(&self.layout[state].name.text));
        put!(out, "$rt::Invariant(#state, #text).", state, Text(text));
        // With the macro's own span, a panic would be placed on the whole chart.
        out.put_at(code.site().start, "check(#test)", &[&test]);
        put!(out, ";");
    }

    pub(super) fn cover(&self, out: &mut Writer, step: Step) {
        match step {
            Step::Exit(state) => put!(out, "$rt::left(Self::CHART, #state);", state.index()),
            Step::Transition(id, mut branch) => {
                for earlier in &self.program.chart.transitions[..id.index()] {
                    branch += earlier.branches.all().len();
                }
                put!(out, "$rt::took(Self::CHART, #branch);", branch);
            }
            _ => {}
        }
    }

    pub(super) fn if_given_result(&self, out: &mut Writer, body: &[Op<'_>]) {
        put!(out, "if let $Some(event) = $rt::given::<");
        self.owned_event_type(out);
        self.around(out, ">(Self::CHART) {", body, "}");
    }
}
