//! Model → program. The order of work is settled here, as plain data. No tokens are made.
//!
//! First comes the `Plan`: what holds for the whole machine. Then functions are lowered, each before
//! its callers, so that what it needs is known when they call it.

mod actions;
mod activities;
mod asking;
mod blocks;
mod calls;
mod changes;
mod checking;
mod children;
mod deferring;
mod flatten;
mod layout;
mod lifecycle;
mod loans;
mod member;
mod moves;
mod needs;
mod routes;
#[cfg(feature = "run")]
mod runner;
mod search;
mod slots;
#[cfg(feature = "serde")]
mod snapshot;
#[cfg(feature = "serde")]
mod spelling;
mod steps;
#[cfg(feature = "serde")]
mod stored;
mod table;
mod timers;
mod transitions;
mod turns;
mod typestate;
mod values;

use crate::ids::FunctionId;
use crate::model::Model;
use crate::program::{Cell, Completeness, Function, Layout, Program, Storage};
use fsm_chart::{Chart, MACHINE, Node, Raised, Tree, Trigger};
use moves::Moves;
use routes::Routes;
use slots::Slots;

#[derive(Default)]
struct Plan<'m> {
    uses: Uses,
    slots: Slots,
    moves: Moves<'m>,
    routes: Routes,
    table: Vec<Cell>,
    is_flattened: bool,
}

/// The features that the machine pays for.
#[derive(Clone, Copy, Default)]
struct Uses {
    always: bool,
    polled: bool,
    raises: bool,
    requests: bool,
    done: bool,
    defers: bool,
}

struct Lowering<'p, 'm> {
    model: &'m Model,
    chart: &'m Chart<'m>,
    tree: &'m [Node],
    plan: &'p Plan<'m>,
    layout: &'p Layout<'m>,
    /// Whether `fsm-core` has the feature `run`.
    has_run: bool,
    functions: Vec<Function<'m>>,
    trace: Option<FunctionId>,
    settle: Option<FunctionId>,
    shared: calls::Shared,
    /// While a region is being tried.
    turn: Option<turns::Turn>,
    /// By transition: the function for all but its exits, if it is written out in every leaf.
    arrivals: Vec<Option<FunctionId>>,
    /// By child.
    chores: Vec<FunctionId>,
    sinks: Vec<Option<FunctionId>>,
    /// The functions made so far: by action, by snippet, and by history.
    action_functions: Vec<Option<FunctionId>>,
    value_functions: Vec<Option<FunctionId>>,
    restore_functions: Vec<Option<FunctionId>>,
}

/// A machine that isn't sound gets a program that does nothing.
pub fn lower<'m>(
    model: &'m Model,
    chart: &'m Chart<'m>,
    is_sound: bool,
    has_run: bool,
) -> Program<'m> {
    let mut plan = Plan::default();
    let mut layout = layout::of_types(model);
    if is_sound {
        plan.fill(model, &mut layout);
        let has_work = layout.is_parent() || layout.timer_slots + layout.activities.len() > 0;
        layout.is_watched = has_run && model.is_async && has_work;
    }
    layout::add_stored_params(&mut layout);
    let mut lowering = Lowering {
        model,
        chart,
        tree: &model.tree,
        plan: &plan,
        layout: &layout,
        has_run,
        functions: Vec::new(),
        trace: None,
        settle: None,
        shared: calls::Shared::default(),
        turn: None,
        arrivals: vec![None; model.transitions.len()],
        chores: Vec::new(),
        sinks: Vec::new(),
        action_functions: vec![None; actions::count(model)],
        value_functions: vec![None; model.snippets.len()],
        restore_functions: vec![None; model.tree.len()],
    };
    #[cfg(feature = "serde")]
    let mut snapshot = crate::program::Snapshot::default();
    #[cfg(feature = "run")]
    let mut runner = None;
    let (mut wrappers, mut serde, mut lacks_run) = (Vec::new(), None, None);
    if is_sound {
        lowering.machine();
        if has_run {
            #[cfg(feature = "run")]
            lowering.runner(&mut runner);
        } else {
            lowering.future_checks();
            if let Some(setting) = model[MACHINE].attrs.setting("run") {
                lacks_run = Some(setting.name.site());
            }
        }
        if model.options.typestate {
            wrappers = typestate::wrappers(model, &plan);
        }
        if let Some(setting) = model[MACHINE].attrs.setting("serde") {
            serde = Some(setting.name.site());
            #[cfg(feature = "serde")]
            lowering.snapshot(&mut snapshot);
        }
    } else {
        lowering.stubs();
    }
    let Lowering { functions, trace, chores, sinks, .. } = lowering;
    Program {
        completeness: completeness(model, is_sound),
        layout,
        chart,
        functions,
        trace,
        chores,
        sinks,
        searches: is_sound && plan.routes.any_searched(model),
        table: plan.table,
        busy: busy_states(model),
        wrappers,
        serde,
        #[cfg(feature = "serde")]
        snapshot,
        lacks_run,
        #[cfg(feature = "run")]
        runner,
    }
}

impl<'m> Plan<'m> {
    fn fill(&mut self, model: &'m Model, layout: &mut Layout<'m>) {
        for transition in &model.transitions {
            self.uses.always |= transition.trigger == Trigger::Always;
            self.uses.polled |= transition.trigger == Trigger::Update;
            self.uses.done |= transition.trigger == Trigger::Done;
        }
        for snippet in &model.snippets {
            for raise in &snippet.raises {
                self.uses.raises |= matches!(raise.what, Raised::Event(_) | Raised::AnyEvent);
                self.uses.requests |= matches!(raise.what, Raised::Restart(_) | Raised::Cancel(_));
            }
        }
        for state in &model.states {
            self.uses.defers |= !state.defers.is_empty();
        }
        self.slots = Slots::new(model);
        layout::add_bookkeeping(layout, model, self);
        self.moves = Moves::new(model, &self.slots, layout);
        self.routes = Routes::new(model);
        if layout::leaf_says_it_all(model) {
            table::add_if_it_pays(model, self);
        }
        layout.storage = layout::storage(model, self);
        if layout.storage == Storage::LeafId {
            flatten::if_it_pays(model, self);
        }
    }
}

impl Lowering<'_, '_> {
    fn machine(&mut self) {
        self.trace_function();
        self.all_value_functions();
        self.child_functions();
        self.calls();
        self.lifecycle();
        self.can_function();
        self.member_functions();
    }
}

fn completeness(model: &Model, is_sound: bool) -> Completeness {
    let options = &model.options;
    if is_sound {
        Completeness::Whole
    } else if model.doubts.types
        || options.typestate
        || options.serde
        || model.wants_runner()
        || model.tree.is_leaf(MACHINE)
    {
        Completeness::Names {
            has_events: !model.doubts.event_type,
            has_outputs: !model.doubts.types,
            has_wrappers: options.typestate,
        }
    } else {
        Completeness::Stub
    }
}

fn busy_states(model: &Model) -> Vec<fsm_chart::NodeId> {
    let mut busy = Vec::new();
    for state in model.tree.states() {
        let is_polled =
            model.has_trigger(state, Trigger::Always) || model.has_trigger(state, Trigger::Update);
        if is_polled || model[state].update.is_some() {
            busy.push(state);
        }
    }
    busy
}
