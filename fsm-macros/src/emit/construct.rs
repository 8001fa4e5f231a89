//! Builds the value of the states that are entered: targets' values, defaults, and history.

use super::names::ident;
use super::paths::Members;
use super::{Emitter, tuple};
use crate::model::{Entered, FieldId, Inside, Model, Target};
use crate::rust::Code;
use fsm_explore::MACHINE;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;

/// Where a value is being built.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The fields of this state and those around it are in scope under their own names.
    pub within: usize,
    pub memory: Memory,
    /// Whether the target's values are in variables already.
    pub is_hoisted: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Memory {
    InMachine,
    /// The machine doesn't exist yet.
    Empty,
    /// In the parameters of the function that restores this history.
    Restoring(usize),
}

/// What building a value reads.
#[derive(Default)]
pub(super) struct Reads {
    pub fields: BTreeSet<FieldId>,
    context: bool,
    histories: BTreeSet<usize>,
    /// Whether it runs user code besides the target's own values.
    pub runs_code: bool,
}

/// A default, or a value in an `initial`. Unless it is a literal, it is a function, emitted once.
pub(super) struct Value<'a> {
    pub code: &'a Code,
    field: FieldId,
    /// The state or history whose `initial` gives it. `None` for a default.
    owner: Option<usize>,
}

impl<'a> Value<'a> {
    pub(super) fn default(model: &Model<'a>, field: FieldId) -> Option<Self> {
        Some(Value { code: model.field(field).default.as_ref()?, field, owner: None })
    }

    fn of(model: &Model<'a>, entered: &Entered<'a>, field: FieldId) -> Option<Self> {
        match entered.value(&model.field(field).name) {
            Some(given) => entered.way.owner.map(|owner| Value {
                code: &given.code,
                field,
                owner: Some(owner),
            }),
            None => Self::default(model, field),
        }
    }

    fn all(model: &Model<'a>) -> Vec<Self> {
        let fields = model.tree.below(MACHINE).flat_map(|state| model.fields(state));
        let mut values: Vec<_> = fields.filter_map(|field| Self::default(model, field)).collect();
        for (owner, state) in model.states.iter().enumerate() {
            let given = state.initial.iter().flat_map(|initial| given_values(model, initial));
            values.extend(given.map(|(field, code)| Value { code, field, owner: Some(owner) }));
        }
        values
    }

    pub(super) fn reads(&self, model: &Model<'_>) -> Vec<FieldId> {
        let mut fields = model.named_fields(self.owner.unwrap_or(self.field.state), [self.code]);
        fields.retain(|&other| self.owner.is_some() || other < self.field);
        fields
    }
}

/// A target's values in written order.
fn given_values<'a>(model: &Model<'a>, target: &Target<'a>) -> Vec<(FieldId, &'a Code)> {
    let entries = target.nodes.iter().zip(&target.entries);
    let values =
        entries.flat_map(|(&state, entry)| entry.values.iter().map(move |value| (state, value)));
    let with_field = values.filter_map(|(state, value)| {
        Some((
            model.fields(state).find(|&id| model.field(id).name.text == value.name.text)?,
            &value.code,
        ))
    });
    with_field.collect()
}

pub(super) fn read_while_entering(model: &Model<'_>) -> BTreeSet<FieldId> {
    let own = model.fields(MACHINE).filter_map(|field| Value::default(model, field));
    own.chain(Value::all(model)).flat_map(|value| value.reads(model)).collect()
}

impl<'a> Emitter<'a> {
    fn is_read_while_entering(&self, state: usize) -> bool {
        self.model.fields(state).any(|id| self.read_while_entering.contains(&id))
    }

    /// What building `inside` reads from `within` and the states around it.
    pub(super) fn reads(&self, within: usize, inside: &Inside<'a>) -> Reads {
        let mut reads = Reads::default();
        self.add_reads(inside, &mut reads);
        reads.fields.retain(|id| self.model.tree.holds(id.state, within));
        reads
    }

    fn add_reads(&self, inside: &Inside<'a>, reads: &mut Reads) {
        let model = self.model;
        inside.walk(&mut |entered| {
            for value in model.fields(entered.state).filter_map(|id| Value::of(model, entered, id))
            {
                reads.fields.extend(value.reads(model));
                reads.context |= model.names_context(value.code);
                reads.runs_code |= !value.code.is_literal();
            }
        });
        for history in inside.histories() {
            if reads.histories.insert(history) {
                self.add_reads(&model.remembered(history), reads);
                self.add_reads(&model.fallback(history), reads);
            }
        }
    }

