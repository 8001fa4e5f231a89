//! What rust-analyzer gets in place of the functions' bodies. It never runs, and no build sees it.
//!
//! The real expansion is a poor guide for an editor: a target becomes an id, a block is lent only
//! the fields that it already names, and a chart with a mistake has no bodies. Here every name is a
//! path, and all code has all that it may see. Where a type isn't known, it is the undeclared
//! `__Unknown`, of which rust-analyzer reports nothing.
//!
//! To complete a word, rust-analyzer expands the chart again with a marker in that word. It expects
//! the word at the same offset in both expansions. So the view comes first, and nothing in it
//! depends on a later token.

mod declarations;
mod links;
mod transitions;

use crate::emit::{Names, when};
use crate::model::Model;
use crate::plan::{Completeness, Layout, Plan};
use crate::rust::token::stream;
use crate::rust::{Code, Condition, Name, Role, Token};
use crate::syntax::ast::{Activity, Child, ClaimKind, Headers, Machine, State};
use fsm_chart::{MACHINE, NodeId};
use links::Link;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;

/// Writes the view: one function that holds all the chart's code and names, for rust-analyzer to
/// analyse.
struct View<'v> {
    model: &'v Model,
    layout: &'v Layout,
    names: &'v Names<'v>,
    /// The state being written, after those around it.
    path: Vec<(NodeId, &'v State)>,
    /// What the transition being written has in its `on done(…)`.
    finals: &'v [Token],
    links: Vec<Link>,
}

/// How code gets a state's fields.
#[derive(Clone, Copy)]
enum Access {
    Shared,
    Mutable,
    Owned,
}

impl quote::ToTokens for Access {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Access::Shared => quote!(&),
            Access::Mutable => quote!(&mut),
            Access::Owned => quote!(),
        });
    }
}

/// `draft` is the chart with its unfinished transitions.
pub fn view(draft: &Machine, model: &Model, plan: &Plan<'_>, names: &Names<'_>) -> TokenStream {
    let Machine { headers, root, .. } = draft;
    let Names { machine, where_clause, error, .. } = names;
    let mut view = View {
        model,
        layout: &plan.layout,
        names,
        path: Vec::new(),
        finals: &[],
        links: Vec::new(),
    };
    let (types, prelude) =
        (declarations::types(root, model, names), declarations::prelude(headers, model, names));
    let (states, headers_code) = (view.state(MACHINE, root), view.headers(headers, root));
    let links = when(plan.completeness != Completeness::Names, || view.links());
    let params = headers.generics.params.iter().map(|param| stream(&param.declared));
    let output = if headers.error.is_some() {
        quote!(::core::result::Result<(), #error>)
    } else {
        quote!(__Unknown)
    };
    quote! {
        #[allow(warnings, unused, nonstandard_style)]
        const _: () = {
            #types
            impl<#(#params,)*> #machine #where_clause {
                pub const __NAMES: (__Outputs, __Finals) = loop {};
                async fn __view() -> #output { #prelude #states #headers_code #links loop {} }
            }
        };
    }
}

/// Replaces the body of every function with `loop {}`. With the real bodies, the editor would show
/// each mistake twice, and a name would lead to every token that has its span.
pub fn without_bodies(items: TokenStream) -> TokenStream {
    let (mut trees, mut in_signature, mut kept) = (items.into_iter().peekable(), false, Vec::new());
    while let Some(mut tree) = trees.next() {
        let is_argument = matches!(trees.peek(), Some(TokenTree::Punct(next)) if matches!(next.as_char(), ',' | '>'));
        match &mut tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace && !is_argument => {
                // A body's braces may have the span of a block of the user's, which must lead only to the view.
                let (inner, span) = if std::mem::take(&mut in_signature) {
                    (quote!(loop {}), Span::call_site())
                } else {
                    (without_bodies(group.stream()), group.span())
                };
                *group = Group::new(Delimiter::Brace, inner);
                group.set_span(span);
            }
            TokenTree::Ident(word) if word == "fn" => {
                in_signature |= matches!(trees.peek(), Some(TokenTree::Ident(_)))
            }
            _ => {}
        }
        kept.push(tree);
    }
    kept.into_iter().collect()
}

