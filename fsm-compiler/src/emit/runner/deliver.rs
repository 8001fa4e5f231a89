//! The method through which a runner hands a machine the result of a future.

use super::{Runner, source};
use crate::emit::body::Body;
use crate::emit::children::{self, Child};
use crate::emit::names::{NONE, OPTION, SOME};
use crate::emit::settling::{self, HANDLE};
use crate::emit::{Names, borrows, deferred, joined, number, pauses, trace, when};
use crate::flow::Borrows;
use fsm_chart::{ChildId, MACHINE, Rules};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

impl Runner<'_> {
    /// The method doesn't settle first, since that could leave the state that the result belongs
    /// to. It gives the result back if the outcome is `Full`, or if the result's state is paused.
    pub fn deliver_method(&self) -> TokenStream {
        let (cx, delivery) = (self.cx, &self.delivery);
        let f = Body::new(cx);
        let own_arm = (cx.uses.activities > 0).then(|| receive(&f));
        let arms: TokenStream =
            own_arm.into_iter().chain(cx.model.all_children().map(|id| pass_on(&f, id))).collect();
        when(!arms.is_empty(), || {
            let (check, wake) =
                (f.check_poison(), when(cx.uses.children, || deferred::wake_guarded(&f)));
            let settle = settling::after_step(&f);
            let statements = quote!(#check let mut full = #NONE; match delivery.0 { #arms _ => {} } #wake #settle);
            let result = (quote!(#OPTION<#delivery>), quote!(full));
            children::trait_method(
                &f,
                "deliver",
                &quote!(delivery: #delivery),
                &statements,
                Some(result),
            )
        })
    }
}

/// The arm for the machine's own results.
fn receive(f: &Body<'_>) -> TokenStream {
    let (Names { rt, run, outcome, .. }, activities) = (&f.names, f.activities());
    let (step, full) =
        (f.call(HANDLE, [quote!(event)]), f.succeeded(HANDLE, quote!(#outcome::Full(event))));
    let defer = when(f.uses.defers, || {
        let (deferred, is_ours, keep) =
            (f.deferred(), deferred::and_no_child_was_full(f), deferred::keep(f));
        quote! {
            #full if #deferred.has_room_for(activity) #is_ours => {
                let origin = #rt::Origin { is_task: ticket.is_some(), is_extra: #deferred.is_full() };
                #keep
                #deferred.note_result(activity, origin);
            }
        }
    });
    let (dropped, block) = (settling::report_if_dropped(f), block(f));
    let offer = quote! {
        match #step {
            #defer
            #full => #block,
            #dropped
            _ => {}
        }
    };
    let offer = if f.uses.defers_by_guard { after_those_waiting(f, &offer) } else { offer };
    let paused =
        is_activity_paused(f, &quote!(result.activity)).map(|test| give_back(&quote!(Own), &test));
    quote! {
        #paused
        __Source::Own(#run::ActivityResult { activity, event, was_full }) => {
            if let #SOME(ticket) = #activities.receive(activity, was_full) { #offer }
        }
    }
}

/// Gives back the `event` of a result that has been received.
fn block(f: &Body<'_>) -> TokenStream {
    let activities = f.activities();
    quote!(full = #SOME(__Delivery(__Source::Own(#activities.block(activity, ticket, event)))))
}

/// An arm that gives a result from this variant of `__Source` back as it is, if the test holds.
fn give_back(source: &dyn ToTokens, test: &TokenStream) -> TokenStream {
    quote!(__Source::#source(result) if #test => full = #SOME(__Delivery(__Source::#source(result))),)
}

/// Whether the task or listener with this number is in a paused state, if any can be.
fn is_activity_paused(f: &Body<'_>, activity: &TokenStream) -> Option<TokenStream> {
    let tests = f.model.all_activities().filter_map(|id| {
        let (number, is_paused) =
            (number(id.index()), pauses::is_active_and_paused(f, f.model[id].state)?);
        Some(quote!(#activity == #number && #is_paused))
    });
    Some(joined(tests, &quote!(||))).filter(|tests| !tests.is_empty())
}

/// An event that a guard may defer comes after those that already wait, as it would in `handle`.
/// Settling for them may leave or pause the task's state.
fn after_those_waiting(f: &Body<'_>, offer: &TokenStream) -> TokenStream {
    let (activities, deferred, patterns) =
        (f.activities(), f.deferred(), deferred::guarded_patterns(f));
    let (wake, settle) = (deferred::wake_guarded(f), settling::after_step(f));
    let report = trace::report(f, trace::Step::DroppedEvent);
    let if_paused = is_activity_paused(f, &quote!(activity)).map(|test| {
        let block = block(f);
        quote!(else if #test { #block; })
    });
    quote! {
        if #deferred.has_due() {
            match event { #(#patterns => { #wake #settle })* _ => {} }
        }
        if ticket.is_some() && !#activities.has_finished(activity) { #report } #if_paused else { #offer }
    }
}

/// The arm for a child's results. The machine's own children get none once it has finished.
fn pass_on(f: &Body<'_>, id: ChildId) -> TokenStream {
    let (child, source, state) = (Child::new(f, id), source(f, id), f.model.child_state(id));
    let (Child { holder, name, .. }, span) = (&child, child.placed.span);
    let (borrow, open) =
        (borrows::borrow(f, &Borrows::of_child(f.model, id)), child.open_borrow(f, "begin", "key"));
    let call = child.call(f, Some("back"), "deliver", &quote_spanned!(span=> child, delivery));
    let back = quote!(full = back.map(|delivery| __Delivery(__Source::#source((::core::clone::Clone::clone(&own_key), delivery)))););
    let deliver = quote_spanned!(span=> #borrow if let #SOME(mut child) = #holder::visit(#name, &own_key) { #open #call #back });
    let deliver = if state == MACHINE && f.tree.can_be_done(MACHINE) {
        let is_unfinished = f.is_unfinished();
        quote!(if #is_unfinished { #deliver })
    } else {
        f.if_in(state, deliver)
    };
    let paused = pauses::is_active_and_paused(f, state).map(|test| give_back(&source, &test));
    quote!(#paused __Source::#source((own_key, delivery)) => { #deliver })
}
