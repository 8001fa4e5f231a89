//! One state or field is several items in the expansion. Each use in the chart is linked to them
//! all, so that renaming it there also renames it in the user's other code.

use super::View;
use crate::program::Form;
use crate::rust::{Code, Name};
use fsm_chart::{MACHINE, NodeId, Tree};
use proc_macro2::{Ident, Span};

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
        for own in &code.facts.uses {
            for &place in &own.places {
                self.link_variable(&own.name, place);
            }
        }
        for call in &code.facts.is_in {
            if let [state] = &call.arguments[..] {
                self.link_token(Some(state));
            }
        }
    }

    pub(super) fn links(&mut self) {
        let out = &mut *self.out;
        for Link { state, name, is_field } in &self.links {
            let own = &self.layout[*state];
            let around = &self.layout[self.layout.tree.parent(*state)].enum_name;
            if !is_field {
                put!(out, "let __Id::#name; let __Target::#name { .. };", *name, *name);
                if !self.layout.tree.is_history(*state) {
                    put!(out, "let $Id::#name;", *name);
                }
                if own.form == Form::Variant && !self.layout.tree.is_history(*state) {
                    put!(out, "let #around::#name { .. };", *around, *name);
                }
            } else if *state == MACHINE {
                put!(out, "__any::<$Machine>().#name; __any::<$Parts>().#name;", *name, *name);
            } else {
                put!(out, "let (__Target::#state { #name: _, .. },", own.variant, *name);
                match own.form {
                    Form::Struct => put!(out, "#region", own.struct_name),
                    _ => put!(out, "#around::#state", *around, own.variant),
                }
                put!(out, "{ #name: _, .. });", *name);
            }
        }
    }
}
