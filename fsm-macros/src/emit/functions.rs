//! Signatures and calls. This is where `async`, the context, the queue and errors are threaded.

use super::generics::angled;
use super::names::ident;
use super::{Emitter, number, when};
use crate::rust::{Code, Type};
use fsm_explore::MACHINE;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

/// Generated code has variables and fields of these names, which a scan can't tell from the
/// context.
const OWN_WORDS: [&str; 14] = [
    "core", "dt", "errors", "event", "id", "machine", "next", "option", "outcome", "raised",
    "runtime", "slot", "state", "step",
];

impl Emitter<'_> {
    pub(super) fn context_type(&self) -> Option<TokenStream> {
        let context = self.model.ast.headers.context.as_ref()?;
        let (mutable, ty) = (context.mutable.then(|| quote!(mut)), self.lent_type(&context.ty));
        Some(quote!(&#mutable #ty))
    }

    /// A type behind a reference parameter. Clippy would ask a function that only reads a `&Vec` to
    /// take a slice, which users can't change, so such a type goes through an alias.
    pub(super) fn lent_type(&self, ty: &Type) -> TokenStream {
        let core = self.core;
        let name = ty.bare().iter().take_while(|token| !token.is("<")).last();
        match name.is_some_and(|name| name.is_any(&["Vec", "String", "PathBuf", "Cow"])) {
            true => quote!(#core::runtime::Same<#ty>),
            false => quote!(#ty),
        }
    }

    pub(super) fn context_arg(&self) -> Option<TokenStream> {
        let name = &self.model.ast.headers.context.as_ref()?.name;
        // If only generated code passes it on, no lint needs to see it.
        let name = if self.names_context { name.ident.clone() } else { unused(&name.text) };
        Some(name.into_token_stream())
    }

    /// The context as a parameter of a function with this body, which it may add to.
    pub(super) fn context_param(&self, body: &mut TokenStream) -> Option<TokenStream> {
        let name = &self.model.ast.headers.context.as_ref()?.name;
        let (arg, ty) = (self.context_arg(), self.context_type());
        if !self.names_context {
            return Some(quote!(#arg: #ty));
        }
        if !mentions(body.clone(), &name.ident) {
            let name = unused(&name.text);
            return Some(quote!(#name: #ty));
        }
        if OWN_WORDS.contains(&name.text.as_str()) || self.doubts_context {
            *body = quote!(let _ = #name; #body);
        }
        Some(quote!(#name: #ty))
    }

    /// The context as a parameter of a function that only evaluates `code`, if that names it.
    pub(super) fn context_param_for(&self, code: &Code) -> Option<TokenStream> {
        let (name, ty) = (self.context_arg(), self.context_type());
        self.model.names_context(code).then(|| quote!(#name: #ty))
    }

    pub(super) fn asyncness(&self) -> TokenStream {
        when(self.model.ast.is_async, || quote!(async))
    }

    pub(super) fn awaited(&self) -> TokenStream {
        when(self.model.ast.is_async, || quote!(.await))
    }

    /// `T`, or `Result<T, E>` if the machine has errors.
    pub(super) fn result_type(&self, value: TokenStream) -> TokenStream {
        match &self.model.ast.headers.error {
            Some(error) => quote!(::core::result::Result<#value, #error>),
            None => value,
        }
    }

    /// The `-> …` of a function that may fail.
    pub(super) fn returns(&self, value: Option<TokenStream>) -> TokenStream {
        when(value.is_some() || self.model.is_fallible(), || {
            let ty = self.result_type(value.unwrap_or_else(|| quote!(())));
            quote!(-> #ty)
        })
    }

    pub(super) fn ok(&self, value: TokenStream) -> TokenStream {
        if self.model.is_fallible() { quote!(::core::result::Result::Ok(#value)) } else { value }
    }

    fn queue_type(&self, event: &TokenStream) -> TokenStream {
        let (id, room) = (&self.names.id, number(self.model.options.queue));
        quote!(<#event, #id, #room>)
    }

    /// A private method that runs user code, and so takes everything that a call carries.
    pub(super) fn helper(
        &self,
        name: &Ident,
        param: Option<TokenStream>,
        returns: TokenStream,
        mut body: TokenStream,
    ) -> TokenStream {
        let core = self.core;
        let context = self.context_param(&mut body);
        let raised = self.plan.needs.queue().then(|| {
            let args = self.queue_type(&self.event_type());
            quote!(raised: &mut #core::runtime::Raised #args)
        });
        let errors = self
            .model
            .ast
            .headers
            .error
            .as_ref()
            .map(|error| quote!(errors: &mut #core::runtime::Errors<#error>));
        let lifetimes =
            when(raised.is_some() || name == "__handle", || angled(&self.event_lifetimes()));
        let params = [param, context, raised, errors].into_iter().flatten();
        let asyncness = self.asyncness();
        quote! {
            #[inline] #asyncness fn #name #lifetimes(&mut self, #(#params),*) #returns { #body }
        }
    }

    /// A call of a [`helper`](Self::helper), as an expression.
    pub(super) fn call(&self, name: &Ident, arg: Option<TokenStream>) -> TokenStream {
        self.call_on(&quote!(self), name, arg)
    }

    pub(super) fn call_on(
        &self,
        receiver: &TokenStream,
        name: &Ident,
        arg: Option<TokenStream>,
    ) -> TokenStream {
        let raised = self.plan.needs.queue().then(|| quote!(raised));
        let errors = self.model.is_fallible().then(|| quote!(errors));
        let args = [arg, self.context_arg(), raised, errors].into_iter().flatten();
        let awaited = self.awaited();
        quote!(#receiver.#name(#(#args),*) #awaited)
    }

    /// The body of a public method: what a call carries, the work, and its result.
    pub(super) fn whole_call(&self, work: &TokenStream, value: Option<TokenStream>) -> TokenStream {
        self.call_body(work, &quote!(or), value)
    }

    /// Like [`whole_call`](Self::whole_call), for a value that came from [`step`](Self::step).
    pub(super) fn whole_call_noted(&self, work: &TokenStream, value: TokenStream) -> TokenStream {
        self.call_body(work, &quote!(or_noted), Some(value))
    }

    fn call_body(
        &self,
        work: &TokenStream,
        or: &TokenStream,
        value: Option<TokenStream>,
    ) -> TokenStream {
        let (core, machine) = (self.core, &self.model.name(MACHINE).text);
        let raised =
            when(self.plan.needs.queue() && mentions(work.clone(), &ident("raised")), || {
                let args = self.queue_type(&self.event_type_with(Some(&quote!('_))));
                quote!(let raised = &mut #core::runtime::Raised::#args::new(#machine);)
            });
        if !self.model.is_fallible() {
            return quote!(#raised #work #value);
        }
        let (value, error) = (value.unwrap_or_else(|| quote!(())), &self.model.ast.headers.error);
        quote! {
            #raised let errors = &mut #core::runtime::Errors::<#error>::none(); #work errors.#or(#value)
        }
    }

    pub(super) fn check_poison(&self) -> TokenStream {
        let (core, machine) = (self.core, &self.model.name(MACHINE).text);
        when(
            self.plan.needs.poison,
            || quote!(if self.state.is_none() { #core::runtime::poisoned(#machine) }),
        )
    }

    /// A method that runs user code. `head` runs from its name to before its parameters.
    pub(super) fn running_method(
        &self,
        vis: TokenStream,
        head: TokenStream,
        params: TokenStream,
        value: Option<TokenStream>,
        body: impl FnOnce() -> TokenStream,
    ) -> TokenStream {
        let mut body = self.body(body);
        let context = self.context_param(&mut body);
        let params = Some(params).filter(|params| !params.is_empty()).into_iter().chain(context);
        let (asyncness, returns) = (self.asyncness(), self.returns(value));
        quote! { #vis #asyncness fn #head(#(#params),*) #returns { #body } }
    }

    pub(super) fn body(&self, body: impl FnOnce() -> TokenStream) -> TokenStream {
        if self.is_stub { quote!(loop {}) } else { body() }
    }
}

/// The context's name where the user's code doesn't see it.
fn unused(name: &str) -> Ident {
    ident(&format!("_{}", if OWN_WORDS.contains(&name) { "context" } else { name }))
}

fn mentions(stream: TokenStream, name: &Ident) -> bool {
    // One dot before a word makes it a member; two make a range.
    let mut dots = 0;
    stream.into_iter().any(|tree| {
        let is_member = dots == 1;
        dots = if matches!(&tree, TokenTree::Punct(dot) if dot.as_char() == '.') {
            dots + 1
        } else {
            0
        };
        match tree {
            TokenTree::Ident(word) => !is_member && word == *name,
            TokenTree::Group(group) => mentions(group.stream(), name),
            TokenTree::Literal(text) => text.to_string().contains(&format!("{{{name}")),
            TokenTree::Punct(_) => false,
        }
    })
}
