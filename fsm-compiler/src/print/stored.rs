//! The names in a snapshot, and the drafts that collect its values.

use super::Printer;
use crate::program::{StoredKey, Values};
use crate::writer::{Text, Writer};
use fsm_chart::{MACHINE, Tree};

impl Printer<'_> {
    /// A struct that collects values in any order.
    pub(super) fn draft(&self, out: &mut Writer, name: &str, values: &Values<'_>) {
        let kept = &values.kept;
        put!(out, "struct #name", name);
        self.declare_with_defaults(out);
        put!(out, "$where {");
        for value in kept {
            put!(out, "#member: $Option<#ty>,", value.member, *value.ty);
        }
        put!(out, "__machine: ::core::marker::PhantomData<fn() -> $Machine> }");
        self.open_serde_impl(out, "__snapshot::Draft<'de>", name, &[kept], true);
        put!(out, "const KEYS: &'static [&'static str] = &[");
        for value in kept {
            put!(out, "#key,", Text(&value.key));
        }
        put!(out, "];");
        pairs(out, "FORMER_KEYS", "usize", &values.former_keys);
        put!(out, "const EMPTY: Self = Self {");
        for value in kept {
            put!(out, "#member: $None,", value.member);
        }
        put!(
            out,
            "__machine: ::core::marker::PhantomData }; fn has(&self, key: usize) -> bool { match key {"
        );
        for (key, value) in kept.iter().enumerate() {
            put!(out, "#key => self.#member.is_some(),", key, value.member);
        }
        put!(
            out,
            "_ => false } }
            fn read<__D: __serde::Deserializer<'de>>(&mut self, key: usize, value: __D) -> $Result<(), __D::Error> {
                match key {"
        );
        self.readers(out, values);
        put!(out, "_ => Self::skip(value) } } }");
    }

    fn readers(&self, out: &mut Writer, values: &Values<'_>) {
        for (key, own) in values.kept.iter().enumerate() {
            match &own.module {
                None => put_at!(
                    out,
                    own.ty.site().start,
                    "#key => __snapshot::read_into(&mut self.#member, value),",
                    key,
                    own.member
                ),
                Some(module) => put_at!(
                    out,
                    module.site().start,
                    "#key => #module::deserialize(value).map(|read| self.#member = $Some(read)),",
                    key,
                    module.tokens,
                    own.member
                ),
            }
        }
        for (key, ty) in (values.kept.len()..).zip(&values.dropped) {
            if let Some(ty) = ty {
                put_at!(
                    out,
                    ty.site().start,
                    "#key => __snapshot::read_into::<#ty, _>(&mut $None, value),",
                    key,
                    *ty
                );
            }
        }
    }

    pub(super) fn writers(&self, out: &mut Writer) {
        for (number, own) in self.program.snapshot.fields.kept.iter().enumerate() {
            let Some(module) = &own.module else { continue };
            out.define("Written", own.ty);
            out.define("number", &number);
            self.open_hidden_impl(out, "", "", "__snapshot::Writes<$number, $Written>");
            put_at!(
                out,
                module.site().start,
                "fn write<__S: __serde::Serializer>(value: &$rt::Same<#ty>, serializer: __S) -> $Result<__S::Ok, __S::Error> {
                    #module::serialize(value, serializer)
                } }",
                *own.ty,
                module.tokens
            );
        }
    }

    pub(super) fn keys(&self, out: &mut Writer) {
        let (snapshot, mut nodes, mut events) = (&self.program.snapshot, Vec::new(), Vec::new());
        self.open_hidden_impl(out, "", "", "__snapshot::Layout");
        stored_keys(out, "TIMERS", &snapshot.timers);
        stored_keys(out, "TASKS", &snapshot.tasks);
        put!(out, "const DEFERRABLE: &'static [&'static str] = &[");
        for (number, deferrable) in snapshot.deferrable.iter().enumerate() {
            let variant = deferrable.event.map(|event| self.layout[event].variant);
            put!(out, "#name,", Text(variant.map_or("_", |variant| &variant.name.text)));
            let former = variant.into_iter().flat_map(|variant| variant.attrs.texts("was"));
            events.extend(former.map(|(name, _)| (name.to_owned(), number)));
        }
        put!(out, "];");
        for node in self.tree.nodes().filter(|&node| node != MACHINE) {
            let former = self.layout[node].attrs.texts("was");
            nodes.extend(former.iter().map(|&(name, _)| (name.to_owned(), node.index())));
        }
        pairs(out, "FORMER_NODES", "u16", &nodes);
        pairs(out, "FORMER_EVENTS", "usize", &events);
        if !snapshot.sources.is_empty() {
            put!(out, "const SOURCES: &'static [&'static [&'static str]] = &[");
            for names in &snapshot.sources {
                put!(out, "&[");
                names.iter().for_each(|name| put!(out, "#name,", Text(name)));
                put!(out, "],");
            }
            put!(out, "];");
        }
        if !snapshot.removed.is_empty() {
            put!(out, "const REMOVED: &'static [(u16, &'static str)] = &[");
            for (state, name) in &snapshot.removed {
                put!(out, "(#state, #name),", state.index(), Text(name));
            }
            put!(out, "];");
        }
        put!(out, "}");
    }
}

/// A constant, unless it would be empty.
fn pairs(out: &mut Writer, constant: &str, ty: &str, pairs: &[(String, usize)]) {
    if pairs.is_empty() {
        return;
    }
    put!(out, "const #constant: &'static [(&'static str, #ty)] = &[", constant, ty);
    for (name, number) in pairs {
        put!(out, "(#name, #number),", Text(name), *number);
    }
    put!(out, "];");
}

fn stored_keys(out: &mut Writer, constant: &str, keys: &[StoredKey]) {
    if keys.is_empty() {
        return;
    }
    put!(out, "const #constant: &'static [__snapshot::Key] = &[", constant);
    for key in keys {
        put!(
            out,
            "__snapshot::Key::new(#state, #to, #place, &[",
            key.state.index(),
            Text(&key.to),
            key.place
        );
        for own in &key.spellings {
            put!(
                out,
                "__snapshot::Spelling { trigger: #trigger, action: #action, action_as_after: #after, values: #values },",
                Text(&own.trigger),
                u64::from(own.action),
                u64::from(own.action_as_after),
                u64::from(own.values)
            );
        }
        put!(out, "])");
        if key.repeats {
            put!(out, ".repeating(#may_be_off)", key.may_be_off);
        }
        if !key.name.is_empty() || !key.was.is_empty() {
            put!(out, ".known_as(#name, &[", Text(&key.name));
            key.was.iter().for_each(|former| put!(out, "#former,", Text(former)));
            put!(out, "])");
        }
        put!(out, ",");
    }
    put!(out, "];");
}
