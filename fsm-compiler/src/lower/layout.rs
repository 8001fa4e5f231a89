//! Decides how the machine is stored, and names everything that is generated.

use super::Plan;
use crate::model::{self, Model};
use crate::names::NameTable;
use crate::program::{ActivityLayout, Messages, StateLayout, Storage, UnpackLayout};
use crate::program::{Context, EventLayout, EventType, FieldLayout, Form, Layout, PrivateNames};
use crate::rust::generics::ParamSet;
use crate::rust::{Attrs, Variant, token};
use fsm_chart::{MACHINE, NodeId, NodeIds, Rules, Tree, Trigger};
use heck::ToSnakeCase;

/// The public types, with no bookkeeping yet.
pub fn of_types(model: &Model) -> Layout<'_> {
    let (mut variables, mut snakes) = (NameTable::new(), NameTable::new());
    for field in model[MACHINE].fields {
        variables.insert(&model[field].name.text, 0);
    }
    let mut states = Vec::new();
    for node in model.tree.nodes() {
        states.push(state(model, node, &mut variables, &mut snakes));
    }
    let mut fields = Vec::new();
    for model::Field { state, attrs, vis, name, ty, .. } in &model.fields {
        let local = variables.take_unique(format_args!("{}_{name}", states[state.index()].snake));
        fields.push(FieldLayout {
            state: *state,
            attrs,
            vis,
            name,
            ty,
            local,
            is_read_while_entering: false,
        });
    }
    mark_read_while_entering(model, &mut fields);
    let mut layout = Layout {
        tree: &model.tree,
        vis: &model.vis,
        is_async: model.is_async,
        generics: &model.generics,
        state_attrs: &model.state_attrs,
        context: None,
        error: model.error.as_ref(),
        event_type: messages(model, &model.event_type, "Event"),
        events: Vec::new(),
        output_type: messages(model, &model.output_type, "Output"),
        outputs: &model.outputs,
        children: Vec::new(),
        unpacks: Vec::new(),
        states,
        fields,
        storage: Storage::Enums,
        timer_slots: 0,
        has_brief_timers: false,
        may_be_late: false,
        timers: Vec::new(),
        named_timers: Vec::new(),
        activities: Vec::new(),
        is_watched: false,
        histories: Vec::new(),
        finishing_regions: Vec::new(),
        unheard_room: 0,
        defers: false,
        defers_by_guard: false,
        forwards: false,
        names: PrivateNames {
            timers: variables.take_unique(format_args!("timers")),
            activities: variables.take_unique(format_args!("activities")),
            unheard: variables.take_unique(format_args!("unheard")),
            deferred: variables.take_unique(format_args!("deferred")),
            finished: variables.take_unique(format_args!("finished_regions")),
            marker: variables.take_unique(format_args!("marker")),
        },
        max_steps: model.options.max_steps,
        stored_params: Vec::new(),
        has_deprecated: false,
    };
    if let Some(model::Context { name, mutable, ty }) = &model.context {
        layout.context = Some(Context { name, is_mutable: *mutable, ty });
    }
    add_variants(&mut layout, model);
    for &model::Unpack { field, ref pattern, is_shorthand } in &model.unpacks {
        layout.unpacks.push(UnpackLayout { field, pattern, is_shorthand });
    }
    layout.has_deprecated = has_deprecated(&layout);
    layout
}

