//! Patterns for states and events.

use super::{Emitter, when};
use crate::flow::{Borrow, Mode, Source};
use crate::model::Deferral;
use crate::plan::{Form, Part};
use crate::rust::token::stream;
use crate::rust::{Pattern, Shape, Token};
use fsm_chart::{EventId, MACHINE, NodeId, Tree};
use proc_macro2::TokenStream;
use quote::quote;

/// What a pattern for the state must do: match only while `goal` is active, and bind the parts in
/// `borrows`.
#[derive(Clone, Copy)]
pub struct Reach<'l> {
    pub goal: NodeId,
    pub borrows: &'l [Borrow],
}

impl<'l> Reach<'l> {
    pub fn to(goal: NodeId) -> Self {
        Reach { goal, borrows: &[] }
    }

    /// Any state that has what these borrows need.
    pub fn lending(borrows: &'l [Borrow]) -> Self {
        Reach { goal: MACHINE, borrows }
    }

    fn bound(self) -> impl Iterator<Item = &'l Borrow> {
        self.borrows.iter().filter(|borrow| borrow.source == Source::Own)
    }

    fn borrow_of(self, part: Part) -> Option<&'l Borrow> {
        self.bound().find(|borrow| borrow.part == part)
    }

    /// The inner state of `outer` that the pattern has to go into.
    fn next_inside(self, cx: &Emitter<'_>, outer: NodeId) -> Option<NodeId> {
        let owners = self.bound().map(|borrow| borrow.part.owner(cx.model));
        let inner =
            [self.goal].into_iter().chain(owners).find(|&state| cx.tree.is_inside(state, outer))?;
        Some(cx.tree.inner_towards(outer, inner))
    }
}

