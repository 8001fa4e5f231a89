//! One call of a child, with all that its parent lends it: a context, a sink, and a place for errors.

use super::member::method_name;
use crate::emit::body::Body;
use crate::emit::helpers::Helper;
use crate::emit::names::Placed;
use crate::emit::{Emitter, errors, pauses, recording, trace, when};
use crate::rust::token::stream;
use crate::rust::{Name, Type};
use crate::spans;
use fsm_chart::ChildId;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// The names that generated code uses for one child. They have the span of the child's type.
pub struct Child<'a> {
    pub id: ChildId,
    /// The field that holds the child.
    pub name: &'a Name,
    pub ty: &'a Type,
    /// `()` for a single child.
    pub key_type: TokenStream,
    /// The field's type as a `Holder`.
    pub holder: TokenStream,
    pub placed: Placed,
}

/// Every call borrows the fields that the trace names, and this counts as a use of them.
fn touch_traced(cx: &Emitter<'_>) -> TokenStream {
    let fields = cx.model.traced_fields().into_iter().filter(|_| !cx.model.is_fallible());
    let names = fields.map(|field| &cx.model[field].name);
    quote!(#(let _ = &#names;)*)
}

impl<'a> Child<'a> {
    pub fn new(cx: &Emitter<'a>, id: ChildId) -> Self {
        let (declared, field) = (&cx.model[id], &cx.model[cx.model[id].field]);
        let (placed, holder) = (cx.names.placed(declared.ty.site().start), &field.ty);
        let child = &placed.child;
        Child {
            id,
            name: &field.name,
            ty: &declared.ty,
            key_type: declared
                .key
                .as_ref()
                .map_or_else(|| quote!(()), |key| key.ty.to_token_stream()),
            holder: quote_spanned!(placed.span=> <#holder as #child::Holder>),
            placed,
        }
    }

    /// The name of the child's key, if an arm of its `emits` uses the key.
    pub fn key_in_arms(&self, cx: &Emitter<'a>) -> Option<&'a Name> {
        let child = &cx.model[self.id];
        let name = &child.key.as_ref()?.name;
        let mut code = child.arms.iter().flat_map(|arm| arm.guard.into_iter().chain([arm.code]));
        code.any(|code| cx.model[code].code.names(&name.text)).then_some(name)
    }

    /// Calls the function that runs children by a cursor. The children are in the variable
    /// `holder`.
    pub fn run_with(
        &self,
        f: &Body<'_>,
        cursor: TokenStream,
        holder: &dyn ToTokens,
    ) -> TokenStream {
        let lent = f.model.lent_to_call(self.id).into_iter();
        let lent = lent.map(|field| f.model[field].name.to_token_stream());
        f.run(Helper::RunChild(self.id), [cursor, quote!(#holder)].into_iter().chain(lent))
    }

    /// The watch for the child's calls, if the machine has one. This is an iterator so that
    /// `quote!` can repeat over it.
    fn watch(&self, f: &Body<'_>) -> std::option::IntoIter<TokenStream> {
        let (state, slot) = (f.model.child_state(self.id), f.plan.slots.of_child(self.id));
        f.uses.watch.then(|| pauses::watch_for(f, state, slot)).into_iter()
    }

    /// A statement that leaves one child, and then an `Option` of its parts.
    pub fn leave_and_take(
        &self,
        f: &Body<'_>,
        variable: &dyn ToTokens,
        key: &TokenStream,
    ) -> TokenStream {
        let (child, holder) = (&f.names.child, &self.holder);
        let leave = self.run_with(
            f,
            quote!(#child::ChildCursor::to_leave(::core::clone::Clone::clone(#key))),
            variable,
        );
        quote_spanned!(self.placed.span=> #leave #holder::take(#variable, #key))
    }

    /// Takes the `ChildBorrow` in the variable `child` apart, through a method of `Holder`.
    pub fn open_borrow(&self, f: &Body<'_>, method: &str, key: &str) -> TokenStream {
        let (holder, child, span) = (&self.holder, &f.names.child, self.placed.span);
        let (method, key) = (Ident::new(method, span), Ident::new(key, span));
        let (errors, none) = if f.model.is_fallible() {
            (errors::for_child(f, f.model.child_state(self.id), false), None)
        } else {
            (quote_spanned!(span=> errors), Some(quote!(let errors = &mut #child::NoErrors;)))
        };
        quote_spanned!(span=> #none let (#key, child, report) = #holder::#method(&mut child, #errors);)
    }

    /// Calls a method of the runtime's `Child`, and binds its value to `result`. The code from
    /// `open_borrow` must come first.
    pub fn call(
        &self,
        f: &Body<'_>,
        result: Option<&str>,
        method: &str,
        arguments: &TokenStream,
    ) -> TokenStream {
        let span = self.placed.span;
        let (before, after) = (self.watch(f), self.watch(f));
        let result = result.map(|name| Ident::new(name, span)).into_iter();
        let call = self.trait_call(f, method, arguments, quote_spanned!(span=> report));
        let (report, touch) = (self.report_failure(f), touch_traced(f));
        quote_spanned!(span=> #(#before.before(child);)* #(let #result =)* #call; #(#after.after(child);)* #report #touch)
    }

    /// Starts a child from the variable `arguments`, and binds it to `child`.
    pub fn call_start(&self, f: &Body<'_>) -> TokenStream {
        let (child, span) = (&f.names.child, self.placed.span);
        let errors = if f.model.is_fallible() {
            errors::for_child(f, f.model.child_state(self.id), f.model[self.id].key.is_none())
        } else {
            quote!(&mut #child::NoErrors)
        };
        let call = self.trait_call(
            f,
            "start",
            &quote_spanned!(span=> arguments),
            quote!(#child::Report::new(#errors)),
        );
        let (watch, report) = (self.watch(f), self.report_failure(f));
        quote_spanned!(span=> let child = #call; #(let child = #watch.started(child);)* #report)
    }

    /// The child's key is in the variable `key`.
    fn trait_call(
        &self,
        f: &Body<'_>,
        method: &str,
        arguments: &TokenStream,
        report: TokenStream,
    ) -> TokenStream {
        let (Child { ty, .. }, Placed { span, rt, child, .. }) = (self, &self.placed);
        let declared = &f.model[self.id];
        let (has, borrow) = match &f.model.context {
            None if declared.context.is_none() => (quote_spanned!(*span=> NoContext), quote!()),
            Some(context) if !context.mutable && declared.lender.is_none() => {
                (quote_spanned!(*span=> Shared), quote!(&))
            }
            _ => (quote_spanned!(*span=> Mutable), quote!(&mut)),
        };
        let lends = quote_spanned!(*span=> #child::LendContext<#child::#has, _, _>);
        let context = self.lend_context(f, &lends, "lend", &borrow, quote!(()));
        let sink = match declared.emits {
            Some(_) => f.call(Helper::ChildSink(self.id), self.key_in_arms(f).map(|_| quote!(key))),
            None => quote!(#child::Unused),
        };
        let (mut method, watch) = (method_name(f, method), self.watch(f));
        method.set_span(*span);
        let dot_await = f.dot_await();
        let call = quote_spanned! {*span=>
            <#ty as #rt::Child<_, _, _>>::#method(#arguments, (#context, &mut #sink, #report #(.watched(#watch))*))
                #dot_await
        };
        recording::in_child_span(f, self, call, f.model.is_async)
    }

    fn report_failure(&self, f: &Body<'_>) -> TokenStream {
        when(f.model.is_fallible() && f.uses.trace, || {
            let (state, block) = (f.model.child_state(self.id), format!("child {}", self.name));
            let (errors, report) =
                (f.errors(), trace::report_in_call(f, trace::Step::Failed(state, &block)));
            quote!(if #errors.take_child_failure() { #report })
        })
    }

    /// Passes the child's context to `method` of the trait at `path`, which the child's `Kind`
    /// implements. If the parent has no context to lend, it passes `nothing`.
    pub fn lend_context(
        &self,
        f: &Body<'_>,
        path: &TokenStream,
        method: &str,
        borrow: &TokenStream,
        nothing: TokenStream,
    ) -> TokenStream {
        let (declared, ty) = (&f.model[self.id], self.ty);
        let (place, context) = (
            declared.context.map(|snippet| &f.model[snippet].code),
            declared.lender.is_none().then(|| f.context()).flatten(),
        );
        let at = place.map_or(ty.site(), |place| place.site()).start;
        let Placed { span, child, .. } = f.names.placed(at);
        let [path, borrow, nothing] =
            [path.clone(), borrow.clone(), nothing].map(|tokens| spans::moved(tokens, at));
        let lent = match (place.map(|place| &place.tokens[..]), context) {
            // A field or the context alone is a reference to its place.
            (Some([only]), _) if only.is_name() => quote_spanned!(span=> #borrow *#only),
            (Some(tokens), _) => {
                let place = stream(tokens);
                quote_spanned!(span=> #borrow (#place))
            }
            (None, Some(context)) => quote_spanned!(span=> #borrow *#context),
            (None, None) => nothing,
        };
        let method = Ident::new(method, span);
        let call = quote_spanned!(span=> <#child::KindOf<#ty> as #path>::#method(#lent));
        match declared.key.as_ref().map(|key| &key.name) {
            Some(key) if place.is_some_and(|place| place.names(&key.text)) => {
                quote!({ let #key = ::core::clone::Clone::clone(key); #call })
            }
            _ => call,
        }
    }

    /// Whether the child's type depends on the machine's parameters.
    pub fn is_generic(&self, cx: &Emitter<'_>) -> bool {
        let generics = &cx.model.generics;
        !generics.covers(&generics.set(false), &self.ty.tokens)
    }

    /// Has rustc evaluate a check. A generic child can be checked only in a function, when that is
    /// compiled, and any other is checked beside the machine.
    pub fn constant_check(
        &self,
        cx: &Emitter<'_>,
        in_function: bool,
        check: &TokenStream,
    ) -> TokenStream {
        match (self.is_generic(cx), in_function) {
            (true, true) => quote!(const { #check };),
            (false, false) => quote!(const _: () = { #check };),
            _ => TokenStream::new(),
        }
    }
}
