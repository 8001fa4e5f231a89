//! `#[fsm(serde)]`: names each value for `runtime::snapshot`, which owns the format.

use super::construct::Value;
use super::generics::{Subset, angled};
use super::names::ident;
use super::paths::Members;
use super::settle::payload_variable;
use super::user_code::Access;
use super::{Emitter, none, number, some, unreachable, when};
use crate::diagnostics::Diagnostics;
use crate::model::FieldId;
use crate::rust::{Type, flat_text};
use crate::syntax::ast::Events;
use fsm_explore::MACHINE;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse_quote;

/// One value of a snapshot: its key there, and its field in a draft.
struct Stored<'a> {
    key: String,
    member: Ident,
    ty: &'a Type,
}

/// An event that can be deferred.
struct Deferrable<'a> {
    name: &'a str,
    /// Binds, or builds the event from, the payload variables.
    shape: TokenStream,
    payload: Vec<Stored<'a>>,
}

impl<'a> Emitter<'a> {
    pub(super) fn snapshot(&self) -> TokenStream {
        let settings = &self.model.ast.root.attrs.settings;
        let Some(setting) = settings.iter().find(|setting| setting.name.text == "serde") else {
            return TokenStream::new();
        };
        let mut missing = Diagnostics::default();
        missing.error(
            &setting.name,
            "`serde` needs the feature of that name; add `features = \
             [\"serde\"]` to the `fsm-core` dependency",
        );
        let (core, missing, events) = (self.core, missing.to_tokens(), self.deferrable_events());
        let fields: Vec<_> = self
            .model
            .tree
            .states()
            .flat_map(|s| self.model.fields(s))
            .map(|id| self.stored_field(id))
            .collect();
        let (fields, payloads): (Vec<_>, Vec<_>) =
            (fields.iter().collect(), events.iter().flat_map(|e| &e.payload).collect());
        let all: Vec<_> = fields.iter().chain(&payloads).copied().collect();
        let (fields_type, fields_draft) = self.draft("__Fields", &fields);
        let (payloads_type, payloads_draft) = self.draft("__Payloads", &payloads);
        let allow = self.allowances();
        let items = [
            self.layout(&events),
            self.save(&all, &events),
            self.restore(&all, &events, &quote!(#fields_type, #payloads_type)),
        ];
        quote! {
            #core::__with_serde! {
                { #missing }
                #allow const _: () = {
                    use #core::runtime::snapshot::{self as __snapshot, serde as __serde};
                    #fields_draft #payloads_draft #(#items)*
                };
            }
        }
    }

    fn stored_field(&self, id: FieldId) -> Stored<'a> {
        let field = self.model.field(id);
        let (key, member) = match id.state {
            MACHINE => (field.name.text.clone(), super::names::unlinted(&field.name.ident)),
            state => {
                (format!("{}.{}", self.model.name(state), field.name), self.names.local(id).clone())
            }
        };
        Stored { key, member, ty: &field.ty }
    }

