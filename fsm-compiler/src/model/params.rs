//! Which generic parameters the events and the outputs use, and what the model checker needs of them.

use super::{EventType, Model};
use crate::rust::generics::{Bound, ParamKind, ParamSet};
use crate::rust::{Variant, token};
use quote::quote;

impl Model {
    pub fn event_params(&self) -> ParamSet {
        self.message_params(&self.event_type, self.event_variants())
    }

    pub fn output_params(&self) -> ParamSet {
        self.message_params(&self.output_type, self.outputs.iter())
    }

    fn message_params<'m>(
        &self,
        ty: &EventType,
        variants: impl Iterator<Item = &'m Variant>,
    ) -> ParamSet {
        let mut set = self.generics.set(false);
        if let EventType::Foreign(ty) = ty {
            self.generics.add_mentioned(&ty.tokens, &mut set);
        }
        for field in variants.flat_map(|variant| &variant.fields) {
            self.generics.add_mentioned(&field.ty.tokens, &mut set);
        }
        self.generics.complete(&mut set);
        set
    }

    /// Adds `'static` bounds under `#[fsm(check)]`. The checker hands a child its tasks' results
    /// through `Any`, which needs them. The bounds go on the type parameters that such events use,
    /// and on those that a parent passes on to its children.
    pub(super) fn bound_for_samples(&mut self) {
        if !self.options.check {
            return;
        }
        let mut set =
            if self.activities.is_empty() { self.generics.set(false) } else { self.event_params() };
        for child in &self.children {
            self.generics.add_mentioned(&child.ty.tokens, &mut set);
        }
        let generics = &mut self.generics;
        for (param, is_in_set) in generics.params.iter().zip(set) {
            if is_in_set && param.kind == ParamKind::Type {
                let name = token::stream(&param.argument);
                generics.predicates.extend(token::lex(quote!(#name: 'static,)));
                let (bounded, bound) = (token::lex(name), token::lex(quote!('static)));
                generics.bounds.push(Bound { bounded, bound });
            }
        }
    }
}
