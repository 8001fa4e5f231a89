//! Which of the machine's generic parameters each generated type takes.

use crate::model::Model;
use crate::rust::token::{self, Token};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use syn::{GenericParam, WherePredicate};

pub type ParamSet = BTreeSet<usize>;

pub struct Generics<'a> {
    params: Vec<&'a GenericParam>,
    bounds: Vec<Bound>,
}

/// One `Type: Trait`, from the parameter list or the `where` clause.
struct Bound {
    tokens: TokenStream,
    bounded: ParamSet,
    /// The parameters that it pins down, as `T` in `Iterator<Item = T>`.
    outputs: ParamSet,
    inputs: ParamSet,
}

/// Pieces for declaring a type and for naming it.
#[derive(Default)]
pub struct Subset {
    pub params: Vec<TokenStream>,
    pub args: Vec<TokenStream>,
    /// For each parameter, a type that mentions it and owns nothing.
    pub uses: Vec<TokenStream>,
    pub where_clause: TokenStream,
}

impl<'a> Generics<'a> {
    pub fn new(model: &Model<'a>) -> Self {
        let source = &model.ast.generics;
        let mut generics = Generics { params: source.params.iter().collect(), bounds: Vec::new() };
        for param in &source.params {
            match param {
                GenericParam::Lifetime(own) => generics.add_bounds(&own.lifetime, &own.bounds),
                GenericParam::Type(own) => generics.add_bounds(&own.ident, &own.bounds),
                GenericParam::Const(_) => {}
            }
        }
        for predicate in source.where_clause.iter().flat_map(|clause| &clause.predicates) {
            match predicate {
                WherePredicate::Lifetime(own) => generics.add_bounds(&own.lifetime, &own.bounds),
                WherePredicate::Type(own) => {
                    let (binder, ty) = (&own.lifetimes, &own.bounded_ty);
                    generics.add_bounds(&quote!(#binder #ty), &own.bounds);
                }
                _ => {}
            }
        }
        generics
    }

    fn add_bounds(
        &mut self,
        left: &impl ToTokens,
        bounds: impl IntoIterator<Item = impl ToTokens>,
    ) {
        for bound in bounds {
            let tokens = token::lex(bound.to_token_stream());
            let first_output = tokens.iter().position(|t| t.is_any(&["=", "->"]));
            let (inputs, outputs) = tokens.split_at(first_output.unwrap_or(tokens.len()));
            self.bounds.push(Bound {
                tokens: quote!(#left: #bound),
                bounded: self.mentioned(&token::lex(left.to_token_stream())),
                outputs: self.mentioned(outputs),
                inputs: self.mentioned(inputs),
            });
        }
    }

    pub fn mentioned(&self, tokens: &[Token]) -> ParamSet {
        let is_mentioned = |param: &GenericParam| {
            let (name, is_lifetime) = match param {
                GenericParam::Lifetime(own) => (own.lifetime.ident.to_string(), true),
                GenericParam::Type(own) => (own.ident.to_string(), false),
                GenericParam::Const(own) => (own.ident.to_string(), false),
            };
            mentions(tokens, &name, is_lifetime)
        };
        (0..self.params.len()).filter(|&index| is_mentioned(self.params[index])).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.params.is_empty()
    }

    /// Adds what the bounds need. Rust would reject any other extra parameter as unused, so a bound
    /// that needs one is left to the machine.
    fn complete(&self, mut set: ParamSet) -> (ParamSet, Vec<&TokenStream>) {
        loop {
            let applies = |bound: &&Bound| {
                !bound.bounded.is_empty()
                    && bound.bounded.is_subset(&set)
                    && bound.inputs.is_subset(&set)
            };
            let kept: Vec<&Bound> = self.bounds.iter().filter(applies).collect();
            let before = set.len();
            set.extend(kept.iter().flat_map(|bound| &bound.outputs));
            if set.len() == before {
                return (set, kept.iter().map(|bound| &bound.tokens).collect());
            }
        }
    }

    pub fn all(&self) -> Subset {
        self.subset((0..self.params.len()).collect())
    }

    pub fn subset(&self, mentioned: ParamSet) -> Subset {
        let (set, bounds) = self.complete(mentioned);
        let mut subset = Subset::default();
        let defaults = set.iter().filter_map(|&index| default_of(self.params[index]));
        let keeps_defaults =
            defaults.into_iter().all(|d| self.mentioned(&token::lex(d)).is_subset(&set));
        for param in set.iter().map(|&index| self.params[index]) {
            let (declared, name) = match param {
                GenericParam::Lifetime(own) => {
                    (own.lifetime.to_token_stream(), own.lifetime.to_token_stream())
                }
                GenericParam::Type(own) => {
                    (own.ident.to_token_stream(), own.ident.to_token_stream())
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    (quote!(const #ident: #ty), quote!(#ident))
                }
            };
            let default =
                default_of(param).filter(|_| keeps_defaults).map(|value| quote!(= #value));
            subset.params.push(quote!(#declared #default));
            subset.args.push(name);
            subset.uses.push(mention(param));
        }
        if !bounds.is_empty() {
            subset.where_clause = quote!(where #(#bounds),*);
        }
        subset
    }

    /// A type that uses the parameters which no field does, without owning any of them.
    pub fn marker(&self, stored: ParamSet) -> Option<TokenStream> {
        let (stored, _) = self.complete(stored);
        let unused = self.params.iter().enumerate().filter(|(index, _)| !stored.contains(index));
        // Rust doesn't mind an unused const parameter.
        let unused = unused.filter(|(_, param)| !matches!(param, GenericParam::Const(_)));
        let uses: Vec<_> = unused.map(|(_, param)| mention(param)).collect();
        let all = super::tuple(&uses);
        (!uses.is_empty()).then(|| quote!(::core::marker::PhantomData<fn() -> #all>))
    }
}

fn mention(param: &GenericParam) -> TokenStream {
    match param {
        GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => quote!(&#lifetime ()),
        GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(*const #ident),
        GenericParam::Const(syn::ConstParam { ident, .. }) => quote!([(); #ident]),
    }
}

fn default_of(param: &GenericParam) -> Option<TokenStream> {
    match param {
        GenericParam::Type(own) => own.default.as_ref().map(|(_, ty)| ty.to_token_stream()),
        GenericParam::Const(own) => own.default.as_ref().map(|(_, value)| value.to_token_stream()),
        GenericParam::Lifetime(_) => None,
    }
}

fn mentions(tokens: &[Token], name: &str, is_lifetime: bool) -> bool {
    tokens.iter().enumerate().any(|(index, token)| {
        let follows = |text| index > 0 && tokens[index - 1].is(text);
        token.is(name) && follows("'") == is_lifetime && !follows("::")
            || mentions(token.children(), name, is_lifetime)
    })
}

/// `<a, b>`, or nothing.
pub fn angled(items: &[impl ToTokens]) -> TokenStream {
    super::when(!items.is_empty(), || quote!(<#(#items),*>))
}
