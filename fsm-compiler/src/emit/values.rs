//! Builds the value of the states that are entered, from targets' values, defaults and history.

use super::body::{Body, Time, lent_type};
use super::helpers::{Function, Helper, Signature};
use super::{Emitter, code, patterns, types, when};
use crate::ids::{FieldId, SnippetId};
use crate::model::{Entered, Inside, Value};
use crate::plan::{Form, Move, Part, Reads, Store, entry_values};
use crate::rust::token;
use fsm_chart::{MACHINE, NodeId, Tree};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// Writes the expression for the value of some entered states.
#[derive(Clone, Copy)]
struct Builder<'a> {
    f: &'a Body<'a>,
    /// The fields of this state and those around it are in scope under their own names.
    within: NodeId,
    memory: Memory,
    /// Whether the target's values are in variables already.
    is_hoisted: bool,
}

/// Where the histories are.
#[derive(Clone, Copy)]
enum Memory {
    InMachine,
    /// The machine doesn't exist yet, or has forgotten.
    Empty,
    InParameters,
}

/// A field in a struct expression.
pub struct Member {
    /// `None` for the shorthand.
    label: Option<TokenStream>,
    value: TokenStream,
}

impl Member {
    pub fn new(cx: &Emitter<'_>, part: Part, value: TokenStream) -> Self {
        let label = match part {
            Part::Field(field) => cx.model[field].name.to_token_stream(),
            Part::Inner(_) => quote!(state),
            Part::Region(region) => cx.names[region].member.to_token_stream(),
        };
        Member { label: Some(label), value }
    }

    /// The member that takes this part from the part's variable.
    pub fn local(cx: &Emitter<'_>, part: Part) -> Self {
        Member::new(cx, part, cx.names.local(part).to_token_stream())
    }
}

