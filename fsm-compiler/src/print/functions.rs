//! Signatures and calls. This is where `async`, the context, the queue and errors are threaded.

use super::Printer;
use super::types::forward;
use crate::ids::FunctionId;
use crate::program::{Api, Do, Form, Function, Op, Output, Param, Purpose, Receiver, Storage};
use crate::rust::{Type, token};
use crate::writer::{Piece, Text, Writer, when};
use fsm_chart::{NodeId, Tree};
use proc_macro2::Span;

impl<'p> Printer<'p> {
    pub(super) fn functions(&self, out: &mut Writer) {
        for &api in &[Api::New, Api::Handle, Api::Can, Api::Update, Api::Advance, Api::CatchUp] {
            self.each_function(out, &|purpose| matches!(purpose, Purpose::Api(own) if own == api));
        }
        self.queries(out);
        self.each_function(out, &|purpose| matches!(purpose, Purpose::Api(Api::Reset | Api::Stop)));
        self.parts_method(out);
        self.each_function(out, &|purpose| {
            matches!(purpose, Purpose::Api(Api::ChangeState | Api::FromParts))
        });
        self.each_function(out, &|purpose| matches!(purpose, Purpose::Step));
        self.each_function(out, &|purpose| matches!(purpose, Purpose::Action));
        self.each_function(out, &|purpose| {
            matches!(
                purpose,
                Purpose::Value | Purpose::Check | Purpose::Sink(_) | Purpose::Trace(_)
            )
        });
        self.trigger_function(out);
        self.detach_function(out);
        self.table(out);
    }

    pub(super) fn each_function(&self, out: &mut Writer, is_wanted: &dyn Fn(Purpose<'_>) -> bool) {
        for function in &self.program.functions {
            if is_wanted(function.purpose) {
                self.function(out, function);
            }
        }
    }

    pub(super) fn callee(&self, function: FunctionId) -> &'p Function<'p> {
        &self.program.functions[function.index()]
    }

    fn function(&self, out: &mut Writer, function: &Function<'_>) {
        let (needs, is_api) = (function.needs, matches!(function.purpose, Purpose::Api(_)));
        let can_fail = function.can_fail || is_api && self.is_fallible();
        let is_for_parent = matches!(function.purpose, Purpose::Child);
        let starts_call = is_api || is_for_parent;
        match function.purpose {
            Purpose::Api(api) => api_head(out, api, function),
            Purpose::Trace(attrs) => forward(out, attrs, ""),
            _ => put!(out, "#[inline]"),
        }
        self.signature(out, function, &function.name, needs.watch && !starts_call);
        if needs.watch && matches!(function.purpose, Purpose::Api(Api::New)) {
            self.new_for_parent(out, function);
        } else {
            put!(out, when(needs.watch && is_api, "let watch = $run::Watch::NONE;"));
        }
        if starts_call && needs.queue {
            let grows =
                when(self.layout.is_parent(), "const { $rt::has_unlimited_children(Self::CHART) }");
            put!(out, "let raised = &mut $rt::#queue::<", self.queue_type());
            self.event_type(out, "'_");
            put!(out, ", $Id, #room>::new($name, #grows);", self.program.chart.queue, grows);
        }
        if starts_call && needs.requests {
            put!(
                out,
                "let requests = &mut $rt::Requests::<#count>::none();",
                self.layout.named_timers.len()
            );
        }
        put!(out, when(is_api && needs.errors, "let errors = &mut $rt::Errors::<$Error>::none();"));
        if is_for_parent {
            self.open_child_method(out, needs);
        }
        let finished =
            if let [Param::Finished(child)] = function.params[..] { Some(child) } else { None };
        let printer = Printer { can_fail, has_errors: needs.errors, finished, ..*self };
        for param in &function.params {
            // An `async fn` binds its parameters again, where lints take them for the user's.
            if let (Param::Field(field), [Op { kind: Do::Stub, .. }]) = (*param, &function.body[..])
            {
                put!(out, "let _ = &#name;", *self.layout[field].name);
            }
        }
        if let Some(child) = finished {
            self.check_finals(out, child, true);
        }
        if matches!(function.output, Output::Machine) {
            printer.in_constructor(out, &function.body);
        } else if let (Output::OptionalDuration(span), [before @ .., value]) =
            (function.output, &function.body[..])
        {
            printer.ops(out, before);
            put_at!(out, span, "$rt::Delay::or_none(");
            printer.op(out, value);
            put!(out, ")");
        } else {
            printer.ops(out, &function.body);
        }
        put!(out, "}");
    }

    fn queue_type(&self) -> &'static str {
        if self.layout.is_parent() { "Growing" } else { "Raised" }
    }

