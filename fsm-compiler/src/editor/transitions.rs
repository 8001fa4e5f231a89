//! Patterns, guards and targets, with their bindings in scope.

use super::declarations::fields_of;
use super::{Access, View};
use crate::emit::when;
use crate::rust::calls::{leading_name, looks_like_a_variant, without_rest};
use crate::rust::token::{self, stream};
use crate::rust::{Code, Pattern, Token, Type};
use crate::syntax::ast::{Arm, Branch, Defer, Target, Transition};
use fsm_chart::{MACHINE, NodeId, Rules, Trigger};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// What a transition's pattern is matched against.
struct Matching {
    /// The statements that come first.
    before: TokenStream,
    value: TokenStream,
    pattern: TokenStream,
}

impl<'v> View<'v> {
    pub(super) fn transition(&mut self, transition: &'v Transition) -> TokenStream {
        let finals =
            transition.pattern.as_ref().and_then(|pattern| self.model.named_finals(pattern));
        self.finals = finals.map_or(&[], Token::contents);
        for item in token::list(self.finals) {
            self.link_token(item.first());
        }
        let (shared, mutable) = (self.lend(&|_| Access::Shared), self.lend(&|_| Access::Mutable));
        let delay = transition.delay.as_ref().map(|delay| self.statement(&delay.code));
        let child = transition
            .child
            .iter()
            .inspect(|child| self.link_variable(&child.text, child.ident.span()));
        let child = quote!(#(#child;)*);
        let Matching { before, value, pattern } = match &transition.pattern {
            Some(pattern) if transition.trigger == Trigger::ChildDone => {
                self.child_done(transition, pattern)
            }
            Some(pattern) if finals.is_none() => match self.model.after_error(pattern) {
                Some(rest) => self.error(rest),
                None => self.event(pattern),
            },
            _ => Matching { before: quote!(), value: quote!(()), pattern: quote!(_) },
        };
        let run = transition.run.iter();
        let guard = self.guard(transition.guard.as_ref().map(|guard| &guard.code));
        let attempt = transition
            .try_block
            .as_ref()
            .map(|code| self.code(code, code.statements()))
            .into_iter();
        let choice = transition.choice.as_ref().map(|code| self.code(code, &code.tokens));
        let branches: TokenStream =
            transition.branches.iter().map(|branch| self.branch(branch)).collect();
        self.finals = &[];
        quote!({
            #shared #delay #child #before
            match #value {
                #pattern #guard => {
                    #(let #run = __any::<&[u8]>();)*
                    #mutable #(#attempt;)*
                    match (#choice) { #branches _ => {} }
                }
                _ => {}
            }
        })
    }

