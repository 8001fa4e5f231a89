//! A step that several regions may take part in. `runtime::SharedStep` keeps its order of work.

use super::step::{Offer, event_pattern};
use super::user_code::touch;
use super::{Emitter, none, number, some, unreachable, when};
use crate::model::Key;
use crate::plan::{Action, Route};
use crate::rust::Name;
use fsm_explore::{MACHINE, Scope};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn search(&self, offer: Offer) -> TokenStream {
        let (core, id, model, tree) = (self.core, &self.names.id, self.model, &self.model.tree);
        let keys: Vec<Key> =
            self.plan.routes.searched.iter().copied().filter(|&key| offer.has_key(key)).collect();
        if keys.is_empty() {
            return TokenStream::new();
        }
        let arms = tree.below(MACHINE).filter_map(|state| {
            let code = Some(self.try_state(state, offer, true)).filter(|code| !code.is_empty())?;
            let id = self.id(state);
            Some(quote!(#id => { #code }))
        });
        let (in_machine, none) = (self.try_state(MACHINE, offer, true), none());
        let states = number(tree.states().len());
        let leaves = number(tree.most_at_once(MACHINE, &|state| usize::from(tree.is_leaf(state))));
        let (next, take) = (some(quote!(state)), self.take_selected(offer));
        let defer = when(offer == Offer::Event && self.plan.needs.defers, || {
            let full = self.ok(self.outcome(quote!(Full(event))));
            quote!(if step.is_deferred() { return #full; })
        });
        let search = quote! {
            let mut step = #core::runtime::SharedStep::<#id, #states, #leaves>::new(&#id::__NESTING);
            while let #next = step.next_state(|id| self.is_in(id)) {
                match state {
                    #next => match state { #(#arms)* _ => {} },
                    #none => { #in_machine }
                }
            }
            #take
            #defer
        };
        let variants: Vec<_> = keys
            .iter()
            .filter_map(|key| match key {
                Key::Variant(event) => Some(self.variant_pattern(*event)),
                _ => None,
            })
            .collect();
        match variants.is_empty() || variants.len() == model.events.len() {
            true => search,
            false => quote!(if let #(#variants)|* = event { #search }),
        }
    }

    pub(super) fn select(&self, index: usize) -> TokenStream {
        let (core, transition) = (self.core, &self.model.transitions[index]);
        let bindings = event_pattern(transition).map_or(&[][..], |pattern| &pattern.bindings);
        let checks = bindings.iter().filter(|binding| !binding.by_ref).map(|binding| {
            let name = &binding.name.ident;
            let argument = quote_spanned!(name.span()=> &#name);
            quote!(#core::runtime::copy_or_ref(#argument);)
        });
        // A binding that nothing names is left to warn in this copy of the pattern.
        let is_used_later =
            |name: &Name| transition.ast.code_after_guard().any(|code| code.names(&name.text));
        let touched =
            touch(bindings.iter().filter(|b| (b.by_ref || b.mutable) && is_used_later(&b.name)));
        let leaves = match transition.ast.decides_late() {
            true => quote!(#core::runtime::Leaves::Undecided),
            false => self.leaves_value(self.plan.moves[index][0].as_ref().map(|step| &step.scope)),
        };
        let (index, end) =
            (number(index), when(event_pattern(transition).is_none(), || quote!(continue;)));
        quote!(#(#checks)* #touched step.select(#index, #leaves); #end)
    }

    fn leaves_value(&self, scope: Option<&Scope>) -> TokenStream {
        let core = self.core;
        let variant = match scope {
            None => quote!(Nothing),
            Some(scope) if scope.within == MACHINE => quote!(Everything),
            Some(scope) if scope.regions.is_empty() => {
                let id = self.id(scope.within);
                quote!(Inside(#id))
            }
            Some(scope) => {
                let ids = scope.regions.iter().map(|&region| self.id(region));
                quote!(Regions(&[#(#ids),*]))
            }
        };
        quote!(#core::runtime::Leaves::#variant)
    }

    fn take_selected(&self, offer: Offer) -> TokenStream {
        let (core, model) = (self.core, self.model);
        let is_shared = |&index: &usize| {
            self.plan.routes.of[index] == Route::Shared && offer.fits(&model.transitions[index])
        };
        let shared: Vec<usize> = (0..model.transitions.len()).filter(is_shared).collect();
        if shared.is_empty() {
            return TokenStream::new();
        }
        let takes = shared.iter().map(|&index| {
            let (number, work) = (number(index), self.shared_work(index));
            quote!(#number => { #work })
        });
        let plain = shared.iter().filter(|&&index| !model.transitions[index].ast.decides_late());
        let scopes: Vec<&Scope> = plain
            .filter_map(|&index| self.plan.moves[index][0].as_ref())
            .map(|step| &step.scope)
            .collect();
        let changing = model
            .tree
            .states()
            .filter(|&state| scopes.iter().any(|scope| model.tree.leaves(scope, state)));
        let changing: Vec<usize> = changing.collect();
        let [exits, enters] = [Action::Exit, Action::Enter].map(|action| {
            let arms = changing.iter().filter_map(|&state| {
                let (id, call) = (self.id(state), self.run(&[action(state)]));
                (!call.is_empty()).then(|| quote!(#id => { #call }))
            });
            arms.collect::<TokenStream>()
        });
        let (transitioned, stayed) =
            (self.outcome(quote!(Transitioned)), self.outcome(quote!(Stayed)));
        let value = self.ok(if offer == Offer::Event {
            quote!(if step.moved() { #transitioned } else { #stayed })
        } else {
            quote!(true)
        });
        let next = some(quote!(work));
        quote! {
            if step.any_selected() {
                while let #next = step.next_work(|id| self.is_in(id)) {
                    match work {
                        #core::runtime::Work::Exit(state) => match state { #exits _ => {} },
                        #core::runtime::Work::Take(number) => match number { #(#takes)* _ => {} },
                        #core::runtime::Work::Enter(state) => match state { #enters _ => {} },
                    }
                }
                return #value;
            }
        }
    }

    /// A selected transition's own part of the step, with its pattern's bindings made anew.
    fn shared_work(&self, index: usize) -> TokenStream {
        let transition = &self.model.transitions[index];
        let note_left = |scope: Option<&Scope>| {
            let leaves = scope.map(|scope| self.leaves_value(Some(scope)));
            leaves.map(|leaves| quote!(step.left(#leaves);)).unwrap_or_default()
        };
        let work = match &self.plan.moves[index][0] {
            Some(_) if !transition.ast.decides_late() => self.change(index, 0),
            _ => self.take(index, &note_left),
        };
        let is_used =
            |name: &Name| transition.ast.code_after_guard().any(|code| code.names(&name.text));
        let Some(pattern) = event_pattern(transition)
            .filter(|p| p.bindings.iter().map(|b| &b.name).chain(&p.constants).any(is_used))
        else {
            return work;
        };
        let touched = touch(pattern.bindings.iter().filter(|binding| !is_used(&binding.name)));
        let (pattern, unreachable) = (self.event_pattern(pattern), unreachable());
        quote!(match event { #pattern => { #touched #work } _ => #unreachable })
    }
}
