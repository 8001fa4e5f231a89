//! What everything in an expansion is called.

use super::messages::Messages;
use super::{generics, when};
use crate::ids::FieldId;
use crate::model::{EventType, Model};
use crate::plan::{Layout, Part};
use crate::rust::token;
use crate::spans;
use fsm_chart::{ChildId, MACHINE, NodeId, Tree};
use heck::ToSnakeCase;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashSet;

pub struct Names<'a> {
    /// The paths of `fsm-core`, of three of its hidden modules, and of its `Outcome`.
    pub core: TokenStream,
    pub rt: TokenStream,
    pub child: TokenStream,
    pub run: TokenStream,
    pub outcome: TokenStream,

    /// The machine's name, for messages.
    pub label: &'a str,
    /// `machine`, `state`, `parts`, `event` and `error` are types, with their generic arguments.
    pub machine: TokenStream,
    pub state: TokenStream,
    pub parts: TokenStream,
    pub event: TokenStream,
    pub error: TokenStream,
    pub id: Ident,
    pub parts_struct: Ident,
    pub events: Messages<'a>,
    pub outputs: Messages<'a>,
    /// What a sink for the outputs implements.
    pub sink_bound: TokenStream,

    /// `vis`, `where_clause`, `asyncness` and `dot_await` are empty where they don't apply.
    pub vis: TokenStream,
    pub where_clause: TokenStream,
    pub asyncness: TokenStream,
    pub dot_await: TokenStream,
    /// `#[allow(deprecated)]` if the chart has a deprecated item, which generated code has to name.
    /// Otherwise empty.
    pub allow: TokenStream,

    /// The machine's private fields, from here to `marker`. A name gets a number if the user has a
    /// field of that name.
    pub timers: Ident,
    pub recorder: Ident,
    pub hosting: Ident,
    pub activities: Ident,
    pub pending_done: Ident,
    pub deferred: Ident,
    pub finished: Ident,
    pub marker: Ident,

    states: Vec<StateNames>,
    locals: Vec<Ident>,
    children: Vec<String>,
}

/// The names for the machine, a state or a history. Only those that its kind has a use for are
/// sure to be unique.
pub struct StateNames {
    pub variant: Ident,
    /// For the names of functions and variables.
    pub snake: String,
    /// The enum of the state's inner states.
    pub inner_enum: Ident,
    /// A region's struct, and the field that holds it in the state around.
    pub region: Ident,
    pub member: Ident,
    /// A variable for a region's value, or the machine's field for a history.
    pub holder: Ident,
    /// A variable for the state's active inner state.
    inner: Ident,
}

/// The runtime's paths, placed on a token of the user's.
pub struct Placed {
    pub span: Span,
    pub core: TokenStream,
    pub rt: TokenStream,
    pub child: TokenStream,
    #[cfg(feature = "run")]
    pub run: TokenStream,
}

/// The full path of an item of `core`, whose short name the caller may have shadowed.
pub struct CorePath(&'static [&'static str]);

pub const OPTION: CorePath = CorePath(&["option", "Option"]);
pub const SOME: CorePath = CorePath(&["option", "Option", "Some"]);
pub const NONE: CorePath = CorePath(&["option", "Option", "None"]);
pub const RESULT: CorePath = CorePath(&["result", "Result"]);
pub const OK: CorePath = CorePath(&["result", "Result", "Ok"]);
pub const ERR: CorePath = CorePath(&["result", "Result", "Err"]);
pub const DURATION: CorePath = CorePath(&["time", "Duration"]);
pub const PHANTOM: CorePath = CorePath(&["marker", "PhantomData"]);

