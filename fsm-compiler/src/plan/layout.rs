//! How a machine is stored, and which of its generic parameters each of its types takes.

use super::{Plan, Uses, entry_values};
use crate::ids::FieldId;
use crate::model::Model;
use crate::rust::generics::ParamSet;
use fsm_chart::{MACHINE, NodeId, NodeIds, Tree};
use std::collections::BTreeSet;

pub struct Layout {
    pub storage: Storage,
    states: Vec<StateLayout>,
    pub event_params: ParamSet,
    pub output_params: ParamSet,
    /// The parameters that the machine's fields use. A `PhantomData` field uses the others.
    pub stored_params: ParamSet,
    /// The fields that a default or an `initial` reads before they are stored.
    pub read_while_entering: BTreeSet<FieldId>,
}

/// What the machine's field `state` holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// The public enums.
    Enums,
    /// Only the active leaf's id, which is quicker to match than nested enums.
    LeafId,
    /// The enums in an `Option`, so that a transition can take them out. A wrapper of our own would
    /// lack the traits that another crate's derive on the machine needs.
    Option,
}

/// How one state is stored.
pub struct StateLayout {
    pub form: Form,
    /// Whether the state has an enum of its inner states. This is also true if a syntax error may
    /// have hidden those states.
    pub has_enum: bool,
    /// The generated fields that hold the state's active inner state, or its regions.
    pub inner_parts: Vec<Part>,
    /// The generic parameters that the inner states use.
    pub inner_params: ParamSet,
    /// The generic parameters that the inner states or the state's own fields use.
    pub params: ParamSet,
}

/// What a state is in the public types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Variant,
    /// A region with fields, or one that is parallel.
    Struct,
    /// The machine, or a region that is no more than the enum of its inner states.
    Enum,
    /// A region with nothing to store.
    Nothing,
}

/// Something that is stored in a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Field(FieldId),
    /// The active inner state of this state.
    Inner(NodeId),
    Region(NodeId),
}

impl Part {
    /// The part that holds `state` in the state around it.
    pub fn holding(model: &Model, state: NodeId) -> Self {
        if model.tree.is_region(state) {
            Part::Region(state)
        } else {
            Part::Inner(model.tree.parent(state))
        }
    }

    /// The state in which this part is stored.
    pub fn owner(self, model: &Model) -> NodeId {
        match self {
            Part::Field(field) => model[field].state,
            Part::Inner(state) => state,
            Part::Region(region) => model.tree.parent(region),
        }
    }
}

impl std::ops::Index<NodeId> for Layout {
    type Output = StateLayout;

    fn index(&self, state: NodeId) -> &StateLayout {
        &self.states[state.index()]
    }
}

impl Layout {
    pub fn new(model: &Model, uses: &Uses) -> Self {
        let states: Vec<_> = model.tree.nodes().map(|node| state_layout(model, node)).collect();
        let event_params = model.event_params();
        let mut stored_params = states[MACHINE.index()].params.clone();
        for (is_stored, is_in_event) in stored_params.iter_mut().zip(&event_params) {
            *is_stored |= uses.defers && *is_in_event;
        }
        model.generics.complete(&mut stored_params);
        let read = entry_values(model).into_iter().flat_map(|(_, value)| &model[value].fields);
        Layout {
            // `Plan::new` decides this, once it knows the moves and the table.
            storage: Storage::Enums,
            states,
            event_params,
            output_params: model.output_params(),
            stored_params,
            read_while_entering: read.copied().collect(),
        }
    }

    pub fn can_be_poisoned(&self) -> bool {
        self.storage == Storage::Option
    }

    pub fn is_leaf_id(&self) -> bool {
        self.storage == Storage::LeafId
    }
}

fn state_layout(model: &Model, node: NodeId) -> StateLayout {
    let tree = model.tree.as_slice();
    let inner_parts = if tree.is_parallel(node) {
        let regions = tree.inner_states(node).filter(|&region| model.holds_anything(region));
        regions.map(Part::Region).collect()
    } else if tree.is_leaf(node) {
        Vec::new()
    } else {
        vec![Part::Inner(node)]
    };
    StateLayout {
        form: form(model, node),
        has_enum: !tree.is_parallel(node)
            && (!tree.is_leaf(node) || node == MACHINE || model[node].is_damaged),
        inner_parts,
        inner_params: params_in(model, tree.below(node)),
        params: params_in(model, tree.span(node)),
    }
}

fn form(model: &Model, node: NodeId) -> Form {
    if node == MACHINE {
        Form::Enum
    } else if !model.tree.is_region(node) {
        Form::Variant
    } else if !model.holds_anything(node) {
        Form::Nothing
    } else if model[node].fields.size() > 0 || model.tree.is_parallel(node) {
        Form::Struct
    } else {
        Form::Enum
    }
}

fn params_in(model: &Model, states: NodeIds) -> ParamSet {
    let mut set = model.generics.set(false);
    if !set.is_empty() {
        for field in states.flat_map(|state| model[state].fields) {
            model.generics.add_mentioned(&model[field].ty.tokens, &mut set);
        }
        model.generics.complete(&mut set);
    }
    set
}

/// Whether the active leaf's id could stand for the whole state.
pub fn leaf_says_it_all(model: &Model) -> bool {
    // Another crate's derive may need a trait that only the user's state enums have.
    let derives = model[MACHINE].attrs.derives();
    derives.iter().all(|derive| !matches!(derive.std_name, "" | "Default"))
        && model.fields.len() == model[MACHINE].fields.size()
        && !model.has_regions()
}

pub fn storage(model: &Model, plan: &Plan<'_>) -> Storage {
    let is_nested = model.tree.below(MACHINE).any(|state| !model.tree.is_leaf(state));
    if plan.moves.any_takes_state_out() {
        Storage::Option
    } else if (is_nested || !plan.table.is_empty()) && leaf_says_it_all(model) {
        Storage::LeafId
    } else {
        Storage::Enums
    }
}