fn state<'m>(
    model: &'m Model,
    node: NodeId,
    variables: &mut NameTable,
    snakes: &mut NameTable,
) -> StateLayout<'m> {
    let (tree, own, machine) = (model.tree.as_slice(), &model[node], model.name(MACHINE));
    let (name, plain) = (&own.name, snake_case(&own.name.text));
    // `__exit_inside_a` is taken by what is inside `A`.
    let suffix = if plain.starts_with("inside_") { "_state" } else { "" };
    let mut layout = StateLayout {
        name,
        attrs: &own.attrs,
        fields: own.fields,
        variant: name.ident.to_string(),
        snake: snakes.take_unique(format_args!("{plain}{suffix}")),
        form: form(model, node),
        has_enum: !tree.is_parallel(node)
            && (!tree.is_leaf(node) || node == MACHINE || own.is_damaged),
        enum_name: String::new(),
        struct_name: String::new(),
        member: String::new(),
        holder: String::new(),
        inner: String::new(),
        inner_params: params_in(model, tree.below(node)),
        params: params_in(model, tree.span(node)),
    };
    let snake = &layout.snake;
    if layout.has_enum {
        layout.enum_name =
            format!("{machine}{}State", if node == MACHINE { "" } else { &name.text });
        layout.inner = variables.take_unique(format_args!("in_{snake}"));
    }
    if tree.is_history(node) {
        layout.holder = variables.take_unique(format_args!("{snake}_history"));
    } else if tree.is_region(node) {
        layout.holder = variables.take_unique(format_args!("{snake}_region"));
        (layout.struct_name, layout.member) = (format!("{machine}{name}Region"), member(plain));
    }
    layout
}

fn form(model: &Model, node: NodeId) -> Form {
    if node != MACHINE && !model.tree.is_region(node) {
        Form::Variant
    } else if node != MACHINE && !model.holds_anything(node) {
        Form::Nothing
    } else if node != MACHINE && (model[node].fields.size() > 0 || model.tree.is_parallel(node)) {
        Form::Struct
    } else {
        Form::Enum
    }
}

fn params_in(model: &Model, states: NodeIds) -> ParamSet {
    let mut set = model.generics.set(false);
    if !set.is_empty() {
        for state in states {
            for field in model[state].fields {
                model.generics.add_mentioned(&model[field].ty.tokens, &mut set);
            }
        }
        model.generics.complete(&mut set);
    }
    set
}

fn mark_read_while_entering(model: &Model, fields: &mut [FieldLayout<'_>]) {
    super::values::each_entry_value(model, &mut |_, _, code| {
        for read in &model[code].fields {
            fields[read.index()].is_read_while_entering = true;
        }
    });
}

fn messages<'m>(model: &'m Model, ty: &'m model::EventType, suffix: &str) -> Messages<'m> {
    let mut params = model.generics.set(false);
    let ty = match ty {
        model::EventType::None => EventType::None,
        model::EventType::Declared { attrs, lifetimes } => EventType::Declared { attrs, lifetimes },
        model::EventType::Foreign(ty) => {
            model.generics.add_mentioned(&ty.tokens, &mut params);
            EventType::Foreign(ty)
        }
    };
    Messages { ty, name: format!("{}{suffix}", model.name(MACHINE)), params }
}

fn add_variants<'m>(layout: &mut Layout<'m>, model: &'m Model) {
    let (generics, mut methods) = (&model.generics, NameTable::new());
    let add_mentioned = |variant: &Variant, messages: &mut Messages<'_>| {
        for field in &variant.fields {
            generics.add_mentioned(&field.ty.tokens, &mut messages.params);
        }
    };
    for event in &model.events {
        let Some(variant) = &event.variant else { continue };
        add_mentioned(variant, &mut layout.event_type);
        let method =
            member(methods.take_unique(format_args!("{}", snake_case(&variant.name.text))));
        layout.events.push(EventLayout { variant, is_deferrable: false, method });
    }
    for variant in &model.outputs {
        add_mentioned(variant, &mut layout.output_type);
    }
    generics.complete(&mut layout.event_type.params);
    generics.complete(&mut layout.output_type.params);
}

fn has_deprecated(layout: &Layout<'_>) -> bool {
    let mut any = false;
    let mut look = |attrs: &Attrs| any |= attrs.has("deprecated");
    look(layout.state_attrs);
    for &ty in &[layout.event_type.ty, layout.output_type.ty] {
        if let EventType::Declared { attrs, .. } = ty {
            look(attrs);
        }
    }
    for state in &layout.states {
        look(state.attrs);
    }
    for field in &layout.fields {
        look(field.attrs);
    }
    for event in &layout.events {
        look(&event.variant.attrs);
        for field in &event.variant.fields {
            look(&field.attrs);
        }
    }
    any
}

