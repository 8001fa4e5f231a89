//! What a pattern binds, and whether it accepts every value.

use super::{Reader, scope};
use crate::rust::{Binding, Name, Role, Token, outline, token};
use proc_macro2::Delimiter;
use quote::quote;
use syn::Pat;
use syn::parse::Parser;
use syn::visit::Visit;

impl<'t> Reader<'t> {
    /// Adds what the pattern binds to `bindings`. Returns whether the pattern accepts every value,
    /// assuming that its bare words bind.
    pub(super) fn pattern(&mut self, pattern: &Pat, bindings: &mut Vec<Binding>) -> bool {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => true,
            Pat::Paren(inner) => self.pattern(&inner.pat, bindings),
            Pat::Reference(reference) => self.pattern(&reference.pat, bindings),
            Pat::Tuple(tuple) => self.all(&tuple.elems, bindings),
            Pat::Type(typed) => {
                self.visit_type(&typed.ty);
                self.pattern(&typed.pat, bindings)
            }
            Pat::Ident(word) => {
                let (by_ref, mutable) = (word.by_ref.is_some(), word.mutability.is_some());
                let is_sure = by_ref || mutable || word.subpat.is_some();
                let binding = Binding { name: Name::of(&word.ident), by_ref, mutable, is_sure };
                let looks_constant = binding.looks_constant();
                // Each alternative binds the same names.
                if !bindings.iter().any(|known| scope::is_same(&known.name, &binding.name)) {
                    bindings.push(binding);
                }
                word.subpat
                    .as_ref()
                    .map_or(!looks_constant, |(_, inner)| self.pattern(inner, bindings))
            }
            Pat::Or(choice) => self.all(&choice.cases, bindings) && choice.cases.len() == 1,
            Pat::Macro(call) => self.pattern_macro(&call.mac, bindings),
            _ => {
                self.inside(pattern, bindings);
                false
            }
        }
    }

    /// Like `pattern`, for the patterns of a variant's fields, which this group holds.
    pub(super) fn fields(&mut self, group: &'t Token, bindings: &mut Vec<Binding>) -> bool {
        let tokens = std::slice::from_ref(group);
        if outline::is_too_deep(tokens) {
            return false;
        }
        let fields = self.outline.of(tokens);
        Pat::parse_single
            .parse2(quote!(Variant #fields))
            .is_ok_and(|pattern| self.inside(&pattern, bindings))
    }

    fn inside(&mut self, pattern: &Pat, bindings: &mut Vec<Binding>) -> bool {
        if let Pat::Struct(syn::PatStruct { path, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Path(syn::PatPath { path, .. }) = pattern
        {
            self.visit_path(path);
        }
        match pattern {
            Pat::Slice(slice) => self.all(&slice.elems, bindings),
            Pat::TupleStruct(variant) => self.all(&variant.elems, bindings),
            Pat::Struct(variant) => {
                self.all(variant.fields.iter().map(|field| &*field.pat), bindings)
            }
            _ => false,
        }
    }

    fn all<'p>(
        &mut self,
        patterns: impl IntoIterator<Item = &'p Pat>,
        bindings: &mut Vec<Binding>,
    ) -> bool {
        let refutable = patterns.into_iter().filter(|pattern| !self.pattern(pattern, bindings));
        refutable.count() == 0
    }

    fn pattern_macro(&mut self, call: &syn::Macro, bindings: &mut Vec<Binding>) -> bool {
        let Some(spot) = self.outline.spot_of(call) else { return false };
        let inner = spot.token.contents();
        if !spot.token.is_invisible_group() {
            super::keep_grouping(inner);
            self.use_every_word(inner);
            return false;
        }
        let is_referent = spot.follows(&["&", "&&", "mut"]);
        let loose: &[&str] = if is_referent { &["|", "..", "..=", "mut"] } else { &["|"] };
        if token::position(inner, loose).is_some() {
            spot.token.role.set(Role::Wrapped(Delimiter::Parenthesis));
        }
        let pattern = self.parse(inner, Pat::parse_multi_with_leading_vert);
        pattern.is_some_and(|pattern| self.pattern(&pattern, bindings))
    }
}
