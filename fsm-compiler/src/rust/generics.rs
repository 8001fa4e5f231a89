//! Generic parameters and their bounds, and which of them a type needs.

use super::token::{self, Token};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{GenericParam, WherePredicate};

#[derive(Default)]
pub struct Generics {
    pub params: Vec<Param>,
    pub bounds: Vec<Bound>,
    /// The predicates after `where`, with a comma after each.
    pub predicates: Vec<Token>,
}

pub struct Param {
    pub kind: ParamKind,
    /// Without any `'`.
    pub name: String,
    /// As an argument.
    pub argument: Vec<Token>,
    /// As declared, but for its default.
    pub declared: Vec<Token>,
    pub default: Vec<Token>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    Lifetime,
    Type,
    Const,
}

/// One `Type: Trait`, from the parameter list or the `where` clause.
pub struct Bound {
    pub bounded: Vec<Token>,
    pub bound: Vec<Token>,
}

/// For each parameter, whether it is in the set.
pub type ParamSet = Vec<bool>;

fn tokens_of(node: &dyn ToTokens) -> Vec<Token> {
    let mut stream = TokenStream::new();
    node.to_tokens(&mut stream);
    token::lex(stream)
}

impl Generics {
    /// Reads `<…>`, or nothing.
    pub fn parse(tokens: &[Token]) -> syn::Result<Self> {
        let mut generics = Generics::default();
        if tokens.is_empty() {
            return Ok(generics);
        }
        super::keep_grouping(tokens);
        let mut parsed: syn::Generics = syn::parse2(token::stream(tokens))?;
        for index in 0..parsed.params.len() {
            let param = &mut parsed.params[index];
            let (kind, argument, mut default) = (ParamKind::Type, Vec::new(), Vec::new());
            let mut own = Param {
                kind,
                name: String::new(),
                argument,
                declared: Vec::new(),
                default: Vec::new(),
            };
            match param {
                GenericParam::Lifetime(lifetime) => {
                    (own.kind, own.argument) = (ParamKind::Lifetime, tokens_of(&lifetime.lifetime));
                    for at in 0..lifetime.bounds.len() {
                        generics.add_bound(&own.argument, &lifetime.bounds[at]);
                    }
                }
                GenericParam::Type(ty) => {
                    own.argument = tokens_of(&ty.ident);
                    for at in 0..ty.bounds.len() {
                        generics.add_bound(&own.argument, &ty.bounds[at]);
                    }
                    if let Some((_, value)) = &ty.default {
                        default = tokens_of(value);
                    }
                    ty.default = None;
                }
                GenericParam::Const(constant) => {
                    (own.kind, own.argument) = (ParamKind::Const, tokens_of(&constant.ident));
                    if let Some((_, value)) = &constant.default {
                        default = tokens_of(value);
                    }
                    constant.default = None;
                }
            }
            own.name = own.argument[own.argument.len() - 1].text.clone();
            (own.declared, own.default) = (tokens_of(param), default);
            generics.params.push(own);
        }
        Ok(generics)
    }

    /// Reads `where …`.
    pub fn parse_where(&mut self, tokens: &[Token]) -> syn::Result<()> {
        super::keep_grouping(tokens);
        let mut clause: syn::WhereClause = syn::parse2(token::stream(tokens))?;
        for index in 0..clause.predicates.len() {
            match &clause.predicates[index] {
                WherePredicate::Lifetime(own) => {
                    for at in 0..own.bounds.len() {
                        self.add_bound(&tokens_of(&own.lifetime), &own.bounds[at]);
                    }
                }
                WherePredicate::Type(own) => {
                    let mut bounded = tokens_of(&own.lifetimes);
                    bounded.append(&mut tokens_of(&own.bounded_ty));
                    for at in 0..own.bounds.len() {
                        self.add_bound(&bounded, &own.bounds[at]);
                    }
                }
                _ => {}
            }
        }
        if !clause.predicates.empty_or_trailing() {
            clause.predicates.push_punct(Default::default());
        }
        self.predicates = tokens_of(&clause.predicates);
        Ok(())
    }

    fn add_bound(&mut self, bounded: &[Token], bound: &dyn ToTokens) {
        self.bounds.push(Bound { bounded: bounded.to_vec(), bound: tokens_of(bound) });
    }

    pub fn set(&self, has_all: bool) -> ParamSet {
        vec![has_all; self.params.len()]
    }

    /// Adds the parameters that these tokens mention, and says whether there are any.
    pub fn add_mentioned(&self, tokens: &[Token], set: &mut [bool]) -> bool {
        let mut any = false;
        for index in 0..self.params.len() {
            if self.params[index].is_in(tokens) {
                (set[index], any) = (true, true);
            }
        }
        any
    }

    /// Whether the set has every parameter that these tokens mention.
    pub fn covers(&self, set: &[bool], tokens: &[Token]) -> bool {
        for index in 0..self.params.len() {
            if !set[index] && self.params[index].is_in(tokens) {
                return false;
            }
        }
        true
    }

    /// Whether a type with these parameters takes the bound. Rust would reject any other extra
    /// parameter as unused, so a bound that needs one is left to the machine.
    pub fn applies(&self, bound: &Bound, set: &[bool]) -> bool {
        !self.covers(&self.set(false), &bound.bounded)
            && self.covers(set, &bound.bounded)
            && self.covers(set, &bound.bound[..bound.outputs_start()])
    }

    /// Adds what the bounds pin down, as `T` in `Iterator<Item = T>`.
    pub fn complete(&self, set: &mut [bool]) {
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for bound in &self.bounds {
                let outputs = &bound.bound[bound.outputs_start()..];
                if self.applies(bound, set) && !self.covers(set, outputs) {
                    has_grown = self.add_mentioned(outputs, set);
                }
            }
        }
    }
}

impl Bound {
    fn outputs_start(&self) -> usize {
        token::position(&self.bound, &["=", "->"]).unwrap_or(self.bound.len())
    }
}

impl Param {
    fn is_in(&self, tokens: &[Token]) -> bool {
        let mut previous = "";
        for token in tokens {
            let is_lifetime = previous == "'";
            let fits = is_lifetime == (self.kind == ParamKind::Lifetime) && previous != "::";
            if fits && token.is(&self.name) || self.is_in(token.children()) {
                return true;
            }
            previous = &token.text;
        }
        false
    }
}
