//! The machine's struct, and the enums and structs beside it.

use super::Printer;
use crate::ids::FieldId;
use crate::program::{EventType, Form, Messages, Storage};
use crate::rust::generics::ParamKind;
use crate::rust::{Attrs, Shape, Variant};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{MACHINE, NodeId, Rules, Tree};
use std::fmt::Arguments;

impl Printer<'_> {
    pub(super) fn machine_struct(&self, out: &mut Writer) {
        self.machine_docs(out);
        forward(out, self.layout[MACHINE].attrs, "doc");
        put!(out, "$allow $vis struct #name", *self.machine);
        self.declare_with_defaults(out);
        put!(out, "$where { state:");
        self.holding(out, &self.field_types(self.tree.below(MACHINE)), &|out| {
            put!(
                out,
                match self.layout.storage {
                    Storage::Enums => "$State",
                    Storage::LeafId => "$Id",
                    Storage::Option => "$Option<$State>",
                }
            )
        });
        put!(out, ",");
        for field in self.layout[MACHINE].fields {
            self.field(out, field, &self.layout[field].vis);
        }
        if self.layout.timer_slots > 0 {
            put!(out, "$timers: $rt::Timers");
            self.timer_arguments(out);
            put!(out, ",");
        }
        self.bookkeeping(out, true);
        put!(out, "}");
    }

    /// The machine's private fields after its timers: each with its type, or with its first value.
    pub(super) fn bookkeeping(&self, out: &mut Writer, declares: bool) {
        let layout = self.layout;
        match layout.activities.len() {
            0 => {}
            count if declares => put!(out, "$activities: $rt::Activities<#count>,", count),
            _ => put!(out, "$activities: $rt::Activities::IDLE,"),
        }
        match layout.unheard_room {
            0 => {}
            room if declares => put!(out, "$unheard: $rt::Unheard<$Id, #room>,", room),
            _ => put!(out, "$unheard: $rt::Unheard::NONE,"),
        }
        for &history in &layout.histories {
            put!(out, "#history:", layout[history].holder);
            if declares {
                self.history_type(out, history)
            } else {
                put!(out, "$rt::History::EMPTY")
            }
            put!(out, ",");
        }
        if let count @ 1.. = layout.finishing_regions.len() {
            put!(
                out,
                "$finished: [#flag; #count],",
                if declares { "bool" } else { "false" },
                count
            );
        }
        if layout.defers && declares {
            put!(out, "$deferred:");
            self.holding(out, &self.deferred_types(), &|out| {
                let sources = layout.activities.len();
                put!(out, "$rt::Deferred<");
                self.event_type(out, "'static");
                put!(out, ", #room", self.room_to_defer());
                if sources > 0 {
                    put!(out, ", #sources", sources);
                }
                put!(out, ">");
            });
            put!(out, ",");
        } else if layout.defers {
            put!(out, "$deferred: $rt::Deferred::EMPTY,");
        }
        let mut needs_marker = false;
        for index in 0..layout.stored_params.len() {
            needs_marker |= !layout.stored_params[index]
                && layout.generics.params[index].kind != ParamKind::Const;
        }
        if needs_marker {
            put!(out, "#marker: ::core::marker::PhantomData", layout.names.marker);
        }
        if needs_marker && declares {
            put!(out, "<fn() -> (");
            self.mentions(out, &layout.stored_params, false);
            put!(out, ")>");
        }
    }

    /// The option `deferred`, and a place for a result of each task and listener.
    pub(super) fn room_to_defer(&self) -> usize {
        self.program.chart.deferred.saturating_add(self.layout.activities.len())
    }

    pub(super) fn history_type(&self, out: &mut Writer, history: NodeId) {
        let (tree, state) = (self.tree, self.tree.parent(history));
        let room = tree.most_at_once(state, &|inner| {
            (inner != state && tree.remembers(history, inner)) as usize
        });
        put!(out, "$rt::History<$Id, #room>", room);
    }

    /// The public enum of a state's children.
    pub(super) fn children_type(&self, out: &mut Writer, state: NodeId) {
        self.layout[state].enum_name.write(out);
        self.arguments(out, &self.layout[state].inner_params);
    }

    pub(super) fn region_type(&self, out: &mut Writer, region: NodeId) {
        let own = &self.layout[region];
        if own.form != Form::Struct {
            return self.children_type(out, region);
        }
        own.struct_name.write(out);
        self.arguments(out, &own.params);
    }

    pub(super) fn state_types(&self, out: &mut Writer) {
        for state in self.tree.states() {
            if self.layout[state].form == Form::Struct {
                self.region_struct(out, state);
            }
            if self.layout[state].has_enum && (!self.tree.is_leaf(state) || state == MACHINE) {
                self.children_enum(out, state);
            }
        }
    }

    fn children_enum(&self, out: &mut Writer, state: NodeId) {
        let own = &self.layout[state];
        if !self.layout.state_attrs.has("doc") {
            doc(out, format_args!("The active state in `{}`, with its data.", own.name));
        }
        self.state_derives(out);
        forward(out, self.layout.state_attrs, "derive");
        any_style(out);
        put!(out, "$vis enum #name", own.enum_name);
        self.parameters(out, &own.inner_params, None);
        self.bounds(out, &own.inner_params);
        put!(out, "{");
        for child in self.tree.children(state) {
            let own = &self.layout[child];
            self.attrs(out, own.attrs, format_args!("The `{}` state.", own.name));
            own.name.declare(out);
            if self.member_count(child) > 0 {
                self.members(out, child, "");
            }
            put!(out, ",");
        }
        put!(out, "}");
    }

    fn region_struct(&self, out: &mut Writer, region: NodeId) {
        let own = &self.layout[region];
        doc(out, format_args!("The `{}` region, with its data.", own.name));
        self.state_derives(out);
        put!(out, "$vis struct #name", own.struct_name);
        self.parameters(out, &own.params, None);
        self.bounds(out, &own.params);
        self.members(out, region, "pub");
    }

    /// Those on `states;`, and the standard library's on the machine.
    fn state_derives(&self, out: &mut Writer) {
        let mut derives = self.layout.state_attrs.derives();
        'own: for &derive in &self.layout[MACHINE].attrs.derives() {
            for known in &derives {
                if known.std_name == derive.std_name {
                    continue 'own;
                }
            }
            if !derive.std_name.is_empty() {
                derives.push(derive);
            }
        }
        super::typestate::derive(out, &derives);
    }

    /// A state's fields, and the generated ones that hold what is inside it.
    pub(super) fn member_count(&self, state: NodeId) -> usize {
        let mut count = self.layout[state].fields.size();
        if !self.tree.is_parallel(state) {
            return count + !self.tree.is_leaf(state) as usize;
        }
        for region in self.tree.children(state) {
            count += (self.layout[region].form != Form::Nothing) as usize;
        }
        count
    }

    fn members(&self, out: &mut Writer, state: NodeId, vis: &str) {
        put!(out, "{");
        for field in self.layout[state].fields {
            self.field(out, field, &vis);
        }
        if self.tree.is_parallel(state) {
            for region in self.tree.children(state) {
                let own = &self.layout[region];
                if own.form != Form::Nothing {
                    self.attrs(out, own.attrs, format_args!("The `{}` region.", own.name));
                    put!(out, "#vis #member:", vis, own.member);
                    let held = self.field_types(self.tree.span(region));
                    self.holding(out, &held, &|out| self.region_type(out, region));
                    put!(out, ",");
                }
            }
        } else if !self.tree.is_leaf(state) {
            self.doc_if_public(out, format_args!("The active state inside."));
            put!(out, "#vis state:", vis);
            let held = self.field_types(self.tree.below(state));
            self.holding(out, &held, &|out| self.children_type(out, state));
        }
        put!(out, "}");
    }

    fn field(&self, out: &mut Writer, field: FieldId, vis: &dyn Piece) {
        let own = &self.layout[field];
        self.attrs(out, own.attrs, format_args!("The `{}` field.", own.name));
        vis.write(out);
        // Defaults read a field before it is stored, which the `dead_code` lint wouldn't count.
        if own.is_read_while_entering {
            own.name.declare(out)
        } else {
            own.name.write(out)
        }
        put!(out, ": #ty,", *own.ty);
    }

    /// An item's own attributes, with a doc comment if `missing_docs` would ask for one.
    fn attrs(&self, out: &mut Writer, attrs: &Attrs, text: Arguments<'_>) {
        if !attrs.has("doc") {
            self.doc_if_public(out, text);
        }
        forward(out, attrs, "");
    }

    pub(super) fn doc_if_public(&self, out: &mut Writer, text: Arguments<'_>) {
        if let [_] = self.layout.vis {
            doc(out, text);
        }
    }

    pub(super) fn parts_struct(&self, out: &mut Writer) {
        let own = &self.layout[MACHINE];
        doc(out, format_args!("`{}` taken apart: its state and its own fields.", own.name));
        put!(out, "$vis struct $PartsStruct");
        self.parameters(out, &own.params, None);
        self.bounds(out, &own.params);
        put!(out, "{");
        self.doc_if_public(out, format_args!("The active state."));
        put!(out, "pub state: $State,");
        for field in own.fields {
            let field = &self.layout[field];
            self.doc_if_public(out, format_args!("The machine's `{}` field.", field.name));
            field.vis.write(out);
            field.name.declare(out);
            put!(out, ": #ty,", *field.ty);
        }
        put!(out, "}");
    }

    pub(super) fn event_enum(&self, out: &mut Writer) {
        if self.open_enum(out, &self.layout.event_type, "events") {
            for event in &self.layout.events {
                self.variant(out, event.variant, "event");
            }
            put!(out, "}");
        }
    }

    pub(super) fn output_enum(&self, out: &mut Writer) {
        if self.open_enum(out, &self.layout.output_type, "outputs") {
            for output in self.layout.outputs {
                self.variant(out, output, "output");
            }
            put!(out, "}");
        }
    }

    /// Says whether there is one to declare.
    fn open_enum(&self, out: &mut Writer, messages: &Messages<'_>, noun: &str) -> bool {
        let EventType::Declared { attrs, .. } = messages.ty else { return false };
        self.attrs(out, attrs, format_args!("The {noun} of `{}`.", self.machine));
        put!(out, "$vis enum #name", messages.name);
        self.parameters(out, &messages.params, Some(messages));
        self.bounds(out, &messages.params);
        put!(out, "{");
        true
    }

    fn variant(&self, out: &mut Writer, variant: &Variant, noun: &str) {
        self.attrs(out, &variant.attrs, format_args!("The `{}` {noun}.", variant.name));
        let (open, close) = brackets(variant.shape);
        put!(out, "#name #open", variant.name, open);
        for field in &variant.fields {
            if let Some(name) = &field.name {
                self.attrs(out, &field.attrs, format_args!("The `{name}` field."));
                put!(out, "#name:", *name);
            } else {
                forward(out, &field.attrs, "");
            }
            put!(out, "#ty,", field.ty);
        }
        put!(out, "#close #equals", close, when(variant.discriminant.is_some(), "="));
        if let Some(value) = &variant.discriminant {
            value.tokens.write(out);
        }
        put!(out, ",");
    }
}

pub(super) fn brackets(shape: Shape) -> (&'static str, &'static str) {
    match shape {
        Shape::Unit => ("", ""),
        Shape::Tuple => ("(", ")"),
        Shape::Struct => ("{", "}"),
    }
}

/// An editor gets the states' names as the user's own tokens, which lints would look at.
pub(super) fn any_style(out: &mut Writer) {
    if out.is_for_editor {
        put!(out, "#[allow(nonstandard_style)]");
    }
}

/// The user's attributes, but for those of one name.
pub(super) fn forward(out: &mut Writer, attrs: &Attrs, except: &str) {
    for attr in &attrs.forwarded {
        if except.is_empty() || !attr.is(except) {
            attr.write(out);
        }
    }
}

pub(super) fn doc(out: &mut Writer, text: Arguments<'_>) {
    put!(out, "#[doc = #text]", crate::writer::Text(&format!(" {text}")));
}