    /// With the opening brace.
    fn signature(&self, out: &mut Writer, function: &Function<'_>, name: &str, takes_watch: bool) {
        let (needs, is_api) = (function.needs, matches!(function.purpose, Purpose::Api(_)));
        let is_for_parent = matches!(function.purpose, Purpose::Child);
        let starts_call = is_api || is_for_parent;
        put!(
            out,
            "#constant #async fn #name",
            when(function.is_const, "const"),
            when(needs.awaits || starts_call && self.layout.is_async, "async"),
            name
        );
        let takes_event = matches!(function.params[..], [Param::Event { .. } | Param::LentEvent]);
        if needs.queue && !starts_call || takes_event && !is_for_parent {
            self.declare_event_lifetimes(out);
        }
        self.params(out, function, is_api, takes_watch);
        if function.can_fail || is_api && self.is_fallible() {
            put!(out, "-> $Result<");
            self.output(out, function.output);
            put!(out, ", $Error>");
        } else if !matches!(function.output, Output::Nothing) {
            put!(out, "->");
            self.output(out, function.output);
        }
        put!(out, "{");
    }

    /// Ends `new` with a call of a twin that a parent can give its watch, and begins that.
    fn new_for_parent(&self, out: &mut Writer, new: &Function<'_>) {
        put!(out, "Self::__new(");
        for param in &new.params {
            if let Param::Field(field) = *param {
                put!(out, "#name,", *self.layout[field].name);
            }
        }
        match self.layout.context {
            Some(context) if new.needs.context => put!(out, "#name,", *context.name),
            Some(_) => put!(out, "_ctx,"),
            None => {}
        }
        put!(out, "$run::Watch::NONE, #out).await }", when(self.layout.has_outputs(), "out"));
        self.signature(out, new, "__new", true);
    }

