//! `#[fsm(durable)]`, from outside: the trait `Durable`, on top of what a runner calls.

use super::{Runner, source};
use crate::emit::body::Body;
use crate::emit::children::{self, Child};
use crate::emit::names::{ERR, NONE, OK, OPTION, PHANTOM, Placed, RESULT, SOME};
use crate::emit::{Names, lifecycle, traits, values, when};
use crate::flow::Mode;
use crate::model::Context;
use fsm_chart::MACHINE;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

impl Runner<'_> {
    pub(super) fn durable_impls(&self) -> TokenStream {
        let (core, results, durable) =
            (&self.cx.names.core, self.results_impl(), self.durable_impl());
        quote!(#core::__with_durable! { {} #results #durable })
    }

    fn results_impl(&self) -> TokenStream {
        let (cx, delivery, Names { core, rt, activities, .. }) =
            (self.cx, &self.delivery, &self.cx.names);
        let has_tasks = cx.uses.activities > 0;
        let write_own = when(
            has_tasks,
            || quote!(__Source::Own(ref own) => #rt::durable::Serialize::serialize(&#core::durable::Lossless(&own.event), serializer),),
        );
        let read_own = when(has_tasks, || {
            quote! {
                if let #SOME(result) = self.#activities.result_for(ticket) {
                    return #OK(#SOME(__Delivery(__Source::Own(result(#rt::durable::Deserialize::deserialize(event)?)))));
                }
            }
        });
        let write_children = cx.model.all_children().map(|id| {
            let (Child { ty, placed: Placed { span, rt, .. }, .. }, source) = (Child::new(cx, id), source(cx, id));
            quote_spanned!(span=> __Source::#source((_, ref inner)) => <#ty as #rt::durable::StoreResults>::write_result(inner, serializer),)
        });
        let read_children = children::each_holder(&Body::new(cx), Mode::Shared, |child| {
            let (Child { ty, name, placed: Placed { span, rt, .. }, .. }, source) =
                (&child, source(cx, child.id));
            quote_spanned! {*span=>
                if let #SOME((key, child)) = #rt::durable::child_with(#name, ticket) {
                    let inner = <#ty as #rt::durable::StoreResults>::read_result(child, ticket, event)?;
                    return #OK(inner.map(|inner| __Delivery(__Source::#source((key, inner)))));
                }
            }
        });
        let header = traits::hidden_impl(cx, &[], &[], &quote!(#rt::durable::StoreResults));
        quote! {
            #header {
                fn write_result<__S: #rt::durable::Serializer>(result: &#delivery, serializer: __S) -> #RESULT<__S::Ok, __S::Error> {
                    match result.0 { #write_own #(#write_children)* }
                }

                fn read_result<'de, __D: #rt::durable::Deserializer<'de>>(&self, ticket: u32, event: __D)
                    -> #RESULT<#OPTION<#delivery>, __D::Error>
                {
                    #read_own #read_children #OK(#NONE)
                }
            }
        }
    }

    fn durable_impl(&self) -> TokenStream {
        let (cx, delivery, Names { core, rt, run, machine, .. }) =
            (self.cx, &self.delivery, &self.cx.names);
        let model = cx.model;
        let name = model.options.stored_name.as_ref().unwrap_or(&model.name(MACHINE).text);
        let fields = lifecycle::given_fields(cx);
        let arguments = values::one_or_tuple(fields.iter().map(|&field| &model[field].ty));
        let locals = Vec::from_iter(fields.iter().map(|&field| cx.names.field_local(field)));
        let (pattern, nothing) = (values::one_or_tuple(&locals), quote!(#core::durable::Nothing));
        let event = if model.has_events() { cx.names.event.clone() } else { nothing.clone() };
        let output =
            if model.has_outputs() { cx.names.outputs.with_lifetime("static") } else { nothing };
        let (context, lent, access) = match &model.context {
            Some(Context { ty, .. }) => {
                (quote!(#ty), quote!(ctx), quote!(#run::Access::Lasting(ctx)))
            }
            None => (quote!(()), quote!(()), quote!(#run::Access::Mutable(&mut []))),
        };
        let passed =
            [model.context.as_ref().map(|_| quote!(ctx)), model.has_outputs().then(|| quote!(out))];
        let passed = Vec::from_iter(passed.into_iter().flatten());
        let (error, wrap, failed) = match &model.error {
            Some(error) => (quote!(#error), TokenStream::new(), quote!(#ERR(failure.0))),
            None => (quote!(::core::convert::Infallible), quote!(#OK), quote!(match failure {})),
        };
        let body = match model.has_events() {
            true => quote!(#wrap(Self::handle(self, event, #(#passed),*))),
            false => quote!(match event {}),
        };
        let (params, runner_context) =
            (quote!(ctx: &#context, out: &mut #rt::durable::Vec<#output>), &self.context.ty);
        // A type that lacks one of the traits is blamed on the machine's name.
        let event_type = quote_spanned!(model.name(MACHINE).ident.span()=> type Event = #event;);
        let event_type = cx.on_machine_name(event_type);
        quote! {
            #[automatically_derived]
            impl #core::durable::Durable for #machine {
                const NAME: &'static str = #name;
                type Arguments = #arguments;
                type Context = #context;
                #event_type
                type Output = #output;
                type Error = #error;

                fn start(#pattern: #arguments, #params) -> #RESULT<Self, #error> {
                    #wrap(Self::new(#(#locals,)* #(#passed),*))
                }

                fn take_event(&mut self, event: #event, #params) -> #RESULT<#core::Outcome<#event>, #error> {
                    #body
                }

                fn make_task(self, id: u32, ctx: &#context) -> #core::durable::TaskFuture<'_, Self> {
                    let slots = <Self as #run::MakeFutures<Self, #runner_context>>::slots(#PHANTOM);
                    let task = #rt::durable::make_task(self, id, slots, #lent);
                    #rt::durable::Box::pin(async move { task.await.map(#core::durable::TaskResult) })
                }

                fn call(&mut self, call: #run::MachineCall<#delivery>, #params) -> #RESULT<#OPTION<#delivery>, #error> {
                    let (back, failure) = <&__Joined<'_> as #run::RunCall<_>>::take(__Joined(self, #access), call, out);
                    if let #SOME(failure) = failure { #failed } else { #OK(back) }
                }
            }
        }
    }
}
