//! Starting timers, finding those that are due, and what follows their steps.

use super::Printer;
use crate::ids::{FunctionId, SlotId};
use crate::program::{Op, Since, TimerLayout};
use crate::writer::{Text, Writer, when};
use fsm_chart::MACHINE;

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
                (true, true) if self.layout.may_be_late =>
                    "$child::family::next_due_or_late(self, &mut dt)",
                (true, true) => "$child::family::next_due(self, &mut dt)",
                (true, false) => "$child::family::take_due(self)",
                (false, true) if self.layout.may_be_late && !self.layout.has_brief_timers =>
                    "self.$timers.next_due_or_late(&mut dt)",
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
        let count = if self.layout.is_parent() {
            "count_family(dt, self,"
        } else {
            "count(dt, self, slot,"
        };
        put!(out, "stall.#count $name, #limit, #slots);", count, limit, slots);
    }

    pub(super) fn fire_timer(&self, out: &mut Writer, step: FunctionId, spend: &[Op<'_>]) {
        put!(out, "let fired =");
        self.call(out, step, "slot");
        self.around(out, "; if fired.is_some() {", spend, "} else { let repeats =");
        let mut joint = "";
        for timer in self.layout.timers.iter().filter(|timer| timer.keeps_beat) {
            put!(out, std::mem::replace(&mut joint, "||"));
            self.is_timer(out, timer);
        }
        put!(out, "#none; self.$timers.fail(slot, repeats); }", when(joint.is_empty(), "false"));
    }

    /// Whether `slot` is this timer's, since states that are never active together share slots.
    fn is_timer(&self, out: &mut Writer, timer: &TimerLayout) {
        put!(out, "slot == #slot", timer.slot.index());
        let state = self.program.chart.transitions[timer.transition.index()].source;
        if state != MACHINE {
            put!(out, "&& self.is_in($Id::#state)", self.layout[state].variant);
        }
    }

    /// Names the timers that may fire for ever with no time passing.
    pub(super) fn timer_text_method(&self, out: &mut Writer) {
        let mut stalling = self.layout.timers.iter().filter(|timer| timer.may_stall).peekable();
        if stalling.peek().is_none() {
            return;
        }
        put!(out, "fn timer_text(&self, slot: usize) -> &'static str {");
        for timer in stalling {
            let own = &self.program.chart.transitions[timer.transition.index()];
            let text =
                format!("`{}{}` in `{}`", own.words(), own.text, self.layout[own.source].name);
            put!(out, "if");
            self.is_timer(out, timer);
            put!(out, "{ return #text; }", Text(&text));
        }
        put!(out, "\"a timer\" }");
    }

    pub(super) fn spend_timer(&self, out: &mut Writer, repeat: &[Op<'_>]) {
        if repeat.is_empty() {
            return put!(out, "self.$timers.spend(slot);");
        }
        self.around(out, "if let $Some(late) = self.$timers.spend(slot) {", repeat, "}");
    }
}
