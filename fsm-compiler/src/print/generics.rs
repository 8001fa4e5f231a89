//! Generic parameters: as the machine declares them, and those of them that another type takes.

use super::Printer;
use crate::program::{EventType, Messages};
use crate::rust::generics::{Param, ParamKind};
use crate::rust::{WithLifetimes, lifetime_name, text};
use crate::writer::{Piece, Writer, when};

/// A list in angle brackets, which are left out if it stays empty.
pub(super) struct Angled(bool);

impl Angled {
    pub const EMPTY: Angled = Angled(false);

    /// Comes before each item.
    pub fn next(&mut self, out: &mut Writer) {
        put!(out, if std::mem::replace(&mut self.0, true) { "," } else { "<" });
    }

    pub fn end(self, out: &mut Writer) {
        put!(out, when(self.0, ">"));
    }
}

impl Printer<'_> {
    /// The machine's parameters with their bounds, for an `impl`. `lifetimes` and `types` each hold
    /// more, with a comma after every one.
    pub(super) fn declare(&self, out: &mut Writer, lifetimes: &str, types: &str) {
        if self.layout.generics.params.is_empty() && lifetimes.is_empty() && types.is_empty() {
            return;
        }
        put!(out, "<#lifetimes", lifetimes);
        for param in &self.layout.generics.params {
            put!(out, "#param,", param.declared);
        }
        put!(out, "#types>", types);
    }

    /// The same with their defaults, for a type.
    pub(super) fn declare_with_defaults(&self, out: &mut Writer) {
        let mut list = Angled::EMPTY;
        for param in &self.layout.generics.params {
            list.next(out);
            put!(
                out,
                "#param #equals #default",
                param.declared,
                when(!param.default.is_empty(), "="),
                param.default
            );
        }
        list.end(out);
    }

    pub(super) fn arguments(&self, out: &mut Writer, set: &[bool]) {
        self.more_arguments(out, set, Angled::EMPTY);
    }

    fn more_arguments(&self, out: &mut Writer, set: &[bool], mut list: Angled) {
        for (param, &is_taken) in self.layout.generics.params.iter().zip(set) {
            if is_taken {
                list.next(out);
                param.argument.write(out);
            }
        }
        list.end(out);
    }

    /// The parameters of a type that takes only some. Their bounds go in its [`Self::bounds`].
    pub(super) fn parameters(&self, out: &mut Writer, set: &[bool], of: Option<&Messages<'_>>) {
        let (generics, mut list, mut keeps_defaults) = (self.layout.generics, Angled::EMPTY, true);
        for index in 0..set.len() {
            keeps_defaults &= !set[index] || generics.covers(set, &generics.params[index].default);
        }
        if let Some(messages) = of {
            each_lifetime(messages, &mut |_, declared| {
                list.next(out);
                declared.write(out);
            });
        }
        for (param, &is_taken) in generics.params.iter().zip(set) {
            if is_taken {
                list.next(out);
                if param.kind == ParamKind::Const { &param.declared } else { &param.argument }
                    .write(out);
                if keeps_defaults && !param.default.is_empty() {
                    put!(out, "= #default", param.default);
                }
            }
        }
        list.end(out);
    }

    pub(super) fn bounds(&self, out: &mut Writer, set: &[bool]) {
        let mut word = "where";
        for bound in &self.layout.generics.bounds {
            if self.layout.generics.applies(bound, set) {
                put!(
                    out,
                    "#word #bounded: #bound,",
                    std::mem::take(&mut word),
                    bound.bounded,
                    bound.bound
                );
            }
        }
    }

    /// For each parameter that is in the set, or each that isn't, a type that mentions it and owns
    /// nothing.
    pub(super) fn mentions(&self, out: &mut Writer, set: &[bool], is_in: bool) {
        for (Param { kind, argument, .. }, &is_taken) in self.layout.generics.params.iter().zip(set)
        {
            match kind {
                _ if is_taken != is_in => {}
                ParamKind::Lifetime => put!(out, "&#lifetime (),", *argument),
                ParamKind::Type => put!(out, "*const #name,", *argument),
                // Rust doesn't mind an unused const parameter.
                ParamKind::Const => {}
            }
        }
    }

    /// With a comma after each.
    pub(super) fn event_lifetimes(&self) -> String {
        let mut all = String::new();
        each_lifetime(&self.layout.event_type, &mut |_, declared| {
            all.push_str(declared);
            all.push(',');
        });
        all
    }

    pub(super) fn declare_event_lifetimes(&self, out: &mut Writer) {
        let lifetimes = self.event_lifetimes();
        if !lifetimes.is_empty() {
            put!(out, "<#lifetimes>", lifetimes);
        }
    }

    /// The events' type, with `lifetime`, if one is given, for each that `events<…>` declares.
    pub(super) fn event_type(&self, out: &mut Writer, lifetime: &str) {
        match self.layout.event_type.ty {
            EventType::None => put!(out, "::core::convert::Infallible"),
            EventType::Foreign(ty) if lifetime.is_empty() => {
                WithLifetimes(&ty.tokens, "event").write(out)
            }
            EventType::Foreign(ty) => ty.write(out),
            EventType::Declared { .. } => {
                self.declared_type(out, &self.layout.event_type, lifetime)
            }
        }
    }

    /// The outputs' type, with `lifetime` for each of its own.
    pub(super) fn output_type(&self, out: &mut Writer, lifetime: &str) {
        match self.layout.output_type.ty {
            EventType::None => {}
            EventType::Foreign(ty) => WithLifetimes(&ty.tokens, lifetime).write(out),
            EventType::Declared { .. } => {
                self.declared_type(out, &self.layout.output_type, lifetime)
            }
        }
    }

    /// What a sink for the machine's outputs implements.
    pub(super) fn sink_bound(&self, out: &mut Writer) {
        let mut borrows = false;
        each_lifetime(&self.layout.output_type, &mut |_, _| borrows = true);
        put!(out, "#any ::core::iter::Extend<", when(borrows, "for<'__out>"));
        self.output_type(out, "'__out");
        put!(out, ">");
    }

    fn declared_type(&self, out: &mut Writer, messages: &Messages<'_>, lifetime: &str) {
        let mut list = Angled::EMPTY;
        messages.name.write(out);
        each_lifetime(messages, &mut |name, _| {
            list.next(out);
            put!(out, if lifetime.is_empty() { name } else { lifetime });
        });
        self.more_arguments(out, &messages.params, list);
    }
}

/// The lifetimes that events or outputs add to the machine's parameters: each one's name, and how
/// it is declared. They are the macro's own tokens, since not every function uses them all.
fn each_lifetime(messages: &Messages<'_>, visit: &mut dyn FnMut(&str, &str)) {
    match messages.ty {
        EventType::None => {}
        EventType::Declared { lifetimes, .. } => {
            for param in &lifetimes.params {
                visit(&text(&param.argument), &text(&param.declared));
            }
        }
        EventType::Foreign(ty) => {
            for number in 0..ty.elided_lifetimes() {
                let name = lifetime_name("event", number);
                visit(&name, &name);
            }
        }
    }
}