pub fn add_bookkeeping<'m>(layout: &mut Layout<'m>, model: &'m Model, plan: &Plan<'_>) {
    (layout.timer_slots, layout.defers) = (plan.slots.count(), plan.uses.defers);
    layout.has_brief_timers = plan.slots.are_brief(model);
    layout.may_be_late = plan.slots.may_be_late(model);
    layout.timers = plan.slots.layouts(model);
    layout.histories = model.used_histories();
    for timer in &model.named_timers {
        layout.named_timers.push(&timer.name);
    }
    for model::Activity { attrs, path, event, future, .. } in &model.activities {
        let variant = event.map(|event| model.variant(event));
        layout.activities.push(ActivityLayout {
            attrs,
            path,
            variant,
            future: &model[*future].code,
        });
    }
    layout.children = super::children::layouts(model, &plan.slots);
    // An event that a snapshot holds may be deferred no longer. With no payload it can be read anyway.
    for event in &mut layout.events {
        event.is_deferrable =
            model.options.serde && layout.defers && event.variant.fields.is_empty();
    }
    for transition in &model.transitions {
        layout.forwards |= transition.forwards();
    }
    for state in model.tree.states() {
        layout.defers_by_guard |= model[state].deferrals.iter().any(|own| own.guard.is_some());
        for event in &model[state].defers {
            if event.index() < layout.events.len() {
                layout.events[event.index()].is_deferrable = true;
            }
        }
        layout.unheard_room +=
            (model.options.serde && model.has_trigger(state, Trigger::Done)) as usize;
        if model.tree.is_parallel(state) && model.has_trigger(state, Trigger::Done) {
            model.tree.all_deciding(state, &mut |region| {
                if !region.is_among(&layout.finishing_regions) {
                    layout.finishing_regions.push(region);
                }
                true
            });
        }
    }
}

pub fn add_stored_params(layout: &mut Layout<'_>) {
    let mut stored = layout[MACHINE].params.clone();
    for (is_stored, is_in_event) in stored.iter_mut().zip(&layout.event_type.params) {
        *is_stored |= layout.defers && *is_in_event;
    }
    layout.generics.complete(&mut stored);
    layout.stored_params = stored;
}

/// Whether the active leaf's id could stand for the whole state.
pub fn leaf_says_it_all(model: &Model) -> bool {
    // Another derive may need a trait that only the user's state enums have.
    for derive in &model[MACHINE].attrs.derives() {
        if token::is_among(derive.std_name, &["", "Default"]) {
            return false;
        }
    }
    model.fields.len() == model[MACHINE].fields.size() && !model.has_regions()
}

pub fn storage(model: &Model, plan: &Plan<'_>) -> Storage {
    if plan.moves.any_owns_fields() {
        return Storage::Option;
    }
    let mut is_nested = false;
    for state in model.tree.below(MACHINE) {
        is_nested |= !model.tree.is_leaf(state);
    }
    let pays = is_nested || !plan.table.is_empty();
    if pays && leaf_says_it_all(model) { Storage::LeafId } else { Storage::Enums }
}

/// Always a valid start of an identifier.
fn snake_case(name: &str) -> String {
    let snake = name.to_snake_case();
    match snake.chars().next() {
        Some(first) if first.is_alphabetic() => snake,
        _ => format!("_{snake}_"),
    }
}

/// A public name in snake case, which may be a keyword.
fn member(snake: String) -> String {
    if token::is_among(&snake, &["self", "super", "crate"]) {
        format!("{snake}_")
    } else if token::is_keyword(&snake) || snake == "gen" {
        format!("r#{snake}")
    } else {
        snake
    }
}
