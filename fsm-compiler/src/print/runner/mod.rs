//! The trees of futures that a machine gives a runner, and the way back for their results.

mod root;

use super::Printer;
use crate::ids::FunctionId;
use crate::program::{Kept, Op, Returns, Runner, Running};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{ActivityId, ChildId, ChildIds, Lending, MACHINE};

/// Writes the leaf with this number.
type Leaf<'w> = &'w dyn Fn(&mut Writer, usize);

/// A balanced tree, as rustc follows types only so deep.
fn tree(out: &mut Writer, start: usize, end: usize, leaf: Leaf<'_>) {
    match end - start {
        0 => put!(out, "$run::nothing()"),
        1 => leaf(out, start),
        count => {
            put!(out, "$run::Both::of(");
            tree(out, start, start + count / 2, leaf);
            put!(out, ",");
            tree(out, start + count / 2, end, leaf);
            put!(out, ")");
        }
    }
}

impl Printer<'_> {
    /// Defines `$Context` for a runner, and returns the lifetimes that this adds.
    fn define_run_context(&self, out: &mut Writer) -> String {
        let lifetimes = self.define_context(out);
        if self.layout.context.is_none() {
            out.define("Context", &"$run::NoContext");
        }
        lifetimes
    }

    fn children(&self) -> ChildIds {
        ChildIds::new(0, self.layout.children.len())
    }

    /// The variant of `__Source` for a child's results.
    fn source(&self, child: ChildId) -> String {
        format!("In_{}", self.child_name(child))
    }

    /// Defines `$Found`. Users' types may be private, so they are in a private field.
    pub(super) fn found_type(&self, out: &mut Writer) {
        let (all, start) = (self.layout.generics.set(true), out.mark());
        put!(out, "__Found");
        self.arguments(out, &all);
        out.define_since("Found", start);
        put!(out, "$allow $vis struct __Found");
        self.declare(out, "", "");
        put!(out, "(__Source");
        self.arguments(out, &all);
        put!(out, ") $where; $allow enum __Source");
        self.declare(out, "", "");
        put!(out, "$where {");
        if !self.layout.activities.is_empty() {
            put!(out, "Own($run::Offer<");
            self.owned_event_type(out);
            put!(out, ">),");
        }
        for child in self.children() {
            let ty = self.layout[child].ty;
            put_at!(
                out,
                ty.site().start,
                "#source((#key, $child::FoundOf<#ty>)),",
                self.source(child),
                self.key_type(child),
                *ty
            );
        }
        put!(
            out,
            "#unused }",
            when(
                !all.is_empty(),
                "Unused($child::Idle, ::core::marker::PhantomData<fn() -> $Machine>)"
            )
        );
    }

    pub(super) fn runner_impls(&self, out: &mut Writer, runner: &Runner<'_>) {
        let lifetimes = self.define_run_context(out);
        self.open_hidden_impl(out, &lifetimes, "", "$run::Works<$Machine, $Context>");
        self.define_receiver(out, "machine");
        put!(
            out,
            "#[inline] fn slots<'runner>(_: ::core::marker::PhantomData<(&'runner Self, &'runner $Context)>)
                -> impl $run::Starts<'runner, Self, $Context, Found = $Found> {"
        );
        self.slots(out, runner);
        put!(
            out,
            "} #[inline] fn listeners<'listening>(machine: &'listening mut Self, context: $Option<&'listening $Context>)
                -> impl $run::Polled<Found = $Found> {"
        );
        self.listeners(out, runner);
        put!(out, "} }");
        self.define_receiver(out, "self");
        if runner.is_root {
            self.root_impls(out, runner, &lifetimes);
        }
    }

    /// The machine's own part of a tree, unless there is none, and then each child's.
    fn whole_tree(
        &self,
        out: &mut Writer,
        has_own: bool,
        own: &dyn Fn(&mut Writer),
        child: &dyn Fn(&mut Writer, ChildId),
        untag: &str,
    ) {
        tree(out, !has_own as usize, 1 + self.layout.children.len(), &|out, part| {
            put!(out, "$run::tagged(");
            if part == 0 {
                own(out)
            } else {
                child(out, ChildId::at(part - 1))
            }
            let source =
                if part == 0 { "Own".to_owned() } else { self.source(ChildId::at(part - 1)) };
            out.define("Variant", &format!("__Source::{source}"));
            put!(out, ", |found| -> $Found { __Found($Variant(found)) }, #untag)", untag);
        });
    }

    fn slots(&self, out: &mut Writer, runner: &Runner<'_>) {
        let activity = |out: &mut Writer, index: usize| {
            let own = &self.program.chart.activities[index];
            if own.listens {
                return put!(out, "$run::listener_slot(#index)", index);
            }
            put!(out, "$run::task(#index,", index);
            match own.state {
                MACHINE => put!(out, "$None"),
                state => put!(out, "$Some($Id::#state)", self.layout[state].variant),
            }
            put_at!(
                out,
                self.layout.activities[index].future.site().start,
                ", |lent: $run::FieldsAndMutContextAreNotForATaskToKeep<'_, 'runner, Self, $Context>| {
                    let (machine, context) = (lent.0, lent.1);"
            );
            self.around(out, "", &runner.makers[index], "})");
        };
        let child = |out: &mut Writer, child: ChildId| {
            let (own, span) = (&self.layout[child], self.layout[child].ty.site().start);
            put_at!(
                out,
                span,
                "$run::child($run::#trees::<<#holder as $child::Holder>::Key, _, _>(|| <$run::WorkerOf<#ty> as $run::Works<#ty, _>>::slots(::core::marker::PhantomData)),",
                if own.key.is_some() { "keyed" } else { "single" },
                self.holder_type(child),
                *own.ty,
                *own.ty
            );
            put!(
                out,
                "|machine: &mut Self, context: $run::Access<'_, 'runner, $Context>, children| {"
            );
            self.around(out, "", &runner.visits[child.index()], "})");
        };
        self.whole_tree(
            out,
            !runner.makers.is_empty(),
            &|out| tree(out, 0, runner.makers.len(), &activity),
            &child,
            "|found: $Found| match found.0 { $Variant(own) => $Ok(own), other => $Err(__Found(other)) }",
        );
    }

    fn listeners(&self, out: &mut Writer, runner: &Runner<'_>) {
        let mut listeners = Vec::new();
        for activity in 0..runner.makers.len() {
            let own = &self.program.chart.activities[activity];
            if own.listens {
                listeners.push(activity);
                put!(out, "let mut #listener = $None;", variable("listener", activity));
            }
            if own.guard.is_some() {
                put!(out, "let mut #is_wanted = false;", variable("is_wanted", activity));
            }
        }
        for child in self.children() {
            let holder = if self.layout[child].key.is_some() { "Many" } else { "One" };
            put!(
                out,
                "let mut #listeners = $run::#holder::NONE;",
                variable("listeners", child.index()),
                holder
            );
        }
        self.ops(out, &runner.listeners);
        self.whole_tree(
            out,
            !listeners.is_empty(),
            &|out| {
                tree(out, 0, listeners.len(), &|out, leaf| {
                    variable("listener", listeners[leaf]).write(out)
                })
            },
            &|out, child| variable("listeners", child.index()).write(out),
            "()",
        );
    }

    pub(super) fn running(&self, out: &mut Writer, running: &Running<'_>, body: &[Op<'_>]) {
        match *running {
            Running::NameContext(kept) => self.name_context(out, kept),
            Running::AskListener(listener, guard) => {
                put!(out, "#is_wanted = {", variable("is_wanted", listener.index()));
                self.around(out, "", body, "let is_wanted: bool =");
                self.code(out, &guard.tokens, Returns::AsWritten);
                put!(out, "; is_wanted };");
            }
            Running::Listen(listener) => self.listen(out, listener, body),
            Running::StartChildren(child) => self.start_children(out, child),
            Running::ListenToChildren(child) => self.listen_to_children(out, child),
            Running::MatchFound => {
                self.around(out, "let mut full = $None; match found.0 {", body, "_ => {} }")
            }
            Running::Receive(step) => self.receive(out, step, body),
            Running::InChild(child) => {
                put!(out, "__Source::#source((own_key, found)) => {", self.source(child));
                self.around(out, "", body, "}");
            }
            Running::Deliver(child) => {
                put_at!(
                    out,
                    self.layout[child].ty.site().start,
                    "if let $Some(mut child) = <#ty as $child::Holder>::visit(#holder, &own_key) {",
                    self.holder_type(child),
                    *self.child_name(child)
                );
                self.open_visit(out, child, "begin", "key");
                self.call_child(out, child, "let back =", "deliver", "child, found", "report");
                put!(
                    out,
                    "full = back.map(|found| __Found(__Source::#source((::core::clone::Clone::clone(&own_key), found)))); }",
                    self.source(child)
                );
            }
        }
    }

    /// Offers one of the machine's own results, after the settling in `before`.
    fn receive(&self, out: &mut Writer, step: FunctionId, before: &[Op<'_>]) {
        let layout = self.layout;
        put!(
            out,
            "__Source::Own($run::Offer { activity, event, was_full }) =>
                if let $Some(ticket) = self.$activities.receive(activity, was_full) {"
        );
        if !before.is_empty() {
            // That settling may have ended the task's visit.
            self.around(
                out,
                "",
                before,
                "if ticket.is_some() && !self.$activities.has_finished(activity) {",
            );
            self.trace_event(out, "Dropped");
            put!(out, "} else");
        }
        put!(out, "{ match");
        self.call(out, step, "event");
        put!(out, "{");
        if layout.defers {
            self.succeeded(out, step, "$Outcome::Full(event)");
            put!(
                out,
                "if self.$deferred.has_room_for(activity) #own => {
                    let origin = $rt::Origin { is_task: ticket.is_some(), is_extra: self.$deferred.is_full() };",
                when(layout.forwards, "&& !self.$deferred.child_was_full()")
            );
            self.keep_event(out);
            put!(out, "self.$deferred.note_result(activity, origin); }");
        }
        self.succeeded(out, step, "$Outcome::Full(event)");
        put!(
            out,
            "=> full = $Some(__Found(__Source::Own(self.$activities.block(activity, ticket, event)))),"
        );
        self.trace_if_dropped(out, step);
        put!(out, "_ => {} } } }");
    }

    fn name_context(&self, out: &mut Writer, kept: Kept) {
        let Some(context) = self.layout.context else { return };
        let template = match kept {
            Kept::NotAtAll if context.is_mutable => "let #name = context.mutable();",
            Kept::NotAtAll => "let #name = context.shared();",
            Kept::ForTheVisit => "let #name = context.lasting();",
            Kept::WhileWaiting => "let $Some(#name) = context else { $unreachable };",
        };
        put!(out, template, *context.name);
        put!(out, "let _ = &#name;", *context.name);
    }

    fn listen(&self, out: &mut Writer, listener: ActivityId, body: &[Op<'_>]) {
        let index = listener.index();
        put!(out, "let [");
        for _ in 0..index {
            put!(out, "_,");
        }
        put!(out, "ref mut own, ..] = machine.$activities.0; if own.may_listen()");
        if self.layout.defers {
            put!(out, "&& machine.$deferred.has_extra_room(#index)", index);
        }
        if self.program.chart.activities[index].guard.is_some() {
            put!(out, "&& #is_wanted", variable("is_wanted", index));
        }
        put!(
            out,
            "{ #listener = $Some($run::listener(#index, own, {",
            variable("listener", index),
            index
        );
        self.around(out, "", body, "})); }");
    }

    /// Opens a loop over the children that may have listeners, or else any activity.
    fn each_child(&self, out: &mut Writer, child: ChildId, listens: bool) {
        put_at!(
            out,
            self.layout[child].ty.site().start,
            "for (key, child) in <#ty as $child::Holder>::sought::<#listens>(#holder) {",
            self.holder_type(child),
            listens,
            *self.child_name(child)
        );
    }

    /// What the child takes of the place that it is lent, as `&` or `&mut`.
    fn narrowed(&self, out: &mut Writer, child: ChildId, is_mutable: bool) {
        let (method, borrow) = if is_mutable { ("mutable", "&mut") } else { ("shared", "&") };
        self.lend_context(
            out,
            child,
            &format!("$run::Narrows<_, _>>::{method}"),
            borrow,
            &format!("{borrow} [(); 0]"),
        );
    }

    fn start_children(&self, out: &mut Writer, child: ChildId) {
        let start_each = |out: &mut Writer, access: &str| {
            self.each_child(out, child, false);
            put_at!(
                out,
                self.layout[child].ty.site().start,
                "children.start(key, child, $run::Access::#access(",
                access
            );
            self.narrowed(out, child, access == "Mutable");
            put!(out, ")); }");
        };
        match (self.program.chart.children[child.index()].lending, self.layout.context) {
            (Lending::SharedContext, Some(context)) => {
                put!(out, "if let $run::Access::Lasting(#name) = context {", *context.name);
                start_each(out, "Lasting");
                put!(out, "} else {");
                self.name_context(out, Kept::NotAtAll);
                start_each(out, "Shared");
                put!(out, "}");
            }
            (Lending::MutableContext, _) => {
                self.name_context(out, Kept::NotAtAll);
                start_each(out, "Mutable");
            }
            _ => start_each(out, "Mutable"),
        }
    }

    fn listen_to_children(&self, out: &mut Writer, child: ChildId) {
        let (ty, lending) =
            (self.layout[child].ty, self.program.chart.children[child.index()].lending);
        self.each_child(out, child, true);
        put_at!(
            out,
            ty.site().start,
            "#listeners.add(::core::clone::Clone::clone(key), <$run::WorkerOf<#ty> as $run::Works<#ty, _>>::listeners(child,",
            variable("listeners", child.index()),
            *ty,
            *ty
        );
        match (lending, self.layout.context) {
            (Lending::ListenedField, _) => {
                put!(out, "<$run::WorkerOf<#ty> as $run::Withholds<_>>::context()", *ty)
            }
            (Lending::SharedContext | Lending::MutableContext, Some(context)) => {
                put!(out, "match context { $Some(#name) => $Some(", *context.name);
                self.narrowed(out, child, false);
                put!(out, "), $None => $None }");
            }
            _ => {
                put!(out, "$Some(");
                self.narrowed(out, child, false);
                put!(out, ")");
            }
        }
        put!(out, ")); }");
    }
}

fn variable(stem: &str, number: usize) -> String {
    format!("{stem}_{number}")
}
