//! The calls of a child that take users' values: starting it, and handing it an event.

use super::Child;
use crate::emit::body::Body;
use crate::emit::code::{self, Expansion};
use crate::emit::names::{ERR, NONE, OK, Placed, SOME};
use crate::emit::{Names, borrows, deferred, patterns, pauses, trace, when};
use crate::flow::{Borrows, Mode};
use crate::rust::calls::{lone_variant, without_last_comma};
use crate::rust::{ChildCall, Token, Verb, text, token};
use crate::spans;
use fsm_chart::{BranchId, ChildId, NodeId, TransitionId};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

/// The child that a call is for.
struct Callee<'a> {
    child: Child<'a>,
    /// The variable for its holder.
    variable: &'a dyn ToTokens,
    /// A reference to its key.
    key: TokenStream,
}

impl<'a> Callee<'a> {
    fn single(child: Child<'a>) -> Self {
        Callee { variable: child.name, child, key: quote!(&()) }
    }

    fn named(f: &Body<'a>, call: &ChildCall<'a>, within: Expansion) -> Option<Self> {
        let child = Child::new(f, f.model.child(within.state, call.name.word())?);
        let key = match call.key {
            None => quote!(&()),
            Some(_) if call.is_for_each() => quote!(&key),
            Some(brackets) => {
                let (ty, key) = (&child.key_type, code::expand(f, brackets.contents(), within));
                quote_spanned!(spans::at(brackets.span())=> &<#ty as ::core::clone::Clone>::clone(&(#key)))
            }
        };
        Some(Callee { child, variable: call.name, key })
    }

    /// Sends the event to the child. The expression's value is an `Outcome`.
    fn send(&self, f: &Body<'_>, event: &TokenStream) -> TokenStream {
        let Callee {
            child: whole @ Child { ty, holder, placed: Placed { span, child, .. }, .. },
            variable,
            key,
        } = self;
        let open = whole.open_borrow(f, "begin", "_");
        let call = whole.call(f, Some("outcome"), "handle", &quote_spanned!(*span=> child, event));
        let outcome = &f.names.outcome;
        let arms = quote_spanned! {*span=>
            (key, event) => match #holder::visit(#variable, key) {
                #SOME(mut child) => { #open #call outcome }
                #NONE => #outcome::Unhandled(event),
            }
        };
        let event = quote_spanned!(*span=> <#child::Expected<#ty>>::event(#event));
        quote!(match (#key, #event) { #arms })
    }

    /// Starts the child. The expression's value is a `Result`, with the arguments as its error. A
    /// wrong number of arguments is reported at `blamed`.
    fn start(&self, f: &Body<'_>, blamed: &Token, arguments: &TokenStream) -> TokenStream {
        let Callee {
            child: whole @ Child { ty, holder, placed: Placed { span, child, .. }, .. },
            variable,
            key,
        } = self;
        let arguments = quote_spanned!(spans::at(blamed.span())=> (#arguments));
        let (report, start) =
            (trace::report_in_call(f, trace::Step::Start(whole.id)), whole.call_start(f));
        let arms = quote_spanned! {*span=>
            (key, arguments) if #holder::has_room(#variable, key) => {
                #report #start
                #holder::insert(#variable, ::core::clone::Clone::clone(key), child);
                #OK(())
            }
            (_, arguments) => #ERR(arguments),
        };
        let arguments = quote_spanned!(*span=> <#child::Expected<#ty>>::arguments(#arguments));
        quote!(match (#key, #arguments) { #arms })
    }

    /// Stops the child. The expression's value is an `Option` of the child's parts.
    fn stop(&self, f: &Body<'_>) -> TokenStream {
        let (key, parts) = (&self.key, self.child.leave_and_take(f, self.variable, &quote!(key)));
        quote!(match #key { key => { #parts } })
    }
}

/// `send!`, `start!` or `stop!`, as one operand.
pub fn macro_call(f: &Body<'_>, verb: Verb, arguments: &Token, within: Expansion) -> TokenStream {
    let Some(call) = ChildCall::of(token::unwrapped(arguments.contents())) else {
        return TokenStream::new();
    };
    let Some(callee) = Callee::named(f, &call, within) else { return TokenStream::new() };
    let value = code::expand(f, call.rest, within);
    let call = match verb {
        Verb::Start => callee.start(f, arguments, &value),
        Verb::Stop => callee.stop(f),
        _ => callee.send(f, &value),
    };
    quote!((#call))
}

/// A `send!` whose outcome goes nowhere. It may be for all the children in a holder.
pub fn ignored_send(f: &Body<'_>, arguments: &Token, within: Expansion) -> TokenStream {
    let Some(call) = ChildCall::of(token::unwrapped(arguments.contents())) else {
        return TokenStream::new();
    };
    let Some(callee) = Callee::named(f, &call, within) else { return TokenStream::new() };
    let outcome = callee.send(f, &code::expand(f, call.rest, within));
    let report = trace::report_in_call(f, trace::Step::Dropped(&event_name(call.rest)));
    let send = if f.uses.trace {
        quote!(if !(#outcome).is_handled() { #report })
    } else {
        quote!(let _ = #outcome;)
    };
    if !call.is_for_each() {
        return quote!({ #send });
    }
    let (holder, name) = (&callee.child.holder, call.name);
    let each = quote_spanned! {callee.child.placed.span=>
        let mut last = #NONE;
        while let #SOME(key) = #holder::key_after(#name, last.as_ref()) { #send last = #SOME(key); }
    };
    quote!({ #each })
}

/// Only rustc knows a child's event, so a trace gets the variant as it is written.
fn event_name(event: &[Token]) -> String {
    let mut last = token::unwrapped(event);
    while matches!(last, [_, colons, ..] if colons.is("::")) {
        last = &last[2..];
    }
    lone_variant(last).map_or_else(|| text(event), |name| name.word().to_owned())
}

/// The start of each of a state's children that has no key.
pub fn start_singles(f: &Body<'_>, state: NodeId) -> Vec<TokenStream> {
    let start = |id: ChildId| {
        let (child, callee) = (&f.model[id], Callee::single(Child::new(f, id)));
        let borrow = borrows::borrow(
            f,
            &Borrows::of_child(f.model, id).and_code(f.model, child.arguments, Mode::Mutable),
        );
        let start = match child.arguments {
            Some(arguments) => {
                let code = &f.model[arguments].code;
                f.runs(code);
                let (brackets, list) =
                    (&code.tokens[0], without_last_comma(code.tokens[0].contents()));
                callee.start(f, brackets, &code::expand(f, list, Expansion::of(f, arguments)))
            }
            None => callee.start(f, &child.ty.tokens[0], &TokenStream::new()),
        };
        quote!(#borrow let _ = #start;)
    };
    f.model[state].children.filter(|&id| f.model[id].key.is_none()).map(start).collect()
}

/// Offers the event to a child, and returns the outcome unless the child gives the event back.
pub fn forward(f: &Body<'_>, id: TransitionId, borrows: &Borrows) -> TokenStream {
    let (Some(child), Some(pattern)) = (f.model[id].child, &f.model[id].pattern) else {
        return TokenStream::new();
    };
    let (Names { outcome, event, .. }, at) = (&f.names, pattern.site().start);
    let (Placed { span, child: path, .. }, event) =
        (f.names.placed(at), spans::moved(event.clone(), at));
    let forwards = quote_spanned!(span=> <#event as #path::ForwardEvent<_>>);
    let send = Callee::single(Child::new(f, child))
        .send(f, &quote_spanned!(span=> #forwards::to_child(event)));
    let answer = quote_spanned!(span=> #forwards::from_child(outcome));
    let taken = TokenStream::from_iter([
        when(f.uses.defers, || deferred::note_reason(f, "Child")),
        deferred::wake_guarded(f),
        trace::mark(f, BranchId::first(id)),
        trace::report(f, trace::Step::Transition(BranchId::first(id))),
    ]);
    let (pattern, borrow) = (patterns::event(f, pattern), borrows::borrow(f, borrows));
    let (rejected, reply) = (trace::report(f, trace::Step::Rejected(id)), f.ok(quote!(outcome)));
    let is_paused = pauses::is_paused(f, f.model[id].source).into_iter();
    quote! {
        match event {
            #pattern #(if !#is_paused)* => {
                #borrow
                let outcome = #send;
                match #answer {
                    #outcome::Unhandled(back) => event = back,
                    #outcome::Rejected(back) => { event = back; refusal.note(); #rejected }
                    outcome => { #taken return #reply; }
                }
            }
            _ => {}
        }
    }
}