    /// Evaluates a target's values into variables, if they wouldn't come first and in order
    /// otherwise.
    pub(super) fn hoist(
        &self,
        target: &Target<'a>,
        inside: &Inside<'a>,
        reads: &Reads,
    ) -> TokenStream {
        let mut is_read = false;
        inside.walk(&mut |entered| is_read |= self.is_read_while_entering(entered.state));
        let with_values = target.entries.iter().filter(|entry| !entry.values.is_empty()).count();
        let is_confined = target.ast.code().any(|code| self.must_confine(code));
        if !reads.runs_code
            && !is_read
            && !is_confined
            && with_values < 2
            && reads.histories.is_empty()
        {
            return TokenStream::new();
        }
        let lets = given_values(self.model, target).into_iter().map(|(field, code)| {
            let (local, ty) = (self.names.local(field), &self.model.field(field).ty);
            let value = self.target_value(code, ty);
            quote!(let #local: #ty = #value;)
        });
        lets.collect()
    }

    /// What goes into the slots of `state`: one value, or a tuple for several regions.
    pub(super) fn construct(&self, state: usize, inside: &Inside<'a>, site: Site) -> TokenStream {
        match inside {
            Inside::Children(children) => tuple(
                &children.iter().filter_map(|child| self.build(child, site)).collect::<Vec<_>>(),
            ),
            Inside::Remembered(children) => self.either(children, None, site),
            &Inside::History(history) => self.restore_call(state, history, site),
            Inside::Unknown => unreachable!("the checks demand an `initial`"),
        }
    }

    /// The value for a state's place in the state around it. `None` if it holds nothing.
    fn build(&self, entered: &Entered<'a>, site: Site) -> Option<TokenStream> {
        let (model, state) = (self.model, entered.state);
        if self.plan.needs.leaf_only {
            return Some(if model.tree.is_leaf(state) {
                self.id(state)
            } else {
                self.construct(state, &entered.inside, site)
            });
        }
        let mut members = Members::default();
        let mut unpack = TokenStream::new();
        let slots = self.slots(state);
        match &entered.inside {
            Inside::Children(children) => {
                let built = children.iter().filter_map(|child| {
                    Some((self.slot_name(child.state), self.build(child, site)?))
                });
                members.slots.extend(built);
            }
            inside if slots.len() > 1 => {
                let holders: Vec<_> =
                    slots.iter().map(|slot| self.slot_variable(slot.region)).collect();
                let (pattern, value) = (tuple(&holders), self.construct(state, inside, site));
                unpack = quote!(let #pattern = #value;);
                members.slots.extend(slots.into_iter().map(|slot| slot.name).zip(holders));
            }
            inside => members.slots.extend(
                slots.into_iter().map(|slot| (slot.name, self.construct(state, inside, site))),
            ),
        }
        let needs_variables = !unpack.is_empty() || self.is_read_while_entering(state);
        let mut lets = TokenStream::new();
        let given = entered
            .entry
            .filter(|_| entered.way.owner.is_none())
            .map_or(&[][..], |entry| &entry.values);
        if !site.is_hoisted {
            members.before.extend(given.iter().map(|value| {
                let (name, code) = (&value.name, &value.code);
                if matches!(&*code.tokens, [only] if only.word() == name.text) {
                    quote!(#code)
                } else {
                    quote!(#name: #code)
                }
            }));
        }
        for id in model.fields(state) {
            let (name, local, ty) =
                (&model.field(id).name, self.names.local(id), &model.field(id).ty);
            let value =
                match Value::of(model, entered, id).map(|value| self.value(&value, site.within)) {
                    None if !site.is_hoisted => continue,
                    None => local.to_token_stream(),
                    Some(value) if needs_variables => {
                        lets.extend(quote!(let #local: #ty = #value;));
                        local.to_token_stream()
                    }
                    Some(value) => value,
                };
            // Variables move in last, since the defaults further in may still read them.
            if needs_variables { &mut members.after } else { &mut members.before }
                .push(quote!(#name: #value));
        }
        lets.extend(unpack);
        let composed = self.compose(state, members)?;
        Some(if lets.is_empty() { composed } else { quote!({ #lets #composed }) })
    }

    pub(super) fn slot_variable(&self, region: Option<usize>) -> TokenStream {
        region.map_or_else(|| quote!(slot), |region| self.names.of(region).holder.to_token_stream())
    }

    /// Picks the remembered child, or else `otherwise`, or else the last.
    fn either(
        &self,
        children: &[Entered<'a>],
        otherwise: Option<TokenStream>,
        site: Site,
    ) -> TokenStream {
        let Memory::Restoring(history) = site.memory else {
            unreachable!("only a history remembers")
        };
        let memory = &self.names.of(history).holder;
        let tested = &children[..children.len() - usize::from(otherwise.is_none())];
        let otherwise = otherwise.or_else(|| self.build(children.last()?, site));
        let ids = tested.iter().map(|child| self.id(child.state));
        let values = tested.iter().map(|child| self.build(child, site));
        quote!(#(if #memory.has(#ids) { #values } else)* { #otherwise })
    }

    /// The expression for a default or an `initial`'s value.
    pub(super) fn value(&self, value: &Value<'_>, within: usize) -> TokenStream {
        if value.code.is_literal() {
            return value.code.to_token_stream();
        }
        let fields = value.reads(self.model).into_iter().map(|id| self.field_argument(id, within));
        let args =
            fields.chain(self.context_arg().filter(|_| self.model.names_context(value.code)));
        let name = self.value_name(value);
        quote!(Self::#name(#(#args),*))
    }

    fn field_argument(&self, id: FieldId, within: usize) -> TokenStream {
        let is_old = self.model.tree.holds(id.state, within);
        let name = if is_old { &self.model.field(id).name.ident } else { self.names.local(id) };
        quote!(&#name)
    }

    fn value_name(&self, value: &Value<'_>) -> Ident {
        let local = self.names.local(value.field);
        match value.owner {
            Some(owner) => ident(&format!("{}_{local}", self.names.function("initial", owner))),
            None => ident(&format!("__default_{local}")),
        }
    }

    fn restore_call(&self, state: usize, history: usize, site: Site) -> TokenStream {
        let core = self.core;
        let reads = self.reads(state, &Inside::History(history));
        let memories = reads.histories.iter().map(|&history| {
            let holder = &self.names.of(history).holder;
            match site.memory {
                Memory::InMachine => quote!(&self.#holder),
                Memory::Empty => quote!(&#core::runtime::History::EMPTY),
                Memory::Restoring(_) => quote!(#holder),
            }
        });
        let fields = reads.fields.iter().map(|&id| self.field_argument(id, site.within));
        let args = memories.chain(fields).chain(self.context_arg().filter(|_| reads.context));
        let name = self.names.function("restore", history);
        quote!(Self::#name(#(#args),*))
    }

    pub(super) fn value_functions(&self) -> TokenStream {
        let values = Value::all(self.model).into_iter().filter(|value| !value.code.is_literal());
        let values = values.map(|value| {
            let (name, ty, code) =
                (self.value_name(&value), &self.model.field(value.field).ty, value.code);
            let fields = value.reads(self.model).into_iter().map(|id| self.field_parameter(id));
            let params = fields.chain(self.context_param_for(code));
            let code = super::user_code::as_tail(code);
            quote! { #[inline] fn #name(#(#params),*) -> #ty { #code } }
        });
        values
            .chain(self.plan.histories.iter().map(|&history| self.restore_function(history)))
            .collect()
    }

    fn field_parameter(&self, id: FieldId) -> TokenStream {
        let (name, ty) = (&self.model.field(id).name, self.lent_type(&self.model.field(id).ty));
        quote!(#name: &#ty)
    }

    fn restore_function(&self, history: usize) -> TokenStream {
        let (model, state) = (self.model, self.model.tree.parent(history));
        let site = Site { within: state, memory: Memory::Restoring(history), is_hoisted: false };
        let fallback = self.construct(state, &model.fallback(history), site);
        let body = match &model.remembered(history) {
            Inside::Remembered(children) => self.either(children, Some(fallback), site),
            regions => {
                let (memory, first) =
                    (&self.names.of(history).holder, self.id(model.tree[state].children[0]));
                let remembered = self.construct(state, regions, site);
                quote!(if #memory.has(#first) { #remembered } else { #fallback })
            }
        };
        let reads = self.reads(state, &Inside::History(history));
        let memories = reads.histories.iter().map(|&history| {
            let (holder, ty) = (&self.names.of(history).holder, self.history_type(history));
            quote!(#holder: &#ty)
        });
        let (context, context_type) = (self.context_arg(), self.context_type());
        let fields = reads.fields.iter().map(|&id| self.field_parameter(id));
        let params =
            memories.chain(fields).chain(reads.context.then(|| quote!(#context: #context_type)));
        let slots = self.slots(state).into_iter();
        let types: Vec<_> = slots
            .map(|slot| slot.region.map_or_else(|| self.slot_type(state), |r| self.region_type(r)))
            .collect();
        let (name, ty) = (self.names.function("restore", history), tuple(&types));
        quote! { fn #name(#(#params),*) -> #ty { #body } }
    }
}
