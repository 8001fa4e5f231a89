//! The loops of a call, and offering the events that wait in its queues.

use super::Printer;
use super::types::brackets;
use crate::ids::FunctionId;
use crate::program::{Each, Head, Layout, Op};
use crate::rust::Variant;
use crate::writer::{Piece, Writer, when};
use fsm_chart::{ActivityId, MACHINE, Tree};
use proc_macro2::{Literal, TokenTree};

impl Printer<'_> {
    pub(super) fn each(&self, out: &mut Writer, each: Each, body: &[Op<'_>]) {
        let (tree, max_steps) = (self.tree, self.layout.max_steps);
        match each {
            Each::SearchedState => put!(
                out,
                "let mut step = $rt::SharedStep::<$Id, #states, #leaves>::new($Id::__TREE);
                while let $Some(state) = step.next_state(|id| self.is_in(id)) {",
                tree.states().size(),
                tree.most_at_once(MACHINE, &|state| tree.is_leaf(state) as usize)
            ),
            Each::Work => {
                put!(out, "while let $Some(work) = step.next_work(|id| self.is_in(id)) {")
            }
            Each::DueTimer | Each::MissedTimer => {
                put!(out, "while let $Some(slot) =");
                self.next_due(out, matches!(each, Each::DueTimer));
                put!(out, "{");
            }
            Each::RoundOfSettling if self.layout.is_parent() => {
                put!(
                    out,
                    "let mut rounds = $child::Rounds::new(#limit); while rounds.goes_on() {",
                    max_steps
                );
            }
            Each::ActiveState { backwards } => {
                put!(
                    out,
                    "for &id in states.iter() #rev { if !self.is_in(id) { continue; }",
                    when(backwards, ".rev()")
                );
            }
            Each::RoundOfSettling => {
                put!(out, "for _ in 0..");
                // One more round than steps, to find that nothing is left.
                out.push(TokenTree::Literal(Literal::usize_suffixed(max_steps.saturating_add(1))));
                put!(out, "{");
            }
        }
        self.around(out, "", body, "}");
        if let Each::RoundOfSettling = each {
            put!(out, "$rt::never_settles($name, #limit)", max_steps);
        }
    }

    pub(super) fn take_always(&self, out: &mut Writer, step: FunctionId) {
        let can_fail = self.callee(step).can_fail;
        put!(out, if can_fail { "if !errors.always_failed { let taken =" } else { "if" });
        self.call(out, step, "");
        put!(
            out,
            match can_fail {
                true =>
                    "; errors.always_failed = taken.is_none(); if let $Some(true) = taken { continue; } }",
                false => "{ continue; }",
            }
        );
    }

    /// The caller's event.
    pub(super) fn offer_event(&self, out: &mut Writer, step: FunctionId) {
        put!(out, "let outcome = #word", when(self.layout.defers, "match"));
        self.call(out, step, "event");
        if self.layout.defers {
            put!(out, "{");
            self.succeeded(out, step, "$Outcome::Full(event)");
            put!(
                out,
                "if !self.$deferred.is_full() #own => {",
                when(self.layout.forwards, "&& !self.$deferred.child_was_full()")
            );
            self.keep_event(out);
            self.succeeded(out, step, "$Outcome::Deferred");
            put!(out, "} outcome => outcome }");
        }
        put!(out, ";");
    }

    pub(super) fn offer_raised(
        &self,
        out: &mut Writer,
        event: Option<FunctionId>,
        done: Option<FunctionId>,
    ) {
        put!(out, "if let $Some(signal) = raised.pop() {");
        put!(out, when(self.layout.is_parent(), "rounds.took_raised(raised);"));
        if let Some(step) = event {
            put!(out, "if let $rt::Signal::Event(event) = signal {");
            self.offer_queued(out, step, "event", &|out| {
                let room = self.program.chart.deferred;
                put!(
                    out,
                    "if self.$deferred.is_full() { $rt::no_room_to_defer($name, #room) }",
                    room
                );
                self.keep_event(out);
            });
            put!(out, "} #or", when(done.is_some(), "else"));
        }
        if let Some(step) = done {
            put!(out, "if let $rt::Signal::Done(state) = signal {");
            self.call(out, step, "state");
            put!(out, "; }");
        }
        put!(out, "continue; }");
    }

    pub(super) fn offer_deferred(&self, out: &mut Writer, step: FunctionId) {
        put!(out, "if let $Some(event) = self.$deferred.take_due() {");
        self.offer_again(out, step);
    }

    pub(super) fn offer_ahead(&self, out: &mut Writer, step: FunctionId, heads: &[Head<'_>]) {
        put!(
            out,
            "if let $Some(event) = raised.peek().and_then(|(next, is_first_look)| {
                self.$deferred.take_ahead(is_first_look, |waiting|"
        );
        for (index, head) in heads.iter().enumerate() {
            for (joint, event) in [(when(index > 0, "||"), "next"), ("&&", "waiting")] {
                put!(out, "#joint ::core::matches!(*#event,", joint, event);
                self.deferred_pattern(out, head);
                put!(out, ")");
            }
        }
        put!(out, ") }) {");
        self.offer_again(out, step);
    }

    /// A task whose result is deferred counts as finished until its visit is over.
    pub(super) fn drop_old_result(&self, out: &mut Writer, task: ActivityId) {
        put!(out, "if !$self.$activities.has_finished(#task) {", task.index());
        if self.program.trace.is_none() {
            return put!(out, "$self.$deferred.take_result(#task); }", task.index());
        }
        put!(out, "if let $Some(event) = $self.$deferred.take_result(#task) {", task.index());
        self.trace_event(out, "Dropped");
        put!(out, "} }");
    }

    /// Offers the deferred `event`, and ends the round and the `if` around it.
    fn offer_again(&self, out: &mut Writer, step: FunctionId) {
        self.offer_queued(out, step, self.detached(), &|out| {
            put!(out, "self.$deferred.put_back(#event);", self.detached());
        });
        put!(out, "continue; }");
    }

    /// Offers an event that has no caller to go back to.
    fn offer_queued(
        &self,
        out: &mut Writer,
        step: FunctionId,
        event: &str,
        if_deferred: &dyn Fn(&mut Writer),
    ) {
        let Layout { defers, forwards, .. } = *self.layout;
        let is_matched = defers || forwards || self.program.trace.is_some();
        put!(out, if is_matched { "match" } else { "let _ =" });
        self.call(out, step, event);
        put!(out, if is_matched { "{" } else { ";" });
        if forwards {
            self.succeeded(out, step, "$Outcome::Full(_)");
            put!(
                out,
                "#guard => $rt::no_room_in_child($name),",
                when(defers, "if self.$deferred.child_was_full()")
            );
        }
        if defers {
            self.succeeded(out, step, "$Outcome::Full(event)");
            put!(out, "=> {");
            if_deferred(out);
            put!(out, "}");
        }
        self.trace_if_dropped(out, step);
        put!(out, when(is_matched, "_ => {} }"));
    }

    /// An arm for the outcome of this step.
    pub(super) fn trace_if_dropped(&self, out: &mut Writer, step: FunctionId) {
        if self.program.trace.is_some() {
            self.succeeded(out, step, "$Outcome::Rejected(event) | $Outcome::Unhandled(event)");
            put!(out, "=> {");
            self.trace_event(out, "Dropped");
            put!(out, "}");
        }
    }

    /// Defers `event`, for which there is room.
    pub(super) fn keep_event(&self, out: &mut Writer) {
        self.trace_event(out, "Deferred");
        put!(out, "self.$deferred.push(#event);", self.detached());
    }

    /// A trace sees them go one by one.
    pub(super) fn drop_deferred(&self, out: &mut Writer) {
        if self.program.trace.is_none() {
            return put!(out, "$self.$deferred = $rt::Deferred::EMPTY;");
        }
        put!(out, "while let $Some(event) = $self.$deferred.take_oldest() {");
        self.trace_event(out, "Dropped");
        put!(out, "}");
    }

    pub(super) fn drop_raised(&self, out: &mut Writer) {
        put!(
            out,
            "while let $Some(signal) = raised.pop() { if let $rt::Signal::Event(event) = signal {"
        );
        self.trace_event(out, "Dropped");
        put!(out, "} }");
    }

    fn detaches(&self) -> bool {
        self.layout.defers && !self.event_lifetimes().is_empty()
    }

    fn detached(&self) -> &'static str {
        if self.detaches() { "Self::__detach(event)" } else { "event" }
    }

    /// Deferred events borrow nothing, so they can be rebuilt with any lifetime.
    pub(super) fn detach_function(&self, out: &mut Writer) {
        if !self.detaches() {
            return;
        }
        put!(out, "fn __detach<#lifetimes '__any>(event: $Event) ->", self.event_lifetimes());
        self.event_type(out, "'__any");
        put!(out, "{ match event {");
        for event in &self.layout.events {
            if event.is_deferrable {
                with_payload(out, event.variant, &payload_variable);
                put!(out, "=>");
                with_payload(out, event.variant, &payload_variable);
                put!(out, ",");
            }
        }
        put!(out, "_ => $unreachable } }");
    }
}

/// A declared event as a pattern or a constructor, with `field` writing each field's value.
pub(super) fn with_payload(
    out: &mut Writer,
    variant: &Variant,
    field: &dyn Fn(&mut Writer, usize),
) {
    let (open, close) = brackets(variant.shape);
    put!(out, "$EventEnum::#name #open", variant.name, open);
    for index in 0..variant.fields.len() {
        if let Some(name) = &variant.fields[index].name {
            put!(out, "#name:", *name);
        }
        field(out, index);
        put!(out, ",");
    }
    put!(out, close);
}

pub(super) fn payload_variable(out: &mut Writer, index: usize) {
    format!("field_{index}").write(out);
}
