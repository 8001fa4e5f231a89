//! One state or field is several items in the expansion. Each use in the chart is linked to them
//! all, so that renaming it there also renames it in the user's other code.

use super::View;
use crate::emit::{Names, when};
use crate::plan::Form;
use crate::rust::{Code, Name, Token};
use fsm_chart::{MACHINE, NodeId, Tree};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// One use of a state's name or a field's name in the chart.
pub(super) struct Link {
    state: NodeId,
    /// The name of that state or of one of its fields, placed on the use.
    name: Ident,
    is_field: bool,
}

impl View<'_> {
    pub(super) fn link_state(&mut self, name: &Name) {
        if let Some(state) = self.model.node(&name.text) {
            self.links.push(Link { state, name: name.ident.clone(), is_field: false });
        }
    }

    pub(super) fn link_field(&mut self, state: &Name, field: &Name) {
        let Some(state) = self.model.node(&state.text) else { return };
        if self.model.own_field(state, &field.text).is_some() {
            self.links.push(Link { state, name: field.ident.clone(), is_field: true });
        }
    }

    pub(super) fn link_variable(&mut self, name: &str, place: Span) {
        let Some(field) = self.model.visible_field(self.path[self.path.len() - 1].0, name) else {
            return;
        };
        let (state, mut name) = (self.model[field].state, self.model[field].name.ident.clone());
        name.set_span(place);
        self.links.push(Link { state, name, is_field: true });
    }

    pub(super) fn link_code(&mut self, code: &Code) {
        for used in &code.facts.uses {
            for &place in &used.places {
                self.link_variable(&used.name, place);
            }
        }
        for call in &code.facts.is_in {
            if let [state] = &call.arguments[..] {
                self.link_token(Some(state));
            }
        }
    }

    pub(super) fn link_token(&mut self, token: Option<&Token>) {
        if let Some(name) = token.and_then(Token::name) {
            self.link_state(&name);
        }
    }

    pub(super) fn links(&self) -> TokenStream {
        self.links.iter().map(|link| self.link(link)).collect()
    }

    fn link(&self, &Link { state, ref name, is_field }: &Link) -> TokenStream {
        let (Names { id, machine, parts, .. }, tree) = (self.names, &self.model.tree);
        let (state_names, around, form) = (
            &self.names[state],
            &self.names[tree.parent(state)].inner_enum,
            self.layout[state].form,
        );
        if !is_field {
            let is_state = !tree.is_history(state);
            let id = when(is_state, || quote!(let #id::#name;));
            let variant =
                when(is_state && form == Form::Variant, || quote!(let #around::#name { .. };));
            quote!(let __Id::#name; let __Target::#name { .. }; #id #variant)
        } else if state == MACHINE {
            quote!(__any::<#machine>().#name; __any::<#parts>().#name;)
        } else {
            let (variant, region) = (&state_names.variant, &state_names.region);
            let path =
                if form == Form::Struct { quote!(#region) } else { quote!(#around::#variant) };
            quote!(let (__Target::#variant { #name: _, .. }, #path { #name: _, .. });)
        }
    }
}
