//! A wrapper for each leaf, with methods for only the events that it can take.

use super::Printer;
use super::settling::{payload_variable, with_payload};
use super::types::doc;
use crate::program::{Method, Wrapper};
use crate::rust::Derive;
use crate::writer::{Piece, Writer, when};
use fsm_chart::{MACHINE, NodeId, Tree};

pub(super) fn derive(out: &mut Writer, derives: &[Derive<'_>]) {
    for (index, derive) in derives.iter().enumerate() {
        put!(out, "#start #path", if index == 0 { "#[derive(" } else { "," }, derive.path);
    }
    put!(out, when(!derives.is_empty(), ")]"));
}

impl Printer<'_> {
    pub(super) fn wrapper_name(&self, state: NodeId) -> String {
        format!("{}In{}", self.machine, self.layout[state].name)
    }

    fn wrapper_type(&self, out: &mut Writer, state: NodeId) {
        self.wrapper_name(state).write(out);
        self.arguments(out, &self.layout.generics.set(true));
    }

    pub(super) fn wrappers(&self, out: &mut Writer) {
        for wrapper in &self.program.wrappers {
            self.wrapper(out, wrapper);
        }
    }

    fn wrapper(&self, out: &mut Writer, Wrapper { state, methods }: &Wrapper) {
        let (start, own, mut derives) = (out.mark(), &self.layout[*state], Vec::new());
        self.wrapper_type(out, *state);
        out.define_since("Wrapper", start);
        put!(out, "$allow impl");
        self.declare(out, "", "");
        out.define_since("impl", start);

        doc(out, format_args!("`{}`, known to be in `{}`.", self.machine, own.name));
        for &own in &self.layout[MACHINE].attrs.derives() {
            // `Default` would make a wrapper for a state that the machine isn't in.
            if !own.std_name.is_empty() && own.std_name != "Default" {
                derives.push(own);
            }
        }
        derive(out, &derives);
        put!(
            out,
            r##"#[must_use = "this holds the machine"] $allow $vis struct #name"##,
            self.wrapper_name(*state)
        );
        self.declare_with_defaults(out);
        let held = [self.field_types(self.tree.states()), self.deferred_types()].concat();
        put!(out, "(");
        self.holding(out, &held, &|out| put!(out, "$Machine"));
        put!(out, ") $where; $impl $Wrapper $where {");
        for method in methods {
            self.event_method(out, method);
        }
        put!(
            out,
            "}
            #[automatically_derived]
            $impl ::core::convert::TryFrom<$Machine> for $Wrapper $where {
                type Error = $Machine;
                fn try_from(machine: $Machine) -> $Result<Self, $Machine> {
                    if machine.is_in($Id::#state) { $Ok(Self(machine)) } else { $Err(machine) }
                }
            }
            #[automatically_derived]
            $impl ::core::convert::From<$Wrapper> for $Machine $where {
                fn from(wrapper: $Wrapper) -> Self { wrapper.0 }
            }
            #[automatically_derived]
            $impl ::core::ops::Deref for $Wrapper $where {
                type Target = $Machine;
                fn deref(&self) -> &$Machine { &self.0 }
            }",
            own.variant
        );
    }

    fn event_method(&self, out: &mut Writer, &Method { event, destination }: &Method) {
        let (variant, is_fallible, has_context) =
            (self.layout[event].variant, self.is_fallible(), self.layout.context.is_some());
        let variable = |out: &mut Writer, index: usize| match &variant.fields[index].name {
            Some(name) if !name.is("ctx") && !name.is("out") => name.unlinted().write(out),
            _ => payload_variable(out, index),
        };
        doc(out, format_args!("Handles `{}`.", variant.name));
        let must_use = when(
            destination.is_none() && !is_fallible,
            r##"#[must_use = "this returns the machine"]"##,
        );
        put!(out, "#[inline] #must_use pub $async fn #name", must_use, self.layout[event].method);
        self.declare_event_lifetimes(out);
        put!(out, "(mut self,");
        for index in 0..variant.fields.len() {
            variable(out, index);
            put!(out, ": #ty,", variant.fields[index].ty);
        }
        put!(out, when(has_context, "ctx:"));
        self.context_type(out);
        let has_outputs = self.layout.has_outputs();
        put!(out, "#comma #out", when(has_context, ","), when(has_outputs, "out: &mut impl $Sink"));
        put!(out, ") -> #result", when(is_fallible, "$Result<"));
        let mut value = "self.0".to_owned();
        if let Some(state) = destination {
            self.wrapper_type(out, state);
            value = format!("{}(self.0)", self.wrapper_name(state));
        } else {
            put!(out, "$Machine");
        }
        put!(
            out,
            if is_fallible {
                ", $core::Interrupted<$Machine, $Error>> { match"
            } else {
                "{ let _ ="
            }
        );
        put!(out, "self.0.handle(");
        with_payload(out, variant, &variable);
        put!(out, ", #ctx #out) $await", when(has_context, "ctx,"), when(has_outputs, "out"));
        let end = match is_fallible {
            true => {
                "{ $Ok(_) => $Ok(#value), $Err(error) => $Err($core::Interrupted { machine: self.0, error }) } }"
            }
            false => "; #value }",
        };
        put!(out, end, value);
    }
}
