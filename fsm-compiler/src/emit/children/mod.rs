//! A parent's side of its children: running their calls, and taking their outputs and their `done`.
//!
//! The macro never sees a child's chart, only its type. All generated code that names a child has
//! the span of that type. So rustc reports a child that doesn't fit there, and only once.
//!
//! A "holder" is the field that stores a child, or several children by key.

mod calls;
mod lending;
mod member;

pub use calls::{forward, ignored_send, macro_call, start_singles};
pub use lending::Child;
pub use member::{each_holder, member_impls};
#[cfg(feature = "run")]
pub use member::{kind_arguments, method_name, opens, trait_method, wraps_outputs};

use super::body::{Body, Time, braces_at, lent_type};
use super::code::{self, Expansion};
use super::helpers::{Function, Helper, Signature};
use super::names::{Placed, SOME};
use super::walk::{self, StateCode};
use super::{Emitter, borrows, deferred, diagnostics, limits, number, settling, trace, when};
use crate::flow::Borrows;
use crate::ids::{FieldId, SnippetId};
use crate::model::Occasion;
use crate::rust::calls::{leading_name, lone_variant, looks_like_a_variant, without_rest};
use crate::rust::token::stream;
use crate::rust::{Pattern, Token};
use crate::spans;
use fsm_chart::{ChildId, NodeId};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// The runtime's `CallPart`: a piece of a public call, between which a parent does its own work.
#[derive(Clone, Copy)]
pub enum CallPart {
    Open,
    Fire,
    Frame,
    Leave,
    Recover,
}