/// A state's value, from its members.
pub fn composed(cx: &Emitter<'_>, state: NodeId, mut members: Vec<Member>) -> TokenStream {
    if cx.layout[state].form == Form::Enum || cx.layout.is_leaf_id() {
        return members
            .pop()
            .map_or_else(|| cx.names.id_of(state), |inner_state| inner_state.value);
    }
    let path = patterns::constructor(cx, state);
    if members.is_empty() {
        return path;
    }
    let members = members.iter().map(|Member { label, value }| {
        let label = label.iter();
        quote!(#(#label:)* #value)
    });
    quote!(#path { #(#members),* })
}

/// A single item as it is, or any other number of items as a tuple.
pub fn one_or_tuple(items: impl IntoIterator<Item = impl ToTokens>) -> TokenStream {
    match &Vec::from_iter(items)[..] {
        [only] => quote!(#only),
        items => quote!((#(#items),*)),
    }
}

fn locals(cx: &Emitter<'_>, parts: &[Part]) -> TokenStream {
    one_or_tuple(parts.iter().map(|&part| cx.names.local(part)))
}

pub fn let_local(cx: &Emitter<'_>, field: FieldId, value: &TokenStream) -> TokenStream {
    let (local, ty) = (cx.names.field_local(field), &cx.model[field].ty);
    quote!(let #local: #ty = #value;)
}

/// The state in which the machine starts.
pub fn initial(f: &Body<'_>) -> TokenStream {
    Builder::afresh(f).inside(&f.model.start())
}

/// Some statements, and then the value for the parts that a move changes.
pub fn of_move(f: &Body<'_>, planned: &Move<'_>) -> (TokenStream, TokenStream) {
    let hoisted = hoist(f, planned);
    let (within, is_hoisted) = (planned.scope.within, !hoisted.is_empty());
    (hoisted, Builder { f, within, memory: Memory::InMachine, is_hoisted }.inside(&planned.entered))
}

/// Evaluates a target's values into variables, if they wouldn't come first and in order otherwise.
fn hoist(f: &Body<'_>, planned: &Move<'_>) -> TokenStream {
    // By now states have been left, so no macro may return from the step.
    let must_confine = |value: SnippetId| {
        let facts = &f.model[value].code.facts;
        facts.hints_at_exit || facts.is_opaque && f.model.is_fallible()
    };
    let mut is_needed = planned.reads.runs_code
        || !planned.reads.histories.is_empty()
        || planned.target.entries.iter().filter(|entry| !entry.values.is_empty()).count() > 1
        || planned.target.values().any(|value| must_confine(value.code));
    for inner_state in &planned.entered.inner {
        inner_state.walk(&mut |entered| is_needed |= is_read_while_entering(f, entered.state));
    }
    let hoisted = planned.target.values().filter(|_| is_needed).filter_map(|given| {
        let (field, value) = (given.field?, code::expression(f, given.code));
        let (rt, ty) = (&f.names.rt, &f.model[field].ty);
        let value = match (must_confine(given.code), f.model.is_async) {
            (false, _) => value,
            (true, false) => quote!(#rt::confined::<#ty>(|| #value)),
            (true, true) => {
                let dot_await = f.dot_await();
                quote!(async { let value: #ty = #value; value } #dot_await)
            }
        };
        Some(let_local(f, field, &value))
    });
    hoisted.collect()
}

fn is_read_while_entering(cx: &Emitter<'_>, state: NodeId) -> bool {
    cx.model[state].fields.iter().any(|field| cx.layout.read_while_entering.contains(&field))
}

/// Stores the value for the parts that a move changes.
pub fn store(f: &Body<'_>, planned: &Move<'_>, value: TokenStream) -> TokenStream {
    let (within, changed) = (planned.scope.within, &planned.changed);
    match &planned.store {
        Store::Whole => {
            let whole = around(f, within, vec![Member::new(f, Part::Inner(within), value)], &[]);
            let state = f.state_mut();
            quote!(#state = #whole;)
        }
        Store::InPlace => when(!changed.is_empty(), || {
            let variables = changed.iter().map(|&part| f.names.local(part));
            let places = one_or_tuple(variables.map(|variable| quote!(*#variable)));
            quote!(#places = #value;)
        }),
        Store::Rebuilt { kept } => {
            let (unpack, members) = if let [only] = changed[..] {
                (None, vec![Member::new(f, only, value)])
            } else {
                let (variables, members) =
                    (locals(f, changed), changed.iter().map(|&part| Member::local(f, part)));
                (Some(quote!(let #variables = #value;)), members.collect())
            };
            let (this, whole) = (f.this(), around(f, within, members, kept));
            quote!(#unpack #this.state.put(#whole);)
        }
    }
}

/// The machine's whole state, from some members of `state` and the parts that are kept.
fn around(cx: &Emitter<'_>, state: NodeId, mut members: Vec<Member>, kept: &[Part]) -> TokenStream {
    let own_parts = kept.iter().filter(|part| part.owner(cx.model) == state);
    members.extend(own_parts.map(|&part| Member::local(cx, part)));
    let value = composed(cx, state, members);
    if state == MACHINE {
        return value;
    }
    let member = Member::new(cx, Part::holding(cx.model, state), value);
    around(cx, cx.tree.parent(state), vec![member], kept)
}

/// A default of a state's field, or a value in an `initial`, is a function unless it is a literal.
/// That way it is written once, and sees only what it should.
fn entry_helper(cx: &Emitter<'_>, field: FieldId, value: SnippetId) -> Option<Helper> {
    let has_function = !cx.model[value].code.is_literal() && cx.model[field].state != MACHINE;
    has_function.then_some(Helper::EntryValue(field, value))
}

pub fn entry_helpers(cx: &Emitter<'_>) -> Vec<Helper> {
    entry_values(cx.model)
        .into_iter()
        .filter_map(|(field, value)| entry_helper(cx, field, value))
        .collect()
}

pub fn entry_function(cx: &Emitter<'_>, field: FieldId, value: SnippetId) -> Function {
    let f = Body::new(cx).awaiting_if(false).with_time(Time::Lent);
    let local = cx.names.field_local(field);
    let name = if cx.model[field].default == Some(value) {
        format!("default_{local}")
    } else {
        format!("initial_{}_{local}", cx.names[cx.model[value].state].snake)
    };
    let params = cx.model[value].fields.iter().map(|&read| field_param(cx, read));
    let signature =
        Signature::new(&name).taking(params).giving(cx.model[field].ty.to_token_stream());
    let (touches, value) = (code::touch_unsure(&f, value), code::tail(&f, value));
    f.finish(signature, quote!(#touches #value))
}

fn field_param(cx: &Emitter<'_>, field: FieldId) -> TokenStream {
    let (name, ty) = (&cx.model[field].name, lent_type(cx, &cx.model[field].ty));
    quote!(#name: &#ty)
}

/// The default of a field, while the machine is being built and the earlier fields are variables.
pub fn default(f: &Body<'_>, field: FieldId, default: SnippetId) -> TokenStream {
    if f.model[field].state != MACHINE {
        return Builder::afresh(f).evaluate(field, default);
    }
    let earlier = f.model[default].fields.iter().map(|&field| &f.model[field].name);
    let (touches, reborrow) =
        (code::touch_unsure(f, default), code::reborrow_context(f, &f.model[default].code));
    let before = quote!(#(let #earlier = &#earlier;)* #touches #reborrow);
    if before.is_empty() {
        return code::expression(f, default);
    }
    let value = code::tail(f, default);
    quote!({ #before #value })
}

/// Gives what a history enters: the states that it remembers, or else its fallback.
pub fn restore_function(cx: &Emitter<'_>, history: NodeId) -> Function {
    let f = Body::new(cx).awaiting_if(false).with_time(Time::Lent);
    let state = cx.tree.parent(history);
    let builder = Builder { f: &f, within: state, memory: Memory::InParameters, is_hoisted: false };
    let (fallback, remembered) =
        (builder.inside(&cx.model.fallback(history)), cx.model.remembered(history));
    let value = if let Inside::Remembered = remembered.inside {
        builder.remembered_inner(&remembered, Some(fallback))
    } else {
        let any_region = remembers(cx, history, NodeId::at(state.index() + 1));
        let regions = builder.inside(&remembered);
        quote!(if #any_region { #regions } else { #fallback })
    };
    let reads = Reads::of_history(cx.model, history);
    let memories = reads.histories.iter().map(|&read| {
        let (name, ty) = (&cx.names[read].holder, types::history_type(cx, read));
        quote!(#name: &#ty)
    });
    let params = memories.chain(reads.fields.iter().map(|&field| field_param(cx, field)));
    let output = if cx.layout.is_leaf_id() {
        cx.names.id.to_token_stream()
    } else {
        one_or_tuple(cx.layout[state].inner_parts.iter().map(|&part| types::part_type(cx, part)))
    };
    let name = format!("restore_{}", cx.names[history].snake);
    f.finish(Signature::new(&name).taking(params).giving(output), value)
}

fn remembers(cx: &Emitter<'_>, history: NodeId, state: NodeId) -> TokenStream {
    let (memory, id) = (&cx.names[history].holder, cx.names.id_of(state));
    quote!(#memory.has(#id))
}

impl<'a> Builder<'a> {
    fn afresh(f: &'a Body<'a>) -> Self {
        Builder { f, within: MACHINE, memory: Memory::Empty, is_hoisted: false }
    }

    /// What goes into the inner parts of `outer`: one value, or a tuple for several regions.
    fn inside(self, outer: &Entered<'_>) -> TokenStream {
        if let Inside::History(history) = outer.inside {
            return self.restore(history);
        }
        let stored = outer
            .inner
            .iter()
            .filter(|inner_state| self.f.layout[inner_state.state].form != Form::Nothing);
        one_or_tuple(stored.map(|inner_state| self.state(inner_state)))
    }

    /// The value for a state's place in the state around it.
    fn state(self, entered: &Entered<'_>) -> TokenStream {
        let (f, state) = (self.f, entered.state);
        let parts = &f.layout[state].inner_parts;
        let is_unpacked = parts.len() > 1 && !matches!(entered.inside, Inside::All);
        let needs_variables = is_unpacked || is_read_while_entering(f, state);
        // Variables move in last, since the defaults further in may still read them.
        let (mut lets, mut members, mut last) =
            (TokenStream::new(), self.given(entered), Vec::new());
        for field in f.model[state].fields {
            let part = Part::Field(field);
            match entered.value(f.model, field).map(|value| self.evaluate(field, value)) {
                None if !self.is_hoisted => {}
                None if !needs_variables => members.push(Member::local(f, part)),
                Some(value) if !needs_variables => members.push(Member::new(f, part, value)),
                value => {
                    lets.extend(value.map(|value| let_local(f, field, &value)));
                    last.push(Member::local(f, part));
                }
            }
        }
        if is_unpacked {
            let (variables, value) = (locals(f, parts), self.inside(entered));
            lets.extend(quote!(let #variables = #value;));
            members.extend(parts.iter().map(|&part| Member::local(f, part)));
        } else {
            members.extend(
                parts.iter().map(|&part| Member::new(f, part, self.inner_part(entered, part))),
            );
        }
        members.append(&mut last);
        let value = composed(f, state, members);
        if lets.is_empty() { value } else { quote!({ #lets #value }) }
    }

    /// The values that the transition's target gives to this state, in written order.
    fn given(self, entered: &Entered<'_>) -> Vec<Member> {
        let entry = entered.entry.filter(|_| entered.way.owner.is_none() && !self.is_hoisted);
        let member = |given: &Value| {
            let is_shorthand = matches!(&self.f.model[given.code].code.tokens[..], [only] if given.name.is(only.word()));
            let label = (!is_shorthand).then(|| given.name.to_token_stream());
            Member { label, value: code::expression(self.f, given.code) }
        };
        entry.into_iter().flat_map(|entry| &entry.values).map(member).collect()
    }

    fn inner_part(self, entered: &Entered<'_>, part: Part) -> TokenStream {
        if let Inside::Remembered = entered.inside {
            return self.remembered_inner(entered, None);
        }
        match entered.inner.iter().find(|inner_state| part == Part::Region(inner_state.state)) {
            Some(region) => self.state(region),
            None => self.inside(entered),
        }
    }

    /// An expression that picks the remembered inner state. If none is remembered, it gives
    /// `otherwise`, or else the last inner state.
    fn remembered_inner(self, outer: &Entered<'_>, otherwise: Option<TokenStream>) -> TokenStream {
        let history = outer.way.owner.expect("only a history remembers");
        let mut values: Vec<_> =
            outer.inner.iter().map(|inner_state| self.state(inner_state)).collect();
        let otherwise = otherwise.or_else(|| values.pop());
        let tests =
            outer.inner.iter().map(|inner_state| remembers(self.f, history, inner_state.state));
        quote!(#(if #tests { #values } else)* { #otherwise })
    }

    fn evaluate(self, field: FieldId, value: SnippetId) -> TokenStream {
        match entry_helper(self.f, field, value) {
            Some(helper) => self.f.call(helper, self.lent(&self.f.model[value].fields)),
            // A literal may be written in many places, so coverage isn't asked to count it.
            None => token::stream(&self.f.model[value].code.tokens),
        }
    }

    fn restore(self, history: NodeId) -> TokenStream {
        let (f, reads) = (self.f, Reads::of_history(self.f.model, history));
        let memories = reads.histories.iter().map(|&history| {
            let (rt, holder) = (&f.names.rt, &f.names[history].holder);
            match self.memory {
                Memory::InMachine => {
                    let field = f.field(holder);
                    quote!(&#field)
                }
                Memory::Empty => quote!(&#rt::History::EMPTY),
                Memory::InParameters => quote!(#holder),
            }
        });
        f.call(Helper::Restore(history), memories.chain(self.lent(&reads.fields)))
    }

    /// References to these fields. The fields of states that are being entered are still in
    /// variables.
    fn lent(self, fields: &[FieldId]) -> Vec<TokenStream> {
        let lend = |&field: &FieldId| {
            let (declared, local) = (&self.f.model[field], self.f.names.field_local(field));
            let variable = if self.f.tree.holds(declared.state, self.within) {
                &declared.name.ident
            } else {
                local
            };
            quote!(&#variable)
        };
        fields.iter().map(lend).collect()
    }
}
