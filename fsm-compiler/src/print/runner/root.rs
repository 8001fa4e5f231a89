//! `runner` and `run`, and the traits through which a runner calls its machine.

use super::Printer;
use crate::diagnostics::Level;
use crate::program::{EventType, Runner};
use crate::writer::{Text, Writer, when};
use fsm_chart::ChildId;

impl Printer<'_> {
    fn runner_methods(&self, out: &mut Writer, lifetimes: &str) {
        let (layout, (context, pace, voice)) = (self.layout, self.sort());
        put!(out, "$allow impl");
        self.declare(out, "", "");
        put!(out, "$Machine $where {");
        put!(
            out,
            "#[doc = #text]
            pub fn runner<'runner, #lifetimes __K: $core::run::Clock>(&'runner mut self, clock: __K) -> $core::run::Runner<
                'runner, Self, __K, impl $run::Starts<'runner, Self, $Context, Found = $Found>, $Joined, $Context,
                (#context, #pace, #voice)
            > where $Context: 'runner {",
            Text(" Borrows the machine to run its tasks, listeners and timers, a step at a time."),
            lifetimes,
            context,
            pace,
            voice
        );
        for child in self.children() {
            self.check_fit(out, child, true);
        }
        put!(
            out,
            "$core::run::Runner::new(self, clock, <Self as $run::Works<Self, $Context>>::slots(::core::marker::PhantomData)) }
            #[doc = #text] pub async fn run<__K: $core::run::Clock>(&mut self, clock: __K,",
            Text(" Runs its tasks, listeners and timers until it has finished, or until the first error.")
        );
        put!(out, when(layout.context.is_some(), "ctx:"));
        self.context_type(out);
        put!(
            out,
            "#comma #sink) #returns {
                $core::run::#run(move || self.runner(clock), #context, #out).await
            } }",
            when(layout.context.is_some(), ","),
            when(layout.has_outputs(), "out: &mut impl $Sink"),
            when(self.is_fallible(), "-> $Result<(), $Error>"),
            self.method("to_the_end"),
            if layout.context.is_some() { "ctx" } else { "()" },
            if layout.has_outputs() { "out" } else { "&mut $child::Unused" }
        );
    }

    /// A generic child can be checked only in a function, when that is compiled.
    fn check_fit(&self, out: &mut Writer, child: ChildId, in_function: bool) {
        let (own, generics) = (&self.layout[child], self.layout.generics);
        if generics.covers(&generics.set(false), &own.ty.tokens) == in_function {
            return;
        }
        let span = own.ty.site().start;
        put!(out, if in_function { "const {" } else { "const _: () = {" });
        put_at!(
            out,
            span,
            "if let $Some(problem) = $run::misfit(<#ty as $rt::Member>::OWN_CHART, $rt::chart::#lending, #is_keyed) {",
            *own.ty,
            self.program.chart.children[child.index()].lending,
            own.key.is_some()
        );
        out.put_at(
            span,
            "::core::panic!(\"{}\", #problem)",
            &[&proc_macro2::Ident::new("problem", proc_macro2::Span::call_site())],
        );
        put!(out, "} };");
    }

    /// The lint `update_under_runner`. A constant can't depend on the machine's parameters, so a
    /// generic child is left out. An editor can't evaluate it.
    fn check_updates(&self, out: &mut Writer, child: ChildId) {
        let (own, generics) = (&self.layout[child], self.layout.generics);
        if own.update_level == Level::Allow
            || out.is_for_editor
            || !generics.covers(&generics.set(false), &own.ty.tokens)
        {
            return;
        }
        let span = own.ty.site().start;
        put!(out, "const _: () = {");
        put_at!(
            out,
            span,
            "const __ANY: bool = $run::has_updates(<#ty as $rt::Member>::OWN_CHART);",
            *own.ty
        );
        if own.update_level == Level::Deny {
            let message = "this child has an `update`, which its parent's runner never calls; use `every` or `always`";
            out.put_at(span, "if __ANY { ::core::panic!(#message) }", &[&Text(message)]);
        } else {
            out.put_at(span, "$run::Updates::<__ANY>::UPDATE_UNDER_RUNNER", &[]);
        }
        put!(out, "};");
    }

    pub(super) fn root_impls(&self, out: &mut Writer, runner: &Runner<'_>, lifetimes: &str) {
        let layout = self.layout;
        if self.is_fallible() {
            self.failure_type(out);
        } else {
            out.define("Failure", &"::core::convert::Infallible");
        }
        self.open_hidden_impl(out, "", "", "$run::Root");
        put!(
            out,
            "type Failure = $Failure; const OPENS: bool = #opens; const NAME: &'static str = $name;
            const MAX_STEPS: usize = #steps; }",
            runner.opens,
            layout.max_steps.saturating_add(layout.timer_slots)
        );
        self.joined_type(out, lifetimes);
        self.runner_methods(out, lifetimes);
        let (sink, pace) = (
            if layout.has_outputs() { "__S: $Sink," } else { "__S," },
            when(layout.is_async, "Async"),
        );
        self.open_call_impl(out, lifetimes, sink, &format!("$run::Takes{pace}<__S>"));
        self.root_call(
            out,
            "take",
            "turn: $run::Turn<$Found>",
            "$Option<$Found>",
            &format!(
                "match turn {{
                    $run::Turn::Chore(chore) => {{ $Child::{}(machine, chore, lent) $await; $None }}
                    $run::Turn::Deliver(found) => $Child::{}(machine, found, lent) $await,
                }}",
                self.method("work"),
                self.method("deliver")
            ),
        );
        if !matches!(layout.event_type.ty, EventType::None) {
            let lifetimes = format!("{lifetimes}{}", self.event_lifetimes());
            self.open_call_impl(
                out,
                &lifetimes,
                sink,
                &format!("$run::Handles{pace}<$Event, __S>"),
            );
            let call = format!("$Child::{}(machine, event, lent) $await", self.method("handle"));
            self.root_call(out, "handle", "event: $Event", "$Outcome<$Event>", &call);
        }
        for child in self.children() {
            self.check_fit(out, child, false);
            self.check_updates(out, child);
        }
    }

    /// Defines `$Joined`, the machine with its context for as long as `'runner`.
    fn joined_type(&self, out: &mut Writer, lifetimes: &str) {
        let start = out.mark();
        for &(name, lifetime) in &[("Joined", "'runner"), ("Call", "'call")] {
            put!(out, "__Joined<#lifetime, #lifetimes", lifetime, lifetimes);
            for param in &self.layout.generics.params {
                put!(out, "#argument,", param.argument);
            }
            put!(out, ">");
            out.define_since(name, start);
        }
        put!(out, "$allow $vis struct __Joined");
        self.declare(out, &format!("'call, {lifetimes}"), "");
        put!(out, "(&'call mut $Machine, $run::Access<'call, 'call, $Context>) $where;");
        self.open_call_impl(out, lifetimes, "", "$run::Calls");
        put!(
            out,
            "type Call = $Call; type Found = $Found; type Failure = $Failure;
            #[inline] fn listeners(call: $Call) -> impl $run::Polled<Found = $Found> {
                <$Machine as $run::Works<$Machine, $Context>>::listeners(call.0, $Some(call.1.shared()))
            } }"
        );
        self.open_call_impl(out, lifetimes, "", "$run::Joins<'call, $Machine, $Context>");
        put!(
            out,
            "#[inline] fn join(machine: &'call mut $Machine, context: $run::Access<'call, 'call, $Context>) -> $Call {
                __Joined(machine, context)
            } }"
        );
    }

    fn open_call_impl(&self, out: &mut Writer, lifetimes: &str, types: &str, name: &str) {
        put!(out, "$allow impl");
        self.declare(out, &format!("'call, 'runner, {lifetimes}"), types);
        put!(out, "#name for &'call $Joined $where {", name);
    }

    fn failure_type(&self, out: &mut Writer) {
        let start = out.mark();
        put!(out, "__Failure");
        self.arguments(out, &self.layout.generics.set(true));
        out.define_since("Failure", start);
        put!(out, "$allow $vis struct __Failure");
        self.declare(out, "", "");
        put!(out, "($Error, ::core::marker::PhantomData<fn() -> $Machine>) $where; $allow impl");
        self.declare(out, "", "__T,");
        put!(
            out,
            "$run::Fails<__T, $Result<__T, $Error>> for $Failure $where {
                #[inline] fn or(failure: $Option<Self>, value: __T) -> $Result<__T, $Error> {
                    match failure { $Some(failure) => $Err(failure.0), $None => $Ok(value) }
                }
            }"
        );
    }

    /// The runner is to the machine what a parent is to a child.
    fn root_call(&self, out: &mut Writer, name: &str, param: &str, value: &str, call: &str) {
        let (layout, is_async) = (self.layout, self.layout.is_async);
        out.define("Child", &"<$Machine as $rt::Child<_, _, _>>");
        out.define("Value", &format!("({value}, $Option<$Failure>)"));
        put!(
            out,
            if is_async {
                "#[inline] fn #name(call: $Call, #param, out: &mut __S, watch: $run::Watch<'_>)
                    -> impl ::core::future::Future<Output = $Value> {"
            } else {
                "#[inline] fn #name(call: $Call, #param, out: &mut __S) -> $Value {"
            },
            name,
            param
        );
        let context = match layout.context {
            Some(context) if context.is_mutable => "call.1.mutable()",
            Some(_) => "call.1.shared()",
            None => "()",
        };
        let unwrapping = "let out = &mut $core::sink(|output: $child::OutputOf<'_, $Machine>| $rt::emit(output.__open(), out));";
        put!(
            out,
            "let (machine, ctx) = (call.0, #context); #open #unwrapping let errors = &mut #errors;
            let lent = (ctx, out, $child::Report::new(errors) #watched);
            let value = #call;
            (value, #failure) #close } }",
            context,
            when(is_async, "async move {"),
            when(self.wraps_outputs(), unwrapping),
            if self.is_fallible() { "$rt::Errors::<$Error>::none()" } else { "$child::NoErrors" },
            when(is_async, ".watched(watch)"),
            call,
            if self.is_fallible() {
                "errors.or(()).err().map(|error| __Failure(error, ::core::marker::PhantomData))"
            } else {
                "$None"
            },
            when(is_async, "}")
        );
    }
}
