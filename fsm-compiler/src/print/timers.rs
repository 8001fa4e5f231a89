//! Starting timers, finding those that are due, and what follows their steps.

use super::Printer;
use crate::ids::{FunctionId, SlotId};
use crate::program::{Op, Since};
use crate::writer::{Writer, when};

impl Printer<'_> {
    pub(super) fn timer_arguments(&self, out: &mut Writer) {
        let slot = when(self.layout.has_brief_timers, ", $rt::Brief");
        put!(out, "<#count #slot>", self.layout.timer_slots, slot);
    }

    pub(super) fn start_timer(
        &self,
        out: &mut Writer,
        slot: SlotId,
        since: Since,
        duration: &[Op<'_>],
    ) {
        let (method, open, close) = match since {
            Since::Step => ("start", "", ");"),
            Since::LastAwait => ("start", "watch.from_now(", "));"),
            Since::Due => ("repeat", "", ", late);"),
        };
        put!(out, "$self.$timers.#method(#slot,", method, slot.index());
        self.around(out, open, duration, close);
    }

    /// The slot of the next timer that is due within `dt`, or with no time passing.
    pub(super) fn next_due(&self, out: &mut Writer, within_dt: bool) {
        put!(
            out,
            match (self.layout.is_parent(), within_dt) {
                (true, true) => "$child::family::next_due(self, &mut dt)",
                (true, false) => "$child::family::take_due(self)",
                (false, true) => "self.$timers.next_due(&mut dt)",
                (false, false) => "self.$timers.take_due()",
            }
        );
    }

    pub(super) fn start_clock(&self, out: &mut Writer, may_stall: bool) {
        let is_brief = self.layout.has_brief_timers && !self.layout.is_parent();
        put!(out, "let mut dt = $rt::Time::of(dt) #unit;", when(is_brief, ".in_nanos()"));
        put!(out, when(may_stall, "let mut stall = $rt::Stall::new(dt);"));
    }

    pub(super) fn check_stall(&self, out: &mut Writer) {
        let (limit, slots) = (self.layout.max_steps, self.layout.timer_slots);
        let count = if self.layout.is_parent() { "count_family(dt, self," } else { "count(dt," };
        put!(out, "stall.#count $name, #limit, #slots);", count, limit, slots);
    }

    pub(super) fn fire_timer(&self, out: &mut Writer, step: FunctionId, spend: &[Op<'_>]) {
        put!(out, "let fired =");
        self.call(out, step, "slot");
        self.around(out, "; if fired.is_some() {", spend, "} else { self.$timers.fail(slot); }");
    }

    pub(super) fn spend_timer(&self, out: &mut Writer, repeat: &[Op<'_>]) {
        if repeat.is_empty() {
            return put!(out, "self.$timers.spend(slot);");
        }
        self.around(out, "if let $Some(late) = self.$timers.spend(slot) {", repeat, "}");
    }
}
