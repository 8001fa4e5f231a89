//! The calls of a child that take users' values: starting it, and handing it an event.
//!
//! All that names a child is placed on its type. rustc then reports a child that doesn't fit there,
//! and only once.

use super::Printer;
use crate::program::{Op, Returns, Step};
use crate::rust::calls::{lone_variant, without_last_comma};
use crate::rust::{ChildCall, Code, Pattern, Role, Token, Verb, text, token};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{ChildId, TransitionId};

/// Writes a part of a call.
type Part<'w> = &'w dyn Fn(&mut Writer);

impl Printer<'_> {
    /// `send!`, `start!` or `stop!`, as one operand.
    pub(super) fn child_call(
        &self,
        out: &mut Writer,
        role: Role,
        arguments: &Token,
        returns: Returns,
    ) {
        let Some(call) = ChildCall::of(token::unwrapped(arguments.children())) else { return };
        let Some(child) = self.layout.child(call.name) else { return };
        let key = |out: &mut Writer| match call.key {
            Some(_) if call.is_for_each() => put!(out, "&key"),
            Some(key) => {
                put_at!(
                    out,
                    key.span(),
                    "&<#ty as ::core::clone::Clone>::clone(&(",
                    self.key_type(child)
                );
                self.code(out, key.children(), returns);
                put!(out, "))");
            }
            None => put!(out, "&()"),
        };
        let value = |out: &mut Writer| self.code(out, call.rest, returns);
        put!(out, if role == Role::IgnoredSend { "{" } else { "(" });
        match role {
            Role::Call(Verb::Start) => {
                self.start(out, child, call.name, &key, (arguments, call.rest), returns)
            }
            Role::Call(Verb::Stop) => self.stop(out, child, call.name, &key),
            Role::Call(_) => self.send(out, child, call.name, &key, &value),
            _ if call.is_for_each() => {
                put_at!(
                    out,
                    self.layout[child].ty.site().start,
                    "let mut last = $None; while let $Some(key) = <#holder as $child::Holder>::key_after(#name, last.as_ref()) {",
                    self.holder_type(child),
                    *call.name
                );
                self.ignore(out, call.rest, &|out| self.send(out, child, call.name, &key, &value));
                put!(out, "last = $Some(key); }");
            }
            _ => self.ignore(out, call.rest, &|out| self.send(out, child, call.name, &key, &value)),
        }
        put!(out, if role == Role::IgnoredSend { "}" } else { ")" });
    }

    fn ignore(&self, out: &mut Writer, event: &[Token], send: Part<'_>) {
        if self.program.trace.is_none() {
            put!(out, "let _ =");
            send(out);
            return put!(out, ";");
        }
        put!(out, "if !(");
        send(out);
        put!(out, ").is_handled() {");
        // Only rustc knows the event, so a trace gets the variant as it is written.
        let mut last = token::unwrapped(event);
        while matches!(last, [_, colons, ..] if colons.is("::")) {
            last = &last[2..];
        }
        match lone_variant(last) {
            Some(name) => self.trace_drop(out, name.word()),
            None => self.trace_drop(out, &text(event)),
        }
        put!(out, "}");
    }

    fn send(
        &self,
        out: &mut Writer,
        child: ChildId,
        holder: &dyn Piece,
        key: Part<'_>,
        event: Part<'_>,
    ) {
        let (ty, span) = (self.layout[child].ty, self.layout[child].ty.site().start);
        put!(out, "match (");
        key(out);
        put_at!(out, span, ", <$child::Expected<#ty>>::event(", *ty);
        event(out);
        put_at!(
            out,
            span,
            ")) { (key, event) => match <#ty as $child::Holder>::visit(#holder, key) { $Some(mut child) => {",
            self.holder_type(child),
            holder
        );
        self.open_visit(out, child, "begin", "_");
        self.call_child(out, child, "let outcome =", "handle", "child, event", "report");
        put!(out, "outcome } $None => $Outcome::Unhandled(event), } }");
    }

    pub(super) fn start_child(&self, out: &mut Writer, child: ChildId, arguments: Option<&Code>) {
        let name = self.child_name(child);
        put!(out, "let _ =");
        let key: Part<'_> = &|out| put!(out, "&()");
        match arguments {
            Some(code) => {
                let given = (&code.tokens[0], without_last_comma(code.tokens[0].children()));
                self.start(out, child, name, key, given, Returns::AsWritten);
            }
            None => self.start(
                out,
                child,
                name,
                key,
                (&self.layout[child].ty.tokens[0], &[]),
                Returns::AsWritten,
            ),
        }
        put!(out, ";");
    }

    /// `arguments` has the token to blame for their number.
    fn start(
        &self,
        out: &mut Writer,
        child: ChildId,
        holder: &dyn Piece,
        key: Part<'_>,
        arguments: (&Token, &[Token]),
        returns: Returns,
    ) {
        let (ty, span) = (self.layout[child].ty, self.layout[child].ty.site().start);
        put!(out, "match (");
        key(out);
        put_at!(out, span, ", <$child::Expected<#ty>>::arguments(", *ty);
        put_at!(out, arguments.0.span(), "(");
        self.code(out, arguments.1, returns);
        put_at!(
            out,
            span,
            "))) { (key, arguments) if <#ty as $child::Holder>::has_room(#holder, key) => {",
            self.holder_type(child),
            holder
        );
        self.trace(out, Step::Start(child));
        let errors = if self.is_fallible() {
            "$child::Report::new(errors)"
        } else {
            "$child::Report::new(&mut $child::NoErrors)"
        };
        self.call_child(out, child, "let child =", "start", "arguments", errors);
        put_at!(
            out,
            span,
            "<#ty as $child::Holder>::insert(#holder, ::core::clone::Clone::clone(key), child);
            $Ok(()) } (_, arguments) => $Err(arguments), }",
            self.holder_type(child),
            holder
        );
    }

    fn stop(&self, out: &mut Writer, child: ChildId, holder: &dyn Piece, key: Part<'_>) {
        put!(out, "match");
        key(out);
        put!(out, "{ key => {");
        self.leave_and_take(out, child, holder, "key");
        put!(out, "} }");
    }

    pub(super) fn forward(
        &self,
        out: &mut Writer,
        (child, id): (ChildId, TransitionId),
        pattern: &Pattern,
        borrow: &[Op<'_>],
    ) {
        let (layout, span) = (self.layout, pattern.site().start);
        put!(out, "match event {");
        self.event_pattern(out, pattern);
        self.around(out, "=> {", borrow, "let outcome =");
        self.send(out, child, self.child_name(child), &|out| put!(out, "&()"), &|out| {
            put_at!(out, span, "<$Event as $child::Forwards<_>>::to_child(event)");
        });
        put_at!(out, span, "; match <$Event as $child::Forwards<_>>::from_child(outcome) {");
        put!(
            out,
            "$Outcome::Unhandled(back) => event = back,
            $Outcome::Rejected(back) => { event = back; refusal.note();"
        );
        self.trace(out, Step::Rejected(id));
        put!(
            out,
            "} outcome => { #reason #wake",
            when(layout.defers, "self.$deferred.note($rt::Reason::Child);"),
            when(layout.defers_by_guard, "self.$deferred.wake_guarded();")
        );
        self.trace(out, Step::Transition(id, 0));
        put!(out, "return");
        self.success(out, "outcome");
        put!(out, "; } } } _ => {} }");
    }
}
