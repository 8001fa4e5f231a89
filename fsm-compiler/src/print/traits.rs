//! The machine's implementations of `fsm-core`'s traits, which forward to its own methods.

use super::Printer;
use crate::program::{Completeness, EventType};
use crate::rust::{Type, WithLifetimes, lifetime_name};
use crate::writer::{Piece, Writer, when};
use fsm_chart::MACHINE;

impl Printer<'_> {
    pub(super) fn trait_impls(&self, out: &mut Writer) {
        self.open_impl(out, "", "", "$core::Machine");
        put!(
            out,
            "type StateId = $Id;
            const CHART: &'static $core::Chart = Self::CHART;
            #[inline] fn is_in(&self, id: $Id) -> bool { Self::is_in(self, id) } }"
        );
        self.status_impl(out);
        let lifetimes = self.define_context(out);
        self.update_impls(out, &lifetimes);
        self.handle_impl(out, lifetimes);
    }

    /// With more parameters as for [`Self::declare`].
    fn open_impl(&self, out: &mut Writer, lifetimes: &str, types: &str, name: &str) {
        put!(out, "#[automatically_derived]");
        self.open_bare_impl(out, lifetimes, types, name);
    }

    /// The same for a trait of the runtime, which the machine's documentation must not list.
    pub(super) fn open_hidden_impl(
        &self,
        out: &mut Writer,
        lifetimes: &str,
        types: &str,
        name: &str,
    ) {
        put!(out, "#[doc(hidden)]");
        self.open_bare_impl(out, lifetimes, types, name);
    }

    fn open_bare_impl(&self, out: &mut Writer, lifetimes: &str, types: &str, name: &str) {
        put!(out, "$allow impl");
        self.declare(out, lifetimes, types);
        put!(out, "#name for $Machine $where {", name);
    }

    fn status_impl(&self, out: &mut Writer) {
        self.open_impl(out, "", "", "$core::Status");
        put!(
            out,
            "fn is_finished(&self) -> bool { Self::is_finished(self) } fn is_idle(&self) -> bool {"
        );
        self.is_idle(out);
        put!(out, "}");
        if self.layout.timer_slots > 0 || self.layout.is_parent() {
            put!(
                out,
                "fn next_timeout(&self) -> $Option<$Duration> { Self::next_timeout(self) }
                fn pass_time(&mut self, dt: $Duration) { #pass; }",
                if self.layout.is_parent() {
                    "$child::family::pass_time(self, dt)"
                } else {
                    "self.$timers.pass(dt)"
                }
            );
        }
        put!(out, "}");
    }

    fn is_idle(&self, out: &mut Writer) {
        let mut joint = "";
        let mut test = |out: &mut Writer, test: &str| {
            put!(out, "#and #test", std::mem::replace(&mut joint, "&&"), test)
        };
        if self.layout.can_be_poisoned() {
            test(out, "!self.is_poisoned()");
        }
        match self.program.busy[..] {
            _ if self.program.completeness != Completeness::Whole => {}
            [] => {}
            [MACHINE, ..] => test(out, "Self::is_finished(self)"),
            _ => {
                test(out, "!");
                self.is_in_any(out, "$state", &self.program.busy);
            }
        }
        if self.layout.defers {
            test(out, "!self.$deferred.has_due()");
        }
        if self.layout.unheard_room > 0 {
            test(out, "self.$unheard.is_empty()");
        }
        if self.layout.is_parent() {
            test(out, "$child::family::children_are_idle(self)");
        }
        put!(out, when(joint.is_empty(), "true"));
    }

    /// Defines `$Context` as the traits see it, and `$ctx` and `$out` as the arguments, if the
    /// machine's own methods take them. Returns the lifetimes that this adds.
    pub(super) fn define_context(&self, out: &mut Writer) -> String {
        let (start, mut lifetimes) = (out.mark(), String::new());
        out.define("ctx", &when(self.layout.context.is_some(), "ctx,"));
        out.define("out", &when(self.layout.has_outputs(), "out"));
        if let Some(context) = self.layout.context {
            for number in 0..context.ty.elided_lifetimes() {
                lifetimes.push_str(&lifetime_name("ctx", number));
                lifetimes.push(',');
            }
            if is_unbounded_object(context.ty) {
                lifetimes.push_str("'object,");
                put!(out, "(#object + 'object)", WithLifetimes(context.ty.bare(), "ctx"));
            } else {
                WithLifetimes(&context.ty.tokens, "ctx").write(out);
            }
        } else {
            put!(out, "__C");
        }
        out.define_since("Context", start);
        lifetimes
    }

    /// The parameters that the machine's traits are implemented for all values of.
    fn free_types(&self) -> String {
        let context = when(self.layout.context.is_none(), "__C: ?::core::marker::Sized,");
        format!("{context} __S {},", when(self.layout.has_outputs(), ": $Sink"))
    }

    fn update_impls(&self, out: &mut Writer, lifetimes: &str) {
        let returns = when(self.is_fallible(), "-> $Result<(), $Error>");
        let arguments =
            format!("$Context, __S {}", when(self.is_fallible(), ", $Result<(), $Error>"));
        let name = format!("$core::{}Update<{arguments}>", when(self.layout.is_async, "Async"));
        self.open_impl(out, lifetimes, &self.free_types(), &name);
        put!(
            out,
            "#[inline] $async fn update(&mut self, dt: $Duration, ctx: &mut $Context, out: &mut __S) #returns {
                Self::update(self, dt, $ctx $out) $await
            }
            $async fn reset(&mut self, ctx: &mut $Context, out: &mut __S) #returns { Self::reset(self, $ctx $out) $await } }",
            returns,
            returns
        );
        let is_mutable = matches!(self.layout.context, Some(context) if context.is_mutable);
        if !self.layout.is_async && !is_mutable {
            let name = format!("$core::UpdateShared<{arguments}>");
            self.open_impl(out, lifetimes, &self.free_types(), &name);
            put!(
                out,
                "#[inline] fn update_shared(&mut self, dt: $Duration, ctx: &$Context, out: &mut __S) #returns {
                    Self::update(self, dt, $ctx $out)
                } }",
                returns
            );
        }
    }

    fn handle_impl(&self, out: &mut Writer, mut lifetimes: String) {
        let (has_events, is_fallible) =
            (!matches!(self.layout.event_type.ty, EventType::None), self.is_fallible());
        lifetimes.push_str(&self.event_lifetimes());
        // One without events takes any, so that it can stand among machines that do.
        let types = format!("{}{}", self.free_types(), when(!has_events, "__E,"));
        out.define("Taken", &if has_events { "$Event" } else { "__E" });
        out.define(
            "Reply",
            &if is_fallible { "$Result<$Outcome<$Taken>, $Error>" } else { "$Outcome<$Taken>" },
        );
        let name = format!(
            "$core::{}Handle<$Taken, $Context, __S {}>",
            when(self.layout.is_async, "Async"),
            when(is_fallible, ", $Reply")
        );
        self.open_impl(out, &lifetimes, &types, &name);
        let body = match (has_events, is_fallible) {
            (true, _) => "Self::handle(self, event, $ctx $out) $await",
            (false, true) => "$Ok($Outcome::Unhandled(event))",
            (false, false) => "$Outcome::Unhandled(event)",
        };
        put!(
            out,
            "#[inline] $async fn handle(&mut self, event: $Taken, ctx: &mut $Context, out: &mut __S) -> $Reply { #body } }",
            body
        );
    }
}

/// In an `impl` header, such a trait object would have to be `'static`.
fn is_unbounded_object(ty: &Type) -> bool {
    let (tokens, mut has_bound) = (ty.bare(), false);
    for index in 1..tokens.len() {
        has_bound |= tokens[index - 1].is("+") && tokens[index].is("'");
    }
    tokens[0].is("dyn") && !has_bound
}
