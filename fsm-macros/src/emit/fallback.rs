//! What stands in for a machine that has errors, so that the code using it gets none of its own.

use super::generics::{Subset, angled};
use super::names::ident;
use super::{Emitter, when};
use crate::diagnostics::Diagnostics;
use crate::model::Model;
use crate::plan::Plan;
use fsm_explore::MACHINE;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;

pub fn broken_machine(
    core: &TokenStream,
    model: &Model<'_>,
    mut found: Diagnostics,
) -> TokenStream {
    let plan = Plan::default();
    let emitter = Emitter::new(core, model, &plan, true);
    let options = &model.options;
    if !model.doubts.types && !options.typestate && !options.serde && !model.tree.is_leaf(MACHINE) {
        return [found.to_tokens(), emitter.items()].into_iter().collect();
    }
    // The types themselves are in doubt. A type with an error in it silences whatever uses it.
    let first = found.0.iter().position(|found| found.is_sure_error()).unwrap_or_default();
    let error = found.0.remove(first).to_error();
    let (vis, broken) = (&model.ast.vis, ident(&format!("__Broken{}", model.name(MACHINE))));
    let (unknown, types) = (ident(&format!("{broken}Part")), emitter.type_names());
    let aliases = types.into_iter().map(|(name, Subset { params, uses, .. })| {
        let params = angled(&params);
        quote!(#vis type #name #params = #broken<(#unknown, #(#uses),*)>;)
    });
    let events = when(!model.doubts.event_type, || emitter.event_enum());
    let others = found.to_tokens();
    quote! {
    #vis type #unknown = [(); #error];
    #vis struct #broken<T>(T);
    #others #(#aliases)* #events
     }
}

impl Emitter<'_> {
    /// Every generated type but the events that are intact, with its parameters.
    fn type_names(&self) -> Vec<(proc_macro2::Ident, Subset)> {
        let (model, names, tree) = (self.model, &self.names, &self.model.tree);
        let params = |states| self.subset_in(states);
        let mut types = vec![
            (names.machine.clone(), self.generics.all()),
            (names.id.clone(), Subset::default()),
            (names.parts.clone(), params(tree.states())),
        ];
        types.extend(model.doubts.event_type.then(|| (names.event.clone(), self.event_generics())));
        for state in tree.states() {
            let may_have_children =
                !tree.is_leaf(state) || state == MACHINE || model.body(state).is_damaged;
            types.extend(
                may_have_children
                    .then(|| (names.of(state).children.clone(), params(tree.below(state)))),
            );
            types.extend(self.region_struct(state).map(|name| (name, params(tree.span(state)))));
            types.extend(
                (model.options.typestate && state != MACHINE)
                    .then(|| (self.wrapper_name(state), self.generics.all())),
            );
        }
        let mut seen = BTreeSet::new();
        types.retain(|(name, _)| seen.insert(name.to_string()));
        types
    }
}
