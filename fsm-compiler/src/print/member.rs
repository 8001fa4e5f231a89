//! The runtime's traits through which any machine can be a child.

use super::Printer;
use crate::ids::FunctionId;
use crate::program::{Api, EventType, Function, Needs, Output, Param, Purpose};
use crate::writer::{Piece, Writer, when};

impl Printer<'_> {
    pub(super) fn member_impls(&self, out: &mut Writer) {
        #[cfg(feature = "run")]
        if let Some(runner) = &self.program.runner {
            put!(out, "const _: () = {");
            self.found_type(out);
            self.member_and_child(out, true);
            self.runner_impls(out, runner);
            return put!(out, "};");
        }
        put!(out, when(self.wraps_outputs(), "const _: () = {"));
        self.member_and_child(out, false);
        put!(out, when(self.wraps_outputs(), "};"));
    }

    fn member_and_child(&self, out: &mut Writer, is_busy: bool) {
        self.member_impl(out, is_busy);
        self.outputs_impl(out);
        self.child_impl(out);
    }

    /// The runtime's words for its context, for whether it is async, and for whether it has outputs.
    pub(super) fn sort(&self) -> (&'static str, &'static str, &'static str) {
        let context = match self.layout.context {
            Some(context) if context.is_mutable => "$child::Mutable",
            Some(_) => "$child::Shared",
            None => "$child::NoContext",
        };
        let pace = if self.layout.is_async { "$child::Async" } else { "$child::Sync" };
        (
            context,
            pace,
            if self.layout.has_outputs() { "$child::Emitting" } else { "$child::Silent" },
        )
    }

    /// The user's type may be private, so a parent can name only a wrapper.
    pub(super) fn wraps_outputs(&self) -> bool {
        matches!(self.layout.output_type.ty, EventType::Foreign(_))
    }

    fn member_impl(&self, out: &mut Writer, is_busy: bool) {
        let (layout, (context, pace, voice)) = (self.layout, self.sort());
        let arguments = [context, pace, voice, "$child::Busy<$Found>"];
        let differs = [layout.context.is_some(), layout.is_async, layout.has_outputs(), is_busy];
        let mut count = arguments.len();
        while count > 0 && !differs[count - 1] {
            count -= 1;
        }
        self.open_hidden_impl(out, "", "", "$rt::Member");
        put!(out, "type Kind = $rt::Kind<Self");
        for argument in &arguments[..count] {
            put!(out, ", #argument", *argument);
        }
        put!(
            out,
            ">;
            type State = $State;
            type Parts = $Parts;
            fn into_parts(self) -> $Parts { Self::into_parts(self) } #lost",
            when(
                layout.can_be_poisoned(),
                "#[inline] fn has_lost_state(&self) -> bool { self.state.is_poisoned() }"
            )
        );
        self.each_function(out, &|purpose| matches!(purpose, Purpose::Member));
        self.timer_text_method(out);
        self.activities_method(out);
        put!(out, "}");
    }

    fn outputs_impl(&self, out: &mut Writer) {
        if !self.layout.has_outputs() {
            return;
        }
        let start = out.mark();
        self.output_type(out, "'__out");
        out.define_since("Output", start);
        if self.wraps_outputs() {
            // rustc shows this name to one who takes the variants to stand bare.
            put!(out, "OutputsNeedTheirPaths<'__out,");
            for param in &self.layout.generics.params {
                put!(out, "#argument,", param.argument);
            }
            put!(out, ">");
            out.define_since("Wrapped", start);
            put!(out, "$allow $vis struct OutputsNeedTheirPaths");
            self.declare(out, "'__out,", "");
            put!(
                out,
                "$where { output: $Output, marker: ::core::marker::PhantomData<(&'__out (), fn() -> $Machine)> }
                $allow impl"
            );
            self.declare(out, "'__out,", "");
            put!(
                out,
                "$Wrapped $where { #[inline] pub fn __open(self) -> $Output { self.output } }"
            );
        } else {
            out.define("Wrapped", &"$Output");
        }
        self.open_hidden_impl(out, "'__out,", "", "$child::Outputs<'__out>");
        put!(out, "type Output = $Wrapped; }");
    }

    fn child_impl(&self, out: &mut Writer) {
        let (layout, mut lifetimes) = (self.layout, self.define_context(out));
        let has_events = !matches!(layout.event_type.ty, EventType::None);
        let (context, is_fallible) = (layout.context, self.is_fallible());
        let (mut types, mut lent) = ("__L: $rt::Nothing,".to_owned(), "__L".to_owned());
        if context.is_some() || layout.has_outputs() || is_fallible || layout.is_watched {
            lifetimes.push_str("'__lent,");
            types = format!(
                "__S {}, __P {},",
                when(layout.has_outputs(), ": for<'__out> ::core::iter::Extend<$Wrapped>"),
                when(is_fallible, ": $child::Absorbs<$Error>")
            );
            lent = format!(
                "({}, &'__lent mut __S, {})",
                match context {
                    Some(context) if context.is_mutable => "&'__lent mut $Context",
                    Some(_) => "&'__lent $Context",
                    None => "()",
                },
                if is_fallible || layout.is_watched {
                    "$child::Report<'__lent, __P>"
                } else {
                    "__P"
                }
            );
        }
        out.define("Lent", &lent);
        lifetimes.push_str(&self.event_lifetimes());
        let start = out.mark();
        self.new_arguments(out, true);
        out.define_since("Arguments", start);
        let event = if has_events { "$Event" } else { "$child::NoEvents" };
        self.open_hidden_impl(
            out,
            &lifetimes,
            &types,
            &format!("$rt::Child<$Arguments, {event}, $Lent>"),
        );
        self.start_method(out);
        let mut has_handle = false;
        for function in &self.program.functions {
            has_handle |=
                matches!((function.purpose, function.output), (Purpose::Child, Output::Outcome));
        }
        if has_events && !has_handle && !self.is_fallible() {
            put!(out, "#[inline] $async fn #name(&mut self, event: $Event,", self.method("handle"));
            self.whole_call(out, "-> $Outcome<$Event>", Needs::default());
            put!(out, "Self::handle(self, event, $ctx $out) $await }");
        }
        self.each_function(out, &|purpose| matches!(purpose, Purpose::Child));
        put!(out, "}");
    }

    pub(super) fn method(&self, name: &str) -> String {
        format!("{name}{}", when(self.layout.is_async, "_async"))
    }

    /// The types or the names of the arguments of `new`. One stands alone, and else they are a tuple.
    fn new_arguments(&self, out: &mut Writer, as_types: bool) {
        let params = &self.new_function().params;
        put!(out, when(params.len() != 1, "("));
        for param in params {
            if let Param::Field(field) = *param {
                let own = &self.layout[field];
                put!(
                    out,
                    "#piece #comma",
                    if as_types { own.ty as &dyn Piece } else { &own.local },
                    when(params.len() != 1, ",")
                );
            }
        }
        put!(out, when(params.len() != 1, ")"));
    }

    fn new_function(&self) -> &Function<'_> {
        for function in &self.program.functions {
            if let Purpose::Api(Api::New) = function.purpose {
                return function;
            }
        }
        panic!("every machine has `new`")
    }

    fn start_method(&self, out: &mut Writer) {
        put!(out, "$async fn #name(", self.method("start"));
        self.new_arguments(out, false);
        put!(out, ": $Arguments,");
        let (new, errors) = (self.new_function(), self.is_fallible());
        let watch = new.needs.watch;
        self.whole_call(out, "-> $Option<Self>", Needs { errors, watch, ..Needs::default() });
        put!(
            out,
            "#wrap(Self::#new(",
            if errors { "report.note" } else { "$Some" },
            if watch { "__new" } else { "new" }
        );
        for param in &new.params {
            if let Param::Field(field) = *param {
                put!(out, "#name,", self.layout[field].local);
            }
        }
        put!(out, "$ctx #watch $out) $await) }", when(watch, "watch,"));
    }

    /// The rest of the signature of a method that only calls a public one, and the start of its body.
    fn whole_call(&self, out: &mut Writer, returns: &str, needs: Needs) {
        let (context, sink) = (self.layout.context.is_some(), self.layout.has_outputs());
        let needs = Needs { context, sink, ..needs };
        self.lent_param(out, &if context { "ctx" } else { "_" }, needs);
        put!(out, ") #returns {", returns);
        self.open_child_method(out, Needs { errors: false, ..needs });
    }

    pub(super) fn lent_param(&self, out: &mut Writer, context: &dyn Piece, needs: Needs) {
        if needs.context || needs.sink || needs.errors || needs.watch {
            let (sink, report) = (
                if needs.sink { "out" } else { "_" },
                if needs.errors || needs.watch { "report" } else { "_" },
            );
            put!(out, "(#context, #sink, #report)", context, sink, report);
        } else {
            put!(out, "_");
        }
        put!(out, ": $Lent");
    }

    pub(super) fn open_child_method(&self, out: &mut Writer, needs: Needs) {
        put!(out, when(needs.watch, "let watch = report.watch;"));
        put!(out, when(needs.errors, "let errors = &mut report.errors::<$Error>();"));
        if let (EventType::Foreign(ty), true) = (self.layout.output_type.ty, needs.sink) {
            put!(
                out,
                "let out = &mut $core::sink(|output: #ty| {
                    $rt::emit(OutputsNeedTheirPaths { output, marker: ::core::marker::PhantomData }, out)
                });",
                *ty
            );
        }
    }

    /// A step that failed has spent its event, and left no state.
    pub(super) fn report(&self, out: &mut Writer, step: Option<FunctionId>) {
        put!(out, when(self.has_errors, "report.finish(errors);"));
        if let Some(step) = step {
            put!(
                out,
                "outcome #or",
                when(self.callee(step).can_fail, ".unwrap_or($Outcome::Stayed)")
            );
        }
    }

    pub(super) fn reset_if_poisoned(&self, out: &mut Writer) {
        put!(
            out,
            "if Self::is_poisoned(self) { #note Self::reset(self,",
            when(self.is_fallible(), "errors.note(")
        );
        if let Some(context) = self.layout.context {
            put!(out, "#name,", *context.name);
        }
        put!(out, "$out) $await #end; }", when(self.is_fallible(), ")"));
    }
}
