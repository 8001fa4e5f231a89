//! The machine's side of its tasks and listeners.

use super::body::{Body, Time};
use super::helpers::{self, Function, Helper, Signature};
use super::names::{Placed, SOME};
use super::{Emitter, borrows, code, if_any, number, trace, when};
use crate::flow::Mode;
use crate::rust::Shape;
use crate::rust::token::{self, stream};
use fsm_chart::{ActivityId, MACHINE, NodeId};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// Statements whose value is the activity's future, wrapped so that it gives an event. They have
/// the span of the user's expression, so that rustc reports a wrong borrow or type there.
pub fn future(f: &Body<'_>, activity: ActivityId) -> TokenStream {
    let (declared, events) = (&f.model[activity], &f.names.events);
    let Placed { span, rt, .. } = f.names.placed(f.model[declared.future].code.site().start);
    let path = stream(&declared.path);
    let event = match declared.event.map(|event| f.model.variant(event)) {
        _ if declared.path.is_empty() => quote_spanned!(span=> output),
        None => {
            let Placed { span, rt, .. } = f.names.placed(token::site(&declared.path).start);
            quote_spanned!(span=> #rt::WrapOutput::wrap(#path, output))
        }
        Some(variant) => {
            let prefix = events.prefix(&declared.path);
            match (variant.shape, variant.fields.len()) {
                (Shape::Unit, _) => quote_spanned!(span=> let () = output; #prefix #path),
                (_, 0) => quote_spanned!(span=> let () = output; #prefix #path()),
                _ => quote_spanned!(span=> #prefix #path(output)),
            }
        }
    };
    let (attrs, future, ty) = (
        declared.attrs.without("doc"),
        code::expression(f, declared.future),
        events.with_lifetime("static"),
    );
    quote_spanned! {span=>
        #attrs let future = #future;
        #rt::wrap(future, |output| -> #ty { #event })
    }
}

/// Borrows the fields that the activity's expression names. A durable machine lends them only as
/// `&`, because its task is made from a copy in which a change would be lost.
pub fn borrow(f: &Body<'_>, activity: ActivityId) -> TokenStream {
    let mode = if f.model.options.durable { Mode::Shared } else { Mode::Mutable };
    borrows::for_code(f, f.model[activity].future, mode)
}

/// A function that is never called, and only has rustc check the activity's code. Without the
/// feature `run`, no other function contains that code.
pub fn check_function(cx: &Emitter<'_>, activity: ActivityId) -> Function {
    let f = Body::new(cx).awaiting_if(false).with_time(Time::BetweenCalls);
    let declared = &cx.model[activity];
    let guard = declared.guard.as_ref().map(|guard| {
        let (borrow, test) =
            (borrows::for_code(&f, guard.test, Mode::Shared), code::expression(&f, guard.test));
        quote!({ #borrow let _: bool = #test; })
    });
    let (borrow, future) = (borrow(&f, activity), future(&f, activity));
    f.finish(Signature::new(&format!("future{}", activity.index())), quote!(#guard #borrow #future))
}

/// The method through which a runner reaches the tasks and listeners. Without the feature `run`, it
/// also names each `check_function`, so that those count as used.
pub fn method(cx: &Emitter<'_>) -> TokenStream {
    when(cx.uses.activities > 0, || {
        let unrun = cx.model.all_activities().filter(|_| !cx.features.run);
        let checks = unrun.map(|activity| helpers::callee(cx, Helper::CheckFuture(activity)).name);
        let (rt, activities) = (&cx.names.rt, &cx.names.activities);
        quote! {
            #[inline]
            fn activities(&mut self) -> &mut [#rt::Activity] {
                #(let _ = Self::#checks;)*
                &mut self.#activities.0
            }
        }
    })
}

/// Ends a state's tasks. They start again the next time that the state is entered.
pub fn end_tasks(f: &Body<'_>, state: NodeId) -> TokenStream {
    cancel_tasks(f, state, &quote!(end))
}

/// Stops the machine's own tasks as it finishes. The machine still remembers which of them have
/// given their result.
pub fn stop_own_tasks(f: &Body<'_>) -> TokenStream {
    cancel_tasks(f, MACHINE, &quote!(stop))
}

fn cancel_tasks(f: &Body<'_>, state: NodeId, method: &TokenStream) -> TokenStream {
    let cancel = |task: ActivityId| {
        let (activities, index) = (f.activities(), number(task.index()));
        let report = trace::report(f, trace::Step::CancelTask(task));
        let report = if_any(|| quote!(#activities.is_running(#index)), report);
        if f.uses.watch {
            let watch = f.watch();
            quote!(#report #watch.cancel(#activities.#method(#index));)
        } else {
            quote!(#report #activities.#method(#index);)
        }
    };
    f.model[state].activities.filter(|&activity| !f.model[activity].listens).map(cancel).collect()
}

/// Ends the tasks of all states, for a poisoned machine, which has run no `exit`.
pub fn end_all_in_states(f: &Body<'_>) -> TokenStream {
    let own_count = f.model[MACHINE].activities.size();
    when(f.uses.activities > own_count, || {
        let (activities, first) = (f.activities(), number(own_count));
        quote!(#activities.end_from(#first);)
    })
}

/// Drops the deferred results of tasks whose state has been left since, so that `state` can't
/// mistake them for its own. A task whose result is deferred counts as finished until its state is
/// left.
pub fn drop_old_results(f: &Body<'_>, state: NodeId) -> TokenStream {
    let drop_result = |task: ActivityId| {
        let (activities, deferred, index) = (f.activities(), f.deferred(), number(task.index()));
        let report = trace::report(f, trace::Step::DroppedEvent);
        let take = if f.uses.trace {
            quote!(if let #SOME(event) = #deferred.take_result(#index) { #report })
        } else {
            quote!(#deferred.take_result(#index);)
        };
        quote!(if !#activities.has_finished(#index) { #take })
    };
    f.model.tasks_mistaken_in(state).into_iter().map(drop_result).collect()
}