/// Replaces each `return` with a loop. In a chart, one block may return both `()` and an error,
/// which plain Rust would reject.
fn without_returns(mut tokens: &[Token]) -> TokenStream {
    let mut kept = TokenStream::new();
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        kept.extend(if let Role::Return(len, _) = token.role.get() {
            let value = without_returns(&rest[..len]);
            tokens = &rest[len..];
            quote!(loop { #value; })
        } else if token.holds_role() {
            token.around(without_returns(token.contents()))
        } else {
            quote!(#token)
        });
    }
    kept
}

impl<'v> View<'v> {
    /// The recorded fields, the claims and the trace.
    fn headers(&mut self, headers: &Headers, root: &'v State) -> TokenStream {
        self.path.push((MACHINE, root));
        for (_, listed) in &self.model.recorded_fields {
            self.link_variable(&listed.text, listed.ident.span());
        }
        let mut code = TokenStream::new();
        for claim in &headers.claims {
            code.extend(self.condition(&claim.condition));
            if let ClaimKind::NeverBefore(name) | ClaimKind::NeverAfter(name) = &claim.kind {
                code.extend(self.state_name(name));
            }
        }
        if let Some(trace) = &headers.trace {
            let (core, step, block) = (&self.names.core, &trace.step, stream(&trace.block.tokens));
            let fields = root.body.fields.iter().filter(|field| field.child.is_none());
            let (names, types): (Vec<_>, Vec<_>) =
                fields.map(|field| (&field.name, &field.ty)).unzip();
            self.link_code(&trace.block);
            code.extend(quote!(#(let #names: &(#types);)* let #step: #core::Step; #block;));
        }
        code
    }

    fn state(&mut self, node: NodeId, state: &'v State) -> TokenStream {
        self.path.push((node, state));
        let (body, mut code) = (&state.body, TokenStream::new());
        for field in &body.fields {
            code.extend(self.code_seeing(Access::Shared, field.default.as_ref()));
            code.extend(field.child.as_ref().map(|child| self.child(child)));
        }
        if let Some(target) = &body.initial {
            let (fields, names, values) =
                (self.lend(&|_| Access::Shared), self.target(target), self.values(target));
            code.extend(quote!({ #fields #names #values }));
        }
        code.extend(
            [&body.enter, &body.exit]
                .map(|block| self.code_seeing(Access::Mutable, block.as_ref())),
        );
        if let Some(update) = &body.update {
            let (dt, block) =
                (update.dt.iter(), self.code_seeing(Access::Mutable, Some(&update.block)));
            code.extend(quote!({ #(let #dt: ::core::time::Duration;)* #block }));
        }
        code.extend(
            body.invariants.iter().map(|code| self.code_seeing(Access::Shared, Some(code))),
        );
        code.extend(body.pause.as_ref().map(|pause| self.condition(&pause.condition)));
        code.extend(body.defers.iter().map(|defer| self.defer(defer)));
        code.extend(body.activities.iter().map(|activity| self.activity(activity)));
        code.extend(body.transitions.iter().map(|transition| self.transition(transition)));
        for inner in &body.states {
            code.extend(self.state(self.model.node(&inner.name.text).unwrap_or(MACHINE), inner));
        }
        self.path.pop();
        code
    }

    fn activity(&mut self, activity: &Activity) -> TokenStream {
        let (events, path) = (&self.names.events.name, stream(&activity.event));
        let event = match activity.event.len() {
            0 => TokenStream::new(),
            1 if !self.model.has_foreign_events() => quote!(let _ = #events::#path;),
            _ => quote!(let _ = #path;),
        };
        let future = self.code_seeing(Access::Mutable, Some(&activity.future));
        let guard =
            self.code_seeing(Access::Shared, activity.guard.as_ref().map(|guard| &guard.code));
        quote!(#event #future #guard)
    }

    fn child(&mut self, child: &Child) -> TokenStream {
        let (names, types) =
            (child.key.iter().map(|key| &key.name), child.key.iter().map(|key| &key.ty));
        let code = [&child.arguments, &child.context]
            .map(|code| self.code_seeing(Access::Mutable, code.as_ref()));
        let emits = child.emits.as_ref().map(|emits| self.emits(&child.ty, &emits.arms));
        quote!({ #(let #names: #types;)* #(#code)* #emits })
    }

    /// Declares the fields in sight, each as its state lends it.
    fn lend(&self, access: &dyn Fn(NodeId) -> Access) -> TokenStream {
        let fields = self.path.iter().flat_map(|&(node, state)| {
            state.body.fields.iter().map(move |field| {
                let (name, access, ty) = (&field.name, access(node), &field.ty);
                quote!(let #name: #access (#ty);)
            })
        });
        fields.chain([self.lend_finals(access)]).collect()
    }

    fn code_seeing(&mut self, access: Access, code: Option<&Code>) -> TokenStream {
        let Some(code) = code else { return TokenStream::new() };
        let (fields, statement) = (self.lend(&|_| access), self.statement(code));
        quote!({ #fields #statement })
    }

    /// The brackets keep what is half typed from running into what follows.
    fn statement(&mut self, code: &Code) -> TokenStream {
        let code = self.code(code, &code.tokens);
        quote!((#code);)
    }

    fn code(&mut self, code: &Code, tokens: &[Token]) -> TokenStream {
        self.link_code(code);
        without_returns(tokens)
    }

    fn state_name(&mut self, name: &Name) -> TokenStream {
        self.link_state(name);
        quote!(let __Id::#name { .. };)
    }

    fn condition(&mut self, condition: &Condition) -> TokenStream {
        condition.states().into_iter().map(|name| self.state_name(name)).collect()
    }
}
