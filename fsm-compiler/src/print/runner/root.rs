//! `runner` and `run`, and the traits through which a runner calls its machine.

use super::Printer;
use crate::program::{EventType, Runner};
use crate::writer::{Text, Writer, when};
use fsm_chart::ChildId;

impl Printer<'_> {
    pub(in crate::print) fn runner_methods(&self, out: &mut Writer) {
        let Some(Runner { is_root: true, .. }) = self.program.runner else { return };
        let (layout, lifetimes) = (self.layout, self.define_run_context(out));
        let (context, pace, voice) = self.sort();
        put!(
            out,
            "#[doc = #text]
            pub fn runner<'runner, #lifetimes __K: $core::run::Clock>(&'runner mut self, clock: __K) -> $core::run::Runner<
                'runner, Self, __K, impl $run::Starts<'runner, Self, $Context, Found = $child::FoundOf<Self>>, $Context,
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
            }",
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

    pub(super) fn root_impls(&self, out: &mut Writer, runner: &Runner<'_>, lifetimes: &str) {
        let layout = self.layout;
        if self.is_fallible() {
            self.failure_type(out);
        } else {
            out.define("Failure", &"::core::convert::Infallible");
        }
        self.open_plain_impl(out, "", "", "$run::Root");
        put!(
            out,
            "type Failure = $Failure; const OPENS: bool = #opens; const NAME: &'static str = $name;
            const MAX_STEPS: usize = #steps; }",
            runner.opens,
            layout.max_steps.saturating_add(layout.timer_slots)
        );
        let (sink, pace) = (
            if layout.has_outputs() { "__S: $Sink," } else { "__S," },
            when(layout.is_async, "Async"),
        );
        self.open_plain_impl(out, lifetimes, sink, &format!("$run::Takes{pace}<$Context, __S>"));
        self.root_call(
            out,
            "take",
            "turn: $run::Turn<$Found>",
            "$Option<$Found>",
            &format!(
                "match turn {{
                    $run::Turn::Chore(chore) => {{ $Child::{}(self, chore, lent) $await; $None }}
                    $run::Turn::Deliver(found) => $Child::{}(self, found, lent) $await,
                }}",
                self.method("work"),
                self.method("deliver")
            ),
        );
        if !matches!(layout.event_type.ty, EventType::None) {
            let lifetimes = format!("{lifetimes}{}", self.event_lifetimes());
            self.open_plain_impl(
                out,
                &lifetimes,
                sink,
                &format!("$run::Handles{pace}<$Event, $Context, __S>"),
            );
            let call = format!("$Child::{}(self, event, lent) $await", self.method("handle"));
            self.root_call(out, "handle", "event: $Event", "$Outcome<$Event>", &call);
        }
        for child in self.children() {
            self.check_fit(out, child, false);
        }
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
        out.define("Child", &"<Self as $rt::Child<_, _, _>>");
        out.define("Value", &format!("({value}, $Option<$Failure>)"));
        put!(
            out,
            if is_async {
                "#[inline] fn #name<'call>(
                    &'call mut self, #param, context: $run::Access<'call, 'call, $Context>, out: &'call mut __S, watch: $run::Watch<'call>
                ) -> impl ::core::future::Future<Output = $Value> {"
            } else {
                "#[inline] fn #name(&mut self, #param, context: $run::Access<'_, '_, $Context>, out: &mut __S) -> $Value {"
            },
            name,
            param
        );
        let context = match layout.context {
            Some(context) if context.is_mutable => "context.mutable()",
            Some(_) => "context.shared()",
            None => "()",
        };
        let unwrapping = "let out = &mut $core::sink(|output: $child::OutputOf<'_, Self>| $rt::emit(output.__open(), out));";
        put!(
            out,
            "let ctx = #context; #open #unwrapping let errors = &mut #errors;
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