    fn deferrable_events(&self) -> Vec<Deferrable<'a>> {
        if let Some(Events::Foreign(ty)) =
            self.model.ast.headers.events.as_ref().filter(|_| self.plan.needs.defers)
        {
            let payload = vec![Stored { key: "_".to_owned(), member: ident("event"), ty }];
            return vec![Deferrable { name: "_", shape: payload_variable(0), payload }];
        }
        let variants = self
            .deferrable()
            .into_iter()
            .filter_map(|event| Some((event, self.model.events[event].variant?)));
        let deferrable = variants.map(|(event, variant)| {
            let payload = variant.fields.iter().enumerate().map(|(index, field)| {
                let name =
                    field.name.as_ref().map_or_else(|| index.to_string(), |name| name.text.clone());
                Stored {
                    key: format!("{}.{name}", variant.name),
                    member: ident(&format!("event_{event}_{index}")),
                    ty: &field.ty,
                }
            });
            Deferrable {
                name: &variant.name.text,
                shape: self.variant_with(event, payload_variable),
                payload: payload.collect(),
            }
        });
        deferrable.collect()
    }

    /// Bounds for the values whose types depend on the machine's parameters, or may borrow.
    fn bounds(&self, values: &[&Stored<'_>], bound: &TokenStream) -> Vec<syn::WherePredicate> {
        let is_static = |ty: &Type| ty.has_lifetime("static");
        let generic = values
            .iter()
            .map(|value| value.ty)
            .filter(|ty| is_static(ty) || !self.generics.mentioned(&ty.tokens).is_empty());
        generic.map(|ty| parse_quote!(#ty: #bound)).collect()
    }

    /// The machine's generics, with what serializing or deserializing `values` asks of them.
    fn serde_generics(&self, values: &[&Stored<'_>], reads: bool) -> syn::Generics {
        let mut generics = self.model.ast.generics.clone();
        let bound =
            if reads { quote!(__serde::Deserialize<'de>) } else { quote!(__serde::Serialize) };
        generics.make_where_clause().predicates.extend(self.bounds(values, &bound));
        if reads {
            generics.params.insert(0, parse_quote!('de));
        }
        generics
    }

    /// A struct that collects values in any order, and its type.
    fn draft(&self, name: &str, values: &[&Stored<'_>]) -> (TokenStream, TokenStream) {
        let (name, machine, none) = (ident(name), self.machine_type(), none());
        let Subset { args, .. } = self.generics.all();
        let (declared, args) = (&self.model.ast.generics, angled(&args));
        let own_bounds = &declared.where_clause;
        let generics = self.serde_generics(values, true);
        let (generics, _, where_clause) = generics.split_for_impl();
        let members: Vec<_> = values.iter().map(|value| &value.member).collect();
        let (keys, types) =
            (values.iter().map(|value| &value.key), values.iter().map(|value| value.ty));
        let numbers: Vec<_> = (0..values.len()).map(number).collect();
        let read = some(quote!(__serde::de::MapAccess::next_value(map)?));
        let items = quote! {
            struct #name #declared #own_bounds {
                #(#members: ::core::option::Option<#types>,)*
                __machine: ::core::marker::PhantomData<fn() -> #machine>,
            }
            impl #generics __snapshot::Draft<'de> for #name #args #where_clause {
                const KEYS: &'static [&'static str] = &[#(#keys),*];
                const EMPTY: Self = Self {
                    #(#members: #none,)* __machine: ::core::marker::PhantomData
                };
                fn has(&self, key: usize) -> bool {
                    match key { #(#numbers => self.#members.is_some(),)* _ => false }
                }
                fn read<__A: __serde::de::MapAccess<'de>>(
                    &mut self,
                    key: usize,
                    map: &mut __A,
                ) -> ::core::result::Result<(), __A::Error> {
                    match key { #(#numbers => self.#members = #read,)* _ => {} }
                    ::core::result::Result::Ok(())
                }
            }
        };
        (quote!(#name #args), items)
    }

    fn layout(&self, events: &[Deferrable<'_>]) -> TokenStream {
        let model = self.model;
        let timers = self.plan.timers.all().map(|(state, timer)| {
            let state = if state == MACHINE { "" } else { &model.name(state).text };
            let targets = model.transitions[timer.transition].ast.branches.iter();
            let targets = targets.map(|branch| {
                branch.target.as_ref().map_or_else(|| "stay".to_owned(), |t| t.text())
            });
            // Without spaces, the key doesn't depend on how tokens are printed.
            let after = flat_text(&timer.delay(model).code.tokens);
            let (to, slot) =
                (targets.collect::<Vec<_>>().join("|").replace(' ', ""), number(timer.slot));
            quote!(__snapshot::TimerKey { state: #state, after: #after, to: #to, slot: #slot })
        });
        let events = events.iter().map(|event| event.name);
        let items = quote! {
            const TIMERS: &'static [__snapshot::TimerKey] = &[#(#timers),*];
            const DEFERRABLE: &'static [&'static str] = &[#(#events),*];
        };
        self.trait_impl(&[], &quote!(__snapshot::Layout), &items)
    }

    fn history_number(&self, history: usize) -> proc_macro2::Literal {
        number(history - self.model.tree.histories().start)
    }

    fn save(&self, values: &[&Stored<'_>], events: &[Deferrable<'_>]) -> TokenStream {
        let (core, machine, timers, id) =
            (self.core, self.machine_type(), &self.names.timers, &self.names.id);
        let generics = self.serde_generics(values, false);
        let (generics, _, where_clause) = generics.split_for_impl();
        let fields = self.for_active_states(MACHINE, &|state| {
            let fields: Vec<FieldId> = self.model.fields(state).collect();
            let keys = fields.iter().map(|&id| self.stored_field(id).key);
            let (borrow, names) = (
                self.borrow(&fields, Access::Shared),
                fields.iter().map(|&id| &self.model.field(id).name),
            );
            quote!(#borrow #(sink.put(#keys, #names)?;)*)
        });
        let timer = when(
            self.plan.timers.count() > 0,
            || quote!(fn timer(&self, slot: usize) -> #core::runtime::Saved { self.#timers.saved(slot) }),
        );
        let remembers = when(!self.plan.histories.is_empty(), || {
            let numbers = self.plan.histories.iter().map(|&history| self.history_number(history));
            let holders = self.plan.histories.iter().map(|&history| &self.names.of(history).holder);
            quote! {
                fn remembers(&self, history: usize, id: #id) -> bool {
                    match history { #(#numbers => self.#holders.has(id),)* _ => false }
                }
            }
        });
        let deferred = when(!events.is_empty(), || self.save_deferred(events));
        quote! {
            impl #generics __snapshot::Save for #machine #where_clause {
                fn is_poisoned(&self) -> bool { Self::is_poisoned(self) }
                fn fields<__S: __snapshot::Sink>(
                    &self,
                    sink: &mut __S,
                ) -> ::core::result::Result<(), __S::Error> {
                    #fields
                    ::core::result::Result::Ok(())
                }
                #timer #remembers #deferred
            }
            #[automatically_derived]
            impl #generics __serde::Serialize for #machine #where_clause {
                fn serialize<__S: __serde::Serializer>(
                    &self,
                    serializer: __S,
                ) -> ::core::result::Result<__S::Ok, __S::Error> {
                    __snapshot::save(self, serializer)
                }
            }
        }
    }

    fn save_deferred(&self, events: &[Deferrable<'_>]) -> TokenStream {
        let (deferred, unreachable) = (&self.names.deferred, unreachable());
        let shapes: Vec<_> = events.iter().map(|event| &event.shape).collect();
        let numbers = (0..events.len()).map(number);
        let puts = events.iter().map(|event| {
            let (keys, variables) =
                (event.payload.iter().map(|value| &value.key), (0..).map(payload_variable));
            quote!(#(sink.put(#keys, #variables)?;)*)
        });
        let (found, entry) = (some(quote!((index, is_due))), some(quote!((event, _))));
        quote! {
            fn deferred(&self, place: usize) -> ::core::option::Option<(usize, bool)> {
                let (event, is_due) = self.#deferred.get(place)?;
                let index = match event { #(#shapes => #numbers,)* _ => #unreachable };
                #found
            }
            fn payload<__S: __snapshot::Sink>(
                &self,
                place: usize,
                sink: &mut __S,
            ) -> ::core::result::Result<(), __S::Error> {
                if let #entry = self.#deferred.get(place) {
                    match event { #(#shapes => { #puts })* _ => {} }
                }
                ::core::result::Result::Ok(())
            }
        }
    }

    fn restore(
        &self,
        values: &[&Stored<'_>],
        events: &[Deferrable<'_>],
        drafts: &TokenStream,
    ) -> TokenStream {
        let (core, model, machine) = (self.core, self.model, self.machine_type());
        let generics = self.serde_generics(values, true);
        let (generics, _, where_clause) = generics.split_for_impl();
        let room = if events.is_empty() { 0 } else { model.options.deferred };
        let sizes = [
            model.tree.below(MACHINE).len(),
            self.plan.timers.all().count(),
            model.tree.histories().len(),
            room,
        ]
        .map(number);
        let own = model.fields(MACHINE).map(|id| {
            let (name, ty, value) =
                (&model.field(id).name, &model.field(id).ty, self.restored_field(id));
            quote!(let #name: #ty = #value;)
        });
        let literal = self.literal(self.restored_child(MACHINE));
        let histories = self.plan.histories.iter().map(|&history| {
            let (holder, candidates) = (&self.names.of(history).holder, self.history_candidates(history));
            let number = self.history_number(history);
            quote! {
                machine.#holder = #core::runtime::History::of(#candidates, |id| saved.remembers(#number, id));
            }
        });
        let (timers, finished) = (self.restored_timers(), self.recall_finished());
        let deferred = when(!events.is_empty(), || self.restored_deferred(events));
        quote! {
            #[automatically_derived]
            impl #generics __serde::Deserialize<'de> for #machine #where_clause {
                fn deserialize<__D: __serde::Deserializer<'de>>(
                    deserializer: __D,
                ) -> ::core::result::Result<Self, __D::Error> {
                    let mut saved = __snapshot::Restored::<Self, #drafts, #(#sizes),*>::read(deserializer)?;
                    #(#own)*
                    let mut machine = #literal;
                    __snapshot::Draft::finish::<__D::Error>(&saved.fields)?;
                    #(#histories)* #timers #finished #deferred
                    ::core::result::Result::Ok(machine)
                }
            }
        }
    }

    /// A field that is newer than the snapshot gets its default, if that is all that could apply.
    fn restored_field(&self, id: FieldId) -> TokenStream {
        let (model, Stored { key, member, .. }) = (self.model, self.stored_field(id));
        let name = &model.field(id).name.text;
        let initials = model.states.iter().flat_map(|state| &state.initial);
        let mut entries = initials.flat_map(|target| target.nodes.iter().zip(&target.entries));
        let is_given = entries.any(|(&node, entry)| {
            node == id.state && entry.values.iter().any(|v| v.name.text == *name)
        });
        let default =
            Value::default(model, id).filter(|value| !model.names_context(value.code) && !is_given);
        let default = default.and_then(|value| match id.state {
            MACHINE => self.machine_default(id),
            _ => Some(self.value(&value, MACHINE)),
        });
        take_or(&quote!(saved.fields.#member), &key, default)
    }

    fn restored_child(&self, state: usize) -> TokenStream {
        let children = &self.model.tree[state].children;
        let (tested, last) = children.split_at(children.len() - 1);
        let (ids, values) = (
            tested.iter().map(|&child| self.id(child)),
            tested.iter().map(|&child| self.restored_state(child)),
        );
        let last = self.restored_state(last[0]);
        quote!(#(if saved.is_in(#ids) { #values } else)* { #last })
    }

    fn restored_state(&self, state: usize) -> Option<TokenStream> {
        let model = self.model;
        if self.plan.needs.leaf_only {
            return Some(if model.tree.is_leaf(state) {
                self.id(state)
            } else {
                self.restored_child(state)
            });
        }
        let slots = self.slots(state).into_iter().filter_map(|slot| {
            Some((
                slot.name,
                slot.region
                    .map_or_else(|| Some(self.restored_child(state)), |r| self.restored_state(r))?,
            ))
        });
        let (mut lets, mut after) = (TokenStream::new(), Vec::new());
        for id in model.fields(state) {
            let (field, local, value) =
                (model.field(id), self.names.local(id), self.restored_field(id));
            let (name, ty) = (&field.name, &field.ty);
            lets.extend(quote!(let #local: #ty = #value;));
            after.push(quote!(#name: #local));
        }
        let composed =
            self.compose(state, Members { before: Vec::new(), slots: slots.collect(), after })?;
        Some(if lets.is_empty() { composed } else { quote!({ #lets #composed }) })
    }

    fn restored_timers(&self) -> TokenStream {
        let timers = &self.names.timers;
        let restored = self.plan.timers.all().enumerate().map(|(index, (state, timer))| {
            let (index, slot) = (number(index), number(timer.slot));
            let afresh = match self.model.names_context(&timer.delay(self.model).code) {
                true => quote!(machine.#timers.start_later(#slot);),
                false => self.start_timer(&quote!(machine), state, timer),
            };
            quote! {
                match saved.timer(#index) {
                    __snapshot::Resumed::Left(left) => machine.#timers.start(#slot, left),
                    __snapshot::Resumed::Afresh => { #afresh }
                    __snapshot::Resumed::Off => {}
                }
            }
        });
        restored.collect()
    }

    fn restored_deferred(&self, events: &[Deferrable<'_>]) -> TokenStream {
        let (deferred, unreachable) = (&self.names.deferred, unreachable());
        let arms = events.iter().enumerate().map(|(index, event)| {
            let values = event
                .payload
                .iter()
                .map(|Stored { key, member, .. }| take_or(&quote!(payload.#member), key, None));
            let (index, shape, variables) =
                (number(index), &event.shape, (0..).map(payload_variable));
            quote!(#index => { #(let #variables = #values;)* #shape })
        });
        let entry = some(quote!((index, is_due, mut payload)));
        quote! {
            for entry in saved.deferred {
                let #entry = entry else { break };
                let event = match index { #(#arms)* _ => #unreachable };
                __snapshot::Draft::finish::<__D::Error>(&payload)?;
                machine.#deferred.restore(event, is_due);
            }
        }
    }
}

fn take_or(option: &TokenStream, key: &str, default: Option<TokenStream>) -> TokenStream {
    let Some(default) = default else {
        return quote!(#option.take().ok_or_else(|| __snapshot::missing::<__D::Error>(#key))?);
    };
    let (value, none) = (some(quote!(value)), none());
    quote!(match #option.take() { #value => value, #none => #default })
}
