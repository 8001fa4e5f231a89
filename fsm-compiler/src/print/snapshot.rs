//! `#[fsm(serde)]`: the glue between a machine and `runtime::snapshot`, which owns the format.

use super::Printer;
use super::settling::{payload_variable, with_payload};
use crate::program::{Deferrable, Op, Saving, Stored};
use crate::writer::{Text, Writer, when};
use fsm_chart::{MACHINE, NodeId, Tree};

impl Printer<'_> {
    pub(super) fn snapshot(&self, out: &mut Writer) {
        let snapshot = &self.program.snapshot;
        put!(
            out,
            "$allow const _: () = { use $rt::snapshot::{self as __snapshot, serde as __serde};"
        );
        self.draft(out, "__Fields", &snapshot.fields);
        self.draft(out, "__Payloads", &snapshot.payloads);
        self.keys(out);
        self.save(out);
        self.restore(out);
        put!(out, "};");
    }

    /// With bounds for the values whose types depend on the machine's parameters, or may borrow.
    fn open_serde_impl(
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
        for value in values.iter().copied().flatten() {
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
            &[&snapshot.fields, &snapshot.payloads],
            reads,
        );
    }

    /// A struct that collects values in any order.
    fn draft(&self, out: &mut Writer, name: &str, values: &[Stored<'_>]) {
        put!(out, "struct #name", name);
        self.declare_with_defaults(out);
        put!(out, "$where {");
        for value in values {
            put!(out, "#member: $Option<#ty>,", value.member, *value.ty);
        }
        put!(out, "__machine: ::core::marker::PhantomData<fn() -> $Machine> }");
        self.open_serde_impl(out, "__snapshot::Draft<'de>", name, &[values], true);
        put!(out, "const KEYS: &'static [&'static str] = &[");
        for value in values {
            put!(out, "#key,", Text(&value.key));
        }
        put!(out, "]; const EMPTY: Self = Self {");
        for value in values {
            put!(out, "#member: $None,", value.member);
        }
        put!(
            out,
            "__machine: ::core::marker::PhantomData }; fn has(&self, key: usize) -> bool { match key {"
        );
        for (key, value) in values.iter().enumerate() {
            put!(out, "#key => self.#member.is_some(),", key, value.member);
        }
        put!(
            out,
            "_ => false } }
            fn read<__A: __serde::de::MapAccess<'de>>(&mut self, key: usize, map: &mut __A) -> $Result<(), __A::Error> {
                match key {"
        );
        for (key, value) in values.iter().enumerate() {
            let span = value.ty.site().start;
            put_at!(
                out,
                span,
                "#key => __snapshot::read_into(&mut self.#member, map),",
                key,
                value.member
            );
        }
        put!(out, "_ => $Ok(()) } } }");
    }

    fn keys(&self, out: &mut Writer) {
        self.open_impl(out, "", "", "__snapshot::Layout");
        put!(out, "const TIMERS: &'static [__snapshot::TimerKey] = &[");
        for key in &self.program.snapshot.timers {
            let (state, slot) = (key.state.index(), key.slot.index());
            put!(
                out,
                "__snapshot::TimerKey::new(#state, #after, #to, #slot),",
                state,
                Text(&key.after),
                Text(&key.to),
                slot
            );
        }
        put!(out, "]; const DEFERRABLE: &'static [&'static str] = &[");
        for deferrable in &self.program.snapshot.deferrable {
            put!(
                out,
                "#name,",
                Text(deferrable.event.map_or("_", |event| &self.layout[event].variant.name.text))
            );
        }
        put!(out, "]; }");
    }

    fn history_number(&self, history: NodeId) -> usize {
        history.index() - self.tree.histories().start
    }

    fn save(&self, out: &mut Writer) {
        let layout = self.layout;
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
        &self.program.snapshot.payloads[deferrable.payload.clone()]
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
            ", #states, #timers, #histories, #room>::read(deserializer)?;",
            self.tree.below(MACHINE).size(),
            snapshot.timers.len(),
            self.tree.histories().size(),
            if self.layout.defers { self.program.chart.deferred } else { 0 }
        );
        self.in_constructor(out, &snapshot.restore);
        if self.layout.defers {
            self.restore_deferred(out);
        }
        put!(out, "$Ok(machine) } }");
    }

    fn restore_deferred(&self, out: &mut Writer) {
        put!(
            out,
            "for entry in saved.deferred {
                let $Some((index, is_due, mut payload)) = entry else { break };
                let event = match index {"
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
            machine.$deferred.restore(event, is_due); }"
        );
    }

    pub(super) fn saving(&self, out: &mut Writer, saving: &Saving, body: &[Op<'_>]) {
        let stored = &self.program.snapshot.fields;
        match *saving {
            Saving::Put(field) => put!(
                out,
                "sink.put(#key, #name);",
                Text(&stored[field.index()].key),
                *self.layout[field].name
            ),
            Saving::Take(field) if body.is_empty() => {
                let Stored { key, member, .. } = &stored[field.index()];
                put!(
                    out,
                    "__snapshot::required::<_, __D::Error>(&mut saved.fields.#member, #key)?",
                    *member,
                    Text(key)
                );
            }
            Saving::Take(field) => {
                put!(
                    out,
                    "match saved.fields.#member.take() { $Some(value) => value, $None =>",
                    stored[field.index()].member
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
            Saving::Resume { timer, slot } => {
                put!(
                    out,
                    "if saved.resume(#timer, &mut machine.$timers, #slot) {",
                    timer,
                    slot.index()
                );
                self.around(out, "", body, "}");
            }
            Saving::StartLater(slot) => {
                put!(out, "machine.$timers.start_later(#slot);", slot.index())
            }
        }
    }
}