/// The path of a state's variant, or of a region's struct.
pub fn constructor(cx: &Emitter<'_>, state: NodeId) -> TokenStream {
    let (state_names, around) = (&cx.names[state], &cx.names[cx.tree.parent(state)].inner_enum);
    let (region, variant) = (&state_names.region, &state_names.variant);
    if cx.layout[state].form == Form::Struct { quote!(#region) } else { quote!(#around::#variant) }
}

/// Matches the active inner state of `state`, in the public enums.
pub fn active_inner(cx: &Emitter<'_>, state: NodeId, reach: Reach<'_>) -> TokenStream {
    inside(cx, state, reach).unwrap_or_else(|| quote!(_))
}

/// Like `active_inner`, but returns `None` where the pattern would be `_`.
fn inside(cx: &Emitter<'_>, state: NodeId, reach: Reach<'_>) -> Option<TokenStream> {
    match reach.borrow_of(Part::Inner(state)) {
        Some(borrow) => Some(binding(cx, borrow)),
        None => Some(value_of(cx, reach.next_inside(cx, state)?, reach)),
    }
}

fn value_of(cx: &Emitter<'_>, state: NodeId, reach: Reach<'_>) -> TokenStream {
    if cx.layout[state].form == Form::Enum {
        return active_inner(cx, state, reach);
    }
    let fields = cx.model[state].fields.map(Part::Field);
    let parts: Vec<_> = fields.chain(cx.layout[state].inner_parts.iter().copied()).collect();
    let members: Vec<_> = parts.iter().filter_map(|&part| member(cx, part, reach)).collect();
    let (path, rest) = (constructor(cx, state), when(members.len() < parts.len(), || quote!(..)));
    if parts.is_empty() { path } else { quote!(#path { #(#members,)* #rest }) }
}

fn member(cx: &Emitter<'_>, part: Part, reach: Reach<'_>) -> Option<TokenStream> {
    match part {
        Part::Field(_) => Some(binding(cx, reach.borrow_of(part)?)),
        Part::Inner(state) => inside(cx, state, reach).map(|pattern| quote!(state: #pattern)),
        Part::Region(region) => {
            let lends_its_own = reach.bound().any(|borrow| borrow.part.owner(cx.model) == region);
            let is_wanted = lends_its_own || reach.next_inside(cx, region).is_some();
            let pattern = match reach.borrow_of(part) {
                Some(whole) => binding(cx, whole),
                None => is_wanted.then(|| value_of(cx, region, reach))?,
            };
            let name = &cx.names[region].member;
            Some(quote!(#name: #pattern))
        }
    }
}

/// The pattern that binds a borrowed part. For a field, it includes the field's name, as a struct
/// pattern needs.
pub fn binding(cx: &Emitter<'_>, borrow: &Borrow) -> TokenStream {
    let mode = match borrow.mode {
        Mode::Shared => quote!(ref),
        Mode::Mutable => quote!(ref mut),
        Mode::Moved | Mode::KeptMutable => quote!(mut),
        Mode::Kept => TokenStream::new(),
    };
    let local = cx.names.local(borrow.part);
    let Part::Field(field) = borrow.part else { return quote!(#mode #local) };
    let name = &cx.model[field].name;
    if borrow.unpack.is_some() || matches!(borrow.mode, Mode::Kept | Mode::KeptMutable) {
        quote!(#name: #mode #local)
    } else {
        quote!(#mode #name)
    }
}

/// Matches what the machine stores while the goal is active.
pub fn stored(cx: &Emitter<'_>, reach: Reach<'_>) -> TokenStream {
    if !cx.layout.is_leaf_id() {
        return active_inner(cx, MACHINE, reach);
    }
    let leaves = cx.tree.span(reach.goal).filter(|&state| cx.tree.is_leaf(state));
    let ids = leaves.map(|leaf| cx.names.id_of(leaf));
    quote!(#(#ids)|*)
}

/// Matches what the arms for these states don't. If only the ids that are never stored are left, it
/// names them, because `_` would cost a range check before the jump.
pub fn others(cx: &Emitter<'_>, arms: impl Iterator<Item = NodeId>) -> TokenStream {
    let leaves_in = |state| cx.tree.span(state).filter(|&state| cx.tree.is_leaf(state)).count();
    if !cx.layout.is_leaf_id() || arms.map(leaves_in).sum::<usize>() < leaves_in(MACHINE) {
        return quote!(_);
    }
    let outer = cx.tree.below(MACHINE).filter(|&state| !cx.tree.is_leaf(state));
    let ids: Vec<_> = outer.map(|state| cx.names.id_of(state)).collect();
    if ids.is_empty() { quote!(_) } else { quote!(#(#ids)|*) }
}

/// Whether any of these states is active in the stored state at `place`.
pub fn is_in_any(cx: &Emitter<'_>, place: &TokenStream, states: &[NodeId]) -> TokenStream {
    let patterns = states.iter().map(|&state| stored(cx, Reach::to(state)));
    // Clippy asks for alternatives that share a prefix to be nested, even in a macro's output.
    let share_no_prefix =
        cx.layout.is_leaf_id() || states.iter().all(|&state| cx.tree.parent(state) == MACHINE);
    match states.len() {
        0 => quote!(false),
        count if count == 1 || share_no_prefix => quote!(::core::matches!(#place, #(#patterns)|*)),
        _ => {
            let tests = patterns.map(|pattern| quote!(::core::matches!(#place, #pattern)));
            let any = super::joined(tests, &quote!(||));
            quote!((#any))
        }
    }
}

/// Whether `state` is in one of its own final states.
pub fn is_in_final(cx: &Emitter<'_>, place: &TokenStream, state: NodeId) -> TokenStream {
    let finals: Vec<_> =
        cx.tree.inner_states(state).filter(|&inner| cx.tree.is_final(inner)).collect();
    is_in_any(cx, place, &finals)
}

/// Each leaf's id, and its pattern in the public enums. With no fields, that is its value too.
fn leaves(cx: &Emitter<'_>) -> (Vec<TokenStream>, Vec<TokenStream>) {
    let leaves = cx.tree.below(MACHINE).filter(|&state| cx.tree.is_leaf(state));
    leaves.map(|leaf| (cx.names.id_of(leaf), active_inner(cx, MACHINE, Reach::to(leaf)))).unzip()
}

/// The id of the leaf that is active in this value of the public enum.
pub fn leaf_id(cx: &Emitter<'_>, state: &TokenStream) -> TokenStream {
    let (ids, patterns) = leaves(cx);
    quote!(match #state { #(#patterns => #ids,)* })
}

/// The public enum for the leaf's id that the machine stores, each value after `prefix`.
pub fn public_state(cx: &Emitter<'_>, prefix: &TokenStream) -> TokenStream {
    let ((ids, values), impossible) = (leaves(cx), super::limits::impossible(cx));
    let others = when(ids.len() < cx.tree.below(MACHINE).size(), || quote!(_ => #impossible));
    quote!(match self.state { #(#ids => #prefix #values,)* #others })
}

/// The user's pattern for an event, with the enum's name before each variant.
pub fn event(cx: &Emitter<'_>, pattern: &Pattern) -> TokenStream {
    pattern.rewritten(&|alternative: &[Token]| {
        let is_any = matches!(alternative, [only] if only.is("_"));
        let (prefix, written) =
            (when(!is_any, || cx.names.events.prefix(alternative)), stream(alternative));
        // `forward` may name a variant without its payload.
        let lacks_payload = cx.uses.forwards
            && alternative.len() == 1
            && cx
                .model
                .leading_event(alternative)
                .is_some_and(|variant| variant.shape != Shape::Unit);
        let payload = when(lacks_payload, || quote!({ .. }));
        quote!(#prefix #written #payload)
    })
}

/// Matches these declared events, whatever their payloads.
pub fn any_event(cx: &Emitter<'_>, events: &[EventId]) -> TokenStream {
    let patterns = events.iter().map(|&event| cx.names.events.any_of(cx.model.variant(event)));
    quote!(#(#patterns)|*)
}

/// Matches what a `defer` names.
pub fn deferred(cx: &Emitter<'_>, deferral: &Deferral) -> TokenStream {
    if cx.model.has_foreign_events() {
        event(cx, &deferral.pattern)
    } else {
        any_event(cx, &deferral.events)
    }
}
