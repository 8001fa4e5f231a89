//! The machine's struct, and the enums and structs beside it.

use super::docs::{self, doc, doc_if_public};
use super::messages::Messages;
use super::names::PHANTOM;
use super::{Emitter, Names, deferred, derives, generics, number, recording, timers, when};
use crate::ids::FieldId;
use crate::model::EventType;
use crate::plan::{Form, Part, Storage, Timer};
use crate::rust::token::stream;
use crate::rust::{Attrs, Name, Shape, Variant};
use fsm_chart::{MACHINE, NodeId, Rules, Tree};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// A part of the machine's bookkeeping.
pub struct PrivateField<'a> {
    pub name: &'a Ident,
    pub ty: TokenStream,
    /// The field's value in a new machine.
    pub value: TokenStream,
}

pub fn machine_struct(cx: &Emitter<'_>) -> TokenStream {
    let (Names { allow, vis, state, id, where_clause, .. }, root) = (&cx.names, &cx.model[MACHINE]);
    let (docs, attrs, name) = (docs::of_machine(cx), root.attrs.without("doc"), &root.name);
    let generics = generics::with_defaults(&cx.model.generics);
    let stored = match cx.layout.storage {
        Storage::Enums => quote!(#state),
        Storage::LeafId => quote!(#id),
        Storage::Option => quote!(::core::option::Option<#state>),
    };
    let stored = derives::holding(cx, stored, derives::field_types(cx, cx.tree.below(MACHINE)));
    let fields = root.fields.map(|id| field(cx, id, &stream(&cx.model[id].vis)));
    let private =
        private_fields(cx, &[]).into_iter().map(|PrivateField { name, ty, .. }| quote!(#name: #ty));
    quote! {
        #docs #attrs #allow
        #vis struct #name #generics #where_clause {
            state: #stored,
            #(#fields,)*
            #(#private,)*
        }
    }
}

/// The private fields that the machine needs. `running` are the timers that run in a new machine.
pub fn private_fields<'a>(cx: &'a Emitter<'_>, running: &[Timer]) -> Vec<PrivateField<'a>> {
    let (names @ Names { rt, id, .. }, uses, mut fields) = (&cx.names, cx.uses, Vec::new());
    let mut add = |name, ty, value| fields.push(PrivateField { name, ty, value });
    if cx.plan.slots.count > 0 {
        let arguments = timers::type_arguments(cx);
        add(&names.timers, quote!(#rt::Timers #arguments), timers::initial(cx, running));
    }
    if uses.activities > 0 {
        let count = number(uses.activities);
        add(&names.activities, quote!(#rt::Activities<#count>), quote!(#rt::Activities::IDLE));
    }
    if uses.pending_done > 0 {
        let room = number(uses.pending_done);
        add(
            &names.pending_done,
            quote!(#rt::PendingDone<#id, #room>),
            quote!(#rt::PendingDone::NONE),
        );
    }
    for &history in &uses.histories {
        add(&names[history].holder, history_type(cx, history), quote!(#rt::History::EMPTY));
    }
    if !uses.finishing_regions.is_empty() {
        let count = number(uses.finishing_regions.len());
        add(&names.finished, quote!([bool; #count]), quote!([false; #count]));
    }
    if uses.defers {
        let ty = derives::holding(cx, deferred::queue_type(cx), derives::deferred_types(cx));
        add(&names.deferred, ty, quote!(#rt::Deferred::EMPTY));
    }
    if cx.model.options.durable {
        add(&names.hosting, quote!(#rt::Hosting), quote!(#rt::Hosting::NONE));
    }
    if uses.recorder {
        add(&names.recorder, recording::recorder_type(cx), quote!(#rt::Recorder::new()));
    }
    let unstored: Vec<_> = cx.layout.stored_params.iter().map(|is_stored| !is_stored).collect();
    let unused = generics::mentions(&cx.model.generics, &unstored);
    if !unused.is_empty() {
        add(&names.marker, quote!(#PHANTOM<fn() -> (#(#unused,)*)>), quote!(#PHANTOM));
    }
    fields
}

pub fn history_type(cx: &Emitter<'_>, history: NodeId) -> TokenStream {
    let (Names { rt, id, .. }, state) = (&cx.names, cx.tree.parent(history));
    let is_remembered = |inner| usize::from(inner != state && cx.tree.remembers(history, inner));
    let room = number(cx.tree.most_at_once(state, &is_remembered));
    quote!(#rt::History<#id, #room>)
}

pub fn part_type(cx: &Emitter<'_>, part: Part) -> TokenStream {
    let (name, params) = match part {
        Part::Field(field) => return stream(&cx.model[field].ty.tokens),
        Part::Region(region) if cx.layout[region].form == Form::Struct => {
            (&cx.names[region].region, &cx.layout[region].params)
        }
        Part::Region(state) | Part::Inner(state) => {
            (&cx.names[state].inner_enum, &cx.layout[state].inner_params)
        }
    };
    let arguments = generics::arguments(&cx.model.generics, params);
    quote!(#name #arguments)
}

/// The parameters and the `where` clause of a type that takes these of the machine's parameters.
fn header(cx: &Emitter<'_>, params: &[bool]) -> TokenStream {
    let all = &cx.model.generics;
    TokenStream::from_iter([
        generics::parameters(all, params, Vec::new()),
        generics::bounds(all, params),
    ])
}

pub fn state_types(cx: &Emitter<'_>) -> TokenStream {
    let types = |state: NodeId| {
        let has_enum = cx.layout[state].has_enum && (state == MACHINE || !cx.tree.is_leaf(state));
        let has_struct = cx.layout[state].form == Form::Struct;
        [when(has_struct, || region_struct(cx, state)), when(has_enum, || inner_enum(cx, state))]
    };
    cx.tree.states().flat_map(types).collect()
}

fn inner_enum(cx: &Emitter<'_>, state: NodeId) -> TokenStream {
    let (vis, name, header) =
        (&cx.names.vis, &cx.names[state].inner_enum, header(cx, &cx.layout[state].inner_params));
    let text = format!("The active state in `{}`, with its data.", cx.model.name(state));
    let doc = when(!cx.model.state_attrs.has("doc"), || doc(&text));
    let (derives, attrs, style) =
        (derives::of_states(cx), cx.model.state_attrs.without("derive"), any_style(cx));
    let variants = cx.tree.inner_states(state).map(|inner| {
        let state = &cx.model[inner];
        let attrs = documented(cx, &state.attrs, &format!("The `{}` state.", state.name));
        let (name, members) =
            (declared_name(cx, &state.name), members(cx, inner, &TokenStream::new()));
        if members.is_empty() { quote!(#attrs #name) } else { quote!(#attrs #name { #members }) }
    });
    quote!(#doc #derives #attrs #style #vis enum #name #header { #(#variants,)* })
}

fn region_struct(cx: &Emitter<'_>, region: NodeId) -> TokenStream {
    let (vis, name, header) =
        (&cx.names.vis, &cx.names[region].region, header(cx, &cx.layout[region].params));
    let doc = doc(&format!("The `{}` region, with its data.", cx.model.name(region)));
    let (derives, members) = (derives::of_states(cx), members(cx, region, &quote!(pub)));
    quote!(#doc #derives #vis struct #name #header { #members })
}

/// A state's fields, and the generated ones that hold what is inside it.
fn members(cx: &Emitter<'_>, state: NodeId, vis: &TokenStream) -> TokenStream {
    let fields = cx.model[state].fields.map(|id| field(cx, id, vis));
    let inner = cx.layout[state].inner_parts.iter().map(|&part| {
        let (attrs, name, held) = if let Part::Region(region) = part {
            let (state, name) = (&cx.model[region], &cx.names[region].member);
            (
                documented(cx, &state.attrs, &format!("The `{}` region.", state.name)),
                quote!(#name),
                cx.tree.span(region),
            )
        } else {
            (doc_if_public(cx, "The active state inside."), quote!(state), cx.tree.below(state))
        };
        let ty = derives::holding(cx, part_type(cx, part), derives::field_types(cx, held));
        quote!(#attrs #vis #name: #ty)
    });
    quote!(#(#fields,)* #(#inner,)*)
}

fn field(cx: &Emitter<'_>, field: FieldId, vis: &TokenStream) -> TokenStream {
    let (declared, ty) = (&cx.model[field], &cx.model[field].ty);
    let attrs = documented(cx, &declared.attrs, &format!("The `{}` field.", declared.name));
    // Defaults read a field before it is stored, which the `dead_code` lint wouldn't count.
    let is_read_early = cx.layout.read_while_entering.contains(&field);
    let name =
        if is_read_early { declared_name(cx, &declared.name) } else { declared.name.ident.clone() };
    quote!(#attrs #vis #name: #ty)
}

/// An item's own attributes, with a doc comment if `missing_docs` would ask for one.
fn documented(cx: &Emitter<'_>, attrs: &Attrs, text: &str) -> TokenStream {
    let doc = when(!attrs.has("doc"), || doc_if_public(cx, text));
    quote!(#doc #attrs)
}

/// The name of a generated item, which lints are to pass over. An editor renames only what is the
/// user's own token, so it gets that.
pub fn declared_name(cx: &Emitter<'_>, name: &Name) -> Ident {
    if cx.features.editor { name.ident.clone() } else { name.unlinted() }
}

/// An editor gets the states' names as the user's own tokens, which lints would look at.
pub fn any_style(cx: &Emitter<'_>) -> TokenStream {
    when(cx.features.editor, || quote!(#[allow(nonstandard_style)]))
}

pub fn parts_struct(cx: &Emitter<'_>) -> TokenStream {
    let Names { vis, parts_struct, state, label, .. } = &cx.names;
    let doc = doc(&format!("`{label}` taken apart: its state and its own fields."));
    let (header, state_doc) =
        (header(cx, &cx.layout[MACHINE].params), doc_if_public(cx, "The active state."));
    let fields = cx.model[MACHINE].fields.map(|field| {
        let declared = &cx.model[field];
        let doc = doc_if_public(cx, &format!("The machine's `{}` field.", declared.name));
        let (vis, name, ty) =
            (stream(&declared.vis), declared_name(cx, &declared.name), &declared.ty);
        quote!(#doc #vis #name: #ty)
    });
    quote!(#doc #vis struct #parts_struct #header { #state_doc pub state: #state, #(#fields,)* })
}

pub fn event_enum(cx: &Emitter<'_>) -> TokenStream {
    message_enum(cx, &cx.names.events, "event", cx.model.event_variants())
}

pub fn output_enum(cx: &Emitter<'_>) -> TokenStream {
    message_enum(cx, &cx.names.outputs, "output", cx.model.outputs.iter())
}

fn message_enum<'v>(
    cx: &Emitter<'_>,
    messages: &Messages<'_>,
    noun: &str,
    variants: impl Iterator<Item = &'v Variant>,
) -> TokenStream {
    let EventType::Declared { attrs, .. } = messages.ty else { return TokenStream::new() };
    let attrs = documented(cx, attrs, &format!("The {noun}s of `{}`.", cx.names.label));
    let (vis, name, parameters) = (&cx.names.vis, &messages.name, messages.parameters());
    let (bounds, variants) = (
        generics::bounds(&cx.model.generics, messages.params),
        variants.map(|declared| variant(cx, declared, noun)),
    );
    quote!(#attrs #vis enum #name #parameters #bounds { #(#variants,)* })
}

fn variant(cx: &Emitter<'_>, variant: &Variant, noun: &str) -> TokenStream {
    let fields = variant.fields.iter().map(|field| {
        let (attrs, ty) = (&field.attrs, &field.ty);
        let Some(name) = &field.name else { return quote!(#attrs #ty) };
        let attrs = documented(cx, attrs, &format!("The `{name}` field."));
        quote!(#attrs #name: #ty)
    });
    let payload = match variant.shape {
        Shape::Unit => TokenStream::new(),
        Shape::Tuple => quote!((#(#fields,)*)),
        Shape::Struct => quote!({ #(#fields,)* }),
    };
    let (attrs, name) =
        (documented(cx, &variant.attrs, &format!("The `{}` {noun}.", variant.name)), &variant.name);
    let discriminant = variant.discriminant.iter().map(|value| stream(&value.tokens));
    quote!(#attrs #name #payload #(= #discriminant)*)
}