impl CallPart {
    /// As a value or as a pattern.
    fn tokens(self, cx: &Emitter<'_>) -> TokenStream {
        let rt = &cx.names.rt;
        match self {
            CallPart::Open => quote!(#rt::CallPart::Open),
            CallPart::Fire => quote!(#rt::CallPart::Fire),
            CallPart::Frame => quote!(#rt::CallPart::Frame(dt)),
            CallPart::Leave => quote!(#rt::CallPart::Leave),
            CallPart::Recover => quote!(#rt::CallPart::Recover),
        }
    }
}

/// Whether a call's queues may grow, since there may be any number of children to fill them.
pub fn queues_grow(cx: &Emitter<'_>) -> TokenStream {
    let rt = &cx.names.rt;
    if cx.uses.children {
        quote!(const { #rt::has_unlimited_children(Self::CHART) })
    } else {
        quote!(false)
    }
}

/// Has every child in a holder run a part of a call. The holder is borrowed already.
fn run(f: &Body<'_>, id: ChildId, part: CallPart) -> TokenStream {
    let (child, part, callee) = (&f.names.child, part.tokens(f), Child::new(f, id));
    callee.run_with(f, quote!(#child::ChildCursor::of(#part)), callee.name)
}

pub fn borrow_and_run(f: &Body<'_>, child: ChildId, part: CallPart) -> TokenStream {
    TokenStream::from_iter([
        borrows::borrow(f, &Borrows::of_child(f.model, child)),
        run(f, child, part),
    ])
}

/// This code for each of a state's children, with all that a call of the child borrows.
fn code_for_each(
    f: &Body<'_>,
    state: NodeId,
    code: impl Fn(ChildId) -> TokenStream,
) -> Vec<StateCode> {
    f.model[state]
        .children
        .map(|child| StateCode::Borrowing(Borrows::of_child(f.model, child), code(child)))
        .collect()
}

pub fn run_each(f: &Body<'_>, state: NodeId, part: CallPart) -> Vec<StateCode> {
    code_for_each(f, state, |child| run(f, child, part))
}

/// In reverse written order, as states are left.
pub fn leave_all(f: &Body<'_>, state: NodeId) -> TokenStream {
    f.model[state].children.rev().map(|child| borrow_and_run(f, child, CallPart::Leave)).collect()
}

/// Opens the children's calls, before any timer fires.
pub fn open_function(cx: &Emitter<'_>) -> Function {
    let f = Body::new(cx);
    let open = walk::each_unpaused_state(&f, |state| run_each(&f, state, CallPart::Open));
    let (wake, settle) = (deferred::wake_guarded(&f), settling::after_step(&f));
    f.finish(Signature::new("open"), quote!(#open #wake #settle))
}

/// Has the child that `slot` stands for fire its first timer.
pub fn fire(f: &Body<'_>) -> TokenStream {
    walk::each_active_state(f, |state| {
        code_for_each(f, state, |child| {
            let (slot, run) = (number(f.plan.slots.of_child(child)), run(f, child, CallPart::Fire));
            let wake = deferred::wake_guarded(f);
            quote!(if slot == #slot { #run #wake })
        })
    })
}

/// The function that runs a part of a call for the children that a `ChildCursor` selects. All parts
/// go through this one function, so that the child's code is compiled once.
pub fn run_function(cx: &Emitter<'_>, id: ChildId) -> Function {
    let (f, callee) = (Body::new(cx).with_time(Time::Lent), Child::new(cx, id));
    let (Child { ty, holder, name, key_type, .. }, Placed { span, child, .. }) =
        (&callee, &callee.placed);
    let asyncness = (!cx.model.is_async).then(|| quote_spanned!(*span=> Sync));
    let outputs = if cx.model[id].emits.is_some() {
        quote_spanned!(*span=> WithOutputs)
    } else {
        quote_spanned!(*span=> WithoutOutputs)
    };
    let parents = asyncness.into_iter().chain([outputs]);
    let report = when(cx.uses.trace, || {
        let (leave, report) =
            (CallPart::Leave.tokens(cx), trace::report_in_call(&f, trace::Step::Stop(id)));
        quote!(if let #leave = part { #report })
    });
    let (open, call) = (
        callee.open_borrow(&f, "resume", "key"),
        callee.call(&f, None, "work", &quote!(child, part)),
    );
    let statements = quote_spanned! {*span=>
        #(<#child::KindOf<#ty> as #child::FitsParent<#child::#parents>>::check();)*
        let part = cursor.part;
        while let #SOME(mut child) = #holder::next(#name, &mut cursor) { #report #open #call }
    };
    let lent = |field: FieldId| {
        let (name, ty) = (&cx.model[field].name, lent_type(cx, &cx.model[field].ty));
        quote!(#name: &mut #ty)
    };
    let (child, fields) =
        (&cx.names.child, [cx.model[id].field].into_iter().chain(cx.model.lent_to_call(id)));
    let params =
        [quote!(mut cursor: #child::ChildCursor<#key_type>)].into_iter().chain(fields.map(lent));
    f.finish(Signature::new(&format!("run_{}", cx.names[id])).taking(params), statements)
}

/// Gives the sink for a child's outputs, which runs the arms of its `emits`.
pub fn sink_function(cx: &Emitter<'_>, id: ChildId) -> Function {
    let (f, callee) = (Body::new(cx).with_time(Time::Lent), Child::new(cx, id));
    let (Child { ty, key_type, .. }, Placed { span, core, child, .. }) = (&callee, &callee.placed);
    let expand = |snippet: SnippetId| {
        code::expand(&f, &cx.model[snippet].code.tokens, Expansion::of(cx, snippet))
    };
    let arms = cx.model[id].arms.iter().map(|arm| {
        let pattern = arm.pattern.rewritten(&|alternative: &[Token]| {
            let prefix = when(looks_like_a_variant(alternative), || {
                let Placed { span, child, .. } = cx.names.placed(alternative[0].span());
                quote_spanned!(span=> #child::OutputOf::<#ty>::)
            });
            TokenStream::from_iter([prefix, stream(alternative)])
        });
        let (guard, code) = (arm.guard.map(expand).into_iter(), expand(arm.code));
        quote!(#pattern #(if #guard)* => #code,)
    });
    let emits = cx.model[id].emits.map_or(*span, |site| spans::at(site.start));
    let matching = quote_spanned!(emits=> match output.__open() { #(#arms)* });
    let key = callee.key_in_arms(cx).into_iter();
    let body = braces_at(
        cx.model.braces,
        quote!(#(let #key = ::core::clone::Clone::clone(key);)* #matching;),
    );
    let statements = quote_spanned! {*span=>
        use #child::OpenOutput as _;
        #core::sink(move |output: #child::OutputOf<'_, #ty>| #body)
    };
    let (rt, output) = (
        &cx.names.rt,
        quote_spanned!(*span=> impl for<'__out> ::core::iter::Extend<#child::OutputOf<'__out, #ty>>),
    );
    let params = callee.key_in_arms(cx).map(|_| quote!(key: &#rt::Same<#key_type>));
    f.finish(
        Signature::new(&format!("sink_{}", cx.names[id])).taking(params).giving(output),
        statements,
    )
}

/// A round of settling that takes the first child that has finished, and offers its `done`.
pub fn take_finished(f: &Body<'_>) -> TokenStream {
    walk::each_active_state(f, |state| {
        code_for_each(f, state, |id| {
            let child = Child::new(f, id);
            let (Child { holder, name, .. }, span) = (&child, child.placed.span);
            // A guard may have been waiting for the child's room.
            let (parts, wake) =
                (child.leave_and_take(f, name, &quote!(&key)), deferred::wake_guarded(f));
            let done = offer_done(f, id);
            let (finished, count) = match limits::counts_steps(f) {
                true => (quote!(finished), quote!(rounds.take_finished(finished);)),
                false => (quote!(_), TokenStream::new()),
            };
            quote_spanned! {span=>
                if let #SOME((key, #finished)) = #holder::first_finished(#name) {
                    #count
                    let parts = { #parts };
                    #wake #done
                    continue;
                }
            }
        })
    })
}

fn offer_done(f: &Body<'_>, child: ChildId) -> TokenStream {
    let report =
        trace::report(f, trace::Step::Dropped(&format!("{}.done", f.model.child_name(child))));
    if !f.model.has_step(Occasion::ChildDone(child)) {
        return report;
    }
    let step = Helper::Step(Occasion::ChildDone(child));
    let (taken, untaken) = (f.call(step, [quote!((key, parts))]), f.succeeded(step, quote!(false)));
    let offer = if f.uses.trace {
        quote!(if let #untaken = (#taken) { #report })
    } else {
        quote!(let _ = #taken;)
    };
    quote!(if let #SOME(parts) = parts { #offer })
}

/// The parameter of the step on a child's `done`. The child's key and parts take the place of the
/// event.
pub fn finished_param(cx: &Emitter<'_>, id: ChildId) -> TokenStream {
    let Child { ty, key_type, placed: Placed { span, child, .. }, .. } = Child::new(cx, id);
    quote_spanned!(span=> mut event: (#key_type, #child::PartsOf<#ty>))
}

/// The user's pattern, as one for a child's key and parts.
pub fn done_pattern(cx: &Emitter<'_>, id: ChildId, pattern: &Pattern) -> TokenStream {
    let ty = &cx.model[id].ty;
    let parts = pattern.rewritten(&|alternative: &[Token]| {
        let (Some(name), [.., last]) = (leading_name(alternative), alternative) else { return stream(alternative) };
        let (Placed { span, child, .. }, fields) = (cx.names.placed(name.span()), without_rest(last));
        quote_spanned!(span=> #child::PartsOf::<#ty> { state: #child::StateOf::<#ty>::#name { #(#fields,)* .. }, .. })
    });
    let or_any = |pattern: TokenStream| if pattern.is_empty() { quote!(_) } else { pattern };
    let (key, parts) = (or_any(stream(&pattern.key)), or_any(parts));
    quote!((#key, #parts))
}

/// The checks of the children that only rustc can make.
pub fn checks(cx: &Emitter<'_>) -> TokenStream {
    let check = |child: ChildId| {
        let message = "children with no limit need the feature `alloc`; add it to the `fsm-core` \
                       dependency, or set a limit, as in `[id: u16; 8]`";
        let unlimited = cx.model[child].key.iter().filter(|key| key.room.is_empty());
        let (core, error) =
            (&cx.names.core, unlimited.map(|key| diagnostics::error(key.site, message)));
        [check_finals(cx, child, false), quote!(#(#core::__without_alloc! { #error })*)]
    };
    when(cx.uses.children, || cx.model.all_children().flat_map(check).collect())
}

/// Checks that the states which a child's `done` is said to end in are final ones.
pub fn check_finals(cx: &Emitter<'_>, id: ChildId, in_function: bool) -> TokenStream {
    let callee = Child::new(cx, id);
    let (ty, Placed { span, rt, child, .. }) = (callee.ty, &callee.placed);
    let on_done =
        cx.model.transitions.iter().filter(|transition| transition.is_on(Occasion::ChildDone(id)));
    let alternatives = on_done
        .flat_map(|transition| &transition.pattern)
        .flat_map(|pattern| pattern.alternatives());
    let check = |name: &Token| {
        let (word, text) = (name.word(), ty.text());
        let message = format!(
            "`{word}` is not a final state of `{text}`, so it never ends there; name one that is"
        );
        let panic = diagnostics::panic(name.site(), &message);
        let check = quote_spanned!(*span=> if !#child::may_end_in(<#ty as #rt::FamilyMember>::OWN_CHART, #word) { #panic });
        callee.constant_check(cx, in_function, &check)
    };
    when(!cx.features.editor, || alternatives.filter_map(lone_variant).map(check).collect())
}