    /// Where the machine is a variable.
    pub(super) fn in_constructor(&self, out: &mut Writer, ops: &[Op<'_>]) {
        self.define_receiver(out, "machine");
        self.ops(out, ops);
        self.define_receiver(out, "self");
    }

    fn params(&self, out: &mut Writer, function: &Function<'_>, is_api: bool, takes_watch: bool) {
        put!(
            out,
            match function.receiver {
                Receiver::None => "(",
                Receiver::Shared => "(&self,",
                Receiver::Mutable => "(&mut self,",
                Receiver::Owned => "(mut self,",
            }
        );
        for &param in &function.params {
            self.param(out, param);
            put!(out, ",");
        }
        if let Purpose::Child = function.purpose {
            let context = if function.needs.context { self.layout.context } else { None };
            self.lent_param(
                out,
                if let Some(context) = context { context.name } else { &"_" },
                function.needs,
            );
            return put!(out, ")");
        }
        match self.layout.context {
            Some(context) if function.needs.context => put!(out, "#name:", *context.name),
            Some(_) if is_api => put!(out, if function.needs.watch { "_ctx:" } else { "_:" }),
            _ => {}
        }
        let only_looks = matches!(function.purpose, Purpose::Api(Api::Can));
        if let (Some(context), true) = (self.layout.context, function.needs.context || is_api) {
            put!(out, if context.is_mutable && !only_looks { "&mut" } else { "&" });
            lent_type(out, context.ty);
            put!(out, ",");
        }
        put!(out, when(takes_watch, "watch: $run::Watch<'_>,"));
        if function.needs.requests && !is_api {
            put!(out, "requests: &mut $rt::Requests<#count>,", self.layout.named_timers.len());
        }
        if function.needs.queue && !is_api {
            put!(
                out,
                "raised: &mut $rt::#queue<$Event, $Id, #room>,",
                self.queue_type(),
                self.program.chart.queue
            );
        }
        put!(
            out,
            "#errors #out )",
            when(function.needs.errors && !is_api, "errors: &mut $rt::Errors<$Error>,"),
            when(
                function.needs.sink || is_api && !only_looks && self.layout.has_outputs(),
                "out: &mut impl $Sink"
            )
        );
    }

    fn param(&self, out: &mut Writer, param: Param<'_>) {
        match param {
            Param::Event { is_mutable } => {
                put!(out, "#mutable event: $Event", when(is_mutable, "mut"))
            }
            Param::LentEvent => put!(out, "event: &$Event"),
            Param::Dt => put!(out, "dt: $Duration"),
            Param::Slot => put!(out, "slot: usize"),
            Param::Done => put!(out, "done_state: $Id"),
            Param::States => put!(out, "states: &[$Id]"),
            Param::State => put!(out, "state: $State"),
            Param::Parts => put!(out, "parts: $Parts"),
            Param::Field(field) => {
                put!(out, "#name: #ty", *self.layout[field].name, *self.layout[field].ty)
            }
            Param::LentField(field) => {
                put!(out, "#name: &", *self.layout[field].name);
                lent_type(out, self.layout[field].ty);
            }
            Param::Memory(history) => {
                put!(out, "#name: &", self.layout[history].holder);
                self.history_type(out, history);
            }
            Param::Step(name) => put!(out, "#name: $core::Step", *name),
            Param::ChangedField(field) => {
                put!(out, "#name: &mut", *self.layout[field].name);
                lent_type(out, self.layout[field].ty);
            }
            Param::Order(child) => {
                put!(out, "mut order: $child::Order<#key>", self.key_type(child))
            }
            Param::Key(child) => put!(out, "key: &$rt::Same<#key>", self.key_type(child)),
            Param::Finished(child) => {
                let ty = self.layout[child].ty;
                put_at!(
                    out,
                    ty.site().start,
                    "mut event: (#key, $child::PartsOf<#ty>)",
                    self.key_type(child),
                    *ty
                );
            }
            Param::Chore => put!(out, "chore: $rt::Chore"),
            Param::Found => put!(out, "found: $Found"),
            Param::Look => put!(out, "look: &mut $child::family::Look<'_>"),
            Param::Touch => put!(out, "touch: $child::family::Touch"),
        }
    }

    pub(super) fn context_type(&self, out: &mut Writer) {
        if let Some(context) = self.layout.context {
            put!(out, if context.is_mutable { "&mut" } else { "&" });
            lent_type(out, context.ty);
        }
    }

    fn output(&self, out: &mut Writer, output: Output) {
        match output {
            Output::Nothing => put!(out, "()"),
            Output::Outcome => put!(out, "$Outcome<$Event>"),
            Output::Taken => put!(out, "bool"),
            Output::Found => put!(out, "$Option<$Found>"),
            Output::Machine => put!(out, "Self"),
            Output::Parts => put!(out, "$Parts"),
            Output::Duration(span) => {
                out.put_at(Span::call_site().located_at(span), "::core::time::Duration", &[])
            }
            Output::OptionalDuration(_) => put!(out, "$Option<$Duration>"),
            Output::Field(field) => self.layout[field].ty.write(out),
            Output::Inside(_) if self.layout.storage == Storage::LeafId => put!(out, "$Id"),
            Output::Inside(state) if self.tree.is_parallel(state) => self.regions_type(out, state),
            Output::Inside(state) => self.children_type(out, state),
            Output::Sink(child) => {
                let ty = self.layout[child].ty;
                put_at!(
                    out,
                    ty.site().start,
                    "impl for<'__out> ::core::iter::Extend<$child::OutputOf<'__out, #ty>>",
                    *ty
                );
            }
        }
    }

    /// A tuple, except that one region stands alone.
    fn regions_type(&self, out: &mut Writer, parallel: NodeId) {
        let mut joint = "";
        put!(out, "(");
        for region in self.tree.children(parallel) {
            if self.layout[region].form != Form::Nothing {
                put!(out, std::mem::replace(&mut joint, ","));
                self.region_type(out, region);
            }
        }
        put!(out, ")");
    }

    /// A call, up to its own arguments.
    pub(super) fn open_call(&self, out: &mut Writer, function: FunctionId) {
        let callee = self.callee(function);
        put!(
            out,
            if callee.receiver == Receiver::None { "Self::#name(" } else { "$self.#name(" },
            callee.name
        );
    }

    /// What the callee needs, and the end of the call.
    pub(super) fn close_call(&self, out: &mut Writer, function: FunctionId) {
        let needs = self.callee(function).needs;
        if let (Some(context), true) = (self.layout.context, needs.context) {
            put!(out, "#context,", *context.name);
        }
        put!(
            out,
            "#watch #requests #raised #errors #out) #awaited",
            when(needs.watch, "watch,"),
            when(needs.requests, "requests,"),
            when(needs.queue, "raised,"),
            when(needs.errors, "errors,"),
            when(needs.sink, "out"),
            when(needs.awaits, ".await")
        );
    }

    /// A call as an expression. If the callee can fail, its error is kept and the value is an
    /// `Option`.
    pub(super) fn call(&self, out: &mut Writer, function: FunctionId, argument: &str) {
        let can_fail = self.callee(function).can_fail;
        put!(out, when(can_fail, "{ let result ="));
        self.open_call(out, function);
        put!(out, "#argument #comma", argument, when(!argument.is_empty(), ","));
        self.close_call(out, function);
        match (can_fail, self.program.trace) {
            (false, _) => {}
            (true, None) => put!(out, "; errors.note(result) }"),
            (true, Some(trace)) => {
                put!(out, "; let noted = errors.note(result); if noted.is_none() {");
                self.call(out, trace, "errors.site");
                put!(out, "; } noted }");
            }
        }
    }

    /// Matches the value of a [`call`](Self::call) that succeeded.
    pub(super) fn succeeded(&self, out: &mut Writer, function: FunctionId, pattern: &str) {
        put!(
            out,
            if self.callee(function).can_fail { "$Some(#pattern)" } else { "#pattern" },
            pattern
        );
    }
}

fn api_head(out: &mut Writer, api: Api, function: &Function<'_>) {
    let text = match api {
        Api::New => " Creates the machine and enters its initial state.",
        Api::Handle => " Offers an event to the active states. One that isn't taken comes back.",
        Api::Update => {
            " Runs one frame: the timers due within `dt`, `on update`, then the `update` blocks."
        }
        Api::Advance => " Lets `dt` pass, and fires the timers due within it.",
        Api::CatchUp => {
            " Lets `dt` pass at once. Each timer due within it fires once, and new ones count from its end."
        }
        Api::Can => " Whether the active states would take or defer the event. Only guards run.",
        Api::Reset => {
            " Leaves the active states and enters the initial one. The machine's own fields stay."
        }
        Api::Stop => " Runs every `exit`, and returns what is left.",
        Api::ChangeState => {
            " Leaves the active states and enters the given ones, whatever the chart says."
        }
        Api::FromParts => " Resumes with no action run and the timers started afresh.",
    };
    let is_hot = matches!(api, Api::Handle | Api::Update | Api::Advance) && function.body.len() > 1
        || api == Api::Handle;
    // These two get round the chart.
    let is_public = !matches!(api, Api::ChangeState | Api::FromParts);
    put!(
        out,
        "#[doc = #text] #inline #vis",
        Text(text),
        when(is_hot, "#[inline]"),
        when(is_public, "pub")
    );
}

/// A type behind a reference parameter. Clippy would ask a function that only reads a `&Vec` to take
/// a slice, which users can't change, so such a type goes through an alias.
fn lent_type(out: &mut Writer, ty: &Type) {
    let tokens = ty.bare();
    let is_container =
        match tokens.split_at(token::position(tokens, &["<"]).unwrap_or(tokens.len())).0 {
            [.., name] => name.is_any(&["Vec", "String", "PathBuf", "Cow"]),
            [] => false,
        };
    put!(out, if is_container { "$rt::Same<#ty>" } else { "#ty" }, *ty);
}
