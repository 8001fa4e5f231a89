//! `#[fsm(serde)]`: the glue between a machine and `runtime::snapshot`, which owns the format.

use super::Printer;
use super::settling::{payload_variable, with_payload};
use crate::program::{Deferrable, Op, Saving, Stored};
use crate::writer::{Text, Writer, when};
use fsm_chart::{MACHINE, NodeId, Tree};

/// For stored timers and tasks that the chart no longer has, so that a message can name them.
const SPARE_ROOM: usize = 4;

impl Printer<'_> {
    pub(super) fn snapshot(&self, out: &mut Writer) {
        let snapshot = &self.program.snapshot;
        put!(
            out,
            "$allow const _: () = { use $rt::snapshot::{self as __snapshot, serde as __serde};"
        );
        self.draft(out, "__Fields", &snapshot.fields);
        self.draft(out, "__Payloads", &snapshot.payloads);
        self.writers(out);
        self.keys(out);
        self.save(out);
        self.restore(out);
        put!(out, "};");
    }

    /// With bounds for the values whose types depend on the machine's parameters, or may borrow.
    pub(super) fn open_serde_impl(
        &self,
        out: &mut Writer,
        name: &str,
        target: &str,
        values: &[&[Stored<'_>]],
        reads: bool,
    ) {
        let generics = self.layout.generics;
        put!(out, "#[automatically_derived] impl");
        self.declare(out, when(reads, "'de,"), "");
        put!(out, "#name for #target", name, target);
        self.arguments(out, &generics.set(true));
        put!(out, "where #predicates", generics.predicates);
        for value in values.iter().copied().flatten().filter(|value| value.module.is_none()) {
            if value.ty.has_lifetime("static")
                || !generics.covers(&generics.set(false), &value.ty.tokens)
            {
                let bound = if reads { "Deserialize<'de>" } else { "Serialize" };
                put!(out, "#ty: __serde::#bound,", *value.ty, bound);
            }
        }
        put!(out, "{");
    }

    fn open_machine_impl(&self, out: &mut Writer, name: &str, reads: bool) {
        let snapshot = &self.program.snapshot;
        self.open_serde_impl(
            out,
            name,
            &self.layout[MACHINE].variant,
            &[&snapshot.fields.kept, &snapshot.payloads.kept],
            reads,
        );
    }

    fn history_number(&self, history: NodeId) -> usize {
        history.index() - self.tree.histories().start
    }

    fn save(&self, out: &mut Writer) {
        let layout = self.layout;
        put!(out, "#[doc(hidden)]");
        self.open_machine_impl(out, "__snapshot::Save", false);
        put!(
            out,
            "fn is_poisoned(&self) -> bool { Self::is_poisoned(self) }
            fn fields<__S: __snapshot::Sink>(&self, sink: &mut __S) {"
        );
        self.around(out, "", &self.program.snapshot.save, "}");
        put!(
            out,
            when(
                layout.timer_slots > 0,
                "fn timer(&self, slot: usize) -> $rt::Saved { self.$timers.saved(slot) }"
            )
        );
        if !layout.histories.is_empty() {
            put!(out, "fn remembers(&self, history: usize, id: $Id) -> bool { match history {");
            for &history in &layout.histories {
                put!(
                    out,
                    "#number => self.#history.has(id),",
                    self.history_number(history),
                    layout[history].holder
                );
            }
            put!(out, "_ => false } }");
        }
        if !self.program.snapshot.tasks.is_empty() {
            put!(
                out,
                "fn has_finished(&self, task: usize) -> bool { self.$activities.has_finished(task) }"
            );
        }
        put!(
            out,
            when(
                layout.unheard_room > 0,
                "fn is_unheard(&self, id: $Id) -> bool { self.$unheard.has(id) }"
            )
        );
        if layout.defers {
            self.save_deferred(out);
        }
        put!(out, "}");
        self.open_machine_impl(out, "__serde::Serialize", false);
        put!(
            out,
            "fn serialize<__S: __serde::Serializer>(&self, serializer: __S) -> $Result<__S::Ok, __S::Error> {
                __snapshot::save(self, serializer)
            } }"
        );
    }

    /// Binds the payload variables, or builds the event from them.
    fn deferred_event(&self, out: &mut Writer, deferrable: &Deferrable) {
        match deferrable.event {
            Some(event) => with_payload(out, self.layout[event].variant, &payload_variable),
            None => payload_variable(out, 0),
        }
    }

    fn payload(&self, deferrable: &Deferrable) -> &[Stored<'_>] {
        &self.program.snapshot.payloads.kept[deferrable.payload.clone()]
    }

    fn save_deferred(&self, out: &mut Writer) {
        let events = &self.program.snapshot.deferrable;
        put!(
            out,
            "fn deferred(&self, place: usize) -> $Option<(usize, bool)> {
                let (event, is_due) = self.$deferred.get(place)?;
                let index = match event {"
        );
        for (index, event) in events.iter().enumerate() {
            self.deferred_event(out, event);
            put!(out, "=> #index,", index);
        }
        put!(
            out,
            "_ => $unreachable }; $Some((index, is_due)) }
            fn source(&self, place: usize) -> $Option<(usize, $rt::Origin)> { self.$deferred.source(place) }
            fn payload<__S: __snapshot::Sink>(&self, place: usize, sink: &mut __S) {
                if let $Some((event, _)) = self.$deferred.get(place) { match event {"
        );
        for event in events {
            self.deferred_event(out, event);
            put!(out, "=> {");
            for (index, value) in self.payload(event).iter().enumerate() {
                put!(out, "sink.put(#key,", Text(&value.key));
                payload_variable(out, index);
                put!(out, ");");
            }
            put!(out, "}");
        }
        put!(out, "_ => {} } } }");
    }

    fn restore(&self, out: &mut Writer) {
        let (snapshot, all) = (&self.program.snapshot, self.layout.generics.set(true));
        self.open_machine_impl(out, "__serde::Deserialize<'de>", true);
        put!(
            out,
            "fn deserialize<__D: __serde::Deserializer<'de>>(deserializer: __D) -> $Result<Self, __D::Error> {
                let mut saved = __snapshot::Restored::<Self, __Fields"
        );
        self.arguments(out, &all);
        put!(out, ", __Payloads");
        self.arguments(out, &all);
        put!(
            out,
            ", #states, #timers, #tasks, #histories, #room>::open(deserializer)?;",
            self.tree.below(MACHINE).size(),
            snapshot.timers.len() + snapshot.removed.len() + SPARE_ROOM,
            snapshot.tasks.len() + snapshot.removed.len() + SPARE_ROOM,
            self.tree.histories().size(),
            if self.layout.defers { self.room_to_defer() } else { 0 }
        );
        self.in_constructor(out, &snapshot.restore);
        put!(
            out,
            when(!snapshot.tasks.is_empty(), "saved.recall_tasks(&mut machine.$activities);")
        );
        put!(
            out,
            when(
                self.layout.unheard_room > 0,
                "machine.$unheard = $rt::Unheard::of(|id| saved.is_unheard(id));"
            )
        );
        if self.layout.defers {
            self.restore_deferred(out);
        }
        put!(out, "$Ok(machine) } }");
    }

    fn restore_deferred(&self, out: &mut Writer) {
        put!(
            out,
            "for entry in saved.deferred {
                let $Some(waiting) = entry else { break };
                let (source, mut payload) = (waiting.source(), waiting.payload);
                let event = match waiting.event {"
        );
        for (index, event) in self.program.snapshot.deferrable.iter().enumerate() {
            put!(out, "#index => {", index);
            for (index, value) in self.payload(event).iter().enumerate() {
                put!(out, "let");
                payload_variable(out, index);
                put!(
                    out,
                    "= __snapshot::required::<_, __D::Error>(&mut payload.#member, #key)?;",
                    value.member,
                    Text(&value.key)
                );
            }
            self.deferred_event(out, event);
            put!(out, "}");
        }
        put!(
            out,
            "_ => $unreachable };
            __snapshot::Draft::finish::<__D::Error>(&payload)?;
            let is_still_deferred = match event {"
        );
        for (head, state) in &self.program.snapshot.deferrals {
            self.deferred_pattern(out, head);
            if *state != MACHINE {
                put!(out, "if machine.is_in($Id::#state)", self.layout[*state].variant);
            }
            put!(out, "=> true,");
        }
        put!(
            out,
            "_ => false };
            __snapshot::defer::<_, __D::Error, #room, #sources>(&mut machine.$deferred, event, waiting.is_due || !is_still_deferred, source)?; }",
            self.room_to_defer(),
            self.layout.activities.len()
        );
    }

    pub(super) fn saving(&self, out: &mut Writer, saving: &Saving, body: &[Op<'_>]) {
        let stored = &self.program.snapshot.fields.kept;
        match *saving {
            Saving::Put(field, number) => {
                let (key, name) = (Text(&stored[number].key), self.layout[field].name);
                if stored[number].module.is_none() {
                    return put!(out, "sink.put(#key, #name);", key, *name);
                }
                put!(
                    out,
                    "sink.put(#key, &__snapshot::With::<Self, #number, _>(#name, ::core::marker::PhantomData));",
                    key,
                    number,
                    *name
                );
            }
            Saving::Take(number) if body.is_empty() => {
                let Stored { key, member, .. } = &stored[number];
                put!(
                    out,
                    "__snapshot::required::<_, __D::Error>(&mut saved.fields.#member, #key)?",
                    *member,
                    Text(key)
                );
            }
            Saving::Take(number) => {
                put!(
                    out,
                    "match saved.fields.#member.take() { $Some(value) => value, $None =>",
                    stored[number].member
                );
                self.around(out, "", body, "}");
            }
            Saving::MatchChild(state) => {
                put!(out, "match saved.child_of(#state) {", state.index());
                self.around(out, "", body, "}");
            }
            Saving::FinishFields => {
                put!(out, "__snapshot::Draft::finish::<__D::Error>(&saved.fields)?;")
            }
            Saving::Recall(history) => {
                let start = out.mark();
                put!(out, "saved.remembers(#number, id)", self.history_number(history));
                out.define_since("remembers", start);
                self.remember(out, history, "$remembers");
            }
            Saving::Resume { timer } => {
                put!(out, "if saved.resume(#timer, &mut machine.$timers) {", timer);
                self.around(out, "", body, "}");
            }
            Saving::StartLater(slot) => {
                put!(out, "machine.$timers.start_later(#slot);", slot.index())
            }
        }
    }
}
