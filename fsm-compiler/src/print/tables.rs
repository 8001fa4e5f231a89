//! Steps that start with a lookup by state and event.

use super::Printer;
use crate::program::Cell;
use crate::writer::{Writer, when};
use fsm_chart::{EventIds, MACHINE, Tree};

impl Printer<'_> {
    fn row_of_event(&self, out: &mut Writer) {
        put!(out, "let row = match event {");
        for event in EventIds::new(0, self.layout.events.len()) {
            self.any_event(out, &[event]);
            put!(out, "=> #row,", event.index());
        }
        put!(out, "};");
    }

    /// A step as a lookup, which has no branch to mispredict. If the table falls back, a `match`
    /// follows.
    pub(super) fn look_up_event(&self, out: &mut Writer, falls_back: bool) {
        self.row_of_event(out);
        put!(
            out,
            "let (effect, next) = Self::__TABLE[row][self.state as usize]; self.state = next;"
        );
        put!(out, when(falls_back, "if effect.is_all() { return"));
        self.success(out, "effect.outcome(event)");
        put!(out, when(falls_back, "; }"));
    }

    pub(super) fn table(&self, out: &mut Writer) {
        let (mut cells, states) = (self.program.table.as_slice(), self.tree.below(MACHINE));
        if cells.is_empty() {
            return;
        }
        put!(
            out,
            r##"#[doc = " For each event, what it does in each state."]
            const __TABLE: &'static [[($rt::Effect, $Id); #width]; #height] = {
                use $rt::Effect::*; type To = $Id; &["##,
            states.size(),
            self.layout.events.len()
        );
        while !cells.is_empty() {
            put!(out, "[");
            for state in states {
                let (effect, next) = match cells[state.index() - 1] {
                    Cell::Unhandled => ("Ignore", state),
                    Cell::Stay => ("Stay", state),
                    Cell::Go(target) => ("Go", target),
                    Cell::Match => ("Match", state),
                };
                put!(out, "(#effect, To::#next),", effect, self.layout[next].variant);
            }
            put!(out, "],");
            cells = cells.split_at(states.size()).1;
        }
        put!(out, "] };");
    }
}
