//! Model → plan: the order of work, settled once as plain data. No tokens are made here.

mod actions;
mod moves;
mod routes;
mod table;
mod timers;
mod typestate;

pub use actions::{Action, Actions};
pub use moves::Move;
pub use routes::{Route, Routes};
pub use table::{Cell, Table};
pub use timers::{Timer, Timers};
pub use typestate::Wrapper;

use crate::model::Model;
use crate::syntax::ast::Trigger;
use fsm_explore::MACHINE;

/// The default is the plan of a machine that does nothing, which stands in for a broken one.
#[derive(Default)]
pub struct Plan<'a> {
    pub needs: Needs,
    pub actions: Actions,
    pub timers: Timers,
    /// The histories that anything leads to.
    pub histories: Vec<usize>,
    /// What entering the initial state runs.
    pub start: Vec<Action>,
    /// By transition and branch; `None` for `stay`.
    pub moves: Vec<Vec<Option<Move<'a>>>>,
    pub routes: Routes,
    pub table: Option<Table>,
    pub wrappers: Vec<Wrapper>,
}

/// The features that the machine pays for.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub always: bool,
    pub polled: bool,
    pub raises: bool,
    pub done: bool,
    pub defers: bool,
    /// The state is kept in an `Option`, so that it can be taken out.
    pub poison: bool,
    /// Only the active leaf's id is stored, which is quicker to match than nested enums.
    pub leaf_only: bool,
}

impl Needs {
    pub fn queue(self) -> bool {
        self.raises || self.done
    }

    pub fn settling(self) -> bool {
        self.always || self.queue() || self.defers
    }
}

pub fn build<'a>(model: &Model<'a>) -> Plan<'a> {
    let histories = model.used_histories();
    let timers = Timers::new(model);
    let actions = Actions::new(model, &timers, &histories);
    let moves = moves::all(model, &actions, &timers);
    let start = actions.entering(model, MACHINE, &model.start());
    let has = |test: fn(&Trigger) -> bool| model.transitions.iter().any(|t| test(&t.ast.trigger));
    let own_blocks = model.tree.states().flat_map(|state| model.own_blocks(state));
    let mut blocks = own_blocks.chain(model.transitions.iter().flat_map(|t| t.blocks()));
    let needs = Needs {
        always: has(|trigger| matches!(trigger, Trigger::Always)),
        polled: has(|trigger| matches!(trigger, Trigger::Update)),
        done: has(|trigger| matches!(trigger, Trigger::Done)),
        raises: blocks.any(|block| !block.facts.raises.is_empty()),
        defers: model.states.iter().any(|state| !state.defers.is_empty()),
        poison: moves.iter().flatten().flatten().any(|step| step.owns_fields),
        leaf_only: false,
    };
    let routes = Routes::new(model);
    let mut plan =
        Plan { needs, actions, timers, histories, start, moves, routes, ..Plan::default() };
    if leaf_says_it_all(model) {
        plan.table = Table::if_it_pays(model, &mut plan);
        let is_nested = model.tree.below(MACHINE).any(|state| !model.tree.is_leaf(state));
        plan.needs.leaf_only = is_nested || plan.table.is_some();
    }
    if model.options.typestate {
        plan.wrappers = typestate::wrappers(model, &plan);
    }
    plan
}

/// Whether the active leaf's id could stand for the whole state.
fn leaf_says_it_all(model: &Model<'_>) -> bool {
    let is_bare = |state| model.body(state).fields.is_empty() && !model.tree.is_parallel(state);
    // Another derive may need a trait that only the user's state enums have.
    let on_ids = ["Clone", "Copy", "Debug", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];
    let mut derives = model.ast.root.attrs.derives();
    model.tree.below(MACHINE).all(is_bare)
        && derives.all(|derive| derive.std_name.is_some_and(|name| on_ids.contains(&name)))
}