    pub(super) fn defer(&mut self, defer: &Defer) -> TokenStream {
        let (fields, Matching { value, pattern, .. }) =
            (self.lend(&|_| Access::Shared), self.event(&defer.pattern));
        let guard = self.guard(defer.guard.as_ref().map(|guard| &guard.code));
        quote!({ #fields match #value { #pattern #guard => {} _ => {} } })
    }

    pub(super) fn emits(&mut self, ty: &Type, arms: &[Arm]) -> TokenStream {
        let (child, names) =
            (&self.names.child, arms.iter().map(|arm| offer_names(ty, &quote!(0), &arm.pattern)));
        let arms = arms.iter().map(|arm| {
            let pattern = variants(&arm.pattern, &quote!(__Of), looks_like_a_variant);
            let (guard, code) = (self.guard(arm.guard.as_ref()), self.statement(&arm.code));
            quote!(#pattern #guard => { #code })
        });
        quote! {
            #(#names)*
            use #child::OpenOutput as _;
            type __Of = #child::OutputOf<'static, #ty>;
            match __any::<__Of>().__open() { #(#arms)* _ => {} }
        }
    }

    pub(super) fn lend_finals(&self, access: &dyn Fn(NodeId) -> Access) -> TokenStream {
        let lend = |item: &[Token]| {
            let access = access(self.model.node(leading_name(item)?.word()).unwrap_or(MACHINE));
            let pattern = final_state(item);
            Some(quote!(let __Target::#pattern = #access __any::<__Target>() else { loop {} };))
        };
        token::list(self.finals).into_iter().filter_map(lend).collect()
    }

    fn event(&self, pattern: &Pattern) -> Matching {
        let (event, events) = (&self.names.event, &self.names.events.name);
        let pattern = if self.model.has_foreign_events() {
            pattern.to_token_stream()
        } else {
            variants(pattern, events, |tokens| leading_name(tokens).is_some())
        };
        Matching { before: quote!(), value: quote!(__any::<#event>()), pattern }
    }

    /// `rest` is what follows the word `error`.
    fn error(&self, rest: &[Token]) -> Matching {
        let ty = self.model.error.as_ref().map_or_else(|| quote!(__Unknown), Type::to_token_stream);
        let pattern = if rest.is_empty() { quote!(_) } else { stream(rest) };
        Matching { before: quote!(), value: quote!(__any::<#ty>()), pattern }
    }

    fn child_done(&self, transition: &Transition, pattern: &Pattern) -> Matching {
        let named_child = transition
            .child
            .as_ref()
            .and_then(|name| self.model.child(self.path[self.path.len() - 1].0, &name.text))
            .map(|id| &self.model[id]);
        let or_unit = |ty: Option<&Type>| ty.map_or_else(|| quote!(()), Type::to_token_stream);
        let (ty, key_type) = (
            or_unit(named_child.map(|child| &child.ty)),
            or_unit(named_child.and_then(|child| Some(&child.key.as_ref()?.ty))),
        );
        let (child, names) = (&self.names.child, offer_names(&ty, &quote!(1), pattern));
        let key = if pattern.key.is_empty() { quote!(_) } else { stream(&pattern.key) };
        let parts = pattern.rewritten(&|alternative| {
            let state = leading_name(alternative).map(|_| final_state(alternative));
            state.map_or_else(|| quote!(_), |state| quote!(__Parts { state: __Of::#state, .. }))
        });
        Matching {
            before: quote!(#names type __Of = #child::StateOf<#ty>; type __Parts = #child::PartsOf<#ty>;),
            value: quote!(__any::<(#key_type, __Parts)>()),
            pattern: quote!((#key, #parts)),
        }
    }

    fn guard(&mut self, guard: Option<&Code>) -> Option<TokenStream> {
        self.link_code(guard?);
        let test = stream(&guard?.tokens);
        Some(quote!(if #test))
    }

    fn branch(&mut self, branch: &Branch) -> TokenStream {
        let pattern = branch.pattern.as_ref().map_or_else(|| quote!(_), Pattern::to_token_stream);
        let guard = self.guard(branch.guard.as_ref());
        let target = branch
            .target
            .as_ref()
            .map(|target| TokenStream::from_iter([self.target(target), self.lend_for(target)]));
        let action = branch.action.as_ref().map(|action| self.statement(action));
        let values = branch.target.as_ref().map(|target| self.values(target));
        quote!(#pattern #guard => { #target #action #values })
    }

    /// A transition owns the fields of the states that it leaves.
    fn lend_for(&self, target: &Target) -> TokenStream {
        let targets: Vec<_> =
            target.entries.iter().filter_map(|entry| self.model.node(&entry.name.text)).collect();
        when(!targets.is_empty(), || {
            let (tree, source) = (&self.model.tree, self.path[self.path.len() - 1].0);
            let scope = tree.scope(source, &targets);
            self.lend(&|state| {
                if tree.is_left(state, scope.extent()) { Access::Owned } else { Access::Mutable }
            })
        })
    }

    pub(super) fn target(&mut self, target: &Target) -> TokenStream {
        let mut code = TokenStream::new();
        for entry in &target.entries {
            self.link_state(&entry.name);
            entry.values.iter().for_each(|value| self.link_field(&entry.name, &value.name));
            let (state, fields) =
                (Some(&entry.name).filter(|name| !name.text.is_empty()), fields_of(&entry.name));
            let names = entry.values.iter().map(|value| &value.name);
            code.extend(quote!(let __Target::#state { .. }; #(let #fields::#names { .. };)*));
        }
        code
    }

    pub(super) fn values(&mut self, target: &Target) -> TokenStream {
        target
            .entries
            .iter()
            .flat_map(|entry| &entry.values)
            .map(|value| self.statement(&value.code))
            .collect()
    }
}

/// Lets the editor complete the pattern's variants from the child's `__NAMES`. `part` is 0 for
/// outputs, and 1 for final states.
fn offer_names(child: &dyn ToTokens, part: &TokenStream, pattern: &Pattern) -> TokenStream {
    let names = pattern
        .alternatives()
        .into_iter()
        .filter(|tokens| looks_like_a_variant(tokens))
        .map(|tokens| &tokens[0]);
    quote!(#((<#child>::__NAMES.#part).#names;)*)
}

/// A name and maybe its fields, which need no `..` in a chart.
fn final_state(pattern: &[Token]) -> TokenStream {
    let (name, fields) = (&pattern[0], without_rest(&pattern[pattern.len() - 1]));
    quote!(#name { #(#fields,)* .. })
}

fn variants(pattern: &Pattern, of: &dyn ToTokens, is_variant: fn(&[Token]) -> bool) -> TokenStream {
    pattern.rewritten(&|alternative| {
        let written = stream(alternative);
        match alternative.len() {
            1.. if !is_variant(alternative) => written,
            // `defer` names a variant without its data.
            0 | 1 => quote!(#of::#written { .. }),
            _ => quote!(#of::#written),
        }
    })
}
