//! What a parent lends a child, and the calls that take none of users' values.

use super::Printer;
use super::diagnostics::compile_error;
use crate::ids::FunctionId;
use crate::program::{Chore, Returns, Step};
use crate::rust::calls::{leading_name, looks_like_a_variant};
use crate::rust::{Name, Pattern, token};
use crate::writer::{Piece, Text, Writer, when};
use fsm_chart::{ChildId, ChildIds};

impl Piece for Chore {
    fn write(&self, out: &mut Writer) {
        let name = ["Open", "Fire", "Frame(dt)", "Leave", "Recover"][*self as usize];
        put!(out, "$rt::Chore::#name", name);
    }
}

impl Printer<'_> {
    pub(super) fn child_name(&self, child: ChildId) -> &Name {
        self.layout[self.layout[child].field].name
    }

    pub(super) fn key_type(&self, child: ChildId) -> &dyn Piece {
        if let Some(key) = &self.layout[child].key { key.ty } else { &"()" }
    }

    pub(super) fn holder_type(&self, child: ChildId) -> &dyn Piece {
        self.layout[self.layout[child].field].ty
    }

    /// Takes the visit in the variable `child` apart.
    pub(super) fn open_visit(&self, out: &mut Writer, child: ChildId, method: &str, key: &str) {
        put!(out, when(!self.is_fallible(), "let errors = &mut $child::NoErrors;"));
        put_at!(
            out,
            self.layout[child].ty.site().start,
            "let (#key, child, report) = <#ty as $child::Holder>::#method(&mut child, errors);",
            key,
            self.holder_type(child),
            method
        );
    }

    /// A method of `Child` as a statement, with `key` in scope.
    pub(super) fn call_child(
        &self,
        out: &mut Writer,
        child: ChildId,
        result: &str,
        method: &str,
        arguments: &str,
        report: &str,
    ) {
        let (own, span) = (&self.layout[child], self.layout[child].ty.site().start);
        let (is_watched, starts) = (self.layout.is_watched, method == "start");
        put_at!(
            out,
            span,
            "#before #result",
            when(is_watched && !starts, "watch.before(child);"),
            result
        );
        let method = format!("{method}{}", when(self.layout.is_async, "_async"));
        put_at!(
            out,
            span,
            "<#ty as $rt::Child<_, _, _>>::#method(#arguments, (",
            *own.ty,
            method,
            arguments
        );
        let is_shared = own.lender.is_none()
            && matches!(self.layout.context, Some(context) if !context.is_mutable);
        let (has, borrow) = match (own.context, self.layout.context) {
            (None, None) => ("NoContext", ""),
            _ if is_shared => ("Shared", "&"),
            _ => ("Mutable", "&mut"),
        };
        self.lend_context(
            out,
            child,
            &format!("$child::Lends<$child::{has}, _, _>>::lend"),
            borrow,
            "()",
        );
        put!(out, ", &mut");
        match self.program.sinks[child.index()] {
            Some(sink) => {
                self.open_call(out, sink);
                put!(out, when(!self.callee(sink).params.is_empty(), "key,"));
                self.close_call(out, sink);
            }
            None => put!(out, "$child::Unused"),
        }
        put!(out, ", #report #watched)) $await;", report, when(is_watched, ".watched(watch)"));
        let after =
            if starts { "let child = watch.started(child);" } else { "watch.after(child);" };
        put_at!(out, span, when(is_watched, after));
        if self.is_fallible() && self.program.trace.is_some() {
            put!(out, "if errors.take_child_failure() {");
            self.trace(out, Step::ChildFailed(child));
            put!(out, "}");
        }
    }

    /// Hands the child's place, or else `nothing`, to a method of a trait of its `Kind`.
    pub(super) fn lend_context(
        &self,
        out: &mut Writer,
        child: ChildId,
        method: &str,
        borrow: &str,
        nothing: &str,
    ) {
        let (own, context) = (&self.layout[child], self.layout.context);
        let span = if let Some(place) = own.context { place.site() } else { own.ty.site() }.start;
        let key = match (own.key, own.context) {
            (Some(key), Some(place)) if place.names(&key.name.text) => Some(key.name),
            _ => None,
        };
        if let Some(name) = key {
            put!(out, "{ let #name = ::core::clone::Clone::clone(key);", *name);
        }
        put_at!(out, span, "<$child::KindOf<#ty> as #method(", *own.ty, method);
        match (own.context, context) {
            // A field or the context alone is a reference to its place.
            (Some(place), _) if matches!(&place.tokens[..], [only] if only.is_name()) => {
                put_at!(out, span, "#borrow *#place", borrow, place.tokens);
            }
            (Some(place), _) => put_at!(out, span, "#borrow (#place)", borrow, place.tokens),
            (None, Some(context)) => put_at!(out, span, "#borrow *#name", borrow, *context.name),
            (None, None) => put_at!(out, span, nothing),
        }
        put!(out, ") #end", when(key.is_some(), "}"));
    }

    pub(super) fn serve_order(&self, out: &mut Writer, child: ChildId) {
        let (ty, span) = (self.layout[child].ty, self.layout[child].ty.site().start);
        let mut fits = |parent: &str| {
            put_at!(
                out,
                span,
                "<$child::KindOf<#ty> as $child::Fits<$child::#parent>>::check();",
                *ty,
                parent
            )
        };
        if !self.layout.is_async {
            fits("Sync");
        }
        fits(if self.layout[child].emits.is_some() { "Emitting" } else { "Silent" });
        put_at!(
            out,
            span,
            "let chore = order.chore; while let $Some(mut child) = <#ty as $child::Holder>::next(#holder, &mut order) {",
            self.holder_type(child),
            *self.child_name(child)
        );
        if self.program.trace.is_some() {
            put!(out, "if let #leave = chore {", Chore::Leave);
            self.trace(out, Step::Stop(child));
            put!(out, "}");
        }
        self.open_visit(out, child, "resume", "key");
        self.call_child(out, child, "", "work", "child, chore", "report");
        put!(out, "}");
    }

    pub(super) fn run_child(&self, out: &mut Writer, child: ChildId, chore: Chore) {
        self.open_call(out, self.program.chores[child.index()]);
        put!(out, "$child::Order::of(#chore),", chore);
        self.close_order(out, child, self.child_name(child));
    }

    fn close_order(&self, out: &mut Writer, child: ChildId, holder: &dyn Piece) {
        put!(out, "#holder,", holder);
        if let Some(lender) = self.layout[child].lender {
            put!(out, "#name,", *self.layout[lender].name);
        }
        self.close_call(out, self.program.chores[child.index()]);
        put!(out, ";");
    }

    /// A statement, and then an `Option` of the child's parts.
    pub(super) fn leave_and_take(
        &self,
        out: &mut Writer,
        child: ChildId,
        holder: &dyn Piece,
        key: &str,
    ) {
        let span = self.layout[child].ty.site().start;
        self.open_call(out, self.program.chores[child.index()]);
        put!(out, "$child::Order::to_leave(::core::clone::Clone::clone(#key)),", key);
        self.close_order(out, child, holder);
        put_at!(
            out,
            span,
            "<#ty as $child::Holder>::take(#holder, #key)",
            self.holder_type(child),
            holder,
            key
        );
    }

    pub(super) fn offer_finished(
        &self,
        out: &mut Writer,
        child: ChildId,
        step: Option<FunctionId>,
    ) {
        let (name, is_traced) = (self.child_name(child), self.program.trace.is_some());
        put_at!(
            out,
            self.layout[child].ty.site().start,
            "if let $Some((key, finished)) = <#ty as $child::Holder>::first_finished(#holder) {
                rounds.take_finished(finished);
                let parts = {",
            self.holder_type(child),
            *name
        );
        self.leave_and_take(out, child, name, "&key");
        // A guard may have been waiting for the child's room.
        put!(out, "}; #wake", when(self.layout.defers_by_guard, "self.$deferred.wake_guarded();"));
        if let Some(step) = step {
            put!(
                out,
                "if let $Some(parts) = parts { #word",
                if is_traced { "if let" } else { "let _ =" }
            );
            if is_traced {
                self.succeeded(out, step, "false");
                put!(out, "= (");
            }
            self.call(out, step, "(key, parts)");
            put!(out, if is_traced { ") {" } else { ";" });
        }
        self.trace_drop(out, &format!("{name}.done"));
        put!(
            out,
            "#inner #outer continue; }",
            when(step.is_some() && is_traced, "}"),
            when(step.is_some(), "}")
        );
    }

    /// The pattern for a child's key and parts.
    pub(super) fn done_pattern(&self, out: &mut Writer, child: ChildId, pattern: &Pattern) {
        let ty = self.layout[child].ty;
        put!(
            out,
            "(#key #any, #any",
            pattern.key,
            when(pattern.key.is_empty(), "_"),
            when(pattern.tokens.is_empty(), "_")
        );
        pattern.write_with(out, &|out, alternative| {
            let (Some(name), fields) = (leading_name(alternative), alternative.last()) else {
                return alternative.write(out);
            };
            put_at!(
                out,
                name.span(),
                "$child::PartsOf::<#ty> { state: $child::StateOf::<#ty>::",
                *ty,
                *ty
            );
            put_at!(out, name.span(), "#name {", *name);
            let fields =
                if let Some(fields) = fields { token::list(fields.children()) } else { Vec::new() };
            for &field in &fields {
                if !matches!(field, [dots] if dots.is("..")) {
                    put!(out, "#field,", field);
                }
            }
            put!(out, ".. }, .. }");
        });
        put!(out, ")");
    }

    pub(super) fn match_output(&self, out: &mut Writer, child: ChildId) {
        let (own, span) = (&self.layout[child], self.layout[child].ty.site().start);
        let Some(emits) = own.emits else { return };
        put_at!(
            out,
            span,
            "use $child::Unwrapped as _; $core::sink(move |output: $child::OutputOf<'_, #ty>| {",
            *own.ty
        );
        if let Some(key @ crate::program::Key { is_named_by_arms: true, .. }) = own.key {
            put!(out, "let #name = ::core::clone::Clone::clone(key);", *key.name);
        }
        put_at!(out, emits.start, "match output.__open() {");
        for arm in &own.arms {
            arm.pattern.write_with(out, &|out, alternative| {
                if looks_like_a_variant(alternative) {
                    put_at!(out, alternative[0].span(), "$child::OutputOf::<#ty>::", *own.ty);
                }
                alternative.write(out);
            });
            if let Some(guard) = arm.guard {
                put!(out, "if");
                self.code(out, &guard.tokens, Returns::AsWritten);
            }
            put!(out, "=>");
            self.code(out, &arm.code.tokens, Returns::AsWritten);
            put!(out, ",");
        }
        put!(out, "}; })");
    }

    pub(super) fn show_child(&self, out: &mut Writer, child: ChildId, is_touched: bool) {
        let (own, name) = (&self.layout[child], self.child_name(child));
        put_at!(out, own.ty.site().start, "<#ty as $child::Holder>::", self.holder_type(child));
        match is_touched {
            true if own.is_in_view => {
                put_at!(out, own.ty.site().start, "take_part_in_view(#name, touch);", *name)
            }
            true => put_at!(out, own.ty.site().start, "take_part(#name, touch);", *name),
            false => put_at!(
                out,
                own.ty.site().start,
                "answer(#name, look, #slot, #earlier);",
                *name,
                own.slot.index(),
                own.earlier_slots
            ),
        }
    }

    /// What only rustc can tell of the children.
    pub(super) fn child_checks(&self, out: &mut Writer) {
        for child in ChildIds::new(0, self.layout.children.len()) {
            self.check_finals(out, child, false);
            if let Some(crate::program::Key { growable: Some(site), .. }) = self.layout[child].key {
                put!(out, "$core::__without_alloc! {");
                let message = "children with no limit need the feature `alloc`; add it to the `fsm-core` \
                               dependency, or set a limit, as in `[id: u16; 8]`";
                compile_error(out, site, message);
                put!(out, "}");
            }
        }
    }

    /// A generic child can be checked only in a function, when that is compiled.
    pub(super) fn check_finals(&self, out: &mut Writer, child: ChildId, in_function: bool) {
        let (own, generics) = (&self.layout[child], self.layout.generics);
        let is_generic = !generics.covers(&generics.set(false), &own.ty.tokens);
        if is_generic != in_function || out.is_for_editor {
            return;
        }
        for &name in &own.finals {
            let message = format!(
                "`{}` is not a final state of `{}`, so it never ends there; name one that is",
                name.word(),
                own.ty.text()
            );
            put!(out, if in_function { "const {" } else { "const _: () = {" });
            put_at!(
                out,
                own.ty.site().start,
                "if !$child::may_end_in(<#ty as $rt::Member>::OWN_CHART, #name) {",
                *own.ty,
                Text(name.word())
            );
            out.put_at(name.span(), "::core::panic!(\"{}\", #message)", &[&Text(&message)]);
            put!(out, "} };");
        }
    }
}
