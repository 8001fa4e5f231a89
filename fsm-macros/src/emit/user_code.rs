//! Users' blocks and guards, with what they name brought into scope.

use super::names::{ident, unlinted};
use super::paths::Members;
use super::{Emitter, some, unreachable, when};
use crate::model::{FieldId, Transition};
use crate::rust::{Binding, Code, Gives, Role, Token, token};
use crate::syntax::ast::Guard;
use fsm_explore::MACHINE;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Shared,
    Mutable,
}

/// What a block's `return`s have to give.
#[derive(Clone, Copy)]
enum Returns {
    AsWritten,
    Nothing,
    Result,
}

impl Returns {
    fn of_infallible(code: &Code) -> Self {
        if code.returns_share_a_type() { Returns::AsWritten } else { Returns::Nothing }
    }
}

/// A block of statements, and what may happen in it.
pub(super) struct Block<'c> {
    pub code: &'c Code,
    pub state: usize,
    /// The word that a trace reports if the block fails. `None` where it must not fail.
    pub fails_as: Option<&'static str>,
    /// Whether nothing follows it in its function, so that a `return` needs no closure.
    pub is_last: bool,
}

impl Emitter<'_> {
    /// Borrows fields under their own names. `ref` patterns keep the borrows apart from each other.
    pub(super) fn borrow(&self, fields: &[FieldId], access: Access) -> TokenStream {
        let mut tokens = self.borrow_own(fields, access);
        if let Some(innermost) = fields.iter().map(|id| id.state).max().filter(|&s| s != MACHINE) {
            tokens.extend(
                self.destructure(self.path_with(innermost, fields, access), quote!(self.state)),
            );
        }
        tokens
    }

    /// The pattern for `state` that borrows these fields of it and of the states around it.
    pub(super) fn path_with(
        &self,
        state: usize,
        fields: &[FieldId],
        access: Access,
    ) -> TokenStream {
        self.path_to(state, &|state| Members {
            before: self.refs(fields, state, access),
            ..Members::default()
        })
    }

    /// Borrows those of the fields that are the machine's own.
    pub(super) fn borrow_own(&self, fields: &[FieldId], access: Access) -> TokenStream {
        let own = self.refs(fields, MACHINE, access);
        when(!own.is_empty(), || quote!(let Self { #(#own,)* .. } = *self;))
    }

    pub(super) fn refs(
        &self,
        fields: &[FieldId],
        state: usize,
        access: Access,
    ) -> Vec<TokenStream> {
        let mutable = (access == Access::Mutable).then(|| quote!(mut));
        let names =
            fields.iter().filter(|id| id.state == state).map(|&id| &self.model.field(id).name);
        names.map(|name| quote!(ref #mutable #name)).collect()
    }

    pub(super) fn destructure(&self, path: TokenStream, value: TokenStream) -> TokenStream {
        let (pattern, unreachable) = (self.stored(path), unreachable());
        quote!(let #pattern = #value else { #unreachable };)
    }

    /// The code with `raise!` and `is_in!` expanded.
    pub(super) fn code(&self, tokens: &[Token]) -> TokenStream {
        self.rewrite(tokens, Returns::AsWritten)
    }

    fn rewrite(&self, mut tokens: &[Token], returns: Returns) -> TokenStream {
        let mut stream = TokenStream::new();
        while let Some(at) =
            tokens.iter().position(|t| t.role.get() != Role::Plain || t.holds_role())
        {
            let (token, rest) = (&tokens[at], &tokens[at + 1..]);
            tokens[..at].iter().for_each(|token| token.to_tokens(&mut stream));
            let (written, skipped) = match token.role.get() {
                Role::Raise => {
                    let arguments = token::unwrapped(rest[1].children());
                    (self.raise(arguments, &self.rewrite(arguments, returns)), 2)
                }
                Role::IsIn => {
                    let (id, state) = (&self.names.id, token::stream(rest[1].children()));
                    (quote!(self.is_in(#id::#state)), 2)
                }
                Role::Return(len, gives) => {
                    let value =
                        self.returned(token, self.rewrite(&rest[..len], returns), gives, returns);
                    (quote!(#token #value), len)
                }
                _ if token.holds_role() => {
                    (token.with_contents(self.rewrite(token.children(), returns)), 0)
                }
                _ => (token.to_token_stream(), 0),
            };
            stream.extend(written);
            tokens = &rest[skipped..];
        }
        stream.extend(token::stream(tokens));
        stream
    }

    fn returned(
        &self,
        word: &Token,
        value: TokenStream,
        gives: Gives,
        returns: Returns,
    ) -> TokenStream {
        let core = self.core;
        match returns {
            Returns::Result if value.is_empty() => quote!(::core::result::Result::Ok(())),
            Returns::Result if gives <= Gives::Unknown => {
                quote!(#core::runtime::block_result(#value))
            }
            Returns::Nothing if gives > Gives::Nothing => {
                let end = quote_spanned!(word.span()=> end);
                quote!(#core::runtime::Returned(#value).#end())
            }
            _ => value,
        }
    }

    /// A target's value. By then states have been left, so no macro may return from the step.
    pub(super) fn target_value(&self, code: &Code, ty: &crate::rust::Type) -> TokenStream {
        let core = self.core;
        match (self.must_confine(code), self.model.ast.is_async) {
            (false, _) => code.to_token_stream(),
            (true, false) => quote!(#core::runtime::confined::<#ty>(|| #code)),
            (true, true) => quote!(async { let value: #ty = #code; value }.await),
        }
    }

    pub(super) fn must_confine(&self, code: &Code) -> bool {
        code.facts.hints_at_exit || code.facts.is_opaque && self.model.is_fallible()
    }

    fn raise(&self, arguments: &[Token], event: &TokenStream) -> TokenStream {
        let prefix = self.event_prefix(arguments);
        quote!(raised.raise(#prefix #event))
    }

    /// `DoorEvent::`, placed on the variant so that errors point there.
    pub(super) fn event_prefix(&self, variant: &[Token]) -> TokenStream {
        when(!self.model.has_foreign_events(), || {
            let mut name = self.names.event.clone();
            name.set_span(name.span().located_at(token::site(variant).start));
            quote!(#name::)
        })
    }

    /// Keeps a generic function that is given the context from taking it away for good.
    pub(super) fn reborrow(&self, code: &Code) -> TokenStream {
        let Some(context) = self.model.ast.headers.context.as_ref().filter(|c| c.mutable) else {
            return TokenStream::new();
        };
        let name = &context.name;
        when(
            code.use_of(&name.text).is_some_and(|own| own.is_passed),
            || quote!(let #name = &mut *#name;),
        )
    }

    /// A block as statements. The fields that it names are in scope already.
    pub(super) fn block(&self, block: &Block<'_>) -> TokenStream {
        let code = block.code;
        let error = self.model.ast.headers.error.as_ref();
        let failure = error.zip(block.fails_as).filter(|_| code.may_end_early());
        let mut reborrow = when(!block.is_last, || self.reborrow(code));
        for id in self.model.named_fields(block.state, [code]) {
            let name = &self.model.field(id).name;
            let is_key = code.use_of(&name.text).is_some_and(|own| own.is_only_a_key);
            reborrow
                .extend(when(is_key && block.fails_as.is_some(), || quote!(let #name = &*#name;)));
        }
        let returns =
            if failure.is_some() { Returns::Result } else { Returns::of_infallible(code) };
        let mut body = match code.facts.is_self_contained {
            true => self.rewrite(code.statements(), returns),
            false => self.rewrite(&code.tokens, returns).into_iter().chain(quote!(;)).collect(),
        };
        let is_apart = !block.is_last && code.may_end_early();
        let is_followed = failure.is_some() || !block.is_last && !is_apart;
        if is_followed && code.facts.may_diverge {
            // Or the user would be told that our code after theirs is unreachable.
            body = quote!(if true { #reborrow #body });
        } else if !reborrow.is_empty() {
            body = quote!({ #reborrow #body });
        }
        let apart = |body: TokenStream| match self.model.ast.is_async {
            true => quote!(async { #body }.await),
            false => quote!((|| { #body })()),
        };
        if let Some((error, word)) = failure {
            let result = apart(quote!(#body ::core::result::Result::<(), #error>::Ok(())));
            let trace = self.trace_step(|| self.failed(block.state, word));
            return match trace.is_empty() {
                true => quote!(errors.note(#result);),
                false => quote!(if errors.note(#result).is_none() { #trace }),
            };
        }
        if is_apart {
            let call = apart(body);
            return quote!(#call;);
        }
        body
    }

    /// A `try` block's statements, which share their scope with the rest of the transition.
    pub(super) fn open_block(&self, code: &Code) -> TokenStream {
        let statements = code.statements();
        let end = when(statements.last().is_some_and(|last| !last.is(";")), || quote!(;));
        let statements = self.code(statements);
        quote!(#statements #end)
    }

    /// A guard as one operand of `&&` or `||`. An `if let` leaves its bindings in [`Self::bound`].
    pub(super) fn guard(&self, index: usize, guard: &Guard) -> TokenStream {
        let source = self.model.transitions[index].source;
        let fields = self.model.named_fields(source, [&guard.code]);
        let mut prelude = match self.sees_arm_fields(index) {
            true => self.borrow_own(&fields, Access::Shared),
            false => self.borrow(&fields, Access::Shared),
        };
        prelude.extend([self.reborrow(&guard.code), self.note_site(&guard.code, source, "guard")]);
        let test = if guard.chain.is_empty() {
            self.operand(&guard.code.tokens)
        } else {
            self.let_chain(index, guard)
        };
        if prelude.is_empty() && guard.chain.is_empty() { test } else { quote!({ #prelude #test }) }
    }

    fn operand(&self, code: &[Token]) -> TokenStream {
        let tokens = self.code(code);
        match code.last() {
            // Braces keep the parser's complaint about half-typed code from spreading.
            Some(last) if !last.ends_operand() && !last.is_any(&[">", ".."]) => quote!({ #tokens }),
            _ if code.iter().any(|t| t.is("||") || t.is_braces()) => quote!((#tokens)),
            _ => tokens,
        }
    }

    /// Nested `if`s, which every edition and compiler accepts.
    fn let_chain(&self, index: usize, guard: &Guard) -> TokenStream {
        let (bound, names) =
            (self.bound(index), guard.bindings.iter().map(|binding| &binding.name));
        let touched = touch(guard.bindings.iter().filter(|b| b.mutable && !b.by_ref));
        let values = some(quote!((#(#names,)*)));
        let mut tokens = quote!(#touched #bound = #values;);
        for link in guard.chain.iter().rev() {
            let pattern = token::stream(&link.pattern);
            let (binder, value) =
                (when(!pattern.is_empty(), || quote!(let #pattern =)), self.operand(&link.value));
            tokens = quote!(if #binder #value { #tokens });
        }
        quote!(#tokens #bound.is_some())
    }

    /// The `trace` block.
    pub(super) fn infallible_block(&self, code: &Code) -> TokenStream {
        self.rewrite(&code.tokens, Returns::of_infallible(code))
    }

    pub(super) fn bound(&self, index: usize) -> Ident {
        ident(&format!("bound_{index}"))
    }

    /// Declares the variable that carries an `if let` guard's bindings out of it.
    pub(super) fn declare_bound(&self, index: usize) -> TokenStream {
        when(has_let_guard(&self.model.transitions[index]), || {
            let (bound, none) = (self.bound(index), super::none());
            quote!(let mut #bound = #none;)
        })
    }

    pub(super) fn unpack_bound(&self, index: usize) -> TokenStream {
        let transition = &self.model.transitions[index];
        when(has_let_guard(transition), || {
            let bindings =
                transition.ast.guard.iter().flat_map(|guard| &guard.bindings).map(|binding| {
                    let mutable = (binding.mutable && !binding.by_ref).then(|| quote!(mut));
                    let is_used = transition
                        .ast
                        .code_after_guard()
                        .any(|code| code.names(&binding.name.text));
                    let name = if is_used {
                        binding.name.ident.clone()
                    } else {
                        unlinted(&binding.name.ident)
                    };
                    quote!(#mutable #name)
                });
            let (pattern, bound, unreachable) =
                (some(quote!((#(#bindings,)*))), self.bound(index), unreachable());
            quote!(let #pattern = #bound else { #unreachable };)
        })
    }
}

fn has_let_guard(transition: &Transition<'_>) -> bool {
    transition.ast.guard.as_ref().is_some_and(|guard| !guard.chain.is_empty())
}

/// Counts as a use of each binding, where a pattern is emitted twice and each copy needs only some.
pub(super) fn touch<'b>(bindings: impl Iterator<Item = &'b Binding>) -> TokenStream {
    let uses = bindings.map(|binding| {
        let (mutable, name) =
            ((binding.mutable && !binding.by_ref).then(|| quote!(mut)), &binding.name);
        quote!(let _ = &#mutable #name;)
    });
    uses.collect()
}

/// An expression for the end of a block, where `match x { … } + 1` would be two statements.
pub(super) fn as_tail(code: &Code) -> TokenStream {
    let is_block_like = |t: &Token| t.is_braces();
    match code.tokens.as_slice() {
        [before @ .., _] if before.iter().any(is_block_like) => quote!((#code)),
        _ => code.to_token_stream(),
    }
}
