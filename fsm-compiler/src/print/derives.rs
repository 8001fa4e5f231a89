//! Lets a derive on a generated type see the associated types that lie deeper in it.
//!
//! A derive adds `J::Out: Clone` only if `J::Out` is written in one of the type's own fields. The
//! machine's field says only `RetryState<J>`, so it has to mention `J::Out` too.

use super::Printer;
use crate::program::EventType;
use crate::rust::generics::ParamKind;
use crate::rust::{Token, Type, token, type_len};
use crate::writer::Writer;
use fsm_chart::{MACHINE, NodeIds};

impl<'p> Printer<'p> {
    /// Writes a field's type, whose values hold values of the types in `held`.
    pub(super) fn holding(&self, out: &mut Writer, held: &[&Type], ty: &dyn Fn(&mut Writer)) {
        let mut associated = Vec::new();
        held.iter().for_each(|ty| self.add_associated(&ty.tokens, &mut associated));
        if associated.is_empty() {
            return ty(out);
        }
        put!(out, "$rt::Holding<");
        ty(out);
        put!(out, ", (");
        associated.iter().for_each(|ty| put!(out, "::core::marker::PhantomData<#ty>,", *ty));
        put!(out, ")>");
    }

    pub(super) fn field_types(&self, states: NodeIds) -> Vec<&'p Type> {
        let (layout, has_derives) = (self.layout, self.has_generic_derives());
        let fields = states.take_while(|_| has_derives).flat_map(|state| layout[state].fields);
        fields.map(|field| layout[field].ty).collect()
    }

    pub(super) fn deferred_types(&self) -> Vec<&'p Type> {
        let layout = self.layout;
        match layout.event_type.ty {
            _ if !layout.defers || !self.has_generic_derives() => Vec::new(),
            EventType::Foreign(ty) => vec![ty],
            _ => layout
                .events
                .iter()
                .flat_map(|event| &event.variant.fields)
                .map(|field| &field.ty)
                .collect(),
        }
    }

    fn has_generic_derives(&self) -> bool {
        let layout = self.layout;
        !layout.generics.params.is_empty()
            && (layout[MACHINE].attrs.has("derive") || layout.state_attrs.has("derive"))
    }

    /// Finds each `J::Out`, where `J` is one of the machine's parameters.
    fn add_associated<'t>(&self, tokens: &'t [Token], found: &mut Vec<&'t [Token]>) {
        let is_param = |token: &Token, kind: ParamKind| {
            let mut params = self.layout.generics.params.iter();
            params.any(|param| param.kind == kind && param.name == token.word())
        };
        // An event's own lifetime is in scope only in the events' enum.
        let is_in_scope = |ty: &&[Token]| {
            let mut is_in_scope = true;
            let mut follows_tick = false;
            token::walk(ty, &mut |token| {
                is_in_scope &=
                    !follows_tick || token.is("static") || is_param(token, ParamKind::Lifetime);
                follows_tick = token.is("'");
            });
            is_in_scope
        };
        for (index, token) in tokens.iter().enumerate() {
            let (before, rest) = tokens.split_at(index);
            let starts = matches!(rest, [param, colons, ..] if is_param(param, ParamKind::Type) && colons.is("::"));
            if starts && !before.last().is_some_and(|last| last.is("::")) {
                found.extend(type_len(rest).map(|len| &rest[..len]).filter(is_in_scope));
            }
            self.add_associated(token.children(), found);
        }
    }
}
