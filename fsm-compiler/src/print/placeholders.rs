//! What stands in for a machine whose very types are in doubt. A type with an error in it silences
//! whatever uses it.

use super::Printer;
use super::diagnostics::{compile_error, diagnostics};
use crate::diagnostics::Diagnostic;
use crate::names::NameTable;
use crate::program::{EventType, Form, Messages};
use crate::writer::{Writer, when};
use fsm_chart::{MACHINE, Tree};

impl Printer<'_> {
    pub(super) fn placeholders(
        &self,
        out: &mut Writer,
        found: &[Diagnostic],
        has_events: bool,
        has_outputs: bool,
        has_wrappers: bool,
    ) {
        let (layout, machine, mut first) = (self.layout, self.machine, 0);
        while !found[first].is_sure_error() {
            first += 1;
        }
        out.define("Broken", &format!("__Broken{machine}"));
        out.define("Unknown", &format!("__Broken{machine}Part"));
        // rust-analyzer is silent only about a type that isn't declared.
        put!(out, when(!out.is_for_editor, "$vis type $Unknown = [();"));
        compile_error(out, found[first].site, &found[first].message);
        put!(out, when(!out.is_for_editor, "]; $vis struct $Broken<T>(T);"));
        diagnostics(out, found.split_at(first).0);
        diagnostics(out, found.split_at(first + 1).1);

        let (all, mut declared) = (layout.generics.set(true), NameTable::new());
        let mut alias = |name: &str, params: &[bool], of: Option<&Messages<'_>>| {
            if declared.get(name).is_some() {
                return;
            }
            declared.insert(name, 0);
            put!(out, "$vis type #name", name);
            self.parameters(out, params, of);
            put!(out, "= $Broken<($Unknown,");
            self.mentions(out, params, true);
            put!(out, ")>;");
        };
        alias(&layout[MACHINE].variant, &all, None);
        alias(&format!("{machine}StateId"), &layout.generics.set(false), None);
        alias(&format!("{machine}Parts"), &layout[MACHINE].params, None);
        if !has_events {
            alias(&layout.event_type.name, &layout.event_type.params, Some(&layout.event_type));
        }
        if let (EventType::Declared { .. }, false) = (layout.output_type.ty, has_outputs) {
            alias(&layout.output_type.name, &layout.output_type.params, Some(&layout.output_type));
        }
        for state in self.tree.states() {
            let own = &layout[state];
            if own.has_enum {
                alias(&own.enum_name, &own.inner_params, None);
            }
            if own.form == Form::Struct {
                alias(&own.struct_name, &own.params, None);
            }
            if has_wrappers && state != MACHINE {
                alias(&self.wrapper_name(state), &all, None);
            }
        }
        if has_events {
            self.event_enum(out);
        }
        if has_outputs {
            self.output_enum(out);
        }
    }
}
