//! `runner` and `run`, and the traits through which a runner calls its machine.

use super::Runner;
use crate::diagnostics::Level;
use crate::emit::body::context_type;
use crate::emit::children::{self, Child};
use crate::emit::methods::sink_param;
use crate::emit::names::{ERR, NONE, OK, OPTION, PHANTOM, Placed, RESULT, SOME};
use crate::emit::{Emitter, Names, chart, generics, number, traits, when};
use crate::model::options::Lint;
use fsm_chart::ChildId;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

impl Runner<'_> {
    pub(super) fn root_impls(&self) -> TokenStream {
        let (cx, Names { run, label, .. }) = (self.cx, &self.cx.names);
        let (header, failure) =
            (traits::hidden_impl(cx, &[], &[], &quote!(#run::Root)), self.failure());
        let max_steps = number(cx.model.options.max_steps.saturating_add(cx.plan.slots.count));
        let opens = children::opens(cx);
        let root = quote! {
            #header {
                type Failure = #failure;
                const OPENS: bool = #opens;
                const NAME: &'static str = #label;
                const MAX_STEPS: usize = #max_steps;
            }
        };
        TokenStream::from_iter([
            self.methods(),
            root,
            when(cx.model.is_fallible(), || self.failure_type()),
            self.joined_type(),
            self.take_impl(),
            when(cx.model.has_events(), || self.handle_impl()),
            cx.model
                .all_children()
                .flat_map(|child| [check_fit(cx, child, false), check_updates(cx, child)])
                .collect(),
        ])
    }

    fn methods(&self) -> TokenStream {
        let (cx, delivery, (context, lifetimes)) =
            (self.cx, &self.delivery, (&self.context.ty, &self.context.lifetimes));
        let Names { core, child, run, error, .. } = &cx.names;
        let (header, joined, kind) = (
            traits::inherent_impl(cx),
            self.joined(&quote!('runner)),
            children::kind_arguments(cx),
        );
        let checks = cx.model.all_children().map(|child| check_fit(cx, child, true));
        let (context_type, sink_param) =
            (cx.model.context.iter().map(|_| context_type(cx)), sink_param(cx));
        let returns = when(cx.model.is_fallible(), || quote!(-> #RESULT<(), #error>));
        let to_the_end = children::method_name(cx, "to_the_end");
        let ctx = if cx.model.context.is_some() { quote!(ctx) } else { quote!(()) };
        let out = if cx.model.has_outputs() { quote!(out) } else { quote!(&mut #child::Unused) };
        let call = cx.on_machine_name(
            quote!(#core::run::#to_the_end(move || self.runner(clock), #ctx, #out).await),
        );
        quote! {
            #header {
                #[doc = " Borrows the machine to run its tasks, listeners and timers, a step at a time."]
                pub fn runner<'runner, #(#lifetimes,)* __K: #core::run::Clock>(&'runner mut self, clock: __K)
                    -> #core::run::Runner<
                        'runner, Self, __K, impl #run::StartTasks<'runner, Self, #context, Delivery = #delivery>,
                        #joined, #context, (#(#kind),*)
                    >
                where
                    #context: 'runner
                {
                    #(#checks)*
                    #core::run::Runner::new(self, clock, <Self as #run::MakeFutures<Self, #context>>::slots(#PHANTOM))
                }

                #[doc = " Runs its tasks, listeners and timers until it has finished, or until the first error."]
                pub async fn run<__K: #core::run::Clock>(&mut self, clock: __K, #(ctx: #context_type,)* #sink_param)
                    #returns
                {
                    #call
                }
            }
        }
    }

    /// The machine together with its context, for as long as this lifetime.
    fn joined(&self, lifetime: &TokenStream) -> TokenStream {
        let lifetimes = [std::slice::from_ref(lifetime), &self.context.lifetimes].concat();
        let arguments = generics::all_arguments(&self.cx.model.generics, &lifetimes);
        quote!(__Joined #arguments)
    }

    /// The header of an `impl` that serves one call of the runner's.
    fn call_impl(
        &self,
        lifetimes: &[TokenStream],
        types: &[TokenStream],
        name: &TokenStream,
    ) -> TokenStream {
        let (Names { allow, where_clause, .. }, joined) =
            (&self.cx.names, self.joined(&quote!('runner)));
        let lifetimes = [&[quote!('call), quote!('runner)], lifetimes].concat();
        let generics = generics::declared(&self.cx.model.generics, &lifetimes, types);
        quote!(#allow impl #generics #name for &'call #joined #where_clause)
    }

    fn joined_type(&self) -> TokenStream {
        let (Names { run, allow, vis, machine, where_clause, .. }, delivery) =
            (&self.cx.names, &self.delivery);
        let (context, lifetimes) = (&self.context.ty, &self.context.lifetimes);
        let generics = generics::declared(
            &self.cx.model.generics,
            &[&[quote!('call)], &lifetimes[..]].concat(),
            &[],
        );
        let (call, failure) = (self.joined(&quote!('call)), self.failure());
        let calls = self.call_impl(lifetimes, &[], &quote!(#run::CallTypes));
        let joins =
            self.call_impl(lifetimes, &[], &quote!(#run::BindContext<'call, #machine, #context>));
        quote! {
            #allow #vis struct __Joined #generics(&'call mut #machine, #run::Access<'call, 'call, #context>)
                #where_clause;

            #calls {
                type Call = #call;
                type Delivery = #delivery;
                type Failure = #failure;
                #[inline]
                fn listeners(call: #call) -> impl #run::PollTree<Delivery = #delivery> {
                    <#machine as #run::MakeFutures<#machine, #context>>::listeners(call.0, #SOME(call.1.shared()))
                }
            }

            #joins {
                #[inline]
                fn join(machine: &'call mut #machine, context: #run::Access<'call, 'call, #context>) -> #call {
                    __Joined(machine, context)
                }
            }
        }
    }

    /// The type of the machine's errors, as a runner sees them.
    fn failure(&self) -> TokenStream {
        let arguments = generics::all_arguments(&self.cx.model.generics, &[]);
        if self.cx.model.is_fallible() {
            quote!(__Failure #arguments)
        } else {
            quote!(::core::convert::Infallible)
        }
    }

    /// Declares `__Failure`, which wraps the machine's error. The user's type may be private, so it
    /// is in a private field.
    fn failure_type(&self) -> TokenStream {
        let (Names { run, allow, vis, machine, error, where_clause, .. }, all) =
            (&self.cx.names, &self.cx.model.generics);
        let (generics, with_value) =
            (generics::declared(all, &[], &[]), generics::declared(all, &[], &[quote!(__T)]));
        let failure = self.failure();
        quote! {
            #allow #vis struct __Failure #generics(#error, #PHANTOM<fn() -> #machine>) #where_clause;

            #allow impl #with_value #run::IntoReturn<__T, #RESULT<__T, #error>> for #failure #where_clause {
                #[inline]
                fn or(failure: #OPTION<Self>, value: __T) -> #RESULT<__T, #error> {
                    match failure { #SOME(failure) => #ERR(failure.0), #NONE => #OK(value) }
                }
            }
        }
    }

    /// A call of a method of `Child`.
    fn as_child(&self, method: &str, argument: &TokenStream) -> TokenStream {
        let (Names { rt, machine, dot_await, .. }, method) =
            (&self.cx.names, children::method_name(self.cx, method));
        self.cx.on_machine_name(
            quote!(<#machine as #rt::Child<_, _, _>>::#method(machine, #argument, lent) #dot_await),
        )
    }

    /// The header of an `impl` of `RunCall` or `HandleEvent`, or of its twin for an async machine.
    fn driving_impl(
        &self,
        lifetimes: &[TokenStream],
        name: &str,
        arguments: &TokenStream,
    ) -> TokenStream {
        let (cx, Names { run, sink_bound, .. }) = (self.cx, &self.cx.names);
        let name = format_ident!("{name}{}", if cx.model.is_async { "Async" } else { "" });
        let sink = if cx.model.has_outputs() { quote!(__S: #sink_bound) } else { quote!(__S) };
        self.call_impl(lifetimes, &[sink], &quote!(#run::#name<#arguments>))
    }

    fn take_impl(&self) -> TokenStream {
        let (run, delivery) = (&self.cx.names.run, &self.delivery);
        let (work, deliver) =
            (self.as_child("work", &quote!(part)), self.as_child("deliver", &quote!(delivery)));
        let call = quote! {
            match turn {
                #run::MachineCall::CallPart(part) => { #work; #NONE }
                #run::MachineCall::Deliver(delivery) => #deliver,
            }
        };
        let header = self.driving_impl(&self.context.lifetimes, "RunCall", &quote!(__S));
        let method = self.root_call(
            &quote!(take),
            &quote!(turn: #run::MachineCall<#delivery>),
            &quote!(#OPTION<#delivery>),
            &call,
        );
        quote!(#header { #method })
    }

    fn handle_impl(&self) -> TokenStream {
        let (Names { outcome, event, .. }, call) =
            (&self.cx.names, self.as_child("handle", &quote!(event)));
        let header = self.driving_impl(
            &self.context.and_event_lifetimes(self.cx),
            "HandleEvent",
            &quote!(#event, __S),
        );
        let method = self.root_call(
            &quote!(handle),
            &quote!(event: #event),
            &quote!(#outcome<#event>),
            &call,
        );
        quote!(#header { #method })
    }

    /// A method through which a runner calls the machine. It lends the machine the same things that
    /// a parent lends a child.
    fn root_call(
        &self,
        name: &TokenStream,
        param: &TokenStream,
        value: &TokenStream,
        call: &TokenStream,
    ) -> TokenStream {
        let (cx, Names { core, rt, child, run, machine, error, .. }) = (self.cx, &self.cx.names);
        let context = match &cx.model.context {
            Some(context) if context.mutable => quote!(call.1.mutable()),
            Some(_) => quote!(call.1.shared()),
            None => quote!(()),
        };
        let sink = when(
            children::wraps_outputs(cx),
            || quote!(let out = &mut #core::sink(|output: #child::OutputOf<'_, #machine>| #rt::emit(output.__open(), out));),
        );
        let (errors, failed) = if cx.model.is_fallible() {
            (
                quote!(#rt::Errors::<#error>::none()),
                quote!(errors.or(()).err().map(|error| __Failure(error, #PHANTOM))),
            )
        } else {
            (quote!(#child::NoErrors), quote!(#NONE))
        };
        let watched = when(cx.model.is_async, || quote!(.watched(watch)));
        let body = quote! {
            #sink
            let errors = &mut #errors;
            let lent = (ctx, out, #child::Report::new(errors) #watched);
            let value = #call;
            (value, #failed)
        };
        let (joined, failure) = (self.joined(&quote!('call)), self.failure());
        let result = quote!((#value, #OPTION<#failure>));
        let (watch, result, body) = if cx.model.is_async {
            (
                quote!(, watch: #run::Watch<'_>),
                quote!(impl ::core::future::Future<Output = #result>),
                quote!(async move { #body }),
            )
        } else {
            (TokenStream::new(), result, body)
        };
        quote! {
            #[inline]
            fn #name(call: #joined, #param, out: &mut __S #watch) -> #result {
                let (machine, ctx) = (call.0, #context);
                #body
            }
        }
    }
}

/// Checks that a runner can run the child's tasks and listeners with what it is lent.
fn check_fit(cx: &Emitter<'_>, id: ChildId, in_function: bool) -> TokenStream {
    let child = Child::new(cx, id);
    let (ty, Placed { span, rt, run, .. }) = (child.ty, &child.placed);
    let (lending, is_keyed) = (chart::lending(cx.model.lending(id)), cx.model[id].key.is_some());
    let problem = quote!(problem);
    let panic = quote_spanned!(ty.site().start=> ::core::panic!("{}", #problem));
    let check = quote_spanned! {*span=>
        if let #SOME(problem) = #run::lending_problem(<#ty as #rt::FamilyMember>::OWN_CHART, #rt::chart::#lending, #is_keyed) { #panic }
    };
    child.constant_check(cx, in_function, &check)
}

/// The lint `update_under_runner`. A constant can't depend on the machine's parameters, so a
/// generic child is left out. An editor can't evaluate the constant, so it gets no check.
fn check_updates(cx: &Emitter<'_>, id: ChildId) -> TokenStream {
    let (child, level) =
        (Child::new(cx, id), cx.model[cx.model[id].field].levels.of(Lint::UpdateUnderRunner));
    let (ty, Placed { span, rt, run, .. }) = (child.ty, &child.placed);
    let verdict = match level {
        _ if cx.features.editor => return TokenStream::new(),
        Level::Allow => return TokenStream::new(),
        Level::Warn => {
            quote_spanned!(ty.site().start=> #run::Updates::<__ANY>::UPDATE_UNDER_RUNNER)
        }
        Level::Deny => {
            let message = "this child has an `update`, which its parent's runner never calls; use `every` or `always`";
            quote_spanned!(ty.site().start=> if __ANY { ::core::panic!(#message) })
        }
    };
    let check = quote_spanned!(*span=> const __ANY: bool = #run::has_updates(<#ty as #rt::FamilyMember>::OWN_CHART); #verdict);
    child.constant_check(cx, false, &check)
}