impl ToTokens for CorePath {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let segments = self.0.iter().map(|segment| ident(segment));
        tokens.extend(quote!(::core #(::#segments)*));
    }
}

/// Hands out names that differ from one another.
#[derive(Default)]
pub struct Namespace(HashSet<String>);

impl Namespace {
    /// This name, or if it is taken, the same with a number after it.
    pub fn take(&mut self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}

impl<'a> Names<'a> {
    pub fn new(core: &TokenStream, model: &'a Model, layout: &'a Layout) -> Self {
        let (name, all) = (model.name(MACHINE), &model.generics);
        let own_fields = model[MACHINE].fields.map(|field| model[field].name.text.clone());
        let (mut variables, mut snakes) = (Namespace(own_fields.collect()), Namespace::default());
        let name_state = |node| StateNames::new(model, layout, node, &mut variables, &mut snakes);
        let states: Vec<_> = model.tree.nodes().map(name_state).collect();
        let mut variable = |wanted: &str| ident(&variables.take(wanted));
        let locals = model
            .fields
            .iter()
            .map(|field| format!("{}_{}", states[field.state.index()].snake, field.name));
        let locals = locals.map(|wanted| variable(&wanted)).collect();

        let mut stems = Namespace::default();
        let children =
            model.all_children().map(|child| stems.take(&model.child_name(child).text)).collect();

        let typed = |name: &Ident, params: &[bool]| {
            let arguments = generics::arguments(all, params);
            quote!(#name #arguments)
        };
        let events = Messages::new(model, &model.event_type, "Event", &layout.event_params);
        let outputs = Messages::new(model, &model.output_type, "Output", &layout.output_params);
        let (parts_struct, predicates) =
            (ident(&format!("{name}Parts")), token::stream(&all.predicates));
        Names {
            core: core.clone(),
            rt: quote!(#core::runtime),
            child: quote!(#core::runtime::child),
            run: quote!(#core::runtime::run),
            outcome: quote!(#core::Outcome),
            label: &name.text,
            machine: typed(&name.unlinted(), &all.set(true)),
            state: typed(&states[MACHINE.index()].inner_enum, &layout[MACHINE].inner_params),
            parts: typed(&parts_struct, &layout[MACHINE].params),
            event: events.with_own_lifetimes(),
            error: model.error.to_token_stream(),
            id: ident(&format!("{name}StateId")),
            parts_struct,
            sink_bound: outputs.sink_bound(),
            events,
            outputs,
            vis: token::stream(&model.vis),
            where_clause: when(!predicates.is_empty(), || quote!(where #predicates)),
            asyncness: when(model.is_async, || quote!(async)),
            dot_await: when(model.is_async, || quote!(.await)),
            allow: when(has_deprecated(model), || quote!(#[allow(deprecated)])),
            timers: variable("timers"),
            recorder: variable("recorder"),
            hosting: variable("hosting"),
            activities: variable("activities"),
            pending_done: variable("pending_done"),
            deferred: variable("deferred"),
            finished: variable("finished_regions"),
            marker: variable("marker"),
            states,
            locals,
            children,
        }
    }

    /// Such as `DoorStateId::Locked`.
    pub fn id_of(&self, state: NodeId) -> TokenStream {
        let (id, variant) = (&self.id, &self[state].variant);
        quote!(#id::#variant)
    }

    /// The variable for a part, which can't be confused with another state's.
    pub fn local(&self, part: Part) -> &Ident {
        match part {
            Part::Field(field) => self.field_local(field),
            Part::Inner(state) => &self[state].inner,
            Part::Region(region) => &self[region].holder,
        }
    }

    pub fn field_local(&self, field: FieldId) -> &Ident {
        &self.locals[field.index()]
    }

    pub fn placed(&self, place: Span) -> Placed {
        let moved = |path: &TokenStream| spans::moved(path.clone(), place);
        Placed {
            span: spans::at(place),
            core: moved(&self.core),
            rt: moved(&self.rt),
            child: moved(&self.child),
            #[cfg(feature = "run")]
            run: moved(&self.run),
        }
    }
}

impl std::ops::Index<NodeId> for Names<'_> {
    type Output = StateNames;

    fn index(&self, state: NodeId) -> &StateNames {
        &self.states[state.index()]
    }
}

/// A child's name for use in the names of functions and variants. It is unique in the machine.
impl std::ops::Index<ChildId> for Names<'_> {
    type Output = String;

    fn index(&self, child: ChildId) -> &String {
        &self.children[child.index()]
    }
}

impl StateNames {
    fn new(
        model: &Model,
        layout: &Layout,
        node: NodeId,
        variables: &mut Namespace,
        snakes: &mut Namespace,
    ) -> Self {
        let (machine, name) = (model.name(MACHINE), model.name(node));
        let plain = snake_case(&name.text);
        // `__exit_inside_a` is taken by what is inside `A`.
        let suffix = if plain.starts_with("inside_") { "_state" } else { "" };
        let snake = snakes.take(&format!("{plain}{suffix}"));
        let mut variable = |is_used, wanted: String| {
            ident(&if is_used { variables.take(&wanted) } else { wanted })
        };
        let is_history = model.tree.is_history(node);
        let holder = format!("{snake}_{}", if is_history { "history" } else { "region" });
        let infix = if node == MACHINE { "" } else { &name.text };
        StateNames {
            variant: ident(&name.ident.to_string()),
            inner_enum: ident(&format!("{machine}{infix}State")),
            region: ident(&format!("{machine}{name}Region")),
            member: public_ident(&plain),
            inner: variable(layout[node].has_enum, format!("in_{snake}")),
            holder: variable(is_history || model.tree.is_region(node), holder),
            snake,
        }
    }
}

/// One of the macro's own identifiers. The text may start with `r#`.
pub fn ident(text: &str) -> Ident {
    match text.strip_prefix("r#") {
        Some(word) => Ident::new_raw(word, Span::call_site()),
        None => Ident::new(text, Span::call_site()),
    }
}

/// The name in snake case, changed if needed so that an identifier can start with it.
pub fn snake_case(name: &str) -> String {
    let snake = name.to_snake_case();
    if snake.starts_with(char::is_alphabetic) { snake } else { format!("_{snake}_") }
}

/// A public name in snake case, which may be a keyword.
pub fn public_ident(snake: &str) -> Ident {
    if matches!(snake, "self" | "super" | "crate") {
        format_ident!("{snake}_")
    } else if token::is_keyword(snake) || snake == "gen" {
        ident(&format!("r#{snake}"))
    } else {
        ident(snake)
    }
}

fn has_deprecated(model: &Model) -> bool {
    let of_enums = [&model.event_type, &model.output_type].into_iter().filter_map(|ty| match ty {
        EventType::Declared { attrs, .. } => Some(attrs),
        EventType::None | EventType::Foreign(_) => None,
    });
    let of_variants = model.event_variants().chain(&model.outputs).flat_map(|variant| {
        [&variant.attrs].into_iter().chain(variant.fields.iter().map(|field| &field.attrs))
    });
    let of_states = model.states.iter().map(|state| &state.attrs).chain([&model.state_attrs]);
    let of_fields = model.fields.iter().map(|field| &field.attrs);
    of_enums
        .chain(of_variants)
        .chain(of_states)
        .chain(of_fields)
        .any(|attrs| attrs.has("deprecated"))
}
